// intent-refused: the client predicted something that the server would not do.

#include "diagnosis/rules/rule.hpp"

namespace syncscope::recorder::diagnosis {
namespace {

template <class R>
Occurrence refusal(const Facts& facts, const R& record, std::optional<IntentSeq> intent,
                   Cause cause) {
    const Sentence what = say("{} {}{}", cause == Cause::IntentRefused ? "refused" : "flagged",
                              intent ? say("input {}", intent->value) : "an action",
                              record.reason.empty() ? "" : say(" ({})", record.reason));
    return {.cause = cause,
            .text = say("The server {}, which the client had predicted.", what),
            .evidence = {facts.cite(facts.server, record, what)},
            .intent = intent ? std::optional(IntentRef{facts.client, record.epoch, *intent})
                             : std::nullopt};
}

void suspectRefusals(const ErrorTrace& trace, std::size_t step, std::vector<Suspect>& suspects) {
    const Facts& facts = trace.facts;
    for (const IntentApplied* applied : trace.steps[step].applied) {
        if (applied->verdict != Verdict::Accepted && applied->source != IntentSource::Late) {
            const Cause cause = applied->verdict == Verdict::Refused ? Cause::IntentRefused
                                                                     : Cause::ImplausibleClient;
            suspects.push_back({.step = step, .tell = [&facts, applied, cause] {
                                    return refusal(facts, *applied, applied->sequence, cause);
                                }});
            return;
        }
    }
    const MatchTime begun = facts.match.timeOfTick(trace.steps[step].firstTick());
    for (const Action& action : facts.read<Action>(
             facts.server,
             TimeRange{begun, facts.match.timeOfTick(trace.steps[step].tick + 1) - 1us})) {
        const bool ownIntent =
            trace.log.applied.empty() ||
            std::ranges::any_of(trace.steps[step].applied, [&](const IntentApplied* each) {
                return each->source == IntentSource::Own &&
                       (!action.intent || each->sequence == action.intent);
            });
        if (action.phase == ActionPhase::Refused && ownIntent) {
            suspects.push_back({.step = step,
                                .tell = [told = refusal(facts, action, action.intent,
                                                        Cause::IntentRefused)] { return told; }});
        }
    }
}

} // namespace

Rule intentRefusedRule() {
    return {.cause = Cause::IntentRefused,
            .name = "intent-refused",
            .causeClass = CauseClass::Expected,
            .fix = "Nothing is broken. Check on the client what it can know before it predicts.",
            .needs = {{SideRole::Server, RecordKind::IntentApplied}},
            .suspects = suspectRefusals};
}

} // namespace syncscope::recorder::diagnosis
