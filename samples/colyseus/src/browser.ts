// Runs page.ts in headless Chromium, and takes its clip as a game's backend would.

import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

import { build } from "esbuild";

const PAGE =
  '<!doctype html><canvas width="400" height="400"></canvas><script type="module" src="/page.js"></script>';
/** How much longer than its match a page may take. */
const PATIENCE_MS = 300_000;

const CHROMIUM_FLAGS = [
  "--headless",
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--no-proxy-server",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
];

/** Resolves to the clip. */
export async function playInBrowser(
  server: string,
  seconds: number,
  hasWrongSpeed: boolean,
): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(new URL("page.ts", import.meta.url))],
    tsconfig: fileURLToPath(new URL("../tsconfig.json", import.meta.url)),
    bundle: true,
    format: "esm",
    write: false,
  });
  const token = randomUUID();
  const site = createServer((request, response) => {
    if (request.method !== "POST") {
      const isScript = request.url === "/page.js";
      response.setHeader("Content-Type", isScript ? "text/javascript" : "text/html");
      response.end(isScript ? outputFiles[0].text : PAGE);
    } else if (request.headers.authorization === `Bearer ${token}`) {
      void text(request).then((clip) => response.end(() => site.emit("clip", clip)));
    } else {
      response.writeHead(401).end();
    }
  });
  await once(site.listen(0, "127.0.0.1"), "listening");

  const query = new URLSearchParams({ server, token, seconds: String(seconds) });
  const url = `http://127.0.0.1:${(site.address() as AddressInfo).port}/?${query}${hasWrongSpeed ? "&wrong-speed" : ""}`;
  const profile = await mkdtemp(join(tmpdir(), "syncscope-chromium-"));
  const program = process.env.CHROMIUM ?? "chromium";
  const chromium = spawn(program, [...CHROMIUM_FLAGS, `--user-data-dir=${profile}`, url], {
    stdio: "ignore",
  });
  const ended = once(chromium, "exit").then(
    () => `${program} ended before the page had sent its clip`,
    () => `cannot start ${program}; install it, or name it in CHROMIUM`,
  );
  void ended.then((problem) => site.listening && site.emit("error", new Error(problem)));
  try {
    const signal = AbortSignal.timeout(seconds * 1000 + PATIENCE_MS);
    return ((await once(site, "clip", { signal })) as [string])[0];
  } finally {
    site.close();
    chromium.kill();
    await ended;
    await rm(profile, { recursive: true, force: true, maxRetries: 10 });
  }
}
