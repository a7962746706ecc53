// rewind-mismatch: the rewound target is not where the caster saw it. The server may have gone
// back to another time than was claimed, or the client may have claimed another than it showed.
//
// Both are measured along the server's own path, so that whatever loss, extrapolation or a low rate
// did to the caster's picture drops out.

#include "analysis/causes/casting.hpp"
#include "analysis/causes/detectors.hpp"

#include <syncscope/recorder/analysis/server_path.hpp>

#include <cmath>

namespace syncscope::recorder::causes {
namespace {

/// A claim this much older than the screen is no slip of arithmetic.
constexpr Micros kBackdated = 250ms;

/// What rounding and cut corners can put between two honest positions of the target.
double slackOf(const Inquiry& inquiry, const Rewind& rewind) {
    const Tick used = wholeTick(rewind.usedTick);
    return inquiry.positionSlack(rewind.targetKind) +
           0.5 * inquiry.worlds.longestStep(rewind.target, {used - 1, used + 2});
}

Occurrence mismatch(const Inquiry& inquiry, const Rewind& rewind, double gap, std::string text) {
    return {.cause = Cause::RewindMismatch,
            .ticks = {rewind.tick, rewind.tick},
            .time = inquiry.onServer(rewind.time),
            .entity = rewind.target,
            .size = gap,
            .unit = positionUnitOf(inquiry.match.description()),
            .impact = gap > rewind.margin.value_or(0) ? 3.0 : 0.5,
            .text = std::move(text),
            .evidence = {inquiry.cite(
                inquiry.server, rewind,
                fmt::format("action {} claims tick {:.2f}, is judged at {:.2f}, and {}",
                            rewind.action.value, rewind.claimedTick, rewind.usedTick,
                            rewind.hit ? "hits" : "misses"))},
            .intent = rewind.intent
                          ? std::optional(IntentRef{inquiry.client, rewind.epoch, *rewind.intent})
                          : std::nullopt,
            .judgedAt = rewind.tick};
}

/// A wrong time that did no harm, as the target hardly moved. It dates a fault that shows later.
std::optional<Occurrence> harmlessSlip(const Inquiry& inquiry, const Rewind& rewind,
                                       const std::optional<Casting>& casting) {
    const bool ofServer =
        rewind.clamp == Clamp::None && std::abs(rewind.usedTick - rewind.claimedTick) > 1;
    const auto view = casting && casting->renderTicks ? casting->intent->viewTick : std::nullopt;
    if (!ofServer && !(view && std::abs(*view - std::clamp(*view, casting->renderTicks->first,
                                                           casting->renderTicks->last)) >= 1)) {
        return std::nullopt;
    }
    Occurrence hint =
        mismatch(inquiry, rewind, 0, "the action was judged at another time than the caster saw.");
    hint.certainty = Certainty::Hint;
    hint.continues = true;
    return hint;
}

/// Whether the server put the target just where the caster's screen had it.
bool matchesScreen(const Inquiry& inquiry, const std::optional<Casting>& casting,
                   const Rewind& rewind, Position rewound) {
    const auto shown =
        casting ? inquiry.match.rows().find(*casting->seen, rewind.target) : std::nullopt;
    const auto seen = shown ? inquiry.match.rows().position(*shown) : std::nullopt;
    return seen && distance(*seen, rewound) <= slackOf(inquiry, rewind);
}

/// The view time that the caster sent, where the server took another for it. An action that is
/// judged in a later step may be as far behind that as it was behind its own.
std::optional<double> overruledView(const Inquiry& inquiry, const Rewind& rewind,
                                    const std::optional<Casting>& casting) {
    const MatchTime time = inquiry.onServer(rewind.time);
    const auto named = [&](const auto& each) {
        return each.client == inquiry.client && each.epoch == rewind.epoch && rewind.intent &&
               each.sequence == rewind.intent;
    };
    const TimeRange before{time - kHorizon / 2, time};
    const Held<Intent> intent =
        casting ? casting->intent : inquiry.match.last<Intent>(*inquiry.server, before, named);
    if (!intent || !intent->viewTick || std::abs(rewind.claimedTick - *intent->viewTick) <= 1) {
        return std::nullopt;
    }
    const auto ran = inquiry.match.last<IntentApplied>(*inquiry.server, before, named);
    const double latest =
        *intent->viewTick + (ran ? static_cast<double>(rewind.tick - ran->tick) : HUGE_VAL);
    const double view =
        std::clamp(rewind.claimedTick, *intent->viewTick, std::max(latest, *intent->viewTick));
    return std::abs(rewind.claimedTick - view) > 1 ? std::optional(view) : std::nullopt;
}

/// The time at which the server should have judged.
double meantTick(const Rewind& rewind, double view) {
    // No limit sends a rewind further back, unless the claim lies in the future.
    const bool beyond =
        rewind.usedTick < view && view <= static_cast<double>(rewind.tick.value - 1);
    return rewind.clamp == Clamp::None || (beyond && rewind.clamp != Clamp::History)
               ? view
               : rewind.usedTick;
}

std::optional<Occurrence> serverFault(const Inquiry& inquiry, const Rewind& rewind,
                                      Position rewound, double view) {
    const double meant = meantTick(rewind, view);
    const auto gap = inquiry.worlds.distanceToPath(rewind.target, meant, meant, rewound);
    const Tick whole = wholeTick(meant);
    if (!gap || *gap <= inquiry.positionSlack(rewind.targetKind) ||
        *gap <= slackOf(inquiry, rewind) || !inquiry.worlds.position(rewind.target, whole + 1)) {
        return std::nullopt;
    }
    // A server may keep to whole ticks.
    for (const Tick tick : {whole, wholeTick(std::ceil(meant))}) {
        const auto state = inquiry.worlds.position(rewind.target, tick);
        if (state && distance(*state, rewound) <= inquiry.positionSlack(rewind.targetKind)) {
            return std::nullopt;
        }
    }
    const std::string target = inquiry.entityName(rewind.target, rewind.targetKind);
    const Micros off = inquiry.spanOf(rewind.usedTick - meant);
    if (std::abs(rewind.usedTick - meant) > 0.5) {
        return mismatch(
            inquiry, rewind, *gap,
            fmt::format("with no limit to account for it, the server judged {} {} than the "
                        "caster's view time, which put {} {} from where it was seen.",
                        spanText(std::chrono::abs(off)), off > Micros(0) ? "later" : "earlier",
                        target, inquiry.length(*gap)));
    }
    return mismatch(inquiry, rewind, *gap,
                    fmt::format("the server rewound to tick {:.2f}, but its history put {} {} from "
                                "where it was at that tick.",
                                meant, target, inquiry.length(*gap)));
}

std::optional<Occurrence> clientFault(const Inquiry& inquiry, const Rewind& rewind,
                                      const Casting& casting) {
    // An action may be judged in a later step, as far behind that as it was behind its own.
    const auto applied =
        inquiry.read<IntentApplied>(inquiry.server, TickRange{rewind.tick, rewind.tick});
    const bool atOnce = firstOf(applied, [&](const IntentApplied& each) {
                            return each.sequence == rewind.intent;
                        }) != nullptr;
    if (!casting.renderTicks || (!atOnce && !casting.intent->viewTick)) {
        return std::nullopt;
    }
    const double claim = casting.intent->viewTick.value_or(rewind.claimedTick);
    const double off =
        claim - std::clamp(claim, casting.renderTicks->first, casting.renderTicks->last);
    // A claim in whole ticks may be rounded either way, and any may be a frame or so old.
    const double least = claim == std::round(claim)
                             ? 1
                             : std::clamp(0.025 * inquiry.match.description().tickRate, 0.5, 1.0);
    const auto claimed = std::abs(off) >= least
                             ? ServerPath(inquiry.match).position(rewind.target, rewind.claimedTick)
                             : std::nullopt;
    const auto gap = claimed
                         ? inquiry.worlds.distanceToPath(rewind.target, rewind.claimedTick - off,
                                                         rewind.claimedTick - off, *claimed)
                         : std::nullopt;
    if (!gap || *gap <= slackOf(inquiry, rewind)) {
        return std::nullopt;
    }
    const Micros span = inquiry.spanOf(off);
    Occurrence told = mismatch(
        inquiry, rewind, *gap,
        fmt::format("the client claimed a view time {} {} than its screen showed, which put {} {} "
                    "from where it was seen.",
                    spanText(std::chrono::abs(span)), off > 0 ? "later" : "earlier",
                    inquiry.entityName(rewind.target, rewind.targetKind), inquiry.length(*gap)));
    told.cause = -span > kBackdated ? Cause::ImplausibleClient : Cause::RewindMismatch;
    told.evidence.push_back(
        inquiry.cite(inquiry.own, *casting.seen,
                     fmt::format("the screen shows tick {:.2f}, and the intent claims {:.2f}",
                                 casting.seen->renderTick.value_or(0), claim)));
    return told;
}

} // namespace

void findRewindMismatches(const Inquiry& inquiry, Ledger& ledger) {
    std::optional<Casting> casting;
    std::optional<std::pair<Epoch, ActionId>> castFor;
    for (const Rewind& rewind : inquiry.read<Rewind>(inquiry.server, inquiry.window)) {
        const auto rewound = inquiry.judgesOnServer(rewind.time)
                                 ? rewoundPosition(inquiry.match, rewind)
                                 : std::nullopt;
        if (!rewound) {
            continue;
        }
        if (castFor != std::pair(rewind.epoch, rewind.action)) {
            castFor = {rewind.epoch, rewind.action};
            casting = castingOf(inquiry, rewind);
        }
        auto fault =
            serverFault(inquiry, rewind, *rewound,
                        overruledView(inquiry, rewind, casting).value_or(rewind.claimedTick));
        if (!fault && casting) {
            fault = clientFault(inquiry, rewind, *casting);
        }
        if (fault && !matchesScreen(inquiry, casting, rewind, *rewound)) {
            ledger.add(inquiry, std::move(*fault));
        } else if (auto hint = harmlessSlip(inquiry, rewind, casting)) {
            ledger.add(inquiry, std::move(*hint));
        }
    }
}

} // namespace syncscope::recorder::causes
