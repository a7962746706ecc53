#pragma once

// What the map and the 3D view paint alike.

#include "models/arena_frame.hpp"

#include <QRectF>
#include <functional>
#include <set>

namespace syncscope::inspector {

/// Where each of some panes lies, side by side in an area.
QRect paneRect(QSize area, std::size_t index, std::size_t count);

/// Calls `paint` for each frame, with the painter moved and clipped to that frame's pane.
void paintPanes(QPainter& painter, QSize area, std::span<const ArenaFrame> frames,
                const std::function<void(QSize pane, const ArenaFrame&)>& paint);

/// The largest of 1, 2 and 5 times a power of ten that is at most `length`.
double gridStepWithin(double length);

/// "2 m", or "64 units" for a game that names none.
QString lengthText(const Match& match, double length);

/// Teams take hues that no layer has.
class TeamColours {
public:
    TeamColours(const Match& match, const Scene& scene);

    [[nodiscard]] QColor of(const recorder::SceneEntity& entity) const;

private:
    [[nodiscard]] std::optional<std::uint64_t> textOf(const recorder::SceneEntity& entity) const;

    const Match& match_;
    std::set<std::uint64_t> texts_; ///< The scene's teams that are given as text.
};

/// Each name comes with the middle of its top edge. One that would touch other text is left out.
void paintEntityNames(QPainter& painter, std::span<const std::pair<QPointF, QString>> names,
                      std::vector<QRectF> taken);

/// The frame's caption and remark, at the top.
void paintPaneCaptions(QPainter& painter, QSize pane, const ArenaFrame& arenaFrame);

} // namespace syncscope::inspector
