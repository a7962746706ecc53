/* The records of the C interface. Include <syncscope/syncscope.h>, which states the rules.
 *
 * Each struct mirrors the C++ record of the same name in <syncscope/schema/records.hpp>. All zeros
 * is a sound start for any of them. `time_us` is the recording side's own monotonic clock. Ticks
 * and sequence numbers are unwrapped, whatever their width on the wire. A struct that begins with
 * `size` needs that set to its sizeof, and may grow. The other layouts never change, so what such a
 * record has gained is in a struct that ends in `_ex`. */

#ifndef SYNCSCOPE_RECORDS_H
#define SYNCSCOPE_RECORDS_H

#include <stddef.h>
#include <stdint.h>

/* UTF-8, with no need for a final NUL. */
typedef struct syncscope_text {
    const char* data;
    size_t size;
} syncscope_text;

/* Numbers that may be absent, which they are when zeroed. */
typedef struct syncscope_maybe_int {
    int64_t value;
    int64_t present;
} syncscope_maybe_int;

typedef struct syncscope_maybe_real {
    double value;
    int64_t present;
} syncscope_maybe_real;

typedef struct syncscope_maybe_entity {
    uint64_t value;
    int64_t present;
} syncscope_maybe_entity;

/* Initialisers: `.reason = SYNCSCOPE_TEXT("stunned"), .tick = SYNCSCOPE_SOME(tick)`. */
#define SYNCSCOPE_TEXT(literal) {"" literal, sizeof(literal) - 1}
#define SYNCSCOPE_SOME(number) {(number), 1}

#define SYNCSCOPE_NO_ENTITY UINT64_MAX /* In a reference to nothing. */
#define SYNCSCOPE_NO_CLIENT UINT32_MAX /* A stranger, or a client that has no id yet. */
/* The `integer` of a slot without a value, in a field of any type, as past the end of a list. */
#define SYNCSCOPE_ABSENT INT64_C(0x7FF80000AB5E0700)

/* One slot of a row. Its field's type says which member holds. */
typedef union syncscope_value {
    double real;     /* Reals and angles. */
    int64_t integer; /* Integers, bools, enums and texts. */
    uint64_t entity;
} syncscope_value;

typedef struct syncscope_values {
    const syncscope_value* data;
    size_t count;
} syncscope_values;

/* ---- Session ---- */

enum { SYNCSCOPE_CONNECTED, SYNCSCOPE_DISCONNECTED };

/* Both sides. The epoch tells one connection of a client from its next. */
typedef struct syncscope_connection {
    int64_t time_us;
    uint32_t client, epoch;
    uint32_t change; /* SYNCSCOPE_CONNECTED or SYNCSCOPE_DISCONNECTED */
    syncscope_maybe_int tick;
    syncscope_text player_name, address, reason;
} syncscope_connection;

/* Both sides: the entities that a client predicts, until its next such record. */
typedef struct syncscope_control {
    int64_t time_us;
    uint32_t client, epoch;
    int64_t from_tick;
    const uint64_t* entities;
    size_t entity_count;
} syncscope_control;

typedef struct syncscope_control_ex {
    uint32_t size;
    syncscope_control base;
    const uint64_t* owned; /* Those that its own inputs drive, whether it predicts them or not. */
    size_t owned_count;
} syncscope_control_ex;

typedef struct syncscope_queue_depth {
    uint32_t client;
    uint32_t intents; /* Still waiting once this tick has taken its own. */
} syncscope_queue_depth;

/* Server: one tick's work. `time_us` is its start. */
typedef struct syncscope_tick_timing {
    int64_t time_us, tick, duration_us;
    const syncscope_queue_depth* queues;
    size_t queue_count;
} syncscope_tick_timing;

/* Any side: a decision that has no record of its own. */
typedef struct syncscope_notice {
    int64_t time_us;
    syncscope_maybe_int client;
    uint32_t epoch;
    syncscope_maybe_int tick;
    syncscope_text topic; /* A fixed word for programs. */
    syncscope_text text;  /* A sentence for people. */
    syncscope_maybe_real amount;
} syncscope_notice;

