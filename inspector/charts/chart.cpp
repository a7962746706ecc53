#include "charts/chart.hpp"

#include <syncscope/recorder/text/table.hpp>

#include <cmath>
#include <utility>

namespace syncscope::inspector {
namespace {

constexpr double kLineBreak = std::numeric_limits<double>::quiet_NaN();
/// Keeps the rounding of x from breaking a line whose points are just `reach` apart.
constexpr double kReachSlack = 1.001;

/// Gathers a line's points by pixel column.
class ColumnReducer {
public:
    ColumnReducer(double from, double columnWidth, bool keepLeast)
        : from_(from), columnWidth_(columnWidth), keepLeast_(keepLeast) {}

    void add(ChartPoint point) {
        if (!open_ || point.x >= columnEnd_) {
            flush();
            open_ = true;
            columnEnd_ = from_ + (std::floor((point.x - from_) / columnWidth_) + 1) * columnWidth_;
            least_ = greatest_ = point;
        } else if (point.y < least_.y) {
            least_ = point;
        } else if (point.y > greatest_.y) {
            greatest_ = point;
        }
    }

    /// Adds a point that stays whatever else its column holds.
    void addCorner(ChartPoint point) {
        flush();
        out_.push_back(point);
    }

    void breakLine() {
        flush();
        if (!out_.empty() && !std::isnan(out_.back().y)) {
            out_.push_back({out_.back().x, kLineBreak});
        }
    }

    std::vector<ChartPoint> take() {
        flush();
        return std::move(out_);
    }

private:
    void flush() {
        if (!std::exchange(open_, false)) {
            return;
        }
        if (!keepLeast_ || least_ == greatest_) {
            out_.push_back(greatest_);
        } else if (least_.x <= greatest_.x) {
            out_.insert(out_.end(), {least_, greatest_});
        } else {
            out_.insert(out_.end(), {greatest_, least_});
        }
    }

