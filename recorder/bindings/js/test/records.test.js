import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { FlightRecorder } from "../src/index.js";
import { RECORD_KINDS } from "../src/records.js";
import { CLIENT_KINDS, client, everyRecord, server } from "./game.js";
import { exported, imported, ofKind, parseLines, run, saved } from "./support.js";

const quiet = { clock: () => 1, onProblem: () => undefined, maxBytes: 1e8 };

function throughSyncscope(...recorders) {
  const recording = imported(...recorders.map((each) => saved(each.clip().text)));
  return parseLines(readFileSync(exported(recording), "utf8"));
}

test("it has the kinds of record that syncscope has", () => {
  const { stderr } = run("info", saved('{"record":"match","role":"server","supplies":["?"]}\n'));
  assert.deepEqual(RECORD_KINDS.toSorted(), /one of (.*), not/.exec(stderr)[1].split(", ").sort());
});

test("every member of every record reaches a recording", () => {
  const [atServer, atClient] = [server, client].map((side) => new FlightRecorder(side, quiet));
  for (const kind of RECORD_KINDS) {
    (CLIENT_KINDS.includes(kind) ? atClient : atServer).record(kind, everyRecord[kind]);
  }
  const records = throughSyncscope(atServer, atClient);
  for (const [kind, given] of Object.entries(everyRecord)) {
    const stored = ofKind(records, kind).find(({ key }) => kind !== "name" || key == 17);
    for (const [member, value] of Object.entries({ ...given, time_us: 1000 })) {
      assert.deepEqual(stored[member], value, `${kind}.${member}`);
    }
  }
});

test("odd numbers are kept, and what is no value is left out and named", () => {
  const problems = [];
  const recorder = new FlightRecorder(server, { onProblem: (problem) => problems.push(problem) });
  const cyclic = {};
  cyclic.self = cyclic;
  const rotation = { x: 0, y: 1, z: 0, w: 0 };
  const rows = [
    {
      id: 2n ** 40n,
      kind: "ship",
      values: { x: NaN, y: -Infinity, hp: 5n, flag: "a\ud800", rotation, cyclic },
    },
    { id: -3, kind: "ship", values: { x: 1e20, y: cyclic, hp: 0.5, cargo: [1, 2, 3, 4] } },
  ];
  recorder.record("server_state", { tick: 1, rows });
  recorder.record("server_state", { tick: 2, rows });
  const records = throughSyncscope(recorder);
  assert.deepEqual(
    ofKind(records, "server_state")[1].rows.map(({ id, values }) => [String(id), values]),
    [
      ["1099511627776", { x: "nan", y: "-inf", hp: 5, flag: "a\ufffd", rotation: [0, 1, 0, 0] }],
      ["-3", { x: 1e20 }],
    ],
  );
  const expected = ["y", "hp", "cargo"].map(
    (name) => `left out values of ship.${name} that do not fit it`,
  );
  assert.deepEqual(problems, expected);
  assert.deepEqual(
    ofKind(records, "notice").map(({ text }) => text),
    expected,
  );
});

/** A server that gives the same values of one boat in 30 ticks. */
function boatServer(fields, values) {
  const description = { tick_rate: 20, kinds: [{ name: "boat", fields }] };
  let tick = 0;
  const recorder = new FlightRecorder(
    { match_id: "boats", role: "server", supplies: ["server_state"], description },
    { clock: () => 50 * tick },
  );
  while (++tick <= 30) {
    recorder.record("server_state", { tick, rows: [{ id: 1, values }] });
  }
  return recorder;
}

const PLACE = [
  { name: "x", role: "position_x" },
  { name: "z", role: "position_y" },
];

test("described fields are found in nested objects and arrays", () => {
  const others = ["vel_x", "vel_y", "gun_aim_x", "last_hit_y", "nick_length"];
  const recorder = boatServer([...PLACE, ...others.map((name) => ({ name }))], {
    position: { x: 1, y: 2, z: 3 },
    vel: Float32Array.of(0, 5),
    gun: { aim: { x: 6 } },
    last_hit: [7, 8],
    nick: "ida",
  });
  const [{ values }] = ofKind(throughSyncscope(recorder), "server_state")[0].rows;
  assert.deepEqual(values, { x: 1, z: 3, vel_x: 0, vel_y: 5, gun_aim_x: 6, last_hit_y: 8 });
});

