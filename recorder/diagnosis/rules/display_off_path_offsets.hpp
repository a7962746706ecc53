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

/// For each kind, the slots whose fields `accept` takes.
template <class Accept>
std::vector<std::vector<std::size_t>> slotsByKind(const Facts& facts, Accept accept) {
    std::vector<std::vector<std::size_t>> kinds(facts.match.rows().kindCount());
    for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
        const std::vector<Slot>& slots = facts.slotsOf(static_cast<std::uint16_t>(kind));
        for (std::size_t slot = 0; slot < slots.size(); ++slot) {
            if (accept(slots[slot].field)) {
                kinds[kind].push_back(slot);
            }
        }
    }
    return kinds;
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
