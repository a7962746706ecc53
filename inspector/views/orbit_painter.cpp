#include "views/orbit_painter.hpp"
#include "views/callout_painting.hpp"
#include "views/level_painting.hpp"
#include "views/orbit_scene.hpp"
#include "views/pane_painting.hpp"

#include <syncscope/recorder/internal/scene_poses.hpp>

#include <QPainter>
#include <unordered_map>

namespace syncscope::inspector {
namespace {

/// From this reach in pixels, a body shows its name.
constexpr double kNamedReach = 14;
/// With more entities in sight, their markers are plain dots, which are far quicker to draw.
constexpr std::size_t kMostShapedMarkers = 300;
constexpr std::size_t kMostNamesTried = 40;
/// The length in pixels of the arrow of an entity that turns but has no body.
constexpr double kBareArrow = 20;

class OrbitPainter {
public:
    OrbitPainter(QPainter& painter, QSize pane, const Match& match, const ArenaFrame& arenaFrame,
                 const OrbitCamera& camera)
        : painter_(painter), pane_(pane), match_(match), frame_(arenaFrame), camera_(camera),
          up_(match.description().map.up), view_(camera, up_, pane),
          teams_(match, arenaFrame.scene), gridStep_(gridStepWithin(camera.distance / 6)) {}

    void paint() {
        painter_.fillRect(QRect({}, pane_), theme().canvas);
        if (frame_.level) {
            paintLevel(painter_, *frame_.level, view_);
        }
        painter_.setRenderHint(QPainter::Antialiasing);
        paintGrid();
        paintMap();
        const std::vector<SightedEntity> sighted = sightedEntities(match_, frame_, view_);
        for (const SightedEntity& each : sighted) {
            if (each.pose) {
                paintEntity(each);
            }
        }
        paintLinks(sighted);
        paintSelectedLayers();
        paintTrails();
        paintMarkers(sighted.size() > kMostShapedMarkers);
        paintLabels();
        paintAxes();
        paintPaneCaptions(painter_, pane_, frame_);
    }

private:
    void drawLine(Position from, Position to) {
        if (const auto line = view_.line(from, to)) {
            painter_.drawLine(*line);
        }
    }

    /// In pieces, which fade with their distance from the target.
    void paintGrid() {
        constexpr int kCells = 16;
        constexpr int kPiece = 2;
        const QPointF target = groundPart(up_, camera_.target) / gridStep_;
        const QPointF middle(std::round(target.x()), std::round(target.y()));
        for (int line = -kCells; line <= kCells; ++line) {
            for (int from = -kCells; from < kCells; from += kPiece) {
                for (const auto& [start, way] : {std::pair(QPointF(from, line), QPointF(kPiece, 0)),
                                                 {QPointF(line, from), QPointF(0, kPiece)}}) {
                    const QPointF corner = middle + start;
                    const double fade = 1 - QLineF(target, corner + way / 2).length() / kCells;
                    if (fade > 0) {
                        painter_.setPen(QPen(withAlpha(theme().muted, 0.3 * fade), 0));
                        drawLine(view_.onGround(corner * gridStep_),
                                 view_.onGround((corner + way) * gridStep_));
                    }
                }
            }
        }
    }

    void paintMap() {
        const auto outline = [&](const Polygon& polygon) {
            for (std::size_t index = 0; index < polygon.size(); ++index) {
                const MapPoint next = polygon[(index + 1) % polygon.size()];
                drawLine(view_.onGround({polygon[index].x, polygon[index].y}),
                         view_.onGround({next.x, next.y}));
            }
        };
        painter_.setPen(QPen(withAlpha(theme().muted, 0.7), 0));
        outline(match_.description().map.boundary);
        std::ranges::for_each(match_.description().map.obstacles, outline);
    }

    /// Tells an entity's height, which perspective alone does not.
    void paintPlumbLine(Position position, QColor colour) {
        const Position foot = view_.onGround(groundPart(up_, position));
        const auto line = view_.line(position, foot);
        if (!line || line->length() < 4) {
            return;
        }
        painter_.setPen(QPen(withAlpha(colour, 0.45), 0));
        painter_.drawLine(*line);
        const double arm = 4 / view_.pixelsPerUnit(view_.depthOf(foot));
        for (const Position way : {worldPoint(up_, {arm, 0}, 0), worldPoint(up_, {0, arm}, 0)}) {
            drawLine(foot - way, foot + way);
        }
    }