test("verify names a position that never has a value", () => {
  const verified = (values) => run("verify", saved(boatServer(PLACE, values).clip().text)).stdout;
  assert.match(verified({ x: 1, depth: 2 }), /missing-position.*boat\.z/);
  assert.doesNotMatch(verified({ x: 1, z: 2 }), /missing-position/);
});

test("a log with a misspelt type has all its values once its first line is mended", () => {
  const fields = [
    { name: "depth", type: "float" },
    { name: "crew", type: "int", count: 2 },
    { name: "moored", type: "boolean" },
    { name: "flag", type: "string" },
  ];
  const values = { depth: 1.5, crew: [3, 4], moored: true, flag: "red" };
  const { text } = boatServer(fields, values).clip();
  assert.match(run("info", saved(text)).stderr, /'type'.*not "float"/);

  const mended = text
    .replace('"float"', '"real"')
    .replace('"int"', '"integer"')
    .replace('"boolean"', '"bool"')
    .replace('"string"', '"text"');
  const records = parseLines(readFileSync(exported(imported(saved(mended))), "utf8"));
  assert.deepEqual(
    ofKind(records, "server_state").map(({ rows }) => rows[0].values),
    Array(30).fill(values),
  );
});

test("a record that is not valid leaves a gap of its kind", () => {
  const recorder = new FlightRecorder(server, quiet);
  recorder.record("packet", { client: "anna", direction: "down", bytes: -1, time_us: 10 });
  recorder.record("server_state", {
    tick: 1,
    rows: [{ id: 1, kind: "whale", values: {} }],
    time_us: 20,
  });
  assert.deepEqual(recorder.status(), {
    failing: true,
    droppedRecords: 2,
    problem: "dropped a server_state record, as its 'kind' is not valid",
  });
  recorder.record("round", {});
  assert.equal(recorder.status().failing, false);
  const [{ time_us, until_us, kinds, dropped }] = ofKind(throughSyncscope(recorder), "gap");
  assert.deepEqual(
    [time_us, until_us, kinds.sort(), dropped],
    [10, 20, ["packet", "server_state"], 2],
  );
});

/** Each copy of a value in which one part, however deep, is replaced. */
function* spoilt(value, replacement) {
  yield replacement;
  for (const key of typeof value === "object" ? Object.keys(value) : []) {
    for (const part of spoilt(value[key], replacement)) {
      yield Object.assign(Array.isArray(value) ? [...value] : { ...value }, { [key]: part });
    }
  }
}

test("no value in any place of any record throws, or spoils the log", () => {
  const cyclic = [];
  cyclic.push(cyclic);
  const hostile = new Proxy(
    {},
    { get: () => assert.fail("read"), ownKeys: () => assert.fail("listed") },
  );
  const odd = [
    undefined,
    null,
    NaN,
    Infinity,
    -1,
    0,
    0.5,
    70_000,
    2 ** 40,
    1e300,
    2n ** 62n,
    2n ** 70n,
    "",
    "\udc00",
    "7",
    true,
    {},
    [],
    cyclic,
    hostile,
    Symbol(),
    () => 1,
  ];
  const undescribed = { ...server.description, intents: undefined, events: undefined };
  for (const description of [server.description, undescribed]) {
    const [atServer, atClient] = [server, client].map(
      (side) => new FlightRecorder({ ...side, description }, quiet),
    );
    for (const replacement of odd) {
      atServer.record(replacement, {});
      atServer.record("round", {
        time_us: typeof replacement === "number" && replacement > 0 ? NaN : replacement,
      });
      for (const kind of RECORD_KINDS) {
        for (const record of spoilt(everyRecord[kind], replacement)) {
          (CLIENT_KINDS.includes(kind) ? atClient : atServer).record(kind, record);
        }
      }
    }
    imported(saved(atServer.clip().text), saved(atClient.clip().text));
  }
});

test("a side that cannot be described records nothing, and says so", () => {
  const settings = {};
  settings.self = settings;
  for (const side of [
    undefined,
    { ...server, settings },
    { ...server, description: { kinds: [{}] } },
  ]) {
    const recorder = new FlightRecorder(side, { onProblem: () => assert.fail("its own failure") });
    recorder.record("round", {});
    assert.match(recorder.status().problem, /^not recording/);
    assert.deepEqual([recorder.status().failing, recorder.clip().text], [true, ""]);
  }
});
