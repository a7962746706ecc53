#include "read/ticks/tick_check.hpp"

#include "read/ticks/tick_members.hpp"

namespace syncscope::recorder {
namespace {

/// An offset up to this is a mistake in recording, which `verify` names, and no count of its own.
constexpr std::int64_t kMistakenTicks = 3;
constexpr std::size_t kCheckedSlices = 9;
constexpr std::size_t kLeastOffsets = 3;
constexpr double kSteadyShare = 0.9;
/// How far in time a wrong speed takes a prediction before it is corrected.
constexpr double kChanceSeconds = 0.25;

/// What the checked slices say of a client's ticks less the server's.
struct OffsetTally {
    std::size_t slices = 0;
    std::map<std::int64_t, std::size_t> steady{}; ///< The slices that have each offset throughout.
    Micros leastLag = Micros::max();

    void add(const std::vector<std::int64_t>& offsets) {
        if (offsets.size() >= kLeastOffsets) {
            ++slices;
            const std::int64_t usual = middleOf(offsets);
            if (static_cast<double>(std::ranges::count(offsets, usual)) >=
                kSteadyShare * static_cast<double>(offsets.size())) {
                ++steady[usual];
            }
        }
    }

    [[nodiscard]] std::size_t at(std::int64_t offset) const {
        return steady.contains(offset) ? steady.at(offset) : 0;
    }

    /// Those without an offset, or with one small one.
    [[nodiscard]] std::size_t fitting() const {
        std::size_t most = 0;
        for (std::int64_t offset = 1; offset <= kMistakenTicks; ++offset) {
            most = std::max({most, at(offset), at(-offset)});
        }
        return at(0) + most;
    }

    [[nodiscard]] bool mostlyFits() const { return slices > 0 && 2 * fitting() >= slices; }

