// The rules of movement, which the server and the clients share. It needs nothing of Colyseus.

export const TICK_RATE = 30;
/** The arena is a square of this many metres. */
export const ARENA_SIZE = 40;
export const TOP_SPEED = 8;
/** The share of the missing speed that a player gains in a second. */
const GRIP = 6;

export interface Body {
  x: number;
  y: number;
  vx: number;
  vy: number;
}

/** Each axis is -1, 0 or 1. */
export interface Move {
  moveX: number;
  moveY: number;
}

export function step(
  body: Body,
  { moveX, moveY }: Move,
  seconds: number,
  topSpeed = TOP_SPEED,
): void {
  const speed = moveX !== 0 && moveY !== 0 ? topSpeed * Math.SQRT1_2 : topSpeed;
  body.vx += (moveX * speed - body.vx) * GRIP * seconds;
  body.vy += (moveY * speed - body.vy) * GRIP * seconds;
  body.x = Math.min(Math.max(body.x + body.vx * seconds, 0), ARENA_SIZE);
  body.y = Math.min(Math.max(body.y + body.vy * seconds, 0), ARENA_SIZE);
}
