#pragma once

// A *picture* is what one datagram leaves at both ends: the entities in a range of ids, each as of
// its own sample, and the model. Once acknowledged it is a baseline for that range.

#include "snapshot/arena.hpp"
#include "snapshot/wire_format.hpp"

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

/// The kind of an entity that is in view, but whose values the picture lacks.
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

struct PictureEntity {
    Stay stay;
    Tick sampled;
    std::uint32_t firstCell = 0;
    std::uint16_t interval = 1;   ///< Ticks between its last two samples.
    std::uint8_t history = 0;     ///< Bit n: it changed n samples ago.
    std::uint8_t restHistory = 0; ///< The same, for the slots after its pose.
    bool held = false;            ///< It was not sampled at the picture's tick.

    [[nodiscard]] bool hasValues() const { return stay.kind != kUnknownKind; }
};

/// An idle entity takes almost no bits, so these bound what a datagram can make a reader hold.
inline constexpr std::size_t kMaxPictureEntities = 4096;
inline constexpr std::size_t kMaxPictureCells = 65'536;

struct Picture {
    Tick tick;
    std::uint16_t part = 0;
    EntityId first;                      ///< The ids that it covers run from this one
    EntityId end;                        ///< up to, and without, this one.
    std::vector<PictureEntity> entities; ///< In order of id.
    Arena<Cell> cells;
    std::vector<EntityId> removed; ///< In order.
    Model model;

    [[nodiscard]] bool isOverfull() const {
        return entities.size() + removed.size() > kMaxPictureEntities ||
               cells.size() > kMaxPictureCells;
    }

    /// Writes an entity's whole row, as the client sees it.
    void expand(const WireFormat& format, const PictureEntity& entity, Value* row) const;
};

inline constexpr std::size_t kMaxParts = 255;
/// A baseline is one of the last so many datagrams sent.
inline constexpr std::size_t kMaxBaselines = 1024;

/// Keeps pictures in order of tick, and reuses their memory.
class Album {
public:
    /// A picture to fill, which holds whatever it held before. Hand it to keep() or recycle().
    std::unique_ptr<Picture> take();
    void keep(std::unique_ptr<Picture> picture);
    void recycle(std::unique_ptr<Picture> picture);

    [[nodiscard]] const Picture* find(Tick tick, std::uint16_t part) const;

    /// The earliest tick from `tick` on that leaves at most `count` pictures.
    [[nodiscard]] Tick horizon(Tick tick, std::size_t count) const;
    void dropBefore(Tick tick);

private:
    void makeRoom(Picture& picture) const;

    std::size_t entityRoom_ = 0;
    std::size_t cellRoom_ = 0;
    Model sampleModel_; ///< For its size alone.
    std::vector<std::unique_ptr<Picture>> kept_;
    std::vector<std::unique_ptr<Picture>> spare_; ///< The last is the likeliest to be in cache.
};

} // namespace syncscope::netcore
