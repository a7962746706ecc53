#pragma once

#include "charts/chart.hpp"
#include "state/series_store.hpp"

namespace syncscope::inspector {

/// A chart without points, and what gives a channel of them for each of its series.
struct ChartSource {
    Chart chart;
    decltype(SeriesSource::read) read; ///< Empty if the match lacks what it takes.
    QString variant;                   ///< All besides kind and client that the points depend on.
};

/// A value for each second, in the colour and shape of a chart's `index`th series.
inline ChartSeries rateSeries(const QString& name, std::size_t index) {
    return {.name = name,
            .colour = theme().series(index),
            .style = SeriesStyle::Steps,
            .shape = static_cast<Shape>(index % 4),
            .reach = 1};
}

} // namespace syncscope::inspector
