// What `syncscope analyze` prints of the actions that were judged with a rewind.

#include "cli/analyze_output.hpp"
#include "cli/json_members.hpp"
#include "cli/name_output.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>
#include <syncscope/recorder/analysis/facts.hpp>
#include <syncscope/recorder/text/json_writer.hpp>
#include <syncscope/recorder/text/strings.hpp>
#include <syncscope/recorder/text/table.hpp>
#include <syncscope/schema/names.hpp>

#include <fmt/format.h>

#include <cmath>

namespace syncscope::cli {
namespace {

using namespace recorder;

using NamedSighting = std::pair<const char*, const std::optional<Sighting>*>;

std::array<NamedSighting, 4> sightingsOf(const JudgedAction& action) {
    return {{{"caster_view", &action.casterView},
             {"rewound", &action.rewound},
             {"present", &action.present},
             {"target_view", &action.targetView}}};
}

void writeVerdict(JsonWriter& json, const Names& names, const JudgedAction& action) {
    json.member("tick", action.tick.value);
    writeClient(json, "caster", names, action.caster);
    json.member("action", action.action.value);
    json.member("name", action.name);
    writeEntity(json, "target", names, action.target);
    writeClient(json, "target_client", names, action.targetClient);
    json.member("hit", action.hit);
    json.member("clamp", nameOf(action.clamp));
    json.member("claimed_tick", action.claimedTick);
    json.member("used_tick", action.usedTick);
    json.member("margin", action.margin);
    json.member("why", action.why);
    for (const auto& [name, maybe] : sightingsOf(action)) {
        if (!*maybe) {
            json.member(name, std::nullopt);
            continue;
        }
        const Sighting& sighting = **maybe;
        json.key(name).object([&] {
            json.member("tick", sighting.tick);
            json.key("position")
                .values(std::array{sighting.position.x, sighting.position.y, sighting.position.z});
            json.member("ahead_ms", millisOrNull(sighting.ahead));
            json.member("distance", sighting.distance);
        });
    }
}

std::vector<std::vector<std::string>> sightingRows(const JudgedAction& action) {
    std::vector<std::vector<std::string>> rows;
    for (const auto& [name, maybe] : sightingsOf(action)) {
        if (const std::optional<Sighting>& sighting = *maybe) {
            rows.push_back(
                {name, sighting->tick ? fmt::format("{:.2f}", *sighting->tick) : "",
                 sighting->ahead ? std::to_string(std::llround(toMillis(*sighting->ahead))) : "",
                 fmt::format("{:.2f}", sighting->distance),
                 fmt::format("{:.2f}", sighting->position.x),
                 fmt::format("{:.2f}", sighting->position.y),
                 fmt::format("{:.2f}", sighting->position.z)});
        }
    }
    return rows;
}

} // namespace

std::string verdictsText(const Match& match, const std::vector<JudgedAction>& actions,
                         Format format) {
    if (format == Format::Json) {
        JsonWriter json;
        json.object([&] {
            json.key("verdicts").objects(actions, [&](const JudgedAction& action) {
                json.member("round", match.roundAt(action.time).number);
                writeVerdict(json, match.names(), action);
            });
        });
        return json.text();
    }
    Table all{{{"judged_tick"},
               {"caster"},
               {"action"},
               {"target"},
               {"hit"},
               {"view"},
               {"tick"},
               {"ahead_ms"},
               {"distance"},
               {"x"},
               {"y"},
               {"z"},
               {"caster_name"},
               {"target_name"}}};
    const Names& names = match.names();
    const std::string unit = positionUnitOf(match.description());
    std::string text = actions.empty() ? "No action was judged with a rewind there.\n" : "";
    for (const JudgedAction& action : actions) {
        const Table views{{{"Target in"},
                           {"Tick", Align::Right},
                           {"Ahead ms", Align::Right},
                           {"Apart " + unit, Align::Right},
                           {"x", Align::Right},
                           {"y", Align::Right},
                           {"z", Align::Right}},
                          sightingRows(action)};
        text += fmt::format(
            "{}Tick {}: client {}'s {} {} {} entity {}{}\n{}\n{}", text.empty() ? "" : "\n",
            action.tick.value, printable(names.of(action.caster)),
            action.name.empty() ? "action" : printable(action.name), action.action.value,
            action.hit ? "hit" : "missed", printable(names.of(action.target)),
            action.targetClient == kNoClient
                ? ""
                : fmt::format(" (client {})", printable(names.of(action.targetClient))),
            paragraph(action.why), toText(views));
        for (std::vector<std::string> row : views.rows) {
            row.insert(row.begin(),
                       {std::to_string(action.tick.value), std::to_string(action.caster.value),
                        std::to_string(action.action.value), std::to_string(action.target.value),
                        action.hit ? "true" : "false"});
            row.insert(row.end(), {names.of(action.caster), nameOrNothing(names, action.target)});
            all.rows.push_back(std::move(row));
        }
    }
    return format == Format::Csv ? toCsv(all) : text;
}

} // namespace syncscope::cli
