// Datagrams to a server and to a client, from the handshake on. An input is a list of edits to the
// traffic of a short match, made by someone who holds that client's keys.

#include "fuzz/target.hpp"
#include "netcore/rig/rig.hpp"
#include "wire/session.hpp"

#include <syncscope/schema/error.hpp>

#include <cmath>
#include <utility>

namespace syncscope::netcore {
namespace {

using namespace std::chrono_literals;
using fuzz::require;
using rig::Payload;

/// In an input: `spared`, `way`, the size of `bytes` in two bytes, and `bytes`.
struct Edit {
    enum class Way : std::uint8_t {
        Flip,    ///< XORs `bytes` into the content, and seals or signs it again.
        Replace, ///< The same, with `bytes` as the content.
        AddRaw,  ///< Sends `bytes` as they are, ahead of the datagram.
        Lose,
        Repeat,
    };
    static constexpr unsigned kWays = 5;
    static constexpr std::size_t kHeaderBytes = 4;

    std::uint8_t spared = 0; ///< So many datagrams pass first.
    Way way = Way::Flip;
    Bytes bytes;

    [[nodiscard]] std::string text() const {
        std::string text = fuzz::textOf(bytes);
        text.insert(text.begin(),
                    {static_cast<char>(spared), static_cast<char>(way),
                     static_cast<char>(bytes.size()), static_cast<char>(bytes.size() >> 8)});
        return text;
    }

    static std::optional<Edit> take(Bytes& input) {
        if (input.size() < kHeaderBytes) {
            return std::nullopt;
        }
        const auto at = [&](std::size_t index) { return std::to_integer<unsigned>(input[index]); };
        const std::size_t size =
            std::min<std::size_t>((at(2) | at(3) << 8) % 2048, input.size() - kHeaderBytes);
        const Edit edit{static_cast<std::uint8_t>(at(0)), static_cast<Way>(at(1) % kWays),
                        input.subspan(kHeaderBytes, size)};
        input = input.subspan(kHeaderBytes + size);
        return edit;
    }

    void apply(Payload& content) const {
        if (way == Way::Replace) {
            content.clear();
        }
        content.resize(std::max(content.size(), bytes.size()));
        std::ranges::transform(bytes, content, content.begin(), std::bit_xor());
    }
};

/// Opens and closes one client's datagrams, with the keys that its handshake shows.
class Keyholder {
public:
    explicit Keyholder(const Key& clientKey) : clientKey_(clientKey) {}

    /// Nothing for a packet of an epoch that is over.
    std::optional<Payload> open(Direction direction, Bytes datagram) {
        if (isHandshake(datagram)) {
            if (const auto hello = readHello(datagram)) {
                nonce_ = hello->nonce;
                keys_ =
                    hello->challenge ? sessionKeys(clientKey_, nonce_, *hello->challenge) : keys_;
            }
            return Payload(datagram.begin(), datagram.end() - kTagBytes);
        }
        Payload content(datagram.size() - kSessionHeaderBytes - kTagBytes);
        const bool opened =
            unseal(keyOf(direction), sequenceOf(datagram), datagram.first(kSessionHeaderBytes),
                   datagram.subspan(kSessionHeaderBytes), content);
        return opened ? std::optional(content) : std::nullopt;
    }

    /// A datagram to go in place of `original`.
    [[nodiscard]] Payload close(Direction direction, Bytes original, Payload content) const {
        if (isHandshake(original)) {
            const Digest tag = direction == Direction::Up
                                   ? digest(clientKey_, "hello", {content})
                                   : digest(clientKey_, "reply", {bytesOf(nonce_), content});
            std::ranges::copy(bytesOf(tag), std::back_inserter(content));
            return content;
        }
        Payload datagram{original[0], original[1]};
        datagram.resize(kSessionHeaderBytes + content.size() + kTagBytes);
        seal(keyOf(direction), sequenceOf(original), original.first(kSessionHeaderBytes), content,
             std::span(datagram).subspan(kSessionHeaderBytes));
        return datagram;
    }

private:
    /// The match is too short for it to wrap.
    static std::uint64_t sequenceOf(Bytes datagram) {
        return std::to_integer<unsigned>(datagram[0]) >> 1 | std::to_integer<unsigned>(datagram[1])
                                                                 << 7;
    }

    [[nodiscard]] const Key& keyOf(Direction direction) const {
        return direction == Direction::Up ? keys_.up : keys_.down;
    }

