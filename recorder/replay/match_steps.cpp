#include "replay/match_steps.hpp"

#include "analysis/progress_steps.hpp"
#include "diagnosis/findings/diagnoser.hpp"
#include "replay/step_window.hpp"

#include <set>

namespace syncscope::recorder::replay {
namespace {

void noteMissingRecords(const diagnosis::Facts& facts, std::set<std::string>& unknown) {
    const auto note = [&](bool holds, const char* sentence) {
        if (holds) {
            unknown.emplace(sentence);
        }
    };
    const auto onServer = [&](RecordKind kind) { return facts.supplies(facts.server, kind); };
    const diagnosis::InputModel& inputs = facts.model.inputs;
    note(!onServer(RecordKind::ServerState),
         "The server's state is not recorded, so what the client received stands in for it.");
    note(!onServer(RecordKind::Influence),
         "Outside effects are not recorded (influence records of the server), so a push looks "
         "like a step that differs.");
    note(!onServer(RecordKind::IntentApplied),
         "Which inputs ran in which tick is not recorded (intent_applied records of the server).");
    note(!onServer(RecordKind::Intent) && !facts.supplies(facts.own, RecordKind::Intent),
         "Inputs are not recorded (intent records).");
    note(inputs.seenMade() && inputs.seenRunning() && !inputs.haveDuration() &&
             !inputs.tickLocked(),
         "How long inputs last is not recorded, and they are not locked to ticks.");
    note(facts.own && facts.self.predicts && !facts.supplies(facts.own, RecordKind::Reconcile),
         "Corrections are not recorded (reconcile records of the client).");
    note(!facts.self.drivenIsSure,
         "Which entity a client's inputs drive is a guess (`owned` in its control records).");
    note(facts.self.driven.empty() && facts.first<Intent>(facts.server, facts.window) &&
             !facts.supplies(facts.server, RecordKind::Control),
         "Which entity a client's inputs drive is not recorded (control records).");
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
    double done = 0;
    for (const Round& each : match.rounds()) {
        const Match round = match.round(each.number);
        const diagnosis::SideFits fits(round);
        diagnosis::Diagnoser diagnoser(round, {.clients = scope.clients, .ticks = scope.ticks},
                                       diagnosis::Diagnoser::Depth::Model);
        diagnoser.observer = [&](const diagnosis::Facts& facts) {
            noteMissingRecords(facts, unknown);
            const StepWindow window(facts, scope.neighbours);
            std::vector<Step> steps;
            for (const EntityId entity : facts.self.driven) {
                addServerSteps(window, entity, steps);
                addClientSteps(window, entity, steps);
            }
            std::erase_if(steps, [&](const Step& step) {
                return scope.ticks && !scope.ticks->contains(step.tick);
            });
            take(steps);
        };
        const double share = 1 / static_cast<double>(match.rounds().size());
        diagnoser.advance(round, fits, kAllTime.last, stageOf(scope.progress, done, done + share));
        done += share;
        const Diagnosis learned = diagnoser.result(round, fits);
        unknown.insert(learned.misfits.begin(), learned.misfits.end());
    }
    if (match.rounds().size() > 1) {
        unknown.emplace("The moments around a change of round have no steps.");
    }
    return {unknown.begin(), unknown.end()};
}

} // namespace syncscope::recorder::replay
