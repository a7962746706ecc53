#include "ping.hpp"

#include <syncscope/recorder/text/strings.hpp>
#include <syncscope/schema/error.hpp>

#include <algorithm>
#include <charconv>
#include <map>

namespace syncscope::samples {
namespace {

using recorder::LineReader;

constexpr std::int64_t kMostProbes = 5'000'000;
constexpr double kUsualIntervalMs = 1000;

bool mentions(std::string_view line, std::string_view word) {
    return line.find(word) != line.npos;
}

/// Takes the digits that start `text` off it, with a decimal point or comma among them.
std::optional<double> takeNumber(std::string_view& text) {
    const std::size_t size = std::min(text.find_first_not_of("0123456789.,"), text.size());
    std::string digits(text.substr(0, size));
    while (digits.ends_with(',') || digits.ends_with('.')) {
        digits.pop_back();
    }
    std::ranges::replace(digits, ',', '.');
    double number = 0;
    const auto [end, fault] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    if (fault != std::errc{} || end != digits.data() + digits.size()) {
        return std::nullopt;
    }
    text.remove_prefix(digits.size());
    return number;
}

std::optional<double> numberAfter(std::string_view line, std::string_view label) {
    if (!mentions(line, label)) {
        return std::nullopt;
    }
    line.remove_prefix(line.find(label) + label.size());
    return takeNumber(line);
}

/// Finds `time=12.3 ms` by its shape, as the word is translated. `time<1ms` counts as half of that.
std::optional<double> roundTripMs(std::string_view line) {
    for (std::size_t at = line.find_first_of("=<"); at != line.npos;
         at = line.find_first_of("=<", at + 1)) {
        std::string_view rest = line.substr(at + 1);
        const std::optional<double> number = takeNumber(rest);
        rest = recorder::trimmed(rest);
        // Russian, as UTF-8 and in the console's code page.
        if (number &&
            (rest.starts_with("ms") || rest.starts_with("мс") || rest.starts_with("\xAC\xE1"))) {
            return line[at] == '<' ? *number / 2 : *number;
        }
    }
    return std::nullopt;
}

std::optional<double> sequenceNumber(std::string_view line) {
    for (const std::string_view label : {"seq=", "icmp_req=", "icmp_seq "}) {
        if (const std::optional<double> number = numberAfter(line, label)) {
            return number;
        }
    }
    return std::nullopt;
}

/// The line's arrival time from `ping -D` (`[1723489200.16]`) or `--apple-time` (`12:00:01.16`).
std::optional<double> stampMs(std::string_view line) {
    if (line.starts_with('[')) {
        const std::optional<double> seconds = numberAfter(line, "[");
        return seconds ? std::optional(*seconds * 1000) : std::nullopt;
    }
    double seconds = 0;
    for (const char next : {':', ':', ' '}) {
        const std::optional<double> part = takeNumber(line);
        if (!part || !line.starts_with(next)) {
            return std::nullopt;
        }
        line.remove_prefix(1);
        seconds = seconds * 60 + *part;
    }
    return seconds * 1000;
}

/// The output of Linux and macOS, where each line names its probe.
class NumberedRun {
public:
    void take(std::string_view line, const LineReader& lines) {
        if (line.starts_with("PING")) {
            if (!probes_.empty()) {
                lines.fail("a second run of ping starts here; keep one run in a file");
            }
            fromTheStart_ = true;
        } else if (const std::optional<double> sequence = sequenceNumber(line)) {
            takeProbe(line, *sequence, lines);
        } else if (mentions(line, "transmitted")) {
            transmitted_ = numberAfter(line, "");
            runMs_ = numberAfter(line, ", time ");
        }
    }

    [[nodiscard]] std::vector<Measurement> finish(const LineReader& lines) const {
        // Linux counts from 1 and macOS from 0.
        const std::int64_t first = std::min(probes_.begin()->first, fromTheStart_ ? 1 : INT64_MAX);
        auto count = static_cast<double>(probes_.rbegin()->first - first + 1);
        count = std::max(count, fromTheStart_ ? transmitted_.value_or(0) : 0);
        if (count > kMostProbes) {
            lines.fail("the run has more than " + std::to_string(kMostProbes) + " probes");
        }
        const double interval = intervalMs();
        std::vector<Measurement> all;
        // A probe without a time of its own follows the last that has one.
        auto [knownNumber, knownMs] = sentMs_.empty()
                                          ? std::pair<std::int64_t, double>{first, 0}
                                          : std::pair<std::int64_t, double>(*sentMs_.begin());
        for (std::int64_t number = first; static_cast<double>(all.size()) < count; ++number) {
            if (const auto sent = sentMs_.find(number); sent != sentMs_.end()) {
                std::tie(knownNumber, knownMs) = *sent;
            }
            const auto probe = probes_.find(number);
            all.push_back({knownMs + interval * static_cast<double>(number - knownNumber),
                           probe == probes_.end() ? std::nullopt : probe->second});
        }
        return all;
    }

