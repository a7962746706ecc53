/* The game as the recorder is told of it. */

#include "game.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

#define REAL(label, measure, part, slack)                                                          \
    {.name = SYNCSCOPE_TEXT(label),                                                                \
     .unit = SYNCSCOPE_TEXT(measure),                                                              \
     .min = -64,                                                                                   \
     .max = 64,                                                                                    \
     .step = STEP,                                                                                 \
     .tolerance = (slack),                                                                         \
     .predicted = 1,                                                                               \
     .role = (part)}

#define DRONE(slack)                                                                               \
    {                                                                                              \
        REAL("x", "m", SYNCSCOPE_ROLE_POSITION_X, slack),                                          \
            REAL("y", "m", SYNCSCOPE_ROLE_POSITION_Y, slack),                                      \
            REAL("z", "m", SYNCSCOPE_ROLE_POSITION_Z, slack),                                      \
            REAL("vx", "m/s", SYNCSCOPE_ROLE_NONE, slack),                                         \
            REAL("vy", "m/s", SYNCSCOPE_ROLE_NONE, slack),                                         \
            REAL("vz", "m/s", SYNCSCOPE_ROLE_NONE, slack),                                         \
            {.name = SYNCSCOPE_TEXT("stun"),                                                       \
             .unit = SYNCSCOPE_TEXT("ms"),                                                         \
             .type = SYNCSCOPE_TYPE_INTEGER,                                                       \
             .predicted = 1},                                                                      \
            {.name = SYNCSCOPE_TEXT("shield"),                                                     \
             .type = SYNCSCOPE_TYPE_INTEGER,                                                       \
             .max = 100,                                                                           \
             .layer = SYNCSCOPE_LAYER_SLOW,                                                        \
             .role = SYNCSCOPE_ROLE_HEALTH},                                                       \
        {                                                                                          \
            .name = SYNCSCOPE_TEXT("score"), .type = SYNCSCOPE_TYPE_INTEGER,                       \
            .layer = SYNCSCOPE_LAYER_SLOW                                                          \
        }                                                                                          \
    }

static const syncscope_field kSnappedDrone[] = DRONE(0.02);
static const syncscope_field kUnsnappedDrone[] = DRONE(0.003);

static const syncscope_field kOrb[] = {
    {.name = SYNCSCOPE_TEXT("x"),
     .unit = SYNCSCOPE_TEXT("m"),
     .step = STEP,
     .role = SYNCSCOPE_ROLE_POSITION_X},
    {.name = SYNCSCOPE_TEXT("y"),
     .unit = SYNCSCOPE_TEXT("m"),
     .step = STEP,
     .role = SYNCSCOPE_ROLE_POSITION_Y},
    {.name = SYNCSCOPE_TEXT("z"),
     .unit = SYNCSCOPE_TEXT("m"),
     .step = STEP,
     .role = SYNCSCOPE_ROLE_POSITION_Z},
};

static const syncscope_text kButtons[] = {SYNCSCOPE_TEXT("none"), SYNCSCOPE_TEXT("boost"),
                                          SYNCSCOPE_TEXT("laser"), SYNCSCOPE_TEXT("scan")};

static const syncscope_field kStick[] = {
    {.name = SYNCSCOPE_TEXT("thrust"),
     .type = SYNCSCOPE_TYPE_INTEGER,
     .count = 3,
     .min = -1,
     .max = 1},
    {.name = SYNCSCOPE_TEXT("button"),
     .type = SYNCSCOPE_TYPE_ENUM,
     .enumerants = kButtons,
     .enumerant_count = COUNT(kButtons)},
};

static const syncscope_field kTag[] = {
    {.name = SYNCSCOPE_TEXT("victim"), .type = SYNCSCOPE_TYPE_ENTITY},
};

static const syncscope_layout kKinds[2][2] = {
    {{SYNCSCOPE_TEXT("drone"), kUnsnappedDrone, DRONE_FIELDS},
     {SYNCSCOPE_TEXT("orb"), kOrb, COUNT(kOrb)}},
    {{SYNCSCOPE_TEXT("drone"), kSnappedDrone, DRONE_FIELDS},
     {SYNCSCOPE_TEXT("orb"), kOrb, COUNT(kOrb)}},
};
static const syncscope_layout kIntents[] = {{SYNCSCOPE_TEXT("stick"), kStick, COUNT(kStick)}};
static const syncscope_layout kEvents[] = {{SYNCSCOPE_TEXT("tag"), kTag, COUNT(kTag)}};
static const syncscope_point kHall[] = {{-20, -20}, {20, -20}, {20, 20}, {-20, 20}};

#define DRONES(layouts)                                                                            \
    {                                                                                              \
        .size = sizeof(syncscope_description), .up = SYNCSCOPE_Y_UP,                               \
        .name = SYNCSCOPE_TEXT("drones"), .tick_rate = TICK_RATE, .kinds = (layouts),              \
        .kind_count = COUNT(layouts), .intents = kIntents, .intent_count = COUNT(kIntents),        \
        .events = kEvents, .event_count = COUNT(kEvents), .boundary = {                            \
            kHall,                                                                                 \
            COUNT(kHall)                                                                           \
        }                                                                                          \
    }

const syncscope_description* game_description(bool snap) {
    static const syncscope_description kGames[] = {DRONES(kKinds[0]), DRONES(kKinds[1])};
    return &kGames[snap ? 1 : 0];
}
