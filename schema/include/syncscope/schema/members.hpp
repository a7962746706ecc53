#pragma once

// The members of each record, named as records.capnp names them but in snake_case. Copying,
// storing and the text forms all work from these tables.

#include <syncscope/schema/records.hpp>

#include <type_traits>

namespace syncscope {

/// Stands for a type in a call: `forEachMember(Of<Packet>(), visit)` calls
/// `visit(name, pointerToMember)` for each member of Packet, in order.
template <class T>
struct Of {};

template <class T>
inline constexpr bool kIsSpan = false;
template <class T>
inline constexpr bool kIsSpan<std::span<const T>> = true;

template <class T>
inline constexpr bool kIsOptional = false;
template <class T>
inline constexpr bool kIsOptional<std::optional<T>> = true;

/// A record, or an element of one of its lists.
template <class T>
concept HasMembers = requires { forEachMember(Of<T>(), [](auto, auto) {}); };

constexpr void forEachMember(Of<Connection>, auto&& visit) {
    visit("time_us", &Connection::time);
    visit("client", &Connection::client);
    visit("epoch", &Connection::epoch);
    visit("change", &Connection::change);
    visit("tick", &Connection::tick);
    visit("player_name", &Connection::playerName);
    visit("address", &Connection::address);
    visit("reason", &Connection::reason);
    visit("order", &Connection::order);
}

constexpr void forEachMember(Of<Control>, auto&& visit) {
    visit("time_us", &Control::time);
    visit("client", &Control::client);
    visit("epoch", &Control::epoch);
    visit("from_tick", &Control::fromTick);
    visit("entities", &Control::entities);
    visit("order", &Control::order);
    visit("owned", &Control::owned);
}

constexpr void forEachMember(Of<QueueDepth>, auto&& visit) {
    visit("client", &QueueDepth::client);
    visit("intents", &QueueDepth::intents);
}

constexpr void forEachMember(Of<TickTiming>, auto&& visit) {
    visit("time_us", &TickTiming::time);
    visit("tick", &TickTiming::tick);
    visit("duration_us", &TickTiming::duration);
    visit("queues", &TickTiming::queues);
    visit("order", &TickTiming::order);
}

constexpr void forEachMember(Of<Notice>, auto&& visit) {
    visit("time_us", &Notice::time);
    visit("client", &Notice::client);
    visit("epoch", &Notice::epoch);
    visit("tick", &Notice::tick);
    visit("topic", &Notice::topic);
    visit("text", &Notice::text);
    visit("amount", &Notice::amount);
    visit("order", &Notice::order);
}

constexpr void forEachMember(Of<Mark>, auto&& visit) {
    visit("time_us", &Mark::time);
    visit("client", &Mark::client);
    visit("tick", &Mark::tick);
    visit("source", &Mark::source);
    visit("text", &Mark::text);
    visit("order", &Mark::order);
}

constexpr void forEachMember(Of<Gap>, auto&& visit) {
    visit("time_us", &Gap::time);
    visit("until_us", &Gap::until);
    visit("kinds", &Gap::kinds);
    visit("dropped", &Gap::dropped);
    visit("reason", &Gap::reason);
    visit("order", &Gap::order);
}

constexpr void forEachMember(Of<Cost>, auto&& visit) {
    visit("part", &Cost::part);
    visit("index", &Cost::index);
    visit("field", &Cost::field);
    visit("bits", &Cost::bits);
}

constexpr void forEachMember(Of<Packet>, auto&& visit) {
    visit("time_us", &Packet::time);
    visit("client", &Packet::client);
    visit("epoch", &Packet::epoch);
    visit("direction", &Packet::direction);
    visit("sequence", &Packet::sequence);
    visit("raw_sequence", &Packet::rawSequence);
    visit("sequence_bits", &Packet::sequenceBits);
    visit("bytes", &Packet::bytes);
    visit("fate", &Packet::fate);
    visit("purpose", &Packet::purpose);
    visit("first_intent", &Packet::firstIntent);
    visit("intent_count", &Packet::intentCount);
    visit("snapshot_tick", &Packet::snapshotTick);
    visit("events", &Packet::events);
    visit("costs", &Packet::costs);
    visit("order", &Packet::order);
}

constexpr void forEachMember(Of<SnapshotEntry>, auto&& visit) {
    visit("entity", &SnapshotEntry::entity);
    visit("coverage", &SnapshotEntry::coverage);
}

constexpr void forEachMember(Of<Snapshot>, auto&& visit) {
    visit("time_us", &Snapshot::time);
    visit("client", &Snapshot::client);
    visit("epoch", &Snapshot::epoch);
    visit("tick", &Snapshot::tick);
    visit("packet", &Snapshot::packet);
    visit("part", &Snapshot::part);
    visit("parts", &Snapshot::parts);
    visit("full", &Snapshot::full);
    visit("baseline", &Snapshot::baseline);
    visit("last_intent", &Snapshot::lastIntent);
    visit("outcome", &Snapshot::outcome);
    visit("view_hash", &Snapshot::viewHash);
    visit("entities", &Snapshot::entities);
    visit("order", &Snapshot::order);
}

constexpr void forEachMember(Of<Ack>, auto&& visit) {
    visit("time_us", &Ack::time);
    visit("client", &Ack::client);
    visit("epoch", &Ack::epoch);
    visit("direction", &Ack::direction);
    visit("packet", &Ack::packet);
    visit("acked_packet", &Ack::ackedPacket);
    visit("acked_before", &Ack::ackedBefore);
    visit("acked_snapshot", &Ack::ackedSnapshot);
    visit("acked_intent", &Ack::ackedIntent);
    visit("acked_event", &Ack::ackedEvent);
    visit("order", &Ack::order);
}

constexpr void forEachMember(Of<Intent>, auto&& visit) {
    visit("time_us", &Intent::time);
    visit("client", &Intent::client);
    visit("epoch", &Intent::epoch);
    visit("sequence", &Intent::sequence);
    visit("type", &Intent::type);
    visit("tick", &Intent::tick);
    visit("input_time_us", &Intent::inputTime);
    visit("view_tick", &Intent::viewTick);
    visit("duration_us", &Intent::duration);
    visit("values", &Intent::values);
    visit("claimed_entity", &Intent::claimedEntity);
    visit("claimed_kind", &Intent::claimedKind);
    visit("claimed", &Intent::claimed);
    visit("order", &Intent::order);
}

constexpr void forEachMember(Of<IntentApplied>, auto&& visit) {
    visit("time_us", &IntentApplied::time);
    visit("client", &IntentApplied::client);
    visit("epoch", &IntentApplied::epoch);
    visit("tick", &IntentApplied::tick);
    visit("sequence", &IntentApplied::sequence);
    visit("source", &IntentApplied::source);
    visit("repeated", &IntentApplied::repeated);
    visit("arrival_us", &IntentApplied::arrival);
    visit("verdict", &IntentApplied::verdict);
    visit("reason", &IntentApplied::reason);
    visit("order", &IntentApplied::order);
}

constexpr void forEachMember(Of<Influence>, auto&& visit) {
    visit("time_us", &Influence::time);
    visit("tick", &Influence::tick);
    visit("entity", &Influence::entity);
    visit("fields", &Influence::fields);
    visit("distance", &Influence::distance);
    visit("source", &Influence::source);
    visit("reason", &Influence::reason);
    visit("order", &Influence::order);
    visit("client", &Influence::client);
    visit("epoch", &Influence::epoch);
    visit("intent", &Influence::intent);
}

constexpr void forEachMember(Of<Action>, auto&& visit) {
    visit("time_us", &Action::time);
    visit("client", &Action::client);
    visit("epoch", &Action::epoch);
    visit("id", &Action::id);
    visit("phase", &Action::phase);
    visit("intent", &Action::intent);
    visit("tick", &Action::tick);
    visit("entity", &Action::entity);
    visit("name", &Action::name);
    visit("reason", &Action::reason);
    visit("order", &Action::order);
}

constexpr void forEachMember(Of<Rewind>, auto&& visit) {
    visit("time_us", &Rewind::time);
    visit("client", &Rewind::client);
    visit("epoch", &Rewind::epoch);
    visit("action", &Rewind::action);
    visit("intent", &Rewind::intent);
    visit("tick", &Rewind::tick);
    visit("claimed_tick", &Rewind::claimedTick);
    visit("used_tick", &Rewind::usedTick);
    visit("clamp", &Rewind::clamp);
    visit("target", &Rewind::target);
    visit("target_kind", &Rewind::targetKind);
    visit("target_values", &Rewind::targetValues);
    visit("hit", &Rewind::hit);
    visit("margin", &Rewind::margin);
    visit("order", &Rewind::order);
}

constexpr void forEachMember(Of<Event>, auto&& visit) {
    visit("time_us", &Event::time);
    visit("client", &Event::client);
    visit("epoch", &Event::epoch);
    visit("id", &Event::id);
    visit("type", &Event::type);
    visit("tick", &Event::tick);
    visit("values", &Event::values);
    visit("action_client", &Event::actionClient);
    visit("action", &Event::action);
    visit("arrival_us", &Event::arrival);
    visit("late", &Event::late);
    visit("order", &Event::order);
}

constexpr void forEachMember(Of<EntityRow>, auto&& visit) {
    visit("id", &EntityRow::id);
    visit("kind", &EntityRow::kind);
    visit("flags", &EntityRow::flags);
    visit("mode", &EntityRow::mode);
    visit("age", &EntityRow::age);
}

constexpr void forEachMember(Of<ServerState>, auto&& visit) {
    visit("time_us", &ServerState::time);
    visit("tick", &ServerState::tick);
    visit("rows", &ServerState::rows);
    visit("values", &ServerState::values);
    visit("order", &ServerState::order);
}

constexpr void forEachMember(Of<ReceivedState>, auto&& visit) {
    visit("time_us", &ReceivedState::time);
    visit("client", &ReceivedState::client);
    visit("epoch", &ReceivedState::epoch);
    visit("tick", &ReceivedState::tick);
    visit("rows", &ReceivedState::rows);
    visit("values", &ReceivedState::values);
    visit("order", &ReceivedState::order);
}

constexpr void forEachMember(Of<PredictedState>, auto&& visit) {
    visit("time_us", &PredictedState::time);
    visit("client", &PredictedState::client);
    visit("epoch", &PredictedState::epoch);
    visit("tick", &PredictedState::tick);
    visit("intent", &PredictedState::intent);
    visit("replay", &PredictedState::replay);
    visit("rows", &PredictedState::rows);
    visit("values", &PredictedState::values);
    visit("order", &PredictedState::order);
}

constexpr void forEachMember(Of<Frame>, auto&& visit) {
    visit("time_us", &Frame::time);
    visit("client", &Frame::client);
    visit("epoch", &Frame::epoch);
    visit("render_tick", &Frame::renderTick);
    visit("predicted_tick", &Frame::predictedTick);
    visit("buffer_depth_us", &Frame::bufferDepth);
    visit("buffer_mode", &Frame::bufferMode);
    visit("rows", &Frame::rows);
    visit("values", &Frame::values);
    visit("order", &Frame::order);
}

constexpr void forEachMember(Of<Difference>, auto&& visit) {
    visit("slot", &Difference::slot);
    visit("predicted", &Difference::predicted);
    visit("server", &Difference::server);
}

constexpr void forEachMember(Of<Reconcile>, auto&& visit) {
    visit("time_us", &Reconcile::time);
    visit("client", &Reconcile::client);
    visit("epoch", &Reconcile::epoch);
    visit("tick", &Reconcile::tick);
    visit("entity", &Reconcile::entity);
    visit("kind", &Reconcile::kind);
    visit("acked_intent", &Reconcile::ackedIntent);
    visit("compared_intent", &Reconcile::comparedIntent);
    visit("decision", &Reconcile::decision);
    visit("first_replayed", &Reconcile::firstReplayed);
    visit("replayed", &Reconcile::replayed);
    visit("magnitude", &Reconcile::magnitude);
    visit("visible_jump", &Reconcile::visibleJump);
    visit("differences", &Reconcile::differences);
    visit("order", &Reconcile::order);
    visit("start", &Reconcile::start);
}

constexpr void forEachMember(Of<RoundStart>, auto&& visit) {
    visit("time_us", &RoundStart::time);
    visit("name", &RoundStart::name);
    visit("order", &RoundStart::order);
}

constexpr void forEachMember(Of<NameEntry>, auto&& visit) {
    visit("time_us", &NameEntry::time);
    visit("subject", &NameEntry::subject);
    visit("key", &NameEntry::key);
    visit("text", &NameEntry::text);
    visit("order", &NameEntry::order);
}

constexpr void forEachMember(Of<LogLine>, auto&& visit) {
    visit("time_us", &LogLine::time);
    visit("client", &LogLine::client);
    visit("entity", &LogLine::entity);
    visit("tick", &LogLine::tick);
    visit("level", &LogLine::level);
    visit("category", &LogLine::category);
    visit("text", &LogLine::text);
    visit("order", &LogLine::order);
}

constexpr void forEachMember(Of<CounterSample>, auto&& visit) {
    visit("time_us", &CounterSample::time);
    visit("client", &CounterSample::client);
    visit("tick", &CounterSample::tick);
    visit("name", &CounterSample::name);
    visit("value", &CounterSample::value);
    visit("unit", &CounterSample::unit);
    visit("order", &CounterSample::order);
}

/// Calls `visit` with each span and string of a record.
template <class R>
constexpr void forEachBorrowed(R& record, auto&& visit) {
    forEachMember(Of<std::remove_const_t<R>>(), [&]<class M, class C>(auto, M C::* member) {
        if constexpr (kIsSpan<M> || std::is_same_v<M, std::string_view>) {
            visit(record.*member);
        }
    });
}

} // namespace syncscope
