// rewind-clamped: a limit, not a fault, kept the server from judging at the shooter's view time.

#include "diagnosis/facts/shooter_view.hpp"
#include "diagnosis/rules/rule.hpp"

namespace syncscope::recorder::diagnosis {
namespace {

void findClampedRewinds(const Facts& facts, Occurrences& found) {
    std::optional<std::pair<Epoch, ActionId>> reported;
    for (const Rewind& rewind : facts.read<Rewind>(facts.server, facts.window)) {
        if (rewind.clamp == Clamp::None || !facts.judgesOnServer(rewind.time) ||
            reported == std::pair(rewind.epoch, rewind.action)) {
            continue;
        }
        const auto rewound = rewoundPosition(facts.match, rewind);
        const auto moved = rewound ? facts.states.distanceToPath(rewind.target, rewind.claimedTick,
                                                                 rewind.claimedTick, *rewound)
                                   : std::nullopt;
        // A target that moved less than the margin had the same verdict at either time.
        if (!moved ||
            *moved <= std::max(rewind.margin.value_or(0), facts.positionSlack(rewind.targetKind))) {
            continue;
        }
        reported = {rewind.epoch, rewind.action};
        const Micros cut = std::chrono::abs(facts.spanOf(rewind.usedTick - rewind.claimedTick));
        const char* limit = rewind.clamp == Clamp::Cap         ? "The rewind cap"
                            : rewind.clamp == Clamp::RoundTrip ? "The measured round trip"
                                                               : "The server's history";
        found.push_back(
            {.cause = Cause::RewindClamped,
             .ticks = {rewind.tick, rewind.tick},
             .time = facts.onServer(rewind.time),
             .entity = rewind.target,
             .size = *moved,
             .unit = facts.lengthUnit(),
             .impact = rewind.hit ? 0.2 : 1,
             .text = say(
                 "action {} {} {}. {} kept the rewind {} from the shooter's view time, and in that "
                 "time the target moved {}. Depending on which way, that may have changed the "
                 "verdict.",
                 rewind.action.value, rewind.hit ? "hit" : "missed",
                 EntityName{rewind.target, rewind.targetKind}, limit, cut, Length{*moved}),
             .evidence = {facts.cite(facts.server, rewind,
                                     say("tick {:.2f} is claimed, and {:.2f} used",
                                         rewind.claimedTick, rewind.usedTick))},
             .intent = rewind.intent
                           ? std::optional(IntentRef{facts.client, rewind.epoch, *rewind.intent})
                           : std::nullopt,
             .judgedAt = rewind.tick});
    }
}

} // namespace

Rule rewindClampedRule() {
    return {
        .cause = Cause::RewindClamped,
        .name = "rewind-clamped",
        .causeClass = CauseClass::Expected,
        .fix =
            "If players dispute such verdicts, raise the rewind cap or shorten the jitter buffer.",
        .needs = {{SideRole::Server, RecordKind::Rewind}},
        .scan = findClampedRewinds};
}

} // namespace syncscope::recorder::diagnosis
