/* A client, flown by a bot. It makes one intent a frame, as long as that frame took. */

#ifndef C_GAME_CLIENT_H
#define C_GAME_CLIENT_H

#include "side.h"

enum { OFFSET_RING = 128 };

typedef struct Client {
    Side side;
    int player;
    bool connected;
    uint32_t epoch;
    int64_t next_packet, newest_packet;
    View views[VIEW_RING];
    int64_t newest_view; /* Its tick, or NONE. */
    bool playing;        /* It has had a snapshot in this epoch. */
    int64_t newest_tag;

    /* Prediction */
    Body drone;
    int64_t next_intent, acked_intent;
    int64_t uploaded[2]; /* The first intent that each of the last two uploads added. */
    int64_t unsent_intent;
    Intent intents[INTENT_RING];
    Body predicted[INTENT_RING];

    /* Display */
    bool smooths; /* It eases towards the newest state, and so has no render time. */
    int64_t buffer_us;
    double offsets[OFFSET_RING]; /* When snapshots came, less the time of their tick. */
    size_t offset_count;
    double offset_us; /* Their median. */
    bool fed;         /* The render time has not passed the newest snapshot. */
    double render_tick;
    View shown;
    int64_t last_frame_us, frames;

    /* The bot */
    int64_t thrust[3], next_turn_us;
    int64_t newest_action, scan, scan_ends_us;
    /* Actions that injected faults got wrong. */
    int64_t predicted_tags[MAX_TAGS], ignored_scan;
} Client;

/* The view of a tick, or NULL if the client does not hold it. */
static inline const View* client_view(const Client* client, int64_t tick) {
    const View* view = tick > 0 ? &client->views[tick / SNAPSHOT_TICKS % VIEW_RING] : NULL;
    return view != NULL && view->tick == tick ? view : NULL;
}

/* client.c */
void client_connect(Client* client, uint32_t epoch, int64_t first_packet, int64_t tick);
void client_disconnect(Client* client, int64_t tick);
void client_receive(Client* client, Stream* datagram);
void client_frame(Client* client);

/* prediction.c */
void predict(Client* client, Intent* intent);
void reconcile(Client* client, const View* view, int64_t acked);

/* display.c */
void note_arrival(Client* client, int64_t tick);
void show_others(Client* client, double seconds, Batch* batch);
void record_frame(const Client* client, Batch* batch);

/* bot.c */
Intent bot_intent(Client* client, int64_t duration_ms);

#endif
