#include "cli/replay_output.hpp"

#include <syncscope/recorder/text/strings.hpp>
#include <syncscope/recorder/text/table.hpp>

#include <fmt/format.h>

namespace syncscope::cli {
namespace {

using namespace recorder;
using replay::Agreement;

std::string_view agreementName(Agreement agreement) {
    return std::array{"agrees", "differs", "unknown"}[static_cast<std::size_t>(agreement)];
}

bool sideAgrees(const ReplayReport& report, std::size_t side) {
    return report.sides[side].counts.agreement() == Agreement::Agrees;
}

std::string replayHeadline(const ReplayReport& report) {
    const Agreement server = report.sides[0].counts.agreement();
    const Agreement client = report.sides[1].counts.agreement();
    if (server == client) {
        return std::array{
            "This build agrees with both the recorded server and the recorded client.",
            "This build agrees with neither the recorded server nor the recorded client.",
            "There is no verdict on either side."}[static_cast<std::size_t>(server)];
    }
    const std::size_t lead = server < client ? 0 : 1;
    const std::string_view other = kReplaySides[1 - lead];
    return fmt::format("This build {} the recorded {}{}",
                       sideAgrees(report, lead) ? "agrees with" : "differs from",
                       kReplaySides[lead],
                       std::max(server, client) == Agreement::Unknown
                           ? fmt::format(". There is no verdict on the {}.", other)
                           : fmt::format(", and differs from the recorded {}.", other));
}

/// Where one client's build is not the others', a side's verdict hides which this build is.
std::string mixedClientsText(const ReplayReport& report, std::size_t side) {
    const replay::StepCounts& counts = report.sides[side].counts;
    std::map<Agreement, std::vector<std::string>> names;
    for (const auto& [client, steps] : counts.byClient) {
        names[counts.agreementOf(steps)].push_back(report.game.names.of(client));
    }
    if (!names.contains(Agreement::Agrees) || !names.contains(Agreement::Differs)) {
        return {};
    }
    const auto listed = [&](Agreement agreement) {
        return (names[agreement].size() == 1 ? "client " : "clients ") +
               printable(joined(names[agreement]));
    };
    return fmt::format(
        "It agrees with {2}{0}, and differs from {2}{1}. --client chooses whose steps count.\n",
        listed(Agreement::Agrees), listed(Agreement::Differs),
        side == 0 ? "the server's steps for " : "");
}

Table replayCountsTable(const ReplayReport& report, Format format) {
    const bool forPeople = format == Format::Table;
    Table table{{{forPeople ? "Side" : "side"},
                 {forPeople ? "Verdict" : "verdict"},
                 {forPeople ? "Exact" : "exact", Align::Right},
                 {forPeople ? "Within rounding" : "within_rounding", Align::Right},
                 {forPeople ? "Differing" : "differing", Align::Right},
                 {forPeople ? "Left out" : "left_out", Align::Right}}};
    for (std::size_t side = 0; side < report.sides.size(); ++side) {
        const replay::StepCounts& counts = report.sides[side].counts;
        auto& row = table.rows.emplace_back();
        row.emplace_back(kReplaySides[side]);
        row.emplace_back(agreementName(counts.agreement()));
        for (const std::size_t count :
             {counts.exact, counts.withinRounding, counts.differing, counts.leftOutCount()}) {
            row.push_back(forPeople ? withThousands(count) : std::to_string(count));
        }
    }
    return table;
}

std::string replayPlace(const ReplayReport& report, std::size_t round, Tick tick, ClientId client) {
    return fmt::format("{}tick {}, client {}",
                       report.hasRounds ? fmt::format("round {}, ", round) : "", tick.value,
                       report.game.names.of(client));
}

std::string mismatchText(const ReplayReport& report, const replay::Mismatch& mismatch) {
    const std::vector<Slot> slots = slotsOf(report.game.description.kinds[mismatch.kind]);
    const Names& names = report.game.names;
    Table table{{{""},
                 {"Field"},
                 {"Start", Align::Right},
                 {"This build", Align::Right},
                 {"Recorded", Align::Right}}};
    for (const auto& each : mismatch.slots) {
        const Field& field = slots[each.slot].field;
        const auto text = [&](Value value) {
            return field.isReal() && !value.isAbsent() ? fmt::format("{:.9g}", value.asReal())
                                                       : names.of(field, value);
        };
        table.rows.push_back(
            {"", slots[each.slot].name, text(each.start), text(each.program), text(each.recorded)});
    }
    return printable(
               fmt::format("{}{}, field {}",
                           replayPlace(report, mismatch.round, mismatch.tick, mismatch.client),
                           mismatch.input ? fmt::format(", input {}", mismatch.input->value) : "",
                           slots[mismatch.slots.front().slot].name)) +
           "\n" + toText(table);
}

std::string replaySideText(const ReplayReport& report, std::size_t side) {
    const auto& [counts, unanswered, drift] = report.sides[side];
    const std::string_view name = kReplaySides[side];
    std::string text;
    if (counts.firstDiffering) {
        text += fmt::format("\nFirst difference from the {}: {}", name,
                            mismatchText(report, *counts.firstDiffering));
    }
    const auto placeOf = [](const replay::Mismatch& each) {
        return std::pair(each.round, each.tick);
    };
    if (counts.firstDoubtful && (!counts.firstDiffering || placeOf(*counts.firstDoubtful) <
                                                               placeOf(*counts.firstDiffering))) {
        text +=
            fmt::format("\nFirst difference from the {} that is left out (--strict counts it): {}",
                        name, mismatchText(report, *counts.firstDoubtful));
    }
    Table leftOut{{{""}, {"", Align::Right}, {""}}};
    for (const auto& [caveat, count] : counts.leftOut) {
        leftOut.rows.push_back(
            {"", withThousands(count),
             fmt::format("{}{}", isRun(caveat) ? "differed, but " : "", wordsFor(caveat).text)});
    }
    if (!leftOut.rows.empty()) {
        text += fmt::format("\nSteps of the {} that are left out:\n{}", name, toText(leftOut));
    }
    Table drifts{{{""}, {"Field"}, {"Drift", Align::Right}, {"After", Align::Right}, {"At"}}};
    for (const auto& [field, each] : drift) {
        drifts.rows.push_back(
            {"", field, std::string(trimmed(fmt::format("{:.4g} {}", each.size, each.unit))),
             counted(each.steps, "step"), replayPlace(report, each.round, each.tick, each.client)});
    }
    if (report.ranFreely && counts.exact + counts.withinRounding + counts.differing > 0) {
        text += drift.empty()
                    ? fmt::format("\nRunning freely, it never drifts from the {}.\n", name)
                    : fmt::format("\nRunning freely, its largest drift from the {}:\n{}", name,
                                  toText(drifts));
    }
    if (!unanswered.empty()) {
        text += fmt::format("\nNot compared with the {}, as the program never gave them: {}\n",
                            name, printable(joined(unanswered)));
    }
    return text;
}

void writeReplayPlace(JsonWriter& json, const ReplayReport& report, std::size_t round, Tick tick,
                      ClientId client) {
    json.member("round", round);
    json.member("tick", tick.value);
    json.member("client", client.value);
    json.member("client_name", report.game.names.of(client));
}

void writeMismatch(JsonWriter& json, const ReplayReport& report,
                   const std::optional<replay::Mismatch>& mismatch) {
    if (!mismatch) {
        json.value(std::nullopt);
        return;
    }
    const std::vector<Slot> slots = slotsOf(report.game.description.kinds[mismatch->kind]);
    replay::StepWriter writer(json, report.game);
    json.object([&] {
        writeReplayPlace(json, report, mismatch->round, mismatch->tick, mismatch->client);
        json.member("entity", mismatch->entity.value);
        json.member("entity_name", report.game.names.of(mismatch->entity));
        json.member("input",
                    mismatch->input ? std::optional(mismatch->input->value) : std::nullopt);
        json.member("field", slots[mismatch->slots.front().slot].name);
        json.key("fields").objects(mismatch->slots, [&](const replay::Mismatch::InSlot& each) {
            json.member("name", slots[each.slot].name);
            for (const auto& [name, value] : {std::pair("start", each.start),
                                              {"program", each.program},
                                              {"recorded", each.recorded}}) {
                json.key(name);
                writer.value(slots[each.slot].field, value);
            }
        });
    });
}

void writeReplaySide(JsonWriter& json, const ReplayReport& report, const replay::SideReplay& side) {
    const replay::StepCounts& counts = side.counts;
    json.member("verdict", agreementName(counts.agreement()));
    json.member("exact", counts.exact);
    json.member("within_rounding", counts.withinRounding);
    json.member("differing", counts.differing);
    json.member("left_out", counts.leftOutCount());
    json.key("left_out_by_caveat").object([&] {
        for (const auto& [caveat, count] : counts.leftOut) {
            json.member(wordsFor(caveat).name, count);
        }
    });
    json.key("clients").objects(counts.byClient, [&](const auto& each) {
        json.member("client", each.first.value);
        json.member("client_name", report.game.names.of(each.first));
        json.member("verdict", agreementName(counts.agreementOf(each.second)));
    });
    writeMismatch(json.key("first_difference"), report, counts.firstDiffering);
    writeMismatch(json.key("first_left_out_difference"), report, counts.firstDoubtful);
    json.key("unanswered").values(side.unanswered);
    json.key("drift").objects(side.drift, [&](const auto& each) {
        json.member("field", each.first);
        json.member("size", each.second.size);
        json.member("steps", each.second.steps);
        writeReplayPlace(json, report, each.second.round, each.second.tick, each.second.client);
    });
}

std::string replayJson(const ReplayReport& report) {
    JsonWriter json;
    json.object([&] {
        json.member("agrees_with", sideAgrees(report, 0)
                                       ? (sideAgrees(report, 1) ? "both" : "server")
                                   : sideAgrees(report, 1) ? "client"
                                                           : "neither");
        for (std::size_t side = 0; side < report.sides.size(); ++side) {
            json.key(kReplaySides[side]).object([&] {
                writeReplaySide(json, report, report.sides[side]);
            });
        }
        json.key("unknown").values(report.unknown);
    });
    return json.text();
}

} // namespace

std::string replayText(const ReplayReport& report, Format format) {
    if (format != Format::Table) {
        return format == Format::Json ? replayJson(report)
                                      : toCsv(replayCountsTable(report, format));
    }
    std::string text = replayHeadline(report) + "\n" + mixedClientsText(report, 0) +
                       mixedClientsText(report, 1) + "\n" +
                       toText(replayCountsTable(report, format)) + replaySideText(report, 0) +
                       replaySideText(report, 1);
    text += report.unknown.empty() ? "" : "\nNot known:\n";
    for (const std::string& sentence : report.unknown) {
        text += "  " + printable(sentence) + "\n";
    }
    return text;
}

} // namespace syncscope::cli
