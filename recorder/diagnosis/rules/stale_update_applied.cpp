// stale-update-applied: a snapshot or an input took effect against the order of sending.

#include "diagnosis/rules/rule.hpp"

namespace syncscope::recorder::diagnosis {
namespace {

/// Returns whether there were any such records to check.
template <class R, class Counts>
bool checkTickOrder(const Facts& facts, Counts counts, Occurrences& found) {
    const auto records = facts.read<R>(facts.own, facts.around(2s));
    const R* newest = nullptr;
    for (const R& each : records) {
        if (!counts(each)) {
            continue;
        }
        if (newest == nullptr || each.epoch != newest->epoch || each.tick >= newest->tick) {
            newest = &each;
        } else if (facts.judgesOnClient(each.time)) {
            const Micros back = facts.spanOf(static_cast<double>(newest->tick - each.tick));
            // A tick that wraps on the wire goes back by far more than any packet is delayed.
            const bool wrapped = back > kHorizon;
            found.push_back(
                {.cause = wrapped ? Cause::CounterWrap : Cause::StaleUpdateApplied,
                 .ticks = {wrapped ? newest->tick + 1 : each.tick, newest->tick},
                 .time = facts.onClient(each.time),
                 .size = toMillis(back),
                 .unit = "ms",
                 .text = say("the client applied the snapshot of tick {} after that of "
                             "tick {}, so its view went back by {}.",
                             each.tick.value, newest->tick.value, back),
                 .evidence = {
                     facts.cite(facts.own, *newest, say("tick {} is applied", newest->tick.value)),
                     facts.cite(facts.own, each, say("tick {} is applied", each.tick.value))}});
        }
    }
    return newest != nullptr;
}

void checkIntentOrder(const Facts& facts, Occurrences& found) {
    const auto applied = facts.read<IntentApplied>(facts.server, facts.around(2s));
    const IntentApplied* newest = nullptr;
    for (const IntentApplied& each : applied) {
        if (each.source != IntentSource::Own || !each.sequence ||
            each.verdict == Verdict::Refused) {
            continue;
        }
        // An input that is longer than a tick may run in several.
        const bool goesOn = newest != nullptr && each.sequence == newest->sequence;
        if (newest == nullptr || each.epoch != newest->epoch || each.sequence > newest->sequence ||
            goesOn) {
            newest = &each;
        } else if (facts.judgesOnServer(each.time)) {
            found.push_back(
                {.cause = Cause::StaleUpdateApplied,
                 .ticks = {each.tick, each.tick},
                 .time = facts.onServer(each.time),
                 .size = static_cast<double>(*newest->sequence - *each.sequence),
                 .unit = "inputs",
                 .text = say("the server ran input {} after input {}.", each.sequence->value,
                             newest->sequence->value),
                 .evidence = {facts.cite(facts.server, *newest,
                                         say("tick {} runs input {}", newest->tick.value,
                                             newest->sequence->value)),
                              facts.cite(facts.server, each,
                                         say("tick {} runs input {}", each.tick.value,
                                             each.sequence->value))},
                 .intent = IntentRef{facts.client, each.epoch, *each.sequence}});
        }
    }
}

void findStaleUpdates(const Facts& facts, Occurrences& found) {
    // A late snapshot may rightly fill a hole in the render buffer. The view shows whether it did
    // more, so the snapshots count only where views are not recorded.
    const auto snapshots = facts.read<Snapshot>(facts.own, facts.around(2s));
    std::vector<Tick> ticks;
    for (const Snapshot& each : snapshots) {
        ticks.push_back(each.tick);
    }
    const bool inOrder = !ticks.empty() && std::ranges::is_sorted(ticks);
    if (!inOrder && !checkTickOrder<ReceivedState>(facts, AcceptAll(), found)) {
        checkTickOrder<Snapshot>(facts, isApplied, found);
    }
    checkIntentOrder(facts, found);
}

} // namespace

Rule staleUpdateAppliedRule() {
    using enum Cause;
    return {.cause = StaleUpdateApplied,
            .name = "stale-update-applied",
            .causeClass = CauseClass::Bug,
            .fix = "Drop whatever is not newer than the newest that was applied.",
            .needs = {{SideRole::Client, RecordKind::Snapshot}},
            .leadsTo = {ChangeNeverRepaired, BaselineMismatch, AuthorityConflict, AckMismatch,
                        CorrectionSkipped, StateNotRestored, RulesDiverge, TeleportBlended,
                        DisplayOffPath, RewindMismatch, Unexplained},
            .scan = findStaleUpdates};
}

} // namespace syncscope::recorder::diagnosis
