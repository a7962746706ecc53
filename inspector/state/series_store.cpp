#include "state/series_store.hpp"

#include <cmath>

namespace syncscope::inspector {
namespace {

constexpr std::int64_t kTileSeconds = 2;
/// A view that is wider shows only its first part: about two days.
constexpr std::int64_t kMostTilesInView = 90'000;
constexpr std::size_t kTilesInBatch = 64;
constexpr std::size_t kTilesInLongRead = 8;
constexpr std::size_t kTileBudgetBytes = 48'000'000;
/// In a live match, what lies this near the end may still change as other sides catch up.
constexpr Micros kUnsettledTail = std::chrono::seconds(4);
constexpr qint64 kArrivalIntervalMs = 250;

std::int64_t tileAt(MatchTime time) {
    return static_cast<std::int64_t>(std::floor(secondsOf(time) / kTileSeconds));
}

TimeRange rangeOfTile(std::int64_t index) {
    const MatchTime start{std::chrono::seconds(index * kTileSeconds)};
    return {start, start + std::chrono::seconds(kTileSeconds) - Micros(1)};
}

std::size_t bytesOfChannels(const Channels& channels) {
    std::size_t bytes = 0;
    for (const auto& points : channels) {
        bytes += sizeof(std::vector<ChartPoint>) + points.capacity() * sizeof(ChartPoint);
    }
    return bytes;
}

} // namespace

SeriesStore::SeriesStore(Jobs& jobs, std::function<void()> arrived, Jobs::Failure failed)
    : jobs_(jobs), arrived_(std::move(arrived)), failed_(std::move(failed)) {
    sinceArrived_.start();
}

void SeriesStore::setMatch(const Match& match, bool grown) {
    match_ = match;
    if (!grown) {
        job_ = {};
        tiles_.clear();
        wants_.clear();
        bytes_ = 0;
    }
}

SeriesStore::MatchVersion SeriesStore::version() const {
    return {match_->range().last, match_->files().size(), match_->sides().size()};
}

bool SeriesStore::isCurrent(const Tile& tile, std::int64_t index) const {
    const MatchVersion now = version();
    return tile.version.files == now.files && tile.version.sides == now.sides &&
           (tile.version.end == now.end ||
            rangeOfTile(index).last + kUnsettledTail < tile.version.end);
}

SeriesStore::Fetched SeriesStore::fetch(const void* asker, const SeriesSource& source,
                                        TimeRange range, int part) {
    const std::int64_t first = tileAt(std::max(range.first, match_->range().first));
    const std::int64_t last =
        std::min(tileAt(std::min(range.last, match_->range().last)), first + kMostTilesInView);
    wants_[{asker, part}] = {source, {first, last}};

    Fetched fetched;
    const auto& tiles = tiles_[source.key];
    std::int64_t found = 0;
    for (auto each = tiles.lower_bound(first); each != tiles.end() && each->first <= last; ++each) {
        const Channels& channels = each->second.channels;
        fetched.channels.resize(std::max(fetched.channels.size(), channels.size()));
        for (std::size_t channel = 0; channel < channels.size(); ++channel) {
            std::vector<ChartPoint>& into = fetched.channels[channel];
            into.insert(into.end(), channels[channel].begin(), channels[channel].end());
        }
        ++found;
    }
    fetched.complete = found > last - first;
    pump();
    return fetched;
}

void SeriesStore::forget(const void* asker) {
    std::erase_if(wants_, [&](const auto& want) { return want.first.first == asker; });
}

/// Takes the earliest tiles of all wants, so that series of the same seconds share their reads.
std::vector<SeriesStore::Reading> SeriesStore::nextBatch() {
    std::vector<Reading> batch;
    for (const auto& [asker, want] : wants_) {
        const auto& tiles = tiles_[want.source.key];
        const std::size_t enough = batch.size() + kTilesInBatch;
        auto held = tiles.lower_bound(want.tiles.first);
        for (std::int64_t index = want.tiles.first;
             index <= want.tiles.last && batch.size() < enough; ++index) {
            const bool present = held != tiles.end() && held->first == index;
            if (!present || !isCurrent(held->second, index)) {
                batch.push_back({want.source, index, {.version = version()}});
            }
            if (present) {
                ++held;
            }
        }
    }
    std::ranges::stable_sort(batch, {}, &Reading::index);
    batch.resize(std::min(batch.size(), kTilesInBatch));
    return batch;
}

void SeriesStore::readTiles(const Match& match, std::vector<Reading>& batch,
                            const recorder::Progress& progress) {
    for (auto first = batch.begin(); first != batch.end(); ++first) {
        if (!first->tile.channels.empty()) {
            continue;
        }
        if (!progress(0)) {
            throw recorder::Cancelled();
        }
        std::vector<Reading*> run{&*first};
        for (auto next = first; first->source.inLongReads && next != batch.end(); ++next) {
            if (run.size() < kTilesInLongRead && next->index == run.back()->index + 1 &&
                next->source.key == first->source.key && next->tile.channels.empty()) {
                run.push_back(&*next);
            }
        }
        Channels channels = first->source.read(
            match, {rangeOfTile(first->index).first, rangeOfTile(run.back()->index).last});
        for (; run.size() > 1; run.pop_back()) {
            const double start = secondsOf(rangeOfTile(run.back()->index).first);
            for (std::vector<ChartPoint>& points : channels) {
                const auto from = std::ranges::lower_bound(points, start, {}, &ChartPoint::x);
                run.back()->tile.channels.emplace_back(from, points.end());
                points.erase(from, points.end());
                points.shrink_to_fit();
            }
        }
        first->tile.channels = std::move(channels);
    }
}

void SeriesStore::pump() {
    if (job_.running()) {
        return;
    }
    const auto batch = std::make_shared<std::vector<Reading>>(nextBatch());
    if (batch->empty()) {
        return;
    }
    job_ = jobs_.start(
        {},
        [this, batch, match = *match_](const recorder::Progress& progress) -> Jobs::Finish {
            readTiles(match, *batch, progress);
            return [this, batch] { keep(*batch); };
        },
        // Tiles that cannot be read stay empty, or they would be tried for ever.
        [this, batch](const QString& message) {
            failed_(message);
            keep(*batch);
        });
}

void SeriesStore::keep(std::vector<Reading>& batch) {
    for (Reading& reading : batch) {
        bytes_ += bytesOfChannels(reading.tile.channels);
        tiles_[reading.source.key][reading.index] = std::move(reading.tile);
    }
    if (bytes_ > kTileBudgetBytes) {
        trim();
    }
    pump();
    if (!job_.running() || sinceArrived_.hasExpired(kArrivalIntervalMs)) {
        sinceArrived_.restart();
        arrived_();
    }
}

/// Drops the tiles that no view shows.
void SeriesStore::trim() {
    for (auto& series : tiles_) {
        std::erase_if(series.second, [&](const auto& tile) {
            return std::ranges::none_of(wants_, [&](const auto& want) {
                return want.second.tiles.contains(tile.first) &&
                       want.second.source.key == series.first;
            });
        });
    }
    std::erase_if(tiles_, [](const auto& series) { return series.second.empty(); });
    bytes_ = 0;
    for (const auto& [key, tiles] : tiles_) {
        for (const auto& [index, tile] : tiles) {
            bytes_ += bytesOfChannels(tile.channels);
        }
    }
}

} // namespace syncscope::inspector
