import type { RecordKind } from "./records.js";
import type { Values } from "./values.js";

/** A record in a flight recorder. */
export interface Line {
  readonly text: string;
  readonly bytes: number;
  readonly time: number;
  readonly order: number;
  readonly lasting?: Lasting;
}

/** What a lead-in must know of a record that stays in force after its time. */
export interface Lasting {
  readonly kind: RecordKind;
  readonly client: string;
  /** A later record of the kind and client with this key replaces it. */
  readonly key: unknown;
  /** It ends an action, or begins or ends a connection. */
  readonly ends?: boolean;
  readonly baseline?: unknown;
  readonly lastIntent?: unknown;
}

export function lastingOf(
  kind: RecordKind,
  record: Values,
  isClient: boolean,
): Lasting | undefined {
  const client = isClient || kind === "round" || kind === "name" ? "" : String(record.client);
  switch (kind) {
    case "round":
    case "control":
      return { kind, client, key: 0 };
    case "connection":
      return { kind, client, key: 0, ends: true };
    case "name":
      return {
        kind,
        client,
        key: `${String(record.subject)} ${String(record.key ?? record.text)}`,
      };
    case "intent":
      return { kind, client, key: record.sequence };
    case "predicted_state":
      return { kind, client, key: record.intent ?? 0 };
    case "received_state":
      return { kind, client, key: record.tick ?? 0 };
    case "snapshot": {
      const { outcome, tick, baseline, last_intent: lastIntent } = record;
      return outcome === "stale" || outcome === "undecodable"
        ? undefined
        : { kind, client, key: tick ?? 0, baseline, lastIntent };
    }
    case "action":
      return record.phase === "confirmed"
        ? undefined
        : { kind, client, key: record.id, ends: record.phase !== "started" };
    default:
      return undefined;
  }
}

/** What a client's connection leaves in force, from the least needed to the most. */
const OF_CONNECTION = [
  "action",
  "predicted_state",
  "intent",
  "received_state",
  "snapshot",
  "control",
] as const;
/** Only a game that never acknowledges its inputs has more pending. */
const MAX_PENDING = 256;

/**
 * Follows the records that a flight recorder lets go, and keeps those that are still in force. A
 * clip starts with them, so that it stands alone.
 */
export class LeadIn {
  /** By kind and client, and then by key, each from the oldest. */
  private readonly groups = new Map<string, Map<unknown, Line>>();
  private size = 0;

  constructor(private readonly maxBytes: number) {}

  get bytes(): number {
    return this.size;
  }

  lines(): Line[] {
    return [...this.groups.values()]
      .flatMap((group) => [...group.values()])
      .sort((a, b) => a.order - b.order);
  }

  add(line: Line): void {
    if (line.lasting === undefined) {
      return;
    }
    const { kind, client, key, ends, baseline, lastIntent } = line.lasting;
    const forgetBefore = (kinds: readonly RecordKind[], first: unknown): void => {
      for (const each of kinds) {
        this.forget(`${each} ${client}`, (old) => first == null || Number(old) < Number(first));
      }
    };
    if (kind === "connection") {
      forgetBefore(OF_CONNECTION, undefined);
    } else if (kind === "snapshot") {
      forgetBefore(["snapshot"], baseline);
      forgetBefore(["received_state"], baseline ?? key);
      // The last input that ran stays, as a stand-in may repeat it.
      forgetBefore(lastIntent == null ? [] : ["intent", "predicted_state"], lastIntent);
    }
    const name = `${kind} ${client}`;
    this.remove(name, key);
    if (!(ends && kind === "action")) {
      const group = this.groups.get(name) ?? new Map<unknown, Line>();
      this.groups.set(name, group.set(key, line));
      this.size += line.bytes;
      if (group.size > MAX_PENDING && kind !== "name") {
        this.remove(name, group.keys().next().value);
      }
    }
    this.thin();
  }

  private thin(): void {
    for (const kind of this.size > this.maxBytes ? [...OF_CONNECTION, "name", "connection"] : []) {
      for (const name of this.groups.keys()) {
        this.forget(name, () => name.startsWith(`${kind} `) && this.size > this.maxBytes / 2);
      }
    }
  }

  /** Removes a group's oldest lines for as long as their keys pass the test. */
  private forget(name: string, isOver: (key: unknown) => boolean): void {
    for (const key of this.groups.get(name)?.keys() ?? []) {
      if (!isOver(key)) {
        return;
      }
      this.remove(name, key);
    }
  }

  private remove(name: string, key: unknown): void {
    const group = this.groups.get(name);
    this.size -= group?.get(key)?.bytes ?? 0;
    if (group?.delete(key) && group.size === 0) {
      this.groups.delete(name);
    }
  }
}
