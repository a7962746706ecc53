// server-effect: a stun, push or respawn that the client could not know of yet.

#include "analysis/causes/course.hpp"

namespace syncscope::recorder::causes {
namespace {

bool isPlace(const Field& field) {
    return field.role >= Role::PositionX && field.role <= Role::PositionZ;
}

/// An influence that lists no field may have changed any.
bool touches(const Influence& influence, const Slot& slot) {
    return influence.fields.empty() || std::ranges::count(influence.fields, slot.fieldIndex) > 0 ||
           (isPlace(slot.field) && influence.distance > 0);
}

/// Whether it changed a field that a step may read, other than the position. Health matters to a
/// step only when it runs out or returns.
bool steers(const Course& course, const Influence& influence, bool predicted) {
    const EntityView* before = course.inquiry.worlds.find(influence.entity, influence.tick - 1);
    const EntityView* after = course.inquiry.worlds.find(influence.entity, influence.tick);
    const auto alive = [&](const EntityView* entity) {
        return entity != nullptr && course.inquiry.match.rows().number(
                                        entity->row->kind, entity->values, Role::Health) > 0;
    };
    return std::ranges::any_of(course.slots, [&](const Slot& slot) {
        const Field& field = slot.field;
        const bool inert = isPlace(field) || field.role == Role::MaxHealth ||
                           (field.role == Role::Health && alive(before) && alive(after));
        return field.predicted == predicted && !inert && touches(influence, slot);
    });
}

Occurrence effect(const Course& course, const Influence& influence) {
    const Inquiry& inquiry = course.inquiry;
    const std::vector<Field>& fields =
        inquiry.match.description().kinds[course.correction.kind].fields;
    std::string changed;
    for (const std::uint16_t field :
         influence.fields.first(std::min<std::size_t>(influence.fields.size(), 6))) {
        changed += field < fields.size() ? (changed.empty() ? "" : ", ") + fields[field].name : "";
    }
    std::string what = influence.distance > 0
                           ? "moved it " + inquiry.length(*influence.distance)
                           : "changed its " + (changed.empty() ? "state" : changed);
    if (!influence.reason.empty()) {
        what += fmt::format(" ({})", influence.reason);
    }
    return {.cause = Cause::ServerEffect,
            .text = fmt::format("The server {}, which the client could not know of yet.", what),
            .evidence = {inquiry.cite(inquiry.server, influence,
                                      fmt::format("tick {} {}", influence.tick.value, what))}};
}

Suspect suspectOf(const Course& course, std::size_t step, const Influence& influence) {
    // What an entity does to itself as a late intent comes in is that intent's action.
    for (const IntentApplied* applied : course.steps[step].applied) {
        if (influence.source == influence.entity && applied->source == IntentSource::Late &&
            applied->sequence) {
            return suspectLateAction(course, step, *applied, influence.distance.value_or(0));
        }
    }
    const bool moves = std::ranges::any_of(course.slots, [&](const Slot& slot) {
        return isPlace(slot.field) && touches(influence, slot);
    });
    const double unstated = moves ? course.serverMove(step) + course.predictedMove(step) : 0;
    return {.step = step,
            .reach = influence.distance.value_or(unstated),
            .ownPace = steers(course, influence, true) || steers(course, influence, false),
            .tell = [&course, &influence] { return effect(course, influence); }};
}

} // namespace

void suspectEffects(const Course& course, std::size_t step, bool traced,
                    std::vector<Suspect>& suspects) {
    const Step& now = course.steps[step];
    const std::size_t before = suspects.size();
    for (const Influence* influence : now.influences) {
        bool shows = false;
        for (std::size_t slot = 0; slot < course.slots.size() && !shows; ++slot) {
            shows = course.slots[slot].field.predicted && touches(*influence, course.slots[slot]) &&
                    (!traced || course.changes(step, slot));
        }
        // One that stops a move changes the position without naming it.
        if (shows || (steers(course, *influence, true) && (!traced || course.leaps(step))) ||
            (!traced && steers(course, *influence, false))) {
            suspects.push_back(suspectOf(course, step, *influence));
        }
    }
    const bool jumped =
        now.server != nullptr && (now.server->row->flags & kJumpFlags & ~now.predictedFlags) != 0;
    const bool foreseen = traced && course.predictedMove(step) > course.serverMove(step) / 2;
    if (jumped && !foreseen && suspects.size() == before) {
        suspects.push_back({.step = step,
                            .reach = course.serverMove(step),
                            .ownPace = true,
                            .tell = [&course, &now] {
                                const Inquiry& inquiry = course.inquiry;
                                return Occurrence{
                                    .cause = Cause::ServerEffect,
                                    .text = "The server teleported or respawned it, which the "
                                            "client could not know of yet.",
                                    .evidence = {inquiry.cite(
                                        inquiry.server, *inquiry.worlds.at(now.tick).state,
                                        fmt::format("tick {} marks a jump", now.tick.value))}};
                            }});
    }
}

void suspectHiddenEffects(const Course& course, std::size_t step, std::vector<Suspect>& suspects) {
    const Step& now = course.steps[step];
    // The client knew of all up to the newest snapshot that it had when it predicted this step.
    const std::uint64_t predicted =
        now.prediction != nullptr ? now.prediction->order : course.correction.order;
    const Reconcile* known = lastOf(course.reconciles, [&](const Reconcile& each) {
        return each.order < predicted && each.epoch == course.correction.epoch;
    });
    const Influence* unknown = lastOf(course.influences, [&](const Influence& each) {
        return each.entity == course.correction.entity && each.tick <= now.tick &&
               (known == nullptr || each.tick > known->tick) && steers(course, each, false);
    });
    if (unknown != nullptr) {
        suspects.push_back({.step = step, .ownPace = true, .tell = [&course, unknown] {
                                return effect(course, *unknown);
                            }});
    }
}

} // namespace syncscope::recorder::causes
