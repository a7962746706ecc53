// Reads one cell into its column.

#include "import/state_cells.hpp"

#include <syncscope/recorder/text/strings.hpp>

#include <fmt/format.h>

namespace syncscope::recorder {
namespace {

constexpr std::size_t kMaxWordsInColumn = 65'535;

/// As older versions of Visual C++ print NaN: "-1.#IND00" or "1.#QNAN0".
bool isOldWindowsNan(std::string_view cell) {
    cell.remove_prefix(cell.starts_with('-') ? 1 : 0);
    return cell.starts_with("1.#IND") || cell.starts_with("1.#QNAN");
}

} // namespace

std::uint16_t Dictionary::numberOf(std::string_view text) {
    const auto [found, isNew] = numbers_.try_emplace(std::string(text), texts_.size());
    if (isNew) {
        texts_.emplace_back(text);
    }
    return latest_ = found->second;
}

std::uint16_t Dictionary::numberOf(const TableReader& table, std::size_t column, std::size_t most) {
    const std::string_view text = table.text(column);
    if (isLatest(text)) {
        return latest_;
    }
    if (const auto found = numbers_.find(text); found != numbers_.end()) {
        return latest_ = found->second;
    }
    if (!isUtf8(text)) {
        table.fail(column, "which is not UTF-8; name the file's encoding with --encoding, such as "
                           "windows-1252");
    }
    if (texts_.size() >= most) {
        table.fail(column,
                   fmt::format("which is one more than the limit of {} different texts", most));
    }
    return numberOf(text);
}

void PrintedDigits::add(std::string_view cell, double number) {
    if (!std::isfinite(number)) {
        return;
    }
    int significant = 0;
    for (const char letter : cell.substr(0, cell.find_first_of("eE"))) {
        significant += letter >= (significant > 0 ? '0' : '1') && letter <= '9' ? 1 : 0;
    }
    if (significant > 0) {
        significant_ = std::max(significant_, significant);
        decimals_ =
            std::max(decimals_,
                     significant - 1 - static_cast<int>(std::floor(std::log10(std::abs(number)))));
    }
    least_ = std::min(least_, number);
    greatest_ = std::max(greatest_, number);
}

double PrintedDigits::resolution() const {
    if (least_ >= greatest_) {
        return 0;
    }
    // Where a number of significant digits is printed, as by %g, the largest are the coarsest.
    const double wholeDigits = std::floor(std::log10(std::max(-least_, greatest_))) + 1;
    return std::pow(10.0, std::max<double>(-decimals_, std::min(wholeDigits - significant_, 0.0)));
}

void CellColumn::addAbsent() {
    values.push_back(Value::absent());
    types.push_back(CellType::Missing);
}

void CellColumn::add(TableReader& table, std::size_t column, std::uint16_t kind,
                     PrintedDigits* printed) {
    const std::string_view cell = table.text(column);
    byKind.resize(std::max<std::size_t>(byKind.size(), kind + 1U));
    CellsSeen& seen = byKind[kind];
    CellType type = CellType::Missing;
    Value value = Value::absent();
    // A word that repeats need not be tried as a number again.
    const bool isWord = isText || (words.isLatest(cell) && seen.has(CellType::Text));
    const auto number = isWord ? std::nullopt : table.tryNumber(column);
    if (number && !std::isnan(number->real)) {
        const auto integer = number->toInteger();
        const bool isMinusZero = number->real == 0 && std::signbit(number->real);
        type = integer && !(isMinusZero && isNumber)  ? CellType::Integer
               : !isMinusZero && number->toUnsigned() ? CellType::LargeInteger
                                                      : CellType::Real;
        value = type == CellType::Integer        ? Value::integer(*integer)
                : type == CellType::LargeInteger ? Value{number->magnitude}
                                                 : Value::real(number->real);
        seen.least = std::min(seen.least, number->real);
        seen.greatest = std::max(seen.greatest, number->real);
        if (printed != nullptr) {
            printed->add(cell, number->real);
        }
    } else if (!cell.empty()) {
        // Among words, "None" is a word, so it is kept until the column's type is known.
        const bool isNoValue =
            !isText && (number || table.missing(column) || isOldWindowsNan(cell));
        type = isNoValue ? CellType::Missing : CellType::Text;
        if (type == CellType::Text && isNumber) {
            table.fail(column, "but it needs a number");
        }
        value = {words.numberOf(table, column, kMaxWordsInColumn)};
    }
    if (!seen.has(type)) {
        seen.firstLine[static_cast<std::size_t>(type)] = table.lineNumber();
        if (seen.has(CellType::Text) && seen.hasNumbers()) {
            table.fail(column, fmt::format("but it holds {} in the lines above, or in an earlier "
                                           "table; correct it, or read the column as text with "
                                           "--text {}",
                                           type == CellType::Text
                                               ? "numbers"
                                               : fmt::format("text, first in line {},",
                                                             seen.lineWith(CellType::Text)),
                                           excerpt(name)));
        }
    }
    values.push_back(value);
    types.push_back(type);
}

} // namespace syncscope::recorder
