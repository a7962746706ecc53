// Triage as it reads in a terminal, a pull request, a browser or the inbox.

#include "report/wording.hpp"

#include <syncscope/recorder/internal/triage.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace syncscope::recorder {
namespace {

constexpr std::size_t kGroupsInFull = 10;
constexpr std::size_t kUnreadableListed = 20;

std::string shareOfMatches(const GroupInBuild& build) {
    return asPercent(100 * static_cast<double>(build.matches) /
                     static_cast<double>(build.ofMatches));
}

/// "2 bugs (1 new, worse or returned) and 1 cheat"
std::string faultsOfNewestBuild(const Triage& triage) {
    const auto groupsOf = [&](CauseClass kind) {
        return std::ranges::count_if(triage.groups, [&](const FindingGroup& group) {
            return group.causeClass == kind && group.isInNewestBuild;
        });
    };
    std::string text = counted(groupsOf(CauseClass::Bug), "bug");
    const auto alarming = std::ranges::count_if(triage.groups, &FindingGroup::isAlarming);
    if (alarming > 0 && !triage.builds.back().build.empty()) {
        text += fmt::format(" ({} new, worse or returned)", alarming);
    }
    if (const auto cheats = groupsOf(CauseClass::Cheat); cheats > 0) {
        text += " and " + counted(cheats, "cheat");
    }
    return text;
}

void addTriageSummary(Document& document, const Triage& triage) {
    document.addParagraph(
        headlineOf(triage),
        std::ranges::any_of(triage.groups, &FindingGroup::isAlarming) ? Tone::Bad : Tone::Plain);
    for (const std::string& note : triage.notes) {
        document.addParagraph(note, Tone::Note);
    }
}

void addGroupInFull(Document& document, const FindingGroup& group) {
    document.addHeading(group.fingerprint);
    document.addParagraph(fmt::format("{}, {}. {}", className(group.causeClass),
                                      standingText(group), group.trendText),
                          group.isAlarming() ? Tone::Bad : Tone::Plain);
    document.add(buildsTable(group));
    for (const GroupExample& example : group.examples) {
        document.addParagraph(
            fmt::format("Match {}{}. {}", example.moment.matchId,
                        example.moment.build.empty() ? "" : ", build " + example.moment.build,
                        example.summary));
        document.addParagraph(example.moment.command, Tone::Command);
    }
    if (!group.fix.empty()) {
        document.addParagraph("Fix: " + group.fix, Tone::Note);
    }
}

} // namespace

std::string matchesText(std::int64_t matches) {
    return withThousands(matches) + (matches == 1 ? " match" : " matches");
}

std::string standingText(const FindingGroup& group) {
    const bool isMarked = group.status != GroupStatus::Open && group.trend != GroupTrend::Returned;
    return isMarked ? fmt::format("{} ({})", statusName(group.status), trendName(group.trend))
                    : std::string(trendName(group.trend));
}

std::string headlineOf(const Triage& triage) {
    std::string text = "There is no match.";
    if (!triage.builds.empty()) {
        const BuildQuality& newest = triage.builds.back();
        text = newest.build.empty()
                   ? fmt::format("{} with {}. With build labels, there would be trends too.",
                                 matchesText(triage.matches), faultsOfNewestBuild(triage))
                   : fmt::format("{} of {}. The newest, {}, has {}, with {}.",
                                 matchesText(triage.matches),
                                 counted(triage.builds.size(), "build"), newest.build,
                                 matchesText(newest.matches), faultsOfNewestBuild(triage));
    }
    if (triage.incompleteMatches > 0) {
        text += fmt::format(" Incomplete, and judged as far as recorded: {}.",
                            matchesText(triage.incompleteMatches));
    }
    if (triage.waitingMatches > 0) {
        text += fmt::format(" Not yet analysed: {}.", matchesText(triage.waitingMatches));
    }
    return text;
}

DocumentTable groupsTable(std::span<const FindingGroup> groups) {
    DocumentTable table = figureTable(5, {"Group", "Class", "Trend", "First seen", "Last seen",
                                          "Matches", "Players", "Share when last seen"});
    for (const FindingGroup& group : groups) {
        table.addRow({group.fingerprint, std::string(className(group.causeClass)),
                      standingText(group), buildText(group.builds.front().build),
                      buildText(group.builds.back().build), withThousands(group.matches),
                      withThousands(group.players), shareOfMatches(group.builds.back())},
                     {.alarming = group.isAlarming()});
    }
    return table;
}

