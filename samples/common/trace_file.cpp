#include "ping.hpp"

#include <syncscope/recorder/text/strings.hpp>
#include <syncscope/recorder/text/table_reader.hpp>
#include <syncscope/samples/trace_file.hpp>
#include <syncscope/schema/error.hpp>

#include <algorithm>

namespace syncscope::samples {
namespace {

using recorder::LineReader;
using recorder::trimmed;

constexpr std::size_t kMostTraceBytes = 128'000'000;
constexpr double kLongestTraceMs = 30 * 86'400'000.0;

enum class Format : std::uint8_t { Table, Ping, Capacity };

Micros fromMillis(double milliseconds) {
    return fromSeconds(milliseconds / 1000);
}

bool isRemark(std::string_view line) {
    return line.empty() || line.starts_with('#');
}

bool isDigits(std::string_view line) {
    return line.find_first_not_of("0123456789") == line.npos;
}

Format formatOf(std::string_view start, const std::string& name) {
    LineReader lines = LineReader::ofText(name, std::string(start));
    int bareNumbers = 0;
    int others = 0;
    while (const auto whole = lines.next()) {
        const std::string_view line = trimmed(*whole);
        if (isRemark(line)) {
            continue;
        }
        if (isPingLine(line)) {
            return Format::Ping;
        }
        ++(isDigits(line) ? bareNumbers : others);
    }
    return bareNumbers > 0 && bareNumbers >= others ? Format::Capacity : Format::Table;
}

Trace delayTrace(std::vector<Measurement> measured, double oneWayShare, const std::string& name,
                 std::optional<double> endMs = {}) {
    if (std::ranges::none_of(measured,
                             [](const Measurement& m) { return m.delayMs.has_value(); })) {
        throw Error(name + ": the trace has no packet that arrived");
    }
    std::ranges::sort(measured, std::less{});
    const double spanMs = endMs.value_or(measured.back().sentMs) - measured.front().sentMs;
    if (!(spanMs <= kLongestTraceMs)) {
        throw Error(name + ": the trace spans more than 30 days; are its times in ms?");
    }
    auto trace = std::make_shared<netcore::DelayTrace>();
    for (const auto& [sentMs, delayMs] : measured) {
        trace->probes.push_back(
            {fromMillis(sentMs - measured.front().sentMs),
             delayMs ? std::optional(fromMillis(*delayMs * oneWayShare)) : std::nullopt});
    }
    // Without an end, the last probe holds for as long as the others do on average.
    const Micros last = trace->probes.back().sent;
    const std::int64_t gaps = std::max<std::int64_t>(std::ssize(measured) - 1, 1);
    trace->length = endMs ? fromMillis(spanMs) : last + std::max(last / gaps, Micros{1});
    return {.delay = trace};
}

Trace readDelayTable(LineReader lines) {
    recorder::TableReader table(std::move(lines), {.required = {{"t_ms"}, {"rtt_ms", "delay_ms"}}});
    const std::optional<std::size_t> roundTrip = table.find("rtt_ms");
    const std::optional<std::size_t> oneWay = table.find("delay_ms");
    if (roundTrip && oneWay) {
        table.fail("there are both rtt_ms and delay_ms; keep the one to replay");
    }
    const std::size_t sent = *table.find("t_ms");
    const std::size_t delay = roundTrip ? *roundTrip : *oneWay;
    std::vector<Measurement> measured;
    while (table.next()) {
        Measurement& probe = measured.emplace_back(Measurement{table.number(sent)});
        if (!table.missing(delay)) {
            probe.delayMs = table.number(delay);
            if (probe.delayMs < 0 || probe.delayMs > kLongestDelayMs) {
                table.fail(delay,
                           "which is not from 0 to 600000; leave it empty for a lost packet");
            }
        }
    }
    return delayTrace(std::move(measured), roundTrip ? 0.5 : 1, table.lines().name());
}

Trace readCapacity(LineReader lines) {
    auto trace = std::make_shared<netcore::CapacityTrace>();
    while (const auto whole = lines.next()) {
        const std::string_view line = trimmed(*whole);
        if (isRemark(line)) {
            continue;
        }
        const auto number = recorder::parseNumber(line);
        if (!number || !isDigits(line) || number->real > kLongestTraceMs) {
            lines.fail("\"" + recorder::excerpt(line) +
                       "\" is not a whole number of ms within 30 days, as a mahimahi trace has");
        }
        trace->moments.push_back(fromMillis(number->real));
    }
    std::ranges::sort(trace->moments);
    if (trace->moments.empty() || trace->moments.back() == Micros{0}) {
        throw Error(lines.name() + ": a mahimahi trace must end after 0 ms");
    }
    return {.capacity = trace};
}

} // namespace

Trace readTrace(const std::filesystem::path& file, const PingSettings& ping) {
    constexpr std::size_t kGlanceBytes = 8192;
    LineReader source(file);
    const std::string& name = source.name();
    std::string text = source.rest(kMostTraceBytes);
    const Format format = formatOf(std::string_view(text).substr(0, kGlanceBytes), name);
    LineReader lines = LineReader::ofText(name, std::move(text));
    if (format == Format::Ping) {
        PingRun run = readPing(std::move(lines), ping);
        Trace trace = delayTrace(std::move(run.probes), 0.5, name, run.endMs);
        for (const std::string& assumption : run.assumptions) {
            trace.assumptions.push_back(std::string(name).append(": ").append(assumption));
        }
        return trace;
    }
    return format == Format::Table ? readDelayTable(std::move(lines))
                                   : readCapacity(std::move(lines));
}

} // namespace syncscope::samples
