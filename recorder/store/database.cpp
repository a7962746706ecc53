#include "store/database.hpp"

#include "store/draft_file.hpp"

#include <syncscope/schema/error.hpp>

#include <fmt/format.h>
#include <sqlite3.h>

#include <cctype>
#include <system_error>
#include <utility>

namespace syncscope::recorder {

struct Database::Connection {
    sqlite3* handle = nullptr;
    std::string name;
    bool salvaging = false;
    int stepsLeft = 0; ///< In thousands, for limitSteps().

    Connection() = default;
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;
    ~Connection() { sqlite3_close(handle); }

    /// sqlite3_system_errno() misses a write that fails in a commit, which the log or the file
    /// still remembers.
    [[nodiscard]] int systemError() const {
        if (sqlite3_extended_errcode(handle) != SQLITE_IOERR_WRITE) {
            return sqlite3_system_errno(handle);
        }
        int number = 0;
        for (const int which : {SQLITE_FCNTL_JOURNAL_POINTER, SQLITE_FCNTL_FILE_POINTER}) {
            sqlite3_file* file = nullptr;
            sqlite3_file_control(handle, "main", which, static_cast<void*>(&file));
            if (number == 0 && file != nullptr && file->pMethods != nullptr) {
                file->pMethods->xFileControl(file, SQLITE_FCNTL_LAST_ERRNO, &number);
            }
        }
        return number;
    }

    [[nodiscard]] std::string damage() const {
        return std::string("the file is truncated or damaged") + (salvaging ? "" : kRecoverAdvice);
    }

    [[nodiscard]] std::string cause() const {
        switch (sqlite3_errcode(handle)) {
        case SQLITE_NOTADB:
            return "this is not a Syncscope recording";
        case SQLITE_CORRUPT:
        case SQLITE_INTERRUPT:
        case SQLITE_TOOBIG:
            return damage();
        case SQLITE_FULL:
            return "the disk is full";
        case SQLITE_CANTOPEN:
        case SQLITE_IOERR:
            if (const std::error_code failure(systemError(), std::system_category()); failure) {
                return failure == std::errc::file_too_large
                           ? "it has reached the file size limit (ulimit -f)"
                           : failure.message();
            }
            [[fallthrough]];
        default:
            return sqlite3_errmsg(handle);
        }
    }

