#pragma once

#include <syncscope/schema/records.hpp>

#include <atomic>
#include <cstddef>
#include <functional>
#include <vector>

namespace syncscope::recorder {

/// A bounded queue of records from one thread to one other, with no lock and no allocation. A
/// record and all that it borrows lie together in a ring of bytes, and are read in place.
/// (Packaged queues hold elements of one size, and a record takes from 200 bytes to megabytes.)
class RecordQueue {
public:
    explicit RecordQueue(std::size_t bytes);

    // For the producer.

    /// Whether a record of `sizeOf(record)` bytes would fit the queue when it is empty.
    [[nodiscard]] bool couldHold(std::size_t recordBytes) const;
    [[nodiscard]] bool isHalfEmpty() const { return wordsWaiting() <= ring_.size() / 2; }
    [[nodiscard]] bool isFilling() const { return wordsWaiting() > ring_.size() / 4; }
    /// Copies a record in, or returns false if there is no room.
    bool push(const Record& record, std::size_t recordBytes, std::uint64_t order);

    // For the consumer.

    /// Takes out the records that are waiting now. Returns the share of the queue that they took.
    double drain(const std::function<void(const Record&)>& take);

private:
    using Word = std::uint64_t;

    [[nodiscard]] std::uint64_t wordsWaiting() const;

    /// An entry is its length in words, then the record. A length of 0 skips to the ring's start.
    std::vector<Word> ring_;
    // Both count words since the start. Apart, so that the two threads do not share a cache line.
    alignas(64) std::atomic<std::uint64_t> written_ = 0;
    alignas(64) std::atomic<std::uint64_t> read_ = 0;
};

} // namespace syncscope::recorder
