#include "snapshot/baselines.hpp"

namespace syncscope::netcore {

void Baselines::acknowledge(Tick tick, std::uint16_t part) {
    const Picture* picture = album_.find(tick, part);
    if (picture == nullptr) {
        return;
    }
    const std::size_t first = splitAt(picture->first);
    const std::size_t end = picture->end == kNoEntity ? ranges_.size() : splitAt(picture->end);
    for (Range& range : std::span(ranges_).subspan(first, end - first)) {
        if (range.picture == nullptr || range.picture->tick < tick) {
            range.picture = picture;
        }
    }
    joinEqualRanges();
}

void Baselines::expire(Tick oldest) {
    oldest = album_.horizon(oldest, kMaxBaselines);
    Tick needed{INT64_MAX};
    for (Range& range : ranges_) {
        if (range.picture != nullptr && range.picture->tick < oldest) {
            range.picture = nullptr;
        }
        needed = std::min(needed, range.picture != nullptr ? range.picture->tick : oldest);
    }
    joinEqualRanges();
    album_.dropBefore(needed);
}

std::span<const Baselines::Range> Baselines::rangesFrom(EntityId id) const {
    return {std::ranges::upper_bound(ranges_, id, {}, &Range::first) - 1, ranges_.end()};
}

std::size_t Baselines::splitAt(EntityId id) {
    const std::size_t at = ranges_.size() - rangesFrom(id).size();
    if (ranges_[at].first == id) {
        return at;
    }
    ranges_.insert(ranges_.begin() + static_cast<std::ptrdiff_t>(at + 1),
                   {id, ranges_[at].picture});
    return at + 1;
}

void Baselines::joinEqualRanges() {
    ranges_.erase(std::ranges::unique(ranges_, {}, &Range::picture).begin(), ranges_.end());
}

} // namespace syncscope::netcore
