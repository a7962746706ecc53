// bad-rejoin: something of the last connection lives on in the next. Old entities in the client's
// view are ViewWatch's to find.

#include "analysis/causes/detectors.hpp"

namespace syncscope::recorder::causes {
namespace {

/// A connection's start on one side, and what follows it there.
struct Join {
    const Inquiry& inquiry;
    std::optional<SideId> side;
    const Connection& connection;
    MatchTime time;

    [[nodiscard]] TimeRange after() const { return {time, time + 5s}; }

    template <class R>
    void report(Ledger& ledger, const R& record, Tick tick, std::string text,
                EntityId entity = kNoEntity) const {
        const Evidence evidence = inquiry.cite(side, record, text);
        ledger.add(
            inquiry,
            {.cause = Cause::BadRejoin,
             .ticks = {tick, tick},
             .time = evidence.time,
             .entity = entity,
             .impact = 5,
             .text = std::move(text) + ".",
             .evidence = {inquiry.cite(side, connection,
                                       fmt::format("epoch {} begins", connection.epoch.value)),
                          evidence}});
    }
};

void checkFirstSnapshot(const Join& join, Ledger& ledger) {
    const Inquiry& inquiry = join.inquiry;
    const auto snapshots = inquiry.read<Snapshot>(join.side, widened(join.after(), 100ms, {}));
    const auto used = [](const Snapshot& each) {
        return isApplied(each) || each.outcome == SnapshotOutcome::Sent;
    };
    const Snapshot* first = firstOf(snapshots, [&](const Snapshot& each) {
        return each.epoch == join.connection.epoch && used(each);
    });
    if (first != nullptr && !first->full && first->baseline &&
        inquiry.recorded(
            join.side, RecordKind::Snapshot,
            {join.time,
             std::max(join.time, inquiry.match.side(*join.side).clock.toMatch(first->time))})) {
        join.report(ledger, *first, first->tick,
                    fmt::format("the first snapshot that the {} on the new connection is a delta "
                                "against tick {}, with no full state before it",
                                isApplied(*first) ? "client applied" : "server sent",
                                first->baseline->value));
    }
    const Snapshot* old = firstOf(snapshots, [&](const Snapshot& each) {
        return each.order > join.connection.order && each.epoch < join.connection.epoch &&
               isApplied(each);
    });
    if (old != nullptr) {
        join.report(
            ledger, *old, old->tick,
            fmt::format("the client applied a snapshot of epoch {} after epoch {} had begun",
                        old->epoch.value, join.connection.epoch.value));
    }
}

/// The last intents that the side recorded before the connection.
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

void checkOldIntents(const Join& join, Ledger& ledger) {
    const Inquiry& inquiry = join.inquiry;
    const Epoch epoch = join.connection.epoch;
    const auto made = inquiry.read<Intent>(inquiry.own, widened(join.after(), kHorizon, {}));
    const auto reconciles =
        inquiry.read<Reconcile>(inquiry.own, widened(join.after(), kHorizon, {}));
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
               inquiry.recorded(inquiry.own, RecordKind::Intent,
                                {join.time, std::max(join.time, by)});
    };
    for (const Reconcile& each : reconciles) {
        if (each.epoch == epoch && each.replayed > 0 && each.firstReplayed &&
            isOld(*each.firstReplayed, inquiry.onClient(each.time))) {
            join.report(
                ledger, each, each.tick,
                fmt::format(
                    "the client replayed intent {}, which it had made on the connection before",
                    each.firstReplayed->value),
                each.entity);
            return;
        }
    }
    for (const IntentApplied& each :
         inquiry.read<IntentApplied>(inquiry.server, widened(join.after(), 1s, {}))) {
        if (each.epoch == epoch && each.source == IntentSource::Own && each.sequence &&
            isOld(*each.sequence, inquiry.onServer(each.time))) {
            const std::string text = fmt::format(
                "the server ran intent {}, which the client had made on the connection before",
                each.sequence->value);
            ledger.add(inquiry, {.cause = Cause::BadRejoin,
                                 .ticks = {each.tick, each.tick},
                                 .time = inquiry.onServer(each.time),
                                 .impact = 5,
                                 .text = text + ".",
                                 .evidence = {inquiry.cite(inquiry.server, each, text)}});
            return;
        }
    }
}

/// On the server alone, an old intent shows as one that arrives on both connections.
void checkResentIntents(const Join& join, Ledger& ledger) {
    const auto arrived = join.inquiry.read<Intent>(join.side, widened(join.after(), kHorizon, {}));
    const std::vector<Intent> left = intentsLeftOver(join, arrived);
    const Intent* first =
        firstOf(arrived, [&](const Intent& each) { return each.epoch == join.connection.epoch; });
    const auto twin = [&](const Intent& old) {
        const bool dated = old.tick || old.viewTick > 0;
        return dated && old.sequence == first->sequence && old.tick == first->tick &&
               old.viewTick == first->viewTick && std::ranges::equal(old.values, first->values);
    };
    if (first != nullptr && std::ranges::any_of(left, twin)) {
        join.report(ledger, *first, join.inquiry.tickAt(join.inquiry.onServer(first->time)),
                    fmt::format("intent {} of the connection before was sent again on the new one",
                                first->sequence.value));
    }
}

/// An entity that the screen kept from the connection before, though the server has it no more.
void checkOldDisplay(const Join& join, Ledger& ledger) {
    const Inquiry& inquiry = join.inquiry;
    const Match& match = inquiry.match;
    const auto ours = [&](const auto& each) { return each.epoch == join.connection.epoch; };
    const auto view = match.first<ReceivedState>(*join.side, join.after(), ours);
    const auto before = match.last<Frame>(*join.side, TimeRange{join.time - kHorizon, join.time},
                                          [&](const Frame& each) { return !ours(each); });
    const auto later =
        view && before
            ? match.first<Frame>(
                  *join.side, TimeRange{inquiry.onClient(view->time) + 1s, join.after().last + 1s},
                  ours)
            : nullptr;
    if (!later) {
        return;
    }
    for (const EntityRow& row : later->rows) {
        bool gone = match.rows().find(*before, row.id).has_value();
        for (Tick tick = view->tick - inquiry.ticksIn(200ms);
             gone && tick <= std::min(inquiry.tickAt(inquiry.onClient(later->time)),
                                      view->tick + inquiry.ticksIn(kHorizon));
             ++tick) {
            gone = inquiry.worlds.at(tick).state && inquiry.worlds.find(row.id, tick) == nullptr;
        }
        // The server must once have had it, or it is a thing of the client's own.
        if (gone && inquiry.worlds.find(row.id, inquiry.tickAt(inquiry.onClient(before->time) -
                                                               500ms)) != nullptr) {
            join.report(ledger, *later, view->tick,
                        fmt::format("the screen still shows {} from the connection before, which "
                                    "the server has no more",
                                    inquiry.entityName(row.id, row.kind)),
                        row.id);
            return;
        }
    }
}

} // namespace

void findBadRejoins(const Inquiry& inquiry, Ledger& ledger) {
    for (const Connection& each : inquiry.read<Connection>(inquiry.server, inquiry.window)) {
        if (each.change == ConnectionChange::Connected && inquiry.judgesOnServer(each.time)) {
            const Join join{inquiry, inquiry.server, each, inquiry.onServer(each.time)};
            checkFirstSnapshot(join, ledger);
            checkResentIntents(join, ledger);
        }
    }
    for (const Connection& each : inquiry.read<Connection>(inquiry.own, inquiry.window)) {
        if (each.change == ConnectionChange::Connected) {
            const Join join{inquiry, inquiry.own, each, inquiry.onClient(each.time)};
            checkFirstSnapshot(join, ledger);
            checkOldIntents(join, ledger);
            checkOldDisplay(join, ledger);
        }
    }
}

} // namespace syncscope::recorder::causes
