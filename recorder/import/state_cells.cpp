#include "import/state_cells.hpp"

#include "analysis/progress_steps.hpp"
#include "jsonl/json_values.hpp"

#include <syncscope/recorder/text/strings.hpp>

#include <fmt/format.h>

namespace syncscope::recorder {
namespace {

constexpr std::size_t kMaxWordsInColumn = 65'535;

std::vector<CellColumn> fieldColumnsOf(const TableReader& table, const ImportOptions& options) {
    std::vector<CellColumn> columns;
    for (std::size_t index = 0; index < table.columns().size(); ++index) {
        const std::string& name = table.columns()[index];
        if (name.empty() && index > 0) {
            table.fail(fmt::format("column {} has no name", index + 1));
        }
        if (!isUtf8(name)) {
            table.fail("the header is not UTF-8; save the file as UTF-8");
        }
        if (!name.empty() && name != "tick" && name != "entity" && name != "kind" &&
            name != "row_flags") {
            columns.push_back(
                {.name = name,
                 .inTable = index,
                 .isNumber = name == "x" || name == "y" || name == "z" || name == "yaw"});
        }
    }
    for (const std::string& name : options.textColumns) {
        const auto found = std::ranges::find(columns, columnName(name), &CellColumn::name);
        if (found == columns.end() || found->isNumber) {
            throw UsageError(fmt::format("--text: the table has no field '{}' that could be text",
                                         excerpt(name)));
        }
        found->isText = true;
    }
    return columns;
}

std::uint8_t readRowFlags(const TableReader& table, std::size_t column) {
    std::string words = table.missing(column) ? "" : lowerCase(table.text(column));
    unsigned flags = 0;
    for (std::size_t bit = 0; bit < rowFlagNames().size() && !words.empty(); ++bit) {
        if (const std::size_t at = words.find(rowFlagNames()[bit]); at != std::string::npos) {
            words.erase(at, rowFlagNames()[bit].size());
            flags |= 1U << bit;
        }
    }
    if (!trimmed(words).empty()) {
        table.fail(column, "but it takes only spawned, removed and teleported");
    }
    return static_cast<std::uint8_t>(flags);
}

void readCell(TableReader& table, CellColumn& column, std::uint16_t kind) {
    if (kind == column.byKind.size()) {
        column.byKind.emplace_back();
    }
    CellsSeen& seen = column.byKind[kind];
    CellType type = CellType::Missing;
    Value value;
    // A word that repeats need not be tried as a number again.
    const bool isWord = column.isText || column.words.isLatest(table.text(column.inTable));
    const auto number = isWord ? std::nullopt : table.tryNumber(column.inTable);
    if (number && !std::isnan(number->real)) {
        const auto integer = number->toInteger();
        const bool isMinusZero = number->real == 0 && std::signbit(number->real);
        type = integer && !(isMinusZero && column.isNumber) ? CellType::Integer
               : !isMinusZero && number->toUnsigned()       ? CellType::LargeInteger
                                                            : CellType::Real;
        value = type == CellType::Integer        ? Value::integer(*integer)
                : type == CellType::LargeInteger ? Value{number->magnitude}
                                                 : Value::real(number->real);
        seen.least = std::min(seen.least, number->real);
        seen.greatest = std::max(seen.greatest, number->real);
    } else {
        type =
            table.missing(column.inTable) && (!column.isText || table.text(column.inTable).empty())
                ? CellType::Missing
                : CellType::Text;
        if (type == CellType::Text && column.isNumber) {
            table.fail(column.inTable, "but it needs a number");
        }
        value = {column.words.numberOf(table, column.inTable, kMaxWordsInColumn)};
    }
    if (!seen.has(type)) {
        seen.firstLine[static_cast<std::size_t>(type)] = table.lineNumber();
        if (seen.has(CellType::Text) && seen.hasNumbers()) {
            table.fail(column.inTable, fmt::format("but it holds {} in the lines above; correct "
                                                   "it, or read the column as text with --text {}",
                                                   type == CellType::Text
                                                       ? "numbers"
                                                       : fmt::format("text, first in line {},",
                                                                     seen.lineWith(CellType::Text)),
                                                   excerpt(column.name)));
        }
    }
    column.values.push_back(value);
    column.types.push_back(type);
}

void sortRowKeys(const TableReader& table, std::vector<RowKey>& keys) {
    // Where an id is reused within a tick, the life that ends comes first.
    const auto place = [](const RowKey& key) {
        return std::tuple(key.tick, key.entity, (key.flags & EntityRow::kRemoved) == 0, key.row);
    };
    const bool byTick = std::ranges::is_sorted(keys, {}, &RowKey::tick);
    for (auto from = keys.begin(); from != keys.end();) {
        const auto to = std::find_if(
            from, keys.end(), [&](const RowKey& key) { return byTick && key.tick != from->tick; });
        std::ranges::sort(from, to, {}, place);
        from = to;
    }
    const auto twice = std::ranges::adjacent_find(keys, [](const RowKey& a, const RowKey& b) {
        const bool isReuse =
            (a.flags & EntityRow::kRemoved) != 0 && (b.flags & EntityRow::kSpawned) != 0;
        return a.tick == b.tick && a.entity == b.entity && !isReuse;
    });
    if (twice != keys.end()) {
        table.lines().failAt(twice[1].line,
                             fmt::format("entity {} is in tick {} twice; its other row is line {}",
                                         twice->entity.value, twice->tick.value, twice->line));
    }
}

} // namespace

std::uint16_t Dictionary::numberOf(const TableReader& table, std::size_t column, std::size_t most) {
    const std::string_view text = table.text(column);
    if (isLatest(text)) {
        return latest_;
    }
    if (const auto found = numbers_.find(text); found != numbers_.end()) {
        return latest_ = found->second;
    }
    if (!isUtf8(text)) {
        table.fail(column, "which is not UTF-8; save the file as UTF-8");
    }
    if (texts_.size() == most) {
        table.fail(column,
                   fmt::format("which is one more than the limit of {} different texts", most));
    }
    latest_ = static_cast<std::uint16_t>(texts_.size());
    numbers_.emplace(texts_.emplace_back(text), latest_);
    return latest_;
}

StateCells readStateCells(TableReader& table, const ImportOptions& options) {
    const std::size_t tick = *table.find("tick");
    const std::size_t entity = *table.find("entity");
    const auto kind = table.find("kind");
    const auto flags = table.find("row_flags");
    StateCells cells{.hasFlags = flags.has_value(), .columns = fieldColumnsOf(table, options)};
    const std::size_t mostRows = kMaxStateCells / (cells.columns.size() + 4);

    while (table.next()) {
        if (cells.keys.size() % 4096 == 0) {
            advance(options.progress, 0.6 * table.lines().progress().value_or(0));
        }
        if (cells.keys.size() == mostRows) {
            table.fail(fmt::format("a table this wide may have {} rows; split it, or import JSON "
                                   "Lines, which has no such limit",
                                   withThousands(mostRows)));
        }
        if (kind && table.text(*kind).empty()) {
            table.fail(*kind, "but each row needs a kind");
        }
        const RowKey key{Tick{table.integer(tick)},
                         EntityId{table.unsignedInteger(entity)},
                         static_cast<std::uint32_t>(cells.keys.size()),
                         static_cast<std::uint32_t>(table.lineNumber()),
                         kind ? cells.kinds.numberOf(table, *kind, kMaxLayouts) : std::uint16_t{0},
                         flags ? readRowFlags(table, *flags) : std::uint8_t{0}};
        cells.keys.push_back(key);

        for (CellColumn& column : cells.columns) {

            readCell(table, column, key.kind);
        }
    }
    if (cells.keys.empty()) {
        table.fail("the table has no rows after its header");
    }
    sortRowKeys(table, cells.keys);
    return cells;
}

} // namespace syncscope::recorder
