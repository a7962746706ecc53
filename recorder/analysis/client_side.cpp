#include "analysis/ownership.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>

namespace syncscope::recorder {
namespace {

Held<Control> controlInForce(const Match& match, SideId id, ClientId client, MatchTime time) {
    return match.last<Control>(id, TimeRange{kAllTime.first, time},
                               [&](const Control& each) { return each.client == client; });
}

} // namespace

std::span<const SideId> ownSides(const Match& match, ClientId client) {
    const auto found = std::ranges::lower_bound(match.clients(), client, {}, &ClientInfo::id);
    if (found != match.clients().end() && found->id == client) {
        return found->sides;
    }
    return {};
}

bool anySupplies(const Match& match, std::span<const SideId> sides, RecordKind kind) {
    return std::ranges::any_of(sides,
                               [&](SideId id) { return match.side(id).info.supplies.has(kind); });
}

std::vector<SideId> serverSides(const Match& match) {
    std::vector<SideId> servers;
    for (const Side& side : match.sides()) {
        if (side.info.role != SideRole::Server) {
            break;
        }
        if (side.id == match.server() || !side.slices.empty()) {
            servers.push_back(side.id);
        }
    }
    std::ranges::sort(servers, {}, [&](SideId id) {
        const std::vector<TimeRange>& coverage = match.side(id).coverage;
        return coverage.empty() ? kAllTime.last : coverage.front().first;
    });
    return servers;
}

bool covers(const Side& side, MatchTime time) {
    return std::ranges::any_of(side.coverage, [&](TimeRange span) { return span.contains(time); });
}

std::vector<EntityId> controlledBy(const Match& match, ClientId client, MatchTime time) {
    for (const auto side : {match.sideOf(client, time), match.server()}) {
        if (const auto control = side ? controlInForce(match, *side, client, time) : nullptr) {
            const auto listed = control->entities.empty() ? control->owned : control->entities;
            std::vector<EntityId> entities(listed.begin(), listed.end());
            // The first is taken for the player.
            std::ranges::stable_partition(entities, [&](EntityId each) {
                return std::ranges::count(control->owned, each) > 0;
            });
            return entities;
        }
    }
    return {};
}

std::vector<EntityId> ownedBy(const Match& match, ClientId client, MatchTime time) {
    for (const auto side : {match.sideOf(client, time), match.server()}) {
        const auto control = side ? controlInForce(match, *side, client, time) : nullptr;
        if (control && !control->owned.empty()) {
            return {control->owned.begin(), control->owned.end()};
        }
    }
    return {};
}

std::string positionUnitOf(const Description& description) {
    for (const Layout& kind : description.kinds) {
        for (const Field& field : kind.fields) {
            if (field.role == Role::PositionX) {
                return field.unit;
            }
        }
    }
    return {};
}

} // namespace syncscope::recorder
