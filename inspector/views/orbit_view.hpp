#pragma once

#include "models/arena_frame.hpp"
#include "views/orbit_camera.hpp"
#include "views/panel.hpp"

class QBoxLayout;
class QToolButton;

namespace syncscope::inspector {

/// The arena's panes in 3D. A drag orbits, a right drag pans, the wheel zooms and a click picks.
class OrbitView : public Panel {
public:
    /// Its buttons go in `bar`. While it is on, it takes the place of the `flat` widgets.
    OrbitView(Session& session, QBoxLayout* bar, std::vector<QWidget*> flat);

    [[nodiscard]] bool isOn() const { return !isHidden(); }
    void turnOn(bool on);
    void setMirrored(bool mirrored);

    [[nodiscard]] const QToolButton& mirrorButton() const { return *mirror_; }
    [[nodiscard]] const OrbitCamera& camera() const { return camera_; }
    [[nodiscard]] bool following() const;
    /// Where an entity's marker is drawn in the first pane; nothing if it is not.
    [[nodiscard]] std::optional<QPointF> markerOf(Layer layer, EntityId entity) const;

    /// Shows the whole map.
    void fit();
    void zoom(double factor);
    /// In radians.
    void turn(double sideways);

protected:
    void refresh(Changes changes) override;
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;

private:
    [[nodiscard]] Perspective perspective() const;
    [[nodiscard]] const recorder::SceneEntity* entityAt(QPointF pixel) const;

    std::vector<QWidget*> flat_;
    QToolButton* switch_;
    QToolButton* mirror_;
    QToolButton* follow_;
    QWidget* controls_ = nullptr;
    OrbitCamera camera_;
    std::optional<Match> match_; ///< That of the frames.
    std::vector<ArenaFrame> frames_;
    QPointF pointer_;    ///< Where it was pressed, or last dragged to.
    bool aimed_ = false; ///< At something: a match may be opened at a moment that has no entities.
    bool dragging_ = false;
};

} // namespace syncscope::inspector
