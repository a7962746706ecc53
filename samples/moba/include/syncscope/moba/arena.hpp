#pragma once

// The map: a square with a base in two corners, three lanes between them, and rocks.

#include <syncscope/moba/state.hpp>
#include <syncscope/schema/description.hpp>

#include <span>

namespace syncscope::moba {

inline constexpr double kArenaMetres = 120;
inline constexpr double kFountainMetres = 9; ///< Heroes heal fast this near to their base.

struct Rock {
    Vec2 centre;
    double radius = 0;
};

std::span<const Rock> rocks();
MapOutline arenaOutline();

constexpr Vec2 baseOf(Team team) {
    return team == Team::Blue ? Vec2{10, 10} : Vec2{110, 110};
}

/// The way from one team's base to the other's. *Progress* is metres along it.
class Lane {
public:
    static constexpr int kCount = 3;

    /// Lane 0 is the middle one.
    Lane(int number, Team team);

    [[nodiscard]] double metres() const { return 2 * legMetres_; }
    [[nodiscard]] Vec2 pointAt(double progress, double metresLeft = 0) const;
    /// The progress of the lane's nearest point.
    [[nodiscard]] double progressOf(Vec2 point) const;

private:
    Vec2 start_;
    Vec2 bend_;
    Vec2 end_;
    double legMetres_;
};

/// The nearest place at which a body fits: inside the arena, and clear of rocks.
Vec2 freePoint(Vec2 point, double radius);

/// Where a line from `from` to `to` first meets a rock, or else `to`.
Vec2 lineEnd(Vec2 from, Vec2 to);

/// Moves and turns a body by up to `stride` metres towards a goal, round any rock in the way.
void walk(Body& body, Vec2 goal, double stride);

} // namespace syncscope::moba
