#include "analysis/traffic_excess.hpp"

#include "analysis/flow_windows.hpp"
#include "analysis/traffic_shares.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>
#include <syncscope/recorder/analysis/measures.hpp>
#include <syncscope/recorder/analysis/passages.hpp>

#include <algorithm>

namespace syncscope::recorder {
namespace {

/// An outage is a pause in deliveries this long, and many times the usual one.
constexpr Micros kShortestOutage = std::chrono::milliseconds(400);
constexpr double kOutageInUsualPauses = 8;
/// Fewer undelivered packets than this may be a game that had nothing to send.
constexpr std::int64_t kFewestPacketsInOutage = 3;
/// How long a connection takes to catch up after joining or an outage.
constexpr Micros kCatchingUp = std::chrono::seconds(2);
/// How far around a second deliveries are read. Games time out after longer outages.
constexpr Micros kOutageSearch = std::chrono::seconds(15);

std::optional<Micros> outageAround(ClientRecords& records, FlowKey flow, TimeRange second) {
    const Match& match = records.match();
    const auto passages =
        passagesOf(records, flow.first, flow.second, widened(second, kOutageSearch, kOutageSearch));
    std::vector<MatchTime> delivered;
    for (const Passage& each : passages) {
        if (each.delivery == Delivery::Arrived || each.delivery == Delivery::Late) {
            delivered.push_back(each.arrived.value_or(each.time));
        }
    }
    std::ranges::sort(delivered);
    std::vector<double> pauses;
    for (std::size_t next = 1; next < delivered.size(); ++next) {
        pauses.push_back(toSeconds(delivered[next] - delivered[next - 1]));
    }
    const Micros shortest =
        std::max(kShortestOutage, fromSeconds(kOutageInUsualPauses * statsOf(pauses).p50));
    const FlowEnds ends(match, flow);
    std::optional<Micros> longest;
    for (std::size_t next = 1; next < delivered.size(); ++next) {
        const TimeRange pause{delivered[next - 1], delivered[next]};
        if (pause.last - pause.first < shortest ||
            !widened(pause, Micros(), kCatchingUp).overlaps(second)) {
            continue;
        }
        std::int64_t sent = 0;
        std::int64_t lost = 0;
        for (const Passage& each : passages) {
            sent += pause.contains(each.time) && each.sent ? 1 : 0;
            lost += pause.contains(each.time) && each.delivery == Delivery::Lost ? 1 : 0;
        }
        const bool wereHeldUp = hasAllPackets(match, ends.receivers, pause, flow.first) &&
                                (sent >= kFewestPacketsInOutage ||
                                 !hasAllPackets(match, ends.senders, pause, flow.first));
        if (wereHeldUp || lost >= kFewestPacketsInOutage) {
            longest = std::max(longest.value_or(Micros()), pause.last - pause.first);
        }
    }
    return longest;
}

/// Turns the sums over all samples, and over those above the level, into means.
class ContrastMaker {
public:
    ContrastMaker(const Excess& excess, bool ofPackets) : excess_(excess), ofPackets_(ofPackets) {}

    /// The usual seconds are whole ones, but a packet is a sample whenever it was sent.
    [[nodiscard]] Contrast of(const PartBytes& all, const PartBytes& above) const {
        const auto member = ofPackets_ ? &PartBytes::bytes : &PartBytes::wholeBytes;
        const auto mean = [](double bytes, std::uint64_t samples) {
            return std::max(bytes, 0.0) / static_cast<double>(std::max<std::uint64_t>(samples, 1));
        };
        return {mean(static_cast<double>(above.bytes), excess_.samples),
                mean(static_cast<double>(all.*member) - static_cast<double>(above.*member),
                     excess_.usualSamples)};
    }

