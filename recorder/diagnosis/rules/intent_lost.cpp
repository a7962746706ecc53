// intent-lost: inputs that the server did without, whether or not a prediction suffered. Those of
// them that came after all are intent-late.

#include "diagnosis/rules/missed_input.hpp"

namespace syncscope::recorder::diagnosis {
namespace {

Occurrence counted(Occurrence told, std::size_t inputs) {
    told.size = static_cast<double>(inputs);
    told.unit = "inputs";
    told.impact = 0.05 * told.size;
    told.background = true;
    told.text = say(inputs == 1 ? "{} input missed its turn. {}"
                                : "{} inputs in a row missed their turn. {}",
                    inputs, told.text);
    return told;
}

/// Whether the server ran no input of a connection before a stand-in, as while a client loads.
bool stillJoining(const Facts& facts, const IntentApplied& standIn) {
    const MatchTime time = facts.onServer(standIn.time);
    const auto ours = [&](const auto& each) { return each.epoch == standIn.epoch; };
    const TimeRange before{time - kHorizon, time};
    if (facts.last<IntentApplied>(facts.server, before, [&](const IntentApplied& each) {
            return ours(each) && each.order < standIn.order && !isStandIn(each) && each.sequence;
        })) {
        return false;
    }
    const auto joined = facts.last<Connection>(facts.server, before, ours);
    return joined && facts.recorded(facts.server, RecordKind::IntentApplied,
                                    {facts.onServer(joined->time), time});
}

/// Whether anything of a connection's play reaches the server after a stand-in.
bool heardAgain(const Facts& facts, const IntentApplied& standIn) {
    const MatchTime time = facts.onServer(standIn.time);
    const TimeRange after{time, time + 3 * kHorizon};
    const auto later = [&](const auto& each) {
        return each.epoch == standIn.epoch && each.order > standIn.order;
    };
    return facts.first<IntentApplied>(facts.server, after, [&](const IntentApplied& each) {
        return later(each) && !isStandIn(each) && each.source != IntentSource::None;
    }) || facts.first<Intent>(facts.server, after, later);
}

/// A client that is never heard again quit, crashed or lost its link, and the server's records do
/// not tell which. Nothing if it was missed only for a moment, as when it says goodbye.
std::optional<Occurrence> fellSilent(const Facts& facts, const IntentApplied& standIn) {
    const MatchTime time = facts.onServer(standIn.time);
    const auto ours = [&](const auto& each) { return each.epoch == standIn.epoch; };
    const auto last =
        facts.last<IntentApplied>(facts.server, TimeRange{time, time + 3 * kHorizon}, ours);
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
        .text = say("the client fell silent for good, and the server ran stand-ins for {}. "
                    "It was killed, crashed or lost its link: no file holds its side of "
                    "that time.",
                    silence),
        .evidence = {facts.cite(facts.server, standIn,
                                say("tick {} is the first without an input", standIn.tick.value))}};
}

/// What a run of stand-ins was, by what became of its first input.
std::optional<Occurrence> runOfStandIns(const Facts& facts, const IntentApplied& first) {
    if (stillJoining(facts, first)) {
        return std::nullopt;
    }
    const MatchTime time = facts.onServer(first.time);
    if (!heardAgain(facts, first) &&
        !facts.recorded(facts.own, RecordKind::Packet, {time, time + 1s})) {
        return fellSilent(facts, first);
    }
    Occurrence told = missedInput(facts, first, *first.sequence);
    std::size_t count = 0;
    (void)facts.first<IntentApplied>(
        facts.server, TimeRange{time, time + 3 * kHorizon}, [&](const IntentApplied& each) {
            if (each.order < first.order) {
                return false;
            }
            const bool over = each.source == IntentSource::Own || each.epoch != first.epoch;
            if (!over && isStandIn(each)) {
                ++count;
                told.ticks.last = each.tick;
            }
            return over;
        });
    if (facts.spanOf(told.ticks) > 1s) {
        told.advice =
            "No resend covers a link that stops for this long. Show the player that it is down.";
    }
    return counted(std::move(told), count);
}

/// Inputs whose numbers the server passed over. A server that takes only the newest of those that
/// have arrived misses none.
std::optional<Occurrence> passedOver(const Facts& facts, const IntentApplied& before,
                                     const IntentApplied& ran) {
    const auto& fates = facts.once<InputFates>();
    const auto first =
        before.epoch == ran.epoch ? fates.after(ran.epoch, *before.sequence) : std::nullopt;
    if (!first || first >= ran.sequence ||
        fates.arrivalOf(ran.epoch, *first).value_or(kAllTime.last) < facts.onServer(ran.time) ||
        !facts.serverRecorded(RecordKind::IntentApplied, {before.tick, ran.tick})) {
        return std::nullopt;
    }
    Occurrence told = missedInput(facts, ran, *first);
    if (told.cause != Cause::IntentLost && told.cause != Cause::IntentLate) {
        return std::nullopt;
    }
    std::int64_t count = *ran.sequence - *first;
    if (!facts.model.inputs.consecutive()) {
        count = 0;
        for (auto each = first; each && each < ran.sequence; each = fates.after(ran.epoch, *each)) {
            ++count;
        }
    }
    told.ticks.first = std::min(before.tick + 1, ran.tick);
    return counted(std::move(told), static_cast<std::size_t>(count));
}

void findMissedInputs(const Facts& facts, Occurrences& found) {
    // A run of stand-ins is one occurrence, and belongs to the window in which it begins.
    std::optional<Epoch> inRun;
    const IntentApplied* newest = nullptr;
    const auto applied = facts.read<IntentApplied>(facts.server, facts.around(1s));
    for (const IntentApplied& each : applied) {
        std::optional<Occurrence> told;
        if (each.source == IntentSource::Own) {
            inRun.reset();
            if (newest != nullptr && each.sequence > *newest->sequence + 1 &&
                facts.judgesOnServer(each.time)) {
                told = passedOver(facts, *newest, each);
            }
        } else if (isStandIn(each) && each.sequence &&
                   std::exchange(inRun, each.epoch) != each.epoch &&
                   facts.judgesOnServer(each.time)) {
            told = runOfStandIns(facts, each);
        }
        newest = usesNumber(each) ? &each : newest;
        if (told) {
            found.push_back(std::move(*told));
        }
    }
}

} // namespace

Rule intentLostRule() {
    return {.cause = Cause::IntentLost,
            .name = "intent-lost",
            .causeClass = CauseClass::Network,
            .fix = "Repeat each input in more packets, or until it is acked.",
            .needs = {{SideRole::Server, RecordKind::IntentApplied},
                      {SideRole::Server, RecordKind::Intent}},
            .scan = findMissedInputs};
}

} // namespace syncscope::recorder::diagnosis
