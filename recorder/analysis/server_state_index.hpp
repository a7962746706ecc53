#pragma once

#include "analysis/comparable_rows.hpp"

#include <syncscope/recorder/internal/pose.hpp>

#include <algorithm>
#include <unordered_map>

namespace syncscope::recorder {

inline constexpr std::uint8_t kJumpFlags = EntityRow::kSpawned | EntityRow::kTeleported;

/// A teleport, or a new life under an id that was in use a moment before.
struct Jump {
    EntityId entity;
    std::uint16_t kind = 0;
    Tick tick;
    Position from;
    Position to;
    bool newLife = false;
};

/// The server's entities by tick and id, indexed once for all clients and rules. What it hands
/// out stays valid until trim(). Its rows are comparable ones, and its positions are in the world.
class ServerStateIndex {
public:
    /// States after `until` are left out, as their ticks may repeat earlier ones.
    explicit ServerStateIndex(const Match& match, MatchTime until = kAllTime.last)
        : match_(match), until_(until), rows_(match.rows()),
          hasParents_(recorder::hasParents(match.description())) {}

    [[nodiscard]] const ComparableRows& rows() const { return rows_; }
    [[nodiscard]] bool hasParents() const { return hasParents_; }

    struct World {
        Held<ServerState> state;                ///< Null where the server's state is not recorded.
        std::vector<EntityView> sorted;         ///< By id.
        std::vector<EntityId> ids;              ///< Of those, side by side for a quick search.
        std::optional<std::vector<Jump>> jumps; ///< Once they have been asked for.

        /// Where an id ends one life and starts another, the later row.
        [[nodiscard]] const EntityView* find(EntityId entity) const;
    };

    const World& at(Tick tick);
    const EntityView* find(EntityId entity, Tick tick) { return at(tick).find(entity); }
    std::optional<Position> position(EntityId entity, Tick tick);
    /// On the straight line between two ticks. An entity stays put until it jumps.
    std::optional<Position> position(EntityId entity, double tick);

    /// Any row's pose, by the parents of a tick.
    std::optional<Pose> pose(std::uint16_t kind, std::span<const Value> values, Tick tick);

    /// How far the entity itself went between two ticks, without what its parent carried it.
    /// Nothing if it got on or off one.
    std::optional<double> ownMove(EntityId entity, TickRange ticks);
    /// Whether it has another parent than in the tick before.
    bool changesParent(EntityId entity, Tick tick);
    /// Whether it, or a parent, is marked as teleported or new in a tick.
    bool jumps(EntityId entity, Tick tick);

    /// Getting on or off a parent is none.
    const std::vector<Jump>& jumpsAt(Tick tick);

    /// How far a point lies from the entity's path between two fractional ticks. A jump is no part
    /// of the path, though its ends are. Nothing if the entity has no position there.
    std::optional<double> distanceToPath(EntityId entity, double first, double last,
                                         Position point);

    /// The farthest that the entity went in one of these ticks, jumps aside.
    double longestStep(EntityId entity, TickRange ticks);

    /// Forgets the ticks before this one, or all of them if they hold too many rows.
    void trim(Tick oldest);

private:
    const Match& match_;
    MatchTime until_;
    ComparableRows rows_;
    bool hasParents_;
    std::unordered_map<Tick, World> states_;
};

Position between(Position from, Position to, double share);

/// How far along the line from `from` to `to` a point lies: 0 at one end and 1 at the other.
double shareAlong(Position from, Position to, Position point);

template <class T>
T medianOf(std::vector<T> samples) {
    const auto middle = samples.begin() + static_cast<std::ptrdiff_t>(samples.size() / 2);
    std::nth_element(samples.begin(), middle, samples.end());
    return samples.empty() ? T() : *middle;
}

} // namespace syncscope::recorder
