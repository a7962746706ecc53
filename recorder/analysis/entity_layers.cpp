#include "analysis/intent_key.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>
#include <syncscope/recorder/analysis/entity_layers.hpp>
#include <syncscope/recorder/analysis/server_path.hpp>

#include <cmath>
#include <map>

namespace syncscope::recorder {
namespace {

/// How far from its tick's time a client's record of that tick is looked for.
constexpr Micros kTrackReach = std::chrono::seconds(1);
/// Intents that have been pending for longer are not listed.
constexpr Micros kLongestPending = std::chrono::seconds(10);

std::vector<bool> differingValues(const Match& match, ClientId client, EntityId entity, Tick tick,
                                  double scale) {
    const Scene scene = sceneAt(match, client, momentOfTick(match, tick), Alignment::SameTick);
    std::vector<bool> differing;
    if (const auto layers = compareLayers(match, scene, entity)) {
        const std::vector<Slot>& slotList = match.rows().slotsOfKind(layers->kind);
        for (std::size_t slot = 0; slot < slotList.size(); ++slot) {
            for (const LayerValue& value : layers->values[slot].items) {
                differing.push_back(differs(slotList[slot].field, value, scale));
            }
        }
    }
    return differing;
}

using TrackVisitor = std::function<void(MatchTime, EntityView)>;

/// `tickOf(batch, row)` gives the server time that a row stands for, or nothing.
template <class Batch, class TickOf>
void followBatches(const Match& match, std::span<const SideId> sides, const Track& track,
                   TimeRange range, const TrackVisitor& visit, TickOf tickOf) {
    const bool byTick = track.alignment == Alignment::SameTick;
    const TimeRange read = byTick ? widened(range, kTrackReach, kTrackReach) : range;
    forEachCovered<Batch>(match, sides, read, [&](const Batch& batch, MatchTime time) {
        if (const auto entity = match.rows().find(batch, track.entity)) {
            const std::optional<double> tick = byTick ? tickOf(batch, *entity->row) : std::nullopt;
            const MatchTime shown = tick ? match.timeOfTick(*tick) : time;
            if (range.contains(shown)) {
                visit(shown, *entity);
            }
        }
    });
}

/// The predictions that stand for the server's ticks, chosen as sceneAt() chooses one.
class PairedPredictions {
public:
    struct Pair {
        const PredictedState* made;  ///< The first record of it.
        const PredictedState* heard; ///< As it stood when the client heard of the tick.
    };

    PairedPredictions(const Match& match, ClientId client, SideId own, TimeRange range)
        : states_(match.select<PredictedState>(own, range)) {
        // A client's guess at the tick may be several off the one in which the server ran the
        // intent.
        std::map<Tick, IntentKey> lastIn;
        if (const auto server = match.server()) {
            for (const IntentApplied& ran : match.select<IntentApplied>(*server, range)) {
                if (usesUpAnIntent(ran, client)) {
                    lastIn[ran.tick] = {ran.epoch, *ran.sequence};
                }
            }
        }
        for (const Snapshot& snapshot : match.select<Snapshot>(own, range)) {
            if (snapshot.lastIntent) {
                lastIn.try_emplace(snapshot.tick, snapshot.epoch, *snapshot.lastIntent);
            }
            if (snapshot.outcome == SnapshotOutcome::Applied) {
                heardAt_.try_emplace(snapshot.tick, snapshot.order);
            }
        }
        std::multimap<IntentKey, Tick> ticksAfter;
        for (const auto& [tick, intent] : lastIn) {
            ticksAfter.emplace(intent, tick);
        }
        for (const PredictedState& state : states_) {
            if (!state.intent || lastIn.empty()) {
                offer(state.tick, state);
                continue;
            }
            const auto [from, to] = ticksAfter.equal_range({state.epoch, *state.intent});
            std::for_each(from, to, [&](const auto& each) { offer(each.second, state); });
        }
    }

    [[nodiscard]] const std::map<Tick, Pair>& byTick() const { return pairs_; }

private:
    void offer(Tick tick, const PredictedState& state) {
        Pair& pair = pairs_.try_emplace(tick, Pair{&state, &state}).first->second;
        const auto heard = heardAt_.lower_bound(tick);
        if (heard != heardAt_.end() && state.order >= heard->second) {
            return;
        }
        if (state.epoch != pair.heard->epoch || state.intent > pair.heard->intent) {
            pair = {&state, &state};
        } else if (state.intent == pair.heard->intent) {
            pair.heard = &state;
        }
    }

