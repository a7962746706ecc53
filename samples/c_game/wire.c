#include "wire.h"

#include <math.h>

enum { BODY_UNCHANGED, BODY_GONE, BODY_SENT };

const View kEmptyView = {.tick = NONE};

/* Beyond the end, a reader gets zeros and a writer's bytes go nowhere. */
static uint8_t code_byte(Stream* stream, uint8_t byte) {
    if (stream->reading) {
        return stream->at < stream->size ? stream->bytes[stream->at++] : 0;
    }
    if (stream->size < MAX_DATAGRAM) {
        stream->bytes[stream->size++] = byte;
    }
    return byte;
}

static int64_t coded(Stream* stream, int64_t number) {
    uint64_t rest = number < 0 ? ~((uint64_t)number << 1) : (uint64_t)number << 1;
    uint64_t bits = 0;
    for (int shift = 0; shift < 64; shift += 7, rest >>= 7) {
        const uint8_t byte = code_byte(stream, (uint8_t)((rest & 0x7F) | (rest > 0x7F ? 0x80 : 0)));
        bits |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80) {
            break;
        }
    }
    return (int64_t)((bits & 1) != 0 ? ~(bits >> 1) : bits >> 1);
}

static void code_number(Stream* stream, int64_t* number) {
    *number = coded(stream, *number);
}

static void code_vector(Stream* stream, int64_t vector[3]) {
    for (int axis = 0; axis < 3; ++axis) {
        code_number(stream, &vector[axis]);
    }
}

static void code_count(Stream* stream, int64_t* count, int64_t most) {
    code_number(stream, count);
    if (*count < 0 || *count > most) {
        *count = 0;
    }
}

static void code_counter(Stream* stream, int64_t* counter) {
    const int low = code_byte(stream, (uint8_t)*counter);
    const int high = code_byte(stream, (uint8_t)(*counter >> 8));
    *counter += (int16_t)(uint16_t)((high << 8 | low) - *counter);
}

static void code_header(Stream* stream, Header* header) {
    code_number(stream, &header->epoch);
    code_counter(stream, &header->sequence);
}

void code_upload(Stream* stream, Upload* upload) {
    code_header(stream, &upload->header);
    code_number(stream, &upload->snapshot);
    code_number(stream, &upload->tag);
    code_counter(stream, &upload->first);
    code_count(stream, &upload->count, MAX_INTENTS);
    for (int index = 0; index < upload->count; ++index) {
        Intent* intent = &upload->intents[index];
        intent->sequence = upload->first + index;
        code_number(stream, &intent->duration_ms);
        code_vector(stream, intent->thrust);
        code_number(stream, &intent->view);
        code_vector(stream, intent->claim);
        code_number(stream, &intent->button);
        if (intent->button >= BUTTON_LASER) {
            code_number(stream, &intent->action);
            code_count(stream, &intent->target, MAX_PLAYERS - 1);
            code_vector(stream, intent->aim);
        }
    }
}

void code_download(Stream* stream, Download* download) {
    code_header(stream, &download->header);
    code_number(stream, &download->tick);
    code_number(stream, &download->baseline);
    code_number(stream, &download->last_intent);
    code_number(stream, &download->cancel.action);
    code_number(stream, &download->cancel.phase);
    code_number(stream, &download->cancel.tick);
    code_number(stream, &download->hash);
    code_count(stream, &download->tag_count, MAX_TAGS);
    for (int index = 0; index < download->tag_count; ++index) {
        Tag* tag = &download->tags[index];
        code_number(stream, &tag->id);
        code_number(stream, &tag->tick);
        code_number(stream, &tag->shooter);
        code_number(stream, &tag->action);
        code_number(stream, &tag->victim);
    }
}

/* Reals go as differences in steps, and integers whole, each only where it changed. */
static void code_body(Stream* stream, int slot, Body* body, int64_t tick, const Bases* bases) {
    body->sampled = tick - coded(stream, tick - body->sampled);
    body->born = tick - coded(stream, tick - body->born);
    body->jumped = tick - coded(stream, tick - body->jumped);

    double base[DRONE_FIELDS];
    int64_t changed = 0;
    for (int field = 0; field < width_of(slot); ++field) {
        base[field] = (field <= STUN_MS ? bases->reals : bases->integers)->bodies[slot].v[field];
        changed |= body->v[field] != base[field] ? 1 << field : 0;
    }
    code_number(stream, &changed);
    for (int field = 0; field < width_of(slot); ++field) {
        double* value = &body->v[field];
        if ((changed >> field & 1) == 0) {
            *value = base[field];
        } else if (field <= VZ) {
            *value =
                base[field] + (double)coded(stream, llround((*value - base[field]) / STEP)) * STEP;
        } else {
            *value = (double)coded(stream, (int64_t)*value);
        }
    }
}

void code_view(Stream* stream, View* view, const Bases* bases) {
    for (int slot = 0; slot < SLOTS; ++slot) {
        Body* body = &view->bodies[slot];
        const Body* before = &bases->presence->bodies[slot];
        const int64_t absence = before->present ? BODY_GONE : BODY_UNCHANGED;
        const int64_t state = coded(stream, body->present ? BODY_SENT : absence);
        if (state == BODY_SENT) {
            body->present = true;
            code_body(stream, slot, body, view->tick, bases);
        } else if (state == BODY_UNCHANGED && before->present) {
            *body = *before;
            body->sampled = view->tick;
        }
    }
}
