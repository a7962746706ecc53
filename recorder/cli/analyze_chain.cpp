// What `syncscope analyze --intent` prints: one input's path.

#include "cli/analyze_output.hpp"
#include "cli/json_members.hpp"
#include "cli/name_output.hpp"

#include <syncscope/recorder/analysis/facts.hpp>
#include <syncscope/recorder/text/json_writer.hpp>
#include <syncscope/recorder/text/strings.hpp>
#include <syncscope/recorder/text/table.hpp>
#include <syncscope/schema/names.hpp>

#include <fmt/format.h>

namespace syncscope::cli {

using namespace recorder;

std::string chainText(const Match& match, const Chain& chain, Format format) {
    const auto since = [&](const ChainStep& step) {
        return toMillis(step.time - chain.steps.front().time);
    };
    if (format == Format::Json) {
        JsonWriter json;
        json.object([&] {
            writeClient(json, "client", match.names(), chain.intent.client);
            json.member("epoch", chain.intent.epoch.value);
            json.member("intent", chain.intent.sequence.value);
            json.member("uncertainty_ms", millisOrNull(chain.uncertainty));
            json.key("steps").objects(chain.steps, [&](const ChainStep& step) {
                json.member("stage", stageName(step.stage));
                json.member("side", nameOf(step.side));
                json.member("seconds", secondsOf(step.time));
                json.member("after_ms", since(step));
                json.member("text", step.text);
            });
            json.key("notes").values(chain.notes);
        });
        return json.text();
    }
    Table table{{{"stage"}, {"side"}, {"after_ms", Align::Right}, {"text"}}};
    for (const ChainStep& step : chain.steps) {
        table.rows.push_back({std::string(stageName(step.stage)), std::string(nameOf(step.side)),
                              fmt::format("{:.1f}", since(step)), step.text});
    }
    if (format == Format::Csv) {
        return toCsv(table);
    }
    std::string text = fmt::format(
        "Intent {} of client {}, epoch {}\n\n{}", chain.intent.sequence.value,
        printable(match.names().of(chain.intent.client)), chain.intent.epoch.value, toText(table));
    text +=
        chain.uncertainty
            ? fmt::format("\nThe server's times may be off against the client's by {:.1f} ms.\n",
                          toMillis(*chain.uncertainty))
            : "\n";
    for (const std::string& note : chain.notes) {
        text += note + "\n";
    }
    return text;
}

} // namespace syncscope::cli
