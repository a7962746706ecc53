#include "views/orbit_view.hpp"
#include "views/orbit_framing.hpp"
#include "views/orbit_painter.hpp"
#include "views/orbit_scene.hpp"
#include "views/pane_painting.hpp"
#include "views/widgets.hpp"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

namespace syncscope::inspector {
namespace {

constexpr double kRadiansPerPixel = 0.008;

} // namespace

OrbitView::OrbitView(Session& session, QBoxLayout* bar, std::vector<QWidget*> flat)
    : Panel(session, Change::Grown | Change::Playhead | Change::Client | Change::Entity |
                         Change::Display | Change::Framing | Change::Verdict | Change::Subject),
      flat_(std::move(flat)),
      switch_(flatButton("3D", "Show the arena in 3D (V). Drag to orbit, right drag to pan", true)),
      mirror_(flatButton("Mirror", "Use the other handedness, as for Unreal, Godot and three.js",
                         true)),
      follow_(flatButton("Follow", "Keep the selected entity in view", true)) {
    setObjectName("3D view");
    setFocusPolicy(Qt::ClickFocus);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setFont(smallFont(*this));
    setMinimumSize(100, 120);
    QToolButton* whole = flatButton("Map", "Show the whole map (F); Z zooms back to the entity");
    follow_->setObjectName("Follow in 3D");
    whole->setObjectName("Map in 3D");
    controls_ = buttonRow({mirror_, follow_, whole});
    bar->addWidget(controls_);
    bar->addWidget(switch_);
    connect(switch_, &QToolButton::clicked, this, [this](bool on) { turnOn(on); });
    connect(mirror_, &QToolButton::clicked, this, [this](bool on) { setMirrored(on); });
    connect(follow_, &QToolButton::clicked, this, [this] { refresh({}); });
    connect(whole, &QToolButton::clicked, this, [this] { fit(); });
    controls_->hide();
    hide();
}

void OrbitView::turnOn(bool on) {
    switch_->setChecked(on);
    // Both at once would need more room for a moment, and push the docks aside for good.
    const std::vector<QWidget*> own{controls_, this};
    for (QWidget* widget : on ? flat_ : own) {
        widget->hide();
    }
    for (QWidget* widget : on ? own : flat_) {
        widget->show();
    }
}

void OrbitView::setMirrored(bool mirrored) {
    mirror_->setChecked(camera_.mirrored = mirrored);
    update();
}

bool OrbitView::following() const {
    return follow_->isChecked();
}

void OrbitView::refresh(Changes changes) {
    const bool otherMode =
        !frames_.empty() && frames_.front().scene.alignment != session().alignment();
    match_ = session().match();
    frames_ = arenaFrames(session());
    if (!aimed_ || (otherMode && following()) ||
        changes.testAnyFlags(Change::Opened | Change::Framing) ||
        (session().verdict() && changes.testFlag(Change::Verdict))) {
        follow_->setChecked(frameOrbit(camera_, *match_, frames_));
        aimed_ = following() || fitOrbit(camera_, *match_, frames_.front());
    } else if (following() && !session().verdict()) {
        followOrbit(camera_, *match_, frames_.front());
    }
    update();
}

void OrbitView::fit() {
    if (match_) {
        fitOrbit(camera_, *match_, frames_.front());
        follow_->setChecked(false);
        update();
    }
}

void OrbitView::zoom(double factor) {
    camera_.zoom(factor);
    update();
}

void OrbitView::turn(double sideways) {
    camera_.turn(sideways, 0);
    update();
}

Perspective OrbitView::perspective() const {
    return {camera_, match_ ? match_->description().map.up : Axis::Z,
            paneRect(size(), 0, frames_.size()).size()};
}

std::optional<QPointF> OrbitView::markerOf(Layer layer, EntityId entity) const {
    const recorder::SceneEntity* found = !frames_.empty() && frames_[0].shown[layer]
                                             ? frames_[0].scene.layers[layer].find(entity)
                                             : nullptr;
    return found != nullptr && found->position ? perspective().pixelOf(*found->position)
                                               : std::nullopt;
}

const recorder::SceneEntity* OrbitView::entityAt(QPointF pixel) const {
    for (std::size_t index = 0; index < frames_.size(); ++index) {
        if (const QRectF pane = paneRect(size(), index, frames_.size()); pane.contains(pixel)) {
            return entitySeenAt(pixel - pane.topLeft(), *match_, frames_[index], perspective());
        }
    }
    return nullptr;
}

bool OrbitView::event(QEvent* event) {
    if (event->type() == QEvent::ToolTip) {
        const auto& help = static_cast<const QHelpEvent&>(*event);
        if (const recorder::SceneEntity* entity = entityAt(help.pos())) {
            QToolTip::showText(help.globalPos(), toolTipText(entityText(*match_, *entity)), this);
            return true;
        }
        QToolTip::hideText();
    }
    return Panel::event(event);
}

void OrbitView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    if (frames_.size() != 1) {
        painter.fillRect(rect(), theme().window);
    }
    paintPanes(painter, size(), frames_, [&](QSize pane, const ArenaFrame& arenaFrame) {
        paintOrbit(painter, pane, *match_, arenaFrame, camera_);
    });
}

void OrbitView::mousePressEvent(QMouseEvent* event) {
    pointer_ = event->position();
    dragging_ = false;
}

void OrbitView::mouseMoveEvent(QMouseEvent* event) {
    const QPointF moved = event->position() - pointer_;
    dragging_ = dragging_ || moved.manhattanLength() > 3;
    if (!dragging_) {
        return;
    }
    pointer_ = event->position();
    if (event->buttons() == Qt::LeftButton && !event->modifiers().testFlag(Qt::ShiftModifier)) {
        camera_.turn(-moved.x() * kRadiansPerPixel, moved.y() * kRadiansPerPixel);
    } else {
        camera_.target = camera_.target - perspective().worldWay(moved);
        follow_->setChecked(false);
    }
    update();
}

void OrbitView::mouseReleaseEvent(QMouseEvent* event) {
    if (dragging_ || event->button() != Qt::LeftButton) {
        return;
    }
    if (const recorder::SceneEntity* entity = entityAt(event->position())) {
        session().setEntity(entity->row.id);
    }
}

void OrbitView::wheelEvent(QWheelEvent* event) {
    zoom(std::pow(0.8, event->angleDelta().y() / 120.0));
}

} // namespace syncscope::inspector
