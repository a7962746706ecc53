// counter-wrap: trouble begins where a counter passes a power of two.

#include "analysis/client_records.hpp"
#include "diagnosis/facts/counters.hpp"
#include "diagnosis/rules/rule.hpp"

namespace syncscope::recorder::diagnosis {
namespace {

/// A packet, snapshot or input as its receiver took it.
struct Receipt {
    Epoch epoch;
    std::int64_t number = 0;
    bool discarded = false;
    Tick tick;
    Citation evidence;
};

/// Reports each run of newer things that were discarded from a power of two on.
void checkReceipts(const Facts& facts, const std::vector<Receipt>& receipts, std::string_view what,
                   Occurrences& found) {
    const Receipt* taken = nullptr;
    for (auto each = receipts.begin(); each != receipts.end(); ++each) {
        if (!each->discarded) {
            taken = taken == nullptr || each->epoch != taken->epoch || each->number > taken->number
                        ? &*each
                        : taken;
            continue;
        }
        if (taken == nullptr || each->epoch != taken->epoch || each->number <= taken->number) {
            continue;
        }
        const auto end = std::find_if(each, receipts.end(), [&](const Receipt& one) {
            return one.epoch != each->epoch || (!one.discarded && one.number > taken->number);
        });
        const auto power = powerPassed(taken->number, each->number);
        const auto count = static_cast<std::size_t>(end - each);
        // After a long loss some power of two is always passed.
        if (power && count >= kDiscardedInARow && each->number - taken->number <= *power / 8 &&
            (end - 1)->evidence.time - each->evidence.time >= 100ms &&
            facts.window.contains(each->evidence.time)) {
            Citation last = taken->evidence;
            Citation first = each->evidence;
            last.text = say("{} {} is taken", what, taken->number);
            first.text = say("{} {} is discarded", what, each->number);
            found.push_back(
                {.cause = Cause::CounterWrap,
                 .ticks = {each->tick, (end - 1)->tick},
                 .time = first.time,
                 .size = static_cast<double>(count),
                 .impact = 20,
                 .text = say("from {} {} on, where the count passes a multiple of {}, newer ones "
                             "were discarded as if they were old: {} in a row or more.",
                             what, each->number, *power, count),
                 .evidence = {last, first}});
        }
        each = end - 1;
    }
}

/// Packets are many, so they are read only where a summary counts unusable ones.
void checkPackets(const Facts& facts, std::optional<SideId> side, Direction direction,
                  Occurrences& found) {
    if (!side) {
        return;
    }
    const auto [from, to] = facts.match.slicesIn(*side, facts.around({}, 1s));
    bool suspicious = false;
    for (std::size_t slice = from; slice < to; ++slice) {
        for (const FlowSummary& flow :
             flowsOf(facts.match.side(*side).slices[slice], facts.client)) {
            suspicious =
                suspicious || (flow.direction == direction && flow.unusable >= kDiscardedInARow &&
                               2 * flow.unusable > flow.packets);
        }
    }
    std::vector<Receipt> receipts;
    for (const Packet& each :
         facts.read<Packet>(suspicious ? side : std::nullopt, facts.around(2s, kHorizon))) {
        if (each.direction != direction || each.purpose != Purpose::Play ||
            (!each.sequence && each.sequenceBits == 0) ||
            (each.fate == Fate::Refused && !each.sequence)) {
            continue;
        }
        // A receiver that wraps wrongly may have unwrapped wrongly too, so the wire's number leads.
        std::int64_t number = each.sequence.value_or(PacketSeq{each.rawSequence}).value;
        if (each.sequenceBits > 0 && each.sequenceBits <= 32 && !receipts.empty() &&
            receipts.back().epoch == each.epoch) {
            const std::int64_t turn = std::int64_t{1} << each.sequenceBits;
            const std::int64_t ahead =
                ((each.rawSequence - receipts.back().number) % turn + turn + turn / 2) % turn -
                turn / 2;
            number = std::max(number, receipts.back().number + ahead);
        }
        Citation evidence = facts.cite(side, each, {});
        receipts.push_back({each.epoch, number, each.fate != Fate::Accepted,
                            each.snapshotTick.value_or(facts.tickAt(evidence.time)),
                            std::move(evidence)});
    }
    checkReceipts(facts, receipts, "packet", found);
}

void checkSnapshots(const Facts& facts, Occurrences& found) {
    const auto stale = [](const Snapshot& each) { return each.outcome == SnapshotOutcome::Stale; };
    if (static_cast<std::size_t>(std::ranges::count_if(
            facts.read<Snapshot>(facts.own, facts.around({}, 1s)), stale)) < kDiscardedInARow) {
        return;
    }
    std::vector<Receipt> receipts;
    for (const Snapshot& each : facts.read<Snapshot>(facts.own, facts.around(2s, kHorizon))) {
        if (isApplied(each) || stale(each)) {
            receipts.push_back({each.epoch, each.tick.value, stale(each), each.tick,
                                facts.cite(facts.own, each, {})});
        }
    }
    checkReceipts(facts, receipts, "the snapshot of tick", found);
}

/// The server stops running a client's inputs at a power of two, though they come in good time.
void checkIntents(const Facts& facts, Occurrences& found) {
    const auto applied = facts.read<IntentApplied>(facts.server, facts.around({}, 1500ms));
    const auto ran = [](const IntentApplied& each) {
        return each.source == IntentSource::Own && each.sequence;
    };
    for (auto last = applied.begin(); last != applied.end(); ++last) {
        // The last few before the wrap may have been lost. Numbers that are times rise faster.
        const std::int64_t few = facts.model.inputs.consecutive() ? 8 : 250;
        const auto power = ran(*last)
                               ? powerPassed(last->sequence->value, last->sequence->value + few)
                               : std::nullopt;
        const MatchTime time = power ? facts.onServer(last->time) : MatchTime();
        if (!power || *power < 8 * few || !facts.judgesOnServer(last->time) ||
            std::any_of(last + 1, applied.end(), ran) ||
            !facts.recorded(facts.server, RecordKind::IntentApplied, {time, time + 1500ms})) {
            continue;
        }
        const IntentSeq wrap{(last->sequence->value + few) / *power * *power};
        std::vector<Citation> ignored;
        for (const Packet& each :
             facts.read<Packet>(facts.server, TimeRange{time - 200ms, time + 1s})) {
            const IntentSeq newest = each.firstIntent.value_or(IntentSeq()) + each.intentCount - 1;
            const bool tooLate = std::any_of(last, applied.end(), [&](const IntentApplied& one) {
                return one.sequence == newest && one.time < each.time;
            });
            if (each.direction == Direction::Up && each.fate == Fate::Accepted &&
                each.epoch == last->epoch && each.firstIntent && newest >= wrap && !tooLate) {
                ignored.push_back(facts.cite(
                    facts.server, each, say("input {} arrives, and never runs", newest.value)));
            }
        }
        for (const Intent& each : facts.read<Intent>(
                 ignored.empty() && !facts.model.inputs.tickLocked() ? facts.server : std::nullopt,
                 TimeRange{time, time + 1s})) {
            if (each.epoch == last->epoch && each.sequence >= wrap) {
                ignored.push_back(
                    facts.cite(facts.server, each,
                               say("input {} arrives, and never runs", each.sequence.value)));
            }
        }
        if (ignored.size() >= kDiscardedInARow &&
            ignored.back().time - ignored.front().time >= 500ms) {
            const Tick tick = std::max(last->tick, facts.tickAt(ignored.front().time) + 1);
            const auto resumed =
                facts.first<IntentApplied>(facts.server, TimeRange{time + 1s, time + kHorizon},
                                           [&](const IntentApplied& each) { return ran(each); });
            found.push_back(
                {.cause = Cause::CounterWrap,
                 .ticks = {tick, resumed ? resumed->tick
                                         : facts.tickAt(std::min(time + kHorizon,
                                                                 facts.match.range().last))},
                 .time = ignored.front().time,
                 .impact = 20,
                 .text = say(
                     "from input {} on, where the count passes a multiple of {}, the server ran "
                     "none of this client's inputs, though they came in time.",
                     wrap.value, *power),
                 .evidence = {facts.cite(facts.server, *last,
                                         say("input {} runs", last->sequence->value)),
                              ignored.front()},
                 .intent = IntentRef{facts.client, last->epoch, wrap}});
        }
    }
}

void findCounterWraps(const Facts& facts, Occurrences& found) {
    checkPackets(facts, facts.own, Direction::Down, found);
    checkPackets(facts, facts.server, Direction::Up, found);
    checkSnapshots(facts, found);
    checkIntents(facts, found);
}

} // namespace

Rule counterWrapRule() {
    using enum Cause;
    return {.cause = CounterWrap,
            .name = "counter-wrap",
            .causeClass = CauseClass::Bug,
            .fix = "Compare counters by their signed difference, and unwrap them as they arrive.",
            .needs = {{SideRole::Server, RecordKind::Packet}},
            .leadsTo = {BadRejoin, StaleUpdateApplied, ChangeNeverRepaired, BaselineMismatch,
                        ImplausibleClient, ClockBehind, AckMismatch, CorrectionSkipped,
                        StateNotRestored, IntentLate, IntentLost, RulesDiverge, BufferStarved,
                        TeleportBlended, DisplayOffPath, RewindMismatch, RewindClamped,
                        Unexplained},
            .scan = findCounterWraps};
}

} // namespace syncscope::recorder::diagnosis
