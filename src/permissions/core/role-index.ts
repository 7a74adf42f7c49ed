// Finds a member's roles without a scan of the guild's, which would be most of the work.
import { ArgumentError } from "../../errors/errors.ts";
import { bitsOf } from "./inputs.ts";
import type { PermissionGuild, PermissionMember, PermissionRole } from "./objects.ts";

interface Entry {
  /** The role's place in `guild.roles`. */
  at: number;
  /** Its permissions as they were last read, and their bits. */
  text?: string;
  bits: bigint;
  /** The last `heldRoles` that found it. It stands in for a set, which would be slow to build. */
  heldIn: number;
}

type Index = Map<string, Entry>;

/** Every hit is checked against the list, so a guild may be changed in place. */
const indexes = new WeakMap<readonly PermissionRole[], Index>();
let lookups = 0;

function indexOf({ roles }: PermissionGuild): Index {
  let index = indexes.get(roles);
  if (!index) indexes.set(roles, (index = new Map()));
  return index;
}

function entryOf(index: Index, guild: PermissionGuild, id: string, argument: string): Entry {
  const seen = index.get(id);
  if (seen && guild.roles[seen.at]?.id === id) return seen;
  for (const [at, role] of guild.roles.entries()) {
    index.getOrInsert(role.id, { at, bits: 0n, heldIn: 0 }).at = at;
  }
  const entry = index.get(id);
  if (entry && guild.roles[entry.at]?.id === id) return entry;
  throw id === guild.id
    ? new ArgumentError("guild", "lacks its @everyone role")
    : new ArgumentError(
        argument,
        `names the role ${id}, which guild.roles lacks. Fetch both again`,
      );
}

/** `argument` is what named the role. */
export function roleOf(guild: PermissionGuild, id: string, argument: string): PermissionRole {
  return guild.roles[entryOf(indexOf(guild), guild, id, argument).at]!;
}

export interface HeldRoles {
  /** All that they and `@everyone` allow. */
  readonly bits: bigint;
  /** Good until the next `heldRoles`. */
  has(id: string): boolean;
}

export function heldRoles(guild: PermissionGuild, member: PermissionMember): HeldRoles {
  const index = indexOf(guild);
  const lookup = ++lookups;
  const take = (id: string): bigint => {
    const entry = entryOf(index, guild, id, "member");
    const { permissions } = guild.roles[entry.at]!;
    if (entry.text !== permissions || !permissions) entry.bits = bitsOf(permissions, "guild");
    entry.text = permissions;
    entry.heldIn = lookup;
    return entry.bits;
  };
  let bits = take(guild.id);
  for (const id of member.roles) bits |= take(id);
  return { bits, has: (id) => index.get(id)?.heldIn === lookup };
}
