#include <syncscope/recorder/report/report.hpp>

#include "analysis/clock_step_text.hpp"
#include "analysis/connection_quality.hpp"
#include "analysis/import_notes.hpp"
#include "analysis/part_ledger.hpp"
#include "analysis/progress_steps.hpp"
#include "analysis/traffic_shares.hpp"
#include "read/left_out.hpp"
#include "report/details.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>
#include <syncscope/recorder/analysis/facts.hpp>
#include <syncscope/recorder/internal/streams.hpp>

#include <fmt/format.h>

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
                "which lack {}.",
                way, counted(atReceiver, "client"),
                carriesMessages(report.carrier) ? "what was in flight at a disconnect"
                                                : "lost " + packetNoun(report.carrier) + "s"));
        }
        if (all.payloadOnly && !carriesMessages(report.carrier)) {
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
        if (all.uploadBytes > 0) {
            report.limits.push_back(
                fmt::format("{}: rates and budgets leave out {} B of uploads, such as clips.", way,
                            withThousands(all.uploadBytes)));
        }
        if (const Flow* unknown = bandwidth.find(kNoClient, direction)) {
            report.limits.push_back(fmt::format("{}: the server's total includes {} B of peers "
                                                "that were not clients, which rates leave out.",
                                                way, withThousands(statisticsOf(*unknown).bytes)));
        }
        if (all.packets > 0 && !all.rate) {
            report.limits.push_back(fmt::format(
                "{} has no rates: they take a whole second of a connection, recorded by a side "
                "that declares packets among what it supplies.",
                way));
        }
    }
    if (bandwidth.strangerBytes > 0) {
        report.limits.push_back(fmt::format(
            "{} B that the server could assign to no client are not counted on arrival.",
            withThousands(bandwidth.strangerBytes)));
    }
    if (bandwidth.overAttributed > 0) {
        report.limits.push_back(
            fmt::format("The game's costs exceed the size of {}, and were scaled down to fit.",
                        counted(bandwidth.overAttributed, packetNoun(report.carrier))));
    }
}

/// Takes what an import noted out of the settings.
void noteImportLimits(Report& report) {
    std::erase_if(report.settings, [&](const auto& setting) {
        const bool isWarning = setting.first.starts_with(kImportWarningPrefix);
        if (!isWarning && !setting.first.starts_with(kImportNotePrefix)) {
            return false;
        }
        report.limits.push_back(setting.second);
        if (isWarning) {
            report.warnings.push_back(setting.second);
        }
        return true;
    });
}

void noteRecordingLimits(Report& report, const Match& match) {
    constexpr std::size_t kMostGapsListed = 5;
    std::ranges::move(clockStepNotes(match), std::back_inserter(report.limits));
    report.settings.erase(kLeftOutSetting);
    if (!report.complete) {
        report.limits.emplace_back(
            std::ranges::all_of(match.sides(), &Side::complete)
                ? "The recording is incomplete: a file, or a part of one, could not be read."
                : "The recording is incomplete: its end is missing.");
    }
    std::size_t gaps = 0;
    for (const Side& side : match.sides()) {
        for (const Gap& gap : side.gaps) {
            const TimeRange span{side.clock.toMatch(gap.time), side.clock.toMatch(gap.until)};
            if (span.overlaps(report.range) && ++gaps <= kMostGapsListed) {
                report.limits.push_back(
                    fmt::format("Gap: the recording of {} lacks {} from {:.1f} s to {:.1f} s ({}).",
                                sideName(match, side), counted(gap.dropped, "record"),
                                secondsOf(span.first), secondsOf(span.last), gap.reason));
            }
        }
    }
    if (gaps > kMostGapsListed) {
        report.limits.push_back(
            fmt::format("There are {} gaps in all; 'syncscope info' lists them.", gaps));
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
    noteImportLimits(report);
    noteRecordingLimits(report, match);
    noteStreamLimits(report);
    noteCountingLimits(report, bandwidth);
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
