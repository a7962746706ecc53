#include "report/details.hpp"
#include "report/wording.hpp"

#include <syncscope/recorder/analysis/measures.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <mutex>
#include <thread>

namespace syncscope::recorder {
namespace {

/// Each match is read once from end to end, so a cache is of little use.
constexpr std::size_t kSurveyCacheBytes = 4'000'000;

void addParts(std::vector<PartBytes>& sum, const std::vector<PartBytes>& more) {
    std::map<std::pair<Direction, std::string_view>, std::size_t> places;
    sum.reserve(sum.size() + more.size());
    for (const PartBytes& part : sum) {
        places.emplace(std::pair(part.direction, std::string_view(part.name)), places.size());
    }
    for (const PartBytes& part : more) {
        if (const auto found = places.find({part.direction, part.name}); found != places.end()) {
            sum[found->second].bytes += part.bytes;
        } else {
            sum.push_back(part);
        }
    }
}

/// The result is the same in whatever order the matches come, once finishBuild() has sorted it.
void addMatchToBuild(Report& build, const Report& match, const std::string& file) {
    if (build.matches.empty()) {
        build = {.game = match.game,
                 .buildLabel = match.buildLabel,
                 .positionUnit = match.positionUnit,
                 .settings = match.settings};
    }
    for (const auto& [name, value] : match.settings) {
        build.settings.try_emplace(name, "varies");
    }
    for (auto& [name, value] : build.settings) {
        value =
            match.settings.contains(name) && match.settings.at(name) == value ? value : "varies";
    }
    build.tickRate = std::max(build.tickRate, match.tickRate);
    build.complete = build.complete && match.complete;
    build.droppedRecords += match.droppedRecords;
    if (!match.complete || match.droppedRecords > 0) {
        build.limits.push_back(
            fmt::format("Match {} {}.", match.matchId,
                        match.complete ? "has gaps, which rates leave out" : "is incomplete"));
    }
    build.matches.push_back({match.matchId, file, toSeconds(match.range.last - match.range.first),
                             match.clients.size(), match.perClient});
    for (const ClientReport& client : match.clients) {
        build.clients.emplace_back(client).matchId = match.matchId;
    }
    for (const Direction direction : kDirections) {
        build.clientPools[direction].add(match.clientPools[direction]);
        build.serverPools[direction].add(match.serverPools[direction]);
    }
    addParts(build.parts, match.parts);
    addParts(build.possibleParts, match.possibleParts);
    if (match.snapshots || build.snapshots) {
        SnapshotBytes& split = build.snapshots.emplace(build.snapshots.value_or(SnapshotBytes()));
        split.full += match.snapshots.value_or(SnapshotBytes()).full;
        split.delta += match.snapshots.value_or(SnapshotBytes()).delta;
    }
}

/// An outlier is a fifth away from the median match, and far outside the others' scatter too.
void markOutliers(std::vector<MatchLine>& matches, Direction direction, double Spread::* figure,
                  std::string_view name) {
    const auto valueOf = [&](const MatchLine& match) {
        return pick(match.perClient[direction].rate, figure).value_or(NAN);
    };
    std::vector<double> values;
    std::ranges::transform(matches, std::back_inserter(values), valueOf);
    const ValueStats all = statsOf(values);
    for (double& value : values) {
        value = std::abs(value - all.p50);
    }
    const double allowed = std::max(0.2 * all.p50, 5 * statsOf(values).p50);
    for (MatchLine& match : matches) {
        if (all.count >= 3 && match.outlier.empty() &&
            std::abs(valueOf(match) - all.p50) > allowed) {
            match.outlier = fmt::format("its {} is {} kB/s, against {} in the median match", name,
                                        asKilobytes(valueOf(match)), asKilobytes(all.p50));
        }
    }
}

void finishBuild(Report& build) {
    std::ranges::sort(build.matches, {}, &MatchLine::matchId);
    std::ranges::sort(build.clients, {},
                      [](const ClientReport& each) { return std::tie(each.matchId, each.id); });
    std::ranges::sort(build.limits);
    std::ranges::sort(build.parts, [](const PartBytes& a, const PartBytes& b) {
        return std::tie(a.direction, b.bytes, a.name) < std::tie(b.direction, a.bytes, b.name);
    });
    double seconds = 0;
    for (const MatchLine& match : build.matches) {
        seconds += match.seconds;
    }
    build.range.last = MatchTime(fromSeconds(seconds / static_cast<double>(build.matches.size())));
    for (const Direction direction : kDirections) {
        build.perClient[direction] = build.clientPools[direction].traffic();
        build.server[direction] = build.serverPools[direction].traffic();
    }
    if (auto& split = build.snapshots) {
        split->other = build.server.down.bytes - split->full - split->delta;
    }
    build.savings = savingsOf(build);
    markOutliers(build.matches, Direction::Down, &Spread::mean, "mean down");
    markOutliers(build.matches, Direction::Up, &Spread::mean, "mean up");
    markOutliers(build.matches, Direction::Down, &Spread::p99, "p99 down");
    markOutliers(build.matches, Direction::Up, &Spread::p99, "p99 up");
}

} // namespace

Survey surveyMatches(const Grouping& grouping, const Progress& progress) {
    Survey survey{.unreadable = grouping.unreadable};
    std::map<std::pair<std::string, std::string>, Report> builds;
    std::mutex mutex;
    std::atomic<std::size_t> next = 0;
    std::atomic<bool> cancelled = false;

    // Only the caller's own thread may report progress.
    const auto work = [&](const Progress& own) {
        const Progress wanted = [&](double) {
            const double share =
                static_cast<double>(next) / static_cast<double>(grouping.matches.size() + 1);
            if (own && !own(std::min(share, 1.0))) {
                cancelled = true;
            }
            return !cancelled;
        };
        for (std::size_t index = 0; !cancelled && (index = next++) < grouping.matches.size();) {
            const MatchFiles& files = grouping.matches[index];
            try {
                const Report report =
                    buildReport(Match::open(files.files, {.cacheBytes = kSurveyCacheBytes}),
                                {.depth = ReportDepth::Totals, .progress = wanted});
                const std::scoped_lock lock(mutex);
                addMatchToBuild(builds[{report.game, report.buildLabel}], report,
                                files.files[0].string());
            } catch (const std::exception& error) {
                const std::scoped_lock lock(mutex);
                survey.unreadable.emplace_back(error.what());
            }
        }
    };
    {
        std::vector<std::jthread> others;
        while (others.size() + 1 < std::min<std::size_t>(std::thread::hardware_concurrency(),
                                                         grouping.matches.size())) {
            others.emplace_back(work, Progress());
        }
        work(progress);
    }
    if (cancelled) {
        throw Cancelled();
    }
    std::ranges::sort(survey.unreadable);
    if (builds.empty()) {
        throw Error(survey.unreadable.empty() ? "there is no match to report on"
                                              : survey.unreadable[0]);
    }
    for (auto& [key, build] : builds) {
        finishBuild(build);
        survey.builds.push_back(std::move(build));
    }
    return survey;
}

} // namespace syncscope::recorder
