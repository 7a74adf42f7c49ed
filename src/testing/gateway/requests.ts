// What a bot may ask for once it has identified.
import { textOf, type Fields } from "../api/fields.ts";
import { membersNamed } from "../store/members.ts";
import type { Row, Store } from "../store/store.ts";
import { isOnShard, type GatewayEvent, type Identity } from "./event.ts";
import { countOf, textsOf } from "./payload.ts";
import { CLOSE, INTENT, OP, unsupported, Violation } from "./protocol.ts";

const CHUNK_SIZE = 1000;
const MAX_MATCHES = 100;
const MAX_NONCE_BYTES = 32;

export interface Asker {
  store: Store;
  identity: Identity;
  /** Takes a turn to list all of a guild's members, or says in how many ms there is one. */
  waitToList(guildId: string): number;
}

type Request = (d: Fields, asker: Asker) => GatewayEvent[];

/** Discord does not answer for a guild that is not the shard's. */
function isKnown({ store, identity }: Asker, guildId: string): boolean {
  return store.find("guild", [guildId]) !== undefined && isOnShard(identity, guildId);
}

const requestMembers: Request = (d, asker) => {
  const { store, identity } = asker;
  const [guild_id] = textsOf(d.guild_id);
  const userIds = textsOf(d.user_ids).slice(0, MAX_MATCHES);
  if (guild_id === undefined || (userIds.length === 0 && typeof d.query !== "string")) {
    throw new Violation(
      CLOSE.unknownOpcode,
      "Members are asked for by guild_id, and by query or user_ids.",
    );
  }
  if (!isKnown(asker, guild_id)) return [];
  const isNonce = typeof d.nonce === "string" && Buffer.byteLength(d.nonce) <= MAX_NONCE_BYTES;
  const nonce = isNonce ? d.nonce : undefined;
  const limit = countOf(d.limit) || Infinity;

  let rows: Row[];
  let not_found: string[] | undefined;
  if (userIds.length > 0) {
    rows = userIds.flatMap((id) => store.find("member", [guild_id, id]) ?? []);
    not_found = userIds.filter((id) => !store.find("member", [guild_id, id]));
  } else if (d.query !== "") {
    rows = membersNamed(store, guild_id, textOf(d.query), Math.min(limit, MAX_MATCHES));
  } else if (identity.intents & INTENT.members) {
    const waitMs = limit === Infinity ? asker.waitToList(guild_id) : 0;
    const data = {
      opcode: OP.requestMembers,
      retry_after: waitMs / 1000,
      meta: { guild_id, nonce },
    };
    if (waitMs > 0) return [{ name: "RATE_LIMITED", data }];
    rows = store.list("member", guild_id, { count: limit });
  } else {
    // Discord never answers, and discord.js then waits for two minutes.
    process.emitWarning(
      "A bot asked for all of a guild's members without the GUILD_MEMBERS intent.",
      {
        code: "ROUTECORD_MISSING_INTENT",
      },
    );
    return [];
  }

  const presences = d.presences && identity.intents & INTENT.presences ? [] : undefined;
  const chunk_count = Math.ceil(rows.length / CHUNK_SIZE) || 1;
  return Array.from({ length: chunk_count }, (_, chunk_index) => {
    const chunk = rows.slice(chunk_index * CHUNK_SIZE, (chunk_index + 1) * CHUNK_SIZE);
    const members = chunk.map((row) => store.view(row));
    const data = { guild_id, members, chunk_index, chunk_count, not_found, presences, nonce };
    return { name: "GUILD_MEMBERS_CHUNK", data };
  });
};

const requestSounds: Request = (d, asker) =>
  textsOf(d.guild_ids)
    .filter((id) => isKnown(asker, id))
    .map((guild_id) => ({ name: "SOUNDBOARD_SOUNDS", data: { guild_id, soundboard_sounds: [] } }));

const requestChannelInfo: Request = (d, asker) => {
  const guild_id = textOf(d.guild_id);
  if (!isKnown(asker, guild_id)) return [];
  const unset = Object.fromEntries(textsOf(d.fields).map((field) => [field, null]));
  const channels = asker.store.list("channel", guild_id).map(({ ids: [id] }) => ({ ...unset, id }));
  return [{ name: "CHANNEL_INFO", data: { guild_id, channels } }];
};

/** By opcode. Each returns the events that answer it. */
export const REQUESTS = new Map<unknown, Request>([
  [OP.requestMembers, requestMembers],
  [OP.requestSounds, requestSounds],
  [OP.requestChannelInfo, requestChannelInfo],
  [OP.updatePresence, () => []],
  [
    OP.updateVoiceState,
    () => {
      throw unsupported(CLOSE.unknownOpcode, "The fake gateway has no voice.");
    },
  ],
]);
