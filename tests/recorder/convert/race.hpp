#pragma once

// A small sound match, which a test may spoil record by record, and ways to run commands on it.

#include "support/files.hpp"
#include "support/program.hpp"

#include <syncscope/recorder/match.hpp>

#include <functional>

namespace syncscope::test {

struct Race {
    /// Changes a record as its side makes it; false leaves it out.
    std::function<bool(SideRole, Record&, Arena&)> spoil;
    std::function<void(SideInfo&)> declare;
    std::int64_t ticks = 200;

    /// Ticks at 20 Hz of car 7, at x = 100 + tick and y = 50, with clients 1 and 2. Each way
    /// takes 20 ms, and a client's clock is three hours ahead. Client 1 marks tick 100.
    void write(const std::filesystem::path& server, const std::filesystem::path& clients) const;
};

inline QString argumentOf(const std::filesystem::path& path) {
    return QString::fromStdString(path.string());
}

/// The rows of a query as CSV lines, without the header; or else its error.
QStringList rowsOf(const std::filesystem::path& recording, const QString& sql);

} // namespace syncscope::test