    [[nodiscard]] bool empty() const { return probes_.empty(); }

private:
    void takeProbe(std::string_view line, double sequence, const LineReader& lines) {
        const std::optional<double> roundTrip = roundTripMs(line);
        if (sequence > 1e12 || roundTrip > kLongestDelayMs) {
            lines.fail("the sequence number or the time is implausibly large");
        }
        if (!roundTrip && mentions(line, "bytes from") && !mentions(line, "From")) {
            lines.fail("the reply has no time in ms; is the line cut short?");
        }
        // The number has 16 bits, and wraps in a long run.
        const auto raw = static_cast<std::int64_t>(sequence);
        latest_ = probes_.empty() ? raw : latest_ + static_cast<std::int16_t>(raw - latest_);
        std::optional<double>& probe = probes_[latest_];
        if (probe || !roundTrip) {
            return; // A duplicate, or word of a loss that a late reply may yet undo.
        }
        probe = roundTrip;
        if (std::optional<double> arrival = stampMs(line)) {
            constexpr double kDayMs = 86'400'000;
            if (!sentMs_.empty() && *arrival + daysMs_ < sentMs_.rbegin()->second - kDayMs / 2) {
                daysMs_ += kDayMs;
            }
            sentMs_[latest_] = *arrival + daysMs_ - *roundTrip;
        }
    }

    [[nodiscard]] double intervalMs() const {
        if (sentMs_.size() > 1) {
            return (sentMs_.rbegin()->second - sentMs_.begin()->second) /
                   static_cast<double>(sentMs_.rbegin()->first - sentMs_.begin()->first);
        }
        return runMs_ > 0 && transmitted_ > 1 ? *runMs_ / (*transmitted_ - 1) : kUsualIntervalMs;
    }

    std::map<std::int64_t, std::optional<double>> probes_;
    std::map<std::int64_t, double> sentMs_;
    std::int64_t latest_ = 0;
    double daysMs_ = 0; ///< A time of day starts again at midnight.
    bool fromTheStart_ = false;
    std::optional<double> transmitted_;
    std::optional<double> runMs_;
};

/// The output of Windows: a heading, a line for each probe, and statistics under another heading.
class WindowsRun {
public:
    void take(std::string_view line, const LineReader& lines) {
        const std::optional<double> roundTrip = roundTripMs(line);
        if (roundTrip && ended_) {
            lines.fail("a second run of ping starts here; keep one run in a file");
        } else if (roundTrip > kLongestDelayMs) {
            lines.fail("the time is implausibly large");
        } else if (line.ends_with(':')) {
            ended_ = !probes_.empty();
            started_ = true;
        } else if (roundTrip || (!ended_ && isFailure(line))) {
            probes_.push_back({kUsualIntervalMs * static_cast<double>(probes_.size()), roundTrip});
            started_ = true;
        } else if (started_ && !ended_ && !line.empty() && !line.starts_with('#') &&
                   !line.starts_with('^') && !mentions(line, "-C")) {
            lines.fail("\"" + recorder::excerpt(line) + "\" is neither a reply nor a failure");
        }
    }

    [[nodiscard]] std::vector<Measurement> finish() { return std::move(probes_); }

private:
    /// In every language a failure is a sentence, and a reply is not.
    [[nodiscard]] bool isFailure(std::string_view line) const {
        return started_ ? line.ends_with('.') || line.ends_with("。") : mentions(line, "timed out");
    }

    std::vector<Measurement> probes_;
    bool started_ = false;
    bool ended_ = false;
};

} // namespace

bool isPingLine(std::string_view line) {
    return sequenceNumber(line) || (roundTripMs(line) && mentions(line, ":")) ||
           mentions(line, "Request timed out.");
}

std::vector<Measurement> readPing(LineReader lines) {
    constexpr std::size_t kGlanceBytes = 65'536;
    const std::string_view start = lines.peek(kGlanceBytes);
    const bool isNumbered = mentions(start, "seq=") || mentions(start, "icmp_");
    NumberedRun numbered;
    WindowsRun windows;
    while (const std::optional<std::string_view> line = lines.next()) {
        if (isNumbered) {
            numbered.take(recorder::trimmed(*line), lines);
        } else {
            windows.take(recorder::trimmed(*line), lines);
        }
    }
    return numbered.empty() ? windows.finish() : numbered.finish(lines);
}

} // namespace syncscope::samples
