// action-orphaned: an action went on playing after the server had cancelled it.

#include "diagnosis/rules/rule.hpp"

namespace syncscope::recorder::diagnosis {
namespace {

bool isCancel(const Action& action) {
    return action.phase == ActionPhase::Refused || action.phase == ActionPhase::Interrupted;
}

struct Deadlines {
    MatchTime soonest; ///< If the first snapshot after the cancel told of it.
    std::optional<MatchTime> certain;
};

/// When the client must have stopped. The news may travel on a reliable channel, and wait there
/// behind any loss, so it is certain only after a stretch without one, or after a very long time.
std::optional<Deadlines> deadlinesOf(const Facts& facts, const Action& cancel, Tick tick) {
    constexpr std::size_t kManySnapshots = 40;
    const MatchTime time = facts.onServer(cancel.time);
    const Micros resend = 2 * facts.roundTrip() + 250ms;
    const auto sent =
        facts.read<Snapshot>(facts.server, TimeRange{time - resend, time + kHorizon / 2});
    const auto applied =
        facts.read<Snapshot>(facts.own, TimeRange{time - resend - 1s, time + kHorizon / 2});
    std::optional<Deadlines> deadlines;
    MatchTime cleanSince = time - resend;
    std::size_t heard = 0;
    for (const Snapshot& each : sent) {
        const Snapshot* got = firstOf(applied, [&](const Snapshot& one) {
            return sameSnapshot(one, each) && isApplied(one);
        });
        if (got == nullptr || each.epoch != cancel.epoch) {
            cleanSince = facts.onServer(each.time);
            continue;
        }
        if (each.tick < tick) {
            continue;
        }
        const MatchTime shown = facts.onClient(got->time) + kShowingDelay;
        deadlines = deadlines.value_or(Deadlines{shown});
        const MatchTime now = facts.onServer(each.time);
        if (now - cleanSince >= resend ||
            (++heard >= kManySnapshots &&
             now - time > std::max<Micros>(4s, 10 * facts.roundTrip()))) {
            deadlines->certain = shown;
            break;
        }
    }
    return deadlines;
}

void checkCancel(const Facts& facts, const Action& cancel, Occurrences& found) {
    const MatchTime time = facts.onServer(cancel.time);
    const auto played = facts.read<Action>(facts.own, TimeRange{time - kHorizon, time + kHorizon});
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
        (ended != nullptr && facts.onClient(ended->time) <= time + kShowingDelay)) {
        return;
    }
    const Tick tick = cancel.tick.value_or(facts.tickAt(time));
    const auto deadlines = deadlinesOf(facts, cancel, tick);
    const auto playsAt = [&](MatchTime moment) {
        return (ended == nullptr || facts.onClient(ended->time) > moment) &&
               facts.recorded(facts.own, RecordKind::Action, {std::min(time, moment), moment}) &&
               facts.recorded(
                   facts.own, RecordKind::Action,
                   {std::max(facts.onClient(started->time), facts.window.first), moment});
    };
    if (!deadlines || !playsAt(deadlines->soonest)) {
        return;
    }

    const char* verdict = cancel.phase == ActionPhase::Refused ? "refused" : "interrupted";
    const Sentence name =
        say("{} {}", started->name.empty() ? "action" : started->name, cancel.id.value);
    const Micros beyond = ended != nullptr ? facts.onClient(ended->time) - time : Micros();
    Occurrence told{
        .cause = Cause::ActionOrphaned,
        .certainty =
            deadlines->certain && playsAt(*deadlines->certain) ? Certainty::Firm : Certainty::Hint,
        .ticks = {tick, facts.tickAt(ended != nullptr ? time + beyond : deadlines->soonest)},
        .time = deadlines->soonest,
        .entity = cancel.entity,
        .size = toMillis(beyond),
        .unit = "ms",
        .impact = 2,
        .text = say("the server {} {}, but the client {}, though later snapshots reached it.",
                    verdict, name,
                    ended != nullptr ? say("played it to its end {} later", beyond)
                                     : "never stopped it"),
        .evidence = {facts.cite(facts.own, *started, name + " starts"),
                     facts.cite(facts.server, cancel, say("{} is {}", name, verdict))},
        .intent = started->intent
                      ? std::optional(IntentRef{facts.client, cancel.epoch, *started->intent})
                      : std::nullopt};
    if (ended != nullptr) {
        told.evidence.push_back(facts.cite(facts.own, *ended, name + " ends of itself"));
    }
    found.push_back(std::move(told));
}

void findOrphanedActions(const Facts& facts, Occurrences& found) {
    for (const Action& each : facts.read<Action>(facts.server, facts.window)) {
        if (facts.own && isCancel(each) && facts.judgesOnServer(each.time)) {
            checkCancel(facts, each, found);
        }
    }
}

} // namespace

Rule actionOrphanedRule() {
    return {
        .cause = Cause::ActionOrphaned,
        .name = "action-orphaned",
        .causeClass = CauseClass::Bug,
        .fix = "Stop the action with that id when the server refuses or interrupts it.",
        .needs = {{SideRole::Client, RecordKind::Action}, {SideRole::Server, RecordKind::Action}},
        .pause = kLongPause,
        .scan = findOrphanedActions};
}

} // namespace syncscope::recorder::diagnosis
