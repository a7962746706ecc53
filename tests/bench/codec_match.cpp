#include "codec_match.hpp"

#include "codec_table.hpp"

#include <syncscope/recorder/text/strings.hpp>
#include <syncscope/schema/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace syncscope::bench {
namespace {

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

/// The coarsest of 1, 0.1 and so on that holds every value exactly; 0 if none does.
double decimalStepOf(std::span<const Value> column, std::size_t stride) {
    constexpr double kFinest = 1e6;
    double perUnit = 1;
    for (std::size_t at = 0; at < column.size(); at += stride) {
        const double number = column[at].asReal();
        while (std::round(number * perUnit) / perUnit != number) {
            perUnit *= 10;
            if (perUnit > kFinest) {
                return 0;
            }
        }
    }
    return 1 / perUnit;
}

/// Gives a field the range of its column, and an exact one the type and step that keep it so.
void fitField(Field& field, std::span<Value> column, std::size_t stride,
              std::set<std::string>& notes) {
    constexpr double kMostSteps = 1e15;
    if (field.type == FieldType::Angle) {
        return;
    }
    field.min = field.max = column[0].asReal();
    for (std::size_t at = 0; at < column.size(); at += stride) {
        field.min = std::min(field.min, column[at].asReal());
        field.max = std::max(field.max, column[at].asReal());
    }
    const double reach = std::max(-field.min, field.max);
    if (field.type == FieldType::Real) {
        if (reach / field.step > kMostSteps) {
            throw Error(fmt::format("column '{}' reaches {:g}, which is over {:g} steps of {:g}; "
                                    "give a larger --step",
                                    field.name, reach, kMostSteps, field.step));
        }
        field.min -= field.step;
        field.max += field.step;
        return;
    }
    const double step = decimalStepOf(column, stride);
    if (step == 1 && reach < 0x1p53) {
        for (std::size_t at = 0; at < column.size(); at += stride) {
            column[at] = Value::integer(static_cast<std::int64_t>(column[at].asReal()));
        }
        return;
    }
    field.type = FieldType::Real;
    if (reach <= kMostSteps * step) {
        field.step = step;
        field.min -= step;
        field.max += step;
    } else {
        notes.insert(
            fmt::format("column '{}' has so many digits that it takes 64 bits", field.name));
    }
}

/// This is also how a slip in the spelling of a kind shows.
void noteChangeOfKind(CodecMatch& match, std::span<const std::string> kinds) {
    for (std::size_t at = 1; at < match.moments.size(); ++at) {
        const auto before = match.stateAt(match.moments[at - 1]).rows;
        for (const EntityRow& row : match.stateAt(match.moments[at]).rows) {
            const auto old = std::ranges::lower_bound(before, row.id, {}, &EntityRow::id);
            if (old != before.end() && old->id == row.id && old->kind != row.kind) {
                match.notes.insert(fmt::format(
                    "entity {} goes from kind '{}' to '{}'; each such change is a new life",
                    row.id.value, recorder::excerpt(kinds[old->kind]),
                    recorder::excerpt(kinds[row.kind])));
                return;
            }
        }
    }
}

} // namespace

CodecMatch readCodecMatch(const std::filesystem::path& file, double step) {
    MatchTable table = readMatchTable(file, step);
    closeUpTicks(table);
    checkYaw(table);
    std::vector<Field>& fields = table.fields;
    for (std::size_t field = 0; field < fields.size(); ++field) {
        fitField(fields[field], std::span(table.values).subspan(field), fields.size(), table.notes);
    }

    CodecMatch match{.description = {.name = "table"}, .notes = table.notes};
    for (std::size_t kind = 0; kind < table.kinds.size(); ++kind) {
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
    noteChangeOfKind(match, table.kinds);
    return match;
}

} // namespace syncscope::bench
