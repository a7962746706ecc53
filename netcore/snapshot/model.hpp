#pragma once

// All that the coder has learnt of one client's traffic. Each datagram starts from the model that
// its baseline ended with, so both ends agree whatever is lost. Nothing here is trained ahead.

#include "snapshot/numbers.hpp"

#include <vector>

namespace syncscope::netcore {

/// How the value before this one in the row turned out.
enum Lead : std::uint8_t {
    kNoChangeYet, ///< Nothing in the row has changed so far.
    kUnchanged,
    kStopped, ///< Unchanged, though it had been changing.
    kNear,    ///< Changed as predicted, give or take a step.
    kOff,
    kFar,
    kLeads,
};

inline constexpr std::size_t kRhythms = 8;     ///< See rhythmOf().
inline constexpr std::size_t kMissClasses = 5; ///< How far off a slot's last prediction was.
inline constexpr std::size_t kLeadClasses = 4; ///< Leads up to kStopped count as one.

struct FieldOdds {
    std::array<std::array<Odds, kLeads>, kRhythms> changed;
    std::array<Odds, 4> repeats;
    std::array<Odds, 8> negative;
    std::array<std::array<Odds, 4>, 8> topBits; ///< By width: the two after the leading 1.
    Odds likeSibling;
};

struct KindOdds {
    std::array<Odds, 2 * kRhythms> same;
    std::array<Odds, 2 * kRhythms> changed;
    Odds held;
    Odds slowChanged;
};

struct ListOdds {
    Odds end;
    Odds stillUnknown;
    std::array<std::array<Odds, 16>, 2> rareStep; ///< By whether the baseline has more entities.
    WidthOdds idGap;
    WidthOdds kind;
    WidthOdds stayAge;
    WidthOdds jumpAge;
    std::array<Odds, 4> access;
    Odds spawned;
    Odds jumped;
};

struct Model {
    ListOdds list;
    std::vector<KindOdds> kinds;
    std::vector<FieldOdds> fields;
    std::vector<WidthOdds> widths;
};

} // namespace syncscope::netcore
