#include "recorder/styles/shots.hpp"

#include <cmath>
#include <numbers>
#include <utility>

namespace syncscope::styles {
namespace {

constexpr std::string_view kShotName = "harpoon";

} // namespace

ShotResult ShotJudge::judge(std::size_t player, const Input& input, Tick tick) {
    ShotResult result{.shot = *input.shot, .tick = tick};
    const bool jams = random_.chance(0.35);
    side_.record(Action{.client = clientOfPlayer(player),
                        .id = result.shot,
                        .phase = jams ? ActionPhase::Refused : ActionPhase::Confirmed,
                        .intent = input.number,
                        .tick = tick,
                        .entity = skiffId(player),
                        .name = kShotName,
                        .reason = jams ? "jammed" : ""});
    if (!jams) {
        result.hit = input.viewTick && hitsInThePast(player, input, tick);
        result.splash = ++lastEvent_;
        const std::array values{Value::integer(result.hit ? 1 : 0)};
        side_.record(Event{.id = lastEvent_,
                           .tick = tick,
                           .values = values,
                           .actionClient = clientOfPlayer(player),
                           .action = result.shot});
    }
    return result;
}

bool ShotJudge::hitsInThePast(std::size_t player, const Input& input, Tick tick) {
    constexpr double kLongestRewindSeconds = 0.9;
    constexpr float kHitRadius = 150;
    const auto newest = static_cast<double>(history_.rbegin()->first.value);
    const double oldest = std::max(1.0, newest - kLongestRewindSeconds * net_.tickRate);
    const double claimed = *input.viewTick;
    double used = std::clamp(claimed, oldest, newest);
    const Clamp clamp = claimed < oldest   ? Clamp::Cap
                        : claimed > newest ? Clamp::History
                                           : Clamp::None;
    const std::size_t rival = (player + 1) % kPlayers;
    const Skiff right = skiffAt(rival, used);
    if (injector_.strikes(FaultId::RewindShort, player)) {
        used = std::min(newest, used + 2 * net_.ticksPerSnapshot);
    }
    ticksBehind_[player] = newest - used;
    if (injector_.strikes(FaultId::RewindByTarget, player)) {
        used = newest - ticksBehind_[rival];
    }
    const bool ahead = injector_.strikes(FaultId::HistoryOneAhead, player);
    Skiff target = skiffAt(rival, ahead ? std::min(newest, used + 1) : used);
    if (injector_.strikes(FaultId::HeadingNotRewound, player)) {
        target.heading = skiffAt(rival, newest).heading;
    }
    if (distanceBetween(target, right) > 10 ||
        std::abs(turnBetween(target.heading, right.heading)) > 5) {
        injector_.noteEffect(Tick{static_cast<std::int64_t>(claimed)});
    }

    const Skiff own = skiffAt(player, newest);
    const float radians = own.heading * std::numbers::pi_v<float> / 180;
    const float offLine = std::abs((target.north - own.north) * std::cos(radians) -
                                   (target.east - own.east) * std::sin(radians));
    const std::vector<Value> row = rowOf(target);
    side_.record(Rewind{.client = clientOfPlayer(player),
                        .action = *input.shot,
                        .intent = input.number,
                        .tick = tick,
                        .claimedTick = claimed,
                        .usedTick = used,
                        .clamp = clamp,
                        .target = skiffId(rival),
                        .targetValues = row,
                        .hit = offLine < kHitRadius,
                        .margin = std::abs(offLine - kHitRadius)});
    return offLine < kHitRadius;
}

Skiff ShotJudge::skiffAt(std::size_t player, double tick) const {
    const Skiff& from = history_.at({static_cast<std::int64_t>(std::floor(tick))})[player];
    const Skiff& to = history_.at({static_cast<std::int64_t>(std::ceil(tick))})[player];
    return from.warps == to.warps ? blend(from, to, static_cast<float>(tick - std::floor(tick)))
                                  : from;
}

void Shooter::maybeFire(Input& input, std::optional<double> renderTick) {
    const int haste = injector_.takesEffect(FaultId::RapidFire, player_) ? 10 : 1;
    if (playing_ || !random_.chance(2 * haste * toSeconds(input.duration))) {
        return;
    }
    input.shot = ++lastShot_;
    input.viewTick = renderTick;
    if (renderTick && injector_.strikes(FaultId::Backtrack, player_)) {
        *input.viewTick -= 0.4 * net_.tickRate;
        injector_.noteEffect(Tick{static_cast<std::int64_t>(*input.viewTick)});
    }
    playing_ = {input.number,
                {std::llround(input.tick)},
                side_.now() + std::chrono::milliseconds(1500 / haste)};
    recordPhase(ActionPhase::Started);
    if (injector_.takesEffect(FaultId::PredictedAndConfirmed, player_) ||
        injector_.strikes(FaultId::SplashInReplays, player_)) {
        showPredictedSplash();
    }
}

void Shooter::showPredictedSplash() {
    constexpr EventId kFirstLocalEvent{1'000'000};
    const std::array values{Value::integer(0)};
    side_.record(Event{.client = clientOfPlayer(player_),
                       .id = kFirstLocalEvent + lastShot_.value,
                       .tick = playing_->tick,
                       .values = values,
                       .actionClient = clientOfPlayer(player_),
                       .action = lastShot_});
}

void Shooter::takeResults(const SnapshotMessage& snapshot, Time arrival) {
    // With that fault, the predicted splash stands for the server's, and each snapshot is replayed.
    const bool predictsSplash = injector_.strikes(FaultId::SplashInReplays, player_);
    if (predictsSplash && playing_ && snapshot.lastRun < playing_->input) {
        injector_.noteEffect(snapshot.tick);
        showPredictedSplash();
    }
    for (const ShotResult& result : snapshot.results) {
        if (playing_ && result.shot == lastShot_ && !std::exchange(playing_->answered, true)) {
            if (result.splash) {
                recordPhase(ActionPhase::Confirmed);
            } else if (!injector_.takesEffect(FaultId::RefusalIgnored, player_,
                                              result.tick - std::llround(net_.tickRate / 2))) {
                recordPhase(ActionPhase::Refused, "jammed");
                playing_.reset();
            }
        }
        if (result.splash && !predictsSplash &&
            (shown_.insert(*result.splash).second ||
             injector_.takesEffect(FaultId::SplashTwice, player_, result.tick))) {
            const std::array values{Value::integer(result.hit ? 1 : 0)};
            side_.record(Event{.client = clientOfPlayer(player_),
                               .id = *result.splash,
                               .tick = result.tick,
                               .values = values,
                               .actionClient = clientOfPlayer(player_),
                               .action = result.shot,
                               .arrival = arrival});
        }
    }
    if (playing_ && !playing_->answered && snapshot.lastRun >= playing_->input &&
        !injector_.strikes(FaultId::ShotsDropped, player_)) {
        recordPhase(ActionPhase::Interrupted, "its input did not run");
        playing_.reset();
    }
}

void Shooter::animate() {
    if (playing_ && side_.now() >= playing_->until) {
        recordPhase(ActionPhase::Ended);
        playing_.reset();
    }
}

void Shooter::recordPhase(ActionPhase phase, std::string_view reason) {
    side_.record(Action{.client = clientOfPlayer(player_),
                        .id = lastShot_,
                        .phase = phase,
                        .intent = playing_->input,
                        .entity = skiffId(player_),
                        .name = kShotName,
                        .reason = reason});
}

} // namespace syncscope::styles
