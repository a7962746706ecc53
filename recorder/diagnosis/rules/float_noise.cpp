// float-noise: the client corrects errors in the last bits of its numbers.

#include "diagnosis/rules/rule.hpp"

namespace syncscope::recorder::diagnosis {
namespace {

std::optional<Occurrence> asFloatNoise(const ErrorTrace& trace) {
    const Comparison& correction = trace.correction;
    const auto place =
        correction.actual != nullptr ? trace.positionIn(correction.actual->values) : std::nullopt;
    const bool tiny = std::ranges::all_of(correction.differences, [&](const Difference& each) {
        const Field& field = trace.slots[each.slot].field;
        return gapOf(field, each.predicted, each.server) <= floatDrift(field, each.server);
    });
    // With no differences listed, a magnitude of 0 means that some other field was wrong.
    if (!tiny || (correction.differences.empty() &&
                  (correction.magnitude == 0 || !correction.beyondTolerance.empty() ||
                   correction.magnitude >
                       kFloatDrift * std::max(1.0, lengthOf(place.value_or(Position())))))) {
        return std::nullopt;
    }
    const bool negated = std::ranges::any_of(correction.differences, [&](const Difference& each) {
        const Field& field = trace.slots[each.slot].field;
        return field.role == Role::Orientation && crossesSeam(field, each.predicted, each.server);
    });
    return Occurrence{
        .cause = Cause::FloatNoise,
        .ticks = {correction.tick, correction.tick},
        .text = negated ? "The two sides hold the same rotation, as quaternions of opposite sign."
                        : "The two sides differ only in the last bits of a 32-bit float.",
        .advice = negated
                      ? "Compare rotations by the angle between them, so that this costs no replay."
                      : ""};
}

} // namespace

Rule floatNoiseRule() {
    return {.cause = Cause::FloatNoise,
            .name = "float-noise",
            .causeClass = CauseClass::Expected,
            .fix = "Raise the tolerance above float precision, so that such errors cost no replay.",

            .needs = {{SideRole::Client, RecordKind::PredictedState}},
            .prove = asFloatNoise,
            .coversGuessed = true};
}

} // namespace syncscope::recorder::diagnosis
