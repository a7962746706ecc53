/* Syncscope's recorder for C99, and for any engine that can call C. docs/recording.md is its guide.
 *
 * Errors   No function throws or aborts. One that can fail returns a status, and
 *          syncscope_last_error() then says why.
 * Memory   A call copies all that it needs before it returns. Each handle has one function that
 *          frees it, which also takes NULL. The syncscope_record_* functions never allocate, and
 *          never wait for the disk.
 * Threads  A tap serves one thread at a time, and different taps may serve different threads. All
 *          else may be called from any thread, but nothing may use a handle or its taps while it
 *          is being finished or closed. The library never calls back into the game.
 * Fork     A recorder records only in the process that opened it. In the child of a fork its calls
 *          fail, and closing it leaves the parent's file alone. The child may open its own.
 * Options  Zero an options struct, and set `size` to its sizeof. Zero chooses each default, so a
 *          program built with this header runs with any later library. NULL means all defaults. */

#ifndef SYNCSCOPE_H
#define SYNCSCOPE_H

#include <syncscope/syncscope_records.h>

#if defined(_WIN32) && defined(SYNCSCOPE_BUILDING)
#define SYNCSCOPE_API __declspec(dllexport)
#elif defined(_WIN32)
#define SYNCSCOPE_API __declspec(dllimport)
#elif defined(__GNUC__)
#define SYNCSCOPE_API __attribute__((visibility("default")))
#else
#define SYNCSCOPE_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t syncscope_status;
enum {
    SYNCSCOPE_OK,
    SYNCSCOPE_EMPTY,            /* There was nothing to take. This is no failure. */
    SYNCSCOPE_INVALID_ARGUMENT, /* The call itself is wrong, and it did nothing. */
    SYNCSCOPE_FAILED,           /* The disk, a file, a quota or a clip is at fault. */
    SYNCSCOPE_OUT_OF_MEMORY
};

/* Such as "0.1.0". */
SYNCSCOPE_API const char* syncscope_version(void);

/* Why this thread's latest failing call failed: one line, valid until its next failing call. */
SYNCSCOPE_API const char* syncscope_last_error(void);

/* A text that borrows a NUL-terminated string. NULL gives the empty text. */
SYNCSCOPE_API syncscope_text syncscope_text_of(const char* string);

/* ---- Describing a game ---- */

enum {
    SYNCSCOPE_TYPE_REAL,
    SYNCSCOPE_TYPE_ANGLE,
    SYNCSCOPE_TYPE_INTEGER,
    SYNCSCOPE_TYPE_BOOL,
    SYNCSCOPE_TYPE_ENUM,
    SYNCSCOPE_TYPE_ENTITY,
    SYNCSCOPE_TYPE_TEXT /* See syncscope_text_value(). */
};
enum { SYNCSCOPE_LAYER_DYNAMIC, SYNCSCOPE_LAYER_SLOW };
enum {
    SYNCSCOPE_SEEN_BY_EVERYONE,
    SYNCSCOPE_SEEN_BY_TEAM,
    SYNCSCOPE_SEEN_BY_OWNER,
    SYNCSCOPE_SEEN_BY_SERVER
};
enum {
    SYNCSCOPE_ROLE_NONE,
    SYNCSCOPE_ROLE_POSITION_X,
    SYNCSCOPE_ROLE_POSITION_Y,
    SYNCSCOPE_ROLE_POSITION_Z,
    SYNCSCOPE_ROLE_FACING,
    SYNCSCOPE_ROLE_RADIUS,
    SYNCSCOPE_ROLE_TEAM,
    SYNCSCOPE_ROLE_LABEL,
    SYNCSCOPE_ROLE_HEALTH,
    SYNCSCOPE_ROLE_MAX_HEALTH,
    SYNCSCOPE_ROLE_ORIENTATION, /* Four reals: a unit quaternion, as x, y, z and w. */
    SYNCSCOPE_ROLE_PARENT       /* A reference to the entity that the position is relative to. */
};
enum { SYNCSCOPE_Z_UP, SYNCSCOPE_Y_UP };

