#include <syncscope/recorder/match_names.hpp>

#include <syncscope/schema/namer.hpp>

namespace syncscope::recorder {

void Names::add(const NameEntry& entry) {
    const auto [known, isNew] = words_.try_emplace({entry.subject, entry.key}, entry.text);
    if (known->second != entry.text) {
        clashes_.try_emplace(std::string(entry.text), known->second);
    } else if (isNew && keyOfName(entry.subject, entry.text) != entry.key) {
        chosenKeys_.try_emplace({entry.subject, known->second}, entry.key);
    }
}

std::optional<std::string_view> Names::find(NameSubject subject, std::uint64_t key) const {
    const auto found = words_.find({subject, key});
    return found == words_.end() ? std::nullopt : std::optional<std::string_view>(found->second);
}

std::string Names::of(EntityId entity) const {
    const auto name = find(NameSubject::Entity, entity.value);
    return name ? std::string(*name) : std::to_string(entity.value);
}

std::string Names::of(ClientId client) const {
    const auto name = find(NameSubject::Client, client.value);
    return name ? std::string(*name) : std::to_string(client.value);
}

std::string Names::of(const Field& field, Value value) const {
    const auto words = field.type == FieldType::Text     ? find(NameSubject::Text, value.bits)
                       : field.type == FieldType::Entity ? find(NameSubject::Entity, value.bits)
                                                         : std::nullopt;
    return words ? std::string(*words) : field.text(value);
}

std::uint64_t Names::keyOf(NameSubject subject, std::string_view name) const {
    const auto chosen = chosenKeys_.find({subject, std::string(name)});
    return chosen == chosenKeys_.end() ? keyOfName(subject, name) : chosen->second;
}

} // namespace syncscope::recorder
