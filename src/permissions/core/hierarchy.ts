import { checkGuild, checkMember } from "./inputs.ts";
import type { PermissionGuild, PermissionMember, PermissionRole } from "./objects.ts";
import { roleOf } from "./role-index.ts";

/**
 * Whether `actor` stands above `target` in the role hierarchy, as it must to kick a member or to
 * give a role. Each is a member or a role. The owner is above all, and Administrator counts for
 * nothing here.
 */
export function outranks(
  guild: PermissionGuild,
  actor: PermissionMember | PermissionRole,
  target: PermissionMember | PermissionRole,
): boolean {
  checkGuild(guild);
  const above = highestRole(guild, actor, "actor");
  const below = highestRole(guild, target, "target");
  if (isOwner(guild, target)) return false;
  return isOwner(guild, actor) || compareRoles(guild, above, below) > 0;
}

/** A role is read from the guild too, so that both positions are of one moment. */
export function highestRole(
  guild: PermissionGuild,
  holder: PermissionMember | PermissionRole,
  argument: string,
): PermissionRole {
  if (isRole(holder)) return roleOf(guild, holder.id, argument);
  checkMember(holder, argument);
  let highest = roleOf(guild, guild.id, "guild");
  for (const id of holder.roles) {
    const role = roleOf(guild, id, argument);
    if (compareRoles(guild, role, highest) > 0) highest = role;
  }
  return highest;
}

/** Positive when `a` is higher. Of two in one position the older is, but `@everyone` never is. */
export function compareRoles(
  guild: Pick<PermissionGuild, "id">,
  a: PermissionRole,
  b: PermissionRole,
): number {
  return (
    Number(b.id === guild.id) - Number(a.id === guild.id) ||
    a.position - b.position ||
    Number(BigInt(b.id) - BigInt(a.id))
  );
}

function isRole(holder: PermissionMember | PermissionRole): holder is PermissionRole {
  return typeof (holder as PermissionRole | undefined)?.position === "number";
}

function isOwner(guild: PermissionGuild, holder: PermissionMember | PermissionRole): boolean {
  return !isRole(holder) && holder.user.id === guild.owner_id;
}
