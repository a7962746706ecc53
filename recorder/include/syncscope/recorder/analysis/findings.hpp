#pragma once

// Why a match went as it did: each correction and glitch with its cause.

#include <syncscope/recorder/analysis/cause.hpp>
#include <syncscope/recorder/analysis/progress.hpp>
#include <syncscope/recorder/match.hpp>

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

    // The rest describes the occurrence that the summary tells of: for a bug the first, since
    // later ones may follow from it, and otherwise the worst.
    Tick tick;
    MatchTime time;
    EntityId entity = kNoEntity;
    double size = 0;
    std::string unit; ///< Of `size`; empty if it has none.
    std::vector<Evidence> evidence;
    std::optional<IntentRef> intent; ///< For chainOf().
    std::optional<Tick> judgedAt;    ///< For judgedActions(), if it is about a verdict.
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
};

struct Diagnosis {
    std::vector<Finding> findings;       ///< Bugs and cheats first, and then by impact.
    std::vector<Correction> corrections; ///< By time.
    /// What could not be checked, and which record or side's file it would take: a sentence each.
    std::vector<std::string> limits;

    /// The corrections whose cause is not of the unknown class.
    [[nodiscard]] std::size_t explained() const;
};

struct DiagnosisOptions {
    std::vector<ClientId> clients; ///< Empty means all.
    std::optional<TickRange> ticks;
    std::vector<CauseClass> classes; ///< Of findings; empty means all. Corrections all stay.
    Progress progress;
};

/// Reads the match once, a few seconds at a time. Throws Cancelled, or an Error at damage.
Diagnosis diagnose(const Match& match, const DiagnosisOptions& options = {});

/// The shell command that opens the inspector at a finding.
std::string openCommand(const Match& match, const Finding& finding);

} // namespace syncscope::recorder
