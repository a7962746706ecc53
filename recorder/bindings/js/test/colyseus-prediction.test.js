// Rooms with defineInput, and clients that use Colyseus's prediction.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { Predict } from "@colyseus/sdk";

import { Match, morePatches, server } from "./colyseus-support.js";
import { drive } from "./rooms.js";
import { accusations, ofKind, until } from "./support.js";

/** Joins, and gives the client a `drive(inputs)`. */
async function driver(match, { predicts = "reconciler", mode, pace = 1, gas = 1, recording } = {}) {
  const client = await match.join({}, recording);
  const predict = client.recording.watch(Predict.get(client));
  const input = client.input({ mode });
  await until(() => client.state.karts?.has(client.sessionId));
  const kart = client.state.karts.get(client.sessionId);
  if (predicts === "reconciler") {
    client.reconciler = predict.reconciler(kart, {
      input,
      step: ({ dt }, body, pedals) => drive(body, pedals, pace * dt),
    });
  } else if (predicts === "sim") {
    predict.sim({
      input,
      world: { kart, wheel: kart.wheel },
      step({ dt }, world, pedals) {
        drive(world.kart, pedals, pace * dt);
        world.wheel.turns += dt;
      },
    });
  }
  let sent = 0;
  client.drive = async (inputs) => {
    for (const last = sent + inputs; sent < last; await sleep(predicts ? 12 : 25)) {
      const due = predict.tick(performance.now());
      for (let step = 0; step < (predicts ? due : 1); ++step, ++sent) {
        Object.assign(input.data, {
          throttle: gas * [1, 0.5, -1][(sent >> 4) % 3],
          left: sent % 40 < 15,
        });
        input.send();
      }
      predict.value(kart, "x");
      predict.value(kart, "y");
    }
  };
  return client;
}

const causesOf = ({ findings }) => new Set(findings.map(({ cause }) => cause));

test("predictions that are right are matched, across a reconnection and in either mode", async () => {
  const match = await Match.of("karts", { takes: "all", reportsEffects: true });
  const drivers = [
    await driver(match),
    await driver(match, { predicts: "sim", mode: "unreliable" }),
  ];
  await Promise.all(
    drivers.map(async (each) => {
      await each.drive(60);
      await match.interrupt(each);
      await each.drive(60);
    }),
  );
  const { clients, analysis, assertSound } = await match.end();
  assertSound();
  assert.equal(analysis.netcode.prediction, "own");
  const [{ values }] = ofKind(clients[1], "predicted_state")[0].rows;
  assert.deepEqual(values, {
    wheel_turns: 1 / 40,
    x: 5 / 40,
    y: 200 + 2 / 40,
    driver: drivers[1].sessionId,
  });
  for (const records of clients) {
    assert.ok(ofKind(records, "predicted_state").filter(({ replay }) => !replay).length >= 120);
    assert.ok(
      ofKind(records, "reconcile").some(
        ({ decision, epoch }) => decision === "matched" && epoch === 1,
      ),
    );
    assert.equal(ofKind(records, "frame").at(-1).rows[0].mode, "predicted");
  }
});

for (const [reportsEffects, verdict] of [
  [true, "bug"],
  [false, "suspect"],
]) {
  test(`a wrong step is a ${verdict} if reportsEffects is ${reportsEffects}`, async () => {
    const match = await Match.of("karts", { takes: "all", reportsEffects });
    const drivers = [
      await driver(match),
      await driver(match, { predicts: "sim", pace: 1.2, gas: 0.7 }),
    ];
    await Promise.all(drivers.map((each) => each.drive(160)));
    const { analysis } = await match.end();
    assert.deepEqual(
      accusations(analysis).map((finding) => [finding.cause, finding.class, finding.client_name]),
      [["rules-diverge", verdict, drivers[1].sessionId]],
    );
    // The wire rounds 0.7 to a 32-bit float, which is not why the steps differ.
    assert.match(accusations(analysis)[0].summary, /on the client but/);
    assert.doesNotMatch(accusations(analysis)[0].summary, /other values/);
  });
}

