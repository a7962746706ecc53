// Rooms that are unlike the sample's, and unlike each other.

import { type Client, Room } from "@colyseus/core";
import {
  ArraySchema,
  MapSchema,
  Schema,
  schema,
  SetSchema,
  StateView,
  t,
  type,
  view,
} from "@colyseus/schema";

import { recordRoom, type RoomOptions, type RoomRecording } from "../src/colyseus/server.js";

class Vector extends Schema {
  @type("float32") x = 0;
  @type("float32") y = 0;
  @type("float32") z = 0;
}

class Item extends Schema {
  @type("string") label = "";
}

class Potion extends Item {
  @type("uint8") doses = 3;
}

class Guest extends Schema {
  @type("string") name = "";
  @type(Vector) position = new Vector();
  @type("int16") hp = 100;
  @type("boolean") seated = false;
  @view() @type("uint32") gold = 7;
  @type([Item]) bag = new ArraySchema<Item>();
  @type(["uint8"]) dice = new ArraySchema<number>();
  unsynced = "only on the server";
}

class Ghost extends Schema {
  @type("number") x = 0;
  @type("number") y = 0;
}

export class TavernState extends Schema {
  @type("string") phase = "open";
  @type({ map: Guest }) guests = new MapSchema<Guest>();
  @view() @type({ map: Ghost }) ghosts = new MapSchema<Ghost>();
  @type([Ghost]) darts = new ArraySchema<Ghost>();
  @type(Ghost) cat = new Ghost();
  @type({ map: "number" }) tabs = new MapSchema<number>();
  @type({ set: "string" }) songs = new SetSchema<string>();
}

/** Decorators, views, plain messages that act at once, and a loop of uneven steps. */
export class TavernRoom extends Room {
  override state = new TavernState();
  recording!: RoomRecording;
  steps = 0;

  override onCreate(options: RoomOptions): void {
    this.recording = recordRoom(this, options);
    this.state.ghosts.set("pale", new Ghost()).set("grey", new Ghost());
    const guestOf = (client: Client): Guest => this.state.guests.get(client.sessionId)!;
    this.onMessage("move", (client, { by }: { by: { x: number; z: number } }) => {
      guestOf(client).position.x += by.x;
      guestOf(client).position.z += by.z;
    });
    this.onMessage("buy", (client, label: string) => {
      const guest = guestOf(client);
      guest.bag.push(new Potion().assign({ label }));
      guest.gold += 1;
      guest.hp -= 2.5;
      guest.dice.push(guest.dice.length + 1);
      this.state.tabs.set(client.sessionId, guest.bag.length);
      this.state.songs.add(label);
      this.broadcast("bought", label);
    });
    this.onMessage("*", () => undefined);
    this.setSimulationInterval((ms) => this.simulate(ms), 25);
  }

  override onJoin(client: Client, { name }: { name: string }): void {
    const guest = new Guest().assign({ name });
    this.state.guests.set(client.sessionId, guest);
    client.view = new StateView();
    client.view.add(guest);
    if (name === "seer") {
      client.view.add(this.state.ghosts.get("pale")!);
    }
  }

  override onDrop(client: Client): void {
    void this.allowReconnection(client, 300);
  }

  override onLeave(client: Client): void {
    this.state.guests.delete(client.sessionId);
  }

  private simulate(ms: number): void {
    const { cat, darts, ghosts } = this.state;
    for (const each of [cat, ...darts, ...ghosts.values()]) {
      each.x += 0.003 * ms;
    }
    if (++this.steps % 10 === 0 && darts.push(new Ghost().assign({ y: this.steps })) > 3) {
      darts.shift();
    }
  }
}

const BoardState = schema({ turn: t.uint16().default(0), cells: t.array("string") });

/** No simulation loop, and an `onCreate` that takes its time. */
export class BoardRoom extends Room {
  override async onCreate(options: RoomOptions): Promise<void> {
    recordRoom(this, options);
    await new Promise((resolve) => setTimeout(resolve, 120));
    const state = (this.state = new BoardState());
    this.onMessage(7, (_client, cell: string) => {
      state.cells.push(cell);
      ++state.turn;
    });
  }
}

