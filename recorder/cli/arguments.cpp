#include "cli/arguments.hpp"

#include <syncscope/recorder/analysis/facts.hpp>
#include <syncscope/recorder/internal/rounds.hpp>
#include <syncscope/recorder/text/number.hpp>
#include <syncscope/recorder/text/strings.hpp>
#include <syncscope/recorder/text/table.hpp>
#include <syncscope/schema/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace syncscope::cli {
namespace {

using namespace recorder;

[[noreturn]] void refuseValue(std::string_view option, std::string_view value,
                              std::string_view needs) {
    throw UsageError(fmt::format("{} needs {}, not '{}'", option, needs, excerpt(value)));
}

/// A comma could be either a decimal mark or a separator, so it is neither.
std::optional<Number> numberInOption(std::string_view value) {
    const auto number = parseNumber(trimmed(value));
    const bool isSound = number && std::abs(number->real) <= static_cast<double>(kMaxMagnitude) &&
                         value.find(',') == std::string_view::npos;
    return isSound ? number : std::nullopt;
}

std::int64_t integerInOption(std::string_view option, std::string_view value) {
    const auto integer = numberInOption(value).value_or(Number()).toInteger();
    if (!integer) {
        refuseValue(option, value, "a whole number");
    }
    return *integer;
}

double realInOption(std::string_view option, std::string_view value) {
    const auto number = numberInOption(value);
    if (!number) {
        refuseValue(option, value, "a number such as 2.5");
    }
    return number->real;
}

std::vector<std::string> itemsOfOption(std::string_view value) {
    std::vector<std::string> items;
    for (std::size_t from = 0; from <= value.size();) {
        const std::size_t to = std::min(value.find(',', from), value.size());
        items.emplace_back(trimmed(value.substr(from, to - from)));
        from = to + 1;
    }
    return items;
}

/// The two ends of "A..B", "A:B" or "A-B", either of which may be empty; "A" is both.
std::pair<std::string, std::string> endsOfRange(const std::string& value) {
    for (const std::string_view mark : {"..", ":", "-"}) {
        if (const auto at = value.find(mark, mark == "-" ? 1 : 0); at != std::string::npos) {
            return {value.substr(0, at), value.substr(at + mark.size())};
        }
    }
    return {value, value};
}

} // namespace

std::vector<std::filesystem::path> Arguments::files() const {
    return {given_.operands.begin(), given_.operands.end()};
}

bool Arguments::has(std::string_view option) const {
    return given_.options.contains(option);
}

std::optional<std::string> Arguments::text(std::string_view option) const {
    const auto found = given_.options.find(option);
    return found == given_.options.end() ? std::nullopt : std::optional(found->second.back());
}

std::vector<std::string> Arguments::texts(std::string_view option) const {
    const auto found = given_.options.find(option);
    return found == given_.options.end() ? std::vector<std::string>() : found->second;
}

std::vector<std::string> Arguments::list(std::string_view option) const {
    std::vector<std::string> items;
    for (const std::string& value : texts(option)) {
        std::ranges::move(itemsOfOption(value), std::back_inserter(items));
    }
    return items;
}

std::optional<std::int64_t> Arguments::integer(std::string_view option) const {
    const auto value = text(option);
    return value ? std::optional(integerInOption(option, *value)) : std::nullopt;
}

std::optional<double> Arguments::number(std::string_view option) const {
    const auto value = text(option);
    return value ? std::optional(realInOption(option, *value)) : std::nullopt;
}

std::optional<std::size_t> Arguments::choice(std::string_view option,
                                             const std::vector<std::string_view>& names) const {
    const auto value = text(option);
    if (!value) {
        return std::nullopt;
    }
    const auto found = std::ranges::find(names, lowerCase(*value));
    if (found == names.end()) {
        const std::vector<std::string> others(names.begin(), names.end() - 1);
        refuseValue(option, *value, fmt::format("{} or {}", joined(others), names.back()));
    }
    return found - names.begin();
}

Format Arguments::format() const {
    return static_cast<Format>(choice("--format", {"table", "json", "csv"}).value_or(0));
}

std::vector<ClientId> Arguments::clients(const Match& match) const {
    std::set<ClientId> chosen;
    for (const std::string& value : texts("--client")) {
        // A name may have commas in it.
        for (const std::string& item :
             findClient(match, value) ? std::vector{value} : itemsOfOption(value)) {
            const auto client = findClient(match, item);
            if (!client) {
                throw UsageError(fmt::format(
                    "--client: the match has no client {}; 'syncscope info' lists its clients",
                    excerpt(item)));
            }
            chosen.insert(*client);
        }
    }
    return {chosen.begin(), chosen.end()};
}

