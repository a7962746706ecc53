#include "server.h"

void server_connect(Server* server, int player, uint32_t epoch, int64_t first_packet,
                    int64_t first_intent) {
    Peer* peer = &server->peers[player];
    peer->connected = true;
    peer->epoch = epoch;
    peer->next_packet = first_packet;
    peer->newest_packet = first_packet - 1;
    peer->first_intent = peer->next_intent = first_intent;
    peer->newest_intent = first_intent - 1;
    peer->last_run = (Intent){.sequence = NONE, .duration_ms = 16};
    peer->late_count = 0;
    for (int index = 0; index < INTENT_RING; ++index) {
        peer->arrivals[index].filled = peer->arrivals[index].late = false;
    }
    peer->acked_tag = server->newest_tag;
    peer->first_tag = server->newest_tag + 1;
    peer->scan = 0;
    peer->cancel = (Cancel){0};
    if (epoch == 1 || !fault_active(server->side.injector, FAULT_KEEP_BASELINE, player)) {
        peer->acked_snapshot = peer->newest_snapshot = NONE;
    }
    record_connection(&server->side, player, epoch, SYNCSCOPE_CONNECTED, server->world.tick);
}

void server_disconnect(Server* server, int player) {
    Peer* peer = &server->peers[player];
    peer->connected = false;
    record_connection(&server->side, player, peer->epoch, SYNCSCOPE_DISCONNECTED,
                      server->world.tick);
}

static void take_intent(Server* server, int player, const Intent* intent) {
    Peer* peer = &server->peers[player];
    Arrival* arrival = &peer->arrivals[intent->sequence % INTENT_RING];
    if (arrival->filled && arrival->intent.sequence >= intent->sequence) {
        return;
    }
    if (fault_active_at(server->side.injector, FAULT_INTENT_WRAP, player, INT64_MAX) &&
        (uint16_t)peer->newest_intent - (uint16_t)intent->sequence > INTENT_RING) {
        note_fault_effect(server->side.injector, server->world.tick + 1);
        return;
    }
    *arrival = (Arrival){*intent, server->side.now_us, true, intent->sequence < peer->next_intent};
    if (player == server->side.injector->player) {
        server->side.injector->arrived[intent->sequence % INTENT_RING] = intent->sequence;
    }
    peer->late_count += arrival->late;
    if (intent->sequence > peer->newest_intent) {
        peer->newest_intent = intent->sequence;
    }
    record_intent(&server->side, player, peer->epoch, intent);
}

void server_receive(Server* server, int player, Stream* datagram) {
    Peer* peer = &server->peers[player];
    Upload upload = {.header.sequence = peer->newest_packet, .first = peer->next_intent};
    code_upload(datagram, &upload);
    syncscope_packet packet =
        packet_record(&server->side, player, &upload.header, SYNCSCOPE_UP, datagram);
    if (!peer->connected || upload.header.epoch != peer->epoch) {
        packet.fate = SYNCSCOPE_FATE_REFUSED;
        packet.sequence.present = 0;
        syncscope_record_packet(server->side.tap, &packet);
        return;
    }
    packet.first_intent = (syncscope_maybe_int){upload.first, upload.count > 0};
    packet.intent_count = (uint16_t)upload.count;
    if (upload.header.sequence > peer->newest_packet) {
        peer->newest_packet = upload.header.sequence;
        peer->acked_snapshot = upload.snapshot;
        peer->acked_tag = upload.tag > peer->acked_tag ? upload.tag : peer->acked_tag;
    } else {
        packet.fate = SYNCSCOPE_FATE_STALE;
    }
    syncscope_record_packet(server->side.tap, &packet);
    syncscope_record_ack(
        server->side.tap,
        &(syncscope_ack){.time_us = packet.time_us,
                         .client = packet.client,
                         .epoch = packet.epoch,
                         .direction = SYNCSCOPE_UP,
                         .packet = packet.sequence,
                         .acked_snapshot = {upload.snapshot, upload.snapshot != NONE},
                         .acked_event = {upload.tag, upload.tag > 0}});
    for (int index = 0; index < upload.count; ++index) {
        take_intent(server, player, &upload.intents[index]);
    }
}

static void move_drone(Server* server, int player, Intent intent) {
    FaultInjector* injector = server->side.injector;
    Body* drone = &server->world.bodies[player];
    Rules rules = server->side.rules;
    Body soundly = *drone;
    simulate_drone(&soundly, &intent, &rules);

    rules.drag *= fault_active(injector, FAULT_OTHER_DRAG, player) ? OTHER_DRAG : 1;
    rules.climb *= fault_active(injector, FAULT_WEAK_CLIMB, player) ? 0.5 : 1;
    intent.duration_ms =
        fault_active(injector, FAULT_FIXED_DURATION, player) ? 16 : intent.duration_ms;
    simulate_drone(drone, &intent, &rules);
    if (distance_between(drone->v, soundly.v) > 0 ||
        distance_between(&drone->v[VX], &soundly.v[VX]) > 0) {
        note_fault_effect(injector, server->world.tick);
    }
}

static syncscope_intent_applied applied_record(const Server* server, int player, int64_t sequence,
                                               uint32_t source) {
    return (syncscope_intent_applied){.time_us = server->side.now_us,
                                      .client = (uint32_t)player,
                                      .epoch = server->peers[player].epoch,
                                      .tick = server->world.tick,
                                      .sequence = SYNCSCOPE_SOME(sequence),
                                      .source = source};
}

