// intent-backlog: inputs wait ever longer in the server's queue.

#include "diagnosis/facts/input_fates.hpp"
#include "diagnosis/facts/rising_delay.hpp"
#include "diagnosis/rules/rule.hpp"

namespace syncscope::recorder::diagnosis {
namespace {

struct QueueWait : RisingDelay {};

/// Inputs that have all waited far longer than they used to.
struct StandingWait {
    std::optional<Micros> usual; ///< The least wait of all.
    std::optional<InputTurn> since;
    Micros least{};
    bool told = false;
};

/// An input that runs in the tick that it names waits because the client chose to send it early.
bool wasSentEarly(const Facts& facts, const InputTurn& turn) {
    const auto meant = facts.once<InputFates>().meantFor(turn.epoch, turn.input, *turn.arrived);
    return facts.model.inputs.addressed() &&
           (!meant || facts.spanOf({*meant, turn.tick}) < kStandingBacklog / 2);
}

/// An input that came late did not wait at all. One that ran in the first tick after it came was
/// behind no other, however long a slow server took to begin that tick.
Micros timeInQueue(const Facts& facts, const InputTurn& turn) {
    const Micros wait = std::max(*turn.wait(), Micros());
    const Micros period = facts.spanOf(1);
    const ServerState* before =
        wait > period ? facts.states.at(turn.tick - 1).state.get() : nullptr;
    return before != nullptr && facts.onServer(before->time) < *turn.arrived ? period : wait;
}

/// A backlog that came at once, as after a burst, and is not worked off.
void checkStandingWait(const Facts& facts, const InputTurn& turn, Occurrences& found) {
    auto& standing = facts.memory<StandingWait>();
    const Micros wait = timeInQueue(facts, turn);
    standing.usual = std::min(standing.usual.value_or(wait), wait);
    // A queue that is being worked off gets shorter.
    if (wait < *standing.usual + kStandingBacklog ||
        (standing.since && !standing.told && wait < *standing.since->wait() * 2 / 3)) {
        standing.since.reset();
        return;
    }
    if (!standing.since) {
        standing = {standing.usual, turn, wait};
    }
    standing.least = std::min(standing.least, wait);
    if (standing.told || turn.time - standing.since->time < kStandingBacklogTime) {
        return;
    }
    standing.told = true;
    if (!facts.supplies(facts.server, RecordKind::Intent) || wasSentEarly(facts, turn)) {
        return;
    }
    Citation evidence = turn.record;
    evidence.text =
        say("input {} has waited {} by tick {}", turn.input.value, wait, turn.tick.value);
    found.push_back(
        {.cause = Cause::IntentBacklog,
         .certainty = Certainty::Clear,
         .ticks = {standing.since->tick, turn.tick},
         .time = turn.time,
         .size = toMillis(standing.least),
         .unit = "ms",
         .impact = 5,
         .text = say("for {} each of its inputs waited {} or more in the server's queue, where "
                     "they used to wait {}: the server does not work off the backlog.",
                     turn.time - standing.since->time, standing.least, *standing.usual),
         .evidence = {std::move(evidence)},
         .intent = IntentRef{facts.client, turn.epoch, turn.input},
         .at = turn.tick,
         .worsens = true});
}

void findBacklog(const Facts& facts, Occurrences& found) {
    auto& wait = facts.memory<QueueWait>();
    for (const InputTurn& turn : facts.once<InputFates>().turns) {
        if (turn.wait()) {
            checkStandingWait(facts, turn, found);
        }
        if (!turn.wait() || !wait.add(turn.time, timeInQueue(facts, turn)) ||
            !wait.roseBy(kBacklogRise) || wait.lastRise - wait.since < kBacklogTime) {
            continue;
        }
        // A client lengthens its lead on a bad link, though not without end.
        const bool early = wasSentEarly(facts, turn);
        if (early && !wait.roseBy(kFarAhead)) {
            continue;
        }
        Citation evidence = turn.record;
        evidence.text = say("input {} has waited {} by tick {}", turn.input.value, *turn.wait(),
                            turn.tick.value);
        found.push_back({.cause = Cause::IntentBacklog,
                         .ticks = {facts.tickAt(wait.since), turn.tick},
                         .time = turn.time,
                         .size = toMillis(wait.top),
                         .unit = "ms",
                         .impact = 10,
                         .continues = std::exchange(wait.told, true),
                         .text = say("the least wait of its inputs in the server's queue rose step "
                                     "by step from {} to {} in {}: {}.",
                                     wait.floor, wait.top, turn.time - wait.since,
                                     early ? "the client's clock runs ever further ahead"
                                           : "they come faster than the server runs them"),
                         .evidence = {std::move(evidence)},
                         .intent = IntentRef{facts.client, turn.epoch, turn.input},
                         .at = turn.tick,
                         .worsens = true});
    }
}

} // namespace

Rule intentBacklogRule() {
    using enum Cause;
    return {.cause = IntentBacklog,
            .name = "intent-backlog",
            .causeClass = CauseClass::Bug,
            .fix =
                "Run as many inputs as the time that passed allows, or slow the client down while "
                "its queue is long.",
            .needs = {{SideRole::Server, RecordKind::Intent}},
            .leadsTo = {RewindClamped, Unexplained},
            .pause = kLongPause,
            .scan = findBacklog};
}

} // namespace syncscope::recorder::diagnosis
