#include "client.h"

void client_connect(Client* client, uint32_t epoch, int64_t first_packet, int64_t tick) {
    const FaultInjector* injector = client->side.injector;
    client->connected = true;
    client->playing = false;
    client->epoch = epoch;
    client->next_packet = first_packet;
    client->newest_packet = first_packet - 1;
    client->scan = 0;
    client->shown = kEmptyView;
    if (!fault_active(injector, FAULT_KEEP_INTENTS, client->player)) {
        client->acked_intent = client->next_intent - 1;
    }
    client->uploaded[0] = client->uploaded[1] = client->unsent_intent = client->acked_intent + 1;
    if (epoch == 1 || !(fault_active(injector, FAULT_KEEP_BASELINE, client->player) ||
                        fault_active(injector, FAULT_KEEP_ENTITIES, client->player))) {
        client->newest_view = NONE;
        for (int index = 0; index < VIEW_RING; ++index) {
            client->views[index].tick = NONE;
        }
    }
    record_connection(&client->side, client->player, epoch, SYNCSCOPE_CONNECTED, tick);
}

void client_disconnect(Client* client, int64_t tick) {
    client->connected = false;
    record_connection(&client->side, client->player, client->epoch, SYNCSCOPE_DISCONNECTED, tick);
}

/* Returns false if the client lacks the baseline. */
static bool decode_view(const Client* client, Stream* datagram, const Download* download,
                        View* view) {
    const FaultInjector* injector = client->side.injector;
    const int player = client->player;
    const View* baseline =
        download->baseline == NONE ? &kEmptyView : client_view(client, download->baseline);
    if (baseline == NULL) {
        return false;
    }
    const View* older = client_view(client, download->baseline - SNAPSHOT_TICKS);
    const View* newest =
        client->newest_view == NONE ? &kEmptyView : client_view(client, client->newest_view);
    const bool merges = fault_active_at(injector, FAULT_REMOVALS_ONCE, player, view->tick) ||
                        (fault_active(injector, FAULT_KEEP_ENTITIES, player) && !client->playing);
    code_view(
        datagram, view,
        &(Bases){older != NULL && fault_active(injector, FAULT_OLDER_BASELINE, player) ? older
                                                                                       : baseline,
                 fault_active_at(injector, FAULT_SLOW_FIELDS_ONCE, player, view->tick) ? newest
                                                                                       : baseline,
                 merges ? newest : baseline});
    if (fault_active(injector, FAULT_SWAPPED_AXES, player)) {
        double* orb = view->bodies[MAX_PLAYERS].v;
        const double x = orb[X];
        orb[X] = orb[Z];
        orb[Z] = x;
    }
    return true;
}

static void record_view(const Client* client, const View* view) {
    Batch batch = {0};
    for (int slot = 0; slot < SLOTS; ++slot) {
        const Body* body = &view->bodies[slot];
        if (body->present) {
            syncscope_row* row = batch_add(&batch, slot, body);
            row->age = (uint32_t)(view->tick - body->sampled);
            row->flags = (uint8_t)((body->born > client->newest_view ? SYNCSCOPE_ROW_SPAWNED : 0) |
                                   (client->playing && body->jumped > client->newest_view
                                        ? SYNCSCOPE_ROW_TELEPORTED
                                        : 0));
        }
    }
    syncscope_record_received_state(
        client->side.tap,
        &(syncscope_received_state){client->side.now_us, (uint32_t)client->player, client->epoch,
                                    view->tick, batch_whole(&batch)});
}

static void show_tags(Client* client, const Download* download) {
    FaultInjector* injector = client->side.injector;
    for (int index = 0; index < download->tag_count; ++index) {
        const Tag* tag = &download->tags[index];
        const bool resent = tag->id <= client->newest_tag;
        if (resent && !fault_active(injector, FAULT_RESENT_TAGS, client->player)) {
            continue;
        }
        if (resent || (tag->shooter == client->player &&
                       tag->action == client->predicted_tags[tag->action % MAX_TAGS])) {
            note_fault_effect(injector, tag->tick);
        }
        client->newest_tag = resent ? client->newest_tag : tag->id;
        record_tag(&client->side, client->player, client->epoch, tag);
    }
}

