#include "client.h"

#include <math.h>

static void record_prediction(const Client* client, int64_t sequence, bool replay) {
    Batch batch = {0};
    batch_add(&batch, client->player, &client->predicted[sequence % INTENT_RING]);
    /* The server runs an intent whenever it comes, so its tick is a guess: two intents a tick. */
    const int64_t tick = client->newest_view + (sequence - client->acked_intent + 1) / 2;
    syncscope_record_predicted_state(
        client->side.tap,
        &(syncscope_predicted_state){client->side.now_us, (uint32_t)client->player, client->epoch,
                                     tick, SYNCSCOPE_SOME(sequence), replay, batch_whole(&batch)});
}

void predict(Client* client, Intent* intent) {
    FaultInjector* injector = client->side.injector;
    const int64_t sequence = intent->sequence = client->next_intent++;
    const bool hacked = fault_active(injector, FAULT_SPEED_HACK, client->player);
    const bool forged = fault_active(injector, FAULT_FORGED_POSITION, client->player);
    const bool backdated = fault_active(injector, FAULT_BACKDATED_SHOTS, client->player) &&
                           intent->button == BUTTON_LASER;
    const bool unbuffered = fault_active(injector, FAULT_VIEW_WITHOUT_BUFFER, client->player);
    if (hacked || forged || backdated || (unbuffered && intent->button == BUTTON_LASER)) {
        injector->tainted[sequence % INTENT_RING] = sequence;
    }
    intent->duration_ms = hacked ? intent->duration_ms * 8 / 5 : intent->duration_ms;
    intent->view -= backdated ? llround(5 / STEP) : 0;
    intent->view += unbuffered ? llround((double)client->buffer_us / TICK_US / STEP) : 0;

    simulate_drone(&client->drone, intent, &client->side.rules);
    for (int axis = 0; axis < 3; ++axis) {
        intent->claim[axis] = llround((client->drone.v[axis] + (forged ? 4 : 0)) / STEP);
    }
    client->intents[sequence % INTENT_RING] = *intent;
    client->predicted[sequence % INTENT_RING] = client->drone;
    record_intent(&client->side, client->player, client->epoch, intent);
    record_prediction(client, sequence, false);
}

/* Lists the fields that differ beyond their tolerance, and returns how many they are. */
static size_t compare(const Client* client, const Body* predicted, const Body* server,
                      syncscope_difference differences[PREDICTED_FIELDS]) {
    const syncscope_field* fields =
        game_description(client->side.rules.snap)->kinds[KIND_DRONE].fields;
    size_t count = 0;
    for (int field = 0; field < PREDICTED_FIELDS; ++field) {
        if (fabs(predicted->v[field] - server->v[field]) > fields[field].tolerance) {
            differences[count++] =
                (syncscope_difference){(uint16_t)field, value_of(field, predicted->v[field]),
                                       value_of(field, server->v[field])};
        }
    }
    return count;
}

/* Starts again from the server's state, and runs the intents that it does not include yet. */
static void replay(Client* client, const Body* server, syncscope_reconcile* record) {
    FaultInjector* injector = client->side.injector;
    int64_t first = client->acked_intent + 1;
    if (record->acked_intent.present &&
        fault_active(injector, FAULT_REPLAY_ACKED, client->player)) {
        note_fault_effect(injector, record->tick);
        --first;
    }
    if (!client->playing && first < client->next_intent) {
        note_fault_effect(injector,
                          record->tick); /* Only a client that keeps its old intents gets here. */
    }
    rebased(injector, client->player, record->tick, record->decision == SYNCSCOPE_DECISION_SNAPPED);
    const Body before = client->drone;
    client->drone = client->predicted[client->acked_intent % INTENT_RING] = *server;
    for (int64_t sequence = first; sequence < client->next_intent; ++sequence) {
        simulate_drone(&client->drone, &client->intents[sequence % INTENT_RING],
                       &client->side.rules);
        client->predicted[sequence % INTENT_RING] = client->drone;
    }
    record->first_replayed = (syncscope_maybe_int){first, first < client->next_intent};
    record->replayed = (uint32_t)(client->next_intent - first);
    record->visible_jump = client->playing ? distance_between(before.v, client->drone.v) : 0;
    syncscope_record_reconcile(client->side.tap, record);
    for (int64_t sequence = first; sequence < client->next_intent; ++sequence) {
        record_prediction(client, sequence, true);
    }
}

void reconcile(Client* client, const View* view, int64_t acked) {
    FaultInjector* injector = client->side.injector;
    const int player = client->player;
    const Body* server = &view->bodies[player];
    syncscope_reconcile record = {.time_us = client->side.now_us,
                                  .client = (uint32_t)player,
                                  .epoch = client->epoch,
                                  .tick = view->tick,
                                  .entity = entity_id(player),
                                  .kind = KIND_DRONE,
                                  .decision = SYNCSCOPE_DECISION_ADOPTED,
                                  .acked_intent = {acked, acked != NONE}};
    if (acked != NONE) {
        client->acked_intent = acked < client->next_intent ? acked : client->next_intent - 1;
    }
    if (!client->playing || acked != client->acked_intent) {
        replay(client, server, &record);
        return;
    }

    const Body* predicted = &client->predicted[acked % INTENT_RING];
    syncscope_difference differences[PREDICTED_FIELDS];
    const size_t count = compare(client, predicted, server, differences);
    const double magnitude = distance_between(predicted->v, server->v);
    const bool silent = fault_active(injector, FAULT_NO_RECONCILE, player);
    const bool blind = fault_active(injector, FAULT_COMPARE_STUN, player) &&
                       predicted->v[STUN_MS] == server->v[STUN_MS];
    const bool lax = fault_active(injector, FAULT_SKIP_SMALL, player) && magnitude < 3;
    if (count > 0 && (silent || blind || lax)) {
        note_fault_effect(injector, view->tick);
    }
    if (silent) {
        return;
    }
    record.compared_intent = record.acked_intent;
    record.magnitude = blind ? 0 : magnitude;
    record.differences = differences;
    record.difference_count = blind ? 0 : count;
    if (record.difference_count > 0 && !lax) {
        record.decision = SYNCSCOPE_DECISION_SNAPPED;
        replay(client, server, &record);
    } else {
        record.decision =
            record.difference_count > 0 ? SYNCSCOPE_DECISION_SKIPPED : SYNCSCOPE_DECISION_MATCHED;
        syncscope_record_reconcile(client->side.tap, &record);
    }
}
