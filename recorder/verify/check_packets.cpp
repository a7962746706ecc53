#include "verify/checks.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>
#include <syncscope/schema/names.hpp>

#include <fmt/format.h>

#include <map>

namespace syncscope::recorder {
namespace {

constexpr std::uint32_t kIpUdpBytes = 28;

void checkOwnPackets(const Match& match, const Side& side, ProblemList& problems) {
    HitCount wrongFate;
    HitCount tooSmall;
    HitCount costsInBytes;
    HitCount costsTooLarge;
    forEachSampled<Packet>(match, side, [&](const Packet& packet) {
        const bool sends =
            (side.info.role == SideRole::Server) == (packet.direction == Direction::Down);
        wrongFate.add(sends != (packet.fate == Fate::Sent));
        tooSmall.add(side.info.transport == Transport::Udp &&
                     side.info.byteCounting == ByteCounting::Wire && packet.bytes < kIpUdpBytes);
        double bits = 0;
        for (const Cost& cost : packet.costs) {
            bits += cost.bits;
        }
        if (!packet.costs.empty()) {
            costsInBytes.add(bits == packet.bytes);
            costsTooLarge.add(bits > 8.0 * packet.bytes + 1);
        }
    });
    if (wrongFate.atLeast(0.2)) {
        problems.add(Severity::Mistake, "packet-direction", side,
                     "its packets' fates contradict their direction: 'down' means from server to "
                     "client, only the sender records a packet as 'sent', and the receiver gives "
                     "it a fate such as 'accepted'");
    }
    if (tooSmall.atLeast(0.01)) {
        problems.add(Severity::Mistake, "byte-counting", side,
                     "it declares bytes on the wire, but has packets smaller than the IP and UDP "
                     "headers; add the headers, or declare payload counting");
    }
    if (costsInBytes.atLeast(0.9)) {
        problems.add(Severity::Mistake, "cost-unit", side,
                     "its packet costs add up to each packet's size in bytes; they must be bits");
    } else if (costsTooLarge.atLeast(0.01)) {
        problems.add(Severity::Mistake, "cost-unit", side,
                     "its packet costs add up to more than the size of the packets");
    }
}

/// From the summaries, which cover the whole side: a counter may wrap only once in an hour.
void checkFlowSummaries(const Side& side, ProblemList& problems) {
    std::array<std::uint64_t, 2> packets{};
    std::map<std::tuple<ClientId, Epoch, Direction>, PacketSeq> newest;
    bool wraps = false;
    for (const SliceSummary& slice : side.slices) {
        for (const FlowSummary& flow : slice.flows) {
            packets[flow.direction == Direction::Up ? 1 : 0] += flow.packets;
            const bool sends =
                (side.info.role == SideRole::Server) == (flow.direction == Direction::Down);
            if (sends && flow.lastSequence && flow.client != kNoClient) {
                PacketSeq& last =
                    newest
                        .try_emplace({flow.client, flow.epoch, flow.direction}, *flow.lastSequence)
                        .first->second;
                wraps = wraps || last - *flow.lastSequence > 100;
                last = *flow.lastSequence;
            }
        }
    }
    if (wraps) {
        problems.add(Severity::Mistake, "sequence-wraps", side,
                     "the sequence numbers of the packets that it sends go backwards within one "
                     "connection; record them unwrapped, and start a new epoch on each connect");
    }
    if (std::min(packets[0], packets[1]) == 0 && std::max(packets[0], packets[1]) >= 100 &&
        side.gaps.empty()) {
        problems.add(Severity::Warning, "missing-tap", side,
                     fmt::format("it has no packets {}; is the call that records them missing?",
                                 packets[0] == 0 ? "down" : "up"));
    }
}

/// What one direction's packets look like at their two ends.
struct PacketPairs {
    std::vector<std::int64_t> extraBytes; ///< At the receiver.
    std::vector<std::int64_t> extraTicks;
    HitCount neverSent;
};

PacketPairs pairPackets(const Match& match, const Side& sender, const Side& receiver,
                        ClientId client, Direction direction) {
    PacketPairs pairs;
    const auto isOfFlow = [&](const Packet& packet) {
        return packet.client == client && packet.direction == direction && packet.sequence &&
               packet.purpose == Purpose::Play;
    };
    for (const std::size_t slice : sampledSlices(receiver, RecordKind::Packet)) {
        const SliceSummary& summary = receiver.slices[slice];
        const TimeRange around =
            widened({receiver.clock.toMatch(summary.start), receiver.clock.toMatch(summary.end)},
                    std::chrono::seconds(2), std::chrono::seconds(1));
        if (!match.recorded(sender.id, RecordKind::Packet, around, client)) {
            continue;
        }
        std::map<std::pair<Epoch, PacketSeq>, std::pair<std::uint32_t, std::optional<Tick>>> sent;
        match.forEach<Packet>(sender.id, around, [&](const Packet& packet) {
            if (isOfFlow(packet)) {
                sent[{packet.epoch, *packet.sequence}] = {packet.bytes, packet.snapshotTick};
            }
        });
        const auto block = match.block<Packet>(receiver.id, slice);
        for (const Packet& packet : block->records) {
            if (!isOfFlow(packet) || packet.fate != Fate::Accepted || sent.empty()) {
                continue;
            }
            const auto found = sent.lower_bound({packet.epoch, *packet.sequence});
            if (found != sent.end() && found->first == std::pair(packet.epoch, *packet.sequence)) {
                pairs.neverSent.add(false);
                const auto [bytes, tick] = found->second;
                pairs.extraBytes.push_back(std::int64_t{packet.bytes} - bytes);
                if (tick && packet.snapshotTick) {
                    pairs.extraTicks.push_back(*packet.snapshotTick - *tick);
                }
            } else if (found !=
                       sent.begin()) { // One from before all of them may just have been slow.
                pairs.neverSent.add(true);
            }
        }
    }
    return pairs;
}

void checkSharedPackets(const Match& match, const Side& client, Direction direction,
                        ProblemList& problems) {
    const Side& server = match.side(*match.server());
    const bool isDown = direction == Direction::Down;
    const PacketPairs pairs = pairPackets(match, isDown ? server : client, isDown ? client : server,
                                          client.info.client, direction);
    if (pairs.neverSent.atLeast(0.05)) {
        problems.add(
            Severity::Mistake, "missing-tap", client,
            fmt::format(
                "packets {} arrive that their sender never recorded; either one of the game's send "
                "calls is not recorded, or the two sides number packets differently",
                nameOf(direction)));
    }
    if (const auto extra = prevailing(pairs.extraTicks); extra && *extra != 0) {
        problems.add(Severity::Mistake, "tick-offset", client,
                     fmt::format("the same packet's snapshot tick is {:+} at the client; one "
                                 "side's tick numbers or packet sequence numbers are offset",
                                 *extra));
    }
    const auto extra = prevailing(pairs.extraBytes);
    const auto differing = std::ranges::count_if(
        pairs.extraBytes, [&](std::int64_t each) { return each != extra.value_or(0); });
    if (client.info.transport != Transport::Udp && differing >= 10 &&
        20 * differing > std::ssize(pairs.extraBytes)) {
        problems.add(
            Severity::Mistake, "missing-tap", client,
            fmt::format(
                "the n-th message {} has another size at its receiver; one side leaves messages "
                "out, so record all from the start of the connection, or give each a sequence",
                nameOf(direction)));
    } else if (extra && *extra != 0 && server.info.byteCounting == client.info.byteCounting) {
        problems.add(Severity::Mistake, "byte-counting", client,
                     fmt::format("the same packet {} is {:+} B at its receiver, though both sides "
                                 "declare {} counting",
                                 nameOf(direction), *extra, nameOf(client.info.byteCounting)));
    }
}

} // namespace

void checkPackets(const Match& match, const Side& side, ProblemList& problems) {
    checkOwnPackets(match, side, problems);
    checkFlowSummaries(side, problems);
    if (side.info.role == SideRole::Client && match.server()) {
        checkSharedPackets(match, side, Direction::Down, problems);
        checkSharedPackets(match, side, Direction::Up, problems);
    }
}

} // namespace syncscope::recorder
