// Records a room of Colyseus 0.18 on the server.

import { join } from "node:path";

import type { SideInfo } from "../description.js";
import { recordToFile } from "../node.js";
import { type Recorder, tell } from "../recorder.js";
import { RECORD_KINDS, type RecordKind } from "../records.js";
import type { StreamOptions, StreamRecorder } from "../stream-recorder.js";
import { Hooks } from "./hooks.js";
import { type AdapterOptions, sideInfo } from "./options.js";
import { inputColumns, inputLayouts } from "./schema-fields.js";
import type { ServerClient, ServerRoom, Step } from "./server-internals.js";
import { ServerSide } from "./server-side.js";
import { StateReader } from "./state-reader.js";

export interface RoomOptions extends AdapterOptions, Pick<StreamOptions, "maxQueuedBytes"> {
  /** Where the file `ROOM_ID-server.jsonl` goes; `recordings` by default. */
  folder?: string;
  /**
   * A promise that only its own inputs and `effect()` change an entity that a client predicts.
   * With it, a wrong prediction can be proved a bug. Without it, that is only a suspect.
   */
  reportsEffects?: boolean;
}

const ALWAYS_SUPPLIED: RecordKind[] = ["connection", "packet", "intent"];
const DEFAULT_TICK_RATE = 60;
const CREATING = 0;
const OPEN = 1;

export class RoomRecording {
  private readonly hooks = new Hooks((problem) => this.fail(problem));
  private readonly room: ServerRoom;
  private stream?: StreamRecorder;
  private side?: ServerSide;
  private mayStart = false;
  private hasFailed = false;
  /** Absent while the room has no simulation loop. Each patch is then a tick. */
  private tickRate?: number;

  constructor(
    room: object,
    private readonly options: RoomOptions,
  ) {
    this.room = room as ServerRoom;
    this.hooks.guard(() => {
      this.observeTicks();
      this.observeClients();
      this.closeOnDispose();
      this.mayStart = true;
    });
  }

  /** For records of your own, and `status()`. It is there from the room's first tick or client on. */
  get recorder(): Recorder | undefined {
    return this.stream;
  }

  /** The tick to give your own records. */
  get tick(): number {
    return this.side?.tick ?? 0;
  }

  /** In a message's handler, the number of the input that it handles. */
  lastInput(client: { sessionId: string }): number | undefined {
    return this.side?.connectionOf(client as ServerClient)?.lastHandled;
  }

  /** In a room without `defineInput`: says that a client's input takes effect now. */
  applied(client: { sessionId: string }, input = this.lastInput(client)): void {
    // Without a state or a loop, no tick will come to take it.
    if (input !== undefined && (this.tickRate !== undefined || this.room.state !== undefined)) {
      this.hooks.guard(() => this.side?.connectionOf(client as ServerClient)?.applied(input));
    }
  }

  /** Runs `change`, and records it as something other than its own input acting on `entity`. */
  effect<T>(entity: object, reason: string, change: () => T, source?: object): T {
    const end = this.hooks.guard(() => this.side?.beginEffect(entity, reason, source));
    try {
      return change();
    } finally {
      this.hooks.guard(() => end?.());
    }
  }

  private fail(problem: string): void {
    if (this.stream) {
      this.stream.drop(RECORD_KINDS, problem);
    } else if (!this.hasFailed) {
      tell(`not recording: ${problem}`, this.options);
    }
    this.hasFailed = true;
  }

  /** The description waits until `onCreate` has set the state, the inputs and the tick rate. */
  private started(): ServerSide | undefined {
    const { room, options } = this;
    if (!this.mayStart || room._internalState === CREATING) {
      return this.side;
    }
    this.mayStart = false;
    const classes = [...(room._serializer.encoder?.context.schemas.keys() ?? [])];
    const reader = new StateReader(room.state, classes);
    const inputs = room._inputController && inputColumns(room._inputController.options.ctor);
    const description = {
      name: room.roomName,
      tick_rate: this.tickRate,
      kinds: reader.layouts(),
      intents: inputLayouts(inputs),
    };
    const supplies = ALWAYS_SUPPLIED.concat(
      room.state ? ["control", "snapshot", "server_state", "tick_timing"] : [],
      room._inputController?.options.bufferMaxSize ? "intent_applied" : [],
      options.reportsEffects ? "influence" : [],
    );
    const info: SideInfo = {
      ...sideInfo(room.roomId, description, supplies, options),
      role: "server",
      settings: {
        patch_rate: `${room.patchRate ?? 0} ms`,
        ...(!inputs && { "netcode.input_numbers": "rising" }),
      },
    };
    const name = `${encodeURIComponent(info.match_id)}-server.jsonl`;
    this.stream = recordToFile(join(options.folder ?? "recordings", name), info, options);
    this.observeInputs();
    return (this.side = new ServerSide(room, this.stream, reader, inputs, options, this.hooks));
  }

