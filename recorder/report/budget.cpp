#include <syncscope/recorder/report/budget.hpp>

#include "report/breach_causes.hpp"
#include "report/client_standing.hpp"
#include "report/figures.hpp"
#include "report/wording.hpp"

#include <syncscope/recorder/text/strings.hpp>
#include <syncscope/schema/names.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace syncscope::recorder {
namespace {

/// Something new has grown without bound. The last digits of a sum are noise, not growth.
double growthForLimit(double before, double after) {
    return std::round(1e6 * growthPercent(before, after).value_or(after > 0 ? INFINITY : 0)) / 1e6;
}

/// A limit names a part, a field without the word "field", a kind or a group.
bool isNamedBy(const Limit& limit, const PartBytes& part) {
    return part.name == limit.subject || part.name == "field " + limit.subject ||
           groupKey(part.group) == limit.subject ||
           (!part.kind.empty() && "kind " + part.kind == limit.subject);
}

/// A value of a limit on a rate or a size, in bytes a second or bytes.
double inBytes(const Limit& limit, double value) {
    return limit.subject == "mb_per_hour" ? value / megabytesPerHour(1) : value;
}

/// Holds a report against one limit.
class LimitChecker {
public:
    LimitChecker(const Limit& limit, const Report& report, const MatchOpener& open)
        : limit_(limit), report_(report), open_(open), check_{limit.key, limit.most} {
        std::tie(check_.description, check_.unit) = limitInWords(limit, report);
    }

    LimitCheck run() && {
        if (limit_.on == Limit::On::Client || limit_.on == Limit::On::Corrections) {
            checkEachClient();
        } else if (limit_.on == Limit::On::Growth) {
            checkGrowth();
        } else {
            checkPart();
        }
        if (!check_.passed() && check_.baselineValue) {
            const std::string value = withUnit(*check_.baselineValue, check_.unit);
            clauses_.push_back(*check_.baselineValue > limit_.most
                                   ? "the baseline was over the limit already, at " + value
                                   : "the baseline was within the limit, at " + value);
        }
        const bool isOfParts = limit_.on == Limit::On::Part || limit_.on == Limit::On::PartGrowth;
        const std::string_view lead = !isOfParts || check_.passed()  ? ""
                                      : limit_.on == Limit::On::Part ? "its largest part is "
                                                                     : "what grew most is ";
        clauses_.insert(clauses_.begin(), std::string(lead) + check_.whose);
        check_.by = joined(clauses_, "; ");
        return std::move(check_);
    }

private:
    [[noreturn]] void cannotMeasure(std::string_view cause) const {
        throw Error(fmt::format("{}: '{}' cannot be measured: {}", limit_.place,
                                excerpt(limit_.key), cause));
    }

    [[nodiscard]] std::string noWholeSecond() const {
        return fmt::format("no client has a whole second of {}s in that direction",
                           packetNoun(report_.carrier));
    }

    /// Why the baseline's rates cannot be held against the report's; empty if they can.
    [[nodiscard]] std::string_view obstacleToGrowth() const {
        if (!report_.comparison) {
            return "growth needs --baseline";
        }
        const Traffic& before = report_.comparison->before[limit_.direction];
        const Traffic& after = report_.perClient[limit_.direction];
        if (!before.rate || !after.rate) {
            return "the baseline or the recording has no rate in that direction";
        }
        return before.payloadOnly == after.payloadOnly
                   ? ""
                   : "only one of the baseline and the recording counts the headers of its "
                     "transport";
    }

    void add(const Clauses& more) { clauses_.insert(clauses_.end(), more.begin(), more.end()); }

    /// Of several matches, it reads only the one with the worst client.
    void explainExcess(const ClientStanding& standing, const Limit& limit) {
        if (!open_ || standing.over.empty()) {
            return;
        }
        const std::string& figure = limit.subject;
        const Sampled sampled = figure.ends_with("_packet_bytes") ? Sampled::Packets
                                : figure.starts_with("peak")      ? Sampled::AllSeconds
                                                                  : Sampled::WholeSeconds;
        // A percentile or a peak is set by the heaviest samples. Many that are just over the limit,
        // for some other reason, would drown them out.
        const bool isMean = figure.starts_with("mean") || figure == "mb_per_hour";
        const double level =
            inBytes(limit, isMean ? limit.most : std::midpoint(limit.most, *standing.value));
        const bool isOneMatch = report_.matches.empty();
        ExcessQuery query{
            isOneMatch ? report_.range : kAllTime, {}, limit_.direction, sampled, level};
        for (const ClientReport* client : standing.over) {
            if (client->matchId == standing.worst->matchId) {
                query.clients.push_back(client->id);
            }
        }
        const std::string& id = isOneMatch ? report_.matchId : standing.worst->matchId;
        const Match match = open_(id);
        Clauses causes =
            causesOfExcess(match.names(), measureExcess(match, query), query, report_.carrier);
        if (!isOneMatch && !causes.empty()) {
            causes[0] = fmt::format("in match {}, {}", id, causes[0]);
        }
        add(causes);
    }

