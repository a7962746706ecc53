import type { RecordKind } from "./records.js";
import type { Values } from "./values.js";

interface Stream {
  epoch: unknown;
  down: number;
  up: number;
}

/**
 * Numbers the messages of a TCP or WebSocket connection. The reader would count them itself, but
 * cannot in a clip or after a gap.
 */
export class MessageCounter {
  private readonly streams = new Map<string, Stream>();
  /** The stream of the record before, if that was a message on the way down. */
  private justDown?: Stream;

  constructor(private readonly isClient: boolean) {}

  /** Messages went by unseen, so those of the open connections get no more numbers. */
  loseCount(): void {
    this.streams.clear();
  }

  /** Takes every record, also one that is then dropped. Gives the JSON of the member to add. */
  number(kind: RecordKind, record: Values): string {
    const before = this.justDown;
    this.justDown = undefined;
    if (kind !== "packet" && kind !== "snapshot" && kind !== "connection") {
      return "";
    }
    const client = this.isClient ? "" : String(record.client);
    const epoch = record.epoch ?? 0;
    if (record.change === "connected") {
      this.streams.set(client, { epoch, down: 0, up: 0 });
    }
    const stream = this.streams.get(client);
    if (stream === undefined || stream.epoch !== epoch) {
      return "";
    }
    if (kind === "snapshot") {
      return stream === before && record.packet == null ? `,"packet":${stream.down}` : "";
    }
    if (record.change === "disconnected" || record.sequence != null) {
      this.streams.delete(client);
    } else if (
      kind === "packet" &&
      record.purpose !== "handshake" &&
      record.purpose !== "disconnect"
    ) {
      const direction = record.direction === "down" ? "down" : "up";
      this.justDown = direction === "down" ? stream : undefined;
      return `,"sequence":${++stream[direction]}`;
    }
    return "";
  }
}