typedef struct syncscope_field {
    syncscope_text name, unit;
    uint32_t type;       /* SYNCSCOPE_TYPE_* */
    uint16_t count;      /* More than 1 makes an array, with a slot for each element. */
    double min, max;     /* Equal bounds state no range. An angle needs one: its full turn. */
    double step;         /* The resolution of a real or an angle on the wire; 0 if unquantised. */
    double tolerance;    /* A prediction error up to this is not corrected. */
    double threshold;    /* A change below this need not be sent at once. */
    uint32_t layer;      /* SYNCSCOPE_LAYER_* */
    uint32_t visibility; /* SYNCSCOPE_SEEN_BY_* */
    uint32_t predicted;  /* Not 0 if the owner's client predicts it. */
    uint32_t role;       /* SYNCSCOPE_ROLE_* */
    const syncscope_text* enumerants; /* The names of an enum's values, from 0. */
    size_t enumerant_count;
} syncscope_field;

/* An entity kind, an intent type or an event type. Records name it by its index. */
typedef struct syncscope_layout {
    syncscope_text name;
    const syncscope_field* fields;
    size_t field_count;
} syncscope_layout;

typedef struct syncscope_point {
    double x, y; /* In the ground plane. */
} syncscope_point;

typedef struct syncscope_polygon {
    const syncscope_point* points;
    size_t point_count;
} syncscope_polygon;

/* More about one field of an entity kind. */
typedef struct syncscope_field_ex {
    uint32_t size; /* The same in each element of an array. */
    uint16_t kind, field;
    syncscope_maybe_real owner_step; /* Its owner's resolution, if not `step`; 0 if exact. */
} syncscope_field_ex;

enum { SYNCSCOPE_SHAPE_NONE, SYNCSCOPE_SHAPE_SPHERE, SYNCSCOPE_SHAPE_CAPSULE, SYNCSCOPE_SHAPE_BOX };

/* The body of a kind's entities, in the unit of positions. */
typedef struct syncscope_shape {
    uint32_t size; /* The same in each element of an array. */
    uint16_t kind;
    uint16_t type;        /* SYNCSCOPE_SHAPE_* */
    double radius;        /* Of a sphere or capsule. */
    double height;        /* Of a box, or of an upright capsule from tip to tip. */
    double length, width; /* Of a box, along the first and the second ground axis. */
    double raised;        /* How far its centre lies above the position. */
} syncscope_shape;

typedef struct syncscope_description {
    uint32_t size;
    uint32_t up; /* SYNCSCOPE_Z_UP or SYNCSCOPE_Y_UP */
    syncscope_text name;
    double tick_rate; /* Ticks a second. */
    const syncscope_layout* kinds;
    size_t kind_count;
    const syncscope_layout* intents;
    size_t intent_count;
    const syncscope_layout* events;
    size_t event_count;
    syncscope_polygon boundary;
    const syncscope_polygon* obstacles;
    size_t obstacle_count;
    const syncscope_field_ex* fields_ex; /* Only for the fields and kinds that need one. */
    size_t field_ex_count;
    const syncscope_shape* shapes;
    size_t shape_count;
} syncscope_description;

/* ---- Describing a side ---- */

enum { SYNCSCOPE_SERVER, SYNCSCOPE_CLIENT };
/* What a packet's `bytes` counts: the whole IP datagram, or what the game gave its transport. */
enum { SYNCSCOPE_BYTES_WIRE, SYNCSCOPE_BYTES_PAYLOAD };
/* Over TCP or WebSocket, a packet record is one message, and `bytes` is its own length. */
enum { SYNCSCOPE_TRANSPORT_UDP, SYNCSCOPE_TRANSPORT_TCP, SYNCSCOPE_TRANSPORT_WEBSOCKET };
/* What a side's ticks count: the server's steps, a counter of its own, or nothing. */
enum { SYNCSCOPE_TICKS_SERVER, SYNCSCOPE_TICKS_OWN, SYNCSCOPE_TICKS_NONE };

