#pragma once

// The game description that the columns of some tables amount to.

#include "import/state_cells.hpp"

namespace syncscope::recorder {

class TableFields {
public:
    /// Adds to the notes of `cells`. Kinds and words are sorted by name, so that the order of the
    /// rows changes nothing. Throws an Error for a column that no type can hold.
    TableFields(StateCells& cells, const ImportOptions& options);

    [[nodiscard]] const std::vector<Layout>& kinds() const { return kinds_; }

    /// Adds a table's row to a batch.
    void append(const RowKey& key, std::vector<EntityRow>& rows, std::vector<Value>& values) const;

private:
    /// How one column becomes a field of one kind.
    struct Plan {
        const CellColumn* column = nullptr;
        FieldType type = FieldType::Real;
        std::vector<Value> ofWord; ///< For text, by its number in the column's dictionary.

        [[nodiscard]] Value valueAt(std::size_t row) const;
    };

    void addField(Layout& layout, Plan& plan, const CellsSeen& seen);
    static void describeWords(Field& field, Plan& plan);
    void describePlace(Field& field, const CellColumn& column, const CellsSeen& seen);
    void note(std::string text);

    StateCells& cells_;
    const ImportOptions& options_;
    bool hasPredictions_;
    std::vector<Layout> kinds_;
    // By the kind's number in `cells_`.
    std::vector<std::vector<Plan>> plans_;
    std::vector<std::uint16_t> storedKind_;
};

} // namespace syncscope::recorder
