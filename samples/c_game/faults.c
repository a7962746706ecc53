#include "faults.h"

#include <string.h>

static const FaultInfo kFaults[FAULT_COUNT] = {
    [FAULT_NONE] = {"none", "", "no fault"},
    [FAULT_ACK_AHEAD] = {"ack-ahead", "ack-mismatch", "the server acks the intent it expects"},
    [FAULT_ACK_BEHIND] = {"ack-behind", "ack-mismatch", "the server acks the intent before last"},
    [FAULT_REPLAY_ACKED] = {"replay-acked", "ack-mismatch", "replays include the acked intent"},
    [FAULT_OTHER_DRAG] = {"other-drag", "rules-diverge", "the server uses more drag"},
    [FAULT_WEAK_CLIMB] = {"weak-climb", "rules-diverge", "the server halves upward thrust"},
    [FAULT_FIXED_DURATION] = {"fixed-duration", "rules-diverge",
                              "the server gives every input 16 ms"},
    [FAULT_SKIP_SMALL] = {"skip-small", "correction-skipped", "errors under 3 m are not corrected"},
    [FAULT_NO_RECONCILE] = {"no-reconcile", "correction-skipped", "the client stops reconciling"},
    [FAULT_COMPARE_STUN] = {"compare-stun", "correction-skipped", "only one field is compared"},
    [FAULT_OLDER_BASELINE] = {"older-baseline", "baseline-mismatch",
                              "deltas are applied to the snapshot before their baseline"},
    [FAULT_SWAPPED_AXES] = {"swapped-axes", "baseline-mismatch",
                            "the client reads an orb's x as its z"},
    [FAULT_SLOW_FIELDS_ONCE] = {"slow-fields-once", "change-never-repaired",
                                "shield and score are sent once as they change"},
    [FAULT_REMOVALS_ONCE] = {"removals-once", "change-never-repaired", "a removal is sent once"},
    [FAULT_KEEP_BASELINE] = {"keep-baseline", "bad-rejoin", "baselines outlive a reconnect"},
    [FAULT_KEEP_ENTITIES] = {"keep-entities", "bad-rejoin", "entities outlive a reconnect"},
    [FAULT_KEEP_INTENTS] = {"keep-intents", "bad-rejoin", "pending intents outlive a reconnect"},
    [FAULT_OLD_SNAPSHOTS] = {"old-snapshots", "stale-update-applied",
                             "the client applies a snapshot that was overtaken"},
    [FAULT_LATE_INTENTS] = {"late-intents", "stale-update-applied",
                            "the server runs an input that was overtaken"},
    [FAULT_BLEND_JUMPS] = {"blend-jumps", "teleport-blended", "the display ignores teleports"},
    [FAULT_BLEND_LIVES] = {"blend-lives", "teleport-blended",
                           "the display takes a reused id for the same orb"},
    [FAULT_VIEW_WITHOUT_BUFFER] = {"view-without-buffer", "rewind-mismatch",
                                   "view times leave out the interpolation delay"},
    [FAULT_HISTORY_SHIFTED] = {"history-shifted", "rewind-mismatch",
                               "the server's history is three ticks off"},
    [FAULT_NO_REWIND] = {"no-rewind", "rewind-mismatch", "shots get no lag compensation"},
    [FAULT_RESENT_TAGS] = {"resent-tags", "event-doubled", "a resent tag is shown again"},
    [FAULT_PREDICTED_TAGS] = {"predicted-tags", "event-doubled",
                              "a tag is shown as predicted and again as confirmed"},
    [FAULT_IGNORE_INTERRUPT] = {"ignore-interrupt", "action-orphaned",
                                "an interrupted scan plays to its end"},
    [FAULT_IGNORE_REFUSAL] = {"ignore-refusal", "action-orphaned", "a refused scan never ends"},
    [FAULT_PACKET_WRAP] = {"packet-wrap", "counter-wrap",
                           "the client compares 16-bit packet numbers without handling wrap"},
    [FAULT_INTENT_WRAP] = {"intent-wrap", "counter-wrap",
                           "the server compares 16-bit input numbers without handling wrap"},
    [FAULT_SPEED_HACK] = {"speed-hack", "implausible-client", "intents claim 60% more time"},
    [FAULT_FORGED_POSITION] = {"forged-position", "implausible-client",
                               "the client claims to be somewhere else"},
    [FAULT_BACKDATED_SHOTS] = {"backdated-shots", "implausible-client",
                               "shots claim an earlier view time"},
    [FAULT_HELD_UPLOADS] = {"held-uploads", "intent-late",
                            "some input packets arrive out of order"},
    [FAULT_LOST_UPLOADS] = {"lost-uploads", "intent-lost",
                            "several input packets are lost in a row"},
    [FAULT_LOST_SNAPSHOTS] = {"lost-snapshots", "buffer-starved",
                              "several snapshots are lost in a row"},
    [FAULT_SHORT_BUFFER] = {"short-buffer", "buffer-starved", "the interpolation delay is 60 ms"},
    [FAULT_LONG_FRAME] = {"long-frame", "stall", "one frame takes 250 ms"},
    [FAULT_LONG_TICK] = {"long-tick", "stall", "one tick takes 250 ms"},
    [FAULT_PUSHED] = {"pushed", "server-effect", "a gust, stun or respawn, as in any match"},
    [FAULT_JAMMED] = {"jammed", "intent-refused", "the server refuses every boost"},
    [FAULT_ROUNDED] = {"rounded", "quantisation",
                       "the game simulates with more precision than it sends"},
    [FAULT_LONG_BUFFER] = {"long-buffer", "rewind-clamped", "the interpolation delay is 500 ms"},
};

