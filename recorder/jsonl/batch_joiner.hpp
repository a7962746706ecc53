#pragma once

#include <syncscope/schema/arena.hpp>
#include <syncscope/schema/records.hpp>

#include <deque>
#include <functional>
#include <unordered_set>

namespace syncscope::recorder {

/// Joins one side's lines of one entity each into batches. A batch takes the time and the place of
/// its first line, so the records after that line wait until it is whole.
class BatchJoiner {
public:
    using Sink = std::function<void(const Record&)>;

    explicit BatchJoiner(Sink sink) : sink_(std::move(sink)) {}

    void add(const Record& record);
    /// Goes ahead of the records that wait, as one of them may come to use the name.
    void addName(NameEntry entry);

    /// Takes a batch of one row. It joins the open batch of its kind if it is of the same step, is
    /// at most `within` later, and has another entity. Throws for a server's entity that is in one
    /// tick twice, and for lines that are not in the order of time.
    void addEntity(const Record& record, std::optional<Micros> within);

    void finish();

private:
    struct Waiting {
        Arena arena;
        Record record;
        std::vector<EntityRow> rows;
        std::vector<Value> values;
        std::unordered_set<EntityId> entities;
    };

    Waiting& hold(const Record& record);
    void passOnWhatIsWhole();

    Sink sink_;
    std::deque<Waiting> waiting_;
    std::array<Waiting*, kRecordKinds> open_{};
};

} // namespace syncscope::recorder
