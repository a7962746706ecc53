#include "cli/rounds_output.hpp"
#include "cli/json_members.hpp"

#include <syncscope/recorder/analysis/facts.hpp>
#include <syncscope/recorder/internal/rounds.hpp>
#include <syncscope/recorder/text/table.hpp>

#include <fmt/format.h>

namespace syncscope::cli {

using namespace recorder;

std::int64_t tickCountOf(const Match& match) {
    std::int64_t count = 0;
    for (const Round& round : match.rounds()) {
        count = std::min(count, 4 * kMaxMagnitude) +
                (round.ticks ? round.ticks->last - round.ticks->first + 1 : 0);
    }
    return count;
}

void writeRounds(JsonWriter& json, const Match& match) {
    json.objects(match.rounds(), [&](const Round& round) {
        json.member("round", round.number);
        json.member("name", round.name);
        json.member("from_s", secondsOf(round.time.first));
        json.member("until_s", secondsOf(round.time.last));
        writeTicks(json, round.ticks);
    });
}

std::string roundsText(const Match& match) {
    if (!hasSeveralRounds(match) && match.rounds().front().name.empty()) {
        return "";
    }
    Table table{{{"Round", Align::Right},
                 {"Name"},
                 {"From s", Align::Right},
                 {"Until s", Align::Right},
                 {"Ticks"}}};
    for (const Round& round : match.rounds()) {
        table.rows.push_back(
            {std::to_string(round.number), round.name,
             fmt::format("{:.1f}", std::max(0.0, secondsOf(round.time.first))),
             fmt::format("{:.1f}", secondsOf(round.time.last)),
             round.ticks ? fmt::format("{}..{}", round.ticks->first.value, round.ticks->last.value)
                         : "none"});
    }
    return "\n" + toText(table);
}

std::string roundPrefix(const Match& match, std::size_t round) {
    return hasSeveralRounds(match) ? fmt::format("round {}, ", round) : "";
}

} // namespace syncscope::cli
