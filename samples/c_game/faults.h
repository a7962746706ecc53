/* Bugs that can be switched on, to try the diagnosis on. None of this reaches a recording. */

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

/* One fault in one player's game, and when it first did harm. */
typedef struct Plant {
    Fault fault;
    int player;
    int64_t from_tick;
    int64_t tick;                 /* The server's latest. */
    int64_t first_effect;         /* A tick, or -1. */
    int provocations;             /* Datagrams lost or held back to bring the fault out. */
    int64_t tainted[INTENT_RING]; /* The numbers of intents that a cheat has changed. */
} Plant;

/* Whether a fault is at work for a player, now or in the snapshot of a tick. */
bool planted(const Plant* plant, Fault fault, int player);
bool planted_at(const Plant* plant, Fault fault, int player, int64_t tick);
/* Notes that the fault made something wrong at a tick. */
void struck(Plant* plant, int64_t tick);

#ifdef __cplusplus
}
#endif

#endif
