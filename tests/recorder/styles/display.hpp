#pragma once

#include "recorder/styles/predictor.hpp"

namespace syncscope::styles {

/// What a client draws: predicted skiffs between their last two steps, and the rest in the past.
class Display {
public:
    Display(const Netcode& netcode, FaultInjector& injector, Side& side, const Predictor& predictor,
            std::size_t player)
        : net_(netcode), injector_(injector), side_(side), predictor_(predictor), player_(player) {}

    struct Timing {
        double frameSeconds = 0;
        double renderTarget = 0; ///< The tick that the render clock steers for.
        double stepShare = 1;    ///< How much of the newest predicted step is shown.
        std::optional<double> predictedTick;
    };

    // Each is told what the predictor held before it stepped, or took a snapshot.
    void stepped(const Skiffs& before) { previous_ = before; }
    void corrected(const Skiffs& before, Tick snapshot);

    /// `views` must not be empty.
    void draw(const std::map<Tick, World>& views, const World& latest, const Timing& timing);

    [[nodiscard]] const std::optional<World>& screen() const { return screen_; }
    [[nodiscard]] std::optional<double> renderTick() const { return renderTick_; }

private:
    World interpolated(const std::map<Tick, World>& views, double seconds);
    void extrapolateOn(Skiff& drawn, std::size_t player, const Skiff& from, const Skiff& to,
                       double ticksApart, double seconds);
    void restShort(Skiff& drawn, const Skiff& last, const Skiff& from, const Skiff& to);
    void overlookWarps(const World& latest, Tick newest);
    [[nodiscard]] World eased(World target, double seconds, double lagSeconds) const;

    const Netcode& net_;
    FaultInjector& injector_;
    Side& side_;
    const Predictor& predictor_;
    std::size_t player_;
    std::optional<World> screen_;
    std::optional<double> renderTick_;
    std::optional<Skiffs> previous_;
    Skiffs lastRates_;                      ///< A second, for a fault.
    Skiffs overshoots_;                     ///< By that fault.
    std::array<Impulse, kPlayers> offsets_; ///< They hide corrections, and fade.
};

} // namespace syncscope::styles
