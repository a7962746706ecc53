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
        return std::make_unique<Picture>();
    }
    auto picture = std::move(spare_.back());
    spare_.pop_back();
    return picture;
}

void Album::keep(std::unique_ptr<Picture> picture) {
    kept_.push_back(std::move(picture));
}

void Album::recycle(std::unique_ptr<Picture> picture) {
    spare_.push_back(std::move(picture));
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
