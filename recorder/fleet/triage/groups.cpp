// Reads the index's findings as groups.

#include "fleet/triage/build_totals.hpp"
#include "fleet/triage/trend.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace syncscope::recorder::triage {
namespace {

constexpr std::int64_t kExamplesOfGroup = 3;
/// About one sound match in a hundred has a suspect. So where a group is proven in other builds,
/// suspects alone put a build among them only if they are more than such strays.
constexpr std::int64_t kLeastSuspectMatches = 2;
constexpr double kLeastSuspectShare = 0.02;

constexpr std::string_view kFaultRows =
    "findings JOIN matches USING (match_id) WHERE class IN ('bug', 'cheat', 'suspect')";

/// One fingerprint's findings in one build.
struct FaultCounts {
    /// In the matches that have the server's file if that is needed, and then the client's.
    std::array<std::array<GroupInBuild, 2>, 2> counts;
    std::string cause;
    std::optional<CauseClass> proven;
    /// The sides that were there each time it was found. A rule may read a side that it does not
    /// cite, so only a finding without that side shows that it is not needed.
    bool needsServer = true;
    bool needsClient = true;
};

using FaultsByBuild = std::map<std::string, FaultCounts>;

std::map<std::string, FaultsByBuild> readFaults(Database& index, const TriageView& view) {
    std::string counts;
    for (const int server : {0, 1}) {
        for (const int client : {0, 1}) {
            counts += fmt::format(
                ", count(DISTINCT match_id) {0}, count(client) {0}, total(occurrences) {0}",
                fmt::format("FILTER (WHERE has_server >= {} AND has_client >= {})", server,
                            client));
        }
    }
    Statement rows = index.prepare(fmt::format(R"(
        WITH faults AS (
          SELECT fingerprint, {} AS label, match_id, client, occurrences, cause, class, has_server,
                 EXISTS (SELECT 1 FROM players WHERE players.match_id = findings.match_id
                           AND coalesce(players.client = findings.client, TRUE)
                           AND recorded_seconds > 0) AS has_client
          FROM {})
        SELECT fingerprint, label, min(cause), min(class) FILTER (WHERE class != 'suspect'),
               coalesce(min(has_server) FILTER (WHERE class != 'suspect'), min(has_server)),
               coalesce(min(has_client) FILTER (WHERE class != 'suspect'), min(has_client)) {}
        FROM faults GROUP BY fingerprint, label)",
                                               buildColumn(view), kFaultRows, counts));
    std::map<std::string, FaultsByBuild> faults;
    while (rows.next()) {
        const std::string build(rows.text(1));
        FaultCounts& fault = faults[std::string(rows.text(0))][build];
        fault = {.cause = std::string(rows.text(2)),
                 .proven = parseClass(rows.text(3)),
                 .needsServer = rows.integer(4) != 0,
                 .needsClient = rows.integer(5) != 0};
        for (int column = 6; auto& byClient : fault.counts) {
            for (GroupInBuild& each : byClient) {
                each = {build, rows.integer(column), rows.integer(column + 1),
                        rows.integer(column + 2)};
                column += 3;
            }
        }
    }
    return faults;
}

/// Adds the builds that have the group, and returns how it stands in every build.
std::vector<Incidence> countBuilds(FindingGroup& group, const FaultsByBuild& faults,
                                   const std::vector<BuildTotals>& builds) {
    bool needsServer = true;
    bool needsClient = true;
    for (const auto& [build, fault] : faults) {
        group.cause = fault.cause;
        group.causeClass = fault.proven.value_or(group.causeClass);
    }
    for (const auto& [build, fault] : faults) {
        // Sides that only raise the suspicion cannot show that a proven fault is absent.
        if (fault.proven || group.causeClass == CauseClass::Suspect) {
            needsServer = needsServer && fault.needsServer;
            needsClient = needsClient && fault.needsClient;
        }
    }
    std::vector<Incidence> incidences;
    for (const BuildTotals& build : builds) {
        const BuildQuality& quality = build.quality;
        const Exposure& exposure = build.exposure(needsServer, needsClient);
        Incidence& incidence = incidences.emplace_back(
            Incidence{quality.build, 0, exposure.matches, exposure.playerHours});
        const auto fault = faults.find(quality.build);
        if (fault == faults.end()) {
            continue;
        }
        GroupInBuild counts = fault->second.counts[needsServer ? 1 : 0][needsClient ? 1 : 0];
        if (group.causeClass != CauseClass::Suspect && !fault->second.proven &&
            (counts.matches < kLeastSuspectMatches ||
             static_cast<double>(counts.matches) <
                 kLeastSuspectShare * static_cast<double>(exposure.matches))) {
            incidence.suspected = true;
            group.suspectedBuilds.push_back(quality.build);
            continue;
        }
        incidence.hit = counts.matches;
        incidence.matches = counts.ofMatches = std::max(exposure.matches, counts.matches);
        if (exposure.playerHours > 0 && counts.players > 0) {
            counts.playersPerHour = static_cast<double>(counts.players) / exposure.playerHours;
        }
        group.matches += counts.matches;
        group.players += counts.players;
        group.builds.push_back(std::move(counts));
    }
    return incidences;
}

