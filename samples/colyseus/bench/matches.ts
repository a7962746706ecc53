// Plays and judges matches as a user does, for the benchmarks and the tests.

import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

import { SYNCSCOPE } from "../src/syncscope.js";

export interface Analysis {
  findings: { cause: string; class: string; client_name: string | null; summary: string }[];
}

export const SAMPLE = fileURLToPath(new URL("..", import.meta.url));
export const scratch = mkdtempSync(join(tmpdir(), "syncscope-colyseus-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

export async function run(program: string, ...args: string[]): Promise<string> {
  return (await promisify(execFile)(program, args, { cwd: SAMPLE, maxBuffer: 1 << 28 })).stdout;
}

export async function syncscopeJson<T>(...args: string[]): Promise<T> {
  return JSON.parse(await run(SYNCSCOPE, ...args, "--format", "json")) as T;
}

export async function playMatch(
  name: string,
  ...args: string[]
): Promise<{ recording: string; faulty?: string }> {
  const recording = join(scratch, `${name}.syncdb`);
  const said = await run("npm", "run", "match", "--", "--record", recording, ...args);
  return { recording, faulty: /Client (\S+) .*wrong speed/.exec(said)?.[1] };
}

/** Such as "bug rules-diverge CLIENT". */
export function accusations({ findings }: Analysis): string[] {
  return findings
    .filter((finding) => ["bug", "cheat", "suspect"].includes(finding.class))
    .map((finding) => `${finding.class} ${finding.cause} ${finding.client_name}`);
}
