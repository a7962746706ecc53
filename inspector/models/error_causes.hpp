#pragma once

#include "state/nearby_findings.hpp"

namespace syncscope::inspector {

/// Tells which finding an error of the selected client belongs to, for the errors in view.
/// It lasts until the next diagnosis.
class ErrorCauses {
public:
    explicit ErrorCauses(const Session& session);

    /// Several findings may span a tick. It is then the one that explains the error's correction,
    /// and without a correction the one with the shortest episode. Null if none spans it.
    [[nodiscard]] const recorder::Finding* of(recorder::ErrorType type, Tick tick) const;

private:
    struct Span {
        TickRange ticks;
        const recorder::Finding* finding = nullptr;
    };
    struct Corrected {
        Tick tick;
        double magnitude = 0;
        const recorder::Finding* finding = nullptr;
    };

    std::vector<Span> spans_;          ///< The shortest first, and then the gravest.
    std::vector<Corrected> corrected_; ///< By tick, and then the largest first.
};

} // namespace syncscope::inspector
