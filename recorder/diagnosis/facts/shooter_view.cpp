#include "diagnosis/facts/shooter_view.hpp"

#include <syncscope/recorder/analysis/server_path.hpp>

namespace syncscope::recorder::diagnosis {

std::optional<ShooterView> shooterViewOf(const AnalysisWindow& window, const Rewind& rewind) {
    if (!window.own || !rewind.intent) {
        return std::nullopt;
    }
    const Match match = window.match.outline();
    const SideId side = *window.own;
    const MatchTime judged = window.onServer(rewind.time);
    ShooterView shooter{
        .intent = match.last<Intent>(
            side, TimeRange{judged - kHorizon / 2, judged + 1s}, [&](const Intent& each) {
                return each.epoch == rewind.epoch && each.sequence == rewind.intent;
            })};
    if (!shooter.intent) {
        return std::nullopt;
    }
    const MatchTime made = window.onClient(shooter.intent->time);
    const MatchTime input =
        std::min(made, window.onClient(shooter.intent->inputTime.value_or(shooter.intent->time)));
    const auto before = match.last<Frame>(side, TimeRange{input - 1s, input - 1us});
    const auto after = match.first<Frame>(side, TimeRange{made, made + 1s});
    if (!before || !after ||
        !window.recorded(side, RecordKind::Frame,
                         {window.onClient(before->time), window.onClient(after->time)})) {
        return std::nullopt;
    }
    shooter.seen = match.last<Frame>(side, TimeRange{input - 1s, input});
    if (before->renderTick && after->renderTick) {
        shooter.renderTicks = {std::min(*before->renderTick, *after->renderTick),
                               std::max(*before->renderTick, *after->renderTick)};
        if (const auto view = shooter.intent->viewTick;
            view && std::abs(*before->renderTick - *view) <
                        std::abs(shooter.seen->renderTick.value_or(*view) - *view)) {
            shooter.seen = before;
        }
    }
    return shooter;
}

Held<Frame> screenOf(const AnalysisWindow& window, const ShooterView& shooter) {
    const MatchTime time = window.onClient(shooter.seen->time);
    return window.match.first<Frame>(*window.own, TimeRange{time, time}, [&](const Frame& each) {
        return each.order == shooter.seen->order;
    });
}

std::optional<Position> rewoundPosition(const Match& match, const Rewind& rewind) {
    ServerPath path(match);
    return rewind.targetValues.empty() ? path.position(rewind.target, rewind.usedTick)
                                       : worldPosition(match, path, rewind.targetKind,
                                                       rewind.targetValues, rewind.usedTick);
}

} // namespace syncscope::recorder::diagnosis
