#pragma once

#include <syncscope/moba/human.hpp>

#include <QPainter>

namespace syncscope::moba {

/// Maps the arena onto a part of the window.
struct Camera {
    QRectF frame;
    Vec2 centre;
    double pixelsPerMetre = 1;

    [[nodiscard]] QPointF pixelOf(Vec2 point) const {
        return frame.center() + QPointF(point.x - centre.x, centre.y - point.y) * pixelsPerMetre;
    }

    [[nodiscard]] Vec2 pointAt(QPointF pixel) const {
        const QPointF offset = (pixel - frame.center()) / pixelsPerMetre;
        return centre + Vec2{offset.x(), -offset.y()};
    }
};

inline constexpr QColor kGold{255, 208, 92};
inline constexpr QColor kDanger{255, 110, 100};
inline constexpr QColor kMana{92, 140, 255};
inline constexpr QColor kInk{232, 236, 240};

constexpr QColor colourOf(Team team) {
    return team == Team::Blue ? QColor(74, 163, 255) : QColor(240, 96, 72);
}

inline void setTextSize(QPainter& painter, int pixels, bool bold = false) {
    QFont font = painter.font();
    font.setPixelSize(pixels);
    font.setBold(bold);
    painter.setFont(font);
}

inline void paintBar(QPainter& painter, QRectF box, double share, const QColor& colour) {
    painter.fillRect(box.adjusted(-1, -1, 1, 1), QColor(10, 12, 14));
    box.setWidth(box.width() * std::clamp(share, 0.0, 1.0));
    painter.fillRect(box, colour);
}

// arena_painter.cpp
void paintGround(QPainter& painter, const Camera& camera, const Screen& screen);
void paintArena(QPainter& painter, const Camera& camera, const Screen& screen);

// hud_painter.cpp
/// `banner` stands across the middle, unless it is empty.
void paintHud(QPainter& painter, const Camera& camera, const Screen& screen, const QString& banner);

} // namespace syncscope::moba
