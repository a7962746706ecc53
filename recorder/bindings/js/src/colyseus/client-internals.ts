// The members of @colyseus/sdk 0.18 that the client's adapter relies on.

import type { Values } from "../values.js";
import type { SchemaClass } from "./schema-fields.js";

export interface InputHandle {
  readonly data: object;
  readonly tickRate?: number;
  readonly sentCount: number;
  _recordSent(sequence: number): void;
}

export interface ClientRoom {
  roomId: string;
  sessionId: string;
  name: string;
  /** Frozen unless the server's room has `defineInput`. */
  clock: object;
  connection: {
    url?: string;
    events: {
      onmessage(event: { data: ArrayBuffer }): void;
      onclose(event: { code?: number }): void;
    };
    isOpen: boolean;
    send(message: Uint8Array): void;
    sendUnreliable(message: Uint8Array): void;
  };
  serializer: {
    state?: object;
    decoder?: {
      context: { schemas: Map<SchemaClass, number> };
      root: { refs: Map<number, unknown> };
    };
    setState(message: Uint8Array): void;
    patch(message: Uint8Array): void;
  };
  send(type: string | number, payload?: unknown): void;
  input(): InputHandle;
}

/** What `predict.reconciler` and `predict.sim` return. */
export interface Reconciler {
  input_: InputHandle;
  stepCtx: { isReplay: boolean };
  /** The last input that was sent before a reset. */
  replayFrom: number;
  smoothMs: number;
  snapThreshold: number;
  /** The offsets that hide a correction. */
  error: Record<string, number>;
  /** Of `reconciler`: the instance from the state, and its predicted copy. */
  instance?: object;
  local?: Values;
  /** The same of `sim`. */
  bindings?: { source: object; mirror: Values }[];
  runStep(sequence: number): void;
  reconcile(acked: number): void;
  adoptTruth(): void;
  reset(): void;
  dispose(): void;
}

export interface Predictor {
  driven: object[];
  reconciler(): Reconciler;
  sim(): Reconciler;
  tick(): number;
  value(instance: object, field: string): number;
  read(instance: object, fields: readonly string[]): Values;
}