enum {
    SYNCSCOPE_KIND_CONNECTION = 1 << 0,
    SYNCSCOPE_KIND_CONTROL = 1 << 1,
    SYNCSCOPE_KIND_TICK_TIMING = 1 << 2,
    SYNCSCOPE_KIND_PACKET = 1 << 3,
    SYNCSCOPE_KIND_INTENT = 1 << 4,
    SYNCSCOPE_KIND_INTENT_APPLIED = 1 << 5,
    SYNCSCOPE_KIND_INFLUENCE = 1 << 6,
    SYNCSCOPE_KIND_SNAPSHOT = 1 << 7,
    SYNCSCOPE_KIND_ACK = 1 << 8,
    SYNCSCOPE_KIND_SERVER_STATE = 1 << 9,
    SYNCSCOPE_KIND_RECEIVED_STATE = 1 << 10,
    SYNCSCOPE_KIND_PREDICTED_STATE = 1 << 11,
    SYNCSCOPE_KIND_RECONCILE = 1 << 12,
    SYNCSCOPE_KIND_FRAME = 1 << 13,
    SYNCSCOPE_KIND_ACTION = 1 << 14,
    SYNCSCOPE_KIND_REWIND = 1 << 15,
    SYNCSCOPE_KIND_EVENT = 1 << 16,
    SYNCSCOPE_KIND_NOTICE = 1 << 17,
    SYNCSCOPE_KIND_MARK = 1 << 18,
    SYNCSCOPE_KIND_GAP = 1 << 19,
    SYNCSCOPE_ALL_KINDS = (1 << 20) - 1, /* Those above. */
    SYNCSCOPE_KIND_ROUND = 1 << 20,
    SYNCSCOPE_KIND_NAME = 1 << 21,
    SYNCSCOPE_KIND_LOG = 1 << 22,
    SYNCSCOPE_KIND_COUNTER = 1 << 23
};

typedef struct syncscope_setting {
    syncscope_text name, value;
} syncscope_setting;

/* One run of a server or a client, with one clock. */
typedef struct syncscope_side_info {
    uint32_t size;
    uint32_t role; /* SYNCSCOPE_SERVER or SYNCSCOPE_CLIENT */
    /* On a client's side. If that learns its id later, give SYNCSCOPE_NO_CLIENT here and in its
     * records until then: the first record with an id names the side. */
    uint32_t client;
    /* SYNCSCOPE_KIND_* bits: the kinds that this side reports every time they occur. Only for these
     * does diagnosis take the lack of a record as evidence. */
    uint32_t supplies;
    syncscope_text match_id; /* The same on every side of a match. */
    const syncscope_description* description;
    syncscope_text build_label;
    const syncscope_setting* settings; /* Shown to people. Never keys or secrets. */
    size_t setting_count;
    uint64_t byte_counting; /* SYNCSCOPE_BYTES_* */
    uint32_t transport;     /* SYNCSCOPE_TRANSPORT_* */
    uint32_t tick_source;   /* SYNCSCOPE_TICKS_* */
} syncscope_side_info;

/* ---- Recording ---- */

/* Where one side reports what it does. It lives as long as the recorder that gave it. */
typedef struct syncscope_tap syncscope_tap;

/* Each checks its record and queues a copy. A full queue is no failure: the record is dropped, the
 * recording gets a gap, and the recorder's health counts it. A NULL tap ignores records, so a game
 * that is not recording need not ask. */
SYNCSCOPE_API syncscope_status syncscope_record_connection(syncscope_tap* tap,
                                                           const syncscope_connection* record);
SYNCSCOPE_API syncscope_status syncscope_record_control(syncscope_tap* tap,
                                                        const syncscope_control* record);
SYNCSCOPE_API syncscope_status syncscope_record_tick_timing(syncscope_tap* tap,
                                                            const syncscope_tick_timing* record);
SYNCSCOPE_API syncscope_status syncscope_record_packet(syncscope_tap* tap,
                                                       const syncscope_packet* record);
SYNCSCOPE_API syncscope_status syncscope_record_intent(syncscope_tap* tap,
                                                       const syncscope_intent* record);
SYNCSCOPE_API syncscope_status
syncscope_record_intent_applied(syncscope_tap* tap, const syncscope_intent_applied* record);
SYNCSCOPE_API syncscope_status syncscope_record_influence(syncscope_tap* tap,
                                                          const syncscope_influence* record);
SYNCSCOPE_API syncscope_status syncscope_record_snapshot(syncscope_tap* tap,
                                                         const syncscope_snapshot* record);
SYNCSCOPE_API syncscope_status syncscope_record_ack(syncscope_tap* tap,
                                                    const syncscope_ack* record);
SYNCSCOPE_API syncscope_status syncscope_record_server_state(syncscope_tap* tap,
                                                             const syncscope_server_state* record);
SYNCSCOPE_API syncscope_status
syncscope_record_received_state(syncscope_tap* tap, const syncscope_received_state* record);
SYNCSCOPE_API syncscope_status
syncscope_record_predicted_state(syncscope_tap* tap, const syncscope_predicted_state* record);
SYNCSCOPE_API syncscope_status syncscope_record_reconcile(syncscope_tap* tap,
                                                          const syncscope_reconcile* record);
SYNCSCOPE_API syncscope_status syncscope_record_frame(syncscope_tap* tap,
                                                      const syncscope_frame* record);
