#include "analysis/survey.hpp"

#include <syncscope/recorder/analysis/measures.hpp>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <mutex>
#include <thread>

namespace syncscope::recorder {
namespace {

/// Each match is read once from end to end, so a cache is of little use.
constexpr std::size_t kSurveyCacheBytes = 4'000'000;

} // namespace

void onAllCores(std::size_t count, const Progress& progress,
                const std::function<void(std::size_t, const Progress&)>& work) {
    std::atomic<std::size_t> next = 0;
    std::atomic<bool> stopped = false;
    std::once_flag failed;
    std::exception_ptr failure;

    // Only the caller's own thread may report progress.
    const auto takeTurns = [&](const Progress& own) {
        const Progress wanted = [&](double) {
            const double share = static_cast<double>(next) / static_cast<double>(count + 1);
            if (own && !own(std::min(share, 1.0))) {
                stopped = true;
            }
            return !stopped;
        };
        try {
            for (std::size_t index = 0; !stopped && (index = next++) < count;) {
                work(index, wanted);
            }
        } catch (...) {
            std::call_once(failed, [&] { failure = std::current_exception(); });
            stopped = true;
        }
    };
    {
        std::vector<std::jthread> others;
        while (others.size() + 1 <
               std::min<std::size_t>(std::thread::hardware_concurrency(), count)) {
            others.emplace_back(takeTurns, Progress());
        }
        takeTurns(progress);
    }
    if (failure) {
        std::rethrow_exception(failure);
    }
    if (stopped) {
        throw Cancelled();
    }
}

std::vector<std::string> forEachMatch(const Grouping& grouping, const Progress& progress,
                                      const MatchVisitor& visit) {
    std::vector<std::string> unreadable = grouping.unreadable;
    std::mutex mutex;
    onAllCores(grouping.matches.size(), progress, [&](std::size_t index, const Progress& wanted) {
        const MatchFiles& files = grouping.matches[index];
        try {
            visit(files, Match::open(files.files, {.cacheBytes = kSurveyCacheBytes}), wanted);
        } catch (const std::exception& error) {
            const std::scoped_lock lock(mutex);
            unreadable.emplace_back(error.what());
        }
    });
    std::ranges::sort(unreadable);
    return unreadable;
}

void addParts(std::vector<PartBytes>& sum, const std::vector<PartBytes>& more) {
    std::map<std::pair<Direction, std::string_view>, std::size_t> places;
    sum.reserve(sum.size() + more.size());
    for (const PartBytes& part : sum) {
        places.emplace(std::pair(part.direction, std::string_view(part.name)), places.size());
    }
    for (const PartBytes& part : more) {
        if (const auto found = places.find({part.direction, part.name}); found != places.end()) {
            sum[found->second].bytes += part.bytes;
            sum[found->second].wholeBytes += part.wholeBytes;
        } else {
            sum.push_back(part);
        }
    }
}

void addSnapshotBytes(std::optional<SnapshotBytes>& sum, const std::optional<SnapshotBytes>& more) {
    if (more) {
        SnapshotBytes& split = sum.emplace(sum.value_or(SnapshotBytes()));
        split.full += more->full;
        split.delta += more->delta;
    }
}

void addTheRest(std::optional<SnapshotBytes>& split, std::uint64_t allBytes) {
    if (split) {
        split->other = allBytes - split->full - split->delta;
    }
}

Outliers findOutliers(const std::vector<double>& values) {
    const ValueStats all = statsOf(values);
    std::vector<double> distances;
    for (const double value : values) {
        distances.push_back(std::abs(value - all.p50));
    }
    const double allowed = std::max(0.2 * all.p50, 5 * statsOf(distances).p50);
    Outliers outliers{all.p50};
    for (std::size_t index = 0; all.count >= 3 && index < values.size(); ++index) {
        if (distances[index] > allowed) {
            outliers.indices.push_back(index);
        }
    }
    return outliers;
}

} // namespace syncscope::recorder
