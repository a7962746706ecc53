#include "models/bandwidth_charts.hpp"

#include <syncscope/recorder/analysis/bandwidth.hpp>
#include <syncscope/recorder/analysis/client_side.hpp>

namespace syncscope::inspector {
namespace {

constexpr double kBytesPerKb = 1000;

template <class Bytes>
std::vector<ChartPoint> ratePoints(const recorder::Flow* flow, TimeRange range, Bytes bytes) {
    std::vector<ChartPoint> points;
    if (flow != nullptr) {
        for (const recorder::Window& window : flow->windows) {
            if (window.state != recorder::WindowState::Broken &&
                range.contains(window.range().first)) {
                points.push_back({static_cast<double>(window.second),
                                  static_cast<double>(std::invoke(bytes, window)) / kBytesPerKb});
            }
        }
    }
    return points;
}

Recipe bandwidthFrame(const Match& match, ClientId client, ChartKind kind) {
    Recipe recipe{{.title = chartName(kind), .unit = "kB/s", .emptyText = "No packets here"}};
    const bool server = anySupplies(match, serverSides(match), RecordKind::Packet);
    const bool own = anySupplies(match, ownSides(match, client), RecordKind::Packet);
    const bool down = kind != ChartKind::UpByClient && kind != ChartKind::UpByPart;
    const bool up = kind != ChartKind::DownByClient && kind != ChartKind::DownByPart;
    if (!server && !own) {
        recipe.chart.emptyText = "Not recorded: no side supplies this client's packets";
    } else if (std::ranges::any_of(match.sides(), [](const recorder::Side& side) {
                   return side.info.byteCounting == ByteCounting::Payload;
               })) {
        recipe.chart.note = "payload only, without IP and UDP headers";
    } else if ((down && !server) || (up && !own)) {
        recipe.chart.note = QString(server ? "up" : "down") + " is as received: a lower bound";
    }
    return recipe;
}

/// Measures a range of a match on any thread. Without clients, it measures all.
auto bandwidthMeter(const LoadedMatch& loaded, std::vector<ClientId> clients) {
    return [connected = loaded.connected, clients = std::move(clients)](const Match& from,
                                                                        TimeRange range) {
        return measureBandwidth(from,
                                {.range = range, .clients = clients, .connected = connected.get()});
    };
}

} // namespace

Recipe bandwidthRecipe(const LoadedMatch& loaded, ClientId client) {
    Recipe recipe = bandwidthFrame(loaded.match, client, ChartKind::Bandwidth);
    recipe.chart.series = {rateSeries("down", 0), rateSeries("up", 1)};
    recipe.read = [client, measure = bandwidthMeter(loaded, {client})](const Match& from,
                                                                       TimeRange range) {
        const auto bandwidth = measure(from, range);
        return Channels{
            ratePoints(bandwidth.find(client, Direction::Down), range, &recorder::Window::bytes),
            ratePoints(bandwidth.find(client, Direction::Up), range, &recorder::Window::bytes)};
    };
    return recipe;
}

Recipe byClientRecipe(const LoadedMatch& loaded, ClientId client, ChartKind kind,
                      Direction direction) {
    Recipe recipe = bandwidthFrame(loaded.match, client, kind);
    std::vector<ClientId> clients;
    for (const recorder::ClientInfo& each : loaded.match.clients()) {
        recipe.chart.series.push_back(
            rateSeries('#' + QString::number(each.id.value), clients.size()));
        clients.push_back(each.id);
    }
    recipe.variant = QString::number(clients.size());
    recipe.read = [clients, direction, measure = bandwidthMeter(loaded, {})](const Match& from,
                                                                             TimeRange range) {
        const auto bandwidth = measure(from, range);
        Channels channels;
        for (const ClientId each : clients) {
            channels.push_back(
                ratePoints(bandwidth.find(each, direction), range, &recorder::Window::bytes));
        }
        return channels;
    };
    return recipe;
}

Recipe byPartRecipe(const LoadedMatch& loaded, ClientId client, ChartKind kind,
                    Direction direction) {
    Recipe recipe = bandwidthFrame(loaded.match, client, kind);
    for (std::size_t group = 0; group < recorder::kPartGroups; ++group) {
        recipe.chart.series.push_back(
            rateSeries(plainText(groupName(static_cast<recorder::PartGroup>(group))), group));
    }
    recipe.read = [client, direction, measure = bandwidthMeter(loaded, {client})](const Match& from,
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
    return recipe;
}

} // namespace syncscope::inspector
