#pragma once

// How a Match hands out records: each handle keeps alive what its records borrow.

#include <syncscope/schema/arena.hpp>

#include <memory>
#include <vector>

namespace syncscope::recorder {

struct AnyBlock {
    Arena arena;
};

/// One slice's records of one kind.
template <class R>
struct Block : AnyBlock {
    std::vector<R> records;
};

/// One record.
template <class R>
using Held = std::shared_ptr<const R>;

struct AcceptAll {
    constexpr bool operator()(const auto& /*record*/) const { return true; }
};

/// Records from any number of blocks, in order.
template <class R>
class Selection {
public:
    template <class Accept>
    void add(const std::shared_ptr<const Block<R>>& block, Accept accept) {
        const std::size_t before = records_.size();
        for (const R& record : block->records) {
            if (accept(record)) {
                if (records_.size() == records_.capacity()) {
                    records_.reserve(2 * records_.size() + block->records.size());
                }
                records_.push_back(record);
            }
        }
        if (records_.size() > before) {
            blocks_.push_back(block);
        }
    }

    [[nodiscard]] auto begin() const { return records_.begin(); }
    [[nodiscard]] auto end() const { return records_.end(); }
    [[nodiscard]] std::size_t size() const { return records_.size(); }
    [[nodiscard]] bool empty() const { return records_.empty(); }
    [[nodiscard]] const R& operator[](std::size_t index) const { return records_[index]; }

private:
    std::vector<R> records_;
    std::vector<std::shared_ptr<const AnyBlock>> blocks_;
};

} // namespace syncscope::recorder