  private observeTicks(): void {
    const { room, hooks } = this;
    if (room._simulationInterval) {
      tell(
        "call recordRoom() before the simulation starts; only patches are ticks now",
        this.options,
      );
    }
    const timed = (step: Step): Step =>
      hooks.around(step, {
        before: () => this.started()?.beginStep(),
        after: () => this.side?.endStep(),
      });
    const setTimestep = room.setTimestep.bind(room);
    const setFixedTimestep = room.setFixedTimestep.bind(room);
    room.setTimestep = (step, delayMs) => {
      this.tickRate = step && (delayMs ? Number((1000 / delayMs).toFixed(3)) : DEFAULT_TICK_RATE);
      setTimestep(step && timed(step), delayMs);
    };
    room.setFixedTimestep = (step, tickRate, options) => {
      this.tickRate = tickRate ?? DEFAULT_TICK_RATE;
      setFixedTimestep(timed(step), tickRate, options);
    };
    hooks.observe(room, "broadcastPatch", {
      before: () => {
        if (this.tickRate === undefined && room.state !== undefined) {
          this.started()?.beginStep();
        }
        this.side?.beginPatch();
      },
      after: () => {
        if (this.tickRate === undefined && room.state !== undefined) {
          this.side?.closeTick();
          this.side?.endStep();
        }
      },
    });
  }

  private observeClients(): void {
    const { room, hooks } = this;
    hooks.observe(room, "_onJoin", {
      before: (client) =>
        hooks.observe(client, "raw", {
          before: (message) =>
            client.readyState === OPEN && this.started()?.sending(client, message),
        }),
    });
    hooks.observe(room, "_onMessage", {
      before: (client, message) => message && this.side?.connectionOf(client)?.received(message),
    });
    hooks.observe(room, "_onLeave", {
      before: (client, code) => this.side?.disconnect(client, code),
    });
    room._events.on("leave", (client) => this.side?.forget(client));
  }

  private observeInputs(): void {
    const { room, hooks } = this;
    const of = (client: ServerClient) => this.side?.connectionOf(client);
    if (room._inputController) {
      hooks.observe(room._inputController, "capture", {
        before: (client) => of(client)?.noteTaken(),
        after: (_result, client, _renderTime, _reckonTime, sequence) =>
          of(client)?.captured(sequence),
      });
    } else {
      hooks.observe(room.onMessageEvents, "emit", {
        before(handler, client, ...rest) {
          const [type, payload] = handler === "*" ? rest : [handler, ...rest];
          of(client)?.handled(String(type).replace(/^_\$b/, ""), payload);
        },
      });
    }
  }

  /** Colyseus waits for `onDispose` before it lets the process end. */
  private closeOnDispose(): void {
    const onDispose = this.room.onDispose?.bind(this.room);
    const close = async (): Promise<void> => {
      this.hooks.guard(() => this.side?.closeTick());
      this.mayStart = false;
      this.side = undefined;
      await this.stream?.close();
    };
    this.room.onDispose = () => {
      let result: unknown;
      try {
        result = onDispose?.();
      } catch (error) {
        void close();
        throw error;
      }
      return Promise.resolve(result).finally(close);
    };
  }
}

/** Records a room until it is disposed of. Call it first in `onCreate`. It never throws. */
export function recordRoom(
  room: { roomId: string; roomName: string },
  options: RoomOptions = {},
): RoomRecording {
  return new RoomRecording(room, options);
}
