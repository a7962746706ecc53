#pragma once

#include <syncscope/schema/description.hpp>
#include <syncscope/schema/records.hpp>

#include <map>
#include <optional>
#include <string>

namespace syncscope::recorder {

/// The words behind a match's ids and text values, from the NameEntry records of all its sides.
class Names {
public:
    void add(const NameEntry& entry);

    /// The name, or else the number.
    [[nodiscard]] std::string of(EntityId entity) const;
    [[nodiscard]] std::string of(ClientId client) const;
    /// As Field::text, with texts and references in words.
    [[nodiscard]] std::string of(const Field& field, Value value) const;

    /// Nothing if no side recorded words for the key.
    [[nodiscard]] std::optional<std::string_view> find(NameSubject subject,
                                                       std::uint64_t key) const;
    /// The key that a user means by a name or a number.
    [[nodiscard]] std::uint64_t keyOf(NameSubject subject, std::string_view name) const;

    /// Entries whose key other words had taken. The first words are kept.
    [[nodiscard]] const std::map<std::string, std::string>& clashes() const { return clashes_; }

private:
    std::map<std::pair<NameSubject, std::uint64_t>, std::string> words_;
    /// For keys that the game chose itself, and that the words therefore do not give.
    std::map<std::pair<NameSubject, std::string>, std::uint64_t> chosenKeys_;
    std::map<std::string, std::string> clashes_;
};

} // namespace syncscope::recorder
