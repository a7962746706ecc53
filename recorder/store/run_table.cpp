#include "store/run_table.hpp"

#include <algorithm>
#include <cassert>

namespace syncscope::recorder {
namespace {

constexpr std::size_t kMostInRun = 100;
constexpr std::int64_t kNullCode = ' ';
constexpr std::int64_t kFirstCode = kNullCode + 1;
constexpr std::int64_t kLastCode = 0xD7FF; // Beyond it lie codes that are no characters.

struct Spread {
    std::int64_t least = INT64_MAX;
    std::int64_t greatest = INT64_MIN;

    [[nodiscard]] bool admits(Cell cell) const {
        return !cell ||
               std::max(greatest, *cell) - std::min(least, *cell) <= kLastCode - kFirstCode;
    }
    void add(Cell cell) {
        least = std::min(least, cell.value_or(least));
        greatest = std::max(greatest, cell.value_or(greatest));
    }
    /// What a character's code is added to.
    [[nodiscard]] std::int64_t base() const { return least <= greatest ? least - kFirstCode : 0; }
};

std::string insertInto(std::string_view table, std::size_t width) {
    std::string sql = "INSERT INTO " + std::string(table) + " VALUES (?, ?, ?, ?, ?";
    for (std::size_t column = 0; column < width; ++column) {
        sql += ", ?, ?";
    }
    return sql + ")";
}

} // namespace

Cell cellOf(ClientId client) {
    return client == kNoClient ? Cell() : Cell(client.value);
}

RunTable::RunTable(Database& database, std::string_view table, std::size_t cells)
    : width_(2 + cells), insert_(database.prepare(insertInto(table, width_))), texts_(width_) {}

void RunTable::add(RunKey key, Time time, std::initializer_list<Cell> cells) {
    assert(2 + cells.size() == width_);
    const auto millis = std::chrono::floor<std::chrono::milliseconds>(time.time_since_epoch());
    std::vector<Cell>& messages = messages_[key];
    if (messages.empty()) {
        messages.reserve(32 * width_);
    }
    messages.emplace_back(millis.count());
    messages.emplace_back((time.time_since_epoch() - millis).count());
    messages.insert(messages.end(), cells);
}

void RunTable::write(std::int64_t piece) {
    for (const auto& [key, messages] : messages_) {
        for (std::span<const Cell> rest = messages; !rest.empty();) {
            rest = writeRun(piece, key, rest);
        }
    }
}

std::span<const Cell> RunTable::writeRun(std::int64_t piece, RunKey key,
                                         std::span<const Cell> cells) {
    std::vector<Spread> spreads(width_);
    std::size_t count = 0;
    for (; count < std::min(kMostInRun, cells.size() / width_); ++count) {
        const std::span<const Cell> message = cells.subspan(count * width_, width_);
        if (!std::ranges::equal(spreads, message, &Spread::admits)) {
            break;
        }
        for (std::size_t column = 0; column < width_; ++column) {
            spreads[column].add(message[column]);
        }
    }

    insert_.with(piece, cellOf(key.client), std::int64_t{key.epoch.value},
                 static_cast<std::int64_t>(key.direction), static_cast<std::int64_t>(count));
    int parameter = 5;
    for (std::size_t column = 0; column < width_; ++column) {
        const auto cellAt = [&](std::size_t message) { return cells[message * width_ + column]; };
        std::size_t length = count;
        while (length > 1 && cellAt(length - 1) == cellAt(length - 2)) {
            --length;
        }
        const std::int64_t base = spreads[column].base();
        texts_[column].clear();
        for (std::size_t message = 0; message < length; ++message) {
            texts_[column] +=
                static_cast<char16_t>(cellAt(message) ? *cellAt(message) - base : kNullCode);
        }
        insert_.bind(++parameter, base);
        insert_.bind(++parameter, texts_[column]);
    }
    insert_.next();
    return cells.subspan(count * width_);
}

} // namespace syncscope::recorder
