#include "views/arena_framing.hpp"

#include <syncscope/recorder/internal/pose.hpp>

#include <QLineF>

namespace syncscope::inspector {
namespace {

/// The axis of a position, or of a speed such as "vz" or "velocity_y".
std::optional<std::size_t> axisOfSlot(const Slot& slot) {
    if (slot.field.role >= Role::PositionX && slot.field.role <= Role::PositionZ) {
        return static_cast<std::size_t>(slot.field.role) -
               static_cast<std::size_t>(Role::PositionX);
    }
    const QString name = QString::fromStdString(slot.name).toLower();
    const qsizetype axis = QString("xyz").indexOf(name.right(1));
    return slot.field.isReal() && name.size() > 1 && name.startsWith('v') && axis >= 0
               ? std::optional(static_cast<std::size_t>(axis))
               : std::nullopt;
}

/// The size on each axis of the errors in position, or without any of those in speed.
std::array<double, 3> errorByAxis(const Session& session) {
    std::array<double, 3> positions{};
    std::array<double, 3> speeds{};
    for (const recorder::EntityError& error : session.entityErrors()) {
        for (const recorder::FieldError& each : error.fields) {
            const auto axis = axisOfSlot(session.match().rows().slotsOfKind(error.kind)[each.slot]);
            if (axis && each.exceeds(session.tolerance()) && std::isfinite(each.error)) {
                double& size = (each.ofPosition ? positions : speeds)[*axis];
                size = std::max(size, std::abs(each.error));
            }
        }
    }
    return std::ranges::max(positions) > 0 ? positions : speeds;
}

} // namespace

Plane planeOfError(const Session& session, Plane present, bool newSubject) {
    const MapOutline& map = session.match().description().map;
    const bool yUp = map.up == Axis::Y;
    const std::array<double, 3> error = errorByAxis(session);
    const double up = error[yUp ? 1 : 2];
    const double second = error[yUp ? 2 : 1]; // Of the ground's axes.
    if (up > std::hypot(error[0], second)) {
        return second > error[0] ? (yUp ? Plane::ZY : Plane::YZ) : (yUp ? Plane::XY : Plane::XZ);
    }
    return newSubject || std::ranges::max(error) > 0 ? groundPlane(map) : present;
}

double spanToShow(const Match& match, const ArenaFrame& frame, const ArenaCamera& whole,
                  double spread) {
    /// Markers that are closer than this share of the map differ by rounding alone.
    constexpr double kRoundingShare = 1.0 / 2000;
    const recorder::SceneEntity* entity = frame.scene.find(frame.selected);
    const double radius =
        entity != nullptr
            ? recorder::reachOf(recorder::bodyOf(match, entity->row.kind, entity->values))
            : 0;
    double error = 0;
    for (const Callout& each : frame.callouts) {
        if (each.errorFrom) {
            error = std::max(error, QLineF(whole.flat(frame.callouts[*each.errorFrom].position),
                                           whole.flat(each.position))
                                        .length());
        }
    }
    double travel = 0;
    for (const std::vector<Position>& trail : frame.trails.items) {
        travel = trail.empty() ? travel : std::max(travel, distance(trail.front(), trail.back()));
    }
    const bool liesApart =
        frame.scene.alignment == Alignment::SameMoment && spread > whole.span * kRoundingShare;
    const double surroundings = radius > 0  ? 9 * radius
                                : liesApart ? 0
                                            : std::max(whole.span / 10, 2 * travel);
    // An error's line must be long enough to see, even inside a body.
    const double least = error > 0 ? std::clamp(surroundings, 4 * error, 8 * error) : surroundings;
    return std::clamp(std::max(spread * 2.8, least), 1e-4, 1e9);
}

} // namespace syncscope::inspector
