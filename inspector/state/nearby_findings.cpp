#include "state/nearby_findings.hpp"

namespace syncscope::inspector {

Gravity gravityOf(const recorder::Finding& finding) {
    switch (classOf(finding)) {
    case recorder::CauseClass::Bug:
    case recorder::CauseClass::Cheat:
        return Gravity::Bug;
    case recorder::CauseClass::Suspect:
        return Gravity::Suspect;
    case recorder::CauseClass::Expected:
        return Gravity::Expected;
    case recorder::CauseClass::Network:
    case recorder::CauseClass::Unknown:
        break;
    }
    // The game sends too much, and it does not pass by itself.
    return finding.cause == recorder::Cause::Congestion ? Gravity::Suspect : Gravity::Trouble;
}

QString findingTitle(const recorder::Finding& finding) {
    return plainText(causeName(finding.cause)) + " · " + plainText(className(classOf(finding)));
}

std::vector<TickRange> episodesInRound(const Session& session, const recorder::Finding& finding) {
    std::vector<TickRange> episodes =
        finding.round == session.round().number ? finding.episodes : std::vector<TickRange>();
    for (const recorder::RoundTicks& each : finding.otherEpisodes) {
        if (each.round == session.round().number) {
            episodes.push_back(each.ticks);
        }
    }
    return episodes;
}

std::vector<const recorder::Finding*> findingsDuring(const Session& session, ClientId client,
                                                     TimeRange range) {
    std::vector<const recorder::Finding*> found;
    if (session.diagnosis() == nullptr) {
        return found;
    }
    const TickRange ticks{recorder::wholeTickAt(session.match(), range.first),
                          recorder::wholeTickAt(session.match(), range.last)};
    for (const recorder::Finding& each : session.diagnosis()->findings) {
        if ((each.client == client || each.client == kNoClient || client == kNoClient) &&
            std::ranges::any_of(episodesInRound(session, each),
                                [&](TickRange episode) { return episode.overlaps(ticks); })) {
            found.push_back(&each);
        }
    }
    std::ranges::stable_sort(found, std::greater(),
                             [](const recorder::Finding* each) { return gravityOf(*each); });
    return found;
}

std::vector<Episode> episodesOf(const Session& session) {
    std::vector<Episode> episodes;
    if (session.diagnosis() == nullptr) {
        return episodes;
    }
    const Match& whole = session.loaded().match;
    std::vector<Match> rounds;
    for (const recorder::Round& round : whole.rounds()) {
        rounds.push_back(whole.round(round.number));
    }
    for (const recorder::Finding& finding : session.diagnosis()->findings) {
        const auto add = [&](std::size_t number, TickRange ticks) {
            // A live match's diagnosis may name a round that has turned out to be none.
            const Match& round = rounds[std::min(number, rounds.size()) - 1];
            const MatchTime first = round.timeOfTick(ticks.first);
            episodes.push_back({finding.client,
                                {first, std::max(first, round.timeOfTick(ticks.last + 1))},
                                gravityOf(finding)});
        };
        for (const TickRange ticks : finding.episodes) {
            add(finding.round, ticks);
        }
        for (const recorder::RoundTicks& each : finding.otherEpisodes) {
            add(each.round, each.ticks);
        }
    }
    return episodes;
}

} // namespace syncscope::inspector
