#include "analysis/causes/inquiry.hpp"

#include <syncscope/recorder/analysis/server_path.hpp>

#include <cmath>

namespace syncscope::recorder::causes {

bool Inquiry::judgesOnServer(Time time) const {
    return window.contains(onServer(time)) && covers(match.side(*server), onServer(time));
}

bool Inquiry::recorded(std::optional<SideId> side, RecordKind kind, TimeRange range) const {
    return side && match.recorded(*side, kind, range, client);
}

bool Inquiry::serverRecorded(RecordKind kind, TickRange ticks) const {
    if (!server || match.side(*server).coverage.empty()) {
        return false;
    }
    // A tick's records reach up to the next tick's start, or else to the side's end.
    const MatchTime end =
        std::max(match.side(*server).coverage.back().last, match.timeOfTick(ticks.last));
    return recorded(
        server, kind,
        {match.timeOfTick(ticks.first), std::min(match.timeOfTick(ticks.last + 1) - 1us, end)});
}

std::int64_t Inquiry::ticksIn(Micros span) const {
    return std::max<std::int64_t>(1, std::llround(toSeconds(span) * match.description().tickRate));
}

Micros Inquiry::spanOf(double ticks) const {
    constexpr double kYear = 3e7;
    const double seconds = ticks / match.description().tickRate;
    return std::isnan(seconds) ? Micros() : fromSeconds(std::clamp(seconds, -kYear, kYear));
}

Tick Inquiry::tickAt(MatchTime time) const {
    return wholeTick(match.tickAt(time));
}

Micros Inquiry::roundTrip() const {
    const auto half = own ? match.side(*own).clock.uncertainty : std::nullopt;
    return 2 * half.value_or(150ms);
}

std::string Inquiry::length(double distance) const {
    const std::string unit = positionUnitOf(match.description());
    return amountText(distance) + (unit.empty() ? "" : " " + unit);
}

std::string Inquiry::entityName(EntityId entity, std::uint16_t kind) const {
    const std::vector<Layout>& kinds = match.description().kinds;
    return fmt::format("{} {}", kind < kinds.size() ? kinds[kind].name : "entity", entity.value);
}

double Inquiry::positionSlack(std::uint16_t kind) const {
    constexpr double kUnquantisedSlack = 1e-3;
    double slack = kUnquantisedSlack;
    if (kind < match.description().kinds.size()) {
        for (const Field& field : match.description().kinds[kind].fields) {
            if (field.role >= Role::PositionX && field.role <= Role::PositionZ) {
                slack = std::max(slack, 2 * field.step + field.threshold);
            }
        }
    }
    return slack;
}

std::string spanText(Micros span) {
    if (std::chrono::abs(span) >= 2s) {
        return fmt::format("{:.1f} s", toSeconds(span));
    }
    return fmt::format("{:.{}f} ms", toMillis(span), std::chrono::abs(span) < 1ms ? 1 : 0);
}

std::string amountText(double amount) {
    const double size = std::abs(amount);
    if (size > 0 && size < 0.1) {
        return fmt::format("{:.2g}", amount);
    }
    return fmt::format("{:.{}f}", amount, size < 10 ? 2 : size < 100 ? 1 : 0);
}

std::string valueText(const Field& field, Value value) {
    return field.text(value) + (field.unit.empty() ? "" : " " + field.unit);
}

double gapOf(const Field& field, Value a, Value b) {
    const double gap = a == b ? 0 : std::abs(field.difference(a, b));
    return std::isnan(gap) ? HUGE_VAL : gap;
}

double floatNoise(const Field& field, Value value) {
    const double size =
        field.isReal() && std::isfinite(value.asReal()) ? std::abs(value.asReal()) : 0;
    return field.isReal() ? 1e-6 * std::max(1.0, size) : 0;
}

} // namespace syncscope::recorder::causes
