import { idsOf, textOf, type Fields } from "../api/fields.ts";
import { isShown } from "../permissions/access.ts";
import type { Row, Store } from "../store/store.ts";
import type { GatewayEvent, Identity } from "./event.ts";
import { INTENT } from "./protocol.ts";
import { obfuscated } from "./visibility.ts";

/** Past this, a guild comes with no member but the bot, whatever the intents. */
const MAX_LISTED_MEMBERS = 75_000;

/** A guild with all that is in it. Libraries tell a log-in from a join by `extra`. */
export function guildCreate(store: Store, guild: Row, extra: Fields = {}): GatewayEvent {
  const id = guild.ids[0]!;
  const views = (rows: Row[]): Fields[] => rows.map((row) => store.view(row));
  const shows = (channelId: unknown): boolean => isShown(store, textOf(channelId), store.now());
  const data = (identity: Identity): Fields => ({
    ...store.view(guild),
    ...extra,
    joined_at: store.find("member", [id, store.botId])?.value.joined_at,
    large: store.count("member", id) > identity.largeThreshold,
    member_count: store.count("member", id),
    members: views(firstMembers(store, id, identity)),
    channels: store
      .list("channel", id)
      .map((row) => (shows(row.value.id) ? store.view(row) : obfuscated(store, row))),
    threads: store
      .list("channel", `${id} active`)
      .filter(({ value }) => shows(value.id))
      .map((thread) => threadView(store, thread)),
    guild_scheduled_events: views(
      store.list("scheduledEvent", id).filter(({ value }) => shows(value.channel_id)),
    ),
    presences: [],
    voice_states: [],
    stage_instances: [],
    soundboard_sounds: [],
  });
  return { name: "GUILD_CREATE", data, guildId: id, intents: INTENT.guilds };
}

/** A thread, with the bot's membership of it. */
export function threadView(store: Store, thread: Row): Fields {
  const member = store.find("threadMember", [thread.ids[0]!, store.botId]);
  return { ...store.view(thread), member: member?.value };
}

/** The rest have to be asked for. Nobody is online in the fake. */
function firstMembers(store: Store, guildId: string, identity: Identity): Row[] {
  const count = store.count("member", guildId);
  const bot = store.find("member", [guildId, store.botId]);
  if (!(identity.intents & INTENT.presences) || count > MAX_LISTED_MEMBERS) return bot ? [bot] : [];
  const all = store.list("member", guildId);
  if (count <= identity.largeThreshold) return all;
  return all.filter((row) => row === bot || row.value.nick || idsOf(row.value.roles).length > 0);
}
