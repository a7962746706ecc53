#pragma once

// Holds a program's answer against what one side recorded.

#include "replay/step_json.hpp"

namespace syncscope::recorder::replay {

enum class Closeness : std::uint8_t {
    Exact,
    FloatNoise, ///< As between a float and a double.
    OneStep,    ///< As between a rounded value and the true one.
    Apart,
};

struct SlotDifference {
    std::size_t slot = 0;
    Closeness closeness = Closeness::Apart;
};

struct StepComparison {
    Closeness closeness = Closeness::Exact; ///< Of the slot that is farthest off.
    std::vector<SlotDifference> slots;      ///< Those beyond float noise, positions last.
    bool comparedAny = false;
    bool withinWireStep = true; ///< Sending the start could have caused all of them.
};

/// The program's value less the recorded one, of any slot of a row; NaN if either is not a number.
double errorIn(const std::vector<Slot>& slots, std::size_t slot, const Row& answer,
               const Row& recorded);

/// It learns from a side's steps how coarsely each field was recorded.
class StepComparer {
public:
    explicit StepComparer(const Description& description);

    void learn(const Step& step);
    /// A field counts if it is predicted, and on the server also if the program changes it.
    StepComparison compare(const Step& step, const Answer& answer);

    /// For each number of the start, two starts with it a little lower and higher.
    [[nodiscard]] std::vector<Row> nudgedStarts(const Step& step) const;
    /// Whether the answers to those starts reach what was recorded, in each slot that differs.
    [[nodiscard]] bool roundingExplains(const Step& step, const Answer& answer,
                                        const StepComparison& comparison,
                                        std::span<const Answer> nudged) const;

    /// Whether the program has answered more finely than a field is recorded.
    [[nodiscard]] bool recordingIsCoarser() const;
    /// The predicted fields that were recorded and never answered, such as "player.vz".
    [[nodiscard]] std::vector<std::string> unansweredFields() const;
    /// What must be answered for agreement to mean something, and never was: "the position", or
    /// the field of a repro's finding. Empty if nothing is lacking.
    [[nodiscard]] std::string vitalUnanswered(std::string_view findingField) const;
    [[nodiscard]] const std::vector<Slot>& slotsOf(std::uint16_t kind) const {
        return rows_.slotsOfKind(kind);
    }

private:
    struct SlotHistory {
        bool onStep = true; ///< Every value so far is a multiple of the field's step.
        bool onOwnerStep = true;
        int decimals = 0; ///< The most that any value has needed.
        bool answeredFiner = false;
        bool asked = false;
        bool answered = false;

        [[nodiscard]] double declaredGrid(const Field& field) const;
        /// The resolution of the recorded values; 0 if they are not seen to be rounded.
        [[nodiscard]] double grid(const Field& field) const;
    };

    /// The errors of an entity's steps in a row, added up.
    struct ErrorSums {
        Row lastResult;
        std::vector<double> bySlot;
        double steps = 0;
    };

    Closeness closenessOf(const Step& step, const Answer& answer, std::size_t slot,
                          ErrorSums& sums);

    const Description& description_;
    RowReader rows_;
    std::vector<std::vector<SlotHistory>> history_;
    std::map<ClientId, ErrorSums> sums_;
    bool answeredFraction_ = false;
};

} // namespace syncscope::recorder::replay
