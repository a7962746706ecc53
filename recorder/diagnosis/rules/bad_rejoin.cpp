// bad-rejoin: something of the last connection lives on in the next. Old entities in the client's
// view are found with change-never-repaired.

#include "diagnosis/rules/rule.hpp"

namespace syncscope::recorder::diagnosis {
namespace {

/// A connection's start on one side, and what follows it there.
struct Join {
    const Facts& facts;
    std::optional<SideId> side;
    const Connection& connection;
    MatchTime time;

    [[nodiscard]] TimeRange after() const { return {time, time + 5s}; }

    template <class R>
    void report(Occurrences& found, const R& record, Tick tick, const Sentence& text,
                EntityId entity = kNoEntity) const {
        const Citation evidence = facts.cite(side, record, text);
        found.push_back({.cause = Cause::BadRejoin,
                         .ticks = {tick, tick},
                         .time = evidence.time,
                         .entity = entity,
                         .impact = 5,
                         .text = text + ".",
                         .evidence = {facts.cite(side, connection,
                                                 say("epoch {} begins", connection.epoch.value)),
                                      evidence}});
    }
};

void checkFirstSnapshot(const Join& join, Occurrences& found) {
    const Facts& facts = join.facts;
    const auto snapshots = facts.read<Snapshot>(join.side, widened(join.after(), 100ms, {}));
    const auto used = [](const Snapshot& each) {
        return isApplied(each) || each.outcome == SnapshotOutcome::Sent;
    };
    const Snapshot* first = firstOf(snapshots, [&](const Snapshot& each) {
        return each.epoch == join.connection.epoch && used(each);
    });
    if (first != nullptr && !first->full && first->baseline &&
        facts.recorded(
            join.side, RecordKind::Snapshot,
            {join.time,
             std::max(join.time, facts.match.side(*join.side).clock.toMatch(first->time))})) {
        join.report(found, *first, first->tick,
                    say("the first snapshot that the {} on the new connection is a delta "
                        "against tick {}, with no full state before it",
                        isApplied(*first) ? "client applied" : "server sent",
                        first->baseline->value));
    }
    const Snapshot* old = firstOf(snapshots, [&](const Snapshot& each) {
        return each.order > join.connection.order && each.epoch < join.connection.epoch &&
               isApplied(each);
    });
    if (old != nullptr) {
        join.report(found, *old, old->tick,
                    say("the client applied a snapshot of epoch {} after epoch {} had begun",
                        old->epoch.value, join.connection.epoch.value));
    }
}

/// The last inputs that the side recorded before the connection.
std::vector<Intent> intentsLeftOver(const Join& join, const Selection<Intent>& intents) {
    constexpr std::size_t kMostPending = 2000;
    std::vector<Intent> left;
    for (std::size_t index = intents.size(); index > 0 && left.size() < kMostPending; --index) {
        if (intents[index - 1].epoch != join.connection.epoch &&
            intents[index - 1].order < join.connection.order) {
            left.push_back(intents[index - 1]);
        }
    }
    return left;
}

void checkOldIntents(const Join& join, Occurrences& found) {
    const Facts& facts = join.facts;
    const Epoch epoch = join.connection.epoch;
    const auto made = facts.read<Intent>(facts.own, widened(join.after(), kHorizon, {}));
    const auto reconciles = facts.read<Reconcile>(facts.own, widened(join.after(), kHorizon, {}));
    const std::vector<Intent> left = intentsLeftOver(join, made);
    const Reconcile* lastAck = lastOf(reconciles, [&](const Reconcile& each) {
        return each.epoch != epoch && each.order < join.connection.order && each.ackedIntent;
    });
    // Pending when the last connection ended, and not made anew in this one.
    const auto isOld = [&](IntentSeq intent, MatchTime by) {
        return (lastAck == nullptr || intent > lastAck->ackedIntent) &&
               std::ranges::count(left, intent, &Intent::sequence) > 0 &&
               firstOf(made,
                       [&](const Intent& each) {
                           return each.epoch == epoch && each.sequence <= intent;
                       }) == nullptr &&
               facts.recorded(facts.own, RecordKind::Intent, {join.time, std::max(join.time, by)});
    };
    for (const Reconcile& each : reconciles) {
        if (each.epoch == epoch && each.replayed > 0 && each.firstReplayed &&
            isOld(*each.firstReplayed, facts.onClient(each.time))) {
            join.report(
                found, each, each.tick,
                say("the client replayed input {}, which it had made on the connection before",
                    each.firstReplayed->value),
                each.entity);
            return;
        }
    }
    for (const IntentApplied& each :
         facts.read<IntentApplied>(facts.server, widened(join.after(), 1s, {}))) {
        if (each.epoch == epoch && each.source == IntentSource::Own && each.sequence &&
            isOld(*each.sequence, facts.onServer(each.time))) {
            const Sentence text =
                say("the server ran input {}, which the client had made on the connection before",
                    each.sequence->value);
            found.push_back({.cause = Cause::BadRejoin,
                             .ticks = {each.tick, each.tick},
                             .time = facts.onServer(each.time),
                             .impact = 5,
                             .text = text + ".",
                             .evidence = {facts.cite(facts.server, each, text)}});
            return;
        }
    }
}

/// On the server alone, an old input shows as one that arrives on both connections.
void checkResentIntents(const Join& join, Occurrences& found) {
    const auto arrived = join.facts.read<Intent>(join.side, widened(join.after(), kHorizon, {}));
    const std::vector<Intent> left = intentsLeftOver(join, arrived);
    const Intent* first =
        firstOf(arrived, [&](const Intent& each) { return each.epoch == join.connection.epoch; });
    const auto twin = [&](const Intent& old) {
        const bool dated = old.tick || old.viewTick > 0;
        return dated && old.sequence == first->sequence && old.tick == first->tick &&
               old.viewTick == first->viewTick && std::ranges::equal(old.values, first->values);
    };
    if (first != nullptr && std::ranges::any_of(left, twin)) {
        join.report(found, *first, join.facts.tickAt(join.facts.onServer(first->time)),
                    say("input {} of the connection before was sent again on the new one",
                        first->sequence.value));
    }
}

/// The server passes over the new connection's inputs, as their numbers are below the old one's.
void checkIgnoredInputs(const Join& join, Occurrences& found) {
    const Facts& facts = join.facts;
    const Epoch epoch = join.connection.epoch;
    const auto old = facts.last<IntentApplied>(
        join.side, TimeRange{join.time - kHorizon, join.time},
        [&](const IntentApplied& each) { return each.epoch != epoch && usesNumber(each); });
    const auto first =
        old ? facts.first<Intent>(join.side, join.after(),
                                  [&](const Intent& each) { return each.epoch == epoch; })
            : nullptr;
    if (!first || first->sequence > old->sequence) {
        return;
    }
    const TimeRange wait{facts.onServer(first->time), facts.onServer(first->time) + kLatestByClock};
    const auto ran = facts.first<IntentApplied>(join.side, wait, [&](const IntentApplied& each) {
        return each.epoch == epoch &&
               (each.source == IntentSource::Own || each.source == IntentSource::Late);
    });
    const auto arrived = facts.read<Intent>(join.side, wait);
    // Inputs that come after their turn are passed over whatever their numbers.
    const auto isLate = [&](const Intent& input) {
        return facts.first<IntentApplied>(join.side, join.after(), [&](const IntentApplied& each) {
            return each.epoch == epoch && each.sequence == input.sequence &&
                   each.order < input.order;
        }) != nullptr;
    };
    if (!ran && arrived.size() >= kLeastSamples && !isLate(arrived[arrived.size() - 1]) &&
        facts.recorded(join.side, RecordKind::IntentApplied, wait)) {
        join.report(
            found, *first, facts.tickAt(wait.first),
            say("the new connection's inputs arrive from number {} on, and for {} or more the "
                "server runs none. On the connection before, it had got to {}",
                first->sequence.value, kLatestByClock, old->sequence->value));
    }
}

/// An entity that the screen kept from the connection before, though the server has it no more.
void checkOldDisplay(const Join& join, Occurrences& found) {
    const Facts& facts = join.facts;
    const Match& match = facts.match;
    const auto ours = [&](const auto& each) { return each.epoch == join.connection.epoch; };
    const auto view = match.first<ReceivedState>(*join.side, join.after(), ours);
    const auto before = match.last<Frame>(*join.side, TimeRange{join.time - kHorizon, join.time},
                                          [&](const Frame& each) { return !ours(each); });
    const auto later =
        view && before
            ? match.first<Frame>(*join.side,
                                 TimeRange{facts.onClient(view->time) + 1s, join.after().last + 1s},
                                 ours)
            : nullptr;
    if (!later) {
        return;
    }
    for (const EntityRow& row : later->rows) {
        bool gone = match.rows().find(*before, row.id).has_value();
        for (Tick tick = view->tick - facts.ticksIn(200ms);
             gone && tick <= std::min(facts.tickAt(facts.onClient(later->time)),
                                      view->tick + facts.ticksIn(kHorizon));
             ++tick) {
            gone = facts.states.at(tick).state && facts.states.find(row.id, tick) == nullptr;
        }
        // The server must once have had it, or it is a thing of the client's own.
        if (gone && facts.states.find(row.id, facts.tickAt(facts.onClient(before->time) - 500ms)) !=
                        nullptr) {
            join.report(found, *later, view->tick,
                        say("the screen still shows {} from the connection before, which "
                            "the server has no more",
                            EntityName{row.id, row.kind}),
                        row.id);
            return;
        }
    }
}

void findBadRejoins(const Facts& facts, Occurrences& found) {
    for (const Connection& each : facts.read<Connection>(facts.server, facts.window)) {
        if (each.change == ConnectionChange::Connected && facts.judgesOnServer(each.time)) {
            const Join join{facts, facts.server, each, facts.onServer(each.time)};
            checkFirstSnapshot(join, found);
            checkResentIntents(join, found);
            checkIgnoredInputs(join, found);
        }
    }
    for (const Connection& each : facts.read<Connection>(facts.own, facts.window)) {
        if (each.change == ConnectionChange::Connected) {
            const Join join{facts, facts.own, each, facts.onClient(each.time)};
            checkFirstSnapshot(join, found);
            checkOldIntents(join, found);
            checkOldDisplay(join, found);
        }
    }
}

} // namespace

Rule badRejoinRule() {
    using enum Cause;
    return {.cause = BadRejoin,
            .name = "bad-rejoin",
            .causeClass = CauseClass::Bug,
            .fix = "On a new connection clear baselines, entities and pending inputs, and start "
                   "from a full state.",
            .needs = {{SideRole::Client, RecordKind::Connection}},
            .leadsTo = {StaleUpdateApplied, ChangeNeverRepaired, BaselineMismatch,
                        ImplausibleClient, AckMismatch, CorrectionSkipped, StateNotRestored,
                        RulesDiverge, TeleportBlended, DisplayOffPath, RewindMismatch, Unexplained},
            .scan = findBadRejoins};
}

} // namespace syncscope::recorder::diagnosis
