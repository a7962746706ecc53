// Looks for another body that an entity may have run into. All places here are in the world.

#include "diagnosis/facts/error_shape.hpp"

namespace syncscope::recorder::diagnosis {
namespace {

/// Whether a position went wrong at the right speed.
bool wasShoved(const ErrorTrace& trace) {
    bool hasSpeed = false;
    for (std::size_t slot = 0; slot < trace.slots.size(); ++slot) {
        const Field& field = trace.slots[slot].field;
        hasSpeed =
            hasSpeed || (field.type == FieldType::Real && !isPosition(field) &&
                         field.role != Role::Orientation && trace.log.counts(trace.fieldOf(slot)));
    }
    return hasSpeed && trace.onset.traced &&
           isPosition(trace.slots[trace.leadingSlot(trace.onset.first)].field);
}

class NeighbourSearch {
public:
    NeighbourSearch(const ErrorTrace& trace, const Pose& start)
        : trace_(trace), facts_(trace.facts), from_(trace.steps[trace.onset.first - 1]),
          to_(trace.steps[trace.onset.breach]), parent_(parentOf(facts_.match, *from_.server)),
          body_(bodyOf(facts_.match, trace.correction.kind, from_.server->values)), start_(start),
          end_(placeOf(to_.predicted).value_or(start.position)),
          speed_(facts_.model.usualSpeed(trace.correction.kind)),
          // After a shove, the guess may be generous.
          guessedContact_(speed_ * toSeconds(kBodySize) * (wasShoved(trace) ? 2 : 1)) {
        // A shove on the server would be on record, so the body is one that held back or pushed the
        // prediction, and lies on the side that it fell short of. Or it held back the server's
        // entity.
        const Step& onset = trace.steps[trace.onset.first];
        if (trace.onset.traced && trace.serverRecorded(RecordKind::Influence)) {
            const auto actual = placeOf(onset.server->values);
            const auto predicted = placeOf(onset.predicted);
            error_ = actual && predicted ? *actual - *predicted : Position();
        }
    }

    std::optional<Neighbour> nearest() && {
        measureLastNudge();
        lookOnServer();
        // The client's own records may have it farther off its path than that.
        if (const PredictedState* prediction =
                nearest_ ? nullptr : trace_.steps[trace_.onset.first].prediction) {
            lookIn(*prediction);
            const MatchTime time = facts_.onClient(prediction->time);
            if (const auto frame = facts_.last<Frame>(facts_.own, TimeRange{time - 1s, time})) {
                lookIn(*frame);
            }
        }
        return nearest_;
    }

private:
    /// Of one of the entity's own rows, with its parent held still.
    [[nodiscard]] std::optional<Position> placeOf(std::span<const Value> row) const {
        const auto pose = row.empty() ? std::nullopt
                                      : facts_.states.pose(trace_.correction.kind, row, from_.tick);
        return pose ? std::optional(pose->position) : std::nullopt;
    }

    /// A small push that the server has just recorded shows at what distance two bodies touch.
    void measureLastNudge() {
        const EntityId self = trace_.correction.entity;
        const TickRange lately{to_.tick - facts_.ticksIn(kBodySize), to_.tick};
        for (const Influence& each : trace_.influences) {
            if (!lately.contains(each.tick) ||
                !(each.distance > 0 && each.distance < guessedContact_)) {
                continue;
            }
            const auto own = facts_.states.position(self, each.tick);
            const auto other = facts_.states.position(each.source, each.tick);
            // From over twice the guess, it was a shot.
            if (own && other && distance(*own, *other) < 2 * guessedContact_) {
                nudger_ = each.source;
                nudgedAt_ = distance(*own, *other);
            }
        }
    }

    /// What it rides on, and what rides on it, is not in its way.
    [[nodiscard]] bool isObstacle(const EntityView& other) const {
        const EntityId self = trace_.correction.entity;
        return other.row->id != self && other.row->id != parent_ &&
               (other.row->kind == trace_.correction.kind || facts_.model.isPlayer(other.row->id) ||
                reachOf(bodyOf(facts_.match, other.row->kind, other.values)) > 0) &&
               parentOf(facts_.match, other) != self;
    }

