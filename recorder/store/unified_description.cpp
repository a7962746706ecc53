#include "store/unified_description.hpp"

#include <syncscope/schema/error.hpp>
#include <syncscope/schema/rows.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <set>
#include <unordered_map>

namespace syncscope::recorder {
namespace {

using Place = LayoutFit::Place;

/// A table's header keeps neither case nor punctuation, so `velX` there is `velx` or `vel_x`.
std::string lettersOf(std::string_view name) {
    std::string letters;
    for (const char letter : name) {
        const auto code = static_cast<unsigned char>(letter);
        if (code >= 0x80 || std::isalnum(code) != 0) {
            letters += static_cast<char>(code >= 0x80 ? code : std::tolower(code));
        }
    }
    return letters;
}

/// The known field for each of a layout's: by name, then by its letters, then by role.
std::vector<std::optional<Place>> matchFields(const Layout& known, const Layout& layout) {
    std::vector<std::optional<Place>> places(layout.fields.size());
    std::set<std::pair<std::size_t, std::size_t>> taken;
    const auto matchBy = [&](auto keyOf) {
        std::unordered_map<std::string, Place> byKey;
        for (std::size_t index = 0; index < known.fields.size(); ++index) {
            const Field& field = known.fields[index];
            byKey.try_emplace(keyOf(field.name, field.role), Place{index});
            for (std::size_t each = 0; field.count > 1 && each < field.count; ++each) {
                byKey.try_emplace(keyOf(fmt::format("{}_{}", field.name, each), Role::None),
                                  Place{index, each});
            }
        }
        byKey.erase("");
        for (std::size_t index = 0; index < places.size(); ++index) {
            const auto found =
                byKey.find(keyOf(layout.fields[index].name, layout.fields[index].role));
            if (!places[index] && found != byKey.end() &&
                taken.emplace(found->second.field, found->second.element).second) {
                places[index] = found->second;
            }
        }
    };
    matchBy([](const std::string& name, Role /*role*/) { return name; });
    matchBy([](const std::string& name, Role /*role*/) { return lettersOf(name); });
    matchBy([](const std::string& /*name*/, Role role) {
        return role == Role::None ? std::string() : std::to_string(static_cast<int>(role));
    });
    return places;
}

/// The type that holds the values of both; nothing if there is none. `numbered` says that an
/// enum's numbers are the game's own.
std::optional<FieldType> commonType(FieldType a, FieldType b, bool numbered) {
    using enum FieldType;
    // From narrow to wide.
    static constexpr std::array kWidenings{std::pair(Integer, Real), std::pair(Integer, Angle),
                                           std::pair(Integer, Bool), std::pair(Integer, Entity),
                                           std::pair(Integer, Text), std::pair(Bool, Real),
                                           std::pair(Real, Angle),   std::pair(Enum, Text),
                                           std::pair(Enum, Entity),  std::pair(Integer, Enum)};
    for (const auto& [narrow, wide] : kWidenings) {
        if (std::minmax(a, b) == std::minmax(narrow, wide) && (wide != Enum || numbered)) {
            return wide;
        }
    }
    return a == b ? std::optional(a) : std::nullopt;
}

std::string_view contentOf(FieldType type) {
    constexpr std::array kWords{"real numbers", "angles",     "integers", "true and false",
                                "named values", "entity ids", "text"};
    return kWords[static_cast<std::size_t>(type)];
}

} // namespace

bool hasUnnamedKind(const Description& description) {
    return description.kinds.size() == 1 && description.kinds[0].name == kUnnamedKind;
}

SideFit UnifiedDescription::add(const SideInfo& side, std::span<const std::string> standsFor) {
    const Description& own = side.description;
    addingTable_ = side.settings.contains(kImportedFromSetting);
    if (!started_) {
        game_ = own;
        firstIsTable_ = addingTable_;
        started_ = true;
    }
    addTickRate(side);
    if (game_.map.boundary.empty() && game_.map.obstacles.empty() && !own.map.boundary.empty()) {
        game_.map = own.map;
    }
    const auto addAll = [&](std::vector<Layout>& known, const std::vector<Layout>& layouts,
                            const std::string& into) {
        std::vector<LayoutFit> fits;
        for (const Layout& layout : layouts) {
            fits.push_back(
                addLayout(known, into.empty() ? layout.name : into, layout, fits.size()));
        }
        return fits;
    };
    const bool shareOneKind =
        hasUnnamedKind(game_) || (hasUnnamedKind(own) && game_.kinds.size() == 1);
    const std::string into = shareOneKind        ? game_.kinds[0].name
                             : standsFor.empty() ? ""
                                                 : standsFor[0];
    SideFit fit{addAll(game_.kinds, own.kinds, into), addAll(game_.intents, own.intents, ""),
                addAll(game_.events, own.events, "")};
    for (std::size_t index = 1; index < standsFor.size(); ++index) {
        fit.kinds.push_back(addLayout(game_.kinds, standsFor[index], own.kinds[0], 0));
    }
    validate(game_);
    return fit;
}

void UnifiedDescription::addTickRate(const SideInfo& side) {
    // A side with only packets states no rate, and a client's own counter may have any.
    if (addingTable_ || side.description.kinds.empty() || side.tickSource != TickSource::Server) {
        return;
    }
    if (rateIsSure_ && side.description.tickRate != game_.tickRate) {
        throw Error(fmt::format("the tick rate is {} on one side and {} on another", game_.tickRate,
                                side.description.tickRate));
    }
    game_.tickRate = side.description.tickRate;
    rateIsSure_ = true;
}

LayoutFit UnifiedDescription::addLayout(std::vector<Layout>& known, std::string_view name,
                                        const Layout& layout, std::size_t index) const {
    auto found = std::ranges::find(known, name, &Layout::name);
    if (found == known.end()) {
        found = known.insert(known.end(), layout);
    }
    LayoutFit fit{index, static_cast<std::size_t>(found - known.begin())};
    const bool hasPosition = found->findSlot(Role::PositionX).has_value();
    const auto places = matchFields(*found, layout);
    for (std::size_t each = 0; each < places.size(); ++each) {
        const Field& field = layout.fields[each];
        Place& place = fit.fields.emplace_back(places[each].value_or(Place{found->fields.size()}));
        if (!places[each]) {
            Field added = field;
            // A height that one side lacks would leave that side without a position.
            const bool isAxis = field.role >= Role::PositionX && field.role <= Role::PositionZ;
            if (found->findSlot(field.role) || (hasPosition && isAxis)) {
                added.role = Role::None;
            }
            found->fields.push_back(std::move(added));
        }
        try {
            addField(found->fields[place.field], field, place);
        } catch (const Error& error) {
            throw Error(fmt::format("field '{}' of '{}' {}", field.name, name, error.what()));
        }
    }
    if (found->shape.type == ShapeType::None) {
        found->shape = layout.shape;
    }
    return fit;
}

void UnifiedDescription::addField(Field& known, const Field& field, Place& place) const {
    const bool numbered = !(known.type == FieldType::Enum ? firstIsTable_ : addingTable_);
    const auto type = commonType(known.type, field.type, numbered);
    if (!type) {
        throw Error(fmt::format("holds {} on one side and {} on another", contentOf(known.type),
                                contentOf(field.type)));
    }
    // With the same range and step, only the unit's spelling has changed.
    const bool sameScale = !addingTable_ && !firstIsTable_ && known.step == field.step &&
                           known.min == field.min && known.max == field.max;
    if (*type == FieldType::Real && !sameScale && !known.unit.empty() && !field.unit.empty() &&
        known.unit != field.unit) {
        throw Error(
            fmt::format("is in {} on one side and in {} on another", known.unit, field.unit));
    }
    if (known.type != *type && !(known.type == FieldType::Integer && *type == FieldType::Bool)) {
        known.type = *type;
        known.min = field.min;
        known.max = field.max;
        known.unit = known.unit.empty() ? field.unit : known.unit;
        known.enumerants = field.enumerants;
    }
    if (known.type == FieldType::Enum && field.type == FieldType::Enum) {
        addEnumerants(known, field, place);
    }
    known.count = std::max(known.count, static_cast<std::uint16_t>(place.element + field.count));
    // A table's tolerance is how coarsely its numbers were printed.
    known.tolerance = addingTable_ ? std::max(known.tolerance, field.tolerance) : known.tolerance;
    known.ownerStep = known.ownerStep ? known.ownerStep : field.ownerStep;
}

void UnifiedDescription::addEnumerants(Field& known, const Field& field, Place& place) const {
    std::unordered_map<std::string, std::size_t> numbers;
    for (const std::string& name : known.enumerants) {
        numbers.try_emplace(name, &name - known.enumerants.data());
    }
    const std::set<std::string_view> own(field.enumerants.begin(), field.enumerants.end());
    const std::size_t before = known.enumerants.size();
    for (const std::string& name : field.enumerants) {
        const std::size_t number = place.enumerants.size();
        const bool isThere = number < before && known.enumerants[number] == name;
        // A value that a build has renamed, or a clip has redacted, keeps its number.
        const bool isRenamed = !addingTable_ && !firstIsTable_ && number < before &&
                               !numbers.contains(name) && !own.contains(known.enumerants[number]);
        place.enumerants.push_back(
            isThere || isRenamed
                ? number
                : numbers.try_emplace(name, known.enumerants.size()).first->second);
        if (place.enumerants.back() == known.enumerants.size()) {
            known.enumerants.push_back(name);
        }
    }
}

} // namespace syncscope::recorder
