#pragma once

#include <syncscope/recorder/analysis/progress.hpp>
#include <syncscope/recorder/match.hpp>

#include <variant>

namespace syncscope::recorder {

/// NULL, an integer, a real or text. A blob comes as its hexadecimal digits.
using SqlValue = std::variant<std::monostate, std::int64_t, double, std::string_view>;

/// One read-only SQL statement over a match: the documented views, and the tables that
/// docs/commands.md lists for `query`.
class Query {
public:
    /// Throws an Error for SQL that is wrong, would write, or is more than one statement.
    Query(const Match& match, std::string_view sql, Progress progress = {});
    ~Query();

    [[nodiscard]] const std::vector<std::string>& columns() const;

    /// The next row, valid until the next call; null after the last.
    const std::vector<SqlValue>* next();

private:
    struct Impl;
    std::unique_ptr<Impl> impl_;
};

/// As a table or CSV shows it: NULL as nothing, and a real with the fewest digits that read back
/// the same.
std::string textOf(const SqlValue& value);

} // namespace syncscope::recorder
