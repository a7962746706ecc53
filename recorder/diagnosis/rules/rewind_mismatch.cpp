// rewind-mismatch: the rewound target is not where the shooter saw it. The server may have gone
// back to another time than was claimed, or the client may have claimed another than it showed.
//
// Both are measured along the server's own path, so that whatever loss, extrapolation or a low rate
// did to the shooter's picture drops out.

#include "diagnosis/facts/shooter_view.hpp"
#include "diagnosis/rules/rule.hpp"

#include <syncscope/recorder/analysis/server_path.hpp>

#include <cmath>

namespace syncscope::recorder::diagnosis {
namespace {

/// What rounding and cut corners can put between two honest positions of the target.
double slackOf(const Facts& facts, const Rewind& rewind) {
    const Tick used = wholeTick(rewind.usedTick);
    return facts.positionSlack(rewind.targetKind) +
           0.5 * facts.states.longestStep(rewind.target, {used - 1, used + 2});
}

Occurrence mismatch(const Facts& facts, const Rewind& rewind, double gap, Sentence text) {
    return {.cause = Cause::RewindMismatch,
            .ticks = {rewind.tick, rewind.tick},
            .time = facts.onServer(rewind.time),
            .entity = rewind.target,
            .size = gap,
            .unit = facts.lengthUnit(),
            .impact = gap > rewind.margin.value_or(0) ? 3.0 : 0.5,
            .text = std::move(text),
            .evidence = {facts.cite(facts.server, rewind,
                                    say("action {} claims tick {:.2f}, is judged at {:.2f}, and {}",
                                        rewind.action.value, rewind.claimedTick, rewind.usedTick,
                                        rewind.hit ? "hits" : "misses"))},
            .intent = rewind.intent
                          ? std::optional(IntentRef{facts.client, rewind.epoch, *rewind.intent})
                          : std::nullopt,
            .judgedAt = rewind.tick};
}

/// A wrong time that did no harm, as the target hardly moved. It dates a fault that shows later.
std::optional<Occurrence> harmlessSlip(const Facts& facts, const Rewind& rewind,
                                       const std::optional<ShooterView>& shooter) {
    const bool ofServer =
        rewind.clamp == Clamp::None && std::abs(rewind.usedTick - rewind.claimedTick) > 1;
    const auto view = shooter && shooter->renderTicks ? shooter->intent->viewTick : std::nullopt;
    if (!ofServer && !(view && std::abs(*view - std::clamp(*view, shooter->renderTicks->first,
                                                           shooter->renderTicks->last)) >= 1)) {
        return std::nullopt;
    }
    Occurrence hint =
        mismatch(facts, rewind, 0, "the action was judged at another time than the shooter saw.");
    hint.certainty = Certainty::Hint;
    hint.continues = true;
    return hint;
}

/// Whether the server put the target just where the shooter's screen had it.
bool matchesScreen(const Facts& facts, const std::optional<ShooterView>& shooter,
                   const Rewind& rewind, Position rewound) {
    const Held<Frame> screen = shooter ? screenOf(facts, *shooter) : nullptr;
    const auto shown = screen ? facts.match.rows().find(*screen, rewind.target) : std::nullopt;
    const auto seen = shown ? worldPosition(facts.match, *screen, *shown) : std::nullopt;
    return seen && distance(*seen, rewound) <= slackOf(facts, rewind);
}

/// The view time that the shooter sent, where the server took another for it. An action that is
/// judged in a later step may be as far behind that as it was behind its own.
std::optional<double> overruledView(const Facts& facts, const Rewind& rewind,
                                    const std::optional<ShooterView>& shooter) {
    const MatchTime time = facts.onServer(rewind.time);
    const auto named = [&](const auto& each) {
        return each.epoch == rewind.epoch && rewind.intent && each.sequence == rewind.intent;
    };
    const TimeRange before{time - kHorizon / 2, time};
    const Held<Intent> intent =
        shooter ? shooter->intent : facts.last<Intent>(facts.server, before, named);
    if (!intent || !intent->viewTick || std::abs(rewind.claimedTick - *intent->viewTick) <= 1) {
        return std::nullopt;
    }
    const auto ran = facts.last<IntentApplied>(facts.server, before, named);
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

std::optional<Occurrence> serverFault(const Facts& facts, const Rewind& rewind, Position rewound,
                                      double view) {
    const double meant = meantTick(rewind, view);
    const auto gap = facts.states.distanceToPath(rewind.target, meant, meant, rewound);
    const Tick whole = wholeTick(meant);
    if (!gap || *gap <= facts.positionSlack(rewind.targetKind) || *gap <= slackOf(facts, rewind) ||
        !facts.states.position(rewind.target, whole + 1)) {
        return std::nullopt;
    }
    // A server may keep to whole ticks.
    for (const Tick tick : {whole, wholeTick(std::ceil(meant))}) {
        const auto state = facts.states.position(rewind.target, tick);
        if (state && distance(*state, rewound) <= facts.positionSlack(rewind.targetKind)) {
            return std::nullopt;
        }
    }
    const EntityName target{rewind.target, rewind.targetKind};
    const Micros off = facts.spanOf(rewind.usedTick - meant);
    if (std::abs(rewind.usedTick - meant) > 0.5) {
        return mismatch(facts, rewind, *gap,
                        say("with no limit to account for it, the server judged {} {} than the "
                            "shooter's view time, which put {} {} from where it was seen.",
                            std::chrono::abs(off), off > Micros(0) ? "later" : "earlier", target,
                            Length{*gap}));
    }
    return mismatch(facts, rewind, *gap,
                    say("the server rewound to tick {:.2f}, but its history put {} {} from "
                        "where it was at that tick.",
                        meant, target, Length{*gap}));
}

/// A field other than the position that the history left as it is at present.
std::optional<Occurrence> fieldNotRewound(const Facts& facts, const Rewind& rewind) {
    const Tick used = wholeTick(rewind.usedTick);
    const auto rowAt = [&](Tick tick) {
        const EntityView* row = facts.states.find(rewind.target, tick);
        return row != nullptr && row->row->kind == rewind.targetKind ? row->values
                                                                     : std::span<const Value>();
    };
    const std::array rows{rowAt(used), rowAt(used + 1), rowAt(rewind.tick - 1), rowAt(rewind.tick)};
    if (rewind.tick - used < 3 || std::ranges::any_of(rows, &std::span<const Value>::empty)) {
        return std::nullopt;
    }
    Arena arena;
    const std::span<const Value> judged =
        facts.states.rows().row(rewind.targetKind, rewind.targetValues, arena);
    for (std::size_t slot = 0; slot < judged.size(); ++slot) {
        const FieldRef named{rewind.targetKind, slot};
        const Field& field = facts.fieldOf(named);
        const Value value = judged[slot];
        const double span = gapOf(field, rows[0][slot], rows[1][slot]);
        const double off =
            std::min(gapOf(field, value, rows[0][slot]), gapOf(field, value, rows[1][slot]));
        // A game may leave at 0 what its hit test does not read.
        if (isPosition(field) || off <= span + field.step + 100 * floatNoise(field, value) ||
            (value == Value() && field.isReal())) {
            continue;
        }
        const bool present = value == rows[2][slot] || value == rows[3][slot];
        if (!present && value == Value()) {
            continue;
        }
        Occurrence told = mismatch(
            facts, rewind, off,
            say("the server rewound {} to tick {:.2f}, but judged it with {} = {}{}, where it had "
                "{} then.",
                EntityName{rewind.target, rewind.targetKind}, rewind.usedTick, named,
                FieldValue{named, value, rows[0][slot]}, present ? ", its present value" : "",
                FieldValue{named, rows[0][slot], value}));
        told.certainty = value == Value()            ? Certainty::Likely
                         : present && field.isReal() ? Certainty::Firm
                                                     : Certainty::Clear;
        told.unit = field.unit;
        told.impact = 0.5;
        told.field = named;
        told.advice = "Keep in the history every field that the hit test reads.";
        if (field.role == Role::Health || field.role == Role::MaxHealth) {
            told.doubt =
                "A hit test seldom reads this field. If yours does not, record it as it was "
                "at the rewound tick, or as 0.";
        }
        return told;
    }
    return std::nullopt;
}

std::optional<Occurrence> clientFault(const Facts& facts, const Rewind& rewind,
                                      const ShooterView& shooter) {
    // An action may be judged in a later step, as far behind that as it was behind its own.
    const auto applied =
        facts.read<IntentApplied>(facts.server, TickRange{rewind.tick, rewind.tick});
    const bool atOnce = firstOf(applied, [&](const IntentApplied& each) {
                            return each.sequence == rewind.intent;
                        }) != nullptr;
    if (!shooter.renderTicks || (!atOnce && !shooter.intent->viewTick)) {
        return std::nullopt;
    }
    const double claim = shooter.intent->viewTick.value_or(rewind.claimedTick);
    const double off =
        claim - std::clamp(claim, shooter.renderTicks->first, shooter.renderTicks->last);
    // A claim in whole ticks may be rounded either way, and any may be a frame or so old.
    const double least = claim == std::round(claim)
                             ? 1
                             : std::clamp(0.025 * facts.match.description().tickRate, 0.5, 1.0);
    const auto claimed = std::abs(off) >= least
                             ? ServerPath(facts.match).position(rewind.target, rewind.claimedTick)
                             : std::nullopt;
    const auto gap = claimed ? facts.states.distanceToPath(rewind.target, rewind.claimedTick - off,
                                                           rewind.claimedTick - off, *claimed)
                             : std::nullopt;
    if (!gap || *gap <= slackOf(facts, rewind)) {
        return std::nullopt;
    }
    const Micros span = facts.spanOf(off);
    Occurrence told =
        mismatch(facts, rewind, *gap,
                 say("the client claimed a view time {} {} than its screen showed, which put {} {} "
                     "from where it was seen.",
                     std::chrono::abs(span), off > 0 ? "later" : "earlier",
                     EntityName{rewind.target, rewind.targetKind}, Length{*gap}));
    told.cause = -span > kBackdated ? Cause::ImplausibleClient : Cause::RewindMismatch;
    told.evidence.push_back(
        facts.cite(facts.own, *shooter.seen,
                   say("the screen shows tick {:.2f}, and the input claims {:.2f}",
                       shooter.seen->renderTick.value_or(0), claim)));
    return told;
}

void findRewindMismatches(const Facts& facts, Occurrences& found) {
    std::optional<ShooterView> shooter;
    std::optional<std::pair<Epoch, ActionId>> castFor;
    for (const Rewind& rewind : facts.read<Rewind>(facts.server, facts.window)) {
        const auto rewound =
            facts.judgesOnServer(rewind.time) ? rewoundPosition(facts.match, rewind) : std::nullopt;
        if (!rewound) {
            continue;
        }
        if (castFor != std::pair(rewind.epoch, rewind.action)) {
            castFor = {rewind.epoch, rewind.action};
            shooter = shooterViewOf(facts, rewind);
        }
        auto fault =
            serverFault(facts, rewind, *rewound,
                        overruledView(facts, rewind, shooter).value_or(rewind.claimedTick));
        if (!fault && shooter) {
            fault = clientFault(facts, rewind, *shooter);
        }
        if (fault && !matchesScreen(facts, shooter, rewind, *rewound)) {
            found.push_back(std::move(*fault));
        } else if (auto other = fieldNotRewound(facts, rewind)) {
            found.push_back(std::move(*other));
        } else if (auto hint = harmlessSlip(facts, rewind, shooter)) {
            found.push_back(std::move(*hint));
        }
    }
}

} // namespace

Rule rewindMismatchRule() {
    return {.cause = Cause::RewindMismatch,
            .name = "rewind-mismatch",
            .causeClass = CauseClass::Bug,
            .fix = "Send the frame's own render time with the action, rewind to exactly that time, "
                   "and file each state in the history under its own tick.",
            .needs = {{SideRole::Server, RecordKind::Rewind}},
            .pause = kLongPause,
            .scan = findRewindMismatches};
}

} // namespace syncscope::recorder::diagnosis
