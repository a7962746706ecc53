#pragma once

#include <syncscope/schema/arena.hpp>
#include <syncscope/schema/tap.hpp>

#include <vector>

namespace syncscope {

/// A record of a kind with every member at its default, for `std::visit` to dispatch on.
Record blankRecord(RecordKind kind);

void setOrder(Record& record, std::uint64_t order);

/// A copy of a record whose spans and strings live in `arena`.
Record copyInto(Arena& arena, const Record& record);

/// Records in memory, with all that they borrow.
class RecordLog {
public:
    /// Copies a record in, and returns the copy.
    Record& add(const Record& record);
    void clear();

    /// Puts the records in the order in which they were made, and drops second copies.
    void sortByOrder();

    [[nodiscard]] const std::vector<Record>& records() const { return records_; }
    [[nodiscard]] bool empty() const { return records_.empty(); }
    [[nodiscard]] std::size_t bytes() const {
        return arena_.bytes() + records_.size() * sizeof(Record);
    }

    /// The records of one kind. They borrow from this log.
    template <class R>
    [[nodiscard]] std::vector<R> all() const {
        std::vector<R> found;
        for (const Record& record : records_) {
            if (const R* each = std::get_if<R>(&record)) {
                found.push_back(*each);
            }
        }
        return found;
    }

private:
    Arena arena_;
    std::vector<Record> records_;
};

/// A Tap that keeps everything in memory, without bound: for tests and short experiments.
class MemoryTap : public Tap, public RecordLog {
public:
    void record(const Record& record) noexcept override {
        const std::uint64_t order = records().size();
        setOrder(add(record), order);
    }
};

} // namespace syncscope
