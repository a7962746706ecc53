#pragma once

// The parts of the timeline's picture.

#include "models/lanes.hpp"

#include <QRect>

class QPainter;

namespace syncscope::inspector {

/// A lane's columns, rising from the bottom of a box.
void drawLane(QPainter& painter, const QRect& box, const Lane& lane);

/// Clock times, and below them single ticks once these are a few pixels apart.
void drawRuler(QPainter& painter, const QRect& box, const Match& match, TimeRange view,
               int gridBottom);

void drawFlag(QPainter& painter, QPointF foot, double height, QColor colour);

} // namespace syncscope::inspector
