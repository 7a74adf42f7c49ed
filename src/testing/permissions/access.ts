// What the stored objects allow. Nothing here writes to the store, or makes a row up.
import { Permission } from "../../../generated/values/constants.ts";
import { explicitPermissions, permissionsOf } from "../../permissions/core/compute.ts";
import type {
  PermissionChannel,
  PermissionGuild,
  PermissionMember,
} from "../../permissions/core/objects.ts";
import { CHANNEL, isThreadType } from "../api/constants.ts";
import { idsOf, objectsOf, textOf, type Fields } from "../api/fields.ts";
import type { Rows } from "../store/past.ts";

export function guildIn(store: Rows, id: string): (PermissionGuild & Fields) | undefined {
  const guild = store.find("guild", [id])?.value;
  const roles = store.list("role", id).map(({ value }) => value);
  return guild && ({ ...guild, roles } as unknown as PermissionGuild & Fields);
}

/** One that was never seen has no roles. */
export function memberIn(store: Rows, guildId: string, userId: string): PermissionMember {
  const member = store.find("member", [guildId, userId])?.value;
  const roles = idsOf(member?.roles).filter((id) => store.find("role", [guildId, id]));
  return { user: { id: userId }, ...member, roles };
}

/** A seed or a call may have left out either side of an overwrite. */
export function channelIn(store: Rows, id: string): (PermissionChannel & Fields) | undefined {
  const channel = store.find("channel", [id])?.value;
  const permission_overwrites = objectsOf(channel?.permission_overwrites).map((overwrite) => ({
    id: textOf(overwrite.id),
    allow: textOf(overwrite.allow) || "0",
    deny: textOf(overwrite.deny) || "0",
  }));
  return (
    channel && ({ ...channel, permission_overwrites } as unknown as PermissionChannel & Fields)
  );
}

export interface Place {
  guildId: string;
  /** Left out for the guild as a whole. */
  channelId?: string | undefined;
  nowMs: number;
}

function compute(
  rule: typeof permissionsOf,
  store: Rows,
  userId: string,
  { guildId, channelId = "", nowMs }: Place,
): bigint | undefined {
  const guild = guildIn(store, guildId);
  if (!guild) return undefined;
  const member = memberIn(store, guildId, userId);
  let channel = channelIn(store, channelId);
  const parent = channelIn(store, textOf(channel?.parent_id));
  if (channel?.guild_id !== guildId || (isThreadType(channel.type) && !parent)) channel = undefined;
  return rule(guild, member, channel, parent, { nowMs });
}

/** What an interaction says of a user or the bot. Undefined in a guild that was never seen. */
export function interactionPermissions(
  store: Rows,
  userId: string,
  place: Place,
): bigint | undefined {
  return compute(explicitPermissions, store, userId, place);
}

/** Whether the bot has all these bits. In a guild that was never seen, it has. */
export function botHas(store: Rows, bits: bigint, place: Place): boolean {
  return ((compute(permissionsOf, store, store.botId, place) ?? bits) & bits) === bits;
}

/** A private thread is seen only by its members, and by those who manage threads. */
export function botSees(store: Rows, channelId: string, nowMs: number): boolean {
  if (!store.checksPermissions) return true;
  const channel = store.find("channel", [channelId])?.value;
  const isOutsider =
    channel?.type === CHANNEL.privateThread &&
    !store.find("threadMember", [channelId, store.botId]);
  const bits = Permission.ViewChannel | (isOutsider ? Permission.ManageThreads : 0n);
  return botHas(store, bits, { guildId: textOf(channel?.guild_id), channelId, nowMs });
}

/** resources/channel: a category is also shown to a bot that sees any channel in it. */
export function isShown(store: Rows, channelId: string, nowMs: number): boolean {
  if (botSees(store, channelId, nowMs)) return true;
  return (
    store.find("channel", [channelId])?.value.type === CHANNEL.category &&
    store.list("channel", `${channelId} children`).some(({ ids }) => botSees(store, ids[0]!, nowMs))
  );
}