enum {
    SYNCSCOPE_MARK_PLAYER,
    SYNCSCOPE_MARK_SERVER,
    SYNCSCOPE_MARK_CORRECTION,
    SYNCSCOPE_MARK_BOOKMARK
};

/* Any side: "something is wrong here". A flight recorder makes a clip of it. */
typedef struct syncscope_mark {
    int64_t time_us;
    syncscope_maybe_int client, tick;
    uint32_t source; /* SYNCSCOPE_MARK_* */
    syncscope_text text;
} syncscope_mark;

/* Any side: records that the game itself left out. The recorder notes its own losses. */
typedef struct syncscope_gap {
    int64_t time_us, until_us;
    uint32_t kinds; /* SYNCSCOPE_KIND_* bits */
    uint64_t dropped;
    syncscope_text reason;
} syncscope_gap;

/* ---- In the game's own words, on any side ---- */

/* A round or map begins, and its ticks need not go on from those before. */
typedef struct syncscope_round {
    uint32_t size;
    int64_t time_us;
    syncscope_text name;
} syncscope_round;

enum { SYNCSCOPE_SUBJECT_ENTITY, SYNCSCOPE_SUBJECT_CLIENT, SYNCSCOPE_SUBJECT_TEXT };

/* The words for a number that the game chose itself. syncscope_entity_id() and its like need none.
 */
typedef struct syncscope_name {
    uint32_t size;
    uint32_t subject; /* SYNCSCOPE_SUBJECT_* */
    int64_t time_us;
    uint64_t key;
    syncscope_text text;
} syncscope_name;

enum { SYNCSCOPE_LOG_DEBUG, SYNCSCOPE_LOG_INFO, SYNCSCOPE_LOG_WARNING, SYNCSCOPE_LOG_ERROR };

/* A line of the game's log. */
typedef struct syncscope_log {
    uint32_t size;
    uint32_t level; /* SYNCSCOPE_LOG_* */
    int64_t time_us;
    syncscope_maybe_int client, tick;
    syncscope_maybe_entity entity; /* The one that it is about. */
    syncscope_text category, text;
} syncscope_log;

/* The value of one of the game's counters, such as its live projectiles. */
typedef struct syncscope_counter {
    uint32_t size;
    int64_t time_us;
    syncscope_maybe_int client, tick;
    syncscope_text name, unit;
    double value;
} syncscope_counter;

/* ---- Traffic ---- */

enum { SYNCSCOPE_DOWN, SYNCSCOPE_UP }; /* Down is from the server to a client. */
enum {
    SYNCSCOPE_FATE_SENT,
    SYNCSCOPE_FATE_ACCEPTED,
    SYNCSCOPE_FATE_STALE,
    SYNCSCOPE_FATE_DUPLICATE,
    SYNCSCOPE_FATE_REFUSED
};
enum {
    SYNCSCOPE_PURPOSE_PLAY,
    SYNCSCOPE_PURPOSE_HANDSHAKE,
    SYNCSCOPE_PURPOSE_DISCONNECT,
    SYNCSCOPE_PURPOSE_UPLOAD
};
enum {
    SYNCSCOPE_PART_IP_UDP,
    SYNCSCOPE_PART_PROTOCOL,
    SYNCSCOPE_PART_ACKS,
    SYNCSCOPE_PART_INTENT, /* For these four, `index` is the intent or event type. */
    SYNCSCOPE_PART_INTENT_RESEND,
    SYNCSCOPE_PART_EVENT,
    SYNCSCOPE_PART_EVENT_RESEND,
    SYNCSCOPE_PART_FIELD,  /* `index` is the kind, and `field` its field. */
    SYNCSCOPE_PART_ENTITY, /* Ids, spawns, removals and change flags; `index` is the kind. */
    SYNCSCOPE_PART_ROUNDING,
    SYNCSCOPE_PART_UPLOAD
};

typedef struct syncscope_cost {
    uint8_t part; /* SYNCSCOPE_PART_* */
    uint16_t index, field;
    float bits;
} syncscope_cost;

