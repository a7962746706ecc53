// intent-backlog: inputs wait ever longer in the server's queue.

#include "diagnosis/facts/input_fates.hpp"
#include "diagnosis/facts/rising_delay.hpp"
#include "diagnosis/rules/rule.hpp"

namespace syncscope::recorder::diagnosis {
namespace {

struct QueueWait : RisingDelay {};

void findBacklog(const Facts& facts, Occurrences& found) {
    auto& wait = facts.memory<QueueWait>();
    for (const InputTurn& turn : facts.once<InputFates>().turns) {
        // An input that came late did not wait at all.
        if (!turn.wait() || !wait.add(turn.time, std::max(*turn.wait(), Micros())) ||
            !wait.roseBy(kBacklogRise) || wait.lastRise - wait.since < kBacklogTime) {
            continue;
        }
        Citation evidence = turn.record;
        evidence.text = say("input {} has waited {} by tick {}", turn.input.value, *turn.wait(),
                            turn.tick.value);
        found.push_back(
            {.cause = Cause::IntentBacklog,
             .ticks = {facts.tickAt(wait.since), turn.tick},
             .time = turn.time,
             .size = toMillis(wait.top),
             .unit = "ms",
             .impact = 10,
             .continues = std::exchange(wait.told, true),
             .text = say("the least wait of its inputs in the server's queue rose step "
                         "by step from {} to {} in {}: they come faster than the server "
                         "runs them.",
                         wait.floor, wait.top, turn.time - wait.since),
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
