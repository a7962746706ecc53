// action-orphaned: an action went on playing that the server had cancelled, or never took up.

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
std::optional<Deadlines> deadlinesOf(const Facts& facts, Epoch epoch, MatchTime time, Tick tick) {
    constexpr std::size_t kManySnapshots = 40;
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
        if (got == nullptr || each.epoch != epoch) {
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

/// What the client's records say of one action.
struct Playback {
    const Action* started = nullptr;
    const Action* ended = nullptr;
    const Action* stopped = nullptr;
    const Action* confirmed = nullptr;

    Playback(const Selection<Action>& played, const Action& action) {
        for (const Action& each : played) {
            const Action*& phase = each.phase == ActionPhase::Started ? started
                                   : each.phase == ActionPhase::Ended ? ended
                                   : isCancel(each)                   ? stopped
                                                                      : confirmed;
            if (phase == nullptr && each.id == action.id && each.epoch == action.epoch) {
                phase = &each;
            }
        }
    }

    /// Whether it is known to play at `moment`, with all recorded since the server's `decision`.
    [[nodiscard]] bool playsAt(const Facts& facts, MatchTime decision, MatchTime moment) const {
        return (ended == nullptr || facts.onClient(ended->time) > moment) &&
               facts.recorded(facts.own, RecordKind::Action,
                              {std::min(decision, moment), moment}) &&
               facts.recorded(
                   facts.own, RecordKind::Action,
                   {std::max(facts.onClient(started->time), facts.window.first), moment});
    }

    [[nodiscard]] Sentence name() const {
        return say("{} {}", started->name.empty() ? "action" : started->name, started->id.value);
    }

    [[nodiscard]] std::optional<IntentRef> intent(ClientId client) const {
        return started->intent ? std::optional(IntentRef{client, started->epoch, *started->intent})
                               : std::nullopt;
    }
};

void checkCancel(const Facts& facts, const Action& cancel, Occurrences& found) {
    const MatchTime time = facts.onServer(cancel.time);
    const auto played = facts.read<Action>(facts.own, TimeRange{time - kHorizon, time + kHorizon});
    const Playback playback(played, cancel);
    const Action* started = playback.started;
    const Action* ended = playback.ended;
    if (started == nullptr || playback.stopped != nullptr ||
        (ended != nullptr && facts.onClient(ended->time) <= time + kShowingDelay)) {
        return;
    }
    const Tick tick = cancel.tick.value_or(facts.tickAt(time));
    const auto deadlines = deadlinesOf(facts, cancel.epoch, time, tick);
    const auto playsAt = [&](MatchTime moment) { return playback.playsAt(facts, time, moment); };
    if (!deadlines || !playsAt(deadlines->soonest)) {
        return;
    }

    const char* verdict = cancel.phase == ActionPhase::Refused ? "refused" : "interrupted";
    const Sentence name = playback.name();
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
        .intent = playback.intent(facts.client)};
    if (ended != nullptr) {
        told.evidence.push_back(facts.cite(facts.own, *ended, name + " ends of itself"));
    }
    found.push_back(std::move(told));
}

/// How the server answers the actions of one name. It may never hear of some, such as an emote, and
/// may record only some outcomes of others, such as hits.
struct Answers {
    Tally answered;
    std::map<ClientId, Tally> sinceSilence; ///< From each client's first unanswered one on.
    bool statesAnyOutcome = false;          ///< It has recorded a start or a refusal.
    bool ends = false;                      ///< The clients record when they end.

    /// The share that is answered where this client's trouble plays no part.
    [[nodiscard]] Tally usual(ClientId client) const {
        const Tally& own = sinceSilence.at(client);
        return {answered.yes - own.yes, answered.all - own.all};
    }
};
using AnswersByName = std::map<std::string, Answers>;

/// The step that ran the action's input. Where it names none, all inputs of the span must have run,
/// and it is the first since the action's start. An action that is lost with its input is the
/// link's doing.
Held<IntentApplied> stepThatRan(const Facts& facts, const Action& started, TimeRange span) {
    const auto ran = [&](const IntentApplied& each) {
        return each.epoch == started.epoch && each.source == IntentSource::Own &&
               each.verdict != Verdict::Refused;
    };
    if (started.intent) {
        return facts.first<IntentApplied>(facts.server, span, [&](const IntentApplied& each) {
            return ran(each) && each.sequence == started.intent;
        });
    }
    const MatchTime start = facts.onClient(started.time);
    const auto steps = facts.read<IntentApplied>(facts.server, span);
    const auto skips = [&](const IntentApplied& one, const IntentApplied& next) {
        return facts.model.inputs.consecutive() && one.sequence && next.sequence &&
               *next.sequence - *one.sequence > 1;
    };
    if (steps.empty() || facts.onServer(steps[0].time) > start ||
        !std::ranges::all_of(steps, ran) ||
        std::adjacent_find(steps.begin(), steps.end(), skips) != steps.end()) {
        return nullptr;
    }
    return facts.first<IntentApplied>(facts.server, TimeRange{start, span.last});
}

Occurrence unanswered(const Facts& facts, const Playback& playback, const IntentApplied& step,
                      const Answers& answers) {
    const Action& started = *playback.started;
    const MatchTime start = facts.onClient(started.time);
    const MatchTime ran = facts.onServer(step.time);
    const Micros length =
        playback.ended != nullptr ? playback.ended->time - started.time : Micros();
    const auto deadlines = deadlinesOf(facts, started.epoch, ran, step.tick);
    const Tally usual = answers.usual(facts.client);
    Occurrence told{
        .cause = Cause::ActionOrphaned,
        .ticks = {std::min(step.tick, facts.tickAt(start)), facts.tickAt(start + length)},
        .time = start,
        .entity = started.entity,
        .size = toMillis(length),
        .unit = "ms",
        .impact = 2,
        .text = say("the client {} {}, but the server neither confirmed nor refused it, though it "
                    "ran {}. It answered {} of {} other such actions.",
                    playback.ended != nullptr ? "played out" : "started", playback.name(),
                    started.intent ? say("its input {}", started.intent->value)
                                   : "the inputs of that time",
                    usual.yes, usual.all),
        .evidence = {facts.cite(facts.own, started, playback.name() + " starts"),
                     facts.cite(facts.server, step, say("tick {} runs an input", step.tick.value))},
        .intent = playback.intent(facts.client),
        .advice = "Answer every action, also one that the server passes over, and stop an action "
                  "whose input is acked without an answer."};
    if (!answers.ends || !deadlines || !deadlines->certain ||
        !playback.playsAt(facts, ran, *deadlines->certain)) {
        told.doubt = "It may have been mispredicted, and over before the client could know. The "
                     "server's record of a refusal would settle it.";
    } else if (!started.intent) {
        told.doubt = "It may have been lost on the way. Its input's number in the action's record "
                     "would settle it.";
    } else if (!usual.atLeast(kAlwaysAnswered) ||
               usual.all < (answers.statesAnyOutcome ? kLeastSamples : kManyAnswers)) {
        told.doubt = "The server may record only some outcomes. A record of each action that it "
                     "takes up would settle it.";
    }
    told.certainty = told.doubt.empty() ? Certainty::Clear : Certainty::Likely;
    return told;
}

/// What the client plays out, the server ends up knowing of.
void checkAnswers(const Facts& facts, Occurrences& found) {
    const auto played = facts.read<Action>(facts.own, facts.around({}, kLongestAnswer));
    if (played.empty()) {
        return;
    }
    const auto decided = facts.read<Action>(facts.server, facts.around(kHorizon, kLongestAnswer));
    for (const Action& started : played) {
        if (started.phase != ActionPhase::Started || !facts.judgesOnClient(started.time)) {
            continue;
        }
        const Playback playback(played, started);
        const MatchTime start = facts.onClient(started.time);
        Answers& answers = facts.matchMemory<AnswersByName>()[std::string(started.name)];
        answers.ends = answers.ends || playback.ended != nullptr;
        // The server may give the action an id of its own.
        const Action* answer = firstOf(decided, [&](const Action& each) {
            return each.epoch == started.epoch &&
                   (each.id == started.id || (each.intent && each.intent == started.intent));
        });
        // It may also wait for the end of one that is charged up.
        const MatchTime end = playback.ended != nullptr ? facts.onClient(playback.ended->time)
                                                        : start + kLongestAnswer;
        const TimeRange span{start - kShowingDelay,
                             std::min(end + kRepairTime, start + kLongestAnswer)};
        const bool silent = answer == nullptr && playback.stopped == nullptr &&
                            playback.confirmed == nullptr &&
                            facts.recorded(facts.server, RecordKind::Action, span) &&
                            !facts.first<Connection>(facts.server, span);
        const Held<IntentApplied> step = silent ? stepThatRan(facts, started, span) : nullptr;
        if (answer != nullptr) {
            answers.statesAnyOutcome = answers.statesAnyOutcome ||
                                       answer->phase == ActionPhase::Started ||
                                       answer->phase == ActionPhase::Refused;
        } else if (step) {
            answers.sinceSilence.try_emplace(facts.client);
        } else {
            continue;
        }
        answers.answered.add(answer != nullptr);
        if (const auto own = answers.sinceSilence.find(facts.client);
            own != answers.sinceSilence.end()) {
            own->second.add(answer != nullptr);
        }
        if (step && answers.usual(facts.client).mostly()) {
            found.push_back(unanswered(facts, playback, *step, answers));
        }
    }
}

void findOrphanedActions(const Facts& facts, Occurrences& found) {
    if (!facts.own || !facts.server) {
        return;
    }
    for (const Action& each : facts.read<Action>(facts.server, facts.window)) {
        if (isCancel(each) && facts.judgesOnServer(each.time)) {
            checkCancel(facts, each, found);
        }
    }
    checkAnswers(facts, found);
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
