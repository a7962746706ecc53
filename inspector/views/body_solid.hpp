#pragma once

#include "views/orbit_camera.hpp"

#include <syncscope/recorder/internal/pose.hpp>

namespace syncscope::inspector {

/// An entity's body as a camera sees it, in pixels.
struct BodySolid {
    struct Face {
        QPolygonF corners;
        double light = 1; ///< From 0 for one that faces down to 1 for one that faces up.
    };

    /// The sides of a box that face the camera, or the outline of a round body.
    std::vector<Face> faces;
    QList<QLineF> rings; ///< The near halves of a round body's girths, which show its tilt.

    [[nodiscard]] bool contains(QPointF pixel) const;
    [[nodiscard]] QRectF bounds() const;
};

/// A body that holds the camera has only its rings, or the faces that lie ahead.
BodySolid solidOf(const syncscope::Shape& body, const recorder::Pose& pose, Axis up,
                  const Perspective& perspective);

} // namespace syncscope::inspector
