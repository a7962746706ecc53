// Holds the effects that a client predicted against those that the server applied.

#include "diagnosis/facts/error_trace.hpp"

namespace syncscope::recorder::diagnosis {
namespace {

/// How far the effects that are the same as one moved the entity; nothing if any does not say.
std::optional<double> totalDistance(std::span<const Influence* const> effects,
                                    const Influence& like) {
    double total = 0;
    for (const Influence* each : effects) {
        if (sameEffect(*each, like)) {
            if (!each->distance) {
                return std::nullopt;
            }
            total += *each->distance;
        }
    }
    return total;
}

} // namespace

std::size_t ErrorTrace::stepOf(const Influence& predicted) const {
    const bool byInput = predicted.intent && !log.byTick();
    const auto includes = [&](const Step& step) {
        return byInput ? step.intent >= predicted.intent : step.tick >= predicted.tick;
    };
    return static_cast<std::size_t>(std::ranges::find_if(steps, includes) - steps.begin());
}

void ErrorTrace::addPredictedEffects() {
    const MatchTime compared = facts.onClient(correction.time);
    const MatchTime since = std::min(compared, facts.match.timeOfTick(steps.front().tick));
    clientEffects_ = facts.predictedInfluences({since - kShortReach - facts.roundTrip(), compared});
    // A replay records its effects again, and the last record before the comparison counts.
    std::map<std::tuple<std::int64_t, std::string_view, EntityId>, const Influence*> latest;
    for (const Influence& each : clientEffects_) {
        if (each.entity == correction.entity && each.epoch == correction.epoch &&
            each.order < correction.cut) {
            latest[{each.intent ? each.intent->value : each.tick.value, each.reason, each.source}] =
                &each;
        }
    }
    std::map<std::size_t, std::vector<const Influence*>> byStep;
    for (const auto& [key, each] : latest) {
        predictedEffects.push_back(each);
        byStep[stepOf(*each)].push_back(each);
    }
    for (const auto& [index, predicted] : byStep) {
        if (index == 0 || index == steps.size()) {
            continue;
        }
        Step& step = steps[index];
        const std::vector<const Influence*> applied = step.influences;
        const auto agree = [&](const Influence* effect) {
            const auto same = [&](const Influence* each) { return sameEffect(*each, *effect); };
            const auto ours = totalDistance(predicted, *effect);
            const auto theirs = totalDistance(applied, *effect);
            return std::ranges::any_of(predicted, same) && std::ranges::any_of(applied, same) &&
                   (!ours || !theirs ||
                    std::abs(*ours - *theirs) <= kSameEffect * *theirs + slack() / 2);
        };
        std::ranges::copy_if(applied, std::back_inserter(foreseen_), agree);
        std::erase_if(step.influences, agree);
        if (facts.serverRecorded(RecordKind::Influence, {step.firstTick(), step.tick})) {
            std::ranges::remove_copy_if(predicted, std::back_inserter(step.mispredicted), agree);
        }
    }
}

bool ErrorTrace::foresaw(const Influence& applied) const {
    if (applied.tick > steps.front().tick) {
        return std::ranges::count(foreseen_, &applied) > 0;
    }
    return std::ranges::any_of(predictedEffects, [&](const Influence* each) {
        return each->tick == applied.tick && sameEffect(*each, applied);
    });
}

} // namespace syncscope::recorder::diagnosis
