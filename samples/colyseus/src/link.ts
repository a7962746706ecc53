// A TCP relay on loopback that delays what passes through it.

import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

export interface LinkProfile {
  name: string;
  roundTripMs: number;
  jitterMs: number;
  /** TCP hides a loss: that segment and all behind it wait until it has been sent again. */
  loss: number;
}

export const LINKS: readonly LinkProfile[] = [
  { name: "fibre", roundTripMs: 12, jitterMs: 2, loss: 0 },
  { name: "broadband", roundTripMs: 50, jitterMs: 8, loss: 0.002 },
  { name: "wifi", roundTripMs: 70, jitterMs: 30, loss: 0.005 },
  { name: "mobile", roundTripMs: 150, jitterMs: 50, loss: 0.01 },
];

const RESEND_TIMEOUT_MS = 200;

function relay(from: Socket, to: Socket, link: LinkProfile, random: () => number): void {
  let passed = Promise.resolve();
  const later = (pass: () => void): void => {
    const resend = random() < link.loss ? RESEND_TIMEOUT_MS + link.roundTripMs : 0;
    const delay = link.roundTripMs / 2 + random() * link.jitterMs + resend;
    const due = new Promise((resolve) => setTimeout(resolve, delay));
    passed = passed.then(() => due).then(pass);
  };
  from.setNoDelay();
  from.on("data", (bytes) => later(() => to.write(bytes)));
  from.on("close", () => later(() => to.end()));
  from.on("error", () => from.destroy());
}

/** Returns the port at which the server is reached over the link. */
export async function openLink(
  serverPort: number,
  link: LinkProfile,
  random: () => number,
): Promise<number> {
  const listener = createServer((client) => {
    const server = connect(serverPort, "127.0.0.1");
    relay(client, server, link, random);
    relay(server, client, link, random);
  });
  await once(listener.listen(0, "127.0.0.1").unref(), "listening");
  return (listener.address() as AddressInfo).port;
}
