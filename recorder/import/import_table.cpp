#include "analysis/progress_steps.hpp"
#include "import/importers.hpp"
#include "import/state_cells.hpp"

#include <syncscope/recorder/text/strings.hpp>
#include <syncscope/recorder/text/table.hpp>

#include <fmt/format.h>

#include <numbers>
#include <numeric>

namespace syncscope::recorder {
namespace {

Role roleOfColumn(std::string_view name) {
    static const std::map<std::string_view, Role> roles{
        {"x", Role::PositionX}, {"y", Role::PositionY},      {"z", Role::PositionZ},
        {"yaw", Role::Facing},  {"team", Role::Team},        {"radius", Role::Radius},
        {"hp", Role::Health},   {"health", Role::Health},    {"name", Role::Label},
        {"label", Role::Label}, {"max_hp", Role::MaxHealth}, {"max_health", Role::MaxHealth}};
    const auto found = roles.find(name);
    return found == roles.end() ? Role::None : found->second;
}

/// How one column becomes a field of one kind.
struct FieldPlan {
    const CellColumn* column = nullptr;
    FieldType type = FieldType::Real;
    std::vector<Value> ofWord; ///< For text, by its number in the column's dictionary.

    [[nodiscard]] Value valueAt(std::size_t row) const {
        const Value value = column->values[row];
        if (type == FieldType::Enum || type == FieldType::Bool) {
            return ofWord[value.bits];
        }
        const CellType cell = column->types[row];
        if (type == FieldType::Integer || type == FieldType::Entity) {
            return cell == CellType::Missing ? Value::entity(kNoEntity) : value;
        }
        return cell == CellType::Real      ? value
               : cell == CellType::Missing ? Value::real(NAN)
               : cell == CellType::Integer ? Value::real(static_cast<double>(value.asInteger()))
                                           : Value::real(static_cast<double>(value.bits));
    }
};

class StateTableImport {
public:
    StateTableImport(TableReader& table, const ImportOptions& options)
        : table_(table), options_(options), cells_(readStateCells(table, options)) {}

    Imported write(const std::string& name, RecordingWriter& writer) {
        Piece piece{.info = {.matchId = newMatchId(name),
                             .description = describe(name),
                             .supplies = RecordSet::of({RecordKind::ServerState}),
                             .buildLabel = options_.buildLabel}};
        const std::size_t number = writer.addPiece(piece);
        if (!cells_.hasFlags) {
            markLives();
        }
        std::size_t ticks = 0;
        for (std::span<const RowKey> rest = cells_.keys; !rest.empty(); ++ticks) {
            const std::span<const RowKey> batch = firstTickOf(rest);
            rest = rest.subspan(batch.size());
            writer.append(number, stateOf(batch));
            advance(options_.progress, 1 - 0.4 * static_cast<double>(rest.size()) /
                                               static_cast<double>(cells_.keys.size()));
        }
        return {fmt::format("{} in {}", counted(cells_.keys.size(), "row"), counted(ticks, "tick")),
                {notes_.begin(), notes_.end()}};
    }

private:
    template <class Key>
    static std::span<Key> firstTickOf(std::span<Key> keys) {
        const auto end =
            std::ranges::find_if(keys, [&](const RowKey& key) { return key.tick != keys[0].tick; });
        return {keys.begin(), end};
    }

    /// Kinds and words are sorted by name, so that the order of the rows changes nothing.
    Description describe(const std::string& name) {
        std::vector<std::string> names = cells_.kinds.texts();
        if (names.empty()) {
            names.emplace_back("entity");
        }
        std::vector<std::size_t> byName(names.size());
        std::iota(byName.begin(), byName.end(), 0);
        std::ranges::sort(byName, {}, [&](std::size_t kind) { return names[kind]; });

        Description game{.name = name, .tickRate = *options_.tickRate, .map = {.up = options_.up}};
        plans_.resize(names.size());
        storedKind_.resize(names.size());
        for (const std::size_t kind : byName) {
            storedKind_[kind] = static_cast<std::uint16_t>(game.kinds.size());
            Layout& layout = game.kinds.emplace_back(Layout{names[kind]});
            for (const CellColumn& column : cells_.columns) {
                const CellsSeen& seen = column.byKind[kind];
                if (seen.hasNumbers() || seen.has(CellType::Text)) {
                    addField(layout, plans_[kind].emplace_back(FieldPlan{&column}), seen);
                }
            }
            if (layout.findSlot(Role::PositionX).has_value() !=
                layout.findSlot(Role::PositionY).has_value()) {
                throw Error(fmt::format("{}: kind '{}' has only one of x and y",
                                        table_.lines().name(), excerpt(layout.name)));
            }
        }
        return game;
    }

    void addField(Layout& layout, FieldPlan& plan, const CellsSeen& seen) {
        Field field{.name = plan.column->name};
        const Role role = roleOfColumn(field.name);
        if (seen.has(CellType::Text)) {
            describeWords(field, plan, seen);
        } else if (plan.column->isNumber) {
            describePlace(field, *plan.column, seen);
        } else {
            describeNumber(field, seen);
        }
        const bool suits = role == Role::Team || role == Role::Label || !seen.has(CellType::Text);
        field.role = suits && !layout.findSlot(role) ? role : Role::None;
        plan.type = field.type;
        layout.fields.push_back(std::move(field));
    }

