// Estimates a client's clock when ticks and packet numbers repeat. Summaries show roughly where the
// client lies among the rounds, and each round then gives an estimate of its own.

#include "read/clock_fit.hpp"
#include "read/rounds.hpp"

#include <bit>
#include <set>

namespace syncscope::recorder {
namespace {

/// How far a placing by summaries may be off: a slice, and the network's delay.
constexpr Micros kRoughError = std::chrono::seconds(2);
constexpr std::size_t kScoredSlices = 32;
constexpr std::size_t kProposingSlices = 4;
constexpr std::size_t kEstimatedRounds = 6;

/// At most about `most`, evenly spread, and mostly the same ones as the list grows.
template <class T>
std::vector<T> spreadOver(const std::vector<T>& all, std::size_t most) {
    const std::size_t stride = std::bit_ceil(1 + all.size() / (most + 1));
    std::vector<T> some;
    for (std::size_t at = 0; at < all.size(); ++at) {
        if (at % stride == 0 || at + 1 == all.size()) {
            some.push_back(all[at]);
        }
    }
    return some;
}

bool sharePackets(const SliceSummary& own, const SliceSummary& other, ClientId client) {
    const auto isNumbered = [&](const FlowSummary& flow) {
        return flow.client == client && flow.direction == Direction::Down && flow.firstSequence;
    };
    return std::ranges::any_of(own.flows, [&](const FlowSummary& ours) {
        return isNumbered(ours) && std::ranges::any_of(other.flows, [&](const FlowSummary& theirs) {
                   return isNumbered(theirs) && theirs.epoch == ours.epoch &&
                          *theirs.firstSequence <= *ours.lastSequence &&
                          *ours.firstSequence <= *theirs.lastSequence;
               });
    });
}

bool shareTicks(const SliceSummary& own, const SliceSummary& other) {
    return !own.ticks.empty() && !other.ticks.empty() &&
           TickRange{own.ticks.front().tick, own.ticks.back().tick}.overlaps(
               {other.ticks.front().tick, other.ticks.back().tick});
}

/// One client against the sides that are on the timeline already.
class RoundClocks {
public:
    struct Estimate {
        SideId against;
        Range<Time> time;
        ClockMap clock;
    };

    RoundClocks(const MatchParts& match, SideId side, std::vector<SideId> references)
        : match_(match), own_(match.sides[side.value]), references_(std::move(references)) {
        for (const SideId id : references_) {
            const Side& reference = match.sides[id.value];
            const std::vector<SideRound>& rounds = match.indices[id.value].ownRounds;
            for (std::size_t at = 0; at < rounds.size(); ++at) {
                rounds_.push_back({id, sliceFrom(reference, rounds[at].order),
                                   at + 1 < rounds.size()
                                       ? sliceFrom(reference, rounds[at + 1].order)
                                       : reference.slices.size()});
            }
        }
        std::erase_if(rounds_, [](SliceSpan round) { return round.first == round.end; });
        std::vector<std::size_t> telling;
        for (std::size_t slice = 0; slice < own_.slices.size(); ++slice) {
            if (!own_.slices[slice].ticks.empty() || !own_.slices[slice].flows.empty()) {
                telling.push_back(slice);
            }
        }
        scored_ = spreadOver(telling, kScoredSlices);
    }

    /// From some of the rounds that the client was in, oldest first.
    [[nodiscard]] std::vector<Estimate> estimates() const {
        const auto rough = roughClock();
        std::vector<std::array<SliceSpan, 2>> shared;
        for (const SliceSpan round : rough ? rounds_ : std::vector<SliceSpan>()) {
            if (const SliceSpan own = ownSlicesIn(round, *rough); own.first < own.end) {
                shared.push_back({round, own});
            }
        }
        std::vector<Estimate> all;
        for (const auto& spans : spreadOver(shared, kEstimatedRounds)) {
            const MatchParts pair(match_, spans, SideId{0});
            all.push_back({spans[0].side,
                           {own_.slices[spans[1].first].start, own_.slices[spans[1].end - 1].end},
                           estimateClock(pair, SideId{1}, SideId{0})});
        }
        return all;
    }

