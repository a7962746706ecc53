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

inline constexpr std::size_t kChangePatterns = 8; ///< See changePatternOf().
inline constexpr std::size_t kMissClasses = 7;    ///< How far off a slot's last prediction was.
inline constexpr std::size_t kLeadClasses = 4;    ///< Leads up to kStopped count as one.

/// A moving field has symbols for its misses in each context, and then two for large ones. Any
/// other field has only the two, for rises and for falls.
inline constexpr std::size_t kMissContexts = kMissClasses * kLeadClasses;

struct FieldModel {
    std::array<std::array<BitModel, kLeads>, kChangePatterns> changed;
    std::array<BitModel, 4> repeats;
    std::array<BitModel, 4> negative;
    std::array<std::array<BitModel, 3>, 8> topBits; ///< By width: the two after the leading 1.
    BitModel likeSibling;
};

struct KindModel {
    std::array<BitModel, 2 * kChangePatterns> same;
    std::array<BitModel, 2 * kChangePatterns> changed;
    BitModel held;
    std::array<std::array<BitModel, 2>, kChangePatterns> restChanged; ///< Also by whether it moved.
    BitModel slowChanged;
};

struct ListModel {
    BitModel end;
    BitModel stillUnknown;
    std::array<SymbolModel, 2> rareStep; ///< By whether the baseline has more entities.
    SymbolModel idGap;
    SymbolModel kind;
    SymbolModel stayAge;
    SymbolModel jumpAge;
    std::array<BitModel, 3> access;
    BitModel spawned;
    BitModel jumped;
};

struct ContextModel {
    ListModel list;
    std::vector<KindModel> kinds;
    std::vector<FieldModel> fields;
    std::vector<SymbolModel> symbols;
};

} // namespace syncscope::netcore
