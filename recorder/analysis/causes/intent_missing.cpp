// intent-late and intent-lost: the server had to do without an intent.

#include "analysis/causes/course.hpp"

namespace syncscope::recorder::causes {
namespace {

/// When an intent first reached the server, by any record that tells.
std::optional<Evidence> arrivalOf(const Inquiry& inquiry, Epoch epoch, IntentSeq intent,
                                  TimeRange range) {
    const Match& match = inquiry.match;
    const auto ours = [&](const auto& each) {
        return each.client == inquiry.client && each.epoch == epoch;
    };
    const std::string text = fmt::format("intent {} arrives", intent.value);
    if (match.side(*inquiry.server).info.supplies.has(RecordKind::Intent)) {
        const auto found = match.first<Intent>(*inquiry.server, range, [&](const Intent& each) {
            return ours(each) && each.sequence == intent;
        });
        if (found) {
            return inquiry.cite(inquiry.server, *found, text);
        }
    }
    const auto ran =
        match.first<IntentApplied>(*inquiry.server, range, [&](const IntentApplied& each) {
            return ours(each) && each.sequence == intent &&
                   (each.source == IntentSource::Late || each.source == IntentSource::Own);
        });
    if (ran) {
        Evidence evidence = inquiry.cite(inquiry.server, *ran, text);
        evidence.time = inquiry.onServer(ran->arrival.value_or(ran->time));
        return evidence;
    }
    const auto packet = match.first<Packet>(*inquiry.server, range, [&](const Packet& each) {
        return ours(each) && each.direction == Direction::Up && each.firstIntent &&
               *each.firstIntent <= intent && intent < *each.firstIntent + each.intentCount;
    });
    return packet ? std::optional(inquiry.cite(inquiry.server, *packet, text)) : std::nullopt;
}

/// Whether the client's records show that it made the intents on either side, but not this one.
bool wasNeverMade(const Inquiry& inquiry, Epoch epoch, IntentSeq intent, MatchTime due) {
    const auto made = inquiry.read<Intent>(inquiry.own, TimeRange{due - 5s, due + 5s});
    const Intent* before = lastOf(
        made, [&](const Intent& each) { return each.epoch == epoch && each.sequence <= intent; });
    const Intent* after = firstOf(
        made, [&](const Intent& each) { return each.epoch == epoch && each.sequence > intent; });
    return before != nullptr && after != nullptr && before->sequence != intent &&
           inquiry.recorded(inquiry.own, RecordKind::Intent,
                            {inquiry.onClient(before->time), inquiry.onClient(after->time)});
}

/// What the server did instead, such as "repeated 811".
std::string insteadText(const IntentApplied& applied) {
    if (applied.source == IntentSource::Repeated) {
        return applied.repeated ? fmt::format("repeated {}", applied.repeated->value)
                                : "repeated the one before";
    }
    if (applied.source == IntentSource::Late) {
        return fmt::format("judged its action only in tick {}", applied.tick.value);
    }
    if (applied.source == IntentSource::Own) {
        return fmt::format("went on to {}", applied.sequence.value_or(IntentSeq()).value);
    }
    return applied.source == IntentSource::Idle ? "ran an idle one" : "ran none";
}

/// Why `intent` did not run when `applied` did.
Occurrence missing(const Inquiry& inquiry, const IntentApplied& applied, IntentSeq intent) {
    const MatchTime due = inquiry.onServer(applied.time);
    Occurrence told{.cause = Cause::IntentLost,
                    .ticks = {applied.tick, applied.tick},
                    .time = due,
                    .evidence = {inquiry.cite(inquiry.server, applied,
                                              fmt::format("tick {} {} for want of intent {}",
                                                          applied.tick.value, insteadText(applied),
                                                          intent.value))},
                    .intent = IntentRef{inquiry.client, applied.epoch, intent}};
    auto arrival = arrivalOf(inquiry, applied.epoch, intent, {due - 1s, due + 1s});
    if (!arrival) {
        arrival = arrivalOf(inquiry, applied.epoch, intent, {due + 1s, due + kHorizon / 2});
    }
    std::string fate = "never arrived";
    if (arrival && applied.source == IntentSource::Late) {
        told.cause = Cause::IntentLate;
        fate = "arrived after its turn";
    } else if (arrival && arrival->time >= due) {
        told.cause = Cause::IntentLate;
        fate = fmt::format("arrived {} late", spanText(arrival->time - due));
    } else if (arrival) {
        told.cause = Cause::Stall;
        fate = fmt::format("had waited {} and was dropped from the queue",
                           spanText(due - arrival->time));
    } else if (wasNeverMade(inquiry, applied.epoch, intent, due)) {
        told.cause = Cause::Stall;
        fate = "was never made, as the client had fallen behind";
    } else {
        // What comes later than this is as good as lost, and the recording may end sooner.
        const TimeRange after{
            due, std::max(due, std::min(due + 2s,
                                        inquiry.match.side(*inquiry.server).coverage.back().last))};
        if (!inquiry.recorded(inquiry.server, RecordKind::Intent, after)) {
            told.cause = Cause::NotEnoughEvidence;
            fate = "was late or lost (the server's intent records would tell which)";
        }
    }
    if (arrival) {
        told.evidence.push_back(std::move(*arrival));
    }
    told.text =
        fmt::format("Intent {} {}, so the server {}.", intent.value, fate, insteadText(applied));
    return told;
}

/// Whether the connection ends with nothing more from the client. A program that quit or was killed
/// leaves stand-ins too, and they are not the network's doing.
bool hasLeft(const Inquiry& inquiry, const IntentApplied& standIn) {
    const MatchTime time = inquiry.onServer(standIn.time);
    const TimeRange after{time, time + 3 * kHorizon};
    const auto ours = [&](const auto& each) {
        return each.client == inquiry.client && each.epoch == standIn.epoch;
    };
    if (inquiry.match.first<IntentApplied>(*inquiry.server, after, [&](const IntentApplied& each) {
            return ours(each) && each.order > standIn.order &&
                   (each.source == IntentSource::Own || each.source == IntentSource::Late);
        })) {
        return false;
    }
    return firstOf(inquiry.read<Connection>(inquiry.server, after), [&](const Connection& each) {
               return each.change == ConnectionChange::Disconnected || each.epoch != standIn.epoch;
           }) != nullptr;
}

/// The intent that a record stands in for. One that uses up no number holds the next one's place.
std::optional<IntentSeq> awaited(const IntentApplied& applied, std::optional<IntentSeq> newest) {
    if (applied.sequence) {
        return applied.sequence;
    }
    return newest ? std::optional(*newest + 1) : std::nullopt;
}

} // namespace

void suspectMissingIntents(const Course& course, std::size_t step, std::vector<Suspect>& suspects) {
    const Inquiry& inquiry = course.inquiry;
    std::optional<IntentSeq> newest = course.steps[step - 1].intent;
    const auto suspect = [&](const IntentApplied* applied, IntentSeq intent) {
        suspects.push_back(
            {.step = step,
             .ownPace = applied->source == IntentSource::Late,
             .tell = [&inquiry, applied, intent] { return missing(inquiry, *applied, intent); }});
    };
    const Tick tick = course.steps[step].tick;
    for (const IntentApplied* applied : course.steps[step].applied) {
        if (isStandIn(*applied) && awaited(*applied, newest)) {
            suspect(applied, *awaited(*applied, newest));
        } else if (applied->source == IntentSource::Own && newest &&
                   applied->sequence > *newest + 1 &&
                   inquiry.serverRecorded(RecordKind::IntentApplied,
                                          {course.steps.front().tick + 1, tick})) {
            suspect(applied, *newest + 1);
        }
        newest = usesNumber(*applied) ? applied->sequence : newest;
    }
    for (const IntentApplied* applied : course.steps[step].applied) {
        if (applied->source == IntentSource::Late && applied->sequence) {
            suspect(applied, *applied->sequence);
        }
    }
}

void suspectEmptyStep(const Course& course, std::size_t step, std::vector<Suspect>& suspects) {
    const Step& empty = course.steps[step];
    const Inquiry& inquiry = course.inquiry;
    const bool ranNone = std::ranges::all_of(empty.applied, [](const IntentApplied* each) {
        return each->source == IntentSource::None;
    });
    const bool moved =
        empty.server != nullptr && course.steps[step - 1].server != nullptr &&
        !std::ranges::equal(empty.server->values, course.steps[step - 1].server->values);
    if (!ranNone || !empty.intent ||
        (empty.applied.empty() && (!moved || !inquiry.serverRecorded(RecordKind::IntentApplied,
                                                                     {empty.tick, empty.tick})))) {
        return;
    }
    suspects.push_back(
        {.step = step, .tell = [&inquiry, &course, &empty] {
             if (!empty.applied.empty()) {
                 return missing(inquiry, *empty.applied.front(), *empty.intent + 1);
             }
             const ServerState& state = *inquiry.worlds.at(empty.tick).state;
             const IntentApplied none{.time = state.time,
                                      .epoch = course.correction.epoch,
                                      .tick = empty.tick,
                                      .source = IntentSource::None};
             Occurrence told = missing(inquiry, none, *empty.intent + 1);
             told.evidence.front() =
                 inquiry.cite(inquiry.server, state,
                              fmt::format("tick {} moves on without an intent", empty.tick.value));
             return told;
         }});
}

void findMissingIntents(const Inquiry& inquiry, Ledger& ledger) {
    if (inquiry.own && inquiry.match.side(*inquiry.own).info.supplies.has(RecordKind::Reconcile)) {
        return;
    }
    // A run of stand-ins is one occurrence, and what became of its first intent speaks for it.
    const auto applied = inquiry.read<IntentApplied>(inquiry.server, inquiry.window);
    for (std::size_t first = 0; first < applied.size(); ++first) {
        if (!isStandIn(applied[first]) || !applied[first].sequence ||
            !inquiry.judgesOnServer(applied[first].time)) {
            continue;
        }
        const IntentApplied& start = applied[first];
        Tick last = start.tick;
        std::size_t count = 0;
        for (; first < applied.size() && applied[first].source != IntentSource::Own &&
               applied[first].epoch == start.epoch;
             ++first) {
            count += isStandIn(applied[first]) ? 1 : 0;
            last = applied[first].tick;
        }
        if (hasLeft(inquiry, start)) {
            continue;
        }
        Occurrence told = missing(inquiry, start, *start.sequence);
        told.ticks.last = last;
        told.size = static_cast<double>(count);
        told.unit = "intents";
        told.impact = 0.05 * told.size;
        told.text =
            fmt::format("{} stand-in{}. {}", count, count == 1 ? "" : "s in a row", told.text);
        ledger.add(inquiry, std::move(told));
    }
}

} // namespace syncscope::recorder::causes