test("inputs that overflow Colyseus's buffer are refused, and that is no bug", async () => {
  const match = await Match.of("karts", { takes: "all", reportsEffects: true });
  const client = await driver(match);
  await client.drive(40);
  await until(() => client.input().pendingCount === 0);
  match.room.isPaused = true;
  const before = client.input().sentCount;
  await client.drive(45);
  const sent = client.input().sentCount - before;
  await until(() => client.input().pendingCount === 32);
  match.room.isPaused = false;
  await client.drive(60);
  const { server, assertSound } = await match.end();
  assertSound();
  const refused = ofKind(server, "intent_applied").filter(
    ({ verdict, sequence }) => verdict === "refused" && sequence > before,
  );
  assert.deepEqual(
    refused.slice(0, sent - 32).map(({ sequence }) => sequence),
    Array.from({ length: sent - 32 }, (_each, at) => before + 1 + at),
  );
});

test("a room that takes one input a tick has stand-ins for the missing ones", async () => {
  const match = await Match.of("karts", { takes: "next", reportsEffects: true });
  const client = await driver(match);
  await client.drive(60);
  await until(() => client.input().pendingCount === 0);
  await morePatches(client, 4);
  await client.drive(60);
  const { server, assertSound } = await match.end();
  assertSound();
  assert.ok(ofKind(server, "intent_applied").some(({ source }) => source === "repeated"));
});

test("a room that reads only the latest input is not said to lose the others", async () => {
  const match = await Match.of("karts", { takes: "latest", bufferMaxSize: 0 });
  const client = await driver(match, { predicts: false });
  await client.drive(120);
  const { server, analysis, assertSound } = await match.end();
  assertSound();
  assert.ok(ofKind(server, "intent").length > 32);
  assert.ok(!causesOf(analysis).has("intent-lost"));
});

for (const reportsEffects of [true, false]) {
  test(`pushes are no bug in a hidden tab or with a reset, if reportsEffects is ${reportsEffects}`, async () => {
    const match = await Match.of("karts", { takes: "all", reportsEffects });
    const client = await driver(match);
    const kart = match.room.state.karts.get(client.sessionId);
    const push = () => (kart.x += 3);
    const report = reportsEffects ? () => match.room.recording.effect(kart, "push", push) : push;
    for (let round = 0; round < 3; ++round) {
      await client.drive(20);
      report();
      await morePatches(client, round === 0 ? 45 : 8); // Patches come, and no frame reconciles them.
      await client.drive(20);
      report();
      await client.drive(4);
      client.reconciler.reset();
    }
    await client.drive(20);
    const { server, analysis, assertSound } = await match.end();
    assertSound();
    assert.ok(causesOf(analysis).has("server-effect"));
    assert.deepEqual(
      ofKind(server, "influence").map(({ fields, distance }) => [fields, Math.round(distance)]),
      Array(reportsEffects ? 6 : 0).fill([[1], 3]),
    );
  });
}

test("a reset with inputs in flight, as at each respawn, is no short replay", async (t) => {
  server.simulateLatency(120);
  t.after(() => server.simulateLatency(0));
  const match = await Match.of("karts", { takes: "all", reportsEffects: true });
  const client = await driver(match);
  for (let life = 0; life < 10; ++life) {
    await client.drive(20);
    client.reconciler.reset();
  }
  (await match.end()).assertSound();
});

test("a short clip is judged beside the server's whole log", async () => {
  const match = await Match.of("karts", { takes: "all", reportsEffects: true });
  const client = await driver(match, { pace: 1.2, recording: { maxBytes: 100_000 } });
  await client.drive(200);
  const { clients, analysis } = await match.end();
  assert.ok(clients[0][0].whole_from_us > 0);
  assert.deepEqual(
    accusations(analysis).map((finding) => [finding.cause, finding.class]),
    [["rules-diverge", "bug"]],
  );
});
