// authority-conflict: an older state overwrites a newer one. The server's state leaps and then
// leaps back, or an owner goes back to the server's copy of its own pose.

#include "diagnosis/rules/rule.hpp"

namespace syncscope::recorder::diagnosis {
namespace {

struct Leap {
    EntityName who;
    Tick tick;
    Position from;
    Position to;
    bool flagged = false;
};

/// Whether a move may only make up for the ticks in which the entity stood still, as when its
/// owner's packets were held up and then came together.
bool catchesUp(const Facts& facts, EntityId entity, TickRange before, double length) {
    double still = 1;
    for (Tick tick = before.first; tick <= before.last; ++tick) {
        const auto place = facts.states.position(entity, tick);
        still += place && place == facts.states.position(entity, tick - 1) ? 1 : 0;
    }
    return length <= kReachMargin * facts.model.usualSpeed() * toSeconds(facts.spanOf(still));
}

/// The first tick of the standstill that the entity was in just before a tick.
Tick stillSince(const Facts& facts, EntityId entity, Tick tick) {
    const auto place = facts.states.position(entity, tick - 1);
    Tick first = tick;
    while (tick - first < facts.ticksIn(kHorizon) &&
           facts.states.position(entity, first - 2) == place) {
        first = first - 1;
    }
    return first;
}

/// Whether the server had the entity at just that place in one of those ticks.
bool wasAt(const Facts& facts, EntityName who, Position place, TickRange ticks) {
    const double slack = facts.positionSlack(who.kind, Viewer::Owner);
    for (Tick tick = ticks.first; tick <= ticks.last; ++tick) {
        const auto then = facts.states.position(who.entity, tick);
        if (then && distance(*then, place) <= slack) {
            return true;
        }
    }
    return false;
}

/// The tick in which the entity is put back, with nothing on record to account for it.
std::optional<Tick> returnOf(const Facts& facts, const Leap& leap) {
    const EntityId entity = leap.who.entity;
    const double length = distance(leap.from, leap.to);
    for (Tick tick = leap.tick + 1; tick <= leap.tick + facts.ticksIn(kLongestOverwrite); ++tick) {
        const auto from = facts.states.position(entity, tick - 1);
        const auto to = facts.states.position(entity, tick);
        if (!from || !to || facts.states.jumps(entity, tick) ||
            facts.states.changesParent(entity, tick)) {
            return std::nullopt;
        }
        if (distance(*from, *to) > length / 2) {
            // Commands that an outage held up run in one tick, and may take it anywhere.
            std::size_t ran = 0;
            facts.match.forEach<IntentApplied>(
                *facts.server, TickRange{tick, tick}, [&](const IntentApplied& each) {
                    ran += each.client == facts.model.ownerOf(entity) ? 1 : 0;
                });
            if (!facts.model.inputs.carryPosition() && ran > kLeastSamples) {
                return std::nullopt;
            }
            const bool stated = std::ranges::any_of(
                facts.influencesOn(entity, TickRange{tick, tick}),
                [&](const Influence& each) { return each.distance > length / 2; });
            if (stated || distance(*to, leap.from) >= length / 3) {
                return std::nullopt;
            }
            // A place nearby may be an old pose that was in flight, unless one can walk there.
            const TickRange before{leap.tick - facts.ticksIn(kLongestOverwrite), leap.tick - 1};
            // An outage may have begun before the leap.
            const TickRange held{stillSince(facts, entity, leap.tick), tick - 1};
            const bool walked = catchesUp(facts, entity, held, distance(*from, *to)) ||
                                (!leap.flagged && catchesUp(facts, entity, before, length));
            return !walked || wasAt(facts, leap.who, *to, before) ? std::optional(tick)
                                                                  : std::nullopt;
        }
    }
    return std::nullopt;
}

void checkLeap(const Facts& facts, const Leap& leap, Occurrences& found) {
    const EntityId entity = leap.who.entity;
    const double length = distance(leap.from, leap.to);
    // What is that fast anyway, such as a bullet, may simply bounce.
    if (facts.states.longestStep(entity, {leap.tick - 2, leap.tick - 1}) > length / 3) {
        return;
    }
    const auto back = returnOf(facts, leap);
    if (!back) {
        return;
    }
    const Micros after = facts.spanOf({leap.tick, *back});
    const Held<ServerState>& state = facts.states.at(leap.tick).state;
    found.push_back(
        {.cause = Cause::AuthorityConflict,
         .certainty = leap.flagged ? Certainty::Firm : Certainty::Clear,
         .ticks = {leap.tick, *back},
         .time = facts.onServer(state->time),
         .entity = entity,
         .size = length,
         .unit = facts.lengthUnit(),
         .impact = 5,
         .text = say("{} {} {} on the server, and {} later was back where it had been, as if an "
                     "older state had overwritten the move.",
                     leap.who, leap.flagged ? "was teleported" : "leapt", Length{length}, after),
         .evidence = {facts.cite(facts.server, *state,
                                 say("tick {} moves it away", leap.tick.value)),
                      facts.cite(facts.server, *facts.states.at(*back).state,
                                 say("tick {} puts it back, and marks no teleport", back->value))},
         .at = *back,
         .doubt = leap.flagged || facts.serverRecorded(RecordKind::Influence, {leap.tick, *back})
                      ? ""
                      : "The game may mean both moves. A teleport flag or an influence record on "
                        "each would settle it.",
         .client = facts.model.ownerOf(entity)});
}

void findOverwrittenMoves(const Facts& facts, Occurrences& found) {
    const RowReader& rows = facts.match.rows();
    const double least = facts.model.usualSpeed() * toSeconds(std::max(kLeap, 3 * facts.spanOf(1)));
    for (const ServerState& state : facts.read<ServerState>(facts.server, facts.window)) {
        const ServerStateIndex::World& before = facts.states.at(state.tick - 1);
        if (least == 0 || !before.state || !facts.judgesOnServer(state.time)) {
            continue;
        }
        rows.forEach(state, [&](EntityView now) {
            const auto to = rows.position(now);
            const EntityView* then = to ? before.find(now.row->id) : nullptr;
            const auto from = then != nullptr ? rows.position(*then) : std::nullopt;
            // What its parent carries it is that parent's leap, and getting on or off is none.
            const EntityId id = now.row->id;
            if (!from || *from == *to || !(distance(*from, *to) > least) ||
                facts.states.changesParent(id, state.tick)) {
                return;
            }
            const auto start = facts.states.position(id, state.tick - 1);
            const auto end = facts.states.position(id, state.tick);
            if (start && end) {
                checkLeap(facts,
                          {{id, now.row->kind},
                           state.tick,
                           *start,
                           *end,
                           (now.row->flags & kJumpFlags) != 0},
                          found);
            }
        });
    }
}

/// Where a client had the entity that it moves itself.
struct OwnPose {
    const PredictedState* record = nullptr;
    Position place;
};

/// Whether the owner went on from the pose in `received` instead of from its latest, though that
/// pose was only an earlier one of its own, and the server had nothing against the latest.
void checkEcho(const Facts& facts, EntityName who, const ReceivedState& received,
               std::span<const OwnPose> before, const OwnPose& next, Occurrences& found) {
    const auto row = facts.match.rows().find(received, who.entity);
    const auto copy = row ? facts.match.rows().position(*row) : std::nullopt;
    if (!copy || (row->row->flags & kJumpFlags) != 0 || parentOf(facts.match, *row) != kNoEntity) {
        return;
    }
    const OwnPose& last = before.back();
    const double slack = facts.positionSlack(who.kind, Viewer::Owner);
    const double back = distance(last.place, next.place);
    const double walk = facts.model.usualSpeed() * toSeconds(next.record->time - last.record->time);
    if (!(back > kReachMargin * walk + 2 * slack && distance(next.place, *copy) < back / 2)) {
        return;
    }
    const OwnPose* old =
        lastOf(before, [&](const OwnPose& each) { return distance(each.place, *copy) <= slack; });
    const TickRange later{received.tick + 1, received.tick + facts.ticksIn(kLongestOverwrite)};
    // What is fast anyway may simply pass through an earlier place.
    if (old == nullptr || distance(before[before.size() - 2].place, last.place) > back / 2 ||
        !wasAt(facts, who, last.place, later)) {
        return;
    }
    found.push_back(
        {.cause = Cause::AuthorityConflict,
         .certainty = Certainty::Likely,
         .ticks = {received.tick, facts.tickAt(facts.onClient(next.record->time))},
         .time = facts.onClient(received.time),
         .entity = who.entity,
         .size = back,
         .unit = facts.lengthUnit(),
         .impact = 5,
         .text = say("the client set {} back by {} to the server's copy, which was "
                     "its own pose of {} before. The server had not refused the newer one.",
                     who, Length{back}, received.time - old->record->time),
         .evidence = {facts.cite(facts.own, *old->record, "the client has the pose"),
                      facts.cite(
                          facts.own, received,
                          say("the snapshot of tick {} brings it back", received.tick.value)),
                      facts.cite(facts.own, *next.record, "the client goes on from there")},
         .doubt = facts.model.inputs.carryPosition()
                      ? ""
                      : "If the server moves the player, a replay is missing instead. Declaring "
                        "netcode.movement would settle it.",
         .advice = "Do not apply the server's copy of a pose to its owner, unless the server "
                   "itself moved the entity."});
}

void findEchoes(const Facts& facts, Occurrences& found) {
    // A claimed row may be the client's word, or only a prediction for the server to check.
    const bool mayOwn = !facts.supplies(facts.own, RecordKind::Reconcile) &&
                        !facts.first<Reconcile>(facts.own, facts.window) &&
                        facts.first<Intent>(facts.server, facts.window, [](const Intent& each) {
                            return !each.claimed.empty();
                        });
    if (!facts.server || (!facts.model.inputs.carryPosition() && !mayOwn)) {
        return;
    }
    const RowReader& rows = facts.match.rows();
    const auto predicted = facts.read<PredictedState>(facts.own, facts.around(kLongestOverwrite));
    const auto received = facts.read<ReceivedState>(facts.own, facts.around(1s));
    for (const EntityId entity : facts.self.driven) {
        std::vector<OwnPose> poses;
        for (const PredictedState& each : predicted) {
            const auto row = each.replay ? std::nullopt : rows.find(each, entity);
            const auto place = row ? rows.position(*row) : std::nullopt;
            if (!place) {
                continue;
            }
            if (parentOf(facts.match, *row) != kNoEntity) {
                poses.clear();
                continue;
            }
            const auto after =
                std::ranges::lower_bound(received, each.order, {}, &ReceivedState::order);
            if (poses.size() >= 2 && facts.judgesOnClient(each.time) && after != received.begin() &&
                (*(after - 1)).order > poses.back().record->order) {
                checkEcho(facts, {entity, row->row->kind}, *(after - 1), poses, {&each, *place},
                          found);
            }
            poses.push_back({&each, *place});
        }
    }
}

} // namespace

Rule authorityConflictRule() {
    using enum Cause;
    return {.cause = AuthorityConflict,
            .name = "authority-conflict",
            .causeClass = CauseClass::Bug,
            .fix = "Give the entity one writer at a time. Count the server's moves, and refuse any "
                   "state that a client made before it knew of the last.",
            .needs = {{SideRole::Server, RecordKind::ServerState}},
            .leadsTo = {CorrectionSkipped, RulesDiverge, TeleportBlended, Unexplained},
            .scanServer = findOverwrittenMoves,
            .scan = findEchoes};
}

} // namespace syncscope::recorder::diagnosis
