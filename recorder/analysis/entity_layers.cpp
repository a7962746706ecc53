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

/// By tick, a replay supersedes what was predicted; by moment, only the newest intent is current.
void followPredictions(const Match& match, const Track& track, TimeRange range,
                       const TrackVisitor& visit) {
    const bool byTick = track.alignment == Alignment::SameTick;
    for (const SideId side : ownSides(match, track.client)) {
        const auto states =
            match.select<PredictedState>(side, widened(range, kTrackReach, kTrackReach));
        std::map<MatchTime, const PredictedState*> shown;
        const PredictedState* newest = nullptr;
        for (const PredictedState& state : states) {
            const PredictedState*& rival = byTick ? shown[match.timeOfTick(state.tick)] : newest;
            if (rival == nullptr || rival->epoch != state.epoch || state.intent >= rival->intent) {
                rival = &state;
                if (!byTick) {
                    shown[match.side(side).clock.toMatch(state.time)] = &state;
                }
            }
        }
        for (const auto& [time, state] : shown) {
            const auto entity = match.rows().find(*state, track.entity);
            if (entity && range.contains(time)) {
                visit(time, *entity);
            }
        }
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
    const auto own = ownSides(match, track.client);
    switch (track.layer) {
    case Layer::Server:
        followBatches<ServerState>(match, serverSides(match), track, range, visit,
                                   [](const ServerState& state, const EntityRow&) {
                                       return std::optional(static_cast<double>(state.tick.value));
                                   });
        break;
    case Layer::Received:
        followBatches<ReceivedState>(
            match, own, track, range, visit, [](const ReceivedState& state, const EntityRow& row) {
                return std::optional(static_cast<double>(state.tick.value - row.age));
            });
        break;
    case Layer::Predicted:
        followPredictions(match, track, range, visit);
        break;
    case Layer::Displayed:
        const bool controlled =
            std::ranges::count(controlledBy(match, track.client, range.last), track.entity) > 0;
        followBatches<Frame>(
            match, own, track, range, visit, [&](const Frame& frame, const EntityRow& row) {
                const bool ahead = row.mode == DisplayMode::Predicted ||
                                   (row.mode == DisplayMode::Smoothed && controlled);
                return ahead ? frame.predictedTick : frame.renderTick;
            });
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
