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
inline constexpr std::size_t kMissClasses = 7; ///< How far off a slot's last prediction was.
inline constexpr std::size_t kLeadClasses = 4; ///< Leads up to kStopped count as one.

/// A moving field has symbols for its misses in each context, and then two for large ones. Any
/// other field has only the two, for rises and for falls.
inline constexpr std::size_t kMissContexts = kMissClasses * kLeadClasses;

struct FieldOdds {
    std::array<std::array<Odds, kLeads>, kRhythms> changed;
    std::array<Odds, 4> repeats;
    std::array<Odds, 4> negative;
    std::array<std::array<Odds, 3>, 8> topBits; ///< By width: the two after the leading 1.
    Odds likeSibling;
};

struct KindOdds {
    std::array<Odds, 2 * kRhythms> same;
    std::array<Odds, 2 * kRhythms> changed;
    Odds held;
    std::array<std::array<Odds, 2>, kRhythms> restChanged; ///< Also by whether it moved.
    Odds slowChanged;
};

struct ListOdds {
    Odds end;
    Odds stillUnknown;
    std::array<SymbolOdds, 2> rareStep; ///< By whether the baseline has more entities.
    SymbolOdds idGap;
    SymbolOdds kind;
    SymbolOdds stayAge;
    SymbolOdds jumpAge;
    std::array<Odds, 3> access;
    Odds spawned;
    Odds jumped;
};

struct Model {
    ListOdds list;
    std::vector<KindOdds> kinds;
    std::vector<FieldOdds> fields;
    std::vector<SymbolOdds> symbols;
};

} // namespace syncscope::netcore
