// The step function for `syncscope replay`. Its argument, if any, is another top speed.

import { createInterface } from "node:readline";

import { type Body, type Move, step, TICK_RATE, TOP_SPEED } from "./step.js";

interface Step {
  id: number;
  state: Body;
  inputs: { values: Move }[];
}

const topSpeed = Number(process.argv[2] ?? TOP_SPEED);

for await (const line of createInterface({ input: process.stdin })) {
  const { id, state, inputs } = JSON.parse(line) as Step;
  const body = { x: state.x, y: state.y, vx: state.vx, vy: state.vy };
  for (const { values } of inputs) {
    step(body, values, 1 / TICK_RATE, topSpeed);
  }
  console.log(JSON.stringify({ id, state: body }));
}
