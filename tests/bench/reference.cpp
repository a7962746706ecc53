// The reference match: how busy it is, what it sends, and how fast it runs.

#include "bench/allocations.hpp"
#include "bench/moba_match.hpp"

#include <syncscope/recorder/analysis/bandwidth.hpp>
#include <syncscope/recorder/analysis/measures.hpp>

#include <fmt/format.h>

#include <utility>

namespace syncscope::bench {
namespace {

using recorder::kAllTime;
using recorder::Match;

/// Entities with a position and some health; the dead and the score do not count.
template <class Batch, class Visit>
void forEachLiving(const Match& match, const Batch& batch, Visit visit) {
    match.rows().forEach(batch, [&](EntityView entity) {
        const bool removed = (entity.row->flags & EntityRow::kRemoved) != 0;
        if (!removed && match.rows().number(entity.row->kind, entity.values, Role::Health) > 0) {
            visit(entity.row->id, *match.rows().position(entity));
        }
    });
}

void printEntityCounts(const Match& match) {
    double ticks = 0;
    double alive = 0;
    double moving = 0;
    std::unordered_map<EntityId, Position> places;
    match.forEach<ServerState>(*match.server(), kAllTime, [&](const ServerState& state) {
        ++ticks;
        forEachLiving(match, state, [&](EntityId id, Position position) {
            ++alive;
            Position& place = places.try_emplace(id, position).first->second;
            moving += std::exchange(place, position) != position ? 1 : 0;
        });
    });
    std::vector<double> seenByClient;
    for (const recorder::ClientInfo& client : match.clients()) {
        double views = 0;
        double seen = 0;
        match.forEach<ReceivedState>(client.sides.at(0), kAllTime, [&](const ReceivedState& view) {
            ++views;
            forEachLiving(match, view, [&](EntityId, Position) { ++seen; });
        });
        seenByClient.push_back(seen / views);
    }
    fmt::print("entities alive          {:8.1f}        at least 100\n"
               "moving in a tick        {:8.1f}        at least 40\n"
               "seen by a client        {:8.1f}        at least 40; the least of any is {:.1f}\n",
               alive / ticks, moving / ticks, mean(seenByClient), quantile(seenByClient, 0));
}

struct ClientRate {
    double mean = 0; ///< kB/s, over the clients.
    double worstP99 = 0;
};

ClientRate clientRateOf(const recorder::Bandwidth& bandwidth, Direction direction) {
    std::vector<double> means;
    double worstP99 = 0;
    for (const recorder::Flow& flow : bandwidth.flows) {
        const auto rate = statisticsOf(flow).rate;
        if (flow.direction == direction && rate) {
            means.push_back(rate->mean / 1000);
            worstP99 = std::max(worstP99, rate->p99 / 1000);
        }
    }
    return {mean(means), worstP99};
}

void printClientRates(const Match& match) {
    const recorder::Bandwidth bandwidth = measureBandwidth(match);
    const ClientRate down = clientRateOf(bandwidth, Direction::Down);
    fmt::print("down, mean              {:8.2f} kB/s   at most 2.5\n"
               "down, worst p99         {:8.2f} kB/s   at most 4\n"
               "up, mean                {:8.2f} kB/s   at most 1.3\n",
               down.mean, down.worstP99, clientRateOf(bandwidth, Direction::Up).mean);
}

void printViewDelay(const Match& match) {
    std::vector<double> delays;
    for (const recorder::ClientInfo& client : match.clients()) {
        for (const auto& each :
             measured(match, client.id, recorder::Measure::ViewDelay, match.range())) {
            delays.push_back(each.value);
        }
    }
    fmt::print("view delay, mean        {:8.1f} ms\n", mean(delays));
}

/// Receiving, taking intents, publishing, encoding and sealing, in this thread's CPU time. The
/// game's own calls to step and emit count as the game's.
void printTickCost(const moba::MatchOptions& options) {
    using Work = moba::GameServer::Work;
    std::vector<double> netcoreMs{0};
    std::vector<double> gameMs;
    Work doing = Work::Idle;
    double since = 0;
    bool tickPlayed = false;
    std::uint64_t allocations = 0;
    std::uint64_t allocationsBefore = 0;
    const auto loop = moba::setUpMatch(options);
    loop->gameServer().onWork = [&](Work next) {
        const double spentMs = 1000 * (threadCpuSeconds() - since);
        if (doing == Work::Netcore) {
            netcoreMs.back() += spentMs;
            allocations += allocationsOnThisThread() - allocationsBefore;
        } else if (doing == Work::Game) {
            gameMs.push_back(spentMs);
            tickPlayed = true;
        }
        if (next == Work::Idle && std::exchange(tickPlayed, false)) {
            netcoreMs.push_back(0);
        }
        doing = next;
        allocationsBefore = allocationsOnThisThread();
        since = threadCpuSeconds();
    };
    loop->run(fromSeconds(options.seconds / 2));
    const std::size_t warmTicks = gameMs.size();
    allocations = 0;
    loop->run(fromSeconds(options.seconds / 2));
    netcoreMs.pop_back();
    fmt::print("netcore in a tick, mean {:8.3f} ms     at most 0.25 (CPU time, not recording)\n"
               "netcore in a tick, p99  {:8.3f} ms     at most 0.5\n"
               "the game's rules, mean  {:8.3f} ms\n"
               "netcore's allocations   {:8}        none, in the last {} ticks\n",
               mean(netcoreMs), quantile(netcoreMs, 0.99), mean(gameMs), allocations,
               gameMs.size() - warmTicks);
}

bool runReference(const Arguments& arguments) {
    const moba::MatchOptions options = matchOptionsOf(arguments, 300);
    fmt::print("{} s, {} bots on {}\n", options.seconds, options.world.players, options.links[0]);
    const double wall = wallSeconds();
    const double thread = threadCpuSeconds();
    const double process = processCpuSeconds();
    const std::filesystem::path file = recordMatch(options);
    fmt::print("speed, all recorded     {:8.1f} x      at least 40; by CPU time, {:.1f} x on the "
               "game's thread and {:.1f} x on all\n",
               options.seconds / (wallSeconds() - wall),
               options.seconds / (threadCpuSeconds() - thread),
               options.seconds / (processCpuSeconds() - process));
    fmt::print("recording               {:8.2f} MB/min at most 7\n",
               static_cast<double>(file_size(file)) / 1e6 / (options.seconds / 60));
    const Match match = Match::open(file);
    printEntityCounts(match);
    printClientRates(match);
    printViewDelay(match);
    printTickCost(options);
    return match.complete() && match.droppedRecords() == 0;
}

bool runLadder(const Arguments& arguments) {
    using netcore::Savings;
    constexpr std::pair<const char*, bool Savings::*> kRungs[] = {
        {"+ quantising", &Savings::quantising},
        {"+ deltas", &Savings::deltas},
        {"+ interest", &Savings::interest},
        {"+ event merging", &Savings::eventMerging},
        {"+ entropy coding", &Savings::entropyCoding},
    };
    moba::MatchOptions options = matchOptionsOf(arguments, 60);
    // No rung may look small for having been cut off by the budget.
    options.server.snapshotBudgetBytes = 30'000;
    const auto measure = [&options](const char* name) {
        const auto bandwidth = measureBandwidth(Match::open(recordMatch(options)));
        const ClientRate down = clientRateOf(bandwidth, Direction::Down);
        fmt::print("{:<26}{:>10.2f}{:>11.2f}{:>9.2f}\n", name, down.mean, down.worstP99,
                   clientRateOf(bandwidth, Direction::Up).mean);
    };
    fmt::print("{:<26}{:>10}{:>11}{:>9}\n", "kB/s for a client", "down mean", "worst p99",
               "up mean");
    Savings& savings = options.server.session.savings;
    for (const auto& rung : kRungs) {
        savings.*rung.second = false;
    }
    measure("all entities, full floats");
    for (const auto& [name, saving] : kRungs) {
        savings.*saving = true;
        measure(name);
    }
    return true;
}

} // namespace

SYNCSCOPE_BENCHMARK(reference, "the reference match: entities, bandwidth, tick cost and speed",
                    kMatchUsage, InAll::Yes, runReference)
SYNCSCOPE_BENCHMARK(ladder, "bandwidth as each saving is switched on", kMatchUsage, InAll::Yes,
                    runLadder)

} // namespace syncscope::bench
