#include <syncscope/schema/arena.hpp>

#include <algorithm>

namespace syncscope {

void Arena::clear() {
    // Pages that the last use did not reach go, so that one burst does not hold memory for ever.
    pages_.resize(std::min(pages_.size(), page_ + 1));
    page_ = 0;
    used_ = 0;
    handedOut_ = 0;
}

void* Arena::allocateBytes(std::size_t size) {
    constexpr std::size_t kSmallestPage = 256;
    constexpr std::size_t kLargestPage = std::size_t{128} * 1024;
    if (size == 0) {
        return nullptr;
    }
    size = (size + kAlignment - 1) / kAlignment * kAlignment;
    if (page_ < pages_.size() && used_ > 0 && used_ + size > pages_[page_].size) {
        ++page_;
        used_ = 0;
    }
    if (page_ == pages_.size()) {
        pages_.emplace_back();
    }
    if (pages_[page_].size < size) {
        const std::size_t room =
            std::max(size, std::clamp(handedOut_, kSmallestPage, kLargestPage));
        pages_[page_] = {std::make_unique_for_overwrite<std::byte[]>(room), room};
    }
    void* const memory = pages_[page_].memory.get() + used_;
    used_ += size;
    handedOut_ += size;
    return memory;
}

} // namespace syncscope
