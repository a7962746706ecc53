#pragma once

#include "read/ticks/arrivals.hpp"
#include "read/ticks/path_alignment.hpp"

namespace syncscope::recorder {

/// Which members the server merely took from a client, so that they are in the client's count.
struct EchoedTicks {
    bool intent = false;
    bool view = false;
    bool ack = false;

    friend bool operator==(const EchoedTicks&, const EchoedTicks&) = default;
};

/// How one client's ticks are to be placed.
struct TickPlan {
    bool counts = false; ///< Its stored ticks count something.
    SnapshotJoin join = SnapshotJoin::None;
    EchoedTicks echoed{};
    Micros lag{}; ///< At its start; see lagOf().
    /// How far that may be off before any snapshot confirms it. Absent if it is a mere guess.
    std::optional<Micros> uncertainty{};
    bool byPaths = false; ///< The lag is that at which the two sides move alike.
    /// For predictions that no input number places.
    std::optional<PathAlignment> predictions{};
};

/// It reads a few slices, and more only where the sides share no numbers.
TickPlan planTicks(const MatchParts& match, const Side& client);

/// A first lag, from the best that the two sides share.
TickPlan findFirstLag(const MatchParts& match, const Side& client);

/// The server's time in which a client that shares no numbers with it is looked for.
TimeRange searchRangeFor(const MatchParts& match, const Side& client);

/// The indices of a side's slices that hold a kind of record.
std::vector<std::size_t> slicesWith(const Side& side, RecordSet kinds);

} // namespace syncscope::recorder
