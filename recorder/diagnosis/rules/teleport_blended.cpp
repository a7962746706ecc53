// teleport-blended: the screen showed an entity on its way between the two ends of a jump.

#include "diagnosis/rules/rule.hpp"

#include <syncscope/recorder/analysis/server_path.hpp>

namespace syncscope::recorder::diagnosis {
namespace {

/// Whether the server's states of these ticks are all on record.
bool hasAllStates(const Facts& facts, TickRange ticks) {
    if (facts.supplies(facts.server, RecordKind::ServerState)) {
        return facts.serverRecorded(RecordKind::ServerState, ticks);
    }
    // A render time can be anything, so only so many are read.
    bool all = facts.spanOf(ticks) <= kHorizon;
    for (Tick tick = ticks.first; all && tick <= ticks.last; ++tick) {
        all = facts.states.at(tick).state != nullptr;
    }
    return all;
}

/// How far along the jump a frame shows the entity, if that is nowhere near its true path. The
/// screen may still hold its sample of `lastSeen`.
std::optional<double> blendOf(const Facts& facts, const Jump& jump, Tick lastSeen,
                              const Frame& frame, double clearance) {
    const auto shown = facts.match.rows().find(frame, jump.entity);
    const auto point = shown ? worldPosition(facts.match, frame, *shown) : std::nullopt;
    if (!point || shown->row->mode == DisplayMode::Extrapolated ||
        shown->row->mode == DisplayMode::Predicted ||
        frame.bufferDepth.value_or(Micros()) < Micros(0)) {
        return std::nullopt;
    }
    const double share = shareAlong(jump.from, jump.to, *point);
    const double length = distance(jump.from, jump.to);
    if (!(share > 0.1 && share < 0.9) ||
        distance(between(jump.from, jump.to, share), *point) > length / 4) {
        return std::nullopt;
    }

    // The entity may have gone there by itself, at any time that the frame can be showing.
    const Tick now = std::max(jump.tick, facts.tickAt(facts.onClient(frame.time)));
    const Tick earliest =
        std::min(lastSeen, frame.renderTick ? wholeTick(*frame.renderTick) : now) -
        facts.ticksIn(500ms);
    if (!hasAllStates(facts, {earliest, now})) {
        return std::nullopt;
    }
    const auto offPath =
        facts.states.distanceToPath(jump.entity, static_cast<double>(earliest.value),
                                    static_cast<double>(now.value + facts.ticksIn(300ms)), *point);
    return offPath > std::max(length / 10, clearance) ? std::optional(share) : std::nullopt;
}

/// `batches` is the window through which the client's views and frames are read.
void checkJump(const Facts& facts, const AnalysisWindow& batches, const Jump& jump,
               Occurrences& found) {
    const std::int64_t near = facts.ticksIn(300ms);
    const double clearance =
        3 * facts.states.longestStep(jump.entity, {jump.tick - near, jump.tick + near}) +
        facts.positionSlack(jump.kind);
    if (distance(jump.from, jump.to) < 2 * clearance) {
        return;
    }
    // Only a client that saw both ends, and saw them close together, can blend between them.
    const auto sees = [&](bool later) {
        return [&, later](const ReceivedState& view) {
            const auto row = facts.match.rows().find(view, jump.entity);
            return row && (view.tick - row->row->age >= jump.tick) == later;
        };
    };
    const std::int64_t second = facts.ticksIn(1s);
    const auto before = batches.last<ReceivedState>(
        facts.own, TickRange{jump.tick - second, jump.tick - 1}, sees(false));

    const auto after = batches.first<ReceivedState>(
        facts.own, TickRange{jump.tick, jump.tick + second}, sees(true));
    const MatchTime happened = facts.match.timeOfTick(jump.tick);
    const MatchTime known = after ? facts.onClient(after->time) : happened;
    const auto passed = static_cast<double>((after ? after->tick : jump.tick + near).value + 1);
    // Otherwise the client may have had views that it did not record.
    const bool hasAllViews = facts.supplies(facts.own, RecordKind::ReceivedState);
    // News that comes in a burst after an outage moves everything at once.
    if ((hasAllViews && (!before || !after)) || known - happened > 1s) {
        return;
    }

    // After an outage the screen goes on showing the sample from before it for a while.
    const auto shown = batches.last<ReceivedState>(
        facts.own, TimeRange{known - kHorizon, known - 300ms}, sees(false));
    const auto sampleOf = [&](const Held<ReceivedState>& view) {
        return view ? view->tick - facts.match.rows().find(*view, jump.entity)->row->age
                    : jump.tick;
    };
    const Tick lastSeen = std::min(sampleOf(before), sampleOf(shown));
    std::optional<double> share;
    const auto frame = batches.first<Frame>(
        facts.own, TimeRange{hasAllViews ? known : happened, known + 700ms},
        [&](const Frame& each) {
            const bool over = each.renderTick > passed;
            share = over ? std::nullopt : blendOf(facts, jump, lastSeen, each, clearance);
            return over || share;
        });
    if (!share) {
        return;
    }
    const double length = distance(jump.from, jump.to);
    const Sentence what =
        say("{} {} {}", EntityName{jump.entity, jump.kind},
            jump.newLife ? "began a new life, away by" : "teleported", Length{length});
    found.push_back(
        {.cause = Cause::TeleportBlended,
         .ticks = {jump.tick, jump.tick},
         .time = facts.onClient(frame->time),
         .entity = jump.entity,
         .size = length,
         .unit = facts.lengthUnit(),
         .impact = 2,
         .text = say("{}, and the screen showed it {:.0f}% of the way there, where it never was.",
                     what, 100 * *share),
         .evidence = {
             facts.cite(facts.server, *facts.states.at(jump.tick).state, what),
             facts.cite(facts.own, *frame,
                        say("it is shown {} from the jump's start", Length{*share * length}))}});
}

void findBlendedTeleports(const Facts& facts, Occurrences& found) {
    if (!facts.own) {
        return;
    }
    std::vector<Jump> jumps;
    for (const ServerState& state : facts.read<ServerState>(facts.server, facts.window)) {
        for (const Jump& jump : facts.states.jumpsAt(state.tick)) {
            // The player's own entity fades across a correction by design.
            if (!facts.self.predicts || !facts.self.lists(jump.entity)) {
                jumps.push_back(jump);
            }
        }
    }
    // For more jumps, reading all entities once is quicker. A child's place needs its parents'
    // rows.
    constexpr std::size_t kMostFocusedJumps = 16;
    const bool focuses = jumps.size() <= kMostFocusedJumps && !facts.states.hasParents();
    const AnalysisWindow& whole = facts;
    for (const Jump& jump : jumps) {
        checkJump(facts, focuses ? whole.focusedOn(jump.entity) : whole, jump, found);
    }
}

} // namespace

Rule teleportBlendedRule() {
    using enum Cause;
    return {
        .cause = TeleportBlended,
        .name = "teleport-blended",
        .causeClass = CauseClass::Bug,
        .fix =
            "Send a teleport or life counter, and never blend between samples in which it differs.",
        .needs = {{SideRole::Client, RecordKind::Frame},
                  {SideRole::Server, RecordKind::ServerState}},
        .scan = findBlendedTeleports};
}

} // namespace syncscope::recorder::diagnosis
