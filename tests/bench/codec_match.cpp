#include "codec_match.hpp"

#include <syncscope/recorder/text/strings.hpp>
#include <syncscope/recorder/text/table_reader.hpp>
#include <syncscope/schema/error.hpp>

#include <fmt/core.h>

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

/// Numbers the names in a column in order of appearance.
std::uint16_t numberOfName(std::vector<std::string>& names, const TableReader& table,
                           std::size_t column) {
    const auto found = std::ranges::find(names, table.text(column));
    const auto number = static_cast<std::uint16_t>(found - names.begin());
    if (found == names.end()) {
        if (names.size() == kMaxLayouts) {
            table.fail(column, fmt::format("which makes more than {} names", kMaxLayouts));
        }
        names.emplace_back(table.text(column));
    }
    return number;
}

/// The table in the order of the file, with every value as a real.
struct MatchTable {
    std::vector<std::string> kinds;
    std::vector<Tick> ticks;
    std::vector<EntityRow> rows;
    std::vector<Value> values;
};

MatchTable readMatchTable(const std::filesystem::path& file, const std::vector<Field>& fields) {
    recorder::TableOptions options{.required = {{"tick"}, {"entity"}, {"kind"}}};
    for (const Field& field : fields) {
        options.required.push_back({field.name});
    }
    TableReader table(recorder::LineReader(file), options);
    std::vector<std::size_t> columns;
    for (const auto& names : options.required) {
        columns.push_back(*table.find(names[0]));
    }

    constexpr std::int64_t kMaxTick = std::int64_t{1} << 47;
    MatchTable read;
    std::vector<std::vector<std::string>> labels(fields.size());
    while (table.next()) {
        const Tick tick{table.integer(columns[0])};
        if (tick.value < -kMaxTick || tick.value > kMaxTick) {
            table.fail(columns[0], "which is too large for a tick");
        }
        read.ticks.push_back(tick);
        read.rows.push_back({.id = {table.unsignedInteger(columns[1])},
                             .kind = numberOfName(read.kinds, table, columns[2])});
        for (std::size_t field = 0; field < fields.size(); ++field) {
            const std::size_t column = columns[3 + field];
            // These two are often words, such as "red" and "True".
            const bool isLabel = fields[field].name == "team" || fields[field].name == "alive";
            read.values.push_back(Value::real(isLabel ? numberOfName(labels[field], table, column)
                                                      : table.number(column)));
        }
    }
    if (read.rows.empty()) {
        table.fail("there are no rows below the header");
    }
    return read;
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
    std::vector<Field> fields = matchFields(step);
    MatchTable table = readMatchTable(file, fields);
    for (std::size_t field = 0; field < fields.size(); ++field) {
        fitField(fields[field], std::span(table.values).subspan(field), fields.size());
    }

    CodecMatch match{.description = {.name = "table"}};
    for (const std::string& kind : table.kinds) {
        match.description.kinds.push_back({"kind " + recorder::printable(kind), fields});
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