/* Both sides: one datagram or message, as it is sent and as it arrives. */
typedef struct syncscope_packet {
    int64_t time_us;
    uint32_t client, epoch;
    uint32_t direction; /* SYNCSCOPE_DOWN or SYNCSCOPE_UP */
    uint32_t bytes;
    syncscope_maybe_int sequence;         /* It names the packet on both sides. */
    uint32_t raw_sequence, sequence_bits; /* As on the wire; 0 bits if not stated. */
    uint32_t fate;                        /* SYNCSCOPE_FATE_* */
    uint32_t purpose;                     /* SYNCSCOPE_PURPOSE_* */
    syncscope_maybe_int first_intent;     /* It carries `intent_count` intents from this one. */
    uint16_t intent_count;
    syncscope_maybe_int snapshot_tick;
    const int64_t* events;
    size_t event_count;
    const syncscope_cost* costs; /* Sender only. */
    size_t cost_count;
} syncscope_packet;

enum {
    SYNCSCOPE_COVERAGE_SENT,
    SYNCSCOPE_COVERAGE_FOG,
    SYNCSCOPE_COVERAGE_RATE,
    SYNCSCOPE_COVERAGE_BUDGET,
    SYNCSCOPE_COVERAGE_THRESHOLD
};
enum {
    SYNCSCOPE_SNAPSHOT_SENT,
    SYNCSCOPE_SNAPSHOT_APPLIED,
    SYNCSCOPE_SNAPSHOT_STALE,
    SYNCSCOPE_SNAPSHOT_UNDECODABLE
};

typedef struct syncscope_snapshot_entry {
    uint64_t entity;
    uint8_t coverage; /* SYNCSCOPE_COVERAGE_* */
} syncscope_snapshot_entry;

/* Both sides: a snapshot, or one datagram's part of it, as it is sent or applied. */
typedef struct syncscope_snapshot {
    int64_t time_us;
    uint32_t client, epoch;
    int64_t tick;
    syncscope_maybe_int packet;
    uint16_t part, parts; /* 0 parts means 1. */
    uint32_t full;        /* Not 0 for a full state. */
    syncscope_maybe_int baseline;
    syncscope_maybe_int last_intent;          /* The newest that its state includes. */
    uint32_t outcome;                         /* SYNCSCOPE_SNAPSHOT_* */
    syncscope_maybe_int view_hash;            /* See syncscope_entity_hash(). */
    const syncscope_snapshot_entry* entities; /* Server only: at least all that it left out. */
    size_t entity_count;
} syncscope_snapshot;

/* Both sides: an acknowledgement, as it is sent and as it arrives. */
typedef struct syncscope_ack {
    int64_t time_us;
    uint32_t client, epoch;
    uint32_t direction; /* Of the packet that carried it. */
    syncscope_maybe_int packet, acked_packet;
    uint64_t acked_before; /* Bit n acknowledges the packet `acked_packet - 1 - n`. */
    syncscope_maybe_int acked_snapshot, acked_intent, acked_event;
} syncscope_ack;

/* ---- Play ---- */

/* Both sides: on the client as it is made, on the server as it first arrives, even if late. */
typedef struct syncscope_intent {
    int64_t time_us;
    uint32_t client, epoch;
    int64_t sequence;
    uint16_t type;
    syncscope_maybe_int tick;          /* The tick that it is meant for. */
    syncscope_maybe_int input_time_us; /* Client only: when the player acted, if earlier. */
    syncscope_maybe_real view_tick;    /* The render time that the player was seeing. */
    syncscope_maybe_int duration_us;   /* For intents that are not one tick long. */
    syncscope_values values;
    syncscope_maybe_entity claimed_entity;
    uint16_t claimed_kind;
    syncscope_values claimed; /* The row that the client says this intent leads to. */
} syncscope_intent;

enum {
    SYNCSCOPE_SOURCE_OWN,      /* The intent itself ran. */
    SYNCSCOPE_SOURCE_REPEATED, /* An earlier intent stood in for it. */
    SYNCSCOPE_SOURCE_IDLE,     /* A neutral intent stood in for it. */
    SYNCSCOPE_SOURCE_NONE,     /* No intent ran for this client on this tick. */
    SYNCSCOPE_SOURCE_LATE      /* It came after its stand-in, so its movement was dropped. */
};
enum { SYNCSCOPE_VERDICT_ACCEPTED, SYNCSCOPE_VERDICT_REFUSED, SYNCSCOPE_VERDICT_FLAGGED };

