#pragma once

// A *frame* is what one datagram leaves at both ends: the entities in a range of ids, each as of
// its own sample, and the model. Once acknowledged it is a baseline for that range.

#include "snapshot/wire_format.hpp"

#include <syncscope/schema/internal/append_buffer.hpp>

#include <memory>

namespace syncscope::netcore {

/// One slot's value, with what predicts its next.
struct Cell {
    Code code = 0;
    std::int32_t delta = 0;   ///< Its latest change; 0 if that was too large to keep.
    std::int16_t miss = 0;    ///< By how much that change was mispredicted, clamped.
    std::uint8_t history = 0; ///< Bit n: it changed n samples ago, of those that told of it.
    std::uint8_t predictor = 0;
};

/// The kind of an entity that is in view, but whose values the frame lacks.
inline constexpr std::uint16_t kUnknownKind = UINT16_MAX;

/// An unbroken time of one life in a client's view.
struct Stay {
    EntityId id;
    Tick since;
    Tick jumped;
    std::uint16_t kind = kUnknownKind;
    Access access = Access::Everyone;
    bool spawned = false;
};

struct FrameEntity {
    Stay stay;
    Tick sampled;
    std::uint32_t firstCell = 0;
    std::uint16_t interval = 1;   ///< Ticks between its last two samples.
    std::uint8_t history = 0;     ///< Bit n: it changed n samples ago.
    std::uint8_t restHistory = 0; ///< The same, for the slots after its pose.
    bool held = false;            ///< It was not sampled at the frame's tick.

    [[nodiscard]] bool hasValues() const { return stay.kind != kUnknownKind; }
};

/// An idle entity takes almost no bits, so these bound what a datagram can make a reader hold.
inline constexpr std::size_t kMaxFrameEntities = 4096;
inline constexpr std::size_t kMaxFrameCells = 65'536;

struct SnapshotFrame {
    Tick tick;
    std::uint16_t part = 0;
    EntityId first;                    ///< The ids that it covers run from this one
    EntityId end;                      ///< up to, and without, this one.
    std::vector<FrameEntity> entities; ///< In order of id.
    AppendBuffer<Cell> cells;
    std::vector<EntityId> removed; ///< In order.
    ContextModel model;

    [[nodiscard]] bool isOverfull() const {
        return entities.size() + removed.size() > kMaxFrameEntities ||
               cells.size() > kMaxFrameCells;
    }

    /// Writes an entity's whole row, as the client sees it.
    void expand(const WireFormat& format, const FrameEntity& entity, Value* row) const;
};

inline constexpr std::size_t kMaxParts = 255;
/// A baseline is one of the last so many datagrams sent.
inline constexpr std::size_t kMaxBaselines = 1024;

/// Keeps frames in order of tick, and reuses their memory.
class FrameHistory {
public:
    /// A frame to fill, which holds whatever it held before. Hand it to keep() or recycle().
    std::unique_ptr<SnapshotFrame> take();
    void keep(std::unique_ptr<SnapshotFrame> frame);
    void recycle(std::unique_ptr<SnapshotFrame> frame);

    [[nodiscard]] const SnapshotFrame* find(Tick tick, std::uint16_t part) const;

    /// The earliest tick from `tick` on that leaves at most `count` frames.
    [[nodiscard]] Tick horizon(Tick tick, std::size_t count) const;
    void dropBefore(Tick tick);

private:
    void makeRoom(SnapshotFrame& frame) const;

    std::size_t entityRoom_ = 0;
    std::size_t cellRoom_ = 0;
    ContextModel sampleModel_; ///< For its size alone.
    std::vector<std::unique_ptr<SnapshotFrame>> kept_;
    std::vector<std::unique_ptr<SnapshotFrame>>
        spare_; ///< The last is the likeliest to be in cache.
};

} // namespace syncscope::netcore
