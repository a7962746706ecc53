import type { Recorder } from "../recorder.js";
import type { RecordOf } from "../records.js";
import type { Hooks } from "./hooks.js";
import { type AdapterOptions, isInputMessage } from "./options.js";
import {
  codeOf,
  MessageNumbers,
  ROOM_INPUT_RELIABLE,
  typeOf,
  valuesOfPayload,
} from "./protocol.js";
import { type Column, readColumns } from "./schema-fields.js";
import type { InputBuffer, ServerClient } from "./server-internals.js";

type Run = Omit<RecordOf<"intent_applied">, "client" | "epoch" | "tick">;

/** More than this wait for their handler only if the room has none for them. */
const MAX_UNHANDLED = 256;

/** One connection of a client to the server: its messages, and what becomes of its inputs. */
export class ServerConnection {
  readonly who: { client: string; epoch: number };
  /** The ids of the entities that it was last said to own. */
  owned = "";
  /** The number of the message that is being handled, if it is an input. */
  lastHandled?: number;
  private readonly numbers = new MessageNumbers();
  private readonly buffer?: InputBuffer;
  private reliableInputs = 0;
  /** Messages that are inputs. With simulateLatency(), their handlers run later. */
  private readonly unhandled: { type: string; sequence: number }[] = [];
  /** The inputs in Colyseus's buffer, from the oldest. */
  private readonly waiting: { sequence: number; arrival_us: number }[] = [];
  private taken = 0;
  private lastRun?: number;
  private runs: Run[] = [];

  /** Without `inputColumns` the room has no `defineInput`, and its messages are its inputs. */
  constructor(
    readonly client: ServerClient,
    epoch: number,
    private readonly recorder: Recorder,
    private readonly inputColumns: readonly Column[] | undefined,
    private readonly options: AdapterOptions,
    hooks: Hooks,
  ) {
    this.who = { client: client.sessionId, epoch };
    this.buffer = client._inputBuffer;
    if (this.buffer) {
      hooks.observe(this.buffer, "idleFrame", { before: (overrides) => this.standIn(overrides) });
      hooks.observe(this.buffer, "clear", {
        before: () => this.noteTaken(),
        after: () => this.noteTaken("the room cleared the input buffer"),
      });
    }
  }

  get waitingInputs(): number {
    return this.buffer?.size ?? 0;
  }

  /** Whether the room takes inputs from the buffer. One that only reads `latest` does not. */
  get runsInputs(): boolean {
    return this.lastRun !== undefined;
  }

  /** Returns the message's number. */
  sent(message: Uint8Array, time_us: number, snapshot_tick?: number): number | null | undefined {
    const packet = this.numbers.packet("down", message);
    this.recorder.record("packet", { ...this.who, ...packet, time_us, snapshot_tick });
    return packet.sequence;
  }

  received(message: Uint8Array): void {
    const packet = this.numbers.packet("up", message);
    const type = this.inputColumns ? undefined : typeOf(message);
    if (packet.sequence && isInputMessage(type, this.options)) {
      // Both sides number the messages, so they agree whichever types each takes for inputs.
      packet.first_intent = packet.sequence;
      if (this.unhandled.push({ type, sequence: packet.sequence }) > MAX_UNHANDLED) {
        this.unhandled.shift();
        this.recorder.drop(["intent"], "dropped inputs whose messages were not handled in time");
      }
    } else if (codeOf(message) === ROOM_INPUT_RELIABLE) {
      packet.first_intent = ++this.reliableInputs;
    }
    this.recorder.record("packet", {
      ...this.who,
      ...packet,
      intent_count: packet.first_intent && 1,
    });
  }

  handled(type: string, payload: unknown): void {
    const place = this.unhandled.findIndex((each) => each.type === type);
    const sequence = (this.lastHandled = this.unhandled.splice(0, place + 1)[place]?.sequence);
    if (sequence !== undefined) {
      this.recorder.record("intent", {
        ...this.who,
        sequence,
        type,
        values: valuesOfPayload(payload),
      });
    }
  }

  /** It has its own time, as a handler runs after the step of the tick that it belongs to. */
  applied(sequence: number): void {
    this.runs.push({ sequence, time_us: this.recorder.now() });
  }

  /** After Colyseus has decoded an input. Call `noteTaken` before it does. */
  captured(ownNumber: number | undefined): void {
    const { buffer, client } = this;
    const count = buffer ? buffer.consumedCount + buffer.size : client._receivedInputCount;
    if (buffer && count === this.taken + this.waiting.length) {
      return; // It was a repeat.
    }
    const sequence = ownNumber ?? count ?? 0;
    const time_us = this.recorder.now();
    const values = readColumns(this.inputColumns ?? [], client._input);
    this.recorder.record("intent", { ...this.who, time_us, sequence, values });
    if (buffer) {
      this.waiting.push({ sequence, arrival_us: time_us });
      this.noteTaken("the input buffer overflowed");
    }
  }

  /** Notes the inputs that have left the buffer: as run, or as thrown away for this reason. */
  noteTaken(reason?: string): void {
    const gone = this.waiting.splice(0, (this.buffer?.consumedCount ?? 0) - this.taken);
    this.taken += gone.length;
    for (const input of gone) {
      if (reason === undefined) {
        this.lastRun = input.sequence;
        this.runs.push(input);
      } else if (this.runsInputs) {
        this.runs.push({ ...input, verdict: "refused", reason });
      }
    }
  }

  hasUnrecordedRuns(): boolean {
    this.noteTaken();
    return this.runs.length > 0;
  }

  recordRuns(tick: number, time_us: number): void {
    this.noteTaken();
    for (const run of this.runs) {
      this.recorder.record("intent_applied", { ...this.who, time_us, ...run, tick });
    }
    this.runs = [];
  }

  private standIn(overrides: true | object): void {
    this.noteTaken();
    const repeats = overrides !== true && this.runsInputs;
    this.runs.push(repeats ? { source: "repeated", repeated: this.lastRun } : { source: "idle" });
  }
}