    static void describeWords(Field& field, FieldPlan& plan, const CellsSeen& seen) {
        const std::vector<std::string>& words = plan.column->words.texts();
        const bool isBool =
            !seen.has(CellType::Missing) && !plan.column->isText &&
            std::ranges::all_of(words, [](const std::string& word) {
                return word.empty() || lowerCase(word) == "true" || lowerCase(word) == "false";
            });
        field.type = isBool ? FieldType::Bool : FieldType::Enum;
        field.enumerants = isBool ? std::vector<std::string>() : words;
        std::ranges::sort(field.enumerants);
        for (const std::string& word : words) {
            plan.ofWord.push_back(Value::integer(
                isBool
                    ? (lowerCase(word) == "true" ? 1 : 0)
                    : std::ranges::lower_bound(field.enumerants, word) - field.enumerants.begin()));
        }
    }

    void describeNumber(Field& field, const CellsSeen& seen) const {
        const bool exceedsDouble = std::max(-seen.least, seen.greatest) >= 0x1p53;
        const bool hasHoles = seen.has(CellType::Missing);
        if (seen.has(CellType::Real) || (hasHoles && !exceedsDouble)) {
            field.type = FieldType::Real;
        } else if (!hasHoles && !seen.has(CellType::LargeInteger)) {
            field.type = FieldType::Integer;
        } else if (seen.least >= 0) {
            field.type = FieldType::Entity;
        } else {
            table_.lines().failAt(
                std::max(seen.lineWith(CellType::Missing), seen.lineWith(CellType::LargeInteger)),
                fmt::format("no number type can hold all the values of column '{}' exactly; read "
                            "it with --text",
                            excerpt(field.name)));
        }
    }

    /// A coordinate, or the yaw.
    void describePlace(Field& field, const CellColumn& column, const CellsSeen& seen) {
        CellsSeen all;
        for (const CellsSeen& each : column.byKind) {
            all.least = std::min(all.least, each.least);
            all.greatest = std::max(all.greatest, each.greatest);
        }
        if (field.name != "yaw") {
            if (seen.has(CellType::Missing)) {
                table_.lines().failAt(
                    seen.lineWith(CellType::Missing),
                    fmt::format(
                        "column '{}' has no number, though other rows of this kind have one",
                        field.name));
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
            notes_.insert("yaw was read as degrees, but never passes 6.3; if it is in radians, "
                          "import again with --yaw radians");
        }
    }

    /// A life starts where an entity was not in the tick before, and ends where it is not in the
    /// next.
    void markLives() {
        std::span<RowKey> before = firstTickOf(std::span(cells_.keys));
        for (auto rest = std::span(cells_.keys).subspan(before.size()); !rest.empty();) {
            const std::span<RowKey> now = firstTickOf(rest);
            auto old = before.begin();
            for (RowKey& key : now) {
                const auto endsFirst = [&](const RowKey& other) {
                    return other.entity < key.entity ||
                           (other.entity == key.entity && other.kind != key.kind);
                };
                for (; old != before.end() && endsFirst(*old); ++old) {
                    old->flags |= EntityRow::kRemoved;
                }
                if (old != before.end() && old->entity == key.entity) {
                    ++old;
                } else {
                    key.flags |= EntityRow::kSpawned;
                }
            }
            for (; old != before.end(); ++old) {
                old->flags |= EntityRow::kRemoved;
            }
            before = now;
            rest = rest.subspan(now.size());
        }
    }

    ServerState stateOf(std::span<const RowKey> batch) {
        const Tick tick = batch[0].tick;
        const double seconds =
            (static_cast<double>(tick.value) - static_cast<double>(cells_.keys[0].tick.value)) /
            *options_.tickRate;
        if (seconds > 1e9 || tick.value > kMaxMagnitude || tick.value < -kMaxMagnitude) {
            table_.lines().failAt(batch[0].line,
                                  fmt::format("tick {} is too far from the first, {}", tick.value,
                                              cells_.keys[0].tick.value));
        }
        rows_.clear();
        values_.clear();
        for (const RowKey& key : batch) {
            rows_.push_back({.id = key.entity, .kind = storedKind_[key.kind], .flags = key.flags});
            for (const FieldPlan& plan : plans_[key.kind]) {
                values_.push_back(plan.valueAt(key.row));
            }
        }
        return {.time = Time(fromSeconds(seconds)), .tick = tick, .rows = rows_, .values = values_};
    }

    TableReader& table_;
    const ImportOptions& options_;
    StateCells cells_;
    // By the kind's number in `cells_`.
    std::vector<std::vector<FieldPlan>> plans_;
    std::vector<std::uint16_t> storedKind_;
    std::set<std::string> notes_;
    std::vector<EntityRow> rows_;
    std::vector<Value> values_;
};

} // namespace

Imported importStateTable(LineReader lines, const std::string& name, RecordingWriter& writer,
                          const ImportOptions& options) {
    std::optional<TableReader> table;
    try {
        table.emplace(std::move(lines), TableOptions{{{"tick"}, {"entity"}, {"x"}, {"y"}},
                                                     options.renames,
                                                     options.decimalMark});
    } catch (const Error& error) {
        const bool lacksColumn =
            std::string_view(error.what()).find(" column") != std::string_view::npos;
        throw Error(
            error.what() +
            std::string(lacksColumn
                            ? "; if the table uses other names, give them with --map OURS=THEIRS"
                            : ""));
    }
    for (const auto& [theirs, ours] : options.renames) {
        if (!table->find(columnName(ours))) {
            throw UsageError(fmt::format("--map: {} has no column '{}'", table->lines().name(),
                                         excerpt(theirs)));
        }
    }
    if (!options.tickRate) {
        throw UsageError("a table of state needs --tick-rate, in ticks a second");
    }
    return StateTableImport(*table, options).write(name, writer);
}

} // namespace syncscope::recorder
