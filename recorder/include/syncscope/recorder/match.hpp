#pragma once

#include <syncscope/recorder/match_names.hpp>
#include <syncscope/recorder/recording_file.hpp>
#include <syncscope/recorder/selection.hpp>
#include <syncscope/recorder/timeline.hpp>
#include <syncscope/schema/rows.hpp>

#include <functional>

namespace syncscope::recorder {

/// An index into Match::sides(). It holds only for that Match object and its copies.
using SideId = Id<struct SideIdTag, std::uint32_t>;

/// One run of the server or of a client, joined from all of its pieces.
struct Side {
    SideId id;
    std::uint64_t uid = 0;
    SideInfo info;
    std::string writerVersion;
    std::optional<Micros> startedUnix;
    std::vector<std::filesystem::path> files;
    ClockMap clock;
    bool complete = false; ///< Each of its pieces has its end marker.
    /// The spans of time for which it has records, ascending; several when there are several clips.
    /// Lead-ins lie outside them, so leave records outside them out of any figure.
    std::vector<TimeRange> coverage;
    std::vector<Gap> gaps;
    std::vector<SliceSummary> slices; ///< Ascending, lead-ins included.
    /// Ascending. Its records are read with the times that an even clock would have given them.
    std::vector<ClockStep> clockSteps{};
    TickPlacement tickPlacement{};
    /// The first tick that lies far ahead of those around it. Only Match::read() and
    /// Match::withStrays() have such records, or for a packet, its tick.
    std::optional<TickMark> strayTick{};
};

struct ClientInfo {
    ClientId id;
    std::string name;          ///< From its latest connection; may be empty.
    std::vector<SideId> sides; ///< Its own, oldest first; none if only the server recorded it.
};

/// A part of a match in which no tick comes twice: a map, a round, or one run of the server.
struct Round {
    std::size_t number = 1; ///< From 1, in order of time.
    std::string name;       ///< From a RoundStart record; may be empty.
    TimeRange time;         ///< Up to the start of the next.
    std::optional<TickRange> ticks;
};

struct OpenOptions {
    OnDamage onDamage = OnDamage::Refuse;
    std::size_t cacheBytes = 96'000'000; ///< For decoded records.
    /// Among several files, leave out those that do not open, and skip damage in the rest. Both are
    /// listed in Match::problems(). A single file is treated as `onDamage` says.
    bool skipBadFiles = false;
};

/// One or several files seen as one match, as they were when opened. Copies are cheap and share a
/// bounded cache, and any thread may read. Reading throws an Error at a damaged slice, unless the
/// match was opened with OnDamage::Skip.
///
///     const Match match = Match::open(files);
///     match.forEach<Packet>(*match.server(), match.range(), [](const Packet& packet) { ... });
class Match {
public:
    /// Takes files and folders. Throws an Error if they hold no match, or more than one.
    static Match open(std::span<const std::filesystem::path> inputs,
                      const OpenOptions& options = {});
    static Match open(const std::filesystem::path& input, const OpenOptions& options = {});

    /// The match with what has been written since, new files in its folders included; nothing if
    /// it has not changed. Reads are short, so call it twice a second to follow a live match.
    [[nodiscard]] std::optional<Match> refreshed() const;

    [[nodiscard]] const std::string& id() const;
    [[nodiscard]] const Description& description() const;
    [[nodiscard]] const RowReader& rows() const;
    [[nodiscard]] const Names& names() const;
    [[nodiscard]] const std::vector<RecordingFile>& files() const;

    [[nodiscard]] const std::vector<Side>& sides() const;
    [[nodiscard]] const Side& side(SideId side) const { return sides()[side.value]; }
    /// The first, if the server was restarted. A round has its own.
    [[nodiscard]] std::optional<SideId> server() const;
    [[nodiscard]] const std::vector<ClientInfo>& clients() const; ///< By ascending id.
    /// The client's side that covers a moment, or else the nearest; nothing if it has no side.
    [[nodiscard]] std::optional<SideId> sideOf(ClientId client, MatchTime when) const;

    /// Every side has its end marker, and nothing read so far was damaged.
    [[nodiscard]] bool complete() const;
    [[nodiscard]] std::uint64_t droppedRecords() const;
    /// The files and the damage that have been left out so far, a line each.
    [[nodiscard]] std::vector<std::string> problems() const;
    /// What reading does at a damaged slice.
    [[nodiscard]] OnDamage onDamage() const;

    /// From the earliest to the latest coverage of any side.
    [[nodiscard]] TimeRange range() const;

    /// One at least. Ticks may repeat from round to round, so whatever goes by tick needs round().
    [[nodiscard]] const std::vector<Round>& rounds() const;
    /// The one of rounds() that has a moment, or else the nearest.
    [[nodiscard]] const Round& roundAt(MatchTime time) const;
    /// A round of the whole match as a match of its own, which lists only that round. It has the
    /// same clock and SideIds. Each side has its records from when it entered the round, after a
    /// lead-in of the connections and control in force. Throws an Error if there is no such round.
    [[nodiscard]] Match round(std::size_t number) const;
    /// The match that this one is a round of, or else itself.
    [[nodiscard]] Match whole() const;
    /// The same match, whose state records and frames may leave out all entities but this one. They
    /// are then many times quicker to read.
    [[nodiscard]] Match focusedOn(EntityId entity) const;
    /// The same, with no entity at all. Its packets may also leave out their costs.
    [[nodiscard]] Match outline() const { return focusedOn(kNoEntity); }
    /// The same match, whose blocks also have the records with a stray tick (Side::strayTick). Use
    /// it to list what was recorded, and not to judge it.
    [[nodiscard]] Match withStrays() const;

