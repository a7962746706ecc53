// What a report says of the limits of its own figures.

#include "analysis/clock_step_text.hpp"
#include "analysis/import_notes.hpp"
#include "read/left_out.hpp"
#include "report/details.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>
#include <syncscope/recorder/analysis/facts.hpp>
#include <syncscope/recorder/internal/streams.hpp>
#include <syncscope/recorder/text/table.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace syncscope::recorder {
namespace {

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

} // namespace

void noteStreamLimits(Report& report) {
    if (!carriesMessages(report.carrier)) {
        return;
    }
    report.limits.emplace_back(
        "The game cannot see what its messages take on the wire: TCP and IP headers (at least 40 B "
        "a segment), acks, retransmissions, TLS, or what coalescing and compression save. A packet "
        "capture shows that.");
    if (report.carrier != Carrier::WebSocketMessages) {
        return;
    }
    const auto framing = [&](Direction way) {
        return withThousands(webSocketFraming(report.clientPools[way].packetSizes, way));
    };
    report.limits.push_back(fmt::format("WebSocket framing is not in the figures. By RFC 6455 it "
                                        "adds {} B down and {} B up in all, "
                                        "if each message of play is one uncompressed frame.",
                                        framing(Direction::Down), framing(Direction::Up)));
}

void noteLimits(Report& report, const Match& match, const Bandwidth& bandwidth) {
    noteImportLimits(report);
    noteRecordingLimits(report, match);
    noteStreamLimits(report);
    noteCountingLimits(report, bandwidth);
}

} // namespace syncscope::recorder
