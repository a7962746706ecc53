#pragma once

#include "models/text_table.hpp"
#include "state/formatting.hpp"

#include <syncscope/recorder/analysis/progress.hpp>

namespace syncscope::inspector {

/// The first rows of a query, and the places in the match that they name.
class SqlResult {
public:
    static constexpr std::size_t kMostRows = 10'000;
    static constexpr std::size_t kMostBytes = 32'000'000;

    SqlResult() = default;
    /// Runs the statement. Throws an Error for wrong SQL, or Cancelled.
    SqlResult(const Match& match, const QString& sql, const recorder::Progress& progress);

    [[nodiscard]] const std::vector<TextColumn>& columns() const { return columns_; }
    /// With every digit, and an empty text for NULL.
    [[nodiscard]] const std::vector<QStringList>& rows() const { return rows_; }
    [[nodiscard]] TextCell cell(int row, int column) const;
    /// Whether the query has more rows.
    [[nodiscard]] bool cut() const { return cut_; }

    struct Place {
        std::optional<MatchTime> time;
        ClientId client = kNoClient;
        EntityId entity = kNoEntity;
    };

    /// By the columns' names. A tick without a round is one of the `shown` round, if that has it.
    [[nodiscard]] Place placeOf(const Match& shown, int row) const;

private:
    [[nodiscard]] QString valueOf(int row, const QString& column) const;
    [[nodiscard]] std::optional<MatchTime> recordedTime(const Match& match, int row,
                                                        ClientId client) const;
    [[nodiscard]] std::optional<MatchTime> tickTime(const Match& shown, int row) const;

    std::vector<TextColumn> columns_;
    std::vector<QStringList> rows_;
    bool cut_ = false;
};

} // namespace syncscope::inspector