void applyStatus(Database& index, FindingGroup& group, std::span<const Incidence> builds) {
    Statement row = index.prepare("SELECT status, last_build FROM statuses WHERE fingerprint = ?");
    if (!row.with(group.fingerprint).next()) {
        return;
    }
    for (const GroupStatus status : {GroupStatus::Known, GroupStatus::Fixed}) {
        group.status = row.text(0) == statusName(status) ? status : group.status;
    }
    group.markedInBuild = row.text(1);
    // Builds are deleted oldest first, so one that is no longer here came before all that are.
    const auto marked = std::ranges::find(builds, group.markedInBuild, &Incidence::build);
    const auto later = std::find_if(marked == builds.end() ? builds.begin() : marked + 1,
                                    builds.end(), [](const auto& each) { return each.hit > 0; });
    if (group.status == GroupStatus::Fixed && later != builds.end() &&
        group.trend != GroupTrend::Gone) {
        group.trend = GroupTrend::Returned;
        group.trendText = fmt::format("It was marked as fixed after {}, and {} has it.{}",
                                      buildText(group.markedInBuild), buildText(later->build),
                                      group.isInNewestBuild ? "" : " " + group.trendText);
    }
}

/// Those of the last build that has it come first, as that is the code at hand. Within a build:
/// what is proven, what both sides show, and then what a player noticed most.
void readExamples(Database& index, FindingGroup& group, const TriageView& view) {
    Statement rows = index.prepare(fmt::format(
        "SELECT match_id, {0}, round, tick, client, client_name, entity_name, command, summary, "
        "fix, "
        "field FROM {1} AND fingerprint = ? AND {0} = ? ORDER BY class = 'suspect', "
        "cites_server + cites_client DESC, complete DESC, impact DESC, match_id, client",
        buildColumn(view), kFaultRows));
    for (auto build = group.builds.rbegin(); build != group.builds.rend(); ++build) {
        rows.with(group.fingerprint, build->build);
        while (std::ssize(group.examples) < kExamplesOfGroup && rows.next()) {
            if (group.examples.empty()) {
                group.fix = rows.text(9);
                group.field = rows.text(10);
            }
            if (std::ranges::none_of(group.examples, [&](const GroupExample& each) {
                    return each.moment.matchId == rows.text(0);
                })) {
                group.examples.push_back({momentOfRow(rows), std::string(rows.text(8))});
            }
        }
    }
}

auto rankOfGroup(const FindingGroup& group) {
    return std::tuple(!group.needsAttention(), !group.isInNewestBuild, group.causeClass,
                      std::min(group.trend, GroupTrend::Steady), -group.builds.back().matches,
                      -group.matches, std::string_view(group.fingerprint));
}

/// Whether an earlier build has a match with sides that no match of the newest has.
bool newestLacksSides(std::span<const BuildTotals> builds) {
    for (const bool server : {false, true}) {
        for (const bool client : {false, true}) {
            const auto has = [&](const BuildTotals& build) {
                return build.exposure(server, client).matches > 0;
            };
            if (std::ranges::any_of(builds, has) && !has(builds.back())) {
                return true;
            }
        }
    }
    return false;
}

} // namespace

Triage readTriage(Database& index, const TriageView& view) {
    const Transaction reading(index, Transaction::Kind::Read);
    const ChosenBuilds chosen = readBuilds(index, view);
    const std::vector<BuildTotals>& builds = chosen.builds;
    Triage triage{.matches = chosen.matches,
                  .incompleteMatches = chosen.incompleteMatches,
                  .waitingMatches = index.integer("SELECT count(*) FROM queue"),
                  .notes = chosen.notes,
                  .newestLacksSides = newestLacksSides(builds)};
    std::ranges::transform(builds, std::back_inserter(triage.builds), &BuildTotals::quality);

    for (auto& [fingerprint, faults] : readFaults(index, view)) {
        std::erase_if(faults, [&](const auto& each) {
            return std::ranges::count(triage.builds, each.first, &BuildQuality::build) == 0;
        });
        FindingGroup group{.fingerprint = fingerprint, .causeClass = CauseClass::Suspect};
        const std::vector<Incidence> incidences = countBuilds(group, faults, builds);
        if (group.builds.empty()) {
            continue;
        }
        group.isInNewestBuild = incidences.back().hit > 0;
        JudgedTrend judged = judgeTrend(incidences);
        group.trend = judged.trend;
        group.trendText = std::move(judged.text);
        applyStatus(index, group, incidences);
        readExamples(index, group, view);
        triage.groups.push_back(std::move(group));
    }
    std::ranges::sort(triage.groups, {}, rankOfGroup);

    if (const auto games = index.integer("SELECT count(DISTINCT game) FROM matches"); games > 1) {
        triage.notes.push_back(fmt::format(
            "The matches name {} different games. Groups and builds do not tell games apart, so "
            "give each game a folder and an index of its own.",
            games));
    }
    if (!builds.empty() && builds.back().exposure(true, true).matches == 0) {
        triage.notes.emplace_back(
            "No match of the newest build has both the server's file and a client's. Most bugs "
            "show only in both, so it may have some that are not listed.");
    }
    Statement problems = index.prepare(
        "SELECT error FROM files WHERE recorded_id IS NULL UNION SELECT message FROM problems");
    while (problems.next()) {
        triage.unreadable.emplace_back(problems.text(0));
    }
    return triage;
}

} // namespace syncscope::recorder::triage
