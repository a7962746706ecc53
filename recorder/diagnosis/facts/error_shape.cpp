#include "diagnosis/facts/error_shape.hpp"

#include "diagnosis/facts/input_fates.hpp"

namespace syncscope::recorder::diagnosis {

std::optional<Neighbour> neighbourOf(const ErrorTrace& trace) {
    const Facts& facts = trace.facts;
    const RowReader& rows = facts.match.rows();
    const Step& from = trace.steps[trace.onset.first - 1];
    const Step& to = trace.steps[trace.onset.breach];
    if (from.server == nullptr || !trace.positionIn(from.server->values) ||
        !(trace.correction.magnitude > 0)) {
        return std::nullopt;
    }
    const Position start = trace.placeIn(from.server->values);
    const Position end = trace.positionIn(to.predicted).value_or(start);
    const double speed = facts.model.usualSpeed(trace.correction.kind);
    const auto radiusOf = [&](const EntityView& entity) {
        return rows.number(entity.row->kind, entity.values, Role::Radius);
    };
    // The client met the other body where it drew it, or where it guessed it to be.
    const Micros unseen = facts.roundTrip() + kUsualInterpolation;
    const Tick oldest = from.tick - facts.ticksIn(unseen);
    const double guessed = speed * toSeconds(facts.roundTrip()) / 2;

    // A position that goes wrong at the right speed was shoved, so the guess may be generous.
    bool hasSpeed = false;
    for (std::size_t slot = 0; slot < trace.slots.size(); ++slot) {
        const Field& field = trace.slots[slot].field;
        hasSpeed = hasSpeed || (field.type == FieldType::Real && !isPosition(field) &&
                                trace.log.counts(trace.fieldOf(slot)));
    }
    const bool shoved = hasSpeed && trace.onset.traced &&
                        isPosition(trace.slots[trace.leadingSlot(trace.onset.first)].field);

    // A shove on the server would be on record, so the body is one that held back or pushed the
    // prediction, and lies on the side that it fell short of. Or it held back the server's entity.
    const Step& onset = trace.steps[trace.onset.first];
    const bool directed = trace.onset.traced && trace.serverRecorded(RecordKind::Influence);
    const Position error =
        directed ? trace.placeIn(onset.server->values) - trace.placeIn(onset.predicted)
                 : Position();

    std::optional<Neighbour> nearest;
    const auto consider = [&](const EntityView& other, Position place, bool onServer) {
        const double contact = radiusOf(other) && radiusOf(*from.server)
                                   ? *radiusOf(other) + *radiusOf(*from.server)
                                   : speed * toSeconds(kBodySize) * (shoved ? 2 : 1);
        for (const Position own : {start, end}) {
            const double apart = distance(own, place);
            const double ahead = shareAlong({}, error, place - own) * lengthOf(error);
            const bool inTheWay = lengthOf(error) == 0 || 2 * apart < contact ||
                                  (onServer ? std::abs(ahead) : ahead) > kBumpCosine * apart;
            if (inTheWay && apart <= contact + guessed + facts.positionSlack(other.row->kind) &&
                (!nearest || apart < nearest->distance)) {
                nearest = {{other.row->id, other.row->kind}, apart, contact};
            }
        }
    };
    const auto placeOf = [&](const EntityView& other) {
        const bool solid = other.row->kind == trace.correction.kind ||
                           facts.model.isPlayer(other.row->id) || radiusOf(other) > 0;
        return solid && other.row->id != trace.correction.entity ? rows.position(other)
                                                                 : std::nullopt;
    };
    const double farthest = distance(start, end) + speed * (4 * toSeconds(unseen) + 1);
    for (const Tick tick : {to.tick, oldest}) {
        for (const EntityView& other : facts.states.at(tick).sorted) {
            const auto place = placeOf(other);
            const bool inRange =
                place && distance(*place, start) <= farthest + radiusOf(other).value_or(0);
            for (Tick then = oldest; inRange && then <= to.tick; ++then) {
                if (const auto was = facts.states.position(other.row->id, then)) {
                    consider(other, *was, then >= from.tick);
                }
            }
        }
    }
    // The client's own records may have it farther off its path than that.
    const auto considerAll = [&](const auto& batch) {
        rows.forEach(batch, [&](EntityView other) {
            if (const auto place = placeOf(other)) {
                consider(other, *place, false);
            }
        });
    };
    if (const PredictedState* prediction = nearest ? nullptr : onset.prediction) {
        considerAll(*prediction);
        const MatchTime time = facts.onClient(prediction->time);
        if (const auto frame = facts.last<Frame>(facts.own, TimeRange{time - 1s, time})) {
            considerAll(*frame);
        }
    }
    return nearest;
}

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
    const double course = earlier != nullptr && earlier->row->kind == trace.correction.kind
                              ? field.difference(earlier->values[slot], from.server->values[slot])
                              : 0;
    const double server = field.difference(from.server->values[slot], to.server->values[slot]);
    const double client = field.difference(from.predicted[slot], to.predicted[slot]);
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
