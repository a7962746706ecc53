#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

namespace syncscope {

/// Owns what records borrow. Its contents stay in place until it is cleared or destroyed, also
/// when it is moved.
class Arena {
public:
    /// Room for `count` elements, uninitialised.
    template <class T>
    std::span<T> allocate(std::size_t count) {
        static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= kAlignment);
        return {static_cast<T*>(allocateBytes(count * sizeof(T))), count};
    }

    template <class T>
    std::span<const T> copy(std::span<const T> elements) {
        const std::span<T> room = allocate<T>(elements.size());
        std::uninitialized_copy(elements.begin(), elements.end(), room.begin());
        return room;
    }

    std::string_view copy(std::string_view text) {
        return {copy(std::span<const char>(text)).data(), text.size()};
    }

    /// Forgets the contents, and keeps the memory for the next.
    void clear();

    /// The bytes handed out since it was last cleared.
    [[nodiscard]] std::size_t bytes() const { return handedOut_; }

private:
    static constexpr std::size_t kAlignment = 8;

    struct Page {
        std::unique_ptr<std::byte[]> memory;
        std::size_t size = 0;
    };

    void* allocateBytes(std::size_t size);

    std::vector<Page> pages_;
    std::size_t page_ = 0;
    std::size_t used_ = 0; ///< Of the current page.
    std::size_t handedOut_ = 0;
};

} // namespace syncscope
