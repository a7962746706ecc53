#include "edit/redactor.hpp"

#include "store/unified_description.hpp"

#include <syncscope/recorder/text/number.hpp>
#include <syncscope/recorder/text/strings.hpp>
#include <syncscope/schema/namer.hpp>

#include <fmt/format.h>

namespace syncscope::recorder {
namespace {

// Ids from these up may be hashes of names, or numbers of accounts such as SteamIDs. Those below
// are slots, counters and addresses in memory.
constexpr std::uint64_t kFirstTellingClient = std::uint64_t{1} << 16;
constexpr std::uint64_t kFirstTellingEntity = std::uint64_t{1} << 48;

bool settingNamesSomeone(std::string_view name) {
    const std::string lower = lowerCase(name);
    return std::ranges::any_of(
        std::array{"name", "addr", "host", "server", "player", "user", "account", "mail"},
        [&](const char* word) { return lower.find(word) != std::string::npos; });
}

/// What precedes the eight hexadecimal digits that an import adds to make a match id.
std::optional<std::string> fileNameInMatchId(const std::string& id) {
    constexpr std::size_t kDigits = 8;
    const std::size_t dash = id.find_last_not_of("0123456789abcdef");
    return dash != std::string::npos && id[dash] == '-' && id.size() - dash == kDigits + 1
               ? std::optional(id.substr(0, dash))
               : std::nullopt;
}

} // namespace

Redactor::Redactor(const Match& match, std::span<const NameKey> keys) {
    for (const Side& side : match.sides()) {
        match.forEach<Connection>(side.id, kAllTime, [&](const Connection& connection) {
            scrubber_.addSecret(connection.playerName);
            scrubber_.addSecret(connection.address);
            scrubber_.addSecret(connection.address.substr(0, connection.address.rfind(':')));
        });
        match.forEach<NameEntry>(side.id, kAllTime,
                                 [&](const NameEntry& entry) { scrubber_.addSecret(entry.text); });
    }
    // An entity often has the id of its client, who need not be in the clip.
    std::set<std::uint64_t> telling;
    for (const ClientInfo& client : match.clients()) {
        if (client.id.value >= kFirstTellingClient) {
            telling.insert(client.id.value);
        }
    }
    for (const auto& [subject, key] : keys) {
        if (subject == NameSubject::Text) {
            texts_.try_emplace(key, fmt::format("text {}", texts_.size() + 1));
        } else if (key >=
                   (subject == NameSubject::Client ? kFirstTellingClient : kFirstTellingEntity)) {
            telling.insert(key);
        }
    }
    for (const std::uint64_t id : telling) {
        scrubber_.addSecret(std::to_string(id));
    }
    renumber(keys, telling);
}

// The order of first use tells nothing of the old ids, as their own order would.
void Redactor::renumber(std::span<const NameKey> keys, const std::set<std::uint64_t>& telling) {
    std::set<std::uint64_t> taken;
    for (const auto& [subject, key] : keys) {
        taken.insert(key);
    }
    std::uint64_t number = 0;
    for (const NameSubject inTurn : {NameSubject::Client, NameSubject::Entity}) {
        for (const auto& [subject, key] : keys) {
            if (subject == inTurn && telling.contains(key) && !ids_.contains(key)) {
                for (++number; taken.contains(number);) {
                    ++number;
                }
                ids_[key] = number;
            }
        }
    }
}

std::uint64_t Redactor::newKey(NameKey key) const {
    if (key.first == NameSubject::Text) {
        return keyOfName(NameSubject::Text, texts_.at(key.second));
    }
    const auto found = ids_.find(key.second);
    return found == ids_.end() ? key.second : found->second;
}

void Redactor::redact(Piece& piece) {
    SideInfo& side = piece.info;
    const bool isTable = side.settings.contains(kImportedFromSetting);
    keys_.emplace(side.description);
    const auto replace = [&](ClientId& client) {
        client.value = static_cast<std::uint32_t>(newKey({NameSubject::Client, client.value}));
    };
    replace(side.client);
    std::ranges::for_each(piece.onlyClients, replace);
    for (auto& [name, value] : side.settings) {
        value = settingNamesSomeone(name) && !parseNumber(value) ? std::string(kRedacted)
                                                                 : scrubber_.scrubbed(value);
    }
    for (Layout& kind : side.description.kinds) {
        for (Field& field : kind.fields) {
            for (std::string& text : field.enumerants) {
                // A table's columns of text are stored as enums, whatever they hold.
                if (field.role == Role::Label || isTable) {
                    text = labels_.try_emplace(text, fmt::format("label {}", labels_.size()))
                               .first->second;
                }
            }
        }
    }
    // An import names its game and its match after a file, which may be named after a player.
    const auto fileName = fileNameInMatchId(side.matchId);
    if (fileName || isTable) {
        side.description.name = "import";
    }
    if (fileName) {
        side.matchId.replace(0, fileName->size(), "import");
    }
}

std::optional<Record> Redactor::redacted(const Record& record, Arena& arena) {
    if (const auto* entry = std::get_if<NameEntry>(&record)) {
        if (entry->subject != NameSubject::Text || !texts_.contains(entry->key)) {
            return std::nullopt;
        }
        return NameEntry{entry->time, entry->subject, newKey(nameKeyOf(*entry)),
                         texts_.at(entry->key), entry->order};
    }
    Record result = keys_->replaced(record, arena, [this](NameKey key) { return newKey(key); });
    const auto scrub = [&](std::string_view& text) { text = arena.copy(scrubber_.scrubbed(text)); };
    std::visit(
        [&]<class R>(R& each) {
            if constexpr (std::is_same_v<R, Connection>) {
                each.playerName = {};
                each.address = {};
            } else if constexpr (std::is_same_v<R, LogLine>) {
                scrub(each.category);
            } else if constexpr (std::is_same_v<R, CounterSample> ||
                                 std::is_same_v<R, RoundStart>) {
                scrub(each.name);
            } else if constexpr (std::is_same_v<R, Snapshot>) {
                // A hash over the old keys would confirm a guess at them. Equal hashes stay equal.
                if (each.viewHash && !(ids_.empty() && texts_.empty())) {
                    const auto next = static_cast<std::uint32_t>(viewHashes_.size());
                    each.viewHash = viewHashes_.try_emplace(*each.viewHash, next).first->second;
                }
            }
            if constexpr (requires { each.text; }) {
                scrub(each.text);
            }
            if constexpr (requires { each.reason; }) {
                scrub(each.reason);
            }
        },
        result);
    return result;
}

} // namespace syncscope::recorder
