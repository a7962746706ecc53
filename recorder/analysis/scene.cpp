#include "analysis/intent_key.hpp"
#include "analysis/sure_ticks.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>
#include <syncscope/recorder/analysis/scene.hpp>
#include <syncscope/recorder/analysis/server_path.hpp>
#include <syncscope/recorder/internal/scene_poses.hpp>

#include <cmath>

namespace syncscope::recorder {
namespace {

/// How long a client's state is taken to stand when no newer one follows, as in an outage.
constexpr Micros kStanding = std::chrono::seconds(10);
/// How far from its tick an intent is usually made and run.
constexpr Micros kIntentReach = std::chrono::seconds(1);

constexpr PerLayer<RecordKind> kKindOfLayer{{RecordKind::ServerState, RecordKind::ReceivedState,
                                             RecordKind::PredictedState, RecordKind::Frame}};

class SceneReader {
public:
    SceneReader(const Match& match, Scene& scene)
        : match_(match), scene_(scene), sameTick_(scene.alignment == Alignment::SameTick),
          tick_(static_cast<double>(scene.tick.value)) {}

    void readServer(SideId server) {
        add(Layer::Server, match_.last<ServerState>(server, TickRange{scene_.tick, scene_.tick}),
            [&](const EntityRow&) { return std::optional(tick_); });
    }

    void readClient(SideId own) {
        own_ = own;
        readPredicted();
        readReceived();
        readDisplayed();
    }

private:
    [[nodiscard]] TimeRange around(Micros before, Micros after) const {
        return widened({scene_.time, scene_.time}, before, after);
    }

    /// Adds the entities of a batch that `wanted` takes; `tickOf(row)` dates each.
    template <class Batch, class TickOf, class Wanted = AcceptAll>
    void add(Layer layer, const Held<Batch>& batch, TickOf tickOf, Wanted wanted = {}) {
        if (!batch) {
            return;
        }
        SceneLayer& into = scene_.layers[layer];
        into.held.push_back(batch);
        const SideId side = layer == Layer::Server ? *match_.server() : own_;
        const MatchTime time = match_.side(side).clock.toMatch(batch->time);
        match_.rows().forEach(*batch, [&](EntityView entity) {
            if (wanted(*entity.row)) {
                into.entities.push_back({*entity.row, entity.values, match_.rows().position(entity),
                                         tickOf(*entity.row), batch->order, time});
            }
        });
    }

    void readReceived() {
        Held<ReceivedState> state;
        if (sameTick_) {
            const Tick oldest = wholeTick(match_.tickAt(scene_.time - kStanding));
            state = match_.last<ReceivedState>(own_, TickRange{oldest, scene_.tick});
        } else {
            state = match_.last<ReceivedState>(own_, around(kStanding, Micros(0)));
        }
        add(Layer::Received, state, [&](const EntityRow& row) {
            return std::optional(static_cast<double>(state->tick.value - row.age));
        });
    }

    /// The last intent that the server's state at a tick includes, if a record tells. A server that
    /// runs intents as they arrive has ticks in which it runs none.
    [[nodiscard]] std::optional<IntentKey> lastIntentIn(Tick tick) const {
        const auto acks = match_.last<Snapshot>(own_, TickRange{tick, tick}, [](const auto& each) {
            return each.lastIntent.has_value();
        });
        const auto server = match_.server();
        const Tick oldest = wholeTick(match_.tickAt(match_.timeOfTick(tick) - kIntentReach));
        const auto ran =
            server ? match_.last<IntentApplied>(
                         *server, TickRange{std::min(oldest, tick), tick},
                         [&](const auto& each) { return usesUpAnIntent(each, scene_.client); })
                   : nullptr;
        if (ran && (ran->tick == tick || !acks)) {
            return IntentKey{ran->epoch, *ran->sequence};
        }
        const auto told =
            acks || !server
                ? acks
                : match_.last<Snapshot>(*server, TickRange{tick, tick}, [&](const auto& each) {
                      return each.client == scene_.client && each.lastIntent;
                  });
        return told ? std::optional(IntentKey{told->epoch, *told->lastIntent}) : std::nullopt;
    }

    /// Whether the client's states are paired with the server's by intent, around the scene's time.
    [[nodiscard]] bool hearsOfIntents() const {
        return match_.last<Snapshot>(
                   own_, around(kIntentReach, kIntentReach),
                   [](const auto& each) { return each.lastIntent.has_value(); }) != nullptr;
    }

