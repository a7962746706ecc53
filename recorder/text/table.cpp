#include <syncscope/recorder/text/table.hpp>

#include <syncscope/recorder/text/number.hpp>
#include <syncscope/recorder/text/strings.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace syncscope::recorder {
namespace {

/// In terminal cells. fmt knows which characters take two, and shows it by how it pads.
std::size_t displayWidth(const std::string& text) {
    const std::size_t ample = 2 * text.size();
    return ample == 0 ? 0 : ample - (fmt::format("{:{}}", text, ample).size() - text.size());
}

std::vector<std::string> headingsOf(const Table& table) {
    std::vector<std::string> headings;
    for (const Column& column : table.columns) {
        headings.push_back(column.heading);
    }
    return headings;
}

} // namespace

std::string toText(const Table& table) {
    std::vector<std::vector<std::string>> rows = table.rows;
    if (auto headings = headingsOf(table); !std::ranges::all_of(headings, &std::string::empty)) {
        rows.insert(rows.begin(), std::move(headings));
    }
    std::vector<std::size_t> widths(table.columns.size());
    for (auto& row : rows) {
        row.resize(widths.size());
        for (std::size_t column = 0; column < row.size(); ++column) {
            row[column] = printable(row[column]);
            widths[column] = std::max(widths[column], displayWidth(row[column]));
        }
    }
    std::string text;
    for (const auto& row : rows) {
        std::string line;
        for (std::size_t column = 0; column < row.size(); ++column) {
            const std::string padding(widths[column] - displayWidth(row[column]), ' ');
            const bool toRight = table.columns[column].align == Align::Right;
            line.append(toRight ? padding + row[column] : row[column] + padding).append("  ");
        }
        text.append(line, 0, line.find_last_not_of(' ') + 1).append("\n");
    }
    return text;
}

void appendCsvCell(std::string& line, std::string_view cell) {
    if (std::ranges::all_of(cell, [](char byte) { return byte >= 'A' && byte <= 'z'; })) {
        line += cell;
        return;
    }
    const std::string_view start = trimmed(cell).substr(0, 1);
    const bool isFormula =
        start.find_first_of("=+-@\r") != std::string_view::npos && !parseNumber(cell);
    const bool quoted = cell.find_first_of(",;\"\t\r\n") != std::string_view::npos;
    line += quoted ? "\"" : "";
    line += isFormula ? "'" : "";
    for (std::size_t from = 0; from < cell.size();) {
        const std::size_t to = std::min(cell.find_first_of("\"\t\r\n", from), cell.size());
        line += printable(cell.substr(from, to - from));
        if (to < cell.size()) {
            line.append(cell[to] == '"' ? 2 : 1, cell[to]);
        }
        from = to + 1;
    }
    line += quoted ? "\"" : "";
}

std::string csvLine(std::span<const std::string> cells) {
    std::string line;
    for (const std::string& cell : cells) {
        line += &cell == cells.data() ? "" : ",";
        appendCsvCell(line, cell);
    }
    return line + '\n';
}

std::string toCsv(const Table& table) {
    std::string text = csvLine(headingsOf(table));
    for (const auto& row : table.rows) {
        text += csvLine(row);
    }
    return text;
}

std::string withThousands(std::uint64_t number) {
    std::string digits = std::to_string(number);
    for (std::size_t end = digits.size(); end > 3; end -= 3) {
        digits.insert(end - 3, 1, ',');
    }
    return digits;
}

std::string counted(std::uint64_t number, std::string_view noun) {
    return fmt::format("{} {}{}", withThousands(number), noun, number == 1 ? "" : "s");
}

std::string joined(std::span<const std::string> items, std::string_view separator) {
    std::string text;
    for (const std::string& item : items) {
        text.append(&item == items.data() ? "" : separator).append(item);
    }
    return text;
}

} // namespace syncscope::recorder
