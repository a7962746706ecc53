#include "import/table_fields.hpp"

#include "jsonl/field_survey.hpp"

#include <syncscope/recorder/text/strings.hpp>

#include <fmt/format.h>

#include <numbers>
#include <numeric>

namespace syncscope::recorder {
namespace {

/// A position or a velocity. A client may log other fields beside those without predicting them.
bool isMotionColumn(std::string_view name) {
    if (name.empty() || name.back() < 'x' || name.back() > 'z') {
        return false;
    }
    name.remove_suffix(name.size() > 1 && name[name.size() - 2] == '_' ? 2 : 1);
    return name.empty() || name == "v" || name == "vel" || name == "velocity";
}

FieldType typeOfNumbers(const std::string& column, const CellsSeen& seen) {
    if (seen.has(CellType::Real)) {
        return FieldType::Real;
    }
    // Ids above 2^53 with holes between them are references, as `export` writes those.
    const bool areIds = seen.has(CellType::LargeInteger) ||
                        (seen.has(CellType::Missing) && seen.least >= 0 && seen.greatest >= 0x1p53);
    if (areIds && seen.least < 0) {
        throw Error(fmt::format("no number type can hold all the values of column '{}' exactly, "
                                "such as that of line {}; read it with --text",
                                excerpt(column), seen.lineWith(CellType::LargeInteger)));
    }
    return areIds ? FieldType::Entity : FieldType::Integer;
}

} // namespace

Value TableFields::Plan::valueAt(std::size_t row) const {
    const Value value = column->values[row];
    if (type == FieldType::Enum || type == FieldType::Bool) {
        return value.isAbsent() ? value : ofWord[value.bits];
    }
    const CellType cell = column->types[row];
    if (cell == CellType::Missing) {
        return Value::absent();
    }
    if (cell == CellType::Real || type == FieldType::Integer || type == FieldType::Entity) {
        return value;
    }
    return Value::real(cell == CellType::Integer ? static_cast<double>(value.asInteger())
                                                 : static_cast<double>(value.bits));
}

TableFields::TableFields(StateCells& cells, const ImportOptions& options)
    : cells_(cells), options_(options),
      hasPredictions_(
          std::ranges::count(cells.moments, RecordKind::PredictedState, &Moment::layer) > 0) {
    const std::vector<std::string>& names = cells.kinds.texts();
    std::vector<std::size_t> byName(names.size());
    std::iota(byName.begin(), byName.end(), 0);
    std::ranges::sort(byName, {}, [&](std::size_t kind) { return names[kind]; });
    plans_.resize(names.size());
    storedKind_.resize(names.size());
    for (const std::size_t kind : byName) {
        storedKind_[kind] = static_cast<std::uint16_t>(kinds_.size());
        Layout& layout = kinds_.emplace_back(Layout{names[kind]});
        for (const CellColumn& column : cells.columns) {
            const CellsSeen& seen = column.byKind[kind];
            if (seen.hasNumbers() || seen.has(CellType::Text)) {
                addField(layout, plans_[kind].emplace_back(Plan{&column}), seen);
            }
        }
        if (layout.findSlot(Role::PositionX).has_value() !=
            layout.findSlot(Role::PositionY).has_value()) {
            throw Error(fmt::format("kind '{}' has only one of x and y", excerpt(layout.name)));
        }
    }
}

void TableFields::addField(Layout& layout, Plan& plan, const CellsSeen& seen) {
    const CellColumn& column = *plan.column;
    Field field{.name = column.name};
    if (seen.has(CellType::Text)) {
        describeWords(field, plan);
    } else if (column.isNumber) {
        describePlace(field, column, seen);
    } else {
        field.type = typeOfNumbers(field.name, seen);
    }
    field.predicted = hasPredictions_ && isMotionColumn(field.name) && !seen.has(CellType::Text);
    // Two sides that agree may still print different numbers.
    for (const PrintedDigits& printed : column.digits) {
        field.tolerance =
            seen.has(CellType::Real) ? std::max(field.tolerance, printed.resolution()) : 0;
    }
    const Role role = roleOfFieldName(field.name);
    const bool suits = role == Role::Team || role == Role::Label || !seen.has(CellType::Text);
    // A height that one table lacks would leave that table's entities without a position.
    const bool isOddHeight =
        role == Role::PositionZ && !column.isInEveryTable && options_.up == Axis::Z;
    field.role = suits && !isOddHeight && !layout.findSlot(role) ? role : Role::None;
    plan.type = field.type;
    layout.fields.push_back(std::move(field));
}

void TableFields::describeWords(Field& field, Plan& plan) {
    const std::vector<std::string>& words = plan.column->words.texts();
    const bool isBool = !plan.column->isText && std::ranges::all_of(words, [](const auto& word) {
        return lowerCase(word) == "true" || lowerCase(word) == "false";
    });
    field.type = isBool ? FieldType::Bool : FieldType::Enum;
    field.enumerants = isBool ? std::vector<std::string>() : words;
    std::ranges::sort(field.enumerants);
    for (const std::string& word : words) {
        plan.ofWord.push_back(Value::integer(
            isBool ? (lowerCase(word) == "true" ? 1 : 0)
                   : std::ranges::lower_bound(field.enumerants, word) - field.enumerants.begin()));
    }
}

/// A coordinate, or the yaw.
void TableFields::describePlace(Field& field, const CellColumn& column, const CellsSeen& seen) {
    CellsSeen all;
    for (const CellsSeen& each : column.byKind) {
        all.least = std::min(all.least, each.least);
        all.greatest = std::max(all.greatest, each.greatest);
    }
    if (field.name != "yaw") {
        if (seen.has(CellType::Missing)) {
            note(fmt::format("column '{}' has no number in line {}; such rows have no position",
                             field.name, seen.lineWith(CellType::Missing)));
        }
        field.unit = options_.unit;
        if (std::isfinite(all.greatest - all.least)) {
            field.min = all.least;
            field.max = all.greatest;
        }
        return;
    }
    const bool inRadians = options_.yawInRadians.value_or(false);
    const double turn = inRadians ? 2 * std::numbers::pi : 360;
    field.type = FieldType::Angle;
    field.unit = inRadians ? "rad" : "deg";
    field.min = all.least < 0 ? -turn / 2 : 0;
    field.max = field.min + turn;
    if (!options_.yawInRadians && all.greatest - all.least > 1 &&
        std::max(-all.least, all.greatest) < 6.3) {
        note("yaw was read as degrees, but never passes 6.3; if it is in radians, import again "
             "with --yaw radians");
    }
}

void TableFields::note(std::string text) {
    constexpr std::size_t kMostNotes = 20;
    if (cells_.notes.size() < kMostNotes && std::ranges::count(cells_.notes, text) == 0) {
        cells_.notes.push_back(std::move(text));
    }
}

void TableFields::append(const RowKey& key, std::vector<EntityRow>& rows,
                         std::vector<Value>& values) const {
    rows.push_back(key.entity);
    rows.back().kind = storedKind_[key.entity.kind];
    for (const Plan& plan : plans_[key.entity.kind]) {
        values.push_back(plan.valueAt(key.row));
    }
}

} // namespace syncscope::recorder
