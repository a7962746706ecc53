#include "diagnosis/facts/time_claims.hpp"

namespace syncscope::recorder::diagnosis {
namespace {

/// What raised no suspicion: of this client, and in the match's memory of all.
struct HonestPace {
    std::optional<double> inputsASecond; ///< The latest.
    Micros longest{};                    ///< Of any median claim.
    std::vector<double> firstRates;      ///< Each client's first steady number of inputs a second.
    std::vector<double> speeds;          ///< Of players as they moved.
};

/// What an input stands for that states neither tick nor duration.
Micros usualInterval(const Facts& facts) {
    const std::vector<double>& all = facts.matchMemory<HonestPace>().firstRates;
    const std::vector<double>& own = facts.memory<HonestPace>().firstRates;
    return own.empty() || all.empty() ? Micros()
                                      : fromSeconds(1 / std::min(own.front(), medianOf(all)));
}

struct TimeClaim {
    const Intent* intent = nullptr;
    MatchTime time;
    Micros claimed{};
    bool stated = false; ///< By a duration, or by a tick that the input has to itself.
};

/// Whether inputs often name the same tick as the one before. The tick then says nothing of how
/// much play each brings: the server may merge them, or run a whole step for each.
bool shareTicks(const Selection<Intent>& intents, Epoch epoch, std::uint16_t type) {
    Tally shared;
    const Intent* last = nullptr;
    for (const Intent& each : intents) {
        if (each.epoch == epoch && each.type == type && each.tick) {
            shared.add(last != nullptr && last->tick == each.tick &&
                       last->sequence != each.sequence);
            last = &each;
        }
    }
    return shared.atLeast(1 - 1 / kFastRate);
}

/// What each input of one epoch claims: its duration, or else how far it moves the tick on, or
/// else the usual time between two.
std::vector<TimeClaim> timeClaims(const Facts& facts, std::optional<SideId> side,
                                  const Selection<Intent>& intents, Epoch epoch) {
    std::vector<TimeClaim> claims;
    std::optional<Tick> newest;
    const Micros interval = usualInterval(facts);
    // Inputs of other types than the usual one come on top of it.
    std::vector<std::uint16_t> types;
    for (const Intent& each : intents) {
        types.push_back(each.type);
    }
    const std::uint16_t usualType = medianOf(std::move(types));
    const bool byTick = !shareTicks(intents, epoch, usualType);
    for (const Intent& each : intents) {
        if (each.epoch != epoch) {
            continue;
        }
        const Micros implied =
            each.tick && byTick
                ? facts.spanOf(std::clamp(
                      static_cast<double>(*each.tick - newest.value_or(*each.tick)), 0.0, 1.0))
            : each.type == usualType ? interval
                                     : Micros();
        newest = std::max(newest, each.tick);
        const Micros claimed = each.duration.value_or(implied);
        claims.push_back({&each, facts.match.side(*side).clock.toMatch(each.time),
                          std::clamp<Micros>(claimed, {}, kHorizon),
                          each.duration || (each.tick && byTick)});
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

/// A queue that drains delivers more than a second a second too, so it takes a bound on the time
/// that truly passed.
bool beyondAnyBacklog(const Facts& facts, const std::vector<TimeClaim>& claims, TimeRange fast) {
    const TimeClaim& last =
        *std::find_if(claims.rbegin(), claims.rend(),
                      [&](const TimeClaim& each) { return each.time <= fast.last; });
    if (last.stated && !last.intent->duration) {
        // An honest client lengthens its lead by about as much as its inputs have come late.
        std::int64_t latest = 0;
        for (const Intent& each :
             facts.read<Intent>(facts.server, TimeRange{fast.last - kHorizon, fast.last})) {
            const Tick arrived = facts.tickAt(facts.onServer(each.time));
            latest = std::max(latest, arrived - each.tick.value_or(arrived));
        }
        return last.intent->tick > facts.tickAt(last.time) + facts.ticksIn(kFarAhead) +
                                       std::min(latest, facts.ticksIn(kHorizon));
    }
    // No input was made before the moment that it was looking at.
    const auto dated = std::ranges::find_if(claims, [&](const TimeClaim& each) {
        return fast.contains(each.time) && each.intent->viewTick;
    });
    if (dated != claims.end()) {
        return claimedIn(claims, {dated->time, fast.last}) >
               fast.last - facts.match.timeOfTick(*dated->intent->viewTick) + kClaimSlack;
    }
    // Without view times a backlog must show as a lack before, from wherever one starts to count.
    const auto joins =
        facts.read<Connection>(facts.server, TimeRange{fast.last - kHorizon, fast.first});
    const TimeRange whole{joins.empty() ? fast.last - kHorizon
                                        : facts.onServer(joins[joins.size() - 1].time),
                          fast.last};
    const auto intents = facts.read<Intent>(facts.server, whole);
    const auto history = timeClaims(facts, facts.server, intents, last.intent->epoch);
    for (MatchTime start = whole.first; start <= fast.first; start += 1s) {
        if (claimedIn(history, {start, fast.last}) <= fast.last - start + 2 * kClaimSlack) {
            return false;
        }
    }
    return whole.first <= fast.first && facts.recorded(facts.server, RecordKind::Intent, whole);
}

/// The first input of the run: up to it the claims keep pace with the clock, and then outrun it.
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

/// How a client's inputs went over some time.
struct Pace {
    double inputsASecond = 0;
    Micros each{};         ///< The median claim.
    bool constant = false; ///< Nearly all claim just that.
};

Pace paceOf(const std::vector<TimeClaim>& claims, TimeRange range) {
    std::vector<Micros> lengths;
    for (const TimeClaim& each : claims) {
        if (range.contains(each.time)) {
            lengths.push_back(each.claimed);
        }
    }
    Pace pace{static_cast<double>(lengths.size()) / toSeconds(range.last - range.first),
              medianOf(lengths)};
    pace.constant = 10 * std::ranges::count(lengths, pace.each) >= 9 * std::ssize(lengths);
    return pace;
}

/// How fast the client's entity went, each time that it moved.
std::vector<double> speedsIn(const Facts& facts, TimeRange range) {
    std::vector<double> speeds;
    const std::int64_t stride = facts.ticksIn(kSpeedSample);
    for (Tick tick = facts.tickAt(range.first);
         !facts.self.driven.empty() && tick + stride <= facts.tickAt(range.last);
         tick = tick + stride) {
        const auto move = facts.states.ownMove(facts.self.driven.front(), {tick, tick + stride});
        if (move > 0 && std::isfinite(*move)) {
            speeds.push_back(*move / toSeconds(facts.spanOf({tick, tick + stride})));
        }
    }
    return speeds;
}

/// Whether the client made one input in each frame; nothing if its records cannot tell.
std::optional<bool> oneInputAFrame(const Facts& facts, TimeRange range) {
    const auto frames = facts.outline().read<Frame>(facts.own, range);
    const auto made = facts.read<Intent>(facts.own, range);
    if (frames.size() < kLeastSamples || made.empty()) {
        return std::nullopt;
    }
    std::size_t single = 0;
    for (std::size_t index = 1; index < frames.size(); ++index) {
        const auto madeBy = [&](const Frame& frame) {
            return std::ranges::lower_bound(made, frame.order, {}, &Intent::order);
        };
        single += madeBy(frames[index]) - madeBy(frames[index - 1]) == 1 ? 1 : 0;
    }
    if (10 * single >= 9 * frames.size()) {
        return true;
    }
    // Frames or inputs that went unrecorded might have paired off with the rest.
    const RecordKind fewer = made.size() > frames.size() ? RecordKind::Frame : RecordKind::Intent;
    return facts.recorded(facts.own, fewer, {range.last - 1s, range.last - 500ms})
               ? std::optional(false)
               : std::nullopt;
}

WrongPace::Reading readingOf(const Facts& facts, const TimeClaim& claim, const Pace& pace,
                             TimeRange fast) {
    const Intent& input = *claim.intent;
    // Against the client's own earlier claims, or else everybody's.
    const std::optional<double>& before = facts.memory<HonestPace>().inputsASecond;
    const Micros longest = facts.matchMemory<HonestPace>().longest;
    const bool tooLong =
        input.duration &&
        (before ? pace.inputsASecond < kFastRate * *before
                : longest > Micros() && toSeconds(pace.each) > kFastRate * toSeconds(longest));
    if (!pace.constant || tooLong || (claim.stated && !input.duration)) {
        return WrongPace::Reading::Cheat;
    }
    const auto perFrame = oneInputAFrame(facts, {fast.last - 2s, fast.last});
    return !perFrame   ? WrongPace::Reading::Either
           : *perFrame ? WrongPace::Reading::FrameRate
                       : WrongPace::Reading::Cheat;
}

/// Inputs that state neither tick nor duration may be of any length, so they count only if the
/// player outruns what honest ones reach.
bool movesFaster(const Facts& facts, TimeRange fast, double rate) {
    std::vector<double> honest = facts.matchMemory<HonestPace>().speeds;
    if (rate < kFastRate * kFastRate || honest.size() < 5 * kLeastSamples) {
        return false;
    }
    const auto top = honest.begin() + std::ssize(honest) * 9 / 10;
    std::nth_element(honest.begin(), top, honest.end());
    // One that has always sent more than others may just have a faster machine.
    const bool changed = facts.memory<HonestPace>().inputsASecond.has_value();
    return medianOf(speedsIn(facts, fast)) > *top * (1 + (rate - 1) / (changed ? 4 : 2));
}

std::optional<WrongPace> tooFast(const Facts& facts, const std::vector<TimeClaim>& claims,
                                 TimeRange fast) {
    for (MatchTime second = fast.first; second < fast.last; second += 1s) {
        if (toSeconds(claimedIn(claims, {second, second + 1s})) <= kFastRate) {
            return std::nullopt;
        }
    }
    const Intent& input = *claims.back().intent;
    const double rate = toSeconds(claimedIn(claims, fast)) / kFastSeconds;
    // The first second may hold the change of pace.
    const Pace pace = paceOf(claims, {fast.first + 1s, fast.last});
    const bool stated = claims.back().stated;
    if ((!stated && !movesFaster(facts, fast, rate)) || !beyondAnyBacklog(facts, claims, fast)) {
        return std::nullopt;
    }
    // The client's own times, where they are at hand, show the start free of jitter.
    const TimeRange before{fast.first - 8s, fast.last};
    const auto made = facts.read<Intent>(facts.own, before);
    const auto earlier = facts.read<Intent>(facts.server, before);
    auto history = timeClaims(facts, facts.own, made, input.epoch);
    if (claimedIn(history, fast) < claimedIn(claims, fast) / 2) {
        history = timeClaims(facts, facts.server, earlier, input.epoch);
    }
    const IntentSeq first = firstFastIntent(history).sequence;
    const auto ran =
        facts.first<IntentApplied>(facts.server, before, [&](const IntentApplied& each) {
            return each.epoch == input.epoch && each.sequence >= first &&
                   each.source == IntentSource::Own;
        });
    return WrongPace{readingOf(facts, claims.back(), pace, fast),
                     {ran ? ran->tick : facts.tickAt(fast.first), facts.tickAt(fast.last)},
                     fast.first,
                     rate,
                     pace.inputsASecond,
                     pace.each,
                     {facts.client, input.epoch, first},
                     facts.cite(facts.server, input,
                                say("its inputs claim {} of play in {} s", claimedIn(claims, fast),
                                    kFastSeconds)),
                     stated};
}

/// A slow machine whose frames each move the player by a fixed time. Only its own side shows that,
/// as loss would look the same on the server.
std::optional<WrongPace> tooSlow(const Facts& facts) {
    const auto made = facts.read<Intent>(facts.own, facts.window);
    if (made.size() < kLeastSamples || !made[0].duration ||
        made[made.size() - 1].time - made[0].time < std::chrono::seconds(kFastSeconds)) {
        return std::nullopt;
    }
    const auto claims = timeClaims(facts, facts.own, made, made[0].epoch);
    const TimeRange span{claims.front().time, claims.back().time};
    for (MatchTime second = span.first; second + 1s <= span.last; second += 1s) {
        if (toSeconds(claimedIn(claims, {second, second + 1s})) * kFastRate >= 1) {
            return std::nullopt;
        }
    }
    const Pace pace = paceOf(claims, span);
    // Hitches lose time too, in a game whose usual frames keep pace.
    std::vector<Micros> intervals;
    for (std::size_t index = 1; index < claims.size(); ++index) {
        intervals.push_back(claims[index].time - claims[index - 1].time);
    }
    if (span.last - span.first < 1s || !pace.constant ||
        toSeconds(medianOf(intervals)) < kFastRate * toSeconds(pace.each) ||
        oneInputAFrame(facts, span) != true) {
        return std::nullopt;
    }
    const Micros claimed = claimedIn(claims, span);
    return WrongPace{
        WrongPace::Reading::FrameRate,
        {facts.tickAt(span.first), facts.tickAt(span.last)},
        span.first,
        toSeconds(claimed) / toSeconds(span.last - span.first),
        pace.inputsASecond,
        pace.each,
        {facts.client, made[0].epoch, made[0].sequence},
        facts.cite(facts.own, made[0],
                   say("its inputs claim {} of play in {}", claimed, span.last - span.first))};
}

void rememberHonest(const Facts& facts, const std::vector<TimeClaim>& claims, TimeRange lately) {
    auto& own = facts.memory<HonestPace>();
    auto& all = facts.matchMemory<HonestPace>();
    const Pace pace = paceOf(claims, lately);
    bool steady = pace.inputsASecond > 0;
    for (MatchTime second = lately.first; steady && second < lately.last; second += 1s) {
        steady = std::abs(paceOf(claims, {second, second + 1s}).inputsASecond / pace.inputsASecond -
                          1) < kFastRate - 1;
    }
    if (steady && own.firstRates.empty()) {
        own.firstRates = {pace.inputsASecond};
        all.firstRates.resize(std::min(all.firstRates.size(), kPrecisionSamples));
        all.firstRates.push_back(pace.inputsASecond);
    }
    const bool stated = claims.back().stated;
    const double rate = stated ? toSeconds(claimedIn(claims, lately)) / kFastSeconds
                               : pace.inputsASecond * toSeconds(usualInterval(facts));
    if (std::abs(rate - 1) < (kFastRate - 1) / 2) {
        own.inputsASecond = pace.inputsASecond;
        all.longest = std::max(all.longest, pace.each);
        if (!claims.back().intent->duration && all.speeds.size() < 8 * kPrecisionSamples) {
            std::ranges::copy(speedsIn(facts, facts.window), std::back_inserter(all.speeds));
        }
    }
}

} // namespace

TimeClaims::TimeClaims(const Facts& facts) : wrong(tooSlow(facts)) {
    const std::chrono::seconds sustained(kFastSeconds);
    const auto arrived = facts.read<Intent>(facts.server, facts.around(sustained));
    if (arrived.empty() || facts.model.inputs.carryPosition()) {
        return;
    }
    const auto claims = timeClaims(facts, facts.server, arrived, arrived[arrived.size() - 1].epoch);
    for (MatchTime end = facts.window.last; end > facts.window.first && !wrong; end -= 1s) {
        wrong = tooFast(facts, claims, {end - sustained, end});
    }
    rememberHonest(facts, claims, {facts.window.last - sustained, facts.window.last});
}

} // namespace syncscope::recorder::diagnosis
