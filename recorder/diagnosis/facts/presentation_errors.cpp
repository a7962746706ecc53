#include "diagnosis/facts/presentation_errors.hpp"

namespace syncscope::recorder::diagnosis {
namespace {

struct ScreenWindows {
    std::size_t count = 0;
};

bool isDue(const Facts& facts) {
    const std::size_t window = facts.memory<ScreenWindows>().count++;
    const auto hasMark = [&](std::optional<SideId> side) {
        return facts.first<Mark>(side, facts.around({}, kFilterMargin)) != nullptr;
    };
    return window < static_cast<std::size_t>(kScreenInFull / kWindow) ||
           window % kScreenEvery == 0 || hasMark(facts.own) || hasMark(facts.server);
}

} // namespace

PresentationErrors::PresentationErrors(const Facts& facts) {
    if (!facts.own || !isDue(facts)) {
        return;
    }
    const RowReader& rows = facts.match.rows();
    const TimeRange before = facts.around(kTimeToRest + 1s);
    frames_ = facts.read<Frame>(facts.own, facts.window);
    if (frames_.empty()) {
        return;
    }
    views_ = facts.read<ReceivedState>(facts.own, before);
    predictions_ = facts.read<PredictedState>(facts.own, before);
    // A frame may rest on a view that was not recorded.
    if (!facts.recorded(facts.own, RecordKind::ReceivedState,
                        {views_.empty() ? before.first : facts.onClient(views_[0].time),
                         facts.onClient(frames_[frames_.size() - 1].time)})) {
        return;
    }
    const auto isPredicted = [&](EntityId entity) {
        return facts.self.predicts && facts.self.lists(entity);
    };
    for (const ReceivedState& view : views_) {
        rows.forEach(view, [&](EntityView held) {
            std::vector<Sample>& samples = samples_[held.row->id];
            const auto tick = static_cast<double>((view.tick - held.row->age).value);
            if (!isPredicted(held.row->id) && (samples.empty() || tick > samples.back().tick)) {
                samples.push_back({tick, view.order, facts.onClient(view.time), held});
            }
        });
    }
    for (const PredictedState& each : predictions_) {
        rows.forEach(each, [&](EntityView own) {
            samples_[own.row->id].push_back(
                {static_cast<double>(each.tick.value), each.order, facts.onClient(each.time), own});
        });
    }

    constexpr Micros kBetweenFrames = 45ms;
    std::optional<Time> last;
    for (const Frame& frame : frames_) {
        if ((last && frame.time - *last < kBetweenFrames) ||
            frame.bufferDepth.value_or(Micros()) < Micros()) {
            continue;
        }
        last = frame.time;
        const MatchTime time = facts.onClient(frame.time);
        rows.forEach(frame, [&](EntityView shown) {
            const auto found = samples_.find(shown.row->id);
            if (found == samples_.end()) {
                return;
            }
            const std::span known(
                found->second.begin(),
                std::ranges::lower_bound(found->second, frame.order, {}, &Sample::order));
            if (known.size() >= 2 && known.front().row.row->kind == shown.row->kind &&
                known.back().row.row->kind == shown.row->kind) {
                showings.push_back({&frame, time, shown, known, isPredicted(shown.row->id)});
            }
        });
    }
}

} // namespace syncscope::recorder::diagnosis
