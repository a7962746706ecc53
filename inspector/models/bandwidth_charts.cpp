#include "models/bandwidth_charts.hpp"

#include <syncscope/recorder/analysis/bandwidth.hpp>
#include <syncscope/recorder/analysis/client_side.hpp>
#include <syncscope/recorder/internal/streams.hpp>

namespace syncscope::inspector {
namespace {

constexpr double kBytesPerKb = 1000;

template <class Bytes>
std::vector<ChartPoint> ratePoints(const recorder::Flow* flow, TimeRange range, Bytes bytes) {
    std::vector<ChartPoint> points;
    if (flow != nullptr) {
        for (std::size_t index = 0; index < flow->windows.size(); ++index) {
            const recorder::Window& window = flow->windows[index];
            if (showsRate(*flow, index) && range.contains(window.range().first)) {
                points.push_back({static_cast<double>(window.second),
                                  static_cast<double>(std::invoke(bytes, window)) / kBytesPerKb});
            }
        }
    }
    return points;
}

ChartSource bandwidthFrame(const Match& match, ClientId client, ChartKind kind) {
    const recorder::Carrier carrier = carrierOf(match);
    const QString packets = plainText(packetNoun(carrier)) + "s";
    ChartSource source{
        {.title = chartName(kind), .unit = "kB/s", .emptyText = "No " + packets + " here"}};
    const bool server = anySupplies(match, serverSides(match), RecordKind::Packet);
    const bool own = anySupplies(match, ownSides(match, client), RecordKind::Packet);
    const bool down = kind != ChartKind::UpByClient && kind != ChartKind::UpByPart;
    const bool up = kind != ChartKind::DownByClient && kind != ChartKind::DownByPart;
    const bool ofAll = kind == ChartKind::DownByClient || kind == ChartKind::UpByClient;
    if (!server && !own) {
        source.chart.emptyText = "Not recorded: neither side recorded this client's " + packets;
    } else if (carriesMessages(carrier) || (!ofAll && isStream(match, client))) {
        source.chart.note = "the messages alone, without framing, TCP and IP headers or resends";
    } else if (std::ranges::any_of(match.sides(), [](const recorder::Side& side) {
                   return side.info.byteCounting == ByteCounting::Payload;
               })) {
        source.chart.note = "payload only, without " +
                            plainText(groupName(recorder::PartGroup::IpUdp, carrier)) + " headers";
    } else if ((down && !server) || (up && !own)) {
        source.chart.note =
            QString(server ? "up" : "down") + " counts only received bytes, so it is a lower bound";
    }
    return source;
}

/// Measures a range of a match on any thread. Without clients, it measures all. Totals need only
/// the match's outline.
auto bandwidthMeter(const LoadedMatch& loaded, std::vector<ClientId> clients) {
    return [connected = loaded.connected, clients = std::move(clients)](const Match& from,
                                                                        TimeRange range) {
        // Whether a second is shown depends on those beside it.
        constexpr Micros kBeside = std::chrono::seconds(1);
        return measureBandwidth(from, {.range = recorder::widened(range, kBeside, kBeside),
                                       .clients = clients,
                                       .connected = connected.get()});
    };
}

} // namespace

ChartSource bandwidthSource(const LoadedMatch& loaded, ClientId client) {
    ChartSource source = bandwidthFrame(loaded.match, client, ChartKind::Bandwidth);
    source.chart.series = {rateSeries("down", 0), rateSeries("up", 1)};
    source.read = [client, measure = bandwidthMeter(loaded, {client})](const Match& from,
                                                                       TimeRange range) {
        const auto bandwidth = measure(from.outline(), range);
        return Channels{
            ratePoints(bandwidth.find(client, Direction::Down), range, &recorder::Window::bytes),
            ratePoints(bandwidth.find(client, Direction::Up), range, &recorder::Window::bytes)};
    };
    return source;
}

ChartSource byClientSource(const LoadedMatch& loaded, ClientId client, ChartKind kind,
                           Direction direction) {
    ChartSource source = bandwidthFrame(loaded.match, client, kind);
    std::vector<ClientId> clients;
    for (const recorder::ClientInfo& each : loaded.match.clients()) {
        const auto name = loaded.match.names().find(NameSubject::Client, each.id.value);
        source.chart.series.push_back(rateSeries(
            name ? plainText(*name) : '#' + QString::number(each.id.value), clients.size()));
        clients.push_back(each.id);
    }
    source.variant = QString::number(clients.size());
    source.ofSelectedClient = false;
    source.read = [clients, direction, measure = bandwidthMeter(loaded, {})](const Match& from,
                                                                             TimeRange range) {
        const auto bandwidth = measure(from.outline(), range);
        Channels channels;
        for (const ClientId each : clients) {
            channels.push_back(
                ratePoints(bandwidth.find(each, direction), range, &recorder::Window::bytes));
        }
        return channels;
    };
    return source;
}

ChartSource byPartSource(const LoadedMatch& loaded, ClientId client, ChartKind kind,
                         Direction direction) {
    ChartSource source = bandwidthFrame(loaded.match, client, kind);
    source.chart.stacked = true;
    for (std::size_t group = 0; group < recorder::kPartGroups; ++group) {
        source.chart.series.push_back(rateSeries(
            plainText(groupName(static_cast<recorder::PartGroup>(group), carrierOf(loaded.match))),
            group));
    }
    source.read = [client, direction, measure = bandwidthMeter(loaded, {client})](const Match& from,
                                                                                  TimeRange range) {
        const auto bandwidth = measure(from, range);
        Channels channels;
        for (std::size_t group = 0; group < recorder::kPartGroups; ++group) {
            channels.push_back(
                ratePoints(bandwidth.find(client, direction), range,
                           [&](const recorder::Window& each) { return each.groupBytes[group]; }));
        }
        return channels;
    };
    return source;
}

} // namespace syncscope::inspector
