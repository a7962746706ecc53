#pragma once

// Ids and texts in words: JSON has the name where a record holds its key.

#include "jsonl/json_values.hpp"

#include <functional>
#include <map>
#include <unordered_map>

namespace syncscope::recorder {

/// The words that a recording has for a key.
using FindWords = std::function<std::optional<std::string_view>(NameSubject, std::uint64_t)>;

/// The key's words if they lead back to it, and else its number: {"key": N} for a text. No entity
/// and no client are null.
void writeKey(JsonWriter& json, NameSubject subject, std::uint64_t key, const FindWords& findWords);

/// A string's text, or how any other value is written. A whole number has no point.
std::string wordsOf(JsonValue json);

/// Turns an import's names into keys, and knows for which of them a side needs a NameEntry.
class NameBook {
public:
    /// Takes an entry of the input's own, so that no second one is made.
    void declare(const NameEntry& entry);

    /// Says whose record is read next. It ends the life of what entries() gave.
    void startRecord(std::size_t side);

    /// Null and the empty string are no entity or client. Throws if other words have that key.
    std::uint64_t keyOf(NameSubject subject, JsonValue json);
    std::uint64_t keyOf(NameSubject subject, std::string_view words);

    /// The names in this record that its side had not used before.
    [[nodiscard]] std::span<const NameEntry> entries() const { return entries_; }

private:
    struct Name {
        std::string words;
        bool needsEntry = true;
        std::vector<std::size_t> sides;
    };

    Name& use(NameSubject subject, std::uint64_t key, std::string_view words);

    std::multimap<std::pair<NameSubject, std::uint64_t>, std::string> declared_;
    std::array<std::unordered_map<std::uint64_t, Name>, 3> used_; ///< By subject.
    std::array<std::size_t, 3> usedBytes_{};
    std::size_t side_ = 0;
    std::vector<NameEntry> entries_;
};

} // namespace syncscope::recorder