    /// For ticks that stay as recorded. Where they are right at any time, the rest is the game's
    /// bug.
    [[nodiscard]] TickCheck kept() const {
        const auto countOf = [](const auto& each) { return each.second; };
        return steady.empty() || at(0) > 0
                   ? TickCheck()
                   : TickCheck{.offset = std::ranges::max_element(steady, {}, countOf)->first};
    }
};

std::vector<std::int64_t> offsetsOfPredictions(const MatchParts& match, const Side& client,
                                               std::size_t slice, ServerWindow& server,
                                               Micros lag) {
    std::vector<std::int64_t> offsets;
    StateMatcher matcher(*match.rows, statesIn(server));
    std::size_t strangers = 0;
    const auto predictions = match.block<PredictedState>(client.id, slice);
    for (const PredictedState& each : predictions->records) {
        // Beside an input's number, a prediction's tick may be a guess.
        const auto fitting =
            each.intent ? std::vector<std::size_t>()
                        : matcher
                              .match({.rows = each.rows, .values = each.values, .predicted = true},
                                     lessLag(each.time, lag))
                              .candidates;
        if (fitting.size() == 1) {
            offsets.push_back(each.tick - matcher.candidates()[fitting[0]].tick);
        }
        strangers += fitting.empty() ? 1 : 0;
    }
    // With a wrong speed, some predictions land on a near tick's place. With a wrong count, most
    // do.
    const double near = kChanceSeconds * client.info.description.tickRate;
    const bool byChance = !offsets.empty() && strangers > offsets.size() &&
                          std::abs(static_cast<double>(middleOf(offsets))) <= near;
    return byChance ? std::vector<std::int64_t>() : offsets;
}

/// `lag` is absent to go by the client's clock.
OffsetTally tallyOffsets(const MatchParts& match, const Side& client,
                         const std::vector<std::size_t>& slices, SnapshotJoin join,
                         std::optional<Micros> lag) {
    OffsetTally tally;
    for (const std::size_t slice : slices) {
        const SliceSummary& summary = client.slices[slice];
        ArrivalCursor cursor{
            lag.value_or(lagOf(summary.start, client.clock.toMatch(summary.start)))};
        if (!lag && summary.ticks.empty() && summary.leastTick && !match.tickTimes.empty()) {
            // Predictions alone give no clock, so look where they say they are.
            cursor.lag = lagOf(summary.start, match.tickTimes.timeOf(asNumber(*summary.leastTick)));
        }
        ServerWindow server(match, client.info.client, windowFor(summary, cursor));
        const SliceArrivals arrivals(match, client, slice, join, server, cursor);
        std::vector<std::int64_t> offsets;
        for (const Arrival& each : arrivals.all()) {
            if (each.certain()) {
                offsets.push_back(each.own.tick - each.tick);
                tally.leastLag = std::min(tally.leastLag, lagOf(each.own.time, each.sent));
            }
        }
        tally.add(summary.ticks.empty()
                      ? offsetsOfPredictions(match, client, slice, server, cursor.lag)
                      : offsets);
        if (tally.slices == 2 && tally.at(0) == 2) {
            break;
        }
    }
    return tally;
}

/// Whether the client could have heard of ticks that much later than the values show. Then its
/// ticks may be right, and its state stale.
bool mayBeStale(const MatchParts& match, const Side& client, const OffsetTally& tally) {
    if (tally.steady.empty() || tally.steady.begin()->first <= 0 ||
        tally.leastLag == Micros::max()) {
        return false;
    }
    const double rate = client.info.description.tickRate;
    const double late = static_cast<double>(tally.steady.begin()->first) / rate;
    const std::size_t slice = client.slices.size() / 2;
    const Time time = client.slices[slice].start;
    std::optional<Micros> upLag;
    if (sharesPackets(match, client) && client.clock.leastDelay) {
        upLag = lagOf(time, client.clock.toMatch(time)) - *client.clock.leastDelay;
    }
    ServerWindow server(match, client.info.client,
                        windowFor(client.slices[slice], {tally.leastLag}));
    const auto made = match.block<Intent>(client.id, slice);
    for (const auto& [intent, arrival] : server.read<Intent>()) {
        for (const Intent& own : made->records) {
            if (own.epoch == intent->epoch && own.sequence == intent->sequence) {
                upLag = std::max(upLag.value_or(Micros::min()), lagOf(own.time, arrival));
            }
        }
    }
    // What is left of the round trip must not be negative.
    return upLag && toSeconds(tally.leastLag - *upLag) - late > -1 / rate;
}

} // namespace

std::vector<std::size_t> fewOf(const std::vector<std::size_t>& slices) {
    if (slices.size() < 3) {
        return slices;
    }
    // The very first and last are often short.
    const auto inner = std::span(slices).subspan(1, slices.size() - 2);
    const std::size_t count = std::min(inner.size(), kCheckedSlices);
    std::vector<std::size_t> few{inner.front()};
    for (std::size_t at = count - 1; at > 0; --at) {
        few.push_back(inner[at * (inner.size() - 1) / (count - 1)]);
    }
    return few;
}

TickCheck checkTicks(const MatchParts& match, const Side& client) {
    std::vector<std::size_t> telling;
    for (std::size_t slice = 0; slice < client.slices.size(); ++slice) {
        if (!client.slices[slice].ticks.empty()) {
            telling.push_back(slice);
        }
    }
    const auto slices =
        fewOf(telling.empty() ? slicesWith(client, RecordSet::of({RecordKind::PredictedState}))
                              : telling);
    std::optional<Micros> lag;
    OffsetTally any = tallyOffsets(match, client, slices, SnapshotJoin::Numbers, lag);
    if (any.slices == 0 && !slices.empty() && !sharesPackets(match, client)) {
        const TickPlan found = findFirstLag(match, client);
        lag = found.lag;
        any = found.uncertainty ? tallyOffsets(match, client, slices, SnapshotJoin::Numbers, lag)
                                : any;
    }
    if (any.slices == 0 || (any.mostlyFits() && any.at(0) > 0)) {
        return {};
    }
    // A game may number a snapshot's packet differently on its two sides.
    const OffsetTally byValues = tallyOffsets(match, client, slices, SnapshotJoin::None, lag);
    if (byValues.mostlyFits() || any.mostlyFits()) {
        return byValues.mostlyFits() ? byValues.kept() : any.kept();
    }
    const auto snapshots = match.block<Snapshot>(client.id, slices.front());
    if (!snapshots->records.empty() && snapshots->records.front().packet) {
        return {.countsOtherwise = true};
    }
    // By values alone, a bug that leaves the state behind looks like another count.
    std::size_t steady = 0;
    for (const auto& [offset, count] : any.steady) {
        steady += count;
    }
    const bool lagsSteadily = any.steady.size() <= 2 && 2 * steady > any.slices;
    return lagsSteadily && (any.at(0) > 0 || mayBeStale(match, client, any))
               ? any.kept()
               : TickCheck{.countsOtherwise = true};
}

} // namespace syncscope::recorder
