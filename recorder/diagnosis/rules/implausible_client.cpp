// implausible-client: what the server flagged, forged states, false view times, and
// inputs that claim more time than has passed.

#include "diagnosis/rules/pace_occurrence.hpp"

namespace syncscope::recorder::diagnosis {
namespace {

Occurrence implausible(const Facts& facts, const Intent& intent, Tick tick, const Sentence& text) {
    return {.cause = Cause::ImplausibleClient,
            .ticks = {tick, tick},
            .time = facts.onServer(intent.time),
            .text = text + ".",
            .evidence = {facts.cite(facts.server, intent, text)},
            .intent = IntentRef{facts.client, intent.epoch, intent.sequence}};
}

void checkViewTimes(const Facts& facts, const Selection<Intent>& arrived, Occurrences& found) {
    std::vector<const Intent*> dated;
    for (const Intent& each : arrived) {
        if (each.viewTick) {
            dated.push_back(&each);
        }
    }
    std::ranges::sort(dated, {},
                      [](const Intent* each) { return std::pair(each->epoch, each->sequence); });
    for (std::size_t index = 1; index + 1 < dated.size(); ++index) {
        const Intent& before = *dated[index - 1];
        const Intent& intent = *dated[index];
        const Intent& after = *dated[index + 1];
        if (before.epoch != after.epoch || !facts.judgesOnServer(intent.time)) {
            continue;
        }
        const MatchTime time = facts.onServer(intent.time);
        // An action may wait for an input of its own, and keeps the view time of its input.
        const Micros dip =
            facts.spanOf(std::min(*before.viewTick, *after.viewTick) - *intent.viewTick);
        const Micros ahead = facts.spanOf(*intent.viewTick - facts.match.tickAt(time));
        if (dip > kViewDip && after.sequence - before.sequence <= 8 &&
            *after.viewTick >= *before.viewTick && *intent.viewTick > 0) {
            found.push_back(implausible(facts, intent, facts.tickAt(time) + 1,
                                        say("input {} claims a view time {} older than those "
                                            "of the inputs before and after it",
                                            intent.sequence.value, dip)));
        } else if (ahead > kViewFromFuture &&
                   facts.spanOf(*intent.viewTick - *before.viewTick) > kViewFromFuture &&
                   facts.spanOf(*intent.viewTick - *before.viewTick) >
                       intent.time - before.time + kViewFromFuture) {
            found.push_back(
                implausible(facts, intent, facts.tickAt(time) + 1,
                            say("input {} claims to have seen {} into the server's future",
                                intent.sequence.value, ahead)));
        }
    }
}

/// Whether anything that the client cannot have known of happened before a claim's tick.
bool disturbed(const Facts& facts, const Intent& intent, Tick tick) {
    // An input may be resent, so only an ack from well before it arrived says what it knew.
    const MatchTime time = facts.onServer(intent.time);
    const auto acks = facts.read<Ack>(facts.server, TimeRange{time - 2s, time - 250ms});
    const Ack* ack = lastOf(acks, [&](const Ack& each) {
        return each.direction == Direction::Up && each.epoch == intent.epoch && each.ackedSnapshot;
    });
    const TickRange unknown{std::max(tick - facts.ticksIn(kHorizon),
                                     ack != nullptr ? *ack->ackedSnapshot : Tick{-kMaxMagnitude}),
                            tick};
    return !facts.serverRecorded(RecordKind::IntentApplied, unknown) ||
           !facts.serverRecorded(RecordKind::Influence, unknown) ||
           std::ranges::any_of(facts.read<IntentApplied>(facts.server, unknown),
                               [](const IntentApplied& each) {
                                   return (each.source != IntentSource::Own &&
                                           each.source != IntentSource::None) ||
                                          each.verdict == Verdict::Refused;
                               }) ||
           !facts.influencesOn(intent.claimedEntity, unknown).empty();
}

/// Whether the client's own records show that it predicted what it claims; nothing without them.
std::optional<bool> wasPredicted(const Facts& facts, const Intent& intent, Position claimed,
                                 double slack) {
    const MatchTime time = facts.onServer(intent.time);
    std::optional<bool> found;
    std::optional<MatchTime> first;
    for (const PredictedState& each :
         facts.read<PredictedState>(facts.own, TimeRange{time - 2s, time + 1s})) {
        const auto row = each.epoch == intent.epoch && each.intent == intent.sequence
                             ? facts.match.rows().find(each, intent.claimedEntity)
                             : std::nullopt;
        if (const auto predicted = row ? facts.match.rows().position(*row) : std::nullopt) {
            first = first || each.replay ? first : facts.onClient(each.time);
            found = found == true || distance(*predicted, claimed) <= slack;
        }
    }
    return found == true || (first && facts.recorded(facts.own, RecordKind::PredictedState,
                                                     {*first, std::max(*first, time)}))
               ? found
               : std::nullopt;
}

void checkClaimedPosition(const Facts& facts, const Intent& intent, Tick tick, Occurrences& found) {
    constexpr double kStepsOff = 6;
    const auto claimed = facts.match.rows().position(intent.claimedKind, intent.claimed);
    const EntityView* row = facts.states.find(intent.claimedEntity, tick);
    // A claim is relative to its own parent, which the client may not have the news of.
    const auto actual =
        row != nullptr && parentOf(facts.match, *row) ==
                              parentOf(facts.match, intent.claimedKind, intent.claimed)
            ? facts.match.rows().position(*row)
            : std::nullopt;
    const double slack = facts.positionSlack(intent.claimedKind);
    const double off = claimed && actual ? distance(*claimed, *actual) : 0;
    if (off <= 2 * slack) {
        return;
    }
    const auto predicted = wasPredicted(facts, intent, *claimed, 2 * slack);
    if (predicted == true ||
        (!predicted && off <= 2 * slack + kStepsOff * facts.states.longestStep(
                                                          intent.claimedEntity,
                                                          {tick - facts.ticksIn(1s), tick}))) {
        return;
    }
    Occurrence told =
        implausible(facts, intent, tick,
                    say("input {} claims a position {} from the server's, {}",
                        intent.sequence.value, Length{off},
                        predicted ? "and the client itself had predicted no such thing"
                                  : "with nothing to account for it"));
    told.certainty =
        predicted || !disturbed(facts, intent, tick) ? Certainty::Likely : Certainty::Hint;
    told.entity = intent.claimedEntity;
    told.size = off;
    told.unit = facts.lengthUnit();
    found.push_back(std::move(told));
}

void checkClaimedHealth(const Facts& facts, const Intent& intent, Tick tick, Occurrences& found) {
    const RowReader& rows = facts.match.rows();
    const auto slot = facts.match.description().kinds[intent.claimedKind].findSlot(Role::Health);
    // A client that predicts its health may foresee a heal.
    if (!slot || intent.claimed[*slot].isAbsent() ||
        rows.slotsOfKind(intent.claimedKind)[*slot].field.predicted) {
        return;
    }
    const double claimed = *rows.number(intent.claimedKind, intent.claimed, Role::Health);
    const double step = rows.slotsOfKind(intent.claimedKind)[*slot].field.step;
    Tick then = tick;
    for (; then > tick - facts.ticksIn(kHorizon); then = then - 1) {
        const EntityView* entity = facts.states.find(intent.claimedEntity, then);
        if (entity == nullptr) {
            break;
        }
        if (claimed <= 0 ||
            rows.number(entity->row->kind, entity->values, Role::Health).value_or(claimed) + step >=
                claimed) {
            return;
        }
    }
    if (tick - then >= facts.ticksIn(2s)) {
        Occurrence told = implausible(
            facts, intent, tick,
            say("input {} claims a health of {}, more than the server has lately given it",
                intent.sequence.value, Amount{claimed}));
        told.certainty = Certainty::Likely;
        told.entity = intent.claimedEntity;
        found.push_back(std::move(told));
    }
}

/// The server took a claimed position as it came, and the client had that input somewhere else.
std::optional<Occurrence> asForgedPosition(const ErrorTrace& trace) {
    const Facts& facts = trace.facts;
    const Comparison& wrong = trace.correction;
    const Step& last = trace.steps.back();
    if (!trace.onset.traced || last.prediction == nullptr || last.prediction->replay ||
        wrong.magnitude <= 4 * facts.positionSlack(wrong.kind) || facts.model.inputs.addressed()) {
        return std::nullopt;
    }
    const MatchTime time = facts.match.timeOfTick(wrong.tick);
    const auto input =
        facts.last<Intent>(facts.server, TimeRange{time - 2s, time + 1s}, [&](const Intent& each) {
            return each.epoch == wrong.epoch && each.sequence == last.intent;
        });
    const auto claimed =
        input && input->claimedEntity == wrong.entity && input->claimedKind == wrong.kind
            ? trace.positionIn(input->claimed)
            : std::nullopt;
    if (!claimed || !(distance(*claimed, trace.placeIn(last.server->values)) <=
                      facts.positionSlack(wrong.kind))) {
        return std::nullopt;
    }
    Occurrence told = implausible(
        facts, *input, wrong.tick,
        say("Input {} claims a position {} from the client's own, and the server took it",
            input->sequence.value, Length{wrong.magnitude}));
    told.certainty = Certainty::Likely;
    return told;
}

void checkPace(const Facts& facts, Occurrences& found) {
    const std::optional<WrongPace>& pace = facts.once<TimeClaims>().wrong;
    if (pace && pace->reading == WrongPace::Reading::Cheat) {
        Occurrence& told = found.emplace_back(paceOccurrence(*pace, Cause::ImplausibleClient));
        told.text = say("{}, {:.0f}% more than can have passed.", pace->evidence.text, told.size);
    }
}

void findImplausibleClaims(const Facts& facts, Occurrences& found) {
    checkPace(facts, found);
    const auto arrived = facts.read<Intent>(facts.server, facts.around(1s, 500ms));
    checkViewTimes(facts, arrived, found);

    std::unordered_map<IntentSeq, const Intent*> claims;
    for (const Intent& each : arrived) {
        if (!each.claimed.empty()) {
            claims[each.sequence] = &each;
        }
    }
    const auto applied = facts.read<IntentApplied>(facts.server, facts.around({}, 100ms));
    for (std::size_t index = 0; index < applied.size(); ++index) {
        const IntentApplied& each = applied[index];
        if (!facts.judgesOnServer(each.time)) {
            continue;
        }
        if (each.verdict == Verdict::Flagged) {
            const Sentence text =
                say("the server flagged input {}{}", each.sequence.value_or(IntentSeq()).value,
                    each.reason.empty() ? "" : say(" ({})", each.reason));
            found.push_back(
                {.cause = Cause::ImplausibleClient,
                 .ticks = {each.tick, each.tick},
                 .time = facts.onServer(each.time),
                 .text = text + ".",
                 .evidence = {facts.cite(facts.server, each, text)},
                 .intent = each.sequence
                               ? std::optional(IntentRef{facts.client, each.epoch, *each.sequence})
                               : std::nullopt});
        }
        // The server's state shows only the last input of each tick.
        const bool lastOfTick = index + 1 == applied.size() || applied[index + 1].tick != each.tick;
        const auto claim = lastOfTick && each.source == IntentSource::Own && each.sequence
                               ? claims.find(*each.sequence)
                               : claims.end();
        if (claim != claims.end() && claim->second->epoch == each.epoch) {
            checkClaimedPosition(facts, *claim->second, each.tick, found);
            checkClaimedHealth(facts, *claim->second, each.tick, found);
        }
    }
}

} // namespace

Rule implausibleClientRule() {
    using enum Cause;
    return {.cause = ImplausibleClient,
            .name = "implausible-client",
            .causeClass = CauseClass::Cheat,
            .fix = "Trust nothing that this client claims, and review the player.",
            .needs = {{SideRole::Server, RecordKind::Intent}},
            .leadsTo = {IntentBacklog, CorrectionSkipped, RulesDiverge, RewindMismatch,
                        RewindClamped, Unexplained},
            .scan = findImplausibleClaims,
            .prove = asForgedPosition};
}

} // namespace syncscope::recorder::diagnosis
