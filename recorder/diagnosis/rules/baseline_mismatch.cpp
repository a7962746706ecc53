// baseline-mismatch: the client decoded something other than what the server sent.

#include "diagnosis/rules/view_occurrence.hpp"

namespace syncscope::recorder::diagnosis {
namespace {

Occurrence misdecodedView(const Facts& facts, const ViewMoment& moment) {
    const WrongValue* shown =
        moment.wrong.empty() ? nullptr : &moment.wrong[moment.invented.value_or(0)];
    Occurrence told = viewOccurrence(facts, moment, shown, Cause::BaselineMismatch);
    if (moment.namesOtherBaseline()) {
        told.text =
            say("the server took its delta against tick {}, but the client applied it to tick {}.",
                moment.sent->baseline->value, moment.applied->baseline->value);
        told.evidence.push_back(
            facts.cite(facts.own, *moment.applied,
                       say("the baseline is tick {}", moment.applied->baseline->value)));
    } else if (!moment.invented) {
        told.text = say("the client decoded another view than the server sent: {}.",
                        shown != nullptr ? shown->text() : "their hashes differ");
    } else if (shown->kept && shown->undone) {
        told.text =
            say("{}, as it had at the baseline, tick {}. So the client applied the delta to a "
                "later view.",
                shown->text(), moment.sent->baseline->value);
    } else {
        told.text =
            say("{}. The server had no such value then or just before, so the client decoded "
                "it wrongly.",
                shown->text());
        told.certainty = moment.provenWrong()    ? Certainty::Firm
                         : moment.isMisdecoded() ? Certainty::Likely
                                                 : Certainty::Hint;
    }
    return told;
}

void findMisdecodedViews(const Facts& facts, Occurrences& found) {
    for (const ViewMoment& moment : facts.once<ReplicationErrors>().moments) {
        if (moment.invented || moment.namesOtherBaseline() ||
            (moment.provenWrong() && !moment.accountedFor)) {
            found.push_back(misdecodedView(facts, moment));
        }
    }
}

} // namespace

Rule baselineMismatchRule() {
    using enum Cause;
    return {.cause = BaselineMismatch,
            .name = "baseline-mismatch",
            .causeClass = CauseClass::Bug,
            .fix = "Decode against the very baseline that the packet names, and drop the packet if "
                   "that is gone.",
            .needs = {{SideRole::Client, RecordKind::ReceivedState},
                      {SideRole::Server, RecordKind::ServerState}},
            .leadsTo = {AckMismatch, CorrectionSkipped, StateNotRestored, RulesDiverge,
                        TeleportBlended, DisplayOffPath, Unexplained},
            .scan = findMisdecodedViews};
}

} // namespace syncscope::recorder::diagnosis
