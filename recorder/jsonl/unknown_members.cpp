#include "jsonl/unknown_members.hpp"

#include "jsonl/json_values.hpp"

#include <syncscope/recorder/text/strings.hpp>

#include <fmt/format.h>

#include <numeric>

namespace syncscope::recorder {
namespace {

constexpr std::size_t kMaxUnknownNames = 50;

/// The fewest letters to add, drop or change.
std::size_t editDistance(std::string_view from, std::string_view to) {
    std::vector<std::size_t> costs(to.size() + 1);
    std::iota(costs.begin(), costs.end(), 0);
    for (const char letter : from) {
        std::size_t diagonal = costs[0]++;
        for (std::size_t at = 1; at < costs.size(); ++at) {
            const std::size_t changed = diagonal + (letter == to[at - 1] ? 0 : 1);
            diagonal = costs[at];
            costs[at] = std::min({changed, costs[at] + 1, costs[at - 1] + 1});
        }
    }
    return costs.back();
}

} // namespace

std::optional<std::string> nearestName(std::string_view name, std::span<const std::string> known) {
    constexpr std::size_t kComparedBytes = 64;
    const std::string given = squeezed(name.substr(0, kComparedBytes));
    std::optional<std::string> nearest;
    double least = 0.51; // The share of letters that may differ.
    for (const std::string& each : known) {
        const std::string other = squeezed(each.substr(0, kComparedBytes));
        const auto [shorter, longer] = std::minmax({given.size(), other.size()});
        double share = static_cast<double>(editDistance(given, other)) /
                       static_cast<double>(std::max<std::size_t>(longer, 1));
        if (shorter >= 3 && (other.find(given) != other.npos || given.find(other) != given.npos)) {
            share /= 2; // An abbreviation, such as "seq".
        }
        if (share < least) {
            least = share;
            nearest = each;
        }
    }
    return nearest;
}

void UnknownMembers::note(const JsonObject& json, const KnownNames& known) {
    json.refuseRepeats();
    for (const JsonObject::Member& member : json.members()) {
        if (!member.taken) {
            note(member.name, known);
        }
    }
}

void UnknownMembers::note(std::string_view name, const KnownNames& known) {
    if (names_.size() > kMaxUnknownNames || names_.contains(name)) {
        return;
    }
    names_.emplace(name);
    if (names_.size() > kMaxUnknownNames) {
        warnings_.emplace_back("further unknown members were left out too");
        return;
    }
    const auto nearest = nearestName(name, known());
    warnings_.push_back(fmt::format("{}, line {}: the unknown member '{}' is left out{}", input_,
                                    line_, excerpt(name),
                                    nearest ? "; did you mean '" + excerpt(*nearest) + "'?" : ""));
}

} // namespace syncscope::recorder
