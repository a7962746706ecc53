/* The bot. It acts on what its own screen shows. */

#include "client.h"

#include <math.h>

static void steer(Client* client) {
    uint64_t* random = &client->side.random;
    if (client->side.now_us < client->next_turn_us) {
        return;
    }
    client->next_turn_us = client->side.now_us + (int64_t)random_between(random, 200e3, 900e3);
    /* It leans towards the middle of the hall, where the others are. */
    client->thrust[X] = random_between(random, -20, 20) > client->drone.v[X] ? 1 : -1;
    client->thrust[Y] = (int64_t)(random_unit(random) * 3) - 1;
    client->thrust[Z] = random_between(random, -20, 20) > client->drone.v[Z] ? 1 : -1;
}

static int nearest_drone(const Client* client) {
    const Body* shown = client->shown.bodies;
    int nearest = NONE;
    for (int slot = 0; slot < MAX_PLAYERS; ++slot) {
        if (shown[slot].present &&
            (nearest == NONE || distance_between(shown[slot].v, client->drone.v) <
                                    distance_between(shown[nearest].v, client->drone.v))) {
            nearest = slot;
        }
    }
    return nearest;
}

static void shoot(Client* client, Intent* intent) {
    const int target = nearest_drone(client);
    if (target == NONE) {
        return;
    }
    intent->button = BUTTON_LASER;
    intent->action = ++client->newest_action;
    intent->target = target;
    const double* seen = client->shown.bodies[target].v;
    double aim[3];
    for (int axis = 0; axis < 3; ++axis) {
        aim[axis] = seen[axis] + random_between(&client->side.random, -1, 1);
        intent->aim[axis] = llround(aim[axis] / STEP);
    }
    if (fault_active(client->side.injector, FAULT_PREDICTED_TAGS, client->player) &&
        distance_between(aim, seen) < LASER_RADIUS) {
        client->predicted_tags[intent->action % MAX_TAGS] = intent->action;
        record_tag(&client->side, client->player, client->epoch,
                   &(Tag){-intent->action, (int64_t)client->render_tick, client->player,
                          intent->action, target});
    }
}

Intent bot_intent(Client* client, int64_t duration_ms) {
    Side* side = &client->side;
    steer(client);
    Intent intent = {.duration_ms = duration_ms,
                     .thrust = {client->thrust[X], client->thrust[Y], client->thrust[Z]},
                     .view = llround(client->render_tick / STEP)};
    /* Each button has its chance a second. */
    const double roll = random_unit(&side->random) * 60;
    if (roll < 0.8) {
        shoot(client, &intent);
    } else if (roll < 1.2) {
        intent.button = BUTTON_BOOST;
    } else if (roll < 2.2 && client->scan == 0) {
        intent.button = BUTTON_SCAN;
        intent.action = client->scan = ++client->newest_action;
        client->scan_ends_us = side->now_us + (int64_t)SCAN_MS * 1000;
        record_scan(side, client->player, client->epoch, intent.action, SYNCSCOPE_ACTION_STARTED,
                    client->newest_view);
    }
    return intent;
}
