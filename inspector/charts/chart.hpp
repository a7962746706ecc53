#pragma once

// A chart as plain data. plot.hpp draws it.

#include "charts/point.hpp"
#include "charts/theme.hpp"

#include <QString>
#include <limits>
#include <span>
#include <vector>

namespace syncscope::inspector {

enum class SeriesStyle : std::uint8_t {
    Line,
    Steps, ///< Each value holds for `reach`, as a rate over one second does.
    Stems, ///< A marker on a stalk, for things that happen at a moment.
};

struct ChartSeries {
    QString name;
    QColor colour;
    SeriesStyle style = SeriesStyle::Line;
    Shape shape = Shape::Circle; ///< In the legend, and on stems.
    bool dashed = false;
    /// Points that are further apart in x are not joined.
    double reach = std::numeric_limits<double>::infinity();
    std::vector<ChartPoint> points; ///< By ascending x.

    /// Those from one x to another, both included.
    [[nodiscard]] std::span<const ChartPoint> between(double from, double to) const;
    /// The value in force at x; of stems, the largest within `slack` of it.
    [[nodiscard]] std::optional<double> valueAt(double x, double slack) const;
};

/// A dashed line across the chart, such as a budget or a goal.
struct ChartGuide {
    Qt::Orientation orientation = Qt::Horizontal;
    double at = 0;
    QString label;
};

/// All of its texts are drawn as plain text.
struct Chart {
    QString title;
    QString unit;
    /// Without one, x is match time in seconds and is labelled as a clock.
    std::optional<QString> xUnit;
    double xFrom = 0; ///< With equal ends, the chart spans its points.
    double xTo = 0;
    bool fromZero = true; ///< The y axis includes 0.
    std::vector<ChartSeries> series;
    std::vector<ChartGuide> guides;
    QString note;      ///< What limits the figures.
    QString emptyText; ///< Shown when there is no point: nothing happened, or it was not recorded.
    /// The series are parts of a whole, as steps at the same x, and each lies on those before it.
    bool stacked = false;
    /// If above 0, the y axis is linear up to about this value, and logarithmic beyond it.
    double logFrom = 0;
};

/// The points that draw a series from one x to another at a width of `columns` pixels. A column
/// keeps its least and greatest value, so no spike vanishes. Steps come out as corners, and breaks
/// as NaN.
std::vector<ChartPoint> reduced(const ChartSeries& series, double from, double to, int columns);

/// The upper edge of each series of a stacked chart, as reduced() gives it. A column keeps the
/// parts of its greatest total.
std::vector<std::vector<ChartPoint>> stackedEdges(const Chart& chart, double from, double to,
                                                  int columns);

/// The Chart::logFrom at which the few large values in a chart's span leave the usual ones
/// readable: a power of ten, or 0 if a linear axis does.
double logStartFor(const Chart& chart);

/// The points within the chart's span, a row each, safe to open in a spreadsheet.
QString chartCsv(const Chart& chart);

/// The step between labels on a time axis that is at least `leastSeconds`.
double clockStep(double leastSeconds);
/// The decimals of a second that such labels need.
int clockDecimals(double step);

} // namespace syncscope::inspector
