// The package as a user gets it, in a project outside the checkout.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { accusations, scratch, syncscope } from "./support.js";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

test("the packed package runs the manual's first game, whose bug is found", () => {
  const project = join(scratch, "game");
  const run = (program, ...args) => execFileSync(program, args, { cwd: project, encoding: "utf8" });
  mkdirSync(project);
  writeFileSync(join(project, "package.json"), "{}");
  const packed = run("npm", "pack", "--silent", here("..")).trim();
  run("npm", "install", "--offline", "--no-audit", `./${packed}`);

  const [, game] = /```js\n(.*?)```/s.exec(
    readFileSync(here("../../../../docs/javascript.md"), "utf8"),
  );
  writeFileSync(join(project, "game.mjs"), game);
  run("node", "game.mjs");
  // A second run must replace both logs of the first.
  writeFileSync(join(project, "server.jsonl"), "stale");
  run("node", "game.mjs");
  const logs = ["server.jsonl", "clip.jsonl"].map((name) => join(project, name));
  assert.doesNotMatch(syncscope("verify", ...logs), /^(warning|mistake)/m);
  const analysis = JSON.parse(syncscope("analyze", ...logs, "--format", "json"));
  assert.deepEqual(
    accusations(analysis).map((finding) => [finding.cause, finding.class, finding.client_name]),
    [["rules-diverge", "bug", "anna"]],
  );

  const script = `import { recordRoom } from "syncscope/colyseus/server";
    import { recordClient } from "syncscope/colyseus/client";
    console.log(typeof recordRoom, typeof recordClient);`;
  assert.equal(run("node", "--input-type=module", "--eval", script), "function function\n");
  assert.match(
    readFileSync(join(project, "node_modules/syncscope/dist/node.d.ts"), "utf8"),
    /recordToFile/,
  );
});
