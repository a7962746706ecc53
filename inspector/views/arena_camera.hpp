#pragma once

#include <syncscope/schema/rows.hpp>

#include <QRectF>

namespace syncscope::inspector {

/// The two axes that are shown: the first to the right, and the second upwards.
enum class Plane : std::uint8_t { XY, XZ, YZ, ZY };

constexpr Plane groundPlane(const MapOutline& map) {
    return map.up == Axis::Z ? Plane::XY : Plane::XZ;
}

/// What part of the world the arena's panes show. *Flat* points are in the plane, in world units.
struct ArenaCamera {
    Plane plane = Plane::XY;
    QPointF centre;
    double span = 100; ///< Across a pane's shorter side.

    [[nodiscard]] QPointF flat(Position position) const {
        switch (plane) {
        case Plane::XY:
            return {position.x, position.y};
        case Plane::XZ:
            return {position.x, position.z};
        case Plane::YZ:
            return {position.y, position.z};
        case Plane::ZY:
            break;
        }
        return {position.z, position.y};
    }

    [[nodiscard]] double pixelsPerUnit(QSizeF pane) const {
        return std::max(1.0, std::min(pane.width(), pane.height())) / span;
    }

    [[nodiscard]] QPointF pixelOf(QPointF point, QSizeF pane) const {
        const QPointF offset = (point - centre) * pixelsPerUnit(pane);
        return {pane.width() / 2 + offset.x(), pane.height() / 2 - offset.y()};
    }

    [[nodiscard]] QPointF flatAt(QPointF pixel, QSizeF pane) const {
        return centre + QPointF(pixel.x() - pane.width() / 2, pane.height() / 2 - pixel.y()) /
                            pixelsPerUnit(pane);
    }

    /// A factor below 1 closes in.
    void zoom(double factor, QPointF around) {
        const double wanted = std::clamp(span * factor, 1e-4, 1e9);
        centre = around + (centre - around) * (wanted / span);
        span = wanted;
    }
};

} // namespace syncscope::inspector
