#pragma once

// The sections of a report. Each adds itself to a document, or nothing if it has nothing to say.

#include <syncscope/recorder/report/report.hpp>

namespace syncscope::recorder {

void addRates(Document& document, const Report& report);
void addBreakdown(Document& document, const Report& report);
void addOverTime(Document& document, const Report& report);
void addQuality(Document& document, const Report& report);
void addSavings(Document& document, const Report& report);
void addMatches(Document& document, const Report& report);
void addBudget(Document& document, const Report& report);
void addComparison(Document& document, const Report& report);

} // namespace syncscope::recorder
