#pragma once

// Probabilities that are learnt from the outcomes so far: quickly at first, then steadily.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace syncscope::netcore {

/// The probability of one binary decision.
class BitModel {
public:
    static constexpr int kBits = 13;
    static constexpr std::uint32_t kCertain = 1U << kBits;

    /// From 1 to kCertain - 1.
    [[nodiscard]] std::uint32_t ofZero() const { return state_ >> 3U; }

    void learn(bool bit) {
        static constexpr std::array<int, 8> kRates{80, 60, 46, 36, 28, 21, 14, 6}; // In 256ths.
        const int seen = state_ & 7;
        const int target = bit ? 127 : UINT16_MAX;
        const auto move = [&](int rate) { return (((target - state_) * rate) >> 11) * 8; };
        if (seen == 7) [[likely]] {
            state_ = static_cast<std::uint16_t>(state_ + move(kRates[7]));
        } else {
            state_ = static_cast<std::uint16_t>(state_ + move(kRates[seen]) + 1);
        }
    }

private:
    std::uint16_t state_ = (kCertain / 2) << 3U; ///< The chance, then a count up to 7.
};

/// The probabilities of 16 symbols. Its loops are a few vector instructions, so a symbol takes
/// about as long as one decision. At -O3, GCC would unroll them first and then fail to vectorise
/// them.
class SymbolModel {
public:
    static constexpr unsigned kSymbols = 16;
    static constexpr int kBits = 15;

    /// Where a symbol's share of 2^kBits starts, and so where the one before ends. None is empty.
    [[nodiscard]] std::uint32_t start(unsigned symbol) const {
        return static_cast<std::uint32_t>(starts_[symbol]);
    }

    /// The symbol whose share holds `point`, or else the last.
    [[nodiscard]] unsigned symbolAt(std::uint64_t point) const {
        const auto bounded = static_cast<std::int16_t>(std::min<std::uint64_t>(point, kEnd - 1));
        std::int16_t passed = 0;
#pragma GCC unroll 1
        for (std::size_t symbol = 1; symbol <= kSymbols; ++symbol) {
            passed = static_cast<std::int16_t>(passed + (starts_[symbol] <= bounded ? 1 : 0));
        }
        return static_cast<unsigned>(passed);
    }

    void learn(unsigned symbol) {
        // Row n gives symbol n all but the least share of each other one.
        static constexpr auto kTargets = [] {
            constexpr unsigned kLeastShare = 2;
            std::array<std::array<std::int16_t, kSymbols>, kSymbols> targets{};
            for (unsigned row = 0; row < kSymbols; ++row) {
                for (unsigned next = 1; next <= kSymbols; ++next) {
                    targets[row][next - 1] = static_cast<std::int16_t>(
                        next <= row ? next * kLeastShare : kEnd - (kSymbols - next) * kLeastShare);
                }
            }
            return targets;
        }();
        constexpr int kSteadyRate = 700;
        const std::int16_t rate = rate_;
        const std::array<std::int16_t, kSymbols> targets = kTargets[symbol];
#pragma GCC unroll 1
        for (std::size_t at = 0; at < kSymbols; ++at) {
            const auto gap = static_cast<std::int16_t>(targets[at] - starts_[at + 1]);
            const auto move = static_cast<std::int16_t>((gap * rate) >> 16);
            starts_[at + 1] = static_cast<std::int16_t>(starts_[at + 1] + move);
        }
        // As 1/n falls to 1/(n + 1).
        rate_ = static_cast<std::int16_t>(std::max(kSteadyRate, rate - ((rate * rate) >> 16)));
    }

private:
    static constexpr std::uint32_t kEnd = INT16_MAX;

    std::array<std::int16_t, kSymbols + 1> starts_{0,     2048,  4096,  6144,  8192,  10240,
                                                   12288, 14336, 16384, 18432, 20480, 22528,
                                                   24576, 26624, 28672, 30720, kEnd};
    std::int16_t rate_ = 12'000; ///< In 65536ths.
};

} // namespace syncscope::netcore
