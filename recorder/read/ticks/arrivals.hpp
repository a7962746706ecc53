#pragma once

// The snapshots that reached a client, each joined with the server's state that it told of.

#include "read/ticks/server_window.hpp"
#include "read/ticks/state_matcher.hpp"

namespace syncscope::recorder {

/// After a stall, a stream delivers what was sent this long before.
inline constexpr Micros kLongestStall = std::chrono::seconds(30);

/// How a client's snapshots are first tried against those that the server sent.
enum class SnapshotJoin : std::uint8_t {
    Numbers, ///< By their packets' numbers.
    Count,   ///< On a stream, the n-th is the n-th.
    None,
};

/// One snapshot, or a received state where the client records no snapshots.
struct Arrival {
    enum class Proof : std::uint8_t {
        None, ///< Its tick is a guess from its time.
        Packet,
        Values,
        Unchanged, ///< Its values are those of several ticks, and its time chose among them.
    };

    Snapshot own{}; ///< As it is stored.
    const ReceivedState* view = nullptr;
    bool disputed = false; ///< Its values do not all tell of one tick.
    bool inSlice = true;   ///< Otherwise it opens the next one.

    Tick tick{};
    MatchTime sent{};
    Proof proof = Proof::None;
    const Snapshot* theirs = nullptr; ///< The server's record of it, if that is known.
    Micros doubt{};                   ///< How far apart the ticks are that have its values.

    [[nodiscard]] bool certain() const { return proof == Proof::Packet || proof == Proof::Values; }
    [[nodiscard]] bool applied() const { return own.outcome == SnapshotOutcome::Applied; }
};

/// How far the joining of a side has come.
struct ArrivalCursor {
    Micros lag{}; ///< The usual one of late; see lagOf().
    struct Last {
        MatchTime sent;
        Tick tick;
        std::uint64_t serverOrder = 0;
    };
    std::optional<Last> last{};
};

/// The server's time in which to look for what one of a client's slices tells of.
TimeRange windowFor(const SliceSummary& slice, const ArrivalCursor& cursor);

/// The arrivals of one slice of a client.
class SliceArrivals {
public:
    /// Moves the cursor on.
    SliceArrivals(const MatchParts& match, const Side& client, std::size_t slice, SnapshotJoin join,
                  ServerWindow& server, ArrivalCursor& cursor);

    /// In order.
    [[nodiscard]] const std::vector<Arrival>& all() const { return all_; }

    /// For each record, the applied arrival that it tells of; null if that was in an earlier slice.
    /// A game records these either all after their snapshot, or all just before it.
    template <class R>
    [[nodiscard]] std::vector<const Arrival*> behind(const std::vector<R>& records) const {
        std::vector<std::pair<std::uint64_t, Time>> moments;
        moments.reserve(records.size());
        for (const R& record : records) {
            moments.emplace_back(record.order, record.time);
        }
        return behindMoments(moments);
    }

private:
    [[nodiscard]] std::vector<const Arrival*>
    behindMoments(const std::vector<std::pair<std::uint64_t, Time>>& moments) const;
    void list(const MatchParts& match, const Side& client, std::size_t slice);
    void findSent(ServerWindow& server);
    void joinByNumbers();
    void joinByCount(ArrivalCursor& cursor);
    void joinByValues(const MatchParts& match, ServerWindow& server, Micros lag);
    void guessTheRest(ServerWindow& server, const ArrivalCursor& cursor);

    std::vector<Arrival> all_;
    std::vector<Snapshot> fromPackets_;
    std::vector<ServerWindow::Timed<Snapshot>> sent_;
    std::shared_ptr<const Block<ReceivedState>> views_;
};

/// The server's states in a window, as candidates.
std::vector<StateMatcher::Candidate> statesIn(ServerWindow& server);

} // namespace syncscope::recorder
