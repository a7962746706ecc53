#include "edit/redactor.hpp"

#include <syncscope/recorder/text/number.hpp>
#include <syncscope/recorder/text/strings.hpp>

#include <fmt/format.h>

namespace syncscope::recorder {
namespace {

constexpr std::string_view kRedacted = "[redacted]";

bool isWordByte(char byte) {
    return std::isalnum(static_cast<unsigned char>(byte)) != 0;
}

/// The bytes of the IP address, with any port, that starts a text in lower case; 0 if none does.
std::size_t addressBytes(std::string_view text) {
    const auto run = [&](std::string_view bytes) {
        const std::string_view found = text.substr(0, text.find_first_not_of(bytes));
        return found.substr(0, found.find_last_not_of('.') + 1);
    };
    const std::string_view v6 = run("0123456789abcdef:.");
    const auto colons = std::ranges::count(v6, ':');
    if (v6.size() > 2 && (colons >= 5 || v6.find("::") != std::string_view::npos)) {
        return v6.size();
    }
    const std::string_view v4 = run("0123456789:.");
    return std::ranges::count(v4, '.') == 3 && v4.size() >= 7 ? v4.size() : 0;
}

bool settingNamesSomeone(std::string_view name) {
    const std::string lower = lowerCase(name);
    return std::ranges::any_of(
        std::array{"name", "addr", "host", "server", "player", "user", "account", "mail"},
        [&](const char* word) { return lower.find(word) != std::string::npos; });
}

} // namespace

Redactor::Redactor(const Match& match) {
    for (const Side& side : match.sides()) {
        match.forEach<Connection>(side.id, kAllTime, [&](const Connection& connection) {
            const std::string_view host =
                connection.address.substr(0, connection.address.rfind(':'));
            for (const std::string_view secret :
                 {connection.playerName, connection.address, host}) {
                secrets_.insert(lowerCase(trimmed(secret)));
            }
        });
    }
    secrets_.erase("");
}

std::string Redactor::scrubbed(std::string_view text) const {
    const std::string lower = lowerCase(text);
    std::string result;
    for (std::size_t at = 0; at < text.size();) {
        const std::string_view rest = std::string_view(lower).substr(at);
        std::size_t hidden = 0;
        if (at == 0 || !isWordByte(text[at - 1]) || !isWordByte(text[at])) {
            hidden = addressBytes(rest);
            for (const std::string& secret : secrets_) {
                const bool isWhole =
                    rest.starts_with(secret) &&
                    (rest.size() == secret.size() || !isWordByte(rest[secret.size()]) ||
                     !isWordByte(secret.back()));
                hidden = isWhole ? std::max(hidden, secret.size()) : hidden;
            }
        }
        result += hidden > 0 ? kRedacted : text.substr(at, 1);
        at += std::max<std::size_t>(hidden, 1);
    }
    return result;
}

void Redactor::redact(SideInfo& side) const {
    for (auto& [name, value] : side.settings) {
        value = settingNamesSomeone(name) && !parseNumber(value) ? std::string(kRedacted)
                                                                 : scrubbed(value);
    }
    for (Layout& kind : side.description.kinds) {
        for (Field& field : kind.fields) {
            for (std::size_t index = 0;
                 field.role == Role::Label && index < field.enumerants.size(); ++index) {
                field.enumerants[index] = fmt::format("label {}", index);
            }
        }
    }
}

Record Redactor::redacted(const Record& record, Arena& arena) const {
    Record result = record;
    std::visit(
        [&]<class R>(R& each) {
            if constexpr (std::is_same_v<R, Connection>) {
                each.playerName = {};
                each.address = {};
            }
            if constexpr (requires { each.text; }) {
                each.text = arena.copy(scrubbed(each.text));
            }
            if constexpr (requires { each.reason; }) {
                each.reason = arena.copy(scrubbed(each.reason));
            }
        },
        result);
    return result;
}

} // namespace syncscope::recorder
