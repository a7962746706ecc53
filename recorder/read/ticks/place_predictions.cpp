// Places what a client did ahead of the server: by the tick in which its input ran, and without
// input numbers by values and by counting.

#include "read/ticks/placed_slice.hpp"
#include "read/ticks/tick_members.hpp"

namespace syncscope::recorder {
namespace {

/// This many moves in a row on the server's next tick show a client that steps once a tick.
constexpr int kLockingStreak = 10;
/// A wrong prediction may fit another tick by chance, but not this many in a row.
constexpr int kUnlockingSlips = 4;
/// A count that strays this far from the clock, or three ticks, has missed some steps.
constexpr double kStrayingSeconds = 0.15;

using InputKey = std::pair<Epoch, IntentSeq>;

/// The tick in which each input ran, as far as the server's records or the snapshots say.
class InputTicks {
public:
    struct Run {
        Tick tick;
        MatchTime time;
    };

    InputTicks(ServerWindow& server, const SliceArrivals& arrivals) {
        for (const auto& [applied, time] : server.read<IntentApplied>()) {
            if (applied->sequence && applied->source != IntentSource::Late) {
                runs_.try_emplace({applied->epoch, *applied->sequence}, Run{applied->tick, time});
            }
        }
        if (!runs_.empty()) {
            return;
        }
        for (const auto& [snapshot, time] : server.read<Snapshot>()) {
            if (snapshot->lastIntent) {
                runs_.try_emplace({snapshot->epoch, *snapshot->lastIntent},
                                  Run{snapshot->tick, time});
            }
        }
        for (const Arrival& each : arrivals.all()) {
            if (each.own.lastIntent) {
                runs_.try_emplace({each.own.epoch, *each.own.lastIntent},
                                  Run{each.tick, each.sent});
            }
        }
    }

    /// One that never ran, or ran between two snapshots, lies between its neighbours.
    [[nodiscard]] std::optional<Run> find(InputKey input) const {
        const auto next = runs_.lower_bound(input);
        if (next == runs_.end() || next->first.first != input.first) {
            return std::nullopt;
        }
        if (next->first == input) {
            return next->second;
        }
        if (next == runs_.begin() || std::prev(next)->first.first != input.first) {
            return std::nullopt;
        }
        const auto& [lastKey, last] = *std::prev(next);
        const double share = static_cast<double>(input.second - lastKey.second) /
                             static_cast<double>(next->first.second - lastKey.second);
        const double ticks = std::max(0.0, static_cast<double>(next->second.tick - last.tick));
        return Run{last.tick + nearestTick(std::ceil(share * ticks - 1e-9)).value,
                   last.time + fromSeconds(share * toSeconds(next->second.time - last.time))};
    }

private:
    std::map<InputKey, Run> runs_;
};

class PredictionPlacer {
public:
    PredictionPlacer(const MatchParts& match, const Side& client, const TickPlan& plan,
                     std::size_t slice, ServerWindow& server, const SliceArrivals& arrivals,
                     PlacedSlice& placed)
        : match_(match), client_(client), plan_(plan), slice_(slice), server_(server),
          placed_(placed), inputs_(server, arrivals),
          intents_(match.block<Intent>(client.id, slice)),
          states_(match.block<PredictedState>(client.id, slice)) {}

    void place() {
        followInputLag();
        placeIntents();
        if (plan_.predictions) {
            placeUnnumbered();
        } else {
            for (const PredictedState& each : states_->records) {
                const Tick tick = tickOf(each.epoch, each.intent, each.time);
                placed_.predictions.set(each.order, tick);
                if (!each.replay) {
                    notePair(each.tick, tick);
                    rateNumbered(each);
                }
            }
        }
        placeEffects();
        if (!offsets_.empty()) {
            placed_.inputOffset = middleOf(offsets_);
        }
    }

private:
    void followInputLag() {
        std::vector<Micros> lags;
        const auto add = [&](Epoch epoch, IntentSeq input, Time time) {
            if (const auto run = inputs_.find({epoch, input})) {
                lags.push_back(lagOf(time, run->time));
            }
        };
        for (const Intent& each : intents_->records) {
            add(each.epoch, each.sequence, each.time);
        }
        for (const PredictedState& each : states_->records) {
            if (each.intent && !each.replay) {
                add(each.epoch, *each.intent, each.time);
            }
        }
        placed_.inputLag = lags.empty() ? placed_.inputLag : middleOf(lags);
    }