SYNCSCOPE_API syncscope_status syncscope_record_action(syncscope_tap* tap,
                                                       const syncscope_action* record);
SYNCSCOPE_API syncscope_status syncscope_record_rewind(syncscope_tap* tap,
                                                       const syncscope_rewind* record);
SYNCSCOPE_API syncscope_status syncscope_record_event(syncscope_tap* tap,
                                                      const syncscope_event* record);
SYNCSCOPE_API syncscope_status syncscope_record_notice(syncscope_tap* tap,
                                                       const syncscope_notice* record);
SYNCSCOPE_API syncscope_status syncscope_record_mark(syncscope_tap* tap,
                                                     const syncscope_mark* record);
SYNCSCOPE_API syncscope_status syncscope_record_gap(syncscope_tap* tap,
                                                    const syncscope_gap* record);
SYNCSCOPE_API syncscope_status syncscope_record_round(syncscope_tap* tap,
                                                      const syncscope_round* record);
SYNCSCOPE_API syncscope_status syncscope_record_name(syncscope_tap* tap,
                                                     const syncscope_name* record);
SYNCSCOPE_API syncscope_status syncscope_record_log(syncscope_tap* tap,
                                                    const syncscope_log* record);
SYNCSCOPE_API syncscope_status syncscope_record_counter(syncscope_tap* tap,
                                                        const syncscope_counter* record);
SYNCSCOPE_API syncscope_status syncscope_record_control_ex(syncscope_tap* tap,
                                                           const syncscope_control_ex* record);
SYNCSCOPE_API syncscope_status syncscope_record_influence_ex(syncscope_tap* tap,
                                                             const syncscope_influence_ex* record);
SYNCSCOPE_API syncscope_status syncscope_record_reconcile_ex(syncscope_tap* tap,
                                                             const syncscope_reconcile_ex* record);

/* The id of an entity or a client that the game knows by a string, a GUID or a signed number, and
 * the `integer` of a text field's value. Every side gets the same number for the same words, with a
 * NULL tap too, and the tap records the words when it first meets them. A name such as "17" is that
 * id. Like recording, these never allocate, and belong on the tap's thread. */
SYNCSCOPE_API uint64_t syncscope_entity_id(syncscope_tap* tap, int64_t time_us,
                                           syncscope_text name);
SYNCSCOPE_API uint32_t syncscope_client_id(syncscope_tap* tap, int64_t time_us,
                                           syncscope_text name);
SYNCSCOPE_API int64_t syncscope_text_value(syncscope_tap* tap, int64_t time_us,
                                           syncscope_text text);

/* A snapshot's `view_hash` is the sum of this, modulo 2^32, over the entities that it brings up to
 * date: on the server as it means the client to hold them, on the client as it does. */
SYNCSCOPE_API uint32_t syncscope_entity_hash(uint64_t id, uint16_t kind, syncscope_values values);

/* How records travel from the game's thread to the writer's. */
typedef struct syncscope_queue_options {
    uint64_t bytes;          /* For each side. 0 gives a server 8 MB and a client 2 MB. */
    uint64_t wait_when_full; /* Not 0: wait instead of dropping. Only for virtual time. */
} syncscope_queue_options;

/* The caller sets `size`, and the library fills in the rest. */
typedef struct syncscope_health {
    uint32_t size;
    uint32_t failing; /* Not 0: the last write failed, or the recording is lost. */
    uint64_t dropped_records, bytes_written;
    char problem[512]; /* The latest thing that went wrong, NUL-terminated; empty if nothing has. */
} syncscope_health;

/* ---- A recorder: sides of one match in one file ---- */

typedef struct syncscope_recorder syncscope_recorder;

typedef struct syncscope_recorder_options {
    uint32_t size;
    uint32_t overwrite; /* Not 0: replace a file, unless it is being recorded. */
    syncscope_queue_options queue;
} syncscope_recorder_options;

SYNCSCOPE_API syncscope_status syncscope_recorder_open(syncscope_text path,
                                                       const syncscope_recorder_options* options,
                                                       syncscope_recorder** recorder);
SYNCSCOPE_API syncscope_status syncscope_recorder_add_side(syncscope_recorder* recorder,
                                                           const syncscope_side_info* info,
                                                           syncscope_tap** tap);
/* Cheap enough to call each frame. */
SYNCSCOPE_API syncscope_status syncscope_recorder_health(const syncscope_recorder* recorder,
                                                         syncscope_health* health);
