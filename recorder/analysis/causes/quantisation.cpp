// quantisation: the error is no more than the wire's rounding.

#include "analysis/causes/course.hpp"

#include <cmath>

namespace syncscope::recorder::causes {

std::optional<Occurrence> asQuantisation(const Inquiry& inquiry, const Reconcile& correction,
                                         double steps) {
    if (correction.kind >= inquiry.match.description().kinds.size()) {
        return std::nullopt;
    }
    const std::vector<Slot>& slots = inquiry.match.rows().slotsOfKind(correction.kind);
    const auto rounding = [&](const Field& field, Value value) {
        return field.isReal() ? steps * field.step + floatNoise(field, value) : 0;
    };
    double squaredSteps = 0;
    for (const Slot& slot : slots) {
        if (slot.field.role >= Role::PositionX && slot.field.role <= Role::PositionZ) {
            squaredSteps += std::pow(rounding(slot.field, Value()), 2);
        }
    }
    const bool within = std::ranges::all_of(correction.differences, [&](const Difference& each) {
        const Field& field = slots[each.slot].field;
        return gapOf(field, each.predicted, each.server) <= rounding(field, each.server);
    });
    // With no differences listed, a magnitude of 0 means that some other field was wrong.
    if (!within ||
        (correction.differences.empty() &&
         !(correction.magnitude > 0 && correction.magnitude <= std::sqrt(squaredSteps)))) {
        return std::nullopt;
    }
    return Occurrence{.cause = Cause::Quantisation,
                      .ticks = {correction.tick, correction.tick},
                      .text = steps > 1 ? "The replay before it started from a state that the wire "
                                          "had rounded, and the error stayed within a few steps."
                                        : "The error is within the step to which the wire rounds."};
}

} // namespace syncscope::recorder::causes
