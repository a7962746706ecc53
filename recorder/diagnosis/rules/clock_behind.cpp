// clock-behind: a client keeps its clock far enough ahead for its inputs to arrive in time, and
// this one stays behind or keeps falling behind.

#include "analysis/stream_stalls.hpp"
#include "diagnosis/facts/input_fates.hpp"
#include "diagnosis/rules/rule.hpp"

#include <syncscope/recorder/internal/streams.hpp>

namespace syncscope::recorder::diagnosis {
namespace {

/// One second of a client's inputs.
struct InputSecond {
    MatchTime began;
    std::size_t turns = 0;
    std::optional<InputTurn> firstLate;
    std::vector<Micros> lateness; ///< Of the late inputs.
    std::vector<Micros> transits; ///< If the client's side says when it made them.

    [[nodiscard]] bool late() const {
        return firstLate &&
               static_cast<double>(lateness.size()) >= kMostlyLate * static_cast<double>(turns);
    }
};

struct InputSeconds {
    std::vector<InputSecond> recent; ///< Unbroken, and no more than kHorizon.
    std::optional<MatchTime> told;
    std::optional<MatchTime> lastArrival;
    bool afterStall = false;

    /// Takes each arrival in turn, and says whether it is in the burst that ends a silence.
    bool endsStall(MatchTime arrived) {
        const Micros silence = arrived - std::exchange(lastArrival, arrived).value_or(arrived);
        afterStall = silence >= kShortestStall || (afterStall && silence < 1ms);
        return afterStall;
    }
};

Occurrence lateSince(const Facts& facts, const InputTurn& first, const InputTurn& now, Micros by) {
    Citation evidence = first.record;
    evidence.text = say("tick {} is the turn of input {}, which arrives {} later", first.tick.value,
                        first.input.value, -*first.wait());
    return {.cause = Cause::ClockBehind,
            .ticks = {first.tick, now.tick},
            .time = first.time,
            .size = toMillis(by),
            .unit = "ms",
            .impact = 10,
            .evidence = {std::move(evidence)},
            .intent = IntentRef{facts.client, first.epoch, first.input},
            .at = first.tick + facts.ticksIn(1s)};
}

/// The client never adapts.
std::optional<Occurrence> staysBehind(const Facts& facts, const std::vector<InputSecond>& seconds,
                                      const InputTurn& now) {
    const InputTurn& first =
        *std::find_if_not(seconds.rbegin(), seconds.rend(), std::mem_fn(&InputSecond::late))
             .base()
             ->firstLate;
    if (now.time - first.time < kTimeToAdapt) {
        return std::nullopt;
    }
    const Micros by = medianOf(seconds.back().lateness);
    Occurrence told = lateSince(facts, first, now, by);
    told.text = say("for {} most of its inputs arrived after their turn, lately by {}, and the "
                    "client did not move its clock on.",
                    now.time - first.time, by);
    return told;
}

/// The client catches up and falls behind again, and the link does not account for it.
std::optional<Occurrence> keepsFallingBehind(const Facts& facts,
                                             const std::vector<InputSecond>& seconds,
                                             const InputTurn& now) {
    std::size_t relapses = 0;
    Micros lateFor{};
    std::vector<Micros> lateness;
    std::vector<Micros> lateTransits;
    std::vector<Micros> otherTransits;
    bool wasLate = false;
    for (const InputSecond& each : seconds) {
        if (each.late()) {
            relapses += wasLate ? 0 : 1;
            lateFor += 1s;
            lateness.push_back(medianOf(each.lateness));
        }
        wasLate = each.late();
        if (!each.transits.empty()) {
            (wasLate ? lateTransits : otherTransits).push_back(medianOf(each.transits));
        }
    }
    const Micros by = medianOf(lateness);
    const bool timed = !lateTransits.empty() && !otherTransits.empty();
    if (relapses < kClockRelapses || lateFor < kTimeToAdapt ||
        (timed && medianOf(lateTransits) - medianOf(otherTransits) > by / 2)) {
        return std::nullopt;
    }
    const InputTurn& first = *std::ranges::find_if(seconds, &InputSecond::late)->firstLate;
    Occurrence told = lateSince(facts, first, now, by);
    told.text =
        say("{} times in {}, most of its inputs began to arrive after their turn, by about "
            "{}{}.",
            relapses, now.time - first.time, by,
            timed ? ". The link was no slower then, so its clock keeps falling behind" : "");
    told.doubt = timed ? ""
                       : "Either its clock keeps falling behind, or the link's delay comes and "
                         "goes. The client's intent records would tell which.";
    told.advice = "Run the client's clock at the server's rate, and steer it by how early its "
                  "inputs arrive, before they are late.";
    return told;
}

/// Judges the second that `now` ends, and begins the next.
void endSecond(const Facts& facts, InputSeconds& seconds, const InputTurn& now,
               Occurrences& found) {
    std::vector<InputSecond>& recent = seconds.recent;
    if (!recent.empty() && now.time - recent.back().began >= 2s) {
        recent.clear();
    }
    if (!recent.empty() && recent.back().late()) {
        auto told = staysBehind(facts, recent, now);
        told = told ? told : keepsFallingBehind(facts, recent, now);
        if (told) {
            told->continues = std::exchange(seconds.told, now.time) >= told->time;
            found.push_back(std::move(*told));
        }
    }
    std::erase_if(recent,
                  [&](const InputSecond& each) { return now.time - each.began > kHorizon; });
    recent.push_back({.began = now.time});
}

void findClockBehind(const Facts& facts, Occurrences& found) {
    auto& seconds = facts.memory<InputSeconds>();
    const auto& fates = facts.once<InputFates>();
    std::map<std::pair<Epoch, IntentSeq>, MatchTime> made;
    for (const Intent& each : facts.read<Intent>(facts.own, facts.around(1s, 1s))) {
        made.emplace(std::pair(each.epoch, each.sequence), facts.onClient(each.time));
    }
    const bool onStream = isStream(facts.match, facts.client);
    for (const InputTurn& turn : fates.turns) {
        // Where a stream's stalls follow one another, even the last of a burst has waited. No clock
        // would have such an input in time, so it speaks against a late one.
        if (onStream && turn.arrived && seconds.endsStall(*turn.arrived) &&
            !seconds.recent.empty()) {
            if (turn.time - seconds.recent.back().began >= 1s) {
                endSecond(facts, seconds, turn, found);
            }
            ++seconds.recent.back().turns;
            continue;
        }
        // A link that delivers in bursts makes most inputs late whatever the clock, but not the
        // last of each burst.
        const auto next = fates.after(turn.epoch, turn.input);
        if (!turn.arrived || (next && fates.arrivalOf(turn.epoch, *next).value_or(kAllTime.last) <
                                          *turn.arrived + 1ms)) {
            continue;
        }
        if (seconds.recent.empty() || turn.time - seconds.recent.back().began >= 1s) {
            endSecond(facts, seconds, turn, found);
        }
        InputSecond& second = seconds.recent.back();
        ++second.turns;
        if (const auto when = made.find({turn.epoch, turn.input}); when != made.end()) {
            second.transits.push_back(*turn.arrived - when->second);
        }
        if (turn.wait() < Micros() && turn.wait() > -kLatestByClock) {
            second.lateness.push_back(-*turn.wait());
            second.firstLate = second.firstLate ? second.firstLate : turn;
        }
    }
}

} // namespace

Rule clockBehindRule() {
    using enum Cause;
    return {.cause = ClockBehind,
            .name = "clock-behind",
            .causeClass = CauseClass::Bug,
            .fix =
                "Tell the client how early its inputs arrive, and let it keep its clock that far "
                "ahead.",
            .needs = {{SideRole::Server, RecordKind::Intent}},
            .leadsTo = {IntentLate, IntentLost, CorrectionSkipped, Unexplained},
            .pause = kLongPause,
            .scan = findClockBehind};
}

} // namespace syncscope::recorder::diagnosis
