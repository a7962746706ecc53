#include "models/game_charts.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>

namespace syncscope::inspector {

ChartSource tickTimeSource(const Match& match) {
    ChartSource source{.chart = {.title = chartName(ChartKind::TickTime), .unit = "ms"},
                       .ofSelectedClient = false};
    if (!anySupplies(match, serverSides(match), RecordKind::TickTiming)) {
        source.chart.emptyText = "Not recorded: this needs the server's tick timings";
        return source;
    }
    source.chart.emptyText = "No tick here";
    source.chart.series = {{.name = "work", .colour = theme().series(0), .reach = kSampleReach}};
    source.read = [](const Match& from, TimeRange range) {
        Channels channels(1);
        recorder::forEachCovered<TickTiming>(
            from, serverSides(from), range, [&](const TickTiming& tick, MatchTime time) {
                channels[0].push_back({secondsOf(time), toMillis(tick.duration)});
            });
        return channels;
    };
    source.finish = [interval = 1000 / match.description().tickRate](Chart& chart) {
        double longest = 0;
        for (const ChartPoint& point : chart.series[0].between(chart.xFrom, chart.xTo)) {
            longest = std::max(longest, point.y);
        }
        const QString label = "a tick is " + amountText(interval, "ms");
        // Far above the values, the line would flatten them.
        if (longest > interval / 4) {
            chart.guides = {{.at = interval, .label = label}};
        } else {
            chart.note = longest > 0 ? label : "every tick here was recorded as taking no time";
        }
    };
    return source;
}

std::vector<GameCounter> countersOf(const Match& match, const recorder::Progress& progress) {
    std::map<std::string, std::string, std::less<>> units;
    for (const recorder::Side& side : match.sides()) {
        for (std::size_t slice = 0; slice < side.slices.size(); ++slice) {
            if (side.slices[slice].count(RecordKind::Counter) == 0) {
                continue;
            }
            if (progress && !progress(0)) {
                throw recorder::Cancelled();
            }
            const auto block = match.block<CounterSample>(side.id, slice);
            for (const CounterSample& sample : block->records) {
                if (units.size() < kMostCountersListed && !units.contains(sample.name)) {
                    units.emplace(sample.name, sample.unit);
                }
            }
        }
    }
    std::vector<GameCounter> counters;
    for (const auto& [name, unit] : units) {
        counters.push_back({name, unit});
    }
    return counters;
}

ChartSource counterSource(ClientId client, const GameCounter& counter) {
    return {.chart = {.title = plainText(counter.name),
                      .unit = plainText(counter.unit),
                      .series = {rateSeries("server", 0), rateSeries("server, for this client", 1),
                                 rateSeries("client", 2)},
                      .emptyText = "No sample here, of the server or this client"},
            .read =
                [client, name = counter.name](const Match& from, TimeRange range) {
                    Channels channels(3);
                    const auto gather = [&](std::span<const recorder::SideId> sides, bool own) {
                        recorder::forEachCovered<CounterSample>(
                            from, sides, range, [&](const CounterSample& sample, MatchTime time) {
                                const bool general = sample.client == kNoClient;
                                if (sample.name == name && (general || sample.client == client)) {
                                    channels[own       ? 2
                                             : general ? 0
                                                       : 1]
                                        .push_back({secondsOf(time), sample.value});
                                }
                            });
                    };
                    gather(serverSides(from), false);
                    gather(ownSides(from, client), true);
                    return channels;
                },
            .variant = "counter " + QString::fromStdString(counter.name),
            .finish = dropEmptySeries};
}

} // namespace syncscope::inspector
