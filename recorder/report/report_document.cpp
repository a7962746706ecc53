#include "report/figures.hpp"
#include "report/sections.hpp"
#include "report/wording.hpp"

#include <syncscope/recorder/analysis/facts.hpp>
#include <syncscope/recorder/report/budget.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace syncscope::recorder {
namespace {

std::string matchCount(std::size_t matches) {
    return withThousands(matches) + (matches == 1 ? " match" : " matches");
}

std::string buildName(const Report& report) {
    return report.game + (report.buildLabel.empty() ? "" : ", " + report.buildLabel);
}

std::string ratePhrase(const Traffic& traffic) {
    if (!traffic.rate) {
        return "an unknown rate";
    }
    return fmt::format("{}{} kB/s (p99 {})", traffic.lowerBound ? "at least " : "",
                       asKilobytes(traffic.rate->mean), asKilobytes(traffic.rate->p99));
}

std::string asSentence(std::string clauses) {
    if (!clauses.empty()) {
        clauses[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(clauses[0])));
    }
    return clauses + ".";
}

void addBudgetVerdict(Document& document, const Report& report) {
    for (const LimitCheck& check : report.budget) {
        if (!check.passed()) {
            document.addParagraph("Over budget: " + asBreach(check) + ".", Tone::Bad);
            document.addParagraph(asSentence(check.by));
        }
    }
    if (!report.budget.empty() && report.withinBudget()) {
        document.addParagraph(
            fmt::format("Within budget: {} checked.", counted(report.budget.size(), "limit")),
            Tone::Good);
    }
}

std::string comparisonSentence(const Report& report) {
    const Comparison& comparison = *report.comparison;
    std::vector<std::string> ways;
    for (const Direction direction : kDirections) {
        const auto& before = comparison.before[direction].rate;
        const auto& after = report.perClient[direction].rate;
        if (before && after) {
            ways.push_back(asGrowth(before->mean, after->mean) +
                           (direction == Direction::Down ? " down" : " up"));
        }
    }
    std::string text = fmt::format("Against the baseline that is {}.", joined(ways, " and "));
    if (!comparison.changes.empty() &&
        std::abs(comparison.changes[0].after - comparison.changes[0].before) >= kLeastChange) {
        const PartChange& largest = comparison.changes[0];
        text += fmt::format(" The largest change is {}, at {:+.1f} B/s per client.",
                            labelOf(largest.part, report.carrier), largest.after - largest.before);
    }
    const auto& before = comparison.qualityBefore.correctionsPerMinute;
    const auto& after = comparison.qualityAfter.correctionsPerMinute;
    if (before && after && std::abs(*after - *before) >= kLeastChange) {
        text += fmt::format(" Corrections went from {} to {} a minute.", withDecimals(before, 1),
                            withDecimals(after, 1));
    }
    return text + (comparison.warnings.empty() ? "" : " The two may not be comparable; see below.");
}

/// By group: state is spread over many fields, each smaller than the headers.
std::string largestPartsSentence(const Report& report) {
    std::vector<std::string> largest;
    for (const PartBytes& group : groupsOf(report.parts, Direction::Down)) {
        if (largest.size() < 3 && report.partShare(group) >= 0.5) {
            largest.push_back(fmt::format("{} ({})", labelOf(group.group, report.carrier),
                                          asPercent(report.partShare(group), 0)));
        }
    }
    return largest.empty() ? "" : fmt::format(" By part, down is mostly {}.", joined(largest));
}

void addOpening(Document& document, const Report& report) {
    const auto named = [](const std::string& label) {
        return label.empty() ? "not labelled" : label;
    };
    std::string text =
        fmt::format("Build {}: {}.", named(report.buildLabel), asPlayed(report.played()));
    if (const auto& comparison = report.comparison) {

        text += fmt::format(" Baseline {}{}: {}.", named(comparison->baselineLabel),
                            comparison->baselineFile.empty() ? ""
                                                             : ", from " + comparison->baselineFile,
                            asPlayed(comparison->baselinePlayed));
    }
    document.addParagraph(text, Tone::Note);
    for (const std::string& warning : report.warnings) {
        document.addParagraph(warning, Tone::Bad);
    }
}

Headline rateHeadline(std::string label, const Traffic& traffic, const Traffic* baseline) {
    const std::optional<Spread>& rate = traffic.rate;
    return {std::move(label),
            (rate && traffic.lowerBound ? "≥ " : "") + asKilobytes(pick(rate, &Spread::mean)) +
                " kB/s",
            rate && baseline != nullptr && baseline->rate
                ? asGrowth(baseline->rate->mean, rate->mean) + " on the baseline"
                : fmt::format("p99 {}, peak {}", asKilobytes(pick(rate, &Spread::p99)),
                              asKilobytes(pick(rate, &Spread::peak)))};
}

Headlines headlinesOf(const Report& report) {
    const EachWay<Traffic>& each = report.perClient;
    const auto& comparison = report.comparison;
    Headlines headlines{
        {rateHeadline("Down, per client", each.down,
                      comparison ? &comparison->before.down : nullptr),
         rateHeadline("Up, per client", each.up, comparison ? &comparison->before.up : nullptr)}};
    if (each.down.rate && each.up.rate) {
        headlines.items.push_back(
            {"A player-hour",
             (each.down.lowerBound || each.up.lowerBound ? "≥ " : "") +
                 withDecimals(megabytesPerHour(each.down.rate->mean + each.up.rate->mean), 1) +
                 " MB",
             each.down.payloadOnly || each.up.payloadOnly ? "both ways, payload only"
                                                          : "both ways"});
    }
    headlines.items.push_back(rateHeadline("The server sends", report.server.down, nullptr));
    return headlines;
}

