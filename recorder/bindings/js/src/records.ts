// Every kind of record, with the members that it has in JSON Lines.

import type { Id } from "./description.js";
import {
  type Context,
  flag,
  id,
  integer,
  layoutName,
  listOf,
  measure,
  type Member,
  membersWriter,
  micros,
  needed,
  oneOf,
  struct,
  type Struct,
  text,
  unsigned,
  valuesOf,
} from "./members.js";
import * as scalars from "./scalars.js";
import type { FieldWriter, Values } from "./values.js";

/** A side that does not count the server's steps may leave it out. */
const tick: Member<number> = { ...integer, isNeeded: (context) => context.knowsTicks };
const direction = needed(oneOf("down", "up"));

/** A client may leave its own id out. */
const ofClient = {
  client: { ...id, isNeeded: (context) => !context.isClient } as Member<Id>,
  epoch: unsigned(32),
};

const rowMembers = {
  id: needed(id),
  kind: layoutName("kinds"),
  values: needed(valuesOf("kinds", "kind")),
  flags: listOf(oneOf("spawned", "removed", "teleported")),
  mode: oneOf("predicted", "interpolated", "extrapolated", "smoothed", "held"),
  age: unsigned(32),
};
const wholeRow = struct(rowMembers);

/** One entity. Its `values` may be the game's own object. */
export type Row = Struct<typeof rowMembers>;

/** Rows are most of a recording, so the usual one takes a shorter way. */
const rows = needed(
  listOf<Row>({
    write(value, context, owner, record) {
      const row = value as Row;
      const layout = context.kinds.find(row.kind);
      const key = scalars.id(row.id);
      return layout && key && row.values && (row.flags ?? row.mode ?? row.age) === undefined
        ? `{"id":${key},"kind":${layout.jsonName},"values":${layout.write(row.values as Values)}}`
        : wholeRow.write(value, context, owner, record);
    },
  }),
);

/** The field of a slot, which is named `hp`, or `items_2` in a list. */
function fieldOfSlot(slot: unknown, fields: readonly FieldWriter[]): FieldWriter | undefined {
  const [, list, element] = /^(.*)_(0|[1-9]\d*)$/.exec(String(slot)) ?? [];
  return fields.find(({ name, count }) =>
    count === 1 ? name === slot : name === list && Number(element) < count,
  );
}

const slotValue = needed<unknown>({
  write: (value, { kinds }, difference, reconcile) =>
    value == null
      ? "null"
      : fieldOfSlot(difference.slot, kinds.fieldsOf(reconcile.kind))?.element(value),
});

const difference = struct({
  slot: needed<string>({
    write: (slot, { kinds }, _difference, reconcile) =>
      fieldOfSlot(slot, kinds.fieldsOf(reconcile.kind)) && scalars.text(slot),
  }),
  predicted: slotValue,
  server: slotValue,
});

/** A field's index in its kind, or its name if all kinds that have it have it in one place. */
const influencedField: Member<string | number> = {
  write(field, context, owner, record) {
    const [place, another] = typeof field === "string" ? context.kinds.placesOf(field) : [field];
    return another === undefined ? unsigned(16).write(place, context, owner, record) : undefined;
  },
};

const FAMILY_OF_PART = {
  ip_udp: undefined,
  protocol: undefined,
  acks: undefined,
  rounding: undefined,
  upload: undefined,
  intent: "intents",
  intent_resend: "intents",
  event: "events",
  event_resend: "events",
  entity: "kinds",
  field: "kinds",
} as const;
type Part = keyof typeof FAMILY_OF_PART;

/** The name of a described kind or type. */
const costIndex: Member<string> = {
  hasDefault: true,
  write(name, context, { part }) {
    const family = FAMILY_OF_PART[part as Part];
    return family
      ? context[family].fieldsOf(name)[0] && context[family].find(name)?.jsonName
      : "null";
  },
};

const costField: Member<string> = {
  hasDefault: true,
  write: (name, { kinds }, { part, index }) =>
    part === "field"
      ? kinds.fieldsOf(index).find((each) => each.name === name) && scalars.text(name)
      : "null",
};

const cost = struct({
  part: needed(oneOf(...(Object.keys(FAMILY_OF_PART) as Part[]))),
  bits: needed(measure),
  index: costIndex,
  field: costField,
});

const kindName: Member<string> = {
  write: (kind) => (isRecordKind(kind) ? `"${kind}"` : undefined),
};