static void run_intent(Server* server, int player, const Arrival* arrival) {
    Side* side = &server->side;
    Peer* peer = &server->peers[player];
    Intent intent = arrival->intent;
    const uint32_t epoch = peer->epoch;
    const int64_t tick = server->world.tick;
    if (player == side->injector->player &&
        side->injector->tainted[intent.sequence % INTENT_RING] == intent.sequence) {
        note_fault_effect(side->injector, tick);
    }

    /* Only the server knows when the hall's jammer is on. */
    const bool jammed =
        (intent.button == BUTTON_BOOST || intent.button == BUTTON_SCAN) &&
        (random_unit(&side->random) < 0.35 || fault_active(side->injector, FAULT_JAMMED, player));
    syncscope_intent_applied applied =
        applied_record(server, player, intent.sequence, SYNCSCOPE_SOURCE_OWN);
    applied.arrival_us = (syncscope_maybe_int)SYNCSCOPE_SOME(arrival->time_us);
    if (jammed) {
        applied.verdict = SYNCSCOPE_VERDICT_REFUSED;
        applied.reason = syncscope_text_of("jammed");
    }
    if (jammed && intent.button == BUTTON_BOOST) {
        note_misprediction(side->injector, player, MISPREDICTED_REFUSAL, NONE);
    }
    syncscope_record_intent_applied(side->tap, &applied);

    if (intent.button == BUTTON_SCAN) {
        world_end_scan(server, player, SYNCSCOPE_ACTION_ENDED);
        peer->scan = intent.action;
        peer->scan_ends = tick + SCAN_MS * TICK_RATE / 1000;
        if (jammed) {
            world_end_scan(server, player, SYNCSCOPE_ACTION_REFUSED);
        } else {
            record_scan(side, player, epoch, intent.action, SYNCSCOPE_ACTION_CONFIRMED, tick);
        }
    } else if (intent.button == BUTTON_LASER) {
        world_shoot(server, player, &intent);
    }
    intent.button = jammed ? BUTTON_NONE : intent.button;
    move_drone(server, player, intent);
    peer->last_run = intent;
    peer->last_run.button = BUTTON_NONE;
}

static void settle_late_intents(Server* server, int player) {
    Peer* peer = &server->peers[player];
    for (int index = 0; peer->late_count > 0 && index < INTENT_RING; ++index) {
        Arrival* arrival = &peer->arrivals[index];
        if (!arrival->late) {
            continue;
        }
        arrival->late = false;
        if (fault_active(server->side.injector, FAULT_LATE_INTENTS, player)) {
            note_fault_effect(server->side.injector, server->world.tick);
            run_intent(server, player, arrival);
        } else {
            syncscope_intent_applied late =
                applied_record(server, player, arrival->intent.sequence, SYNCSCOPE_SOURCE_LATE);
            late.arrival_us = (syncscope_maybe_int)SYNCSCOPE_SOME(arrival->time_us);
            syncscope_record_intent_applied(server->side.tap, &late);
        }
    }
    peer->late_count = 0;
}

/* Runs all that has come. Where there is a hole, the intent before stands in. */
static void run_intents(Server* server, int player) {
    Peer* peer = &server->peers[player];
    settle_late_intents(server, player);
    for (; peer->next_intent <= peer->newest_intent; ++peer->next_intent) {
        const Arrival* arrival = &peer->arrivals[peer->next_intent % INTENT_RING];
        if (arrival->filled && arrival->intent.sequence == peer->next_intent) {
            run_intent(server, player, arrival);
            continue;
        }
        const bool repeats = peer->last_run.sequence != NONE;
        syncscope_intent_applied applied =
            applied_record(server, player, peer->next_intent,
                           repeats ? SYNCSCOPE_SOURCE_REPEATED : SYNCSCOPE_SOURCE_IDLE);
        applied.repeated = (syncscope_maybe_int){peer->last_run.sequence, repeats};
        syncscope_record_intent_applied(server->side.tap, &applied);
        note_misprediction(server->side.injector, player, MISPREDICTED_MISSING_INPUT,
                           peer->next_intent);
        move_drone(server, player, peer->last_run);
    }
}

static void record_world(Server* server) {
    const int64_t tick = server->world.tick;
    Batch batch = {0};
    for (int slot = 0; slot < SLOTS; ++slot) {
        const Body* body = &server->world.bodies[slot];
        if (body->present || server->removed[slot]) {
            batch_add(&batch, slot, body)->flags =
                (uint8_t)((body->born == tick ? SYNCSCOPE_ROW_SPAWNED : 0) |
                          (body->jumped == tick ? SYNCSCOPE_ROW_TELEPORTED : 0) |
                          (server->removed[slot] ? SYNCSCOPE_ROW_REMOVED : 0));
        }
        server->removed[slot] = false;
    }
    syncscope_record_server_state(
        server->side.tap,
        &(syncscope_server_state){server->side.now_us, tick, batch_whole(&batch)});
}

void server_tick(Server* server, int64_t duration_us) {
    const int64_t tick = ++server->world.tick;
    server->side.injector->tick = tick;
    syncscope_record_tick_timing(server->side.tap,
                                 &(syncscope_tick_timing){server->side.now_us, tick, duration_us});
    for (int player = 0; player < server->players; ++player) {
        if (server->peers[player].connected) {
            run_intents(server, player);
        }
    }
    world_step(server);
    server->history[tick % HISTORY] = server->world;
    record_world(server);
    for (int player = 0; player < server->players && tick % SNAPSHOT_TICKS == 0; ++player) {
        if (server->peers[player].connected) {
            send_snapshot(server, player);
        }
    }
}
