#include "server/distance_priority.hpp"

#include <cmath>

namespace syncscope::netcore {
namespace {

std::optional<double> distanceBetween(const GameModel& model, const WorldFrame& frame,
                                      std::size_t first, std::size_t second) {
    const auto from = model.kind(frame.rows[first].kind).positionSlots();
    const auto to = model.kind(frame.rows[second].kind).positionSlots();
    const std::size_t axes = std::min(from.size(), to.size());
    double squares = 0;
    for (std::size_t axis = 0; axis < axes; ++axis) {
        const double gap =
            frame.valuesOf(first)[from[axis]].asReal() - frame.valuesOf(second)[to[axis]].asReal();
        squares += gap * gap;
    }
    return axes > 0 && std::isfinite(squares) ? std::optional(std::sqrt(squares)) : std::nullopt;
}

} // namespace

void favourNearEntities(const GameModel& model, const WorldFrame& frame, EntityId own,
                        const SnapshotWorld& world, std::span<Visible> visible) {
    const auto ownIndex = frame.findAlive(own);
    if (!ownIndex) {
        return;
    }
    const auto distanceTo = [&](const Visible& seen) {
        return distanceBetween(model, frame, *ownIndex,
                               *frame.find(world.entities()[seen.entity].id));
    };
    double sum = 0;
    double count = 0;
    for (const Visible& seen : visible) {
        if (const auto distance = distanceTo(seen)) {
            sum += *distance;
            ++count;
        }
    }
    if (sum == 0) {
        return;
    }
    const double mean = sum / count;
    for (Visible& seen : visible) {
        if (const auto distance = distanceTo(seen)) {
            seen.priority *= static_cast<float>(mean / (*distance + mean / 4));
        }
    }
}

} // namespace syncscope::netcore
