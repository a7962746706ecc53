import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";

import { playMatch, syncscopeJson } from "../bench/matches.js";

const CLIENTS = 4;

/** Each direction of each TCP connection in a pcap of IPv4 on Linux's loopback, by its two ports. */
function streamsOf(pcap) {
  const streams = new Map();
  for (let at = 24, end; at + 16 <= pcap.length; at = end) {
    end = at + 16 + pcap.readUInt32LE(at + 8);
    if (end > pcap.length) {
      break;
    }
    const ip = pcap.subarray(at + 16 + 14, end);
    const tcp = ip.subarray(4 * (ip[0] & 15));
    const ports = `${tcp.readUInt16BE(0)} ${tcp.readUInt16BE(2)}`;
    const sequence = tcp.readUInt32BE(4);
    const stream = streams.get(ports) ?? { first: sequence + 1, bytes: [] };
    streams.set(ports, stream);
    tcp
      .subarray(4 * (tcp[12] >> 4))
      .forEach((byte, index) => (stream.bytes[(sequence - stream.first + index) >>> 0] = byte));
  }
  return new Map([...streams].map(([ports, { bytes }]) => [ports, Buffer.from(bytes)]));
}

/** The binary messages after the HTTP upgrade, by RFC 6455, up to any closing frame. */
function messagesOf(stream) {
  const total = { packets: 0, wire_bytes: 0 };
  for (let at = stream.indexOf("\r\n\r\n") + 4; at + 4 <= stream.length;) {
    if (stream[at] === 0x88) {
      break;
    }
    const isLong = (stream[at + 1] & 127) === 126;
    const length = isLong ? stream.readUInt16BE(at + 2) : stream[at + 1] & 127;
    ++total.packets;
    total.wire_bytes += length;
    at += (isLong ? 4 : 2) + (stream[at + 1] & 128 ? 4 : 0) + length;
  }
  return total;
}

/** The traffic of each session so far. A side that exits may send no closing frame. */
function sessionsOf(pcap) {
  const streams = streamsOf(pcap);
  const sessions = {};
  for (const [ports, stream] of streams) {
    const session = /^GET \S*sessionId=([\w-]+)/.exec(stream.toString("latin1", 0, 200))?.[1];
    const back = streams.get(ports.split(" ").reverse().join(" "));
    if (session && back) {
      sessions[session] = { down: messagesOf(back), up: messagesOf(stream) };
    }
  }
  return sessions;
}

async function freePort() {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address();
  await once(listener.close(), "close");
  return String(port);
}

test("each client's messages and bytes are those in a capture of the server's port", async (t) => {
  const port = await freePort();
  const tcpdump = spawn("tcpdump", [
    "-i",
    "lo",
    "-n",
    "-U",
    "-B",
    "32768",
    "-w",
    "-",
    "tcp",
    "port",
    port,
  ]);
  t.after(() => tcpdump.kill());
  const chunks = [];
  tcpdump.stdout.on("data", (chunk) => chunks.push(chunk));
  const [said] = await Promise.race([once(tcpdump.stderr, "data"), once(tcpdump, "error")]);
  if (/permi/i.test(said)) {
    t.skip("capturing needs root");
    return;
  }
  assert.match(String(said), /tcpdump: |listening/);

  const { recording } = await playMatch(
    "captured",
    "--seconds",
    "5",
    "--clients",
    String(CLIENTS),
    "--port",
    port,
  );
  const captured = () => sessionsOf(Buffer.concat(chunks));
  const { clients } = await syncscopeJson("report", recording, "--no-findings");
  const totalOf = ({ packets, wire_bytes }) => ({ packets, wire_bytes });
  const recorded = clients.map(({ client_name, down, up }) => [
    client_name,
    { down: totalOf(down), up: totalOf(up) },
  ]);
  assert.equal(recorded.length, CLIENTS);
  // tcpdump holds packets back for up to a second, and a busy machine for longer.
  const sessions = Object.fromEntries(recorded);
  await sleep(1500);
  for (let tries = 0; !isDeepStrictEqual(sessions, captured()) && tries < 300; ++tries) {
    await sleep(200);
  }
  assert.deepEqual(sessions, captured());
  t.diagnostic(JSON.stringify(captured()));
});
