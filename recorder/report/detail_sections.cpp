#include "report/figures.hpp"
#include "report/sections.hpp"
#include "report/wording.hpp"

#include <syncscope/schema/names.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace syncscope::recorder {
namespace {

constexpr std::size_t kMostMatchesListed = 15;

DocumentTable qualityTable(const Report& report) {
    const std::string unit = report.positionUnit.empty() ? "" : ", " + report.positionUnit;
    DocumentTable table =
        figureTable(1, {"Client", "RTT p50", "RTT p99", "Jitter", "Loss down", "Loss up",
                        "Corr./min", "Corr. p99" + unit, "Starved", "View delay"});
    for (const ClientReport& client : report.clients) {
        const Quality& quality = client.quality;
        std::vector row{labelOf(client),
                        withDecimals(pick(quality.roundTripMs, &Spread::p50), 0),
                        withDecimals(pick(quality.roundTripMs, &Spread::p99), 0),
                        withDecimals(pick(quality.jitterMs, &Spread::mean), 1),
                        asPercent(quality.lossPercent.down),
                        asPercent(quality.lossPercent.up),
                        withDecimals(quality.correctionsPerMinute, 1),
                        withDecimals(pick(quality.correctionMagnitude, &Spread::p99), 2),
                        asPercent(quality.starvedPercent, 2),
                        withDecimals(pick(quality.viewDelayMs, &Spread::p50), 0)};
        if (std::ranges::count(row, "-") + 1 < std::ssize(row)) {
            table.rows.push_back(std::move(row));
        }
    }
    if (carriesMessages(report.carrier)) {
        const auto dropLoss = [](auto& cells) {
            cells.erase(cells.begin() + 4, cells.begin() + 6);
        };
        dropLoss(table.columns);
        std::ranges::for_each(table.rows, dropLoss);
    }
    return table;
}

void addStalls(Document& document, const Report& report) {
    DocumentTable table =
        figureTable(2, {"Client", "Way", "Stalls", "Longest, ms", "Held up, s", "Of the time"});
    for (const ClientReport& client : report.clients) {
        for (const Direction way : kDirections) {
            if (const auto& stalls = client.quality.stalls[way]) {
                table.rows.push_back(
                    {labelOf(client), std::string(nameOf(way)), withDecimals(stalls->count, 0),
                     withDecimals(stalls->longestMs, 0), withDecimals(stalls->heldSeconds, 2),
                     asPercent(stalls->heldPercent)});
            }
        }
    }
    if (!table.rows.empty()) {
        document.add(std::move(table));
        document.addParagraph(
            "A stream loses and reorders nothing: a lost segment stalls it until that is sent "
            "again. A stall is a wait of 100 ms or more beyond the usual transit, after which the "
            "messages come in a burst. A receiver that stops reading looks the same.",
            Tone::Note);
    }
}

std::string describeWorstSecond(const WorstSecond& worst, Carrier carrier) {
    const auto shareOf = [&](std::uint64_t bytes) {
        return asPercent(percentOf(static_cast<double>(bytes), static_cast<double>(worst.bytes)),
                         0);
    };
    const std::string occasion = asOccasion(worst.occasion);
    std::string text =
        fmt::format("{}, client {}, {} B {}{}", asMinutes(static_cast<double>(worst.second)),
                    nameOrNumber(worst.clientName, worst.client), withThousands(worst.bytes),
                    nameOf(worst.direction), occasion.empty() ? "" : ", " + occasion);
    if (worst.fullSnapshotBytes > 0) {
        text += fmt::format(": {} of it is full snapshots", shareOf(worst.fullSnapshotBytes));
    }
    std::vector<std::string> groups;
    for (const PartBytes& group : worst.groups) {
        if (groups.size() < worst.parts.size()) {
            groups.push_back(
                fmt::format("{} {}", labelOf(group.group, carrier), shareOf(group.bytes)));
        }
    }
    text += groups.empty() ? "." : fmt::format(". By part: {}.", joined(groups));
    const auto named = std::ranges::find_if(worst.parts, hasNamedParts, &PartBytes::group);
    if (named != worst.parts.end()) {
        text += fmt::format(" The game's largest is {}, at {} B.", named->name,
                            withThousands(named->bytes));
    }
    return text;
}

void addTopFindings(Document& document, const Report& report) {
    document.addHeading("Top findings");
    if (report.findings->empty()) {
        document.addParagraph("The analysis found nothing.");
    }
    for (const ReportedFinding& finding : *report.findings) {
        document.addParagraph(fmt::format("{} ({}, {}): {}", finding.cause, finding.causeClass,
                                          counted(finding.occurrences, "time"), finding.summary));
        document.addParagraph(finding.command, Tone::Command);
    }
    if (report.allFindings > report.findings->size()) {
        document.addParagraph(fmt::format("'syncscope analyze' lists all {}.", report.allFindings),
                              Tone::Note);
    }
}

} // namespace