    void paintSolid(const BodySolid& solid, QColor fill, QColor edge) {
        for (const BodySolid::Face& face : solid.faces) {
            // Smoothing a fill costs much more than smoothing its edge.
            if (fill.isValid()) {
                painter_.setRenderHint(QPainter::Antialiasing, false);
                painter_.setPen(Qt::NoPen);
                painter_.setBrush(withAlpha(fill, 0.08 + 0.3 * face.light));
                painter_.drawConvexPolygon(face.corners);
                painter_.setRenderHint(QPainter::Antialiasing);
            }
            painter_.setPen(QPen(edge, 0));
            painter_.setBrush(Qt::NoBrush);
            painter_.drawConvexPolygon(face.corners);
        }
        painter_.setPen(QPen(withAlpha(edge, 0.5), 0));
        painter_.drawLines(solid.rings);
    }

    /// An arrow along the entity's own X axis. With a quaternion, a fin along its up axis shows
    /// the roll.
    void paintHeading(const recorder::SceneEntity& entity, const recorder::Pose& pose,
                      QColor colour) {
        const Layout& kind = match_.description().kinds[entity.row.kind];
        const bool rolls = kind.findSlot(Role::Orientation).has_value();
        if (!pose.rotation || !(rolls || kind.findSlot(Role::Facing)) ||
            !view_.pixelOf(pose.position)) {
            return;
        }
        const syncscope::Shape body = bodyOf(match_, entity.row.kind, entity.values);
        const double pixel = 1 / view_.pixelsPerUnit(view_.depthOf(pose.position));
        const double front = body.type == ShapeType::Box ? body.length / 2 : body.radius;
        const double length = front > 0 ? 1.5 * front + 4 * pixel : kBareArrow * pixel;
        const auto at = [&](double ahead, double aside, double above) {
            return pose.position + (*pose.rotation)(worldPoint(up_, QPointF(ahead, aside) * length,
                                                               body.raised + above * length));
        };
        painter_.setPen(QPen(colour, 0));
        for (const Position from : {at(0, 0, 0), at(0.72, 0.16, 0), at(0.72, -0.16, 0)}) {
            drawLine(from, at(1, 0, 0));
        }
        if (rolls) {
            drawLine(at(0, 0, 0), at(0, 0, 0.35));
            drawLine(at(0, 0, 0.35), at(0.4, 0, 0));
        }
    }

    /// Stands in for the body of an entity that has a team and no shape.
    void paintTeamRing(const SightedEntity& each, QColor colour) {
        const auto centre = view_.pixelOf(each.pose->position);
        if (centre && each.size == 0 &&
            match_.description().kinds[each.entity->row.kind].findSlot(Role::Team)) {
            painter_.setPen(QPen(colour, 0));
            painter_.setBrush(withAlpha(colour, 0.2));
            painter_.drawEllipse(*centre, 7, 7);
        }
    }

    /// Joins each entity's markers, which lie apart by the latency between its layers.
    void paintLinks(std::span<const SightedEntity> sighted) {
        std::unordered_map<EntityId, Position> bodies;
        for (const SightedEntity& each : sighted) {
            if (each.pose && each.entity->row.id != frame_.selected) {
                bodies.emplace(each.entity->row.id, each.pose->position);
            }
        }
        for (const Layer layer : kLayers) {
            painter_.setPen(QPen(withAlpha(theme().layers[layer], 0.45), 0));
            for (const recorder::SceneEntity& entity : frame_.scene.layers[layer].entities) {
                if (const auto body = bodies.find(entity.row.id);
                    frame_.shown[layer] && entity.position && body != bodies.end() &&
                    body->second != *entity.position) {
                    drawLine(body->second, *entity.position);
                }
            }
        }
    }

    void paintEntity(const SightedEntity& each) {
        const bool selected = each.entity->row.id == frame_.selected;
        const QColor colour = teams_.of(*each.entity);
        const QColor edge = selected ? theme().text : withAlpha(colour, 0.85);
        if (!selected) {
            paintPlumbLine(each.pose->position, colour);
        }
        // A body close to the camera would tint all that lies behind it.
        paintSolid(each.solid, selected || each.depth > camera_.distance / 2 ? colour : QColor(),
                   edge);
        paintTeamRing(each, colour);
        paintHeading(*each.entity, *each.pose, edge);
        const QRectF box = each.solid.bounds();
        if (selected) {
            selectedBody_ = box;
            selectedLayer_ = each.layer;
        } else if (each.size >= kNamedReach && !box.isEmpty()) {
            named_.emplace_back(QPointF(box.center().x(), box.bottom() + 3), each.entity);
        }
    }

