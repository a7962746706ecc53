#pragma once

#include "recorder/styles/bot.hpp"
#include "recorder/styles/display.hpp"
#include "recorder/styles/network.hpp"
#include "recorder/styles/shots.hpp"

#include <deque>

namespace syncscope::styles {

/// One connection of a player. Each frame reads the network, makes and sends inputs, and draws.
class Client {
public:
    /// It connects at the true time `now`, to predict from `firstTick`.
    Client(const Setup& setup, FaultInjector& injector, Side& side, Route& route,
           std::size_t player, std::uint64_t seed, Micros now, Tick firstTick);
    Client(const Client&) = delete;
    Client& operator=(const Client&) = delete;

    /// In true time.
    [[nodiscard]] Micros nextFrame() const { return nextFrame_; }
    void runFrame(Micros now);
    void disconnect(Micros now);

private:
    struct Unacked {
        Input input;
        std::optional<Time> firstSent;
    };

    void receive(const SnapshotMessage& message, Time arrival);
    World decode(const SnapshotMessage& message);
    /// What a screen without interpolation moves towards.
    const World& easingTarget();
    void measureClock(const SnapshotMessage& message, Time arrival);
    /// The tick of a snapshot that would arrive now.
    [[nodiscard]] double arrivingTick() const;

    void makeTickInputs(Display::Timing& timing);
    void makeFreeInputs(Display::Timing& timing);
    void makeInput(double tick, Micros duration);
    void send(Micros now);

    const Setup& setup_;
    const Netcode& net_;
    FaultInjector& injector_;
    Side& side_;
    Route& route_;
    std::size_t player_;
    netcore::Random random_;
    Bot bot_;
    Predictor predictor_;
    Display display_;
    Shooter shooter_;
    Micros nextFrame_;
    Time lastFrame_;

    ReceiveWindow window_;
    PacketSeq nextPacket_;
    Time lastSent_;
    std::map<Tick, World> views_;
    std::optional<World> latest_; ///< The view applied last.
    std::optional<World> beforeLatest_;
    World easedTo_;
    std::array<Tick, kBeacons> beaconsHeard_;
    Micros pause_{}; ///< That a fault leaves out of the input clock.

    // Running means, in seconds.
    std::optional<double> clockOffset_; ///< A snapshot's time, less that of its arrival.
    std::optional<double> roundTrip_;
    double jitter_ = 0.005;

    std::optional<double> inputClock_; ///< In ticks, where inputs are locked to them.
    std::int64_t lastInputTick_ = 0;
    double secondsOwed_ = 0; ///< Otherwise, the time that no input covers yet.
    Micros timeCovered_{};
    IntentSeq lastNumber_;
    Controls lastControls_;
    std::deque<Unacked> unacked_;
};

} // namespace syncscope::styles