    /// The client met the other body where it drew it, or where it guessed it to be.
    void lookOnServer() {
        const Micros unseen = facts_.roundTrip() + kUsualInterpolation;
        const Tick oldest = from_.tick - facts_.ticksIn(unseen);
        const double farthest =
            distance(start_.position, end_) + reachOf(body_) + speed_ * (4 * toSeconds(unseen) + 1);
        for (const Tick tick : {to_.tick, oldest}) {
            for (const EntityView& other : facts_.states.at(tick).sorted) {
                const auto place =
                    isObstacle(other) ? facts_.states.position(other.row->id, tick) : std::nullopt;
                const bool inRange =
                    place &&
                    distance(*place, start_.position) <=
                        farthest + reachOf(bodyOf(facts_.match, other.row->kind, other.values));
                for (Tick then = oldest; inRange && then <= to_.tick; ++then) {
                    if (const EntityView* was = facts_.states.find(other.row->id, then)) {
                        consider(*was, then, then >= from_.tick);
                    }
                }
            }
        }
    }

    template <class Batch>
    void lookIn(const Batch& batch) {
        facts_.match.rows().forEach(batch, [&](EntityView other) {
            if (isObstacle(other)) {
                consider(other, from_.tick, false);
            }
        });
    }

    /// The farthest apart that the two can touch, along the line between them.
    [[nodiscard]] double contactWith(const EntityView& other, Rotation turned, Position way) const {
        const Shape body = bodyOf(facts_.match, other.row->kind, other.values);
        if (body.type == ShapeType::None || body_.type == ShapeType::None) {
            return other.row->id == nudger_ ? std::max(guessedContact_, nudgedAt_)
                                            : guessedContact_;
        }
        const Axis up = facts_.match.description().map.up;
        const Position along = lengthOf(way) > 0 ? way * (1 / lengthOf(way)) : Position{1, 0, 0};
        return dot(farthestPoint(body_, up, start_.rotation.value_or(Rotation()), along) -
                       farthestPoint(body, up, turned, along * -1),
                   along);
    }

    void consider(const EntityView& other, Tick tick, bool onServer) {
        const bool ridesAlong = parent_ != kNoEntity && parentOf(facts_.match, other) == parent_;
        const auto pose =
            facts_.states.pose(other.row->kind, other.values, ridesAlong ? from_.tick : tick);
        if (!pose) {
            return;
        }
        const double guessed = speed_ * toSeconds(facts_.roundTrip()) / 2;
        for (const Position own : {start_.position, end_}) {
            const Position way = pose->position - own;
            const double apart = lengthOf(way);
            const double contact = contactWith(other, pose->rotation.value_or(Rotation()), way);
            const double ahead = shareAlong({}, error_, way) * lengthOf(error_);
            const bool inTheWay = lengthOf(error_) == 0 || 2 * apart < contact ||
                                  (onServer ? std::abs(ahead) : ahead) > kBumpCosine * apart;
            if (inTheWay && apart <= contact + guessed + facts_.positionSlack(other.row->kind) &&
                (!nearest_ || apart < nearest_->distance)) {
                nearest_ = {{other.row->id, other.row->kind}, apart, contact};
            }
        }
    }

    const ErrorTrace& trace_;
    const Facts& facts_;
    const Step& from_;
    const Step& to_;
    EntityId parent_;
    Shape body_;
    Pose start_;
    Position end_;
    double speed_;
    double guessedContact_;
    EntityId nudger_ = kNoEntity;
    double nudgedAt_ = 0;
    Position error_;
    std::optional<Neighbour> nearest_;
};

} // namespace

std::optional<Neighbour> neighbourOf(const ErrorTrace& trace) {
    const Step& from = trace.steps[trace.onset.first - 1];
    const auto start =
        from.server != nullptr && trace.correction.magnitude > 0
            ? trace.facts.states.pose(trace.correction.kind, from.server->values, from.tick)
            : std::nullopt;
    return start ? NeighbourSearch(trace, *start).nearest() : std::nullopt;
}

} // namespace syncscope::recorder::diagnosis
