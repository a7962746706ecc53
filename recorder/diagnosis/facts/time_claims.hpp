#pragma once

// How much play a client's inputs claim, against the time that passed.

#include "diagnosis/facts/facts.hpp"

#include <syncscope/recorder/analysis/findings.hpp>

namespace syncscope::recorder::diagnosis {

/// Seconds in which the inputs claimed more time than can have passed, or far less than did.
struct WrongPace {
    enum class Reading : std::uint8_t {
        Cheat,     ///< They are too long, or too many for the client's frames.
        FrameRate, ///< Each frame makes one, and each moves the player by the same time.
        Either,    ///< They are too many, and the client's frames are not recorded.
    };

    Reading reading = Reading::Either;
    TickRange ticks;
    MatchTime time;
    double rate = 1; ///< Claimed seconds in a second.
    double inputsASecond = 0;
    Micros each{}; ///< What one usually claims.
    IntentRef first;
    Citation evidence;
    bool stated = true; ///< By the inputs. Otherwise the player's speed shows what they claim.
};

struct TimeClaims {
    explicit TimeClaims(const Facts& facts);

    std::optional<WrongPace> wrong;
};

} // namespace syncscope::recorder::diagnosis
