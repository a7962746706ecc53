import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

const built = fileURLToPath(new URL("../../../build/bin/syncscope", import.meta.url));

/** The command: the one that SYNCSCOPE names, the checkout's, or the one on PATH. */
export const SYNCSCOPE = process.env.SYNCSCOPE ?? (existsSync(built) ? built : "syncscope");
