#pragma once

#include "state/session.hpp"

namespace syncscope::inspector {

/// Where the command line asks to start.
struct StartPosition {
    std::optional<Tick> tick;
    std::optional<ClientId> client;
    std::optional<EntityId> entity;
    std::optional<std::size_t> round{};
    std::optional<MatchTime> time{}; ///< It goes before the tick.
    std::optional<Alignment> alignment{};
};

/// The same as the user wrote it, with names or numbers.
struct StartRequest {
    std::optional<Tick> tick;
    std::optional<std::string> client;
    std::optional<std::string> entity;
    std::optional<std::string> round{};
    std::optional<std::string> time{};
    std::optional<std::string> mode{};
};

/// Throws a UsageError if the match has no such round, tick, time, client or entity.
StartPosition startPositionIn(const Match& match, const StartRequest& request);

/// Goes to a place in a match that has just been opened. What the place leaves open is chosen to
/// show something: the first mark or else the largest correction, and that client's own entity.
void showInitialView(Session& session, const StartPosition& place);

/// Call when a diagnosis has arrived. If the window chose the place and the user has stayed there,
/// it goes to the first bug. A correction that was chosen earlier gets its cause. With nothing
/// chosen, the correction or finding of the playhead's tick is meant, as by the command that opens
/// it.
void linkSubject(Session& session);

/// The shell command that opens the inspector as it is now.
QString commandForView(const Session& session);

} // namespace syncscope::inspector
