#include "codec_table.hpp"

#include <syncscope/recorder/text/strings.hpp>
#include <syncscope/recorder/text/table_reader.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace syncscope::bench {
namespace {

using recorder::TableReader;

std::vector<Field> matchFields(double step) {
    const auto whole = [](const char* name, SyncLayer layer, Role role = Role::None) {
        return Field{.name = name, .type = FieldType::Integer, .layer = layer, .role = role};
    };
    return {{.name = "x", .step = step, .role = Role::PositionX},
            {.name = "y", .step = step, .role = Role::PositionY},
            {.name = "yaw",
             .type = FieldType::Angle,
             .max = 360,
             .step = 360.0 / 256,
             .role = Role::Facing},
            whole("hp", SyncLayer::Dynamic, Role::Health),
            whole("mp", SyncLayer::Dynamic),
            whole("alive", SyncLayer::Dynamic),
            whole("max_hp", SyncLayer::Slow, Role::MaxHealth),
            whole("level", SyncLayer::Slow),
            whole("team", SyncLayer::Slow, Role::Team)};
}

/// Numbers the labels in a column in order of appearance. Those that differ only in case are one.
class Labels {
public:
    std::uint16_t numberOf(const TableReader& table, std::size_t column,
                           std::set<std::string>& notes) {
        const std::string_view text = table.text(column);
        if (const auto found = numbers_.find(text); found != numbers_.end()) {
            return found->second;
        }
        const auto same = std::ranges::find(names_, recorder::lowerCase(text), recorder::lowerCase);
        const auto number = static_cast<std::uint16_t>(same - names_.begin());
        if (same != names_.end()) {
            notes.insert(fmt::format("in column '{}', '{}' counts as '{}'", table.columns()[column],
                                     recorder::excerpt(text), recorder::excerpt(*same)));
        } else if (names_.size() == kMaxLayouts) {
            table.fail(column, fmt::format("which makes more than {} labels", kMaxLayouts));
        } else {
            names_.emplace_back(text);
        }
        return numbers_[std::string(text)] = number;
    }

    [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

private:
    std::vector<std::string> names_;
    std::map<std::string, std::uint16_t, std::less<>> numbers_; ///< By every spelling.
};

/// Gives `read` its fields, and returns their columns.
std::vector<std::size_t> chooseColumns(const TableReader& table, double step, MatchTable& read) {
    std::vector<std::size_t> columns;
    std::vector<std::string> absent;
    std::vector<std::string> unused = table.columns();
    for (const Field& field : matchFields(step)) {
        if (const auto column = table.find(field.name)) {
            read.fields.push_back(field);
            columns.push_back(*column);
            std::erase(unused, field.name);
        } else {
            absent.push_back(field.name);
        }
    }
    if (!absent.empty()) {
        read.notes.insert(fmt::format("there is no column for {}", fmt::join(absent, ", ")));
    }
    for (const std::string& name : unused) {
        if (!name.empty() && name != "tick" && name != "entity" && name != "kind") {
            read.notes.insert(fmt::format("column '{}' is not sent", recorder::excerpt(name)));
        }
    }
    return columns;
}

} // namespace

MatchTable readMatchTable(const std::filesystem::path& file, double step) {
    constexpr std::int64_t kMaxTick = std::int64_t{1} << 47;
    TableReader table(recorder::LineReader(file),
                      {.required = {{"tick"}, {"entity"}, {"x"}, {"y"}}});
    MatchTable read;
    const std::vector<std::size_t> columns = chooseColumns(table, step, read);
    const std::size_t tickColumn = *table.find("tick");
    const std::size_t idColumn = *table.find("entity");
    const std::optional<std::size_t> kindColumn = table.find("kind");
    Labels kinds;
    std::vector<Labels> labels(columns.size());
    std::vector<bool> hasBlanks(columns.size());
    const auto numberIn = [&](std::size_t at) -> double {
        const Field& field = read.fields[at];
        // These two are often words, such as "red" and "True".
        if (field.role == Role::Team || field.name == "alive") {
            return labels[at].numberOf(table, columns[at], read.notes);
        }
        if (field.type != FieldType::Real && table.missing(columns[at])) {
            hasBlanks[at] = true;
            return 0;
        }
        return table.number(columns[at]);
    };
    while (table.next()) {
        const Tick tick{table.integer(tickColumn)};
        if (tick.value < -kMaxTick || tick.value > kMaxTick) {
            table.fail(tickColumn, "which is too large for a tick");
        }
        read.ticks.push_back(tick);
        EntityRow& row = read.rows.emplace_back(EntityRow{{table.unsignedInteger(idColumn)}});
        if (row.id == kNoEntity) {
            table.fail(idColumn, "which is the id that stands for no entity");
        }
        row.kind = kindColumn ? kinds.numberOf(table, *kindColumn, read.notes) : 0;
        for (std::size_t at = 0; at < columns.size(); ++at) {
            read.values.push_back(Value::real(numberIn(at)));
        }
    }
    if (read.rows.empty()) {
        table.fail("there are no rows below the header");
    }
    for (std::size_t at = 0; at < columns.size(); ++at) {
        if (hasBlanks[at]) {
            read.notes.insert(fmt::format("empty cells of '{}' count as 0", read.fields[at].name));
        }
    }
    read.kinds = kindColumn ? kinds.names() : std::vector<std::string>(1);
    return read;
}

} // namespace syncscope::bench