void addVerdict(Document& document, const Report& report) {
    addBudgetVerdict(document, report);
    document.add(headlinesOf(report));
    const EachWay<Traffic>& each = report.perClient;
    std::string text =
        fmt::format("A client takes {} down and {} up", ratePhrase(each.down), ratePhrase(each.up));
    if (each.down.rate && each.up.rate) {
        text += fmt::format(
            ": {}{} MB per player-hour",
            each.down.lowerBound || each.up.lowerBound ? "at least " : "",
            withDecimals(megabytesPerHour(each.down.rate->mean + each.up.rate->mean), 1));
    }
    text += each.down.payloadOnly || each.up.payloadOnly ? ", in payload alone." : ".";
    if (report.server.down.rate) {
        text += fmt::format(" The server sends {} to {}.", ratePhrase(report.server.down),
                            report.matches.empty() ? counted(report.clients.size(), "client")
                                                   : "the clients of a match");
    }
    document.addParagraph(text + largestPartsSentence(report));
    if (report.comparison) {
        document.addParagraph(comparisonSentence(report));
    }
    if (!report.complete || report.droppedRecords > 0) {
        document.addParagraph("Not all was recorded; the last section says what that leaves out.",
                              Tone::Note);
    }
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
    std::vector<std::string> warnings = report.warnings; // They stand at the top.
    std::ranges::sort(warnings);
    document.addHeading("What was measured");
    std::vector<std::string> items{
        fmt::format("{} of {}, build {}.",
                    report.matches.empty() ? "Match " + report.matchId
                                           : matchCount(report.matches.size()),
                    report.game, report.buildLabel.empty() ? "not labelled" : report.buildLabel),
        report.matches.empty() ? fmt::format("Range: {}.", range)
                               : fmt::format("Each is whole, and {} long on average.",
                                             asMinutes(secondsOf(report.range.last))),
        fmt::format("Bytes: {}, counted at the sender{}. 1 kB is 1,000 B.",
                    carriesMessages(report.carrier)
                        ? fmt::format("those of the game's {}", carrierName(report.carrier))
                    : payload ? "payload only"
                              : "on the wire with " + labelOf(PartGroup::IpUdp, report.carrier),
                    received ? " where its record exists" : ""),
        fmt::format("Settings: {}.", settings.empty() ? "none recorded" : joined(settings))};
    std::ranges::copy_if(report.limits, std::back_inserter(items), [&](const std::string& limit) {
        return !std::ranges::binary_search(warnings, limit);
    });
    document.addBullets(std::move(items));
}

void addWholeReport(Document& document, const Report& report) {
    addOpening(document, report);
    if (report.server.down.packets + report.server.up.packets == 0) {
        document.addParagraph(
            "No " + packetNoun(report.carrier) +
                "s were recorded in this range, so there is no bandwidth to report.",
            Tone::Bad);
    } else {
        for (const auto addSection : {addVerdict, addBudget, addComparison, addRates, addMatches,
                                      addOverTime, addBreakdown, addSavings, addQuality}) {
            addSection(document, report);
        }
    }
    addBasis(document, report);
}

DocumentTable tableOfBuilds(const Survey& survey) {
    DocumentTable table = figureTable(1, {"Build", "Matches", "Outliers", "Down mean", "Down p99",
                                          "Up mean", "Up p99", "Budget"});
    for (const Report& build : survey.builds) {
        const auto outliers = std::ranges::count_if(
            build.matches, [](const MatchLine& each) { return !each.outlier.empty(); });
        auto& row = table.rows.emplace_back(std::vector{
            buildName(build), withThousands(build.matches.size()), withThousands(outliers)});
        for (const Direction direction : kDirections) {
            const Traffic& traffic = build.perClient[direction];
            row.push_back(asKilobytes(pick(traffic.rate, &Spread::mean)) +
                          (traffic.lowerBound ? "*" : ""));
            row.push_back(asKilobytes(pick(traffic.rate, &Spread::p99)) +
                          (traffic.lowerBound ? "*" : ""));
        }
        row.emplace_back(build.budget.empty() ? "-" : build.withinBudget() ? "within" : "OVER");
    }
    return table;
}

} // namespace

Document toDocument(const Report& report) {
    Document document{"Bandwidth report: " + buildName(report)};
    addWholeReport(document, report);
    return document;
}

Document toDocument(const Survey& survey) {
    std::size_t matches = 0;
    for (const Report& build : survey.builds) {
        matches += build.matches.size();
    }
    Document document{"Bandwidth report: " + matchCount(matches)};
    if (survey.builds.size() > 1) {
        document.add(tableOfBuilds(survey));
        document.addParagraph("Rates are in kB/s per client, over the pooled seconds of a build's "
                              "matches; * marks a lower bound.",
                              Tone::Note);
    }
    if (!survey.unreadable.empty()) {
        document.addParagraph("Left out, as they cannot be read:", Tone::Bad);
        document.addBullets(survey.unreadable);
    }
    for (const Report& build : survey.builds) {
        if (survey.builds.size() > 1) {
            document.addHeading(buildName(build), true);
        }
        addWholeReport(document, build);
    }
    return document;
}

} // namespace syncscope::recorder
