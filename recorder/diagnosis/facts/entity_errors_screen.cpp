// The presentation error, which is held against the client's own snapshots or predictions.

#include "diagnosis/facts/entity_errors.hpp"

#include "diagnosis/facts/presentation_errors.hpp"

namespace syncscope::recorder::diagnosis {
namespace {

/// Where the client's data put an entity, and how far a sound screen may be from there.
struct DuePlace {
    Position place;
    double leeway = 0;
    std::optional<double> tick{};
};

/// Of each input, the prediction that stood at the frame; oldest input first.
std::vector<Sample> standingPredictions(const Facts& facts, const Showing& showing) {
    const Sample& newest = showing.samples.back();
    const double oldest = newest.tick - static_cast<double>(facts.ticksIn(kEasingLag));
    const auto keyOf = [](const Sample& each) {
        return each.prediction->intent.value_or(IntentSeq{each.prediction->tick.value});
    };
    std::vector<Sample> samples;
    for (const Sample& each : showing.samples | std::views::reverse) {
        if (each.tick >= oldest && each.prediction->epoch == newest.prediction->epoch) {
            samples.push_back(each);
        }
    }
    std::ranges::stable_sort(samples, {}, keyOf);
    const auto superseded = std::ranges::unique(samples, {}, keyOf);
    samples.erase(superseded.begin(), superseded.end());
    if (const auto tick = showing.frame->predictedTick) {
        // A prediction's tick may be a guess, so it narrows the path and does not fix the place.
        const auto isFar = [&](const Sample& each) { return std::abs(each.tick - *tick) >= 2; };
        if (std::ranges::count_if(samples, std::not_fn(isFar)) >= 2) {
            std::erase_if(samples, isFar);
        }
    }
    return samples;
}

/// The nearest point of the way through the samples, which may go on by two more steps.
std::optional<DuePlace> nearestOnWay(const Facts& facts, const Showing& showing,
                                     std::span<const Sample> samples, Position shown) {
    const RowReader& rows = facts.match.rows();
    std::optional<DuePlace> nearest;
    std::optional<Position> before;
    double length = 0;
    for (const Sample& each : samples) {
        const auto to = each.parent == showing.parent ? rows.position(each.row) : std::nullopt;
        if (const auto from = std::exchange(before, to); to) {
            const Position start = each.row.row->flags == 0 ? from.value_or(*to) : *to;
            length += distance(start, *to);
            const double most = &each == &samples.back() ? 3 : 1;
            const Position place =
                between(start, *to, std::clamp(shareAlong(start, *to, shown), 0.0, most));
            if (!nearest || distance(place, shown) < distance(nearest->place, shown)) {
                nearest = DuePlace{place};
            }
        }
    }
    if (nearest && !showing.predicted) {
        nearest->leeway = kCutCorner * length;
    }
    return nearest;
}

/// What lies still and is no player may be animated on the spot, as a pick-up that bobs is.
bool mayBeAnimated(const Facts& facts, const Showing& showing) {
    const RowReader& rows = facts.match.rows();
    const auto newest = rows.position(showing.samples.back().row);
    return !facts.self.lists(showing.shown.row->id) &&
           facts.model.usualSpeed(showing.shown.row->kind) == 0 &&
           std::ranges::all_of(showing.samples, [&](const Sample& each) {
               return rows.position(each.row) == newest;
           });
}

std::optional<DuePlace> placeAtRenderTime(const Facts& facts, const Showing& showing,
                                          std::size_t after, Position shown) {
    const RowReader& rows = facts.match.rows();
    const Sample& from = showing.samples[after - 1];
    const Sample& to = showing.samples[after];
    const auto start = rows.position(from.row);
    const auto end = rows.position(to.row);
    if (!start || !end || from.parent != showing.parent || to.parent != showing.parent) {
        return std::nullopt;
    }
    const double tick = *showing.frame->renderTick;
    const auto earlier = after >= 2 && from.row.row->flags == 0
                             ? rows.position(showing.samples[after - 2].row)
                             : std::nullopt;
    const double stepBefore = earlier ? distance(*earlier, *start) : 0;
    if ((to.row.row->flags & kJumpFlags) != 0) {
        return DuePlace{distance(shown, *start) < distance(shown, *end) ? *start : *end, stepBefore,
                        tick};
    }
    DuePlace due{between(*start, *end, (tick - from.tick) / (to.tick - from.tick)),
                 kBeyondAnyCurve * std::max(distance(*start, *end), stepBefore), tick};
    // A game may know of a teleport that its records do not mark.
    const double leap = facts.model.usualSpeed() * toSeconds(kLeap);
    for (const Position place : {*start, *end}) {
        if (leap > 0 && distance(*start, *end) > leap &&
            distance(shown, place) < distance(shown, due.place)) {
            due.place = place;
        }
    }
    return due;
}

void addShownPosition(const Facts& facts, const Showing& showing, const DuePlace& due,
                      EntityError& error) {
    const double allowed =
        facts.positionSlack(error.kind) +
        std::max(due.leeway, facts.model.usualSpeed() * toSeconds(kNoticedOffset));
    for (std::size_t slot = 0; slot < showing.shown.values.size(); ++slot) {
        const Field& field = facts.fieldOf({error.kind, slot});
        const double coordinate = field.role == Role::PositionX   ? due.place.x
                                  : field.role == Role::PositionY ? due.place.y
                                                                  : due.place.z;
        if (isPosition(field) && std::abs(coordinate) < 1e18) {
            const Value expected =
                field.isReal() ? Value::real(coordinate) : Value::integer(std::llround(coordinate));
            addFieldError(facts, error, slot, showing.shown.values[slot], expected,
                          allowed + floatDrift(field, expected));
        }
    }
    error.tick = due.tick;
    error.distance = distance(*facts.match.rows().position(showing.shown), due.place);
    error.expectedPlace = showing.parent == kNoEntity ? std::optional(due.place) : std::nullopt;
}

/// A game may blend any other field, or hold it at any of the samples.
void addShownField(const Facts& facts, const Showing& showing, std::span<const Sample> samples,
                   std::size_t slot, EntityError& error) {
    const Field& field = facts.fieldOf({error.kind, slot});
    const Value shown = showing.shown.values[slot];
    // A frame may leave a field at 0.
    if (isPosition(field) || shown == Value() || isMissing(shown)) {
        return;
    }
    const bool blends = field.isReal() || field.type == FieldType::Integer;
    Value nearest = samples.back().row.values[slot];
    double outside = gapOf(field, nearest, shown);
    for (std::size_t index = 1; index < samples.size() && outside > 0; ++index) {
        const Value from = samples[index - 1].row.values[slot];
        nearest = gapOf(field, from, shown) < gapOf(field, nearest, shown) ? from : nearest;
        outside = std::min(outside,
                           blends ? outsideOf(field, from, samples[index].row.values[slot], shown)
                                  : gapOf(field, from, shown));
    }
    const double allowed = field.type == FieldType::Angle ? kOffArc * (field.max - field.min)
                                                          : shownSlack(field, nearest);
    if (outside > allowed) {
        addFieldError(facts, error, slot, shown, nearest, allowed);
    }
}

std::optional<EntityError> presentationErrorOf(const Facts& facts, const Showing& showing) {
    const EntityRow& row = *showing.shown.row;
    const auto renderTick = showing.predicted ? std::nullopt : showing.frame->renderTick;
    if (!drawnFromSamples(facts, showing) || row.mode == DisplayMode::Extrapolated ||
        (showing.predicted && row.mode == DisplayMode::Interpolated) ||
        (renderTick && *renderTick < showing.samples.front().tick)) {
        return std::nullopt;
    }
    const std::size_t after = showing.after;
    const std::vector<Sample> standing =
        showing.predicted ? standingPredictions(facts, showing) : std::vector<Sample>();
    const std::span<const Sample> samples =
        showing.predicted ? standing
        : after > 0       ? showing.samples.subspan(after - std::min<std::size_t>(after, 3))
                          : lately(showing, kEasingLag);
    if (std::ranges::any_of(samples,
                            [&](const Sample& each) { return each.row.row->kind != row.kind; })) {
        return std::nullopt;
    }
    EntityError error{.type = ErrorType::Presentation,
                      .entity = row.id,
                      .kind = row.kind,
                      .time = showing.time,
                      .tick = std::nullopt,
                      .against = showing.predicted ? Layer::Predicted : Layer::Received};
    if (const auto shown = facts.match.rows().position(showing.shown);
        shown && !mayBeAnimated(facts, showing)) {
        const bool timed =
            after > 0 && (row.mode == DisplayMode::Interpolated || row.mode == DisplayMode::None);
        if (const auto due = timed ? placeAtRenderTime(facts, showing, after, *shown)
                                   : nearestOnWay(facts, showing, samples, *shown)) {
            addShownPosition(facts, showing, *due, error);
        }
    }
    // The player's own view turns, and counts its ammunition, ahead of any step.
    for (std::size_t slot = 0; slot < showing.shown.values.size() && !facts.self.lists(row.id);
         ++slot) {
        addShownField(facts, showing, samples, slot, error);
    }
    std::ranges::sort(error.fields, {}, &FieldError::slot);
    return error;
}

} // namespace

void listPresentationErrors(const Facts& facts, Micros betweenFrames,
                            std::optional<std::uint64_t> order, const ErrorSink& sink) {
    const PresentationErrors screen(facts, {.back = 2 * kEasingLag,
                                            .betweenFrames = betweenFrames,
                                            .entity = sink.entity,
                                            .least = 1});
    for (const Showing& each : screen.showings) {
        if (const auto error = order.value_or(each.frame->order) == each.frame->order
                                   ? presentationErrorOf(facts, each)
                                   : std::nullopt) {
            sink.visit(*error);
        }
    }
}

} // namespace syncscope::recorder::diagnosis
