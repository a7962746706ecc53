#pragma once

// Guesses at a slot's next value. Both ends must guess alike, so only integers and the basic
// operations of IEEE 754 appear here.

#include "snapshot/snapshot_frame.hpp"

namespace syncscope::netcore {

/// Sorts a history of changes into kChangePatterns classes: for how long it has changed, or has
/// not.
inline std::size_t changePatternOf(std::uint8_t history) {
    static constexpr auto kByHistory = [] {
        constexpr std::array<std::uint8_t, 9> kByQuietSamples{0, 3, 4, 5, 6, 6, 6, 6, 7};
        constexpr std::array<std::uint8_t, 9> kByBusySamples{0, 0, 1, 1, 2, 2, 2, 2, 2};
        std::array<std::uint8_t, 256> patterns{};
        for (std::size_t at = 0; at < patterns.size(); ++at) {
            const auto bits = static_cast<std::uint8_t>(at);
            patterns[at] = at % 2 == 0 ? kByQuietSamples[std::countr_zero(bits)]
                                       : kByBusySamples[std::countr_one(bits)];
        }
        return patterns;
    }();
    return kByHistory[history];
}

/// The slot's code that `code` stands for: itself, or for an angle the one within the turn.
inline Code intoTurn(const WireSlot& slot, Code code) {
    const Code offset = wrappingDifference(code, slot.low);
    if (!slot.wraps || static_cast<std::uint64_t>(offset) <= slot.span) {
        return code;
    }
    const auto turn = static_cast<Code>(slot.span + 1);
    const Code rest = offset % turn;
    return slot.low + (rest < 0 ? rest + turn : rest);
}

/// From one code of a slot that wraps to another, the short way round.
inline Code turnDistance(const WireSlot& slot, Code from, Code to) {
    const auto half = static_cast<Code>(slot.span / 2);
    const auto turn = static_cast<Code>(slot.span + 1);
    const Code straight = to - from;
    // Shifts stand for comparisons here, which would become branches that cannot be foreseen.
    return straight + (turn & (straight + half) >> 63) - (turn & (half - straight) >> 63);
}

/// `to` less `from`, both codes of the slot; the short way round for an angle.
inline Code codeDistance(const WireSlot& slot, Code from, Code to) {
    return slot.wraps ? turnDistance(slot, from, to) : wrappingDifference(to, from);
}

/// The direction of a vector other than zero, in turns from -0.5 to 0.5, to within 0.0003.
inline double turnsOf(double x, double y) {
    const double across = std::abs(x);
    const double along = std::abs(y);
    const double slope = std::min(across, along) / std::max(across, along);
    const double inOctant = slope * (0.125 + (1 - slope) * (0.03895 + 0.01055 * slope));
    // Each mirroring is about the middle of its range, which takes no branch.
    const double inQuadrant = 0.125 - std::copysign(0.125 - inOctant, across - along);
    return std::copysign(0.25 - std::copysign(0.25 - inQuadrant, x), y);
}

/// The code of a facing that points along a movement; `otherwise` if there is none.
inline Code headingOf(const WireSlot& facing, const Cell& x, const Cell& y, Code otherwise) {
    const std::int32_t dx = (x.history & 1U) != 0 ? x.delta : 0;
    const std::int32_t dy = (y.history & 1U) != 0 ? y.delta : 0;
    if (dx == 0 && dy == 0) {
        return otherwise;
    }
    const double turns = turnsOf(dx, dy);
    const double steps =
        (turns + static_cast<double>(dy < 0)) * static_cast<double>(facing.span + 1);
    return intoTurn(facing, static_cast<Code>(2 * steps + 1) / 2);
}

/// Scales a change over one interval to the next.
class Stretch {
public:
    Stretch(std::uint16_t fromTicks, std::uint16_t toTicks)
        : factor_(fromTicks == toTicks ? kOne : kOne * toTicks / fromTicks) {}

    Code operator()(std::int32_t delta) const { return (delta * factor_ + kOne / 2) >> kShift; }

private:
    static constexpr int kShift = 12;
    static constexpr Code kOne = 1 << kShift;

    Code factor_;
};

} // namespace syncscope::netcore
