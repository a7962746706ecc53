#pragma once

// A chunk's batches, stored by column. A *track* is an entity id with a kind. The
// first section says which tracks each batch has, and the series (series.hpp) take three more.
//
//     the number of tracks; for each its id, less the id before, and its kind
//     for each batch: 0 if it has the tracks of the batch before; else 1 + its number of rows,
//         then runs of consecutive tracks: the first, less the last run's end; the length less 1

#include "store/series.hpp"
#include "store/state_kinds.hpp"

#include <syncscope/schema/arena.hpp>
#include <syncscope/schema/rows.hpp>

#include <algorithm>
#include <map>
#include <optional>

namespace syncscope::recorder {

struct Batch {
    std::span<const EntityRow> rows;
    std::span<const Value> values;
};

/// The tracks of a batch's rows, by number.
using TrackList = std::vector<std::uint32_t>;

void putTrackList(Bytes& out, const TrackList& list, const TrackList& before);

/// The first section, from the tracks and the lists that putTrackList() wrote.
template <class Track>
Bytes trackSection(const std::vector<Track>& tracks, const Bytes& lists) {
    Bytes head;
    putVarint(head, tracks.size());
    std::uint64_t lastId = 0;
    for (const Track& track : tracks) {
        putVarint(head, zigzag(track.id.value - lastId));
        putVarint(head, track.kind);
        lastId = track.id.value;
    }
    head.insert(head.end(), lists.begin(), lists.end());
    return head;
}

/// A track's series are its flags, mode and age, and then its slots.
inline constexpr std::size_t kRowSeries = 3;

/// Calls `visit(track, series, field)` in stored order: each row series for every track, and then
/// for each kind, each slot for every track of that kind. This sorts the tracks by kind.
template <class Track, class Visit>
void forEachSeries(std::vector<Track>& tracks, const RowReader& layouts, Visit visit) {
    static const Field integer{.type = FieldType::Integer};
    for (std::size_t series = 0; series < kRowSeries; ++series) {
        for (const Track& track : tracks) {
            visit(track, series, integer);
        }
    }
    std::ranges::stable_sort(tracks, {}, &Track::kind);
    for (auto first = tracks.begin(); first != tracks.end();) {
        const auto last =
            std::ranges::upper_bound(first, tracks.end(), first->kind, {}, &Track::kind);
        const std::vector<Slot>& columns = layouts.slotsOfKind(first->kind);
        for (std::size_t slot = 0; slot < columns.size(); ++slot) {
            for (auto track = first; track != last; ++track) {
                visit(*track, kRowSeries + slot, columns[slot].field);
            }
        }
        first = last;
    }
}

/// Takes batches as they come, and keeps only what changes: most values never do.
class ColumnWriter {
public:
    /// The batch must fit the description.
    void add(Batch batch, const RowReader& layouts);
    void appendTo(Sections& out, const RowReader& layouts, Precision precision) const;
    void clear();

private:
    struct Track {
        EntityId id;
        std::uint16_t kind = 0;
        std::uint32_t firstSeries = 0;
        std::uint32_t samples = 0;
        std::uint32_t follower = 0; ///< The track that last came after it in a batch.
    };

    struct Change {
        std::uint32_t series = 0;
        std::uint32_t sample = 0;
        Value value;
    };

    std::uint32_t findTrack(const EntityRow& row, std::size_t width);
    void addSample(const Track& track, std::size_t series, std::span<const Value> values);

    std::vector<Track> tracks_;
    std::map<std::pair<EntityId, std::uint16_t>, std::uint32_t> numbers_;
    TrackList list_;
    TrackList listBefore_;
    Bytes lists_;
    std::vector<Value> firsts_; ///< By series, as is the next.
    std::vector<Value> lasts_;
    AppendBuffer<Change> changes_;
};

/// Reads any stretch of the batches, and is quickest when it goes from one stretch to the next. It
/// borrows the sections' bytes and the layouts.
class ColumnReader {
public:
    /// Throws an Error if the sections are malformed, or the batches would take over `maxBytes`.
    ColumnReader(VarintReader& sections, std::size_t batchCount, const RowReader& layouts,
                 std::size_t maxBytes);

    /// With `only`, the batches have just that entity's rows.
    std::vector<Batch> read(std::size_t first, std::size_t count, std::optional<EntityId> only,
                            Arena& arena);

    /// The memory that it holds.
    [[nodiscard]] std::size_t bytes() const;

    /// Writes the batches of all parts, one after another, as ColumnWriter would.
    static void appendJoined(Sections& out, std::span<ColumnReader* const> parts);

private:
    struct Track {
        EntityId id;
        std::uint16_t kind = 0;
        std::uint32_t firstSeries = 0; ///< In `values_`.
        std::uint32_t samples = 0;
        std::uint32_t passed = 0; ///< Its samples in the batches before `nextBatch_`.
        std::uint32_t firstVarying = 0;
        std::uint32_t varyingCount = 0;
    };

    struct Varying {
        std::uint32_t series = 0; ///< In `values_`.
        SeriesCursor cursor;
    };

    /// Consecutive tracks.
    struct Run {
        std::uint32_t first = 0;
        std::uint32_t end = 0;
    };

    /// Where one sample goes.
    struct Target {
        EntityRow* row = nullptr;
        Value* values = nullptr;
    };

    void readTracks(VarintReader in, std::size_t batchCount, std::size_t maxBytes);
    void readSeries(SeriesReader reader);
    /// How many samples each track has in some batches.
    [[nodiscard]] std::vector<std::uint32_t> samplesIn(std::size_t first, std::size_t end) const;
    [[nodiscard]] std::span<const Run> runsOf(std::size_t batch) const {
        return {runs_.data() + lists_[batch].first, runs_.data() + lists_[batch].end};
    }
    void fill(const Track& track, std::span<const Target> targets, std::vector<Value>& scratch);

    const RowReader* layouts_;
    std::vector<Track> tracks_;
    std::vector<Run> runs_;
    std::vector<Run> lists_;       ///< For each batch, a stretch of `runs_`.
    std::vector<Value> values_;    ///< By series: a constant's, or else one that was read lately.
    std::vector<Varying> varying_; ///< By ascending series.
    std::size_t nextBatch_ = 0;
};

} // namespace syncscope::recorder
