#pragma once

#include <cstdint>

namespace syncscope::netcore {

/// A seeded source (SplitMix64) that gives the same numbers with every compiler and library, which
/// the standard distributions do not. Never for keys.
class Random {
public:
    explicit constexpr Random(std::uint64_t seed) : state_(seed) {}

    constexpr std::uint64_t next() {
        state_ += 0x9E3779B97F4A7C15;
        std::uint64_t bits = state_;
        bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
        bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
        return bits ^ (bits >> 31);
    }

    /// From 0 up to, but not including, 1.
    constexpr double unit() { return static_cast<double>(next() >> 11) * 0x1p-53; }
    constexpr double between(double low, double high) { return low + (high - low) * unit(); }
    constexpr bool chance(double probability) { return unit() < probability; }

    /// From 0 up to, but not including, `count`, which must not be 0.
    constexpr std::uint64_t below(std::uint64_t count) { return next() % count; }

    /// Bell-shaped, with mean 0 and standard deviation 1, and never beyond 3.47. It is a sum of
    /// four draws, as logarithms differ between libraries.
    constexpr double bell() {
        double sum = 0;
        for (int draw = 0; draw < 4; ++draw) {
            sum += unit();
        }
        constexpr double kRootOfThree = 1.7320508075688772;
        return (sum - 2) * kRootOfThree;
    }

private:
    std::uint64_t state_;
};

} // namespace syncscope::netcore
