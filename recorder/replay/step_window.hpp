#pragma once

// What the steps of both sides are made from. The diagnosis rewrites orientations and lists in
// order to compare them, so rows are read from the match itself.

#include "diagnosis/facts/prediction_log.hpp"
#include "replay/step.hpp"

namespace syncscope::recorder::replay {

using InputKey = std::pair<Epoch, IntentSeq>;

/// One side's records of a client's inputs.
class InputIndex {
public:
    InputIndex(const diagnosis::AnalysisWindow& window, std::optional<SideId> side);

    [[nodiscard]] const Intent* find(InputKey key) const;
    /// Those after `from`, up to and with `to`, which is of the same epoch.
    [[nodiscard]] std::vector<const Intent*> between(InputKey from, IntentSeq to) const;
    /// The input that is meant for a tick.
    [[nodiscard]] const Intent* meantFor(Tick tick) const;
    [[nodiscard]] bool empty() const { return records_.empty(); }

private:
    Selection<Intent> records_;
    std::vector<const Intent*> byNumber_;
};

/// Any side's entities at one moment.
struct World {
    Tick tick;
    std::span<const EntityRow> rows;
    std::span<const Value> values;

    static World of(const auto& batch) { return {batch.tick, batch.rows, batch.values}; }
};

/// One client over a few seconds.
class StepWindow {
public:
    StepWindow(const diagnosis::Facts& of, std::size_t neighbours);

    const diagnosis::Facts& facts;
    const diagnosis::PredictionLog& log;
    const InputIndex arrived; ///< The server's.
    const InputIndex made;    ///< The client's.
    const Selection<PredictedState> predictions;
    /// The model's, or where it knows of none, a guess.
    const std::vector<EntityId> driven;
    const bool drivenIsSure;

    [[nodiscard]] bool hasServerState() const {
        return facts.supplies(facts.server, RecordKind::ServerState);
    }

    [[nodiscard]] Step begin(SideRole side, EntityView from, EntityView to, TickRange ticks) const;
    /// A null input, or one without values, leaves the step with a caveat.
    void addInput(Step& step, const Intent* input, std::optional<Tick> tick) const;
    [[nodiscard]] bool hasValues(const Intent& input) const;
    [[nodiscard]] StepInput inputOf(const Intent& input, std::optional<Tick> tick) const;
    /// Adds the inputs after `from` up to `to`, and returns them.
    std::vector<const Intent*> addInputs(Step& step, const InputIndex& index, InputKey from,
                                         IntentSeq to) const;
    void addEffect(Step& step, const Influence& effect) const;
    /// Adds the nearest of a world's entities, and a caveat if any may have touched the step's.
    /// They may have been elsewhere by what a player covers in `doubt`.
    void addNeighbours(Step& step, const World& world, Micros doubt) const;

    [[nodiscard]] bool changesPrediction(const Influence& effect, std::uint16_t kind) const;
    /// Whether two rows agree in all that is predicted, but for rounding.
    [[nodiscard]] bool predictionsAgree(std::uint16_t kind, const Row& a, const Row& b) const;

private:
    struct NearBody {
        double distance = 0; ///< Negative for the parent, and infinite without a position.
        EntityView entity;
    };

    [[nodiscard]] std::vector<NearBody> nearestTo(const Step& step, const World& world,
                                                  std::optional<Position> place) const;
    [[nodiscard]] bool controls(EntityId entity, Tick tick) const;

    /// Infinite if either has no position. It runs for every entity of every step.
    [[nodiscard]] double distanceTo(Position place, const World& world, EntityView other) const;

    std::size_t neighbours_;
    /// By kind: the slots of X, Y and perhaps Z, if they are reals and no kind has a parent.
    std::vector<std::vector<std::size_t>> plainAxes_;
    std::vector<Held<Control>> controls_; ///< Empty unless control changes near the window.
};

/// Without the server's side, they are the steps between the states that the client received.
void addServerSteps(const StepWindow& window, EntityId entity, std::vector<Step>& steps);
void addClientSteps(const StepWindow& window, EntityId entity, std::vector<Step>& steps);

} // namespace syncscope::recorder::replay
