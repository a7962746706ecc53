#include "replay/step_tally.hpp"

namespace syncscope::recorder::replay {
namespace {

/// A push or a correction is a single blow, and a wrong rule errs step after step.
constexpr std::size_t kLastingSteps = 5;
constexpr double kLastingSeconds = 0.25;

double secondsOf(const Step& step, double tickRate) {
    double seconds = 0;
    for (const StepInput& input : step.inputs) {
        seconds += input.seconds.value_or(1 / tickRate);
    }
    return seconds;
}

Mismatch mismatchOf(const Step& step, const Answer& answer, const StepComparison& comparison,
                    Closeness agreeing) {
    Mismatch mismatch{step.round, step.tick, step.client, step.entity, step.kind, step.lastInput()};
    for (const auto& [slot, closeness] : comparison.slots) {
        if (closeness > agreeing) {
            mismatch.slots.push_back(
                {slot, step.state[slot], answer.state[slot], step.result[slot]});
        }
    }
    return mismatch;
}

} // namespace

std::size_t StepCounts::leftOutCount() const {
    std::size_t all = 0;
    for (const auto& [caveat, count] : leftOut) {
        all += count;
    }
    return all;
}

std::size_t StepCounts::doubtful() const {
    std::size_t all = 0;
    for (const auto& [caveat, count] : leftOut) {
        all += isRun(caveat) ? count : 0;
    }
    return all;
}

Agreement StepCounts::agreement() const {
    ClientCounts all{
        .agreeing = exact + withinRounding, .differing = differing, .doubtful = doubtful()};
    for (const auto& [client, steps] : byClient) {
        all.agreeingMoves += steps.agreeingMoves;
    }
    return agreementOf(all);
}

Agreement StepCounts::agreementOf(const ClientCounts& steps) const {
    if (steps.differing > 0) {
        return Agreement::Differs;
    }
    const std::size_t telling = steps.doubtful == 0 ? steps.agreeing : steps.agreeingMoves;
    return telling > steps.doubtful && vitalUnanswered.empty() ? Agreement::Agrees
                                                               : Agreement::Unknown;
}

void StepTally::count(Mismatch mismatch, bool isSure) {
    ++(isSure ? counts_.differing : counts_.leftOut[*mismatch.caveat]);
    ClientCounts& own = counts_.byClient[mismatch.client];
    ++(isSure ? own.differing : own.doubtful);
    std::optional<Mismatch>& first = isSure ? counts_.firstDiffering : counts_.firstDoubtful;
    if (!first || std::tie(mismatch.round, mismatch.tick) < std::tie(first->round, first->tick)) {
        first = std::move(mismatch);
    }
}

void StepTally::settle(Streak& streak, bool isSure) {
    for (Mismatch& each : streak.undecided) {
        count(std::move(each), isSure);
    }
    streak.undecided.clear();
}

void StepTally::add(const Step& step, const Answer& answer, const StepComparison& comparison,
                    const std::function<bool()>& roundingExplains) {
    const Closeness agreeing = policy_.allowsRounding ? Closeness::OneStep : Closeness::FloatNoise;
    const bool agrees = comparison.closeness <= agreeing;
    Streak& streak = streaks_[{step.client, step.entity}];
    const std::int64_t place = step.side == SideRole::Client && step.lastInput()
                                   ? step.lastInput()->value
                                   : step.tick.value;
    const bool followsOn =
        static_cast<double>(std::abs(step.tick - streak.tick)) <= policy_.tickRate;
    const bool isNew = place > streak.newest || !followsOn || streak.steps == 0;
    if (!followsOn || (agrees && isNew)) {
        settle(streak, false);
        streak = {};
    }
    streak.tick = step.tick;
    if (agrees) {
        ++(comparison.closeness == Closeness::Exact ? counts_.exact : counts_.withinRounding);
        ClientCounts& own = counts_.byClient[step.client];
        ++own.agreeing;
        own.agreeingMoves += step.state != step.result ? 1 : 0;
        return;
    }

    Caveats caveats = step.caveats;
    caveats.add(Caveat::Corrected,
                comparison.withinWireStep && caveats.has(Caveat::CorrectionsNotRecorded));
    if (!comparison.withinWireStep) {
        caveats.remove({Caveat::SlightEffect});
    }
    if (roundingExplains && !policy_.strict && !caveats.gravest() && counts_.differing == 0) {
        caveats.add(Caveat::Rounding, roundingExplains());
    }
    Mismatch mismatch = mismatchOf(step, answer, comparison, agreeing);
    mismatch.caveat = policy_.strict ? std::nullopt : caveats.gravest();
    if (mismatch.caveat && !explainsOnlyBriefly(*mismatch.caveat)) {
        count(std::move(mismatch), false);
        return;
    }
    if (mismatch.caveat) {
        streak.undecided.push_back(std::move(mismatch));
    } else {
        count(std::move(mismatch), true);
    }
    if (isNew) {
        streak.newest = place;
        ++streak.steps;
        streak.seconds += secondsOf(step, policy_.tickRate);
    }
    if (streak.steps >= kLastingSteps && streak.seconds >= kLastingSeconds) {
        settle(streak, true);
    }
}

StepCounts StepTally::finish() && {
    for (auto& [who, streak] : streaks_) {
        settle(streak, false);
    }
    return std::move(counts_);
}

} // namespace syncscope::recorder::replay
