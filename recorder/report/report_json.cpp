#include "report/figures.hpp"

#include <syncscope/recorder/analysis/facts.hpp>
#include <syncscope/recorder/internal/streams.hpp>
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

void writePartNames(JsonWriter& json, const PartBytes& part) {
    json.member("direction", nameOf(part.direction));
    json.member("group", groupKey(part.group));
    json.member("kind", part.kind.empty() ? std::nullopt : std::optional(part.kind));
    json.member("name", part.name);
}

void writeReportFacts(JsonWriter& json, const Report& report) {
    json.member("match_id", report.matchId);
    json.member("game", report.game);
    json.member("build_label", report.buildLabel);
    json.member("tick_rate", report.tickRate);
    json.member("counted", carrierName(report.carrier));
    json.key("settings").object([&] {
        for (const auto& [name, value] : report.settings) {
            json.member(name, value);
        }
    });
    json.member("started_unix_us", report.startedUnix
                                       ? std::optional(report.startedUnix->first.count())
                                       : std::nullopt);
    json.member("from_s", secondsOf(report.range.first));
    json.member("until_s", secondsOf(report.range.last));
    json.member("first_tick",
                report.ticks ? std::optional(report.ticks->first.value) : std::nullopt);
    json.member("last_tick", report.ticks ? std::optional(report.ticks->last.value) : std::nullopt);
    json.member("complete", report.complete);
    json.member("dropped_records", report.droppedRecords);
    json.key("limits").values(report.limits);
    json.key("warnings").values(report.warnings);
}

void writeReportTraffic(JsonWriter& json, const Report& report) {
    json.key("per_client").object([&] { writeEachWay(json, report.perClient); });
    json.key("total").object([&] { writeEachWay(json, report.server); });
    json.key("clients").objects(report.clients, [&](const ClientReport& client) {
        json.member("client", client.id.value);
        json.member("client_name", client.clientName);
        json.member("name", client.name);
        if (!client.matchId.empty()) {
            json.member("match_id", client.matchId);
        }
        writeEachWay(json, client.traffic);
        json.key("quality").object([&] { writeFigures(json, figuresOf(client.quality)); });
    });
    json.key("breakdown").objects(report.parts, [&](const PartBytes& part) {
        writePartNames(json, part);
        writeFigures(json, figuresOf(report, part));
    });
    if (report.snapshots) {
        json.key("snapshots").object([&] {
            writeFigures(json, figuresOf(*report.snapshots,
                                         report.wholeSnapshots.value_or(SnapshotBytes())));
        });
    }
}

void writeReportDetails(JsonWriter& json, const Report& report) {
    json.key("quality_notes").values(report.qualityNotes);
    json.key("worst_seconds").objects(report.worstSeconds, [&](const WorstSecond& worst) {
        json.member("client", worst.client.value);
        json.member("client_name", worst.clientName);
        json.member("direction", nameOf(worst.direction));
        json.member("second", worst.second);
        json.member("tick", worst.tick ? std::optional(worst.tick->value) : std::nullopt);
        writeFigures(json, figuresOf(worst));
        json.member("joining", worst.occasion.joining);
        json.member("command", worst.command);
        json.key("largest_parts").objects(worst.parts, [&](const PartBytes& part) {
            json.member("name", part.name);
            json.member("wire_bytes", part.bytes);
        });
    });
    if (report.findings) {
        json.member("all_findings", report.allFindings);
        json.key("findings").objects(*report.findings, [&](const ReportedFinding& finding) {
            json.member("cause", finding.cause);
            json.member("class", finding.causeClass);
            json.member("occurrences", finding.occurrences);
            json.member("summary", finding.summary);
            json.member("command", finding.command);
        });
    }
    json.key("over_time").objects(report.plots, [&](const Plot& plot) {
        json.member("title", plot.title);
        json.member("unit", plot.unit);
        json.key("lines").objects(plot.lines, [&](const PlotLine& line) {
            json.member("name", line.name);
            json.key("seconds").values(line.x);
            json.key("values").values(line.y);
        });
    });
}

void writeReportVerdicts(JsonWriter& json, const Report& report) {
    if (!report.budget.empty()) {
        json.key("budget").object([&] {
            json.member("passed", report.withinBudget());
            json.key("limits").objects(report.budget, [&](const LimitCheck& check) {
                json.member("name", check.name);
                json.member("description", check.description);
                json.member("unit", check.unit);
                writeFigures(json, figuresOf(check));
                json.member("passed", check.passed());
                json.member("by", check.by);
            });
        });
    }
    if (const auto& comparison = report.comparison) {
        json.key("comparison").object([&] {
            json.member("baseline_label", comparison->baselineLabel);
            json.key("warnings").values(comparison->warnings);
            json.key("changed_settings").values(comparison->changedSettings);
            json.key("baseline_per_client").object([&] { writeEachWay(json, comparison->before); });
            json.key("baseline_quality").object([&] {
                writeFigures(json, figuresOf(comparison->qualityBefore));
            });
            json.key("quality").object(
                [&] { writeFigures(json, figuresOf(comparison->qualityAfter)); });
            json.key("changes").objects(comparison->changes, [&](const PartChange& change) {
                writePartNames(json, change.part);
                writeFigures(json, figuresOf(change));
            });
        });
    }
}

void writeWholeReport(JsonWriter& json, const Report& report) {
    writeReportFacts(json, report);
    writeReportVerdicts(json, report);
    writeReportTraffic(json, report);
    json.key("savings").objects(report.savings, [&](const Saving& saving) {
        json.member("direction", nameOf(saving.direction));
        json.member("advice", saving.advice);
        writeFigures(json, figuresOf(report, saving));
    });
    if (report.matches.empty()) {
        writeReportDetails(json, report);
        return;
    }
    json.key("matches").objects(report.matches, [&](const MatchLine& match) {
        json.member("match_id", match.matchId);
        json.member("file", match.file);
        json.member("seconds", match.seconds);
        json.member("clients", match.clients);
        json.member("outlier", match.outlier.empty() ? std::nullopt : std::optional(match.outlier));
        writeEachWay(json, match.perClient);
    });
}

} // namespace

std::string toJson(const Report& report) {
    JsonWriter json;
    json.object([&] { writeWholeReport(json, report); });
    return json.text();
}

std::string toJson(const Survey& survey) {
    JsonWriter json;
    json.object([&] {
        json.key("unreadable").values(survey.unreadable);
        json.key("builds").objects(survey.builds,
                                   [&](const Report& build) { writeWholeReport(json, build); });
    });
    return json.text();
}

} // namespace syncscope::recorder
