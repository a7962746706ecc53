#pragma once

#include "store/database.hpp"

#include <syncscope/schema/records.hpp>

#include <initializer_list>
#include <map>

namespace syncscope::recorder {

using Cell = std::optional<std::int64_t>;

/// What the messages of a run share.
struct RunKey {
    std::int64_t piece = 0;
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
    /// Writes the messages that have been added since the last call, as short runs.
    void flush();
    void deleteShortRuns();
    /// After that, writes all messages as long runs, and forgets them.
    void closePack();
    /// Forgets the messages, and leaves the table as it is.
    void clear();

private:
    struct Messages {
        std::vector<std::int64_t> cells; ///< One message after another, each `width_` of them.
        std::size_t flushed = 0;         ///< Of the cells.
    };

    void write(RunKey key, std::span<const std::int64_t> cells);
    void writeRun(RunKey key, std::span<const std::int64_t> cells);

    std::size_t width_;
    Statement insert_;
    Statement lastRow_;
    Statement deleteAfter_;
    std::map<RunKey, Messages> messages_;
    std::optional<std::int64_t> rowBeforeShortRuns_;
    std::vector<std::u16string> texts_; ///< By column; `insert_` borrows them.
};

} // namespace syncscope::recorder
