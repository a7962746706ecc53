#pragma once

// The words for enumerations in text: records.capnp's and description.capnp's, in snake_case.

#include <syncscope/schema/side.hpp>

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace syncscope {

/// The names of all values of the argument's type, in order.
std::span<const std::string> namesOf(RecordKind);
std::span<const std::string> namesOf(ConnectionChange);
std::span<const std::string> namesOf(MarkSource);
std::span<const std::string> namesOf(Direction);
std::span<const std::string> namesOf(Fate);
std::span<const std::string> namesOf(Purpose);
std::span<const std::string> namesOf(Part);
std::span<const std::string> namesOf(Coverage);
std::span<const std::string> namesOf(SnapshotOutcome);
std::span<const std::string> namesOf(IntentSource);
std::span<const std::string> namesOf(Verdict);
std::span<const std::string> namesOf(ActionPhase);
std::span<const std::string> namesOf(Clamp);
std::span<const std::string> namesOf(DisplayMode);
std::span<const std::string> namesOf(BufferMode);
std::span<const std::string> namesOf(Decision);
std::span<const std::string> namesOf(SideRole);
std::span<const std::string> namesOf(ByteCounting);
std::span<const std::string> namesOf(FieldType);
std::span<const std::string> namesOf(SyncLayer);
std::span<const std::string> namesOf(Visibility);
std::span<const std::string> namesOf(Axis);
std::span<const std::string> namesOf(Role);
std::span<const std::string> namesOf(NameSubject);
std::span<const std::string> namesOf(LogLevel);
std::span<const std::string> namesOf(Transport);
std::span<const std::string> namesOf(TickSource);
std::span<const std::string> namesOf(ShapeType);

template <class Enum>
std::string_view nameOf(Enum value) {
    const auto names = namesOf(value);
    const auto index = static_cast<std::size_t>(value);
    return index < names.size() ? std::string_view(names[index]) : "unknown";
}

template <class Enum>
std::optional<Enum> parseName(std::string_view name) {
    const auto names = namesOf(Enum());
    const auto found = std::find(names.begin(), names.end(), name);
    if (found == names.end()) {
        return std::nullopt;
    }
    return static_cast<Enum>(found - names.begin());
}

/// "timeUs" becomes "time_us".
std::string snakeCase(std::string_view camelCase);

} // namespace syncscope
