#pragma once

// What became of each input: when it reached the server, and when its turn came.

#include "diagnosis/facts/facts.hpp"

namespace syncscope::recorder::diagnosis {

/// The moment at which the server used up an input's number.
struct InputTurn {
    Epoch epoch;
    IntentSeq input;
    Tick tick;
    MatchTime time;
    std::optional<MatchTime> arrived;
    Citation record; ///< An intent_applied record, or else the snapshot that acks the input.

    /// Negative if it came too late.
    [[nodiscard]] std::optional<Micros> wait() const {
        return arrived ? std::optional(time - *arrived) : std::nullopt;
    }
};

/// Why an input did not run when it was due.
enum class Miss : std::uint8_t {
    Late,
    Dropped, ///< It had arrived.
    NeverMade,
    NeverSent,
    Lost,    ///< Later ones arrived.
    HeldUp,  ///< Neither it nor any later one arrived in the records that follow.
    Unknown, ///< Arrivals are not recorded.
};

struct InputFate {
    Miss miss = Miss::Unknown;
    std::optional<Citation> arrival;
};

class InputFates {
public:
    explicit InputFates(const Facts& of);

    std::vector<InputTurn> turns; ///< Those of the window, in order.

    [[nodiscard]] bool knowsArrivals() const { return !arrivals_.empty(); }
    /// When an input first reached the server, if that was in or near the window.
    [[nodiscard]] std::optional<MatchTime> arrivalOf(Epoch epoch, IntentSeq input) const;
    [[nodiscard]] InputFate fateOf(Epoch epoch, IntentSeq input, MatchTime due) const;
    /// The tick that an input names, if it does.
    [[nodiscard]] std::optional<Tick> meantFor(Epoch epoch, IntentSeq input,
                                               MatchTime arrived) const;
    /// The input that the client made after another, if that can be known.
    [[nodiscard]] std::optional<IntentSeq> after(Epoch epoch, IntentSeq input) const;

private:
    [[nodiscard]] std::optional<Citation> findArrival(Epoch epoch, IntentSeq input,
                                                      TimeRange range) const;

    const Facts& facts_;
    std::vector<std::tuple<Epoch, IntentSeq, MatchTime>> arrivals_; ///< Sorted.
    std::vector<std::pair<Epoch, IntentSeq>> made_; ///< Sorted, if numbers are not consecutive.
};

} // namespace syncscope::recorder::diagnosis
