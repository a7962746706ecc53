#include <syncscope/recorder/internal/rotation.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace syncscope::recorder {
namespace {

// A packed rotation is a NaN whose payload is the largest component's sign (1 bit) and place (2),
// and the other three components (16 each, never 0).
constexpr std::uint64_t kPackedMark = 0xFFF8'0000'0000'0000;
constexpr double kPackedScale = 32767 * std::numbers::sqrt2;
constexpr double kPackedZero = 32768;
constexpr double kDegreesInRadian = 180 / std::numbers::pi;

Position crossProduct(Position a, Position b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

Rotation unpacked(std::uint64_t bits) {
    const std::size_t largest = (bits >> 48) & 3;
    const double sign = ((bits >> 50) & 1) != 0 ? -1 : 1;
    std::array<double, 4> parts{};
    double rest = 1;
    for (std::size_t part = 0; part < parts.size(); ++part) {
        if (part != largest) {
            parts[part] = (static_cast<double>(bits & 0xFFFF) - kPackedZero) / kPackedScale;
            rest -= parts[part] * parts[part];
            bits >>= 16;
        }
    }
    parts[largest] = sign * std::sqrt(std::max(rest, 0.0));
    return {{parts[0], parts[1], parts[2]}, parts[3]};
}

} // namespace

Position Rotation::operator()(Position point) const {
    const Position twice = crossProduct(axis, point) * 2;
    return point + twice * w + crossProduct(axis, twice);
}

Rotation operator*(Rotation second, Rotation first) {
    return {first.axis * second.w + second.axis * first.w + crossProduct(second.axis, first.axis),
            second.w * first.w - dot(second.axis, first.axis)};
}

double degreesBetween(Rotation a, Rotation b) {
    const Rotation turn = a.inverse() * b;
    return 2 * std::atan2(distance(turn.axis, {}), std::abs(turn.w)) * kDegreesInRadian;
}

Rotation blend(Rotation from, Rotation to, double share) {
    const Rotation turn = from.inverse() * to;
    const double sine = distance(turn.axis, {});
    if (sine == 0) {
        return from;
    }
    const double half = share * std::copysign(std::atan2(sine, std::abs(turn.w)), turn.w);
    return from * Rotation{turn.axis * (std::sin(half) / sine), std::cos(half)};
}

double degreesOfComponents(double amount) {
    // The quaternion moves by twice that, and a rotation by twice as much as its quaternion.
    return 4 * amount * kDegreesInRadian;
}

std::optional<Rotation> rotationOf(std::span<const Value> values) {
    if ((values[0].bits & kPackedMark) == kPackedMark && (values[0].bits & 0xFFFF) != 0) {
        return unpacked(values[0].bits);
    }
    if (values.size() < 4) {
        return std::nullopt;
    }
    const Rotation raw{{values[0].asReal(), values[1].asReal(), values[2].asReal()},
                       values[3].asReal()};
    const double length = std::sqrt(dot(raw, raw));
    return std::isnormal(length) ? std::optional(Rotation{raw.axis * (1 / length), raw.w / length})
                                 : std::nullopt;
}

Value pack(Rotation rotation) {
    const std::array parts{rotation.axis.x, rotation.axis.y, rotation.axis.z, rotation.w};
    const auto largest = static_cast<std::size_t>(
        std::ranges::max_element(parts, {}, [](double part) { return std::abs(part); }) -
        parts.begin());
    std::uint64_t bits = (parts[largest] < 0 ? 4 : 0) + largest;
    for (std::size_t part = parts.size(); part-- > 0;) {
        if (part != largest) {
            bits = bits << 16 |
                   static_cast<std::uint64_t>(std::round(parts[part] * kPackedScale) + kPackedZero);
        }
    }
    return {kPackedMark | bits};
}

} // namespace syncscope::recorder
