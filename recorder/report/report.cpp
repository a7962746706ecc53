#include <syncscope/recorder/report/report.hpp>

#include "analysis/connection_quality.hpp"
#include "analysis/part_ledger.hpp"
#include "analysis/progress_steps.hpp"
#include "report/details.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>
#include <syncscope/recorder/analysis/facts.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <stop_token>

namespace syncscope::recorder {
namespace {

Traffic trafficOfFlow(const Flow& flow) {
    return {statisticsOf(flow), spreadOf(flow.packetSizes), flow.lowerBound, flow.payloadOnly};
}

void addClientFigures(Report& report, const Match& match, const Bandwidth& bandwidth) {
    for (const Flow& flow : bandwidth.flows) {
        if (flow.client == kNoClient) {
            continue;
        }
        if (report.clients.empty() || report.clients.back().id != flow.client) {
            const auto known = std::ranges::find(match.clients(), flow.client, &ClientInfo::id);
            report.clients.push_back(
                {flow.client, known == match.clients().end() ? "" : known->name});
        }
        report.clients.back().traffic[flow.direction] = trafficOfFlow(flow);
        report.clientPools[flow.direction].add(flow);
    }
    for (const Direction direction : kDirections) {
        report.serverPools[direction].add(bandwidth.total(direction));
        report.perClient[direction] = report.clientPools[direction].traffic();
        report.server[direction] = report.serverPools[direction].traffic();
    }
}

void noteCountingLimits(Report& report, const Bandwidth& bandwidth) {
    for (const Direction direction : kDirections) {
        const std::string_view way = direction == Direction::Down ? "Down" : "Up";
        const Traffic& all = report.perClient[direction];
        const auto atReceiver =
            std::ranges::count_if(report.clients, [&](const ClientReport& each) {
                return each.traffic[direction].lowerBound;
            });
        if (atReceiver > 0) {
            report.limits.push_back(fmt::format(
                "{} is a lower bound for {}: without the sender's record it is the bytes received, "
                "which lack lost packets.",
                way, counted(atReceiver, "client")));
        }
        if (all.payloadOnly) {
            report.limits.push_back(fmt::format(
                "{} is payload only: the game does not see IP and UDP headers, which add 28 B a "
                "packet over IPv4 and 48 B over IPv6.",
                way));
        }
        if (all.brokenSeconds > 0) {
            report.limits.push_back(
                fmt::format("{}: rates leave out {} not wholly recorded or in range.", way,
                            counted(all.brokenSeconds, "client-second")));
        }
        const FlowStatistics total =
            statisticsOf(direction == Direction::Down ? bandwidth.down : bandwidth.up);
        const double outside = total.rate ? 1 - total.rate->mean *
                                                    static_cast<double>(total.wholeSeconds) /
                                                    static_cast<double>(total.bytes)
                                          : 0;
        if (outside >= 0.02) {
            report.limits.push_back(
                fmt::format("{}: {:.0f}% of the bytes lie outside whole seconds, as a handshake "
                            "does. Rates leave them out, but they count in the parts' shares, and "
                            "so skew the parts' rates.",
                            way, 100 * outside));
        }
        if (all.packets > 0 && !all.rate) {
            report.limits.push_back(fmt::format(
                "{} has no rates: they take a whole second of a connection, recorded by a side "
                "that declares packets among what it supplies.",
                way));
        }
    }
    if (const Flow* unknown = bandwidth.find(kNoClient, Direction::Down)) {
        report.limits.push_back(
            fmt::format("The server's total includes {} B sent to peers that were not clients.",
                        withThousands(statisticsOf(*unknown).bytes)));
    }
    if (bandwidth.strangerBytes > 0) {
        report.limits.push_back(fmt::format(
            "{} B that the server could assign to no client are not counted on arrival.",
            withThousands(bandwidth.strangerBytes)));
    }
    if (bandwidth.overAttributed > 0) {
        report.limits.push_back(
            fmt::format("The game's costs exceed the size of {}, and were scaled down to fit.",
                        counted(bandwidth.overAttributed, "packet")));
    }
}

void noteRecordingLimits(Report& report, const Match& match) {
    constexpr std::size_t kMostGapsListed = 5;
    if (!report.complete) {
        report.limits.emplace_back("The recording is incomplete: its end is missing.");
    }
    std::size_t gaps = 0;
    for (const Side& side : match.sides()) {
        for (const Gap& gap : side.gaps) {
            const TimeRange span{side.clock.toMatch(gap.time), side.clock.toMatch(gap.until)};
            if (span.overlaps(report.range) && ++gaps <= kMostGapsListed) {
                report.limits.push_back(fmt::format(
                    "Gap: the recorder of {} dropped {} from {:.1f} s to {:.1f} s ({}).",
                    sideName(side), counted(gap.dropped, "record"), secondsOf(span.first),
                    secondsOf(span.last), gap.reason));
            }
        }
    }
    if (gaps > kMostGapsListed) {
        report.limits.push_back(
            fmt::format("There are {} gaps in all; 'syncscope info' lists them.", gaps));
    }
}

} // namespace

std::optional<double> Report::rateOf(Direction direction, std::uint64_t bytes) const {
    const std::optional<Spread>& rate = perClient[direction].rate;
    if (!rate || server[direction].bytes == 0) {
        return std::nullopt;
    }
    return rate->mean * static_cast<double>(bytes) / static_cast<double>(server[direction].bytes);
}

double Report::clientsPerMatch() const {
    return static_cast<double>(clients.size()) /
           static_cast<double>(std::max<std::size_t>(matches.size(), 1));
}

bool Report::withinBudget() const {
    return std::ranges::all_of(budget, &LimitCheck::passed);
}

Report buildReport(const Match& match, const ReportOptions& options) {
    const double measuring = options.depth == ReportDepth::Findings ? 0.25 : 1;
    const bool detailed = options.depth != ReportDepth::Totals;
    // A survey is on all cores already.
    std::stop_source abandon;
    std::future<Qualities> qualities =
        std::async(detailed ? std::launch::async : std::launch::deferred, [&] {
            return measureQualities(match, {options.range, options.clients, detailed},
                                    [&](double) { return !abandon.stop_requested(); });
        });
    Bandwidth bandwidth;
    try {
        bandwidth = measureBandwidth(match, {.range = options.range,
                                             .clients = options.clients,
                                             .splitSnapshots = true,
                                             .readAhead = detailed,
                                             .progress = stageOf(options.progress, 0, measuring)});
    } catch (...) {
        abandon.request_stop();
        throw;
    }
    Report report{.matchId = match.id(),
                  .game = match.description().name,
                  .buildLabel = buildLabelOf(match),
                  .tickRate = match.description().tickRate,
                  .positionUnit = positionUnitOf(match.description()),
                  .settings = match.side(match.server().value_or(SideId())).info.settings,
                  .range = bandwidth.range,
                  .complete = match.complete(),
                  .droppedRecords = match.droppedRecords(),
                  .parts = bandwidth.parts,
                  .possibleParts = possiblePartsOf(match.description()),
                  .snapshots = bandwidth.snapshots};
    if (const auto all = match.ticks()) {
        report.ticks = {std::clamp(wholeTickAt(match, report.range.first), all->first, all->last),
                        std::clamp(wholeTickAt(match, report.range.last), all->first, all->last)};
    }
    addClientFigures(report, match, bandwidth);
    noteRecordingLimits(report, match);
    noteCountingLimits(report, bandwidth);
    report.savings = savingsOf(report);
    if (detailed) {
        report.plots = plotsOf(bandwidth);
        report.worstSeconds = worstSecondsOf(match, bandwidth);
    }
    Qualities measured = qualities.get();
    for (ClientReport& client : report.clients) {
        client.quality = measured.byClient[client.id];
    }
    report.qualityNotes = std::move(measured.notes);
    if (options.depth == ReportDepth::Findings) {
        addFindings(report, match, options.clients, stageOf(options.progress, measuring, 1));
    }
    return report;
}

} // namespace syncscope::recorder
