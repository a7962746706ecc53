#include <syncscope/recorder/internal/repro.hpp>

#include "jsonl/json_match.hpp"
#include "replay/match_steps.hpp"
#include "replay/repro_file.hpp"
#include "replay/step_json.hpp"

#include <syncscope/recorder/text/table.hpp>

#include <fmt/format.h>

#include <cmath>
#include <set>

namespace syncscope::recorder {
namespace {

using namespace replay;

/// Long enough for a difference to show as one that lasts.
constexpr double kReproSeconds = 0.3;
constexpr std::size_t kLeastReproSteps = 6;
/// How far from a finding's tick its input, and the client's runs of it, are looked for.
constexpr double kSearchSeconds = 3;

std::int64_t ticksFor(const Match& match, double seconds) {
    return static_cast<std::int64_t>(std::ceil(seconds * match.description().tickRate));
}

bool runsInput(const Step& step, IntentSeq input) {
    return std::ranges::any_of(step.inputs, [&](const StepInput& each) {
        return each.sequence == input && !each.repeated;
    });
}

/// A replay runs inputs again. Of each, this keeps the last run with the mildest caveat.
std::vector<Step> oneRunOfEach(std::vector<Step> steps) {
    const auto rankOf = [](Step step) {
        step.caveats.remove({Caveat::ReplayStart, Caveat::Contact});
        return step.caveats.bits == 0 ? kCaveats.size()
                                      : static_cast<std::size_t>(*step.caveats.gravest());
    };
    std::map<std::int64_t, Step> best;
    for (Step& step : steps) {
        const auto [place, isNew] =
            best.try_emplace(step.lastInput().value_or(IntentSeq{step.tick.value}).value, step);
        if (!isNew && rankOf(step) >= rankOf(place->second)) {
            place->second = std::move(step);
        }
    }
    steps.clear();
    for (auto& [input, step] : best) {
        steps.push_back(std::move(step));
    }
    return steps;
}

/// From the step of the finding's input or tick, whichever is the earlier.
std::vector<Step> stepsFromFinding(const Match& match, std::vector<Step> steps,
                                   const Finding& finding) {
    const auto first = std::ranges::find_if(steps, [&](const Step& step) {
        return step.tick >= finding.tick ||
               (finding.intent && runsInput(step, finding.intent->sequence));
    });
    steps.erase(steps.begin(), first);
    std::size_t count = std::min(kLeastReproSteps, steps.size());
    while (count < steps.size() &&
           (steps[count].tick <= steps.front().tick + ticksFor(match, kReproSeconds) ||
            steps[count].tick <= finding.tick)) {
        ++count;
    }
    steps.resize(count);
    return steps;
}

struct ChosenSteps {
    std::vector<Step> server;
    std::vector<Step> client;
    std::vector<std::string> unknown;
};

ChosenSteps chooseSteps(const Match& round, const Finding& finding) {
    ChosenSteps chosen;
    if (finding.client == kNoClient) {
        return chosen;
    }
    const std::int64_t reach = ticksFor(round, kSearchSeconds);
    std::vector<Step> all;
    chosen.unknown = forEachStepBatch(
        round, {{finding.client}, {{finding.tick - reach, finding.tick + reach}}},
        [&](std::span<const Step> steps) { all.insert(all.end(), steps.begin(), steps.end()); });
    // The finding may be about an entity that the client only sees.
    const EntityId entity =
        all.empty() || std::ranges::count(all, finding.entity, &Step::entity) > 0
            ? finding.entity
            : all.front().entity;
    for (Step& step : all) {
        // The diagnosis has ruled out everything else.
        if (finding.cause == Cause::RulesDiverge && !finding.suspect &&
            (step.tick == finding.tick ||
             (finding.intent && runsInput(step, finding.intent->sequence)))) {
            step.caveats.remove({Caveat::ReplayStart, Caveat::EffectNearby, Caveat::Contact,
                                 Caveat::OtherFieldsChanged, Caveat::EffectsNotRecorded,
                                 Caveat::CorrectionsNotRecorded, Caveat::SlightEffect});
        }
        if (step.entity == entity) {
            (step.side == SideRole::Server ? chosen.server : chosen.client)
                .push_back(std::move(step));
        }
    }
    chosen.server = stepsFromFinding(round, std::move(chosen.server), finding);
    chosen.client = oneRunOfEach(std::move(chosen.client));
    std::set<IntentSeq> inputs;
    for (const Step& step : chosen.server) {
        for (const StepInput& input : step.inputs) {
            if (input.sequence && !input.repeated) {
                inputs.insert(*input.sequence);
            }
        }
    }
    if (inputs.empty()) {
        chosen.client = stepsFromFinding(round, std::move(chosen.client), finding);
    } else {
        std::erase_if(chosen.client, [&](const Step& step) {
            return step.lastInput() < *inputs.begin() || step.lastInput() > *inputs.rbegin();
        });
    }
    return chosen;
}

std::string obstacleTo(const Finding& finding, const ChosenSteps& chosen) {
    if (finding.client == kNoClient) {
        return "it concerns no player's steps";
    }
    std::set<Caveat> caveats;
    for (const std::vector<Step>* steps : {&chosen.server, &chosen.client}) {
        for (const Step& step : *steps) {
            if (step.caveats.allowRun()) {
                return {};
            }
            caveats.insert(*step.caveats.gravest());
        }
    }
    std::string text;
    for (const Caveat caveat : caveats) {
        text += text.empty() ? "in each step here, " : ", or ";
        text += wordsFor(caveat).text;
    }
    const bool lacksRecords = caveats.empty() || caveats.contains(Caveat::InputNotRecorded) ||
                              caveats.contains(Caveat::NoInput);
    return (text.empty() ? "no step is known here" : text) +
           (lacksRecords ? ". Steps need intent records with their values, control records, and "
                           "the server's server_state and intent_applied records or acks. A "
                           "client's steps need its predicted_state records, each with its "
                           "input's number"
                         : "");
}

void noteUnknown(const Description& game, const Finding& finding, ChosenSteps& chosen) {
    std::vector<std::string>& unknown = chosen.unknown;
    if (chosen.server.empty() && chosen.client.empty()) {
        unknown.emplace_back("No step is known here, so there is nothing to replay.");
        return;
    }
    if (chosen.server.empty() || chosen.client.empty()) {
        unknown.emplace_back(chosen.server.empty()
                                 ? "The server's steps are not known here."
                                 : "The client's steps are not known here: it predicts nothing, or "
                                   "its predictions and inputs are not in these files.");
    }
    const Step& first = chosen.server.empty() ? chosen.client.front() : chosen.server.front();
    const Layout& kind = game.kinds[first.kind];
    std::vector<std::string> absent;
    for (std::size_t field = 0; field < kind.fields.size(); ++field) {
        if (kind.fields[field].count == 1 && first.state[kind.firstSlot(field)].isAbsent()) {
            absent.push_back(kind.fields[field].name);
        }
    }
    if (!absent.empty()) {
        unknown.push_back(fmt::format("These fields were not recorded: {}.", joined(absent)));
    }
    unknown.emplace_back("Whatever the step reads besides these fields, such as the map or a "
                         "random seed, is not recorded.");
    if (finding.cause != Cause::RulesDiverge) {
        unknown.push_back(fmt::format("The cause is {}, which may lie outside the step function, "
                                      "so a build may agree with both sides and still have it.",
                                      causeName(finding.cause)));
    }
}

/// The finding's entity at its tick, as the server had it and as the client received it.
void writeFindingStates(JsonWriter& json, StepWriter& writer, const Match& round,
                        const Finding& finding) {
    const auto write = [&](std::string_view name, const auto& batch) {
        if (const auto row = batch ? round.rows().find(*batch, finding.entity) : std::nullopt) {
            json.key(name);
            writer.row(round.description().kinds[row->row->kind], row->values);
        }
    };
    const TickRange at{finding.tick, finding.tick};
    if (const auto server = round.server()) {
        write("server_state", round.last<ServerState>(*server, at));
    }
    if (const auto own = round.sideOf(finding.client, finding.time)) {
        write("received_state", round.last<ReceivedState>(*own, at));
    }
}

void writeFinding(JsonWriter& json, StepWriter& writer, const Match& round,
                  const Finding& finding) {
    json.member("cause", causeName(finding.cause));
    json.member("class", className(classOf(finding)));
    json.member("fingerprint", finding.fingerprint);
    json.member("summary", finding.summary);
    json.member("round", finding.round);
    json.member("tick", finding.tick.value);
    json.key("client");
    writer.client(finding.client);
    json.key("entity");
    writer.entity(finding.entity);
    json.member("input",
                finding.intent ? std::optional(finding.intent->sequence.value) : std::nullopt);
    json.member("field", finding.field.empty() ? std::nullopt : std::optional(finding.field));
    writeFindingStates(json, writer, round, finding);
}

} // namespace

ReproText reproOf(const Match& match, const Finding& finding) {
    const Match round = match.round(finding.round);
    const StepGame game = gameOf(round);
    ChosenSteps chosen = chooseSteps(round, finding);
    noteUnknown(game.description, finding, chosen);

    JsonWriter json;
    StepWriter writer(json, game);
    const auto writeStep = [&](const Step& step) {
        writer.request(step, step.state);
        writer.outcome(step);
    };
    json.object([&] {
        json.member(kReproMark, kReproVersion);
        json.member("match", match.id());
        json.key("finding").object([&] { writeFinding(json, writer, round, finding); });
        json.key("unknown").values(chosen.unknown);
        json.key("server").objects(chosen.server, writeStep);
        json.key("client").objects(chosen.client, writeStep);
        writeDescription(json.key("description"), game.description);
    });
    return {json.text(), chosen.server.size(), chosen.client.size(), chosen.unknown,
            obstacleTo(finding, chosen)};
}

} // namespace syncscope::recorder
