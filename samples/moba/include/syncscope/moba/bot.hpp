#pragma once

#include <syncscope/moba/input_sampler.hpp>
#include <syncscope/netcore/sim/random.hpp>

namespace syncscope::moba {

/// Plays a lane from what its own client shows, with about a person's pace and aim.
class Bot final : public Player {
public:
    explicit Bot(std::uint64_t seed) : random_(seed) {}

    void command(Time now, netcore::Client& client) override { sampler_.send(now, client); }
    void see(Time now, const netcore::Scene& scene) override;

private:
    void think(const Hero& self);
    void chooseCommand(const Hero& self, const Unit* rival, const Unit* prey);
    void chooseMove(const Hero& self, const Unit* rival, const Unit* prey);
    [[nodiscard]] const Unit* nearestEnemy(Unit::Type type, double range) const;
    [[nodiscard]] Vec2 placeInLane(const Hero& self);
    [[nodiscard]] Vec2 scatter(double metres);

    netcore::Random random_;
    View view_;
    InputSampler sampler_;
    Time nextThought_ = Time::min();
    bool retreating_ = false;
};

inline std::unique_ptr<Player> makeBot(std::uint64_t seed) {
    return std::make_unique<Bot>(seed);
}

} // namespace syncscope::moba
