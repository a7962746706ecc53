// Records a client of a Colyseus 0.18 room, in Node or the browser.

import { Clip } from "../clip.js";
import type { SideInfo } from "../description.js";
import { type FlightOptions, FlightRecorder } from "../flight-recorder.js";
import { type Recorder, tell } from "../recorder.js";
import { RECORD_KINDS, type RecordKind } from "../records.js";
import type { ClientRoom, InputHandle, Predictor, Reconciler } from "./client-internals.js";
import { PredictionWatcher } from "./client-prediction.js";
import { ClientSide } from "./client-side.js";
import { Hooks } from "./hooks.js";
import { type AdapterOptions, sideInfo } from "./options.js";
import { inputColumns, inputLayouts } from "./schema-fields.js";
import { StateReader } from "./state-reader.js";

export interface ClientOptions extends AdapterOptions, Omit<FlightOptions, "clock"> {
  /** Makes another recorder in place of the flight recorder, as with `recordToFile` for a bot. */
  open?: (info: SideInfo) => Recorder;
  /** Whether to record what the game reads from its `Predict` in each frame; true by default. */
  frames?: boolean;
}

const STATE_KINDS: RecordKind[] = ["control", "snapshot", "received_state"];

export class ClientRecording {
  private readonly hooks = new Hooks((problem) => this.fail(problem));
  private readonly room: ClientRoom;
  private readonly watchers = new Map<Reconciler, PredictionWatcher>();
  private readonly watched = new WeakSet<object>();
  private predictionKinds: RecordKind[] = [];
  private opened?: Recorder;
  private side?: ClientSide;
  private isLate = false;
  private hasFailed = false;
  private input?: InputHandle;

  constructor(
    room: object,
    private readonly options: ClientOptions,
  ) {
    this.room = room as ClientRoom;
    this.hooks.guard(() => {
      const { serializer } = this.room;
      this.isLate = (serializer.decoder?.root.refs.size ?? 0) > 1;
      this.observeMessages();
      this.hooks.observe(this.room, "input", {
        after: (input) => input && this.observeInput(input),
      });
    });
  }

  /** For records of your own, and `status()`. It is absent only if the adapter has failed. */
  get recorder(): Recorder | undefined {
    this.hooks.guard(() => this.started());
    return this.opened;
  }

  /** Records the predictions, corrections and frames of the room's `Predict`, and returns it. */
  watch<P extends { tick(now?: number): number }>(predict: P): P {
    this.hooks.guard(() => this.observePredictor(predict as unknown as Predictor));
    return predict;
  }

  /** The number of the input that was sent last on this connection. */
  get lastInput(): number | undefined {
    return this.side?.lastInput;
  }

  /** For prediction of your own: `values` are what `lastInput` made of `entity`, of the room's state. */
  predicted(entity: object | undefined, values: object): void {
    this.hooks.guard(() => this.side?.predictedByGame(entity, values, this.lastInput, false));
  }

  /** The same after a correction, for each pending input that is run again, by its number. */
  replayed(entity: object | undefined, values: object, input: number | undefined): void {
    this.hooks.guard(() => this.side?.predictedByGame(entity, values, input, true));
  }

  /** Says that something looks wrong now. Resolves to a clip 2 s later, which is empty with `open`. */
  mark(text?: string): Promise<Clip> {
    const { recorder } = this;
    if (recorder instanceof FlightRecorder) {
      return recorder.mark(text);
    }
    recorder?.record("mark", { text });
    return Promise.resolve(this.clip());
  }

  /** The last seconds, at once. */
  clip(): Clip {
    const { recorder } = this;
    return recorder instanceof FlightRecorder ? recorder.clip() : new Clip("");
  }

  private fail(problem: string): void {
    if (this.opened) {
      this.opened.drop(RECORD_KINDS, problem);
    } else if (!this.hasFailed) {
      tell(`not recording: ${problem}`, this.options);
    }
    this.hasFailed = true;
  }

