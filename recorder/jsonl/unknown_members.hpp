#pragma once

#include "text/json_reader.hpp"

#include <functional>
#include <set>
#include <span>

namespace syncscope::recorder {

/// The most alike of `known`, if any is near enough to be what was meant.
std::optional<std::string> nearestName(std::string_view name, std::span<const std::string> known);

/// Warns once of each name that an input has and that nothing reads.
class UnknownMembers {
public:
    using KnownNames = std::function<std::vector<std::string>()>;

    /// `input` must last until the next call.
    void setPlace(std::string_view input, std::size_t line) {
        input_ = input;
        line_ = line;
    }

    /// Takes the members that nobody asked for. Throws for one that is there twice.
    void note(const JsonObject& json, const KnownNames& known);
    void note(std::string_view name, const KnownNames& known);

    [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

private:
    std::string_view input_;
    std::size_t line_ = 0;
    std::set<std::string, std::less<>> names_;
    std::vector<std::string> warnings_;
};

} // namespace syncscope::recorder