    Tick tickOf(Epoch epoch, std::optional<IntentSeq> input, Time time) {
        const auto run = input ? inputs_.find({epoch, *input}) : std::nullopt;
        if (run) {
            return run->tick;
        }
        const Tick guess = server_.tickAt(lessLag(time, placed_.inputLag));
        // A replay of it keeps the guess.
        return input ? guesses_.try_emplace({epoch, *input}, guess).first->second : guess;
    }

    void rateNumbered(const PredictedState& state) {
        const bool ran = state.intent && inputs_.find({state.epoch, *state.intent});
        placed_.numbered.all +=
            ran || server_.covers(lessLag(state.time, placed_.inputLag)) ? 1 : 0;
        placed_.numbered.confirmed += ran ? 1 : 0;
    }

    void notePair(Tick own, Tick placed) {
        if (plan_.counts) {
            offsets_.push_back(own - placed);
            placed_.predicted.push_back({own, placed});
        }
    }

    void placeIntents() {
        std::map<InputKey, ServerWindow::Timed<Intent>> arrived;
        if (!intents_->records.empty()) {
            for (const auto& each : server_.read<Intent>()) {
                arrived.try_emplace({each.record->epoch, each.record->sequence}, each);
            }
        }
        std::optional<ClockSample> promptest;
        for (const Intent& each : intents_->records) {
            Tick tick = tickOf(each.epoch, each.sequence, each.time);
            if (const auto found = arrived.find({each.epoch, each.sequence});
                found != arrived.end()) {
                const auto& [theirs, time] = found->second;
                tick = plan_.echoed.intent ? tick : theirs->tick.value_or(tick);
                if (theirs->viewTick && !plan_.echoed.view) {
                    placed_.viewTicks.set(each.order, *theirs->viewTick);
                }
                if (!promptest ||
                    lagOf(each.time, time) > lagOf(promptest->onClient, promptest->onServer)) {
                    promptest = {Direction::Up, each.time, time};
                }
            }
            if (each.tick) {
                placed_.predictions.set(each.order, tick);
                if (states_->records.empty()) {
                    notePair(*each.tick, tick);
                }
            }
        }
        if (promptest) {
            placed_.clockSamples.push_back(*promptest);
        }
    }

    void placeUnnumbered() {
        if (states_->records.empty()) {
            return;
        }
        StateMatcher matcher(*match_.rows, statesIn(server_));
        std::vector<Micros> lags;
        std::optional<Tick> replayed;
        for (const PredictedState& each : states_->records) {
            if (each.replay) {
                const auto& last = placed_.predictionCursor.last;
                // A replay goes on from the newest snapshot.
                replayed = plan_.counts && last ? last->placed + (each.tick - last->own)
                           : replayed           ? *replayed + 1
                                      : placed_.newest.at(each.order).value_or(Tick()) + 1;
                placed_.predictions.set(each.order, *replayed);
                continue;
            }
            replayed.reset();
            const Tick tick = placeFirstRun(each, matcher, lags);
            placed_.predictions.set(each.order, tick);
            notePair(each.tick, tick);
        }
        // Only a slice that mostly matched moves the lag, so that a wrong speed cannot drag it
        // along.
        if (2 * lags.size() > states_->records.size() && placed_.predictionCursor.locked) {
            placed_.predictionCursor.lag = middleOf(lags);
        }
        if (placed_.arrivals.all == 0 && !placed_.newestTick) {
            placed_.cursor.lag = placed_.inputLag = placed_.predictionCursor.lag;
        }
    }

