#include <syncscope/recorder/convert/query.hpp>

#include "analysis/progress_steps.hpp"
#include "edit/overlapping_pieces.hpp"
#include "edit/round_copy.hpp"
#include "query/state_cursor.hpp"
#include "query/state_tables.hpp"
#include "query/table_filler.hpp"
#include "store/state_kinds.hpp"
#include "store/system.hpp"

#include <syncscope/recorder/convert/clip.hpp>
#include <syncscope/recorder/text/strings.hpp>

#include <fmt/format.h>
#include <sqlite3.h>

namespace syncscope::recorder {
namespace {

constexpr std::array kPublicViews{"packets",     "snapshots", "intents", "acks",
                                  "corrections", "events",    "names"};

/// The views read all that one file stores, and a long read of a live one would hold up its writer.
/// Where that will not do, they get a private copy, which lasts only as long as the connection.
Database openAsOneFile(const Match& match, std::string_view sql, const Progress& progress) {
    const std::string words = wordsOf(sql);
    if (std::ranges::none_of(kPublicViews, [&](const char* view) {
            return words.find(wordsOf(view)) != std::string::npos;
        })) {
        return openWithViews(match.files()[0].path());
    }
    if (isRoundOfSeveral(match)) {
        return openWithViews(
            RoundCopy(match, {RecordSet::all().bits & ~kStateKinds.bits}, progress).file());
    }
    if (match.files().size() == 1 && match.files()[0].finished() && !hasOverlappingPieces(match)) {
        return openWithViews(match.files()[0].path());
    }
    const TemporaryPath folder(std::filesystem::temp_directory_path() /
                               fmt::format("syncscope-{:x}", randomId()));
    const TemporaryPath copy(folder.get() / "match.syncdb");
    std::filesystem::create_directory(folder.get());
    std::filesystem::permissions(folder.get(), std::filesystem::perms::owner_all);
    clip(match, copy.get(), {.progress = progress});
    return openWithViews(copy.get());
}

int allowOnlyReading(void*, int action, const char* name, const char*, const char*, const char*) {
    if (action == SQLITE_PRAGMA) {
        const std::string pragma = lowerCase(name);
        return pragma == "table_info" || pragma == "table_list" ? SQLITE_OK : SQLITE_DENY;
    }
    const bool changesConnection = action == SQLITE_ATTACH || action == SQLITE_DETACH ||
                                   action == SQLITE_TRANSACTION || action == SQLITE_SAVEPOINT;
    return changesConnection ? SQLITE_DENY : SQLITE_OK;
}

} // namespace

struct Query::Impl {
    using Prepared = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

    Progress progress;
    Database database;
    Prepared statement{nullptr, sqlite3_finalize};
    std::vector<std::string> columns;
    std::vector<SqlValue> row;
    std::vector<std::string> blobTexts;

    [[noreturn]] void fail() const {
        const std::string_view message = sqlite3_errmsg(database.handle());
        const int code = sqlite3_errcode(database.handle());
        if (code == SQLITE_INTERRUPT) {
            throw Cancelled();
        }
        if (code == SQLITE_AUTH || message.find("may not be modified") != std::string_view::npos ||
            message.starts_with("cannot modify")) {
            refuseWriting();
        }
        throw Error(fmt::format("SQL: {}{}", message,
                                message.starts_with("no such table")
                                    ? "; 'syncscope query --help' lists the tables"
                                    : ""));
    }

    [[noreturn]] static void refuseWriting() { throw Error("SQL: a query can only read"); }

    /// Takes the first statement off `sql`; null if there is none.
    Prepared prepareFirst(std::string_view& sql) const {
        sqlite3_stmt* prepared = nullptr;
        while (prepared == nullptr && !sql.empty() && sql[0] != '\0') {
            const char* rest = nullptr;
            if (sqlite3_prepare_v2(database.handle(), sql.data(), static_cast<int>(sql.size()),
                                   &prepared, &rest) != SQLITE_OK) {
                fail();
            }
            sql.remove_prefix(static_cast<std::size_t>(rest - sql.data()));
        }
        return {prepared, sqlite3_finalize};
    }

    /// From here on the connection only reads.
    void prepare(std::string_view sql) {
        sqlite3_set_authorizer(database.handle(), allowOnlyReading, nullptr);
        statement = prepareFirst(sql);
        if (!statement || prepareFirst(sql)) {
            throw UsageError("give one SQL statement");
        }
        if (sqlite3_stmt_readonly(statement.get()) == 0) {
            refuseWriting();
        }
    }

