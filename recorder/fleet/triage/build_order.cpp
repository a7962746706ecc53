#include "fleet/triage/build_order.hpp"

#include <algorithm>
#include <charconv>
#include <set>
#include <tuple>

namespace syncscope::recorder::triage {
namespace {

struct BuildNumber {
    std::string_view prefix;
    std::vector<std::uint64_t> numbers;
};

/// A text without digits, then numbers between dots, and then nothing or a separate word.
std::optional<BuildNumber> buildNumberOf(std::string_view label) {
    const std::size_t start = label.find_first_of("0123456789");
    if (start == std::string_view::npos) {
        return std::nullopt;
    }
    BuildNumber parsed{.prefix = label.substr(0, start)};
    const char* const end = label.data() + label.size();
    for (const char* at = label.data() + start;;) {
        std::uint64_t number = 0;
        const auto [next, failure] = std::from_chars(at, end, number);
        if (failure != std::errc()) {
            return parsed.numbers.empty() ? std::nullopt : std::optional(parsed);
        }
        parsed.numbers.push_back(number);
        if (next == end || std::string_view("-+_ (/").find(*next) != std::string_view::npos) {
            return parsed;
        }
        if (*next != '.') {
            return std::nullopt;
        }
        at = next + 1;
    }
}

} // namespace

std::vector<std::string> orderBuilds(std::vector<SeenBuild> builds) {
    std::set<std::optional<std::string_view>> prefixes;
    for (const SeenBuild& build : builds) {
        const std::optional<BuildNumber> number = buildNumberOf(build.label);
        if (!build.label.empty()) {
            prefixes.insert(number ? std::optional(number->prefix) : std::nullopt);
        }
    }
    const bool numberedAlike = prefixes.size() == 1 && prefixes.begin()->has_value();
    // A game that has no label has not begun to give one.
    std::ranges::sort(builds, {}, [&](const SeenBuild& build) {
        return std::tuple(!build.label.empty(),
                          numberedAlike ? buildNumberOf(build.label).value_or(BuildNumber()).numbers
                                        : std::vector<std::uint64_t>(),
                          build.firstPlayedUnixUs, build.label);
    });
    std::vector<std::string> labels;
    std::ranges::transform(builds, std::back_inserter(labels), &SeenBuild::label);
    return labels;
}

} // namespace syncscope::recorder::triage
