#pragma once

#include <syncscope/netcore/snapshot/world.hpp>
#include <syncscope/schema/records/traffic.hpp>

#include <cstddef>
#include <memory>
#include <optional>
#include <span>

namespace syncscope::netcore {

/// How often a client hears of an entity.
enum class Pace : std::uint8_t {
    Controlled, ///< In every snapshot and exactly, whatever the thresholds and the budget.
    EveryTick,
    LowRate,
};

/// An entity that one client may know of. Those not listed are hidden: the bytes do not depend on
/// them, and a reference to one reads as kNoEntity unless a Controlled entity holds it.
struct Visible {
    std::uint32_t entity = 0; ///< An index into SnapshotWorld::entities().
    Access access = Access::Everyone;
    Pace pace = Pace::EveryTick;
    float priority = 1; ///< What its claim on the budget grows by with each snapshot it waits.
};

struct EncodeOptions {
    std::size_t roomBytes = 1100; ///< For the payload of one datagram; see minRoomBytes().
    /// For the payloads of one snapshot together. Only what cannot wait goes beyond it: controlled
    /// entities, the list of who is in view, and the one entity with the highest claim.
    std::size_t budgetBytes = 8800;
    std::int64_t lowRateTicks = 5;  ///< From one sample of a LowRate entity to the next.
    std::int64_t maxHoldTicks = 20; ///< The longest that a threshold holds back a change.
    bool report = false;            ///< Whether to work out what a Tap is told.
};

/// The payload of one datagram. The decoder needs the tick and exactly these bytes, no more.
struct EncodedPart {
    std::span<const std::byte> bytes;
    std::optional<Tick> baseline; ///< The newest that it builds on; none if it is full state.

    // Only with EncodeOptions::report.
    std::uint32_t viewHash = 0;  ///< Of the entities that this part brings up to its tick.
    std::span<const Cost> costs; ///< Whole eighths of a bit, which add up to `bytes` exactly.
    std::span<const SnapshotEntry> leftOut;
};

/// Writes the snapshots of one client for one epoch, and keeps that client's baselines.
class SnapshotEncoder {
public:
    explicit SnapshotEncoder(SnapshotFormat format);
    SnapshotEncoder(SnapshotEncoder&&) noexcept;
    SnapshotEncoder& operator=(SnapshotEncoder&&) noexcept;
    ~SnapshotEncoder();

    /// The snapshot of the world's tick, in one part or more, valid until the next call. A part's
    /// number is its index. `visible` is in ascending order of `entity`.
    ///
    /// Throws an Error, and stays as it was, if the tick has not advanced, `visible` is out of
    /// order or range, or the room is too small.
    std::span<const EncodedPart> encode(const SnapshotWorld& world,
                                        std::span<const Visible> visible,
                                        const EncodeOptions& options = {});

    /// Tells that the client *applied* a part; one that it only received is no baseline. Calls may
    /// be missing, repeated, late and in any order.
    void acknowledge(Tick tick, std::uint16_t part);

private:
    class State;
    std::unique_ptr<State> state_;
};

} // namespace syncscope::netcore
