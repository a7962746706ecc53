#include "cli/arguments.hpp"
#include "cli/console.hpp"
#include "query/state_cursor.hpp"

#include <syncscope/recorder/convert/query.hpp>
#include <syncscope/recorder/text/json_writer.hpp>
#include <syncscope/recorder/text/table.hpp>

namespace syncscope::cli {
namespace {

using namespace recorder;

/// Results are passed on in parts, so that any number of rows fits in memory.
constexpr std::size_t kPartBytes = 64 * 1024;
constexpr std::size_t kRowsAlignedTogether = 10'000;

void printRowsAsJson(Query& query) {
    JsonWriter json;
    json.array([&] {
        while (const auto* row = query.next()) {
            json.object([&] {
                for (std::size_t column = 0; column < row->size(); ++column) {
                    json.key(query.columns()[column]);
                    writeJson(json, (*row)[column]);
                }
            });
            if (json.text().size() > kPartBytes) {
                print(json.text());
                json.clear();
            }
        }
    });
    print(json.text());
}

void printRowsAsCsv(Query& query) {
    std::string text = csvLine(query.columns());
    while (const auto* row = query.next()) {
        for (const SqlValue& value : *row) {
            if (const auto* word = std::get_if<std::string_view>(&value)) {
                appendCsvCell(text, *word);
            } else {
                text += textOf(value);
            }
            text += &value == &row->back() ? '\n' : ',';
        }
        if (text.size() > kPartBytes) {
            print(text);
            text.clear();
        }
    }
    print(text);
}

void printRowsAsTable(Query& query) {
    Table table;
    for (const std::string& name : query.columns()) {
        table.columns.push_back({name, Align::Right});
    }
    while (const auto* row = query.next()) {
        if (table.rows.size() == kRowsAlignedTogether) {
            print(toText(table));
            table.rows.clear();
            for (Column& column : table.columns) {
                column.heading.clear();
            }
        }
        std::vector<std::string>& cells = table.rows.emplace_back();
        for (const SqlValue& value : *row) {
            if (std::holds_alternative<std::string_view>(value)) {
                table.columns[cells.size()].align = Align::Left;
            }
            cells.push_back(textOf(value));
        }
    }
    print(toText(table));
}

Outcome runQuery(const Arguments& arguments) {
    const Format format = arguments.format();
    std::vector<std::filesystem::path> files = arguments.files();
    files.pop_back();
    if (files.empty()) {
        throw UsageError("give a recording, and then the SQL in quotes");
    }
    const Match match = arguments.round(openMatch(arguments.recordings(files)));
    Query query(match, arguments.operands().back(), showProgress("Running the query"));
    (format == Format::Json  ? printRowsAsJson
     : format == Format::Csv ? printRowsAsCsv
                             : printRowsAsTable)(query);
    return outcomeOf(match);
}

} // namespace

SYNCSCOPE_COMMAND(
    query, {.summary = "Run read-only SQL on a match",
            .operands = {"FILE_THEN_SQL", "Recordings of one match, followed by one SQL statement"},
            .options = {kFormatOption, kRoundOption},
            .examples = "  syncscope query match.syncdb \"SELECT client, sum(bytes) FROM packets "
                        "WHERE fate = 'sent' GROUP BY 1\"\n"
                        "  syncscope query match.syncdb \"SELECT * FROM server_state WHERE tick = "
                        "100 AND entity = 7\"\n"
                        "  syncscope query match.syncdb \"PRAGMA table_info(displayed_state)\"\n\n"
                        "Tables:\n"
                        "  packets, snapshots, intents, acks, corrections, events\n"
                        "  findings, deliveries\n"
                        "  connections, controls, tick_timings, intents_applied, influences,\n"
                        "  reconciles, frames, actions, rewinds, marks, gaps, rounds\n"
                        "  names, logs, counters, notices\n"
                        "  server_state, received_state, predicted_state, displayed_state",
            .run = runQuery})

} // namespace syncscope::cli
