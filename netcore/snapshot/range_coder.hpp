#pragma once

// A range coder. The writer and the reader have the same functions, each of which takes a
// value and returns one: the writer returns what it was given, and the reader ignores that and
// returns what it finds. So one template both writes and reads, and the two cannot drift.

#include "snapshot/odds.hpp"

#include <bit>
#include <span>

namespace syncscope::netcore {

/// No coded stream starts with this byte, which leaves it free to mark other things.
inline constexpr std::byte kReservedFirstByte{0xFF};
inline constexpr std::uint32_t kFirstRange = 0xFF00'0000;
inline constexpr std::uint32_t kLeastRange = 1U << 24U;
inline constexpr std::int64_t kEighthsPerByte = 64;

class RangeWriter {
public:
    static constexpr bool kWrites = true;

    /// Bytes past the end of `buffer` are counted and dropped.
    RangeWriter(std::span<std::byte> buffer, bool learns) : buffer_(buffer), learns_(learns) {}

    bool bit(Odds& odds, bool value) {
        fixedBit(odds.ofZero(), value);
        if (learns_) {
            odds.learn(value);
        }
        return value;
    }

    bool fixedBit(std::uint32_t ofZero, bool value) {
        const std::uint32_t bound = (range_ >> Odds::kBits) * ofZero;
        low_ += value ? bound : 0;
        range_ = value ? range_ - bound : bound;
        widen();
        return value;
    }

    unsigned symbol(SymbolOdds& odds, unsigned value) {
        const std::uint32_t unit = range_ >> SymbolOdds::kBits;
        low_ += std::uint64_t{unit} * odds.start(value);
        range_ = unit * (odds.start(value + 1) - odds.start(value));
        if (learns_) {
            odds.learn(value);
        }
        widen();
        return value;
    }

    /// The low `count` bits of `value`, at most 16, as they are.
    std::uint32_t chunk(int count, std::uint32_t value) {
        value &= (1U << count) - 1;
        range_ >>= count;
        low_ += std::uint64_t{value} * range_;
        widen();
        return value;
    }

    /// What has been written so far, in eighths of a bit, rounded down. It never falls.
    [[nodiscard]] std::int64_t eighths() const {
        // Eight times the binary logarithm of (17 + index) / 16, rounded up.
        static constexpr std::array<int, 16> kFraction{1, 2, 2, 3, 4, 4, 5, 5,
                                                       6, 6, 7, 7, 7, 8, 8, 8};
        const int zeros = std::countl_zero(range_);
        return static_cast<std::int64_t>(size_) * kEighthsPerByte + (zeros + 1) * 8 -
               kFraction[((range_ << zeros) >> 27U) & 15U];
    }

    /// The size that finish() would return.
    [[nodiscard]] std::size_t size() const { return size_ + 1; }

    /// One more byte always lands in the range, given that the reader pads with zeros.
    std::size_t finish() {
        low_ += kLeastRange - 1;
        shift();
        return size_;
    }

    /// Checks are for the reader: what the writer is given is right.
    static void require(bool /*condition*/) {}

private:
    void widen() {
        while (range_ < kLeastRange) {
            shift();
            range_ <<= 8U;
        }
    }

    void shift() {
        if (size_ < buffer_.size()) {
            bool carry = (low_ >> 32U) != 0;
            for (std::size_t at = size_; carry && at-- > 0;) {
                buffer_[at] = static_cast<std::byte>(std::to_integer<unsigned>(buffer_[at]) + 1);
                carry = buffer_[at] == std::byte{0};
            }
            buffer_[size_] = static_cast<std::byte>(low_ >> 24U);
        }
        ++size_;
        low_ = (low_ & (kLeastRange - 1)) << 8U;
    }

    std::span<std::byte> buffer_;
    std::size_t size_ = 0;
    std::uint64_t low_ = 0; ///< 32 bits and a carry.
    std::uint32_t range_ = kFirstRange;
    bool learns_;
};

class RangeReader {
public:
    static constexpr bool kWrites = false;

    RangeReader(std::span<const std::byte> bytes, bool learns) : bytes_(bytes), learns_(learns) {
        for (int count = 0; count < 4; ++count) {
            pull();
        }
        require(offset_ < range_);
    }

    bool bit(Odds& odds, bool /*unknown*/) {
        const bool value = fixedBit(odds.ofZero(), false);
        if (learns_) {
            odds.learn(value);
        }
        return value;
    }

    bool fixedBit(std::uint32_t ofZero, bool /*unknown*/) {
        const std::uint32_t bound = (range_ >> Odds::kBits) * ofZero;
        const bool value = offset_ >= bound;
        offset_ -= value ? bound : 0;
        range_ = value ? range_ - bound : bound;
        widen();
        return value;
    }

    unsigned symbol(SymbolOdds& odds, unsigned /*unknown*/) {
        const std::uint32_t unit = range_ >> SymbolOdds::kBits;
        const unsigned value = odds.symbolAt(offset_ / unit);
        offset_ -= unit * odds.start(value);
        range_ = unit * (odds.start(value + 1) - odds.start(value));
        require(offset_ < range_);
        if (learns_) {
            odds.learn(value);
        }
        widen();
        return value;
    }

    std::uint32_t chunk(int count, std::uint32_t /*unknown*/) {
        range_ >>= count;
        const std::uint32_t value = std::min(offset_ / range_, (1U << count) - 1);
        offset_ -= value * range_;
        require(offset_ < range_);
        widen();
        return value;
    }

    /// Marks the stream as malformed unless `condition` holds. Reading on stays safe.
    void require(bool condition) { malformed_ = malformed_ || !condition; }

    [[nodiscard]] bool failed() const { return malformed_ || pulled_ > bytes_.size() + kPadding; }

    /// Whether the stream was sound, and ends where a writer would have ended it.
    [[nodiscard]] bool finish() const {
        return !malformed_ && pulled_ == bytes_.size() + kPadding && offset_ < kLeastRange;
    }

private:
    static constexpr std::size_t kPadding = 3; ///< The reader looks this far ahead.

    void widen() {
        while (range_ < kLeastRange) {
            pull();
            range_ <<= 8U;
        }
    }

    void pull() {
        const std::byte next = pulled_ < bytes_.size() ? bytes_[pulled_] : std::byte{0};
        offset_ = offset_ << 8U | std::to_integer<std::uint32_t>(next);
        ++pulled_;
    }

    std::span<const std::byte> bytes_;
    std::size_t pulled_ = 0;
    std::uint32_t offset_ = 0; ///< Of the stream's number within the range.
    std::uint32_t range_ = kFirstRange;
    bool learns_;
    bool malformed_ = false;
};

} // namespace syncscope::netcore