  /** The description waits for the first message, by when the game has usually called `input()`. */
  private started(): ClientSide {
    if (this.side) {
      return this.side;
    }
    if (this.hasFailed) {
      throw new Error("it could not start");
    }
    const { room, options, input } = this;
    const { state, decoder } = room.serializer;
    const reader = new StateReader(state, [...(decoder?.context.schemas.keys() ?? [])]);
    const description = {
      name: room.name,
      tick_rate: input?.tickRate,
      kinds: reader.layouts(),
      intents: inputLayouts(input && inputColumns(input.data.constructor as new () => object)),
    };
    const supplies: RecordKind[] = [
      "connection",
      "packet",
      "intent",
      ...(state ? STATE_KINDS : []),
      ...this.predictionKinds,
    ];
    const info: SideInfo = {
      ...sideInfo(room.roomId, description, supplies, options),
      role: "client",
      client: room.sessionId,
      tick_source: "none",
    };
    this.opened = options.open?.(info) ?? new FlightRecorder(info, options);
    this.side = new ClientSide(room, this.opened, reader, options);
    this.side.joined(this.isLate);
    return this.side;
  }

  private observeMessages(): void {
    const { room, hooks } = this;
    const { connection, serializer } = room;
    let payload: unknown;
    hooks.observe(room, "send", {
      before: (_type, given) => (payload = given),
      after: () => (payload = undefined),
    });
    for (const send of ["send", "sendUnreliable"] as const) {
      hooks.observe(connection, send, {
        before: (message) => connection.isOpen && this.started().sent(message, this.input, payload),
      });
    }
    hooks.observe(connection.events, "onmessage", {
      before: ({ data }) => this.started().received(new Uint8Array(data)),
    });
    hooks.observe(connection.events, "onclose", {
      before: ({ code }) => this.started().disconnected(code),
    });
    for (const decode of ["setState", "patch"] as const) {
      hooks.observe(serializer, decode, {
        after: (_result, message) => this.started().decoded(message),
      });
    }
  }

  private observeInput(input: InputHandle): void {
    if (this.input === undefined) {
      this.input = input;
      let record: ((sequence: number) => void) | undefined;
      // This comes before the listeners of onSend, which predict the input.
      this.hooks.observe(input, "_recordSent", {
        before: (sequence) => (record ??= this.started().inputRecorder(input))(sequence),
      });
    }
  }

  private observePredictor(predict: Predictor): void {
    const { hooks } = this;
    if (this.watched.has(predict)) {
      return;
    }
    this.watched.add(predict);
    this.predictionKinds = ["predicted_state", "reconcile"];
    for (const make of ["reconciler", "sim"] as const) {
      hooks.observe(predict, make, { after: (made) => made && this.observeReconciler(made) });
    }
    for (const each of predict.driven.filter((driven) => "runStep" in driven)) {
      this.observeReconciler(each as Reconciler);
    }
    if (this.options.frames === false) {
      return;
    }
    this.predictionKinds.push("frame");
    // Asking for a value may change it, so a frame has only what the game itself asked for.
    hooks.observe(predict, "tick", {
      after: () => {
        const end = this.side?.beginFrame();
        queueMicrotask(() => hooks.guard(() => end?.()));
      },
    });
    hooks.observe(predict, "value", {
      after: (value, instance, field) => this.side?.drew(instance, field, value),
    });
    hooks.observe(predict, "read", {
      after: (values, instance, fields) =>
        fields.forEach((field) => this.side?.drew(instance, field, values?.[field])),
    });
  }

  private observeReconciler(reconciler: Reconciler): void {
    const update = (): void =>
      this.started().setPredicted(
        [...this.watchers.values()].flatMap(({ instances }) => instances),
      );
    this.observeInput(reconciler.input_);
    this.watchers.set(
      reconciler,
      new PredictionWatcher(reconciler, () => this.started(), this.hooks),
    );
    this.hooks.observe(reconciler, "dispose", {
      after: () => this.watchers.delete(reconciler) && update(),
    });
    update();
  }
}

/** Records a client into a flight recorder. Call it as soon as you have joined. It never throws. */
export function recordClient(
  room: { roomId: string; sessionId: string },
  options: ClientOptions = {},
): ClientRecording {
  return new ClientRecording(room, options);
}
