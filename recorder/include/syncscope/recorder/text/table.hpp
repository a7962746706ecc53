#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace syncscope::recorder {

enum class Align : std::uint8_t { Left, Right };

struct Column {
    std::string heading;
    Align align = Align::Left;
};

/// Rows of text to show. Its cells may hold anything: each form makes them safe in its own way.
struct Table {
    std::vector<Column> columns;
    std::vector<std::vector<std::string>> rows;
};

/// In aligned columns for a terminal. A table whose headings are all empty gets no heading row.
std::string toText(const Table& table);
std::string toCsv(const Table& table);

/// Appends a CSV cell, quoted where it has to be. Text that a spreadsheet would run as a formula
/// gets an apostrophe before it.
void appendCsvCell(std::string& line, std::string_view cell);
/// One line of such cells, with its ending.
std::string csvLine(std::span<const std::string> cells);

/// "1,234,567"
std::string withThousands(std::uint64_t number);
/// "1 packet", "2,000 packets"
std::string counted(std::uint64_t number, std::string_view noun);
/// The items with `separator` between them.
std::string joined(std::span<const std::string> items, std::string_view separator = ", ");

} // namespace syncscope::recorder
