#include "report/wording.hpp"

#include <syncscope/schema/names.hpp>

#include <fmt/core.h>

#include <cmath>

namespace syncscope::recorder {

std::string withDecimals(std::optional<double> number, int decimals) {
    if (!number || !std::isfinite(*number)) {
        return "-";
    }
    std::string text = fmt::format("{:.{}f}", std::abs(*number), decimals);
    for (std::size_t end = std::min(text.find('.'), text.size()); end > 3; end -= 3) {
        text.insert(end - 3, 1, ',');
    }
    return *number < 0 && text.find_first_not_of("0.") != std::string::npos ? "-" + text : text;
}

std::string asKilobytes(std::optional<double> bytesPerSecond) {
    return bytesPerSecond ? withDecimals(*bytesPerSecond / 1000, 2) : "-";
}

std::string asPercent(std::optional<double> percent, int decimals) {
    return percent ? withDecimals(percent, decimals) + "%" : "-";
}

std::string asMinutes(double seconds) {
    const long long whole = std::llround(std::abs(seconds));
    return fmt::format("{}{}:{:02}", seconds <= -0.5 ? "-" : "", whole / 60, whole % 60);
}

std::string wayOf(Direction direction, const Traffic& traffic) {
    return std::string(nameOf(direction)) + (traffic.lowerBound ? "*" : "");
}

Table figureTable(std::size_t labels, std::initializer_list<std::string> headings) {
    Table table;
    for (const std::string& heading : headings) {
        table.columns.push_back(
            {heading, table.columns.size() < labels ? Align::Left : Align::Right});
    }
    return table;
}

} // namespace syncscope::recorder
