#include "diagnosis/rules/rules_diverge_contrast.hpp"

namespace syncscope::recorder::diagnosis {
namespace {

/// One step's error as a share of the predicted change, and of the predicted value.
struct ErrorShare {
    Tick tick;
    std::array<double, 2> shares{};
    std::array<bool, 2> negative{}; ///< The sign of what each is a share of.
};

/// The errors that nothing on record accounts for, lately.
struct Divergences {
    std::deque<ErrorShare> shares;
    std::deque<TickRange> steady; ///< Each is a snapshot's ticks, in a run of errors.
    std::deque<Tick> swerves;     ///< In which only the client did something abrupt.
    /// The last push, and the error that it added in a tick when last seen.
    std::optional<std::pair<Tick, double>> push;
    /// Where both sides changed a field at once, and differently: how often, by slot, difference
    /// and the client's value or change.
    std::map<std::tuple<std::size_t, double, double>, std::size_t> settings;
};

/// A wrong constant errs by the same share whichever way the entity moves, and a push does not.
/// Returns that share once enough steps have shown it.
std::optional<double> steadyShareOf(const ErrorTrace& trace, std::size_t slot, Divergences& seen) {
    const Step& from = trace.steps[trace.onset.first - 1];
    const Step& to = trace.steps[trace.onset.first];
    const Field& field = trace.slots[slot].field;
    if (!field.isReal()) {
        return std::nullopt;
    }
    ErrorShare now{to.tick};
    const std::array bases{
        differenceOf(field, from.predicted[slot], to.predicted[slot]),
        isPosition(field) ? 0 : to.predicted[slot].asReal() * static_cast<double>(to.ticks)};
    for (std::size_t way = 0; way < bases.size(); ++way) {
        const double share =
            bases[way] == 0 ? 0 : trace.growth(trace.onset.first, slot) / bases[way];
        // A share of -1 is an entity that the server holds still.
        const bool heldStill = std::abs(share + 1) < 0.05 ||
                               (!isPosition(field) && to.server->values[slot].asReal() == 0);
        now.shares[way] = heldStill || !(std::abs(share) < 3) ? 0 : share;
        now.negative[way] = bases[way] < 0;
    }
    seen.shares.push_back(now);
    if (seen.shares.size() > 4 * kProportionalSteps) {
        seen.shares.pop_front();
    }
    for (std::size_t way = 0; way < bases.size(); ++way) {
        std::size_t alike = 0;
        std::size_t others = 0;
        std::size_t variety = 0; ///< Changes of direction, and pauses.
        const ErrorShare* last = nullptr;
        for (const ErrorShare& each : seen.shares) {
            if (now.shares[way] == 0 ||
                std::abs(each.shares[way] / now.shares[way] - 1) > kSameShare) {
                others += last != nullptr ? 1 : 0;
                continue;
            }
            ++alike;
            variety += last != nullptr && (last->negative[way] != each.negative[way] ||
                                           trace.facts.spanOf({last->tick, each.tick}) > 500ms)
                           ? 1
                           : 0;
            last = &each;
        }
        if (alike >= kProportionalSteps && alike >= others && variety >= 2) {
            return now.shares[way];
        }
    }
    return std::nullopt;
}

/// Whether the error is a push on the server, or what is left of one as it fades. However many of
/// those there are, they show nothing of the rules.
bool isOfPush(const ErrorTrace& trace, std::size_t slot, Divergences& seen) {
    const Step& step = trace.steps[trace.onset.first];
    const double pace = std::abs(trace.growth(trace.onset.first, slot)) / step.moves();
    if (joltOf(trace) != Jolt::None) {
        seen.push = {step.tick, pace};
        return true;
    }
    const bool fades = seen.push && pace < 0.95 * seen.push->second &&
                       trace.facts.spanOf({seen.push->first, step.tick}) <= kPushFades;
    seen.push = fades ? std::optional(std::pair(seen.push->first, pace)) : std::nullopt;
    return fades;
}

/// Whether both sides have changed a field at once, and differed by this much, often enough.
bool repeatsDifference(const ErrorTrace& trace, std::size_t slot, Divergences& seen) {
    const Step& from = trace.steps[trace.onset.first - 1];
    const Step& to = trace.steps[trace.onset.first];
    const Field& field = trace.slots[slot].field;
    const double growth = std::abs(trace.growth(trace.onset.first, slot));
    const bool bothSetIt = field.isReal()
                               ? differsInDegree(trace)
                               : from.predicted[slot] == from.server->values[slot] &&
                                     to.predicted[slot] != from.predicted[slot] &&
                                     to.server->values[slot] != from.server->values[slot];
    if (!bothSetIt || !(growth > 0) || !ranOwnInputs(trace) ||
        seen.settings.size() >= kPrecisionSamples) {
        return false;
    }
    // Amounts within a few percent of each other count as the same.
    const auto isRepeat = [&](std::size_t key, double difference, double amount) {
        return ++seen.settings[{key, std::round(20 * std::log(difference)),
                                std::round(10 * std::log(amount + 1e-9))}] >= kClearSightings;
    };
    // A jump sets one field. A dash adds to a speed, whose axes share it as the entity faces.
    double missed = 0;
    double added = 0;
    for (std::size_t axis = 0; field.isReal() && axis < trace.slots.size(); ++axis) {
        const Field& other = trace.slots[axis].field;
        if (other.type == field.type && other.unit == field.unit && !isPosition(other) &&
            trace.log.counts(trace.fieldOf(axis))) {
            missed = std::hypot(missed, trace.growth(trace.onset.first, axis));
            added =
                std::hypot(added, differenceOf(other, from.predicted[axis], to.predicted[axis]));
        }
    }
    const bool sameDash = missed > 0 && isRepeat(trace.slots.size(), missed, added);
    return isRepeat(slot, growth, std::abs(field.number(to.predicted[slot]))) || sameDash;
}

/// For how long errors have arisen anew, if that is longer than any push lasts.
std::optional<Micros> steadySpanOf(const ErrorTrace& trace, Divergences& seen) {
    const Facts& facts = trace.facts;
    const Comparison& correction = trace.correction;
    const Tick since = correction.previous != nullptr ? correction.previous->tick : correction.tick;
    seen.steady.push_back(
        {std::max(since, correction.tick - facts.ticksIn(kOtherPause)), correction.tick});
    while (facts.spanOf({seen.steady.front().first, correction.tick}) > kSteadySpan) {
        seen.steady.pop_front();
    }
    Micros all{};
    Tick unbrokenSince = seen.steady.front().first;
    for (std::size_t index = 0; index < seen.steady.size(); ++index) {
        all += facts.spanOf(seen.steady[index]);
        if (index > 0 &&
            facts.spanOf({seen.steady[index - 1].last, seen.steady[index].first}) > 100ms) {
            unbrokenSince = seen.steady[index].first;
        }
    }
    return 2 * all >= kSteadySpan || facts.spanOf({unbrokenSince, correction.tick}) >= kSteadyError
               ? std::optional(std::max(all, facts.spanOf({unbrokenSince, correction.tick})))
               : std::nullopt;
}

} // namespace

bool hiddenStateChanged(const ErrorTrace& trace, const Step& now) {
    const Facts& facts = trace.facts;
    const EntityView* before = facts.states.find(
        trace.correction.entity, now.tick - facts.ticksIn(facts.roundTrip() + 200ms));
    if (before == nullptr || before->row->kind != trace.correction.kind) {
        return true;
    }
    for (std::size_t slot = 0; slot < trace.slots.size(); ++slot) {
        if (!facts.model.isPredicted(trace.fieldOf(slot)) &&
            trace.slots[slot].field.role == Role::None &&
            before->values[slot] != now.server->values[slot]) {
            return true;
        }
    }
    return false;
}

Jolt joltOf(const ErrorTrace& trace) {
    constexpr double kLeastShare = 0.6;
    const std::size_t slot = trace.leadingSlot(trace.onset.first);
    const Step& step = trace.steps[trace.onset.first];
    // The server's change in a tick, as a share of the error; not a number if it is unknown.
    const auto changeAt = [&](Tick tick) {
        const EntityView* from = trace.log.truth(trace.correction.entity, tick - 1);
        const EntityView* to = trace.log.truth(trace.correction.entity, tick);
        return from == nullptr || to == nullptr || from->row->kind != trace.correction.kind ||
                       to->row->kind != trace.correction.kind
                   ? std::nan("")
                   : differenceOf(trace.slots[slot].field, from->values[slot], to->values[slot]) /
                         trace.growth(trace.onset.first, slot);
    };
    const auto makesError = [](double share) {
        return share > kLeastShare && share < 1 / kLeastShare;
    };
    for (Tick tick = step.firstTick(); tick <= step.tick; ++tick) {
        // Inputs that come unevenly jolt the server's course all the time.
        const bool wasSteady = std::abs(changeAt(tick - 1) - changeAt(tick - 2)) < kLeastShare &&
                               std::abs(changeAt(tick - 2) - changeAt(tick - 3)) < kLeastShare;
        if (wasSteady && makesError(changeAt(tick) - changeAt(tick - 1))) {
            return makesError(changeAt(tick) - changeAt(tick + 1)) ? Jolt::Single : Jolt::Lasting;
        }
    }
    return Jolt::None;
}

bool startsAtOtherSpeed(const ErrorTrace& trace) {
    const std::size_t before = trace.onset.first - 1;
    for (std::size_t slot = 0; slot < trace.slots.size(); ++slot) {
        if (!isPosition(trace.slots[slot].field) &&
            std::abs(trace.error(before, slot)) >
                trace.log.toleranceOf(trace.fieldOf(slot),
                                      trace.steps[before].server->values[slot])) {
            return true;
        }
    }
    return false;
}

bool differsInDegree(const ErrorTrace& trace) {
    const std::size_t slot = trace.leadingSlot(trace.onset.first);
    const Field& field = trace.slots[slot].field;
    const Step& from = trace.steps[trace.onset.first - 1];
    const Step& to = trace.steps[trace.onset.first];
    const EntityView* earlier = trace.log.truth(trace.correction.entity, from.tick - 1);
    if (isPosition(field) || earlier == nullptr || earlier->row->kind != trace.correction.kind ||
        to.ticks > 1 || to.predicted[slot] == Value() || to.server->values[slot] == Value()) {
        return false;
    }
    const double course = differenceOf(field, earlier->values[slot], from.server->values[slot]);
    const double server = differenceOf(field, from.server->values[slot], to.server->values[slot]);
    const double client = differenceOf(field, from.predicted[slot], to.predicted[slot]);
    const double tolerance = trace.log.toleranceOf(trace.fieldOf(slot), to.server->values[slot]);
    return server * client > 0 &&
           std::min(std::abs(server), std::abs(client)) > 4 * std::abs(course) &&
           std::abs(server - client) > 10 * tolerance + std::abs(server) / 10 &&
           !trace.beyondTolerance(trace.onset.first - 1) && !hiddenStateChanged(trace, to);
}

Sentence contrastOf(const ErrorTrace& trace, std::size_t slot) {
    auto& seen = trace.facts.memory<Divergences>();
    const Step& from = trace.steps[trace.onset.first - 1];
    const Step& to = trace.steps[trace.onset.first];
    if (repeatsDifference(trace, slot, seen)) {
        return " Time and again both sides change it, and differ by the same amount.";
    }
    // Pressing against a body, too, takes a steady share of a move away.
    if (startsAtOtherSpeed(trace) || (trace.excused && isPosition(trace.slots[slot].field))) {
        return {};
    }
    const bool inARow = !isOfPush(trace, slot, seen) && errorsInARow(trace.correction, 3) >= 3;
    if (const auto share = inARow ? steadyShareOf(trace, slot, seen) : std::nullopt) {
        return say(" Step after step it errs by the same {}% of the motion, which no push does.",
                   Amount{100 * std::abs(*share)});
    }
    if (trace.excused || !ranOwnInputs(trace)) {
        return {};
    }
    if (const auto span = inARow ? steadySpanOf(trace, seen) : std::nullopt) {
        return say(" It has erred anew at each snapshot for {}, with nobody near.", *span);
    }
    if (trace.serverRecorded(RecordKind::IntentApplied) && trace.knowsReplays() &&
        (from.prediction != nullptr || trace.correction.recorded || trace.facts.self.replays) &&
        !trace.beyondTolerance(trace.onset.first - 1) && whoSwerved(trace) == Swerved::Client) {
        seen.swerves.push_back(to.tick);
        while (trace.facts.spanOf({seen.swerves.front(), to.tick}) > kHorizon) {
            seen.swerves.pop_front();
        }
        if (seen.swerves.size() >= kClearSightings) {
            return " Time and again only the client makes such a sudden move.";
        }
    }
    return {};
}

} // namespace syncscope::recorder::diagnosis
