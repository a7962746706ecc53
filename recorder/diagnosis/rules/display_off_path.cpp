// display-off-path: the screen departs from the client's own data.

#include "diagnosis/rules/display_off_path_offsets.hpp"

#include <syncscope/recorder/analysis/server_path.hpp>

#include <cmath>

namespace syncscope::recorder::diagnosis {
namespace {

/// An angle far from every arc between the samples that the frame can rest on.
void checkAngles(const Facts& facts, const Showing& showing, std::span<const std::size_t> angles,
                 Occurrences& found) {
    const std::uint16_t kind = showing.shown.row->kind;
    if (showing.predicted || angles.empty() ||
        showing.shown.row->mode == DisplayMode::Extrapolated) {
        return;
    }
    const std::size_t after = showing.after;
    // Without a render time, easing may lag by any of the recent samples.
    const std::span<const Sample> samples =
        after > 0 ? showing.samples.subspan(after - std::min<std::size_t>(after, 3))
                  : lately(showing, 500ms);
    if (samples.size() < 2 || jumpsIn(samples, showing)) {
        return;
    }
    for (const std::size_t slot : angles) {
        const Field& field = facts.fieldOf({kind, slot});
        const Value shown = showing.shown.values[slot];
        // A frame may leave a field at 0, and the player's own view turns ahead of any step.
        if (shown == Value() || isMissing(shown)) {
            continue;
        }
        const double allowed = kOffArc * (field.max - field.min);
        double least = HUGE_VAL;
        const Sample* seam = nullptr;
        for (std::size_t index = 1; index < samples.size() && least > allowed; ++index) {
            const Value from = samples[index - 1].row.values[slot];
            const Value to = samples[index].row.values[slot];
            least = std::min(least, outsideOf(field, from, to, shown));
            if (after == 0) {
                // Snapshots that come in a burst are passed over, so easing takes a short cut.
                least =
                    std::min(least, outsideOf(field, samples.front().row.values[slot], to, shown));
            }
            seam = crossesSeam(field, from, to) ? &samples[index] : seam;
        }
        if (!(least > allowed)) {
            continue;
        }
        const FieldRef named{kind, slot};
        const Value from = (seam != nullptr ? *(seam - 1) : samples.front()).row.values[slot];
        const Value to = (seam != nullptr ? *seam : samples.back()).row.values[slot];
        const bool longWay = seam != nullptr && isOnLongWay(field, from, to, shown);
        // Other than that, an angle may be animated or follow the player's mouse.
        const bool interpolated = after > 0 &&
                                  showing.shown.row->mode == DisplayMode::Interpolated &&
                                  !facts.self.lists(showing.shown.row->id) &&
                                  facts.matchMemory<FollowedOnScreen>().fields.contains(named);
        if (longWay || interpolated) {
            Occurrence told =
                offPath(facts, showing, least, field.unit,
                        say("with {} = {}, where the client's snapshots go from {} to {}{}", named,
                            FieldValue{named, shown}, FieldValue{named, from},
                            FieldValue{named, to}, longWay ? ": it turns the long way round" : ""));
            told.certainty = Certainty::Clear;
            told.field = named;
            told.advice = !longWay ? ""
                          : field.role == Role::Orientation
                              ? "Negate one of the two quaternions before blending, if their dot "
                                "product is below 0."
                              : "Blend angles along the shorter arc.";
            found.push_back(std::move(told));
        }
    }
}

/// How far a moving entity is shown from where its samples put it at the render time, in lengths
/// of the way between two samples. Any curve through them stays well within one.
struct Departure {
    double distance = 0;
    double lengths = 0;
    Micros behind{};
};

std::optional<Departure> departureOf(const Facts& facts, const Showing& showing, double slack) {
    const RowReader& rows = facts.match.rows();
    const std::size_t after = showing.after;
    const DisplayMode mode = showing.shown.row->mode;
    if (after < 2 || (mode != DisplayMode::Interpolated && mode != DisplayMode::None) ||
        jumpsIn(showing.samples.subspan(after - 2, 3), showing)) {
        return std::nullopt;
    }
    const Sample& from = showing.samples[after - 1];
    const Sample& to = showing.samples[after];
    const auto start = rows.position(from.row);
    const auto end = rows.position(to.row);
    if (!start || !end || distance(*start, *end) <= 2 * slack) {
        return std::nullopt;
    }
    const auto earlier = rows.position(showing.samples[after - 2].row);
    const auto shown = rows.position(showing.shown);
    if (!earlier || !shown) {
        return std::nullopt;
    }
    const double length = std::max(distance(*start, *end), distance(*start, *earlier));
    const double share = (*showing.frame->renderTick - from.tick) / (to.tick - from.tick);
    const double off = distance(*shown, between(*start, *end, share));
    return Departure{
        off, (off - slack) / length,
        facts.spanOf((share - shareAlong(*start, *end, *shown)) * (to.tick - from.tick))};
}

/// A blip may be a hiccup of the client's, so most of a window must be off.
void checkPaths(const Facts& facts, const std::vector<Showing>& showings, Occurrences& found) {
    std::map<std::uint16_t,
             std::pair<std::size_t, std::vector<std::pair<const Showing*, Departure>>>>
        kinds;
    std::vector<double> slacks;
    for (std::size_t kind = 0; kind < facts.match.rows().kindCount(); ++kind) {
        slacks.push_back(facts.positionSlack(static_cast<std::uint16_t>(kind)));
    }
    for (const Showing& each : showings) {
        if (const auto departure = departureOf(facts, each, slacks[each.shown.row->kind])) {
            auto& [moving, off] = kinds[each.shown.row->kind];
            ++moving;
            if (departure->lengths > kBeyondAnyCurve) {
                off.emplace_back(&each, *departure);
            }
        }
    }
    for (const auto& [kind, tally] : kinds) {
        const auto& [moving, off] = tally;
        if (off.size() < 3 * kLeastSamples || 3 * off.size() < 2 * moving ||
            off.back().first->time - off.front().first->time < kSteadyError) {
            continue;
        }
        const auto& [showing, departure] = off[off.size() / 2];
        Occurrence told = offPath(
            facts, *showing, departure.distance, facts.lengthUnit(),
            say("{} from where the client's own snapshots put it at the render time, about {} {}. "
                "So it is in {} of {} looks at such entities while they move",
                Length{departure.distance}, std::chrono::abs(departure.behind),
                departure.behind > Micros() ? "behind" : "ahead", off.size(), moving));
        told.at = told.ticks.first;
        told.ticks = {facts.tickAt(off.front().first->time), facts.tickAt(off.back().first->time)};
        told.impact = 5;
        told.advice =
            "Draw between the two snapshots around the render time, with no easing on top; "
            "or record the time that the screen really shows.";
        if (showing->shown.row->mode == DisplayMode::None) {
            told.doubt =
                "The game may smooth or extrapolate on purpose. A display mode in the frame's "
                "rows would settle it.";
        }
        found.push_back(std::move(told));
    }
}

void findDisplaysOffPath(const Facts& facts, Occurrences& found) {
    PresentationErrors screen(facts);
    std::vector<Showing>& showings = screen.showings;
    std::erase_if(showings, [&](const Showing& each) { return !drawnFromSamples(facts, each); });
    if (showings.empty()) {
        return;
    }
    const auto angles =
        slotsByKind(facts, [](const Field& field) { return field.type == FieldType::Angle; });
    for (const Showing& each : showings) {
        checkAngles(facts, each, angles[each.shown.row->kind], found);
    }
    checkParentChanges(facts, showings, found);
    checkPaths(facts, showings, found);
    checkRests(facts, showings, found);
    checkStoppedBlends(facts, showings, found);
    checkOwnOffsets(facts, showings, found);
}

} // namespace

Rule displayOffPathRule() {
    return {.cause = Cause::DisplayOffPath,
            .name = "display-off-path",
            .causeClass = CauseClass::Bug,
            .fix = "Draw each entity between the two snapshots around the render time.",
            .needs = {{SideRole::Client, RecordKind::Frame},
                      {SideRole::Client, RecordKind::ReceivedState}},
            .pause = kLongPause,
            .scan = findDisplaysOffPath};
}

} // namespace syncscope::recorder::diagnosis
