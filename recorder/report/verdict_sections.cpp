#include "report/sections.hpp"
#include "report/wording.hpp"

#include <syncscope/schema/names.hpp>

#include <fmt/format.h>

#include <cmath>

namespace syncscope::recorder {

void addBudget(Document& document, const Report& report) {
    if (report.budget.empty()) {
        return;
    }
    DocumentTable table;
    table.columns = {
        {"Limit"}, {"At most", Align::Right}, {"Measured", Align::Right}, {"Result"}, {"By"}};
    for (const LimitCheck& check : report.budget) {
        table.addRow({check.name, asFigure(check.limit), asFigure(check.value),
                      check.passed() ? "within" : "OVER", check.by},
                     {.alarming = !check.passed()});
    }
    document.addHeading("Budget");
    document.add(std::move(table));
}

void addComparison(Document& document, const Report& report) {
    constexpr std::size_t kMostChangesListed = 10;
    if (!report.comparison) {
        return;
    }
    const Comparison& comparison = *report.comparison;
    document.addHeading("Against the baseline" +
                        (comparison.baselineLabel.empty() ? "" : ", " + comparison.baselineLabel));
    for (const std::string& warning : comparison.warnings) {
        document.addParagraph("Not comparable: " + warning, Tone::Bad);
    }
    DocumentTable rates = figureTable(1, {"Per client, kB/s", "Baseline", "Now", "Change"});
    for (const Direction direction : kDirections) {
        for (const auto& [name, figure] :
             {std::pair("mean", &Spread::mean), {"p99", &Spread::p99}, {"peak", &Spread::peak}}) {
            const auto before = pick(comparison.before[direction].rate, figure);
            const auto after = pick(report.perClient[direction].rate, figure);
            rates.rows.push_back({fmt::format("{} {}", nameOf(direction), name),
                                  asKilobytes(before), asKilobytes(after),
                                  before && after ? asGrowth(*before, *after) : "-"});
        }
    }
    document.add(std::move(rates));

    DocumentTable parts =
        figureTable(2, {"Part, B/s per client", "Way", "Baseline", "Now", "Growth", "Change"});
    for (const PartChange& change : comparison.changes) {
        const double more = change.after - change.before;
        if (parts.rows.size() < kMostChangesListed && std::abs(more) >= 0.05) {
            const PartChange& largest = comparison.changes[0];
            parts.addRow({labelOf(change.part), std::string(nameOf(change.part.direction)),
                          withDecimals(change.before, 1), withDecimals(change.after, 1),
                          asGrowth(change.before, change.after),
                          (more > 0 ? "+" : "") + withDecimals(more, 1)},
                         {.bar = std::abs(more / (largest.after - largest.before))});
        }
    }
    parts.rows.empty() ? document.addParagraph("No part changed.") : document.add(std::move(parts));
    if (!comparison.changedSettings.empty()) {
        document.addParagraph(
            "Settings that differ: " + joined(comparison.changedSettings, "; ") + ".", Tone::Note);
    }
}

} // namespace syncscope::recorder
