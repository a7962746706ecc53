#pragma once

// The four layers of state, side by side.

#include <syncscope/recorder/match.hpp>

#include <array>

namespace syncscope::recorder {

enum class Layer : std::uint8_t { Server, Received, Predicted, Displayed };

inline constexpr std::array kLayers{Layer::Server, Layer::Received, Layer::Predicted,
                                    Layer::Displayed};

/// One of something for each layer.
template <class T>
struct PerLayer {
    std::array<T, kLayers.size()> items{};

    T& operator[](Layer layer) { return items[static_cast<std::size_t>(layer)]; }
    const T& operator[](Layer layer) const { return items[static_cast<std::size_t>(layer)]; }
};

/// Which of each layer's states are set side by side.
enum class Alignment : std::uint8_t {
    SameTick,   ///< Those that stand for one server tick. What differs is error.
    SameMoment, ///< Those that each side held at one moment. They differ by latency too.
};

struct SceneEntity {
    EntityRow row;
    std::span<const Value> values;
    std::optional<Position> position;
    std::optional<double> tick; ///< The server time that it stands for, where that is known.
    std::uint64_t order = 0;    ///< These two are of the record that has the row.
    MatchTime time{};
};

struct SceneLayer {
    bool recorded = false;           ///< Whether the lack of entities means that there were none.
    std::optional<IntentSeq> intent; ///< Predicted: the newest intent that it includes.
    /// Predicted: the server has a state after just that intent, and the entities' tick names it.
    /// Without an intent's number, its own tick is sure.
    bool paired = false;
    std::vector<SceneEntity> entities;
    std::vector<std::shared_ptr<const void>> held; ///< What the entities' values borrow from.

    [[nodiscard]] const SceneEntity* find(EntityId entity) const;
};

struct Scene {
    ClientId client = kNoClient;
    MatchTime time;
    Tick tick; ///< The server's, at that time.
    Alignment alignment = Alignment::SameMoment;
    std::vector<EntityId> controlled; ///< What the client predicts.
    PerLayer<SceneLayer> layers;

    [[nodiscard]] bool controls(EntityId entity) const;
    /// The entity in the first layer that has it.
    [[nodiscard]] const SceneEntity* find(EntityId entity) const;
};

/// Only recorded states are shown, never blends. Under SameTick that is the newest snapshot at or
/// before the tick, the prediction for the last intent that the server had run by then, as it stood
/// when the client heard of that tick, and the frame whose time is nearest, or else the first after
/// that prediction. With kNoClient there is only the server's layer.
Scene sceneAt(const Match& match, ClientId client, MatchTime time, Alignment alignment);

/// The first moment whose scene is of a tick: when it began, rounded up.
MatchTime momentOfTick(const Match& match, Tick tick);

/// Whether the side that a layer comes from is there and records it at all.
bool suppliesLayer(const Match& match, ClientId client, Layer layer);

} // namespace syncscope::recorder
