#include "analysis/causes/casting.hpp"

#include <syncscope/recorder/analysis/server_path.hpp>

namespace syncscope::recorder::causes {

std::optional<Casting> castingOf(const Inquiry& inquiry, const Rewind& rewind) {
    if (!inquiry.own || !rewind.intent) {
        return std::nullopt;
    }
    const Match& match = inquiry.match;
    const SideId side = *inquiry.own;
    const MatchTime judged = inquiry.onServer(rewind.time);
    Casting casting{
        .intent = match.last<Intent>(
            side, TimeRange{judged - kHorizon / 2, judged + 1s}, [&](const Intent& each) {
                return each.epoch == rewind.epoch && each.sequence == rewind.intent;
            })};
    if (!casting.intent) {
        return std::nullopt;
    }
    const MatchTime made = inquiry.onClient(casting.intent->time);
    const MatchTime input =
        std::min(made, inquiry.onClient(casting.intent->inputTime.value_or(casting.intent->time)));
    const auto before = match.last<Frame>(side, TimeRange{input - 1s, input - 1us});
    const auto after = match.first<Frame>(side, TimeRange{made, made + 1s});
    if (!before || !after ||
        !inquiry.recorded(side, RecordKind::Frame,
                          {inquiry.onClient(before->time), inquiry.onClient(after->time)})) {
        return std::nullopt;
    }
    casting.seen = match.last<Frame>(side, TimeRange{input - 1s, input});
    if (before->renderTick && after->renderTick) {
        casting.renderTicks = {std::min(*before->renderTick, *after->renderTick),
                               std::max(*before->renderTick, *after->renderTick)};
        if (const auto view = casting.intent->viewTick;
            view && std::abs(*before->renderTick - *view) <
                        std::abs(casting.seen->renderTick.value_or(*view) - *view)) {
            casting.seen = before;
        }
    }
    return casting;
}

std::optional<Position> rewoundPosition(const Match& match, const Rewind& rewind) {
    if (!rewind.targetValues.empty()) {
        return match.rows().position(rewind.targetKind, rewind.targetValues);
    }
    return ServerPath(match).position(rewind.target, rewind.usedTick);
}

} // namespace syncscope::recorder::causes