    [[nodiscard]] ClockMap byWallClock() const {
        const auto start = match_.sides[references_.front().value].startedUnix;
        return {.basis = ClockBasis::WallClock,
                .sideAnchor = match_.indices[own_.id.value].joined.origin.value_or(Time()),
                .matchAnchor =
                    MatchTime(own_.startedUnix && start ? *own_.startedUnix - *start : Micros(0))};
    }

private:
    /// Calls `visit` with each side and slice that a clock puts near one of the client's slices.
    template <class Visit>
    void forEachNear(const ClockMap& clock, const SliceSummary& own, Visit visit) const {
        const TimeRange near{clock.toMatch(own.start) - kRoughError,
                             clock.toMatch(own.end) + kRoughError};
        for (const SideId id : references_) {
            const auto [from, to] = match_.indices[id.value].byTime.find(near);
            for (std::size_t slice = from; slice < to; ++slice) {
                visit(match_.sides[id.value], slice);
            }
        }
    }

    [[nodiscard]] int agreementOf(const ClockMap& clock) const {
        int total = 0;
        for (const std::size_t at : scored_) {
            const SliceSummary& own = own_.slices[at];
            bool recorded = false;
            bool present = false;
            bool packets = false;
            bool ticks = false;
            forEachNear(clock, own, [&](const Side& side, std::size_t slice) {
                const SliceSummary& other = side.slices[slice];
                recorded = true;
                present = present || std::ranges::count(other.play, own_.info.client,
                                                        &PlaySummary::client) > 0;
                packets = packets || sharePackets(own, other, own_.info.client);
                ticks = ticks || shareTicks(own, other);
            });
            total += packets || ticks ? (packets ? 1 : 0) + (ticks ? 1 : 0) + (present ? 1 : 0)
                                      : (recorded ? -3 : 0);
        }
        return total;
    }

    /// Tells rounds apart whose numbers are all alike.
    [[nodiscard]] std::size_t packetsOfEqualSize(const ClockMap& clock) const {
        const std::size_t middle = scored_[scored_.size() / 2];
        const auto keyOf = [](const Packet& packet) {
            return std::tuple(packet.client, packet.direction, packet.sequence, packet.bytes);
        };
        std::set<decltype(keyOf(Packet()))> own;
        const auto arrived = match_.block<Packet>(own_.id, middle);
        std::ranges::transform(arrived->records, std::inserter(own, own.end()), keyOf);
        std::size_t equal = 0;
        forEachNear(clock, own_.slices[middle], [&](const Side& side, std::size_t slice) {
            const auto sent = match_.block<Packet>(side.id, slice);
            for (const Packet& packet : sent->records) {
                equal += packet.sequence ? own.erase(keyOf(packet)) : 0;
            }
        });
        return equal;
    }

    /// Each round that has the packets or ticks of one of the client's slices proposes a clock.
    [[nodiscard]] std::vector<ClockMap> proposals() const {
        std::vector<ClockMap> clocks;
        const auto propose = [&](const SliceSummary& own, SliceSpan round, auto shares) {
            const Side& side = match_.sides[round.side.value];
            const auto slices = std::span(side.slices).first(round.end).subspan(round.first);
            const auto found = std::ranges::find_if(slices, shares);
            if (found == slices.end()) {
                return false;
            }
            const MatchTime time = side.clock.toMatch(found->end);
            if (std::ranges::none_of(clocks, [&](const ClockMap& known) {
                    return std::chrono::abs(known.toMatch(own.start) - time) < kRoughError / 2;
                })) {
                clocks.push_back({.sideAnchor = own.start, .matchAnchor = time});
            }
            return true;
        };
        for (const std::size_t at : spreadOver(scored_, kProposingSlices)) {
            const SliceSummary& own = own_.slices[at];
            for (const SliceSpan round : rounds_) {
                if (!propose(own, round, [&](const SliceSummary& other) {
                        return sharePackets(own, other, own_.info.client);
                    })) {
                    propose(own, round,
                            [&](const SliceSummary& other) { return shareTicks(own, other); });
                }
            }
        }
        return clocks;
    }

    [[nodiscard]] std::optional<ClockMap> roughClock() const {
        std::map<int, std::vector<ClockMap>> byAgreement;
        for (const ClockMap& clock : proposals()) {
            byAgreement[agreementOf(clock)].push_back(clock);
        }
        if (byAgreement.empty()) {
            return std::nullopt;
        }
        const ClockMap wall = byWallClock();
        return std::ranges::max(byAgreement.rbegin()->second, {}, [&](const ClockMap& clock) {
            return std::pair(packetsOfEqualSize(clock),
                             -std::chrono::abs(wall.toMatch(clock.sideAnchor) - clock.matchAnchor));
        });
    }

