// clock-behind: the client's clock stays too late for its inputs to arrive in time.

#include "diagnosis/facts/input_fates.hpp"
#include "diagnosis/rules/rule.hpp"

namespace syncscope::recorder::diagnosis {
namespace {

/// Seconds in a row in which most inputs arrived, but after their turn.
struct LateSeconds {
    std::optional<InputTurn> first; ///< The first late input of the run.
    bool told = false;
    MatchTime secondBegan;
    std::size_t turns = 0;
    std::vector<Micros> lateness; ///< Of this second's late inputs.
};

void findClockBehind(const Facts& facts, Occurrences& found) {
    auto& run = facts.memory<LateSeconds>();
    const auto& fates = facts.once<InputFates>();
    for (const InputTurn& turn : fates.turns) {
        // A link that delivers in bursts makes most inputs late whatever the clock, but not the
        // last of each burst.
        const auto next = fates.after(turn.epoch, turn.input);
        if (!turn.arrived || (next && fates.arrivalOf(turn.epoch, *next).value_or(kAllTime.last) <
                                          *turn.arrived + 1ms)) {
            continue;
        }
        if (turn.time - run.secondBegan >= 1s) {
            const bool late = turn.time - run.secondBegan < 2s && run.first &&
                              static_cast<double>(run.lateness.size()) >=
                                  kMostlyLate * static_cast<double>(run.turns);
            if (!late) {
                run.first.reset();
                run.told = false;
            } else if (turn.time - run.first->time >= kTimeToAdapt) {
                const Micros by = medianOf(run.lateness);
                Citation evidence = run.first->record;
                evidence.text =
                    say("tick {} is the turn of input {}, which arrives {} later",
                        run.first->tick.value, run.first->input.value, -*run.first->wait());
                found.push_back(
                    {.cause = Cause::ClockBehind,
                     .ticks = {run.first->tick, turn.tick},
                     .time = run.first->time,
                     .size = toMillis(by),
                     .unit = "ms",
                     .impact = 10,
                     .continues = std::exchange(run.told, true),
                     .text =
                         say("for {} most of its inputs arrived after their turn, lately by {}, "
                             "and the client did not move its clock on.",
                             turn.time - run.first->time, by),
                     .evidence = {std::move(evidence)},
                     .intent = IntentRef{facts.client, run.first->epoch, run.first->input},
                     .at = run.first->tick + facts.ticksIn(1s)});
            }
            run.secondBegan = turn.time;
            run.turns = 0;
            run.lateness.clear();
        }
        ++run.turns;
        if (turn.wait() < Micros() && turn.wait() > -kLatestByClock) {
            run.lateness.push_back(-*turn.wait());
            run.first = run.first ? run.first : turn;
        }
    }
}

} // namespace

Rule clockBehindRule() {
    using enum Cause;
    return {.cause = ClockBehind,
            .name = "clock-behind",
            .causeClass = CauseClass::Bug,
            .fix =
                "Tell the client how early its inputs arrive, and let it keep its clock that far "
                "ahead.",
            .needs = {{SideRole::Server, RecordKind::Intent}},
            .leadsTo = {IntentLate, IntentLost, CorrectionSkipped, Unexplained},
            .pause = kLongPause,
            .scan = findClockBehind};
}

} // namespace syncscope::recorder::diagnosis