    /// The server's ticks, or without its side those that clients heard of; nothing without ticks.
    [[nodiscard]] std::optional<TickRange> ticks() const;
    /// The server's fractional tick at a moment, and the reverse. A whole tick maps to when it
    /// began. Beyond the recorded ticks, or without any, they go by the tick rate. Among several
    /// rounds, a moment has the tick of its round, and a tick is that of the first round with it.
    [[nodiscard]] double tickAt(MatchTime time) const;
    [[nodiscard]] MatchTime timeOfTick(double tick) const;
    [[nodiscard]] MatchTime timeOfTick(Tick tick) const {
        return timeOfTick(static_cast<double>(tick.value));
    }

    /// Whether the lack of a record means that nothing happened: the side supplies the kind, and
    /// has all of `range` (for `client`, if one is named) with no gap in that kind and no damage.
    [[nodiscard]] bool recorded(SideId side, RecordKind kind, TimeRange range,
                                ClientId client = kNoClient) const;

    /// The indices into Side::slices that may hold records of a range: from `first` to before
    /// `second`.
    [[nodiscard]] std::pair<std::size_t, std::size_t> slicesIn(SideId side, TimeRange range) const;
    [[nodiscard]] std::pair<std::size_t, std::size_t> slicesIn(SideId side, TickRange range) const;

    /// Those of them that may hold a kind of record, ascending.
    template <class R, class Point>
    [[nodiscard]] std::span<const std::uint32_t> slicesWith(SideId side, Range<Point> range) const {
        return slicesWith(side, kKindOf<R>, slicesIn(side, range));
    }

    /// One slice's records of one kind, in order.
    template <class R>
    [[nodiscard]] std::shared_ptr<const Block<R>> block(SideId side, std::size_t slice) const {
        return std::static_pointer_cast<const Block<R>>(anyBlock(side, slice, kKindOf<R>));
    }

    /// One slice's records of several kinds, in order. This passes the cache by.
    [[nodiscard]] RecordLog read(SideId side, std::size_t slice,
                                 RecordSet kinds = RecordSet::all()) const;

    /// Calls `visit` with each record whose time, or whose `tick`, is in the range, in order. The
    /// record is valid during the call. Memory stays bounded, however long the range.
    template <class R, class Point, class Visit>
    void forEach(SideId id, Range<Point> range, Visit visit) const {
        for (const std::size_t slice : slicesWith<R>(id, range)) {
            const auto held = block<R>(id, slice);
            for (const R& record : held->records) {
                if (within(id, record, range)) {
                    visit(record);
                }
            }
        }
    }

    /// The same records, held in memory for as long as the result lives.
    template <class R, class Point>
    [[nodiscard]] Selection<R> select(SideId id, Range<Point> range) const {
        Selection<R> selection;
        for (const std::size_t slice : slicesWith<R>(id, range)) {
            selection.add(block<R>(id, slice),
                          [&](const R& record) { return within(id, record, range); });
        }
        return selection;
    }

    /// The last record in a range that `accept` takes, or null. It searches from the end.
    template <class R, class Point, class Accept = AcceptAll>
    [[nodiscard]] Held<R> last(SideId id, Range<Point> range, Accept accept = {}) const {
        const std::span<const std::uint32_t> slices = slicesWith<R>(id, range);
        for (std::size_t left = slices.size(); left > 0; --left) {
            const auto held = block<R>(id, slices[left - 1]);
            for (auto each = held->records.rbegin(); each != held->records.rend(); ++each) {
                if (within(id, *each, range) && accept(*each)) {
                    return Held<R>(held, &*each);
                }
            }
        }
        return nullptr;
    }

    /// The first record in a range that `accept` takes, or null.
    template <class R, class Point, class Accept = AcceptAll>
    [[nodiscard]] Held<R> first(SideId id, Range<Point> range, Accept accept = {}) const {
        for (const std::size_t slice : slicesWith<R>(id, range)) {
            const auto held = block<R>(id, slice);
            for (const R& record : held->records) {
                if (within(id, record, range) && accept(record)) {
                    return Held<R>(held, &record);
                }
            }
        }
        return nullptr;
    }

private:
    struct Impl;
    explicit Match(std::shared_ptr<const Impl> impl);

    [[nodiscard]] std::span<const std::uint32_t>
    slicesWith(SideId side, RecordKind kind, std::pair<std::size_t, std::size_t> among) const;
    [[nodiscard]] std::shared_ptr<const AnyBlock> anyBlock(SideId side, std::size_t slice,
                                                           RecordKind kind) const;

    template <class R>
    [[nodiscard]] bool within(SideId id, const R& record, TimeRange range) const {
        return range.contains(side(id).clock.toMatch(record.time));
    }

    template <class R>
    [[nodiscard]] static bool within(SideId /*side*/, const R& record, TickRange range) {
        const std::optional<Tick> tick = record.tick;
        return tick && range.contains(*tick);
    }

    std::shared_ptr<const Impl> impl_;
    std::optional<EntityId> focus_;
    bool withStrays_ = false;
};

} // namespace syncscope::recorder
