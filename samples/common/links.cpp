#include <syncscope/recorder/text/strings.hpp>
#include <syncscope/samples/links.hpp>
#include <syncscope/samples/trace_file.hpp>
#include <syncscope/schema/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

namespace syncscope::samples {
namespace {

namespace fs = std::filesystem;
using netcore::DuplexModel;
using netcore::LinkModel;

constexpr std::pair<std::string_view, std::string_view> kProfiles[] = {
    {"perfect", "rtt=0"},
    {"broadband", "rtt=50,jitter=5,loss=0.5"},
    {"wifi", "rtt=70,jitter=15,loss=2,burst=2"},
    {"mobile", "rtt=130,jitter=25,loss=3,burst=3,reorder=1"},
    {"awful", "rtt=350,jitter=60,loss=12,burst=4,reorder=4,duplicate=2,outage=20+2/45"},
};

constexpr double kLongestDelaySeconds = 60;
constexpr double kDaySeconds = 86'400;

std::string_view withoutSpaces(std::string_view text) {
    const std::size_t first = text.find_first_not_of(" \t");
    return first == text.npos ? "" : text.substr(first, text.find_last_not_of(" \t") - first + 1);
}

/// One `key=value` of a description, and the ways to read its value.
struct Setting {
    std::string_view key;
    std::string_view value;

    [[noreturn]] void refuse(std::string_view wanted) const {
        throw UsageError(fmt::format("link: {} must be {}, not \"{}\"", key, wanted, value));
    }

    /// The leading number, or NaN, and what follows it.
    [[nodiscard]] std::pair<double, std::string_view> numberAndUnit() const {
        double number = NAN;
        const char* const last = value.data() + value.size();
        const char* const end = std::from_chars(value.data(), last, number).ptr;
        return {number, withoutSpaces({end, last})};
    }

    [[nodiscard]] Micros time(std::string_view usualUnit, double mostSeconds) const {
        const auto [number, givenUnit] = numberAndUnit();
        const std::string_view unit = givenUnit.empty() ? usualUnit : givenUnit;
        const double seconds = unit == "s" ? number : unit == "ms" ? number / 1000 : NAN;
        if (!(seconds >= 0 && seconds <= mostSeconds)) {
            refuse(fmt::format("a time in {}, from 0 to {} s", usualUnit, mostSeconds));
        }
        return fromSeconds(seconds);
    }

    [[nodiscard]] Micros delay() const { return time("ms", kLongestDelaySeconds); }

    [[nodiscard]] double probability() const {
        const auto [percent, unit] = numberAndUnit();
        if (!(percent >= 0 && percent <= 100) || !(unit.empty() || unit == "%")) {
            refuse("a percentage from 0 to 100");
        }
        return percent / 100;
    }

    [[nodiscard]] double burst() const {
        const auto [count, unit] = numberAndUnit();
        if (!(count >= 1 && count <= 1000) || !unit.empty()) {
            refuse("a number of packets from 1 to 1000");
        }
        return count;
    }

    /// Of a number of kB, or of kB a second.
    [[nodiscard]] double bytes(std::string_view usualUnit) const {
        const auto [kilobytes, unit] = numberAndUnit();
        if (!(kilobytes >= 0.1 && kilobytes <= 1e6) || !(unit.empty() || unit == usualUnit)) {
            refuse(fmt::format("from 0.1 to 1000000 {}", usualUnit));
        }
        return kilobytes * 1000;
    }

    [[nodiscard]] netcore::Outage outage() const {
        const std::size_t plus = value.find('+');
        const std::size_t slash = value.find('/');
        if (plus == value.npos || slash < plus) {
            refuse("START+LENGTH or START+LENGTH/PERIOD in seconds, such as 20+2/45");
        }
        const auto seconds = [this](std::size_t from, std::size_t to) {
            return Setting{key, withoutSpaces(value.substr(from, to - from))}.time("s",
                                                                                   kDaySeconds);
        };
        return {seconds(0, plus), seconds(plus + 1, slash),
                slash == value.npos ? Micros{0} : seconds(slash + 1, value.npos)};
    }
};

/// Reads the trace files of one LINK.
struct TraceReader {
    PingSettings ping;
    std::vector<std::string> assumptions;

