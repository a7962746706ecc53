#include <syncscope/recorder/internal/pose.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace syncscope::recorder {
namespace {

constexpr Position upwards(Axis up) {
    return up == Axis::Z ? Position{0, 0, 1} : Position{0, 1, 0};
}

/// From the first ground axis towards the second.
Rotation rotationOfFacing(const Field& field, double facing, Axis up) {
    const double turn = field.max > field.min ? field.max - field.min : 2 * std::numbers::pi;
    const double half = facing / turn * std::numbers::pi;
    return {upwards(up) * (up == Axis::Z ? std::sin(half) : -std::sin(half)), std::cos(half)};
}

} // namespace

bool hasParents(const Description& game) {
    return std::ranges::any_of(
        game.kinds, [](const Layout& kind) { return kind.findSlot(Role::Parent).has_value(); });
}

EntityId parentOf(const Match& match, std::uint16_t kind, std::span<const Value> values) {
    // The number has lost digits, but is the quick way to know that there is one.
    return match.rows().number(kind, values, Role::Parent)
               ? values[*match.description().kinds[kind].findSlot(Role::Parent)].asEntity()
               : kNoEntity;
}

std::optional<Rotation> rotationOf(const Match& match, std::uint16_t kind,
                                   std::span<const Value> values) {
    const Description& game = match.description();
    const auto orientation = game.kinds[kind].findSlot(Role::Orientation);
    if (const auto rotation =
            orientation ? rotationOf(values.subspan(*orientation, 4)) : std::nullopt) {
        return rotation;
    }
    const auto slot = game.kinds[kind].findSlot(Role::Facing);
    if (!slot) {
        return orientation ? std::nullopt : std::optional(Rotation());
    }
    const Field& field = match.rows().slotsOfKind(kind)[*slot].field;
    const double facing = field.number(values[*slot]);
    return std::isfinite(facing) ? std::optional(rotationOfFacing(field, facing, game.map.up))
                                 : std::nullopt;
}

std::optional<Placement> placementOf(const Match& match, std::uint16_t kind,
                                     std::span<const Value> values) {
    const auto position = match.rows().position(kind, values);
    if (!position) {
        return std::nullopt;
    }
    return Placement{{*position, rotationOf(match, kind, values)}, parentOf(match, kind, values)};
}

std::optional<Pose> carriedBy(const Pose& parent, const Pose& pose) {
    if (!parent.rotation) {
        return std::nullopt;
    }
    return Pose{parent.position + (*parent.rotation)(pose.position),
                pose.rotation ? std::optional(*parent.rotation * *pose.rotation) : std::nullopt};
}

syncscope::Shape bodyOf(const Match& match, std::uint16_t kind, std::span<const Value> values) {
    syncscope::Shape body = match.description().kinds[kind].shape;
    if (const auto radius = match.rows().number(kind, values, Role::Radius)) {
        body.type = body.type == ShapeType::None ? ShapeType::Sphere : body.type;
        body.radius = *radius;
    }
    return body;
}

Position farthestPoint(const syncscope::Shape& body, Axis up, Rotation rotation,
                       Position direction) {
    const Position way = rotation.inverse()(direction);
    const auto towards = [&](Position axis, double size) {
        return axis * std::copysign(size / 2, dot(way, axis));
    };
    Position point = upwards(up) * body.raised;
    switch (body.type) {
    case ShapeType::None:
        return {};
    case ShapeType::Capsule:
        point = point + towards(upwards(up), std::max(body.height - 2 * body.radius, 0.0));
        [[fallthrough]];
    case ShapeType::Sphere:
        return rotation(point + way * body.radius);
    case ShapeType::Box:
        break;
    }
    return rotation(point + towards({1, 0, 0}, body.length) + towards(upwards(up), body.height) +
                    towards(upwards(up == Axis::Z ? Axis::Y : Axis::Z), body.width));
}

double reachOf(const syncscope::Shape& body) {
    switch (body.type) {
    case ShapeType::None:
        return 0;
    case ShapeType::Sphere:
        return std::abs(body.raised) + body.radius;
    case ShapeType::Capsule:
        return std::abs(body.raised) + std::max(body.radius, body.height / 2);
    case ShapeType::Box:
        break;
    }
    return std::hypot(body.length / 2, body.width / 2, std::abs(body.raised) + body.height / 2);
}

} // namespace syncscope::recorder
