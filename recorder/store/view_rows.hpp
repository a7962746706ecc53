#pragma once

#include "store/run_table.hpp"

#include <syncscope/schema/rows.hpp>

#include <array>
#include <map>
#include <unordered_map>

namespace syncscope::recorder {

/// Fills the tables behind the SQL views (tables.sql).
class ViewRows {
public:
    /// The kinds that have rows.
    static constexpr RecordSet kKinds = RecordSet::of(
        {RecordKind::Packet, RecordKind::Snapshot, RecordKind::Ack, RecordKind::Intent,
         RecordKind::Event, RecordKind::Reconcile, RecordKind::Name});

    explicit ViewRows(Database& database);

    /// Names a piece's intent and event types. Call it before writing that piece's rows.
    void describe(std::size_t piece, const Description& description);

    /// Takes one slice's records. Their runs wait in memory, as the slice does in its OpenPack.
    void add(std::int64_t piece, std::span<const Record> records);
    [[nodiscard]] std::array<RunTable*, 3> runs() { return {&messages_, &intents_, &events_}; }

    /// A rollback takes back rows and values that later ones would refer to.
    void afterRollback();

private:
    struct Message;

    /// The intent or event types of a file. Sides may differ in theirs, so the views number them
    /// anew.
    struct Types {
        std::vector<Layout> layouts;
        std::vector<std::vector<Slot>> slots;
        std::map<std::size_t, std::vector<std::size_t>> numbersOfPiece;

        /// A type that its side does not describe gets a number that no layout has.
        [[nodiscard]] std::size_t numberOf(std::int64_t piece, std::uint16_t type) const;
    };

    void add(RunKey key, const Message& message);
    Cell share(const Types& types, std::size_t type, std::span<const Value> values);
    /// The id in `shared_values` of what `key` stands for; `make()` gives that if it is new.
    template <class Make>
    Cell sharedId(std::string key, Make make);

    Statement insertLayout_;
    Statement insertName_;
    Statement insertShared_;
    Statement insertCorrection_;
    RunTable messages_;
    RunTable intents_;
    RunTable events_;
    Types intentTypes_;
    Types eventTypes_;
    std::unordered_map<std::string, std::int64_t> sharedIds_; ///< The recent ones.
    std::int64_t lastSharedId_;
};

} // namespace syncscope::recorder
