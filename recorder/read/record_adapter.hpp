#pragma once

#include <syncscope/recorder/slice.hpp>
#include <syncscope/schema/arena.hpp>

namespace syncscope::recorder {

/// Changes a side's records as they are read, so that the side fits the rest of its match. Files
/// are never changed, and a record keeps its kind and its `order`. Any thread may call it.
class RecordAdapter {
public:
    RecordAdapter() = default;
    RecordAdapter(const RecordAdapter&) = delete;
    RecordAdapter& operator=(const RecordAdapter&) = delete;
    virtual ~RecordAdapter() = default;

    /// New lists borrow from `arena`.
    virtual void adapt(Record& record, Arena& arena) const = 0;
    /// Makes a slice's summary agree with its adapted records.
    virtual void adapt(SliceSummary& summary, Arena& arena) const = 0;

    /// Tells cached blocks apart: two adapters with the same signature for a slice change its
    /// records alike. The summary is the one that all of the side's adapters have left.
    [[nodiscard]] virtual std::uint64_t signature(const SliceSummary& slice) const = 0;
};

} // namespace syncscope::recorder
