#pragma once

#include <syncscope/netcore/snapshot/format.hpp>
#include <syncscope/schema/records/state.hpp>

#include <cstddef>
#include <memory>
#include <optional>
#include <span>

namespace syncscope::netcore {

/// An entity as a client knows it. A *stay* is an unbroken time of one life in the client's view.
struct ViewEntity {
    EntityId id;
    std::uint16_t kind = 0;
    Access access = Access::Everyone;
    bool spawned = false; ///< The stay began with the life, and not by coming into view.
    bool updated = false; ///< The part applied last brought it up to its tick.
    Tick sampled;         ///< The tick at which the server had these values.
    Tick since;           ///< When the stay began. Another `since` is another stay.
    /// Its latest teleport, or else `since`. Do not blend with a sample from before this tick.
    Tick jumped;
    /// A whole row. Fields that the client may not see hold zero, or kNoEntity.
    std::span<const Value> values;
};

/// The end of a stay. The id may be in the view again at once, as another stay.
struct Departure {
    ViewEntity entity;    ///< As it was last known.
    bool removed = false; ///< Its life is over; otherwise it only left the view.
};

enum class DecodeOutcome : std::uint8_t {
    Applied,
    Stale,       ///< A part of a later tick was applied before.
    Duplicate,   ///< This part was applied before.
    Undecodable, ///< It is malformed, or its baseline is not held.
};

/// All but the outcome is as far as the payload could be read.
struct Decoded {
    DecodeOutcome outcome = DecodeOutcome::Undecodable;
    std::uint16_t part = 0;
    std::uint16_t parts = 1;
    std::optional<Tick> baseline; ///< None if it is full state.
};

/// The rows and values of a ReceivedState record.
struct ViewBatch {
    std::span<const EntityRow> rows;
    std::span<const Value> values;
};

/// Reads the snapshots of one epoch, and holds the client's view and baselines. Whatever it lends
/// is valid until the next part is applied.
class SnapshotDecoder {
public:
    explicit SnapshotDecoder(SnapshotFormat format);
    SnapshotDecoder(SnapshotDecoder&&) noexcept;
    SnapshotDecoder& operator=(SnapshotDecoder&&) noexcept;
    ~SnapshotDecoder();

    /// Takes any bytes. Unless the outcome is Applied, nothing changes, and the part must not be
    /// acknowledged to the encoder. The parts of one tick may come in any order.
    Decoded decode(Tick tick, std::span<const std::byte> payload);

    /// Of the newest part applied.
    [[nodiscard]] std::optional<Tick> tick() const;

    /// The view, in order of id.
    [[nodiscard]] std::span<const ViewEntity> entities() const;
    [[nodiscard]] const ViewEntity* find(EntityId id) const;

    /// The stays that the part applied last has ended.
    [[nodiscard]] std::span<const Departure> departures() const;

    /// The ViewHash of the entities that are `updated`. It equals that part's hash at the server.
    [[nodiscard]] std::uint32_t viewHash() const;

    /// The view with the flags of the part applied last, after the entities that it removed.
    [[nodiscard]] ViewBatch batch();

private:
    class State;
    std::unique_ptr<State> state_;
};

} // namespace syncscope::netcore
