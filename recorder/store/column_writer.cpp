#include "store/columns.hpp"

#include <memory>
#include <utility>

namespace syncscope::recorder {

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

std::uint32_t ColumnWriter::findTrack(const EntityRow& row, std::size_t width) {
    const auto [entry, isNew] =
        numbers_.try_emplace({row.id, row.kind}, static_cast<std::uint32_t>(tracks_.size()));
    if (isNew) {
        tracks_.push_back({row.id, row.kind, static_cast<std::uint32_t>(firsts_.size())});
        firsts_.resize(firsts_.size() + kRowSeries + width);
        lasts_.resize(firsts_.size());
    }
    return entry->second;
}

[[gnu::always_inline]] inline void ColumnWriter::addSample(const Track& track, std::size_t series,
                                                           std::span<const Value> values) {
    series += track.firstSeries;
    Value* const lasts = lasts_.data() + series;
    if (track.samples == 0) {
        std::ranges::copy(values, lasts);
        std::ranges::copy(values, firsts_.data() + series);
        return;
    }
    // Whether one value has changed is hard to foresee, so no branch asks. Four seldom have.
    Change* next = changes_.end();
    const auto note = [&, sample = track.samples](std::size_t i) {
        const Value value = values[i];
        *next = {static_cast<std::uint32_t>(series + i), sample, value};
        next += std::exchange(lasts[i], value) != value ? 1 : 0;
    };
    const auto changed = [&](std::size_t i) { return lasts[i].bits ^ values[i].bits; };
    std::size_t at = 0;
    for (; at + 4 <= values.size(); at += 4) {
        if ((changed(at) | changed(at + 1) | changed(at + 2) | changed(at + 3)) != 0) {
            note(at);
            note(at + 1);
            note(at + 2);
            note(at + 3);
        }
    }
    for (; at < values.size(); ++at) {
        note(at);
    }
    changes_.setEnd(next);
}

void ColumnWriter::add(Batch batch, const RowReader& layouts) {
    changes_.makeRoom(kRowSeries * batch.rows.size() + batch.values.size());
    list_.clear();
    std::uint32_t number = listBefore_.empty() ? 0 : listBefore_.front();
    layouts.forEach(batch, [&](EntityView entity) {
        const EntityRow& row = *entity.row;
        // An entity nearly always follows the one that it followed in the batch before.
        if (number >= tracks_.size() || tracks_[number].id != row.id ||
            tracks_[number].kind != row.kind) {
            number = findTrack(row, entity.values.size());
            if (!list_.empty()) {
                tracks_[list_.back()].follower = number;
            }
        }
        list_.push_back(number);
        Track& track = tracks_[number];
        addSample(
            track, 0,
            std::array{Value{row.flags}, Value{static_cast<unsigned>(row.mode)}, Value{row.age}});
        addSample(track, kRowSeries, entity.values);
        ++track.samples;
        number = track.follower;
    });
    putTrackList(lists_, list_, listBefore_);
    std::swap(list_, listBefore_);
}

void ColumnWriter::appendTo(Sections& out, const RowReader& layouts, Precision precision) const {
    out.add(trackSection(tracks_, lists_));

    // A counting sort by series, after which series n has its first value and its changes from
    // starts[n] on.
    const std::span changes(changes_.data(), changes_.size());
    std::vector<std::uint32_t> starts(firsts_.size() + 2);
    for (const Change& change : changes) {
        ++starts[change.series + 2];
    }
    const std::size_t total = firsts_.size() + changes.size();
    const auto values = std::make_unique_for_overwrite<Value[]>(total);
    const auto samples = std::make_unique_for_overwrite<std::uint32_t[]>(total);
    for (std::uint32_t series = 0, at = 0; series < firsts_.size(); ++series) {
        values[at] = firsts_[series];
        samples[at] = 0;
        starts[series + 1] = ++at;
        at += starts[series + 2];
    }
    for (const Change& change : changes) {
        const std::uint32_t at = starts[change.series + 1]++;
        values[at] = change.value;
        samples[at] = change.sample;
    }

    SeriesWriter writer(precision);
    std::vector<Track> tracks = tracks_;
    forEachSeries(tracks, layouts, [&](const Track& track, std::size_t series, const Field& field) {
        const std::uint32_t start = starts[track.firstSeries + series];
        const std::size_t size = starts[track.firstSeries + series + 1] - start;
        writer.add(field, {{&values[start], size}, {&samples[start], size}, track.samples});
    });
    writer.appendTo(out);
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
