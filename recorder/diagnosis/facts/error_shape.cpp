#include "diagnosis/facts/error_shape.hpp"

#include "diagnosis/facts/input_fates.hpp"

namespace syncscope::recorder::diagnosis {

Swerved whoSwerved(const ErrorTrace& trace) {
    if (!trace.onset.traced) {
        return Swerved::Neither;
    }
    const std::size_t onset = trace.onset.first;
    const std::size_t slot = trace.leadingSlot(onset);
    const Field& field = trace.slots[slot].field;
    const Step& from = trace.steps[onset - 1];
    const Step& to = trace.steps[onset];
    const EntityView* earlier = trace.log.truth(trace.correction.entity, from.tick - to.ticks);
    const double course =
        earlier != nullptr && earlier->row->kind == trace.correction.kind
            ? differenceOf(field, earlier->values[slot], from.server->values[slot])
            : 0;
    const double server = differenceOf(field, from.server->values[slot], to.server->values[slot]);
    const double client = differenceOf(field, from.predicted[slot], to.predicted[slot]);
    // Where both sides change much alike, the difference is one of degree.
    if (2 * std::abs(server - client) < std::max(std::abs(server), std::abs(client))) {
        return Swerved::Neither;
    }
    // A second push in a row keeps the server on its course.
    return std::abs(client - course) > 3 * std::abs(server - course) &&
                   std::abs(client) > std::abs(server)
               ? Swerved::Client
               : Swerved::Server;
}

std::size_t errorsInARow(const Comparison& comparison, std::size_t most) {
    const auto alike = [&](const Comparison& other) {
        return other.mispredicted &&
               (other.differences.empty() ||
                std::ranges::any_of(other.differences, [&](const Difference& each) {
                    return std::ranges::count(comparison.differences, each.slot,
                                              &Difference::slot) > 0;
                }));
    };
    std::size_t count = 1;
    for (const auto onward : {&Comparison::previous, &Comparison::next}) {
        for (const Comparison* each = comparison.*onward; each != nullptr && count < most;
             each = each->*onward) {
            // An error that the client has not been told of yet only goes on.
            if (each->previous != nullptr && each->previous->withheld) {
                continue;
            }
            if (alike(*each)) {
                ++count;
            } else if (each->recorded || !each->predicted.empty()) {
                // A snapshot that acks nothing new shows nothing either way.
                if (each->previous == nullptr || each->previous->ackedIntent != each->ackedIntent) {
                    break;
                }
            }
        }
    }
    return count;
}

bool replaysFromPresent(const ErrorTrace& trace) {
    const PredictedState* replayed = trace.steps.back().prediction != nullptr
                                         ? trace.steps[trace.onset.first].prediction
                                         : nullptr;
    if (!trace.onset.traced || !trace.startsAtBasis() || trace.onset.first != 1 ||
        replayed == nullptr || !replayed->replay || replayed->order < trace.basis->cut) {
        return false;
    }
    const auto present = trace.positionIn(
        trace.rowIn(trace.log.presentAt(trace.correction.entity, trace.basis->cut)));
    // A server that passes over inputs falls behind the replay in the same way.
    const Step& step = trace.steps[1];
    const auto ranItself = [](const IntentApplied* each) {
        return each->source == IntentSource::Own;
    };
    if (!present || !step.intent || !trace.steps[0].intent ||
        !std::ranges::all_of(step.applied, ranItself) ||
        trace.log.inputsBetween(trace.correction.epoch, *trace.steps[0].intent, *step.intent) !=
            std::ssize(step.applied)) {
        return false;
    }
    // A shove can put the position there too, but not the speed with it.
    const std::span<const Value> row =
        trace.rowIn(trace.log.presentAt(trace.correction.entity, trace.basis->cut));
    bool hasSpeed = false;
    for (std::size_t slot = 0; slot < row.size(); ++slot) {
        const Field& field = trace.slots[slot].field;
        if (field.type == FieldType::Real && !isPosition(field) &&
            trace.log.counts(trace.fieldOf(slot)) &&
            gapOf(field, row[slot], step.server->values[slot]) >
                2 * trace.log.toleranceOf(trace.fieldOf(slot), row[slot])) {
            if (!trace.leaps(1, slot)) {
                return false;
            }
            hasSpeed = true;
        }
    }
    if (!hasSpeed && (!step.influences.empty() || neighbourOf(trace))) {
        return false;
    }
    const double lead = distance(*present, trace.placeIn(trace.steps[0].predicted));
    const double stride = trace.serverMove(1);
    const double moved = distance(*present, trace.placeIn(trace.steps[1].predicted));
    return stride > 4 * trace.slack() && lead > 1.5 * stride &&
           std::abs(moved - stride) < stride / 2 &&
           std::abs(trace.positionError(1) - lead) < stride / 2;
}

bool stoodBefore(const ErrorTrace& trace) {
    const double before = trace.onset.traced ? trace.positionError(trace.onset.first - 1) : 0;
    return before > 0.75 * trace.correction.magnitude &&
           before > trace.slack() +
                        trace.facts.model.usualSpeed(trace.correction.kind) * toSeconds(kBodySize);
}

bool ranOwnInputs(const ErrorTrace& trace) {
    return trace.serverRecorded(RecordKind::IntentApplied) ||
           trace.facts.once<InputFates>().knowsArrivals();
}

} // namespace syncscope::recorder::diagnosis