    Tick placeFirstRun(const PredictedState& state, StateMatcher& matcher,
                       std::vector<Micros>& lags) {
        PredictionCursor& cursor = placed_.predictionCursor;
        const double rate = client_.info.description.tickRate;
        const MatchTime expected = lessLag(state.time, cursor.lag);
        const Tick byTime = server_.tickAt(expected + fromSeconds(0.5 / rate));
        const Tick byCount = !cursor.last   ? byTime
                             : plan_.counts ? cursor.last->placed + (state.tick - cursor.last->own)
                                            : cursor.last->placed + 1;
        const auto& known = matcher.candidates();
        const auto fitting =
            matcher.match({.rows = state.rows, .values = state.values, .predicted = true}, expected)
                .candidates;
        const bool onCount =
            std::ranges::any_of(fitting, [&](std::size_t at) { return known[at].tick == byCount; });
        const bool unique = fitting.size() == 1;
        const bool strays = std::abs(static_cast<double>(byCount - byTime)) >
                            std::max(3.0, kStrayingSeconds * rate);
        cursor.slips = unique && !onCount ? cursor.slips + 1 : 0;
        cursor.streak = onCount ? cursor.streak + (unique ? 1 : 0) : 0;
        const bool wasLocked = cursor.locked;
        cursor.locked = !strays && cursor.slips < kUnlockingSlips &&
                        (cursor.locked || cursor.streak >= kLockingStreak);
        if (unique && onCount) {
            lags.push_back(lagOf(state.time, known[fitting[0]].time));
        }
        if (server_.covers(expected)) {
            ++placed_.unnumbered.all;
            // Standing still, any tick with its values will do.
            const bool resting = fitting.size() > 1;
            placed_.unnumbered.confirmed += cursor.locked || resting ? 1 : 0;
            placed_.unnumbered.confirmed += cursor.locked && !wasLocked ? kLockingStreak - 1 : 0;
            placed_.byValues += cursor.locked && unique && onCount ? 1 : 0;
            if (!cursor.locked) {
                placed_.predictionDoubt = plan_.predictions->uncertainty;
            }
        }
        Tick tick = byTime;
        if (cursor.locked || (onCount && !strays)) {
            tick = byCount;
        } else if (!fitting.empty()) {
            tick = known[std::ranges::min(fitting, {}, [&](std::size_t at) {
                       return std::chrono::abs(known[at].time - expected);
                   })].tick;
        }
        cursor.last = {state.tick, tick};
        return tick;
    }

    void placeEffects() {
        const auto influences = match_.block<Influence>(client_.id, slice_);
        for (const Influence& each : influences->records) {
            placed_.predictions.set(each.order, tickOf(each.epoch, each.intent, each.time));
        }
        const auto actions = match_.block<Action>(client_.id, slice_);
        std::map<std::tuple<Epoch, ActionId, ActionPhase>, Tick> decided;
        if (!actions->records.empty()) {
            for (const auto& [action, time] : server_.read<Action>()) {
                if (action->tick) {
                    decided[{action->epoch, action->id, action->phase}] = *action->tick;
                }
            }
        }
        for (const Action& each : actions->records) {
            if (each.tick) {
                const auto found = decided.find({each.epoch, each.id, each.phase});
                placed_.predictions.set(each.order,
                                        found != decided.end()
                                            ? found->second
                                            : tickOf(each.epoch, each.intent, each.time));
            }
        }
    }

    const MatchParts& match_;
    const Side& client_;
    const TickPlan& plan_;
    std::size_t slice_;
    ServerWindow& server_;
    PlacedSlice& placed_;
    InputTicks inputs_;
    std::shared_ptr<const Block<Intent>> intents_;
    std::shared_ptr<const Block<PredictedState>> states_;
    std::map<InputKey, Tick> guesses_;
    std::vector<std::int64_t> offsets_;
};

} // namespace

void placePredictions(const MatchParts& match, const Side& client, const TickPlan& plan,
                      std::size_t slice, ServerWindow& server, const SliceArrivals& arrivals,
                      PlacedSlice& placed) {
    PredictionPlacer(match, client, plan, slice, server, arrivals, placed).place();
}

} // namespace syncscope::recorder
