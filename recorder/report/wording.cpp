#include "report/wording.hpp"

#include <syncscope/recorder/text/strings.hpp>
#include <syncscope/schema/names.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace syncscope::recorder {

std::string withDecimals(std::optional<double> number, int decimals) {
    if (!number || !std::isfinite(*number)) {
        return "-";
    }
    std::string text = fmt::format("{:.{}f}", std::abs(*number), decimals);
    for (std::size_t end = std::min(text.find('.'), text.size()); end > 3; end -= 3) {
        text.insert(end - 3, 1, ',');
    }
    return *number < 0 && text.find_first_not_of("0.") != std::string::npos ? "-" + text : text;
}

std::string asKilobytes(std::optional<double> bytesPerSecond) {
    return bytesPerSecond ? withDecimals(*bytesPerSecond / 1000, 2) : "-";
}

std::string asPercent(std::optional<double> percent, int decimals) {
    return percent ? withDecimals(percent, decimals) + "%" : "-";
}

std::string asMinutes(double seconds) {
    const long long whole = std::llround(std::abs(seconds));
    return fmt::format("{}{}:{:02}", seconds <= -0.5 ? "-" : "", whole / 60, whole % 60);
}

std::string asGrowth(double before, double after) {
    if (before <= 0) {
        return after > 0 ? "new" : "-";
    }
    return (after >= before ? "+" : "") + asPercent(100 * (after - before) / before);
}

std::string asFigure(double number) {
    if (std::isinf(number)) {
        return "unbounded";
    }
    std::string text = withDecimals(number, std::abs(number) >= 100 ? 1
                                            : std::abs(number) >= 1 ? 2
                                                                    : 3);
    text.erase(text.find_last_not_of('0') + 1);
    return text.ends_with('.') ? text.substr(0, text.size() - 1) : text;
}

std::string withUnit(double number, std::string_view unit) {
    return std::isinf(number) ? asFigure(number)
                              : fmt::format("{}{}{}", asFigure(number),
                                            unit.empty() || unit == "%" ? "" : " ", unit);
}

std::string asPlayed(const Played& played) {
    const auto dated = [](Micros sinceEpoch) {
        using namespace std::chrono;
        const sys_days day(floor<days>(sinceEpoch));
        const year_month_day date(day);
        const auto minute = floor<minutes>(sinceEpoch - day.time_since_epoch()).count();
        return fmt::format("{}-{:02}-{:02} {:02}:{:02}", int{date.year()}, unsigned{date.month()},
                           unsigned{date.day()}, minute / 60, minute % 60);
    };
    std::string text = "no date recorded";
    if (const auto& started = played.startedUnix) {
        const std::string first = dated(started->first);
        const std::string last = dated(started->last);
        text = fmt::format("recorded {}{} UTC", first, first == last ? "" : " to " + last);
    }
    return played.matches == 1
               ? fmt::format("{}, {} long", text, asMinutes(played.seconds))
               : fmt::format("{} matches, {}, {} long on average", withThousands(played.matches),
                             text, asMinutes(played.seconds));
}

std::string asOccasion(const Occasion& occasion) {
    if (occasion.outage) {
        return fmt::format("during or just after an outage of {:.1f} s",
                           toSeconds(*occasion.outage));
    }
    return occasion.joining ? "on joining" : "";
}

