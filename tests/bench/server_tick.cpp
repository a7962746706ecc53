// The whole server, from datagrams in to datagrams out, as clients and entities multiply.

#include "allocations.hpp"
#include "bench.hpp"

#include "netcore/rig/tanks.hpp"

#include <syncscope/netcore/client.hpp>
#include <syncscope/netcore/server.hpp>
#include <syncscope/netcore/sim/link.hpp>

#include <fmt/format.h>

#include <deque>

namespace syncscope::bench {
namespace {

using namespace netcore;

struct Guest {
    Guest(const rig::Tanks& game, const Key& key, std::uint32_t number)
        : client(game, {makeToken(key, {.matchId = "bench", .client = {number}})}),
          up({.loss = 0.005}, number), down({.loss = 0.005}, ~number) {}

    Client client;
    Link up;
    Link down;
};

/// Tanks of which every client sees all. Half of them move, and there is an event in each tick.
class CrowdedMatch {
public:
    CrowdedMatch(std::uint32_t clients, std::size_t entities) : tanks_(entities) {
        for (std::uint32_t number = 0; number < clients; ++number) {
            guests_.emplace_back(game_, key_, number);
            server_.control({number}, {number});
        }
    }

    void tick() {
        const Time now = server_.nextTickTime();
        const Micros elapsed = now.time_since_epoch();
        for (std::size_t number = 0; number < guests_.size(); ++number) {
            play(guests_[number], now);
            const Address from = Address::loopback(static_cast<std::uint16_t>(number));
            while (const auto delivery = guests_[number].up.receive(elapsed)) {
                measure([&] { server_.receive(now, {from, delivery->bytes}); });
            }
        }
        for (std::size_t id = guests_.size(); id < tanks_.size(); id += 2) {
            tanks_[id].x += random_.between(-0.5, 0.5);
        }
        measure([&] { serve(now); });
        while (const auto datagram = server_.nextDatagram()) {
            guests_[datagram->peer.port].down.send(elapsed, datagram->bytes);
        }
    }

    double cpuSeconds = 0;
    std::uint64_t allocations = 0;

private:
    template <class Work>
    void measure(Work work) {
        const std::uint64_t allocationsBefore = allocationsOnThisThread();
        const double start = threadCpuSeconds();
        work();
        cpuSeconds += threadCpuSeconds() - start;
        allocations += allocationsOnThisThread() - allocationsBefore;
    }

    void play(Guest& guest, Time now) {
        while (const auto delivery = guest.down.receive(now.time_since_epoch())) {
            guest.client.receive(now, {{}, delivery->bytes});
        }
        if (random_.chance(0.05)) {
            const int direction = static_cast<int>(random_.below(3)) - 1;
            guest.client.act(now, game_.drive, {.dx = direction, .trick = rig::Trick::Fire});
        }
        guest.client.update(now);
        guest.client.frame(now);
        while (const auto datagram = guest.client.nextDatagram()) {
            guest.up.send(now.time_since_epoch(), datagram->bytes);
        }
    }

    void serve(Time now) {
        for (const TakenIntent& intent : server_.beginTick(now)) {
            if (intent.action) {
                server_.judge(server_.rewind(*intent.action), {0}, false);
                server_.refuse(*intent.action, "the target is out of range");
            }
            server_.step(intent, game_.tank, tanks_[intent.entity.value]);
        }
        server_.emitEvent(game_.hit, {{1}, 5});
        for (std::size_t id = 0; id < tanks_.size(); ++id) {
            server_.publish(game_.tank, {id}, tanks_[id]);
        }
        server_.endTick(now);
    }

    const rig::Tanks game_;
    const Key key_ = randomKey();
    Server server_{game_, {.matchId = "bench", .key = key_}, Time{}};
    std::deque<Guest> guests_;
    std::vector<rig::Tank> tanks_;
    Random random_{1};
};

bool runServerTick(const Arguments& /*arguments*/) {
    fmt::print("clients  entities  ms a tick  ns a client and entity  allocations a tick\n");
    for (const std::uint32_t clients : {10, 64}) {
        for (const std::size_t entities : {100, 1500}) {
            const int ticks = entities == 100 ? 300 : 20;
            // As many ticks again come first, with time to connect, and are not measured.
            CrowdedMatch match(clients, entities);
            for (int tick = -ticks - 30; tick < ticks; ++tick) {
                if (tick == 0) {
                    match.cpuSeconds = 0;
                    match.allocations = 0;
                }
                match.tick();
            }
            const double seconds = match.cpuSeconds / ticks;
            fmt::print("{:7}  {:8}  {:9.3f}  {:22.0f}  {:18.3f}\n", clients, entities,
                       seconds * 1e3, seconds * 1e9 / static_cast<double>(clients * entities),
                       static_cast<double>(match.allocations) / ticks);
            std::fflush(stdout);
        }
    }
    return true;
}

} // namespace
} // namespace syncscope::bench

SYNCSCOPE_BENCHMARK(server_tick, "the server's CPU time and allocations, by clients and entities",
                    "", syncscope::bench::InAll::Yes, syncscope::bench::runServerTick)