DocumentTable buildsTable(const FindingGroup& group) {
    DocumentTable table =
        figureTable(1, {"Build", "Matches", "Of", "Share", "Players", "Per player-hour"});
    for (const GroupInBuild& build : group.builds) {
        table.addRow({buildText(build.build), withThousands(build.matches),
                      withThousands(build.ofMatches), shareOfMatches(build),
                      withThousands(build.players),
                      build.playersPerHour ? asFigure(*build.playersPerHour) : "-"},
                     {});
    }
    return table;
}

DocumentTable qualityTable(const Triage& triage) {
    DocumentTable table =
        figureTable(1, {"Build", "Matches", "Player-hours", "Round trip ms", "By acks", "Loss down",
                        "Loss up", "Starved", "Corrections/min", "Down kB/s"});
    const auto cell = [](const PlayerMean& mean, const auto& asText) {
        return mean.value ? fmt::format("{} ({})", asText(mean.value), withThousands(mean.players))
                          : "-";
    };
    const auto whole = [](std::optional<double> value) { return withDecimals(value, 0); };
    const auto tenths = [](std::optional<double> value) { return withDecimals(value, 1); };
    const auto percent = [](std::optional<double> value) { return asPercent(value); };
    const auto kilobytes = [](std::optional<double> value) { return asKilobytes(value); };
    for (const BuildQuality& build : triage.builds) {
        table.addRow({buildText(build.build), withThousands(build.matches),
                      asFigure(build.playerHours), cell(build.roundTripMs, whole),
                      cell(build.ackRoundTripMs, whole), cell(build.lossDownPercent, percent),
                      cell(build.lossUpPercent, percent), cell(build.starvedPercent, percent),
                      cell(build.correctionsPerMinute, tenths),
                      cell(build.downBytesPerSecond, kilobytes)},
                     {});
    }
    return table;
}

DocumentTable networkTable(const Triage& triage) {
    DocumentTable table =
        figureTable(2, {"Build", "Network cause", "Players hit", "Times a player-hour"});
    for (const BuildQuality& build : triage.builds) {
        for (const NetworkCauseCount& count : build.network) {
            table.addRow(
                {buildText(build.build), count.cause,
                 fmt::format("{} of {}", withThousands(count.players),
                             withThousands(count.ofPlayers)),
                 count.ofPlayerHours > 0
                     ? withDecimals(static_cast<double>(count.occurrences) / count.ofPlayerHours, 1)
                     : "-"},
                {});
        }
    }
    return table;
}

Document toDocument(const Triage& triage) {
    Document document{.title = "Triage"};
    addTriageSummary(document, triage);
    if (!triage.groups.empty()) {
        document.add(groupsTable(triage.groups));
    }
    std::size_t told = 0;
    for (const FindingGroup& group : triage.groups) {
        if (group.needsAttention() && group.trend != GroupTrend::Gone && ++told <= kGroupsInFull) {
            addGroupInFull(document, group);
        }
    }
    if (told > kGroupsInFull) {
        document.addParagraph("The JSON form has the examples of every group.", Tone::Note);
    }
    if (!triage.builds.empty()) {
        document.addHeading("Connection quality by build", true);
        document.add(qualityTable(triage));
        document.addParagraph(std::string(kQualityLegend), Tone::Note);
    }
    if (DocumentTable network = networkTable(triage); !network.rows.empty()) {
        document.add(std::move(network));
    }
    if (!triage.unreadable.empty()) {
        document.addHeading("Left out", true);
        std::vector<std::string> listed = triage.unreadable;
        if (listed.size() > kUnreadableListed) {
            listed.resize(kUnreadableListed);
            listed.push_back(fmt::format("and {} more, which the JSON form lists",
                                         triage.unreadable.size() - kUnreadableListed));
        }
        document.addBullets(std::move(listed));
    }
    return document;
}

} // namespace syncscope::recorder
