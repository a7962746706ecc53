// Reads the fields of a class of @colyseus/schema 5. Decorators, schema() and the reflection that
// a client gets all leave the same metadata.

import type { Field, Layout } from "../description.js";
import { valueAt, type Values } from "../values.js";

export type SchemaClass = abstract new () => object;

interface Quantized {
  min: number;
  max: number;
  span: number;
  wrap: boolean;
}

/** A primitive's name, a class, `{quantized}`, or a collection such as `{map: Player}`. */
type DeclaredType = string | SchemaClass | { quantized?: Quantized; [collection: string]: unknown };

export interface Declared {
  name: string;
  type: DeclaredType;
  /** Set by `@view()`. */
  tag?: number;
  deprecated?: boolean;
  unreliable?: boolean;
  patchOnly?: boolean;
  fullStateOnly?: boolean;
}

/** Of a list of primitives, this many elements and the length are recorded. */
const LIST_ELEMENTS = 32;

/** With the inherited fields. A collection may also hold subclasses, which are among `classes`. */
export function declaredFields(base: SchemaClass, classes: readonly SchemaClass[]): Declared[] {
  const key = (Symbol as { metadata?: symbol }).metadata ?? Symbol.for("Symbol.metadata");
  const byName = new Map<string, Declared>();
  for (const each of [base, ...classes.filter((other) => other.prototype instanceof base)]) {
    const metadata = (each as unknown as Record<symbol, Record<string, unknown> | undefined>)[key];
    for (let index = 0; index <= Number(metadata?.["~__numFields"] ?? -1); ++index) {
      const field = metadata?.[index] as Declared | undefined;
      if (field && !field.deprecated && !byName.has(field.name)) {
        byName.set(field.name, field);
      }
    }
  }
  return [...byName.values()];
}

export function collectionOf(
  type: DeclaredType,
): { form: string; element: DeclaredType } | undefined {
  const [form, element] =
    typeof type === "object" && !type.quantized ? Object.entries(type)[0]! : [];
  return form === undefined ? undefined : { form, element: element as DeclaredType };
}

/** A field of the description, and how to get its value from what the schema holds. */
export interface Column {
  field: Field;
  /** The properties that lead to it. */
  path: readonly string[];
  convert?: (value: never) => unknown;
  /** What the wire makes of a value. */
  round?: (value: number) => number;
}

const roundNumber = (value: number): number =>
  Number.isInteger(value) || Math.abs(Math.fround(value) - value) >= 1e-4
    ? value
    : Math.fround(value);

export function primitiveColumn(type: DeclaredType, path: readonly string[]): Column {
  const name = path.join("_");
  if (typeof type === "object" && type.quantized) {
    const { min, max, span, wrap } = type.quantized;
    return {
      path,
      field: { name, type: wrap ? "angle" : "real", min, max, step: (max - min) / span },
    };
  }
  switch (type) {
    case "string":
    case "cstring":
      return { path, field: { name, type: "text" } };
    case "boolean":
      return { path, field: { name, type: "bool" }, convert: Boolean };
    case "bigint64":
    case "biguint64":
      return { path, field: { name, type: "text" }, convert: String };
    case "float32":
      return { path, field: { name, type: "real" }, round: Math.fround };
    case "number":
      return { path, field: { name, type: "real" }, round: roundNumber };
    case "float64":
      return { path, field: { name, type: "real" } };
    default:
      // A server may hold a fraction in an integer field, and the wire then cuts it off.
      return typeof type === "string" && /^u?int\d+$/.test(type)
        ? { path, field: { name, type: "integer" }, convert: Math.trunc }
        : {
            path,
            field: { name, type: "text" },
            convert: (value: unknown) => JSON.stringify(value),
          };
  }
}

/** Only an array's elements are in the same order on both sides. */
export function listColumns(
  form: string,
  element: DeclaredType,
  path: readonly string[],
): Column[] {
  const { field, convert } = primitiveColumn(element, path);
  const length: Column = {
    path: [...path, form === "array" ? "length" : "size"],
    field: { name: `${field.name}_length`, type: "integer" },
  };
  const firstElements = (list: ArrayLike<never>): unknown[] =>
    Array.from({ length: Math.min(list.length, LIST_ELEMENTS) }, (_each, index) =>
      convert ? convert(list[index]!) : list[index],
    );
  return form === "array"
    ? [{ path, field: { ...field, count: LIST_ELEMENTS }, convert: firstElements }, length]
    : [length];
}

/** The fields of a class that was given to `defineInput`. */
export function inputColumns(type: SchemaClass): Column[] {
  return declaredFields(type, []).map(({ name, type }) => primitiveColumn(type, [name]));
}

export function inputLayouts(columns: readonly Column[] | undefined): Layout[] | undefined {
  return columns && [{ name: "input", fields: columns.map(({ field }) => field) }];
}

export function visibilityOf(field: Declared, inherited: Field["visibility"]): Field["visibility"] {
  // These three reach a client only at times, so its copy may rightly differ.
  if (inherited === "server" || field.unreliable || field.patchOnly || field.fullStateOnly) {
    return "server";
  }
  return field.tag === undefined ? inherited : "owner";
}

const ROLES: [Field["role"], RegExp, readonly Field["type"][]][] = [
  ["position_x", /^(pos|position|location|transformposition)?x$/, ["real", "integer"]],
  ["position_y", /^(pos|position|location|transformposition)?y$/, ["real", "integer"]],
  ["position_z", /^(pos|position|location|transformposition)?z$/, ["real", "integer"]],
  ["facing", /^(yaw|angle|heading|facing|rotation)$/, ["angle"]],
  ["radius", /^radius$/, ["real", "integer"]],
  ["team", /^team$/, ["real", "integer", "text"]],
  ["label", /^(name|label|nickname)$/, ["text"]],
  ["health", /^(hp|health)$/, ["real", "integer"]],
  ["max_health", /^max(hp|health)$/, ["real", "integer"]],
];

/** Gives the fields the roles that their names suggest. */
export function guessRoles(columns: readonly Column[]): void {
  const found = ROLES.map(([, name, types]) =>
    columns.find(
      ({ field }) =>
        !field.count &&
        types.includes(field.type) &&
        name.test(field.name.toLowerCase().replaceAll("_", "")),
    ),
  );
  // A position needs two axes. With x and z alone, z is the second.
  const [x, y, z] = found;
  found.splice(0, 3, ...(x && (y ?? z) ? [x, y ?? z, y && z] : [undefined, undefined, undefined]));
  found.forEach((column, index) => {
    if (column) {
      column.field.role = ROLES[index]![0];
      if (index < 3 && column.field.type === "integer") {
        Object.assign(column.field, { type: "real", step: 1 });
        column.convert = undefined;
      }
    }
  });
}

export function readColumns(columns: readonly Column[], source: unknown): Values {
  const values: Values = {};
  for (const { field, path, convert } of columns) {
    const value = valueAt(source, path);
    values[field.name] = convert && value != null ? convert(value as never) : value;
  }
  return values;
}
