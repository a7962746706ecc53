#include "views/level_painting.hpp"

#include <QPainter>

namespace syncscope::inspector {
namespace {

/// Faint enough for markers and labels to stand out on any picture.
constexpr double kLevelOpacity = 0.45;

void fillWithLevel(QPainter& painter, const QPolygonF& area, const LevelPicture& level,
                   const QTransform& groundToPixels) {
    QBrush brush(level.image);
    brush.setTransform(level.toGround() * groundToPixels);
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing, false);
    painter.setRenderHint(QPainter::SmoothPixmapTransform);
    painter.setOpacity(kLevelOpacity);
    painter.setPen(Qt::NoPen);
    painter.setBrush(brush);
    painter.drawConvexPolygon(area);
    painter.restore();
}

} // namespace

void paintLevel(QPainter& painter, QSize pane, const LevelPicture& level,
                const ArenaCamera& camera) {
    const QPointF origin = camera.pixelOf({}, pane);
    const double scale = camera.pixelsPerUnit(pane);
    const QTransform toPixels(scale, 0, 0, -scale, origin.x(), origin.y());
    const QRectF covered = (level.toGround() * toPixels).mapRect(QRectF(level.image.rect()));
    fillWithLevel(painter, covered & QRectF({}, pane), level, toPixels);
}

void paintLevel(QPainter& painter, const LevelPicture& level, const Perspective& perspective) {
    const LevelBounds& edges = level.bounds;
    const std::array corners{perspective.onGround({edges.left, edges.bottom}),
                             perspective.onGround({edges.right, edges.bottom}),
                             perspective.onGround({edges.right, edges.top}),
                             perspective.onGround({edges.left, edges.top})};
    fillWithLevel(painter, perspective.polygon(corners), level, perspective.groundToPixels());
}

} // namespace syncscope::inspector
