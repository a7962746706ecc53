#include "diagnosis/rules/display_off_path_offsets.hpp"

namespace syncscope::recorder::diagnosis {
namespace {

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

} // namespace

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

void checkRests(const Facts& facts, const std::vector<Showing>& showings, Occurrences& found) {
    const RowReader& rows = facts.match.rows();
    std::set<FieldRef>& followed = facts.matchMemory<FollowedOnScreen>().fields;
    std::map<std::pair<EntityId, std::size_t>, const Showing*> offSince;
    std::set<EntityId> reported;
    const double noticed = facts.model.usualSpeed() * toSeconds(kNoticedOffset);
    const Showing* looked = nullptr;
    for (const Showing& each : showings) {
        // A few frames a second show a rest as well as all do.
        if (looked != nullptr && each.frame != looked->frame && each.time - looked->time < 150ms) {
            continue;
        }
        looked = &each;
        const EntityRow& row = *each.shown.row;
        const std::span<const Value> newest = each.samples.back().row.values;
        std::span<const Sample> resting;
        for (std::size_t slot = 0; slot < newest.size(); ++slot) {
            const FieldRef named{row.kind, slot};
            const Field& field = facts.fieldOf(named);
            if (isMissing(each.shown.values[slot]) || isMissing(newest[slot])) {
                continue;
            }
            const double off = gapOf(field, each.shown.values[slot], newest[slot]);
            const auto slack = [&] {
                // Easing in floats stops a little short.
                return (field.isReal() && isPosition(field)
                            ? facts.positionSlack(row.kind) + noticed
                            : shownSlack(field, newest[slot])) +
                       5 * floatDrift(field, newest[slot]);
            };
            const auto rests = [&](const Sample& sample) {
                return sample.kind == row.kind && sample.row.values[slot] == newest[slot];
            };
            if (off == 0 || off <= slack()) {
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
                jumpsIn(resting, each)) {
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

void checkOwnOffsets(const Facts& facts, const std::vector<Showing>& showings, Occurrences& found) {
    std::map<EntityId, std::pair<const Showing*, double>> offSince;
    std::set<std::uint16_t>& onPath = facts.matchMemory<KindsSeenOnPath>().kinds;
    MatchTime lastShown = facts.window.first;
    for (const Showing& each : showings) {
        // Frames that ran dry are left out, and the offset may have faded and returned in those.
        if (each.time - std::exchange(lastShown, each.time) > kOtherPause) {
            offSince.clear();
        }
        const EntityRow& row = *each.shown.row;
        if (!each.predicted || !facts.self.drives(row.id) ||
            !facts.match.rows().position(each.shown) || jumpsIn(lately(each, 500ms), each) ||
            !havePositions(facts.match.rows(), lately(each, 500ms))) {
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

} // namespace syncscope::recorder::diagnosis
