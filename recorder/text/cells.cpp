#include "text/cells.hpp"

#include <syncscope/recorder/text/strings.hpp>

namespace syncscope::recorder {
namespace {

/// False if the row has quotes or spaces, and so needs the full treatment.
bool splitPlain(std::string_view row, char separator, std::vector<std::string_view>& cells) {
    const char* start = row.data();
    const char* const end = start + row.size();
    for (const char* at = start; at != end; ++at) {
        if (*at == separator) {
            cells.emplace_back(start, at);
            start = at + 1;
        } else if (static_cast<signed char>(*at) <= '"') {
            return false;
        }
    }
    cells.emplace_back(start, end);
    return true;
}

/// Moves a quoted cell from the start of `row` to `unquoted`; false if its quote is not closed.
bool takeQuoted(std::string_view& row, std::vector<char>& unquoted) {
    for (std::size_t at = 1; at < row.size(); ++at) {
        if (row[at] == '"' && (++at == row.size() || row[at] != '"')) {
            row.remove_prefix(at);
            return true;
        }
        unquoted.push_back(row[at]);
    }
    return false;
}

} // namespace

Split splitCells(std::string_view row, char separator, std::vector<std::string_view>& cells,
                 std::vector<char>& unquoted) {
    cells.clear();
    if (separator != ' ' && splitPlain(row, separator, cells)) {
        return Split::Done;
    }
    cells.clear();
    unquoted.clear();
    unquoted.reserve(row.size());
    row = separator == ' ' ? trimmed(row) : row;
    const std::string_view separators = separator == ' ' ? " \t" : std::string_view(&separator, 1);
    while (true) {
        row.remove_prefix(
            std::min(row.find_first_not_of(separator == '\t' ? " " : " \t"), row.size()));
        const bool quoted = row.starts_with('"');
        const std::size_t start = unquoted.size();
        if (quoted && !takeQuoted(row, unquoted)) {
            return Split::OpenQuote;
        }
        const std::size_t end = row.find_first_of(separators);
        const std::string_view bare = trimmed(row.substr(0, end));
        if (quoted && !bare.empty()) {
            return Split::TextAfterQuote;
        }
        cells.push_back(quoted ? trimmed({unquoted.data() + start, unquoted.size() - start})
                               : bare);
        if (end == std::string_view::npos) {
            return Split::Done;
        }
        row.remove_prefix(end + 1);
    }
}

} // namespace syncscope::recorder
