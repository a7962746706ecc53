#pragma once

#include "analysis/client_records.hpp"
#include "analysis/server_state_index.hpp"
#include "diagnosis/reading/sentence.hpp"
#include "diagnosis/thresholds.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>

#include <cmath>
#include <ranges>
#include <utility>

namespace syncscope::recorder::diagnosis {

/// What all windows on a match share.
struct RecordIndex {
    /// After `until` the server's ticks may repeat, so nothing later is found by its tick.
    explicit RecordIndex(const Match& match, MatchTime until = kAllTime.last)
        : records(match, {}), states(match, until), ticksUntil(until) {}

    ClientRecords records;
    ServerStateIndex states;
    MatchTime ticksUntil;

    /// As that of `records`, with comparable rows in a client's batches. With `only`, those may
    /// lack all other entities.
    template <class R>
    std::shared_ptr<const Block<R>> block(SideId side, std::size_t slice, std::uint64_t id,
                                          std::optional<EntityId> only = {}) {
        if constexpr (std::is_same_v<R, ReceivedState> || std::is_same_v<R, PredictedState> ||
                      std::is_same_v<R, Frame>) {
            if (side != records.match().server()) {
                const auto source = only ? records.match().focusedOn(*only).block<R>(side, slice)
                                         : records.block<R>(side, slice, id);
                if (!states.rows().mayRewrite() || only == kNoEntity) {
                    return source;
                }
                // What is known of the whole block holds for a part of it.
                const BlockName whole{side, slice, kKindOf<R>, std::nullopt};
                return comparable(source, rewritten_.contains(whole)
                                              ? whole
                                              : BlockName{side, slice, kKindOf<R>, only});
            }
        }
        return records.block<R>(side, slice, id);
    }

private:
    using BlockName = std::tuple<SideId, std::size_t, RecordKind, std::optional<EntityId>>;

    template <class R>
    std::shared_ptr<const Block<R>> comparable(const std::shared_ptr<const Block<R>>& source,
                                               BlockName name) {
        if (const auto known = rewritten_.find(name); known != rewritten_.end()) {
            return known->second ? std::static_pointer_cast<const Block<R>>(known->second) : source;
        }
        if (rewrittenBytes_ > kRewrittenBytes) {
            rewritten_.clear();
            rewrittenBytes_ = 0;
        }
        auto result = states.rows().block(source);
        rewritten_[name] = result == source ? nullptr : result;
        rewrittenBytes_ += sizeof(Block<R>) +
                           (result == source ? 0 : result->arena.bytes() + source->arena.bytes());
        return result;
    }

    std::map<BlockName, std::shared_ptr<const AnyBlock>> rewritten_; ///< Null if it needs no copy.
    std::size_t rewrittenBytes_ = 0;
};

/// One record that supports an occurrence.
struct Citation {
    SideId side;
    RecordKind kind = RecordKind::Connection;
    std::uint64_t order = 0;
    MatchTime time;
    Sentence text;
};

/// One client over a few seconds. A rule judges the records of the window, and may read any others
/// around it. The server's own window has kNoClient.
struct AnalysisWindow {
    AnalysisWindow(RecordIndex& shared, ClientId of, std::optional<SideId> ownSide, TimeRange range)
        : index(shared), match(shared.records.match()), states(shared.states), client(of),
          server(match.server()), own(ownSide), window(range) {}

    RecordIndex& index;
    const Match& match;
    ServerStateIndex& states;
    ClientId client;
    std::optional<SideId> server;
    std::optional<SideId> own; ///< The client's side, if it covers the window.
    TimeRange window;

    /// The same window, in which the client's batches may lack all other entities, and are much
    /// quicker to read.
    [[nodiscard]] AnalysisWindow focusedOn(EntityId entity) const {
        AnalysisWindow focused = *this;
        focused.focus_ = entity;
        return focused;
    }
    /// The same for a reader that needs no rows.
    [[nodiscard]] AnalysisWindow outline() const { return focusedOn(kNoEntity); }

    /// A side's records about this client in a range of time or ticks; none without that side.
    template <class R, class Point>
    [[nodiscard]] Selection<R> read(std::optional<SideId> side, Range<Point> range) const {
        static_assert(!std::is_same_v<R, Influence>, "use influencesOn()");
        return select<R>(side, range, client.value);
    }

    template <class Point>
    [[nodiscard]] Selection<Influence> influencesOn(EntityId entity, Range<Point> range) const {
        return select<Influence>(server, range, entity.value);
    }

    /// The effects that the client predicted, on any entity.
    [[nodiscard]] Selection<Influence> predictedInfluences(TimeRange range) const {
        return select<Influence>(own, range, client.value);
    }

    /// The first of those records that `accept` takes, or null. It reads no further.
    template <class R, class Point, class Accept = AcceptAll>
    [[nodiscard]] Held<R> first(std::optional<SideId> side, Range<Point> range,
                                Accept accept = {}) const {
        return find<R>(side, range, std::views::all, accept);
    }

    template <class R, class Point, class Accept = AcceptAll>
    [[nodiscard]] Held<R> last(std::optional<SideId> side, Range<Point> range,
                               Accept accept = {}) const {
        return find<R>(side, range, std::views::reverse, accept);
    }

    /// The summaries of a side's slices in a range. They cost nothing to read.
    [[nodiscard]] std::span<const SliceSummary> summaries(std::optional<SideId> side,
                                                          TimeRange range) const;

    [[nodiscard]] TimeRange around(Micros before, Micros after = {}) const {
        return widened(window, before, after);
    }

    [[nodiscard]] MatchTime onServer(Time time) const {
        return match.side(*server).clock.toMatch(time);
    }
    [[nodiscard]] MatchTime onClient(Time time) const {
        return match.side(*own).clock.toMatch(time);
    }

