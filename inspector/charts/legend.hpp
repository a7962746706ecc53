#pragma once

#include "charts/chart.hpp"

#include <QFont>
#include <QRectF>

namespace syncscope::inspector {

/// The rows above a chart's axes: its title, unit and series, with room for a value beside each.
class Legend {
public:
    Legend() = default;
    Legend(const Chart& chart, const QFont& font, int width, bool withValues);

    [[nodiscard]] int height() const { return height_; }

    /// `values` is empty, or has a text for each of the chart's series.
    void draw(QPainter& painter, const Theme& colours, std::span<const QString> values = {}) const;

private:
    struct Entry {
        QString name;
        QColor colour;
        Shape shape = Shape::Circle;
        QRectF box;
        double nameWidth = 0;
    };

    QFont font_;
    QString title_;
    QRectF titleBox_;
    QString unit_;
    QRectF unitBox_;
    std::vector<Entry> entries_;
    int height_ = 0;
};

} // namespace syncscope::inspector
