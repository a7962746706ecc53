#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace syncscope {

/// A vector that is written at its end through a pointer. Adding a few elements to a std::vector
/// costs several times their copying, as it either clears the room first or goes through a general
/// insertion.
template <class T>
class AppendBuffer {
public:
    /// Makes room for `count` more at end(), which holds whatever it held before. It may move the
    /// others.
    void makeRoom(std::size_t count) {
        if (const std::size_t most = size_ + count; most > items_.size()) [[unlikely]] {
            items_.resize(most <= items_.capacity() ? std::min(2 * most, items_.capacity())
                                                    : 2 * most);
        }
    }

    [[nodiscard]] T* end() { return items_.data() + size_; }
    /// Keeps what was written into the room, up to `end`.
    void setEnd(const T* end) { size_ = static_cast<std::size_t>(end - items_.data()); }

    /// Adds `count` elements, for the caller to fill in.
    T* grow(std::size_t count) {
        makeRoom(count);
        size_ += count;
        return end() - count;
    }

    T* append(const T* row, std::size_t count) {
        T* copy = grow(count);
        std::copy_n(row, count, copy);
        return copy;
    }

    void reserve(std::size_t count) { items_.reserve(count); }
    void clear() { size_ = 0; }
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] const T* data() const { return items_.data(); }

    [[nodiscard]] std::vector<T> take() && {
        items_.resize(size_);
        return std::move(items_);
    }

private:
    std::vector<T> items_;
    std::size_t size_ = 0;
};

} // namespace syncscope