/* NUL-terminated, and valid as long as the recorder. */
SYNCSCOPE_API const char* syncscope_recorder_path(const syncscope_recorder* recorder);
/* Writes what is queued and the end marker; afterwards its taps ignore records. If this fails, what
 * the file holds stays readable. */
SYNCSCOPE_API syncscope_status syncscope_recorder_finish(syncscope_recorder* recorder);
/* Finishes the recording if need be, and frees the recorder and its taps. */
SYNCSCOPE_API void syncscope_recorder_close(syncscope_recorder* recorder);

/* ---- A flight recorder: one side's last seconds in memory, and a clip for each mark ---- */

typedef struct syncscope_flight syncscope_flight;
typedef struct syncscope_clip syncscope_clip;

typedef struct syncscope_flight_options {
    uint32_t size;
    int64_t keep_us;              /* How far back from a mark its clip reaches; 30 s. */
    syncscope_maybe_int after_us; /* How far beyond the mark; 2 s. */
    uint64_t memory_bytes;        /* For the kept seconds; 16 MB. */
    uint64_t clip_bytes;          /* A larger clip loses its oldest seconds; 1 MB. */
    syncscope_maybe_real correction_threshold; /* A greater correction makes a mark. */
    syncscope_maybe_int correction_pause_us;   /* The least time between two such marks; 30 s. */
    syncscope_queue_options queue;
} syncscope_flight_options;

SYNCSCOPE_API syncscope_status syncscope_flight_open(const syncscope_side_info* info,
                                                     const syncscope_flight_options* options,
                                                     syncscope_flight** flight,
                                                     syncscope_tap** tap);
/* A mark that a correction made, for the game to pass to the server, or SYNCSCOPE_EMPTY. Call it
 * from the tap's thread. The mark's text is valid until the next call. */
SYNCSCOPE_API syncscope_status syncscope_flight_take_mark(syncscope_flight* flight,
                                                          syncscope_mark* mark);
/* The oldest finished clip, or SYNCSCOPE_EMPTY. It may outlive the flight recorder. */
SYNCSCOPE_API syncscope_status syncscope_flight_take_clip(syncscope_flight* flight,
                                                          syncscope_clip** clip);
SYNCSCOPE_API syncscope_status syncscope_flight_health(const syncscope_flight* flight,
                                                       syncscope_health* health);
/* Stops recording, and completes a clip that is due, which may then be taken. */
SYNCSCOPE_API syncscope_status syncscope_flight_finish(syncscope_flight* flight);
SYNCSCOPE_API void syncscope_flight_close(syncscope_flight* flight);

SYNCSCOPE_API const void* syncscope_clip_data(const syncscope_clip* clip);
SYNCSCOPE_API size_t syncscope_clip_size(const syncscope_clip* clip);
SYNCSCOPE_API void syncscope_clip_free(syncscope_clip* clip);

/* ---- A folder of recordings, named by match and side, under a quota ---- */

typedef struct syncscope_folder syncscope_folder;

typedef struct syncscope_folder_options {
    uint32_t size;
    uint32_t delete_oldest; /* Not 0: at the quota, delete old recordings rather than refuse new. */
    uint64_t quota_bytes;   /* 0 sets no limit. */
    syncscope_queue_options queue;
} syncscope_folder_options;

/* Whose clip the server takes some bytes to be. */
typedef struct syncscope_clip_sender {
    syncscope_text match_id;
    uint32_t client;
} syncscope_clip_sender;

SYNCSCOPE_API syncscope_status syncscope_folder_open(syncscope_text path,
                                                     const syncscope_folder_options* options,
                                                     syncscope_folder** folder);
/* Starts a file for one side. The recorder may outlive the folder's handle. */
SYNCSCOPE_API syncscope_status syncscope_folder_record(syncscope_folder* folder,
                                                       const syncscope_side_info* info,
                                                       syncscope_recorder** recorder,
                                                       syncscope_tap** tap);
/* Checks a clip and saves it; this does I/O, so keep it off the game's thread. Name the `sender` of
 * bytes that came from a player: a clip that claims any other side is then refused. Unless `path`
 * is NULL it gets the file's path, NUL-terminated and cut to `path_capacity`. */
SYNCSCOPE_API syncscope_status syncscope_folder_store(syncscope_folder* folder, const void* clip,
                                                      size_t clip_size,
                                                      const syncscope_clip_sender* sender,
                                                      char* path, size_t path_capacity);
SYNCSCOPE_API void syncscope_folder_close(syncscope_folder* folder);

#ifdef __cplusplus
}
#endif

#endif
