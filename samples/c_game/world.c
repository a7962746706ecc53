/* Orbs, gusts and lasers: what the server alone decides. */

#include "server.h"

#include <math.h>

enum { REWIND_CAP_TICKS = 12 };

/* Puts a body well away from where it is. */
static void relocate(Server* server, Body* body) {
    uint64_t* random = &server->side.random;
    const Body before = *body;
    do {
        body->v[X] = snapped(random_between(random, -18, 18));
        body->v[Y] = snapped(random_between(random, 1, 11));
        body->v[Z] = snapped(random_between(random, -18, 18));
    } while (distance_between(body->v, before.v) < 14);
}

static void spawn(Server* server, int slot, int64_t tick) {
    Body* body = &server->world.bodies[slot];
    body->present = true;
    body->born = tick;
    relocate(server, body);
}

void world_start(Server* server) {
    for (int player = 0; player < server->players; ++player) {
        spawn(server, player, 1);
        server->world.bodies[player].v[SHIELD] = 100;
    }
    for (int orb = 0; orb < ORBS; ++orb) {
        spawn(server, MAX_PLAYERS + orb, 1);
        for (int axis = 0; axis < 3; ++axis) {
            server->orb_speed[orb][axis] = random_between(&server->side.random, -2, 2);
        }
    }
}

static void record_influence(const Server* server, int player, int first_field, int last_field,
                             const char* reason, int source) {
    note_misprediction(server->side.injector, player, MISPREDICTED_PUSH, NONE);
    uint16_t fields[DRONE_FIELDS];
    size_t count = 0;
    for (int field = first_field; field <= last_field; ++field) {
        fields[count++] = (uint16_t)field;
    }
    syncscope_record_influence(server->side.tap,
                               &(syncscope_influence){.time_us = server->side.now_us,
                                                      .tick = server->world.tick,
                                                      .entity = entity_id(player),
                                                      .fields = fields,
                                                      .field_count = count,
                                                      .source = {entity_id(source), source != NONE},
                                                      .reason = syncscope_text_of(reason)});
}

void world_end_scan(Server* server, int player, uint32_t phase) {
    Peer* peer = &server->peers[player];
    if (!peer->connected || peer->scan == 0) {
        return;
    }
    record_scan(&server->side, player, peer->epoch, peer->scan, phase, server->world.tick);
    if (phase != SYNCSCOPE_ACTION_ENDED) {
        peer->cancel = (Cancel){peer->scan, phase, server->world.tick};
    }
    peer->scan = 0;
}

static void tag_drone(Server* server, int shooter, const Intent* shot) {
    const int victim = (int)shot->target;
    Body* drone = &server->world.bodies[victim];
    Tag* tag = &server->tags[++server->newest_tag % TAG_RING];
    *tag = (Tag){server->newest_tag, server->world.tick, shooter, shot->action, victim};
    record_tag(&server->side, NONE, 0, tag);
    server->world.bodies[shooter].v[SCORE] += 1;
    drone->v[SHIELD] -= 20;
    if (drone->v[SHIELD] > 0) {
        drone->v[STUN_MS] = 200;
        record_influence(server, victim, STUN_MS, SHIELD, "stun", shooter);
    } else {
        relocate(server, drone);
        drone->jumped = server->world.tick;
        drone->v[VX] = drone->v[VY] = drone->v[VZ] = drone->v[STUN_MS] = 0;
        drone->v[SHIELD] = 100;
        record_influence(server, victim, X, SHIELD, "respawn", shooter);
    }
    world_end_scan(server, victim, SYNCSCOPE_ACTION_INTERRUPTED);
}

/* A drone as it was at a fractional tick before the present one. */
static Body rewound(const Server* server, int slot, double tick) {
    const double within = fmax(1, fmin(tick, (double)server->world.tick - 1));
    const int64_t whole = (int64_t)within;
    Body body = server->history[whole % HISTORY].bodies[slot];
    const Body* next = &server->history[(whole + 1) % HISTORY].bodies[slot];
    for (int axis = 0; next->jumped == body.jumped && axis < 3; ++axis) {
        body.v[axis] += (next->v[axis] - body.v[axis]) * (within - (double)whole);
    }
    return body;
}

