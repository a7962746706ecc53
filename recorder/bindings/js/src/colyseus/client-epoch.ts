// The server numbers a session's connections, and the wire does not carry the number. So the client
// counts too. A reloaded page finds the count in its sessionStorage.

import type { ClientRoom } from "./client-internals.js";

const MAX_SESSIONS = 1000;
const STORAGE_KEY = "syncscope.epoch";
const epochs = new Map<string, number>();

function withStorage<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return typeof window === "undefined" ? undefined : use(window.sessionStorage);
  } catch {
    return undefined; // A browser may forbid it.
  }
}

/** The number of the connection that the room has just made. */
export function nextEpoch({ roomId, sessionId, connection }: ClientRoom): number {
  const session = `${roomId} ${sessionId} `;
  const stored = withStorage((storage) => storage.getItem(STORAGE_KEY));
  const last =
    epochs.get(session) ??
    (stored?.startsWith(session) ? Number(stored.slice(session.length)) : undefined) ??
    (connection.url?.includes("reconnectionToken=") ? 0 : -1);
  if (epochs.set(session, last + 1).size > MAX_SESSIONS) {
    epochs.delete(epochs.keys().next().value!);
  }
  withStorage((storage) => storage.setItem(STORAGE_KEY, session + String(last + 1)));
  return last + 1;
}
