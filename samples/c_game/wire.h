/* The two datagrams. Each number is a zigzag varint, but for the 16-bit counters.
 *
 *   up:    header | newest snapshot | newest tag | first intent (16) | count | intents
 *   down:  header | tick | baseline | last intent | cancelled scan | hash | tags | bodies
 *
 * One function both writes and reads each part, so the two cannot drift apart. */

#ifndef C_GAME_WIRE_H
#define C_GAME_WIRE_H

#include "game.h"

enum { MAX_DATAGRAM = 1200, MAX_INTENTS = 24, MAX_TAGS = 16, NONE = -1 };

typedef struct Stream {
    bool reading;
    size_t size, at;
    uint8_t bytes[MAX_DATAGRAM];
} Stream;

/* Before reading, set each 16-bit counter to a value near the one expected. */
typedef struct Header {
    int64_t epoch, sequence;
} Header;

typedef struct Upload {
    Header header;
    int64_t snapshot, tag; /* The newest that the client has. */
    int64_t first, count;
    Intent intents[MAX_INTENTS];
} Upload;

/* A laser's hit: the game's one event. */
typedef struct Tag {
    int64_t id, tick, shooter, action, victim;
} Tag;

/* The latest scan that the server refused or interrupted. */
typedef struct Cancel {
    int64_t action, phase, tick;
} Cancel;

typedef struct Download {
    Header header;
    int64_t tick, baseline, last_intent, hash;
    Cancel cancel;
    int64_t tag_count;
    Tag tags[MAX_TAGS];
} Download;

/* What a view is coded against. In a sound game all three are the baseline. */
typedef struct Bases {
    const View *reals, *integers, *presence;
} Bases;

extern const View kEmptyView;

void code_upload(Stream* stream, Upload* upload);
void code_download(Stream* stream, Download* download);
/* Follows a download. The view's tick must be set. */
void code_view(Stream* stream, View* view, const Bases* bases);

#endif
