#pragma once

// The findings of many matches, grouped by fingerprint and counted by build. docs/triage.md
// describes the index's tables and the tests behind each trend.

#include <syncscope/recorder/analysis/cause.hpp>
#include <syncscope/recorder/analysis/progress.hpp>
#include <syncscope/recorder/report/document.hpp>
#include <syncscope/schema/ids.hpp>

#include <filesystem>
#include <memory>

namespace syncscope::recorder {

/// How a group stands in the newest build.
enum class GroupTrend : std::uint8_t {
    New,      ///< No earlier build has it.
    Returned, ///< It was marked as fixed, and a later build has it.
    Worse,
    Steady, ///< The counts show neither a rise nor a fall.
    Better,
    Unseen, ///< The newest build lacks it, which may be chance.
    Gone,
};

enum class GroupStatus : std::uint8_t { Open, Known, Fixed };

std::string_view trendName(GroupTrend trend);
std::string_view statusName(GroupStatus status);

/// Where to open a match.
struct MatchMoment {
    std::string matchId;
    std::string build;
    std::size_t round = 1;
    Tick tick;
    std::optional<ClientId> client;
    std::string clientName; ///< Both are empty where there is none.
    std::string entityName;
    std::string command; ///< For a shell.
};

struct GroupExample {
    MatchMoment moment;
    std::string summary;
};

struct GroupInBuild {
    std::string build;
    std::int64_t matches = 0;
    std::int64_t players = 0; ///< One who is hit in two matches counts twice.
    std::int64_t occurrences = 0;
    /// The build's matches that could show it: they have every side that it was never found
    /// without.
    std::int64_t ofMatches = 0;
    std::optional<double> playersPerHour; ///< Of the player-hours that could show it.
};

struct FindingGroup {
    std::string fingerprint;
    std::string cause;
    CauseClass causeClass = CauseClass::Bug; ///< Bug, Cheat or Suspect.
    std::string field;
    std::string fix;
    std::int64_t matches = 0;
    std::int64_t players = 0;
    std::vector<GroupInBuild> builds; ///< Those that have it, oldest first; never empty.
    /// Builds with a stray suspect of a group that is proven in others. They are not counted.
    std::vector<std::string> suspectedBuilds;
    GroupTrend trend = GroupTrend::New;
    std::string trendText; ///< The counts behind the trend, in a sentence.
    bool isInNewestBuild = false;
    GroupStatus status = GroupStatus::Open;
    std::string markedInBuild;          ///< The last build that had it when it got that status.
    std::vector<GroupExample> examples; ///< The clearest first, each from another match.

