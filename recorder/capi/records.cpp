// The syncscope_record_* functions: each C record as its C++ twin.

#include "record_check.hpp"

namespace syncscope::capi {
namespace {

Time sideTime(std::int64_t micros) {
    return Time(Micros(micros));
}

template <class T>
std::optional<T> maybe(syncscope_maybe_int given) {
    return given.present != 0 ? std::optional(T{given.value}) : std::nullopt;
}

std::optional<double> maybe(syncscope_maybe_real given) {
    return given.present != 0 ? std::optional(given.value) : std::nullopt;
}

std::optional<Time> maybeTime(syncscope_maybe_int given) {
    return given.present != 0 ? std::optional(sideTime(given.value)) : std::nullopt;
}

ClientId maybeClient(syncscope_maybe_int given) {
    return given.present != 0 ? ClientId{static_cast<std::uint32_t>(given.value)} : kNoClient;
}

EntityId maybeEntity(syncscope_maybe_entity given) {
    return given.present != 0 ? EntityId{given.value} : kNoEntity;
}

Connection twin(const syncscope_connection& c, RecordCheck& check) {
    return {.time = sideTime(c.time_us),
            .client = {c.client},
            .epoch = {c.epoch},
            .change = check.choice(c.change, ConnectionChange::Disconnected),
            .tick = maybe<Tick>(c.tick),
            .playerName = check.text(c.player_name),
            .address = check.text(c.address),
            .reason = check.text(c.reason)};
}

Control twin(const syncscope_control& c, RecordCheck& check) {
    return {.time = sideTime(c.time_us),
            .client = {c.client},
            .epoch = {c.epoch},
            .fromTick = {c.from_tick},
            .entities = check.list<EntityId>(c.entities, c.entity_count)};
}

TickTiming twin(const syncscope_tick_timing& c, RecordCheck& check) {
    return {.time = sideTime(c.time_us),
            .tick = {c.tick},
            .duration = Micros(c.duration_us),
            .queues = check.list<QueueDepth>(c.queues, c.queue_count)};
}

Notice twin(const syncscope_notice& c, RecordCheck& check) {
    return {.time = sideTime(c.time_us),
            .client = maybeClient(c.client),
            .epoch = {c.epoch},
            .tick = maybe<Tick>(c.tick),
            .topic = check.text(c.topic),
            .text = check.text(c.text),
            .amount = maybe(c.amount)};
}

Mark twin(const syncscope_mark& c, RecordCheck& check) {
    return {.time = sideTime(c.time_us),
            .client = maybeClient(c.client),
            .tick = maybe<Tick>(c.tick),
            .source = check.choice(c.source, MarkSource::Bookmark),
            .text = check.text(c.text)};
}

Gap twin(const syncscope_gap& c, RecordCheck& check) {
    check.require(c.until_us >= c.time_us, "the gap ends before it begins");
    return {.time = sideTime(c.time_us),
            .until = sideTime(c.until_us),
            .kinds = c.kinds,
            .dropped = c.dropped,
            .reason = check.text(c.reason)};
}

Packet twin(const syncscope_packet& c, RecordCheck& check) {
    check.require(c.sequence_bits <= 32, "sequence_bits is more than 32");
    return {.time = sideTime(c.time_us),
            .client = {c.client},
            .epoch = {c.epoch},
            .direction = check.choice(c.direction, Direction::Up),
            .sequence = maybe<PacketSeq>(c.sequence),
            .rawSequence = c.raw_sequence,
            .sequenceBits = static_cast<std::uint8_t>(c.sequence_bits),
            .bytes = c.bytes,
            .fate = check.choice(c.fate, Fate::Refused),
            .purpose = check.choice(c.purpose, Purpose::Upload),
            .firstIntent = maybe<IntentSeq>(c.first_intent),
            .intentCount = c.intent_count,
            .snapshotTick = maybe<Tick>(c.snapshot_tick),
            .events = check.list<EventId>(c.events, c.event_count),
            .costs = check.list(c.costs, c.cost_count, &Cost::part, Part::Upload)};
}

Snapshot twin(const syncscope_snapshot& c, RecordCheck& check) {
    const auto hash = static_cast<std::uint32_t>(c.view_hash.value);
    return {.time = sideTime(c.time_us),
            .client = {c.client},
            .epoch = {c.epoch},
            .tick = {c.tick},
            .packet = maybe<PacketSeq>(c.packet),
            .part = c.part,
            .parts = std::max<std::uint16_t>(c.parts, 1),
            .full = c.full != 0,
            .baseline = maybe<Tick>(c.baseline),
            .lastIntent = maybe<IntentSeq>(c.last_intent),
            .outcome = check.choice(c.outcome, SnapshotOutcome::Undecodable),
            .viewHash = c.view_hash.present != 0 ? std::optional(hash) : std::nullopt,
            .entities = check.list(c.entities, c.entity_count, &SnapshotEntry::coverage,
                                   Coverage::Threshold)};
}

Ack twin(const syncscope_ack& c, RecordCheck& check) {
    return {.time = sideTime(c.time_us),
            .client = {c.client},
            .epoch = {c.epoch},
            .direction = check.choice(c.direction, Direction::Up),
            .packet = maybe<PacketSeq>(c.packet),
            .ackedPacket = maybe<PacketSeq>(c.acked_packet),
            .ackedBefore = c.acked_before,
            .ackedSnapshot = maybe<Tick>(c.acked_snapshot),
            .ackedIntent = maybe<IntentSeq>(c.acked_intent),
            .ackedEvent = maybe<EventId>(c.acked_event)};
}

Intent twin(const syncscope_intent& c, RecordCheck& check) {
    return {.time = sideTime(c.time_us),
            .client = {c.client},
            .epoch = {c.epoch},
            .sequence = {c.sequence},
            .type = c.type,
            .tick = maybe<Tick>(c.tick),
            .inputTime = maybeTime(c.input_time_us),
            .viewTick = maybe(c.view_tick),
            .duration = maybe<Micros>(c.duration_us),
            .values = check.intentRow(c.type, c.values),
            .claimedEntity = maybeEntity(c.claimed_entity),
            .claimedKind = c.claimed_kind,
            .claimed = check.entityRow(c.claimed_kind, c.claimed)};
}

IntentApplied twin(const syncscope_intent_applied& c, RecordCheck& check) {
    return {.time = sideTime(c.time_us),
            .client = {c.client},
            .epoch = {c.epoch},
            .tick = {c.tick},
            .sequence = maybe<IntentSeq>(c.sequence),
            .source = check.choice(c.source, IntentSource::Late),
            .repeated = maybe<IntentSeq>(c.repeated),
            .arrival = maybeTime(c.arrival_us),
            .verdict = check.choice(c.verdict, Verdict::Flagged),
            .reason = check.text(c.reason)};
}

Influence twin(const syncscope_influence& c, RecordCheck& check) {
    return {.time = sideTime(c.time_us),
            .tick = {c.tick},
            .entity = {c.entity},
            .fields = check.list<std::uint16_t>(c.fields, c.field_count),
            .distance = maybe(c.distance),
            .source = maybeEntity(c.source),
            .reason = check.text(c.reason)};
}

Action twin(const syncscope_action& c, RecordCheck& check) {
    return {.time = sideTime(c.time_us),
            .client = {c.client},
            .epoch = {c.epoch},
            .id = {c.id},
            .phase = check.choice(c.phase, ActionPhase::Ended),
            .intent = maybe<IntentSeq>(c.intent),
            .tick = maybe<Tick>(c.tick),
            .entity = maybeEntity(c.entity),
            .name = check.text(c.name),
            .reason = check.text(c.reason)};
}

Rewind twin(const syncscope_rewind& c, RecordCheck& check) {
    return {.time = sideTime(c.time_us),
            .client = {c.client},
            .epoch = {c.epoch},
            .action = {c.action},
            .intent = maybe<IntentSeq>(c.intent),
            .tick = {c.tick},
            .claimedTick = c.claimed_tick,
            .usedTick = c.used_tick,
            .clamp = check.choice(c.clamp, Clamp::History),
            .target = {c.target},
            .targetKind = c.target_kind,
            .targetValues = check.entityRow(c.target_kind, c.target_values),
            .hit = c.hit != 0,
            .margin = maybe(c.margin)};
}

Event twin(const syncscope_event& c, RecordCheck& check) {
    return {.time = sideTime(c.time_us),
            .client = maybeClient(c.client),
            .epoch = {c.epoch},
            .id = {c.id},
            .type = c.type,
            .tick = {c.tick},
            .values = check.eventRow(c.type, c.values),
            .actionClient = maybeClient(c.action_client),
            .action = maybe<ActionId>(c.action),
            .arrival = maybeTime(c.arrival_us),
            .late = c.late != 0};
}

ServerState twin(const syncscope_server_state& c, RecordCheck& check) {
    return check.withBatch(c.batch, ServerState{.time = sideTime(c.time_us), .tick = {c.tick}});
}

ReceivedState twin(const syncscope_received_state& c, RecordCheck& check) {
    return check.withBatch(c.batch, ReceivedState{.time = sideTime(c.time_us),
                                                  .client = {c.client},
                                                  .epoch = {c.epoch},
                                                  .tick = {c.tick}});
}

PredictedState twin(const syncscope_predicted_state& c, RecordCheck& check) {
    return check.withBatch(c.batch, PredictedState{.time = sideTime(c.time_us),
                                                   .client = {c.client},
                                                   .epoch = {c.epoch},
                                                   .tick = {c.tick},
                                                   .intent = maybe<IntentSeq>(c.intent),
                                                   .replay = c.replay != 0});
}

Frame twin(const syncscope_frame& c, RecordCheck& check) {
    return check.withBatch(c.batch,
                           Frame{.time = sideTime(c.time_us),
                                 .client = {c.client},
                                 .epoch = {c.epoch},
                                 .renderTick = maybe(c.render_tick),
                                 .predictedTick = maybe(c.predicted_tick),
                                 .bufferDepth = maybe<Micros>(c.buffer_depth_us),
                                 .bufferMode = check.choice(c.buffer_mode, BufferMode::Fallback)});
}

Reconcile twin(const syncscope_reconcile& c, RecordCheck& check) {
    return {.time = sideTime(c.time_us),
            .client = {c.client},
            .epoch = {c.epoch},
            .tick = {c.tick},
            .entity = {c.entity},
            .kind = c.kind,
            .ackedIntent = maybe<IntentSeq>(c.acked_intent),
            .comparedIntent = maybe<IntentSeq>(c.compared_intent),
            .decision = check.choice(c.decision, Decision::Adopted),
            .firstReplayed = maybe<IntentSeq>(c.first_replayed),
            .replayed = c.replayed,
            .magnitude = c.magnitude,
            .visibleJump = c.visible_jump,
            .differences = check.list<Difference>(c.differences, c.difference_count)};
}

RoundStart twin(const syncscope_round& given, RecordCheck& check) {
    const auto c = check.current(given);
    return {.time = sideTime(c.time_us), .name = check.text(c.name)};
}

NameEntry twin(const syncscope_name& given, RecordCheck& check) {
    const auto c = check.current(given);
    return {.time = sideTime(c.time_us),
            .subject = check.choice(c.subject, NameSubject::Text),
            .key = c.key,
            .text = check.text(c.text)};
}

LogLine twin(const syncscope_log& given, RecordCheck& check) {
    const auto c = check.current(given);
    return {.time = sideTime(c.time_us),
            .client = maybeClient(c.client),
            .entity = maybeEntity(c.entity),
            .tick = maybe<Tick>(c.tick),
            .level = check.choice(c.level, LogLevel::Error),
            .category = check.text(c.category),
            .text = check.text(c.text)};
}

CounterSample twin(const syncscope_counter& given, RecordCheck& check) {
    const auto c = check.current(given);
    return {.time = sideTime(c.time_us),
            .client = maybeClient(c.client),
            .tick = maybe<Tick>(c.tick),
            .name = check.text(c.name),
            .value = c.value,
            .unit = check.text(c.unit)};
}

Control twin(const syncscope_control_ex& given, RecordCheck& check) {
    const auto c = check.current(given);
    Control control = twin(c.base, check);
    control.owned = check.list<EntityId>(c.owned, c.owned_count);
    return control;
}

Influence twin(const syncscope_influence_ex& given, RecordCheck& check) {
    const auto c = check.current(given);
    Influence influence = twin(c.base, check);
    influence.client = maybeClient(c.client);
    influence.epoch = {c.epoch};
    influence.intent = maybe<IntentSeq>(c.intent);
    return influence;
}

Reconcile twin(const syncscope_reconcile_ex& given, RecordCheck& check) {
    const auto c = check.current(given);
    Reconcile reconcile = twin(c.base, check);
    reconcile.start = check.entityRow(c.base.kind, c.start);
    return reconcile;
}

template <class CRecord>
syncscope_status pass(syncscope_tap* tap, const CRecord* record) noexcept {
    if (tap == nullptr) {
        return SYNCSCOPE_OK;
    }
    if (record == nullptr) {
        return fail(SYNCSCOPE_INVALID_ARGUMENT, "record is NULL");
    }
    RecordCheck check(*tap);
    const Record converted = twin(*record, check);
    if (check.fault() != nullptr) {
        return fail(SYNCSCOPE_INVALID_ARGUMENT, check.fault());
    }
    tap->sink.record(converted);
    return tap->owner.isThisOne() ? SYNCSCOPE_OK : fail(SYNCSCOPE_FAILED, recorder::kForkedProblem);
}

} // namespace
} // namespace syncscope::capi