void addOverTime(Document& document, const Report& report) {
    if (!report.plots.empty()) {
        document.addHeading("Over time");
    }
    for (const Plot& plot : report.plots) {
        document.add(plot);
    }
    if (!report.worstSeconds.empty()) {
        document.addHeading("The worst seconds");
    }
    for (const WorstSecond& worst : report.worstSeconds) {
        document.addParagraph(describeWorstSecond(worst, report.carrier));
        document.addParagraph(worst.command, Tone::Command);
    }
}

void addQuality(Document& document, const Report& report) {
    if (!report.matches.empty()) {
        return;
    }
    document.addHeading("Connection quality");
    DocumentTable table = qualityTable(report);
    if (table.rows.empty()) {
        document.addParagraph(fmt::format(
            "This recording cannot tell. {}; corrections, starved frames and view delay take a "
            "client's own file.",
            report.carrier == Carrier::Datagrams
                ? "Round trip, jitter and loss take sequence numbers with acks, or both sides' "
                  "packets"
                : "Round trip, jitter and stalls take both sides' record of the game's messages"));
    } else {
        document.add(std::move(table));
        document.addParagraph("Times are in ms. RTT is the round trip; jitter is the mean change "
                              "in transit time down; Corr. is corrections, by count and magnitude; "
                              "starved frames ran past the newest snapshot; view delay is the "
                              "median. " +
                                  joined(report.qualityNotes, " "),
                              Tone::Note);
    }
    addStalls(document, report);
    if (report.findings) {
        addTopFindings(document, report);
    }
}

void addSavings(Document& document, const Report& report) {
    if (report.savings.empty()) {
        return;
    }
    DocumentTable table = figureTable(2, {"Change", "Way", "At most, B/s per client", "Share"});
    for (const Saving& saving : report.savings) {
        const auto percent = report.partShare(bytesSavedBy(saving));
        table.addRow({saving.advice, std::string(nameOf(saving.direction)),
                      withDecimals(report.partRate(bytesSavedBy(saving)), 1), asPercent(percent)},
                     {.bar = percent.value_or(0) / 100});
    }
    document.addHeading("The largest savings on offer");
    document.add(std::move(table));
    document.addParagraph("Each bound is all the measured bytes that the change could touch. They "
                          "overlap, so they do not add up.",
                          Tone::Note);
}

void addMatches(Document& document, const Report& report) {
    if (report.matches.empty()) {
        return;
    }
    std::vector<const MatchLine*> order;
    std::vector<std::string> outliers;
    for (const MatchLine& match : report.matches) {
        order.push_back(&match);
        if (!match.outlier.empty()) {
            outliers.push_back(fmt::format("Outlier: match {} ({}): {}.", match.matchId, match.file,
                                           match.outlier));
        }
    }
    std::ranges::stable_sort(order, std::greater(), [](const MatchLine* match) {
        return pick(match->perClient.down.rate, &Spread::mean);
    });
    DocumentTable table = figureTable(
        2, {"Match", "File", "Length", "Clients", "Down mean", "Down p99", "Up mean", "Up p99"});
    for (const MatchLine* match :
         std::span(order).first(std::min(order.size(), kMostMatchesListed))) {
        std::vector row{match->matchId, std::filesystem::path(match->file).filename().string(),
                        asMinutes(match->seconds), withThousands(match->clients)};
        for (const Direction direction : kDirections) {
            row.push_back(asKilobytes(pick(match->perClient[direction].rate, &Spread::mean)));
            row.push_back(asKilobytes(pick(match->perClient[direction].rate, &Spread::p99)));
        }
        table.addRow(std::move(row), {.alarming = !match->outlier.empty()});
    }
    document.addHeading("Matches");
    if (!outliers.empty()) {
        document.addBullets(std::move(outliers));
    }
    document.add(std::move(table));
    document.addParagraph(
        order.size() > kMostMatchesListed
            ? fmt::format("The {} heaviest of {}, in kB/s per client; JSON and CSV have all.",
                          kMostMatchesListed, order.size())
            : "Rates are in kB/s per client.",
        Tone::Note);
}

} // namespace syncscope::recorder
