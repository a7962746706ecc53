#pragma once

// Temporary tables whose columns are stated once, by the code that gives their values.

#include "query/state_cursor.hpp"
#include "store/database.hpp"

#include <syncscope/schema/members.hpp>
#include <syncscope/schema/names.hpp>

namespace syncscope::recorder {

/// Takes one row's cells in order: `row("bytes", packet.bytes)`. An id fills two columns, the
/// second with its name.
class TableRow {
public:
    /// Without a statement to bind the values to, it gathers the columns' declarations.
    TableRow(const Match& match, Statement* insert) : match_(match), insert_(insert) {}

    template <class T>
    void operator()(std::string_view name, const T& value) {
        if constexpr (kIsOptional<T>) {
            const bool outer = std::exchange(null_, null_ || !value);
            (*this)(name, value.value_or(typename T::value_type{}));
            null_ = outer;
        } else if constexpr (std::is_same_v<T, ClientId> || std::is_same_v<T, EntityId>) {
            const bool none = value.value == std::numeric_limits<decltype(value.value)>::max();
            (*this)(name, none ? std::nullopt : std::optional(value.value));
            (*this)(std::string(name) + "_name",
                    none ? std::nullopt : std::optional(match_.names().of(value)));
        } else if constexpr (std::is_same_v<T, MatchTime>) {
            real(name, toSeconds(value.time_since_epoch()));
        } else if constexpr (std::is_same_v<T, Time>) {
            integer(name, value.time_since_epoch().count());
        } else if constexpr (std::is_same_v<T, Micros>) {
            integer(name, value.count());
        } else if constexpr (std::is_enum_v<T>) {
            text(name, nameOf(value));
        } else if constexpr (std::is_floating_point_v<T>) {
            real(name, value);
        } else if constexpr (std::is_integral_v<T>) {
            integer(name, static_cast<std::int64_t>(value));
        } else if constexpr (std::is_convertible_v<T, std::string_view>) {
            text(name, value);
        } else {
            integer(name, value.value);
        }
    }

    /// A cell with what `write(JsonWriter&)` writes.
    void json(std::string_view name, auto write) {
        JsonWriter writer(JsonWriter::Style::OneLine);
        write(writer);
        text(name, std::string_view(writer.text()).substr(0, writer.text().size() - 1));
    }

    /// Inserts the row, and begins the next.
    void finish();

    [[nodiscard]] const std::vector<std::string>& declarations() const { return declarations_; }

private:
    void integer(std::string_view name, std::int64_t value);
    void real(std::string_view name, double value);
    void text(std::string_view name, std::string_view value);
    /// Moves to the next column. False if there is no value left to bind to it.
    bool takes(std::string_view name, std::string_view type);

    const Match& match_;
    Statement* insert_;
    int column_ = 0;
    bool null_ = false;
    std::vector<std::string> declarations_;
    std::map<int, std::string> texts_; ///< By column. The statement borrows them.
};

struct FilledTable {
    std::string name;
    /// Gives the cells of any one row, from which only the columns are taken.
    std::function<void(TableRow&)> sample;
    /// Gives and finishes every row.
    std::function<void(TableRow&, const Progress&)> fill;
};

/// Creates it empty.
void createTable(Database& database, const Match& match, const FilledTable& table);
void fillTable(Database& database, const Match& match, const FilledTable& table,
               const Progress& progress);

/// A table for each kind of record that has neither a view nor a state table. These and the next
/// borrow the match.
std::vector<FilledTable> recordTables(const Match& match);
/// `findings` and `deliveries`.
std::vector<FilledTable> analysisTables(const Match& match);

} // namespace syncscope::recorder
