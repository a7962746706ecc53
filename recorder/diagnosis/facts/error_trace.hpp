#pragma once

// How a prediction error came about, step by step.

#include "diagnosis/facts/prediction_log.hpp"

namespace syncscope::recorder::diagnosis {

/// One server tick on the way to an error, with any before it for which a side's row is unknown.
struct Step {
    Tick tick;
    std::int64_t ticks = 1;
    std::optional<IntentSeq> intent; ///< The newest that its state includes.
    std::vector<const IntentApplied*> applied;
    std::vector<const Influence*>
        influences; ///< Those that the client did not predict as they came.
    std::vector<const Influence*> mispredicted; ///< The client's own that did not come so.
    const EntityView* server = nullptr;
    std::optional<Tick> jump; ///< In which the server marked a teleport or a new life.
    /// What the client had for that input when it compared; empty if that is not known.
    std::span<const Value> predicted;
    const PredictedState* prediction = nullptr; ///< Null unless `predicted` is such a record's.
    std::uint8_t predictedFlags = 0;

    [[nodiscard]] Tick firstTick() const { return tick - ticks + 1; }
    /// How often the entity can have moved in it: once for each input, and at least once a tick.
    [[nodiscard]] double moves() const {
        return static_cast<double>(std::max(std::ssize(applied), ticks));
    }
    [[nodiscard]] bool hasStandIn() const {
        return std::ranges::any_of(applied,
                                   [](const IntentApplied* each) { return isStandIn(*each); });
    }
};

/// An influence that lists no field may have changed any.
inline bool touches(const Influence& influence, const Slot& slot) {
    return influence.fields.empty() || std::ranges::count(influence.fields, slot.fieldIndex) > 0 ||
           (isPosition(slot.field) && influence.distance > 0);
}

/// Whether two records can be of one effect. Either may leave its reason or source out.
inline bool sameEffect(const Influence& a, const Influence& b) {
    return (a.reason == b.reason || a.reason.empty() || b.reason.empty()) &&
           (a.source == b.source || a.source == kNoEntity || b.source == kNoEntity);
}

/// The steps in which an error came about.
struct Onset {
    bool traced = false;    ///< By the rows of both sides. Otherwise it is anywhere since `start`.
    std::size_t start = 1;  ///< Since which there has been some error.
    std::size_t first = 1;  ///< In which it began to grow as it did.
    std::size_t breach = 1; ///< In which it passed the tolerance.
};

/// The steps from where the prediction last started afresh to a misprediction.
class ErrorTrace {
public:
    ErrorTrace(const PredictionLog& of, const Comparison& wrong);
    ErrorTrace(const ErrorTrace&) = delete;
    ErrorTrace& operator=(const ErrorTrace&) = delete;

    const Facts& facts;
    const PredictionLog& log;
    const Comparison& correction;
    const Comparison* basis; ///< The replay that the prediction stems from.
    const std::vector<Slot>& slots;
    std::vector<Step> steps; ///< The first is the start, and the last the correction's.
    Onset onset;
    Selection<Influence> influences; ///< On the entity, from well before the start.
    std::vector<const Influence*>
        predictedEffects; ///< The client's, as they stood when it compared.
    /// Something else may explain the error, so it shows nothing by itself.
    bool excused = false;

    [[nodiscard]] bool startsAtBasis() const {
        return basis != nullptr && basis->tick == steps.front().tick;
    }
    /// Whether the client's own inputs move the entity.
    [[nodiscard]] bool isDriven() const {
        return facts.self.drivenIsSure && facts.self.drives(correction.entity);
    }
    /// Whether the predictions after the basis are on record.
    [[nodiscard]] bool knowsReplays() const {
        return facts.self.replays || basis == nullptr || !basis->rewrites();
    }
    /// Whether the lack of such a record of the server's is evidence, since the error's start.
    [[nodiscard]] bool serverRecorded(RecordKind kind) const {
        return facts.serverRecorded(kind, {steps[onset.start].firstTick(), correction.tick});
    }
    /// Whether the client predicted one of `influences` as it came.
    [[nodiscard]] bool foresaw(const Influence& applied) const;
    /// The first step that includes a predicted effect, or the number of steps.
    [[nodiscard]] std::size_t stepOf(const Influence& predicted) const;
    [[nodiscard]] FieldRef fieldOf(std::size_t slot) const { return {correction.kind, slot}; }
    [[nodiscard]] double slack() const {
        return facts.positionSlack(correction.kind, Viewer::Owner);
    }

    /// The server's value less the predicted one; 0 in a slot that is not predicted.
    [[nodiscard]] double error(std::size_t step, std::size_t slot) const;
    [[nodiscard]] double growth(std::size_t step, std::size_t slot) const {
        return error(step, slot) - error(step - 1, slot);
    }
    [[nodiscard]] bool differs(std::size_t step) const;
    [[nodiscard]] bool beyondTolerance(std::size_t step) const;
    /// Whether the error changed in that step: at all, or by more than rounding can.
    [[nodiscard]] bool changes(std::size_t step, std::size_t slot) const;
    [[nodiscard]] bool leaps(std::size_t step, std::size_t slot) const;
    [[nodiscard]] bool leaps(std::size_t step) const;
    /// The slot that went wrong first in a step. A position only follows from the other fields.
    [[nodiscard]] std::size_t leadingSlot(std::size_t step) const;

    /// Distances; 0 where a position is not known.
    [[nodiscard]] double serverMove(std::size_t step) const;
    [[nodiscard]] double predictedMove(std::size_t step) const;
    [[nodiscard]] double positionError(std::size_t step) const;
    /// How far the server's move in a step is from the predicted one.
    [[nodiscard]] double positionGrowth(std::size_t step) const;
    /// The farthest that one of the client's recent inputs took it.
    [[nodiscard]] double longestInputMove() const;
    [[nodiscard]] std::optional<Position> positionIn(std::span<const Value> row) const;
    /// The same for arithmetic: not a number where the row has none, so that every test of it
    /// fails.
    [[nodiscard]] Position placeIn(std::span<const Value> row) const {
        return positionIn(row).value_or(Position{NAN, NAN, NAN});
    }

    /// The newest recorded prediction for an input before the correction, even if out of date.
    [[nodiscard]] const PredictedState* predictionFor(std::optional<IntentSeq> input) const;
    [[nodiscard]] std::span<const Value> rowIn(const PredictedState* prediction) const {
        return log.rowIn(prediction, correction.entity, correction.kind);
    }
    [[nodiscard]] std::optional<IntentSeq> shifted(std::optional<IntentSeq> input,
                                                   std::int64_t count) const {
        return input ? log.shifted(correction.epoch, *input, count) : std::nullopt;
    }

private:
    void layOutSteps(Tick first);
    void addPredictions();
    [[nodiscard]] bool endsAsCompared() const;
    void mergeUnknownSteps();
    void addPredictedEffects();
    void findOnset();
    [[nodiscard]] double apart(std::span<const Value> a, std::span<const Value> b) const;

    Selection<Influence> clientEffects_;
    std::vector<const Influence*> foreseen_;
    std::vector<Value> compared_; ///< The last step's row, where only the reconcile tells it.
};

} // namespace syncscope::recorder::diagnosis
