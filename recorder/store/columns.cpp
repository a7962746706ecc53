#include "store/columns.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace syncscope::recorder {
namespace {

/// A track's samples: where each has its row and its values.
template <class Row, class Cell>
struct Track {
    struct Sample {
        Row* row;
        Cell* values;
    };

    EntityId id;
    std::uint16_t kind = 0;
    std::vector<Sample> samples;
    /// When writing: for each of its series, the bits in which any sample differs from the first.
    std::vector<std::uint64_t> changes;
};

/// Flags, mode and age come before the slots.
constexpr std::size_t kRowSeries = 3;

using SourceTrack = Track<const EntityRow, const Value>;
using TargetTrack = Track<EntityRow, Value>;
using TrackList = std::vector<std::uint32_t>;

const Field kRowField{.type = FieldType::Integer};

/// Calls `visit(track, number, field, cell)` for each series, in stored order. `cell(sample)` is a
/// reference to that sample's place in the series: an integer of the row, or a value's bits.
template <class T, class Visit>
void forEachSeries(std::vector<T>& tracks, const RowReader& layouts, Visit visit) {
    const auto rowMember = [&](std::size_t number, auto member) {
        for (const T& track : tracks) {
            visit(track, number, kRowField,
                  [=](auto sample) -> auto& { return sample.row->*member; });
        }
    };
    rowMember(0, &EntityRow::flags);
    rowMember(1, &EntityRow::mode);
    rowMember(2, &EntityRow::age);

    std::ranges::stable_sort(tracks, {}, &T::kind);
    for (auto first = tracks.begin(); first != tracks.end();) {
        const auto last = std::ranges::upper_bound(first, tracks.end(), first->kind, {}, &T::kind);
        const std::vector<Slot>& columns = layouts.slotsOfKind(first->kind);
        for (std::size_t slot = 0; slot < columns.size(); ++slot) {
            for (auto track = first; track != last; ++track) {
                visit(*track, kRowSeries + slot, columns[slot].field,
                      [=](auto sample) -> auto& { return sample.values[slot].bits; });
            }
        }
        first = last;
    }
}

void putTrackList(Bytes& out, const TrackList& list, const TrackList& before) {
    if (list == before) {
        putVarint(out, 0);
        return;
    }
    putVarint(out, 1 + list.size());
    std::uint64_t end = 0;
    for (std::size_t at = 0; at < list.size();) {
        std::size_t length = 1;
        while (at + length < list.size() && list[at + length] == list[at] + length) {
            ++length;
        }
        putVarint(out, zigzag(list[at] - end));
        putVarint(out, length - 1);
        end = list[at] + length;
        at += length;
    }
}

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

/// Most series never change. Seeing that here, row by row, spares a walk across the batches.
void addSample(SourceTrack& track, EntityView entity) {
    track.samples.push_back({entity.row, entity.values.data()});
    track.changes.resize(kRowSeries + entity.values.size());
    const auto [row, values] = track.samples.front();
    std::uint64_t* const changes = track.changes.data();
    changes[0] |= row->flags ^ entity.row->flags;
    changes[1] |= row->mode == entity.row->mode ? 0 : 1;
    changes[2] |= row->age ^ entity.row->age;
    for (std::size_t slot = 0; slot < entity.values.size(); ++slot) {
        changes[kRowSeries + slot] |= values[slot].bits ^ entity.values[slot].bits;
    }
}

/// Sorts the batches' rows into tracks, and writes each batch's list of them.
std::vector<SourceTrack> findTracks(std::span<const Batch> batches, const RowReader& layouts,
                                    Bytes& lists) {
    std::vector<SourceTrack> tracks;
    std::map<std::pair<EntityId, std::uint16_t>, std::uint32_t> numbers;
    TrackList before;
    TrackList list;
    for (const Batch& batch : batches) {
        list.clear();
        layouts.forEach(batch, [&](EntityView entity) {
            const EntityRow& row = *entity.row;
            // An entity is nearly always where it was in the batch before.
            std::uint32_t number = list.size() < before.size() ? before[list.size()] : 0;
            if (tracks.empty() || tracks[number].id != row.id || tracks[number].kind != row.kind) {
                const auto next = static_cast<std::uint32_t>(tracks.size());
                number = numbers.try_emplace({row.id, row.kind}, next).first->second;
                if (number == next) {
                    tracks.push_back({.id = row.id, .kind = row.kind});
                    tracks.back().samples.reserve(std::min<std::size_t>(batches.size(), 64));
                }
            }
            addSample(tracks[number], entity);
            list.push_back(number);
        });
        putTrackList(lists, list, before);
        std::swap(list, before);
    }
    return tracks;
}

} // namespace

Bytes encodeColumns(std::span<const Batch> batches, const RowReader& layouts, Precision precision) {
    Bytes lists;
    std::vector<SourceTrack> tracks = findTracks(batches, layouts, lists);

    Bytes out;
    putVarint(out, tracks.size());
    std::uint64_t lastId = 0;
    for (const SourceTrack& track : tracks) {
        putVarint(out, zigzag(track.id.value - lastId));
        putVarint(out, track.kind);
        lastId = track.id.value;
    }
    out.insert(out.end(), lists.begin(), lists.end());

    SeriesWriter writer(precision);
    std::vector<Value> values;
    forEachSeries(tracks, layouts,
                  [&](const SourceTrack& track, std::size_t number, const Field& field, auto cell) {
                      const std::size_t count =
                          track.changes[number] == 0 ? 1 : track.samples.size();
                      values.resize(std::max(values.size(), count));
                      for (std::size_t i = 0; i < count; ++i) {
                          values[i].bits = static_cast<std::uint64_t>(cell(track.samples[i]));
                      }
                      writer.add(field, std::span(values).first(count));
                  });
    writer.appendTo(out);
    return out;
}

std::vector<Batch> decodeColumns(std::span<const std::byte> bytes, std::size_t batchCount,
                                 const RowReader& layouts, Arena& arena, std::size_t maxBytes) {
    const std::size_t maxRows = maxBytes / sizeof(EntityRow);
    VarintReader in(bytes);
    std::vector<TargetTrack> tracks(in.below(std::min(maxRows, bytes.size())));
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

    SeriesReader reader(in);
    forEachSeries(
        tracks, layouts,
        [&](const TargetTrack& track, std::size_t /*number*/, const Field& field, auto cell) {
            if (track.samples.empty()) {
                VarintReader::fail();
            }
            using Cell = std::remove_reference_t<decltype(cell(track.samples[0]))>;
            const std::span<const Value> values = reader.next(field, track.samples.size());
            const std::size_t stride = values.size() == 1 ? 0 : 1;
            for (std::size_t i = 0; i < track.samples.size(); ++i) {
                cell(track.samples[i]) = static_cast<Cell>(values[i * stride].bits);
            }
        });
    return batches;
}

} // namespace syncscope::recorder
