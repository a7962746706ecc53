// When the server runs a player's inputs, and what it does without one.

#include "recorder/styles/server.hpp"

#include <cmath>

namespace syncscope::styles {

void Server::receive(std::size_t player, const InputMessage& message) {
    Peer& peer = peers_[player];
    const Fate fate = peer.window.admit(message.header.sequence);
    recordPacket(side_, player, message, fate);
    if (fate != Fate::Accepted) {
        return;
    }
    peer.encoder.acknowledge(message.ackedSnapshot);
    std::erase_if(peer.results,
                  [&](const ShotResult& each) { return each.tick <= message.ackedSnapshot; });
    if (message.header.sequence == peer.window.newest) {
        peer.echoOffset = message.sentAt - side_.now();
    }
    for (Input input : message.inputs) {
        if (!peer.received.insert(input.number).second) {
            continue;
        }
        if (input.number > peer.lastRun && injector_.strikes(FaultId::KeysStuck, player)) {
            applyChangesOnly(player, input);
        }
        side_.recordInput(player, input);
        peer.numberToTick = std::llround(input.tick) - input.number.value;
        if (peer.lastRun && looksOlderIn16Bits(input.number.value, peer.lastRun->value) &&
            injector_.takesEffect(FaultId::InputWrap, player)) {
            continue;
        }
        if (input.number <= peer.ignoredUpTo) {
            continue;
        }
        if (input.number > peer.lastRun) {
            peer.queue[input.number] = {input, side_.now()};
        } else if (injector_.takesEffect(FaultId::OldInput, player)) {
            runOwn(player, {input, side_.now()});
        } else if (injector_.strikes(FaultId::HalfLead, player) ||
                   injector_.strikes(FaultId::NoMargin, player)) {
            injector_.noteEffect(Tick{std::llround(input.tick)});
        }
    }
    if (net_.runsOnArrival() && !injector_.strikes(FaultId::InputsCapped, player)) {
        runQueued(player, peer.queue.size(), INFINITY);
    }
}

void Server::applyChangesOnly(std::size_t player, Input& input) {
    Controls& held = peers_[player].held;
    const auto follow = [&](auto control) {
        if (input.controls.*control != input.previous.*control) {
            held.*control = input.controls.*control;
        }
    };
    follow(&Controls::throttle);
    follow(&Controls::rudder);
    follow(&Controls::boost);
    if (held != input.controls) {
        injector_.noteEffect(setup_.from); // Every loss since then is part of it.
    }
    input.controls = held;
}

void Server::runInputsOfTick(std::size_t player) {
    Peer& peer = peers_[player];
    if (peer.received.empty()) {
        return;
    }
    std::size_t run = 0;
    std::optional<IntentSeq> number;
    if (injector_.strikes(FaultId::InputsCapped, player)) {
        run = runQueued(player, net_.runsOnArrival() ? 2 : 1, INFINITY);
        if (!peer.queue.empty()) {
            injector_.noteEffect();
        }
    } else if (net_.style == Style::Unpredicted && !peer.queue.empty()) {
        peer.queue.erase(peer.queue.begin(), std::prev(peer.queue.end()));
        run = runQueued(player, 1, INFINITY);
    } else if (net_.numberedStandIns) {
        number = IntentSeq{tick_.value - *peer.numberToTick};
        if (*number < *peer.received.begin()) {
            return;
        }
        peer.queue.erase(peer.queue.begin(), peer.queue.lower_bound(*number));
        run = runQueued(player, 1, static_cast<double>(tick_.value));
    } else if (injector_.strikes(FaultId::TwoInputsATick, player)) {
        run = runQueued(player, peer.queue.size(), static_cast<double>(tick_.value));
    } else if (net_.locksToTicks()) {
        // Two a tick work off a backlog.
        const bool oneATick = injector_.strikes(FaultId::SpikesStayQueued, player);
        run = runQueued(player, oneATick ? 1 : 2, static_cast<double>(tick_.value));
    }
    if (run == 0 && !net_.runsOnArrival() && (number || peer.lastRun)) {
        runStandIn(player, number);
    }
}

std::size_t Server::runQueued(std::size_t player, std::size_t most, double upToTick) {
    auto& queue = peers_[player].queue;
    std::size_t run = 0;
    for (; run < most && !queue.empty() && queue.begin()->second.input.tick <= upToTick; ++run) {
        runOwn(player, queue.extract(queue.begin()).mapped());
    }
    return run;
}

void Server::runOwn(std::size_t player, const Arrived& arrived) {
    Peer& peer = peers_[player];
    Input input = arrived.input;
    if (injector_.takesEffect(FaultId::RefusedFromGap, player)) {
        const bool next = peer.lastRun == input.number - 1;
        side_.record(IntentApplied{.client = clientOfPlayer(player),
                                   .tick = tick_,
                                   .sequence = input.number,
                                   .arrival = arrived.time,
                                   .verdict = Verdict::Refused,
                                   .reason = next ? "invalid" : "out of sequence"});
        return;
    }
    peer.lastRun = std::max(peer.lastRun, std::optional(input.number));
    peer.lastOwn = input;
    const bool refused = net_.style == Style::Owned && !adoptPose(player, input.pose);
    side_.record(IntentApplied{.client = clientOfPlayer(player),
                               .tick = tick_,
                               .sequence = input.number,
                               .arrival = arrived.time,
                               .verdict = refused ? Verdict::Refused : Verdict::Accepted,
                               .reason = refused ? "the server has moved it" : ""});
    if (input.shot && !injector_.takesEffect(FaultId::ShotsDropped, player,
                                             tick_ - std::llround(net_.tickRate / 2))) {
        peer.results.push_back(judge_.judge(player, input, tick_));
    }
    if (net_.style == Style::Unpredicted) {
        input.tick = static_cast<double>(tick_.value);
        input.duration = fromSeconds(1 / net_.tickRate);
    }
    if (net_.style != Style::Owned) {
        move(player, input);
    }
}

void Server::runStandIn(std::size_t player, std::optional<IntentSeq> number) {
    Peer& peer = peers_[player];
    const bool waits = net_.missing == MissingInput::Wait;
    const bool repeats = net_.missing == MissingInput::Repeat && peer.lastOwn;
    peer.lastRun = number ? number : peer.lastRun;
    side_.record(
        IntentApplied{.client = clientOfPlayer(player),
                      .tick = tick_,
                      .sequence = number,
                      .source = waits     ? IntentSource::None
                                : repeats ? IntentSource::Repeated
                                          : IntentSource::Idle,
                      .repeated = repeats ? std::optional(peer.lastOwn->number) : std::nullopt});
    if (!waits) {
        move(player, {.tick = static_cast<double>(tick_.value),
                      .duration = fromSeconds(1 / net_.tickRate),
                      .controls = repeats ? peer.lastOwn->controls : Controls{}});
    }
}

void Server::move(std::size_t player, const Input& input) {
    // Within a tick, all bump into the others as they stood before it, so that order is no matter.
    const Skiffs bodies = net_.runsOnArrival() ? world_.skiffs : lastWorld_.value_or(world_).skiffs;
    Skiff& skiff = world_.skiffs[player];
    Rules rules = rulesOf(net_);
    rules.dragsPerInput = injector_.strikes(FaultId::DragPerInput, player);
    if (input.controls.boost && input.controls.rudder != 0 && skiff.boostWaitMs == 0 &&
        injector_.takesEffect(FaultId::TurningBoost, player)) {
        rules.turningBoost = 1.5F;
    }
    if (std::abs(skiff.east - kPondEast / 2) < 500 &&
        injector_.takesEffect(FaultId::CurrentOnServerOnly, player)) {
        skiff.speedNorth += static_cast<float>(500 * toSeconds(input.duration));
        recordInfluence(player, {North, SpeedNorth}, "current");
    }
    const Contact contact = step(
        skiff, input, rules, std::span(bodies).first(setup_.trouble.bumps ? kPlayers : 0), player);
    peers_[player].lastControls = input.controls;
    if (contact.carried > 0) {
        recordInfluence(player, {East}, "barge", contact.carried, kBargeId);
    }
    if (contact.pushed > 0) {
        recordInfluence(player, {East, North}, "bump", contact.pushed, skiffId(contact.pushedBy));
    } else if (input.bumped) {
        // The replays that follow reach back by a round trip.
        injector_.takesEffect(FaultId::GhostBumps, player,
                              setup_.from - std::llround(net_.tickRate));
    }
}

bool Server::adoptPose(std::size_t player, Skiff pose) {
    Skiff& skiff = world_.skiffs[player];
    if (tick_ < peers_[player].takenOverUntil ||
        (pose.warps != skiff.warps && !injector_.takesEffect(FaultId::PoseBeatsWarp, player))) {
        return false;
    }
    pose.hull = skiff.hull;
    pose.warps = skiff.warps;
    skiff = pose;
    return true;
}

} // namespace syncscope::styles