void world_shoot(Server* server, int player, const Intent* intent) {
    FaultInjector* injector = server->side.injector;
    const int target = (int)intent->target;
    const int64_t tick = server->world.tick;
    const double claimed = (double)intent->view * STEP;
    const double earliest = fmax(1, (double)(tick - REWIND_CAP_TICKS));
    const double latest = (double)(tick - 1);
    const double allowed = fmin(fmax(claimed, earliest), latest);
    const uint32_t clamp = claimed < earliest ? SYNCSCOPE_CLAMP_CAP
                           : claimed > latest ? SYNCSCOPE_CLAMP_HISTORY
                                              : SYNCSCOPE_CLAMP_NONE;

    const double used =
        fault_active(injector, FAULT_NO_REWIND, player) && allowed == claimed ? latest : allowed;
    const Body body = rewound(
        server, target, fault_active(injector, FAULT_HISTORY_SHIFTED, player) ? used - 3 : used);
    const Body soundly = rewound(server, target, allowed);
    if (distance_between(body.v, soundly.v) > 0) {
        note_fault_effect(injector, tick);
    }

    double aim[3];
    for (int axis = 0; axis < 3; ++axis) {
        aim[axis] = (double)intent->aim[axis] * STEP;
    }
    const double off = distance_between(body.v, aim);
    if (fault_active(injector, FAULT_LONG_BUFFER, player) && (double)tick - claimed < HISTORY - 2 &&
        (distance_between(rewound(server, target, claimed).v, aim) < LASER_RADIUS) !=
            (off < LASER_RADIUS)) {
        note_fault_effect(injector, tick);
    }
    syncscope_value values[DRONE_FIELDS];
    syncscope_record_rewind(
        server->side.tap, &(syncscope_rewind){.time_us = server->side.now_us,
                                              .client = (uint32_t)player,
                                              .epoch = server->peers[player].epoch,
                                              .action = intent->action,
                                              .intent = SYNCSCOPE_SOME(intent->sequence),
                                              .tick = tick,
                                              .claimed_tick = claimed,
                                              .used_tick = used,
                                              .clamp = clamp,
                                              .hit = off < LASER_RADIUS,
                                              .target = entity_id(target),
                                              .target_kind = KIND_DRONE,
                                              .target_values = row_of(target, &body, values),
                                              .margin = SYNCSCOPE_SOME(fabs(off - LASER_RADIUS))});
    if (off < LASER_RADIUS) {
        tag_drone(server, player, intent);
    }
}

/* An orb drifts, and now and then takes a portal or bursts. Its id returns at once, or later. */
static void step_orb(Server* server, int orb) {
    const int slot = MAX_PLAYERS + orb;
    const int64_t tick = server->world.tick;
    Body* body = &server->world.bodies[slot];
    if (!body->present) {
        if (tick >= server->orb_returns[orb]) {
            spawn(server, slot, tick);
        }
        return;
    }
    for (int axis = 0; axis < 3; ++axis) {
        body->v[axis] += server->orb_speed[orb][axis] / TICK_RATE;
    }
    bounce(body->v, server->orb_speed[orb]);

    const bool settled = tick - body->born > TICK_RATE && tick - body->jumped > TICK_RATE;
    const double roll = settled ? random_unit(&server->side.random) * TICK_RATE : 1;
    if (roll < 0.1) {
        relocate(server, body);
        body->jumped = tick;
    } else if (roll < 0.35) {
        body->present = false;
        server->removed[slot] = true;
        server->orb_returns[orb] = tick + (roll < 0.2 ? 1 : 4 * TICK_RATE);
    }
}

static void step_drone(Server* server, int player) {
    uint64_t* random = &server->side.random;
    Body* drone = &server->world.bodies[player];
    if (random_unit(random) * TICK_RATE < 0.4) {
        for (int field = VX; field <= VZ; ++field) {
            drone->v[field] += snapped(random_between(random, -5, 5));
        }
        record_influence(server, player, VX, VZ, "gust", NONE);
        world_end_scan(server, player, SYNCSCOPE_ACTION_INTERRUPTED);
    }
    if (server->world.tick >= server->peers[player].scan_ends) {
        world_end_scan(server, player, SYNCSCOPE_ACTION_ENDED);
    }
}

void world_step(Server* server) {
    for (int orb = 0; orb < ORBS; ++orb) {
        step_orb(server, orb);
    }
    for (int player = 0; player < server->players; ++player) {
        step_drone(server, player);
    }
}
