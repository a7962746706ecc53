import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before } from "node:test";

import { matchMaker, Server } from "@colyseus/core";
import { Client } from "@colyseus/sdk";
import { WebSocketTransport } from "@colyseus/ws-transport";

import { recordClient } from "../src/colyseus/client.js";
import { BoardRoom, KartRoom, RelayRoom, TavernRoom, YardRoom } from "./rooms.js";
import {
  accusations,
  imported,
  parseLines,
  run,
  saved,
  scratch,
  syncscope,
  until,
} from "./support.js";

const transport = new WebSocketTransport({ pingInterval: 0 });
export const server = new Server({ transport, greet: false, gracefullyShutdown: false });
console.info = () => undefined; // The SDK tells of each reconnection.
// Colyseus reads this at a reconnection, and Node has it only from version 22 on.
globalThis.WebSocket ??= { OPEN: 1 };

before(async () => {
  server.define("tavern", TavernRoom);
  server.define("board", BoardRoom);
  server.define("relay", RelayRoom);
  server.define("karts", KartRoom);
  server.define("yard", YardRoom);
  await server.listen(0, "127.0.0.1");
});
after(() => server.gracefullyShutdown(false));

/** A room with its clients, which must all record without a problem. */
export class Match {
  problems = [];
  recordings = [];
  sdk = new Client(`http://127.0.0.1:${transport.server.address().port}`);
  onProblem = (problem) => this.problems.push(problem);

  static async of(name, options = {}) {
    const match = new Match();
    const { onProblem } = match;
    const { roomId } = await matchMaker.createRoom(name, {
      folder: scratch,
      onProblem,
      ...options,
    });
    match.room = matchMaker.getLocalRoomById(roomId);
    match.room.autoDispose = false;
    match.room.seatReservationTimeout = 300;
    return match;
  }

  record(room, options) {
    room.recording = recordClient(room, { seconds: 3600, onProblem: this.onProblem, ...options });
    this.recordings.push(room.recording);
    room.patches = 0;
    room.onStateChange(() => ++room.patches);
    room.onMessage("*", () => undefined);
    room.reconnection.minUptime = 0;
    return room;
  }

  async join(joinOptions = {}, options = {}, stateClass = undefined) {
    return this.record(await this.sdk.joinById(this.room.roomId, joinOptions, stateClass), options);
  }

  /** Breaks a client's connection, and waits until the SDK has made another. */
  async interrupt(client) {
    const back = new Promise((resolve) => client.onReconnect.once(resolve));
    this.room.clients.get(client.sessionId).ref.terminate();
    await back;
  }

  async end(expectedProblems = []) {
    await this.room.disconnect();
    assert.deepEqual(this.problems, expectedProblems);
    const log = join(scratch, `${this.room.roomId}-server.jsonl`);
    const clips = this.recordings.map((recording) => recording.clip().text);
    const recording = imported(log, ...clips.map(saved));
    const analysis = JSON.parse(syncscope("analyze", recording, "--format", "json"));
    const verified = run("verify", recording);
    return {
      recording,
      analysis,
      server: parseLines(readFileSync(log, "utf8")),
      clients: clips.map(parseLines),
      assertSound() {
        assert.deepEqual(
          accusations(analysis).map(({ summary }) => summary),
          [],
        );
        // On a busy machine, a room really does tick too slowly.
        assert.match(verified.stdout, /^Netcode: /);
        assert.doesNotMatch(verified.stdout, /^(?!\w+ \(tick-rate\))\w+ \([\w-]+\) in /m);
      },
    };
  }
}

export function morePatches(client, count) {
  const wanted = client.patches + count;
  return until(() => client.patches >= wanted);
}
