#include "wire/bits.hpp"

#include <syncscope/schema/internal/shortened.hpp>

#include <algorithm>
#include <bit>
#include <cassert>
#include <cstring>

namespace syncscope::netcore {

std::uint64_t BitReader::take(int count) {
    if (static_cast<std::size_t>(count) > bitsLeft()) {
        failed_ = true;
        position_ = end_;
        return 0;
    }
    std::uint64_t value = 0;
    for (int done = 0; done < count;) {
        const int shift = static_cast<int>(position_ % 8);
        const int now = std::min(8 - shift, count - done);
        const auto byte = static_cast<std::uint64_t>(data_[position_ / 8]);
        value |= ((byte >> shift) & ((1U << now) - 1)) << done;
        done += now;
        position_ += now;
    }
    return value;
}

std::uint64_t BitReader::takeVarying(int order) {
    int extra = 0;
    while (take(1) != 0) {
        if (++extra + order > 64) {
            failed_ = true;
            return 0;
        }
    }
    if (extra == 0) {
        return take(order);
    }
    const int below = order + extra - 1;
    return take(below) | std::uint64_t{1} << below;
}

void BitReader::signedVarying(std::int64_t& value, int order) {
    const std::uint64_t folded = takeVarying(order);
    value = static_cast<std::int64_t>((folded >> 1) ^ (0 - (folded & 1)));
}

void BitReader::bytes(std::span<std::uint8_t> values) {
    for (std::uint8_t& value : values) {
        fixed(value, 8);
    }
}

void BitReader::text(std::string& value, std::size_t maxBytes) {
    const std::uint64_t size = takeVarying(3);
    require(size <= maxBytes);
    value.resize(failed_ ? 0 : size);
    for (char& character : value) {
        fixed(character, 8);
    }
}

BitReader BitReader::slice(std::size_t bits) {
    require(bits <= bitsLeft());
    BitReader part = *this;
    position_ += std::min(bits, bitsLeft());
    part.end_ = position_;
    return part;
}

std::span<const std::byte> BitReader::rest() {
    const std::size_t last = end_ / 8;
    const std::size_t first = std::min((position_ + 7) / 8, last);
    position_ = end_;
    return {data_ + first, last - first};
}

void BitWriter::clear() {
    std::memset(buffer_.data(), 0, written().size());
    size_ = 0;
}

void BitWriter::put(std::uint64_t value, int count) {
    assert(size_ + count <= buffer_.size() * 8);
    while (count > 0) {
        const int shift = static_cast<int>(size_ % 8);
        const int now = std::min(8 - shift, count);
        buffer_[size_ / 8] |= static_cast<std::byte>((value & ((1U << now) - 1)) << shift);
        value >>= now;
        count -= now;
        size_ += now;
    }
}

void BitWriter::putVarying(std::uint64_t value, int order) {
    const int extra = static_cast<int>(std::bit_width(value >> order));
    put(UINT64_MAX, extra);
    put(0, 1);
    // Beyond the order, the top bit is always set and so is left out.
    put(value, order + std::max(extra - 1, 0));
}

void BitWriter::signedVarying(std::int64_t value, int order) {
    putVarying((static_cast<std::uint64_t>(value) << 1) ^ static_cast<std::uint64_t>(value >> 63),
               order);
}

void BitWriter::text(std::string_view value, std::size_t maxBytes) {
    value = shortened(value, maxBytes);
    putVarying(value.size(), 3);
    append(std::as_bytes(std::span(value)));
}

void BitWriter::append(std::span<const std::byte> values) {
    if (size_ % 8 != 0) {
        append(BitReader(values));
        return;
    }
    assert(size_ / 8 + values.size() <= buffer_.size());
    std::ranges::copy(values, buffer_.begin() + size_ / 8);
    size_ += values.size() * 8;
}

void BitWriter::append(BitReader bits) {
    while (bits.bitsLeft() > 0) {
        const int count = static_cast<int>(std::min<std::size_t>(bits.bitsLeft(), 64));
        put(bits.take(count), count);
    }
}

} // namespace syncscope::netcore
