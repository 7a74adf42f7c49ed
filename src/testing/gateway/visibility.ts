// What Discord keeps from a bot that lacks a permission. It applies under `permissions: true`.
import { Permission } from "../../../generated/values/constants.ts";
import { botHas, botSees } from "../permissions/access.ts";
import type { Store } from "../store/store.ts";
import type { GatewayEvent } from "./event.ts";

/** By the start of an event's name. The bot needs one of them. */
const NEEDED: [start: string, permissions: bigint[]][] = [
  ["GUILD_AUDIT_LOG_", [Permission.ViewAuditLog]],
  ["GUILD_BAN_", [Permission.BanMembers, Permission.ViewAuditLog]],
  ["INVITE_", [Permission.ManageChannels]],
];

export function seesChannel(store: Store, channelId: string): boolean {
  return !store.checksPermissions || botSees(store, channelId, store.now());
}

export function isVisible(store: Store, { name, guildId, channelId }: GatewayEvent): boolean {
  if (!store.checksPermissions || guildId === undefined) return true;
  const needed = NEEDED.find(([start]) => name.startsWith(start))?.[1];
  const place = { guildId, channelId, nowMs: store.now() };
  if (needed) return needed.some((permission) => botHas(store, permission, place));
  return channelId === undefined || seesChannel(store, channelId);
}
