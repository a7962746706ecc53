// The little of Colyseus's wire format that the adapter reads. A message starts with a byte that
// has its code in the low five bits.

import type { RecordOf } from "../records.js";

export const JOIN_ROOM = 10;
export const LEAVE_ROOM = 12;
export const ROOM_DATA = 13;
export const ROOM_STATE = 14;
export const ROOM_STATE_PATCH = 15;
export const ROOM_DATA_BYTES = 17;
export const ROOM_INPUT_RELIABLE = 19;

/** The flag of a state message that goes on with two uint32: the server's time, and its ack. */
const TIMED = 0x80;

export function codeOf(message: Uint8Array): number {
  return (message[0] ?? 0) & 0x1f;
}

export function isState(message: Uint8Array): boolean {
  return codeOf(message) === ROOM_STATE || codeOf(message) === ROOM_STATE_PATCH;
}

function viewOf(message: Uint8Array): DataView {
  return new DataView(message.buffer, message.byteOffset, message.byteLength);
}

/** The newest input that a state message includes. They are numbered from 1. */
export function ackOf(message: Uint8Array): number | undefined {
  return ((message[0] ?? 0) & TIMED && viewOf(message).getUint32(5, true)) || undefined;
}

const decoder = new TextDecoder();

/** The type of a message from `room.send` or `sendBytes`, if it is a short string or a uint16. */
export function typeOf(message: Uint8Array): string | undefined {
  const [, first, second = 0, third = 0] = message;
  if (first === undefined || ![ROOM_DATA, ROOM_DATA_BYTES].includes(codeOf(message))) {
    return undefined;
  }
  if (first === 0xd9 || (first & 0xe0) === 0xa0) {
    const [start, length] = first === 0xd9 ? [3, second] : [2, first & 0x1f];
    return decoder.decode(message.subarray(start, start + length));
  }
  const number = first < 0x80 ? first : { 0xcc: second, 0xcd: second + 256 * third }[first];
  return number?.toString();
}

/** A message's payload as the values of an input. Bytes have none. */
export function valuesOfPayload(payload: unknown): object | undefined {
  if (payload == null || ArrayBuffer.isView(payload)) {
    return undefined;
  }
  return typeof payload === "object" && !Array.isArray(payload) ? payload : { value: payload };
}

/** Numbers one connection's messages in the same way on both sides. */
export class MessageNumbers {
  private readonly counts = { down: 0, up: 0 };
  /** The server may not hear what a client sends before it has answered the greeting. */
  private hasJoined = false;

  packet(direction: "down" | "up", message: Uint8Array): RecordOf<"packet"> {
    const code = codeOf(message);
    const bytes = message.length;
    if (code === JOIN_ROOM || (direction === "up" && !this.hasJoined)) {
      this.hasJoined ||= direction === "up" && code === JOIN_ROOM;
      return { direction, bytes, purpose: "handshake" };
    }
    return code === LEAVE_ROOM
      ? { direction, bytes, purpose: "disconnect" }
      : { direction, bytes, sequence: ++this.counts[direction] };
  }
}
