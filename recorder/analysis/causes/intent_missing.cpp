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

/// Whether the client's packets reached the server without a hole, and passed over this intent.
bool wasNeverSent(const Inquiry& inquiry, Epoch epoch, IntentSeq intent, MatchTime due) {
    std::map<PacketSeq, const Packet*> arrived;
    const auto packets = inquiry.read<Packet>(inquiry.server, TimeRange{due - 2s, due + 5s});
    for (const Packet& each : packets) {
        if (each.direction == Direction::Up && each.epoch == epoch && each.sequence) {
            arrived.emplace(*each.sequence, &each);
        }
    }
    std::optional<PacketSeq> unbrokenTo;
    for (const auto& [sequence, packet] : arrived) {
        const bool follows = unbrokenTo && sequence == *unbrokenTo + 1;
        const bool carries = packet->firstIntent && packet->intentCount > 0;
        if (carries && *packet->firstIntent > intent) {
            return follows;
        }
        unbrokenTo = carries || follows ? std::optional(sequence) : std::nullopt;
    }
    return false;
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
    } else if (wasNeverSent(inquiry, applied.epoch, intent, due)) {
        told.cause = Cause::Stall;
        fate = "was never sent (no packet is missing: the client had fallen behind)";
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

/// Whether the server ran no intent of a connection before a stand-in, as while a client loads.
bool stillJoining(const Inquiry& inquiry, const IntentApplied& standIn) {
    const MatchTime time = inquiry.onServer(standIn.time);
    const auto ours = [&](const auto& each) {
        return each.client == inquiry.client && each.epoch == standIn.epoch;
    };
    const TimeRange before{time - kHorizon, time};
    if (inquiry.match.last<IntentApplied>(*inquiry.server, before, [&](const IntentApplied& each) {
            return ours(each) && each.order < standIn.order && !isStandIn(each) && each.sequence;
        })) {
        return false;
    }
    const auto joined = inquiry.match.last<Connection>(*inquiry.server, before, ours);
    return joined && inquiry.recorded(inquiry.server, RecordKind::IntentApplied,
                                      {inquiry.onServer(joined->time), time});
}

/// Whether anything of a connection's play reaches the server after a stand-in.
bool heardAgain(const Inquiry& inquiry, const IntentApplied& standIn) {
    const MatchTime time = inquiry.onServer(standIn.time);
    const TimeRange after{time, time + 3 * kHorizon};
    const auto later = [&](const auto& each) {
        return each.client == inquiry.client && each.epoch == standIn.epoch &&
               each.order > standIn.order;
    };
    return inquiry.match.first<IntentApplied>(*inquiry.server, after,
                                              [&](const IntentApplied& each) {
                                                  return later(each) && !isStandIn(each) &&
                                                         each.source != IntentSource::None;
                                              }) ||
           inquiry.match.first<Intent>(*inquiry.server, after, later);
}

/// A client that is never heard again quit, crashed or lost its link, and the server's records do
/// not tell which. Nothing if it was missed only for a moment, as when it says goodbye.
std::optional<Occurrence> fellSilent(const Inquiry& inquiry, const IntentApplied& standIn) {
    const MatchTime time = inquiry.onServer(standIn.time);
    const auto ours = [&](const auto& each) {
        return each.client == inquiry.client && each.epoch == standIn.epoch;
    };
    const auto last = inquiry.match.last<IntentApplied>(*inquiry.server,
                                                        TimeRange{time, time + 3 * kHorizon}, ours);
    const Micros silence = last ? last->time - standIn.time : Micros();
    if (silence < 1s) {
        return std::nullopt;
    }
    return Occurrence{
        .cause = Cause::NotEnoughEvidence,
        .ticks = {standIn.tick, last->tick},
        .time = time,
        .size = toMillis(silence),
        .unit = "ms",
        .impact = 0.05,
        .text = fmt::format("the client fell silent for good, and the server ran stand-ins for {}. "
                            "It was killed, crashed or lost its link: no file holds its side of "
                            "that time.",
                            spanText(silence)),
        .evidence = {inquiry.cite(
            inquiry.server, standIn,
            fmt::format("tick {} is the first without an intent", standIn.tick.value))}};
}

/// What a run of stand-ins was, by what became of its first intent.
std::optional<Occurrence> runOfStandIns(const Inquiry& inquiry, const IntentApplied& first) {
    if (stillJoining(inquiry, first)) {
        return std::nullopt;
    }
    const MatchTime time = inquiry.onServer(first.time);
    if (!heardAgain(inquiry, first) &&
        !inquiry.recorded(inquiry.own, RecordKind::Packet, {time, time + 1s})) {
        return fellSilent(inquiry, first);
    }
    Occurrence told = missing(inquiry, first, *first.sequence);
    std::size_t count = 0;
    (void)inquiry.match.first<IntentApplied>(
        *inquiry.server, TimeRange{time, time + 3 * kHorizon}, [&](const IntentApplied& each) {
            if (each.client != inquiry.client || each.order < first.order) {
                return false;
            }
            const bool over = each.source == IntentSource::Own || each.epoch != first.epoch;
            if (!over && isStandIn(each)) {
                ++count;
                told.ticks.last = each.tick;
            }
            return over;
        });
    told.size = static_cast<double>(count);
    told.unit = "intents";
    told.impact = 0.05 * told.size;
    told.text = fmt::format("{} stand-in{}. {}", count, count == 1 ? "" : "s in a row", told.text);
    return told;
}

/// The intent that a record stands in for. One that uses up no number holds the next one's place.
std::optional<IntentSeq> awaited(const IntentApplied& applied, std::optional<IntentSeq> newest) {
    if (applied.sequence) {
        return applied.sequence;
    }
    return newest ? std::optional(*newest + 1) : std::nullopt;
}

} // namespace

Suspect suspectLateAction(const Course& course, std::size_t step, const IntentApplied& late,
                          double reach) {
    return {.step = step,
            .reach = reach,
            .ownPace = true,
            .missing = late.sequence,
            .tell = [&course, &late] { return missing(course.inquiry, late, *late.sequence); }};
}

void suspectMissingIntents(const Course& course, std::size_t step, std::vector<Suspect>& suspects) {
    const Inquiry& inquiry = course.inquiry;
    std::optional<IntentSeq> newest = course.steps[step - 1].intent;
    const auto suspect = [&](const IntentApplied* applied, IntentSeq intent) {
        suspects.push_back({.step = step, .missing = intent, .tell = [&inquiry, applied, intent] {
                                return missing(inquiry, *applied, intent);
                            }});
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
            suspects.push_back(suspectLateAction(course, step, *applied, 0));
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
    // A run of stand-ins is one occurrence, and belongs to the window in which it begins.
    std::optional<Epoch> inRun;
    for (const IntentApplied& each :
         inquiry.read<IntentApplied>(inquiry.server, inquiry.around(1s))) {
        if (each.source == IntentSource::Own) {
            inRun.reset();
        } else if (isStandIn(each) && each.sequence &&
                   std::exchange(inRun, each.epoch) != each.epoch &&
                   inquiry.judgesOnServer(each.time)) {
            if (auto told = runOfStandIns(inquiry, each)) {
                ledger.add(inquiry, std::move(*told));
            }
        }
    }
}

} // namespace syncscope::recorder::causes
