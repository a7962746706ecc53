#include <c_game/match.h>

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_USAGE = 2 };

static const char kHelp[] =
    "Plays a match of drones, a small game in C with its own netcode, in virtual time.\n"
    "\n"
    "usage: syncscope-c-game --record OUT.syncdb [OPTION]...\n"
    "\n"
    "  --seconds N    the length of the match (20)\n"
    "  --players N    1 to 8 (4)\n"
    "  --seed N       the same seed gives the same match (1)\n"
    "  --link LINK    a profile, description or trace file; several go to players in turn\n"
    "  --buffer MS    the interpolation delay, on top of the transit time (150)\n"
    "  --smooth       ease towards the newest state instead of interpolating\n"
    "  --unsnapped    simulate with more precision than is sent\n"
    "  --no-hashes    leave view hashes out of the records\n"
    "  --hitches      make an occasional frame or tick take 250 ms\n"
    "  --player N     the player that the next four options apply to (0)\n"
    "  --rejoin S     disconnect at this second, and reconnect a second later\n"
    "  --clip         make OUT a folder with the server's file and that player's last 30 s\n"
    "  --fault NAME   inject one of the faults below\n"
    "  --fault-at S   start the fault at this second (5)\n"
    "  --build LABEL  the build label that every side records (the version)\n"
    "  --match-id ID  the match id that every side records (drones-SEED)\n"
    "  --force        overwrite OUT\n"
    "  --version      print the version\n"
    "\n"
    "Examples:\n"
    "  syncscope-c-game --record drones.syncdb --link wifi --link mobile\n"
    "  syncscope-c-game --record reports --seconds 40 --clip --fault weak-climb --fault-at 36\n"
    "\n"
    "faults, each with the cause that `syncscope analyze` should give it:\n";

static void print_help(void) {
    fputs(kHelp, stdout);
    for (int fault = FAULT_NONE + 1; fault < FAULT_COUNT; ++fault) {
        const FaultInfo* info = fault_info((Fault)fault);
        printf("  %-20s %-22s %s\n", info->name, info->cause, info->text);
    }
}

static void refuse(const char* word, const char* problem) {
    fprintf(stderr, "syncscope-c-game: %s %s; see --help\n", word, problem);
    exit(EXIT_USAGE);
}

static double number(const char* option, const char* text, double most) {
    char* end = NULL;
    const double value = strtod(text, &end);
    if (end == text || *end != '\0' || !(value >= 0 && value <= most)) {
        char problem[64];
        snprintf(problem, sizeof problem, "takes a number from 0 to %.0f", most);
        refuse(option, problem);
    }
    return value;
}

static double whole_number(const char* option, const char* text, double most) {
    const double value = number(option, text, most);
    if (value != floor(value)) {
        refuse(option, "takes a whole number");
    }
    return value;
}

/* Returns false if `option` is no switch. */
static bool set_switch(DroneMatch* match, const char* option) {
    const struct {
        const char* name;
        bool* flag;
    } switches[] = {{"--smooth", &match->smooth},       {"--unsnapped", &match->unsnapped},
                    {"--no-hashes", &match->no_hashes}, {"--hitches", &match->hitches},
                    {"--clip", &match->clip},           {"--force", &match->overwrite}};
    for (size_t index = 0; index < sizeof switches / sizeof switches[0]; ++index) {
        if (strcmp(option, switches[index].name) == 0) {
            *switches[index].flag = true;
            return true;
        }
    }
    return false;
}

static void set_value(DroneMatch* match, const char* option, const char* value) {
    const double day = 86400;
    if (strcmp(option, "--record") == 0) {
        match->record = value;
    } else if (strcmp(option, "--build") == 0) {
        match->build_label = value;
    } else if (strcmp(option, "--match-id") == 0) {
        if (*value == '\0') {
            refuse(option, "must not be empty");
        }
        match->match_id = value;
    } else if (strcmp(option, "--seconds") == 0) {
        match->seconds = number(option, value, day);
    } else if (strcmp(option, "--players") == 0) {
        match->players = (int)whole_number(option, value, MAX_PLAYERS);
    } else if (strcmp(option, "--player") == 0) {
        match->player = (int)whole_number(option, value, MAX_PLAYERS - 1);
    } else if (strcmp(option, "--seed") == 0) {
        match->seed = (uint64_t)whole_number(option, value, 1e15);
    } else if (strcmp(option, "--buffer") == 0) {
        match->buffer_ms = number(option, value, 2000);
    } else if (strcmp(option, "--rejoin") == 0) {
        match->rejoin_at = number(option, value, day);
    } else if (strcmp(option, "--fault-at") == 0) {
        match->fault_at = number(option, value, day);
    } else if (strcmp(option, "--fault") == 0) {
        match->fault = fault_named(value);
        if (match->fault == FAULT_COUNT) {
            refuse(value, "is not a fault");
        }
    } else {
        refuse(option, "is not an option");
    }
}

int main(int argc, char** argv) {
    DroneMatch match = drone_match_defaults();
    const char* links[MAX_PLAYERS];
    match.links = links;
    for (int index = 1; index < argc; ++index) {
        const char* option = argv[index];
        if (strcmp(option, "--help") == 0 || strcmp(option, "-h") == 0) {
            print_help();
            return EXIT_SUCCESS;
        }
        if (strcmp(option, "--version") == 0) {
            puts("syncscope-c-game " SYNCSCOPE_VERSION);
            return EXIT_SUCCESS;
        }
        if (set_switch(&match, option)) {
            continue;
        }
        if (++index == argc) {
            refuse(option, "is not an option, or lacks its value");
        }
        if (strcmp(option, "--link") != 0) {
            set_value(&match, option, argv[index]);
        } else if (match.link_count < MAX_PLAYERS) {
            links[match.link_count++] = argv[index];
        } else {
            refuse(option, "is given more often than there can be players");
        }
    }
    if (match.record == NULL) {
        refuse("--record", "is required");
    }

    DroneResult result;
    const syncscope_status status = drone_match_play(&match, &result);
    if (status != SYNCSCOPE_OK) {
        fprintf(stderr, "syncscope-c-game: %s\n", result.error);
        return status == SYNCSCOPE_INVALID_ARGUMENT ? EXIT_USAGE : EXIT_FAILURE;
    }
    if (result.first_effect >= 0) {
        fprintf(stderr, "The fault first took effect at tick %" PRId64 ".\n", result.first_effect);
    } else if (match.fault != FAULT_NONE) {
        fputs("The fault never took effect; try more seconds or another seed.\n", stderr);
    }
    return EXIT_SUCCESS;
}
