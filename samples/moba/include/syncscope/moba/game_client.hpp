#pragma once

#include <syncscope/moba/input_sampler.hpp>
#include <syncscope/moba/network.hpp>
#include <syncscope/netcore/sim/clock.hpp>
#include <syncscope/netcore/sim/link.hpp>

namespace syncscope::moba {

struct GameClientSetup {
    netcore::ClientSetup client;
    netcore::DuplexModel link;
    std::uint64_t seed = 1; ///< Of the link, and of the moment of the first frame.
    double frameRate = 60;
    netcore::SimClock clock;
};

/// A player at a client, which reaches its socket through a link model:
///
///     Player <-> Client <-> Link up, Link down <-> socket
class GameClient {
public:
    /// The tap may be null.
    GameClient(Network& network, GameClientSetup setup, std::unique_ptr<Player> player, Tap* tap);

    /// Moves the datagrams that are due, and plays a frame if one is.
    void pump();
    /// When it next has work, in the network's time.
    [[nodiscard]] Micros nextWake() const;

    /// Plays no more frames; datagrams still move.
    void stop() { nextFrame_ = Micros::max(); }
    void leave();
    /// Whether it has been disconnected for good.
    [[nodiscard]] bool hasLeft() const {
        return client_.state() == netcore::ClientState::Disconnected;
    }

    [[nodiscard]] ClientId id() const { return id_; }
    [[nodiscard]] Time now() const { return clock_.read(network_.now()); }
    netcore::Client& client() { return client_; }

    std::function<void(const netcore::ClientNews&)> onNews;

private:
    void playFrame(Micros trueTime);
    void flush(Micros trueTime);

    Network& network_;
    ClientId id_;
    netcore::Address server_;
    netcore::SocketId socket_;
    netcore::SimClock clock_;
    netcore::Random random_;
    netcore::Link up_;
    netcore::Link down_;
    netcore::Client client_;
    std::unique_ptr<Player> player_;
    Micros framePeriod_;
    Micros nextFrame_;
};

} // namespace syncscope::moba
