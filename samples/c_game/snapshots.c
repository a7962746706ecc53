/* What the server tells each client: a delta against the newest view that it has acked. */

#include "server.h"

#define SIGHT 32.0 /* Beyond this many metres a body is in fog. */
#define NEAR 22.0  /* Beyond this many, an orb goes in every second snapshot. */

enum { TAG_REPEAT_TICKS = 2 * SNAPSHOT_TICKS };

static View* sent_view(Peer* peer, int64_t tick) {
    return &peer->sent[tick / SNAPSHOT_TICKS % VIEW_RING];
}

/* Fills in the view, and lists what it leaves out. Returns the length of that list. */
static size_t choose_bodies(const Server* server, int player, const View* previous, View* view,
                            syncscope_snapshot_entry left_out[SLOTS]) {
    size_t count = 0;
    for (int slot = 0; slot < SLOTS; ++slot) {
        const Body* body = &server->world.bodies[slot];
        const Body* before = &previous->bodies[slot];
        const double range = distance_between(body->v, server->world.bodies[player].v);
        if (!body->present) {
            continue;
        }
        if (range > SIGHT) {
            left_out[count++] = (syncscope_snapshot_entry){entity_id(slot), SYNCSCOPE_COVERAGE_FOG};
        } else if (kind_of(slot) == KIND_ORB && range > NEAR && before->present &&
                   view->tick / SNAPSHOT_TICKS % 2 == 0) {
            left_out[count++] =
                (syncscope_snapshot_entry){entity_id(slot), SYNCSCOPE_COVERAGE_RATE};
            view->bodies[slot] = *before;
        } else {
            view->bodies[slot] = *body;
            view->bodies[slot].sampled = view->tick;
            for (int field = X; field <= VZ; ++field) {
                view->bodies[slot].v[field] = snapped(body->v[field]);
            }
        }
    }
    return count;
}

/* A tag goes in two snapshots at least, and then until it is acked. */
static void choose_tags(const Server* server, const Peer* peer, Download* download,
                        int64_t ids[MAX_TAGS]) {
    const int64_t oldest = server->newest_tag - TAG_RING + 1;
    for (int64_t id = peer->first_tag > oldest ? peer->first_tag : oldest;
         id <= server->newest_tag && download->tag_count < MAX_TAGS; ++id) {
        const Tag* tag = &server->tags[id % TAG_RING];
        if (id > peer->acked_tag || download->tick - tag->tick < TAG_REPEAT_TICKS) {
            ids[download->tag_count] = id;
            download->tags[download->tag_count++] = *tag;
        }
    }
}

static int64_t acked_intent(const Server* server, int player) {
    const Peer* peer = &server->peers[player];
    const FaultInjector* injector = server->side.injector;
    const int64_t acked = peer->next_intent - 1 + fault_active(injector, FAULT_ACK_AHEAD, player) -
                          fault_active(injector, FAULT_ACK_BEHIND, player);
    return acked < peer->first_intent ? NONE : acked;
}

/* The faults that send a change only once show when that datagram is lost, so lose some. */
static bool provokes_loss(FaultInjector* injector, int player, const View* previous,
                          const View* view) {
    if (fault_active(injector, FAULT_LOST_SNAPSHOTS, player)) {
        return injector->provocations++ % 30 < 3;
    }
    bool changed = false;
    for (int slot = 0; slot < SLOTS; ++slot) {
        const Body* before = &previous->bodies[slot];
        const Body* now = &view->bodies[slot];
        changed |=
            fault_active(injector, FAULT_REMOVALS_ONCE, player) && before->present && !now->present;
        changed |= fault_active(injector, FAULT_SLOW_FIELDS_ONCE, player) && before->present &&
                   now->present && before->v[SCORE] != now->v[SCORE];
    }
    return changed && injector->provocations++ % 2 == 0;
}

void send_snapshot(Server* server, int player) {
    Side* side = &server->side;
    FaultInjector* injector = side->injector;
    Peer* peer = &server->peers[player];
    const int64_t tick = server->world.tick;
    const bool full = peer->acked_snapshot == NONE ||
                      tick - peer->acked_snapshot > VIEW_RING / 2 * SNAPSHOT_TICKS;
    const View* baseline = full ? &kEmptyView : sent_view(peer, peer->acked_snapshot);
    const View* previous =
        peer->newest_snapshot == NONE ? &kEmptyView : sent_view(peer, peer->newest_snapshot);
    if (!full && fault_active(injector, FAULT_KEEP_BASELINE, player) && peer->epoch > 1) {
        note_fault_effect(injector, tick);
    }

    View view = {.tick = tick};
    syncscope_snapshot_entry left_out[SLOTS];
    const size_t left_out_count = choose_bodies(server, player, previous, &view, left_out);
    Download download = {.header = {peer->epoch, peer->next_packet++},
                         .tick = tick,
                         .baseline = baseline->tick,
                         .last_intent = acked_intent(server, player),
                         .hash = view_hash(&view),
                         .cancel = peer->cancel};
    int64_t tag_ids[MAX_TAGS];
    choose_tags(server, peer, &download, tag_ids);

    Stream stream = {0};
    code_download(&stream, &download);
    const size_t header_bytes = stream.size;
    code_view(&stream, &view,
              &(Bases){baseline,
                       fault_active(injector, FAULT_SLOW_FIELDS_ONCE, player) ? previous : baseline,
                       fault_active(injector, FAULT_REMOVALS_ONCE, player) ? previous : baseline});

    syncscope_packet packet =
        packet_record(side, player, &download.header, SYNCSCOPE_DOWN, &stream);
    const syncscope_cost costs[] = {
        {.part = SYNCSCOPE_PART_IP_UDP, .bits = 8.0F * (float)(packet.bytes - stream.size)},
        {.part = SYNCSCOPE_PART_PROTOCOL, .bits = 8.0F * (float)header_bytes}};
    packet.snapshot_tick = (syncscope_maybe_int)SYNCSCOPE_SOME(tick);
    packet.events = tag_ids;
    packet.event_count = (size_t)download.tag_count;
    packet.costs = costs;
    packet.cost_count = 2;
    syncscope_record_packet(side->tap, &packet);
    syncscope_record_snapshot(
        side->tap,
        &(syncscope_snapshot){.time_us = side->now_us,
                              .client = packet.client,
                              .epoch = packet.epoch,
                              .tick = tick,
                              .packet = packet.sequence,
                              .full = full,
                              .baseline = {download.baseline, !full},
                              .last_intent = {download.last_intent, download.last_intent != NONE},
                              .view_hash = {download.hash, side->hashes},
                              .entities = left_out,
                              .entity_count = left_out_count});

    const bool held =
        fault_active(injector, FAULT_OLD_SNAPSHOTS, player) && injector->provocations++ % 20 == 0;
    if (!provokes_loss(injector, player, previous, &view)) {
        network_send(side->network, player, SYNCSCOPE_DOWN, &stream, held ? 160000 : 0);
    }
    *sent_view(peer, tick) = view;
    peer->newest_snapshot = tick;
}
