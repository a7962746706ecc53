#include "recorder/styles/wire.hpp"

namespace syncscope::styles {
namespace {

void recordDatagram(Side& side, const Header& header, Packet packet,
                    std::optional<Tick> ackedSnapshot) {
    packet.sequence = header.sequence;
    packet.bytes = header.bytes;
    side.record(packet);
    if (header.acks.newest && (packet.fate == Fate::Sent || packet.fate == Fate::Accepted)) {
        side.record(Ack{.client = packet.client,
                        .direction = packet.direction,
                        .packet = header.sequence,
                        .ackedPacket = header.acks.newest,
                        .ackedBefore = header.acks.before,
                        .ackedSnapshot = ackedSnapshot});
    }
}

} // namespace

Fate ReceiveWindow::admit(PacketSeq sequence) {
    constexpr std::int64_t kWidth = 64;
    const std::int64_t ahead = newest ? sequence - *newest : kWidth + 1;
    if (ahead > 0) {
        before = ahead > kWidth ? 0 : ((before << 1) | 1) << (ahead - 1);
        newest = sequence;
        return Fate::Accepted;
    }
    if (ahead < -kWidth) {
        return Fate::Stale;
    }
    if (ahead == 0 || ((before >> (-ahead - 1)) & 1) != 0) {
        return Fate::Duplicate;
    }
    before |= std::uint64_t{1} << (-ahead - 1);
    return Fate::Accepted;
}

Slots slotsOf(const World& world) {
    Slots slots{};
    auto next = slots.begin();
    for (const Skiff& skiff : world.skiffs) {
        for (const float real :
             {skiff.east, skiff.north, skiff.speedEast, skiff.speedNorth, skiff.heading}) {
            *next++ = real;
        }
        for (const int integer : {skiff.boostWaitMs, skiff.hull, skiff.warps}) {
            *next++ = integer;
        }
    }
    *next++ = world.bargeEast;
    std::ranges::copy(world.beaconCharges, next);
    return slots;
}

World worldOf(const Slots& slots) {
    auto next = slots.begin();
    const auto real = [&] { return static_cast<float>(*next++); };
    const auto integer = [&] { return static_cast<int>(*next++); };
    World world;
    for (Skiff& skiff : world.skiffs) {
        skiff = {real(), real(), real(), real(), real(), integer(), integer(), integer()};
    }
    world.bargeEast = real();
    std::ranges::generate(world.beaconCharges, integer);
    return world;
}

void recordPacket(Side& side, std::size_t player, const InputMessage& message, Fate fate) {
    const auto& inputs = message.inputs;
    recordDatagram(side, message.header,
                   {.client = clientOfPlayer(player),
                    .direction = Direction::Up,
                    .fate = fate,
                    .firstIntent = inputs.empty() ? std::nullopt : std::optional(inputs[0].number),
                    .intentCount = static_cast<std::uint16_t>(inputs.size())},
                   message.ackedSnapshot);
}

void recordPacket(Side& side, std::size_t player, const SnapshotMessage& message, Fate fate) {
    std::vector<EventId> events;
    for (const ShotResult& result : message.results) {
        if (result.splash) {
            events.push_back(*result.splash);
        }
    }
    recordDatagram(side, message.header,
                   {.client = clientOfPlayer(player),
                    .fate = fate,
                    .snapshotTick = message.tick,
                    .events = events},
                   std::nullopt);
}

void recordSnapshot(Side& side, std::size_t player, const SnapshotMessage& message,
                    SnapshotOutcome outcome, std::optional<std::uint32_t> hash) {
    side.record(Snapshot{.client = clientOfPlayer(player),
                         .tick = message.tick,
                         .packet = message.header.sequence,
                         .full = message.full,
                         .baseline = message.baseline,
                         .lastIntent = message.lastRun,
                         .outcome = outcome,
                         .viewHash = hash});
}

} // namespace syncscope::styles
