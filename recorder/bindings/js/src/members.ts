// The parts from which records.ts declares each record. A declaration gives both the record's type
// and the code that checks and writes it.

import type { Id } from "./description.js";
import * as scalars from "./scalars.js";
import type { Json } from "./scalars.js";
import type { Families, Values } from "./values.js";

export interface Context extends Families {
  readonly isClient: boolean;
  readonly knowsTicks: boolean;
}

export interface Member<T, Needed extends boolean = false> {
  /** Gives undefined for a value that the reader would refuse. */
  write(value: unknown, context: Context, owner: Values, record: Values): Json;
  /** Whether leaving it out is a fault. */
  isNeeded?(context: Context): boolean;
  /** Whether `write` is also asked for a member that was left out. */
  hasDefault?: boolean;
  /** Only for the type checker. */
  types?: { value: T; needed: Needed };
}

export type Members = Record<string, Member<unknown, boolean>>;

type ValueOf<M> = M extends Member<infer T, boolean> ? T : never;
export type Struct<S extends Members> = {
  [K in keyof S as S[K] extends Member<unknown, true> ? K : never]: ValueOf<S[K]>;
} & {
  [K in keyof S as S[K] extends Member<unknown, true> ? never : K]?: ValueOf<S[K]> | null;
};

/** Writes each member after a comma. Throws an Error that names the first that is wrong. */
export function membersWriter(
  members: Members,
): (given: Values, context: Context, record: Values) => string {
  const entries = Object.entries(members).map(([name, member]) => ({
    name,
    key: `,"${name}":`,
    member,
  }));
  return (given, context, record) => {
    let json = "";
    for (const { name, key, member } of entries) {
      const value = given[name];
      if (value != null || member.hasDefault || member.isNeeded?.(context)) {
        const written = member.write(value, context, given, record);
        if (written === undefined) {
          throw new Error(`its '${name}' is ${value == null ? "missing" : "not valid"}`);
        }
        json += key + written;
      }
    }
    return json;
  };
}

export function needed<T>(member: Member<T>): Member<T, true> {
  return { ...member, types: undefined, isNeeded: () => true };
}

export const text: Member<string> = { write: scalars.text };
export const flag: Member<boolean> = { write: scalars.bool };
export const id: Member<Id> = { write: scalars.id };
export const measure: Member<number> = { write: scalars.measure };

export const integer: Member<number> = {
  write: (value) => (Number.isSafeInteger(value) ? String(value) : undefined),
};

/** Microseconds. A fraction of one is rounded. */
export const micros: Member<number> = {
  write: (value) => (typeof value === "number" ? scalars.integer(Math.round(value)) : undefined),
};

export function unsigned(bits: number, least = 0): Member<number | bigint> {
  const limit = 2 ** bits;
  return {
    write: (value) =>
      (typeof value === "bigint" || Number.isSafeInteger(value)) &&
      (value as number) >= least &&
      (value as number) < limit
        ? String(value)
        : undefined,
  };
}

export function oneOf<const T extends string>(...words: readonly T[]): Member<T> {
  return { write: (value) => (words.includes(value as T) ? `"${value as T}"` : undefined) };
}

export function listOf<T>(element: Member<T>): Member<Iterable<T>> {
  return {
    write(value, context, owner, record) {
      if (typeof value !== "object" || value === null || !(Symbol.iterator in value)) {
        return undefined;
      }
      let json = "";
      for (const each of value as Iterable<unknown>) {
        const written = element.write(each, context, owner, record);
        if (written === undefined) {
          return undefined;
        }
        json += json === "" ? written : "," + written;
      }
      return `[${json}]`;
    },
  };
}

export function struct<S extends Members>(members: S): Member<Struct<S>> {
  const write = membersWriter(members);
  return {
    write: (value, context, _owner, record) =>
      typeof value === "object" && value !== null
        ? `{${write(value as Values, context, record).slice(1)}}`
        : undefined,
  };
}

/** The name of a kind or type. With `hasDefault`, the only one is meant if it is left out. */
export function layoutName(family: keyof Families, hasDefault = true): Member<string> {
  return { hasDefault, write: (value, context) => context[family].find(value)?.jsonName };
}

/** The fields of the kind or type that another member names, read from any object. */
export function valuesOf(family: keyof Families, namedBy: string): Member<object> {
  return {
    write: (value, context, owner) =>
      typeof value === "object"
        ? context[family].find(owner[namedBy])?.write(value as Values)
        : undefined,
  };
}
