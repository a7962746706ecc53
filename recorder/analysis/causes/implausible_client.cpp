// implausible-client: what the server flagged, forged states and false view times.

#include "analysis/causes/detectors.hpp"

namespace syncscope::recorder::causes {
namespace {

/// An honest render clock may be set back, but does not go back for one intent and return.
constexpr Micros kViewDip = 100ms;
/// A client may extrapolate a little beyond the server's present.
constexpr Micros kViewFromFuture = 500ms;

Occurrence implausible(const Inquiry& inquiry, const Intent& intent, Tick tick,
                       const std::string& text) {
    return {.cause = Cause::ImplausibleClient,
            .ticks = {tick, tick},
            .time = inquiry.onServer(intent.time),
            .text = text + ".",
            .evidence = {inquiry.cite(inquiry.server, intent, text)},
            .intent = IntentRef{inquiry.client, intent.epoch, intent.sequence}};
}

void checkViewTimes(const Inquiry& inquiry, const Selection<Intent>& arrived, Ledger& ledger) {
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
        if (before.epoch != after.epoch || !inquiry.judgesOnServer(intent.time)) {
            continue;
        }
        const MatchTime time = inquiry.onServer(intent.time);
        // An action may wait for an intent of its own, and keeps the view time of its input.
        const Micros dip =
            inquiry.spanOf(std::min(*before.viewTick, *after.viewTick) - *intent.viewTick);
        const Micros ahead = inquiry.spanOf(*intent.viewTick - inquiry.match.tickAt(time));
        if (dip > kViewDip && after.sequence - before.sequence <= 8 &&
            *after.viewTick >= *before.viewTick && *intent.viewTick > 0) {
            ledger.add(inquiry,
                       implausible(inquiry, intent, inquiry.tickAt(time) + 1,
                                   fmt::format("intent {} claims a view time {} older than those "
                                               "of the intents before and after it",
                                               intent.sequence.value, spanText(dip))));
        } else if (ahead > kViewFromFuture &&
                   inquiry.spanOf(*intent.viewTick - *before.viewTick) > kViewFromFuture &&
                   inquiry.spanOf(*intent.viewTick - *before.viewTick) >
                       intent.time - before.time + kViewFromFuture) {
            ledger.add(
                inquiry,
                implausible(inquiry, intent, inquiry.tickAt(time) + 1,
                            fmt::format("intent {} claims to have seen {} into the server's future",
                                        intent.sequence.value, spanText(ahead))));
        }
    }
}

/// Whether anything that the client cannot have known of happened before a claim's tick.
bool disturbed(const Inquiry& inquiry, const Intent& intent, Tick tick) {
    // An intent may be resent, so only an ack from well before it arrived says what it knew.
    const MatchTime time = inquiry.onServer(intent.time);
    const auto acks = inquiry.read<Ack>(inquiry.server, TimeRange{time - 2s, time - 250ms});
    const Ack* ack = lastOf(acks, [&](const Ack& each) {
        return each.direction == Direction::Up && each.epoch == intent.epoch && each.ackedSnapshot;
    });
    const TickRange unknown{std::max(tick - inquiry.ticksIn(kHorizon),
                                     ack != nullptr ? *ack->ackedSnapshot : Tick{-kMaxMagnitude}),
                            tick};
    return !inquiry.serverRecorded(RecordKind::IntentApplied, unknown) ||
           !inquiry.serverRecorded(RecordKind::Influence, unknown) ||
           std::ranges::any_of(inquiry.read<IntentApplied>(inquiry.server, unknown),
                               [](const IntentApplied& each) {
                                   return (each.source != IntentSource::Own &&
                                           each.source != IntentSource::None) ||
                                          each.verdict == Verdict::Refused;
                               }) ||
           std::ranges::any_of(
               inquiry.read<Influence>(inquiry.server, unknown),
               [&](const Influence& each) { return each.entity == intent.claimedEntity; });
}

/// Whether the client's own records show that it predicted what it claims; nothing without them.
std::optional<bool> wasPredicted(const Inquiry& inquiry, const Intent& intent, Position claimed,
                                 double slack) {
    const MatchTime time = inquiry.onServer(intent.time);
    std::optional<bool> found;
    std::optional<MatchTime> first;
    for (const PredictedState& each :
         inquiry.read<PredictedState>(inquiry.own, TimeRange{time - 2s, time + 1s})) {
        const auto row = each.epoch == intent.epoch && each.intent == intent.sequence
                             ? inquiry.match.rows().find(each, intent.claimedEntity)
                             : std::nullopt;
        if (const auto predicted = row ? inquiry.match.rows().position(*row) : std::nullopt) {
            first = first || each.replay ? first : inquiry.onClient(each.time);
            found = found == true || distance(*predicted, claimed) <= slack;
        }
    }
    return found == true || (first && inquiry.recorded(inquiry.own, RecordKind::PredictedState,
                                                       {*first, std::max(*first, time)}))
               ? found
               : std::nullopt;
}

void checkClaimedPosition(const Inquiry& inquiry, const Intent& intent, Tick tick, Ledger& ledger) {
    constexpr double kStepsOff = 6;
    const auto claimed = inquiry.match.rows().position(intent.claimedKind, intent.claimed);
    const auto actual = inquiry.worlds.position(intent.claimedEntity, tick);
    const double slack = inquiry.positionSlack(intent.claimedKind);
    const double off = claimed && actual ? distance(*claimed, *actual) : 0;
    if (off <= 2 * slack) {
        return;
    }
    const auto predicted = wasPredicted(inquiry, intent, *claimed, 2 * slack);
    if (predicted == true ||
        (!predicted && off <= 2 * slack + kStepsOff * inquiry.worlds.longestStep(
                                                          intent.claimedEntity,
                                                          {tick - inquiry.ticksIn(1s), tick}))) {
        return;
    }
    Occurrence told =
        implausible(inquiry, intent, tick,
                    fmt::format("intent {} claims a position {} from the server's, {}",
                                intent.sequence.value, inquiry.length(off),
                                predicted ? "and the client itself had predicted no such thing"
                                          : "with nothing to account for it"));
    told.certainty =
        predicted || !disturbed(inquiry, intent, tick) ? Certainty::Likely : Certainty::Hint;
    told.entity = intent.claimedEntity;
    told.size = off;
    told.unit = positionUnitOf(inquiry.match.description());
    ledger.add(inquiry, std::move(told));
}

void checkClaimedHealth(const Inquiry& inquiry, const Intent& intent, Tick tick, Ledger& ledger) {
    const RowReader& rows = inquiry.match.rows();
    const auto slot = inquiry.match.description().kinds[intent.claimedKind].findSlot(Role::Health);
    // A client that predicts its health may foresee a heal.
    if (!slot || rows.slotsOfKind(intent.claimedKind)[*slot].field.predicted) {
        return;
    }
    const double claimed = *rows.number(intent.claimedKind, intent.claimed, Role::Health);
    const double step = rows.slotsOfKind(intent.claimedKind)[*slot].field.step;
    Tick then = tick;
    for (; then > tick - inquiry.ticksIn(kHorizon); then = then - 1) {
        const EntityView* entity = inquiry.worlds.find(intent.claimedEntity, then);
        if (entity == nullptr) {
            break;
        }
        if (claimed <= 0 ||
            rows.number(entity->row->kind, entity->values, Role::Health).value_or(claimed) + step >=
                claimed) {
            return;
        }
    }
    if (tick - then >= inquiry.ticksIn(2s)) {
        Occurrence told = implausible(
            inquiry, intent, tick,
            fmt::format("intent {} claims a health of {}, more than the server has lately given it",
                        intent.sequence.value, amountText(claimed)));
        told.certainty = Certainty::Likely;
        told.entity = intent.claimedEntity;
        ledger.add(inquiry, std::move(told));
    }
}

} // namespace

