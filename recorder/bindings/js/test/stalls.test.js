// A JavaScript game stands still in ways of its own, and none of them is a bug in its netcode.

import assert from "node:assert/strict";
import { test } from "node:test";

import { FlightRecorder } from "../src/index.js";
import { client, server } from "./game.js";
import { accusations, run, saved, syncscope } from "./support.js";

function causesIn(...recorders) {
  const logs = recorders.map((recorder) => saved(recorder.clip().text));
  return accusations(JSON.parse(syncscope("analyze", ...logs, "--format", "json"))).map(
    ({ cause }) => cause,
  );
}

const rows = (x) => [{ id: "anna", kind: "ship", values: { x, y: 0 } }];

/** From tick 60 on, ticks come every 300 ms, and each input then waits for `skipped` + 1 of them. */
function starvedServer(skipped) {
  let ms = 0;
  const flight = new FlightRecorder(
    { ...server, supplies: ["server_state", "intent", "intent_applied"] },
    { clock: () => ms },
  );
  let ran = 0;
  for (let tick = 1; tick <= 100; ++tick) {
    ms += 10;
    flight.record("intent", { client: "anna", sequence: tick });
    ms += tick < 60 ? 40 : 290;
    if (ran < tick - (tick < 60 ? 0 : skipped)) {
      flight.record("intent_applied", { client: "anna", tick, sequence: ++ran });
    }
    flight.record("server_state", { tick, rows: rows(ran) });
  }
  return flight;
}

test("inputs that wait for a slow server's next tick are no backlog", () => {
  assert.deepEqual(causesIn(starvedServer(0)), []);
  assert.deepEqual(causesIn(starvedServer(2)), ["intent-backlog"]);
});

/** The log of a server that declares 20 Hz. */
function pacedServer(stepMs, workMs) {
  let ms = 0;
  const flight = new FlightRecorder(
    { ...server, supplies: ["server_state", "tick_timing"] },
    { clock: () => ms, seconds: 60 },
  );
  for (let tick = 1; tick <= 200; ms += stepMs(tick++)) {
    flight.record("tick_timing", { tick, duration_us: 1000 * workMs });
    flight.record("server_state", { tick, rows: rows(tick) });
  }
  return saved(flight.clip().text);
}

test("a slow server's tick rate is no mistake, and a wrongly declared one is", () => {
  const overworked = pacedServer(() => 80, 79);
  assert.match(run("verify", overworked).stdout, /warning \(tick-rate\).*12.5 Hz.*works for 79 ms/);
  assert.match(syncscope("analyze", overworked), /cannot keep up/);
  const starved = pacedServer((tick) => (tick < 130 ? 80 : 110), 1);
  assert.match(run("verify", starved).stdout, /warning \(tick-rate\).*uneven/);
  const misdeclared = pacedServer(() => 80, 1);
  assert.match(run("verify", misdeclared).stdout, /mistake \(tick-rate\)/);
});

/**
 * Input n runs in tick n, and is made 8 ticks before its snapshot arrives. The server pushes the ship
 * in tick 53. The client reconciles nothing from tick 52 to 70; a hidden one makes no input either.
 */
function pushedClient(isHidden) {
  let tick = 0;
  const options = { clock: () => 50 * tick };
  const atServer = new FlightRecorder(
    { ...server, supplies: ["server_state", "intent_applied", "influence"] },
    options,
  );
  const supplies = ["control", "snapshot", "received_state", "predicted_state", "reconcile"];
  const atClient = new FlightRecorder({ ...client, supplies }, options);
  atClient.record("control", { from_tick: 0, entities: ["anna"] });
  let [made, ran, known] = [0, 0, 0];
  const predict = (intent, replay) =>
    atClient.record("predicted_state", {
      tick: tick + intent - ran,
      intent,
      replay,
      rows: rows(intent + known),
    });
  while (++tick <= 100) {
    const push = tick >= 53 ? 20 : 0;
    if (ran < made) {
      atServer.record("intent_applied", { client: "anna", tick, sequence: ++ran });
    }
    if (tick === 53) {
      atServer.record("influence", { tick, entity: "anna", fields: ["x"], distance: push });
    }
    atServer.record("server_state", { tick, rows: rows(ran + push) });
    atClient.record("snapshot", { tick, last_intent: ran || null });
    atClient.record("received_state", { tick, rows: rows(ran + push) });
    const isAway = tick >= 52 && tick <= 70;
    if (!isAway) {
      const magnitude = push - known;
      const decision = magnitude ? "corrected" : "matched";
      atClient.record("reconcile", {
        tick,
        entity: "anna",
        kind: "ship",
        decision,
        magnitude,
        acked_intent: ran,
      });
      known = push;
      for (let intent = ran + 1; magnitude && intent <= made; ++intent) {
        predict(intent, true);
      }
    }
    while (made < ran + 8 && !(isAway && isHidden)) {
      predict(++made, false);
    }
  }
  return [atServer, atClient];
}

test("a hidden tab, which gets snapshots and no frames, skips no correction", () => {
  assert.deepEqual(causesIn(...pushedClient(true)), []);
  assert.deepEqual(causesIn(...pushedClient(false)), ["correction-skipped"]);
});

function clockStepsAfterFreeze(options) {
  const supplies = ["connection", "packet", "server_state"];
  const flight = new FlightRecorder({ ...server, supplies, transport: "websocket" }, options);
  flight.record("connection", { client: "anna", change: "connected" });
  const start = flight.now();
  for (let tick = 1; tick <= 200; ++tick) {
    const time_us = start + 50_000 * tick + (tick > 100 ? 3e6 : 0);
    flight.record("server_state", { tick, time_us, rows: rows(tick) });
    for (const direction of ["up", "down"]) {
      flight.record("packet", { client: "anna", direction, bytes: 20, time_us });
    }
  }
  return JSON.parse(syncscope("info", saved(flight.clip().text), "--format", "json")).sides[0]
    .clock_steps.length;
}

test("a frozen process is no clock step, unless the clock is the game's own", () => {
  assert.equal(clockStepsAfterFreeze({}), 0);
  assert.equal(clockStepsAfterFreeze({ clock: () => 0 }), 1);
});
