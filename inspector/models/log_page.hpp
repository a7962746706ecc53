#pragma once

// The part of a match's log that is in memory. Its size does not depend on the match's.

#include "state/formatting.hpp"

#include <syncscope/recorder/analysis/progress.hpp>

namespace syncscope::inspector {

struct LogFilter {
    RecordSet kinds = RecordSet::all();
    bool server = true;
    bool clients = true;
    /// If set, only this client's sides, and of the server's records none about another client.
    ClientId client = kNoClient;
    QString text; ///< In any case, anywhere in a record's kind and text.

    friend bool operator==(const LogFilter&, const LogFilter&) = default;
};

/// A record's place in the log.
struct LogKey {
    MatchTime time;
    std::uint32_t side = 0;
    std::uint64_t order = 0;

    /// After every record of a moment.
    static LogKey endOf(MatchTime time) { return {time, UINT32_MAX, UINT64_MAX}; }

    friend auto operator<=>(const LogKey&, const LogKey&) = default;
};

struct LogEntry {
    enum class Tone : std::uint8_t { Plain, Warning, Bad };

    LogKey key;
    Time sideTime;
    RecordKind kind = RecordKind::Log;
    Tone tone = Tone::Plain;
    bool atServer = false;
    std::optional<Tick> tick;
    ClientId client = kNoClient;
    EntityId entity = kNoEntity;
    QString text;
};

/// All records that pass a filter between two keys. Any thread may fill a copy.
class LogPage {
public:
    /// On each side of the anchor it reads this many, and keeps at most four times as many.
    static constexpr std::ptrdiff_t kMargin = 160;

    explicit LogPage(LogFilter filter = {}) : filter_(std::move(filter)) {}

    [[nodiscard]] const LogFilter& filter() const { return filter_; }
    [[nodiscard]] const std::vector<LogEntry>& entries() const { return entries_; }
    /// The number of entries up to and including a key.
    [[nodiscard]] std::ptrdiff_t countTo(LogKey key) const;
    /// The time that it has read. It reaches kAllTime's ends where the match has no more.
    [[nodiscard]] TimeRange read() const { return {after_.time, last_.time}; }

    /// Whether it has enough entries on both sides of a key, or all that the match has.
    [[nodiscard]] bool serves(const Match& match, LogKey anchor) const;
    /// Reads towards that for a fraction of a second at most. The match may have grown since the
    /// last call. Throws Cancelled.
    void fill(const Match& match, LogKey anchor, const recorder::Progress& progress);

private:
    void followGrowth(const Match& match);
    void extend(const Match& match, bool later, Micros span, std::ptrdiff_t wanted);
    void trim(LogKey anchor);
    [[nodiscard]] std::ptrdiff_t lacking(LogKey anchor, bool later) const;

    LogFilter filter_;
    std::vector<LogEntry> entries_;
    LogKey after_; ///< The entries are those after this key, up to and including the next.
    LogKey last_;
    std::vector<std::size_t> slices_; ///< How many each side had. Empty before the first read.
    std::size_t files_ = 0;
};

} // namespace syncscope::inspector
