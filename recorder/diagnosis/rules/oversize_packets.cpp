// oversize-packets: packets above some size are the ones that are lost.

#include "diagnosis/facts/traffic.hpp"
#include "diagnosis/rules/rule.hpp"

namespace syncscope::recorder::diagnosis {
namespace {

/// The packets that are larger than any that has arrived since the first of them was lost.
struct LargeLosses {
    std::uint32_t largestArrived = 0;
    std::vector<Passage> lost;
    std::size_t smallLost = 0; ///< Since the first of those.
    std::size_t smallArrived = 0;
    std::size_t between = 0; ///< Small ones that arrived before the last of those.
    bool told = false;
};

using LossesByDirection = std::array<LargeLosses, 2>;

/// Joining packets is dear, so it is done only where large ones were sent and may have been lost.
bool mayLoseLarge(const Facts& facts, Direction direction, const LargeLosses& losses) {
    const auto sender = direction == Direction::Down ? facts.server : facts.own;
    const auto receiver = direction == Direction::Down ? facts.own : facts.server;
    const PacketCount sent = countPackets(facts, sender, direction, facts.window);
    if (!losses.lost.empty()) {
        return sent.packets > 0;
    }
    const PacketCount arrived = countPackets(facts, receiver, direction, facts.window);
    if (sent.packets == 0 || (arrived.packets >= sent.packets && arrived.bytes >= sent.bytes)) {
        return false;
    }
    const std::uint32_t known = receiver ? 0 : losses.largestArrived;
    return facts.first<Packet>(sender, facts.window, [&](const Packet& each) {
        return each.direction == direction && each.bytes > std::max(kSmallestMtu, known);
    }) != nullptr;
}

void followLosses(LargeLosses& losses, const Passage& packet) {
    if (packet.delivery == Delivery::Arrived || packet.delivery == Delivery::Late) {
        losses.largestArrived = std::max(losses.largestArrived, packet.bytes);
        if (std::erase_if(losses.lost,
                          [&](const Passage& each) { return each.bytes <= packet.bytes; }) > 0) {
            losses = {.largestArrived = losses.largestArrived};
        }
        losses.smallArrived += losses.lost.empty() ? 0 : 1;
    } else if (packet.delivery == Delivery::Lost &&
               packet.bytes > std::max(kSmallestMtu, losses.largestArrived)) {
        losses.lost.push_back(packet);
        losses.between = losses.smallArrived;
    } else if (packet.delivery == Delivery::Lost) {
        ++losses.smallLost;
    }
}

void findOversizePackets(const Facts& facts, Occurrences& found) {
    for (const Direction direction : {Direction::Down, Direction::Up}) {
        LargeLosses& losses =
            facts.memory<LossesByDirection>()[static_cast<std::size_t>(direction)];
        if (!mayLoseLarge(facts, direction, losses)) {
            continue;
        }
        const auto sender = direction == Direction::Down ? facts.server : facts.own;
        // The path may have changed since a large packet last arrived.
        losses.largestArrived =
            losses.lost.empty() && facts.own && facts.server ? 0 : losses.largestArrived;
        const std::size_t before = losses.lost.size();
        bool outage = false;
        for (const Passage& each : passagesOf(facts.index.records, facts.client, direction,
                                              facts.around(before == 0 ? 1s : 0s))) {
            followLosses(losses, each);
            // In an outage the small packets go first, and the deltas grow only afterwards.
            outage = each.delivery == Delivery::Lost && (outage || losses.lost.empty());
            if (outage || (losses.lost.empty() && each.delivery != Delivery::Lost)) {
                losses = {.largestArrived = losses.largestArrived};
            }
        }
        if (losses.lost.size() < kOversizeLosses || losses.lost.size() == before) {
            if (!losses.lost.empty() && facts.window.first - losses.lost.back().time > kHorizon) {
                losses = {.largestArrived = losses.largestArrived};
            }
            continue;
        }
        const Passage& first = losses.lost.front();
        const std::uint32_t least = std::ranges::min(losses.lost, {}, &Passage::bytes).bytes;
        const auto record =
            facts.first<Packet>(sender, TimeRange{first.time, first.time + 1ms},
                                [&](const Packet& each) { return each.bytes == first.bytes; });
        if (2 * losses.smallLost > losses.smallArrived + 2 || !record ||
            (least < kUsualMtu && losses.between < kLeastSamples)) {
            continue;
        }
        // One run of losses that has not ended may yet turn out to be an outage.
        const bool sure = losses.smallArrived > 0 || least > 2 * losses.largestArrived ||
                          losses.lost.back().time - first.time > kLongPause;
        found.push_back(
            {.cause = Cause::OversizePackets,
             .certainty = sure ? Certainty::Firm : Certainty::Hint,
             .ticks = {facts.tickAt(first.time), facts.tickAt(losses.lost.back().time)},
             .time = first.time,
             .size = static_cast<double>(least),
             .unit = "B",
             .impact = 10,
             .continues = !sure || std::exchange(losses.told, true),
             .text = say("all {} packets of {} B or more to the {} were lost, while those of up to "
                         "{} B arrived.",
                         losses.lost.size(), least,
                         direction == Direction::Down ? "client" : "server", losses.largestArrived),
             .evidence = {facts.cite(sender, *record,
                                     say("a packet of {} B is sent, and lost", first.bytes))}});
    }
}

} // namespace

Rule oversizePacketsRule() {
    using enum Cause;
    return {.cause = OversizePackets,
            .name = "oversize-packets",
            .causeClass = CauseClass::Bug,
            .fix =
                "Keep each datagram under about 1,200 B: split a large snapshot, or send the rest "
                "later. A longer jitter buffer does not help.",
            .needs = {{SideRole::Server, RecordKind::Packet}},
            .leadsTo = {BufferStarved, IntentLate, IntentLost, RewindClamped, Unexplained},
            .pause = kLongPause,
            .scan = findOversizePackets};
}

} // namespace syncscope::recorder::diagnosis
