#include <syncscope/recorder/analysis/facts.hpp>

#include <syncscope/recorder/text/number.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace syncscope::recorder {

std::string sideName(const Side& side) {
    return side.info.role == SideRole::Server ? "server"
                                              : fmt::format("client {}", side.info.client.value);
}

std::string sideName(const Match& match, const Side& side) {
    return side.info.role == SideRole::Server ? "server"
                                              : "client " + match.names().of(side.info.client);
}

std::optional<ClientId> findClient(const Match& match, std::string_view text) {
    const std::vector<ClientInfo>& clients = match.clients();
    const auto theOne = [&](auto fits) {
        return std::ranges::count_if(clients, fits) == 1
                   ? std::optional(std::ranges::find_if(clients, fits)->id)
                   : std::nullopt;
    };
    const auto parsed = parseNumber(text);
    const auto number = parsed ? parsed->toInteger() : std::nullopt;
    if (const auto named =
            theOne([&](const ClientInfo& each) { return match.names().of(each.id) == text; })) {
        return named;
    }
    if (const auto numbered =
            theOne([&](const ClientInfo& each) { return number == each.id.value; })) {
        return numbered;
    }
    return theOne([&](const ClientInfo& each) { return !text.empty() && each.name == text; });
}

EntityId entityMeant(const Match& match, std::string_view text) {
    const std::uint64_t key = match.names().keyOf(NameSubject::Entity, text);
    std::uint64_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    const bool isNumber = error == std::errc() && end == text.data() + text.size();
    return {isNumber && !match.names().find(NameSubject::Entity, key) ? number : key};
}

std::string buildLabelOf(const Match& match) {
    std::string label = match.server() ? match.side(*match.server()).info.buildLabel : "";
    for (const Side& side : match.sides()) {
        label = label.empty() ? side.info.buildLabel : label;
    }
    return label;
}

Micros coveredTime(const Side& side) {
    Micros total{};
    for (const TimeRange span : side.coverage) {
        total += span.last - span.first;
    }
    return total;
}

std::array<std::uint64_t, kRecordKinds> recordCounts(const Side& side) {
    std::array<std::uint64_t, kRecordKinds> counts{};
    for (const SliceSummary& slice : side.slices) {
        for (std::size_t kind = 0; kind < kRecordKinds; ++kind) {
            counts[kind] += slice.count(static_cast<RecordKind>(kind));
        }
    }
    return counts;
}

std::string describeClock(const ClockMap& clock) {
    switch (clock.basis) {
    case ClockBasis::Reference:
        return "the match's clock";
    case ClockBasis::BothWays:
        // The drift is exactly 0 where the sides share too little time to estimate it.
        return fmt::format("within {:.1f} ms{}", toMillis(clock.uncertainty.value_or(Micros())),
                           clock.driftPpm == 0
                               ? ""
                               : fmt::format(", drift {:+} ppm", std::llround(clock.driftPpm)));
    case ClockBasis::OneWay:
        return "off by the least transit time: the sides are matched in one direction only";
    case ClockBasis::WallClock:
        break;
    }
    return "unknown offset: the sides share no packets";
}

std::vector<MatchMark> distinctRecordedMarks(const Match& match) {
    std::vector<MatchMark> marks;
    for (const MatchMark& mark : recordedMarks(match)) {
        bool isTwin = false;
        for (auto other = marks.rbegin();
             other != marks.rend() && mark.time - other->time < std::chrono::seconds(1); ++other) {
            isTwin |= other->side != mark.side && other->client == mark.client &&
                      other->source == mark.source && other->text == mark.text;
        }
        if (!isTwin) {
            marks.push_back(mark);
        }
    }
    return marks;
}

std::vector<MatchMark> distinctMarks(const Match& match) {
    std::vector<MatchMark> marks = distinctRecordedMarks(match);
    std::ranges::move(bookmarksOf(match), std::back_inserter(marks));
    std::ranges::stable_sort(marks, {}, &MatchMark::time);
    return marks;
}

TimeRange timeAround(const MatchMark& mark) {
    return {mark.time - std::chrono::seconds(5), mark.time + std::chrono::seconds(1)};
}

std::optional<Micros> unixTimeAt(const Match& match, MatchTime time) {
    for (const Side& side : match.sides()) {
        if (side.clock.basis == ClockBasis::Reference && side.startedUnix) {
            return *side.startedUnix + time.time_since_epoch();
        }
    }
    return std::nullopt;
}

Tick wholeTickAt(const Match& match, MatchTime time) {
    constexpr auto kLimit = static_cast<double>(kMaxMagnitude);
    return {static_cast<std::int64_t>(std::floor(std::clamp(match.tickAt(time), -kLimit, kLimit)))};
}

} // namespace syncscope::recorder
