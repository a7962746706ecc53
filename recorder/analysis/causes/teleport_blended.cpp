// teleport-blended: the screen showed an entity on its way between the two ends of a jump.

#include "analysis/causes/detectors.hpp"

#include <syncscope/recorder/analysis/server_path.hpp>

namespace syncscope::recorder::causes {
namespace {

/// How far along the jump a frame shows the entity, if that is nowhere near its true path. The
/// screen may still hold its sample of `lastSeen`.
std::optional<double> blendOf(const Inquiry& inquiry, const Jump& jump, Tick lastSeen,
                              const Frame& frame, double clearance) {
    const auto shown = inquiry.match.rows().find(frame, jump.entity);
    const auto point = shown ? inquiry.match.rows().position(*shown) : std::nullopt;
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
    const Tick now = std::max(jump.tick, inquiry.tickAt(inquiry.onClient(frame.time)));
    const Tick earliest =
        std::min(lastSeen, frame.renderTick ? wholeTick(*frame.renderTick) : now) -
        inquiry.ticksIn(500ms);
    if (!inquiry.serverRecorded(RecordKind::ServerState, {earliest, now})) {
        return std::nullopt;
    }
    const auto offPath = inquiry.worlds.distanceToPath(
        jump.entity, static_cast<double>(earliest.value),
        static_cast<double>(now.value + inquiry.ticksIn(300ms)), *point);
    return offPath > std::max(length / 10, clearance) ? std::optional(share) : std::nullopt;
}

void checkJump(const Inquiry& inquiry, const Jump& jump, Ledger& ledger) {
    const std::int64_t near = inquiry.ticksIn(300ms);
    const double clearance =
        3 * inquiry.worlds.longestStep(jump.entity, {jump.tick - near, jump.tick + near}) +
        inquiry.positionSlack(jump.kind);
    if (distance(jump.from, jump.to) < 2 * clearance) {
        return;
    }
    // Only a client that saw both ends, and saw them close together, can blend between them.
    const auto sees = [&](bool later) {
        return [&, later](const ReceivedState& view) {
            const auto row = inquiry.match.rows().find(view, jump.entity);
            return row && (view.tick - row->row->age >= jump.tick) == later;
        };
    };
    Tick lastSeen = jump.tick;
    Held<ReceivedState> after;
    if (inquiry.match.side(*inquiry.own).info.supplies.has(RecordKind::ReceivedState)) {
        const std::int64_t second = inquiry.ticksIn(1s);
        const auto before = inquiry.match.last<ReceivedState>(
            *inquiry.own, TickRange{jump.tick - second, jump.tick - 1}, sees(false));
        after = before ? inquiry.match.first<ReceivedState>(
                             *inquiry.own, TickRange{jump.tick, jump.tick + second}, sees(true))
                       : nullptr;
        if (!after) {
            return;
        }
        lastSeen = before->tick - inquiry.match.rows().find(*before, jump.entity)->row->age;
    }
    const MatchTime known =
        after != nullptr ? inquiry.onClient(after->time) : inquiry.match.timeOfTick(jump.tick);
    const auto passed =
        static_cast<double>((after != nullptr ? after->tick : jump.tick + near).value + 1);
    // News that comes in a burst after an outage moves everything at once.
    if (known - inquiry.match.timeOfTick(jump.tick) > 1s) {
        return;
    }

    std::optional<double> share;
    const auto frame = inquiry.match.first<Frame>(
        *inquiry.own, TimeRange{known, known + 700ms}, [&](const Frame& each) {
            const bool over = each.renderTick > passed;
            share = over ? std::nullopt : blendOf(inquiry, jump, lastSeen, each, clearance);
            return over || share;
        });
    if (!share) {
        return;
    }
    const double length = distance(jump.from, jump.to);
    const std::string what = fmt::format("{} {} {}", inquiry.entityName(jump.entity, jump.kind),
                                         jump.newLife ? "began a new life, away by" : "teleported",
                                         inquiry.length(length));
    ledger.add(
        inquiry,
        {.cause = Cause::TeleportBlended,
         .ticks = {jump.tick, jump.tick},
         .time = inquiry.onClient(frame->time),
         .entity = jump.entity,
         .size = length,
         .unit = positionUnitOf(inquiry.match.description()),
         .impact = 2,
         .text = fmt::format(
             "{}, and the screen showed it {:.0f}% of the way there, where it never was.", what,
             100 * *share),
         .evidence = {inquiry.cite(inquiry.server, *inquiry.worlds.at(jump.tick).state, what),
                      inquiry.cite(inquiry.own, *frame,
                                   fmt::format("it is shown {} from the jump's start",
                                               inquiry.length(*share * length)))}});
}

} // namespace

void findBlendedTeleports(const Inquiry& inquiry, Ledger& ledger) {
    if (!inquiry.own) {
        return;
    }
    for (const ServerState& state : inquiry.read<ServerState>(inquiry.server, inquiry.window)) {
        for (const Jump& jump : inquiry.worlds.jumpsAt(state.tick)) {
            // The player's own entity fades across a correction by design.
            if (std::ranges::count(controlledBy(inquiry.match, inquiry.client,
                                                inquiry.onServer(state.time) + 500ms),
                                   jump.entity) == 0) {
                checkJump(inquiry, jump, ledger);
            }
        }
    }
}

} // namespace syncscope::recorder::causes
