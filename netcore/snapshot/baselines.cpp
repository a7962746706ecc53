#include "snapshot/baselines.hpp"

namespace syncscope::netcore {

void Baselines::acknowledge(Tick tick, std::uint16_t part) {
    const SnapshotFrame* frame = frames_.find(tick, part);
    if (frame == nullptr) {
        return;
    }
    const std::size_t first = splitAt(frame->first);
    const std::size_t end = frame->end == kNoEntity ? ranges_.size() : splitAt(frame->end);
    for (Range& range : std::span(ranges_).subspan(first, end - first)) {
        if (range.frame == nullptr || range.frame->tick < tick) {
            range.frame = frame;
        }
    }
    joinEqualRanges();
}

void Baselines::expire(Tick oldest) {
    oldest = frames_.horizon(oldest, kMaxBaselines);
    Tick needed{INT64_MAX};
    for (Range& range : ranges_) {
        if (range.frame != nullptr && range.frame->tick < oldest) {
            range.frame = nullptr;
        }
        needed = std::min(needed, range.frame != nullptr ? range.frame->tick : oldest);
    }
    joinEqualRanges();
    frames_.dropBefore(needed);
}

std::span<const Baselines::Range> Baselines::rangesFrom(EntityId id) const {
    return {std::ranges::upper_bound(ranges_, id, {}, &Range::first) - 1, ranges_.end()};
}

std::size_t Baselines::splitAt(EntityId id) {
    const std::size_t at = ranges_.size() - rangesFrom(id).size();
    if (ranges_[at].first == id) {
        return at;
    }
    ranges_.insert(ranges_.begin() + static_cast<std::ptrdiff_t>(at + 1), {id, ranges_[at].frame});
    return at + 1;
}

void Baselines::joinEqualRanges() {
    ranges_.erase(std::ranges::unique(ranges_, {}, &Range::frame).begin(), ranges_.end());
}

} // namespace syncscope::netcore
