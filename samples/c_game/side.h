/* What the server and each client have alike: a clock, a tap, and ways to fill in records. */

#ifndef C_GAME_SIDE_H
#define C_GAME_SIDE_H

#include "faults.h"
#include "game.h"
#include "network.h"
#include "wire.h"

typedef struct Side {
    int64_t now_us;     /* On this side's own clock. */
    syncscope_tap* tap; /* NULL while it is not recorded. */
    Network* network;
    FaultInjector* injector;
    Rules rules;
    bool hashes; /* Whether snapshot records carry the hash of the view. */
    uint64_t random;
} Side;

/* Room for the rows of one state record or frame. */
typedef struct Batch {
    syncscope_row rows[SLOTS];
    syncscope_value values[SLOTS * DRONE_FIELDS];
    size_t row_count, value_count;
} Batch;

syncscope_value value_of(int field, double number);
/* Fills `values` with a body's row. */
syncscope_values row_of(int slot, const Body* body, syncscope_value values[DRONE_FIELDS]);
syncscope_row* batch_add(Batch* batch, int slot, const Body* body);
syncscope_batch batch_whole(const Batch* batch);
uint32_t view_hash(const View* view);

/* A record of a datagram, which the caller completes with what it carried. */
syncscope_packet packet_record(const Side* side, int player, const Header* header,
                               uint32_t direction, const Stream* stream);
void record_intent(const Side* side, int player, uint32_t epoch, const Intent* intent);
void record_connection(const Side* side, int player, uint32_t epoch, uint32_t change, int64_t tick);
/* `player` is the client that shows it, or -1 on the server. */
void record_tag(const Side* side, int player, uint32_t epoch, const Tag* tag);
void record_scan(const Side* side, int player, uint32_t epoch, int64_t action, uint32_t phase,
                 int64_t tick);

#endif
