#pragma once

#include <syncscope/recorder/report/report.hpp>

namespace syncscope::recorder {

/// Reads back as much of an earlier JSON report as compare() needs. Throws an Error for any other
/// file, and for a report on several builds.
Report readJsonReport(const std::filesystem::path& file);

/// Throws an Error if either has no rate at all.
Comparison compare(const Report& baseline, const Report& report);

} // namespace syncscope::recorder
