#pragma once

// A game unlike the samples, reported through the Tap alone: 3D with Y up, 64 ticks a second, two
// intents a tick, and a snapshot every third tick. Each value follows from the tick by a formula.

#include <syncscope/schema/tap.hpp>

#include <array>
#include <vector>

namespace syncscope::test {

/// Packets take two ticks each way. The client predicts three ticks ahead, and at two frames a
/// tick shows the other drone six ticks behind.
///
///     own drone at tick n:    (n / 8, 2, -4), pushed 1.5 m along z in step 200
///     other drone at tick n:  (20 - n / 32, 3, 10), shown 0.25 m too high at render ticks 400 to
///     410
class DroneMatch {
public:
    static constexpr Micros kTick{15'625};
    static constexpr ClientId kClient{4};
    static constexpr EntityId kOwn{7};
    static constexpr EntityId kOther{9};
    static constexpr std::int64_t kPushTick = 200;     ///< Snapshot 201 tells of it, at tick 203.
    static constexpr std::int64_t kMarkTick = 230;     ///< The player marks it.
    static constexpr std::int64_t kLostSnapshot = 300; ///< Its packet is number 100.
    static constexpr std::int64_t kShotTick = 350;     ///< The server judges a shot at the other.
    static constexpr std::uint32_t kDownBytes = 100;
    static constexpr std::uint32_t kUpBytes = 50;

    static SideInfo serverInfo();
    static SideInfo clientInfo();

    DroneMatch(Tap& server, Tap& client, bool marked = true)
        : server_(server), client_(client), marked_(marked) {}

    /// Plays on, up to and including a tick.
    void playUntil(std::int64_t tick);

private:
    void serverTick();
    void sendSnapshot();
    void clientTick();
    void applySnapshot(Tick tick);
    void predict(IntentSeq intent, bool replay);
    void render(double share);

    [[nodiscard]] Time serverTime(std::int64_t tick) const;
    [[nodiscard]] Time clientTime() const;

    Tap& server_;
    Tap& client_;
    bool marked_;
    std::int64_t now_ = 0;
    std::int64_t newestSnapshot_ = -1;
};

} // namespace syncscope::test
