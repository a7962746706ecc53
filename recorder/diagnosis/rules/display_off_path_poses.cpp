// display-off-path, where the screen blends what cannot be blended number by number: a quaternion
// and one of the other sign, or positions that are relative to different parents.

#include "diagnosis/rules/display_off_path_offsets.hpp"

#include <syncscope/recorder/analysis/server_path.hpp>

namespace syncscope::recorder::diagnosis {

bool isOnLongWay(const Field& field, Value from, Value to, Value shown) {
    if (field.role != Role::Orientation) {
        return (shown.asReal() - from.asReal()) * (to.asReal() - shown.asReal()) > 0 &&
               gapOf(field, from, to) > 0;
    }
    const auto start = rotationOf({&from, 1});
    const auto end = rotationOf({&to, 1});
    const auto there = rotationOf({&shown, 1});
    if (!start || !end || !there || degreesBetween(*start, *end) <= kPackedDegrees) {
        return false;
    }
    // Both ways round turn about the same axis.
    const Position due = (start->inverse() * *end).axis;
    const Position taken = (start->inverse() * *there).axis;
    return std::abs(dot(due, taken)) > kSameAxis * lengthOf(due) * lengthOf(taken);
}

void checkParentChanges(const Facts& facts, const std::vector<Showing>& showings,
                        Occurrences& found) {
    const Match& match = facts.match;
    for (const Showing& each : showings) {
        const std::size_t after = facts.states.hasParents() ? each.after : 0;
        if (after == 0 || each.samples[after - 1].parent == each.samples[after].parent ||
            each.shown.row->mode == DisplayMode::Extrapolated) {
            continue;
        }
        const Sample& from = each.samples[after - 1];
        const Sample& to = each.samples[after];
        const auto start = worldPosition(match, *from.view, from.row);
        const auto end = worldPosition(match, *to.view, to.row);
        const auto shown = worldPosition(match, *each.frame, each.shown);
        if (!start || !end || !shown) {
            continue;
        }
        // The screen may ease it on or off, while the parent moves on.
        const double off = std::min(distance(*shown, *start), distance(*shown, *end));
        if (off >
            2 * distance(*start, *end) + facts.positionSlack(each.shown.row->kind) +
                facts.model.usualSpeed() * toSeconds(kLeap) +
                static_cast<double>(facts.ticksIn(kOtherPause)) *
                    facts.states.longestStep(to.parent == kNoEntity ? from.parent : to.parent,
                                             {wholeTick(from.tick), wholeTick(from.tick) + 1})) {
            Occurrence told = offPath(facts, each, off, facts.lengthUnit(),
                                      say("{} from where it got {} its parent", Length{off},
                                          to.parent == kNoEntity ? "off" : "on"));
            told.certainty = Certainty::Clear;
            told.variant = "blends-across-parents";
            told.advice = "When the parent changes, bring both positions into one frame before "
                          "blending them.";
            found.push_back(std::move(told));
        }
    }
}

} // namespace syncscope::recorder::diagnosis
