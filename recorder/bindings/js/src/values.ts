// The game's own values as JSON: by their description, or by what they turn out to be.

import type { Description, Field, Layout } from "./description.js";
import {
  bool,
  id,
  integer,
  type Json,
  quoted,
  real,
  text,
  untyped,
  wellFormed,
} from "./scalars.js";

export type Values = Record<string, unknown>;

/** Is told of a value that was left out of a record that is otherwise kept. */
export type Complain = (problem: string) => void;

export interface LayoutWriter {
  readonly jsonName: string;
  write(values: Values): string;
}

export interface FieldWriter {
  readonly name: string;
  readonly count: number;
  readonly element: (value: unknown) => Json;
}

interface FieldEntry extends FieldWriter {
  readonly key: string;
  readonly laterKey: string;
  readonly write: (value: unknown) => Json;
  /** Where it may lie if the values have no member of its name. */
  readonly nested: readonly NestedPlace[];
}

interface NestedPlace {
  readonly owner: readonly string[];
  readonly member: string;
}

export function valueAt(source: unknown, path: readonly string[]): unknown {
  let value = source;
  for (const name of path) {
    value = (value as Values | undefined)?.[name];
  }
  return value;
}

const AXES = ["x", "y", "z", "w"];

/** As in JSON Lines, `vel_x` may be `vel.x` or `vel[0]`, and a position may be `pos` or `position`. */
function nestedPlacesOf({ name, role }: Field): NestedPlace[] {
  const parts = name.split("_");
  const member = parts.pop()!;
  const owners = parts.length > 1 ? [parts, [parts.join("_")]] : parts.length > 0 ? [parts] : [];
  const places = owners.map((owner) => ({ owner, member }));
  if (role?.startsWith("position_")) {
    const axis = AXES.includes(member) ? member : role.slice(-1);
    places.push({ owner: ["pos"], member: axis }, { owner: ["position"], member: axis });
  }
  return places;
}

function nestedValue(values: Values, places: readonly NestedPlace[]): unknown {
  for (const { owner, member } of places) {
    const held = valueAt(values, owner);
    if (typeof held === "object" && held !== null) {
      const value = (held as Values)[member] ?? (held as unknown[])[AXES.indexOf(member)];
      if (value != null) {
        return value;
      }
    }
  }
  return undefined;
}

function elementWriter({ type = "real", enumerants = [] }: Field): (value: unknown) => Json {
  const enumerant = (value: unknown): Json =>
    typeof value === "string" && enumerants.includes(value) ? quoted(value) : integer(value);
  const entity = (value: unknown): Json => (value === "" ? "null" : id(value));
  // The reader names a misspelt type, and needs the values once that is mended.
  return { real, angle: real, integer, bool, text, entity, enum: enumerant }[type] ?? untyped;
}

function listWriter(field: Field, element: (value: unknown) => Json): (value: unknown) => Json {
  return (value) => {
    const list = value as ArrayLike<unknown> & Values;
    const isRotation = field.role === "orientation";
    const given = isRotation && list.w !== undefined ? [list.x, list.y, list.z, list.w] : list;
    if (typeof value !== "object" || !(given.length <= (field.count ?? 1))) {
      return undefined;
    }
    const elements = Array.from(given, (each) => (each == null ? "null" : element(each)));
    return elements.includes(undefined) || (isRotation && elements.length < 4)
      ? undefined
      : `[${elements.join()}]`;
  };
}

class DescribedLayout implements LayoutWriter {
  readonly jsonName: string;
  readonly fields: readonly FieldEntry[];

  constructor(
    private readonly layout: Layout,
    private readonly complain: Complain,
  ) {
    this.jsonName = quoted(layout.name);
    this.fields = layout.fields.map((field) => {
      const { name, count = 1 } = field;
      const element = elementWriter(field);
      const write = count > 1 ? listWriter(field, element) : element;
      return {
        name,
        count,
        element,
        write,
        nested: nestedPlacesOf(field),
        key: `{${quoted(name)}:`,
        laterKey: `,${quoted(name)}:`,
      };
    });
  }

  write(values: Values): string {
    let json = "";
    for (const field of this.fields) {
      const value = values[field.name] ?? nestedValue(values, field.nested);
      if (value != null) {
        const written = field.write(value);
        if (written === undefined) {
          this.complain(`left out values of ${this.layout.name}.${field.name} that do not fit it`);
        } else {
          json += (json === "" ? field.key : field.laterKey) + written;
        }
      }
    }
    return json === "" ? "{}" : json + "}";
  }
}

