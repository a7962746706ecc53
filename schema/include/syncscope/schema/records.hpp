#pragma once

// Every record is a plain struct whose spans and strings are borrowed. `time` is on the recording
// side's own clock. `order` is the record's place among all of that side's: the recorder sets it.
// records.capnp defines the stored form, and members.hpp joins the two.

#include <syncscope/schema/records/context.hpp>
#include <syncscope/schema/records/play.hpp>
#include <syncscope/schema/records/session.hpp>
#include <syncscope/schema/records/state.hpp>
#include <syncscope/schema/records/traffic.hpp>

#include <initializer_list>
#include <variant>

namespace syncscope {

using Record = std::variant<Connection, Control, TickTiming, Packet, Intent, IntentApplied,
                            Influence, Snapshot, Ack, ServerState, ReceivedState, PredictedState,
                            Reconcile, Frame, Action, Rewind, Event, Notice, Mark, Gap, RoundStart,
                            NameEntry, LogLine, CounterSample>;

/// The alternatives of Record, in order. Recordings store these numbers.
enum class RecordKind : std::uint8_t {
    Connection,
    Control,
    TickTiming,
    Packet,
    Intent,
    IntentApplied,
    Influence,
    Snapshot,
    Ack,
    ServerState,
    ReceivedState,
    PredictedState,
    Reconcile,
    Frame,
    Action,
    Rewind,
    Event,
    Notice,
    Mark,
    Gap,
    Round,
    Name,
    Log,
    Counter,
};

inline constexpr std::size_t kRecordKinds = std::variant_size_v<Record>;

template <class R>
inline constexpr RecordKind kKindOf = static_cast<RecordKind>(Record(R{}).index());

constexpr RecordKind kindOf(const Record& record) {
    return static_cast<RecordKind>(record.index());
}

Time timeOf(const Record& record);
std::uint64_t orderOf(const Record& record);

/// The client that a record concerns, or kNoClient.
ClientId clientOf(const Record& record);

/// A set of record kinds: bit n stands for kind n.
struct RecordSet {
    std::uint32_t bits = 0;

    static constexpr RecordSet all() { return {(1U << kRecordKinds) - 1}; }
    static constexpr RecordSet of(std::initializer_list<RecordKind> kinds) {
        RecordSet set;
        for (const RecordKind kind : kinds) {
            set.add(kind);
        }
        return set;
    }

    constexpr void add(RecordKind kind) { bits |= 1U << static_cast<unsigned>(kind); }
    [[nodiscard]] constexpr bool has(RecordKind kind) const {
        return ((bits >> static_cast<unsigned>(kind)) & 1U) != 0;
    }

    friend constexpr bool operator==(RecordSet, RecordSet) = default;
};

} // namespace syncscope
