#pragma once

#include "state/session.hpp"

namespace syncscope::inspector {

/// Where the command line asks to start.
struct Place {
    std::optional<Tick> tick;
    std::optional<ClientId> client;
    std::optional<EntityId> entity;
};

/// Throws a UsageError if the match has no such tick, client or entity.
void checkPlace(const Match& match, const Place& place);

/// Goes to a place in a match that has just been opened. What the place leaves open is chosen to
/// show something: the first mark or else the largest correction, and that client's own entity.
void land(Session& session, const Place& place);

/// The shell command that opens the inspector as it is now.
QString commandForView(const Session& session);

} // namespace syncscope::inspector
