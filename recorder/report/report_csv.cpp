#include "report/figures.hpp"

#include <syncscope/recorder/analysis/facts.hpp>
#include <syncscope/schema/names.hpp>

#include <fmt/format.h>

namespace syncscope::recorder {
namespace {

class FigureRows {
public:
    /// What a figure is of.
    struct Of {
        std::string section;
        std::string name;
        std::optional<Direction> direction;
        std::optional<ClientId> client;
        std::string match;
        std::string clientName;
    };

    FigureRows(Table& table, const Report& report) : table_(table), report_(report) {}

    void addText(const Of& of, const std::string& figure, const std::string& value) {
        table_.rows.push_back({report_.buildLabel, of.match.empty() ? report_.matchId : of.match,
                               of.section, of.client ? std::to_string(of.client->value) : "",
                               of.direction ? std::string(nameOf(*of.direction)) : "", of.name,
                               figure, value, of.clientName});
    }

    void add(const Of& of, const Figures& figures) {
        for (const Figure& figure : figures) {
            if (figure.value) {
                addText(of, figure.name, fmt::format("{}", *figure.value));
            }
        }
    }

    void add(Of of, const EachWay<Traffic>& traffic) {
        for (const Direction direction : kDirections) {
            of.direction = direction;
            add(of, figuresOf(traffic[direction]));
            addText(of, "lower_bound", traffic[direction].lowerBound ? "true" : "false");
            addText(of, "payload_only", traffic[direction].payloadOnly ? "true" : "false");
        }
    }

private:
    Table& table_;
    const Report& report_;
};

void addVerdictRows(FigureRows& rows, const Report& report) {
    for (const LimitCheck& check : report.budget) {
        rows.add({"budget", check.name}, figuresOf(check));
        rows.addText({"budget", check.name}, "passed", check.passed() ? "true" : "false");
        rows.addText({"budget", check.name}, "by", check.by);
    }
    if (const auto& comparison = report.comparison) {
        for (const std::string& warning : comparison->warnings) {
            rows.addText({"comparison"}, "warning", warning);
        }
        rows.add({"baseline_per_client", comparison->baselineLabel}, comparison->before);
        rows.add({"baseline_quality", comparison->baselineLabel},
                 figuresOf(comparison->qualityBefore));
        rows.add({"comparison", "quality"}, figuresOf(comparison->qualityAfter));
        for (const PartChange& change : comparison->changes) {
            rows.add({"comparison", change.part.name, change.part.direction}, figuresOf(change));
        }
    }
}

void addTrafficRows(FigureRows& rows, const Report& report) {
    rows.add({"per_client"}, report.perClient);
    rows.add({"total"}, report.server);
    for (const ClientReport& client : report.clients) {
        rows.add({"clients", client.name, {}, client.id, client.matchId, client.clientName},
                 client.traffic);
        rows.add({"quality", client.name, {}, client.id, client.matchId, client.clientName},
                 figuresOf(client.quality));
    }
    for (const PartBytes& part : report.parts) {
        rows.add({"breakdown", part.name, part.direction}, figuresOf(report, part));
    }
    if (report.snapshots) {
        rows.add({"snapshots", "", Direction::Down},
                 figuresOf(*report.snapshots, report.wholeSnapshots.value_or(SnapshotBytes())));
    }
    for (const Saving& saving : report.savings) {
        rows.add({"savings", saving.advice, saving.direction}, figuresOf(report, saving));
    }
}

void addDetailRows(FigureRows& rows, const Report& report) {
    for (const MatchLine& match : report.matches) {
        const FigureRows::Of of{.section = "matches", .name = match.file, .match = match.matchId};
        rows.add(of, match.perClient);
        rows.addText(of, "outlier", match.outlier);
    }
    for (const WorstSecond& worst : report.worstSeconds) {
        const FigureRows::Of of{
            "worst_seconds", std::to_string(worst.second), worst.direction, worst.client, {},
            worst.clientName};
        rows.add(of, figuresOf(worst));
        rows.addText(of, "command", worst.command);
    }
    for (const ReportedFinding& finding :
         report.findings.value_or(std::vector<ReportedFinding>())) {
        rows.addText({"findings", finding.cause}, "summary", finding.summary);
    }
    rows.addText({"basis"}, "game", report.game);
    if (report.startedUnix) {
        rows.addText({"basis"}, "started_unix_us",
                     std::to_string(report.startedUnix->first.count()));
    }
    rows.add({"basis"}, Figures{{"from_s", secondsOf(report.range.first)},
                                {"until_s", secondsOf(report.range.last)},
                                {"tick_rate", report.tickRate}});
    for (const auto& [name, value] : report.settings) {
        rows.addText({"basis", name}, "setting", value);
    }
    for (const auto* notes : {&report.limits, &report.qualityNotes}) {
        for (const std::string& note : *notes) {
            rows.addText({"basis"}, "limit", note);
        }
    }
}

} // namespace

std::string toCsv(std::span<const Report> reports) {
    Table table{{{"build"},
                 {"match"},
                 {"section"},
                 {"client"},
                 {"direction"},
                 {"name"},
                 {"figure"},
                 {"value"},
                 {"client_name"}}};
    for (const Report& report : reports) {
        FigureRows rows(table, report);
        addVerdictRows(rows, report);
        addTrafficRows(rows, report);
        addDetailRows(rows, report);
    }
    // Only where it says something, since scripts take the value from the end of a line.
    if (std::ranges::all_of(table.rows, [](const auto& row) {
            return row.back().empty() || row.back() == row[3];
        })) {
        table.columns.pop_back();
        std::ranges::for_each(table.rows, [](auto& row) { row.pop_back(); });
    }
    return toCsv(table);
}

} // namespace syncscope::recorder
