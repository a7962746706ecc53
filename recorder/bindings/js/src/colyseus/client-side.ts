import type { Recorder } from "../recorder.js";
import type { RecordKind, RecordOf, Row } from "../records.js";
import type { Values } from "../values.js";
import { nextEpoch } from "./client-epoch.js";
import type { ClientRoom, InputHandle } from "./client-internals.js";
import { type AdapterOptions, isInputMessage } from "./options.js";
import {
  ackOf,
  codeOf,
  JOIN_ROOM,
  MessageNumbers,
  ROOM_INPUT_RELIABLE,
  ROOM_STATE,
  typeOf,
  valuesOfPayload,
} from "./protocol.js";
import { inputColumns, readColumns } from "./schema-fields.js";
import type { Entity, Place, StateReader } from "./state-reader.js";

/** A client's connections, messages and view. Its ticks are left to the reader, which has the server's. */
export class ClientSide {
  lastInput?: number;
  private epoch = 0;
  private isConnected = false;
  /** Absent if the recording began after the connection's first messages. */
  private numbers?: MessageNumbers;
  private arrival: { time_us: number; packet?: number | null } = { time_us: 0 };
  private entities: Entity[] = [];
  private places = new Map<unknown, Place>();
  private predicted: readonly object[] = [];
  /** The instances that the game predicts without a reconciler. */
  private readonly ownPredicted = new WeakSet<object>();
  private control = "";
  /** What the game has read for drawing since its frame began. */
  private drawn?: Map<string, Row & { values: Values }>;

  constructor(
    private readonly room: ClientRoom,
    private readonly recorder: Recorder,
    private readonly reader: StateReader,
    private readonly options: AdapterOptions,
  ) {}

  record<K extends RecordKind>(kind: K, record: RecordOf<K>): void {
    this.recorder.record(kind, { epoch: this.epoch || undefined, ...record });
  }

  /** The room has joined before the adapter can see it. */
  joined(isLate: boolean): void {
    this.connect();
    if (isLate) {
      this.numbers = undefined;
      this.recorder.drop(
        ["packet", "snapshot", "intent"],
        "recordClient() came after the room's first state; call it as soon as you have joined",
      );
      this.readView();
    } else {
      // The server has the record of this answer to its greeting.
      this.numbers?.packet("up", Uint8Array.of(JOIN_ROOM));
    }
  }

  disconnected(code: number | undefined): void {
    if (this.isConnected) {
      this.isConnected = false;
      this.lastInput = undefined;
      this.record("connection", { change: "disconnected", reason: `close code ${code}` });
      ++this.epoch; // The game may send inputs on the next socket before the server has greeted it.
    }
  }

  received(message: Uint8Array): void {
    if (codeOf(message) === JOIN_ROOM) {
      this.connect();
    }
    if (this.isConnected) {
      const packet = this.packet("down", message);
      this.arrival = { time_us: this.recorder.now(), packet: packet.sequence };
      this.record("packet", { ...packet, time_us: this.arrival.time_us });
    }
  }

  /** `input` is the handle of a room with `defineInput`. In any other, messages are inputs. */
  sent(message: Uint8Array, input?: InputHandle, payload?: unknown): void {
    if (!this.isConnected) {
      return;
    }
    const packet = this.packet("up", message);
    const type = Object.isFrozen(this.room.clock) ? typeOf(message) : undefined;
    if (packet.sequence && isInputMessage(type, this.options)) {
      packet.first_intent = packet.sequence;
      this.record("intent", { sequence: packet.sequence, type, values: valuesOfPayload(payload) });
    } else if (input && codeOf(message) === ROOM_INPUT_RELIABLE) {
      packet.first_intent = input.sentCount + 1;
    }
    this.lastInput = packet.first_intent ?? this.lastInput;
    this.record("packet", { ...packet, intent_count: packet.first_intent && 1 });
  }

