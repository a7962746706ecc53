#include "report/breach_causes.hpp"

#include "report/wording.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace syncscope::recorder {
namespace {

/// The group with the most of a figure, and its part with the most where that is another thing.
std::pair<const PartContrast*, const PartContrast*> heaviestOf(const Excess& excess, auto figure) {
    const PartContrast* group = &*std::ranges::max_element(excess.groups, {}, figure);
    const PartContrast* heaviest = nullptr;
    for (const PartContrast& each : excess.parts) {
        if (each.part.group == group->part.group && hasNamedParts(each.part.group) &&
            (heaviest == nullptr || std::invoke(figure, each) > std::invoke(figure, *heaviest))) {
            heaviest = &each;
        }
    }
    return {group, heaviest};
}

/// Few samples are over, so the cause is what they have and the others lack.
std::string causeOfBursts(const Excess& excess, std::string_view unit, Carrier carrier) {
    const auto against = [&](std::string_view what, const Contrast& contrast) {
        return fmt::format("the largest rise is in {}: {} {}, against {} otherwise", what,
                           withDecimals(contrast.above, 0), unit, withDecimals(contrast.usual, 0));
    };
    const Contrast& full = excess.fullSnapshots;
    // In a game that sends nothing but full snapshots, they explain nothing.
    if (2 * full.rise() >= excess.all.rise() && 2 * full.usual < excess.all.usual + 1) {
        return against("full snapshots", full);
    }
    const auto [group, part] = heaviestOf(excess, &Contrast::rise);
    return against(labelOf(group->part.group, carrier), *group) +
           (part == nullptr ? ""
                            : fmt::format(" ({} rises most, by {} {})", part->part.name,
                                          withDecimals(part->rise(), 0), unit));
}

/// Most samples are over, so the cause is what fills them.
std::string causeOfSteadyExcess(const Excess& excess, std::string_view unit, Carrier carrier) {
    const auto share = [&](const Contrast& contrast) {
        return asPercent(percentOf(contrast.above, excess.all.above), 0);
    };
    const auto [group, part] = heaviestOf(excess, &Contrast::above);
    std::string text = fmt::format("the largest share is {}, at {}",
                                   labelOf(group->part.group, carrier), share(*group));
    if (part != nullptr) {
        text += fmt::format(" (its largest part is {}, at {} {})", part->part.name,
                            withDecimals(part->above, 0), unit);
    }
    if (2 * excess.fullSnapshots.above >= excess.all.above) {
        text += fmt::format(", and {} is in full snapshots", share(excess.fullSnapshots));
    }
    return text;
}

} // namespace

Clauses causesOfExcess(const Names& names, const Excess& excess, const ExcessQuery& query,
                       Carrier carrier) {
    if (excess.samples == 0 || excess.groups.empty()) {
        return {};
    }
    const bool ofPackets = query.sampled == Sampled::Packets;
    const bool isBursts = excess.samples < excess.usualSamples;
    const std::string_view unit = ofPackets ? "B" : "B/s";
    Clauses clauses{fmt::format("in the {} above {} {}, {}",
                                counted(excess.samples, ofPackets ? packetNoun(carrier) : "second"),
                                withDecimals(query.level, 0), unit,
                                isBursts ? causeOfBursts(excess, unit, carrier)
                                         : causeOfSteadyExcess(excess, unit, carrier))};
    if (isBursts) {
        const std::string occasion = asOccasion(excess.worstOccasion);
        clauses.push_back(fmt::format("the worst second is {} for client {}{}",
                                      asMinutes(static_cast<double>(excess.worstSecond)),
                                      names.of(excess.worstClient),
                                      occasion.empty() ? "" : ", " + occasion));
    }
    return clauses;
}

Clauses causesOfGrowth(const Report& report, Direction direction, double excess) {
    if (!report.comparison) {
        return {};
    }
    const Comparison& comparison = *report.comparison;
    double growth = 0;
    std::array<double, kPartGroups> ofGroup{};
    for (const PartChange& change : comparison.changes) {
        const double more = change.part.direction == direction ? change.after - change.before : 0;
        growth += more;
        ofGroup[static_cast<std::size_t>(change.part.group)] += more;
    }
    if (growth < kLeastChange || 2 * growth < excess) {
        return {};
    }
    const auto grew = [](std::string_view what, double more) {
        return fmt::format("{} grew most, by {} B/s per client", what, withDecimals(more, 1));
    };
    const auto& full = comparison.fullSnapshots;
    if (direction == Direction::Down && full && 2 * (full->after - full->before) >= growth &&
        2 * full->before < pick(comparison.before.down.rate, &Spread::mean)) {
        return {grew("full snapshots", full->after - full->before)};
    }
    // The changes are in the order of their size.
    const auto part = std::ranges::find_if(comparison.changes, [&](const PartChange& change) {
        return change.part.direction == direction && change.after > change.before;
    });
    if (2 * (part->after - part->before) >= growth) {
        return {grew(labelOf(part->part, report.carrier), part->after - part->before)};
    }
    const auto group = std::ranges::max_element(ofGroup);
    return {grew(labelOf(static_cast<PartGroup>(group - ofGroup.data()), report.carrier), *group) +
            fmt::format(" (of single parts {}, by {})", labelOf(part->part, report.carrier),
                        withDecimals(part->after - part->before, 1))};
}

} // namespace syncscope::recorder
