#include "cli/analyze_output.hpp"
#include "cli/name_output.hpp"
#include "cli/netcode_output.hpp"
#include "cli/rounds_output.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>
#include <syncscope/recorder/analysis/facts.hpp>
#include <syncscope/recorder/text/json_writer.hpp>
#include <syncscope/recorder/text/strings.hpp>
#include <syncscope/recorder/text/table.hpp>
#include <syncscope/schema/names.hpp>

#include <fmt/format.h>

#include <cmath>
#include <set>

namespace syncscope::cli {
namespace {

using namespace recorder;

std::optional<double> millisOrNull(std::optional<Micros> span) {
    return span ? std::optional(toMillis(*span)) : std::nullopt;
}

void writeFinding(JsonWriter& json, const Match& match, const Finding& finding) {
    json.member("cause", causeName(finding.cause));
    json.member("class", className(classOf(finding)));
    writeClient(json, "client", match.names(), finding.client);
    writeEntity(json, "entity", match.names(), finding.entity);
    json.member("round", finding.round);
    json.member("first_tick", finding.ticks.first.value);
    json.member("last_tick", finding.ticks.last.value);
    json.member("tick", finding.tick.value);
    json.member("summary", finding.summary);
    json.member("occurrences", finding.occurrences);
    json.member("corrections", finding.corrections);
    json.member("size", finding.size);
    json.member("unit", finding.unit);
    json.member("impact", finding.impact);
    json.member("intent",
                finding.intent ? std::optional(finding.intent->sequence.value) : std::nullopt);
    json.member("field", finding.field.empty() ? std::nullopt : std::optional(finding.field));
    json.member("fingerprint", finding.fingerprint);
    json.member("fix", finding.fix);
    json.member("command", openCommand(match, finding));
    json.key("evidence").objects(finding.evidence, [&](const Evidence& evidence) {
        json.member("side", sideName(match, match.side(evidence.side)));
        json.member("record", nameOf(evidence.kind));
        json.member("order", evidence.order);
        json.member("seconds", secondsOf(evidence.time));
        json.member("text", evidence.text);
    });
    json.key("episodes").objects(finding.episodes, [&](TickRange ticks) {
        json.member("first_tick", ticks.first.value);
        json.member("last_tick", ticks.last.value);
    });
    json.key("other_episodes").objects(finding.otherEpisodes, [&](const RoundTicks& each) {
        json.member("round", each.round);
        json.member("first_tick", each.ticks.first.value);
        json.member("last_tick", each.ticks.last.value);
    });
}

std::string diagnosisAsJson(const Match& match, const Diagnosis& diagnosis) {
    std::map<Cause, std::size_t> byCause;
    for (const Correction& correction : diagnosis.corrections) {
        ++byCause[correction.cause];
    }
    JsonWriter json;
    json.object([&] {
        json.key("findings").objects(diagnosis.findings, [&](const Finding& finding) {
            writeFinding(json, match, finding);
        });
        json.key("corrections").object([&] {
            json.member("recorded", diagnosis.correctionsRecorded);
            json.member("total", diagnosis.corrections.size());
            json.member("explained", diagnosis.explained());
            json.key("by_cause").object([&] {
                for (const auto& [cause, count] : byCause) {
                    json.member(causeName(cause), count);
                }
            });
        });
        json.member("mispredictions", diagnosis.mispredictions);
        writeNetcode(json.key("netcode"), diagnosis.netcode);
        json.key("limits").values(diagnosis.limits);
    });
    return json.text();
}

std::string diagnosisAsCsv(const Match& match, const Diagnosis& diagnosis) {
    Table table{{{"cause"},
                 {"class"},
                 {"client"},
                 {"entity"},
                 {"first_tick"},
                 {"last_tick"},
                 {"occurrences"},
                 {"corrections"},
                 {"size"},
                 {"unit"},
                 {"summary"},
                 {"fix"},
                 {"command"},
                 {"field"},
                 {"fingerprint"},
                 {"client_name"},
                 {"entity_name"},
                 {"round"}}};
    for (const Finding& finding : diagnosis.findings) {
        table.rows.push_back(
            {std::string(causeName(finding.cause)), std::string(className(classOf(finding))),
             finding.client == kNoClient ? "" : std::to_string(finding.client.value),
             finding.entity == kNoEntity ? "" : std::to_string(finding.entity.value),
             std::to_string(finding.ticks.first.value), std::to_string(finding.ticks.last.value),
             std::to_string(finding.occurrences), std::to_string(finding.corrections),
             fmt::format("{}", finding.size), finding.unit, finding.summary, finding.fix,
             openCommand(match, finding), finding.field, finding.fingerprint,
             nameOrNothing(match.names(), finding.client),
             nameOrNothing(match.names(), finding.entity), std::to_string(finding.round)});
    }
    return toCsv(table);
}

std::string tickSpanText(TickRange ticks) {
    return ticks.first == ticks.last ? std::to_string(ticks.first.value)
                                     : fmt::format("{}..{}", ticks.first.value, ticks.last.value);
}

/// Safe for a terminal, indented, and broken between words.
std::string paragraph(std::string_view text) {
    constexpr std::size_t kWidth = 96;
    const std::string safe = printable(text);
    std::string lines;
    for (std::string_view rest = safe; !rest.empty();) {
        const std::size_t end =
            std::min(rest.size(), rest.size() <= kWidth ? rest.size() : rest.rfind(' ', kWidth));
        lines += fmt::format("   {}\n", rest.substr(0, end));
        rest.remove_prefix(std::min(rest.size(), end + 1));
    }
    return lines;
}

std::string findingInFull(const Match& match, const Finding& finding, std::size_t rank) {
    std::string text =
        fmt::format("{}. {} ({}): {}, {}ticks {}\n", rank, causeName(finding.cause),
                    className(classOf(finding)), counted(finding.occurrences, "time"),
                    roundPrefix(match, finding.round), tickSpanText(finding.ticks));
    text += paragraph(finding.summary);
    for (const Evidence& evidence : finding.evidence) {
        text += fmt::format("   - {:.3f} s, {} {}: {}\n", secondsOf(evidence.time),
                            printable(sideName(match, match.side(evidence.side))),
                            nameOf(evidence.kind), printable(evidence.text));
    }
    return text + paragraph(fmt::format("Fix: {}", finding.fix)) +
           fmt::format("   {}\n\n", printable(openCommand(match, finding)));
}

/// The places of the findings to tell in full: every bug, cheat and suspect, then the worst of each
/// other cause, and only then the same cause again for another client.
std::set<std::size_t> toTellInFull(const std::vector<Finding>& findings, std::size_t count) {
    std::set<std::size_t> chosen;
    std::set<Cause> told;
    for (const bool repeats : {false, true}) {
        for (std::size_t index = 0; index < findings.size() && chosen.size() < count; ++index) {
            const CauseClass kind = classOf(findings[index]);
            if (told.insert(findings[index].cause).second || repeats || findings[index].suspect ||
                kind == CauseClass::Bug || kind == CauseClass::Cheat) {
                chosen.insert(index);
            }
        }
    }
    return chosen;
}

std::string sizeText(const Finding& finding) {
    const double size = std::abs(finding.size);
    const bool whole = size >= 10 || size == std::round(size);
    if (size == 1 && finding.unit == "inputs") {
        return fmt::format("{} input", finding.size);
    }
    return size == 0    ? ""
           : size < 0.1 ? fmt::format("{:.2g} {}", finding.size, finding.unit)
                        : fmt::format("{:.{}f} {}", finding.size, whole ? 0 : 2, finding.unit);
}

std::string headline(const Diagnosis& diagnosis) {
    const std::size_t total = diagnosis.corrections.size();
    std::string text = counted(diagnosis.findings.size(), "finding") + "; ";
    text += !diagnosis.correctionsRecorded ? "corrections are not recorded"
                                           : counted(total, "correction");
    text += total == 0
                ? ""
                : fmt::format(", of which {} explained", withThousands(diagnosis.explained()));
    if (diagnosis.mispredictions > 0) {
        text += fmt::format("; the values show {}{}",
                            counted(diagnosis.mispredictions, "misprediction"),
                            diagnosis.correctionsRecorded ? " more" : "");
    }
    return text + ".\n\n";
}

std::string diagnosisAsText(const Match& match, const Diagnosis& diagnosis, std::size_t inFull) {
    std::string text = headline(diagnosis);
    Table rest{{{"", Align::Right},
                {"Cause"},
                {"Class"},
                {"Client", Align::Right},
                {"Times", Align::Right},
                {"Ticks"},
                {"See tick", Align::Right},
                {"Size", Align::Right}}};
    const std::set<std::size_t> chosen = toTellInFull(diagnosis.findings, inFull);
    for (std::size_t index = 0; index < diagnosis.findings.size(); ++index) {
        const Finding& finding = diagnosis.findings[index];
        if (chosen.contains(index)) {
            text += findingInFull(match, finding, index + 1);
            continue;
        }
        rest.rows.push_back(
            {fmt::format("{}.", index + 1), std::string(causeName(finding.cause)),
             std::string(className(classOf(finding))),
             finding.client == kNoClient ? "server" : match.names().of(finding.client),
             withThousands(finding.occurrences),
             roundPrefix(match, finding.round) + tickSpanText(finding.ticks),
             std::to_string(finding.tick.value), sizeText(finding)});
    }
    text += rest.rows.empty() ? "" : toText(rest) + "\n";
    text += netcodeText(diagnosis.netcode);
    for (const std::string& limit : diagnosis.limits) {
        text += fmt::format("Note: {}\n", printable(limit));
    }
    text.erase(text.find_last_not_of('\n') + 1);
    return text + "\n";
}

using NamedSighting = std::pair<const char*, const std::optional<Sighting>*>;

std::array<NamedSighting, 4> sightingsOf(const JudgedAction& action) {
    return {{{"caster_view", &action.casterView},
             {"rewound", &action.rewound},
             {"present", &action.present},
             {"target_view", &action.targetView}}};
}

void writeVerdict(JsonWriter& json, const Names& names, const JudgedAction& action) {
    json.member("tick", action.tick.value);
    writeClient(json, "caster", names, action.caster);
    json.member("action", action.action.value);
    json.member("name", action.name);
    writeEntity(json, "target", names, action.target);
    writeClient(json, "target_client", names, action.targetClient);
    json.member("hit", action.hit);
    json.member("clamp", nameOf(action.clamp));
    json.member("claimed_tick", action.claimedTick);
    json.member("used_tick", action.usedTick);
    json.member("margin", action.margin);
    json.member("why", action.why);
    for (const auto& [name, maybe] : sightingsOf(action)) {
        if (!*maybe) {
            json.member(name, std::nullopt);
            continue;
        }
        const Sighting& sighting = **maybe;
        json.key(name).object([&] {
            json.member("tick", sighting.tick);
            json.key("position")
                .values(std::array{sighting.position.x, sighting.position.y, sighting.position.z});
            json.member("ahead_ms", millisOrNull(sighting.ahead));
            json.member("distance", sighting.distance);
        });
    }
}

std::vector<std::vector<std::string>> sightingRows(const JudgedAction& action) {
    std::vector<std::vector<std::string>> rows;
    for (const auto& [name, maybe] : sightingsOf(action)) {
        if (const std::optional<Sighting>& sighting = *maybe) {
            rows.push_back(
                {name, sighting->tick ? fmt::format("{:.2f}", *sighting->tick) : "",
                 sighting->ahead ? std::to_string(std::llround(toMillis(*sighting->ahead))) : "",
                 fmt::format("{:.2f}", sighting->distance),
                 fmt::format("{:.2f}", sighting->position.x),
                 fmt::format("{:.2f}", sighting->position.y),
                 fmt::format("{:.2f}", sighting->position.z)});
        }
    }
    return rows;
}

} // namespace

std::string diagnosisText(const Match& match, const Diagnosis& diagnosis, Format format,
                          std::size_t inFull) {
    if (format == Format::Table) {
        return diagnosisAsText(match, diagnosis, inFull);
    }
    return format == Format::Json ? diagnosisAsJson(match, diagnosis)
                                  : diagnosisAsCsv(match, diagnosis);
}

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

std::string verdictsText(const Match& match, const std::vector<JudgedAction>& actions,
                         Format format) {
    if (format == Format::Json) {
        JsonWriter json;
        json.object([&] {
            json.key("verdicts").objects(actions, [&](const JudgedAction& action) {
                json.member("round", match.roundAt(action.time).number);
                writeVerdict(json, match.names(), action);
            });
        });
        return json.text();
    }
    Table all{{{"judged_tick"},
               {"caster"},
               {"action"},
               {"target"},
               {"hit"},
               {"view"},
               {"tick"},
               {"ahead_ms"},
               {"distance"},
               {"x"},
               {"y"},
               {"z"},
               {"caster_name"},
               {"target_name"}}};
    const Names& names = match.names();
    const std::string unit = positionUnitOf(match.description());
    std::string text = actions.empty() ? "No action was judged with a rewind there.\n" : "";
    for (const JudgedAction& action : actions) {
        const Table views{{{"Target in"},
                           {"Tick", Align::Right},
                           {"Ahead ms", Align::Right},
                           {"Apart " + unit, Align::Right},
                           {"x", Align::Right},
                           {"y", Align::Right},
                           {"z", Align::Right}},
                          sightingRows(action)};
        text += fmt::format(
            "{}Tick {}: client {}'s {} {} {} entity {}{}\n{}\n{}", text.empty() ? "" : "\n",
            action.tick.value, printable(names.of(action.caster)),
            action.name.empty() ? "action" : printable(action.name), action.action.value,
            action.hit ? "hit" : "missed", printable(names.of(action.target)),
            action.targetClient == kNoClient
                ? ""
                : fmt::format(" (client {})", printable(names.of(action.targetClient))),
            paragraph(action.why), toText(views));
        for (std::vector<std::string> row : views.rows) {
            row.insert(row.begin(),
                       {std::to_string(action.tick.value), std::to_string(action.caster.value),
                        std::to_string(action.action.value), std::to_string(action.target.value),
                        action.hit ? "true" : "false"});
            row.insert(row.end(), {names.of(action.caster), nameOrNothing(names, action.target)});
            all.rows.push_back(std::move(row));
        }
    }
    return format == Format::Csv ? toCsv(all) : text;
}

} // namespace syncscope::cli
