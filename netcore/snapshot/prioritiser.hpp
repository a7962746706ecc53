#pragma once

#include "snapshot/baselines.hpp"

#include <syncscope/netcore/snapshot/encoder.hpp>

namespace syncscope::netcore {

/// The server's note on an entity in one client's view, or lately removed from it.
struct Track {
    Stay stay;
    Tick born;
    std::optional<Tick> sampled; ///< When its values were last sent.
    std::optional<Tick> removed; ///< The first snapshot to say so.
    double accumulator = 0;      ///< Its priority, summed while it waits to be sent.
    bool announced = false;      ///< The client may hold an entity of this id.
    std::uint32_t firstSentCode = 0;

    // For the snapshot being written.
    const Code* worldCodes = nullptr; ///< None if its row is a masked copy.
    std::uint32_t firstMaskedCode = 0;
    bool controlled = false;
    Coverage plan = Coverage::Sent;      ///< The baseline may overrule Rate and Threshold.
    Coverage outcome = Coverage::Budget; ///< What the writer did.
    std::int32_t savableEighths = 0;     ///< What its values took, if they could have waited.
};

/// Whether going from `before` to `now` is a change that the slot's threshold may hold back.
bool isWithinThreshold(const WireKind& kind, const WireSlot& slot, Code before, Code now);

/// Decides what goes into one client's snapshots.
class Prioritiser {
public:
    explicit Prioritiser(const WireFormat& format) : format_(format) {}

    /// Brings the tracks up to the world's tick, each with its plan.
    void plan(const SnapshotWorld& world, std::span<const Visible> visible,
              const EncodeOptions& options, const Baselines& baselines);

    /// After a snapshot came out too large: plans to leave out the lowest accumulators. Returns
    /// false if nothing more can wait.
    bool shed(std::int64_t excessEighths);

    /// Notes what was sent.
    void commit();

    /// In order of id.
    [[nodiscard]] std::span<Track> tracks() { return tracks_; }

    /// A track's row as this client may see it.
    [[nodiscard]] const Code* codes(const Track& track) const {
        return track.worldCodes != nullptr ? track.worldCodes
                                           : maskedCodes_.data() + track.firstMaskedCode;
    }

    /// The tick of the last snapshot committed.
    [[nodiscard]] std::optional<Tick> lastTick() const { return lastTick_; }

private:
    [[nodiscard]] Track startTrack(const WorldEntity& entity, const Track* earlier) const;
    void keepIfRemoved(Track track, const SnapshotWorld& world, const Baselines& baselines);
    void maskReferences(Track& track, const SnapshotWorld& world, std::span<const Visible> visible);
    [[nodiscard]] Coverage planFor(const Track& track, const WorldEntity& entity, Pace pace,
                                   const EncodeOptions& options) const;

    const WireFormat& format_;
    Tick tick_;
    std::optional<Tick> lastTick_;
    std::vector<Track> tracks_;
    std::vector<Track> oldTracks_;
    AppendBuffer<Code> maskedCodes_; ///< Rows that differ from the world's, as they refer into fog.
    AppendBuffer<Code> sentCodes_;   ///< The rows last sent, of kinds with a threshold.
    AppendBuffer<Code> oldSentCodes_;
    std::vector<Track*> byPriority_;
};

} // namespace syncscope::netcore
