#pragma once

// One slice's batches of one layer, stored by column. A *track* is an entity id with a kind. The
// first section says which tracks each batch has, and the series (series.hpp) take three more.
//
//     the number of tracks; for each its id, less the id before, and its kind
//     for each batch: 0 if it has the tracks of the batch before; else 1 + its number of rows,
//         then runs of consecutive tracks: the first, less the last run's end; the length less 1

#include "store/series.hpp"

#include <syncscope/schema/arena.hpp>
#include <syncscope/schema/rows.hpp>

#include <algorithm>
#include <map>

namespace syncscope::recorder {

/// A state record or a frame.
template <class R>
concept IsBatch = requires(R record) { record.rows; };

struct Batch {
    std::span<const EntityRow> rows;
    std::span<const Value> values;
};

/// The tracks of a batch's rows, by number.
using TrackList = std::vector<std::uint32_t>;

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

/// Throws an Error if the sections are malformed, or the batches would take over `maxBytes`.
std::vector<Batch> readColumns(VarintReader& sections, std::size_t batchCount,
                               const RowReader& layouts, Arena& arena, std::size_t maxBytes);

} // namespace syncscope::recorder
