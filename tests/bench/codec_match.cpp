#include "codec_match.hpp"

#include <syncscope/recorder/text/strings.hpp>
#include <syncscope/recorder/text/table_reader.hpp>
#include <syncscope/schema/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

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

    [[nodiscard]] std::size_t count() const { return names_.size(); }

private:
    std::vector<std::string> names_;
    std::map<std::string, std::uint16_t, std::less<>> numbers_; ///< By every spelling.
};

/// The table in the order of the file, with every value as a real.
struct MatchTable {
    std::vector<Field> fields; ///< Those that it has columns for.
    Labels kinds;
    std::vector<Tick> ticks;
    std::vector<EntityRow> rows;
    std::vector<Value> values;
    std::set<std::string> notes;
};

/// Gives `read` its fields, and returns their columns.
std::vector<std::size_t> chooseColumns(const TableReader& table, double step, MatchTable& read) {
    std::vector<std::size_t> columns;
    std::vector<std::string> unused = table.columns();
    for (const Field& field : matchFields(step)) {
        if (const auto column = table.find(field.name)) {
            read.fields.push_back(field);
            columns.push_back(*column);
            std::erase(unused, field.name);
        } else {
            read.notes.insert(fmt::format("there is no column '{}' to send", field.name));
        }
    }
    for (const std::string& name : unused) {
        if (!name.empty() && name != "tick" && name != "entity" && name != "kind") {
            read.notes.insert(fmt::format("column '{}' is not sent", recorder::excerpt(name)));
        }
    }
    return columns;
}

MatchTable readMatchTable(const std::filesystem::path& file, double step) {
    constexpr std::int64_t kMaxTick = std::int64_t{1} << 47;
    TableReader table(recorder::LineReader(file),
                      {.required = {{"tick"}, {"entity"}, {"x"}, {"y"}}});
    MatchTable read;
    const std::vector<std::size_t> columns = chooseColumns(table, step, read);
    const std::size_t tickColumn = *table.find("tick");
    const std::size_t idColumn = *table.find("entity");
    const std::optional<std::size_t> kindColumn = table.find("kind");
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
        row.kind = kindColumn ? read.kinds.numberOf(table, *kindColumn, read.notes) : 0;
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
    return read;
}

/// Ticks that go up by threes, or by milliseconds, would make the lag look shorter than it is.
void closeUpTicks(MatchTable& table) {
    const Tick first = table.ticks[0];
    std::int64_t stride = 0;
    for (const Tick tick : table.ticks) {
        stride = std::gcd(stride, tick - first);
    }
    if (stride > 1) {
        table.notes.insert(fmt::format("ticks go up by {0}, so each {0} count as one", stride));
        for (Tick& tick : table.ticks) {
            tick = first + (tick - first) / stride;
        }
    }
}

/// Yaw in radians would take only a few of its 256 steps, and look cheap.
void checkYaw(MatchTable& table) {
    const auto yaw = std::ranges::find(table.fields, Role::Facing, &Field::role);
    double greatest = 0;
    for (std::size_t at = yaw - table.fields.begin();
         yaw != table.fields.end() && at < table.values.size(); at += table.fields.size()) {
        greatest = std::max(greatest, std::abs(table.values[at].asReal()));
    }
    if (greatest > 0 && greatest < 6.3) {
        table.notes.insert("yaw is taken as degrees, though it stays within 6.3; convert radians");
    }
}

/// Gives a field the range of its column. An integer's column is converted, if it is all whole.
void fitField(Field& field, std::span<Value> column, std::size_t stride) {
    if (field.type == FieldType::Angle) {
        return;
    }
    bool whole = true;
    field.min = field.max = column[0].asReal();
    for (std::size_t at = 0; at < column.size(); at += stride) {
        const double number = column[at].asReal();
        field.min = std::min(field.min, number);
        field.max = std::max(field.max, number);
        whole = whole && number == std::trunc(number) && std::abs(number) < 0x1p53;
    }
    field.min -= field.step;
    field.max += field.step;
    if (field.type == FieldType::Integer && !whole) {
        field.type = FieldType::Real;
    }
    for (std::size_t at = 0; field.type == FieldType::Integer && at < column.size(); at += stride) {
        column[at] = Value::integer(static_cast<std::int64_t>(column[at].asReal()));
    }
}

} // namespace

CodecMatch readCodecMatch(const std::filesystem::path& file, double step) {
    MatchTable table = readMatchTable(file, step);
    closeUpTicks(table);
    checkYaw(table);
    std::vector<Field>& fields = table.fields;
    for (std::size_t field = 0; field < fields.size(); ++field) {
        fitField(fields[field], std::span(table.values).subspan(field), fields.size());
    }

    CodecMatch match{.description = {.name = "table"}, .notes = table.notes};
    for (std::size_t kind = 0; kind < std::max<std::size_t>(table.kinds.count(), 1); ++kind) {
        match.description.kinds.push_back({fmt::format("kind {}", kind), fields});
    }
    std::vector<std::size_t> order(table.rows.size());
    std::iota(order.begin(), order.end(), 0);
    const auto key = [&](std::size_t row) {
        return std::pair(table.ticks[row], table.rows[row].id);
    };
    if (!std::ranges::is_sorted(order, {}, key)) {
        std::ranges::sort(order, {}, key);
    }
    match.values.reserve(table.values.size());
    for (const std::size_t row : order) {
        if (match.moments.empty() || match.moments.back().tick != table.ticks[row]) {
            match.moments.push_back({.tick = table.ticks[row], .firstRow = match.rows.size()});
        }
        ++match.moments.back().rowCount;
        match.rows.push_back(table.rows[row]);
        const auto values = std::span(table.values).subspan(row * fields.size(), fields.size());
        match.values.insert(match.values.end(), values.begin(), values.end());
    }
    return match;
}

} // namespace syncscope::bench
