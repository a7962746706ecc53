#pragma once

#include "analysis/causes/worlds.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>
#include <syncscope/recorder/analysis/findings.hpp>

#include <fmt/format.h>

#include <utility>

namespace syncscope::recorder::causes {

using namespace std::chrono_literals;

/// How far anything is looked for: longer than the silence that a connection survives.
inline constexpr Micros kHorizon = 20s;

/// One client over a few seconds. A detector judges the records of the window, and may read any
/// others around it. The server's own inquiry has kNoClient.
struct Inquiry {
    const Match& match;
    Worlds& worlds;
    ClientId client;
    std::optional<SideId> server;
    std::optional<SideId> own; ///< The client's side, if it covers the window.
    TimeRange window;

    /// A side's records about this client in a range of time or ticks; none without that side.
    template <class R, class Point>
    [[nodiscard]] Selection<R> read(std::optional<SideId> side, Range<Point> range) const {
        Selection<R> selection;
        const auto [from, to] =
            side ? match.slicesIn(*side, range) : std::pair<std::size_t, std::size_t>();
        for (std::size_t slice = from; slice < to; ++slice) {
            if (match.side(*side).slices[slice].count(kKindOf<R>) > 0) {
                selection.add(match.block<R>(*side, slice), [&](const R& record) {
                    return concerns(record) && within(*side, record, range);
                });
            }
        }
        return selection;
    }

    [[nodiscard]] TimeRange around(Micros before, Micros after = {}) const {
        return widened(window, before, after);
    }

    [[nodiscard]] MatchTime onServer(Time time) const {
        return match.side(*server).clock.toMatch(time);
    }
    [[nodiscard]] MatchTime onClient(Time time) const {
        return match.side(*own).clock.toMatch(time);
    }

    /// Whether a record of that time is one to judge: in the window, and no part of a lead-in.
    [[nodiscard]] bool judgesOnServer(Time time) const;
    [[nodiscard]] bool judgesOnClient(Time time) const { return window.contains(onClient(time)); }

    /// Whether the lack of a record is evidence.
    [[nodiscard]] bool recorded(std::optional<SideId> side, RecordKind kind, TimeRange range) const;
    [[nodiscard]] bool serverRecorded(RecordKind kind, TickRange ticks) const;

    template <class R>
    [[nodiscard]] Evidence cite(std::optional<SideId> side, const R& record,
                                std::string text) const {
        return {*side, kKindOf<R>, record.order, match.side(*side).clock.toMatch(record.time),
                std::move(text)};
    }

    /// The whole ticks in a span of time, and one at least.
    [[nodiscard]] std::int64_t ticksIn(Micros span) const;
    [[nodiscard]] Micros spanOf(double ticks) const;
    [[nodiscard]] Tick tickAt(MatchTime time) const;
    /// The client's least round trip, or a cautious guess.
    [[nodiscard]] Micros roundTrip() const;

    /// Such as "0.42 m".
    [[nodiscard]] std::string length(double distance) const;
    /// Such as "drone 7".
    [[nodiscard]] std::string entityName(EntityId entity, std::uint16_t kind) const;
    /// The most that sending can change a kind's position: two steps and its send threshold.
    [[nodiscard]] double positionSlack(std::uint16_t kind) const;

private:
    template <class R>
    [[nodiscard]] bool concerns(const R& record) const {
        // The server's events name no client, and a client's side holds only its own.
        if constexpr (requires { record.client; } && !std::is_same_v<R, Event>) {
            return record.client == client;
        }
        return true;
    }

    template <class R>
    [[nodiscard]] bool within(SideId side, const R& record, TimeRange range) const {
        return range.contains(match.side(side).clock.toMatch(record.time));
    }

    template <class R>
    [[nodiscard]] static bool within(SideId /*side*/, const R& record, TickRange range) {
        const std::optional<Tick> tick = record.tick;
        return tick && range.contains(*tick);
    }
};

/// The first or last record that `accept` takes, or null.
template <class R, class Accept>
const R* firstOf(const Selection<R>& records, Accept accept) {
    const auto found = std::find_if(records.begin(), records.end(), accept);
    return found == records.end() ? nullptr : &*found;
}

template <class R, class Accept>
const R* lastOf(const Selection<R>& records, Accept accept) {
    for (std::size_t index = records.size(); index > 0; --index) {
        if (accept(records[index - 1])) {
            return &records[index - 1];
        }
    }
    return nullptr;
}

/// Such as "31 ms" or "2.4 s".
std::string spanText(Micros span);
/// A number to about three digits.
std::string amountText(double amount);
/// A value with its unit.
std::string valueText(const Field& field, Value value);

/// How far two values of a field are apart; never NaN.
double gapOf(const Field& field, Value a, Value b);
/// What storing a real as a 32-bit float can change it by; 0 for other fields.
double floatNoise(const Field& field, Value value);

template <class T>
T medianOf(std::vector<T> samples) {
    const auto middle = samples.begin() + static_cast<std::ptrdiff_t>(samples.size() / 2);
    std::nth_element(samples.begin(), middle, samples.end());
    return samples.empty() ? T() : *middle;
}

} // namespace syncscope::recorder::causes