    /// The tick whose state is the server's after just this intent.
    [[nodiscard]] std::optional<Tick> tickAfter(IntentKey intent, Tick meantFor) const {
        Tick tick = meantFor;
        if (const auto server = match_.server()) {
            const auto ran = match_.first<IntentApplied>(
                *server, around(kIntentReach / 4, kIntentReach), [&](const IntentApplied& each) {
                    return usesUpAnIntent(each, scene_.client) &&
                           IntentKey{each.epoch, *each.sequence} == intent;
                });
            tick = ran ? ran->tick : meantFor;
        }
        return lastIntentIn(tick) == intent ? std::optional(tick) : std::nullopt;
    }

    /// The latest record of the newest intent among those that `accept` takes.
    template <class Accept>
    [[nodiscard]] Held<PredictedState> newestPrediction(TimeRange range, Accept accept) const {
        const PredictedState* best = nullptr;
        const auto candidates = match_.select<PredictedState>(own_, range);
        for (const PredictedState& each : candidates) {
            if (accept(each) &&
                (best == nullptr || each.epoch != best->epoch || each.intent >= best->intent)) {
                best = &each;
            }
        }
        if (best == nullptr) {
            return nullptr;
        }
        return match_.last<PredictedState>(
            own_, range, [&](const PredictedState& each) { return each.order == best->order; });
    }

    /// As it stood when the scene's tick, or the next, reached the client; or else as it was made.
    template <class Accept>
    [[nodiscard]] Held<PredictedState> predictionAsHeard(Accept accept) const {
        const TimeRange reach = around(2 * kIntentReach, kIntentReach);
        const auto heard = match_.first<Snapshot>(
            own_, around(kIntentReach / 4, kIntentReach), [&](const Snapshot& each) {
                return each.tick >= scene_.tick && each.outcome == SnapshotOutcome::Applied;
            });
        const auto before = newestPrediction(reach, [&](const PredictedState& each) {
            return (!heard || each.order < heard->order) && accept(each);
        });
        return before ? before : match_.first<PredictedState>(own_, reach, accept);
    }

    void readPredicted() {
        Held<PredictedState> state;
        std::optional<Tick> paired;
        if (!sameTick_) {
            state = newestPrediction(around(kIntentReach, Micros(0)), AcceptAll{});
            paired = state && state->intent ? tickAfter({state->epoch, *state->intent}, state->tick)
                                            : std::nullopt;
        } else if (const auto intent = lastIntentIn(scene_.tick)) {
            state = predictionAsHeard([&](const PredictedState& each) {
                return each.intent ? IntentKey{each.epoch, *each.intent} == *intent
                                   : each.tick == scene_.tick;
            });
            paired = scene_.tick;
        } else {
            // A prediction that is only meant for this tick may have run in another.
            const bool byIntent = hearsOfIntents();
            state = predictionAsHeard([&](const PredictedState& each) {
                return each.tick == scene_.tick && !(byIntent && each.intent);
            });
        }
        if (!state) {
            return;
        }
        if (!state->intent) {
            paired = hasSureTicks(match_.side(own_)) ? std::optional(state->tick) : std::nullopt;
        }
        prediction_ = state;
        SceneLayer& layer = scene_.layers[Layer::Predicted];
        layer.intent = state->intent;
        layer.paired = paired.has_value();
        add(Layer::Predicted, state, [&](const EntityRow&) {
            return std::optional(static_cast<double>(paired.value_or(state->tick).value));
        });
        for (const SceneEntity& entity : layer.entities) {
            if (!scene_.controls(entity.row.id)) {
                scene_.controlled.push_back(entity.row.id);
            }
        }
    }

    /// The frame in which one of a frame's two clocks is nearest to the tick.
    [[nodiscard]] Held<Frame> frameNearest(std::optional<double> Frame::* clock) const {
        const auto notAfter = [&](const Frame& frame) { return (frame.*clock) <= tick_; };
        const auto after = [&](const Frame& frame) { return (frame.*clock) > tick_; };
        auto later = match_.first<Frame>(own_, around(Micros(0), kStanding), after);
        const MatchTime until = later ? match_.side(own_).clock.toMatch(later->time) : scene_.time;
        const auto earlier =
            match_.last<Frame>(own_, TimeRange{scene_.time - kStanding, until}, notAfter);
        if (!earlier || !(*earlier.*clock)) {
            return later;
        }
        const MatchTime from = match_.side(own_).clock.toMatch(earlier->time);
        later = match_.first<Frame>(own_, TimeRange{from, until}, after);
        return later && *(*later.*clock) - tick_ < tick_ - *(*earlier.*clock) ? later : earlier;
    }

