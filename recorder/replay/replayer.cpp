#include "replay/replayer.hpp"

#include <cmath>

namespace syncscope::recorder::replay {
namespace {

/// With more than one step in this many off by float noise, the program has its own arithmetic.
constexpr std::size_t kStepsPerNoisyOne = 10;

bool samePrediction(const std::vector<Slot>& slots, const Row& a, const Row& b) {
    for (std::size_t slot = 0; a.size() == b.size() && slot < a.size(); ++slot) {
        if (slots[slot].field.predicted && a[slot] != b[slot]) {
            return false;
        }
    }
    return a.size() == b.size();
}

} // namespace

Replayer::Replayer(const StepGame& game, const ReplayOptions& options)
    : runsFreely_(options.runsFreely), fewSteps_(options.fewSteps),
      findingField_(options.findingField), program_(options.command, options.patience, game) {
    const double tickRate = game.description.tickRate;
    const SideState side{StepComparer(game.description),
                         StepTally({.tickRate = tickRate, .strict = options.strict}),
                         StepTally({tickRate, options.strict, true})};
    sides_ = std::vector<SideState>(2, side);
}

void Replayer::run(std::span<const Step> steps) {
    std::vector<Question> questions;
    for (const Step& step : steps) {
        sideOf(step).comparer.learn(step);
        if (step.caveats.allowRun()) {
            questions.push_back({&step, step.state});
        }
    }
    std::vector<Answer> answers = program_.ask(questions);
    auto next = answers.begin();
    for (const Step& step : steps) {
        SideState& side = sideOf(step);
        Answer* answer = step.caveats.allowRun() ? &*next++ : nullptr;
        const StepComparison comparison = answer != nullptr && !answer->skipped
                                              ? side.comparer.compare(step, *answer)
                                              : StepComparison();
        if (answer == nullptr || !comparison.comparedAny) {
            const Caveat why = answer == nullptr ? *step.caveats.gravest()
                               : answer->skipped ? Caveat::Skipped
                                                 : Caveat::NothingToCompare;
            side.exactly.leaveOut(why);
            side.withRounding.leaveOut(why);
            side.freeRuns.erase({step.client, step.entity});
            continue;
        }

        side.exactly.add(step, *answer, comparison);
        side.withRounding.add(step, *answer, comparison, [&] {
            return !fewSteps_ && roundingExplains(step, *answer, comparison);
        });
        const std::optional<Caveat> caveat = step.caveats.gravest();
        if (comparison.closeness == Closeness::Apart && caveat && !explainsOnlyBriefly(*caveat)) {
            side.freeRuns.erase({step.client, step.entity});
        } else if (runsFreely_) {
            runFreely(step, std::move(*answer));
        }
    }
}

bool Replayer::roundingExplains(const Step& step, const Answer& answer,
                                const StepComparison& comparison) {
    const StepComparer& comparer = sideOf(step).comparer;
    const std::vector<Row> starts = comparer.nudgedStarts(step);
    std::vector<Question> questions;
    questions.reserve(starts.size());
    for (const Row& start : starts) {
        questions.push_back({&step, start});
    }
    return comparer.roundingExplains(step, answer, comparison, program_.ask(questions));
}

void Replayer::runFreely(const Step& step, Answer answer) {
    SideState& side = sideOf(step);
    const std::vector<Slot>& slots = side.comparer.slotsOf(step.kind);
    FreeRun& run = side.freeRuns[{step.client, step.entity}];
    Row start = step.state;
    if (samePrediction(slots, run.recorded, step.state)) {
        for (std::size_t slot = 0; slot < slots.size(); ++slot) {
            const bool isOwn = slots[slot].field.predicted && !run.own[slot].isAbsent();
            start[slot] = isOwn ? run.own[slot] : start[slot];
        }
    } else {
        run = {};
    }
    if (start != step.state) {
        answer = std::move(program_.ask(std::array{Question{&step, start}}).front());
    }
    run = answer.skipped ? FreeRun() : FreeRun{step.result, std::move(answer.state), run.steps + 1};
    for (std::size_t slot = 0; slot < run.own.size(); ++slot) {
        const Field& field = slots[slot].field;
        const double size = std::abs(errorIn(slots, slot, run.own, step.result));
        if (field.predicted && !run.own[slot].isAbsent() && !step.result[slot].isAbsent() &&
            size > 0 && size > side.drift[slots[slot].name].size) {
            side.drift[slots[slot].name] = {size,      field.unit,  step.round,
                                            step.tick, step.client, run.steps};
        }
    }
}

std::array<SideReplay, 2> Replayer::finish() && {
    program_.finish();
    std::array<SideReplay, 2> results;
    std::ranges::transform(sides_, results.begin(), [&](SideState& side) {
        StepCounts counts = std::move(side.exactly).finish();
        if (side.comparer.recordingIsCoarser() ||
            counts.withinRounding * kStepsPerNoisyOne > counts.exact + counts.withinRounding) {
            counts = std::move(side.withRounding).finish();
        }
        counts.vitalUnanswered = side.comparer.vitalUnanswered(findingField_);
        return SideReplay{std::move(counts), side.comparer.unansweredFields(),
                          std::move(side.drift)};
    });
    return results;
}

} // namespace syncscope::recorder::replay
