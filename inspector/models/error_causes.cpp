#include "models/error_causes.hpp"
#include "state/navigation.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>

namespace syncscope::inspector {
namespace {

bool mayCauseError(const recorder::Finding& finding, recorder::ErrorType type) {
    using enum recorder::Cause;
    const bool ofState = comparesOneTick(finding) || finding.corrections > 0;
    if (type == recorder::ErrorType::Prediction) {
        return ofState || finding.cause == ServerEffect;
    }
    constexpr std::array kOfPrediction{RulesDiverge,      AckMismatch,        CorrectionSkipped,
                                       StateNotRestored,  EffectNotPredicted, FloatNoise,
                                       FrameRateDependent};
    return ofState && gravityOf(finding) >= Gravity::Suspect &&
           std::ranges::count(kOfPrediction, finding.cause) == 0;
}

} // namespace

ErrorCauses::ErrorCauses(const Session& session) {
    const recorder::Diagnosis* diagnosis = session.diagnosis();
    if (diagnosis == nullptr) {
        return;
    }
    const TickRange inView{recorder::wholeTickAt(session.match(), session.view().first) - 1,
                           recorder::wholeTickAt(session.match(), session.view().last) + 1};
    for (const recorder::Finding* each :
         findingsDuring(session, session.client(), session.view())) {
        for (const TickRange ticks : episodesInRound(session, *each)) {
            if (ticks.overlaps(inView)) {
                spans_.push_back({ticks, each});
            }
        }
    }
    std::ranges::stable_sort(spans_, {},
                             [](const Span& each) { return each.ticks.last - each.ticks.first; });
    // A correction comes a round trip after its tick.
    const TimeRange felt = recorder::widened(session.view(), {}, kReactionTime);
    for (auto each = std::ranges::lower_bound(diagnosis->corrections, felt.first, {},
                                              &recorder::Correction::time);
         each != diagnosis->corrections.end() && each->time <= felt.last; ++each) {
        if (each->client == session.client() && each->round == session.round().number &&
            each->finding) {
            corrected_.push_back(
                {each->tick, each->magnitude, &diagnosis->findings[*each->finding]});
        }
    }
    std::ranges::sort(corrected_, {},
                      [](const Corrected& each) { return std::pair(each.tick, -each.magnitude); });
}

const recorder::Finding* ErrorCauses::of(recorder::ErrorType type, Tick tick) const {
    const auto next = type == recorder::ErrorType::Prediction
                          ? std::ranges::lower_bound(corrected_, tick, {}, &Corrected::tick)
                          : corrected_.end();
    const recorder::Finding* shortest = nullptr;
    for (const Span& each : spans_) {
        if (!each.ticks.contains(tick) || !mayCauseError(*each.finding, type)) {
            continue;
        }
        if (next != corrected_.end() && next->finding == each.finding &&
            each.ticks.contains(next->tick)) {
            return each.finding;
        }
        shortest = shortest != nullptr ? shortest : each.finding;
    }
    return shortest;
}

} // namespace syncscope::inspector
