import type { Description, SideInfo } from "../description.js";
import type { RecorderOptions } from "../recorder.js";
import type { RecordKind } from "../records.js";

/** What the server and the client both take. */
export interface AdapterOptions extends Pick<RecorderOptions, "onProblem"> {
  /** The room's id by default. It must be the same on all sides. */
  matchId?: string;
  buildLabel?: string;
  /** In a room without `defineInput`, the types of message that are inputs; all by default. */
  inputMessages?: readonly (string | number)[];
  /** The kinds of record that the game always adds itself, beyond the adapter's. */
  supplies?: readonly RecordKind[];
  /** Changes the description that was read from the schema: roles, units, shapes or the map. */
  describe?: (description: Description) => void;
}

export function isInputMessage(type: string | undefined, options: AdapterOptions): type is string {
  return !!type && (options.inputMessages?.some((each) => String(each) === type) ?? true);
}

export function sideInfo(
  roomId: string,
  description: Description,
  supplies: readonly RecordKind[],
  options: AdapterOptions,
): Pick<
  SideInfo,
  "match_id" | "supplies" | "build_label" | "transport" | "byte_counting" | "description"
> {
  const hasHeight = description.kinds?.some(({ fields }) =>
    fields.some(({ role }) => role === "position_z"),
  );
  // Y is up in three.js, Babylon.js, PlayCanvas and Unity.
  const own = structuredClone({ ...description, map: { up: hasHeight ? "y" : "z" } } as const);
  options.describe?.(own);
  return {
    match_id: options.matchId ?? roomId,
    build_label: options.buildLabel,
    transport: "websocket",
    byte_counting: "payload",
    supplies: [...new Set([...supplies, ...(options.supplies ?? [])])],
    description: own,
  };
}
