// Finds fields of an input's claimed row that the client does not work out, but only repeats.

#include "analysis/server_state_index.hpp"
#include "verify/checks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <map>

namespace syncscope::recorder {
namespace {

/// How one client's claims of one slot compare with the server's state.
struct ClaimHistory {
    std::optional<Value> claimed; ///< While it has been the same in all claims.
    std::optional<Value> actual;
    bool constant = true;
    std::size_t serverChanges = 0;
    std::size_t differences = 0;
    std::size_t outdated = 0; ///< Differences in which it claimed what the server had before.

    /// A forged value is one that the server never had, and it begins at some point.
    [[nodiscard]] bool isStale(std::size_t claims) const {
        constexpr std::size_t kLeastSightings = 5;
        const bool neverFilled =
            constant && (serverChanges > 0 || (differences == claims && claimed == Value()));
        return differences >= kLeastSightings && (neverFilled || 5 * outdated >= 4 * differences);
    }
};

bool hadLately(ServerStateIndex& states, const Intent& intent, std::size_t slot, TickRange ticks) {
    for (Tick tick = ticks.last; tick >= ticks.first; tick = tick - 1) {
        const EntityView* then = states.find(intent.claimedEntity, tick);
        if (then != nullptr && then->row->kind == intent.claimedKind &&
            then->values[slot] == intent.claimed[slot]) {
            return true;
        }
    }
    return false;
}

} // namespace

void checkClaims(const Match& match, const Side& server, ProblemList& problems) {
    const auto reach = static_cast<std::int64_t>(std::ceil(match.description().tickRate));
    std::map<std::pair<EntityId, std::uint16_t>, std::pair<std::size_t, std::vector<ClaimHistory>>>
        byEntity;
    for (const std::size_t slice : sampledSlices(server, RecordKind::Intent)) {
        ServerStateIndex states(match);
        const auto intents = match.block<Intent>(server.id, slice);
        for (const Intent& intent : intents->records) {
            const Tick now{
                static_cast<std::int64_t>(match.tickAt(server.clock.toMatch(intent.time)))};
            const EntityView* actual =
                intent.claimed.empty() ? nullptr : states.find(intent.claimedEntity, now);
            if (actual == nullptr || actual->row->kind != intent.claimedKind) {
                continue;
            }
            auto& [claims, histories] = byEntity[{intent.claimedEntity, intent.claimedKind}];
            ++claims;
            histories.resize(intent.claimed.size());
            for (std::size_t slot = 0; slot < histories.size(); ++slot) {
                const Field& field = match.rows().slotsOfKind(intent.claimedKind)[slot].field;
                const Value claimed = intent.claimed[slot];
                ClaimHistory& history = histories[slot];
                history.constant = history.constant && history.claimed.value_or(claimed) == claimed;
                history.serverChanges +=
                    history.actual.value_or(actual->values[slot]) != actual->values[slot] ? 1 : 0;
                history.claimed = claimed;
                history.actual = actual->values[slot];
                if (!field.predicted && field.role != Role::Orientation &&
                    std::abs(field.difference(claimed, actual->values[slot])) > field.step) {
                    ++history.differences;
                    history.outdated += hadLately(states, intent, slot, {now - reach, now}) ? 1 : 0;
                }
            }
        }
    }
    std::vector<std::string> stale;
    for (const auto& [key, seen] : byEntity) {
        for (std::size_t slot = 0; slot < seen.second.size(); ++slot) {
            const std::string name = match.description().kinds[key.second].name + "." +
                                     match.rows().slotsOfKind(key.second)[slot].name;
            if (seen.second[slot].isStale(seen.first) && std::ranges::count(stale, name) == 0) {
                stale.push_back(name);
            }
        }
    }
    if (!stale.empty()) {
        problems.add(
            Severity::Warning, "stale-claim", server,
            fmt::format("its inputs' claimed rows hold old or unset values of {}, which can pass "
                        "for forged ones; leave absent whatever the client does not send",
                        fmt::join(stale, ", ")));
    }
}

} // namespace syncscope::recorder
