#pragma once

#include "store/database.hpp"

#include <syncscope/schema/rows.hpp>

namespace syncscope::recorder {

/// Fills the tables behind the SQL views (tables.sql).
class ViewRows {
public:
    /// The kinds that have rows.
    static constexpr RecordSet kKinds =
        RecordSet::of({RecordKind::Packet, RecordKind::Snapshot, RecordKind::Ack,
                       RecordKind::Intent, RecordKind::Event, RecordKind::Reconcile});

    explicit ViewRows(Database& database);

    /// Names the match's intent and event types. Call it before write().
    void describe(const Description& description);

    /// Writes the rows of one slice's records.
    void write(std::int64_t piece, std::span<const Record> records);

private:
    class SliceRows;

    Statement insertLayout_;
    Statement insertRun_;
    Statement insertMessage_;
    Statement insertIntent_;
    Statement insertEvent_;
    Statement insertCorrection_;
    std::vector<std::vector<Slot>> intentSlots_;
    std::vector<std::vector<Slot>> eventSlots_;
    std::int64_t runs_ = 0;
};

} // namespace syncscope::recorder
