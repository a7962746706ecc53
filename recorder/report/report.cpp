#include <syncscope/recorder/report/report.hpp>

#include "analysis/connection_quality.hpp"
#include "analysis/part_ledger.hpp"
#include "analysis/progress_steps.hpp"
#include "analysis/traffic_shares.hpp"
#include "report/details.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>
#include <syncscope/recorder/analysis/facts.hpp>
#include <syncscope/recorder/internal/streams.hpp>

#include <algorithm>
#include <future>
#include <stop_token>

namespace syncscope::recorder {
namespace {

Traffic trafficOfFlow(const Flow& flow) {
    return {statisticsOf(flow), spreadOf(flow.packetSizes), flow.lowerBound, flow.payloadOnly};
}

std::optional<Range<Micros>> startOfRange(const Match& match, TimeRange range) {
    const std::optional<Micros> start = unixTimeAt(match, range.first);
    return start ? std::optional(Range<Micros>{*start, *start}) : std::nullopt;
}

void addClientFigures(Report& report, const Match& match, const Bandwidth& bandwidth) {
    for (const Flow& flow : bandwidth.flows) {
        if (flow.client == kNoClient) {
            continue;
        }
        if (report.clients.empty() || report.clients.back().id != flow.client) {
            const auto known =
                std::ranges::lower_bound(match.clients(), flow.client, {}, &ClientInfo::id);
            report.clients.push_back(
                {flow.client,
                 known == match.clients().end() || known->id != flow.client ? "" : known->name});
            report.clients.back().clientName = match.names().of(flow.client);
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

/// From the least to the greatest, in any round.
std::optional<TickRange> ticksOfRange(const Match& match, TimeRange range) {
    std::optional<TickRange> ticks;
    for (const Round& round : match.rounds()) {
        if (!round.ticks || !round.time.overlaps(range)) {
            continue;
        }
        for (const MatchTime time :
             {std::max(range.first, round.time.first), std::min(range.last, round.time.last)}) {
            const Tick tick =
                std::clamp(wholeTickAt(match, time), round.ticks->first, round.ticks->last);
            ticks = {std::min(tick, ticks ? ticks->first : tick),
                     std::max(tick, ticks ? ticks->last : tick)};
        }
    }
    return ticks;
}

} // namespace

std::optional<double> Report::rateOf(Direction direction, std::uint64_t bytes) const {
    const std::optional<Spread>& rate = perClient[direction].rate;
    if (!rate || server[direction].bytes == 0) {
        return std::nullopt;
    }
    return rate->mean * static_cast<double>(bytes) / static_cast<double>(server[direction].bytes);
}

std::optional<double> Report::partRate(const PartBytes& part) const {
    const std::size_t seconds = perClient[part.direction].wholeSeconds;
    return seconds == 0
               ? std::nullopt
               : std::optional(static_cast<double>(part.wholeBytes) / static_cast<double>(seconds));
}

std::optional<double> Report::partShare(const PartBytes& part) const {
    const std::uint64_t whole = perClient[part.direction].wholeBytes;
    return whole > 0 ? percentOf(static_cast<double>(part.wholeBytes), static_cast<double>(whole))
                     : percentOf(static_cast<double>(part.bytes),
                                 static_cast<double>(server[part.direction].bytes));
}

Played Report::played() const {
    return {startedUnix, toSeconds(range.last - range.first),
            std::max<std::size_t>(matches.size(), 1)};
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
    const ConnectedTimes connected = connectedTimes(match);
    // A survey is on all cores already.
    std::stop_source abandon;
    std::future<Qualities> qualities =
        std::async(detailed ? std::launch::async : std::launch::deferred, [&] {
            return measureQualities(match, connected, {options.range, options.clients, detailed},
                                    [&](double) { return !abandon.stop_requested(); });
        });
    Bandwidth bandwidth;
    try {
        bandwidth = measureBandwidth(match, {.range = options.range,
                                             .clients = options.clients,
                                             .splitSnapshots = true,
                                             .readAhead = detailed,
                                             .connected = &connected,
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
                  .snapshots = bandwidth.snapshots,
                  .startedUnix = startOfRange(match, bandwidth.range),
                  .wholeSnapshots = bandwidth.wholeSnapshots,
                  .carrier = carrierOf(match)};
    report.ticks = ticksOfRange(match, report.range);
    addClientFigures(report, match, bandwidth);
    noteLimits(report, match, bandwidth);
    report.savings = savingsOf(report);
    if (detailed) {
        report.plots = plotsOf(bandwidth, report.carrier);
        report.worstSeconds = worstSecondsOf(match, connected, bandwidth);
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
