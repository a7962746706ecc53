// quantisation: the error is no more than the wire's rounding.

#include "diagnosis/rules/rule.hpp"

#include <cmath>

namespace syncscope::recorder::diagnosis {
namespace {

/// Whether the client holds the entity as no rounding leaves it, in each field that would show
/// that.
bool holdsUnrounded(const ErrorTrace& trace) {
    const auto row = trace.log.held(trace.correction.entity, trace.correction.tick);
    bool unrounded = false;
    for (std::size_t slot = 0;
         row && row->row->kind == trace.correction.kind && slot < trace.slots.size(); ++slot) {
        const Field& field = trace.slots[slot].field;
        const double step = trace.isDriven() ? ownerStepOf(field) : field.step;
        if (isOffGrid(field, step, row->values[slot])) {
            unrounded = true;
        } else if (field.isReal() && std::abs(row->values[slot].asReal()) > 0 && step > 0) {
            return false;
        }
    }
    return unrounded;
}

std::optional<Occurrence> withinSteps(const ErrorTrace& trace, double steps, const char* text) {
    const Comparison& correction = trace.correction;
    const Viewer viewer = trace.isDriven() ? Viewer::Owner : Viewer::Other;
    const auto rounding = [&](std::size_t slot) {
        return steps * trace.facts.model.precision.stepOf(trace.fieldOf(slot), viewer);
    };
    double squared = 0;
    for (std::size_t slot = 0; slot < trace.slots.size(); ++slot) {
        squared += isPosition(trace.slots[slot].field) ? std::pow(rounding(slot), 2) : 0;
    }
    const bool within = std::ranges::all_of(correction.differences, [&](const Difference& each) {
        const Field& field = trace.slots[each.slot].field;
        return gapOf(field, each.predicted, each.server) <=
               rounding(each.slot) + floatNoise(field, each.server);
    });
    // With no differences listed, a magnitude of 0 means that some other field was wrong.
    if (!within || (correction.differences.empty() &&
                    !(correction.magnitude > 0 && correction.magnitude <= std::sqrt(squared)))) {
        return std::nullopt;
    }
    // A step that is only declared may not apply to this viewer.
    const bool onlyDeclared =
        std::ranges::none_of(correction.differences, [&](const Difference& each) {
            return trace.facts.model.precision.rounds(trace.fieldOf(each.slot), viewer);
        });
    if (onlyDeclared && holdsUnrounded(trace)) {
        return std::nullopt;
    }
    return Occurrence{
        .cause = Cause::Quantisation, .ticks = {correction.tick, correction.tick}, .text = text};
}

/// The replay began from a rounded speed or the like, which the steps add up, and none of them
/// added more than rounding can.
std::optional<Occurrence> asGrownRounding(const ErrorTrace& trace) {
    bool rounds = false;
    for (std::size_t slot = 0;
         trace.onset.traced && trace.onset.start == 1 && slot < trace.slots.size(); ++slot) {
        rounds = rounds || (!isPosition(trace.slots[slot].field) && trace.error(0, slot) != 0);
    }
    for (std::size_t step = 1; rounds && step < trace.steps.size(); ++step) {
        rounds = !trace.leaps(step);
    }
    return rounds ? withinSteps(trace, kGrownRounding,
                                "The replay before it started from a state that the wire had "
                                "rounded, and the error stayed within a few steps.")
                  : std::nullopt;
}

std::optional<Occurrence> asRounding(const ErrorTrace& trace) {
    return withinSteps(trace, 1, "The error is within the step to which the wire rounds.");
}

} // namespace

Rule quantisationRule() {
    return {.cause = Cause::Quantisation,
            .name = "quantisation",
            .causeClass = CauseClass::Expected,
            .fix =
                "Snap predicted fields to their step on both sides, or raise the tolerance to the "
                "step.",
            .needs = {{SideRole::Client, RecordKind::PredictedState}},
            .prove = asGrownRounding,
            .explain = asRounding,
            .coversGuessed = true};
}

} // namespace syncscope::recorder::diagnosis
