// Sees a room's state as entities. A client knows no class names, so kinds and ids are made of the
// paths in the state, which both sides share.

import type { Field, Layout } from "../description.js";
import type { Row } from "../records.js";
import { valueAt, type Values } from "../values.js";
import {
  collectionOf,
  type Column,
  declaredFields,
  guessRoles,
  listColumns,
  primitiveColumn,
  readColumns,
  type SchemaClass,
  visibilityOf,
} from "./schema-fields.js";

/** The kind and the id of the entity that holds the state's own primitives. */
const ROOT = "state";
/** The number by which the wire knows an instance. */
const REF_ID = Symbol.for("$refId");
/** A kind's limit in a description. */
const MAX_SLOTS = 1024;

export interface Kind {
  readonly name: string;
  readonly columns: Column[];
  /** The paths of the instances whose fields it has, from its own empty one on. */
  readonly parts: (readonly string[])[];
  readonly children: Child[];
}

interface Child {
  /** From the parent. */
  readonly path: readonly string[];
  readonly form: string;
  readonly kind: Kind;
  readonly holdsPrimitives?: boolean;
}

export interface Entity extends Row {
  readonly id: string;
  readonly kind: string;
  readonly values: Values;
  /** The schema instance, or the map of which it is a primitive. */
  readonly instance: object;
  /** Its key, if it is in a map of instances. */
  readonly key?: string;
}

/** Where a schema instance is: it is an entity, or lies at a path within one. */
export interface Place {
  readonly entity: Entity;
  readonly kind: Kind;
  readonly path: readonly string[];
}

export class StateReader {
  private readonly kinds = new Map<string, Kind>();
  private readonly root: Kind;

  /** `classes` are all those of the encoder or decoder. */
  constructor(
    state: object | undefined,
    private readonly classes: readonly SchemaClass[],
  ) {
    this.root = this.addKind(ROOT, state?.constructor as SchemaClass | undefined, [], undefined);
  }

  layouts(): Layout[] {
    return [...this.kinds.values()]
      .filter(({ columns }) => columns.length > 0)
      .map(({ name, columns }) => ({ name, fields: columns.map(({ field }) => field) }));
  }

  read(state: object | undefined): Entity[] {
    const entities: Entity[] = [];
    const visit = (
      kind: Kind,
      id: string,
      instance: object,
      source: unknown,
      key?: string,
    ): void => {
      if (kind.columns.length > 0) {
        entities.push({
          id,
          kind: kind.name,
          values: readColumns(kind.columns, source),
          instance,
          key,
        });
      }
      for (const { path, form, kind: inner, holdsPrimitives } of kind.children) {
        const held = valueAt(source, path);
        const prefix = kind === this.root ? inner.name : `${id}/${path.join(".")}`;
        if (held == null) {
          continue;
        }
        if (form === "ref") {
          visit(inner, prefix, held, held);
          continue;
        }
        (held as Map<string, Record<symbol, number> | undefined>).forEach((each, place) => {
          if (holdsPrimitives) {
            visit(inner, `${prefix}/${place}`, held, { value: each });
          } else if (each && form === "map") {
            visit(inner, `${prefix}/${place}`, each, each, String(place));
          } else if (each) {
            // An index would pass to another entity whenever one is removed.
            visit(inner, `${prefix}/${each[REF_ID]}`, each, each);
          }
        });
      }
    };
    if (state !== undefined) {
      visit(this.root, ROOT, state, state);
    }
    return entities;
  }

  placesIn(entities: readonly Entity[]): Map<unknown, Place> {
    const places = new Map<unknown, Place>();
    for (const entity of entities) {
      const kind = this.kinds.get(entity.kind)!;
      for (const path of kind.parts) {
        places.set(valueAt(entity.instance, path), { entity, kind, path });
      }
    }
    places.delete(undefined);
    return places;
  }

  private addKind(
    wanted: string,
    type: SchemaClass | Column | undefined,
    outer: readonly SchemaClass[],
    visibility: Field["visibility"],
  ): Kind {
    const name = this.kinds.has(wanted) ? `${wanted}_` : wanted;
    const kind: Kind = { name, columns: [], parts: [], children: [] };
    this.kinds.set(name, kind);
    if (typeof type === "function") {
      this.addFields(kind, type, [], outer, visibility);
    } else if (type) {
      addColumns(kind, [type], visibility);
    }
    guessRoles(kind.columns);
    for (const { field } of kind.columns) {
      // Colyseus's reconciler mirrors the scalars of any instance that it is given.
      field.predicted = (!field.count && field.type !== "text") || undefined;
    }
    return kind;
  }

  /** `outer` holds the classes around this one. A class within itself is not followed. */
  private addFields(
    kind: Kind,
    type: SchemaClass,
    prefix: readonly string[],
    outer: readonly SchemaClass[],
    inherited: Field["visibility"],
  ): void {
    const isRoot = outer.length === 0;
    const around = [...outer, type];
    kind.parts.push(prefix);
    for (const declared of declaredFields(type, this.classes)) {
      const path = [...prefix, declared.name];
      const visibility = visibilityOf(declared, inherited);
      const { form, element } = collectionOf(declared.type) ?? {
        form: "ref",
        element: declared.type,
      };
      const addChild = (inner: SchemaClass | Column): void => {
        const name = [...(isRoot ? [] : [kind.name]), ...path].join(".");
        // A view hides such entities whole, and snapshots say which.
        const child = this.addKind(
          name,
          inner,
          around,
          visibility === "server" ? visibility : undefined,
        );
        kind.children.push({
          path,
          form,
          kind: child,
          holdsPrimitives: typeof inner !== "function",
        });
      };
      if (typeof element !== "function") {
        if (form === "map") {
          addChild(primitiveColumn(element, ["value"]));
        } else {
          const columns =
            form === "ref" ? [primitiveColumn(element, path)] : listColumns(form, element, path);
          addColumns(kind, columns, visibility);
        }
      } else if (around.includes(element)) {
        continue;
      } else if (form === "ref" && !isRoot) {
        this.addFields(kind, element, path, around, visibility);
      } else {
        addChild(element);
      }
    }
  }
}

function addColumns(kind: Kind, columns: readonly Column[], visibility: Field["visibility"]): void {
  for (const column of columns) {
    const { field } = column;
    while (kind.columns.some((other) => other.field.name === field.name)) {
      field.name += "_";
    }
    field.visibility = visibility;
    const slots = [...kind.columns, column].reduce((sum, each) => sum + (each.field.count ?? 1), 0);
    if (slots <= MAX_SLOTS) {
      kind.columns.push(column);
    }
  }
}

/** The distance between two positions of a kind; 0 if it has none. */
export function distanceBetween(kind: Kind, from: Values, to: Values): number {
  const axes = kind.columns.filter(({ field }) => field.role?.startsWith("position"));
  const distance = Math.hypot(
    ...axes.map(({ field }) => Number(to[field.name]) - Number(from[field.name]) || 0),
  );
  return Math.min(distance, Number.MAX_SAFE_INTEGER);
}

export function isSameValue(a: unknown, b: unknown): boolean {
  return Array.isArray(a) && Array.isArray(b)
    ? a.length === b.length && a.every((each, index) => isSameValue(each, b[index]))
    : a === b || Object.is(a, b);
}
