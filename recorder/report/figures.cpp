#include "report/figures.hpp"

#include <syncscope/recorder/text/table_reader.hpp>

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

std::string groupKey(PartGroup group) {
    return columnName(groupName(group));
}

std::optional<double> percentOf(double part, double whole) {
    return whole > 0 ? std::optional(100 * part / whole) : std::nullopt;
}

} // namespace syncscope::recorder
