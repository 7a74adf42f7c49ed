// Which permissions the bot lacks in one place, and the setting that is the cause.
import { Permission } from "../../../generated/values/constants.ts";
import {
  bitsNamed,
  explicitPermissions,
  isTimedOut,
  prerequisitesIn,
  type PermissionName,
} from "../core/compute.ts";
import { bitsOf } from "../core/inputs.ts";
import { roleOf } from "../core/role-index.ts";
import type { Place, Scene } from "./scene.ts";

/** One reason for a refusal. */
export interface Shortfall {
  readonly missing: readonly PermissionName[];
  readonly reason: string;
  /** The bot cannot get into the channel at all, which Discord answers with 50001. */
  readonly noAccess?: boolean;
  /** The members that the bot may not act on. */
  readonly userIds?: readonly string[];
}

/** Of those that a rule can need in a channel, these count in the guild, and no overwrite has them. */
const OF_THE_GUILD = bitsNamed(["ManageGuild", "ViewAuditLog"]);

/** `SendTTSMessages` is "Send TTS Messages". */
export function labelOf(name: string): string {
  return name
    .replaceAll(/(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, " ")
    .replace(" In ", " in ");
}

export function hiddenChannel(channel: string): Shortfall {
  const causes = "it lacks View Channel, is not in the guild, or was not added to a private thread";
  const reason = `the bot cannot see ${channel}: ${causes}`;
  return { missing: ["ViewChannel"], reason, noAccess: true };
}

export function botBits({ guild, bot, nowMs }: Scene, { channel, parent }: Place = {}): bigint {
  const isHere = channel?.guild_id === guild.id;
  return explicitPermissions(guild, bot, isHere ? channel : undefined, parent, { nowMs });
}

/** What stands between the bot and these permissions, their prerequisites included. */
export function shortfallsOf(
  names: readonly PermissionName[],
  scene: Scene,
  given: Place,
): Shortfall[] {
  return names.flatMap((name): Shortfall[] => {
    const place = Permission[name] & OF_THE_GUILD ? {} : given;
    if (place.hidden) return [hiddenChannel(place.hidden)];
    const bits = botBits(scene, place);
    const prerequisites = (place.channel ? prerequisitesIn(place.channel) : [])
      .filter(([, dependents]) => dependents & Permission[name])
      .map(([prerequisite]) => prerequisite);
    return [...new Set([...prerequisites, name])]
      .filter((each) => !(bits & Permission[each]))
      .map((each) => ({
        missing: [each],
        reason: whyMissing(each, scene, place),
        noAccess: each === "ViewChannel" || (each === "Connect" && each !== name),
      }));
  });
}

/** The last step of Discord's order that took the permission away. */
function whyMissing(name: PermissionName, scene: Scene, place: Place): string {
  const { guild, bot, nowMs } = scene;
  const bit = Permission[name];
  const untimed = { ...scene, bot: { ...bot, communication_disabled_until: null } };
  if (isTimedOut(bot, nowMs) && botBits(untimed, place) & bit) {
    return `the bot is timed out until ${bot.communication_disabled_until}`;
  }
  const holder = place.parent ?? place.channel;
  const denying = (holder?.permission_overwrites ?? [])
    .filter(({ deny }) => bitsOf(deny, "channel") & bit)
    .map(({ id }) => id);
  const roles = bot.roles.filter((id) => denying.includes(id));
  const whom = denying.includes(bot.user.id)
    ? "the bot"
    : roles.map((id) => roleOf(guild, id, "member").name ?? id).join(" and ") ||
      (denying.includes(guild.id) && "@everyone");
  return whom
    ? `${labelOf(name)} is denied to ${whom} in #${holder?.name ?? holder?.id}`
    : `none of the bot's roles has ${labelOf(name)}`;
}