    /// The client's slices that are surely of one round.
    [[nodiscard]] SliceSpan ownSlicesIn(SliceSpan round, const ClockMap& rough) const {
        const Side& side = match_.sides[round.side.value];
        const Range<Time> time{rough.toSide(side.clock.toMatch(side.slices[round.first].start)),
                               rough.toSide(side.clock.toMatch(side.slices[round.end - 1].end))};
        const auto sliceAt = [&](Time moment) {
            return static_cast<std::size_t>(
                std::ranges::lower_bound(own_.slices, moment, {}, &SliceSummary::end) -
                own_.slices.begin());
        };
        // The client's own restarts are exact. Elsewhere, keep clear of the round's ends.
        const Micros margin = std::min(kRoughError, (time.last - time.first) / 3);
        SliceSpan span{own_.id, sliceAt(time.first + margin),
                       std::min(sliceAt(time.last - margin) + 1, own_.slices.size())};
        if (span.first >= span.end || own_.slices[span.first].start > time.last) {
            return {own_.id};
        }
        const std::size_t middle = (span.first + span.end) / 2;
        for (const SideRound& own : match_.indices[own_.id.value].ownRounds) {
            if (const std::size_t cut = sliceFrom(own_, own.order); own.restarts) {
                span.first = cut <= middle ? std::max(span.first, cut) : span.first;
                span.end = cut > middle ? std::min(span.end, cut) : span.end;
            }
        }
        return span;
    }

    const MatchParts& match_;
    const Side& own_;
    std::vector<SideId> references_;
    std::vector<SliceSpan> rounds_;
    std::vector<std::size_t> scored_; ///< Some of the client's slices.
};

} // namespace

ClockMap estimateClockOverRounds(const MatchParts& match, SideId side, SideId reference) {
    const auto restarts = [&](SideId id) {
        return std::ranges::any_of(match.indices[id.value].ownRounds, &SideRound::restarts);
    };
    if (match.servers.size() < 2 && match.indices[reference.value].ownRounds.size() < 2 &&
        !restarts(side)) {
        return estimateClock(match, side, reference);
    }
    const RoundClocks clocks(match, side, match.server ? match.servers : std::vector{reference});
    std::vector<RoundClocks::Estimate> estimates = clocks.estimates();
    const auto basisOf = [](const RoundClocks::Estimate& each) { return each.clock.basis; };
    const ClockBasis best = estimates.empty() ? ClockBasis::WallClock
                                              : basisOf(std::ranges::min(estimates, {}, basisOf));
    if (best == ClockBasis::WallClock) {
        return clocks.byWallClock();
    }
    std::erase_if(estimates, [&](const auto& each) { return basisOf(each) != best; });
    if (estimates.size() == 1) {
        return estimates.front().clock;
    }
    // Each estimate stands for the promptest messages of its round.
    std::vector<ClockSample> samples;
    for (const auto& [against, time, clock] : estimates) {
        const Micros quarter = (time.last - time.first) / 4;
        const Micros delay = clock.leastDelay.value_or(Micros(0));
        for (const Time moment : {time.first + quarter, time.last - quarter}) {
            samples.push_back({Direction::Down, moment, clock.toMatch(moment) - delay});
            if (best == ClockBasis::BothWays) {
                samples.push_back({Direction::Up, moment, clock.toMatch(moment) + delay});
            }
        }
    }
    ClockMap joined = fitClock(samples);
    for (const RoundClocks::Estimate& each : estimates) {
        joined.uncertainty = std::max(joined.uncertainty, each.clock.uncertainty);
    }
    return joined;
}

void placeByClients(MatchParts& match, SideId before, SideId server) {
    for (const Side& side : match.sides) {
        if (side.info.role != SideRole::Client) {
            continue;
        }
        const auto estimates = RoundClocks(match, side.id, {before, server}).estimates();
        const auto earlier =
            std::ranges::adjacent_find(estimates, [](const auto& a, const auto& b) {
                return a.against != b.against && a.clock.basis == b.clock.basis &&
                       a.clock.basis != ClockBasis::WallClock;
            });
        if (earlier != estimates.end()) {
            const RoundClocks::Estimate& later = earlier[1];
            ClockMap clock = match.sides[server.value].clock;
            clock.matchAnchor +=
                earlier->clock.toMatch(later.time.first) - later.clock.toMatch(later.time.first);
            clock.basis = later.clock.basis;
            clock.uncertainty = later.clock.uncertainty;
            clock.leastDelay = later.clock.leastDelay;
            match.placeOnTimeline(server, clock);
            return;
        }
    }
}

} // namespace syncscope::recorder
