#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

namespace syncscope::moba {

/// A point or a direction in the arena, in metres. Y points up the map.
struct Vec2 {
    double x = 0;
    double y = 0;

    friend constexpr bool operator==(Vec2, Vec2) = default;
    friend constexpr Vec2 operator+(Vec2 a, Vec2 b) { return {a.x + b.x, a.y + b.y}; }
    friend constexpr Vec2 operator-(Vec2 a, Vec2 b) { return {a.x - b.x, a.y - b.y}; }
    friend constexpr Vec2 operator*(Vec2 a, double k) { return {a.x * k, a.y * k}; }
};

constexpr double dot(Vec2 a, Vec2 b) {
    return a.x * b.x + a.y * b.y;
}

/// A quarter turn to the left.
constexpr Vec2 leftOf(Vec2 v) {
    return {-v.y, v.x};
}

inline double length(Vec2 v) {
    return std::sqrt(dot(v, v));
}

constexpr bool within(Vec2 a, Vec2 b, double range) {
    return dot(a - b, a - b) <= range * range;
}

/// Of length 1; east for a vector of no length.
inline Vec2 direction(Vec2 v) {
    const double size = length(v);
    return size > 0 ? v * (1 / size) : Vec2{1, 0};
}

/// From 0 to 360, anticlockwise from east.
inline double degreesOf(Vec2 v) {
    const double degrees = std::atan2(v.y, v.x) * 180 / std::numbers::pi;
    return degrees < 0 ? degrees + 360 : degrees;
}

constexpr Vec2 nearestOnSegment(Vec2 point, Vec2 from, Vec2 to) {
    const Vec2 span = to - from;
    const double share = dot(span, span) > 0 ? dot(point - from, span) / dot(span, span) : 0;
    return from + span * std::clamp(share, 0.0, 1.0);
}

} // namespace syncscope::moba
