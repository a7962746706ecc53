#include "fleet/triage/trend.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace syncscope::recorder::triage {
namespace {

/// A rise fails a release gate, and every group is tested for one.
constexpr double kChanceOfFalseChange = 0.01;
constexpr double kChanceOfFalseAbsence = 0.05;

/// The share of a distribution on `first`..`last` that lies at `from` or above. `ratio(k)` is the
/// probability of k + 1 over that of k.
double upperTail(std::int64_t first, std::int64_t last, std::int64_t from, const auto& ratio) {
    std::vector<double> logs{0};
    for (std::int64_t k = first; k < last; ++k) {
        logs.push_back(logs.back() + std::log(ratio(static_cast<double>(k))));
    }
    const double greatest = std::ranges::max(logs);
    double all = 0;
    double tail = 0;
    for (std::int64_t k = first; k <= last; ++k) {
        const double weight = std::exp(logs[k - first] - greatest);
        all += weight;
        tail += k >= from ? weight : 0;
    }
    return tail / all;
}

Incidence pooled(std::span<const Incidence> builds) {
    Incidence sum{.build = buildText(builds.front().build)};
    sum.build += builds.size() > 1 ? " to " + buildText(builds.back().build) : "";
    for (const Incidence& each : builds) {
        sum.hit += each.hit;
        sum.matches += each.matches;
        sum.playerHours += each.playerHours;
        sum.suspected = sum.suspected || each.suspected;
    }
    return sum;
}

std::string countsText(const Incidence& now, const Incidence& before) {
    return fmt::format("{} of {} in {}, against {} of {} in {}", withThousands(now.hit),
                       matchesText(now.matches), now.build, withThousands(before.hit),
                       withThousands(before.matches), before.build);
}

JudgedTrend judgeNewcomer(std::span<const Incidence> builds) {
    if (builds.size() == 1) {
        return {GroupTrend::New, "There is no earlier build to compare with."};
    }
    const Incidence now = pooled(builds.last(1));
    const Incidence before = pooled(builds.first(builds.size() - 1));
    return {GroupTrend::New, countsText(now, before) +
                                 (before.suspected ? ", where it was suspected, so it may be older."
                                  : chanceOfExcess(now, before) < kChanceOfFalseAbsence
                                      ? "."
                                      : ". That may be chance, so it may be older.")};
}

JudgedTrend judgeAbsence(const Incidence& since, const Incidence& before) {
    if (since.matches == 0 && !since.suspected) {
        return {GroupTrend::Unseen,
                fmt::format("No match in {} has the files that could show it.", since.build)};
    }
    if (!since.suspected && chanceOfExcess(before, since) < kChanceOfFalseAbsence) {
        return {GroupTrend::Gone, countsText(since, before) + "."};
    }
    return {GroupTrend::Unseen,
            countsText(since, before) + (since.suspected ? ", but it is still suspected."
                                                         : ". That is too few to call it gone.")};
}

} // namespace

double chanceOfExcess(const Incidence& part, const Incidence& other) {
    const std::int64_t hits = part.hit + other.hit;
    const auto all = static_cast<double>(hits);
    const double byMatches =
        upperTail(std::max<std::int64_t>(0, hits - other.matches), std::min(hits, part.matches),
                  part.hit, [&](double k) {
                      return (all - k) * (static_cast<double>(part.matches) - k) /
                             ((k + 1) * (static_cast<double>(other.matches) - all + k + 1));
                  });
    if (part.playerHours <= 0 || other.playerHours <= 0) {
        return byMatches;
    }
    return std::max(byMatches, upperTail(0, hits, part.hit, [&](double k) {
                        return (all - k) / (k + 1) * part.playerHours / other.playerHours;
                    }));
}

JudgedTrend judgeTrend(std::span<const Incidence> builds) {
    const auto isHit = [](const Incidence& each) { return each.hit > 0; };
    const auto first = std::ranges::find_if(builds, isHit);
    const auto afterLast = std::find_if(builds.rbegin(), builds.rend(), isHit).base();
    const auto newest = builds.end() - 1;
    if (first == newest) {
        return judgeNewcomer(builds);
    }
    if (afterLast != builds.end()) {
        return judgeAbsence(pooled({afterLast, builds.end()}), pooled({first, afterLast}));
    }
    // The build before, and as many more as it takes to have as many matches as the newest.
    auto from = newest - 1;
    while (from != first && pooled({from, newest}).matches < newest->matches) {
        --from;
    }
    const Incidence now = pooled(builds.last(1));
    const Incidence before = pooled({from, newest});
    if (chanceOfExcess(now, before) < kChanceOfFalseChange) {
        return {GroupTrend::Worse, countsText(now, before) + "."};
    }
    if (chanceOfExcess(before, now) < kChanceOfFalseChange) {
        return {GroupTrend::Better, countsText(now, before) + "."};
    }
    return {GroupTrend::Steady, countsText(now, before) + ". The counts show no change."};
}

} // namespace syncscope::recorder::triage
