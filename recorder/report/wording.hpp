#pragma once

// How a report writes its figures for people. A figure that is not known is a dash.

#include <syncscope/recorder/report/report.hpp>

namespace syncscope::recorder {

/// "1,234.5"
std::string withDecimals(std::optional<double> number, int decimals);
/// Bytes a second as kB/s, without the unit.
std::string asKilobytes(std::optional<double> bytesPerSecond);
/// "12.5%"
std::string asPercent(std::optional<double> percent, int decimals = 1);
/// "2:05"
std::string asMinutes(double seconds);

/// "+12.5%", or "new" if there was nothing before.
std::string asGrowth(double before, double after);
/// A figure of any size, with the digits that matter.
std::string asFigure(double number);

/// "3 (Ada)"
std::string labelOf(const ClientReport& client);
/// Its name, spelled out where that is a key.
std::string labelOf(const PartBytes& part);
/// A sketch of a plot's first line in block characters, for the forms that cannot draw.
std::string sketchOf(const Plot& plot);

/// "down", or "down*" for a lower bound.
std::string wayOf(Direction direction, const Traffic& traffic);

/// One figure of a spread, if there is one.
inline std::optional<double> pick(const std::optional<Spread>& spread, double Spread::* figure) {
    return spread ? std::optional(*spread.*figure) : std::nullopt;
}

/// A table whose first `labels` columns hold text, and whose others hold figures.
DocumentTable figureTable(std::size_t labels, std::initializer_list<std::string> headings);

} // namespace syncscope::recorder
