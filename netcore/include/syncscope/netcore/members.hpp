#pragma once

// Tables of members, which turn a game's plain structs into rows of values and back.

#include <syncscope/schema/description.hpp>

#include <array>
#include <span>
#include <type_traits>
#include <vector>

namespace syncscope::netcore {

/// Where in a struct one slot of a row lives.
struct Binding {
    enum class Storage : std::uint8_t { Bool, Signed, Unsigned, Real };

    std::size_t offset = 0;
    std::uint8_t size = 0;
    Storage storage = Storage::Signed;

    [[nodiscard]] Value load(const void* object) const;
    void store(Value value, void* object) const;
};

/// A member of `T` with its description: `{&Ship::x, {.name = "x", .max = 100, .step = 0.01}}`.
///
/// A member is a bool, an integer, an enum, a float, a double, a Tick, an EntityId, or a
/// std::array of one of these. Its C++ type sets the field's `type` and `count`; state the type
/// only for an angle.
template <class T>
struct Member {
    Field field;
    Binding first; ///< Of an array, its first element.

    template <class M>
    Member(M T::* member, Field description) : field(std::move(description)) {
        const T probe{};
        bind(probe, probe.*member);
    }

    /// A member of a member: `{&Ship::position, &Vec2::x, {...}}`.
    template <class Outer, class M>
    Member(Outer T::* outer, M Outer::* member, Field description) : field(std::move(description)) {
        const T probe{};
        bind(probe, probe.*outer.*member);
    }

private:
    template <class M, std::size_t Count>
    void bind(const T& probe, const std::array<M, Count>& member) {
        field.count = Count;
        bind(probe, member[0]);
    }

    template <class M>
    void bind(const T& probe, const M& member) {
        first.offset =
            reinterpret_cast<const char*>(&member) - reinterpret_cast<const char*>(&probe);
        first.size = sizeof(M);
        if constexpr (std::is_same_v<M, bool>) {
            set(FieldType::Bool, Binding::Storage::Bool);
        } else if constexpr (std::is_same_v<M, float> || std::is_same_v<M, double>) {
            set(field.isReal() ? field.type : FieldType::Real, Binding::Storage::Real);
        } else if constexpr (std::is_enum_v<M>) {
            set(FieldType::Enum, Binding::Storage::Unsigned);
        } else if constexpr (std::is_same_v<M, EntityId>) {
            set(FieldType::Entity, Binding::Storage::Unsigned);
        } else if constexpr (std::is_unsigned_v<M>) {
            set(FieldType::Integer, Binding::Storage::Unsigned);
        } else {
            static_assert(std::is_integral_v<M> || std::is_same_v<M, Tick>,
                          "netcore cannot send a member of this type");
            set(FieldType::Integer, Binding::Storage::Signed);
        }
    }

    void set(FieldType type, Binding::Storage storage) {
        field.type = type;
        first.storage = storage;
    }
};

/// A layout of the game's description, bound to the struct `T`. `Game` makes these.
template <class T, class Tag>
struct Table {
    using Struct = T;

    std::uint16_t index = 0;       ///< Among the description's kinds, intents or events.
    std::vector<Binding> bindings; ///< One for each slot.

    /// Members that the table does not list keep their default values.
    [[nodiscard]] T read(std::span<const Value> row) const {
        T object{};
        for (std::size_t slot = 0; slot < bindings.size(); ++slot) {
            bindings[slot].store(row[slot], &object);
        }
        return object;
    }

    void write(const T& object, std::span<Value> row) const {
        for (std::size_t slot = 0; slot < bindings.size(); ++slot) {
            row[slot] = bindings[slot].load(&object);
        }
    }
};

template <class T>
using Kind = Table<T, struct KindTag>;
template <class T>
using IntentType = Table<T, struct IntentTypeTag>;
template <class T>
using EventType = Table<T, struct EventTypeTag>;

} // namespace syncscope::netcore
