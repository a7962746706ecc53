#pragma once

// Plain structs stored by column, in the order of their member tables. A number takes one column.
// A member that may be missing takes one that says where it is there, and one of those values. A
// text takes one of lengths, and one of bytes. A list takes one of lengths, and then those of all
// its elements together.

#include "store/compress.hpp"
#include "store/scalar_bits.hpp"
#include "store/varint.hpp"

#include <syncscope/schema/arena.hpp>
#include <syncscope/schema/members.hpp>

#include <algorithm>

namespace syncscope::recorder {

/// A chunk stores these in ways of their own.
template <class T, class M>
inline constexpr bool kIsStoredApart =
    std::is_same_v<M, std::span<const EntityRow>> || std::is_same_v<M, std::span<const Cost>> ||
    (std::is_same_v<M, std::span<const Value>> && requires(T batch) { batch.rows; });

template <class T>
constexpr std::size_t columnCount() {
    if constexpr (HasMembers<T>) {
        std::size_t count = 0;
        forEachMember(Of<T>(), [&]<class M>(const char* /*name*/, M T::* /*pointer*/) {
            count += kIsStoredApart<T, M> ? 0 : columnCount<M>();
        });
        return count;
    } else if constexpr (kIsSpan<T>) {
        return 1 + columnCount<typename T::value_type>();
    } else {
        return kIsOptional<T> || std::is_same_v<T, std::string_view> ? 2 : 1;
    }
}

class MemberWriter {
public:
    /// Each column becomes a section, which holds the section of one slice.
    explicit MemberWriter(Sections& sections) : sections_(sections) {}

    void addColumn(std::span<const std::byte> bytes);

    /// `period` is a distance at which the items may well repeat.
    template <class T>
    void write(std::span<const T* const> items, std::size_t period = 1) {
        if constexpr (HasMembers<T>) {
            forEachMember(Of<T>(), [&]<class M>(const char* /*name*/, M T::* pointer) {
                if constexpr (!kIsStoredApart<T, M>) {
                    write<M>(membersOf(items, pointer), period);
                }
            });
        } else if constexpr (kIsOptional<T>) {
            std::vector<const typename T::value_type*> present;
            for (const T* item : items) {
                integers_.push_back(*item ? 1 : 0);
                if (*item) {
                    present.push_back(&**item);
                }
            }
            flush(period);
            write<typename T::value_type>(present, period);
        } else if constexpr (kIsSpan<T>) {
            std::vector<const typename T::value_type*> elements;
            for (const T* item : items) {
                integers_.push_back(item->size());
                for (const auto& element : *item) {
                    elements.push_back(&element);
                }
            }
            flush(period);
            write<typename T::value_type>(elements, items.empty() ? 1 : items.back()->size());
        } else if constexpr (std::is_same_v<T, std::string_view>) {
            writeTexts(items);
        } else {
            integers_.resize(items.size());
            for (std::size_t i = 0; i < items.size(); ++i) {
                integers_[i] = scalar::toBits(*items[i]);
            }
            flush(period);
        }
    }

private:
    template <class T, class M>
    static std::vector<const M*> membersOf(std::span<const T* const> items, M T::* pointer) {
        std::vector<const M*> members(items.size());
        for (std::size_t i = 0; i < items.size(); ++i) {
            members[i] = &(items[i]->*pointer);
        }
        return members;
    }

    void writeTexts(std::span<const std::string_view* const> texts);
    /// Adds `integers_` as a column, and clears it.
    void flush(std::size_t period);

    Sections& sections_;
    std::vector<std::uint64_t> integers_;
    Bytes bytes_;
    Bytes column_;
};

/// Reads structs whose lists and texts go into an arena. Throws an Error if a column is malformed,
/// or they would take over `maxBytes`.
class MemberReader {
public:
    /// `sections` has a section for each column, and that has a section for each slice. This reads
    /// those of one slice.
    MemberReader(VarintReader sections, std::size_t slice, Arena& arena, std::size_t maxBytes)
        : sections_(sections), slice_(slice), arena_(arena), bytesLeft_(maxBytes) {}

    template <class T>
    void read(std::span<T> items) {
        read(Strided<T>{reinterpret_cast<std::byte*>(items.data()), sizeof(T), items.size()});
    }

    VarintReader nextColumn();

private:
    /// One member of each item of an array. The code for a type of member then serves all structs.
    template <class T>
    struct Strided {
        std::byte* first;
        std::size_t stride;
        std::size_t size;

        T& operator[](std::size_t index) const {
            return *reinterpret_cast<T*>(first + index * stride);
        }
    };

    template <class T>
    void read(Strided<T> items) {
        if constexpr (HasMembers<T>) {
            forEachMember(Of<T>(), [&]<class M>(const char* /*name*/, M T::* pointer) {
                if constexpr (!kIsStoredApart<T, M>) {
                    M* const first = items.size == 0 ? nullptr : &(items[0].*pointer);
                    read(Strided<M>{reinterpret_cast<std::byte*>(first), items.stride, items.size});
                }
            });
        } else if constexpr (kIsOptional<T>) {
            readIntegers(items.size, outer_);
            readIntegers(items.size - std::ranges::count(outer_, 0), integers_);
            for (std::size_t i = 0, next = 0; i < items.size; ++i) {
                if (outer_[i] != 0) {
                    items[i] = scalar::fromBits<typename T::value_type>(integers_[next++]);
                }
            }
        } else if constexpr (kIsSpan<T>) {
            const auto elements = readLengths(items);
            std::ranges::uninitialized_default_construct(elements);
            read(elements);
        } else if constexpr (std::is_same_v<T, std::string_view>) {
            readLetters(readLengths(items));
        } else {
            readIntegers(items.size, integers_);
            for (std::size_t i = 0; i < items.size; ++i) {
                items[i] = scalar::fromBits<T>(integers_[i]);
            }
        }
    }

    /// Points the lists or texts into one array, which it returns for filling.
    template <class T, class E = typename T::value_type>
    std::span<E> readLengths(Strided<T> items) {
        const std::span<E> elements = arena_.allocate<E>(sumOfLengths(items.size, sizeof(E)));
        for (std::size_t i = 0, at = 0; i < items.size; at += integers_[i++]) {
            items[i] = integers_[i] == 0 ? T() : T(elements.data() + at, integers_[i]);
        }
        return elements;
    }

    /// Leaves the lengths in `integers_`.
    std::size_t sumOfLengths(std::size_t count, std::size_t elementBytes);
    void readLetters(std::span<char> letters);
    void readIntegers(std::size_t count, std::vector<std::uint64_t>& integers);

    VarintReader sections_;
    std::size_t slice_;
    Arena& arena_;
    std::size_t bytesLeft_;
    std::vector<std::uint64_t> integers_;
    std::vector<std::uint64_t> outer_;
};

} // namespace syncscope::recorder
