#pragma once

// What crossed the network.

#include <syncscope/schema/ids.hpp>

#include <optional>
#include <span>

namespace syncscope {

/// Down is from the server to a client.
enum class Direction : std::uint8_t { Down, Up };

/// `Sent` at the sender; at the receiver, what became of the packet.
enum class Fate : std::uint8_t { Sent, Accepted, Stale, Duplicate, Refused };

enum class Purpose : std::uint8_t { Play, Handshake, Disconnect, Upload };

enum class Part : std::uint8_t {
    IpUdp,
    Protocol, ///< Headers, sequence numbers, authentication tags.
    Acks,
    Intent,       ///< `index` is the intent type.
    IntentResend, ///< `index` is the intent type.
    Event,        ///< `index` is the event type.
    EventResend,  ///< `index` is the event type.
    Field,        ///< `index` is the kind, and `field` its field.
    Entity,       ///< Ids, spawns, removals and change flags; `index` is the kind.
    Rounding,     ///< Padding to whole bytes, and an entropy coder's slack.
    Upload,       ///< Bytes that are no part of play, such as a clip.
};

struct Cost {
    Part part = Part::Protocol;
    std::uint16_t index = 0;
    std::uint16_t field = 0;
    float bits = 0; ///< May be fractional. Whole eighths add up exactly and store smallest.
};

/// Both sides: one datagram, as it is sent and as it arrives.
struct Packet {
    Time time;
    ClientId client;
    Epoch epoch;
    Direction direction = Direction::Down;
    /// With client, epoch and direction it names the packet on both sides.
    std::optional<PacketSeq> sequence;
    std::uint32_t rawSequence = 0; ///< As on the wire.
    std::uint8_t sequenceBits = 0; ///< The width of `rawSequence`; 0 if it is not stated.
    std::uint32_t bytes = 0;       ///< Counted as the side's SideInfo says.
    Fate fate = Fate::Sent;
    Purpose purpose = Purpose::Play;
    std::optional<IntentSeq> firstIntent; ///< It carries `intentCount` intents from this one.
    std::uint16_t intentCount = 0;
    std::optional<Tick> snapshotTick;
    std::span<const EventId> events;
    std::span<const Cost> costs; ///< Sender only. What they leave of `bytes` is unattributed.
    std::uint64_t order = 0;
};

/// What a snapshot did about an entity.
enum class Coverage : std::uint8_t {
    Sent,
    Fog,       ///< Hidden from this client.
    Rate,      ///< Not due at its lower rate.
    Budget,    ///< There was no room.
    Threshold, ///< It changed too little.
};

struct SnapshotEntry {
    EntityId entity;
    Coverage coverage = Coverage::Sent;
};

/// `Sent` at the server; at the client, what it did with the snapshot.
enum class SnapshotOutcome : std::uint8_t { Sent, Applied, Stale, Undecodable };

/// Both sides: a snapshot, or one datagram's part of it. `time` is when it was sent or applied.
struct Snapshot {
    Time time;
    ClientId client;
    Epoch epoch;
    Tick tick;
    std::optional<PacketSeq> packet; ///< The packet that carried it.
    std::uint16_t part = 0;
    std::uint16_t parts = 1;
    bool full = false;
    std::optional<Tick> baseline;
    std::optional<IntentSeq> lastIntent; ///< The newest that its state includes.
    SnapshotOutcome outcome = SnapshotOutcome::Sent;
    std::optional<std::uint32_t> viewHash; ///< See ViewHash.
    /// Server only. An entity that is not listed reaches the client as it is at `tick`, sent or
    /// unchanged, so a side that is short of time lists only what it left out.
    std::span<const SnapshotEntry> entities;
    std::uint64_t order = 0;
};

/// Both sides: an acknowledgement, as it is sent and as it arrives.
struct Ack {
    Time time;
    ClientId client;
    Epoch epoch;
    Direction direction = Direction::Up; ///< Of the packet that carried it.
    std::optional<PacketSeq> packet;     ///< That packet.
    std::optional<PacketSeq> ackedPacket;
    std::uint64_t ackedBefore = 0; ///< Bit n acknowledges the packet `ackedPacket - 1 - n`.
    std::optional<Tick> ackedSnapshot;
    std::optional<IntentSeq> ackedIntent; ///< The newest received, with all before it.
    std::optional<EventId> ackedEvent;
    std::uint64_t order = 0;
};

} // namespace syncscope
