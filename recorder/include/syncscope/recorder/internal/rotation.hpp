#pragma once

#include <syncscope/schema/rows.hpp>

namespace syncscope::recorder {

constexpr Position operator+(Position a, Position b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
}

constexpr Position operator-(Position a, Position b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
}

constexpr Position operator*(Position way, double factor) {
    return {way.x * factor, way.y * factor, way.z * factor};
}

constexpr double dot(Position a, Position b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

/// A unit quaternion. It and its negative are the same rotation.
struct Rotation {
    Position axis; ///< Its x, y and z.
    double w = 1;

    [[nodiscard]] Rotation inverse() const { return {axis * -1, w}; }
    [[nodiscard]] Position operator()(Position point) const;
};

/// `first`, and then `second`.
Rotation operator*(Rotation second, Rotation first);

/// Below 0 if a blend of the two as they stand would go the long way round.
constexpr double dot(Rotation a, Rotation b) {
    return dot(a.axis, b.axis) + a.w * b.w;
}

/// From 0 to 180.
double degreesBetween(Rotation a, Rotation b);

/// The rotation at a share of the short way from one to the other.
Rotation blend(Rotation from, Rotation to, double share);

/// The most, in degrees, that a rotation changes if each of its components does by this much.
double degreesOfComponents(double amount);

/// What an orientation's four slots hold, or the one slot that pack() gave. Nothing if that is
/// absent, all zeros or not a number.
std::optional<Rotation> rotationOf(std::span<const Value> values);

/// The rotation and its sign in one slot, to within kPackedDegrees. As a real, it is NaN.
Value pack(Rotation rotation);
inline constexpr double kPackedDegrees = 0.01;

} // namespace syncscope::recorder
