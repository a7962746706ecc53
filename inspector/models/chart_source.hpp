#pragma once

#include "charts/chart.hpp"
#include "state/series_store.hpp"

namespace syncscope::inspector {

/// Samples that are further apart, in seconds, are not joined by a line.
inline constexpr double kSampleReach = 0.5;

/// A chart without points, and what gives a channel of them for each of its series.
struct ChartSource {
    Chart chart;
    decltype(SeriesSource::read) read; ///< Empty if the match lacks what it takes.
    QString variant;                   ///< All besides kind and client that the points depend on.
    bool ofSelectedClient = true;
    bool inLongReads = false; ///< See SeriesSource.
    /// For the last series, if that depends on more than the others do. Its key says on what.
    SeriesSource more;
    std::function<void(Chart&)> finish; ///< What is left to do once it has its points.
};

/// A value for each second, in the colour and shape of a chart's `index`th series.
inline ChartSeries rateSeries(const QString& name, std::size_t index) {
    return {.name = name,
            .colour = theme().series(index),
            .style = SeriesStyle::Steps,
            .shape = static_cast<Shape>(index % 4),
            .reach = 1};
}

inline void dropEmptySeries(Chart& chart) {
    std::erase_if(chart.series, [](const ChartSeries& each) { return each.points.empty(); });
}

} // namespace syncscope::inspector
