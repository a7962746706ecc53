#include "views/callout_painting.hpp"

#include <QPainter>

namespace syncscope::inspector {
namespace {

/// Sizes at which each marker shows around the next where they coincide.
constexpr std::array kRadiusOfShape{8.0, 6.5, 7.0, 5.0, 7.0};
constexpr double kLabelPadding = 5;

QPointF nearestOn(const QRectF& box, QPointF point) {
    return {std::clamp(point.x(), box.left(), box.right()),
            std::clamp(point.y(), box.top(), box.bottom())};
}

/// Tries places around a marker, and takes the nearest that is free and faces away from the rest.
QRectF placeLabel(QSizeF size, QPointF marker, QPointF middle, const QRectF& room,
                  std::span<const QRectF> taken) {
    constexpr int kDirections = 12;
    QRectF best;
    double bestCost = std::numeric_limits<double>::infinity();
    for (const double reach : {22.0, 45.0, 70.0, 100.0}) {
        for (int direction = 0; direction < kDirections; ++direction) {
            const QLineF ray = QLineF::fromPolar(1, 360.0 * direction / kDirections);
            QRectF box({}, size);
            box.moveCenter(marker + QPointF(ray.dx() * (reach + size.width() / 2),
                                            ray.dy() * (reach + size.height() / 2)));
            box.moveLeft(std::max(room.left(), std::min(box.left(), room.right() - size.width())));
            box.moveTop(std::max(room.top(), std::min(box.top(), room.bottom() - size.height())));
            const QPointF nearest = nearestOn(box, marker);
            double cost = QLineF(marker, nearest).length() - 0.5 * QLineF(middle, nearest).length();
            for (const QRectF& other : taken) {
                const QRectF shared = box & other;
                cost += shared.width() * shared.height() + (shared.isEmpty() ? 0 : 200);
            }
            if (cost < bestCost) {
                bestCost = cost;
                best = box;
            }
        }
    }
    return best.toRect();
}

void paintLabel(QPainter& painter, const Callout& callout, QPointF marker, const QRectF& box,
                const QFont& bold) {
    const QFont usual = painter.font();
    painter.setPen(QPen(withAlpha(callout.colour, 0.55), 0));
    painter.drawLine(marker, nearestOn(box, marker));
    painter.setBrush(withAlpha(theme().canvas, 0.9));
    painter.drawRoundedRect(box.translated(0.5, 0.5), 3, 3);
    const QRectF inner = box.adjusted(kLabelPadding, 2, 0, -1);
    painter.setPen(callout.colour);
    painter.setFont(bold);
    painter.drawText(inner, Qt::AlignLeft | Qt::AlignTop, callout.title);
    painter.setPen(theme().text);
    painter.setFont(usual);
    const double line = painter.fontMetrics().height();
    painter.drawText(inner.adjusted(0, line, 0, 0), Qt::AlignLeft | Qt::AlignTop, callout.detail);
    painter.setPen(theme().bad);
    painter.drawText(inner, Qt::AlignLeft | Qt::AlignBottom, callout.fault);
}

/// Where the way from the pane's middle to a pixel leaves a box; the pixel itself if it is inside.
QPointF heldWithin(const QRectF& box, QPointF pixel) {
    const QPointF way = pixel - box.center();
    const double beyond =
        std::max({1.0, 2 * std::abs(way.x()) / box.width(), 2 * std::abs(way.y()) / box.height()});
    return box.center() + way / beyond;
}

/// A line that may be vastly longer than the pane, which Qt is slow to draw.
void paintGap(QPainter& painter, QSize pane, QPointF from, QPointF to, const QPen& pen) {
    const QRectF near = QRectF({}, pane).adjusted(-5000, -5000, 5000, 5000);
    if (near.contains(from) || near.contains(to)) {
        QLineF line = near.contains(from) ? QLineF(from, to) : QLineF(to, from);
        if (std::isfinite(line.length()) && line.length() > 0) {
            line.setLength(std::min(line.length(), 20'000.0));
            painter.setPen(pen);
            painter.drawLine(line);
        }
    }
}

void paintCalloutMarker(QPainter& painter, const Callout& callout, QPointF pixel) {
    painter.setPen(callout.shape == Shape::Cross ? QPen(callout.colour, 2.2)
                   : callout.hollow              ? QPen(callout.colour, 1.6)
                                                 : QPen(theme().canvas, 1.2));
    painter.setBrush(callout.hollow ? QBrush() : QBrush(callout.colour));
    drawShape(painter, callout.shape, pixel,
              kRadiusOfShape[static_cast<std::size_t>(callout.shape)]);
}

/// An arrowhead at the pane's edge, for a marker beyond it.
void paintPointer(QPainter& painter, const Callout& callout, QPointF tip, QPointF marker) {
    painter.setPen(QPen(callout.colour, 2));
    for (const double turn : {145.0, -145.0}) {
        painter.drawLine(QLineF::fromPolar(9, QLineF(tip, marker).angle() + turn).translated(tip));
    }
}

} // namespace

std::vector<QRectF> paintCallouts(QPainter& painter, QSize pane, std::span<const Callout> callouts,
                                  std::span<const QPointF> pixels, const QRectF& body) {
    const QRectF sight = QRectF({}, pane).adjusted(2, 2, -2, -2);
    std::vector<std::pair<std::size_t, QPointF>> anchors;
    std::vector<QRectF> taken{body};
    QPointF sum;
    for (std::size_t index = 0; index < callouts.size(); ++index) {
        const Callout& callout = callouts[index];
        if (callout.dashedFrom) {
            paintGap(painter, pane, pixels[*callout.dashedFrom], pixels[index],
                     QPen(callout.colour, 1.2, Qt::DashLine));
        }
        if (callout.errorFrom) {
            paintGap(painter, pane, pixels[*callout.errorFrom], pixels[index],
                     QPen(theme().bad, 4, Qt::SolidLine, Qt::FlatCap));
        }
        if (const auto from = callout.errorFrom ? callout.errorFrom : callout.dashedFrom) {
            taken.emplace_back((pixels[*from] + pixels[index]) / 2 - QPointF(6, 6), QSizeF(12, 12));
        }
        if (std::isfinite(pixels[index].manhattanLength())) {
            const QPointF anchor = heldWithin(sight, pixels[index]);
            anchors.emplace_back(index, anchor);
            taken.emplace_back(anchor - QPointF(14, 14), QSizeF(28, 28));
            sum += anchor;
        }
    }
    // Once the user has panned away, no label follows.
    if (std::ranges::none_of(pixels, [&](QPointF pixel) { return sight.contains(pixel); })) {
        return {body};
    }

    QFont bold = painter.font();
    bold.setBold(true);
    const QFontMetricsF metrics(painter.font());
    const QRectF room = QRectF({}, pane).adjusted(3, metrics.height() + 8, -3, -3);
    for (const auto& [index, anchor] : anchors) {
        const Callout& callout = callouts[index];
        const int lines =
            1 + (callout.detail.isEmpty() ? 0 : 1) + (callout.fault.isEmpty() ? 0 : 1);
        const QSizeF size(std::max({QFontMetricsF(bold).horizontalAdvance(callout.title),
                                    metrics.horizontalAdvance(callout.detail),
                                    metrics.horizontalAdvance(callout.fault)}) +
                              2 * kLabelPadding,
                          lines * metrics.height() + 5);
        const QRectF box =
            placeLabel(size, anchor, sum / static_cast<double>(anchors.size()), room, taken);
        paintLabel(painter, callout, anchor, box, bold);
        taken.push_back(box.adjusted(-3, -3, 3, 3));
    }
    for (const auto& [index, anchor] : anchors) {
        if (sight.contains(pixels[index])) {
            paintCalloutMarker(painter, callouts[index], anchor);
        } else {
            paintPointer(painter, callouts[index], anchor, pixels[index]);
        }
    }
    return taken;
}

} // namespace syncscope::inspector
