#include <syncscope/recorder/report/compare.hpp>

#include "report/figures.hpp"
#include "report/wording.hpp"
#include "text/json_reader.hpp"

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
        traffic.lowerBound = json.need("lower_bound").boolean();
        traffic.payloadOnly = json.need("payload_only").boolean();
    }
    return both;
}

PartBytes partInReport(JsonValue value) {
    JsonObject json(value);
    PartBytes part{.direction =
                       json.need("direction").text() == "up" ? Direction::Up : Direction::Down,
                   .name = std::string(json.need("name").text()),
                   .bytes = json.need("wire_bytes").unsignedInteger()};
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
    const JsonObject settings(json.need("settings"));
    for (const JsonObject::Member& setting : settings.members()) {
        report.settings[std::string(setting.name)] = setting.value.text();
    }
    report.clients.resize(json.need("clients").elements().size());
    json.read("matches",
              [&](JsonValue matches) { report.matches.resize(matches.elements().size()); });
    for (const JsonValue part : json.need("breakdown").elements()) {
        report.parts.push_back(partInReport(part));
    }
    return report;
}

double unattributedShare(const Report& report, Direction direction) {
    for (const PartBytes& part : report.parts) {
        if (part.direction == direction && part.group == PartGroup::Unattributed) {
            return percentOf(static_cast<double>(part.bytes),
                             static_cast<double>(report.server[direction].bytes))
                .value_or(0);
        }
    }
    return 0;
}

std::vector<std::string> reasonsNotToCompare(const Report& baseline, const Report& report) {
    std::vector<std::string> reasons;
    const auto differ = [&](std::string_view what, const std::string& before,
                            const std::string& after) {
        if (before != after) {
            reasons.push_back(
                fmt::format("{} {} in the baseline, and {} now.", what, before, after));
        }
    };
    // Captures are named after their files, which says nothing of the game.
    if (baseline.parts.size() > 4 || report.parts.size() > 4) {
        differ("the game is", baseline.game, report.game);
    }
    differ("the tick rate is", asFigure(baseline.tickRate) + " Hz",
           asFigure(report.tickRate) + " Hz");
    if (std::abs(baseline.clientsPerMatch() - report.clientsPerMatch()) >
        0.05 * baseline.clientsPerMatch()) {
        differ("the number of clients is", asFigure(baseline.clientsPerMatch()),
               asFigure(report.clientsPerMatch()));
    }
    const double before = toSeconds(baseline.range.last - baseline.range.first);
    const double after = toSeconds(report.range.last - report.range.first);
    if (std::max(before, after) > 1.5 * std::min(before, after)) {
        differ("the length is", asMinutes(before), asMinutes(after));
    }
    for (const Direction direction : kDirections) {
        const auto counting = [&](const Report& each) -> std::string {
            const Traffic& traffic = each.perClient[direction];
            return !traffic.rate ? "not known"
                                 : std::string(traffic.payloadOnly ? "payload" : "wire bytes") +
                                       (traffic.lowerBound ? " received" : " sent");
        };
        differ(fmt::format("{} is", nameOf(direction)), counting(baseline), counting(report));
        if (std::abs(unattributedShare(baseline, direction) -
                     unattributedShare(report, direction)) > 20) {
            differ(fmt::format("the unattributed share {} is", nameOf(direction)),
                   asPercent(unattributedShare(baseline, direction), 0),
                   asPercent(unattributedShare(report, direction), 0));
        }
    }
    differ("the recording is", baseline.complete ? "complete" : "incomplete",
           report.complete ? "complete" : "incomplete");
    return reasons;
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

Comparison compare(const Report& baseline, const Report& report) {
    const auto isShared = [&](Direction direction) {
        return baseline.perClient[direction].rate && report.perClient[direction].rate;
    };
    if (!isShared(Direction::Down) && !isShared(Direction::Up)) {
        throw Error("there is nothing to compare: both the baseline and the recording need a whole "
                    "second of packets");
    }
    Comparison comparison{.baselineLabel = baseline.buildLabel,
                          .before = baseline.perClient,
                          .warnings = reasonsNotToCompare(baseline, report)};
    std::map<std::pair<Direction, std::string>, PartChange> changes;
    for (const auto& [from, member] :
         {std::pair(&baseline, &PartChange::before), {&report, &PartChange::after}}) {
        for (const PartBytes& part : from->parts) {
            if (isShared(part.direction)) {
                changes.try_emplace({part.direction, part.name}, PartChange{part}).first->second.*
                    member = from->rateOf(part.direction, part.bytes).value_or(0);
            }
        }
    }
    for (const auto& [key, change] : changes) {
        comparison.changes.push_back(change);
    }
    std::ranges::stable_sort(comparison.changes, std::greater(), [](const PartChange& each) {
        return std::abs(each.after - each.before);
    });

    auto names = baseline.settings;
    names.insert(report.settings.begin(), report.settings.end());
    for (const auto& [name, ignored] : names) {
        const auto in = [&, &name = name](const Report& each) {
            return each.settings.contains(name) ? each.settings.at(name) : "not set";
        };
        if (in(baseline) != in(report)) {
            comparison.changedSettings.push_back(
                fmt::format("{}: {} -> {}", name, in(baseline), in(report)));
        }
    }
    return comparison;
}

} // namespace syncscope::recorder