const RECORDS = {
  server_state: { tick, rows },
  received_state: { ...ofClient, tick, rows },
  predicted_state: { ...ofClient, tick, intent: integer, replay: flag, rows },
  frame: {
    ...ofClient,
    render_tick: measure,
    predicted_tick: measure,
    buffer_depth_us: micros,
    buffer_mode: oneOf("none", "fixed", "adaptive", "aligned", "fallback"),
    rows,
  },
  reconcile: {
    ...ofClient,
    tick,
    entity: needed(id),
    kind: layoutName("kinds"),
    decision: needed(oneOf("matched", "corrected", "snapped", "skipped", "adopted")),
    acked_intent: integer,
    compared_intent: integer,
    first_replayed: integer,
    replayed: unsigned(32),
    magnitude: measure,
    visible_jump: measure,
    differences: listOf(difference),
    start: valuesOf("kinds", "kind"),
  },
  influence: {
    client: id,
    epoch: unsigned(32),
    tick,
    entity: needed(id),
    fields: listOf(influencedField),
    distance: measure,
    source: id,
    reason: text,
    intent: integer,
  },
  intent: {
    ...ofClient,
    sequence: needed(integer),
    type: layoutName("intents"),
    values: valuesOf("intents", "type"),
    tick: integer,
    input_time_us: micros,
    view_tick: measure,
    duration_us: micros,
    claimed_entity: id,
    claimed_kind: layoutName("kinds", false),
    claimed: valuesOf("kinds", "claimed_kind"),
  },
  intent_applied: {
    ...ofClient,
    tick,
    sequence: integer,
    source: oneOf("own", "repeated", "idle", "none", "late"),
    repeated: integer,
    arrival_us: micros,
    verdict: oneOf("accepted", "refused", "flagged"),
    reason: text,
  },
  action: {
    ...ofClient,
    id: needed(integer),
    phase: needed(oneOf("started", "confirmed", "refused", "interrupted", "ended")),
    intent: integer,
    tick: integer,
    entity: id,
    name: text,
    reason: text,
  },
  rewind: {
    ...ofClient,
    action: needed(integer),
    tick,
    claimed_tick: needed(measure),
    used_tick: needed(measure),
    hit: needed(flag),
    intent: integer,
    clamp: oneOf("none", "cap", "round_trip", "history"),
    target: id,
    target_kind: layoutName("kinds", false),
    target_values: valuesOf("kinds", "target_kind"),
    margin: measure,
  },
  event: {
    client: id,
    epoch: unsigned(32),
    id: needed(integer),
    type: layoutName("events"),
    tick,
    values: valuesOf("events", "type"),
    action_client: id,
    action: integer,
    arrival_us: micros,
    late: flag,
  },
  connection: {
    ...ofClient,
    change: needed(oneOf("connected", "disconnected")),
    tick: integer,
    player_name: text,
    address: text,
    reason: text,
  },
  control: { ...ofClient, from_tick: tick, entities: listOf(id), owned: listOf(id) },
  packet: {
    ...ofClient,
    direction,
    bytes: needed(unsigned(32)),
    sequence: integer,
    raw_sequence: unsigned(32),
    sequence_bits: unsigned(8),
    fate: oneOf("sent", "accepted", "stale", "duplicate", "refused"),
    purpose: oneOf("play", "handshake", "disconnect", "upload"),
    first_intent: integer,
    intent_count: unsigned(16),
    snapshot_tick: integer,
    events: listOf(integer),
    costs: listOf(cost),
  },
  snapshot: {
    ...ofClient,
    tick,
    packet: integer,
    parts: unsigned(16, 1),
    part: {
      write: (part, context, owner, record) =>
        Number(part) < Number(owner.parts ?? 1)
          ? unsigned(16).write(part, context, owner, record)
          : undefined,
    } as Member<number>,
    full: flag,
    baseline: integer,
    last_intent: integer,
    outcome: oneOf("sent", "applied", "stale", "undecodable"),
    view_hash: unsigned(32),
    entities: listOf(
      struct({
        entity: needed(id),
        coverage: needed(oneOf("sent", "fog", "rate", "budget", "threshold")),
      }),
    ),
  },
  ack: {
    ...ofClient,
    direction,
    packet: integer,
    acked_packet: integer,
    acked_before: unsigned(64),
    acked_snapshot: integer,
    acked_intent: integer,
    acked_event: integer,
  },
  tick_timing: {
    tick,
    duration_us: micros,
    queues: listOf(struct({ client: needed(id), intents: unsigned(32) })),
  },
  round: { name: text },
  log: {
    text,
    level: oneOf("trace", "debug", "info", "warn", "warning", "error", "critical", "fatal"),
    category: text,
    tick: integer,
    client: id,
    entity: id,
  },
  counter: { name: text, value: needed(measure), unit: text, tick: integer, client: id },
  notice: { topic: text, text, amount: measure, tick: integer, client: id, epoch: unsigned(32) },
  mark: {
    text,
    source: oneOf("player", "server", "correction", "bookmark"),
    tick: integer,
    client: id,
  },
  gap: { until_us: needed(micros), kinds: listOf(kindName), dropped: unsigned(53), reason: text },
  name: { subject: oneOf("entity", "client", "text"), key: unsigned(64), text },
};

export type RecordKind = keyof typeof RECORDS;

/** The members of a record. Its time is the recorder's `now()`, unless `time_us` gives another. */
export type RecordOf<K extends RecordKind> = Struct<(typeof RECORDS)[K]> & { time_us?: number };

export const RECORD_KINDS = Object.keys(RECORDS) as RecordKind[];

const WRITERS = new Map<unknown, ReturnType<typeof membersWriter>>(
  RECORD_KINDS.map((kind) => [kind, membersWriter(RECORDS[kind])]),
);

export function isRecordKind(kind: unknown): kind is RecordKind {
  return WRITERS.has(kind);
}

/** A record's JSON, open for more members. Throws an Error that says what is wrong with it. */
export function writeRecord(
  kind: RecordKind,
  time: number,
  record: Values,
  context: Context,
): string {
  const write = WRITERS.get(kind);
  if (write === undefined) {
    throw new Error("there is no such kind");
  }
  if (!Number.isSafeInteger(time) || (kind === "gap" && Number(record.until_us) < time)) {
    throw new Error("its time is not valid");
  }
  return `{"record":"${kind}","time_us":${time}${write(record, context, record)}`;
}
