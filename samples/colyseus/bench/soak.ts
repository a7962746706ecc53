// npm run soak -- [SOUND [FAULTY [SECONDS]]]: how often the diagnosis is right about this game.

import { copyFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";

import { accusations, type Analysis, playMatch, syncscopeJson } from "./matches.js";

const AT_ONCE = 4;
const [sound = 20, faulty = 8, seconds = 30] = process.argv.slice(2).map(Number);
const firstSeed = Math.floor(Math.random() * 1e6);
const right = { sound: 0, faulty: 0 };
let played = 0;

async function playInTurn(): Promise<void> {
  for (let index; (index = played++) < sound + faulty;) {
    const sort = index < sound ? "sound" : "faulty";
    // The last client has the fault, and their number decides its link.
    const fault =
      sort === "faulty" ? ["--fault", "speed", "--clients", String(4 + (index % 4))] : [];
    const args = ["--seconds", String(seconds), "--seed", String(firstSeed + index), ...fault];
    const match = await playMatch(`match-${firstSeed + index}`, ...args);
    const found = accusations(await syncscopeJson<Analysis>("analyze", match.recording)).join(", ");
    console.log(`${args.join(" ")}: ${found || "no bug, cheat or suspect"}`);
    if (found === (match.faulty ? `bug rules-diverge ${match.faulty}` : "")) {
      ++right[sort];
    } else {
      const kept = join(tmpdir(), basename(match.recording));
      copyFileSync(match.recording, kept);
      console.log(`  That is wrong. The recording is ${kept}`);
    }
  }
}

await Promise.all(Array.from({ length: AT_ONCE }, playInTurn));
console.log(`Sound matches with no bug, cheat or suspect: ${right.sound} of ${sound}`);
console.log(`Faulty matches with that bug and client, and no other: ${right.faulty} of ${faulty}`);
process.exitCode = right.sound + right.faulty === sound + faulty ? 0 : 1;
