// The client in a browser. When it has played, it marks the moment and uploads its clip.

import { play } from "./player.js";
import { ARENA_SIZE } from "./step.js";

const settings = new URLSearchParams(location.search);
const canvas = document.querySelector("canvas")!;
const pen = canvas.getContext("2d")!;

function drawDiscs(
  places: Iterable<{ x: number; y: number }>,
  radius: number,
  colour: string,
): void {
  const scale = canvas.width / ARENA_SIZE;
  pen.fillStyle = colour;
  for (const { x, y } of places) {
    pen.beginPath();
    pen.arc(x * scale, y * scale, radius * scale, 0, 2 * Math.PI);
    pen.fill();
  }
}

const recording = await play({
  url: settings.get("server")!,
  name: "browser",
  seconds: Number(settings.get("seconds")),
  hasWrongSpeed: settings.has("wrong-speed"),
  nextFrame: () => new Promise(requestAnimationFrame),
  draw(players, { coins }) {
    pen.clearRect(0, 0, canvas.width, canvas.height);
    drawDiscs(coins ?? [], 0.3, "goldenrod");
    drawDiscs(players, 0.6, "steelblue");
  },
});
const clip = await recording.mark("The match is over");
const { problem } = await clip.post("/clips", settings.get("token")!);
document.title = problem ?? "Uploaded";
