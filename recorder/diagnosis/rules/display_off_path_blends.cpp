// display-off-path, where interpolation has stopped. A blend lies between its two snapshots. A
// curve or easing may leave that range, but keeps moving while it is outside.

#include "diagnosis/rules/display_off_path_offsets.hpp"

#include <cmath>

namespace syncscope::recorder::diagnosis {
namespace {

/// How often each field is shown between its snapshots while they differ. A game may animate a
/// field, or draw it at an offset, and then seldom is.
struct BlendedFields {
    std::map<FieldRef, Tally> within;
};

/// A run of frames that show one value outside the snapshots.
struct StoppedBlend {
    const Showing* first = nullptr;
    bool onItsWay = false; ///< It is a value that the blend passed just before the data rested.
    double fromTick = 0;
    std::size_t snapshots = 0;
    bool reported = false;
};

/// What rounding, or a change too small to draw, can leave.
double blendSlack(const Facts& facts, FieldRef named, Value shown) {
    const Field& field = facts.fieldOf(named);
    const bool wholeUnits = shown.asReal() == std::round(shown.asReal());
    return std::max({3 * field.step, 2 * facts.model.precision.stepOf(named, Viewer::Other),
                     field.tolerance, field.threshold, wholeUnits ? 1 : kUnstatedTolerance}) +
           5 * floatDrift(field, shown);
}

/// Whether the data came to the value of the last samples by way of what is shown.
bool stoppedOnItsWay(const Field& field, std::span<const Sample> samples, std::size_t slot,
                     Value shown, double slack) {
    const Value rest = samples.back().row.values[slot];
    const Sample* moved =
        lastOf(samples, [&](const Sample& each) { return each.row.values[slot] != rest; });
    // A long frame may have passed over a snapshot.
    return moved != nullptr && moved < &samples[samples.size() - 2] &&
           outsideOf(field, (moved == samples.data() ? moved : moved - 1)->row.values[slot], rest,
                     shown) <= slack;
}

Occurrence stoppedBlend(const Facts& facts, const Showing& showing, const StoppedBlend& stop,
                        FieldRef named, Value due) {
    const Field& field = facts.fieldOf(named);
    const Value shown = showing.shown.values[named.slot];
    Occurrence told = offPath(
        facts, showing, gapOf(field, shown, due), field.unit,
        say("{} {} = {} for {}, where the client's own snapshots have {} at the render time",
            stop.onItsWay ? "at rest with" : "stuck at", named, FieldValue{named, shown, due},
            showing.time - stop.first->time, FieldValue{named, due, shown}));
    told.at = told.ticks.first;
    told.ticks.first = Tick{static_cast<std::int64_t>(*stop.first->frame->renderTick)};
    told.field = named;
    told.advice = "Write the blend in every frame, also when its two snapshots are equal.";
    if (!stop.onItsWay) {
        told.doubt = "The game may hold it still on purpose. The display mode \"held\" in such "
                     "rows would settle it.";
    } else if (showing.shown.row->mode == DisplayMode::None) {
        told.doubt = "The game may smooth it on purpose. A display mode in the frame's rows would "
                     "settle it.";
    }
    told.certainty = told.doubt.empty() ? Certainty::Clear : Certainty::Likely;
    return told;
}

} // namespace

void checkStoppedBlends(const Facts& facts, const std::vector<Showing>& showings,
                        Occurrences& found) {
    auto& within = facts.matchMemory<BlendedFields>().within;
    std::map<std::pair<EntityId, std::size_t>, StoppedBlend> stops;
    const auto reals = slotsByKind(facts, [](const Field& field) { return field.isReal(); });
    for (const Showing& each : showings) {
        const EntityRow& row = *each.shown.row;
        const std::size_t after = each.after;
        if (after == 0 ||
            (row.mode != DisplayMode::Interpolated && row.mode != DisplayMode::None) ||
            jumpsIn(each.samples.subspan(after - 1, 2), each)) {
            continue;
        }
        const Sample& from = each.samples[after - 1];
        const Sample& to = each.samples[after];
        for (const std::size_t slot : reals[row.kind]) {
            const FieldRef named{row.kind, slot};
            const Field& field = facts.fieldOf(named);
            const Value shown = each.shown.values[slot];
            // A frame may leave a field at 0.
            if (shown == Value() || isMissing(shown)) {
                continue;
            }
            const Value due = to.row.values[slot];
            const bool stands = shown == due && from.row.values[slot] == due;
            const double outside = stands ? 0 : outsideOf(field, from.row.values[slot], due, shown);
            const bool inside = outside <= 0 || outside <= blendSlack(facts, named, shown);
            if (from.row.values[slot] != due) {
                within[named].add(inside);
            }
            if (inside) {
                stops.erase({row.id, slot});
                continue;
            }
            StoppedBlend& stop = stops[{row.id, slot}];
            if (stop.first == nullptr || stop.first->shown.values[slot] != shown) {
                const auto past = each.samples.first(after + 1);
                const auto recent = past.last(std::min(past.size(), kLeastSamples));
                stop = {.first = &each,
                        .onItsWay = !jumpsIn(recent, each) &&
                                    stoppedOnItsWay(field, recent, slot, shown,
                                                    blendSlack(facts, named, shown))};
            }
            stop.onItsWay = stop.onItsWay && from.row.values[slot] == due;
            stop.snapshots += std::exchange(stop.fromTick, from.tick) != from.tick ? 1 : 0;
            const bool dead =
                facts.match.rows().number(row.kind, to.row.values, Role::Health).value_or(1) <= 0;
            if (!dead && stop.snapshots >= kStoppedSnapshots &&
                each.time - stop.first->time >= (stop.onItsWay ? kStoppedBlend : kFrozenOnScreen) &&
                within[named].all >= kLeastSamples && within[named].mostly() &&
                !std::exchange(stop.reported, true)) {
                found.push_back(stoppedBlend(facts, each, stop, named, due));
            }
        }
    }
}

} // namespace syncscope::recorder::diagnosis
