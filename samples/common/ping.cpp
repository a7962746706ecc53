#include "ping.hpp"

#include "ping_line.hpp"

#include <syncscope/recorder/text/strings.hpp>
#include <syncscope/schema/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace syncscope::samples {
namespace {

using recorder::LineReader;

constexpr std::int64_t kMostProbes = 5'000'000;
constexpr double kUsualIntervalMs = 1000;
constexpr double kUsualTimeoutMs = 4000; ///< Of Windows.

std::string assumed(std::string_view what, double milliseconds, std::string_view key) {
    return fmt::format("it does not show {}, so {} ms is assumed; set that with {}=MS", what,
                       milliseconds, key);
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
        } else if (line.starts_with("---")) {
            summaryIsNext_ = true;
        } else if (mentions(line, "%") && (summaryIsNext_ || mentions(line, "transmitted"))) {
            takeSummary(line);
        } else if (probes_.empty() && mentions(line, "ping ") && mentions(line, " -i")) {
            line.remove_prefix(line.find(" -i")); // The command, copied from the terminal.
            if (const std::optional<double> seconds = takeNextNumber(line)) {
                commandIntervalMs_ = *seconds * 1000;
            }
        }
    }

    [[nodiscard]] PingRun finish(const LineReader& lines, const PingSettings& settings) const {
        // Linux counts from 1 and macOS from 0.
        const std::int64_t first = std::min(probes_.begin()->first, fromTheStart_ ? 1 : INT64_MAX);
        auto count = static_cast<double>(probes_.rbegin()->first - first + 1);
        count = std::max(count, fromTheStart_ ? transmitted_.value_or(0) : 0);
        if (count > kMostProbes) {
            lines.fail("the run has more than " + std::to_string(kMostProbes) + " probes");
        }
        const std::optional<double> shown = intervalMs();
        const double interval = shown.value_or(settings.intervalMs.value_or(kUsualIntervalMs));
        PingRun run;
        if (!shown && !settings.intervalMs) {
            run.assumptions.push_back(assumed("the time between pings", interval, "interval"));
        }
        std::vector<Measurement>& all = run.probes;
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
        return run;
    }

    [[nodiscard]] bool empty() const { return probes_.empty(); }

private:
    /// In any language the count of probes comes first. On Linux the duration follows the loss.
    void takeSummary(std::string_view line) {
        summaryIsNext_ = false;
        transmitted_ = takeNextNumber(line);
        line.remove_prefix(std::min(line.find('%'), line.size()));
        while (const std::optional<double> number = takeNextNumber(line)) {
            runMs_ = startsWithUnit(line) ? number : std::nullopt;
        }
    }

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

    [[nodiscard]] std::optional<double> intervalMs() const {
        if (sentMs_.size() > 1) {
            return (sentMs_.rbegin()->second - sentMs_.begin()->second) /
                   static_cast<double>(sentMs_.rbegin()->first - sentMs_.begin()->first);
        }
        return runMs_ > 0 && transmitted_ > 1 ? *runMs_ / (*transmitted_ - 1) : commandIntervalMs_;
    }

    std::map<std::int64_t, std::optional<double>> probes_;
    std::map<std::int64_t, double> sentMs_;
    std::int64_t latest_ = 0;
    double daysMs_ = 0; ///< A time of day starts again at midnight.
    bool fromTheStart_ = false;
    bool summaryIsNext_ = false;
    std::optional<double> transmitted_;
    std::optional<double> runMs_;
    std::optional<double> commandIntervalMs_;
};

/// The output of Windows: a heading, a line for each probe, and statistics under another heading.
class WindowsRun {
public:
    explicit WindowsRun(const PingSettings& settings) : settings_(settings) {}

    void take(std::string_view line, const LineReader& lines) {
        const std::optional<double> roundTrip = roundTripMs(line);
        if (roundTrip && ended_) {
            lines.fail("a second run of ping starts here; keep one run in a file");
        } else if (roundTrip > kLongestDelayMs) {
            lines.fail("the time is implausibly large");
        } else if (line.ends_with(':')) {
            ended_ = !run_.probes.empty();
            started_ = true;
        } else if (roundTrip || (!ended_ && isFailure(line))) {
            takeProbe(line, roundTrip);
            started_ = true;
        } else if (started_ && !ended_ && !line.empty() && !line.starts_with('#') &&
                   !line.starts_with('^') && !mentions(line, "-C")) {
            lines.fail("\"" + recorder::excerpt(line) + "\" is neither a reply nor a failure");
        }
    }

    [[nodiscard]] PingRun finish() {
        if (timedOut_ && !settings_.timeoutMs) {
            run_.assumptions.push_back(
                assumed("how long ping waited for a reply", kUsualTimeoutMs, "timeout"));
        }
        run_.endMs = nowMs_;
        return std::move(run_);
    }

private:
    /// Windows sends the next probe only when it is done with the last.
    void takeProbe(std::string_view line, std::optional<double> roundTrip) {
        run_.probes.push_back({nowMs_, roundTrip});
        // Other failures name the router that reported them, or ping itself, before a colon.
        const bool isTimeout = !roundTrip && !mentions(line, ":") && line != "General failure.";
        timedOut_ = timedOut_ || isTimeout;
        nowMs_ += std::max(settings_.intervalMs.value_or(kUsualIntervalMs),
                           isTimeout ? settings_.timeoutMs.value_or(kUsualTimeoutMs)
                                     : roundTrip.value_or(0));
    }

    /// In every language a failure is a sentence, and a reply is not. The last character of an
    /// East Asian code page may have an ASCII byte as its second.
    [[nodiscard]] bool isFailure(std::string_view line) const {
        if (!started_) {
            return mentions(line, "timed out");
        }
        return line.ends_with('.') ||
               (line.size() > 1 && !mentions(line, "=") && isBeyondAscii(line[line.size() - 2]));
    }

    PingSettings settings_;
    PingRun run_;
    double nowMs_ = 0;
    bool timedOut_ = false;
    bool started_ = false;
    bool ended_ = false;
};

} // namespace

bool isPingLine(std::string_view line) {
    return sequenceNumber(line) || (roundTripMs(line) && mentions(line, ":")) ||
           mentions(line, "Request timed out.");
}

PingRun readPing(LineReader lines, const PingSettings& settings) {
    constexpr std::size_t kGlanceBytes = 65'536;
    const std::string_view start = lines.peek(kGlanceBytes);
    const bool isNumbered = mentions(start, "seq=") || mentions(start, "icmp_");
    NumberedRun numbered;
    WindowsRun windows(settings);
    while (const std::optional<std::string_view> line = lines.next()) {
        if (isNumbered) {
            numbered.take(recorder::trimmed(*line), lines);
        } else {
            windows.take(recorder::trimmed(*line), lines);
        }
    }
    return numbered.empty() ? windows.finish() : numbered.finish(lines, settings);
}

} // namespace syncscope::samples