/* Server: an intent, or its stand-in, that ran in step `tick`. */
typedef struct syncscope_intent_applied {
    int64_t time_us;
    uint32_t client, epoch;
    int64_t tick;
    syncscope_maybe_int sequence; /* The number that it used up. */
    uint32_t source;              /* SYNCSCOPE_SOURCE_* */
    uint32_t verdict;             /* SYNCSCOPE_VERDICT_* */
    syncscope_maybe_int repeated; /* The intent that stood in. */
    syncscope_maybe_int arrival_us;
    syncscope_text reason;
} syncscope_intent_applied;

/* Server: fields that something other than the entity's own intent changed in step `tick`. */
typedef struct syncscope_influence {
    int64_t time_us, tick;
    uint64_t entity;
    const uint16_t* fields;
    size_t field_count;
    syncscope_maybe_real distance; /* How far it moved the entity. */
    syncscope_maybe_entity source;
    syncscope_text reason;
} syncscope_influence;

/* Client: such an effect that it predicted, with `intent` or in step `base.tick`. */
typedef struct syncscope_influence_ex {
    uint32_t size;
    uint32_t epoch;
    syncscope_influence base;
    syncscope_maybe_int client, intent;
} syncscope_influence_ex;

enum {
    SYNCSCOPE_ACTION_STARTED,
    SYNCSCOPE_ACTION_CONFIRMED,
    SYNCSCOPE_ACTION_REFUSED,
    SYNCSCOPE_ACTION_INTERRUPTED,
    SYNCSCOPE_ACTION_ENDED
};

/* Both sides: on the server as it decides, on the client as the player is shown. */
typedef struct syncscope_action {
    int64_t time_us;
    uint32_t client, epoch;
    int64_t id;
    uint32_t phase; /* SYNCSCOPE_ACTION_* */
    syncscope_maybe_int intent, tick;
    syncscope_maybe_entity entity;
    syncscope_text name, reason;
} syncscope_action;

/* What kept the server from using the claimed view time. */
enum {
    SYNCSCOPE_CLAMP_NONE,
    SYNCSCOPE_CLAMP_CAP,
    SYNCSCOPE_CLAMP_ROUND_TRIP,
    SYNCSCOPE_CLAMP_HISTORY
};

/* Server: an action judged, in step `tick`, against one target as it was in the past. */
typedef struct syncscope_rewind {
    int64_t time_us;
    uint32_t client, epoch;
    int64_t action;
    syncscope_maybe_int intent;
    int64_t tick;
    double claimed_tick, used_tick;
    uint32_t clamp; /* SYNCSCOPE_CLAMP_* */
    uint32_t hit;
    uint64_t target;
    uint16_t target_kind;
    syncscope_values target_values; /* The target's row at `used_tick`. */
    syncscope_maybe_real margin;    /* How far the target was from the other verdict. */
} syncscope_rewind;

/* Both sides: on the server once, as it is emitted; on a client each time it is presented. */
typedef struct syncscope_event {
    int64_t time_us;
    syncscope_maybe_int client; /* The client that presented it. */
    uint32_t epoch;
    uint16_t type;
    int64_t id, tick;
    syncscope_values values;
    syncscope_maybe_int action_client, action; /* Whose action caused it, and which. */
    syncscope_maybe_int arrival_us;
    uint32_t late; /* Presented after the render time had passed its tick. */
} syncscope_event;

/* ---- State ---- */

enum {
    SYNCSCOPE_ROW_SPAWNED = 1,   /* A life starts, even if the id was in use. */
    SYNCSCOPE_ROW_REMOVED = 2,   /* The life is over; these values are its last. */
    SYNCSCOPE_ROW_TELEPORTED = 4 /* It jumped here since the batch before. */
};
enum {
    SYNCSCOPE_DISPLAY_NONE,
    SYNCSCOPE_DISPLAY_PREDICTED,
    SYNCSCOPE_DISPLAY_INTERPOLATED,
    SYNCSCOPE_DISPLAY_EXTRAPOLATED,
    SYNCSCOPE_DISPLAY_SMOOTHED,
    SYNCSCOPE_DISPLAY_HELD
};

