#include "snapshot/wire_format.hpp"

#include <syncscope/netcore/snapshot/world.hpp>
#include <syncscope/schema/error.hpp>

#include <fmt/format.h>

namespace syncscope::netcore {
namespace {

std::uint16_t countResting(const WireKind& kind, const Code* before, const Code* now) {
    std::uint16_t slot = 0;
    while (slot < kind.slots.size() &&
           (before[slot] == now[slot] || kind.slots[slot].threshold == 0)) {
        ++slot;
    }
    return slot;
}

} // namespace

SnapshotWorld::SnapshotWorld(SnapshotFormat format) : format_(std::move(format)) {}

void SnapshotWorld::publish(Tick tick, std::span<const EntityRow> rows,
                            std::span<const Value> values) {
    list(tick, rows, values.size());

    auto before = entities_.begin();
    for (WorldEntity& entity : nextEntities_) {
        const WireKind& kind = format_.wire().kinds[entity.kind];
        Code* code = nextCodes_.data() + entity.firstCode;
        const Value* row = values.data() + entity.firstValue;
        for (const WireSlot& slot : kind.slots) {
            *code++ = slot.toCode(row[slot.rowSlot]);
        }

        while (before != entities_.end() && before->id < entity.id) {
            ++before;
        }
        const std::uint8_t flags = rows[entity.row].flags;
        if (before == entities_.end() || before->id != entity.id || before->kind != entity.kind ||
            (flags & EntityRow::kSpawned) != 0) {
            continue;
        }
        entity.born = before->born;
        if ((flags & EntityRow::kTeleported) == 0) {
            entity.jumped = before->jumped;
        }
        if (kind.hasThreshold) {
            entity.restingCodes =
                countResting(kind, codes(*before), nextCodes_.data() + entity.firstCode);
        }
    }
    entities_.swap(nextEntities_);
    codes_.swap(nextCodes_);
    tick_ = tick;
}

/// Checks a batch, and lists its entities in order as if each were newly born.
void SnapshotWorld::list(Tick tick, std::span<const EntityRow> rows, std::size_t valueCount) {
    const auto refuse = [&](const std::string& fault) {
        throw Error(fmt::format("cannot publish the state of tick {}: {}", tick.value, fault));
    };
    if (tick_ && tick <= *tick_) {
        refuse(fmt::format("ticks must increase, and tick {} was already published", tick_->value));
    }
    const std::vector<WireKind>& kinds = format_.wire().kinds;
    nextEntities_.clear();
    std::size_t valuesUsed = 0;
    std::size_t codesUsed = 0;
    for (std::size_t index = 0; index < rows.size(); ++index) {
        const EntityRow& row = rows[index];
        if (row.kind >= kinds.size()) {
            refuse(fmt::format("entity {} has kind {}, which is not in the game description",
                               row.id.value, row.kind));
        }
        if (row.id == kNoEntity) {
            refuse("an entity has the reserved id kNoEntity");
        }
        if ((row.flags & EntityRow::kRemoved) == 0) {
            nextEntities_.push_back({.id = row.id,
                                     .born = tick,
                                     .jumped = tick,
                                     .row = static_cast<std::uint32_t>(index),
                                     .firstValue = static_cast<std::uint32_t>(valuesUsed),
                                     .firstCode = static_cast<std::uint32_t>(codesUsed),
                                     .kind = row.kind});
            codesUsed += kinds[row.kind].slots.size();
        }
        valuesUsed += kinds[row.kind].blankRow.size();
    }
    if (nextEntities_.size() > kMaxEntities) {
        refuse(
            fmt::format("it has {} entities; the limit is {}", nextEntities_.size(), kMaxEntities));
    }
    if (valuesUsed != valueCount) {
        refuse(fmt::format("its rows need {} values, and it has {}", valuesUsed, valueCount));
    }
    if (!std::ranges::is_sorted(nextEntities_, {}, &WorldEntity::id)) {
        std::ranges::sort(nextEntities_, {}, &WorldEntity::id);
    }
    const auto twin = std::ranges::adjacent_find(nextEntities_, {}, &WorldEntity::id);
    if (twin != nextEntities_.end()) {
        refuse(fmt::format("entity {} occurs twice", twin->id.value));
    }
    nextCodes_.resize(codesUsed);
}

std::optional<std::uint32_t> SnapshotWorld::find(EntityId id) const {
    const auto found = std::ranges::lower_bound(entities_, id, {}, &WorldEntity::id);
    if (found == entities_.end() || found->id != id) {
        return std::nullopt;
    }
    return static_cast<std::uint32_t>(found - entities_.begin());
}

} // namespace syncscope::netcore
