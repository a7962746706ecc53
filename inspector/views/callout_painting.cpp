#include "views/callout_painting.hpp"

#include <QPainter>

namespace syncscope::inspector {
namespace {

constexpr double kCalloutRadius = 6;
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
    painter.drawText(inner, Qt::AlignLeft | Qt::AlignBottom, callout.detail);
}

} // namespace

std::vector<QRectF> paintCallouts(QPainter& painter, QSize pane, std::span<const Callout> callouts,
                                  std::span<const QPointF> pixels, const QRectF& body) {
    const auto within = [&](QPointF pixel, double margin) {
        return std::abs(pixel.x() - pane.width() / 2.0) < pane.width() / 2.0 + margin &&
               std::abs(pixel.y() - pane.height() / 2.0) < pane.height() / 2.0 + margin;
    };
    std::vector<std::size_t> visible;
    std::vector<QRectF> taken{body};
    QPointF sum;
    for (std::size_t index = 0; index < callouts.size(); ++index) {
        if (index > 0 && within(pixels[0], 5000) && within(pixels[index], 5000)) {
            painter.setPen(QPen(callouts[index].colour, 1.2, Qt::DashLine));
            painter.drawLine(pixels[0], pixels[index]);
            taken.emplace_back((pixels[0] + pixels[index]) / 2 - QPointF(6, 6), QSizeF(12, 12));
        }
        if (within(pixels[index], kCalloutRadius)) {
            visible.push_back(index);
            taken.emplace_back(pixels[index] - QPointF(14, 14), QSizeF(28, 28));
            sum += pixels[index];
        }
    }

    QFont bold = painter.font();
    bold.setBold(true);
    const QFontMetricsF metrics(painter.font());
    const QRectF room = QRectF({}, pane).adjusted(3, metrics.height() + 8, -3, -3);
    for (const std::size_t index : visible) {
        const Callout& callout = callouts[index];
        const QSizeF size(std::max(QFontMetricsF(bold).horizontalAdvance(callout.title),
                                   metrics.horizontalAdvance(callout.detail)) +
                              2 * kLabelPadding,
                          (callout.detail.isEmpty() ? 1 : 2) * metrics.height() + 5);
        const QRectF box =
            placeLabel(size, pixels[index], sum / static_cast<double>(visible.size()), room, taken);
        paintLabel(painter, callout, pixels[index], box, bold);
        taken.push_back(box.adjusted(-3, -3, 3, 3));
    }
    for (const std::size_t index : visible) {
        const Callout& callout = callouts[index];
        painter.setPen(callout.shape == Shape::Cross ? QPen(callout.colour, 2.2)
                                                     : QPen(theme().canvas, 1.2));
        painter.setBrush(callout.colour);
        drawShape(painter, callout.shape, pixels[index],
                  kRadiusOfShape[static_cast<std::size_t>(callout.shape)]);
    }
    return taken;
}

} // namespace syncscope::inspector
