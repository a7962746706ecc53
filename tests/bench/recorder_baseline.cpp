#include "recorder_baseline.hpp"

#include <syncscope/schema/error.hpp>
#include <syncscope/schema/members.hpp>
#include <syncscope/schema/rows.hpp>

#include <fmt/format.h>
#include <sqlite3.h>

#include <map>

namespace syncscope::bench {
namespace {

/// Tables of untyped columns, each made when its first row comes.
class RowStore {
public:
    explicit RowStore(const std::filesystem::path& file) {
        sqlite3_open_v2(file.c_str(), &database_,
                        SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
        execute("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; BEGIN");
    }
    RowStore(const RowStore&) = delete;
    RowStore& operator=(const RowStore&) = delete;
    ~RowStore() {
        for (const auto& [table, statement] : inserts_) {
            sqlite3_finalize(statement);
        }
        sqlite3_close(database_);
    }

    void execute(const std::string& sql) {
        if (sqlite3_exec(database_, sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) {
            throw Error(sqlite3_errmsg(database_));
        }
    }

    void beginRow(std::size_t table, std::size_t columns) {
        sqlite3_stmt*& insert = inserts_[table];
        if (insert == nullptr) {
            std::string names = "c0";
            std::string marks = "?";
            for (std::size_t column = 1; column < columns; ++column) {
                names += fmt::format(", c{}", column);
                marks += ", ?";
            }
            execute(fmt::format("CREATE TABLE t{} ({})", table, names));
            const std::string sql = fmt::format("INSERT INTO t{} VALUES ({})", table, marks);
            sqlite3_prepare_v2(database_, sql.c_str(), -1, &insert, nullptr);
        }
        row_ = insert;
        column_ = 0;
    }

    template <class M>
    void put(const M& member) {
        if constexpr (kIsOptional<M>) {
            member ? put(*member) : void(sqlite3_bind_null(row_, ++column_));
        } else if constexpr (kIsSpan<M> || std::is_same_v<M, std::string_view>) {
            sqlite3_bind_blob64(row_, ++column_, member.data(), std::span(member).size_bytes(),
                                SQLITE_STATIC);
        } else if constexpr (std::is_floating_point_v<M>) {
            sqlite3_bind_double(row_, ++column_, member);
        } else if constexpr (std::is_same_v<M, Time>) {
            put(member.time_since_epoch());
        } else if constexpr (std::is_same_v<M, Micros>) {
            put(member.count());
        } else if constexpr (std::is_class_v<M>) {
            put(member.value);
        } else {
            sqlite3_bind_int64(row_, ++column_, static_cast<sqlite3_int64>(member));
        }
    }

    void endRow() {
        if (sqlite3_step(row_) != SQLITE_DONE) {
            throw Error(sqlite3_errmsg(database_));
        }
        sqlite3_reset(row_);
    }

private:
    sqlite3* database_ = nullptr;
    std::map<std::size_t, sqlite3_stmt*> inserts_;
    sqlite3_stmt* row_ = nullptr;
    int column_ = 0;
};

template <class R>
void writeRows(RowStore& store, const RowReader& layouts, R record) {
    const auto table = static_cast<std::size_t>(kKindOf<R>);
    if constexpr (requires { record.rows; }) {
        layouts.forEach(record, [&](EntityView entity) {
            const std::vector<Slot>& columns = layouts.slotsOfKind(entity.row->kind);
            store.beginRow(table + kRecordKinds * (1 + entity.row->kind), 3 + columns.size());
            store.put(record.order);
            store.put(entity.row->id);
            store.put(entity.row->flags);
            for (std::size_t slot = 0; slot < columns.size(); ++slot) {
                const Value value = entity.values[slot];
                columns[slot].field.isReal() ? store.put(value.asReal()) : store.put(value.bits);
            }
            store.endRow();
        });
        record.rows = {};
        record.values = {};
    }
    std::size_t members = 0;
    forEachMember(Of<R>(), [&](auto /*name*/, auto /*member*/) { ++members; });
    store.beginRow(table, members);
    forEachMember(Of<R>(), [&](auto /*name*/, auto member) { store.put(record.*member); });
    store.endRow();
}

} // namespace

void writeRowPerSample(const std::filesystem::path& file, const std::deque<CapturedSide>& sides) {
    RowStore store(file);
    for (const CapturedSide& side : sides) {
        const RowReader layouts(side.info.description);
        Time due = Time::min();
        for (const Record& record : side.records.records()) {
            if (timeOf(record) >= due) {
                store.execute("COMMIT; BEGIN");
                due = timeOf(record) + std::chrono::seconds(1);
            }
            std::visit([&](const auto& each) { writeRows(store, layouts, each); }, record);
        }
    }
    store.execute("COMMIT");
}

} // namespace syncscope::bench
