import type { SideInfo } from "./description.js";
import type { Context } from "./members.js";
import { MessageCounter } from "./message-counter.js";
import { isRecordKind, type RecordKind, type RecordOf, writeRecord } from "./records.js";
import { wellFormed } from "./scalars.js";
import { familiesOf, type Values } from "./values.js";

export interface RecorderOptions {
  /** This side's monotonic clock in milliseconds; `performance.now` by default. */
  clock?: () => number;
  /** Is told of each different problem once. By default it is `console.warn`. */
  onProblem?: (problem: string) => void;
}

export interface Status {
  /** Whether records are being lost, or cannot be written just now. */
  failing: boolean;
  droppedRecords: number;
  /** The latest problem. */
  problem?: string;
}

interface OpenGap {
  time_us: number;
  until_us: number;
  kinds: Set<RecordKind>;
  dropped: number;
  reason: string;
}

export const END_LINE = '{"record":"end"}\n';
const MAX_TOLD_PROBLEMS = 100;

export function messageOf(error: unknown): string {
  // Node gives such an error when it cannot connect to any of a host's addresses.
  if (error instanceof AggregateError && error.message === "") {
    return error.errors.map(messageOf).join("; ");
  }
  return error instanceof Error ? error.message : "something that is no Error was thrown";
}

/** Records one side of a match. No method throws or waits for the disk. */
export abstract class Recorder {
  /** The members of the match line, without braces. */
  private readonly header: string = "";
  /** Absent if the side's information is unusable. */
  private readonly context?: Context;
  private readonly counter?: MessageCounter;
  private readonly told = new Set<string>();
  private readonly notices: string[] = [];
  private gap?: OpenGap;
  private dropped = 0;
  private problem?: string;

  protected constructor(
    info: SideInfo,
    private readonly options: RecorderOptions,
  ) {
    try {
      const header = {
        record: "match",
        ...info,
        // So that a process that stood still is not taken for a clock that was set forward.
        settings: { ...(!options.clock && { clock: "monotonic" }), ...info.settings },
        end_follows: true,
        started_unix_us: Date.now() * 1000,
        origin_us: this.now(),
      };
      this.header = JSON.stringify(header, (_key, value: unknown) =>
        typeof value === "string" || typeof value === "bigint" ? wellFormed(`${value}`) : value,
      ).slice(1, -1);
      const isClient = info.role === "client";
      if ((info.transport ?? "udp") !== "udp" && info.supplies.includes("packet")) {
        this.counter = new MessageCounter(isClient);
      }
      const complain = (problem: string): void => {
        if (this.report(problem)) {
          this.notices.push(problem);
        }
      };
      const knowsTicks = (info.tick_source ?? "server") === "server";
      this.context = { ...familiesOf(info.description, complain), isClient, knowsTicks };
    } catch (error) {
      this.report(`not recording, as the side's information is unusable: ${messageOf(error)}`);
    }
  }

  /** Microseconds on the recorder's clock. */
  now(): number {
    try {
      return Math.round((this.options.clock?.() ?? performance.now()) * 1000);
    } catch {
      return NaN; // The record that wanted it is dropped, and says why.
    }
  }

  /** Copies a record. One that is not valid, or finds no room, is dropped and leaves a gap. */
  record<K extends RecordKind>(kind: K, record: RecordOf<K>): void {
    if (this.context === undefined) {
      ++this.dropped;
      return;
    }
    let time = this.now();
    try {
      time = Math.round(record.time_us ?? time);
      const number = this.counter?.number(kind, record) ?? "";
      const refusal = this.refusal(kind);
      if (refusal !== undefined) {
        this.noteGap([kind], refusal, time);
        return;
      }
      const json = writeRecord(kind, time, record, this.context) + number;
      this.statePending();
      this.keep(json, kind, time, record);
    } catch (error) {
      const name = typeof kind === "string" ? kind : "nameless";
      this.noteGap([kind], `dropped a ${name} record, as ${messageOf(error)}`, time);
    }
  }

  /** Says that a record of these kinds was lost, so that nothing is concluded from its absence. */
  drop(kinds: readonly RecordKind[], reason: string, time_us: number = this.now()): void {
    if (kinds.includes("packet")) {
      this.counter?.loseCount();
    }
    this.noteGap(kinds, reason, time_us);
  }

  status(): Status {
    const failing = this.context === undefined || this.gap !== undefined;
    return { failing, droppedRecords: this.dropped, problem: this.problem };
  }

  /** Takes a record's JSON, which lacks its closing brace. */
  protected abstract keep(json: string, kind: RecordKind, time: number, record: Values): void;

  /** Why a record of this kind cannot be taken now. */
  protected abstract refusal(kind: RecordKind): string | undefined;

  protected matchLine(moreMembers = ""): string {
    return this.context === undefined ? "" : `{${this.header}${moreMembers}}\n`;
  }

  private noteGap(kinds: readonly RecordKind[], reason: string, time_us: number): void {
    ++this.dropped;
    this.report(reason);
    const time = [time_us, this.now(), 0].find(Number.isSafeInteger)!;
    const gap = (this.gap ??= {
      time_us: time,
      until_us: time,
      kinds: new Set(),
      dropped: 0,
      reason,
    });
    gap.time_us = Math.min(gap.time_us, time);
    gap.until_us = Math.max(gap.until_us, time);
    ++gap.dropped;
    kinds.filter(isRecordKind).forEach((kind) => gap.kinds.add(kind));
  }

  /** Returns whether the problem is new. */
  protected report(problem: string): boolean {
    this.problem = problem;
    if (this.told.has(problem) || this.told.size >= MAX_TOLD_PROBLEMS) {
      return false;
    }
    this.told.add(problem);
    tell(problem, this.options);
    return true;
  }

  /** Writes what has been dropped or left out since the last record. */
  protected statePending(): void {
    const { gap, context } = this;
    if (gap !== undefined && context !== undefined) {
      this.gap = undefined;
      this.keep(writeRecord("gap", gap.time_us, { ...gap }, context), "gap", gap.until_us, {});
    }
    for (const text of this.notices.splice(0)) {
      this.record("notice", { topic: "recorder", text });
    }
  }
}

export function tell(problem: string, { onProblem }: RecorderOptions): void {
  try {
    if (onProblem) {
      onProblem(problem);
    } else {
      console.warn(`syncscope: ${problem}`);
    }
  } catch {
    // The handler's own failure must not reach the game, and there is nobody else to tell.
  }
}
