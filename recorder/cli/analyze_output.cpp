#include "cli/analyze_output.hpp"
#include "cli/json_members.hpp"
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

void writeFinding(JsonWriter& json, const Match& match, const Finding& finding) {
    json.member("cause", causeName(finding.cause));
    json.member("class", className(classOf(finding)));
    writeClient(json, "client", match.names(), finding.client);
    writeEntity(json, "entity", match.names(), finding.entity);
    json.member("round", finding.round);
    writeTicks(json, finding.ticks);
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
        writeTicks(json, ticks);
    });
    json.key("other_episodes").objects(finding.otherEpisodes, [&](const RoundTicks& each) {
        json.member("round", each.round);
        writeTicks(json, each.ticks);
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

} // namespace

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

std::string diagnosisText(const Match& match, const Diagnosis& diagnosis, Format format,
                          std::size_t inFull) {
    if (format == Format::Table) {
        return diagnosisAsText(match, diagnosis, inFull);
    }
    return format == Format::Json ? diagnosisAsJson(match, diagnosis)
                                  : diagnosisAsCsv(match, diagnosis);
}

} // namespace syncscope::cli
