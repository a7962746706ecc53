#pragma once

// Reads plain structs from Cap'n Proto structs, by their member tables. The schema gives each
// field's place once; after that a member costs a load, where the dynamic API takes 130 ns.

#include "store/scalar_bits.hpp"
#include "store/varint.hpp"

#include <syncscope/schema/arena.hpp>
#include <syncscope/schema/capnp.hpp>
#include <syncscope/schema/members.hpp>

#include <capnp/any.h>
#include <capnp/schema.h>

#include <array>
#include <cassert>

namespace syncscope::recorder {

static_assert(std::endian::native == std::endian::little, "data sections are copied as they are");

/// Where the fields of a Cap'n Proto struct lie, in the order of their declaration.
struct StructPlan {
    struct Place {
        std::string name;         ///< In snake_case.
        unsigned bits = 0;        ///< The width in the data section; 0 for a pointer.
        unsigned offset = 0;      ///< In bits, or the index of the pointer.
        std::uint64_t preset = 0; ///< The default, with which a value is stored exclusive-ored.
        std::shared_ptr<const StructPlan> element; ///< For a list of structs.
    };

    explicit StructPlan(capnp::StructSchema schema);

    std::uint16_t dataWords = 0;
    std::uint16_t pointers = 0;
    std::vector<Place> places;
};

/// A struct's data section. None of ours is longer.
using DataWords = std::array<std::uint64_t, 16>;

/// The unsigned integer that a list of M is stored as.
template <class M>
using StoredAs =
    std::conditional_t<sizeof(M) == 2, std::uint16_t,
                       std::conditional_t<sizeof(M) == 4, std::uint32_t, std::uint64_t>>;

template <class M>
inline constexpr bool kIsPointer = kIsSpan<M> || std::is_same_v<M, std::string_view>;

/// A section from an older writer is shorter, and one from a newer writer longer.
inline DataWords loadWords(capnp::AnyStruct::Reader in) {
    DataWords words{};
    const auto section = in.getDataSection();
    std::copy_n(section.begin(), std::min(section.size(), sizeof words),
                reinterpret_cast<kj::byte*>(words.data()));
    return words;
}

inline capnp::List<capnp::AnyStruct>::Reader structsOf(capnp::AnyPointer::Reader in) {
    return in.getAs<capnp::AnyList>().as<capnp::List<capnp::AnyStruct>>();
}

/// Reads structs into an arena, and refuses to grow it by more than a limit.
class StructReader {
public:
    StructReader(Arena& arena, std::size_t maxBytes) : arena_(arena), bytesLeft_(maxBytes) {}

    template <HasMembers T>
    T read(const DataWords& words, const StructPlan& plan, capnp::AnyStruct::Reader in) {
        T value;
        const StructPlan::Place* next = plan.places.data();
        forEachMember(Of<T>(), [&]<class M>(const char* /*name*/, M T::* pointer) {
            const StructPlan::Place& place = *next++;
            if constexpr (kIsPointer<M>) {
                const auto pointers = in.getPointerSection();
                if (place.offset < pointers.size() && !pointers[place.offset].isNull()) {
                    readPointer(value.*pointer, place, pointers[place.offset]);
                }
            } else {
                const std::uint64_t bits = (words[place.offset / 64] >> (place.offset % 64)) &
                                           (UINT64_MAX >> (64 - place.bits));
                if constexpr (!kIsOptional<M>) {
                    value.*pointer = scalar::fromBits<M>(bits ^ place.preset);
                } else if (bits != 0) {
                    value.*pointer = scalar::fromBits<typename M::value_type>(bits ^ place.preset);
                }
            }
        });
        return value;
    }

private:
    template <class E>
    std::span<E> allocate(std::size_t count) {
        if (count > bytesLeft_ / sizeof(E)) {
            throw Error("its records are larger than a slice may be");
        }
        bytesLeft_ -= count * sizeof(E);
        return arena_.allocate<E>(count);
    }

    template <class E>
    void readPointer(std::span<const E>& member, const StructPlan::Place& place,
                     capnp::AnyPointer::Reader in) {
        const auto elements = [&] {
            if constexpr (HasMembers<E>) {
                return structsOf(in);
            } else {
                return in.getAs<capnp::List<StoredAs<E>>>();
            }
        }();
        const std::span<E> list = allocate<E>(elements.size());
        for (capnp::uint i = 0; i < elements.size(); ++i) {
            const auto element = elements[i];
            if constexpr (HasMembers<E>) {
                list[i] = read<E>(loadWords(element), *place.element, element);
            } else {
                list[i] = scalar::fromBits<E>(element);
            }
        }
        member = list;
    }

    void readPointer(std::string_view& member, const StructPlan::Place& /*place*/,
                     capnp::AnyPointer::Reader in) {
        const auto text = in.getAs<capnp::Text>();
        const std::span<char> letters = allocate<char>(text.size());
        std::copy(text.begin(), text.end(), letters.begin());
        member = {letters.data(), letters.size()};
    }

    Arena& arena_;
    std::size_t bytesLeft_;
};

/// Whether a member table and a schema list the same names in the same order, lists included.
template <HasMembers T>
bool agreesWith(const StructPlan& plan) {
    std::size_t index = 0;
    bool agrees = true;
    forEachMember(Of<T>(), [&]<class M>(const char* name, M T::* /*pointer*/) {
        agrees = agrees && index < plan.places.size() && plan.places[index].name == name &&
                 (plan.places[index].bits == 0) == kIsPointer<M>;
        if constexpr (kIsSpan<M>) {
            if constexpr (HasMembers<typename M::value_type>) {
                agrees = agrees && agreesWith<typename M::value_type>(*plan.places[index].element);
            }
        }
        ++index;
    });
    return agrees && index == plan.places.size();
}

} // namespace syncscope::recorder
