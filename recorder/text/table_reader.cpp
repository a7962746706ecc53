#include <syncscope/recorder/text/table_reader.hpp>

#include "text/cells.hpp"
#include "text/short_number.hpp"

#include <syncscope/recorder/text/strings.hpp>
#include <syncscope/recorder/text/table.hpp>
#include <syncscope/schema/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace syncscope::recorder {
namespace {

constexpr std::size_t kMaxTitleLines = 200;
constexpr std::size_t kMaxQuotedLines = 200;
constexpr std::size_t kMaxColumns = 4096;
/// How far the reader looks ahead for a number that shows the decimal mark.
constexpr std::size_t kSampleBytes = 64 * 1024;

/// The separator that a spreadsheet's `sep=;` row names.
std::optional<char> namedSeparator(std::string_view line) {
    line.remove_prefix(line.starts_with('"') ? 1 : 0);
    if (line.size() > 4 && lowerCase(line.substr(0, 4)) == "sep=") {
        return line.substr(4) == "\\t" ? '\t' : line[4];
    }
    return std::nullopt;
}

std::vector<std::string> namesOfColumns(const std::vector<std::string_view>& cells,
                                        const TableOptions& options) {
    std::vector<std::string> names;
    for (const std::string_view cell : cells) {
        names.push_back(cell.starts_with("Unnamed: ") ? "" : columnName(cell));
        for (const auto& [from, to] : options.renames) {
            if (columnName(from) == names.back()) {
                names.back() = columnName(to);
                break;
            }
        }
    }
    while (!names.empty() && names.back().empty()) {
        names.pop_back();
    }
    return names;
}

/// The required columns that are not among `names`, each as "'a' or 'b'".
std::vector<std::string> lacking(const std::vector<std::string>& names,
                                 const TableOptions& options) {
    std::vector<std::string> absent;
    for (const auto& choices : options.required) {
        if (std::ranges::find_first_of(names, choices) == names.end()) {
            std::string& text = absent.emplace_back();
            for (const std::string& choice : choices) {
                text += (text.empty() ? "'" : " or '") + choice + "'";
            }
        }
    }
    return absent;
}

/// A cell under each of the two decimal marks.
struct Readings {
    explicit Readings(std::string_view cell)
        : point(parseNumber(cell, '.')), comma(parseNumber(cell, ',')) {}

    /// The mark without which it would be no number.
    [[nodiscard]] std::optional<char> provenMark() const {
        if (point.has_value() == comma.has_value()) {
            return std::nullopt;
        }
        return point ? '.' : ',';
    }

    std::optional<Number> point;
    std::optional<Number> comma;
};

} // namespace

std::string columnName(std::string_view headerCell) {
    std::string name;
    std::string lower = lowerCase(headerCell);
    for (std::size_t at = 0; (at = lower.find("\u00a0", at)) != std::string::npos;) {
        lower.replace(at, 2, " ");
    }
    bool parted = false;
    for (const char byte : lower) {
        const bool kept = (byte >= 'a' && byte <= 'z') || (byte >= '0' && byte <= '9') ||
                          static_cast<unsigned char>(byte) >= 0x80;
        if (kept) {
            name.append(parted && !name.empty() ? "_" : "").push_back(byte);
        }
        parted = !kept;
    }
    return name;
}

TableReader::TableReader(LineReader lines, const TableOptions& options)
    : lines_(std::move(lines)), decimalMark_(options.decimalMark),
      markIsGiven_(options.decimalMark.has_value()) {
    readHeader(options);
    if (columns_.size() > kMaxColumns) {
        fail(fmt::format("there are {} columns; the limit is {}", columns_.size(), kMaxColumns));
    }
    for (std::size_t column = 0; column < columns_.size(); ++column) {
        if (!columns_[column].empty() && find(columns_[column]) != column) {
            fail(fmt::format("two columns are named '{}'", excerpt(columns_[column])));
        }
    }
    if (!markIsGiven_) {
        learnDecimalMark();
    }
}

TableReader::TableReader(TableReader&&) noexcept = default;
TableReader::~TableReader() = default;

