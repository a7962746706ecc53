#include "analysis/survey.hpp"
#include "report/details.hpp"
#include "report/wording.hpp"

#include <syncscope/recorder/internal/imported_copy.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <mutex>

namespace syncscope::recorder {
namespace {

/// The result is the same in whatever order the matches come, once finishBuild() has sorted it.
void addMatchToBuild(Report& build, const Report& match, const std::string& file) {
    if (build.matches.empty()) {
        build = {.game = match.game,
                 .buildLabel = match.buildLabel,
                 .positionUnit = match.positionUnit,
                 .settings = match.settings,
                 .carrier = match.carrier};
    }
    build.carrier = build.carrier == match.carrier ? build.carrier : Carrier::Datagrams;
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
    addSnapshotBytes(build.snapshots, match.snapshots);
    addSnapshotBytes(build.wholeSnapshots, match.wholeSnapshots);
    if (const auto& started = match.startedUnix) {
        const Range<Micros> known = build.startedUnix.value_or(*started);
        build.startedUnix = {std::min(known.first, started->first),
                             std::max(known.last, started->last)};
    }
    for (const std::string& warning : match.warnings) {
        build.warnings.push_back(fmt::format("Match {}: {}", match.matchId, warning));
        build.limits.push_back(build.warnings.back());
    }
}

void markOutliers(std::vector<MatchLine>& matches, Direction direction, double Spread::* figure,
                  std::string_view name) {
    const auto valueOf = [&](const MatchLine& match) {
        return pick(match.perClient[direction].rate, figure).value_or(NAN);
    };
    std::vector<double> values;
    std::ranges::transform(matches, std::back_inserter(values), valueOf);
    const Outliers outliers = findOutliers(values);
    for (const std::size_t index : outliers.indices) {
        if (matches[index].outlier.empty()) {
            matches[index].outlier =
                fmt::format("its {} is {} kB/s, against {} in the median match", name,
                            asKilobytes(values[index]), asKilobytes(outliers.median));
        }
    }
}

void finishBuild(Report& build) {
    std::ranges::sort(build.matches, {}, &MatchLine::matchId);
    std::ranges::sort(build.clients, {},
                      [](const ClientReport& each) { return std::tie(each.matchId, each.id); });
    std::ranges::sort(build.limits);
    std::ranges::sort(build.warnings);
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
    addTheRest(build.snapshots, build.server.down.bytes);
    addTheRest(build.wholeSnapshots, build.perClient.down.wholeBytes);
    noteStreamLimits(build);
    build.savings = savingsOf(build);
    markOutliers(build.matches, Direction::Down, &Spread::mean, "mean down");
    markOutliers(build.matches, Direction::Up, &Spread::mean, "mean up");
    markOutliers(build.matches, Direction::Down, &Spread::p99, "p99 down");
    markOutliers(build.matches, Direction::Up, &Spread::p99, "p99 up");
}

} // namespace

Survey surveyMatches(const Grouping& grouping, const Progress& progress) {
    std::map<std::pair<std::string, std::string>, Report> builds;
    std::mutex mutex;
    const auto addMatch = [&](const MatchFiles& files, const Match& match, const Progress& wanted) {
        const Report report =
            buildReport(match, {.depth = ReportDepth::Totals, .progress = wanted});
        const std::scoped_lock lock(mutex);
        addMatchToBuild(builds[{report.game, report.buildLabel}], report,
                        sourceNameOf(files.files[0]));
    };
    Survey survey{.unreadable = forEachMatch(grouping, progress, addMatch)};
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
