#include "import/capture/peer_traffic.hpp"

#include "analysis/progress_steps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <set>

namespace syncscope::recorder {
namespace {

/// A peer that is silent for this long has left, so that the silence is not taken for a low rate.
constexpr Micros kUdpTimeout = std::chrono::seconds(30);
/// A TCP connection may idle between keep-alives, which WebSocket servers send up to a minute
/// apart.
constexpr Micros kTcpTimeout = std::chrono::seconds(120);
constexpr std::size_t kMaxClients = 10'000;
constexpr std::size_t kMaxVisits = 1'000'000;

// Server browsers, health checks and scans are told from players by contrast with the busiest
// peer, so that a slow game keeps its players.
constexpr Micros kShortestPlay = std::chrono::seconds(3);
constexpr Micros kLongestGlance = std::chrono::seconds(1);
constexpr double kPlayersPacketRate = 5; ///< A second, both ways. Any peer this busy is a player.
constexpr double kPlayersShareOfBusiest = 0.2;

[[noreturn]] void failSpool() {
    throw Error(fmt::format("cannot use a temporary file: {}", std::strerror(errno)));
}

} // namespace

PeerTraffic::PeerTraffic() : spool_(std::tmpfile()) {
    if (!spool_) {
        failSpool();
    }
}

void PeerTraffic::add(const IpPacket& packet, const Endpoint& peer, bool isDown, Time time) {
    const auto [place, isNew] = open_.try_emplace(peer);
    const auto hasEnded = [&](const Visit& visit) {
        const Micros timeout = packet.isTcp ? kTcpTimeout : kUdpTimeout;
        return time > visit.last + timeout || time < visit.first - timeout ||
               (packet.opens && visit.isClosed);
    };
    if (isNew || hasEnded(visits_[place->second])) {
        if (visits_.size() == kMaxVisits) {
            throw Error(fmt::format(
                "it starts one more connection than the limit of {}; filter the capture",
                kMaxVisits));
        }
        place->second = visits_.size();
        visits_.push_back({peer, time, time});
    }
    Visit& visit = visits_[place->second];
    visit.first = std::min(visit.first, time);
    visit.last = std::max(visit.last, time);
    ++visit.packets;
    visit.bytes += packet.bytes;
    visit.isClosed = visit.isClosed || packet.closes;
    const SpooledPacket spooled{time, static_cast<std::uint32_t>(place->second), packet.bytes,
                                packet.headerBytes, isDown ? 1U : 0U};
    if (std::fwrite(&spooled, sizeof spooled, 1, spool_.get()) != 1) {
        failSpool();
    }
    if (packets_ == 0 || time < earliest_.time) {
        earliest_ = spooled;
        earliestNumber_ = packets_;
    }
    ++packets_;
}

PeerTraffic::Tally PeerTraffic::findClients(bool everyPeer) {
    const auto lengthOf = [](const Visit& visit) { return visit.last - visit.first; };
    const auto rateOf = [&](const Visit& visit) {
        return static_cast<double>(visit.packets) / toSeconds(lengthOf(visit));
    };
    const Visit* busiest = nullptr;
    for (const Visit& visit : visits_) {
        if (lengthOf(visit) >= kShortestPlay &&
            (busiest == nullptr || visit.packets > busiest->packets)) {
            busiest = &visit;
        }
    }
    const auto plays = [&](const Visit& visit) {
        return everyPeer || busiest == nullptr ||
               (lengthOf(visit) >= kLongestGlance &&
                rateOf(visit) >=
                    std::min(kPlayersPacketRate, kPlayersShareOfBusiest * rateOf(*busiest)));
    };
    Tally tally;
    std::map<Endpoint, std::pair<ClientId, Epoch>> clients;
    std::set<Endpoint> passersBy;
    for (Visit& visit : visits_) {
        if (!plays(visit)) {
            passersBy.insert(visit.peer);
            tally.passingPackets += visit.packets;
            tally.passingBytes += visit.bytes;
            continue;
        }
        const ClientId next{static_cast<std::uint32_t>(clients.size() + 1)};
        auto& [client, epoch] = clients.try_emplace(visit.peer, next, Epoch()).first->second;
        if (clients.size() > kMaxClients) {
            throw Error(fmt::format("it has more clients than the limit of {}; filter the capture",
                                    kMaxClients));
        }
        tally.returns += epoch.value++ > 0 ? 1 : 0;
        visit.client = client;
        visit.epoch = epoch;
    }
    tally.clients = clients.size();
    tally.passersBy = passersBy.size();
    return tally;
}

void PeerTraffic::writePacket(RecordingWriter& writer, std::size_t piece,
                              const SpooledPacket& packet) {
    Visit& visit = visits_[packet.visit];
    const bool isClient = visit.client != kNoClient;
    if (isClient && visit.written == 0) {
        const std::string name = endpointText(visit.peer);
        writer.append(piece, Connection{.time = visit.first,
                                        .client = visit.client,
                                        .epoch = visit.epoch,
                                        .playerName = name,
                                        .address = name});
    }
    const std::array costs{
        Cost{.part = Part::IpUdp, .bits = 8.0F * static_cast<float>(packet.headerBytes)}};
    writer.append(piece, Packet{.time = packet.time,
                                .client = visit.client,
                                .epoch = visit.epoch,
                                .direction = packet.isDown != 0 ? Direction::Down : Direction::Up,
                                .bytes = packet.bytes,
                                .fate = packet.isDown != 0 ? Fate::Sent : Fate::Accepted,
                                .costs = costs});
    if (++visit.written == visit.packets && isClient) {
        writer.append(piece, Connection{visit.last, visit.client, visit.epoch,
                                        ConnectionChange::Disconnected});
    }
}

void PeerTraffic::write(RecordingWriter& writer, std::size_t piece, const Progress& progress) {
    if (std::fflush(spool_.get()) != 0 || std::fseek(spool_.get(), 0, SEEK_SET) != 0) {
        failSpool();
    }
    // A side covers the time from its first record on, and a capture may be out of order.
    writePacket(writer, piece, earliest_);
    for (std::uint64_t number = 0; number < packets_; ++number) {
        SpooledPacket packet;
        if (std::fread(&packet, sizeof packet, 1, spool_.get()) != 1) {
            failSpool();
        }
        if (number % 1024 == 0) {
            advance(progress, number, packets_);
        }
        if (number != earliestNumber_) {
            writePacket(writer, piece, packet);
        }
    }
}

} // namespace syncscope::recorder
