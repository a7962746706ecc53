#pragma once

// A line's time, in whichever unit the game logs it, and the pace of a side's ticks.

#include "jsonl/json_values.hpp"

namespace syncscope::recorder {

struct JsonTime {
    std::string_view member;
    long double count = 0; ///< Holds every 64-bit number exactly.
    /// Microseconds in one unit; nothing if the member's name does not say.
    std::optional<double> unit;

    /// Throws if it is out of range.
    [[nodiscard]] Time inUnit(double microseconds) const;
};

/// Takes `time_us`, or else another of the usual members for a time.
std::optional<JsonTime> takeTime(JsonObject& line);

/// The unit of a clock that advances by `step` in a tick or frame, and that once read `count`.
/// Nothing if that is in doubt.
std::optional<double> inferTimeUnit(std::optional<double> step, std::optional<double> tickRate,
                                    long double count);

/// "seconds" for 1e6.
std::string_view timeUnitName(double microseconds);

/// Measures the time that a tick takes, whatever the pauses, restarts and coarseness of the clock.
class TickPace {
public:
    void add(std::int64_t tick, long double time);
    [[nodiscard]] std::optional<double> timePerTick() const;

private:
    struct Point {
        std::int64_t tick = 0;
        long double time = 0;
    };

    [[nodiscard]] std::optional<double> openSlope() const;

    std::optional<Point> start_;
    Point last_;
    std::vector<double> slopes_;  ///< Over runs that are long enough.
    std::optional<double> short_; ///< Over the first run that is not.
};

} // namespace syncscope::recorder
