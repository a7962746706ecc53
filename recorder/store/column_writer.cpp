#include "store/columns.hpp"

#include <numeric>

namespace syncscope::recorder {
namespace {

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

} // namespace

std::uint32_t ColumnWriter::trackOf(const EntityRow& row, std::size_t width) {
    // An entity nearly always follows the one that it followed when it was first seen, or is where
    // it was in the batch before.
    const std::uint32_t following = list_.empty() ? 0 : list_.back() + 1;
    const std::uint32_t same = list_.size() < listBefore_.size() ? listBefore_[list_.size()] : 0;
    for (const std::uint32_t guess : {same, following}) {
        if (guess < tracks_.size() && tracks_[guess].id == row.id &&
            tracks_[guess].kind == row.kind) {
            return guess;
        }
    }
    const auto [entry, isNew] =
        numbers_.try_emplace({row.id, row.kind}, static_cast<std::uint32_t>(tracks_.size()));
    if (isNew) {
        tracks_.push_back({row.id, row.kind, static_cast<std::uint32_t>(firsts_.size())});
        firsts_.resize(firsts_.size() + kRowSeries + width);
        lasts_.resize(firsts_.size());
    }
    return entry->second;
}

inline void ColumnWriter::addSample(Track& track, std::size_t series,
                                    std::span<const Value> values) {
    series += track.firstSeries;
    Value* const lasts = lasts_.data() + series;
    if (track.samples == 0) {
        std::ranges::copy(values, lasts);
        std::ranges::copy(values, firsts_.data() + series);
        return;
    }
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (lasts[i] != values[i]) {
            lasts[i] = values[i];
            changes_.push_back({static_cast<std::uint32_t>(series + i), track.samples, values[i]});
        }
    }
}

void ColumnWriter::add(Batch batch, const RowReader& layouts) {
    list_.clear();
    layouts.forEach(batch, [&](EntityView entity) {
        const EntityRow& row = *entity.row;
        list_.push_back(trackOf(row, entity.values.size()));
        Track& track = tracks_[list_.back()];
        addSample(
            track, 0,
            std::array{Value{row.flags}, Value{static_cast<unsigned>(row.mode)}, Value{row.age}});
        addSample(track, kRowSeries, entity.values);
        ++track.samples;
    });
    putTrackList(lists_, list_, listBefore_);
    std::swap(list_, listBefore_);
}

void ColumnWriter::appendTo(Sections& out, const RowReader& layouts, Precision precision) const {
    Bytes& head = out.emplace_back();
    putVarint(head, tracks_.size());
    std::uint64_t lastId = 0;
    for (const Track& track : tracks_) {
        putVarint(head, zigzag(track.id.value - lastId));
        putVarint(head, track.kind);
        lastId = track.id.value;
    }
    head.insert(head.end(), lists_.begin(), lists_.end());

    // A counting sort by series, after which series n has the changes from starts[n] on.
    std::vector<std::uint32_t> starts(firsts_.size() + 2);
    for (const Change& change : changes_) {
        ++starts[change.series + 2];
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<const Change*> sorted(changes_.size());
    for (const Change& change : changes_) {
        sorted[starts[change.series + 1]++] = &change;
    }

    SeriesWriter writer(precision);
    std::vector<Track> tracks = tracks_;
    std::vector<Value> values;
    forEachSeries(tracks, layouts, [&](const Track& track, std::size_t series, const Field& field) {
        series += track.firstSeries;
        if (starts[series] == starts[series + 1]) {
            writer.add(field, {&firsts_[series], 1});
            return;
        }
        values.resize(track.samples);
        Value value = firsts_[series];
        std::uint32_t next = starts[series];
        for (std::uint32_t sample = 0; sample < track.samples; ++sample) {
            if (next < starts[series + 1] && sorted[next]->sample == sample) {
                value = sorted[next++]->value;
            }
            values[sample] = value;
        }
        writer.add(field, values);
    });
    std::move(writer).appendTo(out);
}

void ColumnWriter::clear() {
    tracks_.clear();
    numbers_.clear();
    listBefore_.clear();
    lists_.clear();
    firsts_.clear();
    lasts_.clear();
    changes_.clear();
}

} // namespace syncscope::recorder
