#include "diagnosis/facts/input_fates.hpp"

#include <syncscope/recorder/internal/streams.hpp>

namespace syncscope::recorder::diagnosis {
namespace {

/// Whether the client's records show that it made the inputs on either side, but not this one.
bool wasNeverMade(const Facts& facts, Epoch epoch, IntentSeq intent, MatchTime due) {
    const auto made = facts.read<Intent>(facts.own, TimeRange{due - 5s, due + 5s});
    const Intent* before = lastOf(
        made, [&](const Intent& each) { return each.epoch == epoch && each.sequence <= intent; });
    const Intent* after = firstOf(
        made, [&](const Intent& each) { return each.epoch == epoch && each.sequence > intent; });
    return before != nullptr && after != nullptr && before->sequence != intent &&
           facts.recorded(facts.own, RecordKind::Intent,
                          {facts.onClient(before->time), facts.onClient(after->time)});
}

/// Whether the client's packets reached the server without a hole, and passed over this input.
bool wasNeverSent(const Facts& facts, Epoch epoch, IntentSeq intent, MatchTime due) {
    std::map<PacketSeq, const Packet*> arrived;
    const auto packets = facts.read<Packet>(facts.server, TimeRange{due - 2s, due + 5s});
    for (const Packet& each : packets) {
        if (each.direction == Direction::Up && each.epoch == epoch && each.sequence) {
            arrived.emplace(*each.sequence, &each);
        }
    }
    std::optional<PacketSeq> unbrokenTo;
    for (const auto& [sequence, packet] : arrived) {
        const bool follows = unbrokenTo && sequence == *unbrokenTo + 1;
        const bool carries = packet->firstIntent && packet->intentCount > 0;
        if (carries && *packet->firstIntent > intent) {
            return follows;
        }
        unbrokenTo = carries || follows ? std::optional(sequence) : std::nullopt;
    }
    return false;
}

} // namespace

InputFates::InputFates(const Facts& of) : facts_(of) {
    const TimeRange near = of.around(kShortReach + 1s, kLatestByClock);
    const bool consecutive = of.model.inputs.consecutive();
    for (const Intent& each : of.read<Intent>(of.server, near)) {
        arrivals_.emplace_back(each.epoch, each.sequence, of.onServer(each.time));
    }
    const bool byPackets =
        arrivals_.empty() && consecutive && !of.supplies(of.server, RecordKind::Intent);
    for (const Packet& each : of.read<Packet>(byPackets ? of.server : std::nullopt, near)) {
        for (int index = 0;
             each.direction == Direction::Up && each.firstIntent && index < each.intentCount;
             ++index) {
            arrivals_.emplace_back(each.epoch, *each.firstIntent + index, of.onServer(each.time));
        }
    }
    std::ranges::sort(arrivals_);
    for (const Intent& each : of.read<Intent>(consecutive ? std::nullopt : of.own, near)) {
        made_.emplace_back(each.epoch, each.sequence);
    }
    std::ranges::sort(made_);

    const auto add = [&](const auto& record, IntentSeq input, std::optional<Time> arrival) {
        if (of.judgesOnServer(record.time)) {
            turns.push_back({record.epoch, input, record.tick, of.onServer(record.time),
                             arrival ? of.onServer(*arrival) : arrivalOf(record.epoch, input),
                             of.cite(of.server, record, {})});
        }
    };
    for (const IntentApplied& each : of.read<IntentApplied>(of.server, of.window)) {
        if (usesNumber(each)) {
            add(each, *each.sequence, isStandIn(each) ? std::nullopt : each.arrival);
        }
    }
    std::optional<IntentSeq> acked;
    const bool bySnapshots = turns.empty() && !of.supplies(of.server, RecordKind::IntentApplied);
    for (const Snapshot& each :
         of.read<Snapshot>(bySnapshots ? of.server : std::nullopt, of.around(1s))) {
        if (each.lastIntent && std::exchange(acked, each.lastIntent) != each.lastIntent) {
            add(each, *each.lastIntent, std::nullopt);
        }
    }
}

std::optional<MatchTime> InputFates::arrivalOf(Epoch epoch, IntentSeq input) const {
    const auto found =
        std::ranges::lower_bound(arrivals_, std::tuple(epoch, input, kAllTime.first));
    return found != arrivals_.end() && *found <= std::tuple(epoch, input, kAllTime.last)
               ? std::optional(std::get<MatchTime>(*found))
               : std::nullopt;
}

std::optional<Tick> InputFates::meantFor(Epoch epoch, IntentSeq input, MatchTime arrived) const {
    const auto found = facts_.first<Intent>(
        facts_.server, TimeRange{arrived - 100ms, arrived + 100ms},
        [&](const Intent& each) { return each.epoch == epoch && each.sequence == input; });
    return found ? found->tick : std::nullopt;
}

std::optional<IntentSeq> InputFates::after(Epoch epoch, IntentSeq input) const {
    if (facts_.model.inputs.consecutive()) {
        return input + 1;
    }
    const auto next = std::ranges::upper_bound(made_, std::pair(epoch, input));
    return next != made_.begin() && next != made_.end() && next->first == epoch
               ? std::optional(next->second)
               : std::nullopt;
}

std::optional<Citation> InputFates::findArrival(Epoch epoch, IntentSeq input,
                                                TimeRange range) const {
    const Facts& facts = facts_;
    const Sentence text = say("input {} arrives", input.value);
    if (const auto found = facts.first<Intent>(facts.server, range, [&](const Intent& each) {
            return each.epoch == epoch && each.sequence == input;
        })) {
        return facts.cite(facts.server, *found, text);
    }
    if (const auto ran =
            facts.first<IntentApplied>(facts.server, range, [&](const IntentApplied& each) {
                return each.epoch == epoch && each.sequence == input &&
                       (each.source == IntentSource::Late || each.source == IntentSource::Own);
            })) {
        Citation evidence = facts.cite(facts.server, *ran, text);
        evidence.time = facts.onServer(ran->arrival.value_or(ran->time));
        return evidence;
    }
    const auto packet = facts.first<Packet>(facts.server, range, [&](const Packet& each) {
        return each.epoch == epoch && each.direction == Direction::Up && each.firstIntent &&
               *each.firstIntent <= input && input < *each.firstIntent + each.intentCount;
    });
    return packet ? std::optional(facts.cite(facts.server, *packet, text)) : std::nullopt;
}

InputFate InputFates::fateOf(Epoch epoch, IntentSeq input, MatchTime due) const {
    const Facts& facts = facts_;
    const TimeRange later{due, due + kHorizon / 2};
    for (const TimeRange range :
         {TimeRange{due - 1s, due + 1s}, later, TimeRange{due - kHorizon / 2, due}}) {
        if (auto arrival = findArrival(epoch, input, range)) {
            return {arrival->time >= due ? Miss::Late : Miss::Dropped, std::move(arrival)};
        }
    }
    if (wasNeverMade(facts, epoch, input, due)) {
        return {Miss::NeverMade};
    }
    if (wasNeverSent(facts, epoch, input, due)) {
        return {Miss::NeverSent};
    }
    // The recording may end soon after.
    const MatchTime end = facts.match.side(*facts.server).coverage.back().last;
    const TimeRange soon{due, std::clamp(end, due, due + 2s)};
    if (!facts.recorded(facts.server, RecordKind::Intent, soon) &&
        (facts.supplies(facts.server, RecordKind::Intent) || !knowsArrivals() ||
         !facts.recorded(facts.server, RecordKind::Packet, soon))) {
        return {Miss::Unknown};
    }
    const auto isLater = [&](const auto& each) {
        return each.epoch == epoch && each.sequence > input;
    };
    const bool overtaken =
        std::ranges::any_of(arrivals_,
                            [&](const auto& each) {
                                return std::get<Epoch>(each) == epoch &&
                                       std::get<IntentSeq>(each) > input;
                            }) ||
        facts.first<Intent>(facts.server, later, isLater) ||
        facts.first<IntentApplied>(facts.server, later, [&](const IntentApplied& each) {
            return isLater(each) && each.source == IntentSource::Own;
        });
    // A stream delivers in order, so an input that a later one passed was never put into it.
    const Miss passed = isStream(facts.match, facts.client) ? Miss::NeverSent : Miss::Lost;
    return {overtaken ? passed : Miss::HeldUp};
}

} // namespace syncscope::recorder::diagnosis
