#include "report/figures.hpp"

#include <syncscope/recorder/text/table_reader.hpp>
#include <syncscope/schema/names.hpp>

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
    figures.insert(figures.end(), {{"whole_second_bytes", traffic.wholeBytes},
                                   {"upload_packets", traffic.uploadPackets},
                                   {"upload_bytes", traffic.uploadBytes}});
    return figures;
}

Figures figuresOf(const Report& report, const PartBytes& part) {
    return {{"wire_bytes", part.bytes},
            {"percent", report.partShare(part)},
            {"bytes_per_client_s", report.partRate(part)},
            {"whole_second_bytes", part.wholeBytes}};
}

std::array<std::pair<std::string, double Stalls::*>, 4> stallFigures(Direction direction) {
    const std::string way(nameOf(direction));
    return {{{"stalls_" + way, &Stalls::count},
             {"longest_stall_" + way + "_ms", &Stalls::longestMs},
             {"stalled_" + way + "_s", &Stalls::heldSeconds},
             {"stalled_" + way + "_percent", &Stalls::heldPercent}}};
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
    for (const Direction way : kDirections) {
        const std::optional<Stalls>& stalls = quality.stalls[way];
        for (const auto& [name, figure] : stallFigures(way)) {
            figures.push_back({name, stalls ? std::optional(*stalls.*figure) : std::nullopt});
        }
    }
    return figures;
}

Figures figuresOf(const Report& report, const Saving& saving) {
    Figures figures = figuresOf(report, bytesSavedBy(saving));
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

Figures figuresOf(const SnapshotBytes& all, const SnapshotBytes& whole) {
    return {{"full_wire_bytes", all.full},
            {"delta_wire_bytes", all.delta},
            {"other_wire_bytes", all.other},
            {"full_whole_second_bytes", whole.full},
            {"delta_whole_second_bytes", whole.delta},
            {"other_whole_second_bytes", whole.other}};
}

Figures figuresOf(const LimitCheck& check) {
    const auto ofClients = [&](std::size_t count) {
        return check.clientsChecked == 0 ? std::nullopt : std::optional(static_cast<double>(count));
    };
    return {{"limit", check.limit},
            {"value", check.value},
            {"baseline_value", check.baselineValue},
            {"clients_checked", ofClients(check.clientsChecked)},
            {"clients_over", ofClients(check.clientsOver)}};
}

Figures figuresOf(const WorstSecond& worst) {
    const auto& outage = worst.occasion.outage;
    return {{"wire_bytes", worst.bytes},
            {"full_snapshot_bytes", worst.fullSnapshotBytes},
            {"outage_s", outage ? std::optional(toSeconds(*outage)) : std::nullopt}};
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