void TableReader::readHeader(const TableOptions& options) {
    std::string separators = ",;\t| ";
    std::vector<std::string> fewestLacking = lacking({}, options);
    std::size_t closestLine = 0;
    while (lines_.lineNumber() < kMaxTitleLines) {
        const auto line = lines_.next();
        if (!line) {
            break;
        }
        line_ = lines_.lineNumber();
        if (const auto named = namedSeparator(*line)) {
            separators.insert(0, 1, *named);
            continue;
        }
        for (const char separator : separators) {
            if (line->size() > kSampleBytes * 16 ||
                splitCells(*line, separator, cells_, unquoted_) != Split::Done) {
                continue;
            }
            // A title or comment may mention the columns, but is not a list of them.
            if (separator == ' ' && line->find_first_of(",;:|") != std::string_view::npos) {
                continue;
            }
            columns_ = namesOfColumns(cells_, options);
            auto absent = lacking(columns_, options);
            if (absent.empty() && !columns_.empty()) {
                separator_ = separator;
                headerCells_.assign(cells_.begin(), cells_.end());
                return;
            }
            if (absent.size() < fewestLacking.size()) {
                fewestLacking = std::move(absent);
                closestLine = line_;
            }
        }
    }
    if (closestLine != 0) {
        lines_.failAt(closestLine, "the header has no column " + joined(fewestLacking));
    }
    throw Error(line_ == 0 ? fmt::format("{}: it is empty", lines_.name())
                           : fmt::format("{}: it has no header row with the columns {}",
                                         lines_.name(), joined(fewestLacking)));
}

void TableReader::learnDecimalMark() {
    std::string_view sample = lines_.peek(kSampleBytes);
    const bool isAll = sample.size() < kSampleBytes;
    sample = sample.substr(0, kSampleBytes);
    sample = isAll ? sample : sample.substr(0, sample.rfind('\n') + 1);
    while (!sample.empty()) {
        const std::string_view row = sample.substr(0, sample.find('\n'));
        sample.remove_prefix(std::min(row.size() + 1, sample.size()));
        if (splitCells(row, separator_, cells_, unquoted_) != Split::Done || !isData()) {
            continue;
        }
        for (const std::string_view cell : cells_) {
            const auto mark = Readings(cell).provenMark();
            marksAreMixed_ = marksAreMixed_ || (mark && decimalMark_ && mark != decimalMark_);
            decimalMark_ = mark ? mark : decimalMark_;
        }
    }
}

std::optional<std::size_t> TableReader::find(std::string_view name) const {
    const auto found = std::ranges::find(columns_, name);
    return found == columns_.end() ? std::nullopt
                                   : std::optional<std::size_t>(found - columns_.begin());
}

bool TableReader::readRow() {
    auto line = lines_.next();
    while (line && line->starts_with("# ")) {
        line = lines_.next();
    }
    if (!line) {
        return false;
    }
    line_ = lines_.lineNumber();
    Split split = splitCells(*line, separator_, cells_, unquoted_);
    if (split == Split::OpenQuote) {
        std::string row(*line);
        while (split == Split::OpenQuote) {
            line = lines_.next();
            if (!line || lines_.lineNumber() - line_ > kMaxQuotedLines ||
                row.size() > kSampleBytes * 16) {
                fail("a quote is never closed");
            }
            row.append("\n").append(*line);
            split = splitCells(row, separator_, cells_, unquoted_);
        }
        // The cells must outlive `row`.
        std::vector<char> kept;
        kept.reserve(row.size());
        for (std::string_view& cell : cells_) {
            const std::size_t start = kept.size();
            kept.insert(kept.end(), cell.begin(), cell.end());
            cell = {kept.data() + start, cell.size()};
        }
        unquoted_ = std::move(kept);
    }
    if (split == Split::TextAfterQuote) {
        fail("text follows a closing quote; write a quote inside a cell as two");
    }
    return true;
}

bool TableReader::isData() const {
    const bool blank = std::ranges::all_of(cells_, &std::string_view::empty);
    const bool comment = cells_[0].starts_with('#') && cells_.size() < columns_.size();
    return !blank && !comment && !std::ranges::equal(cells_, headerCells_);
}

