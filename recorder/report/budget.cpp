#include <syncscope/recorder/report/budget.hpp>

#include "report/figures.hpp"
#include "report/wording.hpp"

#include <syncscope/recorder/text/strings.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace syncscope::recorder {
namespace {

[[noreturn]] void cannotMeasure(const Limit& limit, std::string_view cause) {
    throw Error(
        fmt::format("{}: '{}' cannot be measured: {}", limit.place, excerpt(limit.key), cause));
}

const Comparison& comparisonFor(const Limit& limit, const Report& report) {
    if (!report.comparison) {
        cannotMeasure(limit, "growth needs --baseline");
    }
    const Traffic& before = report.comparison->before[limit.direction];
    const Traffic& after = report.perClient[limit.direction];
    if (!before.rate || !after.rate) {
        cannotMeasure(limit, "the baseline or the recording has no rate in that direction");
    }
    if (before.payloadOnly != after.payloadOnly) {
        cannotMeasure(limit,
                      "only one of the baseline and the recording counts IP and UDP headers");
    }
    return *report.comparison;
}

/// Something new has grown without bound. The last digits of a sum are noise, not growth.
double growthForLimit(double before, double after) {
    return std::round(1e6 * growthPercent(before, after).value_or(after > 0 ? INFINITY : 0)) / 1e6;
}

/// The part that grew most if the rate grew, and else the largest that the game can change.
std::string partBehind(const Report& report, Direction direction) {
    const auto before = report.comparison
                            ? pick(report.comparison->before[direction].rate, &Spread::mean)
                            : std::nullopt;
    if (before && pick(report.perClient[direction].rate, &Spread::mean) > *before) {
        for (const PartChange& change : report.comparison->changes) {
            if (change.part.direction == direction && change.after - change.before >= 0.05) {
                return fmt::format("{} grew most, by {} B/s", change.part.name,
                                   withDecimals(change.after - change.before, 1));
            }
        }
    }
    const PartBytes* largest = nullptr;
    for (const PartBytes& part : report.parts) {
        const auto isHeader = [](const PartBytes& each) {
            return each.group == PartGroup::IpUdp || each.group == PartGroup::Protocol;
        };
        if (part.direction == direction &&
            (largest == nullptr || (isHeader(*largest) && !isHeader(part)))) {
            largest = &part;
        }
    }
    return largest == nullptr
               ? ""
               : fmt::format("after headers, the largest part is {}, at {} B/s", largest->name,
                             withDecimals(report.rateOf(direction, largest->bytes), 1));
}

/// A limit holds for every client, so the check is of the worst.
LimitCheck worstClient(const Limit& limit, const Report& report, auto valueOf,
                       std::string_view lack) {
    std::optional<LimitCheck> worst;
    for (const ClientReport& client : report.clients) {
        const std::optional<double> value = valueOf(client);
        if (value && (!worst || *value > worst->value)) {
            worst = {limit.key, limit.most, *value, "client " + labelOf(client)};
        }
    }
    if (!worst) {
        cannotMeasure(limit, lack);
    }
    return *worst;
}

LimitCheck checkClientLimit(const Limit& limit, const Report& report) {
    LimitCheck check = worstClient(
        limit, report,
        [&](const ClientReport& client) {
            const Traffic& traffic = client.traffic[limit.direction];
            const Figures figures = figuresOf(traffic);
            return traffic.packets == 0 ? std::nullopt : findFigure(figures, limit.subject)->value;
        },
        "no client has a whole second of packets in that direction");
    const Traffic& all = report.perClient[limit.direction];
    check.by += all.lowerBound ? ", in bytes received" : "";
    check.by += all.payloadOnly ? ", in payload alone" : "";
    if (!check.passed() && !limit.subject.starts_with("packets")) {
        check.by += "; " + partBehind(report, limit.direction);
    }
    return check;
}

LimitCheck checkCorrectionLimit(const Limit& limit, const Report& report) {
    const std::string name =
        limit.subject == "per_minute"
            ? "corrections_per_minute"
            : limit.subject.substr(0, limit.subject.find('_')) + "_correction_magnitude";
    return worstClient(
        limit, report,
        [&](const ClientReport& client) -> std::optional<double> {
            const Figures figures = figuresOf(client.quality);
            return client.quality.correctionsPerMinute
                       ? std::optional(findFigure(figures, name)->value.value_or(0))
                       : std::nullopt;
        },
        "corrections take a client's own file, with its reconciles");
}

LimitCheck checkGrowthLimit(const Limit& limit, const Report& report) {
    const auto figure = limit.subject.starts_with("mean") ? &Spread::mean : &Spread::p99;
    const double before = *comparisonFor(limit, report).before[limit.direction].rate.*figure;
    return {limit.key, limit.most,
            growthForLimit(before, *report.perClient[limit.direction].rate.*figure),
            "all clients; " + partBehind(report, limit.direction)};
}

/// A limit names a part, a field without the word "field", a kind or a group.
bool isNamedBy(const Limit& limit, const PartBytes& part) {
    return part.name == limit.subject || part.name == "field " + limit.subject ||
           groupKey(part.group) == limit.subject ||
           (!part.kind.empty() && "kind " + part.kind == limit.subject);
}

LimitCheck checkPartLimit(const Limit& limit, const Report& report) {
    const auto named = [&](const PartBytes& part) { return isNamedBy(limit, part); };
    const auto inDirection = [&](const PartBytes& part) {
        return part.direction == limit.direction;
    };
    const auto possible = std::ranges::find_if(report.possibleParts, named);
    if (possible == report.possibleParts.end()) {
        cannotMeasure(limit, "this game has no such part; use a name from the report's breakdown");
    }
    if (!report.perClient[limit.direction].rate) {
        cannotMeasure(limit, "no client has a whole second of packets in that direction");
    }
    std::uint64_t bytes = 0;
    const PartBytes* largest = nullptr;
    bool hasUnattributed = false;
    for (const PartBytes& part : report.parts) {
        if (inDirection(part) && named(part)) {
            bytes += part.bytes;
            largest = largest == nullptr ? &part : largest;
        }
        hasUnattributed =
            hasUnattributed || (inDirection(part) && part.group == PartGroup::Unattributed);
    }
    // Its bytes may be among those that nobody attributed.
    const bool isHidden = largest == nullptr || (report.perClient[limit.direction].lowerBound &&
                                                 possible->group != PartGroup::IpUdp);
    if (hasUnattributed && isHidden && possible->group != PartGroup::Unattributed) {
        cannotMeasure(limit, "it takes the sender's record of each packet's costs");
    }
    LimitCheck check{limit.key, limit.most, report.rateOf(limit.direction, bytes).value_or(0),
                     largest == nullptr ? "never sent" : largest->name};
    if (limit.on == Limit::On::PartGrowth) {
        double before = 0;
        for (const PartChange& change : comparisonFor(limit, report).changes) {
            if (inDirection(change.part) && named(change.part)) {
                check.by = before == 0 ? change.part.name : check.by;
                before += change.before;
            }
        }
        check.value = growthForLimit(before, check.value);
    }
    return check;
}

} // namespace

std::vector<LimitCheck> checkBudget(const Budget& budget, const Report& report) {
    constexpr std::array kChecks{checkClientLimit, checkGrowthLimit, checkPartLimit, checkPartLimit,
                                 checkCorrectionLimit};
    std::vector<LimitCheck> checks;
    for (const Limit& limit : budget) {
        checks.push_back(kChecks[static_cast<std::size_t>(limit.on)](limit, report));
    }
    return checks;
}

std::string describeBreach(const LimitCheck& check) {
    return fmt::format("{} is {}, over its limit of {}: {}", check.name, asFigure(check.value),
                       asFigure(check.limit), check.by);
}

} // namespace syncscope::recorder
