// topics/permissions in Discord's docs.
import { Permission } from "../../../generated/values/constants.ts";
import { ArgumentError } from "../../errors/errors.ts";
import { isThread, isVoice } from "./channel-kinds.ts";
import { bitsOf, checkGuild, checkMember, overwritesOf } from "./inputs.ts";
import type {
  PermissionChannel,
  PermissionGuild,
  PermissionMember,
  PermissionOverwrite,
} from "./objects.ts";
import { heldRoles, type HeldRoles } from "./role-index.ts";

export type PermissionName = keyof typeof Permission;

export interface PermissionsOptions {
  /** When to judge a timeout, in milliseconds since 1970. Default: now. */
  readonly nowMs?: number | undefined;
}

export function bitsNamed(names: readonly PermissionName[]): bigint {
  return names.reduce((bits, name) => bits | Permission[name], 0n);
}

const ALL = bitsNamed(Object.keys(Permission) as PermissionName[]);
const KEPT_IN_TIMEOUT = bitsNamed(["ViewChannel", "ReadMessageHistory"]);
const NEED_SENDING = bitsNamed(["MentionEveryone", "SendTTSMessages", "AttachFiles", "EmbedLinks"]);

/** The docs name only ManageChannels and reading messages. The rest follow from not getting in. */
const NEED_CONNECTING = bitsNamed([
  "ManageChannels",
  "ManageRoles",
  "ReadMessageHistory",
  "Speak",
  "Stream",
  "PrioritySpeaker",
  "MuteMembers",
  "DeafenMembers",
  "MoveMembers",
  "UseVAD",
  "RequestToSpeak",
  "UseSoundboard",
  "UseExternalSounds",
  "UseEmbeddedActivities",
  "SetVoiceChannelStatus",
]);

/** Without the first, the others are implicitly denied. */
type Prerequisite = readonly [name: PermissionName, dependents: bigint];

const IN_TEXT: readonly Prerequisite[] = [
  ["ViewChannel", -1n],
  ["SendMessages", NEED_SENDING],
];
const IN_THREAD: readonly Prerequisite[] = [
  ["ViewChannel", -1n],
  ["SendMessagesInThreads", NEED_SENDING | Permission.SendMessages],
];
const IN_VOICE: readonly Prerequisite[] = [...IN_TEXT, ["Connect", NEED_CONNECTING]];

export function prerequisitesIn(channel: PermissionChannel): readonly Prerequisite[] {
  return isThread(channel) ? IN_THREAD : isVoice(channel) ? IN_VOICE : IN_TEXT;
}

/**
 * What a member may do in a guild, or in one of its channels, as bits of `Permission`.
 *
 * A thread also needs its `parent`, and there `SendMessages` follows `SendMessagesInThreads`.
 * Whether the member has been added to a private thread is not part of the answer.
 */
export function permissionsOf(
  guild: PermissionGuild,
  member: PermissionMember,
  channel?: PermissionChannel,
  parent?: PermissionChannel,
  options?: PermissionsOptions,
): bigint {
  let bits = explicitPermissions(guild, member, channel, parent, options);
  if (channel === undefined || bits === ALL) return bits;
  if (isThread(channel)) bits |= Permission.SendMessages;
  for (const [name, dependents] of prerequisitesIn(channel)) {
    if (!(bits & Permission[name])) bits &= ~dependents;
  }
  return bits;
}

/** As `permissionsOf`, before implicit denials. Discord sends these in an interaction. */
export function explicitPermissions(
  guild: PermissionGuild,
  member: PermissionMember,
  channel?: PermissionChannel,
  parent?: PermissionChannel,
  options?: PermissionsOptions,
): bigint {
  checkGuild(guild);
  checkMember(member, "member");
  const overwrites = channel === undefined ? undefined : overwritesOf(guild, channel, parent);
  const held = heldRoles(guild, member);
  let { bits } = held;
  if (bits & Permission.Administrator || member.user.id === guild.owner_id) return ALL;
  if (overwrites) bits = applyOverwrites(held, overwrites, guild, member);
  return isTimedOut(member, options?.nowMs) ? bits & KEPT_IN_TIMEOUT : bits;
}

/** Those of `@everyone` come first, then all the member's roles' as one, then the member's own. */
function applyOverwrites(
  held: HeldRoles,
  overwrites: readonly PermissionOverwrite[],
  guild: PermissionGuild,
  member: PermissionMember,
): bigint {
  let { bits } = held;
  let allow = 0n;
  let deny = 0n;
  let own: PermissionOverwrite | undefined;
  for (const overwrite of overwrites) {
    if (overwrite.id === guild.id) bits = apply(bits, overwrite);
    else if (overwrite.id === member.user.id) own = overwrite;
    else if (held.has(overwrite.id)) {
      allow |= bitsOf(overwrite.allow, "channel");
      deny |= bitsOf(overwrite.deny, "channel");
    }
  }
  bits = (bits & ~deny) | allow;
  return own ? apply(bits, own) : bits;
}

function apply(bits: bigint, { allow, deny }: PermissionOverwrite): bigint {
  return (bits & ~bitsOf(deny, "channel")) | bitsOf(allow, "channel");
}

export function isTimedOut(member: PermissionMember, nowMs: number | undefined): boolean {
  if (!member.communication_disabled_until) return false;
  const untilMs = Date.parse(member.communication_disabled_until);
  if (!Number.isNaN(untilMs)) return untilMs > (nowMs ?? Date.now());
  throw new ArgumentError("member", "has a communication_disabled_until that is not a time");
}
