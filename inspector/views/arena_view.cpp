#include "views/arena_view.hpp"
#include "views/arena_painter.hpp"
#include "views/widgets.hpp"

#include "views/body_outline.hpp"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

namespace syncscope::inspector {

ArenaView::ArenaView(Session& session, ArenaCamera& camera, std::function<void(bool)> moved)
    : session_(session), camera_(camera), moved_(std::move(moved)) {
    setAttribute(Qt::WA_OpaquePaintEvent);
    setFocusPolicy(Qt::ClickFocus);
    setFont(smallFont(*this));
    setMinimumSize(100, 120);
}

void ArenaView::setArenaFrame(ArenaFrame arenaFrame) {
    arenaFrame_ = std::move(arenaFrame);
    matchId_ = session_.match().id();
    update();
}

std::optional<QPointF> ArenaView::markerOf(Layer layer, EntityId entity) const {
    const recorder::SceneEntity* found = arenaFrame_.scene.layers[layer].find(entity);
    if (!arenaFrame_.shown[layer] || found == nullptr || !found->position) {
        return std::nullopt;
    }
    return camera_.pixelOf(camera_.flat(*found->position), size());
}

const recorder::SceneEntity* ArenaView::entityAt(QPointF pixel) const {
    constexpr double kPickReach = 12;
    const recorder::SceneEntity* nearest = nullptr;
    double least = std::numeric_limits<double>::infinity();
    for (const Layer layer : kLayers) {
        for (const recorder::SceneEntity& entity : arenaFrame_.scene.layers[layer].entities) {
            if (!arenaFrame_.shown[layer] || !entity.position) {
                continue;
            }
            const double apart =
                QLineF(pixel, camera_.pixelOf(camera_.flat(*entity.position), size())).length();
            const auto isOnBody = [&] {
                const auto outline =
                    outlineOf(session_.match(), arenaFrame_.scene, layer, entity, camera_);
                return outline && outline->contains(camera_.flatAt(pixel, size()) -
                                                    camera_.flat(*entity.position));
            };
            if (apart < least && (apart <= kPickReach || isOnBody())) {
                least = apart;
                nearest = &entity;
            }
        }
    }
    return nearest;
}

bool ArenaView::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip) {
        return QWidget::event(event);
    }
    const auto* help = static_cast<QHelpEvent*>(event);
    const recorder::SceneEntity* entity = entityAt(help->pos());
    QToolTip::showText(help->globalPos(),
                       entity != nullptr ? toolTipText(entityText(session_.match(), *entity)) : "",
                       this);
    return true;
}

void ArenaView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    if (session_.isOpen() && session_.match().id() == matchId_) {
        paintArena(painter, size(), session_.match(), arenaFrame_, camera_);
    } else {
        painter.fillRect(rect(), theme().canvas);
    }
}

void ArenaView::mousePressEvent(QMouseEvent* event) {
    pressed_ = event->position();
    grabbed_ = camera_.flatAt(pressed_, size());
    dragging_ = false;
}

void ArenaView::mouseMoveEvent(QMouseEvent* event) {
    dragging_ = dragging_ || (event->position() - pressed_).manhattanLength() > 3;
    if (dragging_) {
        camera_.centre += grabbed_ - camera_.flatAt(event->position(), size());
        moved_(true);
    }
}

void ArenaView::mouseReleaseEvent(QMouseEvent* event) {
    const recorder::SceneEntity* entity = entityAt(event->position());
    if (!dragging_ && event->button() == Qt::LeftButton && entity != nullptr) {
        session_.setEntity(entity->row.id);
    }
}

void ArenaView::wheelEvent(QWheelEvent* event) {
    camera_.zoom(std::pow(0.8, event->angleDelta().y() / 120.0),
                 camera_.flatAt(event->position(), size()));
    moved_(false);
}

} // namespace syncscope::inspector
