#pragma once

#include <syncscope/schema/value.hpp>

#include <cstdint>
#include <span>

namespace syncscope {

/// The hash of what one client holds after decoding a snapshot. The server hashes what it meant
/// the client to hold, the client what it does hold.
///
/// An entity starts from `h = id`, takes `h = (h ^ bits) * 0x9E3779B97F4A7C15; h ^= h >> 32` for
/// its kind and then for each value, and the view's hash is the low 32 bits of the entities' sum.
/// So the order of entities does not matter.
class ViewHash {
public:
    constexpr void add(EntityId id, std::uint16_t kind, std::span<const Value> values) {
        std::uint64_t hash = mix(id.value, kind);
        for (const Value value : values) {
            hash = mix(hash, value.bits);
        }
        sum_ += hash;
    }

    [[nodiscard]] constexpr std::uint32_t value() const { return static_cast<std::uint32_t>(sum_); }

private:
    static constexpr std::uint64_t mix(std::uint64_t hash, std::uint64_t bits) {
        hash = (hash ^ bits) * 0x9E3779B97F4A7C15;
        return hash ^ (hash >> 32);
    }

    std::uint64_t sum_ = 0;
};

} // namespace syncscope
