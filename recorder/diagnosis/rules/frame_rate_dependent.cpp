// frame-rate-dependent: how fast the player moves depends on the client's frame rate.

#include "diagnosis/rules/pace_occurrence.hpp"

namespace syncscope::recorder::diagnosis {
namespace {

void findFixedStepsPerFrame(const Facts& facts, Occurrences& found) {
    const std::optional<WrongPace>& pace = facts.once<TimeClaims>().wrong;
    if (!pace || pace->reading == WrongPace::Reading::Cheat) {
        return;
    }
    const bool sure = pace->reading == WrongPace::Reading::FrameRate;
    Occurrence& told = found.emplace_back(paceOccurrence(*pace, Cause::FrameRateDependent));
    told.text = say("the client makes {:.0f} inputs a second{}, and each moves the player by {}. "
                    "So the player runs at {:.2f} times the proper speed.",
                    pace->inputsASecond, sure ? ", one in each frame" : "", pace->each, pace->rate);
    told.doubt = sure ? ""
                      : "Either the game makes one input a frame whatever the frame rate, or this "
                        "is a speed hack. The client's intent and frame records would tell which.";
}

} // namespace

Rule frameRateDependentRule() {
    using enum Cause;
    return {.cause = FrameRateDependent,
            .name = "frame-rate-dependent",
            .causeClass = CauseClass::Bug,
            .fix = "Make inputs at a fixed rate, or give each the time that its frame really took.",
            .needs = {{SideRole::Server, RecordKind::Intent}},
            .leadsTo = {ImplausibleClient, IntentBacklog, RulesDiverge, IntentRefused, Unexplained},
            .pause = kLongPause,
            .scan = findFixedStepsPerFrame};
}

} // namespace syncscope::recorder::diagnosis
