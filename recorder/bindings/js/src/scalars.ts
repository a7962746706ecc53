// Single values as JSON. One bad line would make `syncscope` refuse a whole log, so each function
// gives undefined for what the reader would not take.

export type Json = string | undefined;

/** Longer texts are cut to this many characters. */
const MAX_TEXT = 4096;
const MAX_INTEGER = 2n ** 63n - 1n;

// eslint-disable-next-line no-control-regex
const NEEDS_ESCAPE = /["\\\u0000-\u001f\ud800-\udfff]/;
/** With the `u` flag, this matches only halves that have no partner. UTF-8 cannot hold them. */
const LONE_SURROGATE = /[\ud800-\udfff]/gu;

export function wellFormed(words: string): string {
  return words.replace(LONE_SURROGATE, "\ufffd");
}

export function quoted(words: string): string {
  return words.length <= MAX_TEXT && !NEEDS_ESCAPE.test(words)
    ? `"${words}"`
    : JSON.stringify(wellFormed(words.slice(0, MAX_TEXT)));
}

export function text(value: unknown): Json {
  return typeof value === "string"
    ? quoted(value)
    : ["number", "bigint", "boolean"].includes(typeof value)
      ? `"${String(value)}"`
      : undefined;
}

export function real(value: unknown): Json {
  if (typeof value !== "number") {
    return typeof value === "bigint" ? real(Number(value)) : undefined;
  }
  if (Math.abs(value) <= Number.MAX_SAFE_INTEGER) {
    // V8 puts what a template converts in a cache, which for fractions costs a third more.
    return Number.isInteger(value) ? `${value}` : JSON.stringify(value);
  }
  if (Number.isFinite(value)) {
    return value.toExponential(); // Twenty digits would be read as an integer, and not fit.
  }
  return value > 0 ? '"inf"' : value < 0 ? '"-inf"' : '"nan"';
}

/** A real that is a member of a record, and not a value of the game's. */
export function measure(value: unknown): Json {
  return typeof value === "number" && Math.abs(value) <= Number.MAX_SAFE_INTEGER
    ? `${value}`
    : undefined;
}

export function integer(value: unknown): Json {
  const fits =
    typeof value === "bigint"
      ? -MAX_INTEGER <= value && value <= MAX_INTEGER
      : Number.isSafeInteger(value);
  return fits ? String(value) : undefined;
}

export function bool(value: unknown): Json {
  return value === true || value === 1
    ? "true"
    : value === false || value === 0
      ? "false"
      : undefined;
}

/** A value whose field has no known type. */
export function untyped(value: unknown): Json {
  return typeof value === "boolean" ? bool(value) : (real(value) ?? text(value));
}

export function id(value: unknown): Json {
  if (typeof value === "string") {
    return value === "" ? undefined : quoted(value);
  }
  return typeof value === "bigint" || Number.isSafeInteger(value) ? text(value) : undefined;
}
