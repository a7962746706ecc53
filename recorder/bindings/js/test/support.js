import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

const SYNCSCOPE =
  process.env.SYNCSCOPE ??
  fileURLToPath(new URL("../../../../build/bin/syncscope", import.meta.url));
const PATIENCE_MS = 300_000;

export const scratch = mkdtempSync(join(tmpdir(), "syncscope-js-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

let files = 0;
export function saved(text) {
  const path = join(scratch, `${++files}.jsonl`);
  writeFileSync(path, text);
  return path;
}

export function run(...args) {
  return spawnSync(SYNCSCOPE, args, { encoding: "utf8", maxBuffer: 1 << 28 });
}

export function syncscope(...args) {
  const { status, stdout, stderr, error } = run(...args);
  assert.equal(status, 0, `syncscope ${args.join(" ")}: ${error ?? ""}${stderr}${stdout}`);
  return stdout;
}

export function imported(...logs) {
  const path = join(scratch, `${++files}.syncdb`);
  const { status, stderr } = run("import", ...logs, "-o", path);
  assert.equal(status, 0, stderr);
  assert.doesNotMatch(stderr, /left out|unknown/i);
  return path;
}

export function parseLines(text) {
  return text.trimEnd().split("\n").map(JSON.parse);
}

/** The records that `syncscope` has made of a recording. */
export function exported(recording) {
  const path = join(scratch, `${++files}.jsonl`);
  syncscope("export", recording, "-o", path);
  return path;
}

export function ofKind(records, kind) {
  return records.filter(({ record }) => record === kind);
}

export function accusations(analysis) {
  return analysis.findings.filter((finding) => ["bug", "cheat", "suspect"].includes(finding.class));
}

export async function until(condition) {
  for (const start = Date.now(); !condition(); await sleep(5)) {
    assert.ok(Date.now() - start < PATIENCE_MS, `never true: ${condition}`);
  }
}
