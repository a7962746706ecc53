#include "snapshot/picture.hpp"

namespace syncscope::netcore {

void Picture::expand(const WireFormat& format, const PictureEntity& entity, Value* row) const {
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

std::unique_ptr<Picture> Album::take() {
    if (spare_.empty()) {
        // Enough for a round trip and a burst of losses on a fair link.
        constexpr std::size_t kBatch = 16;
        kept_.reserve(2 * kept_.size() + 2 * kBatch);
        spare_.reserve(kept_.capacity());
        while (spare_.size() < kBatch) {
            recycle(std::make_unique<Picture>());
        }
    }
    auto picture = std::move(spare_.back());
    spare_.pop_back();
    return picture;
}

void Album::keep(std::unique_ptr<Picture> picture) {
    // All pictures grow at once and with room to spare, so that a steady view allocates nothing.
    if (picture->entities.size() > entityRoom_ || picture->cells.size() > cellRoom_) {
        entityRoom_ = std::max(entityRoom_, 2 * picture->entities.size());
        cellRoom_ = std::max(cellRoom_, 2 * picture->cells.size());
        sampleModel_ = picture->model;
        std::ranges::for_each(spare_, [this](const auto& spare) { makeRoom(*spare); });
    }
    kept_.push_back(std::move(picture));
}

void Album::recycle(std::unique_ptr<Picture> picture) {
    makeRoom(*picture);
    spare_.push_back(std::move(picture));
}

void Album::makeRoom(Picture& picture) const {
    picture.entities.reserve(entityRoom_);
    picture.removed.reserve(entityRoom_);
    picture.cells.reserve(cellRoom_);
    if (picture.model.kinds.empty()) {
        picture.model = sampleModel_;
    }
}

const Picture* Album::find(Tick tick, std::uint16_t part) const {
    auto at =
        std::ranges::lower_bound(kept_, tick, {}, [](const auto& kept) { return kept->tick; });
    for (; at != kept_.end() && (*at)->tick == tick; ++at) {
        if ((*at)->part == part) {
            return at->get();
        }
    }
    return nullptr;
}

Tick Album::horizon(Tick tick, std::size_t count) const {
    return kept_.size() <= count ? tick : std::max(tick, kept_[kept_.size() - count - 1]->tick + 1);
}

void Album::dropBefore(Tick tick) {
    auto end = kept_.begin();
    for (; end != kept_.end() && (*end)->tick < tick; ++end) {
        recycle(std::move(*end));
    }
    kept_.erase(kept_.begin(), end);
}

} // namespace syncscope::netcore
