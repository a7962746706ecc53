#pragma once

// The prediction error: what a client had predicted, held against the server's state at each
// snapshot. Errors are found from the values. Reconcile records only add what the client did.

#include "diagnosis/facts/facts.hpp"

#include <deque>

namespace syncscope::recorder::diagnosis {

/// One snapshot against the prediction for one entity. Without a reconcile record, the members of
/// one are filled in from the values.
struct Comparison : Reconcile {
    bool recorded = false;
    /// Predictions before this order are those that the client held when it compared.
    std::uint64_t cut = 0;
    bool rebases = false; ///< The prediction starts again from the server's state here.
    /// A correction, or where none are recorded, an error that is new since the snapshot before.
    bool mispredicted = false;
    /// With no reconcile record: inputs were pending, and the client records its replays.
    bool replayExpected = false;
    /// There is an error, but the snapshot left the entity's new state out, as a mere ack does.
    bool withheld = false;

    // By the values. `predicted` is empty if its record is missing or out of date.
    const PredictedState* prediction = nullptr;
    std::span<const Value> predicted;
    const EntityView* actual = nullptr;
    std::vector<Difference> beyondTolerance;
    /// Where the replay's `start` is not the server's state. `start` is empty if that is not known.
    std::vector<Difference> unrestored;

    const Comparison* previous = nullptr; ///< These three are of the same entity and epoch.
    const Comparison* next = nullptr;
    const Comparison* basis = nullptr; ///< The last before it that rebases.

    [[nodiscard]] bool provenRestored() const { return !start.empty() && unrestored.empty(); }
    /// Whether starting again changed what the client had predicted.
    [[nodiscard]] bool rewrites() const {
        return rebases && (recorded ? decision != Decision::Matched : !beyondTolerance.empty());
    }
};

/// A client's predictions and comparisons in and shortly before a window.
class PredictionLog {
public:
    explicit PredictionLog(const Facts& of, Micros back = kShortReach);
    PredictionLog(const PredictionLog&) = delete;
    PredictionLog& operator=(const PredictionLog&) = delete;

    const Facts& facts;
    const Micros reach; ///< How far before its snapshot a comparison can be traced.
    /// In order. In a game that numbers no inputs, the tick serves as `intent`.
    std::vector<PredictedState> predictions;
    std::vector<Comparison> comparisons; ///< In order.
    Selection<IntentApplied> applied;

    /// The newest prediction for an input before an order; null if there is none.
    [[nodiscard]] const PredictedState* newest(Epoch epoch, IntentSeq input, EntityId entity,
                                               std::uint64_t before) const;
    /// The prediction that was made with the input itself.
    [[nodiscard]] const PredictedState* firstRun(Epoch epoch, IntentSeq input,
                                                 EntityId entity) const;
    /// The client's present just before an order: its last prediction of the entity.
    [[nodiscard]] const PredictedState* presentAt(EntityId entity, std::uint64_t before) const;
    /// Empty unless the prediction has the entity as of that kind.
    [[nodiscard]] std::span<const Value> rowIn(const PredictedState* prediction, EntityId entity,
                                               std::uint16_t kind) const;

    /// The input that the client made so many after another, or before it.
    [[nodiscard]] std::optional<IntentSeq> shifted(Epoch epoch, IntentSeq input,
                                                   std::int64_t count) const;
    /// How many inputs `to` lies after `from`.
    [[nodiscard]] std::optional<std::int64_t> inputsBetween(Epoch epoch, IntentSeq from,
                                                            IntentSeq to) const;
    /// The newest input that the server's state of a tick includes, if a record tells.
    [[nodiscard]] std::optional<IntentSeq> includedAt(Epoch epoch, Tick tick) const;

    /// The server's row; without the server's side, the one that the client received.
    [[nodiscard]] const EntityView* truth(EntityId entity, Tick tick) const;
    /// The row that the client received, if it is of that very tick.
    [[nodiscard]] const EntityView* received(EntityId entity, Tick tick) const;
    /// The row in the client's view of a tick, however old.
    [[nodiscard]] std::optional<EntityView> held(EntityId entity, Tick tick) const;
    [[nodiscard]] Citation citeTruth(Tick tick, Sentence text) const;

    /// A row with its position relative to the parent that `actual` has. If it had another, its
    /// other
    /// predicted reals are absent.
    [[nodiscard]] std::span<const Value> inFrameOf(std::span<const Value> row,
                                                   const EntityView& actual, Tick tick) const;
    /// Whether ticks serve as the numbers of inputs.
    [[nodiscard]] bool byTick() const { return byTick_; }

    /// False while a client's ticks may be mere guesses, and nothing else pairs its predictions.
    [[nodiscard]] bool isComparable() const { return comparable_; }

    /// Whether a field's prediction counts, and by how much it may be off unnoticed.
    [[nodiscard]] bool counts(FieldRef field) const;
    [[nodiscard]] double toleranceOf(FieldRef field, Value value) const;

private:
    using Key = std::tuple<Epoch, IntentSeq, std::uint64_t>;

    void indexPredictions();
    void listInputs();
    void addRecorded(const Selection<Reconcile>& reconciles);
    void addUnrecorded();
    [[nodiscard]] std::span<const Difference>
    comparableDifferences(const Reconcile& reconcile) const;
    void compareValues(Comparison& comparison) const;
    void compareStart(Comparison& comparison) const;
    [[nodiscard]] bool showsReplay(const Comparison& comparison) const;
    [[nodiscard]] bool isWithheld(const Comparison& comparison) const;
    void inferDecisions();
    [[nodiscard]] const ReceivedState* viewOf(Tick tick) const;

    Selection<PredictedState> held_;
    Selection<Snapshot> arrived_;
    Selection<Snapshot> sent_;
    bool byTick_ = false;
    bool comparable_ = true;
    bool byOne_ = true; ///< Each input's number is one above the last.
    std::vector<std::pair<Key, const PredictedState*>> byInput_;
    std::vector<std::pair<Epoch, IntentSeq>> inputs_; ///< Sorted; otherwise these tell the order.
    mutable std::map<Tick, Held<ReceivedState>> views_;
    mutable std::deque<EntityView> rows_;
    mutable Arena arena_;
};

/// The same over kHorizon, for an error that grew slowly.
struct LongPredictionLog : PredictionLog {
    explicit LongPredictionLog(const Facts& of) : PredictionLog(of, kHorizon) {}
};

} // namespace syncscope::recorder::diagnosis
