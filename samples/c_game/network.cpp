#include "network.h"

#include <syncscope/netcore/sim/clock.hpp>
#include <syncscope/netcore/sim/link.hpp>
#include <syncscope/samples/links.hpp>

#include <cstdio>
#include <cstring>
#include <map>

using syncscope::Micros;

struct Network {
    static std::size_t linkIndex(int player, std::uint32_t direction) {
        return 2 * static_cast<std::size_t>(player) + direction;
    }

    void send(std::size_t link, const Stream& datagram) {
        links[link].send(now, std::as_bytes(std::span(datagram.bytes, datagram.size)));
    }

    Micros now{};
    std::vector<syncscope::netcore::Link> links;
    std::vector<syncscope::netcore::SimClock> clocks; ///< The server's, and then each player's.
    std::multimap<Micros, std::pair<std::size_t, Stream>> held;
};

Network* network_open(const char* const* links, size_t link_count, int players, uint64_t seed,
                      char* error, size_t error_size) {
    using namespace syncscope;
    try {
        const std::vector<std::string> names(links, links + link_count);
        netcore::Random random(seed);
        auto network = std::make_unique<Network>();
        network->clocks.push_back(netcore::SimClock::random(random));
        for (const auto& model : samples::dealLinks(names, static_cast<std::size_t>(players))) {
            network->links.emplace_back(model.down, random.next());
            network->links.emplace_back(model.up, random.next());
            network->clocks.push_back(netcore::SimClock::random(random));
        }
        return network.release();
    } catch (const std::exception& failure) {
        std::snprintf(error, error_size, "%s", failure.what());
        return nullptr;
    }
}

void network_close(Network* network) {
    delete network;
}

void network_advance(Network* network, int64_t true_us) {
    network->now = Micros(true_us);
    auto& held = network->held;
    while (!held.empty() && held.begin()->first <= network->now) {
        network->send(held.begin()->second.first, held.begin()->second.second);
        held.erase(held.begin());
    }
}

int64_t network_clock(const Network* network, int player) {
    return network->clocks[player + 1].read(network->now).time_since_epoch().count();
}

void network_send(Network* network, int player, uint32_t direction, const Stream* datagram,
                  int64_t hold_us) {
    const std::size_t link = Network::linkIndex(player, direction);
    if (hold_us > 0) {
        network->held.emplace(network->now + Micros(hold_us), std::pair(link, *datagram));
    } else {
        network->send(link, *datagram);
    }
}

bool network_receive(Network* network, int player, uint32_t direction, Stream* datagram) {
    const auto delivery =
        network->links[Network::linkIndex(player, direction)].receive(network->now);
    if (delivery) {
        datagram->reading = true;
        datagram->at = 0;
        datagram->size = delivery->bytes.size();
        std::memcpy(datagram->bytes, delivery->bytes.data(), datagram->size);
    }
    return delivery.has_value();
}

int64_t network_next(const Network* network, int player, uint32_t direction) {
    return network->links[Network::linkIndex(player, direction)]
        .nextArrival()
        .value_or(Micros::max())
        .count();
}
