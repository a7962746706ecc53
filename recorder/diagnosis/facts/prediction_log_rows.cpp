// Brings the rows and differences that a client recorded into the form of the server's.

#include "diagnosis/facts/prediction_log.hpp"

namespace syncscope::recorder::diagnosis {
namespace {

/// One side's orientation, of which a reconcile lists the components that differed. The others are
/// as in the server's row, or else whatever makes it a unit quaternion.
Value listedOrientation(std::span<const Difference> differences, std::size_t first,
                        Value Difference::* side, std::optional<Rotation> known) {
    std::array<Value, 4> parts;
    parts.fill(Value::absent());
    double rest = 1;
    for (const Difference& each : differences) {
        if (each.slot >= first && each.slot < first + parts.size()) {
            parts[each.slot - first] = each.*side;
            rest -= std::pow((each.*side).asReal(), 2);
        }
    }
    const Rotation server = known.value_or(Rotation());
    const std::array others{server.axis.x, server.axis.y, server.axis.z, server.w};
    for (std::size_t part = parts.size(); part-- > 0;) {
        if (parts[part].isAbsent()) {
            parts[part] = Value::real(known ? others[part]
                                            : std::sqrt(std::max(std::exchange(rest, 0), 0.0)));
        }
    }
    const auto rotation = rotationOf(parts);
    return rotation ? pack(*rotation) : Value::real(std::nan(""));
}

} // namespace

std::span<const Difference> PredictionLog::comparableDifferences(const Reconcile& reconcile) const {
    const auto isPlain = [&](const Difference& each) {
        return !each.predicted.isAbsent() && !each.server.isAbsent() &&
               facts.fieldOf({reconcile.kind, each.slot}).role != Role::Orientation;
    };
    if (std::ranges::all_of(reconcile.differences, isPlain)) {
        return reconcile.differences;
    }
    std::vector<Difference> result;
    bool turned = false;
    for (Difference each : reconcile.differences) {
        const Field& field = facts.fieldOf({reconcile.kind, each.slot});
        const bool absent = each.predicted.isAbsent() || each.server.isAbsent();
        if (field.role != Role::Orientation) {
            each.predicted = each.predicted.isAbsent() ? kListEnd : each.predicted;
            each.server = each.server.isAbsent() ? kListEnd : each.server;
            if (!absent || field.count > 1) {
                result.push_back(each);
            }
        } else if (!absent && !std::exchange(turned, true)) {
            const std::size_t first =
                *facts.match.description().kinds[reconcile.kind].findSlot(Role::Orientation);
            const EntityView* actual = truth(reconcile.entity, reconcile.tick);
            auto known = actual != nullptr && actual->row->kind == reconcile.kind
                             ? rotationOf(actual->values.subspan(first, 1))
                             : std::nullopt;
            const auto listed = [&](Value Difference::* side) {
                return listedOrientation(reconcile.differences, first, side, known);
            };
            // The wire may have turned the server's sign round.
            const auto offBy = [&] {
                return differenceOf(field, listed(&Difference::server), pack(*known));
            };
            if (const double off = known ? offBy() : 0; off > kPackedDegrees) {
                const Rotation same = *known;
                known = {same.axis * -1, -same.w};
                known = offBy() < off ? known : same;
            }
            result.push_back({static_cast<std::uint16_t>(first), listed(&Difference::predicted),
                              listed(&Difference::server)});
        }
    }
    return arena_.copy<Difference>(result);
}

std::span<const Value> PredictionLog::inFrameOf(std::span<const Value> row,
                                                const EntityView& actual, Tick tick) const {
    const Match& match = facts.match;
    const std::uint16_t kind = actual.row->kind;
    const EntityId parent = parentOf(match, actual);
    if (row.empty() || parentOf(match, kind, row) == parent) {
        return row;
    }
    const auto find = [&](EntityId id) { return placementOf(match, truth(id, tick)); };
    const auto world = worldPose(placementOf(match, kind, row), find);
    const auto frame = worldPose(Placement{.parent = parent}, find);
    const std::size_t parentSlot = *match.description().kinds[kind].findSlot(Role::Parent);
    const bool known =
        world && frame && !row[parentSlot].isAbsent() && !actual.values[parentSlot].isAbsent();
    const Position place =
        known ? frame->rotation->inverse()(world->position - frame->position) : Position();
    std::vector<Value> moved(row.begin(), row.end());
    for (std::size_t slot = 0; slot < moved.size(); ++slot) {
        const Field& field = facts.fieldOf({kind, slot});
        const double coordinate = field.role == Role::PositionX   ? place.x
                                  : field.role == Role::PositionY ? place.y
                                                                  : place.z;
        if (known && isPosition(field) && std::abs(coordinate) < 1e18) {
            moved[slot] =
                field.isReal() ? Value::real(coordinate) : Value::integer(std::llround(coordinate));
        } else if (field.isReal() && counts({kind, slot})) {
            // A speed or a rotation may be relative to the parent too.
            moved[slot] = Value::absent();
        }
    }
    return arena_.copy<Value>(moved);
}

void PredictionLog::compareStart(Comparison& each) const {
    const EntityView* given = each.start.empty() ? nullptr : received(each.entity, each.tick);
    given = given != nullptr && given->row->kind == each.kind ? given : each.actual;
    if (each.start.empty() || given == nullptr) {
        each.start = {};
        return;
    }
    each.start =
        inFrameOf(facts.states.rows().row(each.kind, each.start, arena_), *given, each.tick);
    for (std::size_t slot = 0; slot < each.start.size(); ++slot) {
        const FieldRef field{each.kind, slot};
        const auto differs = [&](const EntityView* row) {
            return row == nullptr ||
                   gapOf(facts.fieldOf(field), each.start[slot], row->values[slot]) >
                       toleranceOf(field, row->values[slot]);
        };
        if (counts(field) && differs(given) && differs(each.actual)) {
            each.unrestored.push_back(
                {static_cast<std::uint16_t>(slot), each.start[slot], given->values[slot]});
        }
    }
}

} // namespace syncscope::recorder::diagnosis