static void stop_cancelled_scan(Client* client, const Cancel* cancel) {
    FaultInjector* injector = client->side.injector;
    if (client->scan == 0 || cancel->action != client->scan) {
        return;
    }
    const bool refused = cancel->phase == SYNCSCOPE_ACTION_REFUSED;
    if (refused && fault_active(injector, FAULT_IGNORE_REFUSAL, client->player)) {
        note_fault_effect(injector, cancel->tick);
        client->scan = 0;
    } else if (!refused && fault_active(injector, FAULT_IGNORE_INTERRUPT, client->player) &&
               client->scan_ends_us - client->side.now_us > 1000000) {
        note_fault_effect(injector, cancel->tick);
        client->ignored_scan = client->scan;
    } else if (client->ignored_scan != client->scan) {
        record_scan(&client->side, client->player, client->epoch, client->scan,
                    (uint32_t)cancel->phase, cancel->tick);
        client->scan = 0;
    }
}

/* Whether a datagram is newer than all before it. */
static bool is_fresh(const Client* client, const Download* download) {
    FaultInjector* injector = client->side.injector;
    const int64_t sequence = download->header.sequence;
    const bool newer = sequence > client->newest_packet;
    bool fresh = newer;
    if (fault_active_at(injector, FAULT_PACKET_WRAP, client->player, INT64_MAX)) {
        fresh = newer && (uint16_t)sequence > (uint16_t)client->newest_packet;
    } else if (fault_active(injector, FAULT_OLD_SNAPSHOTS, client->player)) {
        fresh = client_view(client, download->tick) == NULL;
    }
    if (fresh != newer) {
        note_fault_effect(injector, download->tick);
    }
    return fresh;
}

void client_receive(Client* client, Stream* datagram) {
    Side* side = &client->side;
    Download download = {.header.sequence = client->newest_packet};
    code_download(datagram, &download);
    syncscope_packet packet =
        packet_record(side, client->player, &download.header, SYNCSCOPE_DOWN, datagram);
    if (!client->connected || download.header.epoch != client->epoch) {
        packet.fate = SYNCSCOPE_FATE_REFUSED;
        packet.sequence.present = 0;
        syncscope_record_packet(side->tap, &packet);
        return;
    }
    const bool fresh = is_fresh(client, &download);
    packet.fate = fresh ? SYNCSCOPE_FATE_ACCEPTED : SYNCSCOPE_FATE_STALE;
    packet.snapshot_tick = (syncscope_maybe_int)SYNCSCOPE_SOME(download.tick);
    syncscope_record_packet(side->tap, &packet);

    View view = {.tick = download.tick};
    const bool applied = fresh && decode_view(client, datagram, &download, &view);
    const uint32_t hash = view_hash(&view);
    const uint32_t failure = fresh ? SYNCSCOPE_SNAPSHOT_UNDECODABLE : SYNCSCOPE_SNAPSHOT_STALE;
    syncscope_record_snapshot(
        side->tap,
        &(syncscope_snapshot){.time_us = side->now_us,
                              .client = packet.client,
                              .epoch = packet.epoch,
                              .tick = view.tick,
                              .packet = packet.sequence,
                              .full = download.baseline == NONE,
                              .baseline = {download.baseline, download.baseline != NONE},
                              .last_intent = {download.last_intent, download.last_intent != NONE},
                              .outcome = applied ? SYNCSCOPE_SNAPSHOT_APPLIED : failure,
                              .view_hash = {hash, applied && side->hashes}});
    if (!applied) {
        return;
    }
    if (hash != download.hash ||
        fault_active_at(side->injector, FAULT_ACK_AHEAD, client->player, view.tick) ||
        fault_active_at(side->injector, FAULT_ACK_BEHIND, client->player, view.tick)) {
        note_fault_effect(side->injector, view.tick);
    }
    record_view(client, &view);
    client->views[view.tick / SNAPSHOT_TICKS % VIEW_RING] = view;
    if (download.header.sequence > client->newest_packet) {
        client->newest_packet = download.header.sequence;
        client->newest_view = view.tick;
    }
    note_arrival(client, view.tick);
    reconcile(client, &view, download.last_intent);
    client->playing = true;
    show_tags(client, &download);
    stop_cancelled_scan(client, &download.cancel);
}

