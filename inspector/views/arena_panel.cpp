#include "views/arena_panel.hpp"
#include "state/level_picture.hpp"
#include "views/arena_framing.hpp"
#include "views/widgets.hpp"

#include <QCursor>

namespace syncscope::inspector {
namespace {

/// While following, the entity may stray this share of the span before the camera moves.
constexpr double kFollowSlack = 0.2;

constexpr recorder::PerLayer<const char*> kLayerHints{
    {"The server's authoritative state (1)", "The client's copy from its newest snapshot (2)",
     "The client's prediction of its own entities (3)",
     "What the player's screen showed. For a predicted entity it is called displayed (4)"}};

void include(std::optional<QRectF>& bounds, QPointF point) {
    if (std::isfinite(point.x()) && std::isfinite(point.y())) {
        const QRectF old = bounds.value_or(QRectF(point, point));
        bounds =
            QRectF(QPointF(std::min(old.left(), point.x()), std::min(old.top(), point.y())),
                   QPointF(std::max(old.right(), point.x()), std::max(old.bottom(), point.y())));
    }
}

} // namespace

ArenaPanel::ArenaPanel(Session& session)
    : Panel(session, Change::Grown | Change::Playhead | Change::Client | Change::Entity |
                         Change::Display | Change::Framing | Change::Verdict) {
    setObjectName("arena");
    QVBoxLayout* column = columnIn(this);
    QHBoxLayout* bar = barIn(column);
    auto* flat = new QWidget;
    orbit_ = new OrbitView(session, bar, {flat, buildBar(bar)});
    column->addWidget(flat, 1);
    column->addWidget(orbit_, 1);

    auto* row = new QHBoxLayout;
    row->setSpacing(5);
    columnIn(flat)->addLayout(row, 1);
    for (ArenaView*& pane : panes_) {
        pane = new ArenaView(session, camera_, [this](bool panned) { cameraMoved(panned); });
        row->addWidget(pane, 1);
    }

    verdictBar_ = new QWidget;
    verdictText_ = plainLabel({}, true);
    verdictText_->setObjectName("verdict");
    QToolButton* close = flatButton("Close", "Back to the playhead (Esc)");
    connect(close, &QToolButton::clicked, this, [&session] { session.setVerdict(std::nullopt); });
    QHBoxLayout* verdictRow = barIn(columnIn(verdictBar_));
    verdictRow->addWidget(verdictText_, 1);
    verdictRow->addWidget(close, 0, Qt::AlignTop);
    column->addWidget(verdictBar_);
}

QWidget* ArenaPanel::buildBar(QHBoxLayout* bar) {
    bar->setSpacing(2);
    for (const Layer layer : kLayers) {
        QToolButton* button = legend_[layer] =
            flatButton(layerText(layer), kLayerHints[layer], true);
        button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
        button->setIconSize({13, 13});
        connect(button, &QToolButton::clicked, this,
                [this, layer](bool shown) { session().showLayer(layer, shown); });
        bar->addWidget(button);
    }
    bar->addStretch();
    plane_ = choiceBox("plane", {}, "The axes that are shown");
    connect(plane_, &QComboBox::activated, this, [this] {
        camera_.plane = static_cast<Plane>(plane_->currentData().toInt());
        frameSelection();
    });
    follow_ = flatButton("Follow", "Keep the selected entity in view", true);
    connect(follow_, &QToolButton::clicked, this, [this] { keepInSight(); });
    QToolButton* whole =
        flatButton("Map", "Show the whole map (F over the arena); Z zooms back to the entity");
    connect(whole, &QToolButton::clicked, this, [this] { fit(); });
    QWidget* controls = buttonRow({plane_, follow_, whole});
    bar->addWidget(controls);
    return controls;
}

bool ArenaPanel::following() const {
    return follow_->isChecked();
}

void ArenaPanel::offerPlanes() {
    const Description& game = session().match().description();
    const bool yUp = game.map.up == Axis::Y;
    camera_.plane = groundPlane(game.map);
    plane_->clear();
    plane_->addItem(yUp ? "X–Z" : "X–Y", static_cast<int>(camera_.plane));
    plane_->addItem(yUp ? "X–Y" : "X–Z", static_cast<int>(yUp ? Plane::XY : Plane::XZ));
    plane_->addItem(yUp ? "Z–Y" : "Y–Z", static_cast<int>(yUp ? Plane::ZY : Plane::YZ));
    plane_->setVisible(std::ranges::any_of(game.kinds, [](const Layout& kind) {
        return kind.findSlot(Role::PositionY) && kind.findSlot(Role::PositionZ);
    }));
}

void ArenaPanel::refresh(Changes changes) {
    if (changes.testFlag(Change::Opened)) {
        offerPlanes();
    }
    if (changes.testAnyFlags(Change::Display | Change::Theme)) {
        for (const Layer layer : kLayers) {
            legend_[layer]->setIcon(shapeIcon(shapeOf(layer), theme().layers[layer]));
            legend_[layer]->setChecked(session().layersShown()[layer]);
        }
    }
    const auto& verdict = session().verdict();
    verdictBar_->setVisible(verdict.has_value());
    if (verdict) {
        verdictText_->setText(verdictText(session().match(), *verdict));
    }
    showFrames();
    const bool otherMode =
        std::exchange(alignment_, session().alignment()) != session().alignment();
    if (changes.testFlag(Change::Framing) && !plane_->isHidden()) {
        const Plane plane =
            planeOfError(session(), camera_.plane, changes.testFlag(Change::Subject));
        plane_->setCurrentIndex(plane_->findData(static_cast<int>(plane)));
        camera_.plane = plane;
    }
    if (changes.testFlag(Change::Framing) || (verdict && changes.testFlag(Change::Verdict)) ||
        (otherMode && framedSpan_ && follow_->isChecked())) {
        frameSelection();
    } else if (!verdict) {
        keepInSight();
    }
}

void ArenaPanel::showFrames() {
    std::vector<ArenaFrame> frames = arenaFrames(session());
    for (std::size_t index = 0; index < panes_.size(); ++index) {
        panes_[index]->setVisible(index < frames.size());
        panes_[index]->setArenaFrame(index < frames.size() ? std::move(frames[index])
                                                           : ArenaFrame());
    }
}

std::optional<QRectF> ArenaPanel::calloutBounds() const {
    std::optional<QRectF> bounds;
    for (const ArenaView* pane : panes_) {
        for (const Callout& callout : pane->arenaFrame().callouts) {
            if (!callout.aside) {
                include(bounds, camera_.flat(callout.position));
            }
        }
    }
    return bounds;
}

std::optional<QRectF> ArenaPanel::worldBounds() const {
    std::optional<QRectF> bounds;
    const MapOutline& map = session().match().description().map;
    if (const auto& level = session().level(); level && camera_.plane == groundPlane(map)) {
        include(bounds, {level->bounds.left, level->bounds.bottom});
        include(bounds, {level->bounds.right, level->bounds.top});
    }
    if (camera_.plane == groundPlane(map) && !map.boundary.empty()) {
        for (const MapPoint& point : map.boundary) {
            include(bounds, {point.x, point.y});
        }
        return bounds;
    }
    for (const recorder::SceneLayer& layer : panes_[0]->arenaFrame().scene.layers.items) {
        for (const recorder::SceneEntity& entity : layer.entities) {
            if (entity.position) {
                include(bounds, camera_.flat(*entity.position));
            }
        }
    }
    return bounds;
}

void ArenaPanel::fit() {
    if (const auto bounds = worldBounds()) {
        const QSizeF pane = panes_[0]->size();
        const double span =
            std::min(pane.width(), pane.height()) *
            std::max(bounds->width() / pane.width(), bounds->height() / pane.height());
        camera_.centre = bounds->center();
        camera_.span = span > 0 ? std::clamp(span * 1.12, 1e-4, 1e9) : 10;
    }
    cameraMoved(true);
}

void ArenaPanel::frameSelection() {
    const auto bounds = calloutBounds();
    fit();
    const ArenaFrame& frame = panes_[0]->arenaFrame();
    const double spread = bounds ? std::max(bounds->width(), bounds->height()) : 0;
    // One position alone is best seen in its surroundings.
    if (!bounds || (frame.callouts.size() < 2 && spread == 0)) {
        return;
    }
    camera_.centre = bounds->center();
    camera_.span = spanToShow(session().match(), frame, camera_, spread);
    framedSpan_ = camera_.span;
    follow_->setChecked(true);
}

void ArenaPanel::keepInSight() {
    const std::vector<Callout>& callouts = panes_[0]->arenaFrame().callouts;
    const auto bounds = calloutBounds();
    if (!follow_->isChecked() || !bounds) {
        return;
    }
    // The last is what the screen showed, which moves at every frame and not only at every tick.
    QPointF followed = camera_.flat(callouts.back().position);
    if (session().alignment() == Alignment::SameTick) {
        followed = bounds->center();
        const double needed =
            std::max(bounds->width(), bounds->height()) / (1 - 2.5 * kFollowSlack);
        camera_.span = framedSpan_ ? std::clamp(needed, *framedSpan_, 1e9) : camera_.span;
    }
    const QPointF offset = followed - camera_.centre;
    const double slack = camera_.span * kFollowSlack;
    if (!std::isfinite(offset.manhattanLength())) {
        return;
    }
    camera_.centre += offset.manhattanLength() > camera_.span
                          ? offset
                          : offset - QPointF(std::clamp(offset.x(), -slack, slack),
                                             std::clamp(offset.y(), -slack, slack));
    for (ArenaView* pane : panes_) {
        pane->update();
    }
}

void ArenaPanel::zoom(double factor) {
    QPointF around = camera_.centre;
    for (const ArenaView* pane : panes_) {
        if (pane->underMouse()) {
            around = camera_.flatAt(pane->mapFromGlobal(QCursor::pos()), pane->size());
        }
    }
    camera_.zoom(factor, around);
    cameraMoved(false);
}

void ArenaPanel::pan(double share) {
    camera_.centre.rx() += share * camera_.span;
    cameraMoved(true);
}

void ArenaPanel::cameraMoved(bool panned) {
    framedSpan_.reset();
    if (panned) {
        follow_->setChecked(false);
    }
    for (ArenaView* pane : panes_) {
        pane->update();
    }
}

} // namespace syncscope::inspector
