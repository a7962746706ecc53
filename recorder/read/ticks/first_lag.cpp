// Finds roughly where a client's clock lies on the server's, without its ticks.

#include "read/ticks/tick_placement.hpp"
#include "read/ticks/tick_plan.hpp"

namespace syncscope::recorder {
namespace {

constexpr Micros kLongestSearch = std::chrono::hours(1);
/// A client that says it has the server's ticks is not worth a long search.
constexpr Micros kLongestCheck = std::chrono::minutes(2);
/// A lag from one message is off by that message's delay, and by a round trip if it went up.
constexpr Micros kOneMessageDoubt = std::chrono::milliseconds(500);

using MessageKey = std::pair<Epoch, std::int64_t>;

bool concerns(const SliceSummary& slice, ClientId client) {
    return std::ranges::count(slice.play, client, &PlaySummary::client) > 0;
}

/// One side's messages of a kind, a slice at a time.
template <class R, class KeyOf>
struct MessageWalk {
    const MatchParts& match;
    const Side& side;
    ClientId client;
    KeyOf keyOf;
    std::size_t slice = 0;
    std::map<MessageKey, Time> times{};

    /// False at the end, and if the side does not number these messages.
    bool next() {
        times.clear();
        bool unnumbered = false;
        for (; slice < side.slices.size() && times.empty() && !unnumbered; ++slice) {
            if (!concerns(side.slices[slice], client)) {
                continue;
            }
            const auto block = match.block<R>(side.id, slice);
            for (const R& record : block->records) {
                const auto key = record.client == client ? keyOf(record) : std::nullopt;
                unnumbered = unnumbered || (record.client == client && !key);
                if (key) {
                    times.try_emplace(*key, record.time);
                }
            }
        }
        return !times.empty();
    }
};

/// The lag of the first message that both sides have.
template <class R, class KeyOf>
std::optional<Micros> lagOfFirstShared(const MatchParts& match, const Side& client, KeyOf keyOf) {
    for (const Side* server : serversOf(match)) {
        MessageWalk<R, KeyOf> ours{match, client, client.info.client, keyOf};
        MessageWalk<R, KeyOf> theirs{match, *server, client.info.client, keyOf};
        for (bool more = ours.next() && theirs.next(); more;
             more = ours.times.rbegin()->first < theirs.times.rbegin()->first ? ours.next()
                                                                              : theirs.next()) {
            for (const auto& [key, time] : ours.times) {
                if (const auto found = theirs.times.find(key); found != theirs.times.end()) {
                    return lagOf(time, server->clock.toMatch(found->second));
                }
            }
        }
    }
    return std::nullopt;
}

} // namespace

std::vector<std::size_t> slicesWith(const Side& side, RecordSet kinds) {
    std::vector<std::size_t> found;
    for (std::size_t slice = 0; slice < side.slices.size(); ++slice) {
        for (std::size_t index = 0; index < kRecordKinds; ++index) {
            if (const auto kind = static_cast<RecordKind>(index);
                kinds.has(kind) && side.slices[slice].count(kind) > 0) {
                found.push_back(slice);
                break;
            }
        }
    }
    return found;
}

TimeRange searchRangeFor(const MatchParts& match, const Side& client) {
    const Micros length = claimsServerTicks(match, client) ? kLongestCheck : kLongestSearch;
    const std::vector<const Side*> servers = serversOf(match);
    MatchTime first = servers.front()->clock.toMatch(servers.front()->slices.front().start);
    for (const Side* server : servers) {
        const auto joined = std::ranges::find_if(server->slices, [&](const SliceSummary& slice) {
            return concerns(slice, client.info.client);
        });
        if (joined != server->slices.end()) {
            first = server->clock.toMatch(joined->start);
            break;
        }
    }
    return {first, first + length};
}

TickPlan findFirstLag(const MatchParts& match, const Side& client) {
    const Time start = client.slices.front().start;
    const Micros byClock = lagOf(start, client.clock.toMatch(start));
    if (sharesPackets(match, client)) {
        return {.lag = byClock + client.clock.leastDelay.value_or(Micros()),
                .uncertainty = kOneMessageDoubt};
    }
    auto lag = lagOfFirstShared<Snapshot>(match, client, [](const Snapshot& each) {
        return each.packet ? std::optional(MessageKey(each.epoch, each.packet->value))
                           : std::nullopt;
    });
    lag = lag ? lag : lagOfFirstShared<Intent>(match, client, [](const Intent& each) {
        return std::optional(MessageKey(each.epoch, each.sequence.value));
    });
    if (lag) {
        return {.lag = *lag, .uncertainty = kOneMessageDoubt};
    }
    for (const RecordKind layer :
         {RecordKind::ReceivedState, RecordKind::PredictedState, RecordKind::Frame}) {
        if (const auto found =
                alignPaths(match, client, layer, searchRangeFor(match, client), byClock)) {
            return {.lag = found->lag,
                    .uncertainty = found->uncertainty,
                    .byPaths = true,
                    .predictions = layer == RecordKind::PredictedState ? found : std::nullopt};
        }
    }
    // Both sides may have begun with the same snapshot, or at least as the client connected.
    const auto epochOf = [](const auto& each) { return std::optional(MessageKey(each.epoch, 0)); };
    lag = lagOfFirstShared<Snapshot>(match, client, epochOf);
    return {.lag = lag ? *lag
                       : lagOfFirstShared<Connection>(match, client, epochOf).value_or(byClock)};
}

} // namespace syncscope::recorder
