#pragma once

#include <syncscope/moba/state.hpp>
#include <syncscope/netcore/scene.hpp>

namespace syncscope::moba {

struct Unit {
    enum class Type : std::uint8_t { Minion, Tower, Hero };

    EntityId id;
    Type type = Type::Minion;
    Body body;
};

/// What one client shows, in the game's own terms. A bot knows nothing else.
struct View {
    void read(const netcore::Scene& scene);

    [[nodiscard]] const Unit* find(EntityId id) const;

    Tick tick;                ///< The one that the player's next order is for.
    std::optional<Hero> self; ///< Nothing until the first snapshot.
    std::vector<Unit> units;  ///< Those that live, the player's hero among them, in order of id.
};

} // namespace syncscope::moba