  /** Gives a function that records the handle's present input. */
  inputRecorder({ data }: InputHandle): (sequence: number) => void {
    const columns = inputColumns(data.constructor as new () => object);
    return (sequence) => this.record("intent", { sequence, values: readColumns(columns, data) });
  }

  decoded(message: Uint8Array): void {
    const full = codeOf(message) === ROOM_STATE;
    // The ack of a room that only reads its latest input says nothing of its state.
    const last_intent = this.predicted.length > 0 ? ackOf(message) : undefined;
    this.record("snapshot", { ...this.arrival, full, last_intent });
    this.record("received_state", { time_us: this.arrival.time_us, rows: this.readView() });
    this.recordControl();
  }

  setPredicted(instances: readonly object[]): void {
    this.predicted = instances;
    this.readView();
    this.recordControl();
  }

  placeOf(instance: object): Place | undefined {
    return this.places.get(instance);
  }

  predictedState(intent: number, replay: boolean, rows: Row[]): void {
    this.record("predicted_state", { intent, replay: replay || undefined, rows });
  }

  /** Before the entity is in the state, or without an input, there is nothing to judge. */
  predictedByGame(
    instance: object | undefined,
    values: object,
    input: number | undefined,
    replay: boolean,
  ): void {
    const place = this.places.get(instance);
    if (place && input !== undefined) {
      const { entity, kind, path } = place;
      if (!this.ownPredicted.has(entity.instance)) {
        this.ownPredicted.add(entity.instance);
        this.recordControl();
      }
      const nested = path.reduceRight<object>((inner, name) => ({ [name]: inner }), values);
      this.predictedState(input, replay, [
        { id: entity.id, kind: kind.name, values: readColumns(kind.columns, nested) },
      ]);
    }
  }

  /** Returns a function that records the frame. */
  beginFrame(): () => void {
    const drawn = (this.drawn ??= new Map<string, Row & { values: Values }>());
    return () => {
      if (this.drawn === drawn && this.isConnected) {
        this.record("frame", { rows: drawn.values() });
      }
      this.drawn = undefined;
    };
  }

  drew(instance: object, field: string, value: unknown): void {
    const place = this.drawn && this.places.get(instance);
    const name = place && [...place.path, field].join("_");
    const column = place?.kind.columns.find((each) => each.field.name === name);
    if (this.drawn && place && column && value != null) {
      const { id, kind } = place.entity;
      const mode = this.predicted.includes(instance) ? "predicted" : "smoothed";
      const row = this.drawn.get(id) ?? { id, kind, mode, values: {} };
      row.values[column.field.name] = column.convert ? column.convert(value as never) : value;
      this.drawn.set(id, row);
    }
  }

  private connect(): void {
    this.disconnected(undefined);
    this.epoch = nextEpoch(this.room);
    this.isConnected = true;
    this.numbers = new MessageNumbers();
    this.control = "";
    this.record("connection", { change: "connected" });
  }

  private packet(direction: "down" | "up", message: Uint8Array): RecordOf<"packet"> {
    return this.numbers?.packet(direction, message) ?? { direction, bytes: message.length };
  }

  private readView(): Entity[] {
    this.entities = this.reader.read(this.room.serializer.state);
    this.places = this.reader.placesIn(this.entities);
    return this.entities;
  }

  private recordControl(): void {
    const entities = [
      ...new Set([
        ...this.predicted.flatMap((instance) => this.places.get(instance)?.entity.id ?? []),
        ...this.entities
          .filter(({ instance }) => this.ownPredicted.has(instance))
          .map(({ id }) => id),
      ]),
    ];
    const keyed = this.entities.filter(({ key }) => key === this.room.sessionId);
    const owned =
      keyed.length === 0 && entities.length === 1 ? entities : keyed.map(({ id }) => id);
    const control = JSON.stringify([entities, owned]);
    if (control !== this.control) {
      this.control = control;
      this.record("control", { entities, owned });
    }
  }
}
