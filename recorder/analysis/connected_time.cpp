#include <syncscope/recorder/analysis/connected_time.hpp>

#include <syncscope/recorder/analysis/client_side.hpp>
#include <syncscope/recorder/text/strings.hpp>

#include <algorithm>
#include <set>

namespace syncscope::recorder {
namespace {

/// A side that is awake sends more often than this while it waits for a timeout.
constexpr Micros kSilenceBeforeTimeout = std::chrono::seconds(2);

struct ConnectionEvent {
    MatchTime time;
    const Side* side = nullptr;
    bool connects = false;
    bool timesOut = false;
};

/// What all sides tell of one epoch of one client.
struct EpochSeen {
    std::vector<ConnectionEvent> events;
    std::optional<TimeRange> packets;

    [[nodiscard]] bool hasConnect() const {
        return std::ranges::any_of(events, &ConnectionEvent::connects);
    }
};

using EpochKey = std::pair<ClientId, Epoch>;
using EpochsSeen = std::map<EpochKey, EpochSeen>;

/// "timeout", "Timed out", "CONNECTION_TIMEDOUT"
bool namesTimeout(std::string_view reason) {
    const std::string text = lowerCase(reason);
    return text.find("out", text.find("time")) != std::string::npos;
}

void noteConnectionRecords(const Match& match, const Side& side, EpochsSeen& epochs) {
    for (std::size_t slice = 0; slice < side.slices.size(); ++slice) {
        if (side.slices[slice].count(RecordKind::Connection) == 0) {
            continue;
        }
        const auto block = match.block<Connection>(side.id, slice);
        for (const Connection& record : block->records) {
            epochs[{subjectOf(side, record.client), record.epoch}].events.push_back(
                {side.clock.toMatch(record.time), &side,
                 record.change == ConnectionChange::Connected, namesTimeout(record.reason)});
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
    std::set<std::size_t> slices;
    for (const auto& [key, outer] : outerSlices) {
        slices.insert(outer.begin(), outer.end());
    }
    for (const std::size_t slice : slices) {
        const auto block = match.outline().block<Packet>(side.id, slice);
        for (const Packet& packet : block->records) {
            const MatchTime time = side.clock.toMatch(packet.time);
            auto& span = epochs[{subjectOf(side, packet.client), packet.epoch}].packets;
            span = span ? TimeRange{std::min(span->first, time), std::max(span->last, time)}
                        : TimeRange{time, time};
        }
    }
}

/// Follows one epoch's connects and disconnects in the order of time. A game that does not count
/// epochs has several connections in one.
class ConnectionFollower {
public:
    ConnectionFollower(const EpochSeen& epoch, std::vector<TimeRange>& spans)
        : packets_(epoch.packets), spans_(spans) {
        if (packets_ && !epoch.events.front().connects) {
            open_ = TimeRange{packets_->first, packets_->first};
        }
    }

    void connect(const ConnectionEvent& event) {
        const Side& side = *event.side;
        if (side.info.role == SideRole::Server) {
            closedBy_ = nullptr;
        } else if (closedBy_ != nullptr && covers(*closedBy_, event.time)) {
            connectionOf_.erase(side.id);
            return;
        }
        if (!open_) {
            open_ = TimeRange{event.time, event.time};
            ++connections_;
        }
        connectionOf_[side.id] = connections_;
        if (!side.coverage.empty()) {
            open_->last = std::max(open_->last, side.coverage.back().last);
        }
    }

    void disconnect(const ConnectionEvent& event) {
        const auto known = connectionOf_.find(event.side->id);
        if (known != connectionOf_.end() && known->second != connections_) {
            return; // It has only now noticed the end of an earlier connection.
        }
        closedBy_ = event.side->info.role == SideRole::Server ? event.side : closedBy_;
        if (open_) {
            const bool slept =
                event.timesOut && packets_ && event.time - packets_->last > kSilenceBeforeTimeout;
            spans_.push_back({open_->first, slept ? packets_->last : event.time});
            open_.reset();
        }
    }

    /// `replaced`: the client connected anew, so its disconnect went unrecorded.
    void finish(bool replaced) {
        if (open_) {
            const MatchTime lastHeard = packets_ ? packets_->last : open_->first;
            spans_.push_back({open_->first, replaced ? lastHeard : open_->last});
        }
    }

private:
    std::optional<TimeRange> packets_;
    std::vector<TimeRange>& spans_;
    std::optional<TimeRange> open_; ///< Up to the end of the sides that saw it connect.
    std::size_t connections_ = 0;
    std::map<SideId, std::size_t> connectionOf_; ///< The one that each side last saw begin.
    const Side* closedBy_ = nullptr;             ///< The server, while it holds the client gone.
};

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
        hasConnects[key.first] |= epoch.hasConnect();
    }

    ConnectedTimes spans;
    for (auto each = epochs.begin(); each != epochs.end(); ++each) {
        const ClientId client = each->first.first;
        EpochSeen& epoch = each->second;
        if (client == kNoClient) {
            continue;
        }
        if (epoch.events.empty()) {
            if (epoch.packets && !hasConnects[client]) {
                spans[client].push_back(*epoch.packets);
            }
            continue;
        }
        std::ranges::stable_sort(epoch.events, {}, &ConnectionEvent::time);
        ConnectionFollower follower(epoch, spans[client]);
        for (const ConnectionEvent& event : epoch.events) {
            event.connects ? follower.connect(event) : follower.disconnect(event);
        }
        const auto next = std::next(each);
        follower.finish(next != epochs.end() && next->first.first == client &&
                        next->second.hasConnect());
    }
    for (auto& [client, list] : spans) {
        list = joinedSpans(std::move(list));
    }
    return spans;
}

} // namespace syncscope::recorder
