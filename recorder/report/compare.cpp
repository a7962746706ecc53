#include <syncscope/recorder/report/compare.hpp>

#include "analysis/connection_quality.hpp"
#include "report/figures.hpp"
#include "report/wording.hpp"

#include <syncscope/schema/names.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace syncscope::recorder {
namespace {

double unattributedShare(const Report& report, Direction direction) {
    for (const PartBytes& part : report.parts) {
        if (part.direction == direction && part.group == PartGroup::Unattributed) {
            return report.partShare(part).value_or(0);
        }
    }
    return 0;
}

std::vector<std::string> reasonsNotToCompare(const Report& baseline, const Report& report) {
    std::vector<std::string> reasons;
    const auto differ = [&](std::string_view what, const std::string& before,
                            const std::string& after) {
        if (before != after) {
            reasons.push_back(
                fmt::format("{} {} in the baseline, and {} now.", what, before, after));
        }
    };
    // Captures are named after their files, which says nothing of the game.
    if (baseline.parts.size() > 4 || report.parts.size() > 4) {
        differ("the game is", baseline.game, report.game);
    }
    differ("what is counted is", std::string(carrierName(baseline.carrier)),
           std::string(carrierName(report.carrier)));
    differ("the tick rate is", asFigure(baseline.tickRate) + " Hz",
           asFigure(report.tickRate) + " Hz");
    if (std::abs(baseline.clientsPerMatch() - report.clientsPerMatch()) >
        0.05 * baseline.clientsPerMatch()) {
        differ("the number of clients is", asFigure(baseline.clientsPerMatch()),
               asFigure(report.clientsPerMatch()));
    }
    const double before = toSeconds(baseline.range.last - baseline.range.first);
    const double after = toSeconds(report.range.last - report.range.first);
    if (std::max(before, after) > 1.5 * std::min(before, after)) {
        differ("the length is", asMinutes(before), asMinutes(after));
    }
    for (const Direction direction : kDirections) {
        const auto counting = [&](const Report& each) -> std::string {
            const Traffic& traffic = each.perClient[direction];
            return !traffic.rate ? "not known"
                                 : std::string(traffic.payloadOnly ? "payload" : "wire bytes") +
                                       (traffic.lowerBound ? " received" : " sent");
        };
        differ(fmt::format("{} is", nameOf(direction)), counting(baseline), counting(report));
        if (std::abs(unattributedShare(baseline, direction) -
                     unattributedShare(report, direction)) > 20) {
            differ(fmt::format("the unattributed share {} is", nameOf(direction)),
                   asPercent(unattributedShare(baseline, direction), 0),
                   asPercent(unattributedShare(report, direction), 0));
        }
    }
    differ("the recording is", baseline.complete ? "complete" : "incomplete",
           report.complete ? "complete" : "incomplete");
    if (baseline.partRatesAreSkewed) {
        reasons.emplace_back("version 0.1 wrote the baseline, and counted handshakes in its parts' "
                             "rates; make it again from its recording.");
    }
    return reasons;
}

Quality meanQualityOf(const Report& report) {
    std::vector<Quality> qualities;
    std::ranges::transform(report.clients, std::back_inserter(qualities), &ClientReport::quality);
    return meanQuality(qualities);
}

} // namespace

Comparison compare(const Report& baseline, const Report& report) {
    const auto isShared = [&](Direction direction) {
        return baseline.perClient[direction].rate && report.perClient[direction].rate;
    };
    if (!isShared(Direction::Down) && !isShared(Direction::Up)) {
        throw Error("there is nothing to compare: both the baseline and the recording need a whole "
                    "second of packets");
    }
    Comparison comparison{.baselineLabel = baseline.buildLabel,
                          .before = baseline.perClient,
                          .warnings = reasonsNotToCompare(baseline, report),
                          .baselinePlayed = baseline.played(),
                          .clientsBefore = baseline.clients,
                          .qualityBefore = meanQualityOf(baseline),
                          .qualityAfter = meanQualityOf(report)};
    if (baseline.wholeSnapshots && report.wholeSnapshots && isShared(Direction::Down)) {
        const auto rateIn = [](const Report& each) {
            return each.partRate(PartBytes{.wholeBytes = each.wholeSnapshots->full}).value_or(0);
        };
        comparison.fullSnapshots =
            PartChange{{.name = "full snapshots"}, rateIn(baseline), rateIn(report)};
    }
    std::map<std::pair<Direction, std::string>, PartChange> changes;
    for (const auto& [from, member] :
         {std::pair(&baseline, &PartChange::before), {&report, &PartChange::after}}) {
        for (const PartBytes& part : from->parts) {
            if (isShared(part.direction)) {
                changes.try_emplace({part.direction, part.name}, PartChange{part}).first->second.*
                    member = from->partRate(part).value_or(0);
            }
        }
    }
    for (const auto& [key, change] : changes) {
        comparison.changes.push_back(change);
    }
    std::ranges::stable_sort(comparison.changes, std::greater(), [](const PartChange& each) {
        return std::abs(each.after - each.before);
    });

    auto names = baseline.settings;
    names.insert(report.settings.begin(), report.settings.end());
    for (const auto& setting : names) {
        const std::string& name = setting.first;
        const auto in = [&](const Report& each) {
            return each.settings.contains(name) ? each.settings.at(name) : "not set";
        };
        if (in(baseline) != in(report)) {
            comparison.changedSettings.push_back(
                fmt::format("{}: {} -> {}", name, in(baseline), in(report)));
        }
    }
    return comparison;
}

} // namespace syncscope::recorder
