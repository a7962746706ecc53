#include "recorder/styles/client.hpp"

#include <cmath>
#include <utility>

namespace syncscope::styles {

using namespace std::chrono_literals;

Client::Client(const Setup& setup, FaultInjector& injector, Side& side, Route& route,
               std::size_t player, std::uint64_t seed, Micros now, Tick firstTick)
    : setup_(setup), net_(setup.netcode), injector_(injector), side_(side), route_(route),
      player_(player), random_(seed), bot_(player, random_.next()),
      predictor_(setup, injector, side_, player),
      display_(net_, injector, side_, predictor_, player),
      shooter_(net_, injector, side_, player, random_.next()),
      nextFrame_(now + Micros(random_.below(20'000))), nextPacket_{net_.firstNumber},
      timeCovered_(net_.firstNumber * 1ms), lastNumber_{net_.firstNumber} {
    side_.advanceTo(now);
    lastFrame_ = side_.now();
    if (side_.isOnFirstMap()) {
        side_.record(Connection{.client = clientOfPlayer(player)});
    } else {
        nextPacket_ = route.up.lastSequence.value_or(nextPacket_);
    }
    std::vector<EntityId> predicted;
    for (std::size_t each = 0; each < kPlayers; ++each) {
        if (predictor_.predicts(each)) {
            predicted.push_back(skiffId(each));
        }
    }
    side_.record(
        Control{.client = clientOfPlayer(player), .fromTick = firstTick, .entities = predicted});
}

void Client::disconnect(Micros now) {
    side_.advanceTo(now);
    side_.record(
        Connection{.client = clientOfPlayer(player_), .change = ConnectionChange::Disconnected});
    nextFrame_ = Micros::max();
}

void Client::runFrame(Micros now) {
    side_.advanceTo(now);
    Display::Timing timing{.frameSeconds = toSeconds(side_.now() - lastFrame_)};
    lastFrame_ = side_.now();
    predictor_.beginFrame(fromSeconds(timing.frameSeconds));
    while (const auto delivery = route_.down.receive(now)) {
        if (delivery->message.header.epoch == side_.epochOf(clientOfPlayer(player_))) {
            receive(delivery->message, side_.timeOf(delivery->arrival));
        }
    }
    shooter_.animate();
    if (roundTrip_ && display_.screen()) {
        net_.locksToTicks() ? makeTickInputs(timing) : makeFreeInputs(timing);
    }
    send(now);
    if (latest_) {
        timing.renderTarget =
            arrivingTick() - 2 * net_.ticksPerSnapshot - (0.01 + 2 * jitter_) * net_.tickRate;
        if (injector_.strikes(FaultId::RenderClockAhead, player_)) {
            timing.renderTarget = arrivingTick() + 1;
        }
        display_.draw(views_, easingTarget(), timing);
    }

    const double usual = 1 / setup_.frameRates[player_];
    const bool hitch = setup_.trouble.hitches && random_.chance(usual / 12);
    nextFrame_ = now + fromSeconds(hitch ? random_.between(0.12, 0.45)
                                         : usual * (1 + 0.04 * random_.bell()));
    if (pause_ == 0ms && injector_.takesEffect(FaultId::PauseNotMadeUp, player_)) {
        pause_ = 600ms;
        nextFrame_ += pause_;
    }
}

const World& Client::easingTarget() {
    if (!injector_.strikes(FaultId::LastUpdateOnly, player_)) {
        return easedTo_ = *latest_;
    }
    const Slots before = slotsOf(beforeLatest_.value_or(World{}));
    const Slots latest = slotsOf(*latest_);
    Slots slots = slotsOf(easedTo_);
    for (std::size_t slot = 0; slot < slots.size(); ++slot) {
        slots[slot] = latest[slot] != before[slot] ? latest[slot] : slots[slot];
    }
    if (slots != latest) {
        injector_.noteEffect(views_.rbegin()->first - 4);
    }
    return easedTo_ = worldOf(slots);
}

void Client::receive(const SnapshotMessage& message, Time arrival) {
    const bool wraps = window_.newest &&
                       looksOlderIn16Bits(message.header.sequence.value, window_.newest->value) &&
                       injector_.takesEffect(FaultId::PacketWrap, player_, views_.rbegin()->first);
    const Fate fate = wraps ? Fate::Stale : window_.admit(message.header.sequence);
    recordPacket(side_, player_, message, fate);
    if (fate != Fate::Accepted) {
        return;
    }
    if (latest_ && message.tick < views_.rbegin()->first &&
        !injector_.takesEffect(FaultId::OldSnapshot, player_, message.tick)) {
        recordSnapshot(side_, player_, message, SnapshotOutcome::Stale, std::nullopt);
        return;
    }
    if (message.baseline && !views_.contains(*message.baseline)) {
        injector_.noteEffect(setup_.from);
        recordSnapshot(side_, player_, message, SnapshotOutcome::Undecodable, std::nullopt);
        return;
    }
    const World view = decode(message);
    const Batch batch = batchOf(view, latest_);
    recordSnapshot(side_, player_, message, SnapshotOutcome::Applied, side_.hashOf(view));
    side_.record(ReceivedState{.client = clientOfPlayer(player_),
                               .tick = message.tick,
                               .rows = batch.rows,
                               .values = batch.values});
    beforeLatest_ = latest_;
    latest_ = views_[message.tick] = view;
    measureClock(message, arrival);
    shooter_.takeResults(message, arrival);
    std::erase_if(unacked_,
                  [&](const Unacked& each) { return each.input.number <= message.lastReceived; });

    if (net_.style != Style::Unpredicted) {
        const Skiffs before = predictor_.present();
        predictor_.takeSnapshot(message, view, display_.screen().value_or(view).skiffs);
        display_.corrected(before, message.tick);
    }
    const bool keepsCount = pause_ != 0ms || injector_.strikes(FaultId::AckKept, player_) ||
                            injector_.strikes(FaultId::NoMargin, player_);
    // After a long frame, stand-ins have used up numbers that the client has yet to reach.
    if (message.lastRun > lastNumber_ && !keepsCount) {
        lastInputTick_ += *message.lastRun - lastNumber_;
        lastNumber_ = *message.lastRun;
        unacked_.clear();
    }
}

World Client::decode(const SnapshotMessage& message) {
    const bool mistaken = injector_.strikes(FaultId::WrongBaseline, player_) &&
                          message.header.sequence.value % 64 == 0;
    Slots slots = slotsOf(message.baseline && !mistaken ? views_.at(*message.baseline)
                                                        : latest_.value_or(World{}));
    for (const SlotChange& change : message.changes) {
        if (change.slot >= kFirstBeaconSlot) {
            Tick& heard = beaconsHeard_[change.slot - kFirstBeaconSlot];
            if (static_cast<std::int8_t>(message.tick - heard) < 0 &&
                injector_.strikes(FaultId::QuietEntityWraps, player_)) {
                continue;
            }
            heard = message.tick;
        }
        slots[change.slot] = change.relative ? slots[change.slot] + change.value : change.value;
    }
    World view = worldOf(slots);
    for (Skiff& skiff : view.skiffs) {
        if (skiff.heading >= 180 && injector_.strikes(FaultId::NegativesOff, player_)) {
            skiff.heading = wrapHeading(skiff.heading + 2 * kHeadingStep);
        }
    }
    if (view != message.meant) {
        injector_.noteEffect(message.tick - net_.ticksPerSnapshot * 2);
    }
    return view;
}

void Client::measureClock(const SnapshotMessage& message, Time arrival) {
    constexpr double kWeight = 0.08;
    const double offset = static_cast<double>(message.tick.value) / net_.tickRate -
                          toSeconds(arrival.time_since_epoch());
    clockOffset_ = std::lerp(clockOffset_.value_or(offset), offset, kWeight);
    jitter_ = std::lerp(jitter_, std::abs(offset - *clockOffset_), kWeight);
    if (message.echo) {
        const double roundTrip = std::max(0.0, toSeconds(arrival - *message.echo));
        roundTrip_ = std::lerp(roundTrip_.value_or(roundTrip), roundTrip, kWeight);
    }
}

double Client::arrivingTick() const {
    return (toSeconds(side_.now().time_since_epoch()) + *clockOffset_) * net_.tickRate;
}

/// The input clock runs so far ahead that inputs arrive just before their ticks. It bends by 4% at
/// most, and is set when it is far off.
void Client::makeTickInputs(Display::Timing& timing) {
    const double lead = injector_.strikes(FaultId::HalfLead, player_) ? *roundTrip_ / 2
                        : injector_.strikes(FaultId::NoMargin, player_)
                            ? *roundTrip_ + 0.005 - 0.9 / net_.tickRate
                            : *roundTrip_ + 2.5 * jitter_ + 1 / setup_.frameRates[player_] + 0.015;
    const double target = arrivingTick() + (lead - toSeconds(pause_)) * net_.tickRate;
    const double passed = timing.frameSeconds * net_.tickRate;
    if (!inputClock_) {
        lastInputTick_ = static_cast<std::int64_t>(target);
    }
    const double freeRunning = inputClock_ ? *inputClock_ + passed : target;
    const double behind = target - freeRunning;
    inputClock_ = std::abs(behind) > 0.1 * net_.tickRate
                      ? target
                      : freeRunning + passed * std::clamp(behind / 20, -0.04, 0.04);
    while (static_cast<double>(lastInputTick_ + 1) <= *inputClock_) {
        makeInput(static_cast<double>(++lastInputTick_), fromSeconds(1 / net_.tickRate));
        if (injector_.takesEffect(FaultId::TwoInputsATick, player_)) {
            makeInput(static_cast<double>(lastInputTick_), fromSeconds(1 / net_.tickRate));
        }
    }
    timing.stepShare = std::max(0.0, *inputClock_ - static_cast<double>(lastInputTick_));
    timing.predictedTick = static_cast<double>(lastInputTick_ - 1) + timing.stepShare;
}

void Client::makeFreeInputs(Display::Timing& timing) {
    const auto takesEffect = [&](FaultId id) { return injector_.takesEffect(id, player_); };
    const double tick = arrivingTick() + *roundTrip_ * net_.tickRate;
    const double speed = takesEffect(FaultId::LongDurations) ? 1.4
                         : takesEffect(FaultId::FastSteps)   ? 1.7
                                                             : 1;
    // What a long frame lasts beyond this is not made up for.
    secondsOwed_ += std::min(timing.frameSeconds, 0.1) * speed;
    if (net_.inputPerFrame) {
        const Micros duration =
            std::chrono::floor<std::chrono::milliseconds>(fromSeconds(secondsOwed_));
        secondsOwed_ =
            takesEffect(FaultId::MillisecondsCut) ? 0 : secondsOwed_ - toSeconds(duration);
        makeInput(tick, duration);
        return;
    }
    const double stepSeconds = 1 / net_.inputRate;
    const bool perFrame = takesEffect(FaultId::StepPerFrame);
    secondsOwed_ = perFrame ? stepSeconds : secondsOwed_;
    while (secondsOwed_ >= stepSeconds) {
        secondsOwed_ -= stepSeconds;
        makeInput(tick - secondsOwed_ * net_.tickRate, fromSeconds(stepSeconds));
    }
    timing.stepShare = perFrame ? 1 : secondsOwed_ / stepSeconds;
}

void Client::makeInput(double tick, Micros duration) {
    const World& screen = *display_.screen();
    timeCovered_ += duration;
    lastNumber_ = net_.numberedByTime ? IntentSeq{timeCovered_ / 1ms} : lastNumber_ + 1;
    Input input{.number = lastNumber_,
                .tick = tick,
                .duration = duration,
                .controls = bot_.controlsAt(toSeconds(side_.now().time_since_epoch()), screen)};
    input.previous = std::exchange(lastControls_, input.controls);
    shooter_.maybeFire(input, net_.style == Style::Rollback ? std::nullopt : display_.renderTick());
    if (net_.style != Style::Unpredicted) {
        display_.stepped(predictor_.present());
        predictor_.advance(input, screen.skiffs);
    }
    side_.recordInput(player_, input);
    predictor_.recordPrediction(input, predictor_.present(), false);
    unacked_.push_back({input});
}

void Client::send(Micros now) {
    const bool hasNews = !unacked_.empty() && !unacked_.back().firstSent;
    if (side_.now() - lastSent_ < (hasNews ? 10ms : 50ms)) {
        return;
    }
    lastSent_ = side_.now();
    std::erase_if(unacked_, [&](const Unacked& each) {
        return each.firstSent && lastSent_ - *each.firstSent > net_.resendWindow;
    });
    InputMessage message{.header = {side_.epochOf(clientOfPlayer(player_)), ++nextPacket_, window_},
                         .sentAt = lastSent_};
    if (latest_) {
        message.ackedSnapshot = views_.rbegin()->first;
    }
    for (Unacked& each : unacked_) {
        each.firstSent = each.firstSent.value_or(lastSent_);
        message.inputs.push_back(each.input);
    }
    const std::size_t bytesEach = net_.style == Style::Owned ? 26 : 4;
    message.header.bytes = static_cast<std::uint32_t>(52 + bytesEach * message.inputs.size());
    recordPacket(side_, player_, message, Fate::Sent);
    route_.send(now, std::move(message));
}

} // namespace syncscope::styles