    Trace read(const fs::path& file) {
        Trace trace = readTrace(file, ping);
        std::ranges::copy(trace.assumptions, std::back_inserter(assumptions));
        return trace;
    }
};

void useTrace(LinkModel& model, const Trace& trace) {
    if (trace.delay) {
        model.delayTrace = trace.delay;
    } else {
        model.capacityTrace = trace.capacity;
    }
}

void applySetting(LinkModel& model, const Setting& setting, TraceReader& traces) {
    const std::string_view key = setting.key;
    if (key == "rtt") {
        model.delay = setting.delay() / 2;
    } else if (key == "delay") {
        model.delay = setting.delay();
    } else if (key == "jitter") {
        model.jitter = setting.delay();
    } else if (key == "loss") {
        model.loss = setting.probability();
    } else if (key == "burst") {
        model.burst = setting.burst();
    } else if (key == "reorder") {
        model.reorder = setting.probability();
    } else if (key == "hold") {
        model.reorderDelay = setting.delay();
    } else if (key == "duplicate") {
        model.duplicate = setting.probability();
    } else if (key == "outage") {
        model.outages.push_back(setting.outage());
    } else if (key == "rate") {
        model.bytesPerSecond = setting.bytes("kB/s");
    } else if (key == "queue") {
        model.queueBytes = static_cast<std::size_t>(setting.bytes("kB"));
    } else if (key == "trace") {
        useTrace(model, traces.read(setting.value));
    } else if (key == "start") {
        model.traceStart = setting.time("s", kDaySeconds);
    } else {
        throw UsageError(fmt::format("link: \"{}\" is not a key; use rtt, delay, jitter, loss, "
                                     "burst, reorder, hold, duplicate, outage, rate, queue, trace, "
                                     "start, interval or timeout",
                                     key));
    }
}

void applyToDirections(DuplexModel& link, const Setting& setting, TraceReader& traces) {
    const auto [key, value] = setting;
    if (key == "up.rtt" || key == "down.rtt") {
        throw UsageError("link: one direction has no round trip; use up.delay or down.delay");
    }
    if (key.starts_with("up.")) {
        applySetting(link.up, {key.substr(3), value}, traces);
    } else if (key.starts_with("down.")) {
        applySetting(link.down, {key.substr(5), value}, traces);
    } else {
        applySetting(link.up, setting, traces);
        applySetting(link.down, setting, traces);
    }
}

bool isPresent(const fs::path& file) {
    std::error_code ignored;
    return fs::exists(file, ignored);
}

/// The file beside `file` whose name has the word `other` in place of `word`.
std::optional<fs::path> partnerOf(const fs::path& file, std::string_view word,
                                  std::string_view other) {
    const std::string name = "." + file.filename().string() + ".";
    const auto divides = [](char c) { return c == '.' || c == '-' || c == '_'; };
    for (std::size_t at = name.find(word); at != name.npos; at = name.find(word, at + 1)) {
        if (divides(name[at - 1]) && divides(name[at + word.size()])) {
            const std::string swapped = std::string(name).replace(at, word.size(), other);
            const fs::path partner = file.parent_path() / swapped.substr(1, swapped.size() - 2);
            if (isPresent(partner)) {
                return partner;
            }
        }
    }
    return std::nullopt;
}

void applyFile(DuplexModel& link, const fs::path& file, TraceReader& traces) {
    const Trace trace = traces.read(file);
    const auto up = partnerOf(file, "down", "up");
    const auto down = up ? std::nullopt : partnerOf(file, "up", "down");
    useTrace(link.up, up ? traces.read(*up) : trace);
    useTrace(link.down, down ? traces.read(*down) : trace);
}

std::optional<Setting> settingOf(std::string_view item) {
    const std::size_t equals = item.find('=');
    if (equals == item.npos || isPresent(item)) {
        return std::nullopt;
    }
    return Setting{withoutSpaces(item.substr(0, equals)), withoutSpaces(item.substr(equals + 1))};
}

void applyItem(DuplexModel& link, std::string_view item, TraceReader& traces) {
    if (const std::optional<Setting> setting = settingOf(item)) {
        applyToDirections(link, *setting, traces);
    } else if (isPresent(item)) {
        applyFile(link, item, traces);
    } else if (item.find_first_of("./") != item.npos) {
        throw Error(fmt::format("{}: there is no such trace file", item));
    } else {
        throw UsageError(fmt::format("link: \"{}\" is not a profile (perfect, broadband, wifi, "
                                     "mobile, awful), a key=value or a file",
                                     item));
    }
}

/// Adds a description's items in order, with those of each profile in its place. The keys that say
/// how `ping` was run go into `ping`, as they hold for every file, wherever they stand.
void addItems(std::string_view description, std::vector<std::string_view>& items,
              PingSettings& ping) {
    // A file's name may hold commas.
    const std::size_t comma = isPresent(description) ? description.npos : description.find(',');
    const std::string_view item = withoutSpaces(description.substr(0, comma));
    const auto profile = std::ranges::find(kProfiles, item, [](auto& p) { return p.first; });
    const Setting setting = settingOf(item).value_or(Setting());
    if (profile != std::end(kProfiles)) {
        addItems(profile->second, items, ping);
    } else if (setting.key == "interval" || setting.key == "timeout") {
        if (setting.delay() == Micros{0}) {
            setting.refuse("above 0");
        }
        (setting.key == "interval" ? ping.intervalMs : ping.timeoutMs) = toMillis(setting.delay());
    } else {
        items.push_back(item);
    }
    if (comma != description.npos) {
        addItems(description.substr(comma + 1), items, ping);
    }
}

Micros traceLength(const LinkModel& model) {
    return std::max(model.delayTrace ? model.delayTrace->length : Micros{0},
                    model.capacityTrace ? model.capacityTrace->moments.back() : Micros{0});
}

} // namespace

void printAssumption(const std::string& assumption) {
    fmt::print(stderr, "link: {}\n", recorder::printable(assumption));
}

DuplexModel parseLink(std::string_view link, const AssumptionHandler& tell) {
    constexpr std::size_t kLongestLink = 8192;
    if (link.size() > kLongestLink) {
        throw UsageError(fmt::format("link: longer than {} characters", kLongestLink));
    }
    DuplexModel model;
    TraceReader traces;
    std::vector<std::string_view> items;
    addItems(link, items, traces.ping);
    for (const std::string_view item : items) {
        applyItem(model, item, traces);
    }
    std::ranges::for_each(std::set(traces.assumptions.begin(), traces.assumptions.end()), tell);
    return model;
}

std::string linkOf(std::span<const std::string> links, std::size_t client) {
    return links.empty() ? "broadband" : links[client % links.size()];
}

std::vector<DuplexModel> dealLinks(std::span<const std::string> links, std::size_t clients) {
    std::vector<DuplexModel> deck;
    while (deck.empty() || deck.size() < links.size()) {
        deck.push_back(parseLink(linkOf(links, deck.size())));
    }
    const auto rounds = static_cast<std::int64_t>((clients + deck.size() - 1) / deck.size());
    std::vector<DuplexModel> dealt;
    for (std::size_t client = 0; client < clients; ++client) {
        DuplexModel link = deck[client % deck.size()];
        const auto round = static_cast<std::int64_t>(client / deck.size());
        const Micros ahead =
            std::max(traceLength(link.up), traceLength(link.down)) * round / rounds;
        link.up.traceStart += ahead;
        link.down.traceStart += ahead;
        dealt.push_back(std::move(link));
    }
    return dealt;
}

} // namespace syncscope::samples
