/* The client of a WebSocket game that knows its players by strings, and has no tick on the wire. */

#include <syncscope/syncscope.h>

#include <stdio.h>

static const syncscope_field kFields[] = {
    {.name = SYNCSCOPE_TEXT("x"), .step = 1, .role = SYNCSCOPE_ROLE_POSITION_X},
    {.name = SYNCSCOPE_TEXT("y"), .step = 1, .role = SYNCSCOPE_ROLE_POSITION_Y},
    {.name = SYNCSCOPE_TEXT("hat"), .type = SYNCSCOPE_TYPE_TEXT},
};
static const syncscope_layout kPlayer = {SYNCSCOPE_TEXT("player"), kFields, 3};
static const syncscope_field_ex kExact[] = {
    {.size = sizeof kExact[0], .kind = 0, .field = 0, .owner_step = SYNCSCOPE_SOME(0)},
    {.size = sizeof kExact[0], .kind = 0, .field = 1, .owner_step = SYNCSCOPE_SOME(0)},
};
static const syncscope_shape kBody = {
    .size = sizeof kBody, .kind = 0, .type = SYNCSCOPE_SHAPE_SPHERE, .radius = 16};
static const syncscope_description kGame = {.size = sizeof kGame,
                                            .name = SYNCSCOPE_TEXT("room"),
                                            .tick_rate = 20,
                                            .kinds = &kPlayer,
                                            .kind_count = 1,
                                            .fields_ex = kExact,
                                            .field_ex_count = 2,
                                            .shapes = &kBody,
                                            .shape_count = 1};
static const syncscope_side_info kClient = {
    .size = sizeof kClient,
    .role = SYNCSCOPE_CLIENT,
    .client = SYNCSCOPE_NO_CLIENT,
    .supplies = SYNCSCOPE_KIND_CONNECTION | SYNCSCOPE_KIND_PACKET | SYNCSCOPE_KIND_SNAPSHOT |
                SYNCSCOPE_KIND_RECEIVED_STATE,
    .match_id = SYNCSCOPE_TEXT("room-7"),
    .description = &kGame,
    .transport = SYNCSCOPE_TRANSPORT_WEBSOCKET,
    .tick_source = SYNCSCOPE_TICKS_OWN};

static void play(syncscope_tap* tap) {
    int64_t now = 0;
    const uint32_t me = syncscope_client_id(tap, now, syncscope_text_of("xK3_a"));
    const syncscope_connection joined = {.time_us = now, .client = me};
    const syncscope_round round = {sizeof round, now, SYNCSCOPE_TEXT("docks")};
    syncscope_record_connection(tap, &joined);
    syncscope_record_round(tap, &round);

    for (int64_t patch = 1; patch <= 100; ++patch) {
        now += 50000;
        const syncscope_packet got = {
            .time_us = now, .client = me, .bytes = 19, .fate = SYNCSCOPE_FATE_ACCEPTED};
        const syncscope_snapshot snapshot = {
            .time_us = now, .client = me, .tick = patch, .outcome = SYNCSCOPE_SNAPSHOT_APPLIED};
        syncscope_record_packet(tap, &got);
        syncscope_record_snapshot(tap, &snapshot);

        const syncscope_row row = {.id = syncscope_entity_id(tap, now, syncscope_text_of("xK3_a"))};
        const int64_t hat = patch < 50 ? SYNCSCOPE_ABSENT
                                       : syncscope_text_value(tap, now, syncscope_text_of("fez"));
        const syncscope_value values[] = {{.real = (double)patch}, {.real = 5}, {.integer = hat}};
        const syncscope_received_state state = {now, me, 0, patch, {&row, 1, {values, 3}}};
        const syncscope_packet sent = {
            .time_us = now, .client = me, .direction = SYNCSCOPE_UP, .bytes = 7};
        syncscope_record_received_state(tap, &state);
        syncscope_record_packet(tap, &sent);
    }
    const syncscope_log line = {.size = sizeof line,
                                .level = SYNCSCOPE_LOG_WARNING,
                                .time_us = now,
                                .text = SYNCSCOPE_TEXT("no path to the exit")};
    const syncscope_counter heap = {.size = sizeof heap,
                                    .time_us = now,
                                    .name = SYNCSCOPE_TEXT("heap"),
                                    .unit = SYNCSCOPE_TEXT("MB"),
                                    .value = 41.5};
    syncscope_record_log(tap, &line);
    syncscope_record_counter(tap, &heap);
}

int main(void) {
    syncscope_recorder* recorder = NULL;
    syncscope_tap* tap = NULL;
    if (syncscope_recorder_open(syncscope_text_of("room.syncdb"), NULL, &recorder) ||
        syncscope_recorder_add_side(recorder, &kClient, &tap)) {
        fprintf(stderr, "not recording: %s\n", syncscope_last_error());
    }
    play(tap);
    syncscope_recorder_close(recorder);
    return 0;
}
