#include "diagnosis/reading/analysis_window.hpp"

#include <syncscope/recorder/analysis/server_path.hpp>

#include <cmath>

namespace syncscope::recorder::diagnosis {

std::span<const SliceSummary> AnalysisWindow::summaries(std::optional<SideId> side,
                                                        TimeRange range) const {
    if (!side) {
        return {};
    }
    const auto [from, to] = match.slicesIn(*side, range);
    return std::span(match.side(*side).slices).subspan(from, to - from);
}

bool AnalysisWindow::judgesOnServer(Time time) const {
    return window.contains(onServer(time)) && covers(match.side(*server), onServer(time));
}

bool AnalysisWindow::recorded(std::optional<SideId> side, RecordKind kind, TimeRange range) const {
    return side && match.recorded(*side, kind, range, client);
}

bool AnalysisWindow::serverRecorded(RecordKind kind, TickRange ticks) const {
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

std::int64_t AnalysisWindow::ticksIn(Micros span) const {
    return std::max<std::int64_t>(1, std::llround(toSeconds(span) * match.description().tickRate));
}

Micros AnalysisWindow::spanOf(double ticks) const {
    constexpr double kYear = 3e7;
    const double seconds = ticks / match.description().tickRate;
    return std::isnan(seconds) ? Micros() : fromSeconds(std::clamp(seconds, -kYear, kYear));
}

Tick AnalysisWindow::tickAt(MatchTime time) const {
    return wholeTick(match.tickAt(time));
}

Micros AnalysisWindow::roundTrip() const {
    const auto half = own ? match.side(*own).clock.leastDelay : std::nullopt;
    return std::min(half ? 2 * *half : kGuessedRoundTrip, kHorizon);
}

double gapOf(const Field& field, Value a, Value b) {
    if (a == b || a.isAbsent() || b.isAbsent()) {
        return 0;
    }
    const double gap = std::abs(differenceOf(field, a, b));
    return std::isnan(gap) ? HUGE_VAL : gap;
}

bool crossesSeam(const Field& field, Value from, Value to) {
    if (field.role != Role::Orientation) {
        return std::abs(from.asReal() - to.asReal()) > (field.max - field.min) / 2;
    }
    const auto first = rotationOf({&from, 1});
    const auto second = rotationOf({&to, 1});
    return first && second && dot(*first, *second) < 0;
}

double distanceBetween(const AnalysisWindow& window, std::uint16_t kind, std::span<const Value> a,
                       std::span<const Value> b) {
    const RowReader& rows = window.match.rows();
    double squared = 0;
    for (const Role axis : {Role::PositionX, Role::PositionY, Role::PositionZ}) {
        const auto from = rows.number(kind, a, axis);
        const auto to = rows.number(kind, b, axis);
        squared += from && to ? (*to - *from) * (*to - *from) : 0;
    }
    return std::sqrt(squared);
}

double floatNoise(const Field& field, Value value) {
    if (field.role == Role::Orientation) {
        return kPackedDegrees;
    }
    const double size =
        field.isReal() && std::isfinite(value.asReal()) ? std::abs(value.asReal()) : 0;
    return field.isReal() ? kFloatPrecision * std::max(1.0, size) : 0;
}

} // namespace syncscope::recorder::diagnosis
