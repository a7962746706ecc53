#pragma once

// Ids and values for things that the game knows by a string, a GUID or a signed number. Every side
// derives the same key from the same words, so nothing has to cross the wire.

#include <syncscope/schema/tap.hpp>

#include <array>
#include <string_view>

namespace syncscope {

/// A name such as "17" is that id. Any other, "-3" and "007" too, is hashed to an id with its top
/// bit set. The empty text has the key 0.
std::uint64_t keyOfName(NameSubject subject, std::string_view name);

/// Whether the name is the plain number of its key, and so needs no NameEntry.
bool isOwnKey(NameSubject subject, std::string_view name);

/// Gives those keys, and records their words when it first meets them. It never allocates, so call
/// it in every tick or keep what it returns. Use it on the tap's thread.
///
///     const EntityRow row{.id = namer.entity(now, player.sessionId)};
class Namer {
public:
    explicit Namer(Tap& tap) : tap_(&tap) {}

    EntityId entity(Time now, std::string_view name);
    ClientId client(Time now, std::string_view name);
    Value text(Time now, std::string_view text);

private:
    std::uint64_t keyOf(Time now, NameSubject subject, std::string_view name);

    Tap* tap_;
    /// Marks of the names met last. One that is pushed out is recorded again, which does no harm.
    std::array<std::array<std::uint64_t, 4>, 1024> met_{};
};

} // namespace syncscope
