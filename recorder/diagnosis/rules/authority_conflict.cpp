// authority-conflict: the server's own state leaps, and then leaps back to where it was.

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

/// The tick in which the entity is put back, with nothing on record to account for it.
std::optional<Tick> returnOf(const Facts& facts, const Leap& leap) {
    const EntityId entity = leap.who.entity;
    const double length = distance(leap.from, leap.to);
    for (Tick tick = leap.tick + 1; tick <= leap.tick + facts.ticksIn(kLongestOverwrite); ++tick) {
        const auto from = facts.states.position(entity, tick - 1);
        const auto to = facts.states.position(entity, tick);
        if (!from || !to || (facts.states.find(entity, tick)->row->flags & kJumpFlags) != 0) {
            return std::nullopt;
        }
        if (distance(*from, *to) > length / 2) {
            const bool stated = std::ranges::any_of(
                facts.influencesOn(entity, TickRange{tick, tick}),
                [&](const Influence& each) { return each.distance > length / 2; });
            return !stated && distance(*to, leap.from) < length / 3 ? std::optional(tick)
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
            if (from && *from != *to && distance(*from, *to) > least) {
                checkLeap(facts,
                          {{now.row->id, now.row->kind},
                           state.tick,
                           *from,
                           *to,
                           (now.row->flags & kJumpFlags) != 0},
                          found);
            }
        });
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
            .scanServer = findOverwrittenMoves};
}

} // namespace syncscope::recorder::diagnosis