    void checkEachClient() {
        const ClientStanding standing(limit_, report_.clients);
        const bool ofTraffic = limit_.on == Limit::On::Client;
        if (!standing.value) {
            cannotMeasure(ofTraffic ? noWholeSecond()
                                    : "corrections take a client's own file, with its reconciles");
        }
        const Traffic& traffic = standing.worst->traffic[limit_.direction];
        check_.value = *standing.value;
        check_.whose = "client " + labelOf(*standing.worst) +
                       (ofTraffic && traffic.lowerBound ? ", in bytes received" : "") +
                       (ofTraffic && traffic.payloadOnly ? ", in payload alone" : "");
        check_.clientsChecked = standing.checked;
        check_.clientsOver = standing.over.size();
        if (report_.comparison) {
            check_.baselineValue = ClientStanding(limit_, report_.comparison->clientsBefore).value;
        }
        if (check_.passed()) {
            return;
        }
        clauses_.push_back(fmt::format("{} of {} {} over", withThousands(check_.clientsOver),
                                       counted(standing.checked, "client"),
                                       check_.clientsOver == 1 ? "is" : "are"));
        const std::string& figure = limit_.subject;
        const bool isRate = figure.ends_with("_bytes_per_s") || figure == "mb_per_hour";
        if (isRate) {
            add(causesOfGrowth(report_, limit_.direction,
                               inBytes(limit_, check_.value - limit_.most)));
        }
        if (isRate || figure.ends_with("_packet_bytes")) {
            explainExcess(standing, limit_);
        }
    }

    void checkGrowth() {
        if (!obstacleToGrowth().empty()) {
            cannotMeasure(obstacleToGrowth());
        }
        const auto figure = limit_.subject.starts_with("mean") ? &Spread::mean : &Spread::p99;
        const double before = *report_.comparison->before[limit_.direction].rate.*figure;
        const double after = *report_.perClient[limit_.direction].rate.*figure;
        check_.value = growthForLimit(before, after);
        check_.whose = "all clients";
        if (check_.passed()) {
            return;
        }
        add(causesOfGrowth(report_, limit_.direction, after - before));
        if (figure == &Spread::p99) {
            const Limit onEach{.direction = limit_.direction,
                               .subject = "p99_bytes_per_s",
                               .most = before * (1 + limit_.most / 100)};
            const ClientStanding standing(onEach, report_.clients);
            clauses_.push_back(fmt::format("the p99 of {} of {} is over the {} that this allows",
                                           withThousands(standing.over.size()),
                                           counted(standing.checked, "client"),
                                           withUnit(onEach.most, "B/s")));
            explainExcess(standing, onEach);
        }
    }

    [[nodiscard]] bool isLimited(const PartBytes& part) const {
        return part.direction == limit_.direction && isNamedBy(limit_, part);
    }

    /// Throws if the part's bytes may be among those that nobody attributed.
    void needAttribution(PartGroup group, bool wasSeen) const {
        const bool hasUnattributed = std::ranges::any_of(report_.parts, [&](const PartBytes& part) {
            return part.direction == limit_.direction && part.group == PartGroup::Unattributed &&
                   part.wholeBytes > 0;
        });
        const bool isHidden = !wasSeen || (report_.perClient[limit_.direction].lowerBound &&
                                           group != PartGroup::IpUdp && group != PartGroup::Upload);
        if (hasUnattributed && isHidden && group != PartGroup::Unattributed) {
            cannotMeasure(fmt::format("it takes the sender's record of each {}'s costs",
                                      packetNoun(report_.carrier)));
        }
    }

    void checkPart() {
        const auto possible = std::ranges::find_if(
            report_.possibleParts, [&](const PartBytes& part) { return isNamedBy(limit_, part); });
        if (possible == report_.possibleParts.end()) {
            cannotMeasure("this game has no such part; use a name from the report's breakdown");
        }
        const Traffic& traffic = report_.perClient[limit_.direction];
        if (!traffic.rate) {
            cannotMeasure(noWholeSecond());
        }
        const PartBytes* largest = nullptr;
        for (const PartBytes& part : report_.parts) {
            if (isLimited(part)) {
                check_.value += report_.partRate(part).value_or(0);
                largest =
                    largest == nullptr || weightOf(part) > weightOf(*largest) ? &part : largest;
            }
        }
        needAttribution(possible->group, largest != nullptr);
        check_.whose = largest == nullptr ? "never sent" : largest->name;
        // Rates leave uploads out, so only a limit on uploads themselves sees them.
        const auto uploadRate = [&](const Traffic& each) {
            return possible->group != PartGroup::Upload
                       ? 0
                       : static_cast<double>(each.uploadBytes) /
                             static_cast<double>(each.wholeSeconds);
        };
        check_.value += uploadRate(traffic);
        if (!obstacleToGrowth().empty()) {
            if (limit_.on == Limit::On::PartGrowth) {
                cannotMeasure(obstacleToGrowth());
            }
            return;
        }
        double before = uploadRate(report_.comparison->before[limit_.direction]);
        const PartChange* grown = nullptr;
        for (const PartChange& change : report_.comparison->changes) {
            if (isLimited(change.part)) {
                before += change.before;
                grown = grown == nullptr && change.after > change.before ? &change : grown;
            }
        }
        if (limit_.on == Limit::On::Part) {
            check_.baselineValue = before;
        } else {
            check_.value = growthForLimit(before, check_.value);
            check_.whose = grown == nullptr ? check_.whose : grown->part.name;
        }
    }

    const Limit& limit_;
    const Report& report_;
    const MatchOpener& open_;
    LimitCheck check_;
    Clauses clauses_;
};

} // namespace

std::vector<LimitCheck> checkBudget(const Budget& budget, const Report& report) {
    return checkBudgetWithCauses(budget, report, MatchOpener());
}

std::vector<LimitCheck> checkBudgetWithCauses(const Budget& budget, const Report& report,
                                              const MatchOpener& open) {
    std::vector<LimitCheck> checks;
    for (const Limit& limit : budget) {
        checks.push_back(LimitChecker(limit, report, open).run());
    }
    return checks;
}

std::string describeBreach(const LimitCheck& check) {
    return asBreach(check) + ": " + check.by;
}

} // namespace syncscope::recorder
