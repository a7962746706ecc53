// A client, for Node and the browser. It steers itself to the nearest coin.

import { Callbacks, Client, Predict } from "@colyseus/sdk";
import { type ClientOptions, type ClientRecording, recordClient } from "syncscope/colyseus/client";

import type { ArenaRoom } from "./room.js";
import type { ArenaState, MoveInput } from "./state.js";
import { type Body, type Move, step, TICK_RATE, TOP_SPEED } from "./step.js";

export interface PlayerOptions {
  url: string;
  name: string;
  /** It plays this many seconds' worth of inputs, however long a busy machine takes over them. */
  seconds: number;
  /** The planted bug: this client's build has another top speed than the server's. */
  hasWrongSpeed: boolean;
  recording?: ClientOptions;
  nextFrame: () => Promise<number>;
  draw?: (players: { x: number; y: number }[], state: ArenaState) => void;
}

function steer(body: Body, { coins }: ArenaState): Move {
  const distance = (coin: { x: number; y: number }): number =>
    Math.hypot(coin.x - body.x, coin.y - body.y);
  const [coin = body] = [...coins].sort((a, b) => distance(a) - distance(b));
  const towards = (offset: number): number => (Math.abs(offset) < 0.4 ? 0 : Math.sign(offset));
  return { moveX: towards(coin.x - body.x), moveY: towards(coin.y - body.y) };
}

export async function play(options: PlayerOptions): Promise<ClientRecording> {
  const room = await new Client(options.url).join<ArenaRoom>("arena", { name: options.name });
  const recording = recordClient(room, options.recording);
  const predict = recording.watch(Predict.get(room, { mode: "lerp", delay: 100 }));
  const input = room.input<MoveInput>();
  let isOver = false;
  room.onLeave(() => (isOver = true));

  const topSpeed = options.hasWrongSpeed ? 1.1 * TOP_SPEED : TOP_SPEED;
  let me: { state: Body } | undefined;
  predict.attachAll("players", { fields: ["x", "y"] });
  Callbacks.get(room).onAdd("players", (player, sessionId) => {
    if (sessionId === room.sessionId) {
      me = predict.reconciler(player, {
        input,
        fields: ["x", "y", "vx", "vy"],
        step: ({ dt }, body, move) => step(body, move, dt, topSpeed),
      });
    }
  });

  for (let sent = 0; sent < options.seconds * TICK_RATE;) {
    const steps = predict.tick(await options.nextFrame());
    if (isOver) {
      throw new Error(`${options.name} lost the connection`);
    }
    for (let count = 0; me && count < steps; ++count, ++sent) {
      Object.assign(input.data, steer(me.state, room.state));
      input.send();
    }
    const shown = [...(room.state.players?.values() ?? [])].map((player) => ({
      x: predict.value(player, "x"),
      y: predict.value(player, "y"),
    }));
    options.draw?.(shown, room.state);
  }
  await room.leave();
  return recording;
}
