// Rooms with plain messages and no prediction.

import assert from "node:assert/strict";
import { test } from "node:test";

import { recordClient } from "../src/colyseus/client.js";
import { recordRoom } from "../src/colyseus/server.js";
import { Match, morePatches, server } from "./colyseus-support.js";
import { TavernState } from "./rooms.js";
import { ofKind, until } from "./support.js";

async function walk(client, steps) {
  const x = () => client.state.guests?.get(client.sessionId)?.position.x;
  await until(() => x() !== undefined);
  for (let step = 0; step < steps; ++step) {
    const before = x();
    client.send("move", { by: { x: 0.25, z: -0.5 } });
    await until(() => x() > before);
  }
}

function rowsOf(records, kind) {
  const { rows } = ofKind(records, kind).findLast((each) =>
    each.rows.some(({ id }) => id.includes("bag")),
  );
  return Object.fromEntries(rows.map(({ id, values }) => [id, values]));
}

function messagesOf(records, client) {
  return ofKind(records, "packet")
    .filter((each) => each.sequence && (each.client ?? client) === client)
    .map(
      ({ epoch = 0, direction, sequence, bytes }) => `${epoch} ${direction} ${sequence} ${bytes}`,
    );
}

test("a schema of every shape is read alike on both sides, with its views", async () => {
  const match = await Match.of("tavern");
  const seer = await match.join({ name: "seer" });
  const bard = await match.join({ name: "bård 🎻" }, {}, TavernState);
  await walk(seer, 4);
  seer.send("buy", "ale");
  await until(() => seer.state.tabs.size === 1 && bard.state.tabs.size === 1);
  await Promise.all([morePatches(seer, 40), walk(bard, 40)]);
  const { server, clients, assertSound } = await match.end();
  assertSound();

  const fieldsOf = ([{ description }]) =>
    Object.fromEntries(
      description.kinds.map(({ name, fields }) => [
        name,
        fields.map((each) => `${each.name}:${each.role ?? each.type}`).join(" "),
      ]),
    );
  const place = "x:position_x y:position_y";
  assert.deepEqual(fieldsOf(server), {
    state: "phase:text songs_length:integer",
    guests:
      "name:label position_x:position_x position_y:position_y position_z:position_z hp:health " +
      "seated:bool gold:integer dice:integer dice_length:integer",
    "guests.bag": "label:label doses:integer",
    ghosts: place,
    darts: place,
    cat: place,
    tabs: "value:real",
  });
  assert.deepEqual(fieldsOf(clients[0]), fieldsOf(server));
  assert.deepEqual(fieldsOf(clients[1]), fieldsOf(server));

  const truth = rowsOf(server, "server_state");
  const [seen, heard] = clients.map((each) => rowsOf(each, "received_state"));
  const own = `guests/${seer.sessionId}`;
  const position = { position_x: 1, position_y: 0, position_z: -2 };
  const guest = {
    name: "seer",
    ...position,
    hp: 97,
    seated: false,
    gold: 8,
    dice: [1],
    dice_length: 1,
  };
  assert.deepEqual(seen[own], guest);
  assert.equal(seen[`guests/${bard.sessionId}`].name, "bård 🎻");
  assert.equal(seen[`guests/${bard.sessionId}`].gold, undefined);
  const potion = Object.keys(truth).find((id) => id.startsWith(`${own}/bag/`));
  for (const rows of [truth, seen, heard]) {
    assert.deepEqual(rows[potion], { label: "ale", doses: 3 });
    assert.deepEqual(rows[`tabs/${seer.sessionId}`], { value: 1 });
  }
  const ghostsIn = (rows) => Object.keys(rows).filter((id) => id.startsWith("ghosts"));
  const hiddenFrom = ({ sessionId }) =>
    ofKind(server, "snapshot")
      .findLast(({ client }) => client === sessionId)
      .entities.map(({ entity }) => entity);
  assert.deepEqual([ghostsIn(seen), hiddenFrom(seer)], [["ghosts/pale"], ["ghosts/grey"]]);
  assert.deepEqual([ghostsIn(heard), hiddenFrom(bard)], [[], ["ghosts/pale", "ghosts/grey"]]);
});

