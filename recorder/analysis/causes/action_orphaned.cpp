// action-orphaned: an action went on playing after the server had cancelled it.

#include "analysis/causes/detectors.hpp"

namespace syncscope::recorder::causes {
namespace {

/// A client may hold the news back until its render time gets there.
constexpr Micros kShowingDelay = 350ms;

bool isCancel(const Action& action) {
    return action.phase == ActionPhase::Refused || action.phase == ActionPhase::Interrupted;
}

struct Deadlines {
    MatchTime soonest; ///< If the first snapshot after the cancel told of it.
    std::optional<MatchTime> certain;
};

/// When the client must have stopped. The news may travel on a reliable channel, and wait there
/// behind any loss, so it is certain only after a stretch without one, or after a very long time.
std::optional<Deadlines> deadlinesOf(const Inquiry& inquiry, const Action& cancel, Tick tick) {
    constexpr std::size_t kManySnapshots = 40;
    const MatchTime time = inquiry.onServer(cancel.time);
    const Micros resend = 2 * inquiry.roundTrip() + 250ms;
    const auto sent =
        inquiry.read<Snapshot>(inquiry.server, TimeRange{time - resend, time + kHorizon / 2});
    const auto applied =
        inquiry.read<Snapshot>(inquiry.own, TimeRange{time - resend - 1s, time + kHorizon / 2});
    std::optional<Deadlines> deadlines;
    MatchTime cleanSince = time - resend;
    std::size_t heard = 0;
    for (const Snapshot& each : sent) {
        const Snapshot* got = firstOf(applied, [&](const Snapshot& one) {
            return sameSnapshot(one, each) && isApplied(one);
        });
        if (got == nullptr || each.epoch != cancel.epoch) {
            cleanSince = inquiry.onServer(each.time);
            continue;
        }
        if (each.tick < tick) {
            continue;
        }
        const MatchTime shown = inquiry.onClient(got->time) + kShowingDelay;
        deadlines = deadlines.value_or(Deadlines{shown});
        const MatchTime now = inquiry.onServer(each.time);
        if (now - cleanSince >= resend ||
            (++heard >= kManySnapshots &&
             now - time > std::max<Micros>(4s, 10 * inquiry.roundTrip()))) {
            deadlines->certain = shown;
            break;
        }
    }
    return deadlines;
}

void checkCancel(const Inquiry& inquiry, const Action& cancel, Ledger& ledger) {
    const MatchTime time = inquiry.onServer(cancel.time);
    const auto played =
        inquiry.read<Action>(inquiry.own, TimeRange{time - kHorizon, time + kHorizon});
    const auto same = [&](const Action& each) {
        return each.id == cancel.id && each.epoch == cancel.epoch;
    };
    const Action* started = firstOf(played, [&](const Action& each) {
        return same(each) && each.phase == ActionPhase::Started;
    });
    const Action* ended = firstOf(
        played, [&](const Action& each) { return same(each) && each.phase == ActionPhase::Ended; });
    const Action* stopped =
        firstOf(played, [&](const Action& each) { return same(each) && isCancel(each); });
    if (started == nullptr || stopped != nullptr ||
        (ended != nullptr && inquiry.onClient(ended->time) <= time + kShowingDelay)) {
        return;
    }
    const Tick tick = cancel.tick.value_or(inquiry.tickAt(time));
    const auto deadlines = deadlinesOf(inquiry, cancel, tick);
    const auto playsAt = [&](MatchTime moment) {
        return (ended == nullptr || inquiry.onClient(ended->time) > moment) &&
               inquiry.recorded(inquiry.own, RecordKind::Action,
                                {std::min(time, moment), moment}) &&
               inquiry.recorded(
                   inquiry.own, RecordKind::Action,
                   {std::max(inquiry.onClient(started->time), inquiry.window.first), moment});
    };
    if (!deadlines || !playsAt(deadlines->soonest)) {
        return;
    }

    const char* verdict = cancel.phase == ActionPhase::Refused ? "refused" : "interrupted";
    const std::string name =
        fmt::format("{} {}", started->name.empty() ? "action" : started->name, cancel.id.value);
    const Micros beyond = ended != nullptr ? inquiry.onClient(ended->time) - time : Micros();
    Occurrence told{
        .cause = Cause::ActionOrphaned,
        .certainty =
            deadlines->certain && playsAt(*deadlines->certain) ? Certainty::Firm : Certainty::Hint,
        .ticks = {tick, inquiry.tickAt(ended != nullptr ? time + beyond : deadlines->soonest)},
        .time = deadlines->soonest,
        .entity = cancel.entity,
        .size = toMillis(beyond),
        .unit = "ms",
        .impact = 2,
        .text = fmt::format(
            "the server {} {}, but the client {}, though later snapshots reached it.", verdict,
            name,
            ended != nullptr ? fmt::format("played it to its end {} later", spanText(beyond))
                             : "never stopped it"),
        .evidence = {inquiry.cite(inquiry.own, *started, name + " starts"),
                     inquiry.cite(inquiry.server, cancel, fmt::format("{} is {}", name, verdict))},
        .intent = started->intent
                      ? std::optional(IntentRef{inquiry.client, cancel.epoch, *started->intent})
                      : std::nullopt};
    if (ended != nullptr) {
        told.evidence.push_back(inquiry.cite(inquiry.own, *ended, name + " ends of itself"));
    }
    ledger.add(inquiry, std::move(told));
}

} // namespace

void findOrphanedActions(const Inquiry& inquiry, Ledger& ledger) {
    for (const Action& each : inquiry.read<Action>(inquiry.server, inquiry.window)) {
        if (inquiry.own && isCancel(each) && inquiry.judgesOnServer(each.time)) {
            checkCancel(inquiry, each, ledger);
        }
    }
}

} // namespace syncscope::recorder::causes
