#include "netcore/rig/soak.hpp"

#include "netcore/rig/auditor.hpp"
#include "netcore/rig/random_links.hpp"

#include <syncscope/samples/links.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace syncscope::netcore::rig {
namespace {

using namespace std::chrono_literals;

constexpr std::uint64_t kFirstDrone = 1'000'000'000'000;
constexpr double kVisionRange = 30;
/// Real traces hold packets for up to 10 s, and those still have to drain.
constexpr Micros kHealingTime = 16s;
/// Above the 750 ms from one burst to the next at 2 kB/s.
constexpr Micros kStandingQueue = 1500ms;
constexpr std::int64_t kSecondsToDrain = 5;

ClientSettings anyClientSettings(Random& random) {
    return {.intentRate = random.chance(0.3) ? random.between(5, 40) : 0,
            .attachPredictions = random.chance(0.5),
            .buffering = static_cast<Buffering>(random.below(3)),
            .connectTimeout = 1h,
            .switches = {.interpolation =
                             random.chance(0.5) ? Interpolation::Linear : Interpolation::Spline}};
}

class Soak {
public:
    Soak(std::uint64_t seed, Micros length, std::span<const DuplexModel> traces)
        : random_(seed), auditor_(game_), rig_(anyRigSetup(seed)) {
        drones_ = random_.chance(0.02) ? 260 : 10;
        for (std::uint32_t team = 0; team < 2; ++team) {
            DuplexModel link = harshLink(random_, length);
            if (team == 1 && random_.chance(0.5)) {
                link = random_.chance(0.5) ? link : steadyLink(upTo(random_, 300ms));
                narrow(link, random_);
                narrow_ = true;
            }
            if (team == 0 && !traces.empty()) {
                link = traces[seed % traces.size()];
                link.up.traceStart = link.down.traceStart = upTo(random_, 300s);
            }
            Player& player = rig_.join({.link = link,
                                        .settings = anyClientSettings(random_),
                                        .team = team,
                                        .framePeriod = 16ms + upTo(random_, 24ms),
                                        .tap = &auditor_.clientTap()});
            auditor_.setTeam(player.id(), team);
            player.beforeFrame = [this, &player](Time) { steer(player); };
        }
        rig_.onAction = [this](const TakenIntent& intent, Drive& input) { judge(intent, input); };
        rig_.onTick = [this] { simulate(); };
    }

    SoakResult run(Micros length) {
        while (rig_.now() < length) {
            rig_.run(1s);
            if (const Player& player = rig_.players[1]; narrow_) {
                queues_.push_back(
                    std::max(player.up.backlog(rig_.now()), player.down.backlog(rig_.now())));
            }
            disturb(rig_.players[random_.below(rig_.players.size())]);
        }
        calm_ = true;
        for (Player& player : rig_.players) {
            player.setLink(steadyLink(40ms));
            player.input = {};
        }
        rig_.run(kHealingTime);
        for (const Player& player : rig_.players) {
            auditor_.checkSettled(player);
        }
        const Micros longest = queues_.empty() ? 0s : std::ranges::max(queues_);
        return {auditor_.fault().empty() ? queueFault() : auditor_.fault(),
                auditor_.statesChecked(),
                auditor_.eventsChecked(),
                auditor_.actionsChecked(),
                reconnects_,
                narrow_,
                longest};
    }

private:
    /// A full state or a sudden surge may fill the queue, but it has to drain again.
    [[nodiscard]] std::string queueFault() const {
        std::int64_t standing = 0;
        for (const Micros queue : queues_) {
            standing = queue > kStandingQueue ? standing + 1 : 0;
            if (standing > kSecondsToDrain) {
                return "client 2: a queue on its narrow link does not drain";
            }
        }
        return {};
    }

    RigSetup anyRigSetup(std::uint64_t seed) {
        RigSetup setup{.seed = seed,
                       .tickRate = random_.chance(0.2) ? 30.0 : 20.0,
                       .tap = &auditor_.serverTap()};
        ServerSettings& settings = setup.server.settings;
        settings.session.snapshotRate = random_.chance(0.2) ? random_.between(6, 20) : 0;
        settings.snapshotBudgetBytes = random_.chance(0.2) ? 30 : 4000;
        return setup;
    }

    void disturb(Player& player) {
        if (random_.chance(0.02)) {
            auditor_.excuse(player.id());
            ++reconnects_;
            if (random_.chance(0.5)) {
                rig_.restart(player);
            } else {
                player.client->reconnect(rig_.timeOf(player));
            }
        } else if (random_.chance(0.05)) {
            player.nextFrame += upTo(random_, 1500ms);
        } else if (random_.chance(0.01)) {
            rig_.stallServer(upTo(random_, 900ms));
        }
    }

    void steer(Player& player) {
        if (calm_) {
            return;
        }
        if (random_.chance(0.05)) {
            const Tank& tank = rig_.tankOf(player);
            const auto towardsMiddle = [this](double at) {
                return random_.chance(0.4) ? (at > 500 ? -1 : 1)
                                           : static_cast<int>(random_.below(3)) - 1;
            };
            player.input = {towardsMiddle(tank.x), towardsMiddle(tank.y)};
        }
        if (random_.chance(0.03)) {
            rig_.act(player, random_.chance(0.8) ? Trick::Fire : Trick::Blink);
        }
    }

