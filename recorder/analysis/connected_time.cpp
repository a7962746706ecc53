#include <syncscope/recorder/analysis/connected_time.hpp>

#include <algorithm>

namespace syncscope::recorder {
namespace {

/// What all sides tell of one epoch of one client.
struct EpochSeen {
    std::optional<MatchTime> connected;
    std::optional<MatchTime> disconnected;
    std::optional<MatchTime> followedUntil; ///< The end of a side that saw it connect.
    std::optional<TimeRange> packets;
};

using EpochKey = std::pair<ClientId, Epoch>;
using EpochsSeen = std::map<EpochKey, EpochSeen>;

void noteConnectionRecords(const Match& match, const Side& side, EpochsSeen& epochs) {
    for (std::size_t slice = 0; slice < side.slices.size(); ++slice) {
        if (side.slices[slice].count(RecordKind::Connection) == 0) {
            continue;
        }
        const auto block = match.block<Connection>(side.id, slice);
        for (const Connection& record : block->records) {
            EpochSeen& epoch = epochs[{subjectOf(side, record.client), record.epoch}];
            const MatchTime time = side.clock.toMatch(record.time);
            if (record.change == ConnectionChange::Connected) {
                const MatchTime end = side.coverage.empty() ? time : side.coverage.back().last;
                epoch.connected = std::min(time, epoch.connected.value_or(time));
                epoch.followedUntil = std::max(end, epoch.followedUntil.value_or(end));
            } else {
                // The side that noticed last went on sending until then.
                epoch.disconnected = std::max(time, epoch.disconnected.value_or(time));
            }
        }
    }
}

void noteFirstAndLastPackets(const Match& match, const Side& side, EpochsSeen& epochs) {
    std::map<EpochKey, std::array<std::size_t, 2>> outerSlices;
    for (std::size_t slice = 0; slice < side.slices.size(); ++slice) {
        for (const FlowSummary& flow : side.slices[slice].flows) {
            const EpochKey key{subjectOf(side, flow.client), flow.epoch};
            outerSlices.try_emplace(key, std::array{slice, slice}).first->second[1] = slice;
        }
    }
    for (const auto& [key, slices] : outerSlices) {
        std::optional<TimeRange>& span = epochs[key].packets;
        for (const std::size_t slice : slices) {
            const auto block = match.block<Packet>(side.id, slice);
            for (const Packet& packet : block->records) {
                if (EpochKey(subjectOf(side, packet.client), packet.epoch) == key) {
                    const MatchTime time = side.clock.toMatch(packet.time);
                    span = span ? TimeRange{std::min(span->first, time), std::max(span->last, time)}
                                : TimeRange{time, time};
                }
            }
        }
    }
}

std::vector<TimeRange> joinedSpans(std::vector<TimeRange> spans) {
    std::ranges::sort(spans, {}, &TimeRange::first);
    std::vector<TimeRange> joined;
    for (const TimeRange span : spans) {
        if (!joined.empty() && span.first <= joined.back().last + Micros(1)) {
            joined.back().last = std::max(joined.back().last, span.last);
        } else if (span.first <= span.last) {
            joined.push_back(span);
        }
    }
    return joined;
}

} // namespace

ConnectedTimes connectedTimes(const Match& match) {
    EpochsSeen epochs;
    for (const Side& side : match.sides()) {
        noteConnectionRecords(match, side, epochs);
        noteFirstAndLastPackets(match, side, epochs);
    }
    std::map<ClientId, bool> hasConnects;
    for (const auto& [key, epoch] : epochs) {
        hasConnects[key.first] |= epoch.connected.has_value();
    }

    ConnectedTimes spans;
    for (auto each = epochs.begin(); each != epochs.end(); ++each) {
        const ClientId client = each->first.first;
        const EpochSeen& epoch = each->second;
        if (client == kNoClient) {
            continue;
        }
        if (epoch.connected) {
            MatchTime end = epoch.disconnected.value_or(*epoch.followedUntil);
            const auto next = std::next(each);
            if (!epoch.disconnected && next != epochs.end() && next->first.first == client &&
                next->second.connected) {
                // It connected anew, so its disconnect went unrecorded.
                end = epoch.packets ? epoch.packets->last : *epoch.connected;
            }
            spans[client].push_back({*epoch.connected, end});
        } else if (epoch.packets && (!hasConnects[client] || epoch.disconnected)) {
            spans[client].push_back(
                {epoch.packets->first, epoch.disconnected.value_or(epoch.packets->last)});
        }
    }
    for (auto& [client, list] : spans) {
        list = joinedSpans(std::move(list));
    }
    return spans;
}

} // namespace syncscope::recorder
