#include "replay/match_steps.hpp"

#include "analysis/progress_steps.hpp"
#include "diagnosis/findings/diagnoser.hpp"
#include "replay/step_window.hpp"

#include <future>
#include <set>

namespace syncscope::recorder::replay {
namespace {

/// Enough to make handing them to another thread worth while.
constexpr std::size_t kStepsInBatch = 1000;

void noteMissingRecords(const StepWindow& window, std::set<std::string>& unknown) {
    const diagnosis::Facts& facts = window.facts;
    const diagnosis::InputModel& inputs = facts.model.inputs;
    const auto note = [&](bool holds, const char* sentence) {
        if (holds) {
            unknown.emplace(sentence);
        }
    };
    const auto onServer = [&](RecordKind kind) { return facts.supplies(facts.server, kind); };
    const bool hasInputs = !window.arrived.empty() || !window.made.empty();
    note(!window.hasServerState(),
         "The server's state is not recorded, so what the client received stands in for it.");
    note(!onServer(RecordKind::Influence),
         "A push looks like a step that differs, as the server does not supply influence records.");
    note(hasInputs && !inputs.seenApplied() && !onServer(RecordKind::IntentApplied),
         "Which inputs ran in which tick is not recorded (the server's intent_applied records).");
    note(!inputs.seenMade() && !hasInputs && !onServer(RecordKind::Intent) &&
             !facts.supplies(facts.own, RecordKind::Intent),
         "Inputs are not recorded (intent records).");
    note(inputs.seenMade() && inputs.seenRunning() && !inputs.haveDuration() &&
             !inputs.tickLocked(),
         "How long inputs last is not recorded, and they are not locked to ticks.");
    note(facts.own && facts.self.predicts && !facts.supplies(facts.own, RecordKind::Reconcile),
         "Corrections are not recorded (the client's reconcile records).");
    note(hasInputs && !window.drivenIsSure, "At times no record tells which entity a client's "
                                            "inputs drive (`owned` in control records).");
}

} // namespace

StepGame gameOf(const Match& match) {
    StepGame game{match.description(), match.names()};
    game.description.events.clear();
    game.description.map = {.up = match.description().map.up};
    const diagnosis::NetcodeModel model(match);
    std::uint16_t kind = 0;
    for (Layout& layout : game.description.kinds) {
        std::size_t slot = 0;
        for (Field& field : layout.fields) {
            field.predicted = model.isPredicted({kind, slot});
            slot += field.count;
        }
        ++kind;
    }
    return game;
}

std::vector<std::string> forEachStepBatch(const Match& match, const StepScope& scope,
                                          const std::function<void(std::span<const Step>)>& take) {
    std::set<std::string> unknown;
    std::vector<Step> steps;
    std::vector<Step> handedOver;
    std::future<void> taking;
    const auto handOver = [&] {
        if (taking.valid()) {
            taking.get();
        }
        handedOver.clear();
        handedOver.swap(steps);
        taking = std::async(std::launch::async, [&] { take(handedOver); });
    };
    double done = 0;
    for (const Round& each : match.rounds()) {
        const Match round = match.round(each.number);
        const diagnosis::SideFits fits(round);
        diagnosis::Diagnoser diagnoser(round, {.clients = scope.clients, .ticks = scope.ticks},
                                       diagnosis::Diagnoser::Depth::Model);
        diagnoser.observer = [&](const diagnosis::Facts& facts) {
            const StepWindow window(facts, scope.neighbours);
            noteMissingRecords(window, unknown);
            for (const EntityId entity : window.driven) {
                addServerSteps(window, entity, steps);
                addClientSteps(window, entity, steps);
            }
            std::erase_if(steps, [&](const Step& step) {
                return scope.ticks && !scope.ticks->contains(step.tick);
            });
            if (steps.size() >= kStepsInBatch) {
                handOver();
            }
        };
        const double share = 1 / static_cast<double>(match.rounds().size());
        diagnoser.advance(round, fits, kAllTime.last, stageOf(scope.progress, done, done + share));
        done += share;
        const Diagnosis learned = diagnoser.result(round, fits);
        unknown.insert(learned.misfits.begin(), learned.misfits.end());
    }
    handOver();
    taking.get();
    if (match.rounds().size() > 1) {
        unknown.emplace("The moments around a change of round have no steps.");
    }
    return {unknown.begin(), unknown.end()};
}

} // namespace syncscope::recorder::replay
