import { Clip } from "./clip.js";
import type { SideInfo } from "./description.js";
import { lastingOf, LeadIn, type Line } from "./lead-in.js";
import { END_LINE, Recorder, type RecorderOptions } from "./recorder.js";
import type { RecordKind, RecordOf } from "./records.js";
import type { Values } from "./values.js";

export interface FlightOptions extends RecorderOptions {
  /** How much of the past is kept; 30 s by default. */
  seconds?: number;
  /** The most that is kept, and so the largest clip; 4 MB by default. */
  maxBytes?: number;
  /** How long a clip goes on after its mark; 2 s by default. */
  secondsAfterMark?: number;
}

/**
 * Overlapping clips are joined by their records' `order`. The reader puts in a record for each new
 * name, and these need room between ours.
 */
const ORDER_STEP = 4096;
/** For the members that a clip adds to its match line, and its last line. */
const CLIP_OVERHEAD = 100;

function utf8Length(text: string): number {
  // eslint-disable-next-line no-control-regex
  return /[^\u0000-\u007f]/.test(text) ? new TextEncoder().encode(text).length : text.length;
}

/** Keeps a side's last seconds in memory, and makes clips of them. */
export class FlightRecorder extends Recorder {
  private readonly uid = 1 + Math.floor(Math.random() * Number.MAX_SAFE_INTEGER);
  private readonly isClient: boolean;
  private readonly windowUs: number;
  private readonly afterMarkMs: number;
  private readonly room: number;
  private readonly leadIn: LeadIn;
  /** Those before `first` have been let go. */
  private lines: (Line | undefined)[] = [];
  private first = 0;
  private bytes = 0;
  private order = 0;
  private lastTime = -Infinity;
  /** The latest time of a record that was let go. */
  private passedUntil = -Infinity;

  constructor(info: SideInfo, options: FlightOptions = {}) {
    super(info, options);
    this.isClient = info?.role === "client";
    this.windowUs = (options.seconds ?? 30) * 1e6;
    this.afterMarkMs = (options.secondsAfterMark ?? 2) * 1000;
    this.room = (options.maxBytes ?? 4_000_000) - utf8Length(this.matchLine()) - CLIP_OVERHEAD;
    this.leadIn = new LeadIn(this.room / 4);
  }

  /** Says that something looks wrong now. Resolves to a clip once `secondsAfterMark` have passed. */
  mark(text?: string, members: RecordOf<"mark"> = {}): Promise<Clip> {
    this.record("mark", { source: this.isClient ? "player" : "server", text, ...members });
    return new Promise((resolve) => setTimeout(() => resolve(this.clip()), this.afterMarkMs));
  }

  /** All that is kept, at once. */
  clip(): Clip {
    this.statePending();
    const wholeFrom = this.passedUntil > -Infinity ? this.passedUntil + 1 : null;
    const header = this.matchLine(`,"side_uid":"${this.uid}","whole_from_us":${wholeFrom}`);
    const lines = [...this.leadIn.lines(), ...this.lines.slice(this.first)];
    return new Clip(header && header + lines.map((line) => line?.text).join("") + END_LINE);
  }

  protected refusal(): undefined {
    return undefined;
  }

  protected keep(json: string, kind: RecordKind, time: number, record: Values): void {
    const order = (this.order += ORDER_STEP);
    const text = `${json},"order":${order}}\n`;
    const bytes = utf8Length(text);
    if (bytes > this.room / 2 && kind !== "gap") {
      throw new Error("it would fill over half of the flight recorder");
    }
    this.lines.push({ text, bytes, time, order, lasting: lastingOf(kind, record, this.isClient) });
    this.bytes += bytes;
    // It takes two records to say what time it is, so that one stray time empties nothing.
    this.trim(Math.min(time, this.lastTime) - this.windowUs, Math.max(time, this.lastTime));
    this.lastTime = time;
  }

  private trim(from: number, now: number): void {
    this.passedUntil = Math.min(this.passedUntil, now);
    for (let line; (line = this.lines[this.first]) !== undefined;) {
      const fits = this.bytes + this.leadIn.bytes <= this.room;
      if (fits && line.time >= from && line.time > this.passedUntil) {
        break;
      }
      this.lines[this.first++] = undefined;
      this.bytes -= line.bytes;
      this.passedUntil = Math.max(this.passedUntil, Math.min(line.time, now));
      this.leadIn.add(line);
    }
    if (this.first > this.lines.length / 2) {
      this.lines = this.lines.slice(this.first);
      this.first = 0;
    }
  }
}
