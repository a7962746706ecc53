#include "read/ticks/tick_placement.hpp"

#include "read/ticks/only_predicts.hpp"
#include "read/ticks/tick_adapters.hpp"
#include "read/ticks/tick_check.hpp"
#include "read/ticks/tick_members.hpp"

#include <syncscope/schema/error.hpp>

#include <bit>
#include <utility>

namespace syncscope::recorder {
namespace {

/// Two clocks drift apart by less than this, as a share.
constexpr double kUsualDrift = 1e-4;
/// A new plan whose lag lies this near the old one's keeps what is placed already.
constexpr Micros kSameLag = std::chrono::milliseconds(100);
constexpr std::size_t kMostClockSamples = 64;

/// What a refresh of a live match takes over for a client.
struct ClientTickMemo {
    std::size_t plannedAt = 0; ///< How many slices the client and the server had.
    std::uint64_t sides = 0;   ///< Which those were, and whether they had ended.
    std::shared_ptr<const PlacedClient> placed{}; ///< Null if its ticks stay as recorded.
    TickCheck check{};
};

struct PlacingJob {
    const Side* side = nullptr;
    ClientTickMemo memo{};
    bool replanned = false;
    std::shared_ptr<PlacedClient> placed{};
};

/// A side of packets alone has nothing to place.
bool isClientWithTicks(const Side& side) {
    return side.info.role == SideRole::Client &&
           std::ranges::any_of(side.slices, [](const SliceSummary& slice) {
               return slice.leastTick || !slice.ticks.empty() || slice.count(RecordKind::Frame) > 0;
           });
}

/// A plan stands until the match has grown by a quarter, so a live one is planned ever more seldom.
PlacingJob planJob(const MatchParts& match, const Side& client) {
    std::size_t slices = client.slices.size();
    Digest sides;
    sides.add(client.complete, stampOf(client.slices.front()) * (slices > 1 ? 1 : 0));
    for (const Side* server : serversOf(match)) {
        slices = std::min(slices, server->slices.size());
        sides.add(server->uid, server->complete, server->coverage.size());
    }
    const auto known = match.cache->recall<ClientTickMemo>(client.uid);
    PlacingJob job{&client, known ? *known : ClientTickMemo()};
    std::optional<TickPlan> plan =
        job.memo.placed ? std::optional(job.memo.placed->plan) : std::nullopt;
    job.replanned = !known || known->sides != sides.value || 4 * slices > 5 * known->plannedAt;
    if (job.replanned) {
        const std::optional<TickPlan> old = std::exchange(plan, std::nullopt);
        try {
            job.memo.check = claimsServerTicks(match, client) ? checkTicks(match, client)
                                                              : TickCheck{.countsOtherwise = true};
            if (job.memo.check.countsOtherwise) {
                plan = planTicks(match, client);
            }
        } catch (const Error&) {
            // Damage is for whoever reads those records, unless the side is of no use without them.
            if (!claimsServerTicks(match, client)) {
                throw;
            }
        }
        if (plan && old && std::chrono::abs(plan->lag - old->lag) < kSameLag) {
            plan->lag = old->lag;
        }
        job.memo.plannedAt = slices;
        job.memo.sides = sides.value;
    }
    if (plan) {
        job.placed = std::make_shared<PlacedClient>(PlacedClient{.plan = *plan});
    }
    return job;
}

/// Takes the clients through the match together, so that the server's records are decoded once.
void placeSlices(const MatchParts& match, std::vector<PlacingJob>& jobs) {
    std::multimap<MatchTime, PlacingJob*> due;
    for (PlacingJob& job : jobs) {
        due.emplace(MatchTime::min(), &job);
    }
    while (!due.empty()) {
        PlacingJob& job = *due.extract(due.begin()).mapped();
        PlacedSlices& slices = job.placed->slices;
        const std::size_t index = slices.size();
        const PlacedClient* old = job.memo.placed.get();
        slices.push_back(placeSlice(
            match, *job.side, job.placed->plan, index, index > 0 ? slices.back().get() : nullptr,
            old != nullptr && index < old->slices.size() ? old->slices[index] : nullptr));
        if (slices.size() < job.side->slices.size()) {
            due.emplace(lessLag(job.side->slices[index + 1].start, slices.back()->cursor.lag),
                        &job);
        }
    }
}

/// Set if its snapshots and its predictions all lie the same way off the server's ticks.
std::optional<std::int64_t> constantOffsetOf(const PlacedClient& client, double tickRate) {
    std::optional<TickRange> offsets;
    std::vector<std::int64_t> ofInputs;
    std::vector<double> roundTrips;
    bool locked = true;
    for (const auto& slice : client.slices) {
        if (slice->offsets) {
            widenTo(offsets, slice->offsets->first);
            widenTo(offsets, slice->offsets->last);
        }
        if (slice->inputOffset && (slice->offsets || slice->predictionCursor.locked)) {
            ofInputs.push_back(*slice->inputOffset);
            roundTrips.push_back(toSeconds(slice->cursor.lag - slice->inputLag) * tickRate);
        }
        locked = locked &&
                 (slice->unnumbered.all == 0 || slice->predictionCursor.locked || ofInputs.empty());
    }
    if (!client.plan.counts || (!offsets && ofInputs.empty())) {
        return std::nullopt;
    }
    if (!offsets) {
        const auto [least, most] = std::ranges::minmax(ofInputs);
        return locked && least == most ? std::optional(least) : std::nullopt;
    }
    // A step counter on a steady link is constant too, but its predictions do not lead by the round
    // trip. An input that runs on arrival may run somewhat apart from the client's guess.
    const std::int64_t offset = offsets->first.value;
    const bool leads =
        ofInputs.empty() || std::abs(static_cast<double>(middleOf(ofInputs) - offset)) <=
                                std::max(1.0, middleOf(roundTrips) / 2);
    return offsets->first == offsets->last && leads ? std::optional(offset) : std::nullopt;
}

TickPlacement ratePlacement(const Side& side, const PlacedClient& client, Micros matchLength) {
    std::uint64_t byPackets = 0;
    std::uint64_t byValues = 0;
    std::array<double, 2> all{};
    std::array<double, 2> confirmed{};
    PlacedSlice::Share numbered;
    Micros doubt{};
    Micros lagSpread{};
    Micros predictionDoubt{};
    for (const auto& slice : client.slices) {
        byPackets += slice->byPackets;
        byValues += slice->byValues;
        all = {all[0] + slice->arrivals.all, all[1] + slice->unnumbered.all};
        confirmed = {confirmed[0] + slice->arrivals.confirmed,
                     confirmed[1] + slice->unnumbered.confirmed};
        numbered.all += slice->numbered.all;
        numbered.confirmed += slice->numbered.confirmed;
        doubt = std::max(doubt, slice->doubt);
        lagSpread = std::max(lagSpread, slice->lagSpread);
        predictionDoubt = std::max(predictionDoubt, slice->predictionDoubt);
    }
    const double rate = side.info.description.tickRate;
    if (numbered.confirmed > 0 && onlyPredicts(side)) {
        return {TickBasis::Packets, static_cast<double>(numbered.confirmed) / numbered.all,
                numbered.confirmed < numbered.all ? 1.0 : 0.0, client.offset};
    }
    if (byPackets + byValues == 0) {
        const double length = toSeconds(side.slices.back().end - side.slices.front().start);
        const bool lined = client.plan.byPaths;
        const double seconds = client.plan.uncertainty
                                   ? toSeconds(*client.plan.uncertainty) + kUsualDrift * length
                                   : toSeconds(matchLength);
        return {lined ? TickBasis::Values : TickBasis::Times, 0, std::ceil(seconds * rate)};
    }
    double share = 1;
    for (std::size_t at = 0; at < all.size(); ++at) {
        share = all[at] > 0 ? std::min(share, confirmed[at] / all[at]) : share;
    }
    // A snapshot that was placed by its time is off by as much as the delay varies.
    const Micros open = std::max(std::min(doubt, lagSpread), predictionDoubt);
    const bool anyOpen = doubt > Micros(0) || predictionDoubt > Micros(0);
    return {2 * static_cast<double>(byPackets) > confirmed[0] ? TickBasis::Packets
                                                              : TickBasis::Values,
            share, anyOpen && !client.offset ? std::max(1.0, std::ceil(toSeconds(open) * rate)) : 0,
            client.offset};
}

/// From what placing has joined, for a side that shares no packets with the server.
ClockMap clockOfPlaced(const Side& side, const PlacedClient& client) {
    std::vector<ClockSample> samples;
    const std::size_t stride = std::bit_ceil(1 + client.slices.size() / kMostClockSamples);
    for (std::size_t at = 0; at < client.slices.size(); at += stride) {
        std::ranges::copy(client.slices[at]->clockSamples, std::back_inserter(samples));
    }
    if (!samples.empty()) {
        return fitClock(samples);
    }
    const Time start = side.slices.front().start;
    return {.basis = client.plan.uncertainty ? ClockBasis::OneWay : ClockBasis::WallClock,
            .sideAnchor = start,
            .matchAnchor = lessLag(start, client.plan.lag)};
}

/// Without a server, a client that has no ticks gets those of the match's clock.
std::vector<SideId> placeWithoutServer(MatchParts& match, SideId reference) {
    std::vector<SideId> placed;
    for (Side& side : match.sides) {
        if (!isClientWithTicks(side)) {
            continue;
        }
        const double rate = side.info.description.tickRate;
        const Time start = side.slices.front().start;
        const double length = toSeconds(side.slices.back().end - start);
        if (side.info.tickSource == TickSource::Own) {
            side.tickPlacement = {.confirmed = 0, .uncertaintyTicks = std::ceil(length * rate)};
        } else if (side.info.tickSource == TickSource::None) {
            const MatchTime moment = side.clock.toMatch(start);
            const bool ticked = match.sides[reference.value].info.tickSource != TickSource::None;
            match.adapt(side.id, ticksByTime(start,
                                             ticked ? match.tickTimes.tickAt(moment)
                                                    : toSeconds(moment.time_since_epoch()) * rate,
                                             rate));
            match.placeOnTimeline(side.id, side.clock);
            side.tickPlacement = {TickBasis::Times, 0, std::ceil(length * rate)};
            placed.push_back(side.id);
        }
    }
    return placed;
}

} // namespace

std::vector<SideId> placeClientTicks(MatchParts& match, SideId reference) {
    const std::vector<const Side*> servers = serversOf(match);
    if (servers.empty()) {
        return placeWithoutServer(match, reference);
    }
    std::vector<PlacingJob> jobs;
    for (Side& side : match.sides) {
        if (!isClientWithTicks(side)) {
            continue;
        }
        PlacingJob job = planJob(match, side);
        if (job.placed) {
            jobs.push_back(std::move(job));
            continue;
        }
        if (const auto offset = job.memo.check.offset) {
            side.tickPlacement = {TickBasis::Recorded, 0, std::abs(static_cast<double>(*offset)),
                                  offset};
        }
        job.memo.placed.reset();
        match.cache->remember(side.uid, std::make_shared<const ClientTickMemo>(job.memo));
    }
    placeSlices(match, jobs);

    const Micros length = servers.back()->clock.toMatch(servers.back()->slices.back().end) -
                          servers.front()->clock.toMatch(servers.front()->slices.front().start);
    std::vector<SideId> placed;
    std::vector<EchoSource> echoes;
    for (PlacingJob& job : jobs) {
        Side& side = match.sides[job.side->id.value];
        PlacedClient& client = *job.placed;
        client.offset = constantOffsetOf(client, side.info.description.tickRate);
        client.renderTicks = job.replanned
                                 ? findRenderTicks(match, side, client).value_or(RenderTicks::None)
                                 : job.memo.placed->renderTicks;
        job.memo.placed = job.placed;
        match.cache->remember(side.uid, std::make_shared<const ClientTickMemo>(job.memo));

        side.tickPlacement = ratePlacement(side, client, length);
        const ClockMap clock =
            sharesPackets(match, side) ? side.clock : clockOfPlaced(side, client);
        match.adapt(side.id, placedTicks(job.placed, side.info.description.tickRate));
        match.placeOnTimeline(side.id, clock);
        placed.push_back(side.id);
        if (client.plan.echoed != EchoedTicks()) {
            echoes.push_back({side.info.client, job.placed, clock});
        }
    }
    for (const Side* server : echoes.empty() ? std::vector<const Side*>() : servers) {
        match.adapt(server->id, echoedTicks(*server, echoes));
        match.placeOnTimeline(server->id, server->clock);
    }
    return placed;
}

} // namespace syncscope::recorder
