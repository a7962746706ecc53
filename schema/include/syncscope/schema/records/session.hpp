#pragma once

// Who was connected, how the server ran, and what people and the recorder had to say.

#include <syncscope/schema/ids.hpp>

#include <optional>
#include <span>
#include <string_view>

namespace syncscope {

enum class ConnectionChange : std::uint8_t { Connected, Disconnected };

/// Both sides.
struct Connection {
    Time time;
    ClientId client;
    Epoch epoch;
    ConnectionChange change = ConnectionChange::Connected;
    std::optional<Tick> tick;
    std::string_view playerName;
    std::string_view address; ///< Of the other end.
    std::string_view reason;
    std::uint64_t order = 0;
};

/// Both sides: the entities that a client predicts, until its next such record.
struct Control {
    Time time;
    ClientId client;
    Epoch epoch;
    Tick fromTick;
    std::span<const EntityId> entities;
    std::uint64_t order = 0;
    /// Those that its own inputs drive, whether it predicts them or not. Empty if it does not say.
    std::span<const EntityId> owned{};
};

struct QueueDepth {
    ClientId client;
    std::uint32_t intents = 0; ///< Still waiting once this tick has taken its own.
};

/// Server: one tick's work. `time` is its start.
struct TickTiming {
    Time time;
    Tick tick;
    Micros duration{};
    std::span<const QueueDepth> queues;
    std::uint64_t order = 0;
};

/// Any side: a decision that has no record of its own, such as a clock jump or a flagged client.
struct Notice {
    Time time;
    ClientId client = kNoClient;
    Epoch epoch;
    std::optional<Tick> tick;
    std::string_view topic; ///< A fixed word for programs.
    std::string_view text;  ///< A sentence for people.
    std::optional<double> amount;
    std::uint64_t order = 0;
};

enum class MarkSource : std::uint8_t { Player, Server, Correction, Bookmark };

/// Any side: "something is wrong here".
struct Mark {
    Time time;
    ClientId client = kNoClient;
    std::optional<Tick> tick;
    MarkSource source = MarkSource::Player;
    std::string_view text;
    std::uint64_t order = 0;
};

/// Any side: records from `time` to `until`, both included, that the recorder dropped.
struct Gap {
    Time time;
    Time until;
    std::uint32_t kinds = 0; ///< The bits of a RecordSet.
    std::uint64_t dropped = 0;
    std::string_view reason;
    std::uint64_t order = 0;
};

} // namespace syncscope
