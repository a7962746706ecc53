// Joins the batches of several chunks series by series, without ever making their rows.

#include "store/columns.hpp"

namespace syncscope::recorder {
namespace {

/// A series that grows at its end.
class GrowingSeries {
public:
    /// `values` has each of `count` values, or one for all of them.
    void add(std::span<const Value> values, std::uint32_t count) {
        for (std::uint32_t sample = count_; const Value value : values) {
            if (values_.empty() || value != values_.back()) {
                values_.push_back(value);
                samples_.push_back(sample);
            }
            ++sample;
        }
        count_ += count;
    }

    void clear() {
        values_.clear();
        samples_.clear();
        count_ = 0;
    }

    [[nodiscard]] SparseSeries sparse() const { return {values_, samples_, count_}; }

private:
    std::vector<Value> values_;
    std::vector<std::uint32_t> samples_;
    std::uint32_t count_ = 0;
};

} // namespace

void ColumnReader::appendJoined(Sections& out, std::span<ColumnReader* const> parts) {
    /// A track in one of the parts. Its series are asked for in ascending order.
    struct Source {
        std::uint32_t firstSeries = 0;
        std::uint32_t samples = 0;
        const Value* values = nullptr;
        std::span<Varying> varying;
    };
    struct Joined {
        EntityId id;
        std::uint16_t kind = 0;
        mutable std::vector<Source> sources{};
    };

    std::vector<Joined> tracks;
    std::map<std::pair<EntityId, std::uint16_t>, std::uint32_t> numbers;
    Bytes lists;
    TrackList list;
    TrackList before;
    for (ColumnReader* part : parts) {
        TrackList numberOf;
        for (const Track& track : part->tracks_) {
            const auto [entry, isNew] = numbers.try_emplace(
                {track.id, track.kind}, static_cast<std::uint32_t>(tracks.size()));
            if (isNew) {
                tracks.push_back({track.id, track.kind});
            }
            numberOf.push_back(entry->second);
            tracks[entry->second].sources.push_back(
                {track.firstSeries, track.samples, part->values_.data(),
                 std::span(part->varying_).subspan(track.firstVarying, track.varyingCount)});
        }
        for (std::size_t batch = 0; batch < part->lists_.size(); ++batch) {
            list.clear();
            for (const Run run : part->runsOf(batch)) {
                list.insert(list.end(), numberOf.begin() + run.first, numberOf.begin() + run.end);
            }
            putTrackList(lists, list, before);
            std::swap(list, before);
        }
    }
    out.add(trackSection(tracks, lists));

    // Frames were rounded when they were first written.
    SeriesWriter writer(Precision::Exact);
    GrowingSeries joined;
    std::vector<Value> values;
    const auto join = [&](const Joined& track, std::size_t series, const Field& field) {
        joined.clear();
        for (Source& source : track.sources) {
            const std::size_t index = source.firstSeries + series;
            if (source.varying.empty() || source.varying.front().series != index) {
                joined.add({source.values + index, 1}, source.samples);
                continue;
            }
            values.resize(source.samples);
            const bool moves = source.varying.front().cursor.read(0, values);
            joined.add(std::span(values).first(moves ? values.size() : 1), source.samples);
            source.varying = source.varying.subspan(1);
        }
        writer.add(field, joined.sparse());
    };
    forEachSeries(tracks, *parts.front()->layouts_, join);
    writer.appendTo(out);
}

} // namespace syncscope::recorder
