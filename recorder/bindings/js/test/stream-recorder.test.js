import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { StreamRecorder } from "../src/index.js";
import { recordToFile } from "../src/node.js";
import { server } from "./game.js";
import { imported, ofKind, parseLines, run, saved, scratch, until } from "./support.js";

const options = { maxQueuedBytes: 200_000, onProblem: () => undefined };

function play(recorder, first, last) {
  for (let tick = first; tick <= last; ++tick) {
    const rows = [{ id: 1, kind: "ship", values: { x: tick, y: 0, flag: "Å" } }];
    recorder.record("server_state", { tick, time_us: 50_000 * tick, rows });
  }
}

/** Takes bytes while it has room, as a disk does. */
class Disk {
  chunks = [];
  room = Infinity;

  async write(bytes) {
    if (this.room === 0) {
      throw new Error("no space left on device");
    }
    const taken = Math.min(bytes.length, this.room);
    this.room -= taken;
    this.chunks.push(bytes.slice(0, taken));
    return taken;
  }

  get text() {
    return Buffer.concat(this.chunks).toString();
  }
}

test("a file is made with its folder, and is complete once it is closed", async () => {
  const path = join(scratch, "new folder", "ö.jsonl");
  const recorder = recordToFile(path, server);
  play(recorder, 1, 100);
  await until(() => run("info", path).status === 3);
  assert.deepEqual(await recorder.close(), {
    failing: false,
    droppedRecords: 0,
    problem: undefined,
  });
  assert.equal(ofKind(parseLines(readFileSync(path, "utf8")), "server_state").length, 100);
  imported(path);
});

test("a file that exists is left as it is", async () => {
  const path = saved("precious");
  const recorder = recordToFile(path, server, options);
  play(recorder, 1, 10);
  const { failing, problem } = await recorder.close();
  assert.deepEqual([failing, readFileSync(path, "utf8")], [true, "precious"]);
  assert.match(problem, /EEXIST/);
});

test("a disk that fills in the middle of a line gives gaps that account for every tick", async () => {
  const disk = Object.assign(new Disk(), { room: 5001 });
  const recorder = new StreamRecorder(server, disk, options);
  play(recorder, 1, 100);
  await recorder.flush();
  assert.deepEqual(recorder.status(), {
    failing: true,
    droppedRecords: 0,
    problem: "cannot write the log: no space left on device",
  });
  assert.equal(run("info", saved(disk.text)).status, 3);

  play(recorder, 101, 5000);
  recorder.record("connection", { client: "late", change: "connected", time_us: 50_000 * 5000 });
  play(recorder, 5001, 6000);
  const written = disk.text.length;
  disk.room = Infinity;
  await until(() => disk.text.length > written); // It tries again by itself.
  await recorder.flush();
  play(recorder, 6001, 6100);
  const { failing, droppedRecords } = await recorder.close();

  const records = parseLines(disk.text);
  const gaps = ofKind(records, "gap");
  const isInGap = (tick) =>
    gaps.some(({ time_us, until_us }) => time_us <= 50_000 * tick && 50_000 * tick <= until_us);
  const kept = ofKind(records, "server_state").map(({ tick }) => tick);
  assert.deepEqual(
    kept,
    Array.from({ length: 6100 }, (_each, at) => at + 1).filter((tick) => !isInGap(tick)),
  );
  assert.deepEqual([failing, droppedRecords], [false, 6100 - kept.length]);
  assert.ok(droppedRecords > 3000);
  assert.equal(
    gaps.reduce((sum, { dropped }) => sum + dropped, 0),
    droppedRecords,
  );
  assert.equal(ofKind(records, "connection").length, 1);
  assert.match(run("info", imported(saved(disk.text))).stdout, /gap/i);
});

test("a sink that hangs is given nothing more, and close() gives up on it", async (t) => {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  let writes = 0;
  const recorder = new StreamRecorder(
    server,
    { write: () => new Promise(() => ++writes) },
    options,
  );
  play(recorder, 1, 10_000);
  const closed = recorder.close();
  t.mock.timers.tick(10_000);
  const { failing, droppedRecords, problem } = await closed;
  assert.deepEqual(
    [writes, failing, problem],
    [1, true, "cannot close the log: the sink does not answer"],
  );
  assert.ok(droppedRecords > 7000);
});
