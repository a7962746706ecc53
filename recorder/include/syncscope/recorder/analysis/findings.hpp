#pragma once

// Why a match went as it did: each correction and glitch with its cause.

#include <syncscope/recorder/analysis/cause.hpp>
#include <syncscope/recorder/analysis/progress.hpp>
#include <syncscope/recorder/match.hpp>

#include <memory>
#include <string>
#include <vector>

namespace syncscope::recorder {

/// Names an intent on both sides.
struct IntentRef {
    ClientId client;
    Epoch epoch;
    IntentSeq sequence;

    friend bool operator==(const IntentRef&, const IntentRef&) = default;
};

/// One record that supports a finding.
struct Evidence {
    SideId side;
    RecordKind kind = RecordKind::Connection;
    std::uint64_t order = 0; ///< With the side, it names the record.
    MatchTime time;
    std::string text; ///< What the record shows.
};

struct RoundTicks {
    std::size_t round = 1;
    TickRange ticks;
};

/// One root cause for one client, with its repeats and all that followed from it. Its texts may
/// quote the recording, so show them as plain text.
struct Finding {
    Cause cause = Cause::Unexplained;
    ClientId client = kNoClient;     ///< kNoClient where it is the server's alone.
    TickRange ticks;                 ///< From its first effect to its last.
    std::vector<TickRange> episodes; ///< The stretches of `ticks` in which it happened, ascending.
    std::size_t occurrences = 1;
    std::size_t corrections = 0; ///< Those that it explains.
    double impact = 0;           ///< How much a player would have noticed. It has no unit.
    std::string summary;

    // The rest describes the occurrence that the summary tells of: for a bug the first that
    // shows it clearly, since later ones may follow from it, and otherwise the worst.
    Tick tick;
    MatchTime time;
    EntityId entity = kNoEntity;
    double size = 0;
    std::string unit; ///< Of `size`; empty if it has none.
    std::vector<Evidence> evidence;
    std::optional<IntentRef> intent; ///< For chainOf().
    std::optional<Tick> judgedAt;    ///< For judgedActions(), if it is about a verdict.

    bool suspect = false; ///< The records fit the cause, and do not prove it.
    std::string field;    ///< The one that went wrong first; empty if none stands out.
    /// The same for one bug in every match, client and build, such as "rules-diverge/player/vz".
    std::string fingerprint;
    std::string fix;       ///< Advice that fits the evidence.
    std::size_t round = 1; ///< The one in which its ticks count.
    /// Its episodes in other rounds, ascending. Its counts and its impact include them.
    std::vector<RoundTicks> otherEpisodes{};
};

/// Suspect, or else the class of its cause.
inline CauseClass classOf(const Finding& finding) {
    return finding.suspect ? CauseClass::Suspect : classOf(finding.cause);
}

/// One thing about the game's netcode, which decides how its records are read.
struct NetcodeTrait {
    std::string name;      ///< Such as "inputs".
    std::string value;     ///< A fixed word, such as "tick-locked"; "unknown" if no record tells.
    std::string text;      ///< The same for people.
    bool declared = false; ///< By the game's settings. Otherwise it is inferred.
};

struct Correction {
    ClientId client;
    EntityId entity;
    Tick tick; ///< Of the snapshot that brought it.
    MatchTime time;
    std::optional<IntentRef> intent; ///< The acked one.
    double magnitude = 0;
    double visibleJump = 0;
    Cause cause = Cause::Unexplained;
    /// An index into Diagnosis::findings; absent if the filter left that finding out.
    std::optional<std::size_t> finding;
    std::size_t round = 1;
};

struct Diagnosis {
    std::vector<Finding> findings; ///< Bugs and cheats, suspects, and the rest; each by impact.
    std::vector<Correction> corrections; ///< By time.
    /// What could not be checked, and which record or side's file it would take: a sentence each.
    std::vector<std::string> limits;
    std::vector<NetcodeTrait> netcode;
    /// Sides whose ticks or clocks cannot be joined to the others', and settings about the netcode
    /// that are not understood: a sentence each.
    std::vector<std::string> misfits;
    /// Whether some client records its corrections. If none does, an empty list means nothing.
    bool correctionsRecorded = false;
    /// New prediction errors that the values show, of clients without reconcile records.
    std::size_t mispredictions = 0;

    /// The corrections whose cause is not of the unknown class.
    [[nodiscard]] std::size_t explained() const;
};

struct DiagnosisOptions {
    std::vector<ClientId> clients;   ///< Empty means all.
    std::optional<TickRange> ticks;  ///< In every round. To judge one round, pass Match::round().
    std::vector<CauseClass> classes; ///< Of findings; empty means all. Corrections all stay.
    Progress progress;
    std::optional<TimeRange> time{}; ///< In place of `ticks`: those of this time, in each round.
};

/// Reads the match once, a few seconds at a time. Throws Cancelled, or an Error at damage.
Diagnosis diagnose(const Match& match, const DiagnosisOptions& options = {});

/// Only the `netcode` and the `misfits`, which cost far less than the findings.
Diagnosis describeNetcode(const Match& match, const Progress& progress = {});

/// The diagnosis of a match that is still being recorded. An update costs only what is new.
class LiveDiagnosis {
public:
    LiveDiagnosis();
    ~LiveDiagnosis();
    LiveDiagnosis(const LiveDiagnosis&) = delete;
    LiveDiagnosis& operator=(const LiveDiagnosis&) = delete;

    /// Takes the same match, refreshed. If it throws Cancelled, the next update goes on from there.
    Diagnosis update(const Match& match, const Progress& progress = {});

private:
    struct Impl;
    std::unique_ptr<Impl> impl_;
};

/// The shell command that opens the inspector at a finding.
std::string openCommand(const Match& match, const Finding& finding);

} // namespace syncscope::recorder
