#include "jsonl/json_records.hpp"

#include <syncscope/schema/rows.hpp>

namespace syncscope::recorder {
namespace {

template <class Named>
std::size_t placeOfName(const std::vector<Named>& list, JsonValue name) {
    const auto found = std::ranges::find(list, name.text(), &Named::name);
    if (found != list.end()) {
        return static_cast<std::size_t>(found - list.begin());
    }
    std::vector<std::string> names;
    for (const Named& each : list) {
        names.push_back(each.name);
    }
    if (names.empty()) {
        name.refuse("a name from the game description");
    }
    return readChoice(name, names);
}

template <class Named>
std::optional<std::string> nameInPlace(const std::vector<Named>& list, std::size_t index) {
    return index < list.size() ? std::optional(list[index].name) : std::nullopt;
}

} // namespace

Meaning MemberContext::among(const std::vector<Layout>& family) {
    family_ = &family;
    return Meaning::Layout;
}

Meaning MemberContext::meaningInCost(Part part, std::string_view name) {
    if (name == "field") {
        return part == Part::Field ? Meaning::Field : Meaning::Number;
    }
    switch (part) {
    case Part::Intent:
    case Part::IntentResend:
        return among(game_.intents);
    case Part::Event:
    case Part::EventResend:
        return among(game_.events);
    case Part::Field:
    case Part::Entity:
        return among(game_.kinds);
    default:
        return Meaning::Number;
    }
}

void MemberContext::note(Meaning meaning, std::size_t index) {
    if (meaning == Meaning::Layout) {
        layout_ = index;
    } else if (meaning == Meaning::Slot) {
        slot_ = index;
    }
}

std::optional<std::string> MemberContext::nameAt(Meaning meaning, std::size_t index) const {
    if (meaning == Meaning::Layout) {
        return nameInPlace(*family_, index);
    }
    if (meaning == Meaning::Field) {
        return nameInPlace(layout().fields, index);
    }
    // An array's element may be named like another field, and its number is then the only way.
    const std::vector<Slot> all = slotsOf(layout());
    const auto name = nameInPlace(all, index);
    return name && std::ranges::count(all, *name, &Slot::name) == 1 ? name : std::nullopt;
}

std::size_t MemberContext::indexOf(Meaning meaning, JsonValue name) const {
    return meaning == Meaning::Layout  ? placeOfName(*family_, name)
           : meaning == Meaning::Field ? placeOfName(layout().fields, name)
                                       : placeOfName(slotsOf(layout()), name);
}

std::uint16_t MemberContext::fieldOfAnyKind(JsonValue name) const {
    std::optional<std::size_t> index;
    for (const Layout& kind : game_.kinds) {
        const auto field = kind.findField(name.text());
        if (field && index && field != index) {
            name.refuse("the field's index, because the kinds have it in different places");
        }
        index = field ? field : index;
    }
    if (!index) {
        name.refuse("a field of an entity");
    }
    return static_cast<std::uint16_t>(*index);
}

const Layout& MemberContext::layout() const {
    if (family_ == nullptr || layout_ >= family_->size()) {
        throw Error("its type or kind is not in the game description");
    }
    return (*family_)[layout_];
}

const Field& MemberContext::slotField() const {
    std::size_t end = 0;
    for (const Field& field : layout().fields) {
        end += field.count;
        if (slot_ < end) {
            return field;
        }
    }
    throw Error("its kind has no such slot");
}

} // namespace syncscope::recorder
