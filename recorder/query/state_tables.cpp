#include "query/state_tables.hpp"

#include "query/state_cursor.hpp"

#include <syncscope/schema/sql.hpp>

#include <fmt/format.h>
#include <sqlite3.h>

#include <cmath>

namespace syncscope::recorder {
namespace {

struct LayerSource {
    Match match;
    StateLayer layer;
    std::string statement;
};

struct LayerTable : sqlite3_vtab {
    const LayerSource& source;
    StateColumns columns;
};

struct LayerScan : sqlite3_vtab_cursor {
    std::optional<StateCursor> rows; ///< Nothing at the end.
};

// A plan is a string with one of these for each value that SQLite passes to the scan.
constexpr char kTickFrom = '>';
constexpr char kTickUntil = '<';
constexpr char kTickIs = '=';
constexpr char kEntityIs = 'e';
constexpr char kClientIs = 'c';

LayerTable& layerTableOf(sqlite3_vtab* table) {
    return *static_cast<LayerTable*>(table);
}

LayerScan& layerScanOf(sqlite3_vtab_cursor* cursor) {
    return *static_cast<LayerScan*>(cursor);
}

/// No exception may pass through SQLite, so each becomes the table's error.
int shielded(sqlite3_vtab* table, auto action) noexcept {
    try {
        action();
        return SQLITE_OK;
    } catch (const std::exception& error) {
        sqlite3_free(table->zErrMsg);
        table->zErrMsg = sqlite3_mprintf("%s", error.what());
        return SQLITE_ERROR;
    }
}

int connectLayer(sqlite3* database, void* data, int, const char* const*, sqlite3_vtab** table,
                 char** message) noexcept {
    try {
        const auto& source = *static_cast<const LayerSource*>(data);
        auto made = std::make_unique<LayerTable>(
            LayerTable{{}, source, {source.match.rows(), source.layer}});
        made->columns.narrowTo(
            static_cast<std::size_t>(sqlite3_limit(database, SQLITE_LIMIT_COLUMN, -1)),
            source.statement);
        std::string sql;
        for (const StateColumns::Column& column : made->columns.all()) {
            sql += sql.empty() ? "CREATE TABLE layer(\"" : ", \"";
            for (const char letter : column.name) {
                sql.append(letter == '"' ? 2 : 1, letter == '\0' ? '_' : letter);
            }
            const bool isInteger = column.source == StateColumns::Source::Tick ||
                                   column.source == StateColumns::Source::Entity ||
                                   column.source == StateColumns::Source::Client;
            sql += isInteger ? "\" INTEGER" : "\"";
        }
        if (sqlite3_declare_vtab(database, (sql + ")").c_str()) != SQLITE_OK) {
            throw Error(
                fmt::format("the game's fields do not fit a table: {}", sqlite3_errmsg(database)));
        }
        *table = made.release();
        return SQLITE_OK;
    } catch (const std::exception& error) {
        *message = sqlite3_mprintf("%s", error.what());
        return SQLITE_ERROR;
    }
}

char planStepOf(StateColumns::Source source, unsigned char operation) {
    const bool isEqual = operation == SQLITE_INDEX_CONSTRAINT_EQ;
    if (source == StateColumns::Source::Tick) {
        const bool isFrom =
            operation == SQLITE_INDEX_CONSTRAINT_GE || operation == SQLITE_INDEX_CONSTRAINT_GT;
        const bool isUntil =
            operation == SQLITE_INDEX_CONSTRAINT_LE || operation == SQLITE_INDEX_CONSTRAINT_LT;
        return isEqual ? kTickIs : isFrom ? kTickFrom : isUntil ? kTickUntil : '\0';
    }
    if (isEqual && source == StateColumns::Source::Entity) {
        return kEntityIs;
    }
    return isEqual && source == StateColumns::Source::Client ? kClientIs : '\0';
}

/// SQLite checks each constraint again, so a scan need only narrow the rows down.
int planLayerScan(sqlite3_vtab* table, sqlite3_index_info* info) noexcept {
    return shielded(table, [&] {
        std::string plan;
        for (int index = 0; index < info->nConstraint; ++index) {
            const auto& constraint = info->aConstraint[index];
            if (constraint.usable == 0 || constraint.iColumn < 0) {
                continue;
            }
            if (const char step = planStepOf(
                    layerTableOf(table).columns.all()[constraint.iColumn].source, constraint.op)) {
                plan += step;
                info->aConstraintUsage[index].argvIndex = static_cast<int>(plan.size());
            }
        }
        const auto by = [&](char step, double share) {
            return plan.find(step) == std::string::npos ? 1 : share;
        };
        // Only ticks and clients spare reading; an entity's rows lie in every slice.
        const double read =
            1e7 * by(kTickIs, 1e-5) * by(kTickFrom, 0.1) * by(kTickUntil, 0.1) * by(kClientIs, 0.1);
        info->estimatedCost = read * by(kEntityIs, 0.5);
        info->estimatedRows = std::llround(read * by(kEntityIs, 0.01)) + 1;
        info->idxStr = sqlite3_mprintf("%s", plan.c_str());
        info->needToFreeIdxStr = 1;
    });
}

StateFilter filterOfPlan(std::string_view plan, sqlite3_value** values) {
    StateFilter filter;
    for (std::size_t index = 0; index < plan.size(); ++index) {
        const int type = sqlite3_value_numeric_type(values[index]);
        const char step = plan[index];
        const bool isExact =
            type == SQLITE_INTEGER ||
            (type == SQLITE_FLOAT && std::abs(sqlite3_value_double(values[index])) < 0x1p53);
        if (!isExact && type != SQLITE_NULL) {
            continue;
        }
        // A fraction is cut off, so the range is made a tick wider. NULL matches nothing anyway.
        const std::int64_t number = sqlite3_value_int64(values[index]);
        const Tick tick{std::clamp(number, -kMaxMagnitude - 1, kMaxMagnitude + 1)};
        const std::int64_t slack = type == SQLITE_FLOAT ? 1 : 0;
        if (step == kEntityIs) {
            filter.entity = EntityId{static_cast<std::uint64_t>(number)};
        } else if (step == kClientIs) {
            filter.clients = {ClientId{static_cast<std::uint32_t>(number)}};
        } else {
            TickRange& ticks = filter.ticks.emplace(
                filter.ticks.value_or(TickRange{{-kMaxMagnitude}, {kMaxMagnitude}}));
            ticks.first = step == kTickUntil ? ticks.first : std::max(ticks.first, tick - slack);
            ticks.last = step == kTickFrom ? ticks.last : std::min(ticks.last, tick + slack);
        }
    }
    return filter;
}

int stepLayerScan(sqlite3_vtab_cursor* cursor) noexcept {
    return shielded(cursor->pVtab, [&] {
        LayerScan& scan = layerScanOf(cursor);
        if (!scan.rows->next()) {
            scan.rows.reset();
        }
    });
}

int startLayerScan(sqlite3_vtab_cursor* cursor, int, const char* plan, int,
                   sqlite3_value** values) noexcept {
    const int result = shielded(cursor->pVtab, [&] {
        const LayerSource& source = layerTableOf(cursor->pVtab).source;
        layerScanOf(cursor).rows.emplace(source.match, source.layer, filterOfPlan(plan, values));
    });
    return result == SQLITE_OK ? stepLayerScan(cursor) : result;
}

int readLayerColumn(sqlite3_vtab_cursor* cursor, sqlite3_context* result, int column) noexcept {
    const StateColumns::Column& wanted = layerTableOf(cursor->pVtab).columns.all()[column];
    SqlValue value;
    const int status =
        shielded(cursor->pVtab, [&] { value = layerScanOf(cursor).rows->valueAt(wanted); });
    if (const auto* integer = std::get_if<std::int64_t>(&value)) {
        sqlite3_result_int64(result, *integer);
    } else if (const auto* real = std::get_if<double>(&value)) {
        sqlite3_result_double(result, *real);
    } else if (const auto* text = std::get_if<std::string_view>(&value)) {
        using enum StateColumns::Source;
        const bool lasts = wanted.source != AllFields && wanted.source != EntityName &&
                           wanted.source != ClientName && wanted.source != ReferenceName;
        sqlite3_result_text64(result, text->data(), text->size(),
                              lasts ? SQLITE_STATIC : SQLITE_TRANSIENT, SQLITE_UTF8);
    }
    return status;
}

int dropLayerTable(sqlite3_vtab* table) noexcept {
    delete &layerTableOf(table);
    return SQLITE_OK;
}

const sqlite3_module kLayerModule{
    .xCreate = connectLayer,
    .xConnect = connectLayer,
    .xBestIndex = planLayerScan,
    .xDisconnect = dropLayerTable,
    .xDestroy = dropLayerTable,
    .xOpen =
        [](sqlite3_vtab*, sqlite3_vtab_cursor** cursor) {
            *cursor = new (std::nothrow) LayerScan{};
            return *cursor == nullptr ? SQLITE_NOMEM : SQLITE_OK;
        },
    .xClose =
        [](sqlite3_vtab_cursor* cursor) {
            delete &layerScanOf(cursor);
            return SQLITE_OK;
        },
    .xFilter = startLayerScan,
    .xNext = stepLayerScan,
    .xEof = [](sqlite3_vtab_cursor* cursor) { return layerScanOf(cursor).rows ? 0 : 1; },
    .xColumn = readLayerColumn,
    .xRowid =
        [](sqlite3_vtab_cursor* cursor, sqlite3_int64* id) {
            return shielded(cursor->pVtab, [&] { *id = layerScanOf(cursor).rows->rowId(); });
        },
};

} // namespace

Database openWithViews(const std::filesystem::path& file) {
    Database database = Database::readUntrusted(file);
    std::string sql(viewsSql());
    // Format 1 has no names, no late client ids, and no steps in its runs.
    if (database.integer("PRAGMA user_version") == 1) {
        for (std::size_t at = 0; (at = sql.find("+n*", at)) != std::string::npos;) {
            sql.erase(at, sql.find('+', at + 1) - at);
        }
        database.execute("CREATE TEMP TABLE name_rows (subject TEXT, key INTEGER, name TEXT);"
                         "CREATE TEMP TABLE late_clients (side INTEGER, learnt INTEGER)");
    }
    for (std::size_t at = 0; (at = sql.find("CREATE VIEW ", at)) != std::string::npos;) {
        sql.replace(at, std::string_view("CREATE").size(), "CREATE TEMP");
    }
    database.execute(sql);
    return database;
}

void addStateTables(Database& database, const Match& match, std::string_view statement) {
    for (std::size_t layer = 0; layer < kStateLayerNames.size(); ++layer) {
        const std::string name = fmt::format("{}_state", kStateLayerNames[layer]);
        sqlite3_create_module_v2(
            database.handle(), name.c_str(), &kLayerModule,
            new LayerSource{match, static_cast<StateLayer>(layer), std::string(statement)},
            [](void* source) { delete static_cast<LayerSource*>(source); });
        // Where this fails, a query that names the table says why.
        database.tryExecute(fmt::format("CREATE VIRTUAL TABLE temp.{0} USING {0}", name));
    }
}

} // namespace syncscope::recorder
