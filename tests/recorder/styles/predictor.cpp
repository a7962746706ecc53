#include "recorder/styles/predictor.hpp"

#include <cmath>

namespace syncscope::styles {

void Predictor::advance(Input& input, const Skiffs& drawn) {
    if (injector_.strikes(FaultId::InputsRerun, player_)) {
        for (const Input& earlier : sinceSnapshot_) {
            simulate(present_, earlier, drawn, std::nullopt);
            injector_.noteEffect();
        }
        sinceSnapshot_.push_back(input);
    }
    input.bumped = simulate(present_, input, drawn, std::nullopt);
    input.pose = net_.rounding == Rounding::None ? present_[player_] : rounded(present_[player_]);
    if (injector_.strikes(FaultId::ForgedHops, player_) && input.number.value % 200 < 40) {
        // Out in twenty hops, and back.
        const auto hops = static_cast<float>(20 - std::abs(input.number.value % 200 - 20));
        input.pose.east = std::clamp(input.pose.east + 90 * hops, 0.0F, kPondEast);
        injector_.noteEffect();
    }
    history_[input.number] = {input, present_};
}

/// Returns whether the player's own skiff bumped into another.
bool Predictor::simulate(Skiffs& skiffs, const Input& input, const Skiffs& drawn,
                         std::optional<Tick> replayingFrom) {
    const auto strikes = [&](FaultId id) { return injector_.strikes(id, player_); };
    Rules sound = rulesOf(net_);
    sound.multipliesByInverse = setup_.trouble.floatNoise;
    Rules rules = sound;
    rules.turnRate *= strikes(FaultId::TurnRate) ? 1.08F : 1;
    rules.drag *= strikes(FaultId::Drag) ? 0.85F : 1;
    rules.boostWaitMs -= strikes(FaultId::BoostWait) ? 400 : 0;
    rules.countsWaitDown = !strikes(FaultId::WaitOnServerOnly);
    rules.bargeCarries = !strikes(FaultId::BargeNotPredicted);
    rules.dragsPerInput = strikes(FaultId::DragPerInput);
    rules.wallInset = strikes(FaultId::CoarseWalls) ? 16 : 0;
    rules.multipliesByInverse |= strikes(FaultId::LastBits);

    const bool ofAll = net_.style == Style::Rollback;
    const bool bumps =
        setup_.trouble.bumps && (ofAll || net_.predictsBumps || strikes(FaultId::GhostBumps));
    const Skiffs bodies = ofAll ? skiffs : drawn;
    const auto solid = std::span(bodies).first(bumps ? kPlayers : 0);
    bool bumped = false;
    for (std::size_t player = 0; player < kPlayers; ++player) {
        if (!predicts(player)) {
            continue;
        }
        Input used = input;
        used.controls = player == player_ ? input.controls : guesses_[player];
        Skiff bySoundRules = skiffs[player];
        step(bySoundRules, used, sound, solid, player);
        const Contact contact = step(skiffs[player], used, rules, solid, player);
        bumped |= player == player_ && contact.pushed > 0;
        if (skiffs[player] != bySoundRules) {
            injector_.noteEffect(replayingFrom);
        }
    }
    return bumped;
}

void Predictor::recordPrediction(const Input& input, const Skiffs& skiffs, bool replay) {
    Batch batch;
    for (std::size_t player = 0; player < kPlayers; ++player) {
        if (predicts(player)) {
            batch.addSkiff(player, skiffs[player]);
        }
    }
    side_.record(PredictedState{.client = clientOfPlayer(player_),
                                .tick = {std::llround(input.tick)},
                                .intent = input.number,
                                .replay = replay,
                                .rows = batch.rows,
                                .values = batch.values});
}

void Predictor::takeSnapshot(const SnapshotMessage& snapshot, const World& view,
                             const Skiffs& drawn) {
    for (std::size_t player = 0; player < kPlayers; ++player) {
        if (player != player_ && guesses_[player] != snapshot.controls[player]) {
            injector_.takesEffect(FaultId::WrongGuesses, player_, snapshot.tick);
        }
    }
    guesses_ = snapshot.controls;
    sinceSnapshot_.clear();
    if (history_.empty()) {
        present_ = view.skiffs;
    } else if (net_.style == Style::Owned) {
        followOwnerRules(snapshot, view.skiffs[player_]);
    } else if (snapshot.lastRun) {
        reconcile(snapshot, view.skiffs, drawn);
    }
    for (std::size_t player = 0; player < kPlayers; ++player) {
        present_[player].hull = view.skiffs[player].hull;
    }
}

/// The owner takes only teleports and knock-backs from the server.
void Predictor::followOwnerRules(const SnapshotMessage& snapshot, const Skiff& told) {
    Skiff& own = present_[player_];
    if (told.warps > own.warps || injector_.takesEffect(FaultId::OwnEcho, player_, snapshot.tick)) {
        own = told;
    }
    own.speedEast += snapshot.knocks.east - knocksApplied_.east;
    own.speedNorth += snapshot.knocks.north - knocksApplied_.north;
    knocksApplied_ = snapshot.knocks;
}

void Predictor::reconcile(const SnapshotMessage& snapshot, const Skiffs& server,
                          const Skiffs& drawn) {
    const auto acked = history_.find(*snapshot.lastRun);
    const bool known = acked != history_.end();
    Skiffs compared = known ? acked->second.after : server;
    if (known && acked != history_.begin() &&
        injector_.takesEffect(FaultId::ComparesDrawn, player_, snapshot.tick)) {
        compared[player_] = blend(compared[player_], std::prev(acked)->second.after[player_], 0.4F);
    }
    std::array<std::vector<Difference>, kPlayers> errors;
    bool wrong = false;
    for (std::size_t player = 0; player < kPlayers; ++player) {
        if (predicts(player)) {
            errors[player] = differences(compared[player], server[player]);
            wrong |= !errors[player].empty();
        }
    }
    const bool skips = injector_.strikes(FaultId::ErrorsIgnored, player_) && known &&
                       server[player_].warps == present_[player_].warps;
    const Skiffs before = present_;
    const bool replays = !skips && (wrong || !known || net_.alwaysReplays);
    const Replay replayed = replays ? replay(snapshot, server, drawn) : Replay{};
    if (wrong && (skips || injector_.strikes(FaultId::ReplayDiscarded, player_))) {
        injector_.noteEffect(snapshot.tick);
    }

    const auto recordReplay = [&](Micros eachTakes) {
        for (const Predicted& each : replayed.changed) {
            recordPrediction(each.input, each.after, true);
            side_.spend(eachTakes);
        }
    };
    if (net_.recordsReplayFirst) {
        recordReplay(Micros(3));
    }
    for (std::size_t player = 0; player < kPlayers; ++player) {
        if (!predicts(player)) {
            continue;
        }
        const Decision decision = !known                                    ? Decision::Adopted
                                  : errors[player].empty()                  ? Decision::Matched
                                  : skips                                   ? Decision::Skipped
                                  : snaps(before[player], present_[player]) ? Decision::Snapped
                                                                            : Decision::Corrected;
        side_.record(Reconcile{.client = clientOfPlayer(player_),
                               .tick = snapshot.tick,
                               .entity = skiffId(player),
                               .ackedIntent = snapshot.lastRun,
                               .comparedIntent = known ? snapshot.lastRun : std::nullopt,
                               .decision = decision,
                               .firstReplayed = replayed.first,
                               .replayed = replayed.count,
                               .magnitude = distanceBetween(compared[player], server[player]),
                               .visibleJump = distanceBetween(before[player], present_[player]),
                               .differences = errors[player]});
    }
    if (!net_.recordsReplayFirst) {
        recordReplay({});
    }
}

Predictor::Replay Predictor::replay(const SnapshotMessage& snapshot, Skiffs skiffs,
                                    const Skiffs& drawn) {
    const auto takesEffect = [&](FaultId id) {
        return injector_.takesEffect(id, player_, snapshot.tick);
    };
    if (++replaysInFrame_ > 1 && takesEffect(FaultId::SecondReplayFromPresent)) {
        skiffs = present_;
    }
    Skiff& own = skiffs[player_];
    const Skiff& now = present_[player_];
    if (std::abs(turnBetween(own.heading, now.heading)) > 1 &&
        takesEffect(FaultId::HeadingNotRestored)) {
        own.heading = now.heading;
    }
    if (own.boostWaitMs != now.boostWaitMs && takesEffect(FaultId::WaitNotRestored)) {
        own.boostWaitMs = now.boostWaitMs;
    }

    const bool keeps = !injector_.strikes(FaultId::ReplayDiscarded, player_);
    auto first = history_.upper_bound(*snapshot.lastRun);
    auto last = history_.end();
    if (const auto acked = history_.find(*snapshot.lastRun); acked != last && keeps) {
        acked->second.after = skiffs; // The next snapshot may ack it again.
        first = takesEffect(FaultId::ReplayLong) ? acked : first;
    }
    if (first != last && takesEffect(FaultId::ReplayShort)) {
        --last;
    }

    Replay done;
    for (auto each = first; each != last; ++each, ++done.count) {
        Predicted& predicted = each->second;
        done.first = first->first;
        Input input = predicted.input;
        input.duration = takesEffect(FaultId::ReplayByFrameTime) ? frameTime_ : input.duration;
        simulate(skiffs, input, drawn, snapshot.tick);
        const bool changed = net_.style == Style::Rollback
                                 ? predicted.after != skiffs
                                 : predicted.after[player_] != skiffs[player_];
        if (changed && keeps) {
            predicted.after = skiffs;
            done.changed.push_back(predicted);
        }
    }
    present_ = keeps ? skiffs : present_;
    return done;
}

std::vector<Difference> Predictor::differences(const Skiff& predicted, const Skiff& server) const {
    const std::vector<Value> mine = rowOf(predicted);
    const std::vector<Value> theirs = rowOf(server);
    std::vector<Difference> found;
    for (std::uint16_t slot = 0; slot < Hull; ++slot) {
        const Field& field = side_.description().kinds[0].fields[slot];
        if (std::abs(field.difference(mine[slot], theirs[slot])) > field.tolerance) {
            found.push_back({slot, mine[slot], theirs[slot]});
        }
    }
    return found;
}

} // namespace syncscope::styles