    Selection<PredictedState> states_;
    std::map<Tick, decltype(Snapshot::order)> heardAt_;
    std::map<Tick, Pair> pairs_;
};

/// By moment, only the newest intent is current, and a replay of older ones is not.
void followPredictions(const Match& match, const Track& track, TimeRange range,
                       const TrackVisitor& visit) {
    const TimeRange read = widened(range, kTrackReach, kTrackReach);
    const auto show = [&](MatchTime time, const PredictedState& state) {
        const auto entity = match.rows().find(state, track.entity);
        if (entity && range.contains(time)) {
            visit(time, *entity);
        }
    };
    for (const SideId side : ownSides(match, track.client)) {
        if (track.alignment == Alignment::SameTick) {
            const PairedPredictions paired(match, track.client, side, read);
            for (const auto& [tick, pair] : paired.byTick()) {
                show(match.timeOfTick(tick), *pair.heard);
            }
            continue;
        }
        const auto states = match.select<PredictedState>(side, read);
        std::map<MatchTime, const PredictedState*> shown;
        const PredictedState* newest = nullptr;
        for (const PredictedState& state : states) {
            if (newest == nullptr || newest->epoch != state.epoch ||
                state.intent >= newest->intent) {
                newest = shown[match.side(side).clock.toMatch(state.time)] = &state;
            }
        }
        for (const auto& [time, state] : shown) {
            show(time, *state);
        }
    }
}

/// By tick, a predicted entity in frames without a predicted tick comes from the first frame after
/// that tick's prediction.
void followFrames(const Match& match, const Track& track, TimeRange range,
                  const TrackVisitor& visit) {
    const bool byTick = track.alignment == Alignment::SameTick;
    const bool controlled =
        std::ranges::count(controlledBy(match, track.client, range.last), track.entity) > 0;
    const TimeRange read = byTick ? widened(range, kTrackReach, kTrackReach) : range;
    const auto show = [&](MatchTime time, EntityView entity) {
        if (range.contains(time)) {
            visit(time, entity);
        }
    };
    for (const SideId side : ownSides(match, track.client)) {
        std::optional<PairedPredictions> paired;
        std::map<Tick, PairedPredictions::Pair>::const_iterator next;
        forEachCovered<Frame>(
            match, std::span(&side, 1), read, [&](const Frame& frame, MatchTime time) {
                const auto entity = match.rows().find(frame, track.entity);
                if (!entity) {
                    return;
                }
                const bool ahead = entity->row->mode == DisplayMode::Predicted ||
                                   (entity->row->mode == DisplayMode::Smoothed && controlled);
                const std::optional<double> tick = ahead ? frame.predictedTick : frame.renderTick;
                const bool byPrediction = byTick && ahead && !tick;
                if (byPrediction && !paired) {
                    next = paired.emplace(match, track.client, side, read).byTick().begin();
                }
                if (!byPrediction || paired->byTick().empty()) {
                    show(byTick && tick ? match.timeOfTick(*tick) : time, *entity);
                    return;
                }
                for (; next != paired->byTick().end() && next->second.made->order < frame.order;
                     ++next) {
                    show(match.timeOfTick(next->first), *entity);
                }
            });
    }
}

} // namespace

std::optional<Tick> nextDifference(const Match& match, ClientId client, EntityId entity, Tick from,
                                   double scale, const Progress& progress) {
    std::vector<bool> before = differingValues(match, client, entity, from, scale);
    for (const SideId side : ownSides(match, client)) {
        for (const TimeRange span : match.side(side).coverage) {
            const Tick first = std::max(from + 1, wholeTick(match.tickAt(span.first)));
            const Tick last = wholeTick(match.tickAt(span.last));
            for (Tick tick = first; tick <= last; ++tick) {
                if (progress && !progress(static_cast<double>(tick - first) /
                                          static_cast<double>(last - first + 1))) {
                    throw Cancelled();
                }
                std::vector<bool> now = differingValues(match, client, entity, tick, scale);
                for (std::size_t index = 0; index < now.size(); ++index) {
                    if (now[index] && (before.size() != now.size() || !before[index])) {
                        return tick;
                    }
                }
                before = std::move(now);
            }
        }
    }
    return std::nullopt;
}

void followTrack(const Match& match, const Track& track, TimeRange range,
                 const TrackVisitor& visit) {
    const Match focused = match.focusedOn(track.entity);
    const auto own = ownSides(match, track.client);
    switch (track.layer) {
    case Layer::Server:
        followBatches<ServerState>(focused, serverSides(match), track, range, visit,
                                   [](const ServerState& state, const EntityRow&) {
                                       return std::optional(static_cast<double>(state.tick.value));
                                   });
        break;
    case Layer::Received:
        followBatches<ReceivedState>(focused, own, track, range, visit,
                                     [](const ReceivedState& state, const EntityRow& row) {
                                         return std::optional(
                                             static_cast<double>(state.tick.value - row.age));
                                     });
        break;
    case Layer::Predicted:
        followPredictions(focused, track, range, visit);
        break;
    case Layer::Displayed:
        followFrames(focused, track, range, visit);
        break;
    }
}

Selection<Intent> pendingIntents(const Match& match, ClientId client, MatchTime time) {
    Selection<Intent> pending;
    const auto own = match.sideOf(client, time);
    if (!own) {
        return pending;
    }
    const TimeRange recent{time - kLongestPending, time};
    const auto held = match.last<Snapshot>(*own, recent, [](const Snapshot& snapshot) {
        return snapshot.outcome == SnapshotOutcome::Applied;
    });
    std::optional<std::pair<Epoch, std::optional<IntentSeq>>> acked;
    if (held) {
        acked.emplace(held->epoch, held->lastIntent);
    }
    if (!held || !held->lastIntent) {
        const auto reconciled = match.last<Reconcile>(*own, recent, [&](const Reconcile& each) {
            return each.ackedIntent && (!held || each.epoch >= held->epoch);
        });
        if (reconciled) {
            acked.emplace(reconciled->epoch, reconciled->ackedIntent);
        }
    }
    const auto included = [&](const Intent& intent) {
        return acked && (intent.epoch < acked->first ||
                         (intent.epoch == acked->first && intent.sequence <= acked->second));
    };
    const ClockMap& clock = match.side(*own).clock;
    const auto lastIncluded = match.last<Intent>(*own, recent, included);
    const TimeRange since{lastIncluded ? clock.toMatch(lastIncluded->time) : recent.first, time};
    const auto [from, to] = match.slicesIn(*own, since);
    for (std::size_t slice = from; slice < to; ++slice) {
        pending.add(match.block<Intent>(*own, slice), [&](const Intent& intent) {
            return since.contains(clock.toMatch(intent.time)) && !included(intent);
        });
    }
    return pending;
}

} // namespace syncscope::recorder
