#include "analysis/flow_windows.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace syncscope::recorder {
namespace {

/// Enough for 128 clients over 24 hours.
constexpr std::int64_t kMaxWindows = 24'000'000;
/// Beyond those that hold records. One stray time must not make a small file take gigabytes.
constexpr std::int64_t kMaxEmptyWindows = 1'000'000;

void checkWindowCount(const Match& match, std::int64_t windows) {
    // The true limit takes a walk of all slices, which a short range is spared.
    if (windows <= kMaxEmptyWindows) {
        return;
    }
    std::int64_t most = kMaxEmptyWindows;
    for (const Side& side : match.sides()) {
        for (const SliceSummary& slice : side.slices) {
            most += 2 * std::ssize(slice.play);
        }
    }
    most = std::min(most, kMaxWindows);
    if (windows > most) {
        throw Error(fmt::format(
            "the clients are connected for more than {} seconds in all{}; choose a shorter range",
            most / 2,
            most < kMaxWindows
                ? ", far more than the records cover, so a time in the recording may be wrong"
                : ""));
    }
}

bool hasPacketsGoing(const Match& match, Direction direction) {
    return std::ranges::any_of(match.sides(), [&](const Side& side) {
        return std::ranges::any_of(side.slices, [&](const SliceSummary& slice) {
            return std::ranges::count(slice.flows, direction, &FlowSummary::direction) > 0;
        });
    });
}

TimeRange commonPartOf(TimeRange a, TimeRange b) {
    return {std::max(a.first, b.first), std::min(a.last, b.last)};
}

void layOutConnection(const Match& match, FlowKey flow, TimeRange connection, TimeRange range,
                      const DoubtfulSeconds& doubtful, std::vector<Window>& windows) {
    const FlowEnds ends(match, flow);
    const TimeRange within = commonPartOf(connection, range);
    for (auto second = secondOfTime(within.first); second <= secondOfTime(within.last); ++second) {
        Window& window = windowAt(windows, second);
        const TimeRange connected = commonPartOf(window.range(), connection);
        const auto senderHas = [&](TimeRange span) {
            return hasAllPackets(match, ends.senders, span, flow.first);
        };
        const bool atSender = senderHas(connected);
        const bool recorded =
            atSender || (!doubtful.contains({flow, second}) &&
                         hasAllPackets(match, ends.receivers, connected, flow.first));
        // A client's record often starts just after it connects, or stops just before it is gone.
        const auto isOuter = [&](std::int64_t inwards) {
            const TimeRange outer = Window{second - inwards}.range();
            return (outer.first < connection.first || outer.last > connection.last) &&
                   senderHas(Window{second + inwards}.range());
        };
        if (!range.contains(connected.first) || !range.contains(connected.last)) {
            window.state = WindowState::Broken;
        } else if (connected == window.range() && (atSender || !(isOuter(1) || isOuter(-1)))) {
            window.state = recorded ? WindowState::Whole : WindowState::Broken;
        }
    }
}

} // namespace

Window& windowAt(std::vector<Window>& windows, std::int64_t second) {
    // Most flows have a window for every second, so its place can be worked out.
    if (!windows.empty()) {
        const auto guess = static_cast<std::size_t>(second - windows.front().second);
        if (guess < windows.size() && windows[guess].second == second) {
            return windows[guess];
        }
    }
    const auto place = std::ranges::lower_bound(windows, second, {}, &Window::second);
    return place != windows.end() && place->second == second
               ? *place
               : *windows.insert(place, Window{.second = second});
}

FlowEnds::FlowEnds(const Match& match, FlowKey flow) : senders(serverSides(match)) {
    const auto own = ownSides(match, flow.first);
    receivers.assign(own.begin(), own.end());
    if (flow.second == Direction::Up) {
        senders.swap(receivers);
    }
}

bool hasAllPackets(const Match& match, std::span<const SideId> sides, TimeRange range,
                   ClientId client) {
    return std::ranges::any_of(sides, [&](SideId side) {
        return match.recorded(side, RecordKind::Packet, range, client);
    });
}

std::map<FlowKey, std::vector<Window>> layOutWindows(const Match& match,
                                                     const ConnectedTimes& connected,
                                                     const std::function<bool(ClientId)>& wanted,
                                                     TimeRange range,
                                                     const DoubtfulSeconds& doubtful) {
    std::vector<std::pair<FlowKey, TimeRange>> connections;
    std::int64_t count = 0;
    for (const Direction direction : {Direction::Down, Direction::Up}) {
        // A game may record one direction alone, and the other is then unknown, not quiet.
        if (range.first > range.last || !hasPacketsGoing(match, direction)) {
            continue;
        }
        for (const auto& [client, spans] : connected) {
            for (const TimeRange span : spans) {
                if (wanted(client) && span.overlaps(range)) {
                    const TimeRange within = commonPartOf(span, range);
                    count =
                        std::min(count + secondOfTime(within.last) - secondOfTime(within.first) + 1,
                                 kMaxWindows + 1);
                    connections.emplace_back(FlowKey(client, direction), span);
                }
            }
        }
    }
    checkWindowCount(match, count);
    std::map<FlowKey, std::vector<Window>> windows;
    for (const auto& [flow, span] : connections) {
        layOutConnection(match, flow, span, range, doubtful, windows[flow]);
    }
    return windows;
}

void addToTotal(Flow& total, const Flow& flow) {
    // A peer that is no client has no rate to be a bound of.
    total.lowerBound |= flow.lowerBound && flow.client != kNoClient;
    total.payloadOnly |= flow.payloadOnly;
    for (const auto& [size, packets] : flow.packetSizes) {
        total.packetSizes[size] += packets;
    }
    for (const Window& window : flow.windows) {
        Window& sum = windowAt(total.windows, window.second);
        sum.bytes += window.bytes;
        sum.packets += window.packets;
        sum.fullSnapshotBytes += window.fullSnapshotBytes;
        sum.uploadBytes += window.uploadBytes;
        sum.uploadPackets += window.uploadPackets;
        // A client's partial second is no sample of its own rate, but is part of the server's.
        if (flow.client == kNoClient) {
            sum.nonClientBytes += window.playBytes();
            sum.nonClientPackets += window.ratePackets();
        }
        for (std::size_t group = 0; group < kPartGroups; ++group) {
            sum.groupBytes[group] += window.groupBytes[group];
        }
        if (sum.state != WindowState::Broken && window.state != WindowState::Edge) {
            sum.state = window.state;
        }
    }
}

} // namespace syncscope::recorder
