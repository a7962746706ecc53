#pragma once

#include <chrono>
#include <compare>
#include <cstdint>
#include <functional>

namespace syncscope {

/// A name for something. The tag keeps one kind of id from passing as another.
template <class Tag, class Rep>
struct Id {
    Rep value = 0;

    friend constexpr auto operator<=>(Id, Id) = default;
};

/// A count that never wraps, whatever its width on the wire.
template <class Tag>
struct Counter {
    std::int64_t value = 0;

    friend constexpr auto operator<=>(Counter, Counter) = default;
    friend constexpr Counter operator+(Counter a, std::int64_t n) { return {a.value + n}; }
    friend constexpr Counter operator-(Counter a, std::int64_t n) { return {a.value - n}; }
    friend constexpr std::int64_t operator-(Counter a, Counter b) { return a.value - b.value; }
    constexpr Counter& operator++() {
        ++value;
        return *this;
    }
};

/// The state at tick N is the state after step N.
using Tick = Counter<struct TickTag>;
/// Numbers one client's intents within an epoch.
using IntentSeq = Counter<struct IntentSeqTag>;
/// Numbers the packets of one client and direction within an epoch.
using PacketSeq = Counter<struct PacketSeqTag>;
/// Unique within a match.
using EventId = Counter<struct EventIdTag>;
/// Unique within one client's epoch.
using ActionId = Counter<struct ActionIdTag>;

using EntityId = Id<struct EntityIdTag, std::uint64_t>;
using ClientId = Id<struct ClientIdTag, std::uint32_t>;
/// Tells one connection of a client from its next.
using Epoch = Id<struct EpochTag, std::uint32_t>;

/// What a reference holds when it refers to nothing.
inline constexpr EntityId kNoEntity{UINT64_MAX};
/// On a record that concerns no one client, or a datagram from a stranger.
inline constexpr ClientId kNoClient{UINT32_MAX};

using Micros = std::chrono::microseconds;

/// One side's monotonic clock. Its zero is arbitrary, and no two sides share it.
struct SideClock {};
using Time = std::chrono::time_point<SideClock, Micros>;

constexpr double toSeconds(Micros duration) {
    return std::chrono::duration<double>(duration).count();
}

constexpr double toMillis(Micros duration) {
    return std::chrono::duration<double, std::milli>(duration).count();
}

constexpr Micros fromSeconds(double seconds) {
    return std::chrono::round<Micros>(std::chrono::duration<double>(seconds));
}

} // namespace syncscope

template <class Tag, class Rep>
struct std::hash<syncscope::Id<Tag, Rep>> {
    std::size_t operator()(syncscope::Id<Tag, Rep> id) const { return std::hash<Rep>{}(id.value); }
};

template <class Tag>
struct std::hash<syncscope::Counter<Tag>> {
    std::size_t operator()(syncscope::Counter<Tag> counter) const {
        return std::hash<std::int64_t>{}(counter.value);
    }
};