    /// Real tables, unlike virtual ones, get an index from SQLite when a join needs one.
    void fillNamed(const Match& match, std::vector<FilledTable> tables, std::string_view sql) {
        sqlite3_set_authorizer(database.handle(), nullptr, nullptr);
        const std::string words = wordsOf(sql);
        std::erase_if(tables, [&](const FilledTable& table) {
            return words.find(wordsOf(table.name)) == std::string::npos ||
                   words.starts_with(" pragma table_info ");
        });
        const auto count = static_cast<double>(tables.size());
        double done = 0;
        for (const FilledTable& table : tables) {
            fillTable(database, match, table, stageOf(progress, done / count, (done + 1) / count));
            ++done;
        }
    }

    SqlValue valueAt(int column) {
        sqlite3_stmt* const from = statement.get();
        const int type = sqlite3_column_type(from, column);
        if (type == SQLITE_NULL) {
            return {};
        }
        if (type == SQLITE_INTEGER) {
            return static_cast<std::int64_t>(sqlite3_column_int64(from, column));
        }
        if (type == SQLITE_FLOAT) {
            return sqlite3_column_double(from, column);
        }
        const auto* const data = static_cast<const char*>(sqlite3_column_blob(from, column));
        const std::string_view bytes(data,
                                     static_cast<std::size_t>(sqlite3_column_bytes(from, column)));
        if (type == SQLITE_TEXT) {
            return bytes;
        }
        std::string& digits = blobTexts[column];
        digits.clear();
        for (const char byte : bytes) {
            digits += fmt::format("{:02x}", static_cast<unsigned char>(byte));
        }
        return std::string_view(digits);
    }
};

Query::Query(const Match& match, std::string_view sql, Progress progress)
    : impl_(std::make_unique<Impl>(Impl{progress, openAsOneFile(match, sql, progress)})) {
    Impl& self = *impl_;
    addStateTables(self.database, match, sql);
    std::vector<FilledTable> tables = recordTables(match);
    std::ranges::move(analysisTables(match), std::back_inserter(tables));
    for (const FilledTable& table : tables) {
        createTable(self.database, match, table);
    }
    // A mistake is reported before any table is filled, which may take long.
    self.prepare(sql);
    self.fillNamed(match, std::move(tables), sql);
    self.database.execute("PRAGMA query_only = ON");
    sqlite3_progress_handler(
        self.database.handle(), 20'000,
        [](void* data) {
            const Progress& wanted = static_cast<Impl*>(data)->progress;
            return wanted && !wanted(0) ? 1 : 0;
        },
        &self);
    self.prepare(sql);
    for (int column = 0; column < sqlite3_column_count(self.statement.get()); ++column) {
        self.columns.emplace_back(sqlite3_column_name(self.statement.get(), column));
    }
    self.row.resize(self.columns.size());
    self.blobTexts.resize(self.columns.size());
}

Query::~Query() = default;

const std::vector<std::string>& Query::columns() const {
    return impl_->columns;
}

const std::vector<SqlValue>* Query::next() {
    const int result = sqlite3_step(impl_->statement.get());
    if (result == SQLITE_DONE) {
        return nullptr;
    }
    if (result != SQLITE_ROW) {
        impl_->fail();
    }
    for (std::size_t column = 0; column < impl_->row.size(); ++column) {
        impl_->row[column] = impl_->valueAt(static_cast<int>(column));
    }
    return &impl_->row;
}

void writeJson(JsonWriter& json, const SqlValue& value) {
    std::visit(
        [&]<class T>(const T& held) {
            if constexpr (std::is_same_v<T, std::monostate>) {
                json.value(std::nullopt);
            } else {
                json.value(held);
            }
        },
        value);
}

std::string textOf(const SqlValue& value) {
    if (const auto* integer = std::get_if<std::int64_t>(&value)) {
        return std::to_string(*integer);
    }
    if (const auto* real = std::get_if<double>(&value)) {
        return fmt::format("{}", *real);
    }
    const auto* text = std::get_if<std::string_view>(&value);
    return text == nullptr ? std::string() : std::string(*text);
}

} // namespace syncscope::recorder
