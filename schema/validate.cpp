#include <syncscope/schema/description.hpp>
#include <syncscope/schema/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

namespace syncscope {
namespace {

/// What is wrong with a field, or nothing.
std::string_view faultOf(const Field& field) {
    if (field.name.empty()) {
        return "it has no name";
    }
    if (field.type > FieldType::Text || field.layer > SyncLayer::Slow ||
        field.visibility > Visibility::Server || field.role > Role::Parent) {
        return "its type, layer, visibility or role is unknown to this version";
    }
    if (field.count == 0) {
        return "its count is 0; use 1 for a single value";
    }
    if (!std::isfinite(field.max - field.min) || field.min > field.max) {
        return "its range needs finite bounds, with min no greater than max";
    }
    for (const double amount :
         {field.step, field.tolerance, field.threshold, field.ownerStep.value_or(0)}) {
        if (!std::isfinite(amount) || amount < 0) {
            return "its step, tolerance and threshold must be finite and not negative";
        }
    }
    if (field.type == FieldType::Angle && field.min == field.max) {
        return "an angle needs a range of one full turn, such as 0 to 360";
    }
    if (field.type == FieldType::Enum && field.enumerants.empty()) {
        return "an enum needs the names of its values";
    }
    if (field.role == Role::Orientation) {
        return field.type == FieldType::Real && field.count == 4
                   ? ""
                   : "an orientation is four reals: a quaternion's x, y, z and w";
    }
    if (field.role == Role::Parent && field.type != FieldType::Entity) {
        return "a parent is a reference, so its type must be entity";
    }
    if (field.type == FieldType::Text && field.role != Role::None && field.role != Role::Label &&
        field.role != Role::Team) {
        return "a text can only have the role of label or team";
    }
    if (field.role != Role::None && field.count != 1) {
        return "an array cannot have a role";
    }
    return {};
}

bool isSound(const Shape& shape) {
    const auto isSize = [](double size) { return std::isfinite(size) && size >= 0; };
    return shape.type <= ShapeType::Box && std::isfinite(shape.raised) &&
           std::ranges::all_of(std::array{shape.radius, shape.height, shape.length, shape.width},
                               isSize);
}

void validateLayout(const Layout& layout, std::string_view what) {
    std::set<std::string_view> names;
    std::set<Role> roles;
    for (const Field& field : layout.fields) {
        std::string_view fault = faultOf(field);
        if (fault.empty() && !names.insert(field.name).second) {
            fault = "another field has the same name";
        }
        if (fault.empty() && field.role != Role::None && !roles.insert(field.role).second) {
            fault = "another field has the same role";
        }
        if (!fault.empty()) {
            throw Error(fmt::format("game description: field '{}' of {} '{}': {}", field.name, what,
                                    layout.name, fault));
        }
    }
    const bool hasX = roles.contains(Role::PositionX);
    if (hasX != roles.contains(Role::PositionY) || (!hasX && roles.contains(Role::PositionZ))) {
        throw Error(
            fmt::format("game description: {} '{}': a position needs both an X and a Y role", what,
                        layout.name));
    }
    if (!isSound(layout.shape)) {
        throw Error(fmt::format("game description: {} '{}': a shape is a sphere, capsule or box, "
                                "with sizes that are finite and not negative",
                                what, layout.name));
    }
    if (layout.width() > kMaxSlots) {
        throw Error(fmt::format("game description: {} '{}' has {} values; the limit is {}", what,
                                layout.name, layout.width(), kMaxSlots));
    }
}

void validateLayouts(const std::vector<Layout>& layouts, std::string_view what) {
    if (layouts.size() > kMaxLayouts) {
        throw Error(fmt::format("game description: there are {} {}s; the limit is {}",
                                layouts.size(), what, kMaxLayouts));
    }
    std::set<std::string_view> names;
    for (const Layout& layout : layouts) {
        if (layout.name.empty() || !names.insert(layout.name).second) {
            throw Error(fmt::format("game description: {} '{}': each needs a name of its own", what,
                                    layout.name));
        }
        validateLayout(layout, what);
    }
}

bool isFinite(const Polygon& polygon) {
    return std::ranges::all_of(
        polygon, [](MapPoint point) { return std::isfinite(point.x) && std::isfinite(point.y); });
}

} // namespace

void validate(const Description& description) {
    if (!(description.tickRate > 0 && description.tickRate <= kMaxTickRate)) {
        throw Error(fmt::format("game description: the tick rate is {}; it must be above 0 and at "
                                "most {}",
                                description.tickRate, kMaxTickRate));
    }
    validateLayouts(description.kinds, "kind");
    validateLayouts(description.intents, "intent type");
    validateLayouts(description.events, "event type");
    const MapOutline& map = description.map;
    if (map.up > Axis::Y || !isFinite(map.boundary) ||
        !std::ranges::all_of(map.obstacles, isFinite)) {
        throw Error("game description: the map needs finite points, and Y or Z as its up axis");
    }
}

} // namespace syncscope
