#include "report/figures.hpp"
#include "report/sections.hpp"
#include "report/wording.hpp"

#include <syncscope/recorder/analysis/facts.hpp>

#include <fmt/core.h>

namespace syncscope::recorder {
namespace {

std::string ratePhrase(const Traffic& traffic) {
    if (!traffic.rate) {
        return "an unknown rate";
    }
    return fmt::format("{}{} kB/s (p99 {})", traffic.lowerBound ? "at least " : "",
                       asKilobytes(traffic.rate->mean), asKilobytes(traffic.rate->p99));
}

void addVerdict(Document& document, const Report& report) {
    const EachWay<Traffic>& each = report.perClient;
    std::string text =
        fmt::format("A client takes {} down and {} up", ratePhrase(each.down), ratePhrase(each.up));
    if (each.down.rate && each.up.rate) {
        text += fmt::format(
            ": {} MB per player-hour",
            withDecimals(megabytesPerHour(each.down.rate->mean + each.up.rate->mean), 1));
    }
    text += each.down.payloadOnly || each.up.payloadOnly ? ", in payload alone." : ".";
    if (report.server.down.rate) {
        text += fmt::format(" The server sends {} to {}.", ratePhrase(report.server.down),
                            counted(report.clients.size(), "client"));
    }
    document.addParagraph(text);
}

void addBasis(Document& document, const Report& report) {
    std::string range = fmt::format("{} to {}", asMinutes(secondsOf(report.range.first)),
                                    asMinutes(secondsOf(report.range.last)));
    if (report.ticks) {
        range += fmt::format(", ticks {}..{} at {} Hz", report.ticks->first.value,
                             report.ticks->last.value, report.tickRate);
    }
    const bool payload = report.server.down.payloadOnly || report.server.up.payloadOnly;
    const bool received = report.server.down.lowerBound || report.server.up.lowerBound;
    std::vector<std::string> settings;
    for (const auto& [name, value] : report.settings) {
        settings.push_back(name + " = " + value);
    }
    document.addHeading("What was measured");
    std::vector<std::string> items{
        fmt::format("Match {} of {}, build {}.", report.matchId, report.game,
                    report.buildLabel.empty() ? "not labelled" : report.buildLabel),
        fmt::format("Range: {}.", range),
        fmt::format("Bytes: {}, counted at the sender{}. 1 kB is 1,000 B.",
                    payload ? "payload only" : "on the wire with IP and UDP headers",
                    received ? " where its record exists" : ""),
        fmt::format("Settings: {}.", settings.empty() ? "none recorded" : joined(settings))};
    items.insert(items.end(), report.limits.begin(), report.limits.end());
    document.addBullets(std::move(items));
}

} // namespace

Document toDocument(const Report& report) {
    Document document{"Bandwidth report: " + report.game +
                      (report.buildLabel.empty() ? "" : ", " + report.buildLabel)};
    if (report.server.down.packets + report.server.up.packets == 0) {
        document.addParagraph(
            "No packets were recorded in this range, so there is no bandwidth to report.",
            Tone::Bad);
    } else {
        addVerdict(document, report);
        addRates(document, report);
        addBreakdown(document, report);
    }
    addBasis(document, report);
    return document;
}

} // namespace syncscope::recorder
