#include "fleet/triage/build_totals.hpp"

#include "fleet/triage/build_order.hpp"

#include <syncscope/recorder/text/strings.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

namespace syncscope::recorder::triage {
namespace {

constexpr double kSecondsInHour = 3600;
constexpr std::size_t kStrayLabelsNamed = 3;

using TotalsByLabel = std::map<std::string, BuildTotals>;

std::vector<SeenBuild> readExposures(Database& index, const TriageView& view,
                                     TotalsByLabel& totals) {
    // A player's clock may be far off, so a server's tells when a build was first played.
    Statement rows = index.prepare(fmt::format(R"(
        WITH played AS (
          SELECT {0} AS label, has_server, started_unix_us AS started,
                 total(players.seconds) AS seconds, total(recorded_seconds) > 0 AS has_client,
                 total(recorded_seconds) AS client_seconds
          FROM matches LEFT JOIN players USING (match_id) GROUP BY match_id, label)
        SELECT label, coalesce(min(started) FILTER (WHERE has_server), min(started)),
               count(*), total(seconds), total(has_client), total(client_seconds),
               total(has_server), total(has_server * seconds),
               total(has_server * has_client), total(has_server * client_seconds)
        FROM played GROUP BY label)",
                                               buildColumn(view)));
    std::vector<SeenBuild> seen;
    while (rows.next()) {
        const std::string label(rows.text(0));
        BuildTotals& build = totals[label];
        int column = 2;
        for (auto& byClient : build.exposures) {
            for (Exposure& exposure : byClient) {
                exposure = {rows.integer(column), *rows.real(column + 1) / kSecondsInHour};
                column += 2;
            }
        }
        build.quality = {.build = label,
                         .matches = build.exposures[0][0].matches,
                         .playerHours = build.exposures[0][0].playerHours};
        seen.push_back({label, rows.real(1) ? std::optional(rows.integer(1)) : std::nullopt});
    }
    return seen;
}

void readQualities(Database& index, const TriageView& view, TotalsByLabel& totals) {
    struct Mean {
        std::string_view column;
        std::string_view weight;
        PlayerMean BuildQuality::* figure;
    };
    // Frames and corrections are known only for the time that the client itself recorded.
    constexpr std::array kMeans{
        Mean{"round_trip_ms", "players.seconds", &BuildQuality::roundTripMs},
        Mean{"ack_round_trip_ms", "players.seconds", &BuildQuality::ackRoundTripMs},
        Mean{"loss_down_percent", "players.seconds", &BuildQuality::lossDownPercent},
        Mean{"loss_up_percent", "players.seconds", &BuildQuality::lossUpPercent},
        Mean{"starved_percent", "recorded_seconds", &BuildQuality::starvedPercent},
        Mean{"corrections_per_minute", "recorded_seconds", &BuildQuality::correctionsPerMinute},
        Mean{"down_bytes_per_s", "players.seconds", &BuildQuality::downBytesPerSecond}};
    std::string means;
    for (const Mean& mean : kMeans) {
        means +=
            fmt::format(", sum({0} * {1}) / sum({1}) FILTER (WHERE {0} IS NOT NULL), count({0})",
                        mean.column, mean.weight);
    }
    Statement rows = index.prepare(fmt::format("SELECT {} AS label, count(*) {} FROM players "
                                               "JOIN matches USING (match_id) GROUP BY label",
                                               buildColumn(view), means));
    while (rows.next()) {
        BuildQuality& quality = totals[std::string(rows.text(0))].quality;
        quality.players = rows.integer(1);
        for (int column = 2; const Mean& mean : kMeans) {
            quality.*mean.figure = {rows.real(column), rows.integer(column + 1)};
            column += 2;
        }
    }
}

void readNetworkCauses(Database& index, const TriageView& view, TotalsByLabel& totals) {
    // Only a client's own frames show starving, and a clip holds a small part of its play.
    Statement framed = index.prepare(fmt::format(
        "SELECT {} AS label, count(*), total(recorded_seconds) FROM players "
        "JOIN matches USING (match_id) WHERE starved_percent IS NOT NULL GROUP BY label",
        buildColumn(view)));
    std::map<std::string, std::pair<std::int64_t, double>> withFrames;
    while (framed.next()) {
        withFrames[std::string(framed.text(0))] = {framed.integer(1),
                                                   *framed.real(2) / kSecondsInHour};
    }
    Statement rows =
        index.prepare(fmt::format("SELECT {} AS label, cause, count(DISTINCT client || ' ' || "
                                  "match_id), total(occurrences) FROM findings "
                                  "JOIN matches USING (match_id) WHERE class = 'network' "
                                  "GROUP BY label, cause ORDER BY 4 DESC, cause",
                                  buildColumn(view)));
    while (rows.next()) {
        const std::string label(rows.text(0));
        BuildQuality& quality = totals[label].quality;
        const auto [players, hours] = rows.text(1) == causeName(Cause::BufferStarved)
                                          ? withFrames[label]
                                          : std::pair(quality.players, quality.playerHours);
        quality.network.push_back(
            {std::string(rows.text(1)), rows.integer(2), rows.integer(3), players, hours});
    }
}

/// A player can send any label, so one that comes with no server's file is no build, as long as
/// another does. It must not be the newest, nor decide how the others are ordered.
void dropLabelsWithoutServer(std::vector<SeenBuild>& seen, const TotalsByLabel& totals,
                             std::vector<std::string>& notes) {
    const auto hasServer = [&](const SeenBuild& build) {
        return totals.at(build.label).exposure(true, false).matches > 0;
    };
    if (std::ranges::none_of(seen, [&](const SeenBuild& build) {
            return !build.label.empty() && hasServer(build);
        })) {
        return;
    }
    const auto strays = std::stable_partition(seen.begin(), seen.end(), hasServer);
    std::vector<std::string> named;
    std::int64_t matches = 0;
    for (auto stray = strays; stray != seen.end(); ++stray) {
        matches += totals.at(stray->label).quality.matches;
        if (named.size() < kStrayLabelsNamed) {
            named.push_back(excerpt(buildText(stray->label)));
        }
    }
    if (const auto more = seen.end() - strays - std::ssize(named); matches > 0) {
        notes.push_back(fmt::format(
            "Not counted: {} of {}{}, as no server's file comes with that label. `syncscope triage "
            "--builds` counts the labels that it is given.",
            matchesText(matches), fmt::join(named, ", "),
            more > 0 ? fmt::format(" and {} more", more) : ""));
    }
    seen.erase(strays, seen.end());
}

/// Only a player's own file tells that client's build.
void dropPlayersWithoutFile(std::vector<SeenBuild>& seen, const TotalsByLabel& totals,
                            std::vector<std::string>& notes) {
    const auto unlabelled = totals.find("");
    if (seen.size() < 2 || unlabelled == totals.end() ||
        unlabelled->second.exposure(false, true).matches > 0) {
        return;
    }
    std::erase_if(seen, [](const SeenBuild& build) { return build.label.empty(); });
    if (const std::int64_t players = unlabelled->second.quality.players; players > 0) {
        notes.push_back(fmt::format("Not counted: {} who sent no file, and so no build label.",
                                    counted(players, "player")));
    }
}

/// By clients' builds, one match may be of several.
void countMatches(Database& index, const TriageView& view, ChosenBuilds& chosen) {
    std::set<std::string_view> labels;
    for (const BuildTotals& build : chosen.builds) {
        labels.insert(build.quality.build);
    }
    Statement rows = index.prepare(fmt::format(
        "SELECT match_id, complete, {} FROM matches {} ORDER BY match_id", buildColumn(view),
        view.byClientBuild ? "LEFT JOIN players USING (match_id)" : ""));
    for (std::optional<std::string> last; rows.next();) {
        if (labels.contains(rows.text(2)) && last != rows.text(0)) {
            last = rows.text(0);
            ++chosen.matches;
            chosen.incompleteMatches += rows.integer(1) == 0 ? 1 : 0;
        }
    }
}

} // namespace

std::string_view buildColumn(const TriageView& view) {
    return view.byClientBuild ? "coalesce(client_build, '')" : "build";
}

ChosenBuilds readBuilds(Database& index, const TriageView& view) {
    TotalsByLabel totals;
    std::vector<SeenBuild> seen = readExposures(index, view, totals);
    readQualities(index, view, totals);
    readNetworkCauses(index, view, totals);

    ChosenBuilds chosen;
    if (view.builds.empty()) {
        if (view.byClientBuild) {
            dropPlayersWithoutFile(seen, totals, chosen.notes);
        }
        dropLabelsWithoutServer(seen, totals, chosen.notes);
    }
    for (const std::string& label : view.builds.empty() ? orderBuilds(seen) : view.builds) {
        if (!totals.contains(label)) {
            throw UsageError(fmt::format("no match is of build {}", excerpt(label)));
        }
        chosen.builds.push_back(totals.at(label));
    }
    countMatches(index, view, chosen);
    return chosen;
}

} // namespace syncscope::recorder::triage
