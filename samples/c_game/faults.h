/* Bugs and mishaps that can be switched on, to try the diagnosis on. None of this reaches a
 * recording. */

#ifndef C_GAME_FAULTS_H
#define C_GAME_FAULTS_H

#include "game.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum Fault {
    FAULT_NONE,
    FAULT_ACK_AHEAD,
    FAULT_ACK_BEHIND,
    FAULT_REPLAY_ACKED,
    FAULT_OTHER_DRAG,
    FAULT_WEAK_CLIMB,
    FAULT_FIXED_DURATION,
    FAULT_SKIP_SMALL,
    FAULT_NO_RECONCILE,
    FAULT_COMPARE_STUN,
    FAULT_OLDER_BASELINE,
    FAULT_SWAPPED_AXES,
    FAULT_SLOW_FIELDS_ONCE,
    FAULT_REMOVALS_ONCE,
    FAULT_KEEP_BASELINE,
    FAULT_KEEP_ENTITIES,
    FAULT_KEEP_INTENTS,
    FAULT_OLD_SNAPSHOTS,
    FAULT_LATE_INTENTS,
    FAULT_BLEND_JUMPS,
    FAULT_BLEND_LIVES,
    FAULT_VIEW_WITHOUT_BUFFER,
    FAULT_HISTORY_SHIFTED,
    FAULT_NO_REWIND,
    FAULT_RESENT_TAGS,
    FAULT_PREDICTED_TAGS,
    FAULT_IGNORE_INTERRUPT,
    FAULT_IGNORE_REFUSAL,
    FAULT_PACKET_WRAP,
    FAULT_INTENT_WRAP,
    FAULT_SPEED_HACK,
    FAULT_FORGED_POSITION,
    FAULT_BACKDATED_SHOTS,
    /* The rest are no bugs. They may also happen by themselves. */
    FAULT_HELD_UPLOADS,
    FAULT_LOST_UPLOADS,
    FAULT_LOST_SNAPSHOTS,
    FAULT_SHORT_BUFFER,
    FAULT_LONG_FRAME,
    FAULT_LONG_TICK,
    FAULT_PUSHED,
    FAULT_JAMMED,
    FAULT_ROUNDED,
    FAULT_LONG_BUFFER,
    FAULT_COUNT
} Fault;

typedef struct FaultInfo {
    const char* name;
    const char* cause; /* What `syncscope analyze` should call it. */
    const char* text;
} FaultInfo;

const FaultInfo* fault_info(Fault fault);
/* FAULT_COUNT if there is none of that name. */
Fault fault_named(const char* name);

/* What kept the server from doing just what the player predicted. */
enum { MISPREDICTED_MISSING_INPUT = 1, MISPREDICTED_PUSH = 2, MISPREDICTED_REFUSAL = 4 };

typedef struct Misprediction {
    int64_t tick;
    int kinds;
    int64_t missing_input; /* The first input that the server had to substitute. */
} Misprediction;

/* One fault in one player's game, and when it first did harm. */
typedef struct FaultInjector {
    Fault fault;
    int player;
    int64_t from_tick;
    int64_t tick;                 /* The server's latest. */
    int64_t first_effect;         /* A tick, or -1. */
    int provocations;             /* Datagrams lost or held back to bring the fault out. */
    int64_t tainted[INTENT_RING]; /* The numbers of intents that a cheat has changed. */

    /* The truth about that player's corrections. */
    Misprediction mispredictions[INTENT_RING]; /* By tick. */
    int64_t arrived[INTENT_RING];              /* The numbers of intents that reached the server. */
    int64_t rebased;       /* The tick from which the prediction last started afresh. */
    int64_t corrected_at;  /* The snapshot that corrected the first effect, or -1. */
    int64_t missing_input; /* The missing input behind that correction, or -1. */
} FaultInjector;

/* Whether a fault is at work for a player, now or in the snapshot of a tick. */
bool fault_active(const FaultInjector* injector, Fault fault, int player);
bool fault_active_at(const FaultInjector* injector, Fault fault, int player, int64_t tick);
/* Notes that the fault made something wrong at a tick. */
void note_fault_effect(FaultInjector* injector, int64_t tick);

/* Notes that a player mispredicted the latest tick; `intent` is the input that was missing. */
void note_misprediction(FaultInjector* injector, int player, int kind, int64_t intent);
/* Notes that a player's prediction started again from a tick. If that was a correction, and the
 * injected mishap its only cause, that is the mishap's effect. */
void rebased(FaultInjector* injector, int player, int64_t tick, bool corrected);
/* The tick of the first effect, or -1, once the match is over. */
int64_t final_effect(const FaultInjector* injector);

#ifdef __cplusplus
}
#endif

#endif
