#include "report/details.hpp"

#include <syncscope/recorder/analysis/findings.hpp>

#include <algorithm>

namespace syncscope::recorder {

void addFindings(Report& report, const Match& match, const std::vector<ClientId>& clients,
                 const Progress& progress) {
    constexpr std::size_t kTopFindings = 5;
    if (!report.ticks) {
        return;
    }
    const bool isWhole = report.range == match.range();
    const Diagnosis diagnosis =
        diagnose(match, {.clients = clients,
                         .progress = progress,
                         .time = isWhole ? std::nullopt : std::optional(report.range)});
    report.allFindings = diagnosis.findings.size();
    report.findings.emplace();
    for (const Finding& finding : diagnosis.findings) {
        // The same cause for each client in turn would crowd out the others.
        if (report.findings->size() == kTopFindings ||
            std::ranges::count(*report.findings, causeName(finding.cause),
                               &ReportedFinding::cause) > 0) {
            continue;
        }
        report.findings->push_back({std::string(causeName(finding.cause)),
                                    std::string(className(classOf(finding))), finding.occurrences,
                                    finding.summary, openCommand(match, finding)});
    }
    if (!diagnosis.limits.empty()) {
        report.qualityNotes.emplace_back(
            "Some causes cannot be checked with these records; 'syncscope analyze' says which.");
    }
}

} // namespace syncscope::recorder
