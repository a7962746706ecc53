#pragma once

#include "models/arena_frame.hpp"

#include <QSize>

namespace syncscope::inspector {

/// Paints each callout's marker at its pixel, the lines from the first to the others, and labels
/// that cover no marker, no other label and not the `body`, where the pane has room. It
/// returns the boxes that it has taken.
std::vector<QRectF> paintCallouts(QPainter& painter, QSize pane, std::span<const Callout> callouts,
                                  std::span<const QPointF> pixels, const QRectF& body);

} // namespace syncscope::inspector