    Key clientKey_;
    Digest nonce_{};
    SessionKeys keys_{};
};

class EditedMatch {
public:
    explicit EditedMatch(Bytes edits)
        : player_(rig_.join({.link = rig::steadyLink(20ms),
                             .settings = {.attachPredictions = true,
                                          .switches = {.interpolation = Interpolation::Spline}},
                             .framePeriod = 25ms})),
          keyholder_(player_.token.clientKey), edits_(edits), edit_(Edit::take(edits_)) {
        player_.passUp = [this](const Payload& sent) { return pass(Direction::Up, sent); };
        player_.passDown = [this](const Payload& sent) { return pass(Direction::Down, sent); };
        player_.afterFrame = [this](const Scene& scene) { checkScene(scene); };
        rig_.onAction = [this](const TakenIntent& intent, rig::Drive&) {
            rig_.server->judge(rig_.server->rewind(*intent.action), kOther, true);
            rig_.server->refuse(*intent.action, "it is out of range");
        };
        rig_.onTick = [this] { tick(); };
    }

    /// Sends every kind of packet and message. Returns whether all went as without edits.
    bool play() {
        player_.input.dx = 1;
        rig_.run(300ms);
        rig_.act(player_, rig::Trick::Blink);
        player_.client->mark(rig_.timeOf(player_), "here");
        player_.client->upload(Payload(30));
        rig_.server->requestMark(rig_.serverTime(), player_.id(), "there");
        rig_.run(500ms);
        rig_.server->close(rig_.serverTime(), "the end");
        rig_.run(100ms);
        const Dropped& dropped = rig_.server->dropped();
        return dropped.forged + dropped.malformed == 0 && !player_.verdicts.empty() &&
               player_.news.back().text == "the end";
    }

    /// What each datagram held as it was sent; nothing for a handshake, which differs in each run.
    std::vector<std::optional<Payload>> contents;

private:
    static constexpr EntityId kOther{2};

    bool pass(Direction direction, const Payload& datagram) {
        std::optional<Payload> content = keyholder_.open(direction, datagram);
        contents.push_back(isHandshake(datagram) ? std::nullopt : content);
        if (!content || !edit_ || edit_->spared-- > 0) {
            return true;
        }
        const Edit edit = *std::exchange(edit_, Edit::take(edits_));
        Link& link = direction == Direction::Up ? player_.up : player_.down;
        if (edit.way == Edit::Way::AddRaw || edit.way == Edit::Way::Repeat) {
            link.send(rig_.now(), edit.way == Edit::Way::AddRaw ? edit.bytes : datagram);
            return true;
        }
        if (edit.way != Edit::Way::Lose) {
            edit.apply(*content);
            link.send(rig_.now(), keyholder_.close(direction, datagram, *content));
        }
        return false;
    }

    void tick() {
        const double x = rig_.tankOf(player_).x;
        require(std::abs(x - std::exchange(lastX_, x)) <= rig::kTankSpeed / 20 + 1e-9,
                "a client gets one tick of movement in a tick");
        rig_.world[kOther].tank.x += 1;
        rig_.server->emitEvent(rig_.game.hit, {kOther, 5});
    }

    void checkScene(const Scene& scene) const {
        require(std::ranges::adjacent_find(scene.entities, std::ranges::greater_equal(),
                                           &ShownEntity::id) == scene.entities.end(),
                "a scene is in order of id");
        scene.forEach(rig_.game.tank, [](EntityId, const rig::Tank& tank) {
            require(std::isfinite(tank.x + tank.y + tank.heading), "what is shown is finite");
        });
    }

    rig::Rig rig_;
    rig::Player& player_;
    Keyholder keyholder_;
    Bytes edits_;
    std::optional<Edit> edit_;
    double lastX_ = rig::Tank().x;
};

std::vector<std::string> datagramSeeds() {
    EditedMatch match({});
    match.play();
    std::vector<std::string> seeds;
    for (std::uint8_t spared = 0; const auto& content : match.contents) {
        seeds.push_back(content ? Edit{spared, Edit::Way::Replace, *content}.text()
                                : Edit{spared, Edit::Way::Flip, Payload(60)}.text());
        ++spared;
    }
    seeds.push_back(Edit{8, Edit::Way::Lose}.text() + Edit{1, Edit::Way::Repeat}.text());
    return seeds;
}

bool runDatagrams(std::string_view input) {
    try {
        return EditedMatch(fuzz::bytesOf(input)).play();
    } catch (const Error& error) {
        throw std::logic_error(std::string("a datagram made netcore throw: ") + error.what());
    }
}

} // namespace

SYNCSCOPE_FUZZ_TARGET(netcore_datagram, datagramSeeds, runDatagrams)

} // namespace syncscope::netcore
