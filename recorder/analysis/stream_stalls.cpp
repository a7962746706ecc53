#include "analysis/stream_stalls.hpp"
#include "analysis/progress_steps.hpp"

namespace syncscope::recorder {
namespace {

/// The usual transit is learnt from the messages of this long before and after one.
constexpr Micros kUsualWithin = std::chrono::seconds(3);

/// The median transit of the messages that did not wait in a stall themselves.
Micros usualTransit(std::span<const Passage> messages) {
    std::vector<Micros> transits;
    for (const Passage& each : messages) {
        transits.push_back(*each.transit());
    }
    std::ranges::sort(transits);
    const auto prompt = std::ranges::lower_bound(transits, transits.front() + kShortestStall);
    return transits[static_cast<std::size_t>(prompt - transits.begin()) / 2];
}

/// What waited behind a stall arrives in a burst, so transits fall again. On a route that became
/// longer, or in a queue that fills, they do not.
bool drainsAfter(const Passage& head, Micros wait, std::span<const Passage> later) {
    bool tested = false;
    for (const Passage& each : later) {
        const Micros after = each.time - head.time;
        if (tested && after > 2 * wait) {
            break;
        }
        if (each.epoch == head.epoch && after >= wait / 4) {
            tested = true;
            if (*head.transit() - *each.transit() >= std::min(after, wait) / 2) {
                return true;
            }
        }
    }
    return !tested;
}

/// The messages of a range and around it that both sides recorded.
std::vector<Passage> timedMessages(ClientRecords& records, ClientId client, Direction direction,
                                   TimeRange range) {
    auto messages =
        passagesOf(records, client, direction, widened(range, kUsualWithin, kUsualWithin));
    std::erase_if(messages, [](const Passage& each) { return !each.transit(); });
    return messages;
}

std::vector<StreamStall> stallsAmong(const std::vector<Passage>& messages, TimeRange range) {
    std::vector<StreamStall> stalls;
    for (auto head = messages.begin(); head != messages.end(); ++head) {
        const MatchTime ahead = head == messages.begin() ? head->time : *head[-1].arrived;
        if (!range.contains(head->time) || *head->arrived - ahead < kShortestStall) {
            continue;
        }
        const auto from =
            std::ranges::lower_bound(messages, head->time - kUsualWithin, {}, &Passage::time);
        const auto to =
            std::ranges::upper_bound(messages, head->time + kUsualWithin, {}, &Passage::time);
        const StreamStall stall{
            *head, {std::max(ahead, head->time + usualTransit({from, to})), *head->arrived}};
        if (stall.length() >= kShortestStall &&
            drainsAfter(*head, stall.length(), {head + 1, to})) {
            stalls.push_back(stall);
        }
    }
    return stalls;
}

struct StallTally {
    Stalls sums;
    Micros watched{};

    void add(const std::vector<Passage>& messages, TimeRange range) {
        for (const StreamStall& stall : stallsAmong(messages, range)) {
            sums.count += 1;
            sums.longestMs = std::max(sums.longestMs, toMillis(stall.length()));
            sums.heldSeconds += toSeconds(stall.length());
        }
        for (std::size_t next = 1; next < messages.size(); ++next) {
            const Passage& before = messages[next - 1];
            if (range.contains(messages[next].time) && messages[next].epoch == before.epoch) {
                watched += *messages[next].arrived - *before.arrived;
            }
        }
    }
};

} // namespace

std::vector<StreamStall> stallsOf(ClientRecords& records, ClientId client, Direction direction,
                                  TimeRange range) {
    return stallsAmong(timedMessages(records, client, direction, range), range);
}

std::map<ClientId, EachWay<std::optional<Stalls>>> sumUpStalls(const Match& match,
                                                               const std::set<ClientId>& clients,
                                                               TimeRange range,
                                                               const Progress& progress) {
    constexpr Micros kStep = std::chrono::seconds(20);
    // By the clients' own slices, so that an absent client and a long silence cost nothing.
    std::map<std::int64_t, std::set<ClientId>> present;
    for (const ClientId client : clients) {
        for (const SideId id : ownSides(match, client)) {
            const Side& side = match.side(id);
            const auto [from, to] = match.slicesIn(id, widened(range, Micros(), kLongestTransit));
            for (std::size_t slice = from; slice < to; ++slice) {
                const std::int64_t step =
                    (side.clock.toMatch(side.slices[slice].end) - range.first) / kStep;
                present[step - 1].insert(client);
                present[step].insert(client);
            }
        }
    }
    std::map<ClientId, EachWay<StallTally>> tallies;
    ClientRecords records(match, clients);
    for (const auto& [step, those] : present) {
        const MatchTime from = range.first + step * kStep;
        const TimeRange span{from, std::min(from + kStep - Micros(1), range.last)};
        if (!range.contains(from)) {
            continue;
        }
        advance(progress, 0.0);
        records.moveOnTo(from - 2 * kUsualWithin);
        for (const ClientId client : those) {
            for (const Direction way : kDirections) {
                tallies[client][way].add(timedMessages(records, client, way, span), span);
            }
        }
    }
    std::map<ClientId, EachWay<std::optional<Stalls>>> sums;
    for (auto& [client, both] : tallies) {
        for (const Direction way : kDirections) {
            if (StallTally& tally = both[way]; tally.watched > Micros()) {
                tally.sums.heldPercent =
                    std::min(100.0, 100 * tally.sums.heldSeconds / toSeconds(tally.watched));
                sums[client][way] = tally.sums;
            }
        }
    }
    return sums;
}

} // namespace syncscope::recorder
