import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";

import { accusations, playMatch, run, scratch, syncscopeJson } from "../bench/matches.js";
import { SYNCSCOPE } from "../src/syncscope.js";

const REPLAY = ["node", "--import", "tsx", "src/replay.ts"];

describe("the sample", { concurrency: true }, () => {
  test("a sound match on mixed links has no bug, and its steps replay", async () => {
    const { recording } = await playMatch("sound", "--seconds", "10", "--seed", "2");
    const analysis = await syncscopeJson("analyze", recording);
    assert.deepEqual(accusations(analysis), []);
    assert.ok(analysis.findings.some(({ cause }) => cause === "server-effect"));

    const replay = ["replay", recording, "--timeout", "300", "--format", "json", "--"];
    const { agrees_with, server } = JSON.parse(await run(SYNCSCOPE, ...replay, ...REPLAY));
    assert.equal(agrees_with, "both");
    assert.ok(server.exact > 100);
    await assert.rejects(run(SYNCSCOPE, ...replay, ...REPLAY, "9"), { code: 4 });
  });

  test("the planted bug is named, with its client and no other", async () => {
    const { recording, faulty } = await playMatch("speed", "--seconds", "10", "--fault", "speed");
    assert.deepEqual(accusations(await syncscopeJson("analyze", recording)), [
      `bug rules-diverge ${faulty}`,
    ]);
  });

  test("a clip from Chromium opens beside the server's recording, and shows the bug", async () => {
    const logs = join(scratch, "browser");
    await playMatch(
      "browser",
      "--seconds",
      "8",
      "--clients",
      "1",
      "--browser",
      "--fault",
      "speed",
      "--logs",
      logs,
    );
    const [serverLog] = readdirSync(logs).filter((name) => name.endsWith("server.jsonl"));
    const server = join(scratch, "server.syncdb");
    await run(SYNCSCOPE, "import", join(logs, serverLog), "-o", server);
    const files = [server, join(logs, "browser-clip.jsonl")];
    assert.match(await run(SYNCSCOPE, "info", ...files), /The match is over/);
    assert.match(
      accusations(await syncscopeJson("analyze", ...files)).join(),
      /^bug rules-diverge [\w-]+$/,
    );
  });

  test("wrong usage is named", async () => {
    await assert.rejects(playMatch("none", "--fault", "gravity"), {
      code: 2,
      stderr: /the only --fault is speed/,
    });
  });
});
