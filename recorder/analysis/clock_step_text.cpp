#include "analysis/clock_step_text.hpp"

#include <syncscope/recorder/analysis/facts.hpp>

#include <fmt/format.h>

#include <cmath>

namespace syncscope::recorder {

std::string describeClockStep(const ClockStep& step) {
    constexpr double kDay = 86'400;
    const double seconds = std::abs(toSeconds(step.size));
    const std::string size = seconds < 2 * kDay ? fmt::format("{:.3f} s", seconds)
                                                : fmt::format("{:.1f} days", seconds / kDay);
    const double at = toSeconds(step.time.time_since_epoch());
    if (step.kind == ClockStep::Kind::Stray) {
        return fmt::format("a stray time at {:.1f} s is {} too {} (placed by its neighbours)", at,
                           size, step.size > Micros() ? "late" : "early");
    }
    return fmt::format(
        "the clock {} {} at {:.1f} s ({})",
        step.size > Micros() ? "steps forward by" : "steps back, or stood still, by", size, at,
        step.uncertainty ? fmt::format("bridged to within {:.1f} ms", toMillis(*step.uncertainty))
                         : "bridged by its own ticks and pace; no other side measures it");
}

std::vector<std::string> clockStepNotes(const Match& match) {
    constexpr std::size_t kMostListed = 8;
    std::vector<std::string> notes;
    std::size_t count = 0;
    for (const Side& side : match.sides()) {
        for (const ClockStep& step : side.clockSteps) {
            if (++count <= kMostListed) {
                notes.push_back(fmt::format("On {}{}, {}.",
                                            side.info.role == SideRole::Server ? "the " : "",
                                            sideName(match, side), describeClockStep(step)));
            }
        }
    }
    if (count > kMostListed) {
        notes.push_back(fmt::format("`syncscope info --format json` lists all {} clock steps and "
                                    "stray times.",
                                    count));
    }
    return notes;
}

} // namespace syncscope::recorder
