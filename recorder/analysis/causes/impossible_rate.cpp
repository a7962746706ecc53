// implausible-client: intents that claim more time than has passed.

#include "analysis/causes/detectors.hpp"

namespace syncscope::recorder::causes {
namespace {

/// A client that catches up runs fast for a moment; a cheat does so second after second.
constexpr int kFastSeconds = 3;
constexpr double kFastRate = 1.15;
constexpr Micros kClaimSlack = 250ms;
constexpr Micros kFarAhead = 2s;

struct TimeClaim {
    const Intent* intent = nullptr;
    MatchTime time;
    Micros claimed{};
};

/// What each intent of one epoch claims: its duration, or else how far it moves the tick on, or
/// else one tick.
std::vector<TimeClaim> timeClaims(const Inquiry& inquiry, std::optional<SideId> side,
                                  const Selection<Intent>& intents, Epoch epoch) {
    std::vector<TimeClaim> claims;
    std::optional<Tick> newest;
    // Intents of other types than the usual one come on top of it.
    std::vector<std::uint16_t> types;
    for (const Intent& each : intents) {
        types.push_back(each.type);
    }
    const std::uint16_t usualType = medianOf(std::move(types));
    for (const Intent& each : intents) {
        if (each.epoch != epoch) {
            continue;
        }
        const std::int64_t ticks =
            each.tick ? std::clamp<std::int64_t>(*each.tick - newest.value_or(*each.tick), 0, 1)
                      : std::int64_t{each.type == usualType};
        newest = std::max(newest, each.tick);
        const Micros claimed = each.duration.value_or(inquiry.spanOf(static_cast<double>(ticks)));
        claims.push_back({&each, inquiry.match.side(*side).clock.toMatch(each.time),
                          std::clamp<Micros>(claimed, {}, kHorizon)});
    }
    return claims;
}

Micros claimedIn(const std::vector<TimeClaim>& claims, TimeRange range) {
    Micros sum{};
    for (const TimeClaim& claim : claims) {
        sum += claim.time > range.first && claim.time <= range.last ? claim.claimed : Micros();
    }
    return sum;
}

/// Whether some client has kept to one intent a tick for seconds, in a game whose intents state
/// neither tick nor duration.
bool oneIntentATick(const Inquiry& inquiry, TimeRange fast) {
    constexpr std::chrono::seconds kSteady{kFastSeconds};
    std::map<std::pair<ClientId, std::int64_t>, double> counts;
    inquiry.match.forEach<Intent>(
        *inquiry.server, TimeRange{fast.first - kHorizon, fast.last}, [&](const Intent& each) {
            const std::int64_t second = (fast.last - inquiry.onServer(each.time)) / 1s;
            for (std::int64_t span = second; span < second + kFastSeconds; ++span) {
                ++counts[{each.client, span}];
            }
        });
    const auto ticks = static_cast<double>(inquiry.ticksIn(kSteady));
    // A span that is cut short by the range or the connection may hold as many by chance.
    return std::ranges::any_of(counts, [&](const auto& each) {
        const auto next = counts.find({each.first.first, each.first.second + 1});
        return next != counts.end() && std::abs(each.second - ticks) < 0.07 * ticks &&
               std::abs(next->second - ticks) < 0.07 * ticks;
    });
}

/// A queue that drains delivers more than a second a second too, so it takes a bound on the time
/// that truly passed.
bool beyondAnyBacklog(const Inquiry& inquiry, const std::vector<TimeClaim>& claims,
                      TimeRange fast) {
    const TimeClaim& last =
        *std::find_if(claims.rbegin(), claims.rend(),
                      [&](const TimeClaim& each) { return each.time <= fast.last; });
    if (!last.intent->duration && !last.intent->tick && !oneIntentATick(inquiry, fast)) {
        return false;
    }
    if (!last.intent->duration && last.intent->tick) {
        // However late they come, honest intents are never meant for ticks far ahead.
        return last.intent->tick > inquiry.tickAt(last.time) + inquiry.ticksIn(kFarAhead);
    }
    // No intent was made before the moment that it was looking at.
    const auto dated = std::ranges::find_if(claims, [&](const TimeClaim& each) {
        return fast.contains(each.time) && each.intent->viewTick;
    });
    if (dated != claims.end()) {
        return claimedIn(claims, {dated->time, fast.last}) >
               fast.last - inquiry.match.timeOfTick(*dated->intent->viewTick) + kClaimSlack;
    }
    // Without view times a backlog must show as a lack before, from wherever one starts to count.
    const auto joins =
        inquiry.read<Connection>(inquiry.server, TimeRange{fast.last - kHorizon, fast.first});
    const TimeRange whole{joins.empty() ? fast.last - kHorizon
                                        : inquiry.onServer(joins[joins.size() - 1].time),
                          fast.last};
    const auto intents = inquiry.read<Intent>(inquiry.server, whole);
    const auto history = timeClaims(inquiry, inquiry.server, intents, last.intent->epoch);
    for (MatchTime start = whole.first; start <= fast.first; start += 1s) {
        if (claimedIn(history, {start, fast.last}) <= fast.last - start + 2 * kClaimSlack) {
            return false;
        }
    }
    return whole.first <= fast.first && inquiry.recorded(inquiry.server, RecordKind::Intent, whole);
}

/// The first intent of the run: up to it the claims keep pace with the clock, and then outrun it.
const Intent& firstFastIntent(const std::vector<TimeClaim>& claims) {
    std::size_t slowest = 0;
    double least = HUGE_VAL;
    Micros sum{};
    for (std::size_t index = 0; index + 1 < claims.size(); ++index) {
        sum += claims[index].claimed;
        const double lead =
            toSeconds(sum) -
            (1 + kFastRate) / 2 * toSeconds(claims[index].time - claims.front().time);
        if (lead <= least) {
            least = lead;
            slowest = index + 1;
        }
    }
    return *claims[slowest].intent;
}

} // namespace

void findImpossibleRates(const Inquiry& inquiry, Ledger& ledger) {
    const auto arrived =
        inquiry.read<Intent>(inquiry.server, inquiry.around(std::chrono::seconds(kFastSeconds)));
    if (arrived.empty()) {
        return;
    }
    const Epoch epoch = arrived[arrived.size() - 1].epoch;
    const std::vector<TimeClaim> claims = timeClaims(inquiry, inquiry.server, arrived, epoch);
    for (MatchTime end = inquiry.window.last; end > inquiry.window.first; end -= 1s) {
        const TimeRange fast{end - std::chrono::seconds(kFastSeconds), end};
        bool sustained = true;
        for (MatchTime second = fast.first; sustained && second < end; second += 1s) {
            sustained = toSeconds(claimedIn(claims, {second, second + 1s})) > kFastRate;
        }
        if (!sustained || !beyondAnyBacklog(inquiry, claims, fast)) {
            continue;
        }

        // The client's own times, where they are at hand, show the start free of jitter.
        const TimeRange before{fast.first - 8s, end};
        const auto made = inquiry.read<Intent>(inquiry.own, before);
        const auto earlier = inquiry.read<Intent>(inquiry.server, before);
        auto history = timeClaims(inquiry, inquiry.own, made, epoch);
        if (claimedIn(history, fast) < claimedIn(claims, fast) / 2) {
            history = timeClaims(inquiry, inquiry.server, earlier, epoch);
        }
        const IntentSeq first = firstFastIntent(history).sequence;
        const auto ran = inquiry.match.first<IntentApplied>(
            *inquiry.server, before, [&](const IntentApplied& each) {
                return each.client == inquiry.client && each.epoch == epoch &&
                       each.sequence >= first && each.source == IntentSource::Own;
            });
        const double rate = toSeconds(claimedIn(claims, fast)) / kFastSeconds;
        const std::string text =
            fmt::format("its intents claim {} of play in {} s, {:.0f}% more than can have passed",
                        spanText(claimedIn(claims, fast)), kFastSeconds, 100 * (rate - 1));
        ledger.add(inquiry,
                   {.cause = Cause::ImplausibleClient,
                    .ticks = {ran ? ran->tick : inquiry.tickAt(fast.first), inquiry.tickAt(end)},
                    .time = fast.first,
                    .size = 100 * (rate - 1),
                    .unit = "%",
                    .impact = 10,
                    .text = text + ".",
                    .evidence = {inquiry.cite(inquiry.server, *claims.back().intent, text)},
                    .intent = IntentRef{inquiry.client, epoch, first}});
        return;
    }
}

} // namespace syncscope::recorder::causes
