// Triage as JSON and CSV.

#include <syncscope/recorder/internal/triage.hpp>
#include <syncscope/recorder/text/json_writer.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace syncscope::recorder {
namespace {

void writeExample(JsonWriter& json, const GroupExample& example) {
    const MatchMoment& moment = example.moment;
    json.member("match_id", moment.matchId);
    json.member("build", moment.build);
    json.member("client", moment.client ? std::optional(moment.client->value) : std::nullopt);
    json.member("client_name", moment.client ? std::optional(moment.clientName) : std::nullopt);
    json.member("round", moment.round);
    json.member("tick", moment.tick.value);
    json.member("summary", example.summary);
    json.member("command", moment.command);
}

void writeGroup(JsonWriter& json, const FindingGroup& group) {
    json.member("fingerprint", group.fingerprint);
    json.member("cause", group.cause);
    json.member("class", className(group.causeClass));
    json.member("field", group.field.empty() ? std::nullopt : std::optional(group.field));
    json.member("matches", group.matches);
    json.member("players", group.players);
    json.member("first_build", group.builds.front().build);
    json.member("last_build", group.builds.back().build);
    json.member("trend", trendName(group.trend));
    json.member("trend_text", group.trendText);
    json.member("status", statusName(group.status));
    json.key("builds").objects(group.builds, [&](const GroupInBuild& build) {
        json.member("build", build.build);
        json.member("matches", build.matches);
        json.member("of_matches", build.ofMatches);
        json.member("players", build.players);
        json.member("occurrences", build.occurrences);
        json.member("players_per_player_hour", build.playersPerHour);
    });
    json.key("suspected_builds").values(group.suspectedBuilds);
    json.member("fix", group.fix);
    json.key("examples").objects(group.examples, [&](const GroupExample& each) {
        writeExample(json, each);
    });
}

void writeBuildQuality(JsonWriter& json, const BuildQuality& build) {
    json.member("build", build.build);
    json.member("matches", build.matches);
    json.member("players", build.players);
    json.member("player_hours", build.playerHours);
    const std::array<std::pair<std::string_view, PlayerMean>, 7> means{
        {{"round_trip_ms", build.roundTripMs},
         {"ack_round_trip_ms", build.ackRoundTripMs},
         {"loss_down_percent", build.lossDownPercent},
         {"loss_up_percent", build.lossUpPercent},
         {"starved_percent", build.starvedPercent},
         {"corrections_per_minute", build.correctionsPerMinute},
         {"down_bytes_per_s", build.downBytesPerSecond}}};
    for (const auto& [key, mean] : means) {
        json.member(key, mean.value);
    }
    json.key("players_measured").object([&] {
        for (const auto& [key, mean] : means) {
            json.member(key, mean.players);
        }
    });
    json.key("network").objects(build.network, [&](const NetworkCauseCount& count) {
        json.member("cause", count.cause);
        json.member("players", count.players);
        json.member("occurrences", count.occurrences);
        json.member("of_players", count.ofPlayers);
        json.member("of_player_hours", count.ofPlayerHours);
    });
}

} // namespace

std::string toJson(const Triage& triage, std::int64_t analysed) {
    JsonWriter json;
    json.object([&] {
        json.member("matches", triage.matches);
        json.member("analysed", analysed);
        json.member("incomplete", triage.incompleteMatches);
        json.member("waiting", triage.waitingMatches);
        json.key("groups").objects(triage.groups,
                                   [&](const FindingGroup& each) { writeGroup(json, each); });
        json.key("builds").objects(
            triage.builds, [&](const BuildQuality& each) { writeBuildQuality(json, each); });
        json.key("unreadable").values(triage.unreadable);
        json.key("notes").values(triage.notes);
    });
    return json.text();
}

std::string toCsv(const Triage& triage) {
    Table table;
    for (const char* heading :
         {"fingerprint", "cause", "class", "trend", "status", "build", "matches", "of_matches",
          "players", "occurrences", "players_per_player_hour", "command"}) {
        table.columns.push_back({heading});
    }
    for (const FindingGroup& group : triage.groups) {
        for (const GroupInBuild& build : group.builds) {
            const auto example =
                std::ranges::find(group.examples, build.build,
                                  [](const GroupExample& each) { return each.moment.build; });
            table.rows.push_back(
                {group.fingerprint, group.cause, std::string(className(group.causeClass)),
                 std::string(trendName(group.trend)), std::string(statusName(group.status)),
                 build.build, std::to_string(build.matches), std::to_string(build.ofMatches),
                 std::to_string(build.players), std::to_string(build.occurrences),
                 build.playersPerHour ? fmt::format("{:.6g}", *build.playersPerHour) : "",
                 example == group.examples.end() ? "" : example->moment.command});
        }
    }
    return toCsv(table);
}

} // namespace syncscope::recorder
