import { schema, type SchemaType, t } from "@colyseus/schema";

export const Player = schema({
  name: t.string(),
  x: t.number(),
  y: t.number(),
  vx: t.number().default(0),
  vy: t.number().default(0),
  score: t.uint16().default(0),
});
export type Player = SchemaType<typeof Player>;

export const Coin = schema({ x: t.float32(), y: t.float32() });
export type Coin = SchemaType<typeof Coin>;

export const ArenaState = schema({ players: t.map(Player), coins: t.array(Coin) });
export type ArenaState = SchemaType<typeof ArenaState>;

export const MoveInput = schema({ moveX: t.int8(), moveY: t.int8() });
export type MoveInput = SchemaType<typeof MoveInput>;
