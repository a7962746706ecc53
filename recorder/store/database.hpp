#pragma once

// A thin layer over SQLite. Every failure is an Error that starts with the file's name.

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

struct sqlite3;
struct sqlite3_stmt;

namespace syncscope::recorder {

/// "SYNC": what a recording has as its `application_id`.
inline constexpr std::int64_t kApplicationId = 0x53594E43;

inline constexpr const char* kRecoverAdvice = "; `syncscope recover` saves what is readable";

class Statement;

/// A connection, for one thread at a time.
class Database {
public:
    /// Opens a file of ours to write, and creates it if need be. Errors call it `name`.
    static Database write(const std::filesystem::path& file, std::string name);
    static Database inMemory(std::string name);

    /// Opens a stranger's file read-only, with its views, triggers and extensions off and limits
    /// on what it can make SQLite allocate. TEMP views work. With `salvage`, a truncated file
    /// opens too.
    static Database readUntrusted(const std::filesystem::path& file, bool salvage = false);

    void execute(std::string_view sql);
    /// Returns false where execute() would throw.
    bool tryExecute(std::string_view sql);
    [[nodiscard]] Statement prepare(std::string_view sql);
    /// The first column of a statement's first row; 0 if there is no row.
    [[nodiscard]] std::int64_t integer(std::string_view sql);

    void waitForLocks(int milliseconds);
    /// Fails any one run of a statement that takes more steps than a lookup by key or a short scan.
    void limitSteps();
    /// The database as a file's contents.
    [[nodiscard]] std::vector<std::byte> serialise();

    [[nodiscard]] sqlite3* handle() const;

private:
    friend class Statement;
    struct Connection;

    Database(const std::string& uri, int flags, std::string name);

    std::shared_ptr<Connection> connection_;
};

/// A prepared statement. It keeps its connection open.
class Statement {
public:
    /// Binds the parameters in order. Text and blobs are borrowed until the last row is read.
    template <class... Parameters>
    Statement& with(const Parameters&... parameters) {
        reset();
        int index = 0;
        (bind(++index, parameters), ...);
        return *this;
    }

    /// Binds the parameters, and runs a statement that returns no rows.
    template <class... Parameters>
    void run(const Parameters&... parameters) {
        with(parameters...).next();
    }

    /// One parameter, counted from 1.
    void bind(int index, std::optional<std::int64_t> value);
    void bind(int index, std::int64_t value) { bind(index, std::optional(value)); }
    void bind(int index, double value);
    void bind(int index, std::string_view value);
    void bind(int index, std::u16string_view value);
    void bind(int index, std::span<const std::byte> value);

    /// Moves to the next row, and returns false after the last.
    bool next();
    /// Ends a read before its last row.
    void reset();

    [[nodiscard]] std::int64_t integer(int column) const;
    /// Nothing for NULL.
    [[nodiscard]] std::optional<double> real(int column) const;
    /// These two are valid until the next row.
    [[nodiscard]] std::string_view text(int column) const;
    [[nodiscard]] std::span<const std::byte> blob(int column) const;

private:
    friend class Database;

    struct Finalise {
        void operator()(sqlite3_stmt* statement) const;
    };

    std::shared_ptr<Database::Connection> connection_;
    std::unique_ptr<sqlite3_stmt, Finalise> statement_;
};

} // namespace syncscope::recorder
