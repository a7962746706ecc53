#pragma once

// The tables of one import in memory. Rows may come in any order, and a column's type shows only
// once all of it has been read, so they are all read first. Columns of one name are one column.

#include "import/table_keys.hpp"

#include <cmath>
#include <deque>
#include <unordered_map>

namespace syncscope::recorder {

/// About 2 GB of memory.
inline constexpr std::size_t kMaxStateCells = 200'000'000;

enum class CellType : std::uint8_t { Missing, Integer, LargeInteger, Real, Text };

/// Numbers the different texts of a column.
class Dictionary {
public:
    /// Throws for a text that is not UTF-8, or for more than `most` different ones.
    std::uint16_t numberOf(const TableReader& table, std::size_t column, std::size_t most);
    /// The same for a text of our own.
    std::uint16_t numberOf(std::string_view text);
    [[nodiscard]] bool isLatest(std::string_view text) const {
        return !texts_.empty() && texts_[latest_] == text;
    }
    [[nodiscard]] const std::vector<std::string>& texts() const { return texts_; }

private:
    std::map<std::string, std::uint16_t, std::less<>> numbers_;
    std::vector<std::string> texts_;
    std::uint16_t latest_ = 0;
};

/// What the cells of one column hold, among the rows of one kind.
struct CellsSeen {
    std::array<std::size_t, 5> firstLine{}; ///< With a cell of each CellType; 0 if there is none.
    double least = INFINITY;
    double greatest = -INFINITY;

    [[nodiscard]] std::size_t lineWith(CellType type) const {
        return firstLine[static_cast<std::size_t>(type)];
    }
    [[nodiscard]] bool has(CellType type) const { return lineWith(type) != 0; }
    [[nodiscard]] bool hasNumbers() const {
        return has(CellType::Integer) || has(CellType::LargeInteger) || has(CellType::Real);
    }
};

/// How finely one layer's numbers of a column were printed.
class PrintedDigits {
public:
    void add(std::string_view cell, double number);
    /// The most by which printing can have changed a number; 0 if they never vary.
    [[nodiscard]] double resolution() const;

private:
    int decimals_ = 0;
    int significant_ = 0;
    double least_ = INFINITY;
    double greatest_ = -INFINITY;
};

struct CellColumn {
    std::string name;
    bool isText = false;
    bool isNumber = false;
    bool isInEveryTable = true;
    /// By row: an integer, a double or a number in `words`, as its type says.
    std::deque<Value> values;
    std::deque<CellType> types;
    Dictionary words;
    std::vector<CellsSeen> byKind;
    std::array<PrintedDigits, kTableLayers.size()> digits; ///< By layer.

    /// Adds a cell of the table's row. Throws for text among numbers. `printed` may be null.
    void add(TableReader& table, std::size_t column, std::uint16_t kind, PrintedDigits* printed);
    void addAbsent();
};

struct RowKey {
    EntityRow entity;
    std::uint32_t moment = 0; ///< An index into StateCells::moments.
    std::uint32_t row = 0;
    std::uint32_t line = 0;
};

/// What a row of the server says of its entity's player.
struct InputOfRow {
    ClientId client = kNoClient;
    IntentSeq last; ///< The newest input that has run.
};

struct StateCells {
    std::vector<Moment> moments;
    std::vector<RowKey> keys;
    Dictionary kinds;
    std::vector<CellColumn> columns;
    std::unordered_map<std::uint32_t, InputOfRow> inputs; ///< By row.
    /// The ids that are not plain numbers, as they were written, and the names beside ids.
    std::unordered_map<EntityId, std::string> entityNames;
    std::unordered_map<ClientId, std::string> clientNames;
    std::vector<std::string> notes;

    [[nodiscard]] std::string nameOf(EntityId entity) const;
};

/// Reads the rest of each table. The server's come first.
StateCells readStateCells(std::span<StateTable* const> tables, const ImportOptions& options);

} // namespace syncscope::recorder
