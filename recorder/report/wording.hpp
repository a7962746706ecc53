#pragma once

// How a report writes its figures for people. A figure that is not known is a dash.

#include "analysis/traffic_shares.hpp"

#include <syncscope/recorder/internal/streams.hpp>
#include <syncscope/recorder/report/budget.hpp>

namespace syncscope::recorder {

/// In bytes a second. A smaller change would be written as 0.0.
inline constexpr double kLeastChange = 0.05;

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

/// "2,000 B/s", "5%"
std::string withUnit(double number, std::string_view unit);
/// "recorded 2026-03-01 14:05 UTC, 2:05 long"
std::string asPlayed(const Played& played);
/// "on joining", or "during or just after an outage of 2.0 s"; empty if nothing is known.
std::string asOccasion(const Occasion& occasion);
/// What a limit is on, such as "Mean rate down", and its unit.
std::pair<std::string, std::string> limitInWords(const Limit& limit, const Report& report);

/// "Mean rate down is 2,104 B/s, over its limit of 2,000 B/s"
std::string asBreach(const LimitCheck& check);

/// "3 (Ada)"
std::string labelOf(const ClientReport& client);
std::string nameOrNumber(const std::string& name, ClientId client);
/// Its name, spelled out where that is a key.
std::string labelOf(const PartBytes& part, Carrier carrier);
/// For the middle of a sentence, such as "state".
std::string labelOf(PartGroup group, Carrier carrier);
/// Whether the game names a group's parts, so that the largest is worth telling.
bool hasNamedParts(PartGroup group);
/// A sketch of a plot's first line in block characters, for the forms that cannot draw.
std::string sketchOf(const Plot& plot);

/// "down", or "down*" for a lower bound.
std::string wayOf(Direction direction, const Traffic& traffic);

/// A table whose first `labels` columns hold text, and whose others hold figures.
DocumentTable figureTable(std::size_t labels, std::initializer_list<std::string> headings);

} // namespace syncscope::recorder
