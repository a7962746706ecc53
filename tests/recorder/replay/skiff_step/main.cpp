// skiff-step DRAG ROUNDS SECONDS: the skiffs' step with DRAG times the drag, rounded after each
// input if ROUNDS is 1, and SECONDS long for an input that does not say. It knows of no bumps, as a
// user's first program would not.

#include "recorder/styles/world.hpp"
#include "text/json_reader.hpp"

#include <syncscope/recorder/text/json_writer.hpp>

#include <iostream>

namespace {

using namespace syncscope;
using namespace syncscope::recorder;
using namespace syncscope::styles;

constexpr std::array kReals{std::pair("east", &Skiff::east), std::pair("north", &Skiff::north),
                            std::pair("speed_east", &Skiff::speedEast),
                            std::pair("speed_north", &Skiff::speedNorth),
                            std::pair("heading", &Skiff::heading)};

Input inputIn(JsonObject json, JsonObject& request, double usualSeconds) {
    JsonObject values(json.need("values"));
    // The barge is placed by the tick that an input is for, even if it runs late.
    JsonValue tick = json.peek("tick").value_or(request.need("tick"));
    tick = json.has("repeated") ? tick : json.peek("intended_tick").value_or(tick);
    tick = values.peek("barge_clock").value_or(tick);
    return {.tick = tick.number(),
            .duration =
                fromSeconds(json.has("seconds") ? json.need("seconds").number() : usualSeconds),
            .controls = {static_cast<int>(values.need("throttle").integer()),
                         static_cast<int>(values.need("rudder").integer()),
                         values.need("boost").boolean()}};
}

} // namespace

int main(int argc, char** argv) {
    if (argc != 4) {
        return 2;
    }
    std::ios::sync_with_stdio(false);
    JsonParser parser;
    for (std::string line; std::getline(std::cin, line);) {
        JsonObject request(parser.parse(line));
        JsonObject state(request.need("state"));
        Rules rules{.tickRate = request.need("tick_rate").number(),
                    .roundsEachStep = *argv[2] == '1'};
        rules.drag *= std::stof(argv[1]);
        Skiff skiff{.boostWaitMs = static_cast<int>(state.need("boost_wait").integer())};
        for (const auto& [name, member] : kReals) {
            skiff.*member = static_cast<float>(state.need(name).number());
        }
        for (const JsonValue each : request.need("inputs").elements()) {
            step(skiff, inputIn(JsonObject(each), request, std::stod(argv[3])), rules, {}, 0);
        }
        JsonWriter json(JsonWriter::Style::OneLine);
        json.object([&] {
            json.member("id", request.need("id").integer());
            json.key("state").object([&] {
                json.member("boost_wait", skiff.boostWaitMs);
                for (const auto& [name, member] : kReals) {
                    json.member(name, double{skiff.*member});
                }
            });
        });
        std::cout << json.text() << std::flush;
    }
}
