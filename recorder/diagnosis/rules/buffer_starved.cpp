// buffer-starved: the render time passed the newest snapshot.

#include "analysis/stream_stalls.hpp"
#include "diagnosis/facts/traffic.hpp"
#include "diagnosis/rules/rule.hpp"
#include "diagnosis/rules/stall_head_of_line.hpp"

#include <syncscope/recorder/analysis/server_path.hpp>
#include <syncscope/recorder/internal/streams.hpp>

namespace syncscope::recorder::diagnosis {
namespace {

const Snapshot* newestBy(const Selection<Snapshot>& applied, const Frame& frame) {
    return lastOf(applied, [&](const Snapshot& each) {
        return each.order < frame.order && each.epoch == frame.epoch && isApplied(each);
    });
}

bool isStarved(const Facts& facts, const Selection<Snapshot>& applied, const Frame& frame) {
    if (frame.bufferDepth || !frame.renderTick) {
        return frame.bufferDepth && *frame.bufferDepth < Micros(0);
    }
    const Snapshot* newest = newestBy(applied, frame);
    return newest != nullptr &&
           *frame.renderTick > static_cast<double>(newest->tick.value) + 1e-6 &&
           facts.recorded(facts.own, RecordKind::Snapshot,
                          {facts.onClient(newest->time), facts.onClient(frame.time)});
}

/// Says whether sending, transit or the render clock left the client without its next snapshot.
Sentence blameFor(const Facts& facts, const Frame& frame, Occurrence& told) {
    std::vector<Citation>& evidence = told.evidence;
    const MatchTime dry = facts.onClient(frame.time);
    const auto applied = facts.read<Snapshot>(facts.own, TimeRange{dry - 3s, dry + 2s});
    const auto sent = facts.read<Snapshot>(facts.server, TimeRange{dry - 3s, dry + 2s});
    const Snapshot* held = newestBy(applied, frame);
    const Snapshot* heldSent =
        held != nullptr
            ? firstOf(sent, [&](const Snapshot& each) { return sameSnapshot(each, *held); })
            : nullptr;
    const Snapshot* next =
        held != nullptr
            ? firstOf(sent, [&](const Snapshot& each) { return each.tick > held->tick; })
            : nullptr;
    const Snapshot* after = held != nullptr
                                ? firstOf(applied,
                                          [&](const Snapshot& each) {
                                              return each.tick > held->tick && isApplied(each);
                                          })
                                : nullptr;
    if (heldSent == nullptr ||
        !facts.recorded(
            facts.server, RecordKind::Snapshot,
            {facts.onServer(heldSent->time), next != nullptr ? facts.onServer(next->time) : dry}) ||
        !facts.recorded(
            facts.own, RecordKind::Snapshot,
            {facts.onClient(held->time), after != nullptr ? facts.onClient(after->time) : dry})) {
        return "It takes both sides' snapshot records to say whether sending, transit or the "
               "render clock was at fault.";
    }

    if (const auto limit = rateLimitAt(facts, dry)) {
        evidence.push_back(facts.cite(facts.server, *limit,
                                      say("the server's rate control reports {}", limit->topic)));
        told.advice = "The link is too narrow or was down. A smaller state would need less of it.";
        return say(
            "The link was at fault: it delivered so little that the server had limited its rate{}.",
            limit->amount > 0 ? say(" to {:.0f} B/s", *limit->amount) : "");
    }

    std::vector<Micros> intervals;
    std::vector<Micros> transits;
    for (const Snapshot* each = &sent[0]; each <= heldSent; ++each) {
        if (each != &sent[0] && each->tick != (each - 1)->tick) {
            intervals.push_back(each->time - (each - 1)->time);
        }
        if (const Snapshot* got =
                firstOf(applied, [&](const Snapshot& one) { return sameSnapshot(one, *each); })) {
            transits.push_back(facts.onClient(got->time) - facts.onServer(each->time));
        }
    }
    const Micros usual = medianOf(intervals);
    if (next == nullptr || (!intervals.empty() && next->time - heldSent->time > usual * 3 / 2)) {
        evidence.push_back(
            facts.cite(facts.server, *heldSent,
                       say("the snapshot of tick {} is the last for a while", held->tick.value)));
        told.advice =
            "Send snapshots at a steady rate, or let the client's buffer follow the rate.";
        return say(
            "Sending was at fault: the server sent no snapshot for {}, where it usually takes {}.",
            next != nullptr ? say("{}", next->time - heldSent->time) : "2 s or more", usual);
    }
    evidence.push_back(facts.cite(
        facts.server, *next, say("the snapshot of tick {} is sent on time", next->tick.value)));
    if (after == nullptr || after->time - held->time > 1s) {
        told.advice =
            "No jitter buffer covers a silence this long. Show the player that the link is down.";
    }
    if (after == nullptr || after->tick != next->tick) {
        return say("Transit was at fault: the snapshot of tick {} was {}held up.", next->tick.value,
                   isStream(facts.match, facts.client) ? "" : "lost, overtaken or ");
    }
    evidence.push_back(facts.cite(facts.own, *after,
                                  say("the snapshot of tick {} is applied", after->tick.value)));
    const Micros extra =
        facts.onClient(after->time) - facts.onServer(next->time) - medianOf(transits);
    const Micros waited = facts.onClient(after->time) - dry - frame.bufferDepth.value_or(Micros());
    if (extra >= kShortestStall && isStream(facts.match, facts.client)) {
        told.advice = kHeadOfLineAdvice;
    }
    if (extra > waited / 2) {
        return say("Transit was at fault: the snapshot of tick {} took {} longer than usual.",
                   next->tick.value, extra);
    }
    return say("The render clock was at fault: the snapshot of tick {} came as usual, and "
               "the buffer is too short to wait for it.",
               next->tick.value);
}

/// Frames are the bulk of a recording, so a slice is read only if its summary calls for it.
bool mayStarve(const SliceSummary& slice) {
    return std::ranges::any_of(slice.play, [](const PlaySummary& play) {
        return play.starvedFrames > 0 || (play.frames > 0 && !play.leastBufferDepth);
    });
}

void findStarvedFrames(const Facts& facts, Occurrences& found) {
    if (!facts.own) {
        return;
    }
    const Match match = facts.match.outline();
    const auto applied = facts.read<Snapshot>(facts.own, facts.around(kHorizon / 4, 1s));
    const auto fed = [&](const Frame& each) { return !isStarved(facts, applied, each); };
    const auto [from, to] = match.slicesIn(*facts.own, facts.window);
    for (std::size_t slice = from; slice < to; ++slice) {
        if (!mayStarve(match.side(*facts.own).slices[slice])) {
            continue;
        }
        const auto block = match.block<Frame>(*facts.own, slice);
        for (const Frame& frame : block->records) {
            const MatchTime time = facts.onClient(frame.time);
            if (fed(frame) || !facts.window.contains(time)) {
                continue;
            }
            const auto before =
                &frame != block->records.data()
                    ? Held<Frame>(block, &frame - 1)
                    : match.last<Frame>(*facts.own, TimeRange{time - 1s, time - 1us});
            if (before && !fed(*before)) {
                continue;
            }
            const auto end = match.first<Frame>(*facts.own, TimeRange{time, time + kHorizon}, fed);
            const Micros length = std::max(
                Micros(),
                (end ? facts.onClient(end->time)
                     : std::min(time + kHorizon, match.side(*facts.own).coverage.back().last)) -
                    time);
            const Tick first = frame.renderTick ? wholeTick(*frame.renderTick) : facts.tickAt(time);
            Occurrence told{.cause = Cause::BufferStarved,
                            .ticks = {first, first + facts.ticksIn(length)},
                            .time = time,
                            .size = toMillis(length),
                            .unit = "ms",
                            .impact = 5 * toSeconds(length),
                            .evidence = {facts.cite(facts.own, frame,
                                                    "the render time passes the newest snapshot")}};
            told.text =
                say("the jitter buffer ran dry for {}. {}", length, blameFor(facts, frame, told));
            found.push_back(std::move(told));
        }
    }
}

} // namespace

Rule bufferStarvedRule() {
    return {.cause = Cause::BufferStarved,
            .name = "buffer-starved",
            .causeClass = CauseClass::Network,
            .fix = "Lengthen the jitter buffer; `syncscope tune` says by how much.",
            .needs = {{SideRole::Client, RecordKind::Frame}},
            .scan = findStarvedFrames};
}

} // namespace syncscope::recorder::diagnosis