test("clients that drop, reconnect, reload and leave keep their messages' numbers", async () => {
  const match = await Match.of("tavern");
  const [first, second] = [
    await match.join({ name: "first" }),
    await match.join({ name: "second" }),
  ];
  await Promise.all([walk(first, 20), walk(second, 20)]);
  first.onDrop(() => first.send("move", { by: { x: 1, z: 1 } }));
  await match.interrupt(first);
  await until(() => first.state.guests.get(first.sessionId).position.x === 6);
  await walk(first, 20);

  second.reconnection.enabled = false;
  const left = new Promise((resolve) => second.onLeave(resolve));
  match.room.clients.get(second.sessionId).ref.terminate();
  await left;
  await until(() => match.room.clients.length === 1);
  const reloaded = match.record(await match.sdk.reconnect(second.reconnectionToken));
  await first.leave();
  await walk(reloaded, 30);
  await reloaded.leave();
  const { server, clients, assertSound } = await match.end();
  assertSound();

  const story = (records) =>
    ofKind(records, "connection").map(({ change, epoch = 0 }) => `${change} ${epoch}`);
  const twice = ["connected 0", "disconnected 0", "connected 1", "disconnected 1"];
  for (const [{ sessionId }, own] of [
    [first, clients[0]],
    [second, [...clients[1], ...clients[2]]],
  ]) {
    assert.deepEqual(story(server.filter(({ client }) => client === sessionId)), twice);
    assert.deepEqual(story(own), twice);
    const atServer = new Set(messagesOf(server, sessionId));
    assert.ok(messagesOf(own, sessionId).length > 80);
    assert.deepEqual(
      messagesOf(own, sessionId).filter((each) => !atServer.has(each)),
      [],
    );
  }
});

test("whatever a client sends, the server's log can be imported", async () => {
  const match = await Match.of("tavern");
  const client = await match.join({ name: "odd" });
  const wide = Object.fromEntries(Array.from({ length: 300 }, (_each, at) => [at, 1]));
  const payloads = [
    { pos: { x: 1 }, x: "west" },
    { x: 1e20 },
    { x: NaN },
    "\ud83c",
    [[[[[1]]]]],
    wide,
    null,
  ];
  for (const payload of payloads) {
    client.send("odd", payload);
  }
  client.sendBytes("voice", Uint8Array.of(1, 2, 3));
  await walk(client, 1);
  const problem = "left out values of odd that are too many, too deep or no data";
  const { server } = await match.end([problem, problem]);
  const intents = ofKind(server, "intent");
  assert.deepEqual(
    intents.map(({ type }) => type),
    [...payloads.map(() => "odd"), "voice", "move"],
  );
  assert.deepEqual(intents.at(-1).values, { by_x: 0.25, by_z: -0.5 });
});

test("a room without a loop has a tick for each patch, also with simulateLatency", async (t) => {
  server.simulateLatency(60);
  t.after(() => server.simulateLatency(0));
  const match = await Match.of("board");
  const client = await match.join();
  for (let turn = 1; turn <= 12; ++turn) {
    client.send(7, `a${turn}`);
    await until(() => client.state.turn === turn);
  }
  const { server: log, clients, assertSound } = await match.end();
  assertSound();
  const inputsOf = (records) =>
    ofKind(records, "intent").map(({ sequence, type, values }) => [sequence, type, values.value]);
  assert.deepEqual(
    inputsOf(log),
    Array.from({ length: 12 }, (_each, at) => [at + 1, "7", `a${at + 1}`]),
  );
  assert.deepEqual(inputsOf(clients[0]), inputsOf(log));
  assert.equal(ofKind(log, "server_state").at(-1).rows[0].values.cells[11], "a12");
});

test("a room without a state has its messages recorded", async () => {
  const match = await Match.of("relay");
  const client = await match.join();
  const said = new Promise((resolve) => client.onMessage("said", resolve));
  client.send("say", "hello");
  await said;
  // It has no ticks, so an applied input would wait for one as long as the room lives.
  const connection = match.room.recording.side.connectionOf(match.room.clients[0]);
  assert.equal(connection.hasUnrecordedRuns(), false);
  const { server, assertSound } = await match.end();
  assertSound();
  // A code, and then the type and the text, each after one byte for its length.
  assert.deepEqual(messagesOf(server, client.sessionId), ["0 up 1 11", "0 down 1 12"]);
});

test("only the chosen messages are inputs, and a late start is said and survived", async () => {
  const match = await Match.of("tavern", { inputMessages: ["move"] });
  const client = await match.sdk.joinById(match.room.roomId, { name: "late" });
  await until(() => client.state.cat?.x > 1);
  match.record(client).send("chat", "a secret");
  await walk(client, 40);
  const late =
    "recordClient() came after the room's first state; call it as soon as you have joined";
  const { server, clients, assertSound } = await match.end([late]);
  // Counting from 1 would join its messages to earlier ones of the server's.
  assert.deepEqual(messagesOf(clients[0], client.sessionId), []);
  assertSound();
  assert.deepEqual(new Set(ofKind(server, "intent").map(({ type }) => type)), new Set(["move"]));
});

test("something that is no room is named, and nothing is thrown", async () => {
  const problems = [];
  const options = { onProblem: (problem) => problems.push(problem) };
  assert.equal(
    recordRoom({}, options).effect({}, "gust", () => 5),
    5,
  );
  const recording = recordClient({}, options);
  const predict = {};
  assert.equal(recording.watch(predict), predict);
  assert.equal((await recording.mark()).text, "");
  assert.equal(problems.length, 2);
  problems.forEach((problem) => assert.match(problem, /^not recording: .*Colyseus/));
});
