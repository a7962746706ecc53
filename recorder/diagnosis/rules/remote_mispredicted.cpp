// remote-mispredicted: the prediction rested on another player, whose input the client guessed or
// whose body it had in another place.

#include "diagnosis/facts/error_shape.hpp"
#include "diagnosis/rules/rule.hpp"

namespace syncscope::recorder::diagnosis {
namespace {

std::optional<Occurrence> asRemoteMisprediction(const ErrorTrace& trace) {
    const Comparison& correction = trace.correction;
    const Step& onset = trace.steps[trace.onset.first];
    Occurrence told{.cause = Cause::RemoteMispredicted,
                    .ticks = {onset.firstTick(), correction.tick}};
    if (!trace.isDriven()) {
        told.text = say("The client predicts {} from inputs that it can only guess.",
                        EntityName{correction.entity, correction.kind});
        return told;
    }
    const auto neighbour = neighbourOf(trace);
    if (!neighbour || stoodBefore(trace)) {
        return std::nullopt;
    }
    // A body can stop the entity and push it out of itself, and no more.
    const double moves = trace.longestInputMove() * onset.moves();
    if (trace.positionGrowth(trace.onset.first) > kReachMargin * (neighbour->contact + 2 * moves)) {
        return std::nullopt;
    }
    told.text = say("It was within {} of {}, which the client has in another "
                    "place than the server, so the two sides most likely saw different bumps.",
                    Length{neighbour->distance}, neighbour->name);
    told.evidence = {trace.log.citeTruth(trace.steps[trace.onset.first - 1].tick,
                                         say("{} is near at tick {}", neighbour->name,
                                             trace.steps[trace.onset.first - 1].tick.value))};
    told.guess = true;
    return told;
}

} // namespace

Rule remoteMispredictedRule() {
    return {.cause = Cause::RemoteMispredicted,
            .name = "remote-mispredicted",
            .causeClass = CauseClass::Expected,
            .fix = "Nothing is broken. Fade the correction; some input delay or softer collisions "
                   "make it smaller.",
            .needs = {{SideRole::Client, RecordKind::PredictedState}},
            .explain = asRemoteMisprediction,
            .coversGuessed = true};
}

} // namespace syncscope::recorder::diagnosis
