#pragma once

// Finds where the sides' clocks did not run evenly, and has their records read as if they had.

#include "read/time_stamps.hpp"

namespace syncscope::recorder {

/// Adapts every side that needs it, and fills Side::clockSteps but for their `time`. No side is on
/// the timeline yet.
void bridgeClockSteps(MatchParts& match);

/// What a side's own records prove: stray times, steps back, and steps too long to be a pause.
void findOwnSteps(const SideClockView& view);

/// The hole before a slice as a step with its order, if the side's peers took no notice of it.
std::optional<std::pair<std::uint64_t, ClockBridge::Step>>
findLoneForwardStep(const SideClockView& view, std::size_t slice);

/// The step between two neighbours among some stamps, by the side's ticks or else by its pace.
ClockBridge::Step measureOwnStep(const SideClockView& view, std::span<const TimeStamp> stamps,
                                 std::size_t before, std::size_t after);

/// When a record was due, by the last two of its stream; nothing without them.
std::optional<Time> dueTimeOf(const SideClockView& view, std::span<const TimeStamp> stamps,
                              std::size_t index);

/// A side's steps beyond this many stay as they are.
inline constexpr std::size_t kMostClockSteps = 256;

/// Whether the side says that its clock is never set forward, so that a hole is time that passed.
bool hasMonotonicClock(const Side& side);

} // namespace syncscope::recorder
