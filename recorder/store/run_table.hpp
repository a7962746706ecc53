#pragma once

#include "store/database.hpp"

#include <syncscope/schema/records.hpp>

#include <initializer_list>
#include <map>

namespace syncscope::recorder {

using Cell = std::optional<std::int64_t>;

/// What the messages of a run share, beside their slice.
struct RunKey {
    ClientId client;
    Epoch epoch;
    Direction direction = Direction::Down;

    friend auto operator<=>(const RunKey&, const RunKey&) = default;
};

/// Null for kNoClient.
Cell cellOf(ClientId client);

/// Gathers messages, and writes them to one of the tables of runs that tables.sql describes.
class RunTable {
public:
    /// `cells` is how many values a message has after its time.
    RunTable(Database& database, std::string_view table, std::size_t cells);

    void add(RunKey key, Time time, std::initializer_list<Cell> cells);
    void write(std::int64_t piece);
    void clear() { messages_.clear(); }

private:
    /// Writes as many of the messages as fit one run, and returns the rest.
    std::span<const Cell> writeRun(std::int64_t piece, RunKey key, std::span<const Cell> cells);

    std::size_t width_;
    Statement insert_;
    std::map<RunKey, std::vector<Cell>> messages_; ///< One after another, each `width_` cells.
    std::vector<std::u16string> texts_;            ///< By column; `insert_` borrows them.
};

} // namespace syncscope::recorder
