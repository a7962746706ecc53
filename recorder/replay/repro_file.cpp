#include "replay/repro_file.hpp"

#include "jsonl/json_match.hpp"
#include "replay/step_json.hpp"

#include <fmt/format.h>

namespace syncscope::recorder::replay {
namespace {

constexpr std::size_t kMaxReproBytes = 16'000'000;

void readSteps(JsonObject& file, std::string_view name, SideRole side, Repro& repro) {
    NameBook book;
    file.read(name, [&](JsonValue list) {
        std::size_t number = 0;
        for (const JsonValue element : list.elements()) {
            ++number;
            try {
                repro.steps.push_back(readStep(element, repro.game, book));
            } catch (const Error& error) {
                throw Error(fmt::format("step {}: {}", number, error.what()));
            }
            repro.steps.back().side = side;
        }
    });
}

Repro reproIn(JsonValue json) {
    JsonObject file(json);
    const JsonValue version = file.need(kReproMark);
    if (withinMember(kReproMark, [&] { return version.integer(); }) > kReproVersion) {
        throw Error(fmt::format("this version reads repro files up to version {}; use a newer "
                                "Syncscope",
                                kReproVersion));
    }
    Repro repro;
    UnknownMembers passedOver;
    const JsonValue description = file.need("description");
    withinMember("description", [&] {
        repro.game.description = readDescription(description, passedOver);
        validate(repro.game.description);
    });
    file.read("unknown", [&](JsonValue list) {
        for (const JsonValue sentence : list.elements()) {
            repro.unknown.emplace_back(sentence.text());
        }
    });
    file.read("finding", [&](JsonValue finding) {
        JsonObject(finding).read("field",
                                 [&](JsonValue name) { repro.findingField = name.text(); });
    });
    readSteps(file, "server", SideRole::Server, repro);
    readSteps(file, "client", SideRole::Client, repro);
    file.refuseRepeats();
    return repro;
}

} // namespace

bool isReproFile(const std::filesystem::path& file) {
    if (std::error_code ignored; !std::filesystem::is_regular_file(file, ignored)) {
        return false;
    }
    try {
        // A tool that sorts members moves the mark to the end.
        return LineReader(file).peek(kMaxReproBytes).find(fmt::format("\"{}\"", kReproMark)) !=
               std::string_view::npos;
    } catch (const Error&) {
        return false; // It is no text, and opening it as a recording will say what else is wrong.
    }
}

Repro readRepro(LineReader& lines) {
    const std::string text = lines.rest(kMaxReproBytes);
    try {
        JsonParser parser;
        return reproIn(parser.parse(text));
    } catch (const Error& error) {
        throw Error(fmt::format("{}: {}", lines.name(), error.what()));
    }
}

} // namespace syncscope::recorder::replay
