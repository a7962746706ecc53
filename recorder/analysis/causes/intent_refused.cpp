// intent-refused: the client predicted something that the server would not do.

#include "analysis/causes/course.hpp"

namespace syncscope::recorder::causes {
namespace {

template <class R>
Occurrence refusal(const Inquiry& inquiry, const R& record, std::optional<IntentSeq> intent,
                   Cause cause) {
    const std::string what =
        fmt::format("{} {}{}", cause == Cause::IntentRefused ? "refused" : "flagged",
                    intent ? fmt::format("intent {}", intent->value) : "an action",
                    record.reason.empty() ? "" : fmt::format(" ({})", record.reason));
    return {.cause = cause,
            .text = fmt::format("The server {}, which the client had predicted.", what),
            .evidence = {inquiry.cite(inquiry.server, record, what)},
            .intent = intent ? std::optional(IntentRef{inquiry.client, record.epoch, *intent})
                             : std::nullopt};
}

} // namespace

void suspectRefusals(const Course& course, std::size_t step, std::vector<Suspect>& suspects) {
    const Inquiry& inquiry = course.inquiry;
    for (const IntentApplied* applied : course.steps[step].applied) {
        if (applied->verdict != Verdict::Accepted && applied->source != IntentSource::Late) {
            const Cause cause = applied->verdict == Verdict::Refused ? Cause::IntentRefused
                                                                     : Cause::ImplausibleClient;
            suspects.push_back({.step = step, .tell = [&inquiry, applied, cause] {
                                    return refusal(inquiry, *applied, applied->sequence, cause);
                                }});
            return;
        }
    }
    const MatchTime begun = inquiry.match.timeOfTick(course.steps[step].tick);
    for (const Action& action : inquiry.read<Action>(
             inquiry.server,
             TimeRange{begun, inquiry.match.timeOfTick(course.steps[step].tick + 1) - 1us})) {
        const bool ownIntent =
            std::ranges::any_of(course.steps[step].applied, [&](const IntentApplied* each) {
                return each->source == IntentSource::Own &&
                       (!action.intent || each->sequence == action.intent);
            });
        if (action.phase == ActionPhase::Refused && ownIntent) {
            suspects.push_back({.step = step,
                                .tell = [told = refusal(inquiry, action, action.intent,
                                                        Cause::IntentRefused)] { return told; }});
        }
    }
}

} // namespace syncscope::recorder::causes
