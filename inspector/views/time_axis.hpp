#pragma once

#include "views/panel.hpp"

namespace syncscope::inspector {

/// A panel that lays the session's view out from left to right. The wheel zooms at the pointer, a
/// click seeks, and it draws the playhead, the hover and the range that all such panels share.
class TimeAxis : public Panel {
public:
    TimeAxis(Session& session, Changes interest, QWidget* parent = nullptr);

    /// Where the view is laid out.
    [[nodiscard]] virtual QRect timeArea() const = 0;
    [[nodiscard]] double xOf(MatchTime time) const;
    [[nodiscard]] MatchTime timeOfX(double x) const;

protected:
    enum class Drag : std::uint8_t { Scrub, Pan, Select, Own };

    /// What the left button does. With Shift it always selects, and the other buttons always pan.
    [[nodiscard]] virtual Drag dragAt(QPoint point) const = 0;
    /// For Drag::Own.
    virtual void draggedTo(QPoint /*point*/) {}
    virtual void clicked(QPoint point);

    void drawCursors(QPainter& painter) const;
    /// Repaints just where the cursors were and are.
    void moveCursors();

    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    struct Gesture {
        Drag drag = Drag::Scrub;
        QPoint from;
        MatchTime grabbed;
        bool moved = false;
    };

    [[nodiscard]] QRegion cursorRegion() const;

    std::optional<Gesture> gesture_;
    mutable QRegion cursorsDrawn_;
};

} // namespace syncscope::inspector
