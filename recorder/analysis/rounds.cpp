#include <syncscope/recorder/internal/rounds.hpp>

#include <syncscope/recorder/analysis/client_side.hpp>
#include <syncscope/recorder/analysis/facts.hpp>
#include <syncscope/recorder/text/strings.hpp>
#include <syncscope/recorder/text/table.hpp>
#include <syncscope/schema/error.hpp>

#include <fmt/format.h>

namespace syncscope::recorder {
namespace {

/// What is sent this shortly before a round ends may be answered in the next, and a client takes as
/// long to fill its buffers again.
constexpr Micros kRoundMargin = std::chrono::seconds(2);

std::string listOfRounds(const std::vector<Round>& rounds) {
    constexpr std::size_t kMostListed = 8;
    std::vector<std::string> items;
    for (const Round& round : std::span(rounds).first(std::min(rounds.size(), kMostListed))) {
        items.push_back(round.ticks ? fmt::format("{} with ticks {}..{}", roundText(round),
                                                  round.ticks->first.value, round.ticks->last.value)
                                    : roundText(round));
    }
    if (rounds.size() > kMostListed) {
        items.push_back(
            fmt::format("and {} more that 'syncscope info' lists", rounds.size() - kMostListed));
    }
    return joined(items);
}

template <class Accept>
std::vector<Round> roundsWhere(const Match& match, Accept accept) {
    std::vector<Round> rounds;
    std::ranges::copy_if(match.rounds(), std::back_inserter(rounds), accept);
    return rounds;
}

std::size_t roundNamed(const Match& match, const std::string& asked) {
    std::vector<Round> named =
        roundsWhere(match, [&](const Round& each) { return std::to_string(each.number) == asked; });
    if (named.empty() && !asked.empty()) {
        named = roundsWhere(match, [&](const Round& each) { return each.name == asked; });
    }
    if (named.size() != 1) {
        throw UsageError(named.empty()
                             ? fmt::format("--round {}: the match has only {}", excerpt(asked),
                                           listOfRounds(match.rounds()))
                             : fmt::format("--round {} names several; give the number of one: {}",
                                           excerpt(asked), listOfRounds(named)));
    }
    return named.front().number;
}

/// When a client begins to play a round. It may take long to load the map, and until it takes
/// inputs again it may go on predicting the last one of the round before.
MatchTime beginsToPlay(const Match& round, const Side& client) {
    MatchTime begins = client.coverage.front().first;
    std::optional<IntentSeq> newest;
    for (std::size_t slice = round.slicesIn(client.id, TimeRange{begins, kAllTime.last}).first;
         slice < client.slices.size() &&
         client.clock.toMatch(client.slices[slice].start) < begins + kRoundMargin;
         ++slice) {
        const auto block = round.block<PredictedState>(client.id, slice);
        const auto intent = block->records.empty() ? std::nullopt : block->records.back().intent;
        if (intent && intent == newest) {
            begins = client.clock.toMatch(client.slices[slice].end);
        }
        newest = intent;
    }
    return begins;
}

} // namespace

bool hasSeveralRounds(const Match& match) {
    return match.whole().rounds().size() > 1;
}

std::string roundText(const Round& round) {
    return round.name.empty() ? fmt::format("round {}", round.number)
                              : fmt::format("round {} ({})", round.number, excerpt(round.name));
}

std::optional<std::size_t> chooseRound(const Match& match, const std::optional<std::string>& asked,
                                       std::optional<TickRange> ticks) {
    if (asked) {
        return roundNamed(match, *asked);
    }
    if (!ticks || !match.ticks() || match.rounds().size() == 1) {
        return std::nullopt;
    }
    const std::vector<Round> having = roundsWhere(
        match, [&](const Round& each) { return each.ticks && each.ticks->overlaps(*ticks); });
    if (having.size() != 1) {
        throw UsageError(having.empty()
                             ? "no round has such ticks; the match has " +
                                   listOfRounds(match.rounds())
                             : "several rounds have such ticks; choose one with --round: " +
                                   listOfRounds(having));
    }
    return having.front().number;
}

TimeRange steadyTimeOf(const Match& round, ClientId client) {
    const Round& own = round.rounds().front();
    const Match whole = round.whole();
    TimeRange steady = kAllTime;
    if (own.number > 1) {
        MatchTime entered = own.time.first;
        for (const SideId side : ownSides(round, client)) {
            if (!round.side(side).coverage.empty() && covers(whole.side(side), own.time.first)) {
                entered = std::max(entered, beginsToPlay(round, round.side(side)));
            }
        }
        // A RoundStart record may come before the server loads it.
        const MatchTime began = own.ticks ? round.timeOfTick(own.ticks->first) : entered;
        steady.first = std::max(entered, began) + kRoundMargin;
    } else if (const auto sides = ownSides(round, client); !sides.empty()) {
        // A clip may begin during a change of round.
        const Side& side = round.side(sides.front());
        if (!side.coverage.empty() &&
            side.clock.toMatch(side.slices.front().start) < side.coverage.front().first) {
            const MatchTime begins = beginsToPlay(round, side);
            steady.first = begins > side.coverage.front().first + kRoundMargin
                               ? begins + kRoundMargin
                               : steady.first;
        }
    }
    if (own.number < whole.rounds().size()) {
        const MatchTime stopped = own.ticks ? round.timeOfTick(own.ticks->last) : own.time.last;
        steady.last = std::min(stopped, own.time.last) - kRoundMargin;
    }
    return steady;
}

std::optional<TickRange> ticksDuring(const Match& round, TimeRange time) {
    if (hasSeveralRounds(round) && !time.overlaps(round.rounds().front().time)) {
        return std::nullopt;
    }
    return TickRange{wholeTickAt(round, time.first), wholeTickAt(round, time.last)};
}

} // namespace syncscope::recorder
