#pragma once

#include "read/block_cache.hpp"
#include "read/interval_index.hpp"
#include "read/joined_side.hpp"
#include "read/kind_index.hpp"
#include "read/record_adapter.hpp"
#include "read/side_rounds.hpp"
#include "read/stray_ticks.hpp"
#include "read/tick_time_map.hpp"

#include <syncscope/recorder/match.hpp>

namespace syncscope::recorder {

/// What a Match is made of. It does not change once built, apart from its cache.
struct MatchParts {
    /// What a Side does not show. `sides` and `indices` go together.
    struct SideIndex {
        JoinedSide joined;
        IntervalIndex<MatchTime> byTime;
        IntervalIndex<Tick> byTick;
        KindIndex byKind;
        std::vector<std::shared_ptr<const RecordAdapter>> adapters; ///< Applied in this order.
        std::vector<Time> clockStepTimes;   ///< On the side's clock, for each of Side::clockSteps.
        std::vector<SideRound> ownRounds{}; ///< As its own records show them.
        std::vector<StrayRecord> strays{};  ///< By order.
    };

    /// What a Round does not show. `rounds` and `roundIndices` go together.
    struct RoundIndex {
        std::vector<SliceSpan> slices{}; ///< Of each side.
        SideId reference;                ///< The side that gives its ticks their times.
        TickTimeMap tickTimes{1};        ///< Only where there are several rounds.
    };

    /// Joins the files, which have a side each at least. Throws an Error unless they are of one
    /// match.
    MatchParts(std::vector<RecordingFile> recordings, const OpenOptions& openOptions,
               std::shared_ptr<BlockCache> blockCache);
    /// Some slices of another's sides, which it numbers as they are listed. It borrows from
    /// `whole`, and has no files, names, clients or rounds.
    MatchParts(const MatchParts& whole, std::span<const SliceSpan> spans, SideId reference);
    /// The same for a round, which has its clients and lists itself.
    MatchParts(const MatchParts& whole, const Round& round);
    MatchParts(const MatchParts&) = delete;
    MatchParts& operator=(const MatchParts&) = delete;

    [[nodiscard]] std::shared_ptr<const AnyBlock> anyBlock(SideId side, std::size_t slice,
                                                           RecordKind kind,
                                                           std::optional<EntityId> only = {},
                                                           bool withStrays = false) const;

    template <class R>
    [[nodiscard]] std::shared_ptr<const Block<R>> block(SideId side, std::size_t slice) const {
        return std::static_pointer_cast<const Block<R>>(anyBlock(side, slice, kKindOf<R>));
    }

    /// As the block of Match::outline().
    template <class R>
    [[nodiscard]] std::shared_ptr<const Block<R>> outline(SideId side, std::size_t slice) const {
        return std::static_pointer_cast<const Block<R>>(
            anyBlock(side, slice, kKindOf<R>, kNoEntity));
    }

    /// A slice's records of some kinds, adapted. This passes the cache by.
    [[nodiscard]] RecordLog read(SideId side, std::size_t slice, RecordSet kinds) const;

    [[nodiscard]] TickTimeMap tickTimesIn(SliceSpan span) const;
    /// A range of ticks, widened by those that a side has in some slices, lead-ins apart.
    [[nodiscard]] std::optional<TickRange> ticksIn(SliceSpan span,
                                                   std::optional<TickRange> known) const;

    // While the match is being built, a side may be changed by these. It must then be placed on
    // the timeline again.

    /// Reads the side through one more adapter from now on.
    void adapt(SideId side, std::shared_ptr<const RecordAdapter> adapter);
    /// Splits slices so that one begins at each of these orders, which ascend.
    void cutSlices(SideId side, std::span<const std::uint64_t> orders);
    void placeOnTimeline(SideId id, const ClockMap& clock);

    std::vector<RecordingFile> files;
    OpenOptions options;
    std::shared_ptr<BlockCache> cache;
    Arena arena; ///< What gaps and joined summaries borrow.
    std::vector<Side> sides;
    std::vector<SideIndex> indices;
    std::optional<RowReader> rows;
    Names names;
    std::optional<SideId> server;
    std::vector<SideId> servers; ///< Oldest first. `server` is the first.
    std::vector<ClientInfo> clients;
    TickTimeMap tickTimes;
    std::optional<TickRange> ticks;
    TimeRange range;
    std::vector<Round> rounds;
    std::vector<RoundIndex> roundIndices;

private:
    void addSides();
    SideId chooseReference() const;
    void findRanges();
    void findClients();
    void findNames();
};

/// The clock of a side other than the reference, which must be on the timeline already.
ClockMap estimateClock(const MatchParts& match, SideId side, SideId reference);
/// Whether that estimate rests on packets, and so holds whatever the client's ticks count.
bool sharesPackets(const MatchParts& match, const Side& client);

} // namespace syncscope::recorder
