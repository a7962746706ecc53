// Colyseus has no interface for observers, so the adapter wraps methods of the objects that it is
// given. No class is changed, and a wrapped method does and returns what it did.

import { messageOf } from "../recorder.js";

type Method = (this: unknown, ...args: unknown[]) => unknown;
type ArgumentsOf<F> = NonNullable<F> extends (...args: infer A) => unknown ? A : never;
type ResultOf<F> = NonNullable<F> extends (...args: never[]) => infer R ? R : never;

export interface Observer<F> {
  before?: (...args: ArgumentsOf<F>) => void;
  /** Runs even if the method throws, and then has no result. */
  after?: (result: ResultOf<F> | undefined, ...args: ArgumentsOf<F>) => void;
}

export class Hooks {
  constructor(private readonly onFailure: (problem: string) => void) {}

  /** Runs the adapter's code, whose failure must not reach the game. */
  guard<T>(work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      this.onFailure(`the Colyseus adapter failed: ${messageOf(error)}`);
      return undefined;
    }
  }

  /** Wraps a function of the game's or of Colyseus. */
  around<F>(method: F, { before, after }: Observer<F>): F {
    const guard = this.guard.bind(this);
    return function (this: unknown, ...args: ArgumentsOf<F>): unknown {
      let result: unknown;
      guard(() => before?.(...args));
      try {
        return (result = (method as Method).apply(this, args));
      } finally {
        guard(() => after?.(result as ResultOf<F>, ...args));
      }
    } as F;
  }

  observe<T extends object, K extends keyof T & string>(
    target: T,
    name: K,
    observer: Observer<T[K]>,
  ): void {
    if (typeof target[name] !== "function") {
      throw new Error(`it needs Colyseus 0.18, and this one has no ${name}()`);
    }
    // An inherited method is looked up at each call, since simulateLatency() replaces some.
    const method = Object.hasOwn(target, name)
      ? target[name]
      : (((...args: unknown[]) =>
          ((Object.getPrototypeOf(target) as T)[name] as Method).apply(target, args)) as T[K]);
    target[name] = this.around(method, observer);
  }
}
