// Repro files, and the answers of a program that replay runs.

#include "fuzz/target.hpp"
#include "replay/repro_file.hpp"
#include "replay/step_tally.hpp"

namespace syncscope::fuzz {
namespace {

using namespace recorder;

constexpr std::string_view kSoundRepro = R"({"syncscope_repro":1,"unknown":["The map."],
"server":[{"tick":8,"ticks":1,"client":"ada","entity":"18446744073709551614","kind":"ship",
 "state":{"x":1.5,"turn":[0,0,0,1],"yaw":359,"hp":7,"mode":"dive","on":"deck","tag":"a","lit":true},
 "inputs":[{"sequence":3,"tick":8,"seconds":0.05,"view_tick":5.5,"repeated":true,"type":"stick","values":{"push":[1]}}],
 "others":[{"entity":"deck","kind":"ship","state":{"x":"nan"},"inputs":[]}],"caveats":["contact"],
 "result":{"x":1.75,"turn":[0,0,0,-1],"yaw":1,"hp":7,"mode":"fly","on":null,"tag":"b","lit":false}}],
"client":[{"tick":9,"entity":4,"kind":"ship","state":{"x":1},"inputs":[],"result":{"x":2}}],
"description":{"name":"ships","tick_rate":20,"kinds":[{"name":"ship","fields":[
 {"name":"x","step":0.25,"predicted":true},{"name":"turn","count":4,"role":"orientation","predicted":true},
 {"name":"yaw","type":"angle","max":360,"predicted":true},{"name":"hp","type":"integer"},
 {"name":"mode","type":"enum","enumerants":["fly","dive"],"predicted":true},{"name":"on","type":"entity"},
 {"name":"tag","type":"text"},{"name":"lit","type":"bool"}]}],
 "intents":[{"name":"stick","fields":[{"name":"push","type":"integer","count":2}]}]}})";

replay::Repro reproOfText(std::string_view text) {
    LineReader lines = LineReader::ofText("repro.json", std::string(text));
    return replay::readRepro(lines);
}

/// Judges an answer as the command does.
void judgeAnswer(const replay::Repro& repro, const replay::Step& step,
                 const replay::Answer& answer) {
    replay::StepComparer comparer(repro.game.description);
    replay::StepTally tally({.tickRate = repro.game.description.tickRate, .strict = true});
    comparer.learn(step);
    tally.add(step, answer, comparer.compare(step, answer));
    const replay::StepCounts counts = std::move(tally).finish();
    require(counts.exact + counts.withinRounding + counts.differing == 1, "a step counts once");
    require(counts.differing == 0 || !counts.firstDiffering->slots.empty(),
            "a difference has a field");
}

std::vector<std::string> reproSeeds() {
    return {std::string(kSoundRepro)};
}

bool runReproFile(std::string_view input) {
    const replay::Repro repro = reproOfText(input);
    for (const replay::Step& step : repro.steps) {
        JsonWriter json(JsonWriter::Style::OneLine);
        json.object([&] { replay::StepWriter(json, repro.game).request(step, step.state); });
        require(json.text().find('\n') + 1 == json.text().size(), "a step is sent as one line");
        judgeAnswer(repro, step, {.state = step.state});
    }
    return true;
}

std::vector<std::string> answerSeeds() {
    return {
        R"({"id":1,"skip":true})",
        R"({"id":1,"state":{"pos":[1.7],"turn":{"x":0,"y":0,"z":0,"w":1}}})",
        R"({"id":1,"state":{"x":1.7,"turn":[0,0,0,1],"yaw":"inf","hp":6.5,"mode":1,"on":"deck","tag":"b","lit":0}})"};
}

bool runAnswer(std::string_view input) {
    static const replay::Repro repro = reproOfText(kSoundRepro);
    const replay::Answer answer = replay::AnswerReader(repro.game.description).read(input, 1, 0);
    if (!answer.skipped) {
        judgeAnswer(repro, repro.steps[0], answer);
    }
    return true;
}

} // namespace

SYNCSCOPE_FUZZ_TARGET(repro_file, reproSeeds, runReproFile)
SYNCSCOPE_FUZZ_TARGET(replay_answer, answerSeeds, runAnswer)

} // namespace syncscope::fuzz