    [[nodiscard]] std::vector<PartContrast> of(std::span<const PartBytes> all,
                                               std::span<const PartBytes> above) const {
        std::map<std::string_view, const PartBytes*> byName;
        for (const PartBytes& part : above) {
            byName[part.name] = &part;
        }
        std::vector<PartContrast> contrasts;
        for (const PartBytes& part : all) {
            const auto found = byName.find(part.name);
            contrasts.push_back(
                {of(part, found == byName.end() ? PartBytes() : *found->second), part});
        }
        return contrasts;
    }

private:
    const Excess& excess_;
    bool ofPackets_;
};

PartBytes fullSnapshotsOf(const Bandwidth& bandwidth) {
    return {.bytes = bandwidth.snapshots.value_or(SnapshotBytes()).full,
            .wholeBytes = bandwidth.wholeSnapshots.value_or(SnapshotBytes()).full};
}

} // namespace

Occasion occasionOf(ClientRecords& records, ClientId client, std::int64_t second) {
    const Match& match = records.match();
    const TimeRange range = Window{second}.range();

    Occasion occasion;
    for (const Side& side : match.sides()) {
        const auto connects = [&](const Connection& each) {
            return subjectOf(side, each.client) == client &&
                   each.change == ConnectionChange::Connected;
        };
        // The handshake comes before the connect, and the first state after it.
        const TimeRange around = widened(range, kCatchingUp / 2, kCatchingUp / 2);
        occasion.joining = occasion.joining || (subjectOf(side, client) == client &&
                                                match.first<Connection>(side.id, around, connects));
    }
    for (const Direction direction : kDirections) {
        occasion.outage =
            std::max(occasion.outage, outageAround(records, {client, direction}, range));
    }
    return occasion;
}

Excess measureExcess(const Match& match, const ExcessQuery& query) {
    const ConnectedTimes connected = connectedTimes(match);
    const auto measure = [&](auto takes) {
        return measureBandwidth(
            match, {.range = query.range,
                    .clients = query.clients,
                    .splitSnapshots = true,
                    .connected = &connected,
                    .only = [&](ClientId client, const Packet& packet, MatchTime time) {
                        return packet.direction == query.direction &&
                               packet.purpose != Purpose::Upload && takes(client, packet, time);
                    }});
    };
    const Bandwidth all = measure([](ClientId, const Packet&, MatchTime) { return true; });
    const bool ofPackets = query.sampled == Sampled::Packets;
    Excess excess;
    std::set<std::pair<ClientId, std::int64_t>> heavy;
    for (const Flow& flow : all.flows) {
        for (const Window& window : flow.direction == query.direction ? std::span(flow.windows)
                                                                      : std::span<const Window>()) {
            const bool isWhole = window.state == WindowState::Whole;
            if (static_cast<double>(window.bytes) <= query.level) {
                excess.usualSamples += isWhole ? 1 : 0;
            } else if (isWhole || query.sampled == Sampled::AllSeconds) {
                heavy.emplace(flow.client, window.second);
            }
        }
    }
    const Bandwidth above = measure([&](ClientId client, const Packet& packet, MatchTime time) {
        return ofPackets ? packet.bytes > query.level
                         : heavy.contains({client, secondOfTime(time)});
    });
    excess.samples = heavy.size();
    if (ofPackets) {
        excess.samples = statisticsOf(above.total(query.direction)).packets;
        excess.usualSamples = statisticsOf(all.total(query.direction)).packets - excess.samples;
    }

    const ContrastMaker contrast(excess, ofPackets);
    excess.parts = contrast.of(all.parts, above.parts);
    excess.groups =
        contrast.of(groupsOf(all.parts, query.direction), groupsOf(above.parts, query.direction));
    excess.fullSnapshots = contrast.of(fullSnapshotsOf(all), fullSnapshotsOf(above));
    for (const PartContrast& group : excess.groups) {
        excess.all = {excess.all.above + group.above, excess.all.usual + group.usual};
    }
    std::uint64_t most = 0;
    for (const Flow& flow : above.flows) {
        for (const Window& window : flow.windows) {
            if (window.bytes > most) {
                most = window.bytes;
                excess.worstClient = flow.client;
                excess.worstSecond = window.second;
            }
        }
    }
    if (most > 0) {
        ClientRecords records(match, {excess.worstClient});
        excess.worstOccasion = occasionOf(records, excess.worstClient, excess.worstSecond);
    }
    return excess;
}

} // namespace syncscope::recorder
