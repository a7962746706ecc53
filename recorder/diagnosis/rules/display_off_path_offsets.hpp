#pragma once

// display-off-path, where the screen keeps an offset from the client's data for good.

#include "diagnosis/facts/presentation_errors.hpp"
#include "diagnosis/rules/rule.hpp"

#include <set>

namespace syncscope::recorder::diagnosis {

/// The fields that the screen has been seen to follow to a new value. It may animate or leave out
/// the others.
struct FollowedOnScreen {
    std::set<FieldRef> fields;
};

/// The index of the first sample after the frame's render time; 0 if that lies outside the samples.
inline std::size_t sampleAfter(const Showing& showing) {
    if (!showing.frame->renderTick || showing.predicted) {
        return 0;
    }
    const auto after =
        std::ranges::upper_bound(showing.samples, *showing.frame->renderTick, {}, &Sample::tick);
    return after == showing.samples.end() ? 0 : after - showing.samples.begin();
}

/// How far a value lies outside the shorter way from one to another.
inline double outsideOf(const Field& field, Value from, Value to, Value value) {
    return isMissing(from) || isMissing(to) || isMissing(value)
               ? 0
               : (gapOf(field, from, value) + gapOf(field, value, to) - gapOf(field, from, to)) / 2;
}

/// Whether a value lies on the way that blending two across their seam number by number takes.
bool isOnLongWay(const Field& field, Value from, Value to, Value shown);

/// `text` follows "the screen shows drone 7".
Occurrence offPath(const Facts& facts, const Showing& showing, double size, std::string unit,
                   const Sentence& text);

/// A field that has come to rest in the client's data, and on the screen is not getting there.
void checkRests(const Facts& facts, const std::vector<Showing>& showings, Occurrences& found);
/// An interpolated field that stands still outside the two snapshots around the render time.
void checkStoppedBlends(const Facts& facts, const std::vector<Showing>& showings,
                        Occurrences& found);
/// An entity that is shown far from both places as it gets on or off a parent.
void checkParentChanges(const Facts& facts, const std::vector<Showing>& showings,
                        Occurrences& found);
/// An offset that hides a correction, and has not faded though no other came for long.
void checkOwnOffsets(const Facts& facts, const std::vector<Showing>& showings, Occurrences& found);

} // namespace syncscope::recorder::diagnosis
