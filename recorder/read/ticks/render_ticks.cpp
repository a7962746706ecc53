// A placed client's render times. A wrong one would make a sound picture look wrong, so a way to
// get them is used only if the frames bear it out.

#include "read/ticks/tick_adapters.hpp"
#include "read/ticks/tick_members.hpp"

namespace syncscope::recorder {
namespace {

constexpr int kEnoughFrames = 200;
constexpr int kLeastFrames = 20;
constexpr std::size_t kMostFrameSlices = 120;
constexpr double kBorneOutShare = 0.9;
/// As a share of the way between two snapshots.
constexpr double kOnPathShare = 0.05;

using ViewsByTick = std::map<double, const ReceivedState*>;

/// Whether an entity that moves is drawn where a render tick puts it. Nothing if none moves.
std::optional<bool> showsRenderTick(const RowReader& rows, const Frame& frame,
                                    const ViewsByTick& views, double tick) {
    const auto later = views.upper_bound(tick);
    if (later == views.begin() || later == views.end()) {
        return std::nullopt;
    }
    const auto earlier = std::prev(later);
    const double share = (tick - earlier->first) / (later->first - earlier->first);
    std::optional<bool> shows;
    rows.forEach(frame, [&](EntityView entity) {
        const DisplayMode mode = entity.row->mode;
        if (shows == true || (mode != DisplayMode::Interpolated && mode != DisplayMode::None)) {
            return;
        }
        const auto placeIn = [&](const ReceivedState* view) {
            const auto held = rows.find(*view, entity.row->id);
            return held ? rows.position(*held) : std::nullopt;
        };
        const auto drawn = rows.position(entity);
        const auto from = placeIn(earlier->second);
        const auto to = placeIn(later->second);
        if (drawn && from && to && *from != *to) {
            const Position expected{std::lerp(from->x, to->x, share),
                                    std::lerp(from->y, to->y, share),
                                    std::lerp(from->z, to->z, share)};
            double step = 0; // A frame's reals are stored at their field's step.
            for (const Slot& slot : rows.slotsOfKind(entity.row->kind)) {
                step = slot.field.role == Role::PositionX ? slot.field.step : step;
            }
            shows = distance(*drawn, expected) <= kOnPathShare * distance(*from, *to) + step;
        }
    });
    return shows;
}

} // namespace

std::optional<double> renderTickOf(const Frame& frame, const PlacedSlices& slices,
                                   RenderTicks source, double tickRate) {
    const std::size_t index = sliceWithOrder(slices, frame.order);
    if (source == RenderTicks::Stored && frame.renderTick) {
        return throughPairs(slices, index, &PlacedSlice::heard, *frame.renderTick);
    }
    const auto newest = slices[index]->newest.at(frame.order);
    if (source == RenderTicks::BufferDepth && frame.bufferDepth && newest) {
        return asNumber(*newest) - toSeconds(*frame.bufferDepth) * tickRate;
    }
    return std::nullopt;
}

std::optional<RenderTicks> findRenderTicks(const MatchParts& match, const Side& client,
                                           const PlacedClient& placed) {
    struct Trial {
        RenderTicks source;
        int frames = 0;
        int fitting = 0;
    };
    std::array trials{Trial{RenderTicks::Stored}, Trial{RenderTicks::BufferDepth}};
    const auto mostFrames = [&] { return std::max(trials[0].frames, trials[1].frames); };
    for (std::size_t slice = 0;
         slice < std::min(client.slices.size(), kMostFrameSlices) && mostFrames() < kEnoughFrames;
         ++slice) {
        const auto received = match.block<ReceivedState>(client.id, slice);
        ViewsByTick views;
        for (const ReceivedState& view : received->records) {
            views[asNumber(placed.slices[slice]->snapshots.at(view.order).value_or(Tick()))] =
                &view;
        }
        const auto frames = match.block<Frame>(client.id, slice);
        for (const Frame& frame : frames->records) {
            for (Trial& trial : trials) {
                const auto tick = renderTickOf(frame, placed.slices, trial.source,
                                               client.info.description.tickRate);
                const auto shows =
                    tick ? showsRenderTick(*match.rows, frame, views, *tick) : std::nullopt;
                trial.frames += shows ? 1 : 0;
                trial.fitting += shows == true ? 1 : 0;
            }
        }
    }
    for (const Trial& trial : trials) {
        if (trial.frames >= kLeastFrames && trial.fitting >= kBorneOutShare * trial.frames) {
            return trial.source;
        }
    }
    return mostFrames() >= kLeastFrames ? std::optional(RenderTicks::None) : std::nullopt;
}

} // namespace syncscope::recorder
