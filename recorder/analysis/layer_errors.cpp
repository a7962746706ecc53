// Holds each layer of one entity against the server's state.

#include "analysis/ownership.hpp"

#include <syncscope/recorder/analysis/entity_layers.hpp>
#include <syncscope/recorder/internal/scene_poses.hpp>

#include <cmath>

namespace syncscope::recorder {
namespace {

bool isCoordinate(const Field& field) {
    return field.role == Role::PositionX || field.role == Role::PositionY ||
           field.role == Role::PositionZ;
}

bool clientMaySee(const Match& match, const Scene& scene, std::span<const EntityId> owned,
                  const SceneEntity& entity, const Field& field) {
    if (field.visibility == Visibility::Everyone || field.visibility == Visibility::Server) {
        return field.visibility == Visibility::Everyone;
    }
    if (std::ranges::count(owned, entity.row.id) > 0) {
        return true;
    }
    const SceneEntity* own = owned.empty() ? nullptr : scene.find(owned[0]);
    if (field.visibility == Visibility::Owner || own == nullptr) {
        return false;
    }
    const auto team = match.rows().number(own->row.kind, own->values, Role::Team);
    return team && team == match.rows().number(entity.row.kind, entity.values, Role::Team);
}

/// In degrees.
std::optional<double> orientationError(const ServerPath::Between& server, std::size_t slot,
                                       std::span<const Value> row) {
    const auto from = rotationOf(server.from.values.subspan(slot, 4));
    const auto to = rotationOf(server.to.values.subspan(slot, 4));
    const auto own = rotationOf(row.subspan(slot, 4));
    if (!from || !to || !own) {
        return std::nullopt;
    }
    return std::min({degreesBetween(*own, *from), degreesBetween(*own, *to),
                     degreesBetween(*own, blend(*from, *to, server.share))});
}

/// Games blend positions between ticks, but may hold any other field at either end. `first` is the
/// field's first slot.
std::optional<double> errorAgainst(const ServerPath::Between& server, std::size_t slot,
                                   std::size_t first, const Field& field,
                                   std::span<const Value> row) {
    if (field.role == Role::Orientation) {
        return slot == first ? orientationError(server, slot, row) : std::nullopt;
    }
    const Value value = row[slot];
    const Value from = server.from.values[slot];
    const Value to = server.to.values[slot];
    if (value.isAbsent() || from.isAbsent() || to.isAbsent()) {
        const auto hasOtherLength = [&](std::span<const Value> other) {
            return !row[first].isAbsent() && !other[first].isAbsent() &&
                   value.isAbsent() != other[slot].isAbsent();
        };
        return hasOtherLength(server.from.values) && hasOtherLength(server.to.values)
                   ? std::optional(HUGE_VAL)
                   : std::nullopt;
    }
    const double sinceFrom = field.difference(from, value);
    const double blended = sinceFrom - field.difference(from, to) * server.share;
    if (isCoordinate(field)) {
        return blended;
    }
    return std::min({sinceFrom, field.difference(to, value), field.isReal() ? blended : sinceFrom},
                    [](double a, double b) { return std::abs(a) < std::abs(b); });
}

/// The server's rows that a layer's entity is to be held against. `held` keeps them alive.
std::optional<ServerPath::Between> counterpartOf(const Match& match, const Scene& scene,
                                                 Layer layer, const SceneEntity& entity,
                                                 ServerPath& path, Held<ReceivedState>& held) {
    if (layer == Layer::Server || !entity.tick ||
        (layer == Layer::Predicted && !scene.layers[layer].paired)) {
        return std::nullopt;
    }
    if (suppliesLayer(match, scene.client, Layer::Server) || layer != Layer::Predicted) {
        return path.between(entity.row.id, *entity.tick);
    }
    const Tick tick = wholeTick(*entity.tick);
    held =
        match.last<ReceivedState>(*match.sideOf(scene.client, scene.time), TickRange{tick, tick});
    const auto received = held ? match.rows().find(*held, entity.row.id) : std::nullopt;
    if (!received || received->row->age != 0) {
        return std::nullopt;
    }
    return ServerPath::Between{*received, *received};
}

/// Leaves of the server's two rows only those with that parent. False if neither has it.
bool keepRowsOn(const Match& match, EntityId parent, ServerPath::Between& server) {
    const bool from = parentOf(match, server.from) == parent;
    const bool to = parentOf(match, server.to) == parent;
    if (from != to) {
        server = from ? ServerPath::Between{server.from, server.from}
                      : ServerPath::Between{server.to, server.to};
    }
    return from || to;
}

void addLayerErrors(const Match& match, const Scene& scene, Layer layer, const SceneEntity& entity,
                    ServerPath& path, EntityLayers& into) {
    Held<ReceivedState> held;
    auto server = counterpartOf(match, scene, layer, entity, path, held);
    if (server && server->from.row->kind != into.kind) {
        server.reset();
    }
    const std::vector<Slot>& slotList = match.rows().slotsOfKind(into.kind);
    // On screen, an entity's predicted position runs ahead of its other fields.
    const bool onlyPosition = layer == Layer::Displayed && scene.controls(entity.row.id);
    const bool sameParent =
        server && keepRowsOn(match, parentOf(match, into.kind, entity.values), *server);
    std::optional<double> squares;
    for (std::size_t slot = 0, first = 0; slot < slotList.size(); ++slot) {
        const Field& field = slotList[slot].field;
        first = slotList[slot].fieldIndex == slotList[first].fieldIndex ? first : slot;
        const bool relative =
            isCoordinate(field) || field.role == Role::Orientation || field.role == Role::Facing;
        LayerValue& cell = into.values[slot][layer];
        if (cell.value && server && (isCoordinate(field) || !onlyPosition) &&
            (sameParent || !relative)) {
            cell.error = errorAgainst(*server, slot, first, field, entity.values);
            if (cell.error && isCoordinate(field)) {
                squares = squares.value_or(0) + *cell.error * *cell.error;
            }
        }
    }
    if (squares) {
        into.positionError[layer] = std::sqrt(*squares);
    } else if (server && !sameParent) {
        const auto own = worldPosition(match, path, into.kind, entity.values, *entity.tick);
        const auto actual = path.position(entity.row.id, *entity.tick);
        into.positionError[layer] =
            own && actual ? std::optional(distance(*own, *actual)) : std::nullopt;
    }
}

} // namespace

std::optional<EntityLayers> layerValues(const Match& match, const Scene& scene, EntityId entity) {
    const SceneEntity* any = scene.find(entity);
    if (any == nullptr) {
        return std::nullopt;
    }
    EntityLayers layers{.kind = any->row.kind};
    layers.values.resize(match.rows().width(layers.kind));
    std::vector<EntityId> owned = ownedBy(match, scene.client, scene.time);
    owned = owned.empty() ? scene.controlled : owned;
    const std::vector<Slot>& slotList = match.rows().slotsOfKind(layers.kind);
    const bool declares =
        std::ranges::any_of(slotList, [](const Slot& slot) { return slot.field.predicted; });
    for (const Layer layer : kLayers) {
        const SceneEntity* found = scene.layers[layer].find(entity);
        if (found == nullptr || found->row.kind != layers.kind) {
            continue;
        }
        for (std::size_t slot = 0; slot < slotList.size(); ++slot) {
            const Field& field = slotList[slot].field;
            if ((layer == Layer::Server || clientMaySee(match, scene, owned, *found, field)) &&
                (layer != Layer::Predicted || !declares || field.predicted)) {
                layers.values[slot][layer].value = found->values[slot];
            }
        }
    }
    return layers;
}

std::optional<EntityLayers> compareLayers(const Match& match, const Scene& scene, EntityId entity) {
    auto layers = layerValues(match, scene, entity);
    ServerPath path(match);
    for (const Layer layer : kLayers) {
        const SceneEntity* found = scene.layers[layer].find(entity);
        if (found != nullptr && found->row.kind == layers->kind) {
            addLayerErrors(match, scene, layer, *found, path, *layers);
        }
    }
    return layers;
}

double allowedError(const Field& field) {
    const double step = field.isReal() ? std::max(field.step, field.ownerStep.value_or(0)) : 0;
    const double allowed = field.type == FieldType::Text ? 0 : std::max(field.tolerance, step);
    return field.role == Role::Orientation ? degreesOfComponents(allowed) + kPackedDegrees
                                           : allowed;
}

bool differs(const Field& field, const LayerValue& value, double scale) {
    constexpr double kRounding = 1e-9;
    return value.error && !(std::abs(*value.error) <= allowedError(field) * scale + kRounding);
}

} // namespace syncscope::recorder