    [[noreturn]] void fail() const { throw Error(name + ": " + cause()); }
};

namespace {

constexpr int kThousandsOfSteps = 1000;
constexpr int kMaxValueBytes = 64'000'000;

/// With its slashes escaped too, no part of a path can be taken for the URI's host.
std::string uriOf(const std::filesystem::path& file, std::string_view parameters) {
    std::string uri = "file:";
    for (const char letter : utf8Of(absolutePath(file))) {
        const auto code = static_cast<unsigned char>(letter);
        const bool plain = code < 128 && std::isalnum(code) != 0;
        uri += plain ? std::string(1, letter) : fmt::format("%{:02X}", code);
    }
    return uri.append("?").append(parameters);
}

void harden(sqlite3* handle, bool salvage) {
    const auto set = [&](int option, bool on) {
        sqlite3_db_config(handle, option, on ? 1 : 0, nullptr);
    };
    // SQLite reads a file shorter than its header says only with a writable schema, which
    // defensive mode forbids. The connection is read-only either way.
    set(SQLITE_DBCONFIG_DEFENSIVE, !salvage);
    set(SQLITE_DBCONFIG_WRITABLE_SCHEMA, salvage);
    set(SQLITE_DBCONFIG_TRUSTED_SCHEMA, false);
    set(SQLITE_DBCONFIG_ENABLE_TRIGGER, false);
    set(SQLITE_DBCONFIG_ENABLE_VIEW, false);
    set(SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, false);
    set(SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, false);
    set(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true);
    sqlite3_drop_modules(handle, std::array<const char*, 3>{"json_each", "json_tree"}.data());
    sqlite3_limit(handle, SQLITE_LIMIT_LENGTH, kMaxValueBytes);
    sqlite3_limit(handle, SQLITE_LIMIT_SQL_LENGTH, 1'000'000);
    sqlite3_limit(handle, SQLITE_LIMIT_ATTACHED, 0);
}

} // namespace

Database::Database(const std::string& uri, int flags, std::string name)
    : connection_(std::make_shared<Connection>()) {
    connection_->name = std::move(name);
    flags |= SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX;
    if (sqlite3_open_v2(uri.c_str(), &connection_->handle, flags, nullptr) != SQLITE_OK) {
        connection_->fail();
    }
}

Database Database::write(const std::filesystem::path& file, std::string name) {
    return {uriOf(file, ""), SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, std::move(name)};
}

Database Database::inMemory(std::string name) {
    return {":memory:", SQLITE_OPEN_READWRITE, std::move(name)};
}

Database Database::readUntrusted(const std::filesystem::path& file, bool salvage) {
    const auto open = [&](std::string_view parameters) {
        Database database(uriOf(file, parameters), SQLITE_OPEN_READONLY, utf8Of(file));
        harden(database.handle(), salvage);
        database.connection_->salvaging = salvage;
        database.waitForLocks(3000);
        return database;
    };
    constexpr std::string_view kFirstRead =
        "PRAGMA cell_size_check = ON; PRAGMA mmap_size = 0; PRAGMA cache_size = -2000";

    // Without a log nobody writes the file, and `immutable` keeps SQLite from making one.
    const bool logged = stateOf(companionOf(resolvedPath(file), "-wal")).has_value();
    Database database = open(logged ? "" : "immutable=1");
    if (database.tryExecute(kFirstRead)) {
        // SQLite misses a cut within the last page, and reads zeros for the rest.
        if (!logged && !salvage &&
            std::cmp_less(sizeOnDisk(file), database.integer("PRAGMA page_size") *
                                                database.integer("PRAGMA page_count"))) {
            throw Error(utf8Of(file) + ": " + database.connection_->damage());
        }
        return database;
    }
    const int failure = sqlite3_errcode(database.handle());
    if (!logged || (failure != SQLITE_CANTOPEN && failure != SQLITE_READONLY)) {
        database.connection_->fail();
    }
    // In a read-only folder the log's index cannot be a file. This keeps it in memory.
    database = open(fmt::format("vfs={}", kLocklessVfs));
    database.execute("PRAGMA locking_mode = EXCLUSIVE");
    database.execute(kFirstRead);
    return database;
}

bool Database::tryExecute(std::string_view sql) {
    connection_->stepsLeft = kThousandsOfSteps;
    return sqlite3_exec(handle(), std::string(sql).c_str(), nullptr, nullptr, nullptr) == SQLITE_OK;
}

void Database::execute(std::string_view sql) {
    if (!tryExecute(sql)) {
        connection_->fail();
    }
}

Statement Database::prepare(std::string_view sql) {
    sqlite3_stmt* prepared = nullptr;
    connection_->stepsLeft = kThousandsOfSteps;
    if (sqlite3_prepare_v2(handle(), sql.data(), static_cast<int>(sql.size()), &prepared,
                           nullptr) != SQLITE_OK) {
        connection_->fail();
    }
    Statement statement;
    statement.connection_ = connection_;
    statement.statement_.reset(prepared);
    return statement;
}

std::int64_t Database::integer(std::string_view sql) {
    Statement statement = prepare(sql);
    return statement.next() ? statement.integer(0) : 0;
}

void Database::waitForLocks(int milliseconds) {
    sqlite3_busy_timeout(handle(), milliseconds);
}

void Database::limitSteps() {
    sqlite3_progress_handler(
        handle(), 1000,
        [](void* connection) {
            return --static_cast<Connection*>(connection)->stepsLeft < 0 ? 1 : 0;
        },
        connection_.get());
}

std::vector<std::byte> Database::serialise() {
    sqlite3_int64 size = 0;
    const std::unique_ptr<unsigned char, void (*)(void*)> image(
        sqlite3_serialize(handle(), "main", &size, 0), sqlite3_free);
    if (!image) {
        throw Error(connection_->name + ": there is not enough memory");
    }
    const auto bytes = std::as_bytes(std::span(image.get(), static_cast<std::size_t>(size)));
    return {bytes.begin(), bytes.end()};
}

sqlite3* Database::handle() const {
    return connection_->handle;
}

void Statement::Finalise::operator()(sqlite3_stmt* statement) const {
    sqlite3_finalize(statement);
}

bool Statement::next() {
    const int result = sqlite3_step(statement_.get());
    if (result != SQLITE_ROW && result != SQLITE_DONE) {
        const std::string message = connection_->name + ": " + connection_->cause();
        reset();
        throw Error(message);
    }
    return result == SQLITE_ROW;
}

void Statement::reset() {
    sqlite3_reset(statement_.get());
    connection_->stepsLeft = kThousandsOfSteps;
}

std::int64_t Statement::integer(int column) const {
    return sqlite3_column_int64(statement_.get(), column);
}

std::optional<double> Statement::real(int column) const {
    return sqlite3_column_type(statement_.get(), column) == SQLITE_NULL
               ? std::nullopt
               : std::optional(sqlite3_column_double(statement_.get(), column));
}

std::string_view Statement::text(int column) const {
    const auto bytes = blob(column);
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::span<const std::byte> Statement::blob(int column) const {
    const auto* data = static_cast<const std::byte*>(sqlite3_column_blob(statement_.get(), column));
    return {data, static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

void Statement::bind(int index, std::optional<std::int64_t> value) {
    if (value) {
        sqlite3_bind_int64(statement_.get(), index, *value);
    } else {
        sqlite3_bind_null(statement_.get(), index);
    }
}

void Statement::bind(int index, double value) {
    sqlite3_bind_double(statement_.get(), index, value);
}

void Statement::bind(int index, std::string_view value) {
    sqlite3_bind_text64(statement_.get(), index, value.empty() ? "" : value.data(), value.size(),
                        SQLITE_STATIC, SQLITE_UTF8);
}

void Statement::bind(int index, std::u16string_view value) {
    sqlite3_bind_text16(statement_.get(), index, value.empty() ? u"" : value.data(),
                        static_cast<int>(value.size() * sizeof(char16_t)), SQLITE_STATIC);
}

void Statement::bind(int index, std::span<const std::byte> value) {
    sqlite3_bind_blob64(statement_.get(), index, value.data(), value.size(), SQLITE_STATIC);
}

} // namespace syncscope::recorder
