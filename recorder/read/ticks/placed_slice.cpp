#include "read/ticks/placed_slice.hpp"

#include "read/ticks/tick_members.hpp"
#include "store/summary.hpp"

#include <bit>

namespace syncscope::recorder {
namespace {

class SlicePlacer {
public:
    SlicePlacer(const MatchParts& match, const Side& client, const TickPlan& plan,
                std::size_t slice, ServerWindow& server, PlacedSlice& placed)
        : match_(match), client_(client), plan_(plan), slice_(slice), server_(server),
          placed_(placed), newestBefore_(placed.newestTick),
          sentBefore_(placed.cursor.last ? placed.cursor.last->sent : MatchTime::min()),
          arrivals_(match, client, slice, plan.join, server, placed.cursor) {}

    void place() {
        placeArrivals();
        rateArrivals();
        placed_.newest.finish();
        placeAfterArrivals<ReceivedState>();
        placeAfterArrivals<Reconcile>();
        placePackets();
        placeEvents();
        placeByTime<Connection, Control, TickTiming, IntentApplied, ServerState, Rewind, Notice,
                    Mark, LogLine, CounterSample>();
        placePredictions(match_, client_, plan_, slice_, server_, arrivals_, placed_);
        keepMarks();
    }

private:
    [[nodiscard]] Tick tickByTime(Time time) {
        return server_.tickAt(lessLag(time, placed_.cursor.lag));
    }

    void placeArrivals() {
        if (newestBefore_) {
            placed_.newest.set(0, *newestBefore_);
        }
        MatchTime newestSent = sentBefore_;
        for (const Arrival& each : arrivals_.all()) {
            if (!each.inSlice) {
                continue;
            }
            placed_.snapshots.set(each.own.order, each.tick);
            marks_.push_back({each.tick, each.own.time});
            placed_.baselines.set(each.own.order,
                                  each.theirs != nullptr ? each.theirs->baseline : std::nullopt);
            if (each.applied() && plan_.counts) {
                placed_.heard.push_back({each.own.tick, each.tick});
            }
            if (each.applied() && each.sent >= newestSent) {
                newestSent = each.sent;
                placed_.newestTick = each.tick;
                placed_.newest.set(each.own.order, each.tick);
            }
        }
    }

    void rateArrivals() {
        std::optional<Range<Micros>> lags;
        Micros doubt{};
        const Arrival* promptest = nullptr;
        for (const Arrival& each : arrivals_.all()) {
            // Nothing is held against what the server did not record.
            if (!each.inSlice || (!each.certain() && !server_.covers(each.sent))) {
                continue;
            }
            // One that was dropped unread has no values to go by, and none to be judged by.
            if (each.applied() || each.certain()) {
                ++placed_.arrivals.all;
                placed_.arrivals.confirmed += each.proof != Arrival::Proof::None ? 1 : 0;
                doubt = each.proof == Arrival::Proof::None ? Micros::max()
                                                           : std::max(doubt, each.doubt);
            }
            if (each.certain()) {
                ++(each.proof == Arrival::Proof::Packet ? placed_.byPackets : placed_.byValues);
                widenTo(placed_.offsets, Tick{each.own.tick - each.tick});
                const Micros lag = lagOf(each.own.time, each.sent);
                promptest = !lags || lag < lags->first ? &each : promptest;
                lags = lags ? Range<Micros>{std::min(lags->first, lag), std::max(lags->last, lag)}
                            : Range<Micros>{lag, lag};
            }
        }
        placed_.doubt = doubt;
        if (promptest != nullptr) {
            placed_.lagSpread = lags->last - lags->first;
            placed_.clockSamples.push_back({Direction::Down, promptest->own.time, promptest->sent});
        }
    }

    template <class R>
    void placeAfterArrivals() {
        const auto block = match_.block<R>(client_.id, slice_);
        const auto owners = arrivals_.behind(block->records);
        for (std::size_t at = 0; at < owners.size(); ++at) {
            const R& record = block->records[at];
            placed_.snapshots.set(record.order, owners[at] != nullptr ? owners[at]->tick
                                                : newestBefore_       ? *newestBefore_
                                                                      : tickByTime(record.time));
        }
    }

