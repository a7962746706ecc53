#include "analysis/connection_quality.hpp"
#include "fleet/triage/match_results.hpp"

#include <syncscope/recorder/analysis/facts.hpp>
#include <syncscope/recorder/analysis/measures.hpp>

#include <algorithm>

namespace syncscope::recorder::triage {
namespace {

/// The diagnosis looks a few seconds back, and each core has a match open.
constexpr OpenOptions kTriageOpening{.cacheBytes = 32'000'000, .skipBadFiles = true};

/// A file that contradicts the others must not cost the whole match. The server's come first.
Match openWhatFits(const std::vector<std::filesystem::path>& files,
                   std::vector<std::string>& problems) {
    try {
        return Match::open(files, kTriageOpening);
    } catch (const Error&) {
        if (files.size() == 1) {
            throw;
        }
    }
    std::vector<std::filesystem::path> candidates;
    for (const std::filesystem::path& file : files) {
        try {
            const bool isServer = Match::open(file).server().has_value();
            candidates.insert(isServer ? candidates.begin() : candidates.end(), file);
        } catch (const Error& error) {
            problems.emplace_back(error.what());
        }
    }
    std::vector<std::filesystem::path> fitting;
    for (const std::filesystem::path& file : candidates) {
        fitting.push_back(file);
        try {
            Match::open(fitting);
        } catch (const Error& error) {
            problems.push_back(file.string() + ": it does not fit its match: " + error.what());
            fitting.pop_back();
        }
    }
    return Match::open(fitting, kTriageOpening);
}

std::map<ClientId, PlayerFigures> measurePlayers(const Match& match, const Progress& progress) {
    const ConnectedTimes connected = connectedTimes(match);
    Qualities qualities = measureQualities(match, connected, {}, progress);
    const Bandwidth bandwidth =
        measureBandwidth(match, {.connected = &connected, .progress = progress});
    std::map<ClientId, PlayerFigures> players;
    for (const ClientInfo& client : match.clients()) {
        PlayerFigures& player = players[client.id];
        player.quality = qualities.byClient[client.id];
        // Only a round trip from both sides' packets comes without a note on what limits it.
        player.roundTripIsByAcks = !basisOf(match, client.id, Measure::RoundTrip).note.empty();
        for (const SideId side : client.sides) {
            player.recorded += coveredTime(match.side(side));
            player.build = match.side(side).info.buildLabel;
        }
        if (const auto spans = connected.find(client.id); spans != connected.end()) {
            for (const TimeRange span : spans->second) {
                player.played += span.last - span.first;
            }
        }
        // A game that records neither connections nor packets still has players.
        if (player.played == Micros(0)) {
            player.played = player.recorded;
        }
        for (const Direction direction : kDirections) {
            if (const Flow* flow = bandwidth.find(client.id, direction)) {
                player.rate[direction] = statisticsOf(*flow).rate;
            }
        }
    }
    return players;
}

} // namespace

MatchResults analyseMatch(const MatchFiles& files, const Progress& progress) {
    MatchResults results{.matchId = files.matchId};
    if (files.files.empty()) {
        return results;
    }
    try {
        const Match match = openWhatFits(files.files, results.problems);
        results.findings = diagnose(match, {.progress = progress}).findings;
        results.players = measurePlayers(match, progress);
        results.marks = distinctRecordedMarks(match);
        std::ranges::copy(match.problems(), std::back_inserter(results.problems));
        results.match = match;
    } catch (const Cancelled&) {
        throw;
    } catch (const std::exception& error) {
        const std::string message = error.what();
        const bool namesFile = std::ranges::any_of(files.files, [&](const auto& file) {
            return message.find(file.string()) != std::string::npos;
        });
        if (namesFile || results.problems.empty()) {
            results.problems.push_back(namesFile ? message
                                                 : files.files[0].string() + ": " + message);
        }
    }
    return results;
}

} // namespace syncscope::recorder::triage
