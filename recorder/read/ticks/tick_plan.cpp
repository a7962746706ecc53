#include "read/ticks/tick_plan.hpp"

#include "read/ticks/tick_check.hpp"
#include "read/ticks/tick_members.hpp"

#include <set>

namespace syncscope::recorder {
namespace {

constexpr std::size_t kTriedSlices = 8;
/// A tick that the server holds within this of its own is in its own count.
constexpr double kPlausibleSeconds = 2;

struct Votes {
    int yes = 0;
    int no = 0;

    void add(bool holds) { ++(holds ? yes : no); }
    [[nodiscard]] bool any() const { return yes + no > 0; }
    [[nodiscard]] bool mostly() const { return yes > no; }
};

/// What the first seconds show of a way to join snapshots, apart from their values: a wrong state
/// must not make a right join look wrong.
struct JoinTrial {
    Votes sameInput{}; ///< On both sides, a snapshot includes the same input.
    /// The packets of one number, by how much larger they are on the client.
    std::map<std::int64_t, int> sizeGaps{};
    std::set<std::uint32_t> sizes{};
    std::vector<std::optional<Tick>> ticks{};
    int joined = 0;

    [[nodiscard]] std::optional<bool> verdict() const {
        if (sameInput.any()) {
            return sameInput.no <= sameInput.yes / 4;
        }
        int all = 0;
        int commonest = 0;
        for (const auto& [gap, count] : sizeGaps) {
            all += count;
            commonest = std::max(commonest, count);
        }
        return sizes.size() > 2 ? std::optional(4 * commonest > 3 * all) : std::nullopt;
    }
};

void compareSizes(const MatchParts& match, const Side& client, std::size_t slice,
                  ServerWindow& server, JoinTrial& trial) {
    std::map<std::pair<Epoch, PacketSeq>, std::uint32_t> sent;
    for (const auto& [packet, time] : server.read<Packet>()) {
        if (packet->sequence && packet->direction == Direction::Down) {
            sent[{packet->epoch, *packet->sequence}] = packet->bytes;
        }
    }
    const auto packets = match.block<Packet>(client.id, slice);
    for (const Packet& each : packets->records) {
        if (each.sequence && each.direction == Direction::Down &&
            sent.contains({each.epoch, *each.sequence})) {
            ++trial.sizeGaps[std::int64_t{each.bytes} - sent[{each.epoch, *each.sequence}]];
            trial.sizes.insert(each.bytes);
        }
    }
}

JoinTrial tryJoin(const MatchParts& match, const Side& client, SnapshotJoin join, Micros lag) {
    JoinTrial trial;
    ArrivalCursor cursor{lag};
    std::size_t tried = 0;
    for (std::size_t slice = 0; slice < client.slices.size() && tried < kTriedSlices; ++slice) {
        ServerWindow server(match, client.info.client, windowFor(client.slices[slice], cursor));
        if (!server.covers(lessLag(client.slices[slice].start, cursor.lag)) &&
            join == SnapshotJoin::Numbers) {
            continue;
        }
        const SliceArrivals arrivals(match, client, slice, join, server, cursor);
        tried += arrivals.all().empty() ? 0 : 1;
        for (const Arrival& each : arrivals.all()) {
            trial.ticks.push_back(each.certain() ? std::optional(each.tick) : std::nullopt);
            trial.joined += each.proof == Arrival::Proof::Packet ? 1 : 0;
            if (each.proof == Arrival::Proof::Packet && each.own.lastIntent &&
                each.theirs->lastIntent) {
                trial.sameInput.add(each.own.lastIntent == each.theirs->lastIntent);
            }
        }
        if (join == SnapshotJoin::Numbers && !arrivals.all().empty()) {
            compareSizes(match, client, slice, server, trial);
        }
    }
    return trial;
}

/// Whether a side has every snapshot from the start of its connections.
bool canBeCounted(const MatchParts& match, const Side& side) {
    return side.info.supplies.has(RecordKind::Snapshot) && side.gaps.empty() &&
           std::ranges::none_of(match.indices[side.id.value].joined.pieces,
                                [](const Piece* piece) { return piece->wholeFrom.has_value(); });
}

SnapshotJoin chooseJoin(const MatchParts& match, const Side& client, Micros lag) {
    if (const JoinTrial numbers = tryJoin(match, client, SnapshotJoin::Numbers, lag);
        numbers.joined > 0) {
        return numbers.verdict() == false ? SnapshotJoin::None : SnapshotJoin::Numbers;
    }
    const std::vector<const Side*> servers = serversOf(match);
    const bool stream =
        client.info.transport != Transport::Udp || servers[0]->info.transport != Transport::Udp;
    if (!stream || servers.size() > 1 || !canBeCounted(match, client) ||
        !canBeCounted(match, *servers[0])) {
        return SnapshotJoin::None;
    }
    // One side may have missed the first message, so the count needs a witness.
    const JoinTrial count = tryJoin(match, client, SnapshotJoin::Count, lag);
    const JoinTrial values = tryJoin(match, client, SnapshotJoin::None, lag);
    Votes same;
    for (std::size_t at = 0; at < std::min(count.ticks.size(), values.ticks.size()); ++at) {
        if (values.ticks[at]) {
            same.add(values.ticks[at] == count.ticks[at]);
        }
    }
    return count.verdict().value_or(same.no <= same.yes) ? SnapshotJoin::Count : SnapshotJoin::None;
}

/// Whether the server's copy of a member is what the client stored. Where the client has no record
/// of it, whether it is far from the server's own ticks.
template <class R, class Member, class KeyOf>
bool isEchoed(const MatchParts& match, const Side& client, Micros lag, Member R::* member,
              KeyOf keyOf) {
    Votes equal;
    Votes far;
    for (const std::size_t slice : fewOf(slicesWith(client, RecordSet::all()))) {
        ServerWindow server(match, client.info.client, windowFor(client.slices[slice], {lag}));
        std::map<decltype(keyOf(R())), Member> stored;
        const auto own = match.block<R>(client.id, slice);
        for (const R& each : own->records) {
            if (each.*member) {
                stored[keyOf(each)] = each.*member;
            }
        }
        for (const auto& [record, time] : server.template read<R>()) {
            if (const Member& tick = record->*member) {
                const double apart = asNumber(*tick) - asNumber(server.tickAt(time));
                far.add(std::abs(apart) > kPlausibleSeconds * client.info.description.tickRate);
                if (const auto found = stored.find(keyOf(*record)); found != stored.end()) {
                    // A fractional tick is rounded on the wire.
                    equal.add(std::abs(asNumber(*found->second) - asNumber(*tick)) < 0.5);
                }
            }
        }
    }
    return equal.any() ? equal.mostly() : far.mostly();
}

EchoedTicks findEchoes(const MatchParts& match, const Side& client, Micros lag) {
    const auto ofIntent = [](const Intent& each) { return std::pair(each.epoch, each.sequence); };
    const auto ofAck = [](const Ack& each) {
        return std::tuple(each.epoch, each.direction, each.packet);
    };
    return {isEchoed(match, client, lag, &Intent::tick, ofIntent),
            isEchoed(match, client, lag, &Intent::viewTick, ofIntent),
            isEchoed(match, client, lag, &Ack::ackedSnapshot, ofAck)};
}

/// Whether its predictions have no input number that the server knows.
bool predictsUnnumbered(const MatchParts& match, const Side& client, Micros lag) {
    Votes numbered;
    for (const std::size_t slice :
         fewOf(slicesWith(client, RecordSet::of({RecordKind::PredictedState})))) {
        const auto predictions = match.block<PredictedState>(client.id, slice);
        const auto snapshots = match.block<Snapshot>(client.id, slice);
        ServerWindow server(match, client.info.client, windowFor(client.slices[slice], {lag}));
        const bool acked =
            std::ranges::any_of(snapshots->records,
                                [](const Snapshot& each) { return each.lastIntent.has_value(); }) ||
            std::ranges::any_of(
                server.read<Snapshot>(),
                [](const auto& each) { return each.record->lastIntent.has_value(); }) ||
            !server.read<IntentApplied>().empty();
        numbered.add(acked && !predictions->records.empty() && predictions->records[0].intent);
    }
    return numbered.any() && numbered.yes == 0;
}

bool storedTicksChange(const Side& client) {
    std::optional<TickRange> stored;
    for (const SliceSummary& slice : client.slices) {
        if (slice.leastTick) {
            widenTo(stored, *slice.leastTick);
            widenTo(stored, *slice.greatestTick);
        }
    }
    return !stored || stored->first != stored->last;
}

} // namespace

TickPlan planTicks(const MatchParts& match, const Side& client) {
    TickPlan plan = findFirstLag(match, client);
    plan.counts = client.info.tickSource != TickSource::None && storedTicksChange(client);
    plan.join = chooseJoin(match, client, plan.lag);
    plan.echoed = findEchoes(match, client, plan.lag);
    if (!predictsUnnumbered(match, client, plan.lag)) {
        plan.predictions.reset();
    } else if (!plan.predictions) {
        constexpr Micros kMargin = std::chrono::seconds(3);
        constexpr Micros kLength = std::chrono::minutes(5);
        const MatchTime start = lessLag(client.slices.front().start, plan.lag);
        plan.predictions = alignPaths(match, client, RecordKind::PredictedState,
                                      {start - kMargin, start + kLength}, plan.lag)
                               .value_or(PathAlignment{plan.lag, kMargin});
    }
    return plan;
}

} // namespace syncscope::recorder