    /// Whether a record of that time is one to judge: in the window, and no part of a lead-in.
    [[nodiscard]] bool judgesOnServer(Time time) const;
    [[nodiscard]] bool judgesOnClient(Time time) const { return window.contains(onClient(time)); }

    [[nodiscard]] bool supplies(std::optional<SideId> side, RecordKind kind) const {
        return side && match.side(*side).info.supplies.has(kind);
    }
    /// Whether the lack of a record is evidence.
    [[nodiscard]] bool recorded(std::optional<SideId> side, RecordKind kind, TimeRange range) const;
    [[nodiscard]] bool serverRecorded(RecordKind kind, TickRange ticks) const;

    template <class R>
    [[nodiscard]] Citation cite(std::optional<SideId> side, const R& record, Sentence text) const {
        return {*side, kKindOf<R>, record.order, match.side(*side).clock.toMatch(record.time),
                std::move(text)};
    }

    /// The whole ticks in a span of time, and one at least.
    [[nodiscard]] std::int64_t ticksIn(Micros span) const;
    [[nodiscard]] Micros spanOf(double ticks) const;
    [[nodiscard]] Micros spanOf(TickRange ticks) const {
        return spanOf(static_cast<double>(ticks.last - ticks.first));
    }
    [[nodiscard]] Tick tickAt(MatchTime time) const;
    /// The client's least round trip, or a cautious guess.
    [[nodiscard]] Micros roundTrip() const;

    [[nodiscard]] const std::vector<Slot>& slotsOf(std::uint16_t kind) const {
        return states.rows().slotsOf(kind);
    }

private:
    template <class R, class Point>
    [[nodiscard]] std::span<const std::uint32_t> slicesWith(std::optional<SideId> side,
                                                            Range<Point> range) const {
        return side ? match.slicesWith<R>(*side, range) : std::span<const std::uint32_t>();
    }

    template <class R, class Point, class Order, class Accept>
    [[nodiscard]] Held<R> find(std::optional<SideId> side, Range<Point> range, Order order,
                               Accept& accept) const {
        for (const std::size_t slice : order(slicesWith<R>(side, range))) {
            if (const auto block = index.block<R>(*side, slice, client.value, focus_)) {
                for (const R& record : order(block->records)) {
                    if (within(*side, record, range) && accept(record)) {
                        return Held<R>(block, &record);
                    }
                }
            }
        }
        return nullptr;
    }

    template <class R, class Point>
    [[nodiscard]] Selection<R> select(std::optional<SideId> side, Range<Point> range,
                                      std::uint64_t id) const {
        Selection<R> selection;
        for (const std::size_t slice : slicesWith<R>(side, range)) {
            if (const auto block = index.block<R>(*side, slice, id, focus_)) {
                selection.add(block, [&](const R& record) { return within(*side, record, range); });
            }
        }
        return selection;
    }

    template <class R>
    [[nodiscard]] bool within(SideId side, const R& record, TimeRange range) const {
        return range.contains(match.side(side).clock.toMatch(record.time));
    }

    template <class R>
    [[nodiscard]] bool within(SideId side, const R& record, TickRange range) const {
        const std::optional<Tick> tick = record.tick;
        return tick && range.contains(*tick) &&
               match.side(side).clock.toMatch(record.time) <= index.ticksUntil;
    }

    std::optional<EntityId> focus_;
};

/// The first or last record that `accept` takes, or null.
template <class Records, class Accept>
auto firstOf(const Records& records, Accept accept) -> decltype(&records[0]) {
    const auto found = std::find_if(records.begin(), records.end(), accept);
    return found == records.end() ? nullptr : &*found;
}

template <class Records, class Accept>
auto lastOf(const Records& records, Accept accept) -> decltype(&records[0]) {
    for (std::size_t index = records.size(); index > 0; --index) {
        if (accept(records[index - 1])) {
            return &records[index - 1];
        }
    }
    return nullptr;
}

/// Whether an input, or a stand-in, used up its number in that step.
constexpr bool usesNumber(const IntentApplied& applied) {
    return applied.sequence && applied.source != IntentSource::Late;
}

constexpr bool isStandIn(const IntentApplied& applied) {
    return applied.source == IntentSource::Repeated || applied.source == IntentSource::Idle;
}

constexpr bool isApplied(const Snapshot& snapshot) {
    return snapshot.outcome == SnapshotOutcome::Applied;
}

constexpr bool sameSnapshot(const Snapshot& a, const Snapshot& b) {
    return a.tick == b.tick && a.part == b.part && a.epoch == b.epoch;
}

constexpr bool isPosition(const Field& field) {
    return field.role >= Role::PositionX && field.role <= Role::PositionZ;
}

/// How far two values of a field are apart: never NaN, and 0 if either is absent.
double gapOf(const Field& field, Value a, Value b);
/// Whether two angles or orientations are far apart as numbers only, as 359 and 1 degrees are.
bool crossesSeam(const Field& field, Value from, Value to);
/// How far the positions in two rows are apart, by the coordinates that both have.
double distanceBetween(const AnalysisWindow& window, std::uint16_t kind, std::span<const Value> a,
                       std::span<const Value> b);
/// What storing a real as a 32-bit float can change it by; 0 for other fields.
double floatNoise(const Field& field, Value value);
/// What that adds up to over a replay.
inline double floatDrift(const Field& field, Value value) {
    return floatNoise(field, value) *
           (field.role == Role::Orientation ? 2 : kFloatDrift / kFloatPrecision);
}

/// The step that a field declares for its entity's owner.
inline double ownerStepOf(const Field& field) {
    return field.ownerStep.value_or(field.step);
}

inline double lengthOf(Position way) {
    return distance(way, {});
}

} // namespace syncscope::recorder::diagnosis
