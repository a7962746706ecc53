#pragma once

// What the sides send each other. Messages stay structs, and only their size is worked out.

#include "recorder/styles/side.hpp"

namespace syncscope::styles {

/// The newest packet received, and which of the 64 before it were.
struct ReceiveWindow {
    std::optional<PacketSeq> newest;
    std::uint64_t before = 0;

    Fate admit(PacketSeq sequence);
};

/// Whether a newer number is the smaller once both are cut to 16 bits.
inline bool looksOlderIn16Bits(std::int64_t number, std::int64_t newest) {
    return number > newest &&
           static_cast<std::uint16_t>(number) < static_cast<std::uint16_t>(newest);
}

struct Header {
    Epoch epoch;
    PacketSeq sequence;
    ReceiveWindow acks;
    std::uint32_t bytes = 0;
};

struct InputMessage {
    Header header;
    Time sentAt;
    std::optional<Tick> ackedSnapshot;
    std::vector<Input> inputs;
};

/// The world as a row of numbers: the skiffs, the barge and the beacons.
inline constexpr std::size_t kSkiffSlots = 8;
inline constexpr std::size_t kFirstBeaconSlot = kPlayers * kSkiffSlots + 1;
using Slots = std::array<double, kFirstBeaconSlot + kBeacons>;

Slots slotsOf(const World& world);
World worldOf(const Slots& slots);

struct SlotChange {
    std::size_t slot = 0;
    double value = 0;
    bool relative = false; ///< To the baseline's.
};

struct Impulse {
    float east = 0;
    float north = 0;
};

struct ShotResult {
    ActionId shot;
    Tick tick;
    std::optional<EventId> splash; ///< Nothing if the shot was refused.
    bool hit = false;
};

struct SnapshotMessage {
    Header header;
    Tick tick;
    bool full = false;
    std::optional<Tick> baseline; ///< With neither, the changes go onto the newest view.
    std::vector<SlotChange> changes;
    std::optional<IntentSeq> lastRun;
    std::optional<IntentSeq> lastReceived;
    std::optional<Time> echo; ///< The newest `sentAt`, plus how long the server held it.
    std::array<Controls, kPlayers> controls; ///< Style::Rollback: what each player last did.
    Impulse knocks; ///< Style::Owned: the sum of all knock-backs, which the owner applies.
    std::vector<ShotResult> results; ///< Each is repeated until a snapshot with it is acked.
    World meant;                     ///< Never sent: it tells whether a fault took effect.
};

/// Records the Packet, and its Ack unless it is turned away.
void recordPacket(Side& side, std::size_t player, const InputMessage& message, Fate fate);
void recordPacket(Side& side, std::size_t player, const SnapshotMessage& message, Fate fate);
void recordSnapshot(Side& side, std::size_t player, const SnapshotMessage& message,
                    SnapshotOutcome outcome, std::optional<std::uint32_t> hash);

} // namespace syncscope::styles
