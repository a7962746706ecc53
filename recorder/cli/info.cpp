#include "analysis/clock_step_text.hpp"
#include "cli/arguments.hpp"
#include "cli/console.hpp"
#include "cli/json_members.hpp"
#include "cli/name_output.hpp"
#include "cli/rounds_output.hpp"

#include <syncscope/recorder/analysis/facts.hpp>
#include <syncscope/recorder/internal/imported_copy.hpp>
#include <syncscope/recorder/internal/streams.hpp>
#include <syncscope/recorder/text/json_writer.hpp>
#include <syncscope/recorder/text/table.hpp>
#include <syncscope/schema/names.hpp>

#include <fmt/format.h>

#include <cmath>

namespace syncscope::cli {
namespace {

using namespace recorder;

std::vector<std::string> namesOfKinds(RecordSet kinds) {
    std::vector<std::string> names;
    for (std::size_t kind = 0; kind < kRecordKinds; ++kind) {
        if (kinds.has(static_cast<RecordKind>(kind))) {
            names.emplace_back(nameOf(static_cast<RecordKind>(kind)));
        }
    }
    return names;
}

constexpr std::array<std::string_view, 4> kTickBasisNames{"recorded", "packets", "values", "times"};

std::string_view tickBasisOf(const Side& side) {
    return kTickBasisNames[static_cast<std::size_t>(side.tickPlacement.basis)];
}

/// Empty for a side whose ticks are the server's as recorded.
std::string describeTicks(const Side& side) {
    const auto& [basis, confirmed, uncertainty, offset] = side.tickPlacement;
    if (basis == TickBasis::Recorded) {
        return offset          ? fmt::format("as recorded, and {:+} from the server's", *offset)
               : confirmed < 1 ? "its own: placing them needs the server's file"
                               : "";
    }
    if (side.info.role == SideRole::Server) {
        return confirmed < 1 ? "counted from its clock" : "one for each state";
    }
    // Rounded down, so that 100% is all.
    return fmt::format("placed by {}, {:.0f}% confirmed{}{}", tickBasisOf(side),
                       std::floor(100 * confirmed),
                       uncertainty > 0 ? fmt::format(", off by {:.0f} at most", uncertainty) : "",
                       offset ? fmt::format("; its own were {:+} from the server's", *offset) : "");
}

void writeSideInfo(JsonWriter& json, const Match& match, const Side& side) {
    json.member("role", nameOf(side.info.role));
    writeClient(json, "client", match.names(),
                side.info.role == SideRole::Client ? side.info.client : kNoClient);
    json.member("complete", side.complete);
    json.member("seconds", toSeconds(coveredTime(side)));
    json.member("build_label", side.info.buildLabel);
    json.member("writer_version", side.writerVersion);
    json.member("byte_counting", nameOf(side.info.byteCounting));
    json.member("transport", nameOf(side.info.transport));
    json.member("clock", describeClock(side.clock));
    json.member("clock_drift_ppm", side.clock.driftPpm);
    json.member("clock_uncertainty_ms", millisOrNull(side.clock.uncertainty));
    json.key("clock_steps").objects(side.clockSteps, [&](const ClockStep& step) {
        json.member("kind",
                    std::string_view(step.kind == ClockStep::Kind::Step ? "step" : "stray"));
        json.member("at_s", secondsOf(step.time));
        json.member("size_s", toSeconds(step.size));
        json.member("uncertainty_ms", millisOrNull(step.uncertainty));
        json.member("order", step.order);
    });
    json.member("tick_source", nameOf(side.info.tickSource));
    json.key("tick_placement").object([&] {
        json.member("basis", tickBasisOf(side));
        json.member("confirmed", side.tickPlacement.confirmed);
        json.member("uncertainty_ticks", side.tickPlacement.uncertaintyTicks);
        json.member("constant_offset", side.tickPlacement.constantOffset);
    });
    json.key("supplies").values(namesOfKinds(side.info.supplies));
    json.key("settings").object([&] {
        for (const auto& [name, value] : side.info.settings) {
            json.member(name, value);
        }
    });
    json.key("records").object([&] {
        const auto counts = recordCounts(side);
        for (std::size_t kind = 0; kind < counts.size(); ++kind) {
            if (counts[kind] > 0) {
                json.member(nameOf(static_cast<RecordKind>(kind)), counts[kind]);
            }
        }
    });
    json.key("gaps").objects(side.gaps, [&](const Gap& gap) {
        json.member("from_s", secondsOf(side.clock.toMatch(gap.time)));
        json.member("until_s", secondsOf(side.clock.toMatch(gap.until)));
        json.member("dropped", gap.dropped);
        json.member("reason", gap.reason);
    });
}

/// The marks of a match or round, each with its number in the whole match.
std::map<std::size_t, MatchMark> numberedMarks(const Match& match) {
    const Match whole = match.whole();
    std::map<std::size_t, MatchMark> marks;
    std::size_t number = 0;
    for (const MatchMark& mark : distinctMarks(whole)) {
        ++number;
        if (whole.roundAt(mark.time).number == match.roundAt(mark.time).number) {
            marks.emplace(number, mark);
        }
    }
    return marks;
}

std::string infoAsJson(const Match& match) {
    JsonWriter json;
    json.object([&] {
        json.member("match_id", match.id());
        json.member("game", match.description().name);
        json.member("tick_rate", match.description().tickRate);
        json.member("ticks", tickCountOf(match));
        writeTicks(json, match.ticks());
        json.member("seconds", toSeconds(match.range().last - match.range().first));
        json.member("clients", match.clients().size());
        json.member("complete", match.complete());
        json.member("dropped_records", match.droppedRecords());
        writeRounds(json.key("rounds"), match);
        json.key("files").objects(match.files(), [&](const RecordingFile& file) {
            json.member("path", sourceNameOf(file.path()));
            json.member("format_version", file.formatVersion());
        });
        json.key("players").objects(match.clients(), [&](const ClientInfo& client) {
            writeClient(json, "client", match.names(), client.id);
            json.member("name", client.name);
            json.member("has_own_side", !client.sides.empty());
        });
        json.key("sides").objects(match.sides(),
                                  [&](const Side& side) { writeSideInfo(json, match, side); });
        json.key("marks").objects(numberedMarks(match), [&](const auto& numbered) {
            const auto& [number, mark] = numbered;
            json.member("mark", number);
            json.member("round", match.roundAt(mark.time).number);
            json.member("seconds", secondsOf(mark.time));
            json.member("tick", wholeTickAt(match, mark.time).value);
            writeClient(json, "client", match.names(), mark.client);
            json.member("source", nameOf(mark.source));
            json.member("text", mark.text);
        });
    });
    return json.text();
}

Table matchFacts(const Match& match) {
    const auto ticks = match.ticks();
    const Description& game = match.description();
    const bool hasPackets = std::ranges::any_of(match.sides(), [](const Side& side) {
        return recordCounts(side)[static_cast<std::size_t>(RecordKind::Packet)] > 0;
    });
    return {
        {{}, {}},
        {{"Match", match.id()},
         {"Game", game.name},
         {"Build", buildLabelOf(match).empty() ? "not labelled" : buildLabelOf(match)},
         {"Length", fmt::format("{:.1f} s", toSeconds(match.range().last - match.range().first))},
         {"Ticks", ticks ? fmt::format("{} ({}..{}) at {} Hz", tickCountOf(match),
                                       ticks->first.value, ticks->last.value, game.tickRate)
                         : "none"},
         {"Clients", std::to_string(match.clients().size())},
         {"Traffic", hasPackets ? std::string(carrierName(carrierOf(match))) : "not recorded"},
         {"Files", std::to_string(match.files().size())},
         {"Complete", match.complete() ? "yes" : "no"},
         {"Dropped records", std::to_string(match.droppedRecords())}}};
}

Table sideFacts(const Match& match) {
    Table table{{{"Side"},
                 {"Player"},
                 {"Seconds", Align::Right},
                 {"Records", Align::Right},
                 {"Ended"},
                 {"Clock"}}};
    const auto addSide = [&](const Side& side, const std::string& player) {
        std::uint64_t records = 0;
        for (const std::uint64_t count : recordCounts(side)) {
            records += count;
        }
        table.rows.push_back(
            {sideName(match, side), player, fmt::format("{:.1f}", toSeconds(coveredTime(side))),
             withThousands(records), side.complete ? "yes" : "no", describeClock(side.clock)});
    };
    for (const Side& side : match.sides()) {
        if (side.info.role == SideRole::Server &&
            (side.id == match.server() || !side.slices.empty())) {
            addSide(side, "");
        }
    }
    for (const ClientInfo& client : match.clients()) {
        for (const SideId side : client.sides) {
            addSide(match.side(side), client.name);
        }
        if (client.sides.empty()) {
            table.rows.push_back({"client " + match.names().of(client.id), client.name, "", "", "",
                                  "(only the server recorded it)"});
        }
    }
    return table;
}

/// Gaps with one reason that are less than a second apart count as one.
std::vector<Gap> joinedGaps(const Side& side) {
    std::vector<Gap> joined;
    for (const Gap& gap : side.gaps) {
        if (joined.empty() || joined.back().reason != gap.reason ||
            gap.time - joined.back().until >= std::chrono::seconds(1)) {
            joined.push_back(gap);
        } else {
            joined.back().until = std::max(joined.back().until, gap.until);
            joined.back().dropped += gap.dropped;
        }
    }
    return joined;
}

std::string infoAsText(const Match& match) {
    std::string text =
        toText(matchFacts(match)) + roundsText(match) + "\n" + toText(sideFacts(match));
    for (const std::string& note : clockStepNotes(match)) {
        text += note + "\n";
    }
    Table gaps{{{"Gap in"},
                {"From s", Align::Right},
                {"Until s", Align::Right},
                {"Dropped", Align::Right},
                {"Reason"}}};
    for (const Side& side : match.sides()) {
        for (const Gap& gap : joinedGaps(side)) {
            gaps.rows.push_back({sideName(match, side),
                                 fmt::format("{:.2f}", secondsOf(side.clock.toMatch(gap.time))),
                                 fmt::format("{:.2f}", secondsOf(side.clock.toMatch(gap.until))),
                                 withThousands(gap.dropped), std::string(gap.reason)});
        }
    }
    Table marks{{{"Mark", Align::Right},
                 {"Tick", Align::Right},
                 {"Client", Align::Right},
                 {"By"},
                 {"Text"}}};
    for (const auto& [number, mark] : numberedMarks(match)) {
        marks.rows.push_back({std::to_string(number),
                              roundPrefix(match, match.roundAt(mark.time).number) +
                                  std::to_string(wholeTickAt(match, mark.time).value),
                              nameOrNothing(match.names(), mark.client),
                              std::string(nameOf(mark.source)), mark.text});
    }
    Table placed{{{"Ticks of"}, {"Are"}}};
    for (const Side& side : match.sides()) {
        if (const std::string words = describeTicks(side); !words.empty()) {
            placed.rows.push_back({sideName(match, side), words});
        }
    }
    for (const Table* table : {&placed, &gaps, &marks}) {
        text += table->rows.empty() ? "" : "\n" + toText(*table);
    }
    return text;
}

std::string infoAsCsv(const Match& match) {
    return toCsv({{{"match_id"},
                   {"game"},
                   {"build_label"},
                   {"seconds"},
                   {"ticks"},
                   {"clients"},
                   {"complete"},
                   {"dropped_records"},
                   {"rounds"}},
                  {{match.id(), match.description().name, buildLabelOf(match),
                    fmt::format("{}", toSeconds(match.range().last - match.range().first)),
                    std::to_string(tickCountOf(match)), std::to_string(match.clients().size()),
                    match.complete() ? "true" : "false", std::to_string(match.droppedRecords()),
                    std::to_string(match.rounds().size())}}});
}

Outcome runInfo(const Arguments& arguments) {
    const Format format = arguments.format();
    const Match match = arguments.round(openMatch(arguments.recordings()));
    print(format == Format::Json  ? infoAsJson(match)
          : format == Format::Csv ? infoAsCsv(match)
                                  : infoAsText(match));
    return outcomeOf(match);
}

} // namespace

SYNCSCOPE_COMMAND(
    info, {.summary = "Show what a recording holds: its rounds, sides, ticks, gaps and marks",
           .options = {kFormatOption, kRoundOption},
           .examples = "  syncscope info match.syncdb\n"
                       "  syncscope info server.syncdb player.syncdb --format json",
           .run = runInfo})

} // namespace syncscope::cli
