#pragma once

#include <syncscope/netcore/snapshot/decoder.hpp>
#include <syncscope/netcore/snapshot/encoder.hpp>

#include <map>
#include <vector>

namespace syncscope::test {

/// An entity on the server, with how the rig's one client sees it.
struct Actor {
    std::uint16_t kind = 0;
    std::vector<Value> values;
    std::uint8_t flags = 0; ///< Published once.
    bool hidden = false;
    netcore::Access access = netcore::Access::Everyone;
    netcore::Pace pace = netcore::Pace::EveryTick;
    float priority = 1;
};

/// A copy of an EncodedPart, to deliver at will.
struct SentPart {
    Tick tick;
    std::uint16_t part = 0;
    std::vector<std::byte> bytes;
    std::optional<Tick> baseline;
    std::uint32_t viewHash = 0;
    std::vector<Cost> costs;
    std::vector<SnapshotEntry> leftOut;

    [[nodiscard]] Coverage coverageOf(std::uint64_t id) const;
    [[nodiscard]] double bitsOf(std::uint16_t field) const;
};

/// A server and one client, with the network left to the test.
struct CodecRig {
    explicit CodecRig(const Description& description, const netcore::CodecSettings& settings = {});

    /// Publishes the next tick.
    void publish();
    /// Publishes the next tick and encodes it.
    std::vector<SentPart> send();
    netcore::DecodeOutcome receive(const SentPart& part);
    /// Receives a part, and acknowledges it if it was applied.
    netcore::DecodeOutcome deliver(const SentPart& part);
    /// A tick on a perfect link. Returns the first part.
    SentPart exchange();

    [[nodiscard]] const netcore::ViewEntity* seen(std::uint64_t id) const {
        return decoder.find({id});
    }

    netcore::SnapshotFormat format;
    netcore::SnapshotWorld world;
    netcore::SnapshotEncoder encoder;
    netcore::SnapshotDecoder decoder;
    netcore::EncodeOptions options{.report = true};
    std::map<std::uint64_t, Actor> actors;
    Tick tick;
};

/// The slots of a boat, the one kind of boatGame().
enum BoatSlot : std::uint8_t { kX, kY, kHull, kRank, kFuel, kCargo, kSecret, kTarget };

/// At 20 Hz, with positions at a step of 0.25 and the given threshold. The rank is slow; fuel is
/// for the team, cargo for the owner and the secret for the server.
Description boatGame(double threshold = 0);
Actor boatAt(double x, double y);

std::size_t bytesOf(const std::vector<SentPart>& parts);

} // namespace syncscope::test
