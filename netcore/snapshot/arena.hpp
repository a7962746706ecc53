#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace syncscope::netcore {

/// Rows laid end to end. Adding a short row to a std::vector costs several times its copying, as
/// the vector either clears the room first or goes through a general insertion.
template <class T>
class Arena {
public:
    /// Room for `count` more, which holds whatever it held before. It may move the others.
    T* grow(std::size_t count) {
        size_ += count;
        if (size_ > items_.size()) [[unlikely]] {
            items_.resize(size_ <= items_.capacity() ? std::min(2 * size_, items_.capacity())
                                                     : 2 * size_);
        }
        return items_.data() + (size_ - count);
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

private:
    std::vector<T> items_;
    std::size_t size_ = 0;
};

} // namespace syncscope::netcore
