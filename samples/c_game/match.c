#include "match.h"

#include "client.h"
#include "recording.h"
#include "server.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { HITCH_US = 250000, AWAY_US = 1000000 };

/* All times here are the simulation's true time, which neither side ever sees. */
typedef struct Simulation {
    const DroneMatch* options;
    Network* network;
    FaultInjector injector;
    Server server;
    Client clients[MAX_PLAYERS];
    uint64_t random;
    int64_t first_packet;
    int64_t now_us, next_tick_us, server_busy_until_us;
    int64_t next_frame_us[MAX_PLAYERS], busy_until_us[MAX_PLAYERS];
    int64_t leave_us, return_us;
} Simulation;

DroneMatch drone_match_defaults(void) {
    return (DroneMatch){.seconds = 20, .players = 4, .seed = 1, .buffer_ms = 150, .fault_at = 5};
}

static int64_t earlier(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static int64_t later(int64_t a, int64_t b) {
    return a > b ? a : b;
}

/* As a lobby would, it tells both ends where the connection's counters start. */
static void join(Simulation* sim, int player) {
    Client* client = &sim->clients[player];
    client_connect(client, client->epoch + 1, sim->first_packet, sim->server.world.tick);
    server_connect(&sim->server, player, client->epoch, sim->first_packet,
                   client->acked_intent + 1);
}

static void set_clocks(Simulation* sim) {
    network_advance(sim->network, sim->now_us);
    sim->server.side.now_us = network_clock(sim->network, NONE);
    for (int player = 0; player < sim->options->players; ++player) {
        sim->clients[player].side.now_us = network_clock(sim->network, player);
    }
}

static void start(Simulation* sim, const Recording* recording) {
    const DroneMatch* options = sim->options;
    const Fault fault = options->fault;
    sim->random = options->seed * UINT64_C(0x9E3779B97F4A7C15);
    sim->injector = (FaultInjector){.fault = fault,
                                    .player = options->player,
                                    .from_tick = llround(options->fault_at * TICK_RATE),
                                    .first_effect = NONE,
                                    .corrected_at = NONE,
                                    .missing_input = NONE};

    /* The 16-bit counters wrap within 100 s in every match: at `fault_at` if that is the fault. */
    const bool wraps = fault == FAULT_PACKET_WRAP || fault == FAULT_INTENT_WRAP;
    const double wrap_at = wraps ? options->fault_at : random_between(&sim->random, 1, 100);
    sim->first_packet = 65536 - llround(wrap_at * TICK_RATE / SNAPSHOT_TICKS) % 32768 - 1;
    const int64_t first_intent = 65536 - llround(wrap_at * 60) % 32768 - 1;

    const bool rejoins =
        fault == FAULT_KEEP_BASELINE || fault == FAULT_KEEP_ENTITIES || fault == FAULT_KEEP_INTENTS;
    const double rejoin_at = rejoins ? options->fault_at : options->rejoin_at;
    sim->leave_us = rejoin_at > 0 ? llround(rejoin_at * 1e6) : INT64_MAX;
    sim->return_us = INT64_MAX;

    Side side = {.tap = recording->server,
                 .network = sim->network,
                 .injector = &sim->injector,
                 .rules = game_rules(match_snaps(options)),
                 .hashes = !options->no_hashes,
                 .random = ~sim->random};
    sim->server.side = side;
    sim->server.players = options->players;
    world_start(&sim->server);
    for (int player = 0; player < options->players; ++player) {
        Client* client = &sim->clients[player];
        client->side = side;
        client->side.tap = recording->clients[player];
        client->side.random = (uint64_t)(random_unit(&sim->random) * 0x1p62);
        client->player = player;
        client->smooths = options->smooth;
        client->buffer_us = llround(options->buffer_ms * 1000);
        if (player == options->player && fault == FAULT_LONG_BUFFER) {
            client->buffer_us = 500000;
        }
        client->next_intent = first_intent;
        client->acked_intent = first_intent - 1;
    }
    set_clocks(sim);
    for (int player = 0; player < options->players; ++player) {
        join(sim, player);
    }
}

static bool hitches(Simulation* sim, double rate) {
    return sim->options->hitches && random_unit(&sim->random) * rate * 20 < 1;
}

/* Whether a mishap that happens once is due now. */
static bool strikes_once(Simulation* sim, Fault fault, int player, int64_t tick) {
    const bool due =
        fault_active(&sim->injector, fault, player) && sim->injector.first_effect == NONE;
    if (due) {
        note_fault_effect(&sim->injector, tick);
    }
    return due;
}

/* Does what is due on the server, and returns when it next has work. */
static int64_t run_server(Simulation* sim) {
    if (sim->now_us < sim->server_busy_until_us) {
        return sim->server_busy_until_us;
    }
    Stream datagram;
    for (int player = 0; player < sim->options->players; ++player) {
        while (network_receive(sim->network, player, SYNCSCOPE_UP, &datagram)) {
            server_receive(&sim->server, player, &datagram);
        }
    }
    if (sim->now_us >= sim->next_tick_us) {
        const bool slow =
            hitches(sim, TICK_RATE) ||
            strikes_once(sim, FAULT_LONG_TICK, sim->injector.player, sim->injector.tick + 1);
        const int64_t duration_us = slow ? HITCH_US : 300;
        server_tick(&sim->server, duration_us);
        sim->server_busy_until_us = sim->now_us + duration_us;
        sim->next_tick_us = llround((double)sim->server.world.tick * TICK_US);
    }
    return later(sim->next_tick_us, sim->server_busy_until_us);
}

static int64_t run_client(Simulation* sim, int player) {
    Client* client = &sim->clients[player];
    if (sim->now_us < sim->busy_until_us[player]) {
        return sim->busy_until_us[player];
    }
    Stream datagram;
    while (network_receive(sim->network, player, SYNCSCOPE_DOWN, &datagram)) {
        client_receive(client, &datagram);
    }
    if (sim->now_us >= sim->next_frame_us[player]) {
        client_frame(client);
        sim->next_frame_us[player] =
            sim->now_us + llround(random_between(&sim->random, 13e3, 20.3e3));
        if (hitches(sim, 60) ||
            (client->playing && strikes_once(sim, FAULT_LONG_FRAME, player, sim->injector.tick))) {
            sim->next_frame_us[player] = sim->busy_until_us[player] = sim->now_us + HITCH_US;
        }
    }
    return sim->next_frame_us[player];
}

static int64_t run_lobby(Simulation* sim) {
    const int player = sim->options->player;
    if (sim->now_us >= sim->leave_us) {
        client_disconnect(&sim->clients[player], sim->server.world.tick);
        server_disconnect(&sim->server, player);
        sim->return_us = sim->leave_us + AWAY_US;
        sim->leave_us = INT64_MAX;
    } else if (sim->now_us >= sim->return_us) {
        join(sim, player);
        sim->return_us = INT64_MAX;
    }
    return earlier(sim->leave_us, sim->return_us);
}

static void play(Simulation* sim) {
    const DroneMatch* options = sim->options;
    const int64_t end_us = llround(options->seconds * 1e6);
    while (sim->now_us < end_us) {
        set_clocks(sim);
        int64_t next_us = run_lobby(sim);
        next_us = earlier(next_us, run_server(sim));
        for (int player = 0; player < options->players; ++player) {
            next_us = earlier(next_us, run_client(sim, player));
            const int64_t up_us = network_next(sim->network, player, SYNCSCOPE_UP);
            const int64_t down_us = network_next(sim->network, player, SYNCSCOPE_DOWN);
            next_us = earlier(next_us, later(up_us, sim->server_busy_until_us));
            next_us = earlier(next_us, later(down_us, sim->busy_until_us[player]));
        }
        sim->now_us = later(next_us, sim->now_us + 1);
    }
    for (int each = 0; options->clip && each < 2; ++each) {
        const Side* side = each == 0 ? &sim->clients[options->player].side : &sim->server.side;
        syncscope_record_mark(side->tap,
                              &(syncscope_mark){.time_us = side->now_us,
                                                .client = SYNCSCOPE_SOME(options->player),
                                                .tick = SYNCSCOPE_SOME(sim->server.world.tick),
                                                .text = SYNCSCOPE_TEXT("that looked wrong")});
    }
}

static syncscope_status record_match(Simulation* sim, DroneResult* result) {
    Recording recording;
    syncscope_status status = recording_open(&recording, sim->options);
    if (status == SYNCSCOPE_OK) {
        start(sim, &recording);
        play(sim);
        result->first_effect = final_effect(&sim->injector);
        result->corrected_at = sim->injector.corrected_at;
        status = recording_finish(&recording, sim->options);
    }
    if (status != SYNCSCOPE_OK) {
        snprintf(result->error, sizeof result->error, "%s",
                 status == SYNCSCOPE_EMPTY ? "the flight recorder made no clip"
                                           : syncscope_last_error());
    }
    recording_close(&recording);
    return status;
}

syncscope_status drone_match_play(const DroneMatch* options, DroneResult* result) {
    *result = (DroneResult){.first_effect = NONE, .corrected_at = NONE};
    if (options->players < 1 || options->players > MAX_PLAYERS || options->player < 0 ||
        options->player >= options->players) {
        snprintf(result->error, sizeof result->error,
                 "a match has 1 to %d players, numbered from 0", MAX_PLAYERS);
        return SYNCSCOPE_INVALID_ARGUMENT;
    }
    Simulation* sim = calloc(1, sizeof(Simulation));
    if (sim == NULL) {
        snprintf(result->error, sizeof result->error, "out of memory");
        return SYNCSCOPE_OUT_OF_MEMORY;
    }
    sim->options = options;
    sim->network = network_open(options->links, options->link_count, options->players,
                                options->seed, result->error, sizeof result->error);
    const syncscope_status status =
        sim->network == NULL ? SYNCSCOPE_INVALID_ARGUMENT : record_match(sim, result);
    network_close(sim->network);
    free(sim);
    return status;
}
