// Plays a match on loopback, each client over another link, and imports all sides' logs.

import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, rm, writeFile } from "node:fs/promises";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";

import { matchMaker, Server } from "@colyseus/core";
import { WebSocketTransport } from "@colyseus/ws-transport";
import type { StreamRecorder } from "syncscope";
import { recordToFile } from "syncscope/node";

import { playInBrowser } from "./browser.js";
import { LINKS, openLink } from "./link.js";
import { play } from "./player.js";
import { seededRandom } from "./random.js";
import { ArenaRoom } from "./room.js";
import { SYNCSCOPE } from "./syncscope.js";

const USAGE = `Usage: npm run match -- --record OUT.syncdb [OPTION...]

  --seconds N    how long each client plays (20)
  --clients N    how many play, on the links ${LINKS.map(({ name }) => name).join(", ")} in turn (4)
  --fault speed  the last client predicts with a top speed that is 10% too high
  --browser      the last client runs in headless Chromium, and uploads a clip
  --logs FOLDER  keep each side's JSON Lines there
  --seed N       for the coins, the gusts and the links (1)
  --port N       the server's port (any free one)`;

class UsageError extends Error {}

function readOptions() {
  const string = { type: "string" } as const;
  const flag = { type: "boolean" } as const;
  const { values } = parseArgs({
    options: {
      record: string,
      seconds: string,
      clients: string,
      fault: string,
      logs: string,
      seed: string,
      port: string,
      browser: flag,
      help: flag,
    },
  });
  if (values.help) {
    console.log(USAGE);
    process.exit(0);
  }
  const whole = (
    name: "seconds" | "clients" | "seed" | "port",
    usual: number,
    least: number,
    most: number,
  ): number => {
    const value = Number(values[name] ?? usual);
    if (!Number.isInteger(value) || value < least || value > most) {
      throw new UsageError(`--${name} takes a whole number from ${least} to ${most}`);
    }
    return value;
  };
  if (values.record === undefined) {
    throw new UsageError("--record is missing");
  }
  if (values.fault !== undefined && values.fault !== "speed") {
    throw new UsageError("the only --fault is speed");
  }
  // npm runs a script in the package's folder, and says where it was started.
  const here = process.env.INIT_CWD ?? ".";
  return {
    record: resolve(here, values.record),
    logs: values.logs && resolve(here, values.logs),
    hasFault: values.fault !== undefined,
    browser: values.browser,
    seconds: whole("seconds", 20, 1, 86_400),
    clients: whole("clients", 4, 1, 64),
    seed: whole("seed", 1, 0, 1e9),
    port: whole("port", 0, 0, 65_535),
  };
}
type Options = ReturnType<typeof readOptions>;

async function playClient(
  index: number,
  serverPort: number,
  folder: string,
  options: Options,
): Promise<void> {
  const { seconds, seed } = options;
  const link = LINKS[index % LINKS.length];
  const url = `http://127.0.0.1:${await openLink(serverPort, link, seededRandom(100 * seed + index))}`;
  const isLast = index === options.clients - 1;
  const hasWrongSpeed = isLast && options.hasFault;
  if (isLast && options.browser) {
    await writeFile(
      join(folder, "browser-clip.jsonl"),
      await playInBrowser(url, seconds, hasWrongSpeed),
    );
    return;
  }
  let log: StreamRecorder | undefined;
  await play({
    url,
    name: link.name,
    seconds,
    hasWrongSpeed,
    nextFrame: () => sleep(16).then(() => performance.now()),
    recording: {
      open(info) {
        console.log(
          `Client ${info.client} plays on ${link.name}${hasWrongSpeed ? ", with the wrong speed" : ""}.`,
        );
        return (log = recordToFile(join(folder, `client-${index + 1}.jsonl`), info));
      },
    },
  });
  await log?.close();
}

async function playMatch(folder: string, options: Options): Promise<void> {
  const transport = new WebSocketTransport({ pingInterval: 0 });
  const server = new Server({ transport, greet: false, gracefullyShutdown: false });
  server.define("arena", ArenaRoom, { folder, seed: options.seed });
  await server.listen(options.port, "127.0.0.1");
  const { port } = transport.server!.address() as AddressInfo;
  const room = matchMaker.getLocalRoomById((await matchMaker.createRoom("arena", {})).roomId);
  room.autoDispose = false;
  room.seatReservationTimeout = 300;
  await Promise.all(
    Array.from({ length: options.clients }, (_each, index) =>
      playClient(index, port, folder, options),
    ),
  );
  await room.disconnect();
}

async function main(): Promise<number> {
  const options = readOptions();
  if (spawnSync(SYNCSCOPE, ["--version"]).error) {
    throw new Error(
      `cannot run ${SYNCSCOPE}; build it with ./dev build, put it on PATH, or set SYNCSCOPE to the program`,
    );
  }
  if (existsSync(options.record)) {
    throw new Error(`${options.record} exists already`);
  }
  await mkdir(dirname(options.record), { recursive: true });
  const folder = options.logs || (await mkdtemp(join(tmpdir(), "syncscope-match-")));
  await mkdir(folder, { recursive: true });
  if ((await readdir(folder)).length > 0) {
    throw new Error(`${folder} is not empty`);
  }
  await playMatch(folder, options);
  const logs = (await readdir(folder)).map((name) => join(folder, name));
  const { status } = spawnSync(SYNCSCOPE, ["import", ...logs, "-o", options.record], {
    stdio: "inherit",
  });
  if (status !== 0) {
    throw new Error(`the import failed; the logs are in ${folder}`);
  }
  if (!options.logs) {
    await rm(folder, { recursive: true });
  }
  return 0;
}

process.exit(
  await main().catch((error: Error & { code?: unknown }) => {
    const isUsage = error instanceof UsageError || String(error.code).startsWith("ERR_PARSE_ARGS");
    console.error(`match: ${error.message}${isUsage ? `\n\n${USAGE}` : ""}`);
    return isUsage ? 2 : 1;
  }),
);
