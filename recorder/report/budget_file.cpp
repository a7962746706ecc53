#include <syncscope/recorder/report/budget.hpp>

#include "report/figures.hpp"

#include <syncscope/recorder/text/line_reader.hpp>
#include <syncscope/recorder/text/strings.hpp>

#include <fmt/format.h>

#ifndef TOML_HEADER_ONLY
#define TOML_HEADER_ONLY 0
#define TOML_SHARED_LIB 1
#endif
#include <toml++/toml.h>

#include <algorithm>

namespace syncscope::recorder {
namespace {

constexpr std::size_t kMaxBudgetBytes = 1'000'000;

std::vector<std::string> keysOfDirection() {
    std::vector<std::string> keys;
    for (const Figure& figure : figuresOf(Traffic())) {
        if (!figure.name.starts_with("whole_") && !figure.name.starts_with("upload_")) {
            keys.push_back(figure.name);
        }
    }
    keys.insert(keys.end(), {"mean_growth_percent", "p99_growth_percent"});
    return keys;
}

/// Sets what a limit is on from its keys, or says what is wrong with them.
std::string interpretKeys(std::span<const std::string> keys, Limit& limit) {
    const auto oneOf = [&](const std::vector<std::string>& known, std::string_view more) {
        limit.subject = keys[1];
        return keys.size() == 2 && std::ranges::count(known, keys[1]) > 0
                   ? std::string()
                   : fmt::format("[{}] takes {}{}", keys[0], joined(known), more);
    };
    if (keys.size() > 1 && keys[0] == "corrections") {
        limit.on = Limit::On::Corrections;
        return oneOf({"per_minute", "mean_magnitude", "p50_magnitude", "p95_magnitude",
                      "p99_magnitude", "peak_magnitude"},
                     "");
    }
    if (keys.size() < 2 || (keys[0] != "down" && keys[0] != "up")) {
        return "limits stand in the tables [down], [up] and [corrections]";
    }
    limit.direction = keys[0] == "down" ? Direction::Down : Direction::Up;
    if (keys.size() > 2 && (keys[1] == "parts" || keys[1] == "part_growth_percent")) {
        limit.on = keys[1] == "parts" ? Limit::On::Part : Limit::On::PartGrowth;
        // Without quotes, TOML takes the dot in "tank.x" for another level.
        limit.subject = joined(keys.subspan(2), ".");
        return {};
    }
    limit.on = keys[1].ends_with("_growth_percent") ? Limit::On::Growth : Limit::On::Client;
    const std::vector<std::string> known = keysOfDirection();
    // A game on a stream may write "message" for "packet".
    for (const std::string& key : known) {
        if (const std::size_t at = key.find("packet");
            at != std::string::npos && keys.size() == 2 &&
            std::string(key).replace(at, 6, "message") == keys[1]) {
            limit.subject = key;
            return {};
        }
    }
    return oneOf(known, ", and the tables parts and part_growth_percent");
}

void collectLimits(const toml::table& table, std::vector<std::string> keys, const LineReader& file,
                   std::multimap<std::size_t, Limit>& byLine) {
    keys.emplace_back();
    for (const auto& [key, node] : table) {
        keys.back() = key.str();
        const std::size_t line = node.source().begin.line;
        const toml::table* inner = node.as_table();
        if (inner != nullptr && !inner->empty()) {
            collectLimits(*inner, keys, file, byLine);
            continue;
        }
        Limit limit{.key = joined(keys, "."),
                    .place = fmt::format("{}, line {}", file.name(), line)};
        if (inner != nullptr) {
            // An empty table limits nothing, but its name must be one that could.
            std::vector<std::string> within = keys;
            within.emplace_back(keys[0] == "corrections" ? "per_minute" : "packets");
            if (interpretKeys(within, limit).empty()) {
                continue;
            }
        }
        if (const std::string fault = interpretKeys(keys, limit); !fault.empty()) {
            file.failAt(line, fmt::format("unknown key '{}'; {}", excerpt(limit.key), fault));
        }
        const bool isGrowth = limit.on == Limit::On::Growth || limit.on == Limit::On::PartGrowth;
        limit.most = node.is_number() ? node.value_or(double{NAN}) : NAN;
        if (!std::isfinite(limit.most) || (limit.most < 0 && !isGrowth)) {
            file.failAt(
                line,
                fmt::format("'{}' needs a number that is not negative, with no quotes or unit",
                            excerpt(limit.key)));
        }
        byLine.emplace(line, std::move(limit));
    }
}

} // namespace

Budget readBudget(const std::filesystem::path& file) {
    LineReader lines(file);
    const std::string text = lines.rest(kMaxBudgetBytes);
    std::multimap<std::size_t, Limit> byLine;
    try {
        collectLimits(toml::parse(text), {}, lines, byLine);
    } catch (const toml::parse_error& error) {
        lines.failAt(error.source().begin.line,
                     fmt::format("it is not valid TOML: {}", error.description()));
    }
    if (byLine.empty()) {
        throw Error(lines.name() + ": the budget sets no limit");
    }
    Budget budget;
    for (auto& [line, limit] : byLine) {
        budget.push_back(std::move(limit));
    }
    return budget;
}

} // namespace syncscope::recorder
