/* Drones: fly about a hall, and tag the others with a laser. This is what both sides share. */

#ifndef C_GAME_GAME_H
#define C_GAME_GAME_H

#include <syncscope/syncscope.h>

#include <stdbool.h>

#define TICK_RATE 30
#define SNAPSHOT_TICKS 3 /* A snapshot goes out on every third tick. */

enum {
    MAX_PLAYERS = 8,
    ORBS = 8,
    SLOTS = MAX_PLAYERS + ORBS, /* Player n flies the drone in slot n, and the orbs follow. */
    INTENT_RING = 1024,
    VIEW_RING = 64,
    SCAN_MS = 2500
};

#define TICK_US (1e6 / TICK_RATE)
#define STEP (1.0 / 256) /* Of positions in m, of speeds in m/s, and of view times in ticks. */
#define LASER_RADIUS 1.0
#define OTHER_DRAG 1.3 /* Times the usual, on a server with the fault of that name. */

enum { KIND_DRONE, KIND_ORB };
/* A drone's fields. An orb has only the first three. */
enum { X, Y, Z, VX, VY, VZ, STUN_MS, SHIELD, SCORE, DRONE_FIELDS };
enum { PREDICTED_FIELDS = SHIELD };
enum { BUTTON_NONE, BUTTON_BOOST, BUTTON_LASER, BUTTON_SCAN };

typedef struct Body {
    bool present;
    int64_t born, jumped; /* The ticks of its latest spawn and teleport. */
    int64_t sampled;      /* The tick that these values are of. */
    double v[DRONE_FIELDS];
} Body;

/* The world, or what one client knows of it. */
typedef struct View {
    int64_t tick;
    Body bodies[SLOTS];
} View;

/* One frame's input. All are integers, as on the wire. */
typedef struct Intent {
    int64_t sequence;
    int64_t duration_ms;
    int64_t thrust[3];
    int64_t button;
    int64_t action, target; /* With a laser or a scan: its number, and the slot aimed at. */
    int64_t aim[3];
    int64_t view;     /* The render time that the player saw. */
    int64_t claim[3]; /* Where the client says that it leads. */
} Intent;

typedef struct Rules {
    double drag, climb;
    bool snap; /* Round to the wire's step after each intent, which makes prediction exact. */
} Rules;

Rules game_rules(bool snap);

/* The one step function of both sides. */
void simulate_drone(Body* drone, const Intent* intent, const Rules* rules);
/* Keeps a position in the hall, and turns the speed back at a wall. */
void bounce(double position[3], double speed[3]);
double distance_between(const double a[3], const double b[3]);
double snapped(double value);

uint64_t entity_id(int slot);
uint16_t kind_of(int slot);
int width_of(int slot);

/* With `snap` off, the tolerance is under the step, so that rounding alone causes corrections. */
const syncscope_description* game_description(bool snap);

/* A seeded source: from 0 up to, but not including, 1. */
double random_unit(uint64_t* state);
double random_between(uint64_t* state, double low, double high);

#endif
