#pragma once

// How a prediction error came about, tick by tick, and who may be to blame for it.

#include "analysis/causes/detectors.hpp"

namespace syncscope::recorder::causes {

/// One server tick on the way to a correction.
struct Step {
    Tick tick;
    std::optional<IntentSeq> intent; ///< The newest that its state includes.
    std::vector<const IntentApplied*> applied;
    std::vector<const Influence*> influences;
    const EntityView* server = nullptr;
    /// What the client had for that intent when it compared; empty if that is not recorded.
    std::span<const Value> predicted;
    const PredictedState* prediction = nullptr; ///< Null where `predicted` is a received row.
    std::uint8_t predictedFlags = 0;
};

/// The ticks from where the prediction last started afresh, or was right, to a correction.
class Course {
public:
    Course(const Inquiry& within, const Reconcile& corrected, Micros reach);

    const Inquiry& inquiry;
    const Reconcile& correction;
    const std::vector<Slot>& slots;
    Selection<Reconcile> reconciles;
    Selection<PredictedState> predictions;
    const Reconcile* previous = nullptr;
    const Reconcile* basis = nullptr; ///< The replay that the prediction stems from.
    std::vector<Step> steps;          ///< The first is the start, and the last the correction's.

    /// Whether the steps begin at the basis.
    [[nodiscard]] bool startsAtBasis() const {
        return basis != nullptr && basis->tick == steps.front().tick;
    }
    /// Whether any prediction at hand is a replay's, or one was needless. Otherwise those from
    /// before the basis are out of date.
    [[nodiscard]] bool knowsReplays() const;
    /// Whether the steps from this one have both rows, and agree with what the client compared.
    [[nodiscard]] bool traceableFrom(std::size_t first) const;

    /// The server's value less the predicted one; 0 in a slot that is not predicted.
    [[nodiscard]] double error(std::size_t step, std::size_t slot) const;
    [[nodiscard]] bool differs(std::size_t step) const;
    [[nodiscard]] bool beyondTolerance(std::size_t step) const;
    /// Whether the error of a slot changed in that step: at all, or by more than rounding can.
    [[nodiscard]] bool changes(std::size_t step, std::size_t slot) const;
    [[nodiscard]] bool leaps(std::size_t step) const;

    /// Distances; 0 where a position is not known.
    [[nodiscard]] double serverMove(std::size_t step) const;
    [[nodiscard]] double predictedMove(std::size_t step) const;
    [[nodiscard]] double positionError(std::size_t step) const;
    /// The farthest that one of the client's recent intents took it.
    [[nodiscard]] double longestIntentMove() const;

    /// The newest prediction for an intent before the correction.
    [[nodiscard]] const PredictedState* predictionFor(IntentSeq intent) const;

    Selection<IntentApplied> applied;
    Selection<Influence> influences;

private:
    void layOutSteps(Tick first);
    void addPredictions();
    [[nodiscard]] double apart(std::span<const Value> a, std::span<const Value> b) const;

    Selection<ReceivedState> received_;
    std::unordered_map<IntentSeq, const PredictedState*> newest_;
};

/// Something that the client could not know of when it predicted.
struct Suspect {
    std::size_t step = 0;
    double reach = 0;                 ///< The distance that it accounts for at once.
    bool ownPace = false;             ///< It may have changed how fast the server moves the entity.
    std::optional<IntentSeq> missing; ///< The intent that did not run in its turn.
    /// Its cause, text, evidence and intent. This may read more records, so it waits to be asked.
    std::function<Occurrence()> tell;
};

/// Stand-ins, late intents and intents that the server passed over, in one step.
Suspect suspectLateAction(const Course& course, std::size_t step, const IntentApplied& late,
                          double reach);
void suspectMissingIntents(const Course& course, std::size_t step, std::vector<Suspect>& suspects);
/// A step in which no intent ran, though the state moved on.
void suspectEmptyStep(const Course& course, std::size_t step, std::vector<Suspect>& suspects);
void suspectRefusals(const Course& course, std::size_t step, std::vector<Suspect>& suspects);
/// Influences and jumps that changed a predicted field in that step.
void suspectEffects(const Course& course, std::size_t step, bool traced,
                    std::vector<Suspect>& suspects);
/// Earlier influences on fields that the client does not predict, but that its step may read.
void suspectHiddenEffects(const Course& course, std::size_t step, std::vector<Suspect>& suspects);

/// Each of these gives its occurrence if the correction is of that cause.
std::optional<Occurrence> asQuantisation(const Inquiry& inquiry, const Reconcile& correction,
                                         double steps);
std::optional<Occurrence> asAckMismatch(const Course& course, std::size_t onset);
std::optional<Occurrence> asWrongComparison(const Course& course);
/// The client went back to the server's state, and made its next intent from there.
std::optional<Occurrence> asMissingReplay(const Course& course);
std::optional<Occurrence> asReplaySlip(const Course& course, std::size_t onset);
/// The correction before it was recorded, but changed nothing.
std::optional<Occurrence> asEmptyCorrection(const Course& course, std::size_t onset);
Occurrence asRulesDiverge(const Course& course, std::size_t onset);
/// For a game that does not record what its replays predict.
std::optional<Occurrence> asUntracedDivergence(const Course& course);

} // namespace syncscope::recorder::causes
