#pragma once

// A range coder. The writer and the reader have the same functions, each of which takes a
// value and returns one: the writer returns what it was given, and the reader ignores that and
// returns what it finds. So one template both writes and reads, and the two cannot drift.

#include "snapshot/adaptive_models.hpp"

#include <bit>
#include <span>
#include <utility>

namespace syncscope::netcore {

/// No coded stream starts with this byte, which leaves it free to mark other things.
inline constexpr std::byte kReservedFirstByte{0xFF};
inline constexpr std::int64_t kEighthsPerByte = 64;

// The range has up to 56 bits, and moves on by a word once it is down to 24. Whether it must is
// hard for a processor to foresee, and by single bytes it would be asked four times as often.
inline constexpr int kWindowBits = 56;
inline constexpr int kWordBits = 32;
inline constexpr std::uint64_t kFirstRange = std::uint64_t{0xFF} << (kWindowBits - 8);
inline constexpr std::uint64_t kLeastRange = std::uint64_t{1} << (kWindowBits - kWordBits);

/// How many bytes of the window it takes to name a number within `range`, given that the reader
/// pads with zeros.
constexpr int closingBytesFor(std::uint64_t range) {
    return std::countl_zero(range) / 8;
}

class RangeWriter {
public:
    static constexpr bool kWrites = true;

    /// What does not fit into `buffer` is counted and dropped.
    RangeWriter(std::span<std::byte> buffer, bool learns) : buffer_(buffer), learns_(learns) {}

    bool bit(BitModel& probs, bool value) {
        // The caller branches on the value anyway, and each side is shorter for knowing it.
        return value ? known<true>(probs) : known<false>(probs);
    }

    bool fixedBit(std::uint32_t ofZero, bool value) {
        const std::uint64_t bound = (range_ >> BitModel::kBits) * ofZero;
        low_ += value ? bound : 0;
        range_ = value ? range_ - bound : bound;
        widen();
        return value;
    }

    unsigned symbol(SymbolModel& probs, unsigned value) {
        const std::uint64_t unit = range_ >> SymbolModel::kBits;
        low_ += unit * probs.start(value);
        range_ = unit * (probs.start(value + 1) - probs.start(value));
        if (learns_) {
            probs.learn(value);
        }
        widen();
        return value;
    }

    /// The low `count` bits of `value`, at most 16, as they are.
    std::uint32_t chunk(int count, std::uint32_t value) {
        value &= (1U << count) - 1;
        range_ >>= count;
        low_ += value * range_;
        widen();
        return value;
    }

    /// What has been written so far, in eighths of a bit, rounded down. It never falls.
    [[nodiscard]] std::int64_t eighths() const {
        // Eight times the binary logarithm of (17 + index) / 16, rounded up.
        static constexpr std::array<int, 16> kFraction{1, 2, 2, 3, 4, 4, 5, 5,
                                                       6, 6, 7, 7, 7, 8, 8, 8};
        const int zeros = std::countl_zero(range_);
        return static_cast<std::int64_t>(size_) * kEighthsPerByte + (zeros - 7) * 8 -
               kFraction[((range_ << zeros) >> 59U) & 15U];
    }

    /// The size that finish() would return.
    [[nodiscard]] std::size_t size() const { return size_ + closingBytesFor(range_); }

    std::size_t finish() {
        const int bytes = closingBytesFor(range_);
        low_ += (std::uint64_t{1} << (kWindowBits - 8 * bytes)) - 1;
        emit(bytes);
        return size_;
    }

    /// Checks are for the reader: what the writer is given is right.
    static void require(bool /*condition*/) {}

private:
    template <bool Value>
    bool known(BitModel& probs) {
        fixedBit(probs.ofZero(), Value);
        if (learns_) {
            probs.learn(Value);
        }
        return Value;
    }

    void widen() {
        if (range_ < kLeastRange) [[unlikely]] {
            emit(kWordBits / 8);
            low_ = (low_ & (kLeastRange - 1)) << kWordBits;
            range_ <<= kWordBits;
        }
    }

