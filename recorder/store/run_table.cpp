#include "store/run_table.hpp"

#include <algorithm>
#include <cassert>

namespace syncscope::recorder {
namespace {

constexpr std::size_t kMostInRun = 100;
constexpr std::int64_t kNullCode = ' ';
constexpr std::int64_t kFirstCode = kNullCode + 1;
constexpr std::int64_t kLastCode = 0xD7FF; // Beyond it lie codes that are no characters.

constexpr std::int64_t kNullCell = INT64_MIN;

struct Spread {
    std::int64_t least = INT64_MAX;
    std::int64_t greatest = INT64_MIN;

    [[nodiscard]] bool admits(std::int64_t cell) const {
        return cell == kNullCell ||
               std::max(greatest, cell) - std::min(least, cell) <= kLastCode - kFirstCode;
    }
    void add(std::int64_t cell) {
        if (cell != kNullCell) {
            least = std::min(least, cell);
            greatest = std::max(greatest, cell);
        }
    }
    [[nodiscard]] bool empty() const { return least > greatest; }
};

/// One cell of each message of a run, less `step` times the message's number.
struct RunColumn {
    const std::int64_t* first;
    std::size_t width;
    std::int64_t count;
    std::int64_t step = 0;

    /// Messages count from 1.
    [[nodiscard]] std::int64_t at(std::int64_t message) const {
        const std::int64_t cell = first[(message - 1) * static_cast<std::int64_t>(width)];
        return cell == kNullCell ? cell : cell - message * step;
    }

    [[nodiscard]] Spread spread() const {
        Spread spread;
        for (std::int64_t message = 1; message <= count; ++message) {
            spread.add(at(message));
        }
        return spread;
    }

    /// Takes the mean step if that brings the cells closer together, and returns their spread.
    Spread flatten() {
        const Spread plain = spread();
        if (at(1) == kNullCell || at(count) == kNullCell || at(1) == at(count)) {
            return plain;
        }
        step = (2 * (at(count) - at(1)) + count - 1) / (2 * (count - 1));
        const Spread sloped = spread();
        if (sloped.greatest - sloped.least < plain.greatest - plain.least) {
            return sloped;
        }
        step = 0;
        return plain;
    }
};

std::string insertInto(std::string_view table, std::size_t width) {
    std::string sql = "INSERT INTO " + std::string(table) + " VALUES (?, ?, ?, ?, ?";
    for (std::size_t column = 0; column < width; ++column) {
        sql += ", ?, ?, ?";
    }
    return sql + ")";
}

} // namespace

Cell cellOf(ClientId client) {
    return client == kNoClient ? Cell() : Cell(client.value);
}

RunTable::RunTable(Database& database, std::string_view table, std::size_t cells)
    : width_(2 + cells), insert_(database.prepare(insertInto(table, width_))),
      lastRow_(database.prepare("SELECT max(rowid) FROM " + std::string(table))),
      deleteAfter_(database.prepare("DELETE FROM " + std::string(table) + " WHERE rowid > ?")),
      texts_(width_) {}

void RunTable::add(RunKey key, Time time, std::initializer_list<Cell> cells) {
    assert(2 + cells.size() == width_);
    const auto millis = std::chrono::floor<std::chrono::milliseconds>(time.time_since_epoch());
    std::vector<std::int64_t>& all = messages_[key].cells;
    all.resize(all.size() + width_);
    auto next = all.end() - static_cast<std::ptrdiff_t>(width_);
    *next++ = millis.count();
    *next++ = (time.time_since_epoch() - millis).count();
    std::ranges::transform(cells, next, [](Cell cell) { return cell.value_or(kNullCell); });
}

void RunTable::flush() {
    for (auto& [key, messages] : messages_) {
        if (!rowBeforeShortRuns_) {
            lastRow_.next();
            rowBeforeShortRuns_ = lastRow_.integer(0);
            lastRow_.reset();
        }
        write(key, std::span(messages.cells).subspan(messages.flushed));
        messages.flushed = messages.cells.size();
    }
}

void RunTable::deleteShortRuns() {
    if (rowBeforeShortRuns_) {
        deleteAfter_.run(*rowBeforeShortRuns_);
    }
}

void RunTable::closePack() {
    for (const auto& [key, messages] : messages_) {
        write(key, messages.cells);
    }
    clear();
}

void RunTable::clear() {
    messages_.clear();
    rowBeforeShortRuns_.reset();
}

void RunTable::write(RunKey key, std::span<const std::int64_t> cells) {
    while (!cells.empty()) {
        std::vector<Spread> spreads(width_);
        std::size_t taken = 0;
        for (; taken < std::min(kMostInRun * width_, cells.size()); taken += width_) {
            const std::span<const std::int64_t> message = cells.subspan(taken, width_);
            if (!std::ranges::equal(spreads, message, &Spread::admits)) {
                break;
            }
            for (std::size_t column = 0; column < width_; ++column) {
                spreads[column].add(message[column]);
            }
        }
        writeRun(key, cells.first(taken));
        cells = cells.subspan(taken);
    }
}

void RunTable::writeRun(RunKey key, std::span<const std::int64_t> cells) {
    const auto count = static_cast<std::int64_t>(cells.size() / width_);
    insert_.with(key.piece, cellOf(key.client), std::int64_t{key.epoch.value},
                 static_cast<std::int64_t>(key.direction), count);
    int parameter = 5;
    for (std::size_t index = 0; index < width_; ++index) {
        RunColumn column{&cells[index], width_, count};
        const Spread spread = column.flatten();
        std::int64_t length = count;
        while (length > 1 && column.at(length) == column.at(length - 1)) {
            --length;
        }
        const std::int64_t base = spread.least - (length == 1 ? 0 : kFirstCode);
        insert_.bind(++parameter, spread.empty() ? Cell() : base);
        insert_.bind(++parameter, column.step);
        if (length == 1) {
            insert_.bind(++parameter, Cell());
            continue;
        }
        std::u16string& text = texts_[index];
        text.resize(static_cast<std::size_t>(length));
        for (std::int64_t message = 1; char16_t& letter : text) {
            const std::int64_t cell = column.at(message++);
            letter = static_cast<char16_t>(cell == kNullCell ? kNullCode : cell - base);
        }
        insert_.bind(++parameter, text);
    }
    insert_.next();
}

} // namespace syncscope::recorder
