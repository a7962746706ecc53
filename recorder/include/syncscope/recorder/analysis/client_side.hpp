#pragma once

// Reading what one client recorded, across its restarts and clips.

#include <syncscope/recorder/match.hpp>

#include <algorithm>

namespace syncscope::recorder {

/// A client's own sides, oldest first; none if it is unknown or only the server recorded it.
std::span<const SideId> ownSides(const Match& match, ClientId client);

/// Whether any of these sides declares a kind of record.
bool anySupplies(const Match& match, std::span<const SideId> sides, RecordKind kind);

/// The server's side as a list of one or none.
std::vector<SideId> serverSides(const Match& match);

/// Whether a moment lies in a side's coverage, and so neither in a lead-in nor between clips.
bool covers(const Side& side, MatchTime time);

/// The entities that a client predicts at a moment, by its own word or else the server's.
std::vector<EntityId> controlledBy(const Match& match, ClientId client, MatchTime time);

/// The unit of the game's positions; empty if it states none.
std::string positionUnitOf(const Description& description);

constexpr TimeRange widened(TimeRange range, Micros before, Micros after) {
    return {range.first - before, range.last + after};
}

/// Calls `visit(record, time)` with the records of these sides in a range, lead-ins left out.
template <class R, class Visit>
void forEachCovered(const Match& match, std::span<const SideId> sides, TimeRange range,
                    Visit visit) {
    for (const SideId id : sides) {
        const Side& side = match.side(id);
        match.forEach<R>(id, range, [&](const R& record) {
            const MatchTime time = side.clock.toMatch(record.time);
            if (covers(side, time)) {
                visit(record, time);
            }
        });
    }
}

} // namespace syncscope::recorder
