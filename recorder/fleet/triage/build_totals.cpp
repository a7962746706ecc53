#include "fleet/triage/build_totals.hpp"

#include "fleet/triage/build_order.hpp"

#include <syncscope/recorder/text/strings.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace syncscope::recorder::triage {
namespace {

constexpr double kSecondsInHour = 3600;

using TotalsByLabel = std::map<std::string, BuildTotals>;

std::vector<SeenBuild> readExposures(Database& index, const TriageView& view,
                                     TotalsByLabel& totals) {
    // A player's clock may be far off, so a server's tells when a build was first played.
    Statement rows = index.prepare(fmt::format(R"(
        WITH played AS (
          SELECT {0} AS label, has_server, started_unix_us AS started,
                 total(players.seconds) AS seconds, total(recorded_seconds) > 0 AS has_client,
                 total(players.seconds) FILTER (WHERE recorded_seconds > 0) AS client_seconds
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
        std::optional<double> BuildQuality::* figure;
    };
    // Frames and corrections are known only for the time that the client itself recorded.
    constexpr std::array kMeans{
        Mean{"round_trip_ms", "players.seconds", &BuildQuality::roundTripMs},
        Mean{"loss_down_percent", "players.seconds", &BuildQuality::lossDownPercent},
        Mean{"loss_up_percent", "players.seconds", &BuildQuality::lossUpPercent},
        Mean{"starved_percent", "recorded_seconds", &BuildQuality::starvedPercent},
        Mean{"corrections_per_minute", "recorded_seconds", &BuildQuality::correctionsPerMinute},
        Mean{"down_bytes_per_s", "players.seconds", &BuildQuality::downBytesPerSecond}};
    std::string means;
    for (const Mean& mean : kMeans) {
        means += fmt::format(", sum({0} * {1}) / sum({1}) FILTER (WHERE {0} IS NOT NULL)",
                             mean.column, mean.weight);
    }
    Statement rows = index.prepare(fmt::format("SELECT {} AS label, count(*) {} FROM players "
                                               "JOIN matches USING (match_id) GROUP BY label",
                                               buildColumn(view), means));
    while (rows.next()) {
        BuildQuality& quality = totals[std::string(rows.text(0))].quality;
        quality.players = rows.integer(1);
        for (int column = 2; const Mean& mean : kMeans) {
            quality.*mean.figure = rows.real(column++);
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

} // namespace

std::string_view buildColumn(const TriageView& view) {
    return view.byClientBuild ? "coalesce(client_build, '')" : "build";
}

std::vector<BuildTotals> readBuilds(Database& index, const TriageView& view) {
    TotalsByLabel totals;
    const auto seen = readExposures(index, view, totals);
    readQualities(index, view, totals);
    readNetworkCauses(index, view, totals);

    std::vector<BuildTotals> ordered;
    for (const std::string& label : view.builds.empty() ? orderBuilds(seen) : view.builds) {
        if (!totals.contains(label)) {
            throw UsageError(fmt::format("no match is of build {}", excerpt(label)));
        }
        ordered.push_back(totals.at(label));
    }
    return ordered;
}

} // namespace syncscope::recorder::triage
