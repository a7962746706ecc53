#pragma once

#include <syncscope/schema/ids.hpp>

#include <bit>
#include <cstdint>

namespace syncscope {

/// One slot of a row. It carries no type: the field's description says how to read it. Real and
/// angle fields hold a double in the field's unit, references an entity id, text fields the key of
/// their text (see Namer), and the rest an integer.
struct Value {
    std::uint64_t bits = 0;

    static constexpr Value real(double number) { return {std::bit_cast<std::uint64_t>(number)}; }
    static constexpr Value integer(std::int64_t number) {
        return {static_cast<std::uint64_t>(number)};
    }
    static constexpr Value entity(EntityId id) { return {id.value}; }
    /// No value, in a field of any type: it was not recorded, or a list ends before this element.
    /// Read as a real, it is NaN.
    static constexpr Value absent() { return {0x7FF8'0000'AB5E'0700}; }

    [[nodiscard]] constexpr bool isAbsent() const { return bits == absent().bits; }
    [[nodiscard]] constexpr double asReal() const { return std::bit_cast<double>(bits); }
    [[nodiscard]] constexpr std::int64_t asInteger() const {
        return static_cast<std::int64_t>(bits);
    }
    [[nodiscard]] constexpr EntityId asEntity() const { return {bits}; }

    friend constexpr bool operator==(Value, Value) = default;
};

} // namespace syncscope
