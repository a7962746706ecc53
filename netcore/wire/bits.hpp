#pragma once

// Bit streams, lowest bit first. The writer and the reader have the same methods, so one function
// template can define a format in both directions.

#include <syncscope/netcore/address.hpp>

#include <string_view>

namespace syncscope::netcore {

/// The most that `varying` takes.
inline constexpr std::size_t kMaxVaryingBits = 129;

/// Reads any bytes safely: past the end it gives zeros and has `failed`.
class BitReader {
public:
    static constexpr bool kReads = true;

    BitReader() = default;
    explicit BitReader(std::span<const std::byte> bytes) : BitReader(bytes, bytes.size() * 8) {}
    BitReader(std::span<const std::byte> bytes, std::size_t bits)
        : data_(bytes.data()), end_(bits) {}

    std::uint64_t take(int count);
    std::uint64_t takeVarying(int order);

    void flag(bool& value) { value = take(1) != 0; }
    template <class T>
    void fixed(T& value, int count) {
        value = static_cast<T>(take(count));
    }
    /// Never negative, whatever the bytes.
    template <class T>
    void varying(T& value, int order) {
        const std::uint64_t number = takeVarying(order);
        value = static_cast<T>(number);
        require(static_cast<std::uint64_t>(value) == number &&
                (std::is_unsigned_v<T> || number < kMaxCount));
    }
    void signedVarying(std::int64_t& value, int order);
    void bytes(std::span<std::uint8_t> values);
    void text(std::string& value, std::size_t maxBytes);

    /// The next bits as a stream of their own.
    BitReader slice(std::size_t bits);
    /// What follows the padding to a whole byte.
    std::span<const std::byte> rest();

    void require(bool condition) { failed_ = failed_ || !condition; }
    [[nodiscard]] bool failed() const { return failed_; }
    [[nodiscard]] std::size_t bitsLeft() const { return end_ - position_; }

private:
    /// Counts stay below this, so that sums of them cannot overflow.
    static constexpr std::uint64_t kMaxCount = std::uint64_t{1} << 52;

    const std::byte* data_ = nullptr;
    std::size_t position_ = 0;
    std::size_t end_ = 0;
    bool failed_ = false;
};

/// Holds up to one datagram.
class BitWriter {
public:
    static constexpr bool kReads = false;

    void clear();
    void put(std::uint64_t value, int count);
    /// `order + 1` bits up to 2^order, and two more for each doubling after the next.
    void putVarying(std::uint64_t value, int order);

    void flag(bool value) { put(value ? 1 : 0, 1); }
    template <class T>
    void fixed(T value, int count) {
        put(static_cast<std::uint64_t>(value), count);
    }
    template <class T>
    void varying(T value, int order) {
        putVarying(static_cast<std::uint64_t>(value), order);
    }
    void signedVarying(std::int64_t value, int order);
    void bytes(std::span<const std::uint8_t> values) { append(std::as_bytes(values)); }
    /// Cuts a longer text short.
    void text(std::string_view value, std::size_t maxBytes);

    void append(std::span<const std::byte> values);
    void append(BitReader bits);
    void padToByte() { size_ = (size_ + 7) / 8 * 8; }

    void require(bool /*condition*/) {}
    [[nodiscard]] std::size_t bits() const { return size_; }
    [[nodiscard]] std::span<const std::byte> written() const {
        return {buffer_.data(), (size_ + 7) / 8};
    }

private:
    std::array<std::byte, kMaxDatagramBytes> buffer_{};
    std::size_t size_ = 0;
};

/// The first number from `least` on that ends in these low bits.
constexpr std::int64_t unwrapFrom(std::int64_t least, std::uint64_t raw, int bits) {
    const std::uint64_t mask = (std::uint64_t{1} << bits) - 1;
    return least + static_cast<std::int64_t>((raw - static_cast<std::uint64_t>(least)) & mask);
}

/// A counter as its low bits, which a reader completes to the value nearest to `near`.
template <class Stream>
void wrapping(Stream& stream, std::int64_t& value, std::int64_t near, int bits) {
    if constexpr (Stream::kReads) {
        value = unwrapFrom(near - (std::int64_t{1} << (bits - 1)), stream.take(bits), bits);
    } else {
        stream.fixed(value, bits);
    }
}

/// Says whether an optional has a value, which the caller then reads or writes.
template <class Stream, class Optional>
bool present(Stream& stream, Optional& optional) {
    bool has = optional.has_value();
    stream.flag(has);
    if (!has) {
        optional.reset();
    } else if (!optional) {
        optional = typename Optional::value_type{};
    }
    return has;
}

} // namespace syncscope::netcore
