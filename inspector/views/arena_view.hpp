#pragma once

#include "models/arena_frame.hpp"
#include "views/arena_camera.hpp"

#include <QWidget>

namespace syncscope::inspector {

/// One pane of the arena. A drag pans, the wheel zooms at the pointer, and a click picks.
class ArenaView : public QWidget {
public:
    /// The camera is shared with the other panes. `moved(panned)` tells that the user moved it.
    ArenaView(Session& session, ArenaCamera& camera, std::function<void(bool)> moved);

    void setArenaFrame(ArenaFrame arenaFrame);
    [[nodiscard]] const ArenaFrame& arenaFrame() const { return arenaFrame_; }

    /// Where an entity's marker is drawn; nothing if the layer lacks it or is switched off.
    [[nodiscard]] std::optional<QPointF> markerOf(Layer layer, EntityId entity) const;

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;

private:
    [[nodiscard]] const recorder::SceneEntity* entityAt(QPointF pixel) const;

    Session& session_;
    ArenaCamera& camera_;
    std::function<void(bool)> moved_;
    ArenaFrame arenaFrame_;
    std::string matchId_; ///< Whose kinds the frame's rows name.
    QPointF pressed_;
    QPointF grabbed_; ///< The flat point that stays under the pointer.
    bool dragging_ = false;
};

} // namespace syncscope::inspector
