#pragma once

#include <syncscope/recorder/text/line_reader.hpp>
#include <syncscope/recorder/text/number.hpp>

#include <map>
#include <vector>

namespace syncscope::recorder {

struct TableOptions {
    /// The header is the first row that has, for each entry, one of the columns that it lists.
    std::vector<std::vector<std::string>> required;
    /// From a column's name in the file to the name that it goes by.
    std::map<std::string, std::string> renames;
    /// '.' or ','. By default the numbers themselves show which.
    std::optional<char> decimalMark;
};

/// The name that a header cell goes by: "RTT (ms)" becomes "rtt_ms".
std::string columnName(std::string_view headerCell);

/// Streams a table as people save them: with commas, semicolons, tabs, bars or spaces between
/// cells; quotes; decimal commas; title, blank, `#` and `sep=` rows; an unnamed index column. What
/// could be read in two ways is an Error that names the line.
///
///     TableReader table(LineReader(file), {.required = {{"t_ms"}, {"rtt_ms", "delay_ms"}}});
///     const std::size_t time = *table.find("t_ms");
///     while (table.next()) { use(table.number(time)); }
class TableReader {
public:
    /// Reads up to the header.
    TableReader(LineReader lines, const TableOptions& options);
    TableReader(TableReader&&) noexcept;
    ~TableReader();

    /// As columnName() gives them; an index column's is empty.
    [[nodiscard]] const std::vector<std::string>& columns() const { return columns_; }
    [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const;

    /// Moves to the next row that holds anything; false at the end.
    bool next();

    /// A cell of the current row, without its quotes and surrounding spaces.
    [[nodiscard]] std::string_view text(std::size_t column) const { return cells_[column]; }
    /// Whether a cell is empty, or says so: NA, N/A, #N/A, NaN, null, None or a dash.
    [[nodiscard]] bool missing(std::size_t column) const;
    /// Nothing for a cell that is no number. Throws for one that could be either of two.
    std::optional<Number> tryNumber(std::size_t column);

    /// These throw unless the cell is a finite number of their type.
    double number(std::size_t column);
    std::int64_t integer(std::size_t column);
    std::uint64_t unsignedInteger(std::size_t column);

    [[nodiscard]] std::size_t lineNumber() const { return line_; }
    [[nodiscard]] const LineReader& lines() const { return lines_; }

    /// Throws the Error "NAME, line N: CAUSE".
    [[noreturn]] void fail(std::string_view cause) const { lines_.failAt(line_, cause); }
    /// Throws the Error "NAME, line N: column 'x' holds 'TEXT', CAUSE".
    [[noreturn]] void fail(std::size_t column, std::string_view cause) const;

private:
    void readHeader(const TableOptions& options);
    void learnDecimalMark();
    bool readRow();
    [[nodiscard]] bool isData() const;
    std::optional<Number> unusualNumber(std::size_t column);

    LineReader lines_;
    std::size_t line_ = 0;
    char separator_ = ',';
    std::vector<std::string> columns_;
    std::vector<std::string> headerCells_;
    std::vector<std::string_view> cells_;
    std::vector<char> unquoted_; ///< What the cells of a row with quotes borrow.

    std::optional<char> decimalMark_;
    bool markIsGiven_ = false;
    bool marksAreMixed_ = false;
    /// A line whose number was read by the decimal mark alone; 0 if there is none.
    std::size_t reliedOnMark_ = 0;
};

} // namespace syncscope::recorder
