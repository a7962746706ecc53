// Puts each prediction error to the rules. No cause is the fall-through: each needs evidence.

#include "diagnosis/rules/rule.hpp"
#include "diagnosis/rules/server_effect_predicted.hpp"

#include <syncscope/schema/names.hpp>

#include <cmath>

namespace syncscope::recorder::diagnosis {
namespace {

using Hook = std::optional<Occurrence> (*Rule::*)(const ErrorTrace&);

bool isAsked(const Rule& rule, const ErrorTrace& trace) {
    return (rule.coversGuessed || trace.isDriven()) && rule.applies(trace.facts);
}

std::optional<Occurrence> firstAnswer(const ErrorTrace& trace, Hook hook) {
    for (const Rule& rule : rules()) {
        if (rule.*hook != nullptr && isAsked(rule, trace) && (!trace.excused || rule.isFault())) {
            if (auto told = (rule.*hook)(trace)) {
                return told;
            }
        }
    }
    return std::nullopt;
}

std::vector<Suspect> suspectsOf(const ErrorTrace& trace) {
    std::vector<Suspect> suspects;
    for (const Rule& rule : rules()) {
        const bool asked = rule.suspects != nullptr && isAsked(rule, trace);
        for (std::size_t step = trace.onset.start; asked && step < trace.steps.size(); ++step) {
            rule.suspects(trace, step, suspects);
        }
    }
    std::ranges::stable_sort(suspects, {},
                             [](const Suspect& each) { return std::pair(each.step, each.weak); });
    return suspects;
}

/// How much of the error the suspects can have caused between them, and the step in which it
/// outgrew that most.
struct Account {
    double reach = 0;
    std::size_t beyond = 0;
};

Account accountOf(const ErrorTrace& trace, const std::vector<Suspect>& suspects) {
    const Facts& facts = trace.facts;
    const double inputMove =
        trace.log.predictions.empty()
            ? facts.states.longestStep(
                  trace.correction.entity,
                  {trace.steps.front().tick - facts.ticksIn(1s), trace.correction.tick})
            : trace.longestInputMove();
    Account account{trace.positionError(suspects.front().step - 1), trace.onset.first};
    double mostBeyond = 0;
    bool ownPace = false;
    for (std::size_t step = suspects.front().step; step < trace.steps.size(); ++step) {
        double reach = 0;
        bool steers = step > suspects.front().step;
        for (const Suspect& suspect : suspects) {
            if (suspect.step == step) {
                reach += suspect.reach;
                ownPace = ownPace || suspect.ownPace;
                steers = steers || suspect.reach == 0 || suspect.ownPace;
            }
        }
        const Step& now = trace.steps[step];
        const double moves = inputMove * now.moves();
        if (steers) {
            reach += std::max(trace.predictedMove(step), moves) +
                     std::max(ownPace ? trace.serverMove(step) : 0, moves);
        }
        // What one step leaves unused does not excuse another.
        reach *= kReachMargin;
        const double growth = trace.positionGrowth(step);
        account.reach += trace.onset.traced ? std::min(reach, growth) : reach;
        if (growth - reach > mostBeyond) {
            mostBeyond = growth - reach;
            account.beyond = step;
        }
    }
    account.reach += facts.positionSlack(trace.correction.kind);
    return account;
}

/// The first of the missing inputs, if most of the error grew in steps that had no other suspect.
const Suspect* firstOfOutage(const ErrorTrace& trace, const std::vector<Suspect>& suspects) {
    const Suspect* first = nullptr;
    double growth = 0;
    for (auto from = suspects.begin(); from != suspects.end() && trace.onset.traced;) {
        const auto to =
            std::ranges::upper_bound(from, suspects.end(), from->step, {}, &Suspect::step);
        if (from->step >= trace.onset.first &&
            std::all_of(from, to, [](const Suspect& each) { return each.missing.has_value(); })) {
            first = first == nullptr ? &*from : first;
            growth += trace.positionError(from->step) - trace.positionError(from->step - 1);
        }
        from = to;
    }
    return growth > trace.correction.magnitude * 2 / 3 ? first : nullptr;
}

/// One that moved the entity most of the way, or else the nearest to where the error grew.
const Suspect* culpritOf(const ErrorTrace& trace, const std::vector<Suspect>& suspects) {
    const auto farthest = std::ranges::max_element(suspects, {}, &Suspect::reach);
    if (farthest != suspects.end() && farthest->reach > trace.correction.magnitude / 2 &&
        (!trace.onset.traced ||
         trace.positionGrowth(farthest->step) > trace.correction.magnitude / 2)) {
        return &*farthest;
    }
    const Suspect* early = nullptr;
    for (const Suspect& suspect : suspects) {
        if (suspect.step >= trace.onset.first) {
            const Suspect* nearest = suspect.step <= trace.onset.breach ? &suspect : early;
            const Suspect* outage =
                nearest == nullptr || nearest->missing ? nullptr : firstOfOutage(trace, suspects);
            return outage != nullptr ? outage : nearest;
        }
        early = early == nullptr || suspect.step > early->step ? &suspect : early;
    }
    return early;
}

/// Whether the error began with something that none of the suspects did: before them, or in a field
/// other than the position where they only moved the entity.
bool leavesOnsetOpen(const ErrorTrace& trace, const std::vector<Suspect>& suspects) {
    const std::size_t onset = trace.onset.first;
    return std::ranges::all_of(suspects, [&](const Suspect& each) {
        return each.step != onset || (each.reach > 0 && !each.ownPace &&
                                      !isPosition(trace.slots[trace.leadingSlot(onset)].field));
    });
}

/// A fault that began while something else went on is dated by this. It counts for more only if
/// that cannot have done the same.
void addFaultBehind(ErrorTrace& trace, Occurrences& found, bool mayCount = true) {
    trace.excused = true;
    if (auto fault = firstAnswer(trace, &Rule::explain)) {
        fault->continues = !mayCount || fault->certainty != Certainty::Firm;
        fault->certainty = fault->continues ? Certainty::Hint : Certainty::Firm;
        fault->time = trace.facts.onClient(trace.correction.time);
        fault->entity = trace.correction.entity;
        fault->impact = 0;
        found.push_back(std::move(*fault));
    }
}

/// Says which record that should be there has a gap where the error arose.
Sentence gapText(const ErrorTrace& trace) {
    const Facts& facts = trace.facts;
    for (const RecordKind kind :
         {RecordKind::IntentApplied, RecordKind::Influence, RecordKind::ServerState}) {
        if (facts.supplies(facts.server, kind) && !trace.serverRecorded(kind)) {
            return say("The server's {} records of that time are missing.", nameOf(kind));
        }
    }
    const Comparison* before = trace.correction.previous;
    const PredictedState* start = trace.steps[trace.onset.start - 1].prediction;
    const MatchTime time = facts.onClient(trace.correction.time);
    const MatchTime since =
        std::min(before != nullptr ? facts.onClient(before->time) : time - kShortReach,
                 start != nullptr ? facts.onClient(start->time) : time);
    for (const RecordKind kind : {RecordKind::Reconcile, RecordKind::PredictedState}) {
        if (facts.supplies(facts.own, kind) && !facts.recorded(facts.own, kind, {since, time})) {
            return say("The client's {} records from just before it are missing.", nameOf(kind));
        }
    }
    return {};
}

/// No rule knows the error. Says whether a missing record may be why.
Occurrence unknownError(const ErrorTrace& trace, Sentence text) {
    const Facts& facts = trace.facts;
    Sentence lack = facts.server ? gapText(trace) : "The server's file is missing.";
    for (const RecordKind kind :
         {RecordKind::ServerState, RecordKind::IntentApplied, RecordKind::Influence}) {
        if (lack.empty() && !facts.supplies(facts.server, kind)) {
            lack = say("It takes the server's {} records to say why.", nameOf(kind));
        }
    }
    if (lack.empty() && trace.log.predictions.empty()) {
        lack = "It takes the client's predicted_state records to say why.";
    }
    if (text.empty() && lack.empty()) {
        text = trace.onset.traced ? "Nothing on record accounts for it."
                                  : "The client compared other values than the two sides recorded.";
    }
    return {.cause = lack.empty() ? Cause::Unexplained : Cause::NotEnoughEvidence,
            .ticks = {trace.correction.tick, trace.correction.tick},
            .text = text.empty()   ? lack
                    : lack.empty() ? text
                                   : text + " " + lack};
}

/// A small slip before a great leap is not what the correction is for.
void moveOnsetToLeap(ErrorTrace& trace, Occurrences& found) {
    constexpr double kFarGreater = 10;
    for (std::size_t step = trace.onset.first + 1; step < trace.steps.size(); ++step) {
        const double growth = trace.positionGrowth(step);
        if (growth > trace.correction.magnitude / 2 &&
            growth > kFarGreater * trace.positionError(step - 1) + trace.slack() &&
            growth > 2 * trace.longestInputMove() * static_cast<double>(trace.steps[step].ticks)) {
            addFaultBehind(trace, found);
            trace.excused = false;
            trace.onset.first = trace.onset.breach = step;
            return;
        }
    }
}

Occurrence explanationOf(ErrorTrace& trace, Occurrences& found) {
    if (auto boarded = asChangeOfParent(trace)) {
        return std::move(*boarded);
    }
    if (auto proven = firstAnswer(trace, &Rule::prove)) {
        return std::move(*proven);
    }
    const std::vector<Suspect> suspects = suspectsOf(trace);
    const bool recorded = gapText(trace).empty();
    Sentence shortfall;
    if (const Suspect* culprit = culpritOf(trace, suspects)) {
        Occurrence told = culprit->tell();
        const Account account = accountOf(trace, suspects);
        if (trace.correction.magnitude <= kReachMargin * account.reach ||
            told.cause == Cause::ImplausibleClient) {
            // An input that came late was first missed in its own turn.
            const Suspect& first =
                culprit->missing ? *std::ranges::find(suspects, culprit->missing, &Suspect::missing)
                                 : *culprit;
            told.ticks = {trace.steps[first.step].firstTick(), trace.correction.tick};
            if (recorded && trace.onset.traced && trace.leaps(trace.onset.first)) {
                const bool open = leavesOnsetOpen(trace, suspects);
                if (open || culprit->step != trace.onset.first) {
                    // What went wrong before the onset is a suspect's doing, if there is one.
                    if (suspects.front().step < trace.onset.first) {
                        trace.onset.start = trace.onset.first;
                    }
                    addFaultBehind(trace, found, open);
                }
            }
            return told;
        }
        shortfall = say("{} But that accounts for {} at most.", told.text, Length{account.reach});
        trace.onset.first = trace.onset.breach = account.beyond;
    } else if (recorded) {
        moveOnsetToLeap(trace, found);
    }
    auto told = recorded ? firstAnswer(trace, &Rule::explain) : std::nullopt;
    if (!told || (!shortfall.empty() && ruleOf(told->cause).isFault())) {
        return unknownError(trace, shortfall);
    }
    if (told->guess) {
        addFaultBehind(trace, found);
    }
    return std::move(*told);
}

Occurrence explanationOf(const Facts& facts, const Comparison& wrong, Occurrences& found) {
    if (wrong.kind >= facts.match.description().kinds.size()) {
        return {.cause = Cause::NotEnoughEvidence,
                .ticks = {wrong.tick, wrong.tick},
                .text = "The game's description has no kinds."};
    }
    ErrorTrace trace(facts.once<PredictionLog>(), wrong);
    if (!wrong.recorded || trace.startsAtBasis() || !trace.onset.traced || trace.onset.start > 1 ||
        !trace.differs(0)) {
        return explanationOf(trace, found);
    }
    const auto& longer = facts.once<LongPredictionLog>();
    ErrorTrace whole(longer, *firstOf(longer.comparisons, [&](const Comparison& each) {
                         return each.recorded && each.order == wrong.order;
                     }));
    return explanationOf(whole, found);
}

/// Such as "corrected by 0.42 m".
Sentence effectText(const Facts& facts, const Comparison& wrong) {
    const auto other = wrong.differences.begin();
    if (wrong.magnitude > 0 || other == wrong.differences.end()) {
        return say(wrong.recorded ? "corrected by {}" : "mispredicted by {}",
                   Length{wrong.magnitude});
    }
    const FieldRef field{wrong.kind, other->slot};
    if (facts.fieldOf(field).role == Role::Orientation) {
        return say(wrong.recorded ? "{} corrected by {}°" : "{} mispredicted by {}°", field,
                   Amount{gapOf(facts.fieldOf(field), other->predicted, other->server)});
    }
    return say(wrong.recorded ? "{} corrected from {} to {}" : "{} predicted as {}, and was {}",
               field, FieldValue{field, other->predicted, other->server},
               FieldValue{field, other->server, other->predicted});
}

/// The distance that a player just notices: a two-hundredth of the world, as far as that is known.
double noticedDistance(const Facts& facts) {
    for (const Layout& kind : facts.match.description().kinds) {
        for (const Field& field : kind.fields) {
            if (field.role == Role::PositionX && field.max > field.min) {
                return (field.max - field.min) / 200;
            }
        }
    }
    return facts.model.usualSpeed() > 0 ? facts.model.usualSpeed() / 10 : 1;
}

} // namespace

Correction correctionOf(const AnalysisWindow& window, const Reconcile& reconcile) {
    return {.client = window.client,
            .entity = reconcile.entity,
            .tick = reconcile.tick,
            .time = window.onClient(reconcile.time),
            .intent = reconcile.ackedIntent
                          ? std::optional(
                                IntentRef{window.client, reconcile.epoch, *reconcile.ackedIntent})
                          : std::nullopt,
            .magnitude = reconcile.magnitude,
            .visibleJump = reconcile.visibleJump};
}

void explainMispredictions(const Facts& facts, Occurrences& found) {
    for (const Comparison& each : facts.once<PredictionLog>().comparisons) {
        if (!each.mispredicted || !facts.judgesOnClient(each.time)) {
            continue;
        }
        const Correction correction = correctionOf(facts, each);
        Occurrence told = explanationOf(facts, each, found);
        told.time = correction.time;
        told.entity = each.entity;
        told.size = each.magnitude;
        told.unit = facts.lengthUnit();
        // Beyond a few times what is noticed a jump gets no worse, and one that the game meant,
        // such as a respawn, looks like less of a glitch.
        const double noticed = std::max(each.magnitude, each.visibleJump) / noticedDistance(facts);
        told.impact = (0.01 + std::min(noticed, 5.0)) *
                      (classOf(told.cause) == CauseClass::Expected ? 0.25 : 1);
        // The finding names the tick at which the error began, where it was smaller.
        const bool later = told.at.value_or(told.ticks.first) != each.tick;
        told.text = effectText(facts, each) +
                    (later ? say(" at tick {}. ", each.tick.value) : say(". ")) + told.text;
        told.intent = told.intent ? told.intent : correction.intent;
        told.mispredicted = true;
        if (each.recorded) {
            told.correction = correction;
            // A jump of 0 may only mean that the game does not measure it.
            told.evidence.push_back(facts.cite<Reconcile>(
                facts.own, each,
                say("the snapshot of tick {} corrects an error of {}{}", each.tick.value,
                    Length{each.magnitude},
                    each.visibleJump > 0
                        ? say(", and the replay moves the player {}", Length{each.visibleJump})
                        : "")));
        } else if (told.evidence.empty()) {
            told.evidence.push_back(facts.once<PredictionLog>().citeTruth(
                each.tick, say("tick {} differs from its prediction", each.tick.value)));
        }
        found.push_back(std::move(told));
    }
}

} // namespace syncscope::recorder::diagnosis
