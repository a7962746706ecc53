#include "store/columns.hpp"

#include <numeric>
#include <utility>

namespace syncscope::recorder {
namespace {

void setRowSeries(EntityRow& row, std::size_t series, Value value) {
    if (series == 0) {
        row.flags = static_cast<std::uint8_t>(value.bits);
    } else if (series == 1) {
        row.mode = static_cast<DisplayMode>(value.bits);
    } else {
        row.age = static_cast<std::uint32_t>(value.bits);
    }
}

} // namespace

ColumnReader::ColumnReader(VarintReader& sections, std::size_t batchCount, const RowReader& layouts,
                           std::size_t maxBytes)
    : layouts_(&layouts) {
    readTracks(sections.section(), batchCount, maxBytes);
    readSeries(SeriesReader(sections));
}

void ColumnReader::readTracks(VarintReader in, std::size_t batchCount, std::size_t maxBytes) {
    const std::size_t maxRows = maxBytes / sizeof(EntityRow);
    tracks_.resize(in.below(std::min(maxRows, in.bytesLeft())));
    std::uint64_t lastId = 0;
    for (Track& track : tracks_) {
        lastId += unzigzag(in.next());
        track.id = {lastId};
        track.kind = static_cast<std::uint16_t>(in.below(layouts_->kindCount()));
    }

    Run list;
    for (std::size_t rows = 0, allRows = 0; lists_.size() < batchCount; lists_.push_back(list)) {
        if (const std::size_t code = in.below(maxRows); code != 0) {
            rows = code - 1;
            list.first = list.end;
            for (std::uint64_t left = rows, end = 0; left > 0; ++list.end) {
                const std::uint64_t first = end + unzigzag(in.next());
                const std::size_t length = 1 + in.below(left);
                if (first >= tracks_.size() || length > tracks_.size() - first) {
                    VarintReader::fail();
                }
                end = first + length;
                left -= length;
                runs_.push_back(
                    {static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(end)});
            }
        }
        if (allRows += rows; allRows > maxRows) {
            VarintReader::fail();
        }
    }

    const std::vector<std::uint32_t> samples = samplesIn(0, batchCount);
    std::size_t series = 0;
    for (std::size_t number = 0, bytes = 0; number < tracks_.size(); ++number) {
        Track& track = tracks_[number];
        const std::size_t width = layouts_->width(track.kind);
        track.samples = samples[number];
        track.firstSeries = static_cast<std::uint32_t>(series);
        series += kRowSeries + width;
        bytes += track.samples * (sizeof(EntityRow) + width * sizeof(Value));
        if (track.samples == 0 || bytes > maxBytes) {
            VarintReader::fail();
        }
    }
    values_.resize(series);
}

void ColumnReader::readSeries(SeriesReader reader) {
    struct Numbered {
        std::uint16_t kind = 0;
        std::uint32_t number = 0;
    };
    std::vector<Numbered> order(tracks_.size());
    for (std::uint32_t number = 0; number < tracks_.size(); ++number) {
        order[number] = {tracks_[number].kind, number};
    }
    std::vector<std::pair<std::uint32_t, Varying>> found;
    forEachSeries(order, *layouts_, [&](Numbered each, std::size_t series, const Field& field) {
        Track& track = tracks_[each.number];
        const SeriesCursor cursor = reader.next(field, track.samples);
        const auto index = static_cast<std::uint32_t>(track.firstSeries + series);
        values_[index] = cursor.value();
        if (!cursor.isConstant() && track.samples > 1) {
            found.push_back({each.number, {index, cursor}});
            ++track.varyingCount;
        }
    });

    // A counting sort by track.
    for (std::uint32_t start = 0; Track & track : tracks_) {
        track.firstVarying = start;
        start += std::exchange(track.varyingCount, 0);
    }
    varying_.resize(found.size());
    for (const auto& [number, varying] : found) {
        varying_[tracks_[number].firstVarying + tracks_[number].varyingCount++] = varying;
    }
}

std::vector<std::uint32_t> ColumnReader::samplesIn(std::size_t first, std::size_t end) const {
    std::vector<std::uint32_t> samples(tracks_.size() + 1);
    for (std::size_t batch = first; batch < end; ++batch) {
        for (const Run run : runsOf(batch)) {
            ++samples[run.first];
            --samples[run.end];
        }
    }
    std::partial_sum(samples.begin(), samples.end(), samples.begin());
    return samples;
}

std::vector<Batch> ColumnReader::read(std::size_t first, std::size_t count,
                                      std::optional<EntityId> only, Arena& arena) {
    if (only && std::ranges::find(tracks_, *only, &Track::id) == tracks_.end()) {
        return std::vector<Batch>(count);
    }
    const bool goesBack = first < nextBatch_;
    const std::vector<std::uint32_t> skipped = samplesIn(goesBack ? 0 : nextBatch_, first);
    const std::vector<std::uint32_t> samples = samplesIn(first, first + count);
    nextBatch_ = first + count;

    // The tracks that are wanted, and where the targets of each begin.
    TrackList wanted;
    std::vector<std::uint32_t> places(tracks_.size());
    std::uint32_t rowCount = 0;
    std::size_t valueCount = 0;
    for (std::uint32_t number = 0; number < tracks_.size(); ++number) {
        Track& track = tracks_[number];
        track.passed = (goesBack ? 0 : track.passed) + skipped[number] + samples[number];
        if (samples[number] > 0 && track.id == only.value_or(track.id)) {
            wanted.push_back(number);
            places[number] = rowCount;
            rowCount += samples[number];
            valueCount += samples[number] * layouts_->width(track.kind);
        }
    }

    std::vector<Target> targets(rowCount);
    Target next{arena.allocate<EntityRow>(rowCount).data(),
                arena.allocate<Value>(valueCount).data()};
    std::vector<Batch> batches(count);
    for (std::size_t batch = 0; batch < count; ++batch) {
        const Target start = next;
        for (const Run run : runsOf(first + batch)) {
            for (auto number = std::ranges::lower_bound(wanted, run.first);
                 number != wanted.end() && *number < run.end; ++number) {
                targets[places[*number]++] = next;
                next = {next.row + 1, next.values + layouts_->width(tracks_[*number].kind)};
            }
        }
        batches[batch] = {{start.row, next.row}, {start.values, next.values}};
    }
    std::vector<Value> scratch;
    for (const std::uint32_t number : wanted) {
        fill(tracks_[number],
             std::span(targets).subspan(places[number] - samples[number], samples[number]),
             scratch);
    }
    return batches;
}

void ColumnReader::fill(const Track& track, std::span<const Target> targets,
                        std::vector<Value>& scratch) {
    // Most series stand still in any one second, and go into a row that every sample copies. The
    // others are kept in `scratch`, each after its number, and then written over the copies.
    const std::size_t count = targets.size();
    scratch.resize(std::max(scratch.size(), (1 + count) * track.varyingCount));
    Value* end = scratch.data();
    for (Varying& each : std::span(varying_).subspan(track.firstVarying, track.varyingCount)) {
        const bool moves =
            each.cursor.read(track.passed - static_cast<std::uint32_t>(count), {end + 1, count});
        values_[each.series] = end[1];
        end->bits = each.series - track.firstSeries;
        end += moves ? 1 + count : 0;
    }
    const Value* const still = &values_[track.firstSeries];
    const std::size_t width = layouts_->width(track.kind);
    EntityRow row{.id = track.id, .kind = track.kind};
    for (std::size_t series = 0; series < kRowSeries; ++series) {
        setRowSeries(row, series, still[series]);
    }
    for (const Target target : targets) {
        *target.row = row;
        std::copy_n(still + kRowSeries, width, target.values);
    }
    for (const Value* moving = scratch.data(); moving != end;) {
        const std::size_t series = (moving++)->bits;
        if (series < kRowSeries) {
            for (const Target target : targets) {
                setRowSeries(*target.row, series, *moving++);
            }
        } else {
            for (const Target target : targets) {
                target.values[series - kRowSeries] = *moving++;
            }
        }
    }
}

std::size_t ColumnReader::bytes() const {
    return tracks_.size() * sizeof(Track) + (runs_.capacity() + lists_.capacity()) * sizeof(Run) +
           values_.size() * sizeof(Value) + varying_.size() * sizeof(Varying);
}

} // namespace syncscope::recorder
