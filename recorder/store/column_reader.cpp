#include "store/columns.hpp"

#include <numeric>

namespace syncscope::recorder {
namespace {

struct TargetTrack {
    /// Where one sample goes.
    struct Sample {
        EntityRow* row = nullptr;
        Value* values = nullptr;

        void set(std::size_t series, Value value) const {
            if (series >= kRowSeries) {
                values[series - kRowSeries] = value;
            } else if (series == 0) {
                row->flags = static_cast<std::uint8_t>(value.bits);
            } else if (series == 1) {
                row->mode = static_cast<DisplayMode>(value.bits);
            } else {
                row->age = static_cast<std::uint32_t>(value.bits);
            }
        }
    };

    EntityId id;
    std::uint16_t kind = 0;
    std::vector<Sample> samples;
};

/// Turns the list of the batch before into this batch's.
void readTrackList(VarintReader& in, TrackList& list, std::size_t tracks, std::size_t maxRows) {
    const std::size_t code = in.below(maxRows);
    if (code == 0) {
        return;
    }
    list.resize(code - 1);
    std::uint64_t end = 0;
    for (std::size_t at = 0; at < list.size();) {
        const std::uint64_t first = end + unzigzag(in.next());
        const std::size_t length = 1 + in.below(list.size() - at);
        if (first >= tracks || length > tracks - first) {
            VarintReader::fail();
        }
        std::iota(&list[at], &list[at] + length, static_cast<std::uint32_t>(first));
        end = first + length;
        at += length;
    }
}

} // namespace

std::vector<Batch> readColumns(VarintReader& sections, std::size_t batchCount,
                               const RowReader& layouts, Arena& arena, std::size_t maxBytes) {
    const std::size_t maxRows = maxBytes / sizeof(EntityRow);
    VarintReader in = sections.section();
    std::vector<TargetTrack> tracks(in.below(std::min(maxRows, in.bytesLeft())));
    std::uint64_t lastId = 0;
    for (TargetTrack& track : tracks) {
        lastId += unzigzag(in.next());
        track.id = {lastId};
        track.kind = static_cast<std::uint16_t>(in.below(layouts.kindCount()));
        track.samples.reserve(std::min<std::size_t>(batchCount, maxRows / tracks.size()));
    }

    std::vector<Batch> batches;
    TrackList list;
    std::size_t totalBytes = 0;
    while (batches.size() < batchCount) {
        readTrackList(in, list, tracks.size(), maxRows);
        std::size_t width = 0;
        for (const std::uint32_t number : list) {
            width += layouts.width(tracks[number].kind);
        }
        totalBytes += list.size() * sizeof(EntityRow) + width * sizeof(Value);
        if (totalBytes > maxBytes) {
            VarintReader::fail();
        }
        const std::span<EntityRow> rows = arena.allocate<EntityRow>(list.size());
        const std::span<Value> values = arena.allocate<Value>(width);
        Value* next = values.data();
        for (std::size_t i = 0; i < rows.size(); ++i) {
            TargetTrack& track = tracks[list[i]];
            rows[i] = {.id = track.id, .kind = track.kind};
            track.samples.push_back({&rows[i], next});
            next += layouts.width(track.kind);
        }
        batches.push_back({rows, values});
    }

    SeriesReader reader(sections);
    forEachSeries(
        tracks, layouts, [&](const TargetTrack& track, std::size_t series, const Field& field) {
            if (track.samples.empty()) {
                VarintReader::fail();
            }
            const std::span<const Value> values = reader.next(field, track.samples.size());
            const std::size_t stride = values.size() == 1 ? 0 : 1;
            for (std::size_t i = 0; i < track.samples.size(); ++i) {
                track.samples[i].set(series, values[i * stride]);
            }
        });
    return batches;
}

} // namespace syncscope::recorder
