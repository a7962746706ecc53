/* What the screen shows of the other bodies: blended between snapshots, or eased to the newest. */

#include "client.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int by_size(const void* a, const void* b) {
    return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

void note_arrival(Client* client, int64_t tick) {
    client->offsets[client->offset_count++ % OFFSET_RING] =
        (double)client->side.now_us - (double)tick * TICK_US;
    const size_t count = client->offset_count < OFFSET_RING ? client->offset_count : OFFSET_RING;
    double sorted[OFFSET_RING];
    memcpy(sorted, client->offsets, count * sizeof(double));
    qsort(sorted, count, sizeof(double), by_size);
    client->offset_us = sorted[count / 2];
}

/* The tick at which a body jumped or was born between two samples, or NONE. */
static int64_t break_between(const Body* from, const Body* to) {
    if (from->born != to->born) {
        return to->born;
    }
    return from->jumped != to->jumped ? to->jumped : NONE;
}

/* Whether an injected fault makes the display miss that break. */
static bool overlooks(const Client* client, const Body* from, const Body* to) {
    const Fault fault = from->born != to->born ? FAULT_BLEND_LIVES : FAULT_BLEND_JUMPS;
    const int64_t tick = break_between(from, to);
    if (!fault_active_at(client->side.injector, fault, client->player, tick)) {
        return false;
    }
    note_fault_effect(client->side.injector, tick);
    return true;
}

static Body blended(const Body* from, const Body* to, double share) {
    Body body = *to;
    for (int field = X; field <= VZ; ++field) {
        body.v[field] = from->v[field] + (to->v[field] - from->v[field]) * share;
    }
    return body;
}

static uint8_t interpolate(Client* client, int slot) {
    const double render = client->render_tick;
    Body* shown = &client->shown.bodies[slot];
    const Body* to = NULL;
    shown->present = false;
    for (int back = 0; back < VIEW_RING; ++back) {
        const View* view =
            client_view(client, client->newest_view - (int64_t)back * SNAPSHOT_TICKS);
        if (view == NULL) {
            continue;
        }
        const Body* from = &view->bodies[slot];
        if ((double)(from->present ? from->sampled : view->tick) > render) {
            to = from->present ? from : NULL;
            continue;
        }
        if (!from->present || to == NULL) {
            *shown = *from;
            return SYNCSCOPE_DISPLAY_HELD;
        }
        const int64_t jump = break_between(from, to);
        if (jump != NONE && !overlooks(client, from, to)) {
            *shown = render < (double)jump ? *from : *to;
            return SYNCSCOPE_DISPLAY_HELD;
        }
        *shown = blended(from, to,
                         (render - (double)from->sampled) / (double)(to->sampled - from->sampled));
        break;
    }
    return SYNCSCOPE_DISPLAY_INTERPOLATED;
}

static uint8_t smooth(Client* client, int slot, double seconds) {
    Body* shown = &client->shown.bodies[slot];
    const Body* newest = &client_view(client, client->newest_view)->bodies[slot];
    const bool eases = shown->present && newest->present &&
                       (break_between(shown, newest) == NONE || overlooks(client, shown, newest));
    *shown = eases ? blended(shown, newest, fmin(1, 12 * seconds)) : *newest;
    return SYNCSCOPE_DISPLAY_SMOOTHED;
}

void show_others(Client* client, double seconds, Batch* batch) {
    if (fault_active(client->side.injector, FAULT_SHORT_BUFFER, client->player)) {
        client->buffer_us = 60000;
    }
    const bool was_fed = client->fed;
    /* When it smooths, this is only its guess at what it shows, for the server to rewind to. */
    const double behind_us = client->smooths ? 4 * TICK_US : (double)client->buffer_us;
    client->render_tick =
        fmax(client->render_tick,
             ((double)client->side.now_us - client->offset_us - behind_us) / TICK_US);
    client->fed = client->render_tick <= (double)client->newest_view;
    if (was_fed && !client->fed &&
        (fault_active(client->side.injector, FAULT_SHORT_BUFFER, client->player) ||
         fault_active(client->side.injector, FAULT_LOST_SNAPSHOTS, client->player))) {
        note_fault_effect(client->side.injector, client->newest_view);
    }
    for (int slot = 0; slot < SLOTS; ++slot) {
        if (slot == client->player) {
            continue;
        }
        const uint8_t mode =
            client->smooths ? smooth(client, slot, seconds) : interpolate(client, slot);
        if (client->shown.bodies[slot].present) {
            batch_add(batch, slot, &client->shown.bodies[slot])->mode = mode;
        }
    }
}

void record_frame(const Client* client, Batch* batch) {
    batch_add(batch, client->player, &client->drone)->mode = SYNCSCOPE_DISPLAY_PREDICTED;
    const double depth_us = ((double)client->newest_view - client->render_tick) * TICK_US;
    const bool timed = !client->smooths;
    syncscope_record_frame(
        client->side.tap,
        &(syncscope_frame){.time_us = client->side.now_us,
                           .client = (uint32_t)client->player,
                           .epoch = client->epoch,
                           .render_tick = {client->render_tick, timed},
                           .buffer_depth_us = {llround(depth_us), timed},
                           .buffer_mode = timed ? SYNCSCOPE_BUFFER_FIXED : SYNCSCOPE_BUFFER_NONE,
                           .batch = batch_whole(batch)});
}
