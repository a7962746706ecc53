#include "analysis/server_state_index.hpp"

#include <syncscope/recorder/analysis/server_path.hpp>

#include <algorithm>
#include <cmath>

namespace syncscope::recorder {
namespace {

constexpr std::size_t kMostRowsAtHand = 1'000'000;
/// A claimed time can be anything, so a path is followed for this many ticks at most.
constexpr std::int64_t kLongestPath = 2000;

EntityId idOfView(const EntityView& entity) {
    return entity.row->id;
}

} // namespace

Position between(Position from, Position to, double share) {
    return {std::lerp(from.x, to.x, share), std::lerp(from.y, to.y, share),
            std::lerp(from.z, to.z, share)};
}

double shareAlong(Position from, Position to, Position point) {
    const Position way{to.x - from.x, to.y - from.y, to.z - from.z};
    const double squared = way.x * way.x + way.y * way.y + way.z * way.z;
    const double along =
        (point.x - from.x) * way.x + (point.y - from.y) * way.y + (point.z - from.z) * way.z;
    return squared > 0 ? along / squared : 0;
}

const EntityView* ServerStateIndex::World::find(EntityId entity) const {
    const auto after =
        static_cast<std::size_t>(std::ranges::upper_bound(ids, entity) - ids.begin());
    return after > 0 && ids[after - 1] == entity ? &sorted[after - 1] : nullptr;
}

const ServerStateIndex::World& ServerStateIndex::at(Tick tick) {
    const auto [place, fresh] = states_.try_emplace(tick);
    World& world = place->second;
    if (fresh && match_.server()) {
        world.state = rows_.batch(match_.last<ServerState>(
            *match_.server(), TickRange{tick, tick}, [&](const ServerState& state) {
                return match_.side(*match_.server()).clock.toMatch(state.time) <= until_;
            }));
        if (world.state) {
            world.sorted.reserve(world.state->rows.size());
            match_.rows().forEach(*world.state,
                                  [&](EntityView entity) { world.sorted.push_back(entity); });
            if (!std::ranges::is_sorted(world.sorted, {}, idOfView)) {
                std::ranges::stable_sort(world.sorted, {}, idOfView);
            }
            world.ids.resize(world.sorted.size());
            std::ranges::transform(world.sorted, world.ids.begin(), idOfView);
        }
    }
    return world;
}

std::optional<Position> ServerStateIndex::position(EntityId entity, Tick tick) {
    const EntityView* found = find(entity, tick);
    if (found == nullptr || !hasParents_ || parentOf(match_, *found) == kNoEntity) {
        return found == nullptr ? std::nullopt : match_.rows().position(*found);
    }
    const auto world = pose(found->row->kind, found->values, tick);
    return world ? std::optional(world->position) : std::nullopt;
}

std::optional<Pose> ServerStateIndex::pose(std::uint16_t kind, std::span<const Value> values,
                                           Tick tick) {
    return worldPose(placementOf(match_, kind, values),
                     [&](EntityId parent) { return placementOf(match_, find(parent, tick)); });
}

std::optional<double> ServerStateIndex::ownMove(EntityId entity, TickRange ticks) {
    const EntityView* first = find(entity, ticks.first);
    const EntityView* last = find(entity, ticks.last);
    if (first == nullptr || last == nullptr ||
        (hasParents_ && parentOf(match_, *first) != parentOf(match_, *last))) {
        return std::nullopt;
    }
    const auto from = match_.rows().position(*first);
    const auto to = match_.rows().position(*last);
    return from && to ? std::optional(distance(*from, *to)) : std::nullopt;
}

bool ServerStateIndex::changesParent(EntityId entity, Tick tick) {
    const EntityView* before = hasParents_ ? find(entity, tick - 1) : nullptr;
    const EntityView* now = before != nullptr ? find(entity, tick) : nullptr;
    return now != nullptr && parentOf(match_, *before) != parentOf(match_, *now);
}

bool ServerStateIndex::jumps(EntityId entity, Tick tick) {
    const EntityView* each = find(entity, tick);
    for (int depth = 0; each != nullptr && depth <= kMostParents; ++depth) {
        if ((each->row->flags & kJumpFlags) != 0) {
            return true;
        }
        each = hasParents_ ? find(parentOf(match_, *each), tick) : nullptr;
    }
    return false;
}

std::optional<Position> ServerStateIndex::position(EntityId entity, double tick) {
    const Tick whole = wholeTick(tick);
    const auto from = position(entity, whole);
    const auto to = position(entity, whole + 1);
    if (!from || !to || jumps(entity, whole + 1)) {
        return from;
    }
    return between(*from, *to, std::max(tick - static_cast<double>(whole.value), 0.0));
}

const std::vector<Jump>& ServerStateIndex::jumpsAt(Tick tick) {
    if (const auto& known = at(tick).jumps) {
        return *known;
    }
    const std::int64_t halfSecond =
        std::max<std::int64_t>(1, std::llround(match_.description().tickRate / 2));
    std::vector<Jump> found;
    for (const EntityView& entity : at(tick).sorted) {
        const EntityRow& row = *entity.row;
        const bool newLife = (row.flags & EntityRow::kSpawned) != 0;
        const auto to = (row.flags & kJumpFlags) != 0 && (newLife || !changesParent(row.id, tick))
                            ? position(row.id, tick)
                            : std::nullopt;
        for (std::int64_t back = 1; to && back <= (newLife ? halfSecond : 1); ++back) {
            if (const auto from = position(row.id, tick - back)) {
                found.push_back({row.id, row.kind, tick, *from, *to, newLife});
                break;
            }
        }
    }
    return states_[tick].jumps.emplace(std::move(found));
}

std::optional<double> ServerStateIndex::distanceToPath(EntityId entity, double first, double last,
                                                       Position point) {
    std::optional<double> nearest;
    const Tick end = std::min(wholeTick(last), wholeTick(first) + kLongestPath);
    for (Tick tick = wholeTick(first); tick <= end; ++tick) {
        const auto from = position(entity, tick);
        if (!from) {
            continue;
        }
        const Position to = position(entity, tick + 1).value_or(*from);
        const auto whole = static_cast<double>(tick.value);
        const double least = std::clamp(first - whole, 0.0, 1.0);
        const double share =
            std::clamp(shareAlong(*from, to, point), least, std::clamp(last - whole, least, 1.0));
        const double gap = jumps(entity, tick + 1)
                               ? std::min(distance(*from, point), distance(to, point))
                               : distance(between(*from, to, share), point);
        nearest = std::min(nearest.value_or(gap), gap);
    }
    return nearest;
}

double ServerStateIndex::longestStep(EntityId entity, TickRange ticks) {
    double longest = 0;
    for (Tick tick = std::max(ticks.first, ticks.last - kLongestPath); tick <= ticks.last; ++tick) {
        const auto from = position(entity, tick - 1);
        const auto to = position(entity, tick);
        if (from && to && !jumps(entity, tick)) {
            longest = std::max(longest, distance(*from, *to));
        }
    }
    return longest;
}

void ServerStateIndex::trim(Tick oldest) {
    std::erase_if(states_, [&](const auto& each) { return each.first < oldest; });
    std::size_t rows = 0;
    for (const auto& [tick, world] : states_) {
        rows += 1 + world.sorted.size();
    }
    if (rows > kMostRowsAtHand) {
        states_.clear();
    }
}

} // namespace syncscope::recorder
