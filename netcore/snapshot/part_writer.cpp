#include "snapshot/part_writer.hpp"

#include "snapshot/frame_coder.hpp"

#include <cassert>

namespace syncscope::netcore {
namespace {

/// One try at writing a range of ids into a datagram.
class PartAttempt {
public:
    PartAttempt(const PartSources& sources, WrittenPart& part, EntityId end,
                std::span<const Baselines::Range> ranges)
        : sources_(sources), part_(part), end_(end), ranges_(ranges),
          writer_(std::span(part.buffer).subspan(kSplitHeaderBytes),
                  sources.format.settings.entropyCoding),
          coder_(writer_, sources.format, sources.baselines.frames(), *part.frame,
                 sources.accounting) {
        const std::span<Track> all = sources.prioritiser.tracks();
        const auto idOf = [](const Track& track) { return track.stay.id; };
        tracks_ = {std::ranges::lower_bound(all, part.frame->first, {}, idOf), all.end()};
    }

    /// Returns whether it all fitted.
    bool run() {
        const SnapshotFrame& frame = *part_.frame;
        if (sources_.accounting != nullptr) {
            sources_.accounting->start(frame.part > 0 || end_ != kNoEntity ? kSplitHeaderBytes : 0);
        }
        coder_.start(ranges_[0].frame);
        for (EntityId id = nextId(); id < end_; id = nextId()) {
            writeId(id);
            if (writer_.size() + kCutBytes > sources_.roomBytes || frame.isOverfull()) {
                overflow_ = id;
                return false;
            }
            firstFit_ = std::min(firstFit_, id);
        }
        coder_.code({.op = end_ == kNoEntity ? Op::End : Op::Cut, .stay = {.id = end_}});
        part_.codedBytes = writer_.finish();
        part_.baseline = coder_.newestBaseline();
        if (sources_.accounting != nullptr) {
            sources_.accounting->list(part_.codedBytes, part_.costs);
        }
        return true;
    }

    /// After a failure: the id that did not fit, and whether any did before it.
    [[nodiscard]] EntityId overflow() const { return overflow_; }
    [[nodiscard]] bool madeProgress() const { return firstFit_ < overflow_; }

private:
    [[nodiscard]] EntityId nextId() const {
        return std::min({tracks_.empty() ? kNoEntity : tracks_[0].stay.id,
                         coder_.next() != nullptr ? coder_.next()->stay.id : kNoEntity,
                         ranges_.size() > 1 ? ranges_[1].first : kNoEntity});
    }

    void writeId(EntityId id) {
        if (ranges_.size() > 1 && ranges_[1].first == id) {
            ranges_ = ranges_.subspan(1);
            coder_.code({.op = Op::Rebase, .stay = {.id = id}, .baseline = ranges_[0].frame});
        }
        const FrameEntity* old = coder_.next();
        if (old != nullptr && old->stay.id != id) {
            old = nullptr;
        }
        if (tracks_.empty() || tracks_[0].stay.id != id) {
            if (old != nullptr) {
                coder_.code({.op = Op::Dropped});
            }
            return;
        }
        Track& track = tracks_[0];
        tracks_ = tracks_.subspan(1);
        if (track.removed) {
            coder_.code({.op = old != nullptr ? Op::Removed : Op::Bury, .stay = track.stay});
        } else {
            writeTrack(track, old);
        }
    }

    void writeTrack(Track& track, const FrameEntity* old) {
        const std::int64_t start = writer_.eighths();
        const Code* codes = sources_.prioritiser.codes(track);
        const bool sameStay = old != nullptr && old->stay.since == track.stay.since;
        const bool comparable =
            sameStay && old->hasValues() && old->stay.access == track.stay.access;
        const Op op = comparable ? chooseUpdate(track, *old, codes) : chooseEntry(track, sameStay);
        if (comparable && op <= Op::Held) {
            coder_.update(op, codes);
        } else {
            if (old != nullptr && op > Op::Jumped) {
                coder_.code({.op = Op::Dropped});
            }
            if (op != Op::Mention || track.announced) {
                coder_.code({.op = op, .stay = track.stay, .codes = codes});
            }
        }

        const bool waits = op == Op::Held || op == Op::Mention;
        track.outcome = waits ? track.plan : Coverage::Sent;
        track.savableEighths = waits || op == Op::Same || track.controlled
                                   ? 0
                                   : static_cast<std::int32_t>(writer_.eighths() - start) + 1;
    }

    /// For an entity whose values the baseline holds.
    [[nodiscard]] Op chooseUpdate(const Track& track, const FrameEntity& old,
                                  const Code* codes) const {
        if (old.stay.jumped != track.stay.jumped) {
            return track.plan == Coverage::Budget ? Op::Held : Op::Jumped;
        }
        const WireKind& kind = sources_.format.kinds[track.stay.kind];
        const std::span<const WireSlot> slots = kind.slotsFor(track.stay.access);
        const Cell* cells = coder_.nextCells();
        std::size_t at = 0;
        while (at < slots.size() && cells[at].code == codes[at]) {
            ++at;
        }
        if (at == slots.size()) {
            return Op::Same; // Cheaper than any reason to wait.
        }
        // What was sent last may be lost, so the baseline must be within the threshold too.
        for (; track.plan == Coverage::Threshold && at < slots.size(); ++at) {
            if (!isWithinThreshold(kind, slots[at], cells[at].code, codes[at])) {
                return Op::Changed;
            }
        }
        return track.plan == Coverage::Sent ? Op::Changed : Op::Held;
    }

    /// For one whose values it lacks. They go until they are acknowledged, due or not.
    [[nodiscard]] Op chooseEntry(const Track& track, bool sameStay) const {
        const bool waits = track.plan == Coverage::Budget ||
                           (track.plan == Coverage::Rate && !sources_.format.settings.deltas);
        return !waits ? Op::Enter : sameStay ? Op::Held : Op::Mention;
    }

    const PartSources& sources_;
    WrittenPart& part_;
    EntityId end_;
    std::span<const Baselines::Range> ranges_; ///< From the one that the walk is in.
    std::span<Track> tracks_;                  ///< Those still to write.
    RangeWriter writer_;
    FrameCoder<RangeWriter> coder_;
    EntityId firstFit_ = kNoEntity;
    EntityId overflow_ = kNoEntity;
};

} // namespace

void writePart(const PartSources& sources, WrittenPart& part) {
    static constexpr std::array<Baselines::Range, 1> kNoBaseline{};
    if (part.buffer.size() < kSplitHeaderBytes + sources.roomBytes) {
        part.buffer.resize(kSplitHeaderBytes + sources.roomBytes);
    }
    std::span<const Baselines::Range> ranges = kNoBaseline;
    if (sources.format.settings.deltas) {
        ranges = sources.baselines.rangesFrom(part.frame->first);
    }
    // A model that has learnt cannot unlearn, so an overflow means starting again with an end.
    for (EntityId end = kNoEntity;;) {
        PartAttempt attempt(sources, part, end, ranges);
        if (attempt.run()) {
            return;
        }
        if (attempt.madeProgress()) {
            end = attempt.overflow();
        } else {
            // A delta can be larger than the values themselves, which minRoomBytes() allows for.
            assert(ranges.data() != kNoBaseline.data());
            ranges = kNoBaseline;
        }
    }
}

} // namespace syncscope::netcore
