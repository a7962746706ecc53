#pragma once

// The figures of a bandwidth report. Every form of it shows these.

#include <syncscope/recorder/analysis/bandwidth.hpp>
#include <syncscope/recorder/analysis/traffic.hpp>
#include <syncscope/recorder/report/document.hpp>

namespace syncscope::recorder {

struct ClientReport {
    ClientId id;
    std::string name;
    EachWay<Traffic> traffic;
    Quality quality;
    std::string matchId;      ///< Only in a report on several matches.
    std::string clientName{}; ///< What the game calls the id; `name` is the player's.
};

/// One of the seconds in which one client took the most.
struct WorstSecond {
    ClientId client;
    Direction direction = Direction::Down;
    std::int64_t second = 0;
    std::optional<Tick> tick; ///< At its start.
    std::uint64_t bytes = 0;
    std::vector<PartBytes> parts;  ///< The largest few.
    std::string command;           ///< Opens it in the inspector.
    std::vector<PartBytes> groups; ///< The largest first.
    std::uint64_t fullSnapshotBytes = 0;
    Occasion occasion;
    std::string clientName{};
};

struct Saving {
    Direction direction = Direction::Down;
    std::string advice;
    std::uint64_t bytes = 0;      ///< The most that it could save.
    std::uint64_t wholeBytes = 0; ///< Of `bytes`, those that rates count.
};

struct ReportedFinding {
    std::string cause;
    std::string causeClass;
    std::size_t occurrences = 0;
    std::string summary;
    std::string command;
};

/// A part's bytes per client-second in the baseline, and now.
struct PartChange {
    PartBytes part;
    double before = 0;
    double after = 0;
};

/// When a report's matches were played, and for how long.
struct Played {
    /// The wall clock at the start of the range, in the first match and in the last.
    std::optional<Range<Micros>> startedUnix;
    double seconds = 0; ///< With several matches, their mean.
    std::size_t matches = 1;
};

struct Comparison {
    std::string baselineLabel;
    EachWay<Traffic> before;                  ///< Per client.
    std::vector<PartChange> changes;          ///< The largest first, whether up or down.
    std::vector<std::string> warnings;        ///< Why the two may not be comparable.
    std::vector<std::string> changedSettings; ///< "name: before -> after"
    std::string baselineFile;                 ///< For the caller to fill in.
    Played baselinePlayed;
    std::vector<ClientReport> clientsBefore;
    std::optional<PartChange> fullSnapshots;
    Quality qualityBefore; ///< Each figure's mean over the clients that have it.
    Quality qualityAfter;
};

struct LimitCheck {
    std::string name; ///< Its key in the budget, such as "down.mean_bytes_per_s".
    double limit = 0;
    double value = 0;
    std::string by;          ///< `whose`, and for a breach its extent and its cause.
    std::string description; ///< Such as "Mean rate down".
    std::string unit;
    std::string whose;              ///< The client or the part with the highest value.
    std::size_t clientsChecked = 0; ///< 0 for a limit that is not on each client.
    std::size_t clientsOver = 0;
    std::optional<double> baselineValue;

    [[nodiscard]] bool passed() const { return value <= limit; }
};

/// One match of several.
struct MatchLine {
    std::string matchId;
    std::string file; ///< Its first.
    double seconds = 0;
    std::size_t clients = 0;
    EachWay<Traffic> perClient;
    std::string outlier; ///< How it stands out from the others; empty if it does not.
};

/// Of one match, or of several of one build.
struct Report {
    std::string matchId;
    std::string game;
    std::string buildLabel;
    double tickRate = 0;
    std::string positionUnit;
    std::map<std::string, std::string> settings;
    TimeRange range; ///< With several matches: from 0, as long as their mean.
    std::optional<TickRange> ticks;
    bool complete = true;
    std::uint64_t droppedRecords = 0;
    std::vector<std::string> limits; ///< What limits the figures, a sentence each.
    std::vector<MatchLine> matches;  ///< Empty for one match.

    std::vector<ClientReport> clients;
    EachWay<Pool> clientPools;
    EachWay<Pool> serverPools;
    EachWay<Traffic> perClient; ///< Over the pooled seconds of all clients.
    EachWay<Traffic> server;    ///< All that the server sends, and all that is sent to it.
    std::vector<PartBytes> parts;
    std::vector<PartBytes> possibleParts; ///< All that the game could have, each with no bytes.
    std::optional<SnapshotBytes> snapshots;
    std::vector<Saving> savings;

    std::vector<Plot> plots;
    std::vector<WorstSecond> worstSeconds;
    std::vector<std::string> qualityNotes;
    std::optional<std::vector<ReportedFinding>> findings; ///< The top few, if they were sought.
    std::size_t allFindings = 0;

    std::optional<Comparison> comparison;
    std::vector<LimitCheck> budget;

    std::optional<Range<Micros>> startedUnix;    ///< As in Played.
    std::optional<SnapshotBytes> wholeSnapshots; ///< Of `snapshots`, the bytes that rates count.
    std::vector<std::string> warnings; ///< Those of `limits` that may make the figures wrong.
    /// Read from the JSON of version 0.1, in which the parts' rates included partial seconds.
    bool partRatesAreSkewed = false;
    Carrier carrier = Carrier::Datagrams;

    /// Bytes per client-second, over the same seconds as `perClient`.
    [[nodiscard]] std::optional<double> partRate(const PartBytes& part) const;
    /// In percent of the mean rate; without one, of all bytes.
    [[nodiscard]] std::optional<double> partShare(const PartBytes& part) const;
    [[nodiscard]] Played played() const;
    /// An estimate for bytes that are spread like all others: their share of the mean rate.
    [[nodiscard]] std::optional<double> rateOf(Direction direction, std::uint64_t bytes) const;
    [[nodiscard]] double clientsPerMatch() const;
    [[nodiscard]] bool withinBudget() const;
};

/// Each takes longer than the one before, and adds to it.
enum class ReportDepth : std::uint8_t {
    Totals,  ///< Rates, parts, savings and corrections: what budgets and comparisons need.
    Details, ///< Plots, the worst seconds, and how the links fared.
    Findings,
};

struct ReportOptions {
    TimeRange range = kAllTime;
    std::vector<ClientId> clients; ///< Empty means all.
    ReportDepth depth = ReportDepth::Findings;
    Progress progress;
};

Report buildReport(const Match& match, const ReportOptions& options = {});

/// Many matches.
struct Survey {
    std::vector<Report> builds;          ///< By game and build label.
    std::vector<std::string> unreadable; ///< An error message for each file or match left out.
};

/// Reads the matches on all cores, and keeps only their totals. Throws an Error if none is
/// readable.
Survey surveyMatches(const Grouping& grouping, const Progress& progress = {});

Document toDocument(const Report& report);
Document toDocument(const Survey& survey);
std::string toJson(const Report& report);
std::string toJson(const Survey& survey);
/// A figure a row, under the names that JSON gives them.
std::string toCsv(std::span<const Report> reports);

} // namespace syncscope::recorder
