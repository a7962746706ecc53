/* The server. A drone moves only as its intents come, by the time that each says it lasts. */

#ifndef C_GAME_SERVER_H
#define C_GAME_SERVER_H

#include "side.h"

enum { HISTORY = 32, TAG_RING = 256 };

typedef struct Arrival {
    Intent intent;
    int64_t time_us;
    bool filled;
    bool late; /* It came after its stand-in, and no tick has dealt with it yet. */
} Arrival;

typedef struct Peer {
    bool connected;
    uint32_t epoch;
    int64_t next_packet, newest_packet;
    int64_t first_intent, next_intent, newest_intent;
    int late_count;
    Intent last_run;
    Arrival arrivals[INTENT_RING];
    int64_t acked_snapshot, newest_snapshot;
    View sent[VIEW_RING];
    int64_t first_tag, acked_tag;
    int64_t scan, scan_ends; /* The action that runs, or 0; and its last tick. */
    Cancel cancel;
} Peer;

typedef struct Server {
    Side side;
    int players;
    View world;
    View history[HISTORY];
    double orb_speed[ORBS][3];
    int64_t orb_returns[ORBS]; /* The tick at which a dead orb's id is used again. */
    bool removed[SLOTS];       /* In this tick. */
    Tag tags[TAG_RING];
    int64_t newest_tag;
    Peer peers[MAX_PLAYERS];
} Server;

/* server.c */
void server_connect(Server* server, int player, uint32_t epoch, int64_t first_packet,
                    int64_t first_intent);
void server_disconnect(Server* server, int player);
void server_receive(Server* server, int player, Stream* datagram);
void server_tick(Server* server, int64_t duration_us);

/* world.c: all that clients cannot predict. */
void world_start(Server* server);
void world_step(Server* server);
void world_shoot(Server* server, int player, const Intent* intent);
void world_end_scan(Server* server, int player, uint32_t phase);

/* snapshots.c */
void send_snapshot(Server* server, int player);

#endif
