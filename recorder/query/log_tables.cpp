#include "query/log_tables.hpp"

#include "analysis/progress_steps.hpp"

#include <syncscope/recorder/analysis/facts.hpp>
#include <syncscope/recorder/text/strings.hpp>
#include <syncscope/schema/names.hpp>

#include <fmt/format.h>

#include <cmath>

namespace syncscope::recorder {
namespace {

constexpr std::string_view kCommonLogColumns =
    "recorded_by TEXT, side_name TEXT, time_us INTEGER, seconds REAL, tick INTEGER, "
    "client INTEGER, client_name TEXT";

class LogTableWriter {
public:
    LogTableWriter(Database& database, const Match& match, std::string_view statement,
                   const Progress& progress)
        : database_(database), match_(match), statement_(lowerCase(statement)),
          progress_(progress) {}

    /// `insertRow(record, insert)` passes the values of the table's own columns to `insert`. Their
    /// parameters in `values` count from 8.
    template <class R>
    void add(std::string_view table, std::string_view columns, std::string_view values,
             auto insertRow) {
        database_.execute(
            fmt::format("CREATE TEMP TABLE {} ({}, {})", table, kCommonLogColumns, columns));
        if (statement_.find(table) == std::string::npos) {
            return;
        }
        Statement insert = database_.prepare(fmt::format(
            "INSERT INTO temp.{} VALUES (?1, ?2, ?3, ?4, ?5, ?6, iif(?6 IS NULL, NULL, ?7), {})",
            table, values));
        database_.execute("BEGIN");
        for (const Side& side : match_.sides()) {
            const std::string name = sideName(match_, side);
            match_.forEach<R>(side.id, kAllTime, [&](const R& record) {
                advance(progress_, 0.0);
                insertRow(record, [&](const auto&... own) {
                    insert.run(nameOf(side.info.role), name, record.time.time_since_epoch().count(),
                               secondsOf(side.clock.toMatch(record.time)),
                               record.tick ? std::optional(record.tick->value) : std::nullopt,
                               record.client == kNoClient
                                   ? std::nullopt
                                   : std::optional<std::int64_t>(record.client.value),
                               match_.names().of(record.client), own...);
                });
            });
        }
        database_.execute("COMMIT");
    }

private:
    Database& database_;
    const Match& match_;
    const std::string statement_;
    const Progress& progress_;
};

} // namespace

void addLogTables(Database& database, const Match& match, std::string_view statement,
                  const Progress& progress) {
    LogTableWriter tables(database, match, statement, progress);
    tables.add<LogLine>(
        "logs", "entity INTEGER, entity_name TEXT, level TEXT, category TEXT, text TEXT",
        "?8, iif(?8 IS NULL, NULL, ?9), ?10, ?11, ?12", [&](const LogLine& line, auto insert) {
            insert(line.entity == kNoEntity
                       ? std::nullopt
                       : std::optional(static_cast<std::int64_t>(line.entity.value)),
                   match.names().of(line.entity), nameOf(line.level), line.category, line.text);
        });
    tables.add<CounterSample>("counters", "name TEXT, value REAL, unit TEXT", "?8, ?9, ?10",
                              [](const CounterSample& sample, auto insert) {
                                  insert(sample.name, sample.value, sample.unit);
                              });
    // SQLite takes NaN as NULL.
    tables.add<Notice>("notices", "topic TEXT, text TEXT, amount REAL", "?8, ?9, ?10",
                       [](const Notice& notice, auto insert) {
                           insert(notice.topic, notice.text, notice.amount.value_or(std::nan("")));
                       });
}

} // namespace syncscope::recorder
