#include "charts/legend.hpp"
#include "state/formatting.hpp"

#include <QFontMetricsF>
#include <QPainter>
#include <cmath>

namespace syncscope::inspector {
namespace {

constexpr double kLegendMargin = 8;
constexpr double kLegendGap = 10;
constexpr double kSwatchWidth = 13;
constexpr int kLegendText = Qt::AlignLeft | Qt::AlignVCenter | Qt::TextDontClip;

QFont emboldened(QFont font) {
    font.setBold(true);
    return font;
}

/// Room for any value of a series, as amountText() writes it.
double valueWidthOf(const ChartSeries& series, const QFontMetricsF& metrics) {
    double largest = 0;
    double least = HUGE_VAL;
    bool negative = false;
    for (const ChartPoint& point : series.points) {
        if (const double size = std::abs(point.y); std::isfinite(size) && size >= kLeastAmount) {
            largest = std::max(largest, size);
            least = std::min(least, size);
            negative |= point.y < 0;
        }
    }
    const bool exponent = amountText(least).contains('e') || amountText(largest).contains('e');
    return metrics.horizontalAdvance(negative ? " -" : " ") +
           std::max(metrics.horizontalAdvance(exponent ? "0.0e+00" : "0.000"),
                    metrics.horizontalAdvance(amountText(largest)));
}

} // namespace

Legend::Legend(const Chart& chart, const QFont& font, int width, bool withValues)
    : font_(font), unit_(chart.logFrom > 0 ? (chart.unit + " (log)").trimmed() : chart.unit) {
    const QFontMetricsF metrics(font);
    const QFontMetricsF boldMetrics(emboldened(font));
    const double row = metrics.height() + 2;
    const double room = width - 2 * kLegendMargin;
    QPointF next(kLegendMargin, 3);
    const auto place = [&](double needed) {
        if (next.x() > kLegendMargin && next.x() + needed > width - kLegendMargin) {
            next = {kLegendMargin, next.y() + row};
        }
        const QRectF box(next, QSizeF(needed, row));
        next.rx() += needed + kLegendGap;
        return box;
    };
    title_ = boldMetrics.elidedText(chart.title, Qt::ElideRight, room);
    titleBox_ = place(boldMetrics.horizontalAdvance(title_) - kLegendGap / 2);
    unitBox_ = place(metrics.horizontalAdvance(unit_));
    for (const ChartSeries& series : chart.series) {
        const QString name = metrics.elidedText(series.name, Qt::ElideRight, room / 2);
        const double nameWidth = metrics.horizontalAdvance(name);
        const double valueWidth = withValues ? valueWidthOf(series, metrics) : 0;
        entries_.push_back({name, series.colour, series.shape,
                            place(kSwatchWidth + nameWidth + valueWidth), nameWidth});
    }
    height_ = static_cast<int>(std::ceil(next.y() + row)) + 3;
}

void Legend::draw(QPainter& painter, const Theme& colours, std::span<const QString> values) const {
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(colours.text);
    painter.setFont(emboldened(font_));
    painter.drawText(titleBox_, kLegendText, title_);
    painter.setFont(font_);
    painter.setPen(colours.muted);
    painter.drawText(unitBox_, kLegendText, unit_);
    for (std::size_t index = 0; index < entries_.size(); ++index) {
        const Entry& entry = entries_[index];
        painter.setPen(QPen(entry.colour, entry.shape == Shape::Cross ? 1.5 : 0.5));
        painter.setBrush(entry.colour);
        drawShape(painter, entry.shape, {entry.box.left() + 4, entry.box.center().y()}, 3.5);
        painter.setPen(colours.muted);
        painter.drawText(entry.box.adjusted(kSwatchWidth, 0, 0, 0), kLegendText, entry.name);
        if (index < values.size()) {
            painter.setPen(colours.text);
            painter.drawText(entry.box.adjusted(kSwatchWidth + entry.nameWidth + 4, 0, 0, 0),
                             kLegendText, values[index]);
        }
    }
    painter.restore();
}

} // namespace syncscope::inspector
