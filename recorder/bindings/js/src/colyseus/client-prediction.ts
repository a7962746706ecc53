import type { Row } from "../records.js";
import type { Values } from "../values.js";
import type { Reconciler } from "./client-internals.js";
import type { ClientSide } from "./client-side.js";
import type { Hooks } from "./hooks.js";
import { readColumns } from "./schema-fields.js";
import { distanceBetween, isSameValue, type Kind } from "./state-reader.js";

/** More inputs than this are pending only if the server acknowledges none. */
const MAX_PENDING = 1024;

interface Predicted {
  readonly id: string;
  readonly kind: Kind;
  readonly source: object;
  /** The predicted copies of its instances, nested as those are. */
  readonly mirror: Values;
}

/** Records the steps and corrections of one of Colyseus's reconcilers. */
export class PredictionWatcher {
  readonly instances: object[];
  private readonly pairs: { source: object; mirror: Values }[];
  /** The latest prediction of each instance after each pending input. */
  private readonly history = new Map<number, Map<object, Values>>();
  /**
   * A new or reset reconciler starts from the state as it is, and ignores the inputs in flight. That
   * is no prediction to judge, so until the server has answered one, a difference is `adopted`.
   */
  private isGuessing = true;
  /** While it reconciles. */
  private rollback?: {
    compared?: Map<object, Values>;
    present: Map<object, Values>;
    start?: Map<object, Values>;
    replayed: number[];
  };

  constructor(
    private readonly reconciler: Reconciler,
    private readonly side: () => ClientSide,
    hooks: Hooks,
  ) {
    const { instance, local, bindings } = reconciler;
    this.pairs = bindings ?? (instance && local ? [{ source: instance, mirror: local }] : []);
    this.instances = this.pairs.map(({ source }) => source);
    hooks.observe(reconciler, "runStep", { after: (_result, sequence) => this.stepped(sequence) });
    hooks.observe(reconciler, "reset", {
      after: () => {
        this.history.clear();
        this.isGuessing = true;
      },
    });
    hooks.observe(reconciler, "adoptTruth", {
      after: () => this.rollback && (this.rollback.start = this.mirrored()),
    });
    hooks.observe(reconciler, "reconcile", {
      before: (acked) => {
        this.rollback = {
          compared: this.history.get(acked),
          present: this.mirrored(),
          replayed: [],
        };
      },
      after: (_result, acked) => this.reconciled(acked),
    });
  }

  /** The entities that its instances are, or are part of. */
  private predicted(): Predicted[] {
    const byId = new Map<string, Predicted>();
    for (const { source, mirror } of this.pairs) {
      const { entity, kind, path } = this.side().placeOf(source) ?? {};
      if (entity && kind && path) {
        const { id, instance } = entity;
        const each = byId.get(id) ?? { id, kind, source: instance, mirror: {} };
        Object.assign(
          path.reduce((at, name) => (at[name] ??= {}) as Values, each.mirror),
          mirror,
        );
        byId.set(id, each);
      }
    }
    return [...byId.values()];
  }

  private mirrored(): Map<object, Values> {
    return new Map(
      this.predicted().map((each) => [each.source, readColumns(each.kind.columns, each.mirror)]),
    );
  }

  private stepped(intent: number): void {
    const values = this.mirrored();
    this.history.set(intent, values).delete(intent - MAX_PENDING);
    this.rollback?.replayed.push(intent);
    const rows = this.predicted().map(({ id, kind, source }): Row => ({
      id,
      kind: kind.name,
      values: values.get(source)!,
    }));
    if (rows.length > 0) {
      this.side().predictedState(intent, this.reconciler.stepCtx.isReplay, rows);
    }
  }

  private reconciled(acked: number): void {
    const { compared, present, start, replayed } = this.rollback!;
    const { isGuessing } = this;
    this.rollback = undefined;
    this.isGuessing &&= compared === undefined;
    for (const sequence of this.history.keys()) {
      if (sequence <= acked) {
        this.history.delete(sequence);
      }
    }
    const { smoothMs, snapThreshold, error, replayFrom } = this.reconciler;
    const now = this.mirrored();
    for (const { id, kind, source } of this.predicted()) {
      const prediction = compared?.get(source);
      const server = start?.get(source) ?? readColumns(kind.columns, source);
      const differences = prediction ? differencesOf(kind, prediction, server) : [];
      const visibleJump = distanceBetween(kind, present.get(source)!, now.get(source)!);
      const isHidden = Object.values(error).some((offset) => offset !== 0);
      const snapped = smoothMs <= 0 || (snapThreshold > 0 && visibleJump > 0 && !isHidden);
      const correction = snapped ? "snapped" : "corrected";
      const isAdopted = !prediction || (isGuessing && differences.length > 0);
      this.side().record("reconcile", {
        entity: id,
        kind: kind.name,
        decision: isAdopted ? "adopted" : differences.length === 0 ? "matched" : correction,
        acked_intent: acked,
        compared_intent: prediction && acked,
        // After a reset, Colyseus leaves the void inputs out of its replays on purpose.
        first_replayed: acked < replayFrom ? undefined : replayed[0],
        replayed: replayed.length,
        magnitude:
          prediction && differences.length > 0 ? distanceBetween(kind, prediction, server) : 0,
        visible_jump: visibleJump,
        differences,
        start: start?.get(source),
      });
    }
  }
}

type Difference = { slot: string; predicted: unknown; server: unknown };

/** As Colyseus compares: in the fields that it mirrors, at the precision of the wire. */
function differencesOf(kind: Kind, prediction: Values, truth: Values): Difference[] {
  return kind.columns.flatMap(({ field: { name, count }, round }) => {
    const [predicted, server] = [prediction[name], truth[name]];
    const onWire = round && typeof predicted === "number" ? round(predicted) : predicted;
    return count || predicted == null || server == null || isSameValue(onWire, server)
      ? []
      : [{ slot: name, predicted, server }];
  });
}
