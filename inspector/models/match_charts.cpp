#include "models/match_charts.hpp"
#include "models/bandwidth_charts.hpp"
#include "models/error_charts.hpp"
#include "models/field_charts.hpp"
#include "models/game_charts.hpp"
#include "models/notices.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>
#include <syncscope/recorder/analysis/measures.hpp>
#include <syncscope/recorder/internal/streams.hpp>

namespace syncscope::inspector {
namespace {

using recorder::Measure;

/// Read beyond the view, so that lines run to its edges. A step starts up to this long before it.
constexpr Micros kLineMargin = std::chrono::seconds(1);

using NamedMeasures = std::vector<std::pair<Measure, QString>>;

ChartSource measureSource(const Match& match, ClientId client, const QString& title,
                          const NamedMeasures& wanted) {
    ChartSource source{
        {.title = title, .unit = plainText(measureUnit(match, wanted.front().first))}};
    std::vector<Measure> measures;
    for (const auto& [measure, name] : wanted) {
        const recorder::MeasureBasis basis = basisOf(match, client, measure);
        if (!basis.recorded) {
            if (source.chart.emptyText.isEmpty()) {
                source.chart.emptyText = "Not recorded: " + plainText(basis.note);
            }
            continue;
        }
        ChartSeries series = rateSeries(name, measures.size());
        if (measure != Measure::LossDown && measure != Measure::LossUp &&
            measure != Measure::StallDown && measure != Measure::StallUp) {
            series.style = SeriesStyle::Line;
            series.reach = kSampleReach;
        }
        if (!basis.note.empty()) {
            source.chart.note = name + ": " + plainText(basis.note);
        }
        source.chart.series.push_back(std::move(series));
        source.variant += QString::number(static_cast<int>(measure));
        measures.push_back(measure);
    }
    if (measures.empty()) {
        return source;
    }
    source.chart.emptyText = "No values here";
    source.read = [client, measures](const Match& from, TimeRange range) {
        Channels channels;
        for (const Measure measure : measures) {
            const auto values = measured(from, client, measure, range);
            std::vector<ChartPoint>& points = channels.emplace_back();
            points.reserve(values.size());
            for (const recorder::TimedValue& each : values) {
                points.push_back({secondsOf(each.time), each.value});
            }
        }
        return channels;
    };
    return source;
}

ChartSource chartSourceFor(const Session& session, const PinnedField& field) {
    return fieldSource(session, field);
}

ChartSource chartSourceFor(const Session& session, const GameCounter& counter) {
    return counterSource(session.client(), counter);
}

ChartSource chartSourceFor(const Session& session, ChartKind kind) {
    const Match& match = session.match();
    const ClientId client = session.client();
    switch (kind) {
    case ChartKind::Bandwidth:
        return bandwidthSource(session.loaded(), client);
    case ChartKind::DownByClient:
        return byClientSource(session.loaded(), client, kind, Direction::Down);
    case ChartKind::UpByClient:
        return byClientSource(session.loaded(), client, kind, Direction::Up);
    case ChartKind::DownByPart:
        return byPartSource(session.loaded(), client, kind, Direction::Down);
    case ChartKind::UpByPart:
        return byPartSource(session.loaded(), client, kind, Direction::Up);
    case ChartKind::Corrections:
        return measureSource(match, client, "Correction magnitude",
                             {{Measure::CorrectionSize, "correction"}});
    case ChartKind::RoundTrip:
        return measureSource(match, client, "Latency",
                             {{Measure::RoundTrip, "round trip"},
                              {Measure::JitterDown, "jitter down"},
                              {Measure::JitterUp, "jitter up"}});
    case ChartKind::Loss:
        if (isStream(match, client)) {
            return measureSource(match, client, "Stalls of the stream",
                                 {{Measure::StallDown, "down"}, {Measure::StallUp, "up"}});
        }
        return measureSource(match, client, "Loss",
                             {{Measure::LossDown, "down"}, {Measure::LossUp, "up"}});
    case ChartKind::Buffer:
        return measureSource(match, client, "Render buffer",
                             {{Measure::BufferDepth, "depth"}, {Measure::ViewDelay, "view delay"}});
    case ChartKind::InterpolationError:
        return measureSource(match, client, "Interpolation error",
                             {{Measure::InterpolationError, "worst entity"}});
    case ChartKind::RateLimit:
        return rateLimitSource(match, client);
    case ChartKind::ReplicationError:
        return errorSource(session, recorder::ErrorType::Replication);
    case ChartKind::PredictionError:
        return errorSource(session, recorder::ErrorType::Prediction);
    case ChartKind::PresentationError:
        return errorSource(session, recorder::ErrorType::Presentation);
    case ChartKind::TickTime:
        return tickTimeSource(match);
    case ChartKind::Field:
        break;
    }
    if (const auto field = selectedField(session)) {
        return chartSourceFor(session, *field);
    }
    return {
        {.title = "Field", .emptyText = "Select an entity, and then one of its fields in Details"}};
}

/// As a live match grows its clocks are fitted anew, so a correction's time may have moved a little
/// since the diagnosis.
std::optional<recorder::Cause> causeOfPoint(const recorder::Diagnosis& diagnosis, ClientId client,
                                            ChartPoint point) {
    const MatchTime time = timeAt(point.x);
    Micros nearest = std::chrono::milliseconds(100);
    std::optional<recorder::Cause> cause;
    for (auto each = std::ranges::lower_bound(diagnosis.corrections, time - nearest, {},
                                              &recorder::Correction::time);
         each != diagnosis.corrections.end() && each->time <= time + nearest; ++each) {
        if (each->client == client && recorder::correctionSize(*each) == point.y &&
            abs(each->time - time) <= nearest) {
            nearest = abs(each->time - time);
            cause = each->cause;
        }
    }
    return cause;
}

/// Deals the corrections in view to a series for each cause.
void splitByCause(Chart& chart, const Session& session) {
    const ChartSeries all = std::move(chart.series.front());
    std::map<std::optional<recorder::Cause>, std::vector<ChartPoint>> byCause;
    for (const ChartPoint& point : all.between(chart.xFrom, chart.xTo)) {
        std::optional<recorder::Cause> cause;
        if (const recorder::Diagnosis* diagnosis = session.diagnosis()) {
            cause = causeOfPoint(*diagnosis, session.client(), point);
        }
        byCause[cause].push_back(point);
    }
    chart.series.clear();
    for (auto& [cause, points] : byCause) {
        chart.series.push_back({.name = cause ? plainText(causeName(*cause)) : "not yet diagnosed",
                                .colour = cause ? theme().of(*cause) : theme().muted,
                                .style = SeriesStyle::Stems,
                                .shape = cause ? shapeOf(classOf(*cause)) : Shape::Circle,
                                .points = std::move(points)});
    }
    const auto own = recorder::ownSides(session.match(), session.client());
    const bool covered = std::ranges::any_of(own, [&](recorder::SideId side) {
        return std::ranges::any_of(session.match().side(side).coverage,
                                   [&](TimeRange span) { return span.overlaps(session.view()); });
    });
    chart.emptyText =
        covered ? "No correction here" : "Not recorded: this client's file covers another time";
}

} // namespace

QString chartName(const ChartSubject& subject) {
    if (const auto* field = std::get_if<PinnedField>(&subject)) {
        return field->title;
    }
    if (const auto* counter = std::get_if<GameCounter>(&subject)) {
        return plainText(counter->name);
    }
    static constexpr std::array<const char*, kChartKinds> kNames{"Bandwidth",
                                                                 "Bandwidth down, by client",
                                                                 "Bandwidth up, by client",
                                                                 "Bandwidth down, by part",
                                                                 "Bandwidth up, by part",
                                                                 "Correction magnitude",
                                                                 "Round trip and jitter",
                                                                 "Loss or stalls",
                                                                 "Buffer depth and view delay",
                                                                 "Interpolation error",
                                                                 "Field of the selected entity",
                                                                 "Send rate limit",
                                                                 "Replication error",
                                                                 "Prediction error",
                                                                 "Presentation error",
                                                                 "Server tick time"};
    return kNames[static_cast<std::size_t>(std::get<ChartKind>(subject))];
}

Chart matchChart(Session& session, const ChartSubject& subject, const void* asker) {
    ChartSource source =
        std::visit([&](const auto& each) { return chartSourceFor(session, each); }, subject);
    Chart chart = std::move(source.chart);
    chart.xFrom = secondsOf(session.view().first);
    chart.xTo = secondsOf(session.view().last);
    session.series().forget(asker);
    if (!source.read) {
        return chart;
    }
    const auto* fixed = std::get_if<ChartKind>(&subject);
    const ChartKind kind = fixed != nullptr ? *fixed : ChartKind::Field;
    const QString key = QString("chart %1/%2/%3")
                            .arg(static_cast<int>(kind))
                            .arg(source.ofSelectedClient ? session.client().value : kNoClient.value)
                            .arg(source.variant);
    const TimeRange range = recorder::widened(session.view(), kLineMargin, kLineMargin / 2);
    auto fetched = session.series().fetch(asker, {key, source.read, source.inLongReads}, range);
    for (std::size_t index = 0; index < fetched.channels.size(); ++index) {
        chart.series[index].points = std::move(fetched.channels[index]);
    }
    if (source.more.read) {
        auto more = session.series().fetch(
            asker, {key + '/' + source.more.key, source.more.read, source.inLongReads}, range, 1);
        more.channels.resize(1);
        chart.series.back().points = std::move(more.channels.front());
        fetched.complete &= more.complete;
    }
    if (kind == ChartKind::Corrections) {
        splitByCause(chart, session);
        chart.logFrom = logStartFor(chart);
    } else if (chart.stacked) {
        std::erase_if(chart.series, [](const ChartSeries& series) {
            return std::ranges::all_of(series.points, [](ChartPoint each) { return each.y == 0; });
        });
    }
    if (source.finish) {
        source.finish(chart);
    }
    if (!fetched.complete) {
        chart.emptyText = chart.note = kStillReading.toString();
    }
    return chart;
}

} // namespace syncscope::inspector
