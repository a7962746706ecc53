#pragma once

// The bodies of play packets, and the messages on their reliable channel. Each function both
// writes and reads.
//
//   down  DownHeader | messages | padding | snapshot payload
//   up    UpHeader | intents, oldest first | Claim | messages

#include "wire/session.hpp"

namespace syncscope::netcore {

inline constexpr int kTickBits = 16;
inline constexpr std::size_t kMaxIntentsInPacket = 64;
/// What is left for a snapshot's payload beside the longest headers.
inline constexpr std::size_t kSnapshotRoomBytes = 1136;
/// Render and view times are whole multiples of this share of a tick.
inline constexpr double kViewSteps = 256;
inline constexpr std::size_t kMaxMarkBytes = 500;
inline constexpr std::size_t kMaxVerdictBytes = 80;
inline constexpr std::size_t kUploadChunkBytes = 1000;

struct DownHeader {
    Tick tick;
    std::int64_t lateUnits = 0; ///< How long after the tick's time on the schedule it was sent.
    bool hasSnapshot = false;
    /// Whether this tick used up an intent's number. Which one follows from the tick.
    bool intentsRun = false;
    std::optional<EntityId> control; ///< Repeated from each change until it is acked.

    template <class Stream>
    void serialise(Stream& stream, Tick near) {
        wrapping(stream, tick.value, near.value, kTickBits);
        stream.signedVarying(lateUnits, 3);
        stream.require(lateUnits >= INT32_MIN && lateUnits <= INT32_MAX);
        stream.flag(hasSnapshot);
        stream.flag(intentsRun);
        if (present(stream, control)) {
            stream.fixed(control->value, 64);
        }
    }
};

/// A client makes one intent for each tick, so the two count in step from its first.
struct IntentOrigin {
    Tick firstTick;

    [[nodiscard]] IntentSeq sequenceAt(Tick tick) const { return {tick - firstTick + 1}; }
    [[nodiscard]] Tick tickOf(IntentSeq sequence) const { return firstTick + (sequence.value - 1); }
};

struct UpHeader {
    std::optional<IntentOrigin> origin; ///< Repeated until it is acked.
    std::uint16_t intentCount = 0;
    Tick firstTick; ///< Of the intents in this packet.

    template <class Stream>
    void serialise(Stream& stream, Tick near) {
        if (present(stream, origin)) {
            stream.varying(origin->firstTick.value, 16);
        }
        stream.varying(intentCount, 2);
        stream.require(intentCount <= kMaxIntentsInPacket);
        if (intentCount > 0) {
            wrapping(stream, firstTick.value, near.value, kTickBits);
        }
    }
};

/// What an intent that starts an action has besides its values.
struct ActionStart {
    ActionId id;
    std::int64_t viewSteps = 0; ///< How far the player's view lay before the intent's tick.

    [[nodiscard]] double viewTick(Tick tick) const {
        return static_cast<double>(tick.value) - static_cast<double>(viewSteps) / kViewSteps;
    }
};

inline constexpr std::size_t kMaxActionStartBits = 1 + 2 * kMaxVaryingBits;

/// `base` is the intent before it in the packet, or else the idle one.
template <class Stream>
void serialiseIntent(Stream& stream, const GameModel& model, Row row, ConstRow base,
                     std::optional<ActionStart>& action) {
    model.intent().serialise(stream, row, base);
    if (present(stream, action)) {
        stream.varying(action->id.value, 7);
        stream.signedVarying(action->viewSteps, 11);
    }
}

/// The state that a client predicted for the newest intent in a packet.
struct Claim {
    std::uint16_t kind = 0;
    std::int64_t steps = 0; ///< The intents that it ran since the snapshot it started from.
};

/// `row` is as wide as the widest kind.
template <class Stream>
void serialiseClaim(Stream& stream, const GameModel& model, std::optional<Claim>& claim, Row row) {
    if (!present(stream, claim)) {
        return;
    }
    stream.varying(claim->kind, 1);
    stream.varying(claim->steps, 2);
    const bool known = claim->kind < model.description().kinds.size();
    stream.require(known);
    if (known) {
        const RowType& type = model.kind(claim->kind);
        type.serialise(stream, row.first(type.width()), type.blank());
    }
}

/// Starts every message, as a varying number of order 0.
enum class MessageType : std::uint8_t {
    Event,      ///< Down: an EventHeader and a row.
    Verdict,    ///< Down: an ActionVerdict.
    Mark,       ///< Both ways: a MarkMessage.
    LateIntent, ///< Up: a tick and an intent whose action no packet's window holds any more.
};

struct EventHeader {
    EventId id;
    std::uint16_t type = 0;
    std::int64_t ticksLater = 0;    ///< Than the epoch's event before it, or than tick 0.
    std::optional<ActionId> action; ///< Only for the client whose action it is.

    template <class Stream>
    void serialise(Stream& stream) {
        stream.varying(id.value, 12);
        stream.varying(type, 1);
        stream.varying(ticksLater, 1);
        if (present(stream, action)) {
            stream.varying(action->value, 7);
        }
    }
};

struct ActionVerdict {
    ActionId id;
    ActionPhase phase = ActionPhase::Confirmed;
    Tick tick;
    std::string reason; ///< Only of a refusal or an interruption.

    template <class Stream>
    void serialise(Stream& stream, Tick near) {
        stream.varying(id.value, 7);
        stream.fixed(phase, 3);
        stream.require(phase > ActionPhase::Started && phase <= ActionPhase::Ended);
        wrapping(stream, tick.value, near.value, kTickBits);
        if (phase == ActionPhase::Refused || phase == ActionPhase::Interrupted) {
            stream.text(reason, kMaxVerdictBytes);
        }
    }
};

struct MarkMessage {
    std::optional<Tick> tick;
    std::string text;

    template <class Stream>
    void serialise(Stream& stream) {
        if (present(stream, tick)) {
            stream.varying(tick->value, 16);
        }
        stream.text(text, kMaxMarkBytes);
    }
};

/// Clears `message`, and starts it with its type.
inline BitWriter& startMessage(BitWriter& message, MessageType type) {
    message.clear();
    message.varying(type, 0);
    return message;
}

inline MessageType readMessageType(BitReader& message) {
    MessageType type{};
    message.varying(type, 0);
    return type;
}

} // namespace syncscope::netcore
