/* A whole match of bots in virtual time. A seed reproduces it. */

#ifndef C_GAME_MATCH_H
#define C_GAME_MATCH_H

#include "faults.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct DroneMatch {
    double seconds;
    int players;
    uint64_t seed;
    const char* const* links;
    size_t link_count;

    bool smooth;      /* Ease towards the newest state instead of interpolating. */
    double buffer_ms; /* On top of the median transit. */
    bool unsnapped;   /* Simulate more finely than the wire carries. */
    bool no_hashes;
    bool hitches; /* Now and then a frame or a tick takes a quarter of a second. */

    int player;       /* The one who reconnects, has the fault, or sends a clip. */
    double rejoin_at; /* The second at which that player drops out for one; 0 for never. */
    Fault fault;
    double fault_at; /* The second from which it is at work. */

    /* A file for all sides. With `clip`, a folder: it gets the server's file, and the last 30 s of
     * that one player as a flight recorder hands them over. */
    const char* record;
    bool clip;
    bool overwrite;
    const char* match_id;    /* NULL for "drones-SEED". */
    const char* build_label; /* NULL for Syncscope's version. */
} DroneMatch;

typedef struct DroneResult {
    int64_t first_effect; /* The tick at which the fault first made something wrong, or -1. */
    int64_t corrected_at; /* For a mishap that ends in a correction, that snapshot's tick, or -1. */
    char error[1024];
} DroneResult;

DroneMatch drone_match_defaults(void);

/* Whether both sides round to the wire's step after each intent. */
static inline bool match_snaps(const DroneMatch* options) {
    return !options->unsnapped && options->fault != FAULT_ROUNDED;
}

/* Returns SYNCSCOPE_OK, or a failure whose reason is in the result. */
syncscope_status drone_match_play(const DroneMatch* options, DroneResult* result);

#ifdef __cplusplus
}
#endif

#endif