std::pair<std::string, std::string> limitInWords(const Limit& limit, const Report& report) {
    const std::string& subject = limit.subject;
    const std::string way(nameOf(limit.direction));
    const std::string statistic = subject.substr(0, subject.find('_'));
    const std::string opening = statistic == "mean"   ? "Mean"
                                : statistic == "peak" ? "Peak"
                                                      : statistic;
    const std::string part = subject == "ip_udp" || subject == "ip_and_udp"
                                 ? labelOf(PartGroup::IpUdp, report.carrier)
                                 : subject;
    switch (limit.on) {
    case Limit::On::Growth:
        return {fmt::format("Growth of the {} rate {}", statistic, way), "%"};
    case Limit::On::Part:
        return {fmt::format("Rate of {} {}", part, way), "B/s"};
    case Limit::On::PartGrowth:
        return {fmt::format("Growth of {} {}", part, way), "%"};
    case Limit::On::Corrections:
        if (subject == "per_minute") {
            return {"Rate of corrections", "a minute"};
        }
        return {opening + " correction size", report.positionUnit};
    case Limit::On::Client:
        break;
    }
    if (subject.ends_with("_bytes_per_s")) {
        return {opening + " rate " + way, "B/s"};
    }
    if (subject.ends_with("_packet_bytes")) {
        return {opening + " " + packetNoun(report.carrier) + " size " + way, "B"};
    }
    if (subject.starts_with("packets")) {
        return subject == "packets"
                   ? std::pair("Number of " + packetNoun(report.carrier) + "s " + way, "")
                   : std::pair(packetNoun(report.carrier, true) + " rate " + way, "a second");
    }
    return {"Data " + way, subject == "mb_per_hour" ? "MB an hour" : "B"};
}

std::string asBreach(const LimitCheck& check) {
    return fmt::format("{} is {}{}, over its limit of {}",
                       check.description.empty() ? check.name : check.description,
                       withUnit(check.value, check.unit),
                       check.clientsChecked > 1 ? " for the worst client" : "",
                       withUnit(check.limit, check.unit));
}

std::string nameOrNumber(const std::string& name, ClientId client) {
    return name.empty() ? std::to_string(client.value) : name;
}

std::string labelOf(const ClientReport& client) {
    return nameOrNumber(client.clientName, client.id) +
           (client.name.empty() || client.name == client.clientName ? ""
                                                                    : " (" + client.name + ")") +
           (client.matchId.empty() ? "" : " of match " + client.matchId);
}

std::string labelOf(const PartBytes& part, Carrier carrier) {
    return part.group == PartGroup::IpUdp ? labelOf(part.group, carrier) : part.name;
}

std::string labelOf(PartGroup group, Carrier carrier) {
    return group == PartGroup::IpUdp          ? std::string(groupName(group, carrier)) + " headers"
           : group == PartGroup::Unattributed ? "unattributed bytes"
                                              : lowerCase(groupName(group));
}

bool hasNamedParts(PartGroup group) {
    return group == PartGroup::State || group == PartGroup::Events || group == PartGroup::Intents ||
           group == PartGroup::Resends;
}

std::string sketchOf(const Plot& plot) {
    constexpr std::array kBlocks{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    if (plot.lines.empty() || plot.lines[0].x.empty()) {
        return {};
    }
    const PlotLine& line = plot.lines[0];
    const double seconds = line.x.back() - line.x.front() + 1;
    std::vector<double> columns(static_cast<std::size_t>(std::min(seconds, 60.0)), -1);
    for (std::size_t point = 0; point < line.x.size(); ++point) {
        const double share = (line.x[point] - line.x.front()) / seconds;
        double& column = columns[std::min(
            static_cast<std::size_t>(share * static_cast<double>(columns.size()) + 1e-9),
            columns.size() - 1)];
        column = std::max(column, line.y[point]);
    }
    const double peak = std::ranges::max(columns);
    std::string blocks;
    for (const double value : columns) {
        blocks += value < 0 ? " " : kBlocks[peak > 0 ? std::lround(7 * value / peak) : 0];
    }
    return fmt::format("{} {} {}  peak {} {}", asMinutes(line.x.front()), blocks,
                       asMinutes(line.x.back() + 1), withDecimals(peak, 2), plot.unit);
}

std::string wayOf(Direction direction, const Traffic& traffic) {
    return std::string(nameOf(direction)) + (traffic.lowerBound ? "*" : "");
}

DocumentTable figureTable(std::size_t labels, std::initializer_list<std::string> headings) {
    DocumentTable table;
    for (const std::string& heading : headings) {
        table.columns.push_back(
            {heading, table.columns.size() < labels ? Align::Left : Align::Right});
    }
    return table;
}

} // namespace syncscope::recorder
