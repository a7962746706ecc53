/* The drones' step function, as the program that `syncscope replay` runs. */

#include <c_game/game.h>

#include <jansson.h>
#include <math.h>
#include <string.h>

#define STATE_FIELDS(v)                                                                            \
    "x", v[X], "y", v[Y], "z", v[Z], "vx", v[VX], "vy", v[VY], "vz", v[VZ], "stun", v[STUN_MS]

static const char usage[] = "Usage: syncscope-c-game-replay [other-drag | unsnapped]\n\nExamples:\n"
                            "  syncscope replay drones.syncdb -- syncscope-c-game-replay";

int main(int argc, char** argv) {
    const char* build = argc > 1 ? argv[1] : "";
    if (build[0] == '-') {
        const int version = strcmp(build, "--version") == 0;
        puts(version ? "syncscope-c-game-replay " SYNCSCOPE_VERSION : usage);
        return version || strcmp(build, "--help") == 0 ? 0 : 2;
    }
    Rules rules = game_rules(strcmp(build, "unsnapped") != 0);
    rules.drag *= strcmp(build, "other-drag") == 0 ? OTHER_DRAG : 1;
    for (json_t* step; (step = json_loadf(stdin, JSON_DISABLE_EOF_CHECK, NULL));
         json_decref(step)) {
        Body drone = {0};
        json_t* inputs = json_object_get(step, "inputs");
        json_unpack(step, "{s{sFsFsFsFsFsFsF}}", "state", STATE_FIELDS(&drone.v));
        for (size_t index = 0; index < json_array_size(inputs); ++index) {
            double seconds = 0;
            json_int_t x = 0, y = 0, z = 0;
            const char* button = "";
            json_unpack(json_array_get(inputs, index), "{sFs{s[III]ss}}", "seconds", &seconds,
                        "values", "thrust", &x, &y, &z, "button", &button);
            const Intent intent = {.duration_ms = llround(seconds * 1000),
                                   .thrust = {x, y, z},
                                   .button =
                                       strcmp(button, "boost") == 0 ? BUTTON_BOOST : BUTTON_NONE};
            simulate_drone(&drone, &intent, &rules);
        }
        json_t* answer = json_pack("{sOs{sfsfsfsfsfsfsf}}", "id", json_object_get(step, "id"),
                                   "state", STATE_FIELDS(drone.v));
        json_dumpf(answer, stdout, JSON_COMPACT);
        json_decref(answer);
        putchar('\n');
        fflush(stdout);
    }
}
