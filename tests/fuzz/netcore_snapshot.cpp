// The bare snapshot decoder, against live baselines. An input's first byte picks a random game,
// which is played for a few ticks; the rest is taken for a payload of the next.

#include "fuzz/target.hpp"
#include "netcore/rig/random_game.hpp"

namespace syncscope::fuzz {
namespace {

using netcore::DecodeOutcome;

/// A client with baselines of several ages, and the parts that it is about to get.
struct PrimedClient {
    explicit PrimedClient(std::uint8_t seed)
        : random(seed), game(test::randomGame(random)), rig(game, test::randomSettings(random)) {
        rig.options.roomBytes = rig.format.minRoomBytes() + random.below(300);
        for (int tick = 0; tick < 4; ++tick) {
            for (const test::SentPart& part : next) {
                random.chance(0.7) ? rig.deliver(part) : rig.receive(part);
            }
            test::stir(rig, game, random);
            next = rig.send();
        }
    }

    netcore::Random random;
    Description game;
    test::CodecRig rig;
    std::vector<test::SentPart> next;
};

void requireSoundView(const PrimedClient& client) {
    const auto entities = client.rig.decoder.entities();
    require(std::ranges::adjacent_find(entities, std::ranges::greater_equal(),
                                       &netcore::ViewEntity::id) == entities.end(),
            "the view is in order of id");
    for (const netcore::ViewEntity& entity : entities) {
        require(entity.kind < client.game.kinds.size() &&
                    entity.values.size() == client.game.kinds[entity.kind].width(),
                "an entity has a whole row of a known kind");
        require(entity.sampled <= client.rig.tick && entity.since <= client.rig.tick,
                "nothing is from the future");
    }
}

std::vector<std::string> snapshotSeeds() {
    std::vector<std::string> seeds;
    for (std::uint8_t seed = 0; seed < 40; ++seed) {
        const PrimedClient client(seed);
        seeds.push_back(static_cast<char>(seed) + textOf(client.next.front().bytes));
        seeds.push_back(static_cast<char>(seed) + textOf(client.next.back().bytes));
    }
    return seeds;
}

bool runSnapshot(std::string_view input) {
    if (input.empty()) {
        return false;
    }
    PrimedClient client(static_cast<std::uint8_t>(input[0]));
    netcore::SnapshotDecoder& decoder = client.rig.decoder;
    const auto payload = bytesOf(input.substr(1));
    const std::uint32_t hashBefore = decoder.viewHash();
    if (decoder.decode(client.rig.tick, payload).outcome == DecodeOutcome::Applied) {
        requireSoundView(client);
        // What it left is a baseline in turn, for the server's payloads and for itself.
        for (const test::SentPart& part : client.next) {
            client.rig.encoder.acknowledge(part.tick, part.part);
        }
        for (const test::SentPart& part : client.rig.send()) {
            client.rig.receive(part);
        }
        decoder.decode(++client.rig.tick, payload);
        requireSoundView(client);
        require(decoder.batch().rows.size() >= decoder.entities().size(),
                "a batch holds the whole view");
        return true;
    }
    require(decoder.viewHash() == hashBefore, "a refused payload leaves the view as it was");
    for (const test::SentPart& part : client.next) {
        require(client.rig.receive(part) == DecodeOutcome::Applied &&
                    decoder.viewHash() == part.viewHash,
                "a refused payload leaves the baselines as they were");
    }
    return false;
}

} // namespace

SYNCSCOPE_FUZZ_TARGET(netcore_snapshot, snapshotSeeds, runSnapshot)

} // namespace syncscope::fuzz
