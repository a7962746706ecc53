#pragma once

#include "recorder/styles/network.hpp"
#include "recorder/styles/shots.hpp"
#include "recorder/styles/snapshot_encoder.hpp"

#include <set>

namespace syncscope::styles {

class Server {
public:
    Server(const Setup& setup, FaultInjector& injector, Side side, std::span<Route> routes,
           std::uint64_t seed);
    Server(const Server&) = delete;
    Server& operator=(const Server&) = delete;

    // The handshake is not played. A player's skiff stands still while the player is away.
    void disconnect(Micros now, std::size_t player);
    void reconnect(Micros now, std::size_t player);

    /// The true time at which `wake` next has work.
    [[nodiscard]] Micros nextWake() const;
    void wake(Micros now);

    [[nodiscard]] Tick lastTick() const { return tick_ - 1; }

private:
    struct Arrived {
        Input input;
        Time time;
    };

    struct Peer {
        SnapshotEncoder encoder;
        PacketSeq nextPacket;
        ReceiveWindow window;
        std::optional<Micros> echoOffset; ///< The newest `sentAt`, less when it arrived.
        std::set<IntentSeq> received;
        std::map<IntentSeq, Arrived> queue;
        std::optional<IntentSeq> lastRun;         ///< Or used up by a stand-in.
        std::optional<std::int64_t> numberToTick; ///< Where inputs are locked to ticks.
        std::optional<Input> lastOwn;
        Controls lastControls;
        Impulse knocks;
        std::optional<IntentSeq> ignoredUpTo; ///< By a fault.
        std::optional<IntentSeq> oldAck;      ///< By a fault.
        Controls held;                        ///< By a fault.
        Tick takenOverUntil;                  ///< By a fault.
        std::vector<ShotResult> results;
    };

    [[nodiscard]] Micros nextTickTime() const;
    void connect(std::size_t player);
    void runTick(Micros now);
    void sendSnapshot(Micros now, std::size_t player);

    // server_inputs.cpp
    void receive(std::size_t player, const InputMessage& message);
    void applyChangesOnly(std::size_t player, Input& input);
    void runInputsOfTick(std::size_t player);
    std::size_t runQueued(std::size_t player, std::size_t most, double upToTick);
    void runOwn(std::size_t player, const Arrived& arrived);
    void runStandIn(std::size_t player, std::optional<IntentSeq> number);
    void move(std::size_t player, const Input& input);
    bool adoptPose(std::size_t player, Skiff pose);

    void knockBack(std::size_t player);
    void teleport(std::size_t player, bool respawn);
    void recordInfluence(std::size_t player, std::initializer_list<std::uint16_t> fields,
                         std::string_view reason, std::optional<double> distance = {},
                         EntityId source = kNoEntity);

    const Setup& setup_;
    const Netcode& net_;
    FaultInjector& injector_;
    Side side_;
    std::span<Route> routes_;
    netcore::Random random_;
    ShotJudge judge_;
    std::vector<Peer> peers_;
    std::optional<std::size_t> away_;
    Tick tick_{1}; ///< The step under way, or the next.
    Micros busyUntil_{};
    World world_;
    Skiffs lastPlaced_;              ///< Where the server itself last put each.
    std::optional<World> lastWorld_; ///< After the step before.
    std::array<Tick, kBeacons> beaconsDue_;
    std::array<Tick, kBeacons> beaconsChanged_;
};

} // namespace syncscope::styles
