// The members of @colyseus/core 0.18 and @colyseus/schema 5 that the server's adapter relies on.

import type { SchemaClass } from "./schema-fields.js";

export interface InputBuffer {
  readonly size: number;
  readonly consumedCount: number;
  clear(): void;
  /** Makes the stand-in for a missing input. `true` asks for the defaults. */
  idleFrame(overrides: true | object): object;
}

export interface ChangeTree {
  isFiltered: boolean;
  isVisibilitySharedWithParent: boolean;
  parent?: object;
}

export interface StateView {
  isVisible(tree: ChangeTree): boolean;
}

export interface ServerClient {
  sessionId: string;
  readyState: number;
  view?: StateView;
  raw(message: Uint8Array): void;
  _input?: object;
  _inputBuffer?: InputBuffer;
  _receivedInputCount?: number;
}

export interface InputController {
  options: { ctor: SchemaClass; bufferMaxSize: number };
  /** Takes a decoded input. Only the unreliable mode gives a number. */
  capture(client: ServerClient, renderTime?: number, reckonTime?: number, sequence?: number): void;
}

export type Step = (argument: unknown) => void;

export interface ServerRoom {
  roomId: string;
  roomName: string;
  state?: object;
  patchRate: number | null;
  onDispose?: () => unknown;
  onMessageEvents: { emit(type: string | number, client: ServerClient, ...rest: unknown[]): void };
  setTimestep: (step?: Step, delayMs?: number) => void;
  setFixedTimestep: (step: Step, tickRate?: number, options?: unknown) => void;
  broadcastPatch(): boolean;
  /** 0 until `onCreate` has finished. */
  _internalState: number;
  _simulationInterval?: unknown;
  _inputController?: InputController;
  _serializer: {
    hasFilters?: boolean;
    encoder?: { context: { schemas: Map<SchemaClass, number> } };
  };
  _events: { on(event: "leave", listener: (client: ServerClient) => void): void };
  _onJoin(client: ServerClient): Promise<void>;
  _onLeave(client: ServerClient, code?: number): Promise<void>;
  _onMessage(client: ServerClient, message?: Uint8Array): void;
}

const CHANGES = Symbol.for("$changes");

/** Unlike the encoder's own test, this one leaves the view as it is. */
export function isInView(instance: object | undefined, view: StateView | undefined): boolean {
  const tree = (instance as Record<symbol, ChangeTree | undefined> | undefined)?.[CHANGES];
  if (!tree?.isFiltered) {
    return tree !== undefined;
  }
  return (
    view !== undefined &&
    (view.isVisible(tree) || (tree.isVisibilitySharedWithParent && isInView(tree.parent, view)))
  );
}