    /// The first frame after the scene's prediction was first made, whatever replays followed.
    [[nodiscard]] Held<Frame> frameAfterPrediction() const {
        const TimeRange reach = around(2 * kIntentReach, kIntentReach);
        const auto made = match_.first<PredictedState>(own_, reach, [&](const auto& each) {
            return each.epoch == prediction_->epoch && each.intent == prediction_->intent &&
                   (each.intent || each.tick == prediction_->tick);
        });
        if (!made) {
            return nullptr;
        }
        const MatchTime from = match_.side(own_).clock.toMatch(made->time);
        return match_.first<Frame>(own_, widened({from, from}, Micros(0), kStanding),
                                   [&](const Frame& frame) { return frame.order > made->order; });
    }

    void readDisplayed() {
        const auto now = match_.last<Frame>(own_, around(kStanding, Micros(0)));
        const auto ahead = [&](const EntityRow& row) {
            return row.mode == DisplayMode::Predicted ||
                   (row.mode == DisplayMode::Smoothed && scene_.controls(row.id));
        };
        for (const bool predicted : {false, true}) {
            const auto clock = predicted ? &Frame::predictedTick : &Frame::renderTick;
            Held<Frame> frame = now;
            if (sameTick_ && now && (*now.*clock)) {
                frame = frameNearest(clock);
            } else if (sameTick_ && now && predicted && prediction_) {
                frame = frameAfterPrediction();
            }
            add(
                Layer::Displayed, frame, [&](const EntityRow&) { return *frame.*clock; },
                [&](const EntityRow& row) { return ahead(row) == predicted; });
        }
    }

    const Match& match_;
    Scene& scene_;
    bool sameTick_;
    double tick_;
    SideId own_;
    Held<PredictedState> prediction_;
};

} // namespace

const SceneEntity* SceneLayer::find(EntityId entity) const {
    const auto found = std::find_if(entities.rbegin(), entities.rend(),
                                    [&](const SceneEntity& each) { return each.row.id == entity; });
    return found == entities.rend() ? nullptr : &*found;
}

bool Scene::controls(EntityId entity) const {
    return std::ranges::find(controlled, entity) != controlled.end();
}

const SceneEntity* Scene::find(EntityId entity) const {
    for (const SceneLayer& layer : layers.items) {
        if (const SceneEntity* found = layer.find(entity)) {
            return found;
        }
    }
    return nullptr;
}

Scene sceneAt(const Match& match, ClientId client, MatchTime time, Alignment alignment) {
    Scene scene{.client = client,
                .time = time,
                .tick = wholeTick(match.tickAt(time)),
                .alignment = alignment,
                .controlled = controlledBy(match, client, time)};
    SceneReader reader(match, scene);
    const auto server = match.server();
    const auto own = match.sideOf(client, time);
    if (server) {
        reader.readServer(*server);
    }
    if (own && covers(match.side(*own), time)) {
        reader.readClient(*own);
    }
    for (const Layer layer : kLayers) {
        for (SceneEntity& entity : scene.layers[layer].entities) {
            if (!entity.position || parentOf(match, entity.row.kind, entity.values) != kNoEntity) {
                const auto pose = poseIn(match, scene, layer, entity);
                entity.position = pose ? std::optional(pose->position) : std::nullopt;
            }
        }
        const auto side = layer == Layer::Server ? server : own;
        scene.layers[layer].recorded =
            !scene.layers[layer].held.empty() ||
            (side && match.recorded(*side, kKindOfLayer[layer], {time, time}));
    }
    return scene;
}

MatchTime momentOfTick(const Match& match, Tick tick) {
    const MatchTime time = match.timeOfTick(tick);
    return wholeTick(match.tickAt(time)) < tick ? time + Micros(1) : time;
}

bool suppliesLayer(const Match& match, ClientId client, Layer layer) {
    return layer == Layer::Server
               ? anySupplies(match, serverSides(match), RecordKind::ServerState)
               : anySupplies(match, ownSides(match, client), kKindOfLayer[layer]);
}

} // namespace syncscope::recorder
