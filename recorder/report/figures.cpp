#include "report/figures.hpp"

#include <syncscope/recorder/text/table_reader.hpp>

#include <algorithm>

namespace syncscope::recorder {
namespace {

/// Adds mean_UNIT, p50_UNIT, p95_UNIT, p99_UNIT and peak_UNIT.
void addSpread(Figures& figures, const std::optional<Spread>& spread, const std::string& unit) {
    for (const auto& [name, member] : {std::pair("mean_", &Spread::mean),
                                       {"p50_", &Spread::p50},
                                       {"p95_", &Spread::p95},
                                       {"p99_", &Spread::p99},
                                       {"peak_", &Spread::peak}}) {
        figures.push_back({name + unit, spread ? std::optional(*spread.*member) : std::nullopt});
    }
}

} // namespace

Figures figuresOf(const Traffic& traffic) {
    Figures figures{{"packets", traffic.packets},
                    {"wire_bytes", traffic.bytes},
                    {"whole_seconds", traffic.wholeSeconds}};
    addSpread(figures, traffic.rate, "bytes_per_s");
    figures.push_back(
        {"packets_per_s", traffic.rate ? std::optional(traffic.packetsPerSecond) : std::nullopt});
    figures.push_back({"mb_per_hour", traffic.rate
                                          ? std::optional(megabytesPerHour(traffic.rate->mean))
                                          : std::nullopt});
    addSpread(figures, traffic.packetBytes, "packet_bytes");
    return figures;
}

Figures figuresOf(const Report& report, const PartBytes& part) {
    return {{"wire_bytes", part.bytes},
            {"percent", percentOf(static_cast<double>(part.bytes),
                                  static_cast<double>(report.server[part.direction].bytes))},
            {"bytes_per_client_s", report.rateOf(part.direction, part.bytes)}};
}

Figures figuresOf(const Quality& quality) {
    Figures figures;
    addSpread(figures, quality.roundTripMs, "round_trip_ms");
    addSpread(figures, quality.jitterMs, "jitter_ms");
    figures.push_back({"loss_down_percent", quality.lossPercent.down});
    figures.push_back({"loss_up_percent", quality.lossPercent.up});
    figures.push_back({"corrections_per_minute", quality.correctionsPerMinute});
    addSpread(figures, quality.correctionMagnitude, "correction_magnitude");
    figures.push_back({"starved_frames_percent", quality.starvedPercent});
    addSpread(figures, quality.viewDelayMs, "view_delay_ms");
    return figures;
}

Figures figuresOf(const Report& report, const Saving& saving) {
    Figures figures =
        figuresOf(report, PartBytes{.direction = saving.direction, .bytes = saving.bytes});
    for (Figure& figure : figures) {
        figure.name = "at_most_" + figure.name;
    }
    return figures;
}

Figures figuresOf(const PartChange& change) {
    return {{"baseline_bytes_per_client_s", change.before},
            {"bytes_per_client_s", change.after},
            {"change_bytes_per_client_s", change.after - change.before},
            {"change_percent", growthPercent(change.before, change.after)}};
}

Figures figuresOf(const SnapshotBytes& split) {
    return {{"full_wire_bytes", split.full},
            {"delta_wire_bytes", split.delta},
            {"other_wire_bytes", split.other}};
}

const Figure* findFigure(const Figures& figures, std::string_view name) {
    const auto found = std::ranges::find(figures, name, &Figure::name);
    return found == figures.end() ? nullptr : &*found;
}

std::optional<double> growthPercent(double before, double after) {
    return percentOf(after - before, before);
}

std::string groupKey(PartGroup group) {
    return columnName(groupName(group));
}

} // namespace syncscope::recorder
