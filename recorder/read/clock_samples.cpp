// Finds the messages that a client's side shares with the reference side, for estimateClock().

#include "read/clock_fit.hpp"
#include "read/ticks/tick_placement.hpp"

#include <bit>

namespace syncscope::recorder {
namespace {

/// About this many of a client's slices are read, however long the match.
constexpr std::size_t kSampledSlices = 12;

/// Evenly spread, and mostly the same ones as the list grows, so that a live match finds them in
/// the cache.
template <class T>
std::vector<T> sampleOf(const std::vector<T>& all) {
    const std::size_t stride = std::bit_ceil(1 + all.size() / (kSampledSlices * 3 / 2));
    std::vector<T> sample;
    for (std::size_t i = 0; i < all.size(); ++i) {
        if (i % stride == 0 || i + 1 == all.size()) {
            sample.push_back(all[i]);
        }
    }
    return sample;
}

/// Pairs the two sides' times of the messages that `keyOf` names alike.
template <class R, class KeyOf>
void addSamples(const MatchParts& match, SideId client, std::size_t clientSlice,
                std::pair<std::size_t, std::size_t> serverSlices, KeyOf keyOf,
                std::vector<ClockSample>& samples) {
    const ClientId id = match.sides[client.value].info.client;
    std::map<std::tuple<Direction, Epoch, std::int64_t>, Time> onClient;
    const auto own = match.outline<R>(client, clientSlice);
    for (const R& record : own->records) {
        if (const auto key = keyOf(record)) {
            onClient.try_emplace(*key, record.time);
        }
    }
    const ClockMap& serverClock = match.sides[match.server->value].clock;
    for (std::size_t slice = serverSlices.first; slice < serverSlices.second; ++slice) {
        const auto theirs = match.outline<R>(*match.server, slice);
        for (const R& record : theirs->records) {
            const auto key = record.client == id ? keyOf(record) : std::nullopt;
            if (const auto found = key ? onClient.find(*key) : onClient.end();
                found != onClient.end()) {
                samples.push_back(
                    {std::get<0>(*key), found->second, serverClock.toMatch(record.time)});
                onClient.erase(found);
            }
        }
    }
}

/// Each slice's range of sequence numbers on the way down to one client.
std::vector<std::optional<Range<std::pair<Epoch, PacketSeq>>>> downFlowsOf(const Side& side,
                                                                           ClientId client) {
    std::vector<std::optional<Range<std::pair<Epoch, PacketSeq>>>> flows(side.slices.size());
    for (std::size_t slice = 0; slice < flows.size(); ++slice) {
        for (const FlowSummary& flow : side.slices[slice].flows) {
            if (flow.client == client && flow.direction == Direction::Down && flow.firstSequence &&
                flow.lastSequence) {
                flows[slice] = {{flow.epoch, *flow.firstSequence},
                                {flow.epoch, *flow.lastSequence}};
            }
        }
    }
    return flows;
}

/// One of a client's slices, and the server's slices of about the same time.
using Overlap = std::pair<std::size_t, std::pair<std::size_t, std::size_t>>;

void addOverlap(std::vector<Overlap>& overlaps, std::size_t slice,
                std::pair<std::size_t, std::size_t> found, const Side& server) {
    // What went up in that second arrives a little later than what came down was sent.
    constexpr std::size_t kMostSlices = 4;
    if (found.first < found.second) {
        const std::size_t end =
            std::min({found.first + kMostSlices, std::max(found.second, found.first + 2),
                      server.slices.size()});
        overlaps.push_back({slice, {found.first, end}});
    }
}

std::vector<ClockSample> packetSamples(const MatchParts& match, const Side& client) {
    const Side& server = match.sides[match.server->value];
    const IntervalIndex sent(downFlowsOf(server, client.info.client));
    const auto received = downFlowsOf(client, client.info.client);
    std::vector<Overlap> overlaps;
    for (std::size_t slice = 0; slice < received.size(); ++slice) {
        if (received[slice]) {
            addOverlap(overlaps, slice, sent.find(*received[slice]), server);
        }
    }
    const auto keyOf = [](const Packet& packet) {
        return packet.sequence && packet.purpose == Purpose::Play && packet.fate != Fate::Refused
                   ? std::optional(
                         std::tuple(packet.direction, packet.epoch, packet.sequence->value))
                   : std::nullopt;
    };
    std::vector<ClockSample> samples;
    for (const auto& [slice, serverSlices] : sampleOf(overlaps)) {
        addSamples<Packet>(match, client.id, slice, serverSlices, keyOf, samples);
    }
    return samples;
}

/// For sides without packets in common: a client hears of a tick after it began, and the server of
/// an intent after it was made.
std::vector<ClockSample> tickSamples(const MatchParts& match, const Side& client,
                                     SideId reference) {
    std::vector<ClockSample> samples;
    std::vector<Overlap> overlaps;
    for (std::size_t slice = 0; slice < client.slices.size() && !match.tickTimes.empty(); ++slice) {
        const std::span<const TickMark> marks = client.slices[slice].ticks;
        for (const TickMark& mark : marks) {
            samples.push_back({Direction::Down, mark.time,
                               match.tickTimes.timeOf(static_cast<double>(mark.tick.value))});
        }
        if (match.server && !marks.empty()) {
            addOverlap(
                overlaps, slice,
                match.indices[reference.value].byTick.find({marks.front().tick, marks.back().tick}),
                match.sides[reference.value]);
        }
    }
    const auto keyOf = [](const Intent& intent) {
        return std::optional(std::tuple(Direction::Up, intent.epoch, intent.sequence.value));
    };
    for (const auto& [slice, serverSlices] : sampleOf(overlaps)) {
        addSamples<Intent>(match, client.id, slice, serverSlices, keyOf, samples);
    }
    return samples;
}

} // namespace

bool sharesPackets(const MatchParts& match, const Side& client) {
    return match.server && !packetSamples(match, client).empty();
}

ClockMap estimateClock(const MatchParts& match, SideId id, SideId reference) {
    const Side& side = match.sides[id.value];
    std::vector<ClockSample> samples;
    if (match.server) {
        samples = packetSamples(match, side);
    }
    if (samples.empty() && claimsServerTicks(match, side)) {
        samples = tickSamples(match, side, reference);
    }
    if (!samples.empty()) {
        return fitClock(samples);
    }
    const auto referenceStart = match.sides[reference.value].startedUnix;
    return {.basis = ClockBasis::WallClock,
            .sideAnchor = match.indices[id.value].joined.origin.value_or(Time()),
            .matchAnchor =
                MatchTime(side.startedUnix && referenceStart ? *side.startedUnix - *referenceStart
                                                             : Micros(0))};
}

} // namespace syncscope::recorder
