#include "views/arena_painter.hpp"
#include "views/body_outline.hpp"
#include "views/callout_painting.hpp"
#include "views/level_painting.hpp"
#include "views/pane_painting.hpp"

#include <syncscope/recorder/internal/pose.hpp>

#include <QPainter>
#include <unordered_map>

namespace syncscope::inspector {
namespace {

using recorder::SceneEntity;

/// From this radius in pixels, a body shows its health and name.
constexpr double kDetailedBody = 11;
/// The radius in pixels of what stands in for a body that the game does not describe.
constexpr double kStandInBody = 8;

class ArenaPainter {
public:
    ArenaPainter(QPainter& painter, QSize pane, const Match& match, const ArenaFrame& arenaFrame,
                 const ArenaCamera& camera)
        : painter_(painter), pane_(pane), match_(match), arenaFrame_(arenaFrame),
          teams_(match, arenaFrame.scene), camera_(camera), scale_(camera.pixelsPerUnit(pane)),
          gridStep_(gridStepWithin(110 / scale_)),
          ground_(camera.plane == groundPlane(match.description().map)) {}

    void paint() {
        painter_.fillRect(QRect({}, pane_), theme().canvas);
        if (match_.description().kinds.empty()) {
            painter_.setPen(theme().muted);
            painter_.drawText(QRect({}, pane_), Qt::AlignCenter | Qt::TextWordWrap,
                              arenaFrame_.remark);
            return;
        }
        if (ground_ && arenaFrame_.level) {
            paintLevel(painter_, pane_, *arenaFrame_.level, camera_);
        }
        paintGrid();
        if (ground_) {
            paintMap();
        }
        painter_.setRenderHint(QPainter::Antialiasing);
        paintBodies();
        paintTrails();
        paintMarkers();
        std::vector<QPointF> points;
        for (const Callout& callout : arenaFrame_.callouts) {
            points.push_back(pixelOf(callout.position));
        }
        paintEntityNames(
            painter_, names_,
            paintCallouts(painter_, pane_, arenaFrame_.callouts, points, selectedBody_));
        paintPaneCaptions(painter_, pane_, arenaFrame_);
        paintScale();
    }

private:
    [[nodiscard]] QPointF pixelOf(Position position) const {
        return camera_.pixelOf(camera_.flat(position), pane_);
    }

    /// False for a position that is not a number, too.
    [[nodiscard]] bool inSight(QPointF pixel, double margin) const {
        return pixel.x() > -margin && pixel.y() > -margin && pixel.x() < pane_.width() + margin &&
               pixel.y() < pane_.height() + margin;
    }

    void paintGrid() {
        const QPointF corner = camera_.flatAt({0, 0}, pane_);
        const QPointF first = camera_.pixelOf(
            QPointF(std::ceil(corner.x() / gridStep_), std::floor(corner.y() / gridStep_)) *
                gridStep_,
            pane_);
        const double step = gridStep_ * scale_;
        for (int line = 0; line * step < std::max(pane_.width(), pane_.height()); ++line) {
            painter_.fillRect(QRectF(std::floor(first.x() + line * step), 0, 1, pane_.height()),
                              theme().grid);
            painter_.fillRect(QRectF(0, std::floor(first.y() + line * step), pane_.width(), 1),
                              theme().grid);
        }
    }

    void paintOutline(const Polygon& polygon, QColor fill) {
        QPolygonF outline;
        for (const MapPoint& point : polygon) {
            outline << camera_.pixelOf({point.x, point.y}, pane_);
        }
        if (!outline.boundingRect().intersects(QRectF({}, pane_))) {
            return;
        }
        // Smoothing a fill costs much more than smoothing its edge.
        if (fill.isValid()) {
            painter_.setRenderHint(QPainter::Antialiasing, false);
            painter_.setPen(Qt::NoPen);
            painter_.setBrush(fill);
            painter_.drawPolygon(outline);
        }
        painter_.setRenderHint(QPainter::Antialiasing);
        painter_.setPen(QPen(fill.isValid() ? theme().border : theme().muted, 0));
        painter_.setBrush(Qt::NoBrush);
        painter_.drawPolygon(outline);
    }

    void paintMap() {
        paintOutline(match_.description().map.boundary, {});
        for (const Polygon& obstacle : match_.description().map.obstacles) {
            paintOutline(obstacle, arenaFrame_.level ? QColor()
                                   : theme().dark    ? theme().window.lighter(115)
                                                     : theme().grid);
        }
    }

    [[nodiscard]] std::optional<double> role(const SceneEntity& entity, Role wanted) const {
        return match_.rows().number(entity.row.kind, entity.values, wanted);
    }

