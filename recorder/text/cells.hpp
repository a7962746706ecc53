#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace syncscope::recorder {

enum class Split : std::uint8_t {
    Done,
    OpenQuote, ///< The row goes on in the next line.
    TextAfterQuote,
};

/// Splits a row into trimmed, unquoted cells, which borrow from `row` or from `unquoted`. With a
/// space as the separator, any run of spaces and tabs is one.
Split splitCells(std::string_view row, char separator, std::vector<std::string_view>& cells,
                 std::vector<char>& unquoted);

} // namespace syncscope::recorder
