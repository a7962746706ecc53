#pragma once

// What players asked for, and what the server made of it.

#include <syncscope/schema/value.hpp>

#include <optional>
#include <span>
#include <string_view>

namespace syncscope {

/// Both sides: on the client as it is made, on the server as it first arrives, even if late.
struct Intent {
    Time time;
    ClientId client;
    Epoch epoch;
    IntentSeq sequence;
    std::uint16_t type = 0;
    std::optional<Tick> tick;       ///< The tick that it is meant for.
    std::optional<Time> inputTime;  ///< Client only: when the player acted, if before `time`.
    std::optional<double> viewTick; ///< The render time that the player was seeing.
    std::optional<Micros> duration; ///< For games whose intents are not one tick long.
    std::span<const Value> values;
    EntityId claimedEntity = kNoEntity;
    std::uint16_t claimedKind = 0;
    std::span<const Value> claimed; ///< The row that the client says this intent leads to.
    std::uint64_t order = 0;
};

enum class IntentSource : std::uint8_t {
    Own,      ///< The intent itself ran.
    Repeated, ///< An earlier intent stood in for it.
    Idle,     ///< A neutral intent stood in for it.
    None,     ///< No intent ran for this client on this tick.
    Late,     ///< It came after its stand-in: its action was judged, its movement dropped.
};

enum class Verdict : std::uint8_t { Accepted, Refused, Flagged };

/// Server: an intent, or its stand-in, that ran in step `tick`.
struct IntentApplied {
    Time time;
    ClientId client;
    Epoch epoch;
    Tick tick;
    std::optional<IntentSeq> sequence; ///< The number that it used up.
    IntentSource source = IntentSource::Own;
    std::optional<IntentSeq> repeated; ///< The intent that stood in.
    std::optional<Time> arrival;
    Verdict verdict = Verdict::Accepted;
    std::string_view reason;
    std::uint64_t order = 0;
};

/// Server: fields that something other than the entity's own intent changed in step `tick`.
/// Client: such an effect that it predicted, with `intent` or in step `tick`.
struct Influence {
    Time time;
    Tick tick;
    EntityId entity;
    std::span<const std::uint16_t> fields;
    std::optional<double> distance; ///< How far it moved the entity.
    EntityId source = kNoEntity;
    std::string_view reason;
    std::uint64_t order = 0;
    ClientId client = kNoClient; ///< The client that predicted it.
    Epoch epoch{};
    std::optional<IntentSeq> intent{};
};

enum class ActionPhase : std::uint8_t { Started, Confirmed, Refused, Interrupted, Ended };

/// Both sides: on the server as it decides, on the client as the player is shown.
struct Action {
    Time time;
    ClientId client;
    Epoch epoch;
    ActionId id;
    ActionPhase phase = ActionPhase::Started;
    std::optional<IntentSeq> intent;
    std::optional<Tick> tick;
    EntityId entity = kNoEntity;
    std::string_view name;
    std::string_view reason;
    std::uint64_t order = 0;
};

/// What kept the server from using the claimed view time.
enum class Clamp : std::uint8_t { None, Cap, RoundTrip, History };

/// Server: an action judged against one target as it was in the past.
struct Rewind {
    Time time;
    ClientId client;
    Epoch epoch;
    ActionId action;
    std::optional<IntentSeq> intent;
    Tick tick; ///< The step in which it was judged.
    double claimedTick = 0;
    double usedTick = 0;
    Clamp clamp = Clamp::None;
    EntityId target = kNoEntity;
    std::uint16_t targetKind = 0;
    std::span<const Value> targetValues; ///< The target's row at `usedTick`.
    bool hit = false;
    std::optional<double> margin; ///< How far the target was from the other verdict.
    std::uint64_t order = 0;
};

/// Both sides: on the server once, as it is emitted; on a client each time it is presented.
struct Event {
    Time time;
    ClientId client = kNoClient; ///< The client that presented it.
    Epoch epoch;
    EventId id;
    std::uint16_t type = 0;
    Tick tick;
    std::span<const Value> values;
    ClientId actionClient = kNoClient; ///< Whose action caused it.
    std::optional<ActionId> action;
    std::optional<Time> arrival;
    bool late = false; ///< Presented after the render time had passed its tick.
    std::uint64_t order = 0;
};

} // namespace syncscope
