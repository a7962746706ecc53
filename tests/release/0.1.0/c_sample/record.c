#include <syncscope/syncscope.h>

#include <stdio.h>

static const syncscope_field kFields[] = {
    {.name = SYNCSCOPE_TEXT("x"), .step = 0.01, .role = SYNCSCOPE_ROLE_POSITION_X},
    {.name = SYNCSCOPE_TEXT("y"), .step = 0.01, .role = SYNCSCOPE_ROLE_POSITION_Y},
};
static const syncscope_layout kShip = {SYNCSCOPE_TEXT("ship"), kFields, 2};
static const syncscope_description kGame = {
    .size = sizeof kGame, .tick_rate = 50, .kinds = &kShip, .kind_count = 1};
static const syncscope_side_info kServer = {.size = sizeof kServer,
                                            .supplies = SYNCSCOPE_KIND_SERVER_STATE,
                                            .match_id = SYNCSCOPE_TEXT("match-42"),
                                            .description = &kGame};

int main(void) {
    syncscope_recorder* recorder = NULL;
    syncscope_tap* tap = NULL;
    if (syncscope_recorder_open(syncscope_text_of("ships.syncdb"), NULL, &recorder) ||
        syncscope_recorder_add_side(recorder, &kServer, &tap)) {
        /* Play on: a NULL tap ignores records. */
        fprintf(stderr, "not recording: %s\n", syncscope_last_error());
    }
    for (int64_t tick = 1; tick <= 500; ++tick) {
        const syncscope_row row = {.id = 1};
        const syncscope_value values[] = {{.real = 0.1 * (double)tick}, {.real = 5}};
        const syncscope_server_state state = {tick * 20000, tick, {&row, 1, {values, 2}}};
        syncscope_record_server_state(tap, &state);
    }
    syncscope_recorder_close(recorder);
    return 0;
}
