// buffer-starved: the render time passed the newest snapshot.

#include "analysis/causes/detectors.hpp"

#include <syncscope/recorder/analysis/server_path.hpp>

namespace syncscope::recorder::causes {
namespace {

const Snapshot* newestBy(const Selection<Snapshot>& applied, const Frame& frame) {
    return lastOf(applied, [&](const Snapshot& each) {
        return each.order < frame.order && each.epoch == frame.epoch && isApplied(each);
    });
}

bool isStarved(const Inquiry& inquiry, const Selection<Snapshot>& applied, const Frame& frame) {
    if (frame.bufferDepth || !frame.renderTick) {
        return frame.bufferDepth && *frame.bufferDepth < Micros(0);
    }
    const Snapshot* newest = newestBy(applied, frame);
    return newest != nullptr &&
           *frame.renderTick > static_cast<double>(newest->tick.value) + 1e-6 &&
           inquiry.recorded(inquiry.own, RecordKind::Snapshot,
                            {inquiry.onClient(newest->time), inquiry.onClient(frame.time)});
}

/// Says whether sending, transit or the render clock left the client without its next snapshot.
std::string blameFor(const Inquiry& inquiry, const Frame& frame, std::vector<Evidence>& evidence) {
    const MatchTime dry = inquiry.onClient(frame.time);
    const auto applied = inquiry.read<Snapshot>(inquiry.own, TimeRange{dry - 3s, dry + 2s});
    const auto sent = inquiry.read<Snapshot>(inquiry.server, TimeRange{dry - 3s, dry + 2s});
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
        !inquiry.recorded(inquiry.server, RecordKind::Snapshot,
                          {inquiry.onServer(heldSent->time),
                           next != nullptr ? inquiry.onServer(next->time) : dry}) ||
        !inquiry.recorded(inquiry.own, RecordKind::Snapshot,
                          {inquiry.onClient(held->time),
                           after != nullptr ? inquiry.onClient(after->time) : dry})) {
        return "It takes both sides' snapshot records to say whether sending, transit or the "
               "render clock was at fault.";
    }

    std::vector<Micros> intervals;
    std::vector<Micros> transits;
    for (const Snapshot* each = &sent[0]; each <= heldSent; ++each) {
        if (each != &sent[0] && each->tick != (each - 1)->tick) {
            intervals.push_back(each->time - (each - 1)->time);
        }
        if (const Snapshot* got =
                firstOf(applied, [&](const Snapshot& one) { return sameSnapshot(one, *each); })) {
            transits.push_back(inquiry.onClient(got->time) - inquiry.onServer(each->time));
        }
    }
    const Micros usual = medianOf(intervals);
    if (next == nullptr || (!intervals.empty() && next->time - heldSent->time > usual * 3 / 2)) {
        evidence.push_back(inquiry.cite(
            inquiry.server, *heldSent,
            fmt::format("the snapshot of tick {} is the last for a while", held->tick.value)));
        return fmt::format(
            "Sending was at fault: the server sent no snapshot for {}, where it usually takes {}.",
            next != nullptr ? spanText(next->time - heldSent->time) : "2 s or more",
            spanText(usual));
    }
    evidence.push_back(
        inquiry.cite(inquiry.server, *next,
                     fmt::format("the snapshot of tick {} is sent on time", next->tick.value)));
    if (after == nullptr || after->tick != next->tick) {
        return fmt::format(
            "Transit was at fault: the snapshot of tick {} was lost, overtaken or held up.",
            next->tick.value);
    }
    evidence.push_back(inquiry.cite(
        inquiry.own, *after, fmt::format("the snapshot of tick {} is applied", after->tick.value)));
    const Micros extra =
        inquiry.onClient(after->time) - inquiry.onServer(next->time) - medianOf(transits);
    const Micros waited =
        inquiry.onClient(after->time) - dry - frame.bufferDepth.value_or(Micros());
    if (extra > waited / 2) {
        return fmt::format(
            "Transit was at fault: the snapshot of tick {} took {} longer than usual.",
            next->tick.value, spanText(extra));
    }
    return fmt::format("The render clock was at fault: the snapshot of tick {} came as usual, and "
                       "the buffer is too short to wait for it.",
                       next->tick.value);
}

/// Frames are the bulk of a recording, so a slice is read only if its summary calls for it.
bool mayStarve(const SliceSummary& slice) {
    return std::ranges::any_of(slice.play, [](const PlaySummary& play) {
        return play.starvedFrames > 0 || (play.frames > 0 && !play.leastBufferDepth);
    });
}

} // namespace

void findStarvedFrames(const Inquiry& inquiry, Ledger& ledger) {
    if (!inquiry.own) {
        return;
    }
    const Match& match = inquiry.match;
    const auto applied = inquiry.read<Snapshot>(inquiry.own, inquiry.around(kHorizon / 4, 1s));
    const auto fed = [&](const Frame& each) { return !isStarved(inquiry, applied, each); };
    const auto [from, to] = match.slicesIn(*inquiry.own, inquiry.window);
    for (std::size_t slice = from; slice < to; ++slice) {
        if (!mayStarve(match.side(*inquiry.own).slices[slice])) {
            continue;
        }
        const auto block = match.block<Frame>(*inquiry.own, slice);
        for (const Frame& frame : block->records) {
            const MatchTime time = inquiry.onClient(frame.time);
            if (fed(frame) || !inquiry.window.contains(time)) {
                continue;
            }
            const auto before =
                &frame != block->records.data()
                    ? Held<Frame>(block, &frame - 1)
                    : match.last<Frame>(*inquiry.own, TimeRange{time - 1s, time - 1us});
            if (before && !fed(*before)) {
                continue;
            }
            const auto end =
                match.first<Frame>(*inquiry.own, TimeRange{time, time + kHorizon}, fed);
            const Micros length = std::max(
                Micros(),
                (end ? inquiry.onClient(end->time)
                     : std::min(time + kHorizon, match.side(*inquiry.own).coverage.back().last)) -
                    time);
            const Tick first =
                frame.renderTick ? wholeTick(*frame.renderTick) : inquiry.tickAt(time);
            Occurrence told{.cause = Cause::BufferStarved,
                            .ticks = {first, first + inquiry.ticksIn(length)},
                            .time = time,
                            .size = toMillis(length),
                            .unit = "ms",
                            .impact = 5 * toSeconds(length),
                            .evidence = {inquiry.cite(
                                inquiry.own, frame, "the render time passes the newest snapshot")}};
            told.text = fmt::format("the render buffer ran dry for {}. {}", spanText(length),
                                    blameFor(inquiry, frame, told.evidence));
            ledger.add(inquiry, std::move(told));
        }
    }
}

} // namespace syncscope::recorder::causes
