#include <syncscope/recorder/report/compare.hpp>

#include "report/figures.hpp"
#include "text/json_reader.hpp"

#include <syncscope/recorder/internal/streams.hpp>
#include <syncscope/recorder/text/line_reader.hpp>
#include <syncscope/schema/names.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace syncscope::recorder {
namespace {

constexpr std::size_t kMaxReportBytes = 500'000'000;

MatchTime timeInReport(JsonValue seconds) {
    return MatchTime(fromSeconds(std::clamp(seconds.number(), -1e12, 1e12)));
}

std::optional<Spread> spreadInReport(JsonObject& json, const std::string& unit) {
    if (json.need("mean_" + unit).isNull()) {
        return std::nullopt;
    }
    const auto at = [&](const char* figure) { return json.need(figure + unit).number(); };
    return Spread{at("mean_"), at("p50_"), at("p95_"), at("p99_"), at("peak_")};
}

std::optional<double> numberInReport(JsonObject& json, std::string_view name) {
    const auto value = json.find(name);
    return value && !value->isNull() ? std::optional(value->number()) : std::nullopt;
}

std::uint64_t bytesInReport(JsonObject& json, std::string_view name) {
    const auto value = json.find(name);
    return value ? value->unsignedInteger() : 0;
}

EachWay<Traffic> trafficInReport(JsonValue value) {
    JsonObject ways(value);
    EachWay<Traffic> both;
    for (const Direction direction : kDirections) {
        JsonObject json(ways.need(nameOf(direction)));
        Traffic& traffic = both[direction];
        traffic.packets = json.need("packets").unsignedInteger();
        traffic.bytes = json.need("wire_bytes").unsignedInteger();
        traffic.wholeSeconds = json.need("whole_seconds").unsignedInteger();
        traffic.rate = spreadInReport(json, "bytes_per_s");
        traffic.packetBytes = spreadInReport(json, "packet_bytes");
        json.read("packets_per_s",
                  [&](JsonValue rate) { traffic.packetsPerSecond = rate.number(); });
        traffic.wholeBytes = bytesInReport(json, "whole_second_bytes");
        traffic.uploadPackets = std::min(bytesInReport(json, "upload_packets"), traffic.packets);
        traffic.uploadBytes = std::min(bytesInReport(json, "upload_bytes"), traffic.bytes);
        traffic.lowerBound = json.need("lower_bound").boolean();
        traffic.payloadOnly = json.need("payload_only").boolean();
    }
    return both;
}

std::optional<Stalls> stallsInReport(JsonObject& json, Direction direction) {
    Stalls stalls;
    for (const auto& [name, figure] : stallFigures(direction)) {
        const auto number = numberInReport(json, name);
        if (!number) {
            return std::nullopt;
        }
        stalls.*figure = *number;
    }
    return stalls;
}

ClientReport clientInReport(JsonValue value) {
    JsonObject client(value);
    JsonObject json(client.need("quality"));
    return {.traffic = trafficInReport(value),
            .quality = {.roundTripMs = spreadInReport(json, "round_trip_ms"),
                        .jitterMs = spreadInReport(json, "jitter_ms"),
                        .lossPercent = {numberInReport(json, "loss_down_percent"),
                                        numberInReport(json, "loss_up_percent")},
                        .correctionsPerMinute = numberInReport(json, "corrections_per_minute"),
                        .correctionMagnitude = spreadInReport(json, "correction_magnitude"),
                        .starvedPercent = numberInReport(json, "starved_frames_percent"),
                        .viewDelayMs = spreadInReport(json, "view_delay_ms"),
                        .stalls = {stallsInReport(json, Direction::Down),
                                   stallsInReport(json, Direction::Up)}}};
}

/// Version 0.1 gave each part its share of all bytes, which is the best that can be had of it.
void estimateWholeBytes(Report& report) {
    const auto estimate = [&](Direction direction, std::uint64_t bytes) {
        const double whole = report.rateOf(direction, bytes).value_or(0) *
                             static_cast<double>(report.perClient[direction].wholeSeconds);
        return static_cast<std::uint64_t>(std::llround(std::clamp(whole, 0.0, 1e18)));
    };
    for (PartBytes& part : report.parts) {
        part.wholeBytes = estimate(part.direction, part.bytes);
    }
    for (const Direction direction : kDirections) {
        const std::uint64_t all = report.server[direction].bytes;
        const std::uint64_t whole = report.perClient[direction].wholeBytes =
            estimate(direction, all);
        report.partRatesAreSkewed |= whole > 0 && whole < all - all / 100;
    }
}

PartBytes partInReport(JsonValue value) {
    JsonObject json(value);
    PartBytes part{.direction =
                       json.need("direction").text() == "up" ? Direction::Up : Direction::Down,
                   .name = std::string(json.need("name").text()),
                   .bytes = json.need("wire_bytes").unsignedInteger(),
                   .wholeBytes = bytesInReport(json, "whole_second_bytes")};
    json.read("kind", [&](JsonValue kind) { part.kind = kind.text(); });
    for (std::size_t group = 0; group < kPartGroups; ++group) {
        if (json.need("group").text() == groupKey(static_cast<PartGroup>(group))) {
            part.group = static_cast<PartGroup>(group);
        }
    }
    return part;
}

Report reportInJson(JsonValue value) {
    JsonObject json(value);
    if (const auto builds = json.find("builds")) {
        if (builds->elements().size() != 1) {
            throw Error("it is of several builds");
        }
        return reportInJson(builds->elements()[0]);
    }
    Report report{.game = std::string(json.need("game").text()),
                  .buildLabel = std::string(json.need("build_label").text()),
                  .tickRate = json.need("tick_rate").number(),
                  .range = {timeInReport(json.need("from_s")), timeInReport(json.need("until_s"))},
                  .complete = json.need("complete").boolean(),
                  .perClient = trafficInReport(json.need("per_client")),
                  .server = trafficInReport(json.need("total"))};
    json.read("counted", [&](JsonValue counted) {
        for (std::size_t index = 0; index < kCarriers; ++index) {
            if (counted.text() == carrierName(static_cast<Carrier>(index))) {
                report.carrier = static_cast<Carrier>(index);
            }
        }
    });
    const JsonObject settings(json.need("settings"));
    for (const JsonObject::Member& setting : settings.members()) {
        report.settings[std::string(setting.name)] = setting.value.text();
    }
    for (const JsonValue client : json.need("clients").elements()) {
        report.clients.push_back(clientInReport(client));
    }
    if (const auto started = numberInReport(json, "started_unix_us")) {
        const Micros start(std::llround(std::clamp(*started, -1e18, 1e18)));
        report.startedUnix = {start, start};
    }
    json.read("matches",
              [&](JsonValue matches) { report.matches.resize(matches.elements().size()); });
    for (const JsonValue part : json.need("breakdown").elements()) {
        report.parts.push_back(partInReport(part));
    }
    if (!JsonObject(JsonObject(json.need("per_client")).need("down")).find("whole_second_bytes")) {
        estimateWholeBytes(report);
    } else if (const auto snapshots = json.find("snapshots")) {
        JsonObject split(*snapshots);
        report.wholeSnapshots = {bytesInReport(split, "full_whole_second_bytes"),
                                 bytesInReport(split, "delta_whole_second_bytes"),
                                 bytesInReport(split, "other_whole_second_bytes")};
    }
    return report;
}

} // namespace

Report readJsonReport(const std::filesystem::path& file) {
    LineReader lines(file);
    const std::string text = lines.rest(kMaxReportBytes);
    try {
        JsonParser parser;
        return reportInJson(parser.parse(text));
    } catch (const Error& error) {
        throw Error(
            fmt::format("{}: a baseline is a recording, or a JSON report of one build, but {}",
                        lines.name(), error.what()));
    }
}

} // namespace syncscope::recorder
