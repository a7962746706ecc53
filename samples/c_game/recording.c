#include "recording.h"

#include <inttypes.h>
#include <stdio.h>

/* In virtual time, waiting for the writer changes nothing. A real game leaves this off. */
static const syncscope_queue_options kQueue = {.bytes = 1000000, .wait_when_full = 1};

static syncscope_side_info side_info(const Recording* recording, const DroneMatch* options,
                                     int player) {
    const char* build = options->build_label != NULL ? options->build_label : syncscope_version();
    return (syncscope_side_info){.size = sizeof(syncscope_side_info),
                                 .role = player < 0 ? SYNCSCOPE_SERVER : SYNCSCOPE_CLIENT,
                                 .client = (uint32_t)player,
                                 .supplies = SYNCSCOPE_ALL_KINDS,
                                 .match_id = syncscope_text_of(recording->match_id),
                                 .description = game_description(match_snaps(options)),
                                 .build_label = syncscope_text_of(build),
                                 .settings = &recording->buffer,
                                 .setting_count = player < 0 ? 0 : 1};
}

static syncscope_status open_file(Recording* recording, const DroneMatch* options) {
    const syncscope_recorder_options file = {sizeof file, options->overwrite, kQueue};
    syncscope_status status =
        syncscope_recorder_open(syncscope_text_of(options->record), &file, &recording->recorder);
    for (int player = -1; player < options->players && status == SYNCSCOPE_OK; ++player) {
        const syncscope_side_info info = side_info(recording, options, player);
        status = syncscope_recorder_add_side(recording->recorder, &info,
                                             player < 0 ? &recording->server
                                                        : &recording->clients[player]);
    }
    return status;
}

static syncscope_status open_folder(Recording* recording, const DroneMatch* options) {
    const syncscope_folder_options folder = {.size = sizeof folder, .queue = kQueue};
    const syncscope_flight_options flight = {.size = sizeof flight, .queue = kQueue};
    const syncscope_side_info server = side_info(recording, options, -1);
    const syncscope_side_info client = side_info(recording, options, options->player);
    syncscope_status status =
        syncscope_folder_open(syncscope_text_of(options->record), &folder, &recording->folder);
    if (status == SYNCSCOPE_OK) {
        status = syncscope_folder_record(recording->folder, &server, &recording->recorder,
                                         &recording->server);
    }
    if (status == SYNCSCOPE_OK) {
        status = syncscope_flight_open(&client, &flight, &recording->flight,
                                       &recording->clients[options->player]);
    }
    return status;
}

syncscope_status recording_open(Recording* recording, const DroneMatch* options) {
    *recording = (Recording){0};
    snprintf(recording->buffer_text, sizeof recording->buffer_text, "%g ms", options->buffer_ms);
    recording->buffer =
        (syncscope_setting){syncscope_text_of("buffer"), syncscope_text_of(recording->buffer_text)};
    snprintf(recording->seeded_id, sizeof recording->seeded_id, "drones-%" PRIu64, options->seed);
    recording->match_id = options->match_id != NULL ? options->match_id : recording->seeded_id;
    return options->clip ? open_folder(recording, options) : open_file(recording, options);
}

/* A real game would upload the clip's bytes between these two steps. */
static syncscope_status hand_over_clip(Recording* recording, int player) {
    syncscope_clip* clip = NULL;
    syncscope_status status = syncscope_flight_finish(recording->flight);
    if (status == SYNCSCOPE_OK) {
        status = syncscope_flight_take_clip(recording->flight, &clip);
    }
    if (status == SYNCSCOPE_OK) {
        const syncscope_clip_sender sender = {syncscope_text_of(recording->match_id),
                                              (uint32_t)player};
        status = syncscope_folder_store(recording->folder, syncscope_clip_data(clip),
                                        syncscope_clip_size(clip), &sender, NULL, 0);
    }
    syncscope_clip_free(clip);
    return status;
}

syncscope_status recording_finish(Recording* recording, const DroneMatch* options) {
    const syncscope_status status = syncscope_recorder_finish(recording->recorder);
    return status == SYNCSCOPE_OK && options->clip ? hand_over_clip(recording, options->player)
                                                   : status;
}

void recording_close(Recording* recording) {
    syncscope_flight_close(recording->flight);
    syncscope_recorder_close(recording->recorder);
    syncscope_folder_close(recording->folder);
}