    void placePackets() {
        const auto packets = match_.block<Packet>(client_.id, slice_);
        const auto carries = [](const Packet& each) { return each.snapshotTick.has_value(); };
        if (std::ranges::none_of(packets->records, carries)) {
            return;
        }
        std::map<std::pair<Epoch, std::optional<PacketSeq>>, Tick> carried;
        if (plan_.join == SnapshotJoin::Numbers) {
            for (const auto& [packet, time] : server_.read<Packet>()) {
                if (packet->direction == Direction::Down && packet->snapshotTick) {
                    carried[{packet->epoch, packet->sequence}] = *packet->snapshotTick;
                }
            }
        }
        for (const Arrival& each : arrivals_.all()) {
            carried[{each.own.epoch, each.own.packet}] = each.tick;
        }
        const std::vector<Arrival>& all = arrivals_.all();
        for (const Packet& packet : packets->records) {
            if (!carries(packet)) {
                continue;
            }
            const auto known =
                packet.sequence ? carried.find({packet.epoch, packet.sequence}) : carried.end();
            const auto next = std::ranges::lower_bound(
                all, packet.order, {}, [](const Arrival& each) { return each.own.order; });
            const bool arrived = packet.direction == Direction::Down;
            const auto newest = arrived ? std::nullopt : placed_.newest.at(packet.order);
            placed_.snapshots.set(packet.order, newest                              ? *newest
                                                : arrived && known != carried.end() ? known->second
                                                : next != all.end() && packet.fate == Fate::Accepted
                                                    ? next->tick
                                                    : tickByTime(packet.time));
        }
    }

    void placeEvents() {
        const auto events = match_.block<Event>(client_.id, slice_);
        std::map<EventId, Tick> emitted;
        if (!events->records.empty()) {
            for (const auto& [event, time] : server_.read<Event>()) {
                emitted[event->id] = event->tick;
            }
        }
        for (const Event& each : events->records) {
            placed_.others.set(each.order, emitted.contains(each.id) ? emitted[each.id]
                                                                     : tickByTime(each.time));
        }
    }

    template <class... R>
    void placeByTime() {
        const auto placeAll = [&](const auto& block) {
            for (const auto& record : block->records) {
                visitOwnTick(record, [&](Tick) {
                    placed_.others.set(record.order, tickByTime(record.time));
                });
            }
        };
        (placeAll(match_.block<R>(client_.id, slice_)), ...);
    }

    /// As a client's summary has them: the first, the promptest and the last.
    void keepMarks() {
        if (marks_.empty()) {
            return;
        }
        std::ranges::stable_sort(marks_, {}, &TickMark::tick);
        const TickMark last =
            *std::ranges::lower_bound(marks_, marks_.back().tick, {}, &TickMark::tick);
        for (const TickMark& mark :
             {marks_.front(), promptestOf(marks_, client_.info.description.tickRate), last}) {
            if (placed_.marks.empty() || mark.tick > placed_.marks.back().tick) {
                placed_.marks.push_back(mark);
            }
        }
    }

