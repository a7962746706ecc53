import type { Recorder } from "../recorder.js";
import type { Hooks } from "./hooks.js";
import type { AdapterOptions } from "./options.js";
import { ackOf, codeOf, isState, JOIN_ROOM, ROOM_STATE } from "./protocol.js";
import { type Column, readColumns } from "./schema-fields.js";
import { ServerConnection } from "./server-connection.js";
import { isInView, type ServerClient, type ServerRoom } from "./server-internals.js";
import {
  distanceBetween,
  type Entity,
  isSameValue,
  type Place,
  type StateReader,
} from "./state-reader.js";

/**
 * The server's ticks and connections.
 *
 * Colyseus sends patches on a timer of its own, and handlers change the state between steps. Yet
 * each snapshot must carry the state of some tick. So a tick stays *open* after its step, and its
 * state is recorded just before the next step or snapshot. If the state then changes and is sent
 * again with no step in between, that is one more tick.
 */
export class ServerSide {
  tick = 0;
  private readonly connections = new Map<ServerClient, ServerConnection>();
  private readonly epochs = new Map<string, number>();
  private isOpen = false;
  private stepStart = 0;
  private stepEnd?: number;
  /** Whether the last recorded state is known to be that of the patch that is being sent. */
  private isCurrent = false;
  private entities: Entity[] = [];
  private places?: Map<unknown, Place>;
  private instances = new Set<object>();

  constructor(
    private readonly room: ServerRoom,
    private readonly recorder: Recorder,
    private readonly reader: StateReader,
    private readonly inputColumns: readonly Column[] | undefined,
    private readonly options: AdapterOptions,
    private readonly hooks: Hooks,
  ) {}

  connectionOf(client: ServerClient): ServerConnection | undefined {
    return this.connections.get(client);
  }

  beginStep(): void {
    this.closeTick();
    this.openTick();
    this.stepStart = this.recorder.now();
  }

  endStep(): void {
    this.stepEnd = this.recorder.now();
    const queues = [...this.connections.values()]
      .filter((each) => each.runsInputs)
      .map((each) => ({ client: each.who.client, intents: each.waitingInputs }));
    const { tick, stepStart: time_us } = this;
    this.recorder.record("tick_timing", {
      tick,
      time_us,
      duration_us: this.stepEnd - time_us,
      queues,
    });
  }

  beginPatch(): void {
    this.isCurrent = false;
  }

  closeTick(): void {
    if (!this.isOpen) {
      return;
    }
    this.isOpen = false;
    const { tick, instances } = this;
    const time_us = this.stepEnd ?? this.recorder.now();
    this.entities = this.reader.read(this.room.state);
    this.instances = new Set();
    this.places = undefined;
    for (const entity of this.entities) {
      this.instances.add(entity.instance);
      if (!instances.has(entity.instance)) {
        entity.flags = ["spawned"];
      }
    }
    for (const connection of this.connections.values()) {
      connection.recordRuns(tick, time_us);
    }
    this.recorder.record("server_state", { tick, time_us, rows: this.entities });
  }

  sending(client: ServerClient, message: Uint8Array): void {
    const isJoin = codeOf(message) === JOIN_ROOM && !this.connections.has(client);
    const connection = isJoin ? this.connect(client) : this.connections.get(client);
    if (connection === undefined) {
      return;
    }
    if (!isState(message)) {
      connection.sent(message, this.recorder.now());
      return;
    }
    const full = codeOf(message) === ROOM_STATE;
    if (full || !this.isCurrent) {
      this.recordSentState();
    }
    const { tick } = this;
    const time_us = this.recorder.now();
    const hidden = this.room._serializer.hasFilters
      ? this.entities.filter(({ instance }) => !isInView(instance, client.view))
      : [];
    this.recorder.record("snapshot", {
      ...connection.who,
      packet: connection.sent(message, time_us, tick),
      tick,
      time_us,
      full,
      last_intent: connection.runsInputs ? ackOf(message) : undefined,
      entities: hidden.map(({ id }) => ({ entity: id, coverage: "fog" as const })),
    });
  }

  disconnect(client: ServerClient, code: number | undefined): void {
    const connection = this.connections.get(client);
    if (connection !== undefined) {
      if (connection.hasUnrecordedRuns() && this.isOpen) {
        this.closeTick();
      }
      this.connections.delete(client);
      const reason = code === undefined ? undefined : `close code ${code}`;
      this.recorder.record("connection", {
        ...connection.who,
        change: "disconnected",
        tick: this.tick,
        reason,
      });
    }
  }

  /** The client can no longer reconnect. */
  forget(client: ServerClient): void {
    this.epochs.delete(client.sessionId);
  }

  /** Returns a function that records what has happened to the instance since this call. */
  beginEffect(instance: object, reason: string, source?: object): () => void {
    const places = (this.places ??= this.reader.placesIn(this.entities));
    const { entity, kind } = places.get(instance) ?? {};
    if (!entity || !kind) {
      return () => undefined; // It is new in this tick, so no client has predicted it yet.
    }
    const before = readColumns(kind.columns, entity.instance);
    return () => {
      const after = readColumns(kind.columns, entity.instance);
      const fields = kind.columns.flatMap(({ field: { name } }, index) =>
        isSameValue(before[name], after[name]) ? [] : [index],
      );
      if (fields.length > 0) {
        this.recorder.record("influence", {
          tick: this.isOpen ? this.tick : this.tick + 1,
          entity: entity.id,
          fields,
          distance: distanceBetween(kind, before, after) || undefined,
          source: places.get(source)?.entity.id,
          reason,
        });
      }
    };
  }

  private openTick(): void {
    ++this.tick;
    this.isOpen = true;
    this.stepEnd = undefined;
  }

  private connect(client: ServerClient): ServerConnection {
    const epoch = (this.epochs.get(client.sessionId) ?? -1) + 1;
    this.epochs.set(client.sessionId, epoch);
    const { recorder, inputColumns, options, hooks } = this;
    const connection = new ServerConnection(client, epoch, recorder, inputColumns, options, hooks);
    this.connections.set(client, connection);
    recorder.record("connection", { ...connection.who, change: "connected", tick: this.tick });
    return connection;
  }

  private recordSentState(): void {
    if (!this.isOpen && this.hasChanged()) {
      this.openTick();
    }
    this.closeTick();
    this.isCurrent = true;
    const owned = new Map<string | undefined, string[]>();
    for (const { who } of this.connections.values()) {
      owned.set(who.client, []);
    }
    for (const { key, id } of this.entities) {
      owned.get(key)?.push(id);
    }
    for (const connection of this.connections.values()) {
      const ids = owned.get(connection.who.client) ?? [];
      if (connection.owned !== ids.join()) {
        connection.owned = ids.join();
        this.recorder.record("control", { ...connection.who, from_tick: this.tick, owned: ids });
      }
    }
  }

  private hasChanged(): boolean {
    const now = this.reader.read(this.room.state);
    const differs = ({ id, values }: Entity, index: number): boolean => {
      const before = this.entities[index];
      return before?.id !== id || !isSameValue(Object.values(values), Object.values(before.values));
    };
    return (
      this.tick === 0 ||
      now.length !== this.entities.length ||
      now.some(differs) ||
      [...this.connections.values()].some((each) => each.hasUnrecordedRuns())
    );
  }
}