// Undescribed values may come from a player, so nothing in them is trusted to be small.
const MAX_LEARNT_TYPES = 128;
const MAX_LEARNT_FIELDS = 64;
const MAX_LEARNT_NAME = 80;
const MAX_VISITED_VALUES = 256;
const MAX_DEPTH = 4;
/** The reader takes all these spellings of one axis for one field. */
const AXIS = /^(?:pos|position|location|transformposition)?([xyz])$/;

/** A type of input or event with no description. Nested values become fields such as `aim_x`. */
class LearntLayout implements LayoutWriter {
  readonly jsonName: string;
  /** Each field's name, by its axis if it is one. */
  private readonly known = new Map<string, string>();

  constructor(
    private readonly name: string,
    private readonly complain: Complain,
  ) {
    this.jsonName = quoted(name);
  }

  write(values: Values): string {
    const members = new Map<string, string>();
    let visited = 0;
    let whole = true;
    const visit = (path: string, value: unknown, depth: number): void => {
      if (typeof value === "object" && value !== null && depth < MAX_DEPTH) {
        for (const key in value) {
          if (++visited > MAX_VISITED_VALUES) {
            whole = false;
            return;
          }
          visit(depth === 0 ? key : `${path}_${key}`, (value as Values)[key], depth + 1);
        }
      } else if (value != null) {
        const json = untyped(value);
        const name = wellFormed(path);
        if (json !== undefined && this.admits(name)) {
          members.set(name, `${quoted(name)}:${json}`);
        } else {
          whole = false;
        }
      }
    };
    visit("", values, 0);
    if (!whole) {
      this.complain(`left out values of ${this.name} that are too many, too deep or no data`);
    }
    return `{${[...members.values()].join()}}`;
  }

  private admits(name: string): boolean {
    const key = AXIS.exec(name.toLowerCase().replace(/[-_. ]/g, ""))?.[1] ?? name;
    const isNew = !this.known.has(key) && name !== "" && name.length <= MAX_LEARNT_NAME;
    if (isNew && this.known.size < MAX_LEARNT_FIELDS) {
      this.known.set(key, name);
    }
    return this.known.get(key) === name;
  }
}

/** The kinds, the input types or the event types. */
export class Family {
  private readonly byName = new Map<unknown, LayoutWriter>();
  private readonly learns: boolean;

  /** With `unnamed`, the name of a type that is given none, it learns what is not described. */
  constructor(
    layouts: readonly Layout[] | undefined,
    private readonly complain: Complain,
    private readonly unnamed?: string,
  ) {
    for (const layout of layouts ?? []) {
      this.byName.set(layout.name, new DescribedLayout(layout, complain));
    }
    this.learns = unnamed !== undefined && this.byName.size === 0;
    if (this.byName.size === 1) {
      this.byName.set(undefined, [...this.byName.values()][0]!);
    }
  }

  find(given: unknown): LayoutWriter | undefined {
    const name = given ?? (this.learns ? this.unnamed : undefined);
    const isNew = this.learns && typeof name === "string" && name !== "" && !this.byName.has(name);
    if (isNew && name.length <= MAX_LEARNT_NAME && this.byName.size < MAX_LEARNT_TYPES) {
      this.byName.set(name, new LearntLayout(name, this.complain));
    }
    return this.byName.get(name);
  }

  /** Empty if it is not described. */
  fieldsOf(name: unknown): readonly FieldWriter[] {
    const layout = this.byName.get(name ?? undefined);
    return layout instanceof DescribedLayout ? layout.fields : [];
  }

  /** The places of a field in the layouts that have it. */
  placesOf(field: unknown): Set<number> {
    const places = [...this.byName.keys()].map((name) =>
      this.fieldsOf(name).findIndex((each) => each.name === field),
    );
    return new Set(places.filter((place) => place >= 0));
  }
}

export interface Families {
  readonly kinds: Family;
  readonly intents: Family;
  readonly events: Family;
}

export function familiesOf(game: Description, complain: Complain): Families {
  return {
    kinds: new Family(game.kinds, complain),
    intents: new Family(game.intents, complain, "input"),
    events: new Family(game.events, complain, "event"),
  };
}
