// rewind-clamped: a limit, not a fault, kept the server from judging at the caster's view time.

#include "analysis/causes/casting.hpp"
#include "analysis/causes/detectors.hpp"

namespace syncscope::recorder::causes {

void findClampedRewinds(const Inquiry& inquiry, Ledger& ledger) {
    std::optional<std::pair<Epoch, ActionId>> reported;
    for (const Rewind& rewind : inquiry.read<Rewind>(inquiry.server, inquiry.window)) {
        if (rewind.clamp == Clamp::None || !inquiry.judgesOnServer(rewind.time) ||
            reported == std::pair(rewind.epoch, rewind.action)) {
            continue;
        }
        const auto rewound = rewoundPosition(inquiry.match, rewind);
        const auto moved = rewound
                               ? inquiry.worlds.distanceToPath(rewind.target, rewind.claimedTick,
                                                               rewind.claimedTick, *rewound)
                               : std::nullopt;
        // A target that moved less than the margin had the same verdict at either time.
        if (!moved || *moved <= std::max(rewind.margin.value_or(0),
                                         inquiry.positionSlack(rewind.targetKind))) {
            continue;
        }
        reported = {rewind.epoch, rewind.action};
        const Micros cut = std::chrono::abs(inquiry.spanOf(rewind.usedTick - rewind.claimedTick));
        const char* limit = rewind.clamp == Clamp::Cap         ? "The rewind cap"
                            : rewind.clamp == Clamp::RoundTrip ? "The measured round trip"
                                                               : "The server's history";
        ledger.add(
            inquiry,
            {.cause = Cause::RewindClamped,
             .ticks = {rewind.tick, rewind.tick},
             .time = inquiry.onServer(rewind.time),
             .entity = rewind.target,
             .size = *moved,
             .unit = positionUnitOf(inquiry.match.description()),
             .impact = rewind.hit ? 0.2 : 1,
             .text = fmt::format(
                 "action {} {} {}. {} kept the rewind {} from the caster's view time, and in that "
                 "time the target moved {}. Depending on which way, that may have changed the "
                 "verdict.",
                 rewind.action.value, rewind.hit ? "hit" : "missed",
                 inquiry.entityName(rewind.target, rewind.targetKind), limit, spanText(cut),
                 inquiry.length(*moved)),
             .evidence = {inquiry.cite(inquiry.server, rewind,
                                       fmt::format("tick {:.2f} is claimed, and {:.2f} used",
                                                   rewind.claimedTick, rewind.usedTick))},
             .intent = rewind.intent
                           ? std::optional(IntentRef{inquiry.client, rewind.epoch, *rewind.intent})
                           : std::nullopt,
             .judgedAt = rewind.tick});
    }
}

} // namespace syncscope::recorder::causes