const FaultInfo* fault_info(Fault fault) {
    return &kFaults[fault];
}

Fault fault_named(const char* name) {
    int fault = 0;
    while (fault < FAULT_COUNT && strcmp(kFaults[fault].name, name) != 0) {
        ++fault;
    }
    return (Fault)fault;
}

bool fault_active_at(const FaultInjector* injector, Fault fault, int player, int64_t tick) {
    return injector->fault == fault && injector->player == player && tick >= injector->from_tick;
}

bool fault_active(const FaultInjector* injector, Fault fault, int player) {
    return fault_active_at(injector, fault, player, injector->tick);
}

void note_fault_effect(FaultInjector* injector, int64_t tick) {
    if (injector->first_effect < 0 || tick < injector->first_effect) {
        injector->first_effect = tick;
    }
}

void note_misprediction(FaultInjector* injector, int player, int kind, int64_t intent) {
    Misprediction* now = &injector->mispredictions[injector->tick % INTENT_RING];
    if (player != injector->player) {
        return;
    }
    if (now->tick != injector->tick) {
        *now = (Misprediction){.tick = injector->tick, .missing_input = intent};
    }
    now->kinds |= kind;
}

/* The reasons for misprediction that a mishap consists of; -1 if it is not one that shows as a
 * correction. */
static int reasons_of(Fault fault) {
    switch (fault) {
    case FAULT_HELD_UPLOADS:
    case FAULT_LOST_UPLOADS:
        return MISPREDICTED_MISSING_INPUT;
    case FAULT_PUSHED:
        return MISPREDICTED_PUSH;
    case FAULT_JAMMED:
        return MISPREDICTED_REFUSAL;
    case FAULT_ROUNDED:
        return 0;
    default:
        return -1;
    }
}

void rebased(FaultInjector* injector, int player, int64_t tick, bool corrected) {
    if (player != injector->player) {
        return;
    }
    Misprediction first = {.tick = tick, .missing_input = -1};
    int kinds = 0;
    int mispredicted_ticks = 0;
    for (int64_t each = tick; each > injector->rebased && each > tick - INTENT_RING; --each) {
        if (injector->mispredictions[each % INTENT_RING].tick == each) {
            first = injector->mispredictions[each % INTENT_RING];
            kinds |= first.kinds;
            ++mispredicted_ticks;
        }
    }
    injector->rebased = tick;
    if (corrected && kinds == reasons_of(injector->fault) && mispredicted_ticks <= 1 &&
        first.tick >= injector->from_tick && injector->first_effect < 0) {
        note_fault_effect(injector, first.tick);
        injector->corrected_at = tick;
        injector->missing_input = first.missing_input;
    }
}

int64_t final_effect(const FaultInjector* injector) {
    /* Only the end tells a late intent from a lost one, and the link may have made it the other. */
    const bool came =
        injector->missing_input >= 0 &&
        injector->arrived[injector->missing_input % INTENT_RING] == injector->missing_input;
    const bool other =
        injector->missing_input >= 0 && came != (injector->fault == FAULT_HELD_UPLOADS);
    return other ? -1 : injector->first_effect;
}
