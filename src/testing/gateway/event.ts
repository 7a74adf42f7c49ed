import type { Fields } from "../api/fields.ts";

/** What a bot said of itself when it identified. */
export interface Identity {
  token: string;
  intents: number;
  shard: [id: number, count: number];
  largeThreshold: number;
}

/** One dispatch, before it is known who gets it. */
export interface GatewayEvent {
  name: string;
  /** A function where the payload depends on the bot's intents. */
  data: Fields | ((identity: Identity) => Fields);
  /** Chooses the shard. An event of no guild goes to the first. */
  guildId?: string | undefined;
  /** Where it happened, if only a bot that can see there hears of it. */
  channelId?: string | undefined;
  /** The bot needs one of these bits. Without any, every bot gets it. */
  intents?: number | undefined;
}

export function isOnShard({ shard: [id, count] }: Identity, guildId = "0"): boolean {
  // The store takes any text as an id.
  const bits = /^\d+$/.test(guildId) ? BigInt(guildId) : 0n;
  return Number((bits >> 22n) % BigInt(count)) === id;
}

export function reaches({ guildId, intents }: GatewayEvent, identity: Identity): boolean {
  return (!intents || (identity.intents & intents) !== 0) && isOnShard(identity, guildId);
}
