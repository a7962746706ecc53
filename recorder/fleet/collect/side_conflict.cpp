#include "fleet/collect/side_conflict.hpp"

#include "store/tables.hpp"
#include "store/unified_description.hpp"

#include <syncscope/schema/error.hpp>

#include <algorithm>
#include <map>

namespace syncscope::recorder::collect {
namespace {

/// Readers join and cache a side's records by its uid.
void checkUids(const std::vector<FiledSide>& sides) {
    std::map<std::uint64_t, FiledSide> byUid;
    for (const FiledSide& side : sides) {
        const FiledSide& first = byUid.try_emplace(side.piece->sideUid, side).first->second;
        const SideInfo& known = first.piece->info;
        const SideInfo& added = side.piece->info;
        // A side may learn its client id late, which is only believed of the full token.
        if (known.role != added.role ||
            (known.client != added.client && (first.ofPlayer || side.ofPlayer))) {
            throw Error("two different sides have one side_uid");
        }
    }
}

bool describesAlike(const SideInfo& a, const SideInfo& b) {
    return a.tickSource == b.tickSource && a.description == b.description &&
           a.settings.contains(kImportedFromSetting) == b.settings.contains(kImportedFromSetting);
}

/// As unifySides() does when the match is opened.
void checkDescriptions(const std::vector<FiledSide>& sides) {
    const SideInfo& first = sides.front().piece->info;
    UnifiedDescription unified;
    const SideInfo* before = nullptr;
    for (const auto& [piece, ofPlayer] : sides) {
        // A player's later records could make its unnamed kind stand for any kind.
        std::vector<std::string> standsFor;
        if (ofPlayer && hasUnnamedKind(piece->info.description) &&
            first.description.kinds.size() > 1) {
            std::ranges::transform(first.description.kinds, std::back_inserter(standsFor),
                                   &Layout::name);
        }
        if (before == nullptr || !standsFor.empty() || !describesAlike(*before, piece->info)) {
            unified.add(piece->info, standsFor);
        }
        before = &piece->info;
    }
}

} // namespace

std::string conflictAmong(std::vector<FiledSide> sides) {
    std::ranges::stable_sort(sides, {}, [](const FiledSide& side) {
        return std::tuple(side.piece->info.role, side.piece->info.client, side.piece->sideUid);
    });
    try {
        for (const FiledSide& side : sides) {
            checkSameMatch(sides.front().piece->info, side.piece->info);
        }
        checkUids(sides);
        checkDescriptions(sides);
    } catch (const Error& error) {
        return error.what();
    }
    return {};
}

} // namespace syncscope::recorder::collect
