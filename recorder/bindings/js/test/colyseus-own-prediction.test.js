// Rooms with plain messages, whose clients predict without Colyseus's help.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { Match, server as host } from "./colyseus-support.js";
import { drive } from "./rooms.js";
import { accusations, ofKind, until } from "./support.js";

const INPUTS = 240;

/** `power` is 1 in a sound build. */
async function play(match, power) {
  const room = await match.join({}, { inputMessages: ["drive"], supplies: ["predicted_state"] });
  const { recording } = room;
  await until(() => room.state.karts?.has(room.sessionId));
  const kart = room.state.karts.get(room.sessionId);
  const me = { x: kart.x, y: kart.y };
  const sent = [];
  const step = ({ throttle, left }) => drive(me, { throttle: power * throttle, left }, 0.025);
  room.onStateChange(() => {
    Object.assign(me, { x: kart.x, y: kart.y });
    for (const { pedals, number } of sent.slice(kart.wheel.turns)) {
      step(pedals);
      recording.replayed(kart, me, number);
    }
  });
  for (let count = 0; count < INPUTS; ++count) {
    if (count % 7 === 0) {
      room.send("chat", "hello");
    }
    const pedals = { throttle: count % 60 < 30 ? 1 : -1, left: count % 44 < 22 };
    room.send("drive", pedals);
    sent.push({ pedals, number: recording.lastInput });
    step(pedals);
    recording.predicted(kart, me);
    await sleep(25);
  }
  await until(() => kart.wheel.turns === INPUTS);
  return { name: room.sessionId, numbers: sent.map(({ number }) => number) };
}

for (const queues of [false, true]) {
  test(`only the wrong build is accused, where inputs run in ${queues ? "a step" : "their handler"}`, async () => {
    host.simulateLatency(80); // So that inputs are pending, and are run again.
    const match = await Match.of("yard", { queues });
    const [sound, faulty] = await Promise.all([play(match, 1), play(match, 1.2)]);
    const { server, clients, analysis } = await match.end();
    assert.ok(ofKind(clients[0], "predicted_state").some(({ replay }) => replay));
    // A chat message comes before every seventh input, and takes a number.
    assert.deepEqual(sound.numbers.slice(0, 9), [2, 3, 4, 5, 6, 7, 8, 10, 11]);
    assert.deepEqual(
      ofKind(server, "intent_applied")
        .filter(({ client }) => client === sound.name)
        .map(({ sequence }) => sequence),
      sound.numbers,
    );
    assert.deepEqual(
      accusations(analysis).map((each) => [each.cause, each.class, each.client_name, each.field]),
      [["rules-diverge", "bug", faulty.name, "x"]],
    );
  });
}
