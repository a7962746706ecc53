#pragma once

// A table of state in memory. Its rows may come in any order, and a column's type shows only once
// all of it has been read, so it is all read first.

#include <syncscope/recorder/convert/import.hpp>
#include <syncscope/recorder/text/table_reader.hpp>

#include <array>
#include <cmath>
#include <deque>

namespace syncscope::recorder {

/// About 2 GB of memory.
inline constexpr std::size_t kMaxStateCells = 200'000'000;

enum class CellType : std::uint8_t { Missing, Integer, LargeInteger, Real, Text };

/// Numbers the different texts of a column.
class Dictionary {
public:
    /// Throws for a text that is not UTF-8, or for more than `most` different ones.
    std::uint16_t numberOf(const TableReader& table, std::size_t column, std::size_t most);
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

struct CellColumn {
    std::string name;
    std::size_t inTable = 0;
    bool isText = false;
    bool isNumber = false;
    /// By row: an integer, a double or a number in `words`, as its type says.
    std::deque<Value> values;
    std::deque<CellType> types;
    Dictionary words;
    std::vector<CellsSeen> byKind;
};

struct RowKey {
    Tick tick;
    EntityId entity;
    std::uint32_t row = 0;
    std::uint32_t line = 0;
    std::uint16_t kind = 0;
    std::uint8_t flags = 0;
};

struct StateCells {
    std::vector<RowKey> keys; ///< By tick and entity.
    Dictionary kinds;         ///< Empty without a `kind` column.
    bool hasFlags = false;    ///< The table says itself where lives start and end.
    std::vector<CellColumn> columns;
};

StateCells readStateCells(TableReader& table, const ImportOptions& options);

} // namespace syncscope::recorder
