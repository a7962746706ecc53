#include "side.h"

#include <stdio.h>

enum { IP_UDP_BYTES = 28 };

syncscope_value value_of(int field, double number) {
    return field <= VZ ? (syncscope_value){.real = number}
                       : (syncscope_value){.integer = (int64_t)number};
}

syncscope_values row_of(int slot, const Body* body, syncscope_value values[DRONE_FIELDS]) {
    for (int field = 0; field < width_of(slot); ++field) {
        values[field] = value_of(field, body->v[field]);
    }
    return (syncscope_values){values, (size_t)width_of(slot)};
}

syncscope_row* batch_add(Batch* batch, int slot, const Body* body) {
    batch->value_count += row_of(slot, body, &batch->values[batch->value_count]).count;
    syncscope_row* row = &batch->rows[batch->row_count++];
    *row = (syncscope_row){.id = entity_id(slot), .kind = kind_of(slot)};
    return row;
}

syncscope_batch batch_whole(const Batch* batch) {
    return (syncscope_batch){batch->rows, batch->row_count, {batch->values, batch->value_count}};
}

uint32_t view_hash(const View* view) {
    uint32_t hash = 0;
    for (int slot = 0; slot < SLOTS; ++slot) {
        syncscope_value values[DRONE_FIELDS];
        const Body* body = &view->bodies[slot];
        if (body->present) {
            hash +=
                syncscope_entity_hash(entity_id(slot), kind_of(slot), row_of(slot, body, values));
        }
    }
    return hash;
}

syncscope_packet packet_record(const Side* side, int player, const Header* header,
                               uint32_t direction, const Stream* stream) {
    return (syncscope_packet){.time_us = side->now_us,
                              .client = (uint32_t)player,
                              .epoch = (uint32_t)header->epoch,
                              .direction = direction,
                              .bytes = (uint32_t)stream->size + IP_UDP_BYTES,
                              .sequence = SYNCSCOPE_SOME(header->sequence),
                              .raw_sequence = (uint16_t)header->sequence,
                              .sequence_bits = 16,
                              .fate =
                                  stream->reading ? SYNCSCOPE_FATE_ACCEPTED : SYNCSCOPE_FATE_SENT};
}

void record_intent(const Side* side, int player, uint32_t epoch, const Intent* intent) {
    const syncscope_value values[] = {{.integer = intent->thrust[X]},
                                      {.integer = intent->thrust[Y]},
                                      {.integer = intent->thrust[Z]},
                                      {.integer = intent->button}};
    Body claim = {0};
    for (int axis = 0; axis < 3; ++axis) {
        claim.v[axis] = (double)intent->claim[axis] * STEP;
    }
    syncscope_value claimed[DRONE_FIELDS];
    const syncscope_values row = row_of(player, &claim, claimed);
    claimed[SHIELD].integer = claimed[SCORE].integer = SYNCSCOPE_ABSENT;
    syncscope_record_intent(
        side->tap, &(syncscope_intent){.time_us = side->now_us,
                                       .client = (uint32_t)player,
                                       .epoch = epoch,
                                       .sequence = intent->sequence,
                                       .view_tick = SYNCSCOPE_SOME((double)intent->view * STEP),
                                       .duration_us = SYNCSCOPE_SOME(intent->duration_ms * 1000),
                                       .values = {values, 4},
                                       .claimed_entity = SYNCSCOPE_SOME(entity_id(player)),
                                       .claimed_kind = KIND_DRONE,
                                       .claimed = row});
}

void record_connection(const Side* side, int player, uint32_t epoch, uint32_t change,
                       int64_t tick) {
    char name[24];
    snprintf(name, sizeof name, "pilot %d", player);
    syncscope_record_connection(side->tap,
                                &(syncscope_connection){.time_us = side->now_us,
                                                        .client = (uint32_t)player,
                                                        .epoch = epoch,
                                                        .change = change,
                                                        .tick = SYNCSCOPE_SOME(tick),
                                                        .player_name = syncscope_text_of(name)});
    if (change == SYNCSCOPE_CONNECTED) {
        const uint64_t drone = entity_id(player);
        syncscope_record_control(side->tap, &(syncscope_control){.time_us = side->now_us,
                                                                 .client = (uint32_t)player,
                                                                 .epoch = epoch,
                                                                 .from_tick = tick,
                                                                 .entities = &drone,
                                                                 .entity_count = 1});
    }
}

void record_tag(const Side* side, int player, uint32_t epoch, const Tag* tag) {
    const syncscope_value victim = {.entity = entity_id((int)tag->victim)};
    syncscope_record_event(side->tap,
                           &(syncscope_event){.time_us = side->now_us,
                                              .client = {player, player >= 0},
                                              .epoch = epoch,
                                              .id = tag->id,
                                              .tick = tag->tick,
                                              .values = {&victim, 1},
                                              .action_client = SYNCSCOPE_SOME(tag->shooter),
                                              .action = SYNCSCOPE_SOME(tag->action)});
}

void record_scan(const Side* side, int player, uint32_t epoch, int64_t action, uint32_t phase,
                 int64_t tick) {
    syncscope_record_action(side->tap,
                            &(syncscope_action){.time_us = side->now_us,
                                                .client = (uint32_t)player,
                                                .epoch = epoch,
                                                .id = action,
                                                .phase = phase,
                                                .tick = SYNCSCOPE_SOME(tick),
                                                .entity = SYNCSCOPE_SOME(entity_id(player)),
                                                .name = SYNCSCOPE_TEXT("scan")});
}
