#include "write/record_queue.hpp"

#include <syncscope/schema/members.hpp>

#include <cstring>
#include <new>

namespace syncscope::recorder {

static_assert(std::is_trivially_copyable_v<Record> && alignof(Record) <= 8);

// Zeroing the ring here also spares the game's thread its page faults.
RecordQueue::RecordQueue(std::size_t bytes) : ring_(bytes / sizeof(Word)) {}

bool RecordQueue::couldHold(std::size_t recordBytes) const {
    return 1 + recordBytes / sizeof(Word) <= ring_.size() / 2;
}

std::uint64_t RecordQueue::wordsWaiting() const {
    return written_.load(std::memory_order_relaxed) - read_.load(std::memory_order_acquire);
}

bool RecordQueue::push(const Record& record, std::size_t recordBytes, std::uint64_t order) {
    const std::size_t words = 1 + recordBytes / sizeof(Word);
    const std::uint64_t written = written_.load(std::memory_order_relaxed);
    std::size_t at = written % ring_.size();
    const std::size_t skipped = at + words > ring_.size() ? ring_.size() - at : 0;
    if (written + skipped + words - read_.load(std::memory_order_acquire) > ring_.size()) {
        return false;
    }
    if (skipped > 0) {
        ring_[at] = 0;
        at = 0;
    }
    ring_[at] = words;
    auto* const copy = new (&ring_[at + 1]) Record(record);
    Word* next = &ring_[at + 1] + sizeof(Record) / sizeof(Word);
    std::visit(
        [&](auto& each) {
            each.order = order;
            forEachBorrowed(each, [&]<class View>(View& view) {
                const std::size_t bytes = std::span(view).size_bytes();
                if (bytes > 0) {
                    void* const place = std::memcpy(next, view.data(), bytes);
                    view = View(static_cast<const typename View::value_type*>(place), view.size());
                    next += (bytes + sizeof(Word) - 1) / sizeof(Word);
                }
            });
        },
        *copy);
    written_.store(written + skipped + words, std::memory_order_release);
    return true;
}

double RecordQueue::drain(const std::function<void(const Record&)>& take) {
    const std::uint64_t from = read_.load(std::memory_order_relaxed);
    const std::uint64_t to = written_.load(std::memory_order_acquire);
    for (std::uint64_t read = from; read < to;) {
        const std::size_t at = read % ring_.size();
        if (ring_[at] == 0) {
            read += ring_.size() - at;
        } else {
            take(*std::launder(reinterpret_cast<const Record*>(&ring_[at + 1])));
            read += ring_[at];
        }
        read_.store(read, std::memory_order_release);
    }
    return static_cast<double>(to - from) / static_cast<double>(ring_.size());
}

} // namespace syncscope::recorder