#define SYNCSCOPE_DEFINE_RECORD(name)                                                              \
    syncscope_status syncscope_record_##name(syncscope_tap* tap, const syncscope_##name* record) { \
        return syncscope::capi::pass(tap, record);                                                 \
    }

SYNCSCOPE_DEFINE_RECORD(connection)
SYNCSCOPE_DEFINE_RECORD(control)
SYNCSCOPE_DEFINE_RECORD(tick_timing)
SYNCSCOPE_DEFINE_RECORD(packet)
SYNCSCOPE_DEFINE_RECORD(intent)
SYNCSCOPE_DEFINE_RECORD(intent_applied)
SYNCSCOPE_DEFINE_RECORD(influence)
SYNCSCOPE_DEFINE_RECORD(snapshot)
SYNCSCOPE_DEFINE_RECORD(ack)
SYNCSCOPE_DEFINE_RECORD(server_state)
SYNCSCOPE_DEFINE_RECORD(received_state)
SYNCSCOPE_DEFINE_RECORD(predicted_state)
SYNCSCOPE_DEFINE_RECORD(reconcile)
SYNCSCOPE_DEFINE_RECORD(frame)
SYNCSCOPE_DEFINE_RECORD(action)
SYNCSCOPE_DEFINE_RECORD(rewind)
SYNCSCOPE_DEFINE_RECORD(event)
SYNCSCOPE_DEFINE_RECORD(notice)
SYNCSCOPE_DEFINE_RECORD(mark)
SYNCSCOPE_DEFINE_RECORD(gap)
SYNCSCOPE_DEFINE_RECORD(round)
SYNCSCOPE_DEFINE_RECORD(name)
SYNCSCOPE_DEFINE_RECORD(log)
SYNCSCOPE_DEFINE_RECORD(counter)
SYNCSCOPE_DEFINE_RECORD(control_ex)
SYNCSCOPE_DEFINE_RECORD(influence_ex)
SYNCSCOPE_DEFINE_RECORD(reconcile_ex)