    /// Writes the top `count` bytes of the window.
    [[gnu::noinline]] void emit(int count) {
        const std::size_t first = std::exchange(size_, size_ + count);
        if (size_ > buffer_.size()) {
            return;
        }
        std::byte* const out = buffer_.data();
        const std::uint64_t low = low_;
        auto carry = static_cast<unsigned>(low >> kWindowBits);
        for (std::size_t at = first; at-- > 0;) {
            carry += std::to_integer<unsigned>(out[at]);
            out[at] = static_cast<std::byte>(carry);
            if ((carry >>= 8U) == 0) {
                break;
            }
        }
        for (int byte = 0; byte < count; ++byte) {
            out[first + byte] = static_cast<std::byte>(low >> (kWindowBits - 8 - 8 * byte));
        }
    }

    std::span<std::byte> buffer_;
    std::size_t size_ = 0;
    std::uint64_t low_ = 0; ///< The window's bits and a carry.
    std::uint64_t range_ = kFirstRange;
    bool learns_;
};

class RangeReader {
public:
    static constexpr bool kWrites = false;

    RangeReader(std::span<const std::byte> bytes, bool learns) : bytes_(bytes), learns_(learns) {
        pull(kWindowBits / 8);
        require(offset_ < range_);
    }

    bool bit(BitModel& probs, bool /*unknown*/) {
        const bool value = fixedBit(probs.ofZero(), false);
        if (learns_) {
            probs.learn(value);
        }
        return value;
    }

    bool fixedBit(std::uint32_t ofZero, bool /*unknown*/) {
        const std::uint64_t bound = (range_ >> BitModel::kBits) * ofZero;
        const bool value = offset_ >= bound;
        offset_ -= value ? bound : 0;
        range_ = value ? range_ - bound : bound;
        widen();
        return value;
    }

    unsigned symbol(SymbolModel& probs, unsigned /*unknown*/) {
        const std::uint64_t unit = range_ >> SymbolModel::kBits;
        const unsigned value = probs.symbolAt(offset_ / unit);
        offset_ -= unit * probs.start(value);
        range_ = unit * (probs.start(value + 1) - probs.start(value));
        require(offset_ < range_);
        if (learns_) {
            probs.learn(value);
        }
        widen();
        return value;
    }

    std::uint32_t chunk(int count, std::uint32_t /*unknown*/) {
        range_ >>= count;
        const auto value = static_cast<std::uint32_t>(
            std::min<std::uint64_t>(offset_ / range_, (1U << count) - 1));
        offset_ -= value * range_;
        require(offset_ < range_);
        widen();
        return value;
    }

    /// Marks the stream as malformed unless `condition` holds. Reading on stays safe.
    void require(bool condition) { malformed_ = malformed_ || !condition; }

    [[nodiscard]] bool failed() const {
        return malformed_ || pulled_ >= bytes_.size() + kWindowBits / 8;
    }

    /// Whether the stream was sound, and ends where a writer would have ended it.
    [[nodiscard]] bool finish() const {
        const int padding = kWindowBits / 8 - closingBytesFor(range_);
        return !malformed_ && pulled_ == bytes_.size() + padding && offset_ >> (8 * padding) == 0;
    }

private:
    void widen() {
        if (range_ < kLeastRange) [[unlikely]] {
            pull(kWordBits / 8);
            range_ <<= kWordBits;
        }
    }

    [[gnu::noinline]] void pull(int count) {
        for (; count > 0; --count, ++pulled_) {
            const std::byte next = pulled_ < bytes_.size() ? bytes_[pulled_] : std::byte{0};
            offset_ = offset_ << 8U | std::to_integer<std::uint64_t>(next);
        }
    }

    std::span<const std::byte> bytes_;
    std::size_t pulled_ = 0;
    std::uint64_t offset_ = 0; ///< Of the stream's number within the range.
    std::uint64_t range_ = kFirstRange;
    bool learns_;
    bool malformed_ = false;
};

} // namespace syncscope::netcore
