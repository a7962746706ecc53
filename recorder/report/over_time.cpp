#include "analysis/traffic_excess.hpp"
#include "analysis/traffic_shares.hpp"
#include "report/details.hpp"

#include <syncscope/recorder/analysis/facts.hpp>
#include <syncscope/recorder/analysis/findings.hpp>
#include <syncscope/recorder/internal/streams.hpp>

#include <algorithm>
#include <cmath>

namespace syncscope::recorder {
namespace {

constexpr std::size_t kPartsOfWorstSecond = 3;
constexpr EachWay<std::size_t> kWorstSeconds{3, 2};

/// One second of all clients whose second is whole.
struct SecondOfClients {
    double clients = 0;
    double bytes = 0;
    double most = 0; ///< Of any client, whole or not.
    std::array<double, kPartGroups> groupBytes{};
};

std::map<std::int64_t, SecondOfClients> secondsOfClients(const Bandwidth& bandwidth,
                                                         Direction direction) {
    std::map<std::int64_t, SecondOfClients> seconds;
    for (const Flow& flow : bandwidth.flows) {
        if (flow.direction != direction || flow.client == kNoClient) {
            continue;
        }
        for (const Window& window : flow.windows) {
            SecondOfClients& second = seconds[window.second];
            second.most = std::max(second.most, static_cast<double>(window.playBytes()));
            if (window.state == WindowState::Whole) {
                second.clients += 1;
                second.bytes += static_cast<double>(window.playBytes());
                second.groupBytes[static_cast<std::size_t>(PartGroup::Upload)] -=
                    static_cast<double>(window.uploadBytes);
                for (std::size_t group = 0; group < kPartGroups; ++group) {
                    second.groupBytes[group] += window.groupBytes[group];
                }
            }
        }
    }
    return seconds;
}

/// `bytesOf` gives a second's value. A second that is whole for no client has none.
PlotLine lineOfSeconds(std::string name, const std::map<std::int64_t, SecondOfClients>& seconds,
                       auto bytesOf) {
    PlotLine line{std::move(name)};
    for (const auto& [start, second] : seconds) {
        if (second.clients > 0) {
            line.x.push_back(static_cast<double>(start));
            line.y.push_back(std::round(bytesOf(second)) / 1000);
        }
    }
    return line;
}

WorstSecond measureWorstSecond(const Match& match, const ConnectedTimes& connected, TimeRange range,
                               const Flow& flow, const Window& window) {
    WorstSecond worst{flow.client, flow.direction, window.second, {}, window.playBytes()};
    worst.clientName = match.names().of(flow.client);
    const Bandwidth own = measureBandwidth(
        match, {.range = {std::max(window.range().first, range.first),
                          std::min(window.range().last, range.last)},
                .clients = {flow.client},
                .splitSnapshots = true,
                .connected = &connected,
                .only = [&](ClientId, const Packet& packet, MatchTime) {
                    return packet.direction == flow.direction && packet.purpose != Purpose::Upload;
                }});
    worst.parts = own.parts;
    worst.parts.resize(std::min(own.parts.size(), kPartsOfWorstSecond));
    worst.groups = groupsOf(own.parts, flow.direction);
    worst.fullSnapshotBytes = own.snapshots.value_or(SnapshotBytes()).full;

    const Round& round = match.roundAt(window.range().first);
    Finding place{.client = flow.client, .round = round.number};
    if (const auto ticks = round.ticks) {
        worst.tick =
            std::clamp(wholeTickAt(match, window.range().first), ticks->first, ticks->last);
    }
    place.tick = worst.tick.value_or(
        wholeTickAt(match, std::max(window.range().first, match.range().first)));
    worst.command = openCommand(match, place);
    return worst;
}

} // namespace

std::vector<Plot> plotsOf(const Bandwidth& bandwidth, Carrier carrier) {
    std::vector<Plot> plots;
    for (const Direction direction : kDirections) {
        const auto seconds = secondsOfClients(bandwidth, direction);
        const std::string way = direction == Direction::Down ? "Down" : "Up";
        Plot rates{way + " per client", "kB/s"};
        const bool several =
            std::ranges::any_of(seconds, [](const auto& each) { return each.second.clients > 1; });
        if (several) {
            rates.lines.push_back(
                lineOfSeconds("the busiest", seconds, [](const auto& each) { return each.most; }));
        }
        rates.lines.push_back(
            lineOfSeconds(several ? "the mean" : "the client", seconds,
                          [](const auto& each) { return each.bytes / each.clients; }));
        if (rates.lines[0].x.empty()) {
            continue;
        }
        plots.push_back(std::move(rates));
        if (direction == Direction::Up) {
            continue;
        }
        Plot parts{way + " per client, by part", "kB/s"};
        for (std::size_t group = 0; group < kPartGroups; ++group) {
            PlotLine line = lineOfSeconds(
                std::string(groupName(static_cast<PartGroup>(group), carrier)), seconds,
                [&](const auto& each) { return each.groupBytes[group] / each.clients; });
            if (std::ranges::max(line.y) > 0) {
                parts.lines.push_back(std::move(line));
            }
        }
        std::ranges::stable_sort(parts.lines, std::greater(),
                                 [](const PlotLine& line) { return std::ranges::max(line.y); });
        if (parts.lines.size() > 2) {
            plots.push_back(std::move(parts));
        }
    }
    return plots;
}

std::vector<WorstSecond> worstSecondsOf(const Match& match, const ConnectedTimes& connected,
                                        const Bandwidth& bandwidth) {
    std::vector<WorstSecond> list;
    for (const Direction direction : kDirections) {
        // One busy moment is busy for all clients, so each second is listed once.
        std::map<std::int64_t, std::pair<const Flow*, const Window*>> busiest;
        for (const Flow& flow : bandwidth.flows) {
            for (const Window& window : flow.windows) {
                if (flow.direction == direction && flow.client != kNoClient &&
                    window.playBytes() > 0) {
                    auto& entry = busiest.try_emplace(window.second, &flow, &window).first->second;
                    entry = window.playBytes() > entry.second->playBytes()
                                ? std::pair(&flow, &window)
                                : entry;
                }
            }
        }
        for (std::size_t rank = 0; rank < kWorstSeconds[direction] && !busiest.empty(); ++rank) {
            const auto top = std::ranges::max_element(
                busiest, {}, [](const auto& each) { return each.second.second->playBytes(); });
            const auto [flow, window] = top->second;
            busiest.erase(top);
            list.push_back(measureWorstSecond(match, connected, bandwidth.range, *flow, *window));
        }
    }
    std::set<ClientId> clients;
    for (const WorstSecond& worst : list) {
        clients.insert(worst.client);
    }
    ClientRecords records(match, clients);
    for (WorstSecond& worst : list) {
        worst.occasion = occasionOf(records, worst.client, worst.second);
    }
    return list;
}

} // namespace syncscope::recorder