/* Each intent goes in two uploads, so it takes two losses in a row to lose one. */
static void upload_intents(Client* client) {
    Side* side = &client->side;
    client->uploaded[0] = client->uploaded[1];
    client->uploaded[1] = client->unsent_intent;
    client->unsent_intent = client->next_intent;
    const int64_t oldest = client->next_intent - MAX_INTENTS;
    Upload upload = {.header = {client->epoch, client->next_packet++},
                     .snapshot = client->newest_view,
                     .tag = client->newest_tag,
                     .first = client->uploaded[0] > oldest ? client->uploaded[0] : oldest};
    upload.count = client->next_intent - upload.first;
    for (int index = 0; index < upload.count; ++index) {
        upload.intents[index] = client->intents[(upload.first + index) % INTENT_RING];
    }
    Stream stream = {0};
    code_upload(&stream, &upload);

    syncscope_packet packet =
        packet_record(side, client->player, &upload.header, SYNCSCOPE_UP, &stream);
    packet.first_intent = (syncscope_maybe_int){upload.first, upload.count > 0};
    packet.intent_count = (uint16_t)upload.count;
    syncscope_record_packet(side->tap, &packet);
    syncscope_record_ack(side->tap,
                         &(syncscope_ack){.time_us = packet.time_us,
                                          .client = packet.client,
                                          .epoch = packet.epoch,
                                          .direction = SYNCSCOPE_UP,
                                          .packet = packet.sequence,
                                          .acked_snapshot = SYNCSCOPE_SOME(upload.snapshot),
                                          .acked_event = {upload.tag, upload.tag > 0}});

    FaultInjector* injector = side->injector;
    const bool holds = fault_active(injector, FAULT_LATE_INTENTS, client->player) ||
                       fault_active(injector, FAULT_HELD_UPLOADS, client->player);
    const bool loses = fault_active(injector, FAULT_LOST_UPLOADS, client->player);
    const bool due = (holds || loses) && injector->provocations++ % 60 < 2;
    if (!(due && loses)) {
        network_send(side->network, client->player, SYNCSCOPE_UP, &stream, due ? 160000 : 0);
    }
}

void client_frame(Client* client) {
    Side* side = &client->side;
    const int64_t elapsed_ms = side->now_us / 1000 - client->last_frame_us / 1000;
    client->last_frame_us = side->now_us;
    if (!client->connected || !client->playing) {
        return;
    }
    const int64_t duration_ms = elapsed_ms < 50 ? elapsed_ms : 50;
    Batch batch = {0};
    show_others(client, (double)duration_ms / 1000, &batch);
    if (client->scan != 0 && side->now_us >= client->scan_ends_us) {
        record_scan(side, client->player, client->epoch, client->scan, SYNCSCOPE_ACTION_ENDED,
                    client->newest_view);
        client->scan = 0;
    }
    if (client->next_intent - client->acked_intent < INTENT_RING - MAX_INTENTS) {
        Intent intent = bot_intent(client, duration_ms);
        predict(client, &intent);
    }
    record_frame(client, &batch);
    if (++client->frames % 2 == 0) {
        upload_intents(client);
    }
}
