#pragma once

// One entity across the four layers: at a tick or moment, and over time.

#include <syncscope/recorder/analysis/progress.hpp>
#include <syncscope/recorder/analysis/scene.hpp>

namespace syncscope::recorder {

/// One slot in one layer.
struct LayerValue {
    /// Absent where the layer lacks the entity, does not predict the field or may not see it.
    std::optional<Value> value;
    /// The value less the server's at the tick that this layer stands for, so that a client which
    /// is merely ahead or behind has none. Absent where the two cannot be compared.
    std::optional<double> error;
};

struct EntityLayers {
    std::uint16_t kind = 0;
    std::vector<PerLayer<LayerValue>> values;      ///< By slot.
    PerLayer<std::optional<double>> positionError; ///< A distance, compared in the same way.
};

/// Nothing if no layer of the scene has the entity. Without the server's side, a prediction is
/// compared with the received state.
std::optional<EntityLayers> compareLayers(const Match& match, const Scene& scene, EntityId entity);

/// The error that a field's own tolerance and step allow.
double allowedError(const Field& field);

/// Whether a value is off by more than `scale` times that.
bool differs(const Field& field, const LayerValue& value, double scale);

/// The first tick after `from` at which a value of the entity begins to differ. Throws Cancelled.
std::optional<Tick> nextDifference(const Match& match, ClientId client, EntityId entity, Tick from,
                                   double scale, const Progress& progress = {});

/// Names one layer of one entity.
struct Track {
    ClientId client;
    EntityId entity;
    Layer layer = Layer::Server;
    Alignment alignment = Alignment::SameMoment;
};

/// Calls `visit` with an entity's rows in a range. Under SameMoment a row's time is when its side
/// had it, and under SameTick that of the tick which it stands for.
void followTrack(const Match& match, const Track& track, TimeRange range,
                 const std::function<void(MatchTime, EntityView)>& visit);

/// The intents that a client had made by a moment, and that no snapshot or reconcile had acked yet.
Selection<Intent> pendingIntents(const Match& match, ClientId client, MatchTime time);

} // namespace syncscope::recorder
