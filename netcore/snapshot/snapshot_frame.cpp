#include "snapshot/snapshot_frame.hpp"

namespace syncscope::netcore {

void SnapshotFrame::expand(const WireFormat& format, const FrameEntity& entity, Value* row) const {
    const WireKind& kind = format.kinds[entity.stay.kind];
    const std::span<const WireSlot> slots = kind.slotsFor(entity.stay.access);
    if (slots.size() < kind.blankRow.size()) {
        std::ranges::copy(kind.blankRow, row);
    }
    const Cell* cell = cells.data() + entity.firstCell;
    for (const WireSlot& slot : slots) {
        row[slot.rowSlot] = slot.toValue(cell++->code);
    }
}

std::unique_ptr<SnapshotFrame> FrameHistory::take() {
    if (spare_.empty()) {
        // Enough for a round trip and a burst of losses on a fair link.
        constexpr std::size_t kBatch = 16;
        kept_.reserve(2 * kept_.size() + 2 * kBatch);
        spare_.reserve(kept_.capacity());
        while (spare_.size() < kBatch) {
            recycle(std::make_unique<SnapshotFrame>());
        }
    }
    auto frame = std::move(spare_.back());
    spare_.pop_back();
    return frame;
}

void FrameHistory::keep(std::unique_ptr<SnapshotFrame> frame) {
    // All frames grow at once and with room to spare, so that a steady view allocates nothing.
    if (frame->entities.size() > entityRoom_ || frame->cells.size() > cellRoom_) {
        entityRoom_ = std::max(entityRoom_, 2 * frame->entities.size());
        cellRoom_ = std::max(cellRoom_, 2 * frame->cells.size());
        sampleModel_ = frame->model;
        std::ranges::for_each(spare_, [this](const auto& spare) { makeRoom(*spare); });
    }
    kept_.push_back(std::move(frame));
}

void FrameHistory::recycle(std::unique_ptr<SnapshotFrame> frame) {
    makeRoom(*frame);
    spare_.push_back(std::move(frame));
}

void FrameHistory::makeRoom(SnapshotFrame& frame) const {
    frame.entities.reserve(entityRoom_);
    frame.removed.reserve(entityRoom_);
    frame.cells.reserve(cellRoom_);
    if (frame.model.kinds.empty()) {
        frame.model = sampleModel_;
    }
}

const SnapshotFrame* FrameHistory::find(Tick tick, std::uint16_t part) const {
    auto at =
        std::ranges::lower_bound(kept_, tick, {}, [](const auto& kept) { return kept->tick; });
    for (; at != kept_.end() && (*at)->tick == tick; ++at) {
        if ((*at)->part == part) {
            return at->get();
        }
    }
    return nullptr;
}

Tick FrameHistory::horizon(Tick tick, std::size_t count) const {
    return kept_.size() <= count ? tick : std::max(tick, kept_[kept_.size() - count - 1]->tick + 1);
}

void FrameHistory::dropBefore(Tick tick) {
    auto end = kept_.begin();
    for (; end != kept_.end() && (*end)->tick < tick; ++end) {
        recycle(std::move(*end));
    }
    kept_.erase(kept_.begin(), end);
}

} // namespace syncscope::netcore
