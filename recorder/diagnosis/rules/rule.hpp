#pragma once

// A rule is all that is known of one cause. To add one, write its file and name it in
// rule_list.cpp.

#include "diagnosis/facts/error_trace.hpp"

#include <syncscope/recorder/analysis/findings.hpp>

namespace syncscope::recorder::diagnosis {

/// One false bug costs more than a miss, so a rule says how sure it is.
enum class Certainty : std::uint8_t {
    Hint,   ///< It counts only beside others, whose start it may move earlier.
    Likely, ///< Correct netcode can leave the same records now and then.
    Clear,  ///< Only something that went unrecorded can. One makes a suspect, and a few a bug.
    Firm,
};

/// One sighting of a cause.
struct Occurrence {
    Cause cause = Cause::Unexplained;
    Certainty certainty = Certainty::Firm;
    TickRange ticks;
    MatchTime time;
    EntityId entity = kNoEntity;
    double size = 0;
    std::string unit;
    double impact = 1;      ///< 1 is a glitch that a player would just notice.
    bool continues = false; ///< It only prolongs one that was reported before.
    Sentence text;          ///< It follows "Client 3, tick 8121: ".
    std::vector<Citation> evidence;
    std::optional<IntentRef> intent;
    std::optional<Tick> judgedAt;
    std::optional<FieldRef> field;
    std::optional<Tick> at; ///< The tick to look at, if not the first.
    /// What else the records allow, and which would settle it. With this it makes only a suspect.
    Sentence doubt;
    std::string_view advice; ///< In place of the rule's usual fix.
    /// What its corrections are put down to if it never makes a finding.
    Cause fallback = Cause::Unexplained;
    /// It rests on circumstance, so any fault of that time explains it better.
    bool guess = false;
    /// It tells of a condition. The corrections that this brings are not counted on top of it.
    bool background = false;
    std::optional<ClientId> client; ///< If not the window's.
    /// It is a later look at a condition that keeps getting worse, so it tells that best.
    bool worsens = false;
    /// Set for one that explains a prediction error, with the correction if that is on record.
    bool mispredicted = false;
    std::optional<Correction> correction;
    /// Which of its cause's bugs it is, if that shows and no field tells. It ends the fingerprint.
    std::string_view variant;
};

using Occurrences = std::vector<Occurrence>;

/// Something that the client could not know of when it predicted.
struct Suspect {
    std::size_t step = 0;
    double reach = 0;                 ///< The distance that it accounts for at once.
    bool ownPace = false;             ///< It may have changed how fast the server moves the entity.
    bool weak = false;                ///< Any other suspect of its step comes first.
    std::optional<IntentSeq> missing; ///< The input that did not run in its turn.
    /// Its cause, text, evidence and input. This may read more records, so it waits to be asked.
    std::function<Occurrence()> tell;
};

/// A kind of record without which a rule finds little or nothing.
struct Need {
    SideRole side = SideRole::Server;
    RecordKind kind = RecordKind::Connection;
    bool onlyToProve = false; ///< Without it the rule still finds suspects.
};

struct Rule {
    Cause cause = Cause::Unexplained;
    std::string_view name;
    CauseClass causeClass = CauseClass::Unknown;
    std::string_view fix;
    std::vector<Need> needs;
    /// The causes that may follow from it, and then join its finding.
    std::vector<Cause> leadsTo;
    /// Occurrences that are no farther apart are one episode; by default, as its class has it.
    std::optional<Micros> pause;

    /// Whether it can occur in this kind of netcode; always, if null.
    bool (*appliesTo)(const Facts&) = nullptr;
    /// These judge the records of a window: the server's own, or one client's.
    void (*scanServer)(const Facts&, Occurrences&) = nullptr;
    void (*scan)(const Facts&, Occurrences&) = nullptr;

    // A prediction error is put to these three, each of every rule before the next.
    /// The values show this cause, whatever else happened at the time.
    std::optional<Occurrence> (*prove)(const ErrorTrace&) = nullptr;
    /// What happened in one step. A suspect is blamed only if it accounts for the error's size.
    void (*suspects)(const ErrorTrace&, std::size_t step, std::vector<Suspect>&) = nullptr;
    /// No suspect does, and the values fit this cause.
    std::optional<Occurrence> (*explain)(const ErrorTrace&) = nullptr;
    /// Those three hold also for an entity that follows another player's guessed inputs.
    bool coversGuessed = false;

    [[nodiscard]] bool isFault() const {
        return causeClass == CauseClass::Bug || causeClass == CauseClass::Cheat;
    }
    [[nodiscard]] bool applies(const Facts& facts) const {
        return appliesTo == nullptr || appliesTo(facts);
    }
};

/// Where two rules could explain the same thing, the earlier does.
const std::vector<Rule>& rules();
const Rule& ruleOf(Cause cause);

/// Gives each of a window's corrections and other prediction errors its cause.
void explainMispredictions(const Facts& facts, Occurrences& found);

/// The correction that a reconcile record stands for, with no cause yet.
Correction correctionOf(const AnalysisWindow& window, const Reconcile& reconcile);

} // namespace syncscope::recorder::diagnosis
