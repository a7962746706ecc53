#pragma once

// Where a match's counters pass a power of two.

#include "diagnosis/reading/analysis_window.hpp"

#include <syncscope/recorder/analysis/cause.hpp>

namespace syncscope::recorder::diagnosis {

/// The greatest power of two, from kSmallestWrap, that divides a number above `after`, up to
/// `last`.
std::optional<std::int64_t> powerPassed(std::int64_t after, std::int64_t last);

struct Wrap {
    double chance = 0; ///< That any one moment lies as near to such a power of two.
    Sentence text;     ///< Such as "the input number passes 65536".
    std::string_view counter;
};

/// The greatest such power that a counter which bears on a bug passes at a tick.
std::optional<Wrap> wrapNear(const Match& match, ClientId client, Tick tick, Cause bug);

} // namespace syncscope::recorder::diagnosis
