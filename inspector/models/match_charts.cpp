#include "models/match_charts.hpp"
#include "models/bandwidth_charts.hpp"
#include "models/notices.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>
#include <syncscope/recorder/analysis/entity_layers.hpp>
#include <syncscope/recorder/analysis/measures.hpp>
#include <syncscope/recorder/internal/streams.hpp>

namespace syncscope::inspector {
namespace {

using recorder::Measure;

/// Samples that are further apart, in seconds, are not joined by a line.
constexpr double kSampleReach = 0.5;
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

ChartSource fieldSource(const Session& session) {
    ChartSource source{{.title = "Field", .fromZero = false}};
    const auto layers = compareLayers(session.match(), session.scene(), session.entity());
    if (!layers || layers->values.empty()) {
        source.chart.emptyText = "Select an entity, and then one of its fields in Details";
        return source;
    }
    const std::vector<Slot>& slotList = session.match().rows().slotsOfKind(layers->kind);
    const auto named = std::ranges::find(slotList, session.field(), &Slot::name);
    const std::size_t slot = named == slotList.end() ? 0 : named - slotList.begin();
    source.chart.title = entityText(session.match(), *session.scene().find(session.entity())) +
                         ": " + plainText(slotList[slot].name);
    source.chart.unit = plainText(slotList[slot].field.unit);
    const bool isText = slotList[slot].field.type == FieldType::Text;
    source.chart.emptyText =
        isText ? "A text has no chart" : "The entity or its value is absent here";
    source.variant = QString("%1/%2/%3/%4/")
                         .arg(session.entity().value)
                         .arg(layers->kind)
                         .arg(slot)
                         .arg(static_cast<int>(session.alignment()));
    const bool own = session.scene().controls(session.entity());
    std::vector<recorder::Track> tracks;
    for (const Layer layer : kLayers) {
        const bool present = session.scene().layers[layer].find(session.entity()) != nullptr;
        if (isText || !session.layersShown()[layer] ||
            !suppliesLayer(session.match(), session.client(), layer) ||
            (present ? !layers->values[slot][layer].value : layer == Layer::Predicted && !own)) {
            continue;
        }
        tracks.push_back({session.client(), session.entity(), layer, session.alignment()});
        source.variant += QString::number(static_cast<int>(layer));
        source.chart.series.push_back(
            {.name = layerText(layer, own).toLower(),
             .colour = theme().layers[layer],
             .style = slotList[slot].field.isReal() ? SeriesStyle::Line : SeriesStyle::Steps,
             .shape = shapeOf(layer),
             .dashed = layer == Layer::Received || layer == Layer::Displayed,
             .reach = kSampleReach});
    }
    source.read = [tracks, slot, kind = layers->kind](const Match& from, TimeRange range) {
        const Field& field = from.rows().slotsOfKind(kind)[slot].field;
        const auto orientation = from.description().kinds[kind].findSlot(Role::Orientation);
        Channels channels;
        for (const recorder::Track& track : tracks) {
            std::vector<ChartPoint>& points = channels.emplace_back();
            followTrack(from, track, range, [&](MatchTime time, EntityView entity) {
                if (entity.row->kind != kind || entity.values[slot].isAbsent()) {
                    return;
                }
                // Of the two quaternions of a rotation, the one whose w is not negative.
                const bool negated =
                    field.role == Role::Orientation && entity.values[*orientation + 3].asReal() < 0;
                points.push_back(
                    {secondsOf(time), (negated ? -1 : 1) * field.number(entity.values[slot])});
            });
            std::ranges::stable_sort(points, {}, &ChartPoint::x);
        }
        return channels;
    };
    return source;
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
                             {{Measure::CorrectionMagnitude, "correction"}});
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
    case ChartKind::Field:
        break;
    }
    return fieldSource(session);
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
        if (each->client == client && each->magnitude == point.y &&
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

QString chartName(ChartKind kind) {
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
                                                                 "Send rate limit"};
    return kNames[static_cast<std::size_t>(kind)];
}

Chart matchChart(Session& session, ChartKind kind, const void* asker) {
    ChartSource source = chartSourceFor(session, kind);
    Chart chart = std::move(source.chart);
    chart.xFrom = secondsOf(session.view().first);
    chart.xTo = secondsOf(session.view().last);
    if (!source.read) {
        session.series().forget(asker);
        return chart;
    }
    const bool ofAll = kind == ChartKind::DownByClient || kind == ChartKind::UpByClient;
    const QString key = QString("chart %1/%2/%3")
                            .arg(static_cast<int>(kind))
                            .arg(ofAll ? kNoClient.value : session.client().value)
                            .arg(source.variant);
    auto fetched = session.series().fetch(
        asker, {key, source.read}, recorder::widened(session.view(), kLineMargin, kLineMargin / 2));
    for (std::size_t index = 0; index < fetched.channels.size(); ++index) {
        chart.series[index].points = std::move(fetched.channels[index]);
    }
    if (kind == ChartKind::Corrections) {
        splitByCause(chart, session);
    } else if (kind == ChartKind::DownByPart || kind == ChartKind::UpByPart) {
        std::erase_if(chart.series, [](const ChartSeries& series) {
            return std::ranges::all_of(series.points, [](ChartPoint each) { return each.y == 0; });
        });
    }
    if (!fetched.complete) {
        chart.emptyText = chart.note = kStillReading.toString();
    }
    return chart;
}

} // namespace syncscope::inspector
