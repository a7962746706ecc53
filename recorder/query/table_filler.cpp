#include "query/table_filler.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace syncscope::recorder {
namespace {

std::vector<std::string> declarationsOf(const Match& match, const FilledTable& table) {
    TableRow row(match, nullptr);
    table.sample(row);
    return row.declarations();
}

} // namespace

bool TableRow::takes(std::string_view name, std::string_view type) {
    ++column_;
    if (insert_ == nullptr) {
        declarations_.push_back(fmt::format("\"{}\" {}", name, type));
    } else if (null_) {
        insert_->bind(column_, std::optional<std::int64_t>());
    }
    return insert_ != nullptr && !null_;
}

void TableRow::integer(std::string_view name, std::int64_t value) {
    if (takes(name, "INTEGER")) {
        insert_->bind(column_, value);
    }
}

void TableRow::real(std::string_view name, double value) {
    if (takes(name, "REAL")) {
        insert_->bind(column_, value);
    }
}

void TableRow::text(std::string_view name, std::string_view value) {
    if (takes(name, "TEXT")) {
        insert_->bind(column_, std::string_view(texts_[column_] = value));
    }
}

void TableRow::finish() {
    insert_->next();
    insert_->reset();
    column_ = 0;
}

void createTable(Database& database, const Match& match, const FilledTable& table) {
    database.execute(fmt::format("CREATE TEMP TABLE {} ({})", table.name,
                                 fmt::join(declarationsOf(match, table), ", ")));
}

void fillTable(Database& database, const Match& match, const FilledTable& table,
               const Progress& progress) {
    const std::vector<char> parameters(declarationsOf(match, table).size(), '?');
    Statement insert = database.prepare(
        fmt::format("INSERT INTO temp.{} VALUES ({})", table.name, fmt::join(parameters, ", ")));
    TableRow row(match, &insert);
    database.execute("BEGIN");
    table.fill(row, progress);
    database.execute("COMMIT");
}

} // namespace syncscope::recorder
