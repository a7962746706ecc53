/* Opens and closes the recorders of a match. */

#ifndef C_GAME_RECORDING_H
#define C_GAME_RECORDING_H

#include "match.h"

typedef struct Recording {
    char buffer_text[32];
    syncscope_setting buffer; /* `syncscope tune` reads this one. */
    char seeded_id[40];
    const char* match_id;
    syncscope_folder* folder;
    syncscope_recorder* recorder;
    syncscope_flight* flight;
    syncscope_tap* server;
    syncscope_tap* clients[MAX_PLAYERS];
} Recording;

/* After a failure of either, syncscope_last_error() has the reason. */
syncscope_status recording_open(Recording* recording, const DroneMatch* options);
syncscope_status recording_finish(Recording* recording, const DroneMatch* options);
void recording_close(Recording* recording);

#endif
