// Reads Discord's objects, and refuses those that could give a wrong answer.
import { ArgumentError } from "../../errors/errors.ts";
import { isDm, isThread } from "./channel-kinds.ts";
import type {
  PermissionChannel,
  PermissionGuild,
  PermissionMember,
  PermissionOverwrite,
} from "./objects.ts";

export function checkGuild(guild: PermissionGuild): void {
  if (typeof guild?.owner_id === "string" && Array.isArray(guild.roles)) return;
  throw new ArgumentError("guild", "must have owner_id and roles, as guilds.get returns it");
}

export function checkMember(member: PermissionMember, argument: string): void {
  if (typeof member?.user?.id === "string" && Array.isArray(member.roles)) return;
  throw new ArgumentError(
    argument,
    "must have user and roles. For a message's member, pass { ...member, user: message.author }",
  );
}

/** The overwrites that count in a channel. A thread has its parent's. */
export function overwritesOf(
  guild: PermissionGuild,
  channel: PermissionChannel,
  parent: PermissionChannel | undefined,
): readonly PermissionOverwrite[] {
  if (typeof channel?.type !== "number") {
    throw new ArgumentError("channel", "must be a channel, as channels.get returns it");
  }
  if (isDm(channel)) throw new ArgumentError("channel", "is a DM, which has no permissions");
  if ((channel.guild_id ?? guild.id) !== guild.id) {
    throw new ArgumentError("channel", "is in another guild");
  }
  const holder = isThread(channel) ? parentOf(guild, channel, parent) : channel;
  if (Array.isArray(holder.permission_overwrites)) return holder.permission_overwrites;
  throw new ArgumentError(
    holder === channel ? "channel" : "parent",
    "lacks permission_overwrites, as an interaction's channel does. Fetch it with channels.get",
  );
}

function parentOf(
  guild: PermissionGuild,
  thread: PermissionChannel,
  given: PermissionChannel | undefined,
): PermissionChannel {
  const parent = given ?? guild.channels?.find(({ id }) => id === thread.parent_id);
  if (!parent) {
    throw new ArgumentError("parent", "is needed, as a thread takes its permissions from it");
  }
  if (parent.id !== thread.parent_id) {
    throw new ArgumentError("parent", "is not the channel that the thread's parent_id names");
  }
  return parent;
}

const DIGITS = /^\d{1,100}$/;
const MAX_PARSED = 50_000;
/** Parsing is most of the work, and guilds use few different values. */
const parsed = new Map<string, bigint>();

export function bitsOf(text: string, argument: string): bigint {
  let bits = parsed.get(text);
  if (bits !== undefined) return bits;
  if (!DIGITS.test(text)) {
    throw new ArgumentError(argument, "has permissions that are not a string of digits");
  }
  if (parsed.size >= MAX_PARSED) parsed.clear();
  parsed.set(text, (bits = BigInt(text)));
  return bits;
}
