#include "jsonl/json_names.hpp"

#include <syncscope/recorder/text/strings.hpp>
#include <syncscope/schema/namer.hpp>

#include <fmt/format.h>

#include <cmath>

namespace syncscope::recorder {
namespace {

/// Past this, a subject's names are forgotten. One that comes back is entered again, harmlessly.
constexpr std::size_t kMaxRememberedBytes = 64'000'000;
constexpr std::size_t kBytesToRememberName = 160;

std::uint64_t keyOfNothing(NameSubject subject) {
    return subject == NameSubject::Client   ? kNoClient.value
           : subject == NameSubject::Entity ? kNoEntity.value
                                            : 0;
}

bool meansNothing(NameSubject subject, std::string_view words) {
    return words.empty() || (subject == NameSubject::Client && words == "4294967295") ||
           (subject == NameSubject::Entity && words == "18446744073709551615");
}

[[noreturn]] void refuseClash(NameSubject subject, std::string_view first,
                              std::string_view second) {
    throw Error(fmt::format("the {} names '{}' and '{}' have the same key; change one of them",
                            nameOf(subject), excerpt(first), excerpt(second)));
}

} // namespace

void writeKey(JsonWriter& json, NameSubject subject, std::uint64_t key,
              const FindWords& findWords) {
    const bool isText = subject == NameSubject::Text;
    if (key == keyOfNothing(subject)) {
        isText ? json.value("") : json.value(std::nullopt);
        return;
    }
    const auto words = findWords(subject, key);
    if (words && !meansNothing(subject, *words) && !isOwnKey(subject, *words) &&
        keyOfName(subject, *words) == key) {
        writeText(json, *words);
    } else if (isText) {
        json.object([&] { json.member("key", std::to_string(key)); });
    } else {
        json.value(key);
    }
}

std::string wordsOf(JsonValue json) {
    if (json.type() == JsonValue::Type::Number && !json.isWhole() &&
        json.number() == std::trunc(json.number()) && std::abs(json.number()) < 0x1p53) {
        return std::to_string(json.integer());
    }
    return json.isText() || json.type() == JsonValue::Type::Object ? readText(json)
                                                                   : json.spelling();
}

void NameBook::declare(const NameEntry& entry) {
    const auto [first, last] = declared_.equal_range({entry.subject, entry.key});
    if (std::none_of(first, last, [&](const auto& known) { return known.second == entry.text; })) {
        declared_.emplace(std::pair(entry.subject, entry.key), entry.text);
    }
}

void NameBook::startRecord(std::size_t side) {
    side_ = side;
    entries_.clear();
    for (std::size_t subject = 0; subject < used_.size(); ++subject) {
        if (usedBytes_[subject] > kMaxRememberedBytes) {
            used_[subject].clear();
            usedBytes_[subject] = 0;
        }
    }
}

std::uint64_t NameBook::keyOf(NameSubject subject, JsonValue json) {
    const JsonValue::Type type = json.type();
    if (type == JsonValue::Type::Null) {
        return keyOfNothing(subject);
    }
    if (json.isText()) {
        return keyOf(subject, json.text());
    }
    if (subject == NameSubject::Text) {
        const auto key =
            type == JsonValue::Type::Object ? JsonObject(json).find("key") : std::nullopt;
        return key ? key->unsignedInteger() : keyOf(subject, wordsOf(json));
    }
    if (subject == NameSubject::Entity && json.isWhole() && json.number() >= 0) {
        return json.unsignedInteger();
    }
    const bool isId = type == JsonValue::Type::Object
                          ? JsonObject(json).find("hex").has_value()
                          : type == JsonValue::Type::Number &&
                                wordsOf(json).find_first_of(".eE") == std::string::npos;
    if (!isId) {
        json.refuse("a string or a whole number");
    }
    return keyOf(subject, wordsOf(json));
}

std::uint64_t NameBook::keyOf(NameSubject subject, std::string_view words) {
    const std::uint64_t nothing = keyOfNothing(subject);
    if (meansNothing(subject, words)) {
        return nothing;
    }
    const std::uint64_t key = keyOfName(subject, words);
    // Hashed names have the top bit set, so a smaller number cannot clash with one.
    if (key <= nothing / 2 && subject != NameSubject::Text) {
        return key;
    }
    Name& name = use(subject, key, words);
    if (name.needsEntry && std::ranges::find(name.sides, side_) == name.sides.end()) {
        name.sides.push_back(side_);
        entries_.push_back({.subject = subject, .key = key, .text = name.words});
    }
    return key;
}

NameBook::Name& NameBook::use(NameSubject subject, std::uint64_t key, std::string_view words) {
    const auto index = static_cast<std::size_t>(subject);
    const auto [place, isNew] = used_[index].try_emplace(key);
    Name& name = place->second;
    if (isNew) {
        usedBytes_[index] += words.size() + kBytesToRememberName;
        name.words = words;
        const auto [first, last] = declared_.equal_range({subject, key});
        name.needsEntry =
            !isOwnKey(subject, words) &&
            std::none_of(first, last, [&](const auto& known) { return known.second == words; });
        if (name.needsEntry && first != last) {
            refuseClash(subject, first->second, words);
        }
    } else if (name.words != words) {
        refuseClash(subject, name.words, words);
    }
    return name;
}

} // namespace syncscope::recorder
