#include "snapshot/client_view.hpp"

namespace syncscope::netcore {

void ClientView::apply(const SnapshotFrame& frame) {
    tick_ = frame.tick;
    std::swap(now_, before_);
    now_.entities.clear();
    now_.flags.clear();
    now_.values.clear();
    departures_.clear();

    auto old = before_.entities.cbegin();
    const auto passUpTo = [&](EntityId id) {
        for (; old != before_.entities.cend() && old->id < id; ++old) {
            if (old->id < frame.first || old->id >= frame.end) {
                keep(*old);
            } else {
                departures_.push_back({*old, std::ranges::binary_search(frame.removed, old->id)});
            }
        }
    };
    for (const FrameEntity& entity : frame.entities) {
        const Stay& stay = entity.stay;
        passUpTo(stay.id);
        const ViewEntity* known =
            old != before_.entities.cend() && old->id == stay.id ? &*old++ : nullptr;
        const bool continues = known != nullptr && known->since == stay.since &&
                               (entity.held || known->kind == stay.kind);
        if (known != nullptr && !continues) {
            departures_.push_back({*known, stay.spawned});
        }
        if (!entity.held) {
            const bool spawns = !continues && stay.spawned;
            const bool jumps = known != nullptr && known->jumped != stay.jumped;
            update(frame, entity,
                   spawns  ? EntityRow::kSpawned
                   : jumps ? EntityRow::kTeleported
                           : std::uint8_t{0});
        } else if (continues) {
            keep(*known);
        }
    }
    passUpTo(kNoEntity);

    // Only now has the buffer of values stopped moving.
    const Value* values = now_.values.data();
    for (ViewEntity& entity : now_.entities) {
        entity.values = {values, format_.kinds[entity.kind].blankRow.size()};
        values += entity.values.size();
    }
}

void ClientView::keep(const ViewEntity& entity) {
    now_.entities.emplace_back(entity).updated = false;
    now_.flags.push_back(0);
    now_.values.append(entity.values.data(), entity.values.size());
}

void ClientView::update(const SnapshotFrame& frame, const FrameEntity& entity, std::uint8_t flags) {
    const Stay& stay = entity.stay;
    now_.entities.push_back({.id = stay.id,
                             .kind = stay.kind,
                             .access = stay.access,
                             .spawned = stay.spawned,
                             .updated = true,
                             .sampled = frame.tick,
                             .since = stay.since,
                             .jumped = stay.jumped});
    now_.flags.push_back(flags);
    frame.expand(format_, entity, now_.values.grow(format_.kinds[stay.kind].blankRow.size()));
}

ViewBatch ClientView::batch() {
    batchRows_.clear();
    batchValues_.clear();
    const auto add = [&](const ViewEntity& entity, std::uint8_t flags) {
        const std::int64_t age = std::min<std::int64_t>(tick_ - entity.sampled, UINT32_MAX);
        batchRows_.push_back({.id = entity.id,
                              .kind = entity.kind,
                              .flags = flags,
                              .age = static_cast<std::uint32_t>(age)});
        batchValues_.append(entity.values.data(), entity.values.size());
    };
    for (const Departure& departure : departures_) {
        if (departure.removed) {
            add(departure.entity, EntityRow::kRemoved);
        }
    }
    for (std::size_t at = 0; at < now_.entities.size(); ++at) {
        add(now_.entities[at], now_.flags[at]);
    }
    return {batchRows_, {batchValues_.data(), batchValues_.size()}};
}

} // namespace syncscope::netcore
