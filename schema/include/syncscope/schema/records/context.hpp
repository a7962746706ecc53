#pragma once

// What the game says in its own words: rounds, names, log lines and counters.
//
// Each converts to a Notice, so that a Tap which visits only the earlier kinds of record takes it.

#include <syncscope/schema/records/session.hpp>

namespace syncscope {

/// Any side: a round or map begins, and its ticks need not go on from those before. Readers find
/// ticks that go back without this record too.
struct RoundStart {
    Time time;
    std::string_view name;
    std::uint64_t order = 0;

    explicit(false) operator Notice() const {
        return {.time = time, .topic = "round", .text = name, .order = order};
    }
};

enum class NameSubject : std::uint8_t { Entity, Client, Text };

/// Any side: the words that an entity's id, a client's id or a text field's value stands for,
/// throughout the match. Namer writes these.
struct NameEntry {
    Time time;
    NameSubject subject = NameSubject::Entity;
    std::uint64_t key = 0;
    std::string_view text;
    std::uint64_t order = 0;

    explicit(false) operator Notice() const {
        return {.time = time, .topic = "name", .text = text, .order = order};
    }
};

enum class LogLevel : std::uint8_t { Debug, Info, Warning, Error };

/// Any side: a line of the game's own log.
struct LogLine {
    Time time;
    ClientId client = kNoClient; ///< The client and the entity that it is about, if any.
    EntityId entity = kNoEntity;
    std::optional<Tick> tick;
    LogLevel level = LogLevel::Info;
    std::string_view category;
    std::string_view text;
    std::uint64_t order = 0;

    explicit(false) operator Notice() const {
        return {time, client, Epoch(), tick, "log", text, std::nullopt, order};
    }
};

/// Any side: the value of one of the game's own counters, such as its live projectiles.
struct CounterSample {
    Time time;
    ClientId client = kNoClient; ///< The client that it is counted for, if any.
    std::optional<Tick> tick;
    std::string_view name;
    double value = 0;
    std::string_view unit;
    std::uint64_t order = 0;

    explicit(false) operator Notice() const {
        return {time, client, Epoch(), tick, "counter", name, value, order};
    }
};

} // namespace syncscope
