#include "analysis/traffic_shares.hpp"
#include "fleet/triage/match_results.hpp"

#include <syncscope/recorder/analysis/facts.hpp>
#include <syncscope/schema/names.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace syncscope::recorder::triage {
namespace {

/// SQLite stores NaN as NULL.
double orNull(std::optional<double> value) {
    return value.value_or(NAN);
}

std::optional<std::int64_t> clientOrNull(ClientId client) {
    return client == kNoClient ? std::nullopt : std::optional<std::int64_t>(client.value);
}

std::string clientNameIn(const Match& match, ClientId client) {
    return client == kNoClient ? "" : match.names().of(client);
}

std::int64_t asFlag(bool truth) {
    return truth ? 1 : 0;
}

std::optional<std::int64_t> unixOrNull(const Match& match, MatchTime time) {
    const std::optional<Micros> since = unixTimeAt(match, time);
    return since ? std::optional<std::int64_t>(since->count()) : std::nullopt;
}

/// A player's label does not stand in for a server that has none.
std::string buildOfMatch(const Match& match) {
    return match.server() ? match.side(*match.server()).info.buildLabel : buildLabelOf(match);
}

void storePlayers(Database& index, const MatchResults& results) {
    Statement insert =
        index.prepare("INSERT INTO players VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
    for (const ClientInfo& client : results.match->clients()) {
        const PlayerFigures& player = results.players.at(client.id);
        const Quality& quality = player.quality;
        const double roundTripMs = orNull(pick(quality.roundTripMs, &Spread::mean));
        insert.run(
            results.matchId, std::int64_t{client.id.value}, clientNameIn(*results.match, client.id),
            client.name, player.build, toSeconds(player.played), toSeconds(player.recorded),
            player.roundTripIsByAcks ? NAN : roundTripMs, orNull(quality.lossPercent.down),
            orNull(quality.lossPercent.up), orNull(quality.starvedPercent),
            orNull(quality.correctionsPerMinute), orNull(pick(player.rate.down, &Spread::mean)),
            orNull(pick(player.rate.up, &Spread::mean)),
            player.roundTripIsByAcks ? roundTripMs : NAN);
    }
}

/// Most findings are the network's, and only their counts are shown, so those are kept without
/// text.
void storeFindings(Database& index, const MatchResults& results) {
    const Match& match = *results.match;
    Statement insert =
        index.prepare("INSERT INTO findings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, "
                      "nullif(?, ''), nullif(?, ''), nullif(?, ''))");
    for (const Finding& finding : results.findings) {
        const auto cites = [&](SideRole role) {
            return asFlag(std::ranges::any_of(finding.evidence, [&](const Evidence& each) {
                return match.side(each.side).info.role == role;
            }));
        };
        const CauseClass kind = classOf(finding);
        const bool isFault =
            kind == CauseClass::Bug || kind == CauseClass::Cheat || kind == CauseClass::Suspect;
        const auto player = results.players.find(finding.client);
        insert.run(
            results.matchId, clientOrNull(finding.client), clientNameIn(match, finding.client),
            player == results.players.end() ? std::string() : player->second.build,
            finding.fingerprint, causeName(finding.cause), className(kind), finding.field,
            static_cast<std::int64_t>(finding.occurrences), finding.impact, cites(SideRole::Server),
            cites(SideRole::Client), static_cast<std::int64_t>(finding.round), finding.tick.value,
            finding.entity == kNoEntity ? "" : match.names().of(finding.entity),
            isFault ? finding.summary : std::string(), isFault ? finding.fix : std::string(),
            isFault ? openCommand(match, finding) : std::string());
    }
}

bool happensIn(const Finding& finding, std::size_t round, TickRange ticks) {
    const auto overlaps = [&](TickRange each) { return each.overlaps(ticks); };
    return (finding.round == round && std::ranges::any_of(finding.episodes, overlaps)) ||
           std::ranges::any_of(finding.otherEpisodes, [&](const RoundTicks& each) {
               return each.round == round && overlaps(each.ticks);
           });
}

void storeMarks(Database& index, const MatchResults& results) {
    const Match& match = *results.match;
    Statement insert =
        index.prepare("INSERT INTO marks VALUES (?, ?, ?, ?, ?, ?, ?, ?, nullif(?, ''), ?)");
    for (const MatchMark& mark : results.marks) {
        const Finding place{.client = mark.client,
                            .tick = wholeTickAt(match, mark.time),
                            .round = match.roundAt(mark.time).number};
        const Match round = match.round(place.round);
        const TimeRange around = timeAround(mark);
        const TickRange ticks{wholeTickAt(round, around.first), wholeTickAt(round, around.last)};
        const auto top = std::ranges::find_if(results.findings, [&](const Finding& each) {
            return (each.client == mark.client || each.client == kNoClient) &&
                   happensIn(each, place.round, ticks);
        });
        insert.run(results.matchId, clientOrNull(mark.client), clientNameIn(match, mark.client),
                   nameOf(mark.source), mark.text, unixOrNull(match, mark.time),
                   static_cast<std::int64_t>(place.round), place.tick.value,
                   top == results.findings.end() ? std::string() : top->fingerprint,
                   openCommand(match, place));
    }
}

} // namespace

void storeResults(Database& index, const MatchResults& results) {
    for (const char* table : {"matches", "players", "findings", "marks", "problems"}) {
        index.prepare(fmt::format("DELETE FROM {} WHERE match_id = ?", table)).run(results.matchId);
    }
    for (const std::string& problem : results.problems) {
        index.prepare("INSERT INTO problems VALUES (?, ?)").run(results.matchId, problem);
    }
    if (!results.match) {
        return;
    }
    const Match& match = *results.match;
    index.prepare("INSERT INTO matches VALUES (?, ?, ?, ?, ?, ?, ?, ?)")
        .run(results.matchId, match.description().name, buildOfMatch(match),
             unixOrNull(match, match.range().first),
             toSeconds(match.range().last - match.range().first),
             asFlag(match.server().has_value()), asFlag(match.complete()),
             std::string_view(SYNCSCOPE_VERSION));
    storePlayers(index, results);
    storeFindings(index, results);
    storeMarks(index, results);
}

} // namespace syncscope::recorder::triage
