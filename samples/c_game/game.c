#include "game.h"

#include <math.h>

static const double kLow[3] = {-20, 0, -20};
static const double kHigh[3] = {20, 12, 20};

Rules game_rules(bool snap) {
    return (Rules){.drag = 2, .climb = 1, .snap = snap};
}

double snapped(double value) {
    /* Adding 0 turns a negative zero into the zero that the wire gives back. */
    return round(value / STEP) * STEP + 0.0;
}

void bounce(double position[3], double speed[3]) {
    for (int axis = 0; axis < 3; ++axis) {
        if (position[axis] < kLow[axis]) {
            position[axis] = 2 * kLow[axis] - position[axis];
            speed[axis] = fabs(speed[axis]);
        } else if (position[axis] > kHigh[axis]) {
            position[axis] = 2 * kHigh[axis] - position[axis];
            speed[axis] = -fabs(speed[axis]);
        }
    }
}

void simulate_drone(Body* drone, const Intent* intent, const Rules* rules) {
    double* v = drone->v;
    const double seconds = (double)intent->duration_ms / 1000;
    const double boost = intent->button == BUTTON_BOOST ? 5 : 0;
    for (int axis = 0; axis < 3; ++axis) {
        double thrust = v[STUN_MS] > 0 ? 0 : (double)intent->thrust[axis];
        if (axis == Y && thrust > 0) {
            thrust *= rules->climb;
        }
        v[VX + axis] += thrust * (14 * seconds + boost) - v[VX + axis] * rules->drag * seconds;
        v[X + axis] += v[VX + axis] * seconds;
    }
    bounce(&v[X], &v[VX]);
    v[STUN_MS] = fmax(0, v[STUN_MS] - (double)intent->duration_ms);
    for (int field = X; rules->snap && field <= VZ; ++field) {
        v[field] = snapped(v[field]);
    }
}

double distance_between(const double a[3], const double b[3]) {
    return hypot(hypot(a[X] - b[X], a[Y] - b[Y]), a[Z] - b[Z]);
}

uint64_t entity_id(int slot) {
    return UINT64_C(0xD00E000000000000) + (uint64_t)slot * UINT64_C(0x100000001);
}

uint16_t kind_of(int slot) {
    return slot < MAX_PLAYERS ? KIND_DRONE : KIND_ORB;
}

int width_of(int slot) {
    return slot < MAX_PLAYERS ? DRONE_FIELDS : 3;
}

double random_unit(uint64_t* state) {
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (double)(*state >> 11) * 0x1p-53;
}

double random_between(uint64_t* state, double low, double high) {
    return low + (high - low) * random_unit(state);
}
