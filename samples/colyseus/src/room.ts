import { type Client, Room } from "@colyseus/core";
import { recordRoom, type RoomRecording } from "syncscope/colyseus/server";

import { seededRandom } from "./random.js";
import { ArenaState, Coin, MoveInput, Player } from "./state.js";
import { ARENA_SIZE, step, TICK_RATE } from "./step.js";

const COINS = 8;
const REACH = 1;
const SECONDS_BETWEEN_GUSTS = 3;
const GUST_SPEED = 10;

/** Players collect coins, and a gust now and then blows one of them off course. */
export class ArenaRoom extends Room<{ state: ArenaState; input: MoveInput }> {
  state = new ArenaState();
  inputs = this.defineInput(MoveInput, { sanitize: { moveX: [-1, 1], moveY: [-1, 1] } });
  private recording!: RoomRecording;
  private random!: () => number;

  onCreate({ folder, seed }: { folder: string; seed: number }): void {
    this.recording = recordRoom(this, { folder, reportsEffects: true });
    this.random = seededRandom(seed);
    for (let count = 0; count < COINS; ++count) {
      this.state.coins.push(new Coin(this.anywhere()));
    }
    this.setFixedTimestep(({ dt }) => {
      for (const [sessionId, player] of this.state.players) {
        for (const input of this.inputs.get(sessionId)) {
          step(player, input, dt);
        }
        this.collectCoin(player);
        if (this.random() < dt / SECONDS_BETWEEN_GUSTS) {
          this.recording.effect(player, "gust", () => this.blow(player));
        }
      }
    }, TICK_RATE);
  }

  onJoin(client: Client, { name }: { name?: unknown }): void {
    this.state.players.set(
      client.sessionId,
      new Player({ name: String(name), ...this.anywhere() }),
    );
  }

  onDrop(client: Client): void {
    void this.allowReconnection(client, 10);
  }

  onLeave(client: Client): void {
    this.state.players.delete(client.sessionId);
  }

  private anywhere(): { x: number; y: number } {
    return { x: this.random() * ARENA_SIZE, y: this.random() * ARENA_SIZE };
  }

  private blow(player: Player): void {
    const angle = this.random() * 2 * Math.PI;
    player.vx += GUST_SPEED * Math.cos(angle);
    player.vy += GUST_SPEED * Math.sin(angle);
  }

  private collectCoin(player: Player): void {
    const { coins } = this.state;
    const index = coins.findIndex(
      (coin) => Math.hypot(coin.x - player.x, coin.y - player.y) < REACH,
    );
    if (index >= 0) {
      coins.splice(index, 1);
      coins.push(new Coin(this.anywhere()));
      this.recording.effect(player, "coin", () => ++player.score);
    }
  }
}
