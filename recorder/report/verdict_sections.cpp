#include "report/sections.hpp"
#include "report/wording.hpp"

#include <syncscope/schema/names.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace syncscope::recorder {
namespace {

/// Less is better in every figure that is compared. A change too small to show is none.
Trend trendOf(double before, double after, double least) {
    constexpr double kLeastShare = 0.0005; // Less is shown as 0.0%.
    return std::abs(after - before) < std::max(least, kLeastShare * std::abs(before)) ? Trend::Flat
           : after > before                                                           ? Trend::Grew
                            : Trend::Shrank;
}

std::string withArrow(const std::string& change, Trend trend) {
    return change + (trend == Trend::Grew ? " ▲" : trend == Trend::Shrank ? " ▼" : " =");
}

void addChangeRow(DocumentTable& table, const std::string& name, std::optional<double> before,
                  std::optional<double> after, int decimals) {
    std::vector row{name, withDecimals(before, decimals), withDecimals(after, decimals)};
    if (before && after) {
        const Trend trend = row[1] == row[2] ? Trend::Flat : trendOf(*before, *after, 0);
        row.push_back(withArrow(trend == Trend::Flat ? "" : asGrowth(*before, *after), trend));
        table.addRow(std::move(row), {.trend = trend});
    } else if (before || after) {
        row.emplace_back("-");
        table.addRow(std::move(row), {});
    }
}

DocumentTable rateChanges(const Report& report) {
    DocumentTable table = figureTable(1, {"Per client, B/s", "Baseline", "Now", "Change"});
    for (const Direction direction : kDirections) {
        for (const auto& [name, figure] :
             {std::pair("mean", &Spread::mean), {"p99", &Spread::p99}, {"peak", &Spread::peak}}) {
            addChangeRow(table, fmt::format("{} {}", nameOf(direction), name),
                         pick(report.comparison->before[direction].rate, figure),
                         pick(report.perClient[direction].rate, figure), 0);
        }
    }
    if (const auto& full = report.comparison->fullSnapshots) {
        addChangeRow(table, "down in full snapshots", full->before, full->after, 0);
    }
    return table;
}

DocumentTable partChanges(const Comparison& comparison, Carrier carrier) {
    constexpr std::size_t kMostChangesListed = 10;
    DocumentTable table =
        figureTable(2, {"Part, B/s per client", "Way", "Baseline", "Now", "Growth", "Change"});
    for (const PartChange& change : comparison.changes) {
        const double more = change.after - change.before;
        const Trend trend = trendOf(change.before, change.after, kLeastChange);
        if (table.rows.size() < kMostChangesListed && trend != Trend::Flat) {
            const PartChange& largest = comparison.changes[0];
            table.addRow(
                {labelOf(change.part, carrier), std::string(nameOf(change.part.direction)),
                 withDecimals(change.before, 1), withDecimals(change.after, 1),
                 asGrowth(change.before, change.after),
                 withArrow((more > 0 ? "+" : "") + withDecimals(more, 1), trend)},
                {.bar = std::abs(more / (largest.after - largest.before)), .trend = trend});
        }
    }
    return table;
}

DocumentTable qualityChanges(const Report& report) {
    const Quality& before = report.comparison->qualityBefore;
    const Quality& after = report.comparison->qualityAfter;
    DocumentTable table =
        figureTable(1, {"Connection quality, mean of the clients", "Baseline", "Now", "Change"});
    const auto addSpread = [&](const std::string& name, std::optional<Spread> Quality::* spread,
                               double Spread::* figure, int decimals) {
        addChangeRow(table, name, pick(before.*spread, figure), pick(after.*spread, figure),
                     decimals);
    };
    addChangeRow(table, "corrections a minute", before.correctionsPerMinute,
                 after.correctionsPerMinute, 1);
    addSpread("correction size p99" +
                  (report.positionUnit.empty() ? "" : ", " + report.positionUnit),
              &Quality::correctionMagnitude, &Spread::p99, 2);
    addSpread("round trip p50, ms", &Quality::roundTripMs, &Spread::p50, 0);
    addSpread("round trip p99, ms", &Quality::roundTripMs, &Spread::p99, 0);
    addSpread("jitter, ms", &Quality::jitterMs, &Spread::mean, 1);
    for (const Direction way : kDirections) {
        addChangeRow(table, fmt::format("loss {}, %", nameOf(way)), before.lossPercent[way],
                     after.lossPercent[way], 1);
        const auto held = [&](const Quality& each) {
            return each.stalls[way] ? std::optional(each.stalls[way]->heldPercent) : std::nullopt;
        };
        addChangeRow(table, fmt::format("time stalled {}, %", nameOf(way)), held(before),
                     held(after), 1);
    }
    addChangeRow(table, "starved frames, %", before.starvedPercent, after.starvedPercent, 2);
    addSpread("view delay p50, ms", &Quality::viewDelayMs, &Spread::p50, 0);
    return table;
}

} // namespace

void addBudget(Document& document, const Report& report) {
    if (report.budget.empty()) {
        return;
    }
    DocumentTable table =
        figureTable(1, {"Limit", "At most", "Measured", "Baseline", "Clients over"});
    table.columns.insert(table.columns.end(), {{"Result"}, {"Highest"}});
    for (const LimitCheck& check : report.budget) {
        table.addRow({check.description.empty() ? check.name : check.description,
                      withUnit(check.limit, check.unit), withUnit(check.value, check.unit),
                      check.baselineValue ? withUnit(*check.baselineValue, check.unit) : "-",
                      check.clientsChecked == 0
                          ? "-"
                          : fmt::format("{} of {}", check.clientsOver, check.clientsChecked),
                      check.passed() ? "within" : "OVER", check.whose},
                     {.alarming = !check.passed()});
    }
    document.addHeading("Budget");
    document.add(std::move(table));
}

void addComparison(Document& document, const Report& report) {
    if (!report.comparison) {
        return;
    }
    const Comparison& comparison = *report.comparison;
    document.addHeading("Against the baseline" +
                        (comparison.baselineLabel.empty() ? "" : ", " + comparison.baselineLabel));
    for (const std::string& warning : comparison.warnings) {
        document.addParagraph("Not comparable: " + warning, Tone::Bad);
    }
    document.add(rateChanges(report));
    DocumentTable parts = partChanges(comparison, report.carrier);
    parts.rows.empty() ? document.addParagraph("No part changed.") : document.add(std::move(parts));
    if (DocumentTable quality = qualityChanges(report); !quality.rows.empty()) {
        document.add(std::move(quality));
    }
    if (!comparison.changedSettings.empty()) {
        document.addParagraph(
            "Settings that differ: " + joined(comparison.changedSettings, "; ") + ".", Tone::Note);
    }
}

} // namespace syncscope::recorder
