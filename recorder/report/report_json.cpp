#include "report/figures.hpp"

#include <syncscope/recorder/analysis/facts.hpp>
#include <syncscope/recorder/text/json_writer.hpp>
#include <syncscope/schema/names.hpp>

namespace syncscope::recorder {
namespace {

void writeFigures(JsonWriter& json, const Figures& figures) {
    for (const Figure& figure : figures) {
        json.member(figure.name, figure.value);
    }
}

void writeEachWay(JsonWriter& json, const EachWay<Traffic>& traffic) {
    for (const Direction direction : kDirections) {
        json.key(nameOf(direction)).object([&] {
            writeFigures(json, figuresOf(traffic[direction]));
            json.member("lower_bound", traffic[direction].lowerBound);
            json.member("payload_only", traffic[direction].payloadOnly);
        });
    }
}

void writeReportFacts(JsonWriter& json, const Report& report) {
    json.member("match_id", report.matchId);
    json.member("game", report.game);
    json.member("build_label", report.buildLabel);
    json.member("tick_rate", report.tickRate);
    json.key("settings").object([&] {
        for (const auto& [name, value] : report.settings) {
            json.member(name, value);
        }
    });
    json.member("from_s", secondsOf(report.range.first));
    json.member("until_s", secondsOf(report.range.last));
    json.member("first_tick",
                report.ticks ? std::optional(report.ticks->first.value) : std::nullopt);
    json.member("last_tick", report.ticks ? std::optional(report.ticks->last.value) : std::nullopt);
    json.member("complete", report.complete);
    json.member("dropped_records", report.droppedRecords);
    json.key("limits").values(report.limits);
}

void writeReportTraffic(JsonWriter& json, const Report& report) {
    json.key("per_client").object([&] { writeEachWay(json, report.perClient); });
    json.key("total").object([&] { writeEachWay(json, report.server); });
    json.key("clients").objects(report.clients, [&](const ClientReport& client) {
        json.member("client", client.id.value);
        json.member("name", client.name);
        writeEachWay(json, client.traffic);
    });
    json.key("breakdown").objects(report.parts, [&](const PartBytes& part) {
        json.member("direction", nameOf(part.direction));
        json.member("group", groupKey(part.group));
        json.member("kind", part.kind.empty() ? std::nullopt : std::optional(part.kind));
        json.member("name", part.name);
        writeFigures(json, figuresOf(report, part));
    });
    if (report.snapshots) {
        json.key("snapshots").object([&] {
            json.member("full_wire_bytes", report.snapshots->full);
            json.member("delta_wire_bytes", report.snapshots->delta);
            json.member("other_wire_bytes", report.snapshots->other);
        });
    }
}

} // namespace

std::string toJson(const Report& report) {
    JsonWriter json;
    json.object([&] {
        writeReportFacts(json, report);
        writeReportTraffic(json, report);
    });
    return json.text();
}

} // namespace syncscope::recorder