const Wheel = schema({ turns: t.float64().default(0) });
const Kart = schema({
  wheel: t.ref(Wheel),
  x: t.float64().default(0),
  y: t.float64().default(0),
  driver: t.string(),
});
const KartState = schema({ karts: t.map(Kart) });
const Pedals = schema({ throttle: t.float32(), left: t.boolean() });

export function drive(
  kart: { x: number; y: number },
  pedals: { throttle?: number; left?: boolean },
  dt: number,
): void {
  kart.x += 5 * (pedals.throttle ?? 0) * dt;
  kart.y += (pedals.left ? 2 : -1) * dt;
}

/** It has no state, and passes messages on. */
export class RelayRoom extends Room {
  recording!: RoomRecording;

  override onCreate(options: RoomOptions): void {
    this.recording = recordRoom(this, options);
    this.onMessage("say", (client, words: string) => {
      this.recording.applied(client);
      this.broadcast("said", words);
    });
  }
}

export interface KartOptions extends RoomOptions {
  /** How the room takes its inputs. */
  takes: "all" | "next" | "latest";
  bufferMaxSize?: number;
}

export class KartRoom extends Room {
  override state = new KartState();
  recording!: RoomRecording;
  isPaused = false;

  override onCreate(options: KartOptions): void {
    this.recording = recordRoom(this, options);
    const inputs = this.defineInput(Pedals, { bufferMaxSize: options.bufferMaxSize });
    this.setFixedTimestep(({ dt }) => {
      for (const [sessionId, kart] of this.isPaused ? [] : this.state.karts) {
        const channel = inputs.get(sessionId);
        const taken = {
          all: () => channel,
          next: () => [channel.next({ idle: ({ latest }) => latest ?? true })],
          latest: () => [channel.latest],
        }[options.takes]();
        for (const pedals of taken) {
          drive(kart, pedals ?? {}, dt);
          kart.wheel.turns += dt;
        }
      }
    }, 40);
  }

  override onJoin(client: Client): void {
    this.state.karts.set(
      client.sessionId,
      new Kart({ y: 100 * this.clients.length, driver: client.sessionId, wheel: new Wheel() }),
    );
  }

  override onDrop(client: Client): void {
    void this.allowReconnection(client, 300);
  }

  override onLeave(client: Client): void {
    this.state.karts.delete(client.sessionId);
  }
}

export interface YardOptions extends RoomOptions {
  /** Whether inputs wait for the next step. Otherwise their handler runs them. */
  queues: boolean;
}

/** Karts that are driven by plain messages. */
export class YardRoom extends Room {
  override state = new KartState();

  override onCreate(options: YardOptions): void {
    const recording = recordRoom(this, {
      ...options,
      inputMessages: ["drive"],
      supplies: ["intent_applied"],
      reportsEffects: true,
    });
    const waiting: (() => void)[] = [];
    this.onMessage("drive", (client, pedals: Parameters<typeof drive>[1]) => {
      const kart = this.state.karts.get(client.sessionId)!;
      const run = (): void => {
        drive(kart, pedals, 0.025);
        ++kart.wheel.turns; // The game's own ack: how many inputs have run.
      };
      if (options.queues) {
        const input = recording.lastInput(client);
        waiting.push(() => {
          run();
          recording.applied(client, input);
        });
      } else {
        run();
        recording.applied(client);
      }
    });
    this.onMessage("chat", () => undefined);
    this.setSimulationInterval(() => waiting.splice(0).forEach((run) => run()), 25);
  }

  override onJoin(client: Client): void {
    const kart = new Kart({
      y: 100 * this.clients.length,
      driver: client.sessionId,
      wheel: new Wheel(),
    });
    this.state.karts.set(client.sessionId, kart);
  }
}
