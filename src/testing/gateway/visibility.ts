// What Discord keeps from a bot that lacks a permission. It applies under `permissions: true`.
import { Permission } from "../../../generated/values/constants.ts";
import type { Fields } from "../api/fields.ts";
import { botHas, botSees } from "../permissions/access.ts";
import type { Row, Store } from "../store/store.ts";
import type { GatewayEvent } from "./event.ts";

/** By the start of an event's name. The bot needs one of them. */
const NEEDED: [start: string, permissions: bigint[]][] = [
  ["GUILD_AUDIT_LOG_", [Permission.ViewAuditLog]],
  ["GUILD_BAN_", [Permission.BanMembers, Permission.ViewAuditLog]],
  ["INVITE_", [Permission.ManageChannels]],
];

const OBFUSCATED = 1 << 17;

/** "Obfuscated Channels" in resources/channel: the bot learns only where such a channel is. */
export function obfuscated(store: Store, { ids, value }: Row): Fields {
  const { type, guild_id, position, parent_id } = value;
  const denial = { id: guild_id, type: 0, allow: "0", deny: String(Permission.ViewChannel) };
  return store.build("channel", ids, {
    type,
    guild_id,
    position,
    parent_id,
    name: "___hidden___",
    flags: OBFUSCATED,
    last_message_id: null,
    permission_overwrites: [denial],
  }).value;
}

export function isVisible(store: Store, { name, guildId, channelId }: GatewayEvent): boolean {
  if (!store.checksPermissions || guildId === undefined) return true;
  const needed = NEEDED.find(([start]) => name.startsWith(start))?.[1];
  const place = { guildId, channelId, nowMs: store.now() };
  if (needed) return needed.some((permission) => botHas(store, permission, place));
  return channelId === undefined || botSees(store, channelId, place.nowMs);
}
