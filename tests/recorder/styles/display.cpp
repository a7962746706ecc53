#include "recorder/styles/display.hpp"

#include <cmath>

namespace syncscope::styles {
namespace {

constexpr double kFadeSeconds = 0.08;

float remainingAfter(double seconds, double lagSeconds) {
    return static_cast<float>(std::exp(-seconds / lagSeconds));
}

} // namespace

void Display::corrected(const Skiffs& before, Tick snapshot) {
    for (std::size_t player = 0; previous_ && player < kPlayers; ++player) {
        const Skiff& was = before[player];
        const Skiff& is = predictor_.present()[player];
        Skiff& previous = (*previous_)[player];
        previous.east += is.east - was.east;
        previous.north += is.north - was.north;
        previous.heading = wrapHeading(previous.heading + is.heading - was.heading);
        Impulse& offset = offsets_[player];
        offset = Predictor::snaps(was, is) ? Impulse{}
                                           : Impulse{offset.east + was.east - is.east,
                                                     offset.north + was.north - is.north};
        if (player == player_ && std::hypot(offset.east, offset.north) > 1) {
            injector_.takesEffect(FaultId::OffsetStays, player_, snapshot);
        }
    }
}

void Display::draw(const std::map<Tick, World>& views, const World& latest, const Timing& timing) {
    const double seconds = timing.frameSeconds;
    const auto newest = static_cast<double>(views.rbegin()->first.value);
    Frame frame{.client = clientOfPlayer(player_), .predictedTick = timing.predictedTick};
    DisplayMode mode = DisplayMode::Smoothed;
    World world;
    if (net_.easesToNewest) {
        if (screen_ && injector_.strikes(FaultId::WarpEased, player_)) {
            overlookWarps(latest, views.rbegin()->first);
        }
        world = eased(latest, seconds, kFadeSeconds);
    } else {
        // The render clock bends by a tenth at most, and jumps only forward.
        const double passed = seconds * net_.tickRate;
        const double freeRunning = renderTick_ ? *renderTick_ + passed : timing.renderTarget;
        const double behind = timing.renderTarget - freeRunning;
        renderTick_ =
            freeRunning +
            (behind > 0.25 * net_.tickRate ? behind : passed * std::clamp(behind / 20, -0.1, 0.1));
        renderTick_ = std::max(*renderTick_, static_cast<double>(views.begin()->first.value));
        world = interpolated(views, seconds);
        mode = *renderTick_ > newest ? DisplayMode::Held : DisplayMode::Interpolated;
        if (mode == DisplayMode::Held) {
            injector_.takesEffect(FaultId::RenderClockAhead, player_, views.rbegin()->first);
        }
        frame.renderTick = renderTick_;
        frame.bufferDepth = fromSeconds((newest - *renderTick_) / net_.tickRate);
        frame.bufferMode = BufferMode::Adaptive;
    }

    for (std::size_t player = 0; player < kPlayers; ++player) {
        if (!predictor_.predicts(player)) {
            continue;
        }
        const bool stays = player == player_ && injector_.strikes(FaultId::OffsetStays, player_);
        const float remaining = stays ? 1 : remainingAfter(seconds, kFadeSeconds);
        Impulse& offset = offsets_[player];
        offset = {offset.east * remaining, offset.north * remaining};
        Skiff& skiff = world.skiffs[player];
        skiff =
            blend(predictor_.present()[player], previous_.value_or(predictor_.present())[player],
                  static_cast<float>(1 - timing.stepShare));
        skiff.east += offset.east;
        skiff.north += offset.north;
    }

    Batch batch = batchOf(world, screen_);
    for (std::size_t row = 0; row < batch.rows.size(); ++row) {
        batch.rows[row].mode =
            row < kPlayers && predictor_.predicts(row) ? DisplayMode::Predicted : mode;
    }
    frame.rows = batch.rows;
    frame.values = batch.values;
    side_.record(frame);
    screen_ = world;
}

World Display::interpolated(const std::map<Tick, World>& views, double seconds) {
    const auto later = views.upper_bound({static_cast<std::int64_t>(*renderTick_)});
    const auto earlier = std::prev(later);
    const auto takesEffect = [&](FaultId id) {
        return injector_.takesEffect(id, player_, earlier->first);
    };
    World world = earlier->second;
    if (later != views.end()) {
        const auto share =
            static_cast<float>((*renderTick_ - static_cast<double>(earlier->first.value)) /
                               static_cast<double>(later->first - earlier->first));
        const bool midway = share > 0.1F && share < 0.9F;
        world.bargeEast = std::lerp(world.bargeEast, later->second.bargeEast, share);
        for (std::size_t player = 0; player < kPlayers; ++player) {
            const Skiff& from = earlier->second.skiffs[player];
            const Skiff& to = later->second.skiffs[player];
            if (predictor_.predicts(player) ||
                (from.warps != to.warps && !(midway && takesEffect(FaultId::WarpBlended)))) {
                continue;
            }
            world.skiffs[player] = blend(from, to, share);
            if (injector_.strikes(FaultId::ExtrapolatesOn, player_)) {
                extrapolateOn(world.skiffs[player], player, from, to,
                              static_cast<double>(later->first - earlier->first), seconds);
            }
            if (screen_ && injector_.strikes(FaultId::RestsShort, player_)) {
                restShort(world.skiffs[player], screen_->skiffs[player], from, to);
            }
            if (midway && std::abs(to.heading - from.heading) > 180 &&
                takesEffect(FaultId::HeadingLongWay)) {
                world.skiffs[player].heading = std::lerp(from.heading, to.heading, share);
            }
        }
    }
    return takesEffect(FaultId::SmoothedTwice) ? eased(world, seconds, 0.2) : world;
}

void Display::extrapolateOn(Skiff& drawn, std::size_t player, const Skiff& from, const Skiff& to,
                            double ticksApart, double seconds) {
    for (const auto field : {&Skiff::east, &Skiff::north, &Skiff::heading}) {
        const float change = field == &Skiff::heading ? turnBetween(from.heading, to.heading)
                                                      : to.*field - from.*field;
        float& rate = lastRates_[player].*field;
        float& overshoot = overshoots_[player].*field;
        rate = change == 0 ? rate : change * static_cast<float>(net_.tickRate / ticksApart);
        overshoot = change == 0 ? overshoot + rate * static_cast<float>(seconds) : 0;
        drawn.*field += overshoot;
        if (overshoot != 0) {
            injector_.noteEffect(Tick{static_cast<std::int64_t>(*renderTick_)});
        }
    }
    drawn.heading = wrapHeading(drawn.heading);
}

void Display::restShort(Skiff& drawn, const Skiff& last, const Skiff& from, const Skiff& to) {
    for (const auto field : {&Skiff::east, &Skiff::north, &Skiff::heading}) {
        if (from.*field == to.*field && last.warps == to.warps && last.*field != to.*field) {
            drawn.*field = last.*field;
            injector_.noteEffect(Tick{static_cast<std::int64_t>(*renderTick_)});
        }
    }
}

void Display::overlookWarps(const World& latest, Tick newest) {
    for (std::size_t player = 0; player < kPlayers; ++player) {
        int& warps = screen_->skiffs[player].warps;
        if (!predictor_.predicts(player) && warps != latest.skiffs[player].warps) {
            warps = latest.skiffs[player].warps;
            injector_.noteEffect(newest - net_.ticksPerSnapshot * 2);
        }
    }
}

/// The last frame, moved towards `target`.
World Display::eased(World target, double seconds, double lagSeconds) const {
    const World last = screen_.value_or(target);
    const float remaining = remainingAfter(seconds, lagSeconds);
    target.bargeEast = std::lerp(target.bargeEast, last.bargeEast, remaining);
    for (std::size_t player = 0; player < kPlayers; ++player) {
        if (target.skiffs[player].warps == last.skiffs[player].warps) {
            target.skiffs[player] = blend(target.skiffs[player], last.skiffs[player], remaining);
        }
    }
    return target;
}

} // namespace syncscope::styles
