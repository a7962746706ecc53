#include <syncscope/schema/namer.hpp>

#include <algorithm>
#include <charconv>

namespace syncscope {
namespace {

/// FNV-1a, with a last step that spreads its upper bits over the lower.
std::uint64_t hashOfName(std::string_view name) {
    std::uint64_t hash = 0xCBF29CE484222325;
    for (const char byte : name) {
        hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001B3;
    }
    return hash ^ (hash >> 32);
}

/// The id that stands for no entity or no client.
std::uint64_t noneOf(NameSubject subject) {
    return subject == NameSubject::Client ? kNoClient.value : kNoEntity.value;
}

std::optional<std::uint64_t> plainKey(NameSubject subject, std::string_view name) {
    if (subject == NameSubject::Text) {
        return name.empty() ? std::optional<std::uint64_t>(0) : std::nullopt;
    }
    std::uint64_t number = 0;
    const char* end = name.data() + name.size();
    const auto [last, error] = std::from_chars(name.data(), end, number);
    const bool isPlain = error == std::errc() && last == end && number < noneOf(subject) &&
                         (name.size() == 1 || name[0] != '0');
    return isPlain ? std::optional(number) : std::nullopt;
}

} // namespace

std::uint64_t keyOfName(NameSubject subject, std::string_view name) {
    if (const auto plain = plainKey(subject, name)) {
        return *plain;
    }
    const std::uint64_t none = noneOf(subject);
    return std::min((hashOfName(name) & none) | (none / 2 + 1), none - 1);
}

bool isOwnKey(NameSubject subject, std::string_view name) {
    return plainKey(subject, name).has_value();
}

EntityId Namer::entity(Time now, std::string_view name) {
    return {keyOf(now, NameSubject::Entity, name)};
}

ClientId Namer::client(Time now, std::string_view name) {
    return {static_cast<std::uint32_t>(keyOf(now, NameSubject::Client, name))};
}

Value Namer::text(Time now, std::string_view text) {
    return {keyOf(now, NameSubject::Text, text)};
}

std::uint64_t Namer::keyOf(Time now, NameSubject subject, std::string_view name) {
    if (const auto plain = plainKey(subject, name)) {
        return *plain;
    }
    const std::uint64_t key = keyOfName(subject, name);
    const std::uint64_t mark = hashOfName(name) + static_cast<std::uint64_t>(subject);
    auto& recent = met_[mark % met_.size()];
    if (std::ranges::find(recent, mark) == recent.end()) {
        std::shift_right(recent.begin(), recent.end(), 1);
        recent.front() = mark;
        tap_->record(NameEntry{.time = now, .subject = subject, .key = key, .text = name});
    }
    return key;
}

} // namespace syncscope