Match Arguments::round(const Match& match) const {
    std::optional<TickRange> asked;
    if (const auto tick = integer("--tick")) {
        asked = {{*tick}, {*tick}};
    } else if (const auto value = text("--ticks")) {
        const auto [first, last] = endsOfRange(*value);
        asked = {{first.empty() ? -kMaxMagnitude : integerInOption("--ticks", first)},
                 {last.empty() ? kMaxMagnitude : integerInOption("--ticks", last)}};
    }
    const auto number = chooseRound(match, text("--round"), asked);
    return number ? match.round(*number) : match;
}

std::optional<TickRange> Arguments::ticks(const Match& match) const {
    const auto value = text("--ticks");
    if (!value) {
        return std::nullopt;
    }
    const auto all = match.ticks();
    if (!all) {
        throw UsageError("--ticks: this recording has no ticks");
    }
    const auto [first, last] = endsOfRange(*value);
    const TickRange asked{first.empty() ? all->first : Tick{integerInOption("--ticks", first)},
                          last.empty() ? all->last : Tick{integerInOption("--ticks", last)}};
    if (asked.first > asked.last || !asked.overlaps(*all)) {
        throw UsageError(
            fmt::format("--ticks {} is empty: {} has ticks {}..{}", excerpt(*value),
                        hasSeveralRounds(match) ? roundText(match.rounds().front()) : "the match",
                        all->first.value, all->last.value));
    }
    return TickRange{std::max(asked.first, all->first), std::min(asked.last, all->last)};
}

std::optional<TimeRange> Arguments::range(const Match& match) const {
    if (has("--ticks") && has("--seconds")) {
        throw UsageError("give --ticks or --seconds, not both");
    }
    if (const auto chosen = ticks(match)) {
        return TimeRange{match.timeOfTick(chosen->first),
                         match.timeOfTick(chosen->last + 1) - Micros(1)};
    }
    const bool isRound = match.rounds().size() == 1 && hasSeveralRounds(match);
    const TimeRange all = isRound ? match.rounds().front().time : match.range();
    const auto value = text("--seconds");
    if (!value) {
        return isRound ? std::optional(all) : std::nullopt;
    }
    const auto timeAt = [](const std::string& seconds) {
        return MatchTime(fromSeconds(std::clamp(realInOption("--seconds", seconds), -1e12, 1e12)));
    };
    const auto [first, last] = endsOfRange(*value);
    const TimeRange asked{first.empty() ? all.first : timeAt(first),
                          last.empty() ? all.last : timeAt(last) - Micros(1)};
    if (asked.first > asked.last || !asked.overlaps(all)) {
        throw UsageError(fmt::format("--seconds {} is empty: give a range within {:.1f}..{:.1f}",
                                     excerpt(*value),
                                     std::max(0.0, toSeconds(all.first.time_since_epoch())),
                                     toSeconds(all.last.time_since_epoch())));
    }
    return isRound ? TimeRange{std::max(asked.first, all.first), std::min(asked.last, all.last)}
                   : asked;
}

std::filesystem::path Arguments::output() const {
    const std::filesystem::path file = text("--output").value_or("");
    if (file.empty()) {
        throw UsageError("name the file to write with -o");
    }
    std::error_code absent;
    if (!std::filesystem::is_regular_file(file, absent)) {
        return file;
    }
    std::vector<std::filesystem::path> inputs = files();
    for (const std::string_view option : {"--baseline", "--budget"}) {
        inputs.emplace_back(text(option).value_or(""));
    }
    for (const std::filesystem::path& input : inputs) {
        const bool isInside =
            file.extension() == kExtension && std::filesystem::is_directory(input, absent);
        if (std::filesystem::equivalent(isInside ? input / file.filename() : input, file, absent)) {
            throw UsageError(
                fmt::format("{} is also an input; write to another file", file.string()));
        }
    }
    if (!has("--force")) {
        throw Error(fmt::format("{} exists already; --force overwrites it", file.string()));
    }
    return file;
}

std::filesystem::path Arguments::recordingOutput() const {
    if (text("--output") == "-") {
        throw UsageError("a recording cannot go to standard output; name a file with -o");
    }
    return output();
}

Match openMatch(std::span<const std::filesystem::path> inputs) {
    return Match::open(inputs, {.skipBadFiles = true});
}

MatchMark markNumbered(const Match& match, std::int64_t number) {
    const std::vector<MatchMark> marks = distinctMarks(match);
    if (number < 1 || number > std::ssize(marks)) {
        throw UsageError(fmt::format("--mark {}: the match has {}; 'syncscope info' lists them",
                                     number, counted(marks.size(), "mark")));
    }
    return marks[number - 1];
}

std::string formExtension(const std::filesystem::path& file) {
    return lowerCase((file.extension() == ".zst" ? file.stem() : file).extension().string());
}

} // namespace syncscope::cli