    const MatchParts& match_;
    const Side& client_;
    const TickPlan& plan_;
    std::size_t slice_;
    ServerWindow& server_;
    PlacedSlice& placed_;
    std::optional<Tick> newestBefore_;
    MatchTime sentBefore_;
    SliceArrivals arrivals_;
    std::vector<TickMark> marks_;
};

void finishTracks(PlacedSlice& placed) {
    Digest digest;
    for (OrderTrack<Tick>* track : {&placed.snapshots, &placed.predictions, &placed.others}) {
        track->finish();
        for (const auto& [order, tick] : track->entries()) {
            widenTo(placed.ticks, tick);
            digest.add(order, tick.value);
        }
    }
    placed.baselines.finish();
    for (const auto& [order, tick] : placed.baselines.entries()) {
        digest.add(order, tick.value_or(Tick()).value);
    }
    for (const auto& [order, tick] : placed.viewTicks.entries()) {
        digest.add(order, std::bit_cast<std::uint64_t>(tick));
    }
    placed.signature = digest.add(placed.newest.at(0).value_or(Tick()).value).value;
}

/// All that a slice takes over from the one before it.
std::uint64_t stampOfCursors(const PlacedSlice& placed) {
    const ArrivalCursor::Last last = placed.cursor.last.value_or(ArrivalCursor::Last());
    const PredictionCursor& predictions = placed.predictionCursor;
    return Digest()
        .add(placed.cursor.lag.count(), last.sent.time_since_epoch().count(), last.tick.value,
             last.serverOrder, placed.inputLag.count(), placed.newestTick.value_or(Tick()).value,
             predictions.lag.count(), predictions.last.value_or(TickPair()).placed.value,
             predictions.streak, predictions.slips, predictions.locked)
        .value;
}

} // namespace

std::shared_ptr<const PlacedSlice> placeSlice(const MatchParts& match, const Side& client,
                                              const TickPlan& plan, std::size_t slice,
                                              const PlacedSlice* before,
                                              std::shared_ptr<const PlacedSlice> known) {
    const SliceSummary& summary = client.slices[slice];
    PlacedSlice placed{.firstOrder = summary.firstOrder,
                       .start = summary.start,
                       .cursor = {plan.lag},
                       .predictionCursor = {plan.predictions ? plan.predictions->lag : plan.lag},
                       .inputLag = plan.lag};
    if (before != nullptr) {
        placed.cursor = before->cursor;
        placed.predictionCursor = before->predictionCursor;
        placed.inputLag = before->inputLag;
        placed.newestTick = before->newestTick;
    }
    TimeRange range = windowFor(summary, placed.cursor);
    // Inputs run a round trip after the snapshots of the same moment were sent.
    range.last += std::clamp(placed.cursor.lag - placed.inputLag, Micros(0), kLongestStall);
    ServerWindow server(match, client.info.client, range);
    placed.stamp = Digest()
                       .add(stampOf(summary), slice + 1 < client.slices.size(), server.stamp(),
                            stampOfCursors(placed), plan.counts, plan.join, plan.echoed.intent,
                            plan.echoed.view, plan.predictions.has_value())
                       .value;
    if (known && known->stamp == placed.stamp) {
        return known;
    }
    SlicePlacer(match, client, plan, slice, server, placed).place();
    finishTracks(placed);
    return std::make_shared<const PlacedSlice>(std::move(placed));
}

std::pair<std::size_t, std::size_t> slicesAround(const PlacedSlices& slices, std::size_t index) {
    constexpr std::size_t kSlicesBack = 3;
    return {index - std::min(index, kSlicesBack), std::min(index + 2, slices.size())};
}

std::optional<double> throughPairs(const PlacedSlices& slices, std::size_t index,
                                   std::vector<TickPair> PlacedSlice::* pairs, double own) {
    const TickPair* below = nullptr;
    const TickPair* above = nullptr;
    const auto [from, to] = slicesAround(slices, index);
    for (std::size_t at = from; at < to; ++at) {
        for (const TickPair& pair : (*slices[at]).*pairs) {
            if (asNumber(pair.own) <= own) {
                below = below == nullptr || pair.own >= below->own ? &pair : below;
            } else {
                above = above == nullptr || pair.own < above->own ? &pair : above;
            }
        }
    }
    if (below != nullptr && above != nullptr && above->placed >= below->placed) {
        return std::lerp(asNumber(below->placed), asNumber(above->placed),
                         (own - asNumber(below->own)) /
                             static_cast<double>(above->own - below->own));
    }
    const TickPair* nearest = below != nullptr ? below : above;
    return nearest == nullptr || !std::isfinite(own)
               ? std::nullopt
               : std::optional(asNumber(nearest->placed) + own - asNumber(nearest->own));
}

} // namespace syncscope::recorder
