#include "jsonl/json_time.hpp"

#include <syncscope/recorder/slice.hpp>

#include <fmt/format.h>

#include <cmath>
#include <ctime>
#include <iomanip>
#include <sstream>

namespace syncscope::recorder {
namespace {

struct TimeUnit {
    std::string_view suffix;
    std::string_view name;
    double microseconds;
};

constexpr std::array kTimeUnits{TimeUnit{"s", "seconds", 1e6}, TimeUnit{"ms", "milliseconds", 1e3},
                                TimeUnit{"us", "microseconds", 1},
                                TimeUnit{"ns", "nanoseconds", 1e-3}};

/// Seconds since 1970 for RFC 3339, such as "2024-05-01T12:00:00.250+02:00". The zone may be left
/// out, and the T may be a space.
std::optional<long double> secondsOfDate(std::string text) {
    std::ranges::replace(text, 'T', ' ');
    constexpr std::size_t kSecondsAt = 17;
    std::tm parts{};
    std::istringstream start(text);
    if (text.size() < kSecondsAt + 2 || !(start >> std::get_time(&parts, "%Y-%m-%d %H:%M:"))) {
        return std::nullopt;
    }
    const std::size_t zoneAt = std::min(text.find_first_of("Z+-", kSecondsAt), text.size());
    const auto seconds = decimalIn(text.substr(kSecondsAt, zoneAt - kSecondsAt));
    std::string zone = text.substr(zoneAt);
    std::erase(zone, ':');
    const auto hhmm = zone.empty() || zone == "Z" ? 0.0
                      : zone.size() == 5          ? decimalIn(zone.substr(1))
                                                  : std::nullopt;
    if (!seconds || !hhmm) {
        return std::nullopt;
    }
    using namespace std::chrono;
    const sys_days date = year(parts.tm_year + 1900) / (parts.tm_mon + 1) / parts.tm_mday;
    const double ahead =
        (std::floor(*hhmm / 100) * 60 + std::fmod(*hhmm, 100)) * (zone.starts_with('-') ? -1 : 1);
    const long double minutes =
        (date.time_since_epoch().count() * 24.0L + parts.tm_hour) * 60 + parts.tm_min - ahead;
    return minutes * 60 + *seconds;
}

JsonTime readTime(std::string_view member, JsonValue json, std::optional<double> unit) {
    if (json.isText() && !decimalIn(json.text())) {
        const auto seconds = secondsOfDate(std::string(json.text()));
        if (!seconds) {
            json.refuse("a number, or a date and time such as 2024-05-01T12:00:00.250Z");
        }
        return {member, *seconds, 1e6};
    }
    const bool isWhole =
        json.isWhole() || (json.isText() && json.text().find_first_of(".eE") == std::string::npos);
    return {member, isWhole ? static_cast<long double>(json.integer()) : readReal(json), unit};
}

} // namespace

Time JsonTime::inUnit(double microseconds) const {
    const long double rounded = std::round(count * microseconds);
    if (!(std::abs(rounded) <= static_cast<long double>(kMaxMagnitude))) {
        throw Error(fmt::format("its {} is out of range", member));
    }
    return Time(Micros(static_cast<std::int64_t>(rounded)));
}

std::optional<JsonTime> takeTime(JsonObject& line) {
    const auto take = [&](std::string_view member, std::optional<double> unit) {
        std::optional<JsonTime> time;
        line.read(member, [&](JsonValue json) { time = readTime(member, json, unit); });
        return time;
    };
    if (line.peek("time_us")) {
        return take("time_us", 1);
    }
    std::vector<std::string> names;
    for (const JsonObject::Member& member : line.members()) {
        names.push_back(squeezed(member.name));
    }
    // A name with a unit comes before one without.
    for (const bool hasUnit : {true, false}) {
        for (const std::string_view stem : {"time", "timestamp", "t", "ts"}) {
            for (std::size_t at = 0; at < names.size(); ++at) {
                if (!names[at].starts_with(stem)) {
                    continue;
                }
                const std::string_view suffix = std::string_view(names[at]).substr(stem.size());
                const auto unit = std::ranges::find(kTimeUnits, suffix, &TimeUnit::suffix);
                // "ts" is a time stamp, and "times" no time in seconds.
                const bool isPlural =
                    suffix == "s" && line.members()[at].name.size() == names[at].size();
                if (hasUnit ? unit != kTimeUnits.end() && !isPlural : suffix.empty()) {
                    return take(line.members()[at].name,
                                hasUnit ? std::optional(unit->microseconds) : std::nullopt);
                }
            }
        }
    }
    return std::nullopt;
}

std::optional<double> inferTimeUnit(std::optional<double> step, std::optional<double> tickRate,
                                    long double count) {
    // Without a rate, games step 2 to 250 times a second. Each range is far from the next unit's.
    const double least = tickRate ? 0.2e6 / *tickRate : 3'900;
    const double most = tickRate ? 5e6 / *tickRate : 510'000;
    for (const TimeUnit& unit : kTimeUnits) {
        if (step && *step * unit.microseconds >= least && *step * unit.microseconds <= most) {
            return unit.microseconds;
        }
    }
    // A wall clock, from 2014 to 2049. Whole seconds could be an uptime in microseconds instead.
    for (const TimeUnit& unit : kTimeUnits) {
        const long double seconds = count * unit.microseconds / 1e6;
        const bool mayBeUptime = unit.suffix == "s" && count == std::floor(count) && !step;
        if (seconds > 1.4e9 && seconds < 2.5e9 && !mayBeUptime) {
            return unit.microseconds;
        }
    }
    return std::nullopt;
}

std::string_view timeUnitName(double microseconds) {
    return std::ranges::find(kTimeUnits, microseconds, &TimeUnit::microseconds)->name;
}

void TickPace::add(std::int64_t tick, long double time) {
    constexpr std::int64_t kRunTicks = 64;
    constexpr std::size_t kMaxRuns = 1000;
    if (slopes_.size() == kMaxRuns || tick < -kMaxMagnitude || tick > kMaxMagnitude) {
        return;
    }
    if (start_ && (tick < start_->tick - kRunTicks || time < last_.time)) {
        short_ = short_ ? short_ : openSlope();
        start_.reset();
    }
    if (!start_) {
        start_ = last_ = {tick, time};
    } else if (tick > last_.tick) {
        last_ = {tick, time};
        if (tick - start_->tick >= kRunTicks) {
            slopes_.push_back(openSlope().value_or(0));
            start_ = last_;
        }
    }
}

std::optional<double> TickPace::openSlope() const {
    if (!start_ || last_.tick == start_->tick) {
        return std::nullopt;
    }
    return static_cast<double>(last_.time - start_->time) /
           static_cast<double>(last_.tick - start_->tick);
}

std::optional<double> TickPace::timePerTick() const {
    std::vector<double> sorted = slopes_;
    std::ranges::sort(sorted);
    const auto slope = !sorted.empty() ? sorted[(sorted.size() - 1) / 2]
                       : short_        ? short_
                                       : openSlope();
    return slope && *slope > 0 ? slope : std::nullopt;
}

} // namespace syncscope::recorder