void findImplausibleClaims(const Inquiry& inquiry, Ledger& ledger) {
    const auto arrived = inquiry.read<Intent>(inquiry.server, inquiry.around(1s, 500ms));
    checkViewTimes(inquiry, arrived, ledger);

    std::unordered_map<IntentSeq, const Intent*> claims;
    for (const Intent& each : arrived) {
        if (!each.claimed.empty()) {
            claims[each.sequence] = &each;
        }
    }
    const auto applied = inquiry.read<IntentApplied>(inquiry.server, inquiry.around({}, 100ms));
    for (std::size_t index = 0; index < applied.size(); ++index) {
        const IntentApplied& each = applied[index];
        if (!inquiry.judgesOnServer(each.time)) {
            continue;
        }
        if (each.verdict == Verdict::Flagged) {
            const std::string text = fmt::format(
                "the server flagged intent {}{}", each.sequence.value_or(IntentSeq()).value,
                each.reason.empty() ? "" : fmt::format(" ({})", each.reason));
            ledger.add(inquiry, {.cause = Cause::ImplausibleClient,
                                 .ticks = {each.tick, each.tick},
                                 .time = inquiry.onServer(each.time),
                                 .text = text + ".",
                                 .evidence = {inquiry.cite(inquiry.server, each, text)},
                                 .intent = each.sequence
                                               ? std::optional(IntentRef{inquiry.client, each.epoch,
                                                                         *each.sequence})
                                               : std::nullopt});
        }
        // The server's state shows only the last intent of each tick.
        const bool lastOfTick = index + 1 == applied.size() || applied[index + 1].tick != each.tick;
        const auto claim = lastOfTick && each.source == IntentSource::Own && each.sequence
                               ? claims.find(*each.sequence)
                               : claims.end();
        if (claim != claims.end() && claim->second->epoch == each.epoch) {
            checkClaimedPosition(inquiry, *claim->second, each.tick, ledger);
            checkClaimedHealth(inquiry, *claim->second, each.tick, ledger);
        }
    }
}

} // namespace syncscope::recorder::causes
