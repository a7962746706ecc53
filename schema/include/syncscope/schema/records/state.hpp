#pragma once

// The four layers of state, and the client's decision between them.
//
// A layer is recorded in *batches*. A batch is the whole layer at one moment: `rows` names its
// entities, and `values` holds their rows one after another, each as wide as its kind.

#include <syncscope/schema/value.hpp>

#include <optional>
#include <span>

namespace syncscope {

enum class DisplayMode : std::uint8_t {
    None, ///< Outside frames.
    Predicted,
    Interpolated,
    Extrapolated,
    Smoothed,
    Held,
};

struct EntityRow {
    static constexpr std::uint8_t kSpawned = 1;    ///< A life starts, even if the id was in use.
    static constexpr std::uint8_t kRemoved = 2;    ///< The life is over; these values are its last.
    static constexpr std::uint8_t kTeleported = 4; ///< It jumped here since the batch before.

    EntityId id;
    std::uint16_t kind = 0;
    std::uint8_t flags = 0;
    DisplayMode mode = DisplayMode::None;
    std::uint32_t age = 0; ///< Received state: by how many ticks its values precede the batch.
};

/// Server: the world after step `tick`.
struct ServerState {
    Time time;
    Tick tick;
    std::span<const EntityRow> rows;
    std::span<const Value> values;
    std::uint64_t order = 0;
};

/// Client: the view that it holds after applying a snapshot. An entity that goes without a
/// `kRemoved` row has left its view. Fields that it may not see hold their defaults.
struct ReceivedState {
    Time time;
    ClientId client;
    Epoch epoch;
    Tick tick;
    std::span<const EntityRow> rows;
    std::span<const Value> values;
    std::uint64_t order = 0;
};

/// Client: its own entities after one intent. The latest record of an intent is the prediction.
struct PredictedState {
    Time time;
    ClientId client;
    Epoch epoch;
    Tick tick; ///< The tick that the intent is meant for, or the client's best guess at it.
    std::optional<IntentSeq> intent;
    bool replay = false; ///< A replay changed what had been predicted for this intent.
    std::span<const EntityRow> rows;
    std::span<const Value> values;
    std::uint64_t order = 0;
};

enum class BufferMode : std::uint8_t {
    None,
    Fixed,
    Adaptive,
    Aligned,
    Fallback, ///< Adaptive, because the link cannot meet the aligned delay.
};

/// Client: what the screen showed. Its reals are stored at their field's step.
struct Frame {
    Time time;
    ClientId client;
    Epoch epoch;
    /// The server time shown for entities that are not predicted. A game that only smooths towards
    /// the newest state has none.
    std::optional<double> renderTick;
    std::optional<double> predictedTick; ///< The server time shown for predicted entities.
    std::optional<Micros> bufferDepth;   ///< Newest snapshot less render time; negative if dry.
    BufferMode bufferMode = BufferMode::None;
    std::span<const EntityRow> rows;
    std::span<const Value> values;
    std::uint64_t order = 0;
};

/// A slot in which a prediction differed from the server's state.
struct Difference {
    std::uint16_t slot = 0;
    Value predicted;
    Value server;
};

enum class Decision : std::uint8_t {
    Matched,   ///< No error beyond the fields' tolerance.
    Corrected, ///< Replayed from the server's state, and the difference fades out.
    Snapped,   ///< Replayed, and shown at once.
    Skipped,   ///< An error was left standing.
    Adopted,   ///< There was no prediction to compare, as after joining.
};

/// Client: a snapshot held against the prediction for one entity.
struct Reconcile {
    Time time;
    ClientId client;
    Epoch epoch;
    Tick tick; ///< Of the snapshot.
    EntityId entity;
    std::uint16_t kind = 0;
    std::optional<IntentSeq> ackedIntent;
    std::optional<IntentSeq> comparedIntent; ///< Whose prediction was compared.
    Decision decision = Decision::Matched;
    std::optional<IntentSeq> firstReplayed; ///< `replayed` intents were run again from this one.
    std::uint32_t replayed = 0;
    double magnitude = 0;   ///< The distance between the two positions compared.
    double visibleJump = 0; ///< How far the replay moved the present position.
    std::span<const Difference> differences;
    std::uint64_t order = 0;
    std::span<const Value> start{}; ///< The entity's row as the replay began, if the game says.

    /// A correction is an error that was acted on.
    [[nodiscard]] constexpr bool isCorrection() const {
        return decision == Decision::Corrected || decision == Decision::Snapped;
    }
};

} // namespace syncscope