bool TableReader::next() {
    while (readRow()) {
        if (!isData()) {
            continue;
        }
        while (cells_.size() > columns_.size() && cells_.back().empty()) {
            cells_.pop_back();
        }
        if (cells_.size() != columns_.size()) {
            const bool mayBeDecimals = separator_ == ',' && cells_.size() > columns_.size();
            fail(fmt::format("this row has {} cell{}, but the header has {}{}", cells_.size(),
                             cells_.size() == 1 ? "" : "s", columns_.size(),
                             mayBeDecimals ? "; a cell with a comma in it needs quotes" : ""));
        }
        return true;
    }
    return false;
}

bool TableReader::missing(std::size_t column) const {
    const std::string_view cell = cells_[column];
    if (cell.size() > 4) {
        return false;
    }
    const std::string word = lowerCase(cell);
    return word.empty() || word == "na" || word == "n/a" || word == "#n/a" || word == "nan" ||
           word == "null" || word == "none" || word == "-" || word == "\\n";
}

std::optional<Number> TableReader::tryNumber(std::size_t column) {
    const std::string_view cell = cells_[column];
    // Three decimals could be a group of thousands instead, which takes a closer look.
    const bool mayBeGrouped = cell.size() > 4 && cell[cell.size() - 4] == decimalMark_ &&
                              (reliedOnMark_ == 0 || marksAreMixed_);
    const auto number = mayBeGrouped ? std::nullopt : parseShortNumber(cell, decimalMark_ == '.');
    return number ? number : unusualNumber(column);
}

std::optional<Number> TableReader::unusualNumber(std::size_t column) {
    const std::string_view cell = cells_[column];
    if (markIsGiven_) {
        return parseNumber(cell, *decimalMark_);
    }
    const Readings readings(cell);
    if (const auto mark = readings.provenMark()) {
        marksAreMixed_ = marksAreMixed_ || (decimalMark_ && mark != decimalMark_);
        decimalMark_ = mark;
        if (marksAreMixed_ && reliedOnMark_ != 0) {
            fail(column, fmt::format("whose decimal mark is not the one by which line {} was "
                                     "read; use one decimal mark throughout",
                                     reliedOnMark_));
        }
        return readings.point ? readings.point : readings.comma;
    }
    if (!readings.point || cell.find_first_of(".,") == std::string_view::npos) {
        return readings.point;
    }
    if (!decimalMark_ && separator_ == ',' && cell.find('.') != std::string_view::npos) {
        decimalMark_ = '.';
    }
    if (!decimalMark_ || marksAreMixed_) {
        fail(column, fmt::format("which could be {} or {}; save the file with decimal points "
                                 "and no thousands separators, or import it with --decimal point "
                                 "or --decimal comma",
                                 readings.point->real, readings.comma->real));
    }
    reliedOnMark_ = line_;
    return decimalMark_ == '.' ? readings.point : readings.comma;
}

double TableReader::number(std::size_t column) {
    const auto found = tryNumber(column);
    if (!found || !std::isfinite(found->real)) {
        fail(column, "but it needs a number");
    }
    return found->real;
}

std::int64_t TableReader::integer(std::size_t column) {
    const auto found = tryNumber(column).value_or(Number()).toInteger();
    if (!found) {
        fail(column, "but it needs a whole number with all its digits");
    }
    return *found;
}

std::uint64_t TableReader::unsignedInteger(std::size_t column) {
    const auto found = tryNumber(column).value_or(Number()).toUnsigned();
    if (!found) {
        fail(column, "but it needs a whole number, not negative, with all its digits");
    }
    return *found;
}

void TableReader::fail(std::size_t column, std::string_view cause) const {
    const std::string_view cell = cells_[column];
    fail(fmt::format("column '{}' {}, {}", excerpt(columns_[column]),
                     cell.empty() ? "is empty" : "holds '" + excerpt(cell) + "'", cause));
}

} // namespace syncscope::recorder
