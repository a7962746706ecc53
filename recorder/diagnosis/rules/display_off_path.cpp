// display-off-path: the screen departs from the client's own data.

#include "diagnosis/facts/presentation_errors.hpp"
#include "diagnosis/rules/rule.hpp"

#include <syncscope/recorder/analysis/server_path.hpp>

#include <cmath>
#include <set>

namespace syncscope::recorder::diagnosis {
namespace {

bool jumpsIn(std::span<const Sample> samples, std::uint16_t kind) {
    return std::ranges::any_of(samples, [&](const Sample& each) {
        return each.row.row->flags != 0 || each.row.row->kind != kind;
    });
}

/// The samples that arrived in the last while before the frame, and the one before those.
std::span<const Sample> lately(const Showing& showing, Micros span) {
    const auto first =
        std::ranges::lower_bound(showing.samples, showing.time - span, {}, &Sample::time);
    return {first == showing.samples.begin() ? first : first - 1, showing.samples.end()};
}

/// The index of the first sample after the frame's render time; 0 if that lies outside the samples.
std::size_t sampleAfter(const Showing& showing) {
    if (!showing.frame->renderTick || showing.predicted) {
        return 0;
    }
    const auto after =
        std::ranges::upper_bound(showing.samples, *showing.frame->renderTick, {}, &Sample::tick);
    return after == showing.samples.end() ? 0 : after - showing.samples.begin();
}

Occurrence offPath(const Facts& facts, const Showing& showing, double size, std::string unit,
                   const Sentence& text) {
    const Tick tick = facts.tickAt(showing.time);
    const EntityName name{showing.shown.row->id, showing.shown.row->kind};
    return {.cause = Cause::DisplayOffPath,
            .ticks = {tick, tick},
            .time = showing.time,
            .entity = name.entity,
            .size = size,
            .unit = std::move(unit),
            .text = say("the screen shows {} {}.", name, text),
            .evidence = {facts.cite(facts.own, *showing.frame, say("this frame shows {}", name))}};
}

/// The fields that the screen has been seen to follow to a new value. It may animate or leave out
/// the others.
struct FollowedOnScreen {
    std::set<FieldRef> fields;
};

/// An angle far from every arc between the samples that the frame can rest on.
void checkAngles(const Facts& facts, const Showing& showing, Occurrences& found) {
    const std::uint16_t kind = showing.shown.row->kind;
    const std::size_t after = sampleAfter(showing);
    // Without a render time, easing may lag by any of the recent samples.
    const std::span<const Sample> samples =
        after > 0 ? showing.samples.subspan(after - std::min<std::size_t>(after, 3))
                  : lately(showing, 500ms);
    const std::vector<Slot>& slots = facts.slotsOf(kind);
    for (std::size_t slot = 0; slot < slots.size() && samples.size() >= 2; ++slot) {
        const Field& field = slots[slot].field;
        const Value shown = showing.shown.values[slot];
        // A frame may leave a field at 0, and the player's own view turns ahead of any step.
        if (field.type != FieldType::Angle || shown == Value() || showing.predicted ||
            showing.shown.row->mode == DisplayMode::Extrapolated ||
            showing.shown.row->mode == DisplayMode::Predicted || jumpsIn(samples, kind)) {
            continue;
        }
        const double turn = field.max - field.min;
        double least = HUGE_VAL;
        const Sample* seam = nullptr;
        for (std::size_t index = 1; index < samples.size(); ++index) {
            const Value from = samples[index - 1].row.values[slot];
            const Value to = samples[index].row.values[slot];
            least = std::min(
                least,
                (gapOf(field, from, shown) + gapOf(field, shown, to) - gapOf(field, from, to)) / 2);
            seam = std::abs(from.asReal() - to.asReal()) > turn / 2 ? &samples[index] : seam;
        }
        const FieldRef named{kind, slot};
        const Value from = (seam != nullptr ? *(seam - 1) : samples.front()).row.values[slot];
        const Value to = (seam != nullptr ? *seam : samples.back()).row.values[slot];
        const bool longWay =
            seam != nullptr &&
            (shown.asReal() - from.asReal()) * (to.asReal() - shown.asReal()) > 0 &&
            gapOf(field, from, to) > 0;
        // Other than that, an angle may be animated or follow the player's mouse.
        const bool interpolated = after > 0 &&
                                  showing.shown.row->mode == DisplayMode::Interpolated &&
                                  !facts.self.lists(showing.shown.row->id) &&
                                  facts.matchMemory<FollowedOnScreen>().fields.contains(named);
        if (least > kOffArc * turn && (longWay || interpolated)) {
            Occurrence told =
                offPath(facts, showing, least, field.unit,
                        say("with {} = {}, where the client's snapshots go from {} to {}{}", named,
                            FieldValue{named, shown}, FieldValue{named, from},
                            FieldValue{named, to}, longWay ? ": it turns the long way round" : ""));
            told.certainty = Certainty::Clear;
            told.field = named;
            told.advice = longWay ? "Blend angles along the shorter arc." : "";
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

std::optional<Departure> departureOf(const Facts& facts, const Showing& showing) {
    const RowReader& rows = facts.match.rows();
    const std::size_t after = sampleAfter(showing);
    const DisplayMode mode = showing.shown.row->mode;
    const auto shown = rows.position(showing.shown);
    if (after < 2 || !shown || (mode != DisplayMode::Interpolated && mode != DisplayMode::None) ||
        jumpsIn(showing.samples.subspan(after - 2, 3), showing.shown.row->kind)) {
        return std::nullopt;
    }
    const Sample& from = showing.samples[after - 1];
    const Sample& to = showing.samples[after];
    const Position start = *rows.position(from.row);
    const Position end = *rows.position(to.row);
    const double length = std::max(distance(start, end),
                                   distance(start, *rows.position(showing.samples[after - 2].row)));
    const double slack = facts.positionSlack(showing.shown.row->kind);
    if (distance(start, end) <= 2 * slack) {
        return std::nullopt;
    }
    const double share = (*showing.frame->renderTick - from.tick) / (to.tick - from.tick);
    const double off = distance(*shown, between(start, end, share));
    return Departure{
        off, (off - slack) / length,
        facts.spanOf((share - shareAlong(start, end, *shown)) * (to.tick - from.tick))};
}

/// A blip may be a hiccup of the client's, so most of a window must be off.
void checkPaths(const Facts& facts, const std::vector<Showing>& showings, Occurrences& found) {
    constexpr double kBeyondAnyCurve = 0.6;
    std::map<std::uint16_t,
             std::pair<std::size_t, std::vector<std::pair<const Showing*, Departure>>>>
        kinds;
    for (const Showing& each : showings) {
        if (const auto departure = departureOf(facts, each)) {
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

/// A field that has come to rest in the client's data, and on the screen is not getting there.
void checkRests(const Facts& facts, const std::vector<Showing>& showings, Occurrences& found) {
    const RowReader& rows = facts.match.rows();
    std::set<FieldRef>& followed = facts.matchMemory<FollowedOnScreen>().fields;
    std::map<std::pair<EntityId, std::size_t>, const Showing*> offSince;
    std::set<EntityId> reported;
    for (const Showing& each : showings) {
        const EntityRow& row = *each.shown.row;
        const std::span<const Value> newest = each.samples.back().row.values;
        std::span<const Sample> resting;
        for (std::size_t slot = 0; slot < newest.size(); ++slot) {
            const FieldRef named{row.kind, slot};
            const Field& field = facts.fieldOf(named);
            const double off = gapOf(field, each.shown.values[slot], newest[slot]);
            const double slack =
                !field.isReal() ? 0
                : isPosition(field)
                    ? facts.positionSlack(row.kind) +
                          facts.model.usualSpeed() * toSeconds(kNoticedOffset)
                    : 2 * field.step +
                          0.05 * std::max(std::abs(newest[slot].asReal()), field.max - field.min) +
                          kUnstatedTolerance;
            const auto rests = [&](const Sample& sample) {
                return sample.row.row->kind == row.kind && sample.row.values[slot] == newest[slot];
            };
            // Easing in floats stops a little short.
            if (off <=
                slack + 5 * floatNoise(field, newest[slot]) * (kFloatDrift / kFloatPrecision)) {
                if (newest[slot] != Value() && !rests(each.samples.front())) {
                    followed.insert(named);
                }
                offSince.erase({row.id, slot});
                continue;
            }
            resting =
                resting.empty()
                    ? lately(each, kTimeToRest / 2 + each.frame->bufferDepth.value_or(Micros()))
                    : resting;
            if (!rests(resting.front()) || !followed.contains(named) ||
                !std::ranges::all_of(resting, rests) ||
                each.time - resting.front().time < kTimeToRest / 2 ||
                each.time - resting.back().time > 500ms || (each.predicted && !isPosition(field)) ||
                jumpsIn(resting, row.kind)) {
                offSince.erase({row.id, slot});
                continue;
            }
            const Showing& first = *offSince.try_emplace({row.id, slot}, &each).first->second;
            const double before = gapOf(field, first.shown.values[slot], newest[slot]);
            // What is not a player may fly on by itself from its last state, and the dead may fall
            // as they like.
            const bool still = first.shown.values[slot] == each.shown.values[slot];
            if (each.time - first.time < 300ms || off < before ||
                (!still && !facts.model.isPlayer(row.id)) ||
                (!isPosition(field) && each.shown.values[slot] == Value()) ||
                reported.contains(row.id)) {
                continue;
            }
            const EntityView* actual = facts.states.find(row.id, facts.tickAt(each.time));
            if ((isPosition(field) && std::ranges::all_of(each.samples, rests) &&
                 !facts.model.isPlayer(row.id)) ||
                (actual != nullptr &&
                 rows.number(actual->row->kind, actual->values, Role::Health).value_or(1) <= 0)) {
                continue;
            }
            reported.insert(row.id);
            Occurrence told =
                offPath(facts, each, off, field.unit,
                        say("{} {} = {}, though the client itself has had {} for {} or more",
                            still ? "at rest with" : "going on to", named,
                            FieldValue{named, each.shown.values[slot], newest[slot]},
                            FieldValue{named, newest[slot], each.shown.values[slot]},
                            each.time - resting.front().time));
            told.certainty = Certainty::Clear;
            told.field = named;
            told.advice =
                "Let smoothing or extrapolation end on the newest state, also when no further "
                "update comes.";
            found.push_back(std::move(told));
        }
    }
}

/// How far the player's own entity is shown from the way that its latest predictions took.
double offOwnPath(const Facts& facts, const Showing& showing) {
    const RowReader& rows = facts.match.rows();
    const Position shown = *rows.position(showing.shown);
    const std::span<const Sample> samples = lately(showing, 500ms);
    double least = HUGE_VAL;
    for (std::size_t index = 1; index < samples.size(); ++index) {
        const Position from = *rows.position(samples[index - 1].row);
        const Position to = *rows.position(samples[index].row);
        // A frame may go on from the newest step, by up to two more.
        const double share =
            std::clamp(shareAlong(from, to, shown), 0.0, index + 1 == samples.size() ? 3.0 : 1.0);
        least = std::min(least, distance(shown, between(from, to, share)));
    }
    return least;
}

/// A game may draw a kind of entity beside its origin, and then never shows it on its path.
struct KindsSeenOnPath {
    std::set<std::uint16_t> kinds;
};

/// An offset that hides a correction, and has not faded though no other came for long.
void checkOwnOffsets(const Facts& facts, const std::vector<Showing>& showings, Occurrences& found) {
    std::map<EntityId, std::pair<const Showing*, double>> offSince;
    std::set<std::uint16_t>& onPath = facts.matchMemory<KindsSeenOnPath>().kinds;
    for (const Showing& each : showings) {
        const EntityRow& row = *each.shown.row;
        if (!each.predicted || !facts.self.drives(row.id) ||
            !facts.match.rows().position(each.shown) || jumpsIn(lately(each, 500ms), row.kind)) {
            continue;
        }
        const double off = offOwnPath(facts, each);
        const auto since = offSince.find(row.id);
        if (!std::isfinite(off) ||
            off <= facts.positionSlack(row.kind) +
                       facts.model.usualSpeed(row.kind) * toSeconds(kNoticedOffset)) {
            offSince.erase(row.id);
            onPath.insert(row.kind);
        } else if (since == offSince.end()) {
            offSince[row.id] = {&each, off};
        } else if (each.time - since->second.first->time >= kTimeToRest * 2 / 3) {
            // The corrections of that time would have to account for it.
            const TimeRange span{each.time - kTimeToRest * 2 / 3, each.time};
            double corrected = 0;
            for (const Comparison& one : facts.once<PredictionLog>().comparisons) {
                corrected += one.entity == row.id && span.contains(facts.onClient(one.time))
                                 ? std::max(one.magnitude, one.visibleJump)
                                 : 0;
            }
            if (onPath.contains(row.kind) && 4 * corrected < off &&
                2 * off > since->second.second) {
                Occurrence told =
                    offPath(facts, each, off, facts.lengthUnit(),
                            say("{} beside its own prediction, for {} and with no correction "
                                "to hide",
                                Length{off}, each.time - since->second.first->time));
                told.certainty = 20 * corrected < off && off > 0.9 * since->second.second
                                     ? Certainty::Firm
                                     : Certainty::Clear;
                told.advice = "Let the offset that hides a correction fade to nothing.";
                found.push_back(std::move(told));
                since->second = {&each, off};
            }
        }
    }
}

void findDisplaysOffPath(const Facts& facts, Occurrences& found) {
    const std::vector<Showing>& showings = facts.once<PresentationErrors>().showings;
    for (const Showing& each : showings) {
        checkAngles(facts, each, found);
    }
    checkPaths(facts, showings, found);
    checkRests(facts, showings, found);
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
