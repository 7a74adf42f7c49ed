// One call, and the objects that its route's rules are about.
import { isDm, isThread } from "../core/channel-kinds.ts";
import type { PermissionChannel, PermissionGuild, PermissionMember } from "../core/objects.ts";

export type Fields = Readonly<Record<string, unknown>>;

/** What can be read, each by the ids in its path. */
export interface Objects {
  guild: PermissionGuild & { readonly features?: readonly string[] };
  member: PermissionMember;
  channel: PermissionChannel & Fields;
  /** All of a guild's. */
  channels: readonly PermissionChannel[];
  /** The bot's own, in a guild. */
  voiceState: Fields;
  message: Fields;
  emoji: Fields;
  sticker: Fields;
  sound: Fields;
  scheduledEvent: Fields;
  invite: Fields;
  webhook: Fields;
}

/** Gives `null` for what does not exist, and `undefined` for what the bot may not read. */
export type Read = <Kind extends keyof Objects>(
  kind: Kind,
  ...ids: string[]
) => Promise<Objects[Kind] | null | undefined>;

export interface Attempt {
  readonly botId: string;
  readonly nowMs: number;
  readonly params: Readonly<Record<string, string>>;
  /** The JSON, with `files` if it had any, or each item of a list. Undefined when not known. */
  readonly bodies: readonly Fields[] | undefined;
  readonly hasFiles: boolean;
  readonly read: Read;
}

/** Where permissions count. With no channel, that is the guild. */
export interface Place {
  readonly channel?: PermissionChannel;
  readonly parent?: PermissionChannel;
  /** Names a channel that the bot cannot see, as in `the channel 123`. */
  readonly hidden?: string;
}

export interface Scene extends Attempt {
  readonly guild: Objects["guild"];
  readonly bot: PermissionMember;
  /** The path's channel, or the target's. */
  readonly place: Place;
}

/** Why a call has no scene. */
export type NoScene =
  { hidden: string } | { isWebhookHidden: true } | { outsideId: string } | undefined;

export function fieldsOf(value: unknown): Fields {
  return Object(value) as Fields;
}

export function idOf(value: unknown): string | undefined {
  return typeof value === "string" && value ? value : undefined;
}

export function listOf(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : [];
}

/** Undefined in a DM, and where the guild cannot be told. */
export async function sceneOf(attempt: Attempt): Promise<Scene | NoScene> {
  const { params, bodies, read, botId } = attempt;
  // An event, an invite and a webhook each belong to a channel that their path does not name.
  const isPlacedByTarget = params["guild_id"]
    ? params["guild_scheduled_event_id"]
    : !params["channel_id"];
  const target = isPlacedByTarget ? await targetOf(attempt) : undefined;
  if (isPlacedByTarget && target === undefined) {
    if (params["webhook_id"]) return { isWebhookHidden: true };
    if (params["guild_id"]) return { hidden: "the event's channel" };
  }
  const channelId =
    params["channel_id"] ??
    idOf(target?.["channel_id"] ?? fieldsOf(target?.["channel"])["id"]) ??
    (Object.keys(params).length === 0 ? idOf(bodies?.[0]?.["channel_id"]) : undefined);
  const place = await placeOf(attempt, channelId);
  if (place.channel && isDm(place.channel)) return undefined;
  const guildId = params["guild_id"] ?? place.channel?.guild_id ?? idOf(target?.["guild_id"]);
  if (!guildId) return place.hidden ? { hidden: place.hidden } : undefined;

  const [guild, bot] = await Promise.all([read("guild", guildId), read("member", guildId, botId)]);
  return guild && bot ? { ...attempt, guild, bot, place } : { outsideId: guildId };
}

export async function placeOf({ read }: Attempt, channelId: string | undefined): Promise<Place> {
  if (channelId === undefined) return {};
  const channel = await read("channel", channelId);
  const hidden = `the channel ${channelId}`;
  if (!channel) return channel === null ? {} : { hidden };
  if (!isThread(channel)) return { channel };
  const parent = channel.parent_id ? await read("channel", channel.parent_id) : null;
  if (parent === undefined) return { hidden };
  // Only the fake has threads with no parent. They get the guild's permissions.
  const none = { id: "", type: 0, permission_overwrites: [] };
  return parent ? { channel, parent } : { channel: { ...channel, parent_id: "" }, parent: none };
}

/** The thing that the path names, for the rules that ask who made it or where it is. */
export async function targetOf({ params, read }: Attempt): Promise<Fields | null | undefined> {
  const { guild_id = "", channel_id = "", message_id, emoji_id, sticker_id, sound_id } = params;
  const { guild_scheduled_event_id, webhook_id, code } = params;
  if (message_id) return read("message", channel_id, message_id);
  if (channel_id) return read("channel", channel_id);
  if (emoji_id) return read("emoji", guild_id, emoji_id);
  if (sticker_id) return read("sticker", guild_id, sticker_id);
  if (sound_id) return read("sound", guild_id, sound_id);
  if (guild_scheduled_event_id) return read("scheduledEvent", guild_id, guild_scheduled_event_id);
  if (webhook_id) return read("webhook", webhook_id);
  return code ? read("invite", code) : undefined;
}

/** Undefined when the target, or who made it, cannot be read. */
export async function isOthers(attempt: Attempt): Promise<boolean | undefined> {
  const target = await targetOf(attempt);
  if (!target) return undefined;
  const maker = fieldsOf(target["author"] ?? target["inviter"] ?? target["user"])["id"];
  const makerId = maker ?? target["creator_id"] ?? target["owner_id"];
  return makerId === undefined ? undefined : makerId !== attempt.botId;
}