    double from_;
    double columnWidth_;
    bool keepLeast_;
    bool open_ = false;
    double columnEnd_ = 0;
    ChartPoint least_;
    ChartPoint greatest_;
    std::vector<ChartPoint> out_;
};

QString csvText(const QString& text) {
    std::string cell;
    recorder::appendCsvCell(cell, text.toStdString());
    return QString::fromStdString(cell);
}

} // namespace

std::span<const ChartPoint> ChartSeries::between(double from, double to) const {
    const std::span<const ChartPoint> all = points;
    const auto first = std::ranges::lower_bound(all, from, {}, &ChartPoint::x);
    return {first, std::ranges::upper_bound(first, all.end(), to, {}, &ChartPoint::x)};
}

std::optional<double> ChartSeries::valueAt(double x, double slack) const {
    if (style == SeriesStyle::Stems) {
        const auto near = between(x - slack, x + slack);
        return near.empty() ? std::nullopt
                            : std::optional(std::ranges::max(near, {}, &ChartPoint::y).y);
    }
    const auto before = between(x - reach, x);
    return before.empty() || std::isnan(before.back().y) ? std::nullopt
                                                         : std::optional(before.back().y);
}

std::vector<ChartPoint> reduced(const ChartSeries& series, double from, double to, int columns) {
    const double columnWidth = (to - from) / std::max(columns, 1);
    const bool stems = series.style == SeriesStyle::Stems;
    const auto inside = series.between(from, to);
    const ChartPoint* first = inside.data();
    const ChartPoint* end = first + inside.size();
    if (!stems) {
        first -= first != series.points.data() ? 1 : 0;
        end += end != series.points.data() + series.points.size() ? 1 : 0;
    }
    ColumnReducer reducer(from, columnWidth, !stems);
    for (const ChartPoint* point = first; point != end; ++point) {
        if (!std::isfinite(point->y)) {
            reducer.breakLine();
            continue;
        }
        reducer.add(*point);
        const bool isLast = point + 1 == end;
        const double next = isLast ? point->x + series.reach : point[1].x;
        const double heldUntil = std::min(next, point->x + series.reach);
        if (series.style == SeriesStyle::Steps && std::isfinite(heldUntil) &&
            heldUntil - point->x > 2 * columnWidth) {
            reducer.addCorner({heldUntil, point->y});
        }
        if (!stems && !isLast &&
            next - point->x > std::max(series.reach * kReachSlack, columnWidth)) {
            reducer.breakLine();
        }
    }
    return reducer.take();
}

std::vector<std::vector<ChartPoint>> stackedEdges(const Chart& chart, double from, double to,
                                                  int columns) {
    std::vector<std::vector<ChartPoint>> edges(chart.series.size());
    if (chart.series.empty()) {
        return edges;
    }
    const ChartSeries& base = chart.series.front();
    const double columnWidth = (to - from) / std::max(columns, 1);
    const auto partsAt = [&](double x) {
        std::vector<double> tops;
        for (const ChartSeries& series : chart.series) {
            tops.push_back((tops.empty() ? 0 : tops.back()) + series.valueAt(x, 0).value_or(0));
        }
        return tops;
    };
    const auto steps = base.between(from - base.reach, to);
    for (auto step = steps.begin(); step != steps.end();) {
        const double start = step->x;
        std::vector<double> tops = partsAt(start);
        for (++step; step != steps.end() && step->x < start + columnWidth; ++step) {
            if (std::vector<double> other = partsAt(step->x); other.back() > tops.back()) {
                tops = std::move(other);
            }
        }
        const double held = std::max(std::prev(step)->x + base.reach, start + columnWidth);
        const bool joined = step != steps.end() && step->x <= start + (held - start) * kReachSlack;
        const double end = joined ? step->x : held;
        for (std::size_t index = 0; index < edges.size(); ++index) {
            edges[index].insert(edges[index].end(), {{start, tops[index]}, {end, tops[index]}});
            if (!joined && step != steps.end()) {
                edges[index].push_back({end, kLineBreak});
            }
        }
    }
    return edges;
}

double logStartFor(const Chart& chart) {
    // Below a twentieth of a chart's height, values are a pixel or two apart.
    constexpr double kFlattened = 20;
    // More powers of ten than these leave too little room for each.
    constexpr double kWidestRatio = 1e4;
    std::vector<double> values;
    for (const ChartSeries& series : chart.series) {
        for (const ChartPoint& point : series.between(chart.xFrom, chart.xTo)) {
            if (point.y > 0 && std::isfinite(point.y)) {
                values.push_back(point.y);
            }
        }
    }
    if (values.empty()) {
        return 0;
    }
    const auto usual = values.begin() + (std::ssize(values) - 1) / 2;
    std::ranges::nth_element(values, usual);
    const double greatest = std::ranges::max(values);
    return greatest <= kFlattened * *usual
               ? 0
               : std::pow(10,
                          std::floor(std::log10(std::max(*usual / 2, greatest / kWidestRatio))));
}

QString chartCsv(const Chart& chart) {
    QString csv = "series," + csvText(chart.xUnit ? "x (" + *chart.xUnit + ')' : "time (s)") + ',' +
                  csvText(chart.title + (chart.unit.isEmpty() ? "" : " (" + chart.unit + ')')) +
                  '\n';
    for (const ChartSeries& series : chart.series) {
        const QString name = csvText(series.name);
        for (const ChartPoint& point :
             chart.xFrom < chart.xTo ? series.between(chart.xFrom, chart.xTo) : series.points) {
            if (!std::isnan(point.y)) {
                csv += name + ',' + QString::number(point.x, 'g', 15) + ',' +
                       QString::number(point.y, 'g', 15) + '\n';
            }
        }
    }
    return csv;
}

double clockStep(double leastSeconds) {
    for (const double step :
         {0.001, 0.002, 0.005, 0.01, 0.02, 0.05,  0.1,   0.2,   0.5,   1.0,   2.0,
          5.0,   10.0,  15.0,  30.0, 60.0, 120.0, 300.0, 600.0, 900.0, 1800.0}) {
        if (step >= leastSeconds) {
            return step;
        }
    }
    return std::ceil(leastSeconds / 3600) * 3600;
}

int clockDecimals(double step) {
    return step >= 1 ? 0 : step >= 0.1 ? 1 : step >= 0.01 ? 2 : 3;
}

} // namespace syncscope::inspector
