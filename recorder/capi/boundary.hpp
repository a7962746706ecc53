#pragma once

// What every function of the C interface does at the border: checking, converting and catching.

#include "write/shared_status.hpp"

#include <syncscope/schema/error.hpp>
#include <syncscope/schema/namer.hpp>
#include <syncscope/schema/rows.hpp>
#include <syncscope/schema/tap.hpp>
#include <syncscope/syncscope.h>

#include <algorithm>
#include <cstring>
#include <new>

struct syncscope_tap {
    syncscope_tap(syncscope::Tap& to, const syncscope::Description& description);

    syncscope::Tap& sink;
    syncscope::recorder::OwningProcess owner;
    syncscope::RowReader rows;
    std::vector<std::size_t> intentWidths;
    std::vector<std::size_t> eventWidths;
    std::vector<std::size_t> kindWidths;
    syncscope::Namer namer{sink};
};

namespace syncscope::capi {

/// Keeps a message for syncscope_last_error(), and returns `status`.
syncscope_status fail(syncscope_status status, std::string_view message) noexcept;

/// Copies as many whole characters as fit before a NUL.
void copyText(std::string_view text, std::span<char> into) noexcept;

/// Runs `work`, which returns a status, and turns what it throws into one.
template <class Work>
syncscope_status guarded(Work work) noexcept {
    try {
        return work();
    } catch (const UsageError& error) {
        return fail(SYNCSCOPE_INVALID_ARGUMENT, error.what());
    } catch (const std::bad_alloc&) {
        return fail(SYNCSCOPE_OUT_OF_MEMORY, "out of memory");
    } catch (const std::exception& error) {
        return fail(SYNCSCOPE_FAILED, error.what());
    } catch (...) {
        return fail(SYNCSCOPE_FAILED, "an unknown failure");
    }
}

template <class T>
T& required(T* pointer, std::string_view name) {
    if (pointer == nullptr) {
        throw UsageError(std::string(name) + " is NULL");
    }
    return *pointer;
}

/// Clears a result that is passed by pointer, so that a failed call leaves NULL in it.
template <class T>
T*& cleared(T** result, std::string_view name) {
    return required(result, name) = nullptr;
}

template <class T>
std::span<const T> arrayOf(const T* data, std::size_t count, std::string_view name) {
    if (data == nullptr && count != 0) {
        throw UsageError(std::string(name) + " is NULL, but its count is not 0");
    }
    return {data, count};
}

inline std::string stringOf(syncscope_text text, std::string_view name) {
    const auto characters = arrayOf(text.data, text.size, name);
    return {characters.begin(), characters.end()};
}

/// Reads a struct that begins with its size into a zeroed one, or says what is wrong with it. What
/// an older header lacks stays zero, and what a newer one adds must be zero, as this library could
/// not honour it.
const char* readSized(const void* given, std::span<std::byte> known) noexcept;

/// The same, which throws. NULL gives all zeros.
template <class T>
T sized(const T* given, std::string_view name) {
    T known{};
    if (const char* fault = given == nullptr
                                ? nullptr
                                : readSized(given, std::as_writable_bytes(std::span(&known, 1)))) {
        throw UsageError(std::string(name) + ": " + fault);
    }
    return known;
}

/// The elements lie as far apart as their `size` says.
template <class T>
std::vector<T> sizedArray(const T* data, std::size_t count, std::string_view name) {
    std::vector<T> elements;
    const auto* next = reinterpret_cast<const std::byte*>(arrayOf(data, count, name).data());
    for (; elements.size() < count; next += elements.back().size) {
        elements.push_back(sized(reinterpret_cast<const T*>(next), name));
        if (elements.back().size != elements.front().size) {
            throw UsageError(std::string(name) + ": set `size` to the same in each element");
        }
    }
    return elements;
}

/// Throws a UsageError that names what is wrong with it.
SideInfo sideInfoOf(const syncscope_side_info* pointer);

} // namespace syncscope::capi
