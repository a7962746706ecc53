// ack-mismatch: the acked, compared or replayed intent is not the one that the server applied.

#include "analysis/causes/course.hpp"

namespace syncscope::recorder::causes {
namespace {

/// A replay that starts further on has more likely run out of history.
constexpr std::int64_t kFewIntents = 4;

/// What is wrong with where a replay starts; empty if nothing is.
std::string replayStartFault(const Reconcile& reconcile) {
    if (!reconcile.ackedIntent || !reconcile.firstReplayed || reconcile.replayed == 0) {
        return {};
    }
    const std::int64_t skipped = *reconcile.firstReplayed - *reconcile.ackedIntent - 1;
    if (skipped == 0 || skipped > kFewIntents) {
        return {};
    }
    return fmt::format(
        "the server had acked intent {}, but the client replayed from {} instead of {}.",
        reconcile.ackedIntent->value, reconcile.firstReplayed->value,
        reconcile.ackedIntent->value + 1);
}

/// The intents that the client had predicted, and a replay's stated range stops short of.
std::optional<Range<IntentSeq>> leftOutOfReplay(const Reconcile& replay,
                                                const Selection<PredictedState>& predictions) {
    const auto made =
        std::ranges::lower_bound(predictions, replay.order, {}, &PredictedState::order);
    const auto newest = std::find_if(
        std::make_reverse_iterator(made), std::make_reverse_iterator(predictions.begin()),
        [](const PredictedState& each) { return each.intent && !each.replay; });
    if (!replay.firstReplayed || newest.base() == predictions.begin() ||
        newest->epoch != replay.epoch ||
        *newest->intent < *replay.firstReplayed + replay.replayed) {
        return std::nullopt;
    }
    return Range<IntentSeq>{*replay.firstReplayed + replay.replayed, *newest->intent};
}

std::string shortReplayText(Range<IntentSeq> leftOut) {
    return fmt::format(
        "the client replayed only up to intent {}, though it had predicted up to {}.",
        leftOut.first.value - 1, leftOut.last.value);
}

/// What is wrong with where the replay before a correction ended, if the error arose just there.
std::string replayEndFault(const Course& course, std::size_t onset) {
    const auto leftOut = leftOutOfReplay(*course.basis, course.predictions);
    return leftOut && course.steps[onset].intent >= leftOut->first &&
                   course.steps[onset - 1].intent <= leftOut->last
               ? shortReplayText(*leftOut)
               : "";
}

/// By how many intents the server's states run ahead of the predictions from a step on: the same
/// motion under other numbers. 0 if they do not.
std::int64_t shiftOf(const Course& course, std::size_t onset) {
    constexpr std::int64_t kTicksToHold = 3;
    const Inquiry& inquiry = course.inquiry;
    const Reconcile& correction = course.correction;
    const Tick first = course.steps[onset].tick;
    const auto applied =
        inquiry.read<IntentApplied>(inquiry.server, TickRange{first, first + kTicksToHold});
    const double slack = inquiry.positionSlack(correction.kind);
    for (std::int64_t shift = -kFewIntents;
         shift <= kFewIntents && course.positionError(onset) > 2 * slack; ++shift) {
        std::int64_t held = 0;
        for (Tick tick = first; shift != 0 && tick < first + kTicksToHold; ++tick) {
            const IntentApplied* last = lastOf(applied, [&](const IntentApplied& each) {
                return each.tick == tick && usesNumber(each);
            });
            const PredictedState* prediction =
                last != nullptr ? course.predictionFor(*last->sequence + shift) : nullptr;
            const auto predicted = prediction != nullptr
                                       ? inquiry.match.rows().position(*inquiry.match.rows().find(
                                             *prediction, correction.entity))
                                       : std::nullopt;
            const auto actual = inquiry.worlds.position(correction.entity, tick);
            const bool moves = tick == first || inquiry.worlds.longestStep(
                                                    correction.entity, {tick, tick}) > 2 * slack;
            held +=
                predicted && actual && moves && distance(*predicted, *actual) <= slack / 2 ? 1 : 0;
        }
        if (held == kTicksToHold) {
            return shift;
        }
    }
    return 0;
}

/// The server's own records disagree: its snapshot names another intent than its state includes.
void checkAcksSent(const Inquiry& inquiry, const Selection<Snapshot>& sent,
                   const Selection<Reconcile>& reconciles, Ledger& ledger) {
    const auto applied = inquiry.read<IntentApplied>(inquiry.server, inquiry.around(2s, 1s));
    const IntentApplied* newest = nullptr;
    auto next = applied.begin();
    for (const Snapshot& snapshot : sent) {
        for (; next != applied.end() && next->tick <= snapshot.tick; ++next) {
            newest = usesNumber(*next) ? &*next : newest;
        }
        if (newest == nullptr || !snapshot.lastIntent || snapshot.lastIntent == newest->sequence ||
            newest->source != IntentSource::Own || newest->epoch != snapshot.epoch ||
            newest->tick > snapshot.tick || snapshot.part != 0 ||
            !inquiry.judgesOnServer(snapshot.time) ||
            !inquiry.serverRecorded(RecordKind::IntentApplied, {newest->tick, snapshot.tick})) {
            continue;
        }
        // An intent that the server drops may be acked without ever running.
        const bool runsLater = std::any_of(next, applied.end(), [&](const IntentApplied& each) {
            return each.epoch == snapshot.epoch && each.sequence == snapshot.lastIntent &&
                   usesNumber(each);
        });
        const Reconcile* seen = firstOf(reconciles, [&](const Reconcile& each) {
            return each.tick == snapshot.tick && each.epoch == snapshot.epoch;
        });
        const MatchTime time = inquiry.onServer(snapshot.time);
        const bool harmless =
            seen != nullptr ? seen->decision == Decision::Matched
                            : inquiry.recorded(inquiry.own, RecordKind::Reconcile, {time, time});
        if (harmless || (snapshot.lastIntent > newest->sequence && !runsLater)) {
            continue;
        }
        ledger.add(
            inquiry,
            {.cause = Cause::AckMismatch,
             .ticks = {snapshot.tick, snapshot.tick},
             .time = time,
             .entity = seen != nullptr ? seen->entity : kNoEntity,
             .size = static_cast<double>(*snapshot.lastIntent - *newest->sequence),
             .unit = "intents",
             .text = fmt::format(
                 "the snapshot acks intent {}, but its state is the one after intent {}.",
                 snapshot.lastIntent->value, newest->sequence->value),
             .evidence = {inquiry.cite(inquiry.server, *newest,
                                       fmt::format("tick {} runs intent {} last",
                                                   newest->tick.value, newest->sequence->value)),
                          inquiry.cite(inquiry.server, snapshot,
                                       fmt::format("the snapshot of tick {} acks intent {}",
                                                   snapshot.tick.value,
                                                   snapshot.lastIntent->value))},
             .intent = IntentRef{inquiry.client, snapshot.epoch, *newest->sequence}});
    }
}

} // namespace

void findAckMismatches(const Inquiry& inquiry, Ledger& ledger) {
    const auto sent = inquiry.read<Snapshot>(inquiry.server, inquiry.around(1s));
    const auto reconciles = inquiry.read<Reconcile>(inquiry.own, inquiry.around({}, 2s));
    checkAcksSent(inquiry, sent, reconciles, ledger);
    const auto predictions = inquiry.read<PredictedState>(inquiry.own, inquiry.around(1s));

    for (const Reconcile& each : reconciles) {
        if (!each.ackedIntent || !rebases(each) || !inquiry.judgesOnClient(each.time)) {
            continue;
        }
        const Snapshot* snapshot = firstOf(sent, [&](const Snapshot& one) {
            return one.tick == each.tick && one.epoch == each.epoch;
        });
        const IntentSeq acked = snapshot != nullptr
                                    ? snapshot->lastIntent.value_or(*each.ackedIntent)
                                    : *each.ackedIntent;
        const IntentSeq compared = each.comparedIntent.value_or(*each.ackedIntent);
        const bool wrongCompare = each.isCorrection() && compared != acked;
        std::string fault = replayStartFault(each);
        if (wrongCompare) {
            fault = fmt::format(
                "the server acked intent {}, but the client compared its prediction for {}.",
                acked.value, compared.value);
        } else if (const auto leftOut = leftOutOfReplay(each, predictions);
                   leftOut && fault.empty()) {
            fault = shortReplayText(*leftOut);
        }
        // A replay's range counts only where it did harm: it moved the player beyond the error, or
        // a correction follows.
        const bool jolts = each.visibleJump > each.magnitude + 2 * inquiry.positionSlack(each.kind);
        if (!fault.empty()) {
            ledger.add(inquiry, {.cause = Cause::AckMismatch,
                                 .certainty = wrongCompare ? Certainty::Firm
                                              : jolts      ? Certainty::Likely
                                                           : Certainty::Hint,
                                 .ticks = {each.tick, each.tick},
                                 .time = inquiry.onClient(each.time),
                                 .entity = each.entity,
                                 .size = each.magnitude,
                                 .unit = positionUnitOf(inquiry.match.description()),
                                 .text = fault,
                                 .evidence = {inquiry.cite(inquiry.own, each, fault)},
                                 .intent = IntentRef{inquiry.client, each.epoch, acked}});
        }
    }
}

std::optional<Occurrence> asAckMismatch(const Course& course, std::size_t onset) {
    const Inquiry& inquiry = course.inquiry;
    if (course.startsAtBasis()) {
        std::string fault =
            course.steps[onset - 1].prediction == nullptr ? replayStartFault(*course.basis) : "";
        fault = fault.empty() ? replayEndFault(course, onset) : fault;
        if (!fault.empty()) {
            return Occurrence{.cause = Cause::AckMismatch,
                              .ticks = {course.basis->tick, course.correction.tick},
                              .text = "In the replay before it, " + fault,
                              .evidence = {inquiry.cite(inquiry.own, *course.basis, fault)}};
        }
    }
    const std::int64_t shift = course.knowsReplays() ? shiftOf(course, onset) : 0;
    if (shift == 0) {
        return std::nullopt;
    }
    const Step& step = course.steps[onset];
    const std::string fault =
        fmt::format("state after intent {} is the one that the client predicted for {}",
                    step.intent->value, step.intent->value + shift);
    return Occurrence{
        .cause = Cause::AckMismatch,
        .ticks = {step.tick, course.correction.tick},
        .text = fmt::format("The server's {}: the two are whole steps of motion apart.", fault),
        .evidence = {
            inquiry.cite(inquiry.server, *inquiry.worlds.at(step.tick).state, "the " + fault)}};
}

} // namespace syncscope::recorder::causes
