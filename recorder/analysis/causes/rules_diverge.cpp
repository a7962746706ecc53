// rules-diverge: the same start and the same intents gave another result.

#include "analysis/causes/course.hpp"

#include <cmath>

namespace syncscope::recorder::causes {
namespace {

/// The slot whose error grew most in a step, as a multiple of its resolution.
std::size_t firstWrongSlot(const Course& course, std::size_t step) {
    std::size_t worst = 0;
    double most = 0;
    for (std::size_t slot = 0; slot < course.slots.size(); ++slot) {
        const Field& field = course.slots[slot].field;
        const double growth = std::abs(course.error(step, slot) - course.error(step - 1, slot)) /
                              (field.step > 0 ? field.step : 1);
        if (growth > most) {
            most = growth;
            worst = slot;
        }
    }
    return worst;
}

/// Whether a field that the client does not predict changed lately: a step may have read it.
bool hiddenStateChanged(const Course& course, std::size_t step) {
    const Inquiry& inquiry = course.inquiry;
    const Step& now = course.steps[step];
    const std::int64_t unseen = inquiry.ticksIn(std::min(inquiry.roundTrip(), kHorizon) + 200ms);
    const EntityView* before = inquiry.worlds.find(course.correction.entity, now.tick - unseen);
    if (before == nullptr || before->row->kind != course.correction.kind) {
        return true;
    }
    for (std::size_t slot = 0; slot < course.slots.size(); ++slot) {
        const Field& field = course.slots[slot].field;
        if (!field.predicted && field.role == Role::None &&
            before->values[slot] != now.server->values[slot]) {
            return true;
        }
    }
    return false;
}

/// Says so if the server read other values out of an intent than the client put in.
std::string inputNote(const Course& course, const Step& step) {
    const Inquiry& inquiry = course.inquiry;
    const MatchTime time = inquiry.match.timeOfTick(step.tick);
    const auto made = inquiry.read<Intent>(inquiry.own, TimeRange{time - 2s, time + 1s});
    const auto arrived = inquiry.read<Intent>(inquiry.server, TimeRange{time - 2s, time + 1s});
    for (const IntentApplied* applied : step.applied) {
        const auto named = [&](const Intent& each) {
            return each.epoch == applied->epoch && each.sequence == applied->sequence;
        };
        const Intent* ours = firstOf(made, named);
        const Intent* theirs = firstOf(arrived, named);
        if (ours != nullptr && theirs != nullptr && !ours->values.empty() &&
            !theirs->values.empty() &&
            (!std::ranges::equal(ours->values, theirs->values) ||
             ours->duration != theirs->duration)) {
            return fmt::format(
                " Intent {} reached the server with other values than the client predicted with.",
                ours->sequence.value);
        }
    }
    return {};
}

Certainty certaintyOfDivergence(const Course& course, std::size_t onset) {
    const bool afterReplay = course.steps[onset - 1].prediction == nullptr;
    if (afterReplay && course.basis != nullptr && course.basis->isCorrection()) {
        // No record shows the start itself. A game that eases its state towards the server's
        // leaves errors that shrink, and one whose rules differ makes them anew.
        return course.correction.magnitude < 0.95 * course.basis->magnitude ? Certainty::Hint
                                                                            : Certainty::Likely;
    }
    return afterReplay || course.differs(onset - 1) || hiddenStateChanged(course, onset)
               ? Certainty::Likely
               : Certainty::Firm;
}

} // namespace

std::optional<Occurrence> asUntracedDivergence(const Course& course) {
    const Inquiry& inquiry = course.inquiry;
    const Reconcile& correction = course.correction;
    const Reconcile* start = course.previous;
    if (course.knowsReplays() || start == nullptr || start->tick >= correction.tick ||
        !correction.ackedIntent || course.steps.back().intent != correction.ackedIntent ||
        (!rebases(*start) && start->decision != Decision::Matched)) {
        return std::nullopt;
    }
    const bool fades = start->isCorrection() && correction.magnitude < 0.95 * start->magnitude;
    std::string result = "another result";
    if (!correction.differences.empty()) {
        const Difference& first = correction.differences.front();
        const Slot& slot = course.slots[first.slot];
        result = fmt::format("{} = {} on the client but {} on the server", slot.name,
                             valueText(slot.field, first.predicted),
                             valueText(slot.field, first.server));
    }
    return Occurrence{
        .cause = Cause::RulesDiverge,
        .certainty = fades ? Certainty::Hint : Certainty::Likely,
        .ticks = {start->tick + 1, correction.tick},
        .text = fmt::format(
            "From the state of tick {}, and with nothing else acting on it, the intents up "
            "to {} gave {}. The client's replays are not recorded, so one of them may be at fault.",
            start->tick.value, correction.ackedIntent->value, result),
        .evidence = {
            inquiry.cite(inquiry.own, *start,
                         fmt::format("the client holds the state of tick {}", start->tick.value))}};
}

Occurrence asRulesDiverge(const Course& course, std::size_t onset) {
    const Inquiry& inquiry = course.inquiry;
    const Step& step = course.steps[onset];
    const std::size_t index = firstWrongSlot(course, onset);
    const Slot& slot = course.slots[index];
    const std::string predicted = valueText(slot.field, step.predicted[index]);
    const std::string actual = valueText(slot.field, step.server->values[index]);
    const std::int64_t intent = step.intent.value_or(IntentSeq()).value;

    Occurrence told{.cause = Cause::RulesDiverge,
                    .certainty = certaintyOfDivergence(course, onset),
                    .ticks = {step.tick, course.correction.tick},
                    .time = inquiry.onClient(course.correction.time),
                    .entity = course.correction.entity,
                    .text =
                        fmt::format("From {} start, and with nothing else acting on it, intent {} "
                                    "gave {} = {} on the client but {} on the server.{}",
                                    course.differs(onset - 1) ? "nearly the same" : "the same",
                                    intent, slot.name, predicted, actual, inputNote(course, step)),
                    .evidence = {inquiry.cite(
                        inquiry.server, *inquiry.worlds.at(step.tick).state,
                        fmt::format("tick {} has {} = {}", step.tick.value, slot.name, actual))},
                    .intent = IntentRef{inquiry.client, course.correction.epoch, {intent}}};
    if (step.prediction != nullptr) {
        told.evidence.push_back(
            inquiry.cite(inquiry.own, *step.prediction,
                         fmt::format("intent {} predicts {} = {}", intent, slot.name, predicted)));
    }
    if (!step.applied.empty()) {
        told.evidence.push_back(
            inquiry.cite(inquiry.server, *step.applied.back(),
                         fmt::format("tick {} runs intent {} itself", step.tick.value, intent)));
    }
    return told;
}

} // namespace syncscope::recorder::causes
