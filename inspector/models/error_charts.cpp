#include "models/error_charts.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>

#include <cmath>

namespace syncscope::inspector {
namespace {

/// The distances, and the same again with a break wherever all is within rounding.
auto errorMeter(const Session& session, recorder::ErrorType type, EntityId entity) {
    return [reader = session.errors(), end = session.match().range().last,
            client = session.client(), type, entity](const Match& from, TimeRange range) {
        const recorder::ErrorReader errors = from.range().last == end ? reader : reader.grown(from);
        Channels channels(entity == kNoEntity ? 2 : 1);
        for (const recorder::ErrorPoint& point : errors.series(type, {client, range, entity})) {
            const double x = secondsOf(point.time);
            channels[0].push_back({x, point.distance});
            if (entity == kNoEntity &&
                (point.exceeds || channels[1].empty() || !std::isnan(channels[1].back().y))) {
                channels[1].push_back({x, point.exceeds ? point.distance : std::nan("")});
            }
        }
        return channels;
    };
}

} // namespace

ChartSource errorSource(const Session& session, recorder::ErrorType type) {
    const Match& match = session.match();
    ChartSource source{
        {.title = capitalised(plainText(errorName(type))) + " error", .unit = positionUnit(match)}};
    if (const std::string why = whyNoErrors(match, session.client(), type); !why.empty()) {
        source.chart.emptyText = "Not recorded: " + plainText(why);
        return source;
    }
    source.chart.emptyText = "Nothing can be compared here";
    source.chart.series = {
        {.name = "worst", .colour = theme().muted, .reach = kSampleReach},
        {.name = "wrong", .colour = theme().bad, .shape = Shape::Diamond, .reach = kSampleReach}};
    source.inLongReads = true;
    source.read = errorMeter(session, type, kNoEntity);
    if (session.entity() != kNoEntity) {
        source.chart.series.push_back({.name = "selected",
                                       .colour = theme().accent,
                                       .shape = Shape::Square,
                                       .reach = kSampleReach});
        source.more = {QString::number(session.entity().value),
                       errorMeter(session, type, session.entity())};
    }
    source.finish = [](Chart& chart) {
        // Drawn last, so that no other line hides it.
        std::ranges::rotate(chart.series.begin() + 1, chart.series.begin() + 2, chart.series.end());
        chart.logFrom = logStartFor(chart);
    };
    return source;
}

} // namespace syncscope::inspector