    void judge(const TakenIntent& intent, Drive& input) {
        if (random_.chance(0.2)) {
            rig_.server->refuse(*intent.action, "not now");
            input.trick = Trick::None;
            return;
        }
        const EntityId target{kFirstDrone + random_.below(drones_)};
        rig_.server->judge(rig_.server->rewind(*intent.action), target, random_.chance(0.5));
        windUps_.push_back(*intent.action);
    }

    void simulate() {
        while (!windUps_.empty() && rig_.server->tick() - windUps_.front().tick >= 6) {
            if (random_.chance(0.3)) {
                rig_.server->interrupt(windUps_.front(), "stunned");
            } else {
                rig_.server->finish(windUps_.front());
            }
            windUps_.pop_front();
        }
        if (!calm_) {
            changeWorld();
        }
        for (auto& [id, body] : rig_.world) {
            body.exposure.seenBy = 0;
            for (const Player& player : rig_.players) {
                const Tank& eye = rig_.tankOf(player);
                const bool near = std::abs(eye.x - body.tank.x) < kVisionRange &&
                                  std::abs(eye.y - body.tank.y) < kVisionRange;
                body.exposure.seenBy |= near ? 1U << player.setup.team : 0;
            }
        }
        while (!calm_ && random_.chance(0.4)) {
            ping(anyBody().first);
        }
        auditor_.noteWorld(rig_.world);
    }

    std::pair<const EntityId, Body>& anyBody() {
        return *std::next(rig_.world.begin(),
                          static_cast<std::ptrdiff_t>(random_.below(rig_.world.size())));
    }

    void changeWorld() {
        for (std::uint64_t drone = 0; drone < drones_; ++drone) {
            changeDrone({kFirstDrone + drone});
        }
        auto& [id, body] = anyBody();
        const auto number = static_cast<int>(random_.below(99)) + 1;
        body.tank.health = number;
        body.tank.plan = body.tank.ammo = body.tank.secret = number;
        body.tank.level = number % 30;
        if (random_.chance(0.1)) {
            body.tank.x += random_.between(-3, 3);
            body.tank.stunnedUntil = rig_.server->tick() + 10;
        } else if (random_.chance(0.03)) {
            body.tank.x = random_.between(460, 540);
            body.exposure.teleported = true;
        }
    }

    void changeDrone(EntityId id) {
        const bool alive = rig_.world.contains(id);
        if (random_.chance(alive ? 0.002 : 0.1)) {
            // An id is used again, at times in the very tick in which its last life ends.
            rig_.world[id] = {{.x = random_.between(460, 540), .y = random_.between(460, 540)},
                              {.team = static_cast<std::uint32_t>(random_.below(3)),
                               .unseen = random_.chance(0.3) ? Sight::LowRate : Sight::Hidden,
                               .spawned = true}};
        } else if (alive && random_.chance(0.003)) {
            rig_.world.erase(id);
        } else if (alive) {
            Tank& tank = rig_.world[id].tank;
            const double pace = id.value % 3 == 0 ? 0.02 : 0.5; // Some creep, under the threshold.
            tank.x += random_.between(-pace, pace);
            tank.y += random_.between(-pace, pace);
            tank.heading = static_cast<float>(std::fmod(tank.heading + pace * 20, 360));
        }
    }

    void ping(EntityId about) {
        rig_.server->emitEvent(rig_.game.ping, {++pings_}, {.about = about});
        for (const Player& player : rig_.players) {
            if (rig_.server->isConnected(player.id()) &&
                Auditor::sightOf(rig_.world[about], player.setup.team) != Sight::Hidden) {
                auditor_.expectPing(player.id(), pings_);
            }
        }
    }

    Random random_;
    const Tanks game_;
    Auditor auditor_;
    Rig rig_;
    std::uint64_t drones_ = 0;
    std::deque<ActionRef> windUps_;
    std::int64_t pings_ = 0;
    std::uint64_t reconnects_ = 0;
    bool calm_ = false;
    bool narrow_ = false;
    std::vector<Micros> queues_; ///< On the narrow link, once a second.
};

} // namespace

SoakResult soak(std::uint64_t seed, Micros length, std::span<const DuplexModel> traces) {
    SoakResult result = Soak(seed, length, traces).run(length);
    if (!result.fault.empty()) {
        result.fault = fmt::format("seed {}, {}", seed, result.fault);
    }
    return result;
}

std::vector<DuplexModel> loadTraces(const std::filesystem::path& folder) {
    const std::set<std::filesystem::path> files(std::filesystem::directory_iterator(folder), {});
    std::vector<DuplexModel> traces;
    for (const auto& file : files) {
        traces.push_back(samples::parseLink(file.string()));
    }
    return traces;
}

} // namespace syncscope::netcore::rig