    /// The selected entity has an outline and an arrow in each layer, so a wrong rotation shows.
    void paintSelectedLayers() {
        for (const Layer layer : kLayers) {
            const recorder::SceneEntity* entity = frame_.scene.layers[layer].find(frame_.selected);
            const auto pose = frame_.shown[layer] && entity != nullptr
                                  ? poseIn(match_, frame_.scene, layer, *entity)
                                  : std::nullopt;
            if (!pose) {
                continue;
            }
            const QColor colour = theme().layers[layer];
            paintPlumbLine(pose->position, colour);
            if (layer != selectedLayer_) {
                BodySolid solid =
                    solidOf(bodyOf(match_, entity->row.kind, entity->values), *pose, up_, view_);
                solid.rings.clear();
                paintSolid(solid, {}, withAlpha(colour, 0.6));
                paintHeading(*entity, *pose, colour);
            }
        }
    }

    void paintTrails() {
        for (const Layer layer : kLayers) {
            const std::vector<Position>& trail = frame_.trails[layer];
            QPen pen(Qt::SolidPattern, 1.6, Qt::SolidLine, Qt::FlatCap);
            for (std::size_t index = 1; index < trail.size(); ++index) {
                const double age = 1 - static_cast<double>(index) / double(trail.size());
                pen.setColor(withAlpha(theme().layers[layer], 0.8 - 0.7 * age));
                painter_.setPen(pen);
                drawLine(trail[index - 1], trail[index]);
            }
        }
    }

    void paintMarkers(bool crowded) {
        painter_.setRenderHint(QPainter::Antialiasing, !crowded);
        painter_.setPen(Qt::NoPen);
        for (const Layer layer : kLayers) {
            painter_.setBrush(theme().layers[layer]);
            for (const recorder::SceneEntity& entity : frame_.scene.layers[layer].entities) {
                if (!frame_.shown[layer] || !entity.position || entity.row.id == frame_.selected ||
                    !view_.sees(*entity.position, 0)) {
                    continue;
                }
                const QPointF centre = *view_.pixelOf(*entity.position);
                if (crowded) {
                    painter_.fillRect(QRect(centre.toPoint() - QPoint(1, 1), QSize(3, 3)),
                                      theme().layers[layer]);
                } else {
                    drawShape(painter_, shapeOf(layer), centre, 2.6);
                }
            }
        }
        painter_.setRenderHint(QPainter::Antialiasing);
    }

    void paintLabels() {
        std::vector<QPointF> pixels;
        for (const Callout& callout : frame_.callouts) {
            pixels.push_back(view_.pixelOf(callout.position).value_or(QPointF(qQNaN(), qQNaN())));
        }
        std::vector<std::pair<QPointF, QString>> names;
        for (auto each = named_.rbegin(); each != named_.rend() && names.size() < kMostNamesTried;
             ++each) {
            names.emplace_back(each->first, entityText(match_, *each->second));
        }
        paintEntityNames(painter_, names,
                         paintCallouts(painter_, pane_, frame_.callouts, pixels, selectedBody_));
    }

    /// Which way the game's axes point, and what the grid measures.
    void paintAxes() {
        const QPointF origin(36, pane_.height() - 38);
        for (const auto& [name, axis] :
             {std::pair("X", Position{1, 0, 0}), {"Y", {0, 1, 0}}, {"Z", {0, 0, 1}}}) {
            const QPointF way = view_.screenWay(axis) * 20;
            const double length = std::max(std::hypot(way.x(), way.y()), 1.0);
            painter_.setPen(QPen(theme().muted, 1.2));
            painter_.drawLine(origin, origin + way);
            painter_.drawText(QRectF(origin + way * (1 + 8 / length), QSizeF()),
                              Qt::AlignCenter | Qt::TextDontClip, name);
        }
        const double height = std::round(camera_.ground / gridStep_ * 100) * gridStep_ / 100 + 0.0;
        painter_.drawText(QPointF(76, pane_.height() - 8.5),
                          "Grid of " + lengthText(match_, gridStep_) +
                              (up_ == Axis::Z ? " at Z = " : " at Y = ") + QString::number(height));
    }

    QPainter& painter_;
    QSize pane_;
    const Match& match_;
    const ArenaFrame& frame_;
    const OrbitCamera& camera_;
    Axis up_;
    Perspective view_;
    TeamColours teams_;
    double gridStep_; ///< In the world's units.
    QRectF selectedBody_;
    std::optional<Layer> selectedLayer_; ///< The one in which the selected entity is filled.
    std::vector<std::pair<QPointF, const recorder::SceneEntity*>> named_; ///< The nearest last.
};

} // namespace

void paintOrbit(QPainter& painter, QSize pane, const Match& match, const ArenaFrame& arenaFrame,
                const OrbitCamera& camera) {
    OrbitPainter(painter, pane, match, arenaFrame, camera).paint();
}

} // namespace syncscope::inspector
