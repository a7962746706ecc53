#pragma once

#include "diagnosis/reading/analysis_window.hpp"

namespace syncscope::recorder::diagnosis {

/// An entity's own player may get its fields more finely than everybody else does.
enum class Viewer : std::uint8_t { Owner, Other };

/// Whether a value is no multiple of a step.
bool isOffGrid(const Field& field, double step, Value value);

/// How finely each field reaches each viewer: what the game declares, corrected by holding received
/// values against the server's.
class WirePrecision {
public:
    explicit WirePrecision(const Match& match);

    void learn(const AnalysisWindow& window, std::span<const EntityId> owned);

    /// 0 for a field that travels exactly.
    [[nodiscard]] double stepOf(FieldRef field, Viewer viewer) const {
        return kinds_[field.kind][field.slot][static_cast<std::size_t>(viewer)].step;
    }
    /// Whether to say that it is rounded. With few samples its declared step is still allowed for,
    /// even where the viewer has had unrounded values.
    [[nodiscard]] bool rounds(FieldRef field, Viewer viewer) const;
    /// What sending can put between two positions of a kind.
    [[nodiscard]] double positionSlack(std::uint16_t kind, Viewer viewer) const;

private:
    struct Samples {
        double declared = 0;
        double step = 0;
        std::optional<double> positionThreshold; ///< Absent if the field is no position.
        std::vector<double> gaps;                ///< Between the received and the server's value.
        std::vector<double> changes;             ///< Of the server's value, in the tick before.
        std::size_t offGrid = 0;  ///< Values that are no multiple of the declared step.
        bool seenOffGrid = false; ///< Also among those that did not change.
    };

    static void add(Samples& samples, const Field& field, Value held, Value actual, Value before);
    static void conclude(Samples& samples, const Field& field);

    std::vector<std::vector<std::array<Samples, 2>>> kinds_;
};

} // namespace syncscope::recorder::diagnosis
