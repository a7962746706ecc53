#pragma once

// Members that several commands' JSON has.

#include <syncscope/recorder/match.hpp>
#include <syncscope/recorder/text/json_writer.hpp>

namespace syncscope::cli {

inline std::optional<double> millisOrNull(std::optional<Micros> span) {
    return span ? std::optional(toMillis(*span)) : std::nullopt;
}

inline void writeTicks(recorder::JsonWriter& json, std::optional<recorder::TickRange> ticks) {
    json.member("first_tick", ticks ? std::optional(ticks->first.value) : std::nullopt);
    json.member("last_tick", ticks ? std::optional(ticks->last.value) : std::nullopt);
}

} // namespace syncscope::cli
