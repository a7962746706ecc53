#include "verify/checks.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>

namespace syncscope::recorder {
namespace {

struct ValuesSeen {
    HitCount outside;
    double least = INFINITY;
    double greatest = -INFINITY;
};

/// An absent value is compared with nothing, so a game without positions would seem flawless.
void checkPositions(const Match& match, const Side& server, ProblemList& problems) {
    std::map<std::pair<std::uint16_t, std::size_t>, HitCount> absent;
    forEachSampled<ServerState>(match, server, [&](const ServerState& state) {
        match.rows().forEach(state, [&](EntityView entity) {
            const std::vector<Slot>& all = match.rows().slotsOfKind(entity.row->kind);
            for (std::size_t slot = 0; slot < all.size(); ++slot) {
                const Role role = all[slot].field.role;
                if (role == Role::PositionX || role == Role::PositionY) {
                    absent[{entity.row->kind, slot}].add(entity.values[slot].isAbsent());
                }
            }
        });
    });
    for (const auto& [key, count] : absent) {
        if (count.atLeast(1)) {
            problems.add(Severity::Warning, "missing-position", server,
                         fmt::format("{}.{} is described as part of the position, but has no "
                                     "value; do the rows give it another name?",
                                     match.description().kinds[key.first].name,
                                     match.rows().slotsOfKind(key.first)[key.second].name));
        }
    }
}

} // namespace

void checkValueRanges(const Match& match, const Side& server, ProblemList& problems) {
    checkPositions(match, server, problems);
    std::map<std::pair<std::uint16_t, std::size_t>, ValuesSeen> bySlot;
    forEachSampled<ServerState>(match, server, [&](const ServerState& state) {
        match.rows().forEach(state, [&](EntityView entity) {
            const std::vector<Slot>& all = match.rows().slotsOfKind(entity.row->kind);
            for (std::size_t slot = 0; slot < all.size(); ++slot) {
                const Field& field = all[slot].field;
                if (field.min == field.max || field.type == FieldType::Entity) {
                    continue;
                }
                // An angle may stand a turn or two outside its range, and mean the same.
                const double slack =
                    field.type == FieldType::Angle ? 2 * (field.max - field.min) : field.step;
                const double number = field.number(entity.values[slot]);
                ValuesSeen& seen = bySlot[{entity.row->kind, slot}];
                seen.outside.add(number < field.min - slack || number > field.max + slack);
                seen.least = std::min(seen.least, number);
                seen.greatest = std::max(seen.greatest, number);
            }
        });
    });
    for (const auto& [key, seen] : bySlot) {
        const Slot& slot = match.rows().slotsOfKind(key.first)[key.second];
        const Field& field = slot.field;
        const bool seemsRadians = field.type == FieldType::Angle && field.max - field.min > 100 &&
                                  seen.greatest - seen.least > 3 &&
                                  std::max(-seen.least, seen.greatest) < 6.3;
        if (seen.outside.atLeast(0.25) || seemsRadians) {
            problems.add(Severity::Warning,
                         seemsRadians || field.type == FieldType::Angle ? "angle-unit"
                                                                        : "value-range",
                         server,
                         fmt::format("{}.{} runs from {:.4g} to {:.4g}, but is declared as {:g} to "
                                     "{:g}; is it in another unit?",
                                     match.description().kinds[key.first].name, slot.name,
                                     seen.least, seen.greatest, field.min, field.max));
        }
    }
}

} // namespace syncscope::recorder
