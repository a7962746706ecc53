#pragma once

#include <syncscope/recorder/match.hpp>

#include <map>

namespace syncscope::recorder {

/// The whole tick at or before a fractional one. A hair short of the next counts as the next.
Tick wholeTick(double tick);

/// The server's entities at any fractional tick: a straight line from one tick's state to the next,
/// except that an entity stays put until it teleports or starts a new life. It keeps the last few
/// ticks at hand, so use one object for a run of nearby questions, on one thread.
class ServerPath {
public:
    /// The match must outlive it.
    explicit ServerPath(const Match& match) : match_(match) {}

    /// An entity's rows around a tick, valid until the next question.
    struct Between {
        EntityView from;
        EntityView to;
        double share = 0; ///< Of the way from one to the other.
    };

    /// Nothing where the server's state or the entity is absent.
    std::optional<Between> between(EntityId entity, double tick);
    std::optional<Position> position(EntityId entity, double tick);

private:
    struct World {
        Held<ServerState> state;
        std::vector<std::pair<EntityId, EntityView>> entities; ///< By id.

        [[nodiscard]] const EntityView* find(EntityId entity) const;
    };

    const World& worldAt(Tick tick);

    const Match& match_;
    std::map<Tick, World> worlds_;
};

} // namespace syncscope::recorder
