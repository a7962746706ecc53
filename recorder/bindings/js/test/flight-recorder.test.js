import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { test } from "node:test";

import { Clip, FlightRecorder } from "../src/index.js";
import { client } from "./game.js";
import { imported, ofKind, parseLines, saved, syncscope } from "./support.js";

/** A WebSocket client at 20 ticks a second, whose inputs are acknowledged three ticks later. */
class Player {
  tick = 0;

  constructor(options) {
    const supplies = ["connection", "packet", "snapshot", "received_state", "intent"];
    const clock = () => 50 * this.tick;
    this.flight = new FlightRecorder(
      { ...client, supplies, transport: "websocket" },
      { clock, ...options },
    );
    this.flight.record("round", { name: "harbour" });
    this.flight.record("connection", { change: "connected" });
    this.flight.record("control", { from_tick: 0, entities: ["anna"] });
    this.flight.record("action", { id: 1, phase: "started" });
    this.flight.record("action", { id: 2, phase: "started" });
    this.flight.record("action", { id: 1, phase: "ended" });
  }

  playUntil(last) {
    while (this.tick < last) {
      const tick = ++this.tick;
      const rows = [{ id: "anna", kind: "ship", values: { x: tick, y: 0, flag: `näme ${tick}` } }];
      this.flight.record("intent", { sequence: tick + 3, values: { rudder: 1 } });
      this.flight.record("packet", { direction: "down", bytes: 50 });
      this.flight.record("snapshot", { tick, last_intent: tick });
      this.flight.record("received_state", { tick, rows });
    }
    return this.flight.clip();
  }
}

function query(clips, sql) {
  const recordings = clips.map((clip) => imported(saved(clip.text)));
  return JSON.parse(syncscope("query", ...recordings, sql, "--format", "json"));
}

test("a clip has the last seconds, after what is still in force", () => {
  const clip = new Player({ seconds: 2 }).playUntil(200);
  const [{ whole_from_us }, ...records] = parseLines(clip.text);
  const leadIn = records.filter(({ time_us }) => time_us < whole_from_us);
  assert.deepEqual(
    leadIn.map(({ record, sequence, tick, id }) =>
      `${record} ${sequence ?? tick ?? id ?? ""}`.trim(),
    ),
    [
      "round",
      "connection",
      "control",
      "action 2",
      "intent 159",
      "intent 160",
      "intent 161",
      "intent 162",
      "snapshot 159",
      "received_state 159",
    ],
  );
  const ticks = Array.from({ length: 41 }, (_each, at) => 160 + at);
  assert.deepEqual(
    ofKind(records, "packet").map(({ sequence }) => sequence),
    ticks,
  );
  assert.deepEqual(
    ofKind(records, "snapshot")
      .slice(1)
      .map(({ packet }) => packet),
    ticks,
  );
  assert.match(syncscope("verify", saved(clip.text)), /No damage, and no integration mistake/);
});

test("a clip is never larger than its limit, whatever stays in force", () => {
  const player = new Player({ maxBytes: 20_000, onProblem: () => undefined });
  for (let tick = 1; tick <= 600; ++tick) {
    player.flight.record("name", { subject: "entity", key: tick, text: "ö".repeat(40) });
    assert.ok(player.playUntil(tick).blob().size <= 20_000);
  }
  player.flight.record("control", { from_tick: 1, entities: Array(5000).fill("anna") });
  const records = parseLines(player.flight.clip().text);
  assert.deepEqual(
    ofKind(records, "gap").map(({ kinds }) => kinds),
    [["control"]],
  );
  assert.equal(ofKind(records, "connection").length, 1);
  assert.equal(ofKind(records, "snapshot").at(-1).tick, 600);
});

test("a stray time or a clock that is set back does not empty it", () => {
  const player = new Player({ seconds: 2 });
  player.playUntil(100);
  player.flight.record("log", { time_us: 1e15 });
  assert.equal(ofKind(parseLines(player.playUntil(101).text), "packet").length, 41);
  player.tick = 0;
  assert.equal(ofKind(parseLines(player.playUntil(10).text), "packet").length, 51);
});

test("clips that overlap are joined, with each record once", () => {
  const player = new Player({ seconds: 5 });
  const clips = [player.playUntil(200), player.playUntil(250)];
  assert.deepEqual(query(clips, "SELECT count(*) AS n, min(sequence) AS first FROM packets"), [
    { n: 151, first: 100 },
  ]);
});

test("a mark's clip goes on for two seconds after it", async (t) => {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const player = new Player();
  player.playUntil(20);
  const later = player.flight.mark("I was stuck");
  t.mock.timers.tick(1999);
  player.playUntil(60);
  t.mock.timers.tick(1);
  const records = parseLines((await later).text);
  const [{ time_us, text, source }] = ofKind(records, "mark");
  assert.deepEqual([time_us, text, source], [1e6, "I was stuck", "player"]);
  assert.equal(ofKind(records, "snapshot").at(-1).tick, 60);
});

test("a clip is posted with its token, and a failure is a result", async (t) => {
  const requests = [];
  const site = createServer(async (request, response) => {
    const { method, url, headers } = request;
    requests.push([method, headers.authorization, headers["content-type"], await text(request)]);
    if (url !== "/silent") {
      response.writeHead(Number(url.slice(1)), { Location: "/200" }).end("why");
    }
  });
  await once(site.listen(0, "127.0.0.1"), "listening");
  t.after(() => site.close().closeAllConnections());
  const base = `http://127.0.0.1:${site.address().port}`;
  const clip = new Clip('{"text":"ö"}\n');

  assert.deepEqual(await clip.post(`${base}/201`, "t0ken", 300_000), { ok: true, status: 201 });
  assert.deepEqual(requests, [["POST", "Bearer t0ken", "application/x-ndjson", clip.text]]);
  assert.deepEqual(await clip.post(`${base}/401`, "t0ken", 300_000), {
    ok: false,
    status: 401,
    problem: "HTTP 401 why",
  });
  for (const args of [
    [`${base}/302`, "t0ken"],
    [`${base}/silent`, "t0ken", 20],
    ["no address", "t0ken"],
    [base, "t0ken\nx"],
  ]) {
    const { ok, problem } = await clip.post(...args);
    assert.equal(ok, false);
    assert.doesNotMatch(problem, /t0ken|^$/);
  }
});

test("a post that fails at each of a host's addresses gives each reason", async (t) => {
  // Node's net.connect() reports that as an AggregateError with no message of its own.
  const reasons = ["connect ECONNREFUSED ::1:8080", "connect ECONNREFUSED 127.0.0.1:8080"];
  const cause = new AggregateError(reasons.map((reason) => new Error(reason)));
  t.mock.method(globalThis, "fetch", () =>
    Promise.reject(new TypeError("fetch failed", { cause })),
  );
  assert.deepEqual(await new Clip("").post("http://localhost:8080"), {
    ok: false,
    problem: "connect ECONNREFUSED ::1:8080; connect ECONNREFUSED 127.0.0.1:8080",
  });
});
