#include "read/ticks/arrivals.hpp"

#include "read/ticks/tick_members.hpp"

#include <ranges>
#include <utility>

namespace syncscope::recorder {
namespace {

/// How far from its usual lag a snapshot or an input is looked for.
constexpr Micros kLagReach = std::chrono::seconds(3);
/// Records that are made for one snapshot lie this close together.
constexpr Micros kSameHandler = std::chrono::milliseconds(2);

/// Where a game records no snapshots, a packet may still say that it carried one.
std::optional<Snapshot> snapshotIn(const Packet& packet) {
    if (!packet.snapshotTick || packet.direction != Direction::Down ||
        packet.fate == Fate::Refused) {
        return std::nullopt;
    }
    return Snapshot{.time = packet.time,
                    .epoch = packet.epoch,
                    .tick = *packet.snapshotTick,
                    .packet = packet.sequence,
                    .outcome = packet.fate == Fate::Accepted ? SnapshotOutcome::Applied
                                                             : SnapshotOutcome::Stale,
                    .order = packet.order};
}

void joinArrival(Arrival& arrival, ServerWindow::Timed<Snapshot> sent) {
    arrival.tick = sent.record->tick;
    arrival.sent = sent.time;
    arrival.theirs = sent.record;
    arrival.proof = Arrival::Proof::Packet;
}

} // namespace

TimeRange windowFor(const SliceSummary& slice, const ArrivalCursor& cursor) {
    const MatchTime start = lessLag(slice.start, cursor.lag);
    const MatchTime heard =
        cursor.last ? std::clamp(cursor.last->sent, start - kLongestStall, start) : start;
    // A gap's slice ends long after its records.
    const Time end = std::min(slice.end, slice.start + std::chrono::seconds(1));
    return {std::min(heard, start - kLagReach), lessLag(end, cursor.lag) + kLagReach};
}

std::vector<StateMatcher::Candidate> statesIn(ServerWindow& server) {
    std::vector<StateMatcher::Candidate> states;
    for (const auto& [state, time] : server.read<ServerState>()) {
        states.push_back({time, state->tick, state});
    }
    std::ranges::stable_sort(states, {}, &StateMatcher::Candidate::time);
    return states;
}

SliceArrivals::SliceArrivals(const MatchParts& match, const Side& client, std::size_t slice,
                             SnapshotJoin join, ServerWindow& server, ArrivalCursor& cursor) {
    list(match, client, slice);
    if (all_.empty()) {
        return;
    }
    findSent(server);
    if (join == SnapshotJoin::Numbers) {
        joinByNumbers();
    } else if (join == SnapshotJoin::Count) {
        joinByCount(cursor);
    }
    if (!std::ranges::all_of(all_, &Arrival::certain)) {
        joinByValues(match, server, cursor.lag);
    }
    std::vector<Micros> lags;
    for (const Arrival& each : all_) {
        if (each.certain() && each.inSlice) {
            lags.push_back(lagOf(each.own.time, each.sent));
        }
    }
    cursor.lag = lags.empty() ? cursor.lag : middleOf(lags);
    guessTheRest(server, cursor);
    for (const Arrival& each : all_) {
        if (each.inSlice && (!cursor.last || each.sent >= cursor.last->sent)) {
            const std::uint64_t before = cursor.last ? cursor.last->serverOrder : 0;
            cursor.last = {each.sent, each.tick,
                           each.theirs != nullptr ? each.theirs->order + 1 : before};
        }
    }
}

void SliceArrivals::list(const MatchParts& match, const Side& client, std::size_t slice) {
    const auto snapshots = match.block<Snapshot>(client.id, slice);
    for (const Snapshot& each : snapshots->records) {
        all_.push_back({.own = each});
    }
    views_ = match.block<ReceivedState>(client.id, slice);
    const bool ofSnapshots = !all_.empty() || client.info.supplies.has(RecordKind::Snapshot);
    if (ofSnapshots && !views_->records.empty() && slice + 1 < client.slices.size()) {
        const auto next = match.block<Snapshot>(client.id, slice + 1);
        if (!next->records.empty() &&
            next->records[0].time - views_->records.back().time <= kSameHandler) {
            all_.push_back({.own = next->records[0], .inSlice = false});
        }
    }
    if (!ofSnapshots) {
        const auto packets = match.block<Packet>(client.id, slice);
        for (const Packet& packet : packets->records) {
            if (const auto snapshot = snapshotIn(packet)) {
                all_.push_back({.own = *snapshot});
            }
        }
    }
    if (all_.empty() && !ofSnapshots) {
        for (const ReceivedState& view : views_->records) {
            all_.push_back({.own = {.time = view.time,
                                    .epoch = view.epoch,
                                    .tick = view.tick,
                                    .outcome = SnapshotOutcome::Applied,
                                    .order = view.order}});
        }
    }
    const auto owners = behind(views_->records);
    for (std::size_t at = 0; at < owners.size(); ++at) {
        if (owners[at] != nullptr) {
            all_[static_cast<std::size_t>(owners[at] - all_.data())].view = &views_->records[at];
        }
    }
}

std::vector<const Arrival*>
SliceArrivals::behindMoments(const std::vector<std::pair<std::uint64_t, Time>>& moments) const {
    std::vector<const Arrival*> applied;
    for (const Arrival& each : all_) {
        if (each.applied()) {
            applied.push_back(&each);
        }
    }
    std::vector<const Arrival*> earlier;
    std::vector<const Arrival*> later;
    int votesForLater = 0;
    for (const auto& [order, time] : moments) {
        const auto next = std::ranges::upper_bound(
            applied, order, {}, [](const Arrival* each) { return each->own.order; });
        earlier.push_back(next == applied.begin() ? nullptr : *(next - 1));
        later.push_back(next == applied.end() ? earlier.back() : *next);
        const Micros since =
            next == applied.begin() ? Micros::max() : time - earlier.back()->own.time;
        const Micros until = next == applied.end() ? Micros::max() : later.back()->own.time - time;
        if (since != until) {
            votesForLater += until < since && until <= kSameHandler ? 1 : -2;
        }
    }
    return votesForLater > 0 ? later : earlier;
}

void SliceArrivals::findSent(ServerWindow& server) {
    sent_ = server.read<Snapshot>();
    if (!sent_.empty()) {
        return;
    }
    const auto packets = server.read<Packet>();
    fromPackets_.reserve(packets.size());
    for (const auto& [packet, time] : packets) {
        if (const auto snapshot = snapshotIn(*packet)) {
            sent_.push_back({&fromPackets_.emplace_back(*snapshot), time});
        }
    }
}

void SliceArrivals::joinByNumbers() {
    using Key = std::tuple<Epoch, PacketSeq, std::uint16_t>;
    std::map<Key, std::pair<std::vector<ServerWindow::Timed<Snapshot>>, std::size_t>> carried;
    for (const auto& each : sent_) {
        if (each.record->packet) {
            carried[{each.record->epoch, *each.record->packet, each.record->part}].first.push_back(
                each);
        }
    }
    for (Arrival& each : all_) {
        const auto found = each.own.packet
                               ? carried.find({each.own.epoch, *each.own.packet, each.own.part})
                               : carried.end();
        if (found != carried.end()) {
            // A packet may carry several snapshots, and may arrive twice.
            auto& [snapshots, taken] = found->second;
            joinArrival(each, snapshots[taken++ % snapshots.size()]);
        }
    }
}

void SliceArrivals::joinByCount(ArrivalCursor& cursor) {
    auto next = sent_.begin();
    for (Arrival& each : all_) {
        next = std::find_if(next, sent_.end(), [&](const auto& sent) {
            return sent.record->epoch == each.own.epoch &&
                   (!cursor.last || sent.record->order >= cursor.last->serverOrder);
        });
        if (next == sent_.end()) {
            return;
        }
        joinArrival(each, *next++);
    }
}

void SliceArrivals::joinByValues(const MatchParts& match, ServerWindow& server, Micros lag) {
    std::vector<StateMatcher::Candidate> candidates = statesIn(server);
    if (!sent_.empty()) {
        // Only what the server sent can have arrived.
        std::map<Tick, const ServerState*> states;
        for (const auto& each : std::exchange(candidates, {})) {
            states[each.tick] = each.state;
        }
        for (const auto& [snapshot, time] : sent_) {
            if (candidates.empty() || candidates.back().tick != snapshot->tick) {
                candidates.push_back({time, snapshot->tick, states[snapshot->tick], snapshot});
            }
        }
        std::ranges::stable_sort(candidates, {}, &StateMatcher::Candidate::time);
    }
    StateMatcher matcher(*match.rows, std::move(candidates));
    const auto& known = matcher.candidates();
    MatchTime next = MatchTime::max();
    // Backwards, so that a tick chosen by its time does not overtake one that is certain.
    for (Arrival& each : all_ | std::views::reverse) {
        const MatchTime expected = lessLag(each.own.time, lag);
        const ReceivedState view = each.view != nullptr ? *each.view : ReceivedState();
        auto [fitting, disputed] =
            each.certain()
                ? StateMatcher::Fit()
                : matcher.match({view.rows, view.values, each.own.lastIntent, each.own.viewHash},
                                expected);
        // Wrong values may look like those of a later tick, but are no proof of a wrong order.
        while (disputed && !fitting.empty() && fitting[0] > 0 && known[fitting[0]].time >= next) {
            fitting = {fitting[0] - 1};
        }
        each.disputed = disputed;
        if (!fitting.empty()) {
            const std::size_t first = fitting[0];
            const auto& chosen = known[std::ranges::min(fitting, {}, [&](std::size_t at) {
                return std::pair(each.applied() && known[at].time >= next && at != first,
                                 std::chrono::abs(known[at].time - expected));
            })];
            each.tick = chosen.tick;
            each.sent = chosen.time;
            each.theirs = chosen.snapshot;
            each.proof = fitting.size() == 1 ? Arrival::Proof::Values : Arrival::Proof::Unchanged;
            each.doubt = known[fitting.back()].time - known[fitting.front()].time;
        }
        next = each.proof != Arrival::Proof::None && each.applied() ? each.sent : next;
    }
}

void SliceArrivals::guessTheRest(ServerWindow& server, const ArrivalCursor& cursor) {
    std::optional<ArrivalCursor::Last> last = cursor.last;
    for (Arrival& each : all_) {
        if (each.proof == Arrival::Proof::None) {
            each.sent = lessLag(each.own.time, cursor.lag);
            each.tick = server.tickAt(each.sent);
            if (!sent_.empty() && sent_.front().time <= each.sent &&
                each.sent <= sent_.back().time) {
                each.tick = std::ranges::min(sent_, {}, [&](const auto& sent) {
                                return std::chrono::abs(sent.time - each.sent);
                            }).record->tick;
            }
        }
        if (each.disputed && each.applied() && last && each.sent <= last->sent) {
            const auto next = std::ranges::upper_bound(sent_, last->sent, {},
                                                       &ServerWindow::Timed<Snapshot>::time);
            each.tick = next == sent_.end() ? last->tick : next->record->tick;
            each.sent = next == sent_.end() ? last->sent : next->time;
            each.theirs = nullptr;
        }
        // No guess may look like an old snapshot that was applied over a newer one.
        if (!each.certain() && each.applied() && last && each.tick < last->tick &&
            each.sent <=
                last->sent + (each.proof == Arrival::Proof::None ? kSameHandler : Micros())) {
            each.tick = last->tick;
            each.sent = last->sent;
        }
        if (each.applied()) {
            last = {each.sent, each.tick};
        }
    }
}

} // namespace syncscope::recorder