    void paintBody(const SceneEntity& entity, QPointF origin, const BodyOutline& outline,
                   bool standIn) {
        const QColor colour = teams_.of(entity);
        const bool selected = entity.row.id == arenaFrame_.selected;
        // Qt is slow to draw what is vastly larger than the pane.
        const double scale =
            std::min(scale_, 4000 / std::max(outline.bounds.width(), outline.bounds.height()));
        const QTransform toPixels(scale, 0, 0, -scale, origin.x(), origin.y());
        const QRectF box = toPixels.mapRect(outline.bounds);
        const double radius = std::max(box.width(), box.height()) / 2;
        if (radius <= 2.5 || !inSight(box.center(), radius + 40)) {
            return;
        }
        if (selected) {
            selectedBody_ = box.adjusted(0, -8, 0, 0);
        }
        painter_.setPen(QPen(selected ? theme().text : withAlpha(colour, 0.75), 0));
        painter_.setBrush(withAlpha(colour, 0.2));
        if (outline.corners.isEmpty()) {
            painter_.drawEllipse(box);
        } else {
            painter_.drawConvexPolygon(toPixels.map(outline.corners));
        }
        if (const QLineF ahead = toPixels.map(outline.facing.value_or(QLineF()));
            ahead.length() > 6) {
            painter_.drawLine(ahead.pointAt(0.55), ahead.pointAt(1 + 3 / ahead.length()));
        }
        if (radius < kDetailedBody && !standIn) {
            return;
        }
        const auto health = role(entity, Role::Health);
        const auto most = role(entity, Role::MaxHealth);
        if (health && most && *most > 0) {
            const double width = std::min(box.width(), 44.0);
            QRectF bar(box.center().x() - width / 2, box.top() - 7, width, 3);
            painter_.fillRect(bar, theme().border);
            bar.setWidth(width * std::clamp(*health / *most, 0.0, 1.0));
            painter_.fillRect(bar, colour);
        }
        if (!selected && !standIn) {
            names_.emplace_back(QPointF(box.center().x(), box.bottom() + 3),
                                entityText(match_, entity));
        }
    }

    /// Each entity has one body, in the first layer shown that has it.
    void paintBodies() {
        for (const Layer layer : kLayers) {
            for (const SceneEntity& entity : arenaFrame_.scene.layers[layer].entities) {
                if (!arenaFrame_.shown[layer] || !entity.position) {
                    continue;
                }
                const QPointF centre = pixelOf(*entity.position);
                const double reach =
                    scale_ *
                    recorder::reachOf(recorder::bodyOf(match_, entity.row.kind, entity.values));
                const bool standIn = !(reach > 0);
                if (!bodies_.emplace(entity.row.id, centre).second || (!standIn && reach <= 2.5) ||
                    !inSight(centre, (standIn ? 0 : reach) + 40)) {
                    continue;
                }
                if (const auto outline = outlineOf(match_, arenaFrame_.scene, layer, entity,
                                                   camera_, kStandInBody / scale_)) {
                    paintBody(entity, centre, *outline, standIn);
                }
            }
        }
    }

    void paintTrails() {
        for (const Layer layer : kLayers) {
            const std::vector<Position>& trail = arenaFrame_.trails[layer];
            for (std::size_t index = 1; index < trail.size(); ++index) {
                const QPointF from = pixelOf(trail[index - 1]);
                const QPointF to = pixelOf(trail[index]);
                if (inSight(from, 500) && inSight(to, 500)) {
                    const double share =
                        static_cast<double>(index) / static_cast<double>(trail.size());
                    painter_.setPen(QPen(withAlpha(theme().layers[layer], 0.1 + 0.6 * share), 1.1,
                                         Qt::SolidLine, Qt::FlatCap));
                    painter_.drawLine(from, to);
                }
            }
        }
    }

    void paintMarkers() {
        const double radius = scale_ * camera_.span < 300 ? 2 : 2.6;
        for (const Layer layer : kLayers) {
            painter_.setBrush(theme().layers[layer]);
            for (const SceneEntity& entity : arenaFrame_.scene.layers[layer].entities) {
                if (!arenaFrame_.shown[layer] || !entity.position ||
                    entity.row.id == arenaFrame_.selected) {
                    continue;
                }
                const QPointF centre = pixelOf(*entity.position);
                if (!inSight(centre, 8)) {
                    continue;
                }
                if (const QPointF body = bodies_[entity.row.id];
                    (body - centre).manhattanLength() > 3 * radius && inSight(body, 2000)) {
                    painter_.setPen(QPen(withAlpha(theme().layers[layer], 0.45), 0));
                    painter_.drawLine(body, centre);
                }
                painter_.setPen(Qt::NoPen);
                drawShape(painter_, shapeOf(layer), centre, radius);
            }
        }
    }

    void paintScale() {
        const QPointF left(10.5, pane_.height() - 9.5);
        const QPointF right = left + QPointF(std::round(gridStep_ * scale_), 0);
        const QPointF rise(0, -4);
        painter_.setPen(QPen(theme().muted, 1));
        painter_.drawPolyline(std::array{left + rise, left, right, right + rise}.data(), 4);
        painter_.drawText(right + QPointF(6, 1), lengthText(match_, gridStep_));
    }

    QPainter& painter_;
    QSize pane_;
    const Match& match_;
    const ArenaFrame& arenaFrame_;
    TeamColours teams_;
    const ArenaCamera& camera_;
    double scale_;    ///< Pixels for a unit of the world.
    double gridStep_; ///< In the world's units.
    bool ground_;
    QRectF selectedBody_;
    std::vector<std::pair<QPointF, QString>> names_; ///< Each with the middle of its top edge.
    std::unordered_map<EntityId, QPointF> bodies_;
};

} // namespace

void paintArena(QPainter& painter, QSize pane, const Match& match, const ArenaFrame& arenaFrame,
                const ArenaCamera& camera) {
    ArenaPainter(painter, pane, match, arenaFrame, camera).paint();
}

} // namespace syncscope::inspector
