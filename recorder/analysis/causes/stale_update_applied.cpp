// stale-update-applied: a snapshot or an intent took effect against the order of sending.

#include "analysis/causes/detectors.hpp"

namespace syncscope::recorder::causes {
namespace {

/// Returns whether there were any such records to check.
template <class R, class Counts>
bool checkTickOrder(const Inquiry& inquiry, Counts counts, Ledger& ledger) {
    const auto records = inquiry.read<R>(inquiry.own, inquiry.around(2s));
    const R* newest = nullptr;
    for (const R& each : records) {
        if (!counts(each)) {
            continue;
        }
        if (newest == nullptr || each.epoch != newest->epoch || each.tick >= newest->tick) {
            newest = &each;
        } else if (inquiry.judgesOnClient(each.time)) {
            const Micros back = inquiry.spanOf(static_cast<double>(newest->tick - each.tick));
            // A tick that wraps on the wire goes back by far more than any packet is delayed.
            const bool wrapped = back > kHorizon;
            ledger.add(
                inquiry,
                {.cause = wrapped ? Cause::CounterWrap : Cause::StaleUpdateApplied,
                 .ticks = {wrapped ? newest->tick + 1 : each.tick, newest->tick},
                 .time = inquiry.onClient(each.time),
                 .size = toMillis(back),
                 .unit = "ms",
                 .text = fmt::format("the client applied the snapshot of tick {} after that of "
                                     "tick {}, so its view went back by {}.",
                                     each.tick.value, newest->tick.value, spanText(back)),
                 .evidence = {inquiry.cite(inquiry.own, *newest,
                                           fmt::format("tick {} is applied", newest->tick.value)),
                              inquiry.cite(inquiry.own, each,
                                           fmt::format("tick {} is applied", each.tick.value))}});
        }
    }
    return newest != nullptr;
}

void checkIntentOrder(const Inquiry& inquiry, Ledger& ledger) {
    const auto applied = inquiry.read<IntentApplied>(inquiry.server, inquiry.around(2s));
    const IntentApplied* newest = nullptr;
    for (const IntentApplied& each : applied) {
        if (each.source != IntentSource::Own || !each.sequence ||
            each.verdict == Verdict::Refused) {
            continue;
        }
        // An intent that is longer than a tick may run in several.
        const bool goesOn = newest != nullptr && each.sequence == newest->sequence;
        if (newest == nullptr || each.epoch != newest->epoch || each.sequence > newest->sequence ||
            goesOn) {
            newest = &each;
        } else if (inquiry.judgesOnServer(each.time)) {
            ledger.add(
                inquiry,
                {.cause = Cause::StaleUpdateApplied,
                 .ticks = {each.tick, each.tick},
                 .time = inquiry.onServer(each.time),
                 .size = static_cast<double>(*newest->sequence - *each.sequence),
                 .unit = "intents",
                 .text = fmt::format("the server ran intent {} after intent {}.",
                                     each.sequence->value, newest->sequence->value),
                 .evidence = {inquiry.cite(inquiry.server, *newest,
                                           fmt::format("tick {} runs intent {}", newest->tick.value,
                                                       newest->sequence->value)),
                              inquiry.cite(inquiry.server, each,
                                           fmt::format("tick {} runs intent {}", each.tick.value,
                                                       each.sequence->value))},
                 .intent = IntentRef{inquiry.client, each.epoch, *each.sequence}});
        }
    }
}

} // namespace

void findStaleUpdates(const Inquiry& inquiry, Ledger& ledger) {
    // A late snapshot may rightly fill a hole in the render buffer. The view shows whether it did
    // more, so the snapshots count only where views are not recorded.
    const auto snapshots = inquiry.read<Snapshot>(inquiry.own, inquiry.around(2s));
    std::vector<Tick> ticks;
    for (const Snapshot& each : snapshots) {
        ticks.push_back(each.tick);
    }
    const bool inOrder = !ticks.empty() && std::ranges::is_sorted(ticks);
    if (!inOrder && !checkTickOrder<ReceivedState>(inquiry, AcceptAll(), ledger)) {
        checkTickOrder<Snapshot>(inquiry, isApplied, ledger);
    }
    checkIntentOrder(inquiry, ledger);
}

} // namespace syncscope::recorder::causes
