// What a route can need besides permissions: rank, ownership, and holding what it hands out.
import { Permission } from "../../../generated/values/constants.ts";
import type { Check } from "../../routing/permission-rules.ts";
import { explicitPermissions, type PermissionName } from "../core/compute.ts";
import { compareRoles, highestRole, outranks } from "../core/hierarchy.ts";
import type { PermissionRole } from "../core/objects.ts";
import { fieldsOf, idOf, isOthers, listOf, placeOf, type Fields, type Scene } from "./scene.ts";
import { botBits, labelOf, type Shortfall } from "./shortfall.ts";

type Found = Shortfall[] | Promise<Shortfall[]>;

const because = (reason: string): Shortfall => ({ missing: [], reason });
const nameOf = (role: PermissionRole): string => role.name ?? role.id;

export const CHECK_SHORTFALLS: Record<Check, (scene: Scene) => Found> = {
  async aboveMember(scene) {
    const ids = scene.params["user_id"] ?? scene.bodies?.[0]?.["user_ids"];
    const found: Shortfall[] = [];
    for (const id of [ids ?? []].flat().map(String)) {
      const reason = await whyNotAbove(scene, id);
      if (reason) found.push({ ...because(reason), userIds: [id] });
    }
    return found;
  },

  async aboveRoles(scene) {
    const { guild, bot } = scene;
    return (await namedRoles(scene))
      .filter((role) => role.id !== guild.id && !outranks(guild, bot, role))
      .map((role) => because(whyBelow(scene, role)));
  },

  // Clients send every role's position, renumbered, so it is the order that counts.
  aboveMovedRoles(scene) {
    const { guild, bot, bodies = [] } = scene;
    if (bot.user.id === guild.owner_id) return [];
    const positions = new Map(bodies.map(({ id, position }) => [id, position]));
    const moved = guild.roles.map((role) => ({
      ...role,
      position: Number(positions.get(role.id) ?? role.position),
    }));
    const [before = [], after = []] = [guild.roles, moved].map((roles) =>
      roles.toSorted((a, b) => compareRoles(guild, b, a)),
    );
    const fixed = before.slice(0, before.indexOf(highestRole(guild, bot, "member")) + 1);
    const at = fixed.findIndex((role, index) => role.id !== after[index]?.id);
    if (at < 0) return [];
    const own = nameOf(fixed.at(-1)!);
    return [because(`the bot can move roles only below its highest role, ${own}`)];
  },

  async unmanagedRoles(scene) {
    return (await namedRoles(scene))
      .filter((role) => fieldsOf(role)["managed"])
      .map((role) => because(`${nameOf(role)} is managed by an integration`));
  },

  async notAdministrator({ guild, params, read }) {
    const member = await read("member", guild.id, params["user_id"]!);
    const isAdministrator = member && explicitPermissions(guild, member) & Permission.Administrator;
    return isAdministrator ? [because("an administrator cannot be timed out")] : [];
  },

  holdsPermissions(scene) {
    const role = scene.guild.roles.find(({ id }) => id === scene.params["role_id"]);
    const added = bitsIn(scene.bodies?.[0]?.["permissions"]) & ~bitsIn(role?.permissions);
    return notHeld(added & ~botBits(scene), "grant");
  },

  async holdsOverwrites(scene) {
    const { guild, bot, params, place } = scene;
    const inGuild = botBits(scene);
    if (inGuild & Permission.Administrator) return [];
    const existing = place.channel?.permission_overwrites ?? [];
    const own = new Set([guild.id, bot.user.id, ...bot.roles]);
    if (existing.some(({ id, allow }) => own.has(id) && bitsIn(allow) & Permission.ManageRoles)) {
      return [];
    }
    const body = scene.bodies?.[0] ?? {};
    const sent: Fields[] = params["overwrite_id"]
      ? [{ ...body, id: params["overwrite_id"] }]
      : listOf(body["permission_overwrites"]).map(fieldsOf);
    const added = sent.reduce((bits, { id, allow, deny }) => {
      const old = existing.find((overwrite) => overwrite.id === id);
      return bits | (bitsIn(allow) & ~bitsIn(old?.allow)) | (bitsIn(deny) & ~bitsIn(old?.deny));
    }, 0n);
    if (!params["channel_id"] && added & Permission.ManageRoles) {
      const reason = "only an administrator can set Manage Roles in a new channel";
      return [{ missing: ["Administrator"], reason }];
    }
    const inCategory = botBits(scene, await placeOf(scene, idOf(place.channel?.parent_id)));
    return notHeld(added & ~(inGuild | inCategory), "allow or deny");
  },

  own: async (scene) => ((await isOthers(scene)) ? [because("the message is someone else's")] : []),
};

async function whyNotAbove(scene: Scene, userId: string): Promise<string | undefined> {
  const { guild, bot, read } = scene;
  if (userId === bot.user.id) return "the bot cannot do this to itself";
  if (userId === guild.owner_id) return "nobody can do this to the guild's owner";
  const member = await read("member", guild.id, userId);
  if (!member || outranks(guild, bot, member)) return undefined;
  return `${whyBelow(scene, highestRole(guild, member, "member"))}, which the member has`;
}

function whyBelow({ guild, bot }: Scene, role: PermissionRole): string {
  const isSame = highestRole(guild, bot, "member").id === role.id;
  return `the bot's highest role is ${isSame ? "only" : "below"} ${nameOf(role)}`;
}

/** The roles that a call gives, takes or changes. */
async function namedRoles({ guild, params, bodies, read }: Scene): Promise<PermissionRole[]> {
  const { role_ids, roles } = bodies?.[0] ?? {};
  let ids = new Set([params["role_id"], ...listOf(role_ids)]);
  if (Array.isArray(roles)) {
    const member = await read("member", guild.id, params["user_id"]!);
    ids = new Set<unknown>(roles).symmetricDifference(new Set(member?.roles));
  }
  return guild.roles.filter(({ id }) => ids.has(id));
}

/** A request may give bits as a string or a number. */
function bitsIn(value: unknown): bigint {
  const text = typeof value === "number" ? String(value) : (idOf(value) ?? "");
  return /^\d+$/.test(text) ? BigInt(text) : 0n;
}

function notHeld(bits: bigint, verb: string): Shortfall[] {
  // Of two names for one bit, the later is the current one.
  const names = new Map(Object.entries(Permission).map(([name, bit]) => [bit, name]));
  const missing = [...names].flatMap(([bit, name]) => (bits & bit ? (name as PermissionName) : []));
  const reason = `the bot cannot ${verb} what it lacks itself: ${missing.map(labelOf).join(", ")}`;
  return missing.length > 0 ? [{ missing, reason }] : [];
}
