// npm run bench: the CPU time of recording one tick, with the writing and the garbage that follow.

import { mkdtemp, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { schema, t } from "@colyseus/schema";

import { Hooks } from "../src/colyseus/hooks.js";
import type { ServerRoom } from "../src/colyseus/server-internals.js";
import { ServerSide } from "../src/colyseus/server-side.js";
import { StateReader } from "../src/colyseus/state-reader.js";
import { FlightRecorder, type Recorder, type SideInfo, StreamRecorder } from "../src/index.js";
import { recordToFile } from "../src/node.js";

const ROUNDS = 7;
const ROWS_IN_A_ROUND = 100_000;

const real = () => t.number().default(0);
const Unit = schema({
  name: t.string(),
  x: real(),
  y: real(),
  vx: real(),
  vy: real(),
  angle: real(),
  hp: t.uint8(),
  alive: t.boolean(),
});
const World = schema({ units: t.map(Unit) });

function cpuMicros(): number {
  const { user, system } = process.cpuUsage();
  return user + system;
}

/** Every real changes in every tick, and needs all its digits. */
function move(units: Iterable<Record<"x" | "y" | "vx" | "vy" | "angle", number>>): void {
  for (const unit of units) {
    unit.angle = Math.random() * 6;
    unit.x += unit.vx = Math.random() - 0.5;
    unit.y += unit.vy = Math.random() - 0.5;
  }
}

/** The median round's time for a tick, with the game's own moves included. */
async function timeOfTick(entities: number, tick: () => void, recorder: Recorder): Promise<number> {
  const ticks = ROWS_IN_A_ROUND / entities;
  const times = [];
  for (let round = 0; round < ROUNDS; ++round) {
    const start = cpuMicros();
    for (let count = 1; count <= ticks; ++count) {
      tick();
      // As often as a game's ticks would fill the time that the recorder lets pass.
      if (count % 15 === 0 && recorder instanceof StreamRecorder) {
        await recorder.flush();
      }
    }
    times.push((cpuMicros() - start) / ticks);
  }
  if (recorder.status().problem !== undefined) {
    throw new Error(recorder.status().problem);
  }
  return times.sort((a, b) => a - b)[ROUNDS >> 1]!;
}

async function measure(entities: number, folder: string): Promise<void> {
  const rows = Array.from({ length: entities }, (_each, index) => ({
    id: `unit-${index}`,
    values: {
      name: `Unit ${index}`,
      x: 0.5,
      y: 0.5,
      vx: 0.5,
      vy: 0.5,
      angle: 0.5,
      hp: 100,
      alive: true,
    },
  }));
  const objects = rows.map(({ values }) => values);
  const state = new World();
  rows.forEach(({ id, values }) => state.units.set(id, new Unit(values)));
  const reader = new StateReader(state, []);
  const info: SideInfo = {
    match_id: "bench",
    role: "server",
    supplies: ["server_state"],
    description: { kinds: reader.layouts() },
  };
  const show = (what: string, micros: number): void =>
    console.log(`${entities} entities, ${what}: ${micros.toFixed(0)} µs`);

  const path = join(folder, `${entities}.jsonl`);
  const file = recordToFile(path, info);
  const flight = new FlightRecorder(info);
  for (const [what, recorder] of [
    ["to a file", file],
    ["to a flight recorder", flight],
  ] as const) {
    let tick = 0;
    const play = (): void => {
      move(objects);
      recorder.record("server_state", { tick: ++tick, rows });
    };
    show(what, await timeOfTick(entities, play, recorder));
  }
  await file.close();

  const log = recordToFile(join(folder, `${entities}-room.jsonl`), info);
  const side = new ServerSide(
    { state } as unknown as ServerRoom,
    log,
    reader,
    undefined,
    {},
    new Hooks(console.error),
  );
  const step = (): void => {
    side.beginStep();
    move(state.units.values());
    side.endStep();
  };
  // A schema tracks its changes, so here the moves themselves are worth taking out.
  const moves = await timeOfTick(entities, () => move(state.units.values()), flight);
  show("from a Colyseus schema to a file", (await timeOfTick(entities, step, log)) - moves);
  await log.close();
  console.log(`A row takes ${((await stat(path)).size / ROUNDS / ROWS_IN_A_ROUND).toFixed(0)} B.`);
}

const folder = await mkdtemp(join(tmpdir(), "syncscope-bench-"));
try {
  await measure(100, folder);
  await measure(1000, folder);
} finally {
  await rm(folder, { recursive: true });
}
