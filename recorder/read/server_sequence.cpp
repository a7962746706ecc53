// Puts the servers of a match in order of time, when one was started after another had stopped.

#include "read/rounds.hpp"

#include <syncscope/schema/error.hpp>

#include <fmt/format.h>

namespace syncscope::recorder {
namespace {

/// A wall clock is read as a side is added, which may be a moment away from its first record.
constexpr Micros kWallClockSlack = std::chrono::seconds(2);
/// Two machines' clocks seldom lie this close by chance.
constexpr Micros kLongestRestart = std::chrono::minutes(10);

Time originOf(const MatchParts& match, const Side& side) {
    return match.indices[side.id.value].joined.origin.value_or(side.slices.front().start);
}

/// If `next` began after `before` had ended, its clock, given that of `before`.
std::optional<ClockMap> clockAfter(const MatchParts& match, const Side& before, const Side& next) {
    if (before.slices.empty() || next.slices.empty()) {
        return std::nullopt;
    }
    const Time end = before.slices.back().end;
    const Time origin = originOf(match, next);
    const Micros pause = origin - end;
    const auto onWall = before.startedUnix && next.startedUnix
                            ? std::optional(*next.startedUnix - *before.startedUnix -
                                            (end - originOf(match, before)))
                            : std::nullopt;
    const bool followsOnWall =
        onWall && *onWall > -std::min(kWallClockSlack, (end - originOf(match, before)) / 2);
    // A match that is simulated or imported takes less of the wall clock's time than of its own.
    const bool oneClock =
        pause > Micros(0) && (followsOnWall ? std::chrono::abs(*onWall - pause) < kWallClockSlack
                                            : !onWall || pause < kLongestRestart);
    if (oneClock) {
        return before.clock;
    }
    if (!followsOnWall) {
        return std::nullopt;
    }
    return ClockMap{.basis = ClockBasis::WallClock,
                    .sideAnchor = origin,
                    .matchAnchor = before.clock.toMatch(end) + std::max(*onWall, Micros(1))};
}

} // namespace

std::vector<SideId> serversInTurn(const MatchParts& match) {
    std::vector<SideId> servers;
    for (const Side& side : match.sides) {
        if (side.info.role == SideRole::Server) {
            const auto place = std::ranges::find_if(servers, [&](SideId other) {
                return clockAfter(match, side, match.sides[other.value]).has_value();
            });
            servers.insert(place, side.id);
        }
    }
    for (std::size_t at = 1; at < servers.size(); ++at) {
        const Side& before = match.sides[servers[at - 1].value];
        const Side& next = match.sides[servers[at].value];
        if (!clockAfter(match, before, next)) {
            throw Error(fmt::format("{} and {}: two different servers recorded match {}, and "
                                    "neither began after the other had ended; take one of them at "
                                    "a time",
                                    before.files[0].string(), next.files[0].string(),
                                    next.info.matchId));
        }
    }
    return servers;
}

void placeLaterServers(MatchParts& match) {
    for (std::size_t at = 1; at < match.servers.size(); ++at) {
        const Side& next = match.sides[match.servers[at].value];
        match.placeOnTimeline(
            next.id, clockAfter(match, match.sides[match.servers[at - 1].value], next).value());
        if (next.clock.basis == ClockBasis::WallClock) {
            placeByClients(match, match.servers[at - 1], next.id);
        }
    }
}

} // namespace syncscope::recorder
