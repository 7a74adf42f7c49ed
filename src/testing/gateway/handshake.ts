import { fieldsOf, isFields, textOf } from "../api/fields.ts";
import type { World } from "../store/world.ts";
import { isOnShard, type GatewayEvent, type Identity } from "./event.ts";
import { guildCreate } from "./guild-create.ts";
import { countOf, undecodable } from "./payload.ts";
import { ALL_INTENTS, CLOSE, VERSION, Violation } from "./protocol.ts";

const MAX_GUILDS_PER_SHARD = 2500;
/** The application's flags for presences, members and message content. */
const PRIVILEGED_INTENTS_ON = (1 << 13) | (1 << 15) | (1 << 19);

/** The token of an identify or a resume. Any is good until it is revoked. */
export function readToken({ credentials }: World, d: unknown): string {
  const token = textOf(fieldsOf(d).token).replace(/^Bot /, "");
  if (token !== "" && !credentials.revoked.has(token)) return token;
  throw new Violation(CLOSE.authenticationFailed, "Authentication failed.");
}

export function readIdentity(world: World, d: unknown): Identity {
  if (!isFields(d)) throw undecodable();
  const token = readToken(world, d);
  const { intents } = d;
  if (typeof intents !== "number" || (intents & ALL_INTENTS) !== intents) {
    throw new Violation(CLOSE.invalidIntents, "Invalid intent(s).");
  }
  const shard = d.shard ?? [0, 1];
  if (!isShard(shard)) throw new Violation(CLOSE.invalidShard, "Invalid shard.");
  const largeThreshold = Math.min(Math.max(countOf(d.large_threshold), 50), 250);
  return { token, intents, shard, largeThreshold };
}

function isShard(shard: unknown): shard is Identity["shard"] {
  if (!Array.isArray(shard) || shard.length !== 2 || !shard.every(Number.isInteger)) return false;
  return shard[0] >= 0 && shard[0] < shard[1];
}

/** Ready, and then each of the shard's guilds. */
export function greeting(world: World, identity: Identity, sessionId: string): GatewayEvent[] {
  const { store, botId } = world;
  const guilds = store.list("guild", "").filter(({ ids }) => isOnShard(identity, ids[0]));
  if (guilds.length > MAX_GUILDS_PER_SHARD) {
    throw new Violation(CLOSE.shardingRequired, "Sharding required.");
  }
  const data = {
    v: VERSION,
    user: { ...world.ensure("user", botId), verified: true, mfa_enabled: false },
    guilds: guilds.map(({ ids: [id] }) => ({ id, unavailable: true })),
    session_id: sessionId,
    resume_gateway_url: world.gatewayUrl,
    shard: identity.shard,
    application: { id: botId, flags: PRIVILEGED_INTENTS_ON },
  };
  const created = guilds.map((guild) => guildCreate(store, guild, { unavailable: false }));
  return [{ name: "READY", data }, ...created];
}