typedef struct syncscope_row {
    uint64_t id;
    uint16_t kind;
    uint8_t flags; /* SYNCSCOPE_ROW_* bits */
    uint8_t mode;  /* In frames: SYNCSCOPE_DISPLAY_* */
    uint32_t age;  /* In received state: by how many ticks its values precede the batch. */
} syncscope_row;

/* A whole layer at one moment. `values` holds the rows' values one row after another. */
typedef struct syncscope_batch {
    const syncscope_row* rows;
    size_t row_count;
    syncscope_values values;
} syncscope_batch;

/* Server: the world after step `tick`. */
typedef struct syncscope_server_state {
    int64_t time_us, tick;
    syncscope_batch batch;
} syncscope_server_state;

/* Client: the view that it holds after applying a snapshot. */
typedef struct syncscope_received_state {
    int64_t time_us;
    uint32_t client, epoch;
    int64_t tick;
    syncscope_batch batch;
} syncscope_received_state;

/* Client: its own entities after one intent, and again whenever a replay changes that. */
typedef struct syncscope_predicted_state {
    int64_t time_us;
    uint32_t client, epoch;
    int64_t tick; /* The tick that the intent is meant for, or the client's best guess at it. */
    syncscope_maybe_int intent;
    uint32_t replay;
    syncscope_batch batch;
} syncscope_predicted_state;

enum {
    SYNCSCOPE_BUFFER_NONE,
    SYNCSCOPE_BUFFER_FIXED,
    SYNCSCOPE_BUFFER_ADAPTIVE,
    SYNCSCOPE_BUFFER_ALIGNED,
    SYNCSCOPE_BUFFER_FALLBACK
};

/* Client: what the screen showed. */
typedef struct syncscope_frame {
    int64_t time_us;
    uint32_t client, epoch;
    syncscope_maybe_real render_tick;    /* Absent if it only smooths towards the newest state. */
    syncscope_maybe_real predicted_tick; /* The server time shown for predicted entities. */
    syncscope_maybe_int buffer_depth_us; /* Newest snapshot less render time; negative if dry. */
    uint32_t buffer_mode;                /* SYNCSCOPE_BUFFER_* */
    syncscope_batch batch;
} syncscope_frame;

typedef struct syncscope_difference {
    uint16_t slot;
    syncscope_value predicted, server;
} syncscope_difference;

enum {
    SYNCSCOPE_DECISION_MATCHED,   /* No error beyond the fields' tolerance. */
    SYNCSCOPE_DECISION_CORRECTED, /* Replayed from the server's state; the difference fades out. */
    SYNCSCOPE_DECISION_SNAPPED,   /* Replayed, and shown at once. */
    SYNCSCOPE_DECISION_SKIPPED,   /* An error was left standing. */
    SYNCSCOPE_DECISION_ADOPTED    /* There was no prediction to compare, as after joining. */
};

/* Client: the snapshot of `tick` held against the prediction for one entity. */
typedef struct syncscope_reconcile {
    int64_t time_us;
    uint32_t client, epoch;
    int64_t tick;
    uint64_t entity;
    uint16_t kind;
    uint32_t decision; /* SYNCSCOPE_DECISION_* */
    syncscope_maybe_int acked_intent, compared_intent;
    syncscope_maybe_int first_replayed; /* `replayed` intents were run again from this one. */
    uint32_t replayed;
    double magnitude;    /* The distance between the two positions compared. */
    double visible_jump; /* How far the replay moved the present position. */
    const syncscope_difference* differences;
    size_t difference_count;
} syncscope_reconcile;

typedef struct syncscope_reconcile_ex {
    uint32_t size;
    syncscope_reconcile base;
    syncscope_values start; /* The entity's row as the replay began. */
} syncscope_reconcile_ex;

#endif
