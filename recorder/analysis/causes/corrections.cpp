// A correction is blamed on what happened in the tick where its error arose, and only if that
// accounts for its size.

#include "analysis/causes/course.hpp"

#include <syncscope/schema/names.hpp>

#include <cmath>

namespace syncscope::recorder::causes {
namespace {

constexpr Micros kShortReach = 2s;
/// An error that rounding started may grow to this many steps before it is corrected.
constexpr double kGrownRounding = 4;

/// The steps in which an error came about.
struct Onset {
    bool traced = false;    ///< By the rows of both sides. Otherwise it is anywhere since `start`.
    std::size_t start = 1;  ///< Since which there has been some error.
    std::size_t first = 1;  ///< In which it began to grow as it did.
    std::size_t breach = 1; ///< In which it passed the tolerance.
};

Onset onsetOf(const Course& course) {
    const std::size_t last = course.steps.size() - 1;
    std::size_t start = last;
    while (start > 1 && course.traceableFrom(start - 1) && course.differs(start - 1)) {
        --start;
    }
    if (!course.traceableFrom(start - 1)) {
        const Tick since =
            course.previous != nullptr ? course.previous->tick : course.steps.front().tick;
        const auto first = static_cast<std::size_t>(std::clamp<std::int64_t>(
            since - course.steps.front().tick + 1, 1, std::ssize(course.steps) - 1));
        // What the snapshot before left standing may have grown since.
        const bool left = course.previous != nullptr && !rebases(*course.previous) &&
                          course.previous->magnitude > 0;
        return {.start = left ? 1 : first, .first = first, .breach = last};
    }
    std::size_t breach = last;
    while (breach > start && course.beyondTolerance(breach - 1)) {
        --breach;
    }
    std::size_t first = breach;
    while (first > start && course.leaps(first - 1)) {
        --first;
    }
    return {.traced = true,
            .start = start,
            .first = course.leaps(first) ? first : start,
            .breach = breach};
}

std::vector<Suspect> suspectsOf(const Course& course, const Onset& onset) {
    std::vector<Suspect> suspects;
    for (std::size_t step = onset.start; step < course.steps.size(); ++step) {
        suspectRefusals(course, step, suspects);
        suspectEffects(course, step, onset.traced, suspects);
        suspectMissingIntents(course, step, suspects);
        if (step == onset.first) {
            suspectHiddenEffects(course, step, suspects);
        }
        if (step == onset.first || !onset.traced) {
            suspectEmptyStep(course, step, suspects);
        }
    }
    return suspects;
}

/// The greatest error that the suspects can have caused between them.
double reachOf(const Course& course, const std::vector<Suspect>& suspects) {
    constexpr double kMargin = 1.5;
    const double intentMove = std::max(
        course.longestIntentMove(),
        course.predictions.empty()
            ? course.inquiry.worlds.longestStep(
                  course.correction.entity,
                  {course.steps.front().tick - course.inquiry.ticksIn(1s), course.correction.tick})
            : 0);
    double reach = course.positionError(suspects.front().step - 1);
    bool ownPace = false;
    for (std::size_t step = suspects.front().step; step < course.steps.size(); ++step) {
        bool steers = step > suspects.front().step;
        for (const Suspect& suspect : suspects) {
            if (suspect.step == step) {
                reach += suspect.reach;
                ownPace = ownPace || suspect.ownPace;
                steers = steers || suspect.reach == 0 || suspect.ownPace;
            }
        }
        const auto intents =
            static_cast<double>(std::max<std::size_t>(course.steps[step].applied.size(), 1));
        if (steers) {
            reach += std::max(course.predictedMove(step), intents * intentMove) +
                     std::max(ownPace ? course.serverMove(step) : 0, intents * intentMove);
        }
    }
    return kMargin * reach + course.inquiry.positionSlack(course.correction.kind);
}

/// One that moved the entity most of the way, or else the nearest to where the error grew.
const Suspect* culpritOf(const Course& course, const Onset& onset,
                         const std::vector<Suspect>& suspects) {
    const Suspect* early = nullptr;
    const Suspect* within = nullptr;
    for (const Suspect& suspect : suspects) {
        if (suspect.step < onset.first && (early == nullptr || suspect.step > early->step)) {
            early = &suspect;
        } else if (within == nullptr && suspect.step >= onset.first &&
                   suspect.step <= onset.breach) {
            within = &suspect;
        }
    }
    const Suspect* found = within != nullptr ? within : early;
    const auto farthest = std::ranges::max_element(suspects, {}, &Suspect::reach);
    // An error that began before it has a cause of its own, unless the predictions are out of date.
    const bool mayBeFarthest = found != nullptr || (!suspects.empty() && !course.knowsReplays());
    return mayBeFarthest && farthest->reach > course.correction.magnitude / 2 ? &*farthest : found;
}

/// The kind of record for whose lack the course cannot be judged.
std::optional<RecordKind> missingRecord(const Course& course, const Onset& onset) {
    const TickRange ticks{course.steps[onset.start].tick, course.correction.tick};
    for (const RecordKind kind :
         {RecordKind::IntentApplied, RecordKind::Influence, RecordKind::ServerState}) {
        if (!course.inquiry.serverRecorded(kind, ticks)) {
            return kind;
        }
    }
    return std::nullopt;
}

bool clientRecordedAll(const Course& course, const Onset& onset) {
    const Inquiry& inquiry = course.inquiry;
    const Step& start = course.steps[onset.start - 1];
    const MatchTime time = inquiry.onClient(course.correction.time);
    MatchTime since =
        course.previous != nullptr ? inquiry.onClient(course.previous->time) : time - kShortReach;
    if (start.prediction != nullptr) {
        since = std::min(since, inquiry.onClient(start.prediction->time));
    }
    const bool predicts =
        inquiry.match.side(*inquiry.own).info.supplies.has(RecordKind::PredictedState);
    return inquiry.recorded(inquiry.own, RecordKind::Reconcile, {since, time}) &&
           (!predicts || inquiry.recorded(inquiry.own, RecordKind::PredictedState, {since, time}));
}

Occurrence unknown(Cause cause, const Reconcile& correction, std::string text) {
    return {.cause = cause, .ticks = {correction.tick, correction.tick}, .text = std::move(text)};
}

/// Whether the replay began from a rounded speed or the like, which the steps add up, and none of
/// them added more than rounding can.
bool onlyRounds(const Course& course, const Onset& onset) {
    bool rounds = false;
    for (std::size_t slot = 0; onset.traced && onset.start == 1 && slot < course.slots.size();
         ++slot) {
        const Role role = course.slots[slot].field.role;
        rounds = rounds ||
                 ((role < Role::PositionX || role > Role::PositionZ) && course.error(0, slot) != 0);
    }
    for (std::size_t step = 1; rounds && step < course.steps.size(); ++step) {
        rounds = !course.leaps(step);
    }
    return rounds;
}

/// With no suspect to account for it.
Occurrence withoutSuspect(const Course& course, const Onset& onset) {
    const Inquiry& inquiry = course.inquiry;
    const Reconcile& correction = course.correction;
    if (auto rounding = asQuantisation(inquiry, correction, 1)) {
        return std::move(*rounding);
    }
    if (const auto kind = missingRecord(course, onset)) {
        return unknown(
            Cause::NotEnoughEvidence, correction,
            fmt::format("The server's {} records of that time are missing.", nameOf(*kind)));
    }
    if (!clientRecordedAll(course, onset)) {
        return unknown(
            Cause::NotEnoughEvidence, correction,
            "The client's predicted_state or reconcile records from just before it are missing.");
    }
    if (auto missing = asMissingReplay(course)) {
        return std::move(*missing);
    }
    if (auto diverged = onset.traced ? std::nullopt : asUntracedDivergence(course)) {
        return std::move(*diverged);
    }
    if (!onset.traced) {
        return unknown(
            course.predictions.empty() ? Cause::NotEnoughEvidence : Cause::Unexplained, correction,
            course.predictions.empty() ? "The server ran every intent undisturbed, and the "
                                         "client's predicted_state records are missing."
                                       : "The server ran every intent undisturbed, but the client "
                                         "compared other values than the two sides recorded.");
    }
    if (auto mismatch = asAckMismatch(course, onset.first)) {
        return std::move(*mismatch);
    }
    if (auto slip = asReplaySlip(course, onset.first)) {
        return std::move(*slip);
    }
    if (auto empty = asEmptyCorrection(course, onset.first)) {
        return std::move(*empty);
    }
    Occurrence told = asRulesDiverge(course, onset.first);
    if (!course.differs(onset.start - 1)) {
        told.ticks.first = course.steps[onset.start].tick; // It was too small to leap at first.
    }
    return told;
}

Occurrence explanationOf(const Inquiry& inquiry, const Reconcile& correction, Ledger& ledger) {
    if (!inquiry.server || inquiry.match.description().kinds.empty()) {
        return asQuantisation(inquiry, correction, 1)
            .value_or(unknown(Cause::NotEnoughEvidence, correction,
                              inquiry.server ? "The game's description has no kinds."
                                             : "The server's file is missing."));
    }
    std::optional<Course> course(std::in_place, inquiry, correction, kShortReach);
    Onset onset = onsetOf(*course);
    if (!onset.traced || (onset.start == 1 && !course->startsAtBasis() && course->differs(0))) {
        course.emplace(inquiry, correction, kHorizon);
        onset = onsetOf(*course);
    }

    if (auto mismatch = asWrongComparison(*course)) {
        // One that the client's record admits is counted from that record.
        mismatch->continues =
            correction.comparedIntent.value_or(*correction.ackedIntent) != correction.ackedIntent;
        return std::move(*mismatch);
    }
    if (onlyRounds(*course, onset)) {
        if (auto rounding = asQuantisation(inquiry, correction, kGrownRounding)) {
            return std::move(*rounding);
        }
    }

    const std::vector<Suspect> suspects = suspectsOf(*course, onset);
    const Suspect* culprit = culpritOf(*course, onset, suspects);
    if (culprit == nullptr) {
        return withoutSuspect(*course, onset);
    }
    // Whatever else happened then did no harm, if the server moved as the client first predicted.
    if (auto slip = onset.traced ? asReplaySlip(*course, onset.first) : std::nullopt) {
        return std::move(*slip);
    }
    if (onset.traced && culprit->step != onset.first && course->leaps(onset.first) &&
        !missingRecord(*course, onset)) {
        Occurrence hint = asRulesDiverge(*course, onset.first);
        hint.certainty = Certainty::Hint;
        hint.continues = true;
        ledger.add(inquiry, std::move(hint));
    }
    Occurrence told = culprit->tell();
    const double reach = reachOf(*course, suspects);
    if (correction.magnitude > reach && told.cause != Cause::ImplausibleClient) {
        told.text += fmt::format(" But that accounts for {} at most.", inquiry.length(reach));
        told.cause = missingRecord(*course, onset) ? Cause::NotEnoughEvidence : Cause::Unexplained;
    }
    // An intent that came late was first missed in its own turn.
    const Suspect& first = culprit->missing
                               ? *std::ranges::find(suspects, culprit->missing, &Suspect::missing)
                               : *culprit;
    told.ticks = {course->steps[first.step].tick, correction.tick};
    return told;
}

/// Such as "pulled 0.42 m off its prediction."
std::string effectText(const Inquiry& inquiry, const Reconcile& correction) {
    if (correction.magnitude > 0 || correction.differences.empty()) {
        return fmt::format("corrected by {}.", inquiry.length(correction.magnitude));
    }
    const Difference& difference = correction.differences.front();
    const Slot& slot = inquiry.match.rows().slotsOfKind(correction.kind)[difference.slot];
    return fmt::format("{} corrected from {} to {}.", slot.name,
                       valueText(slot.field, difference.predicted),
                       valueText(slot.field, difference.server));
}

/// The distance that a player just notices: a two-hundredth of the world, as far as that is known.
double noticedDistance(const Description& game) {
    for (const Layout& kind : game.kinds) {
        for (const Field& field : kind.fields) {
            if (field.role == Role::PositionX && (field.max > field.min || field.step > 0)) {
                return field.max > field.min ? (field.max - field.min) / 200 : 50 * field.step;
            }
        }
    }
    return 1;
}

/// Beyond a few times what is noticed a jump gets no worse, and one that the game meant, such as a
/// respawn, looks like less of a glitch.
double impactOf(const Inquiry& inquiry, const Reconcile& correction, Cause cause) {
    const double noticed = std::max(correction.magnitude, correction.visibleJump) /
                           noticedDistance(inquiry.match.description());
    return (0.01 + std::min(noticed, 5.0)) * (classOf(cause) == CauseClass::Expected ? 0.25 : 1);
}

} // namespace

void explainCorrections(const Inquiry& inquiry, Ledger& ledger) {
    for (const Reconcile& each : inquiry.read<Reconcile>(inquiry.own, inquiry.window)) {
        if (!each.isCorrection()) {
            continue;
        }
        const Correction correction{
            .client = inquiry.client,
            .entity = each.entity,
            .tick = each.tick,
            .time = inquiry.onClient(each.time),
            .intent = each.ackedIntent
                          ? std::optional(IntentRef{inquiry.client, each.epoch, *each.ackedIntent})
                          : std::nullopt,
            .magnitude = each.magnitude,
            .visibleJump = each.visibleJump};
        Occurrence occurrence = explanationOf(inquiry, each, ledger);
        occurrence.time = correction.time;
        occurrence.entity = each.entity;
        occurrence.size = each.magnitude;
        occurrence.unit = positionUnitOf(inquiry.match.description());
        occurrence.impact = impactOf(inquiry, each, occurrence.cause);
        occurrence.text = effectText(inquiry, each) + " " + occurrence.text;
        occurrence.intent = occurrence.intent ? occurrence.intent : correction.intent;
        // A jump of 0 may only mean that the game does not measure it.
        const std::string jump = each.visibleJump > 0 ? ", and the replay moves the player " +
                                                            inquiry.length(each.visibleJump)
                                                      : "";
        occurrence.evidence.push_back(
            inquiry.cite(inquiry.own, each,
                         fmt::format("the snapshot of tick {} corrects an error of {}{}",
                                     each.tick.value, inquiry.length(each.magnitude), jump)));
        ledger.add(inquiry, std::move(occurrence), correction);
    }
}

} // namespace syncscope::recorder::causes
