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

} // namespace syncscope::inspector
