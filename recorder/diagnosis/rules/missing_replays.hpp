#pragma once

// A client that takes the server's state and does not replay its pending inputs. Its old
// predictions stay on record, so the errors that follow look like many other faults.

#include "diagnosis/rules/rule.hpp"

namespace syncscope::recorder::diagnosis {

/// The snapshots after which the next prediction is one step from the server's state, though
/// several inputs were pending.
class MissingReplays {
public:
    explicit MissingReplays(const Facts& facts);

    struct Restart {
        const Comparison* snapshot = nullptr;
        const PredictedState* next = nullptr;
    };

    /// The last of them shortly before a comparison, or else the first shortly after it. Null
    /// unless that is how the client mostly treats its errors.
    [[nodiscard]] const Restart* near(const Comparison& comparison) const;

private:
    const Facts& facts_;
    std::vector<Restart> restarts_;
    bool habitual_ = false;
};

/// An error that follows another, while the client keeps leaving its replays out.
std::optional<Occurrence> asHabitOfNoReplay(const ErrorTrace& trace);

} // namespace syncscope::recorder::diagnosis