    /// Nobody has marked it, or it has returned, or it is known and has become worse.
    [[nodiscard]] bool needsAttention() const {
        return status == GroupStatus::Open || trend == GroupTrend::Returned ||
               (status == GroupStatus::Known && trend == GroupTrend::Worse);
    }
    /// A bug of the newest build that is new, worse or has returned, and needs attention.
    [[nodiscard]] bool isAlarming() const {
        return causeClass == CauseClass::Bug && isInNewestBuild && trend < GroupTrend::Steady &&
               needsAttention();
    }
};

struct NetworkCauseCount {
    std::string cause;
    std::int64_t players = 0;
    std::int64_t occurrences = 0;
    /// The players whose records could show this cause, and for how long.
    std::int64_t ofPlayers = 0;
    double ofPlayerHours = 0;
};

/// A mean over the players who have the figure, by their time in the match.
struct PlayerMean {
    std::optional<double> value;
    std::int64_t players = 0;
};

struct BuildQuality {
    std::string build;
    std::int64_t matches = 0;
    std::int64_t players = 0;
    double playerHours = 0;
    PlayerMean roundTripMs;    ///< From both sides' packets.
    PlayerMean ackRoundTripMs; ///< Of the other players. It includes the wait for the next packet.
    PlayerMean lossDownPercent;
    PlayerMean lossUpPercent;
    PlayerMean starvedPercent;
    PlayerMean correctionsPerMinute;
    PlayerMean downBytesPerSecond;
    std::vector<NetworkCauseCount> network; ///< The most frequent first.
};

struct Triage {
    std::int64_t matches = 0;
    std::int64_t incompleteMatches = 0;
    std::int64_t waitingMatches = 0;     ///< Seen, and not yet analysed.
    std::vector<FindingGroup> groups;    ///< The most pressing first.
    std::vector<BuildQuality> builds;    ///< Oldest first.
    std::vector<std::string> unreadable; ///< A message for each file that was left out.
    std::vector<std::string> notes;
    /// No match of the newest build has the sides that one of an earlier build has.
    bool newestLacksSides = false;
};

struct TriageView {
    std::vector<std::string> builds; ///< Only these, oldest first. Empty means all.
    bool byClientBuild = false;      ///< By each player's own build label, and not the server's.
};

struct TriageMark {
    MatchMoment moment;
    std::optional<Micros> unixTime;
    std::string text;
    std::string fingerprint; ///< Of the top finding in the seconds before it; may be empty.
};

struct IndexUpdate {
    /// A match waits while one of its files has changed this recently, as a live one does.
    Micros quietFor{};
    bool again = false; ///< Also analyse the matches that have not changed.
    Progress progress;
};

struct UpdateCounts {
    std::int64_t analysed = 0;
    std::vector<std::string> notes; ///< On files that were passed over.
};

/// The results of triage, in an SQLite file. It is for one thread at a time; any number of threads
/// and processes may each open the same file. Every failure is an Error.
class TriageIndex {
public:
    /// Creates the file if there is none. It refuses any file that is not such an index.
    explicit TriageIndex(const std::filesystem::path& file);
    ~TriageIndex();

    static bool isIndex(const std::filesystem::path& file);
    /// Whether these are an index, or folders of more than one match or of folders of matches.
    static bool suits(std::span<const std::filesystem::path> inputs);
    /// Where the index of some folders or files is kept unless the user chooses.
    static std::filesystem::path usualPlace(const std::filesystem::path& firstInput);

    /// Makes it hold the matches in these files and folders, at any depth, and no others. It reads
    /// only what is new or has changed, on all cores. What is done is kept if it is interrupted.
    UpdateCounts update(std::span<const std::filesystem::path> inputs, const IndexUpdate& options);

    [[nodiscard]] Triage read(const TriageView& view = {});
    /// The marks that players made, newest first.
    [[nodiscard]] std::vector<TriageMark> marks(std::int64_t most);
    [[nodiscard]] std::vector<std::filesystem::path> filesOf(const std::string& matchId);

    /// A fixed group returns in any build that is later than the last one that has it now.
    void setStatus(const FindingGroup& group, GroupStatus status);
    /// Gives a group the status again that it had when it was read.
    void restoreStatus(const FindingGroup& group);

private:
    struct Impl;
    std::unique_ptr<Impl> impl_;
};

/// The label, or what stands for a missing one.
std::string buildText(const std::string& label);
/// "1 match", "2,000 matches"
std::string matchesText(std::int64_t matches);
/// "worse", or "known (steady)"
std::string standingText(const FindingGroup& group);

/// How many matches there are, and how the newest build stands, in a few sentences.
std::string headlineOf(const Triage& triage);
/// A row for each group, in their order.
DocumentTable groupsTable(std::span<const FindingGroup> groups);
DocumentTable buildsTable(const FindingGroup& group);
DocumentTable qualityTable(const Triage& triage);
inline constexpr std::string_view kQualityLegend =
    "In brackets: the players that a figure rests on. Round trip needs the server's file and the "
    "player's. The other players have only a figure by acks, which is longer by the wait for the "
    "next packet.";
DocumentTable networkTable(const Triage& triage);

Document toDocument(const Triage& triage);
std::string toJson(const Triage& triage, std::int64_t analysed);
/// A row for each group and build.
std::string toCsv(const Triage& triage);

} // namespace syncscope::recorder
