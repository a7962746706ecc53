// The members have the names and meanings that they have in JSON Lines.

import type { RecordKind } from "./records.js";

/** The id of an entity or a client: any string or whole number. */
export type Id = string | number | bigint;

export interface Field {
  name: string;
  /** `real` by default. An `entity` holds an entity's id. */
  type?: "real" | "angle" | "integer" | "bool" | "enum" | "text" | "entity";
  /** Above 1, the field is a list of at most this length. */
  count?: number;
  unit?: string;
  min?: number;
  max?: number;
  /** The resolution on the wire. */
  step?: number;
  owner_step?: number;
  tolerance?: number;
  threshold?: number;
  role?:
    | "position_x"
    | "position_y"
    | "position_z"
    | "facing"
    | "orientation"
    | "parent"
    | "radius"
    | "team"
    | "label"
    | "health"
    | "max_health";
  enumerants?: readonly string[];
  predicted?: boolean;
  layer?: "dynamic" | "slow";
  visibility?: "everyone" | "team" | "owner" | "server";
}

export interface Shape {
  type: "sphere" | "capsule" | "box";
  radius?: number;
  height?: number;
  length?: number;
  width?: number;
  raised?: number;
}

/** A kind of entity, or a type of input or event. */
export interface Layout {
  name: string;
  fields: readonly Field[];
  shape?: Shape;
}

type Polygon = readonly (readonly [number, number])[];

export interface Description {
  name?: string;
  /** Without it, `syncscope` measures the rate. */
  tick_rate?: number;
  kinds?: readonly Layout[];
  /** Without these two, the types and their fields are taken from the records. */
  intents?: readonly Layout[];
  events?: readonly Layout[];
  map?: { boundary?: Polygon; obstacles?: readonly Polygon[]; up?: "z" | "y" };
}

/** One side of a match: the server, or one client. */
export interface SideInfo {
  /** The same on all sides. */
  match_id: string;
  role: "server" | "client";
  client?: Id;
  description: Description;
  /** The kinds of record that this side reports every time they occur. */
  supplies: readonly RecordKind[];
  transport?: "udp" | "tcp" | "websocket";
  tick_source?: "server" | "own" | "none";
  byte_counting?: "wire" | "payload";
  build_label?: string;
  settings?: Readonly<Record<string, string>>;
}
