import { permissionsOf } from "../../permissions/core/compute.ts";
import { empty, json } from "../api/answer.ts";
import { DAY_MS } from "../api/constants.ts";
import { idsOf, textOf, type Fields } from "../api/fields.ts";
import { refuse } from "../api/refusal.ts";
import { firstIdAt } from "../api/snowflakes.ts";
import { guildIn, memberIn } from "../permissions/access.ts";
import type { Context } from "../store/context.ts";
import { membersNamed, updateUser } from "../store/members.ts";
import { ANY_GUILD, idsIn } from "../store/resources.ts";
import { sortable, type Row } from "../store/store.ts";
import {
  limitOf,
  list,
  page,
  read,
  remove,
  reshape,
  rowOf,
  show,
  update,
  views,
  type Behaviour,
  type Behaviours,
} from "./generic.ts";

function counted(
  { store, call }: Context,
  guild: Row,
  withCounts = call.query.with_counts === true,
): Fields {
  const counts = {
    approximate_member_count: store.count("member", guild.ids[0]!),
    approximate_presence_count: 0,
  };
  return { ...store.view(guild), ...(withCounts && counts) };
}

/** A user who was never seeded as a member is taken to be in every guild, unless the fake is strict. */
function guildsOfUser(context: Context): Row[] {
  const { store, callerId, call } = context;
  const all = store
    .list("guild", "")
    .filter(({ ids }) => !store.lacks("member", [...ids, callerId]));
  const seeded = all.filter(
    ({ ids }) => store.find("member", [...ids, callerId])?.madeUp === false,
  );
  const guilds = seeded.length > 0 ? seeded : all;
  const { before, after = "0" } = call.query as Record<string, string | undefined>;
  const count = limitOf(context, 200);
  return before === undefined
    ? guilds.filter(({ ids }) => sortable(ids[0]!) > sortable(after)).slice(0, count)
    : guilds.filter(({ ids }) => sortable(ids[0]!) < sortable(before)).slice(-count);
}

const listGuilds: Behaviour = (context) => {
  const { store, callerId, call } = context;
  // A bot whose guilds were never said is in one.
  if (store.count("guild", "") === 0 && !store.lacks("guild", ANY_GUILD))
    store.get("guild", [store.homeGuildId]);
  const guilds = callerId === store.botId ? page(context, "guild", "", 200) : guildsOfUser(context);
  return reshape(
    context,
    guilds.map((guild) => {
      const id = guild.ids[0]!;
      const member = memberIn(store, id, callerId);
      const bits = permissionsOf(guildIn(store, id)!, member, undefined, undefined, {
        nowMs: call.arrivedAtMs,
      });
      return {
        ...counted(context, guild),
        owner: guild.value.owner_id === callerId,
        permissions: String(bits),
      };
    }),
  );
};

const listRoles = list("role", "guild_id");

const reorderRoles: Behaviour = (context) => {
  const { store, params, items } = context;
  for (const { id, position } of items) {
    store.update(store.named("role", [params.guild_id!, textOf(id)]), {
      position: position ?? undefined,
    });
  }
  return listRoles(context);
};

const countRoleMembers: Behaviour = ({ store, params: { guild_id } }) => {
  const ids = store.list("role", guild_id!).map((role) => role.ids[1]!);
  const counts = ids
    .filter((id) => id !== guild_id)
    .map((id) => [id, store.count("member", `${guild_id} role ${id}`)]);
  return json(Object.fromEntries(counts));
};

/** The body, with the roles that it names made up if they were never seen. */
function memberFields({ store, params, body }: Context): Fields {
  for (const id of idsOf(body.roles)) {
    if (!store.isGone("role", [params.guild_id!, id])) store.named("role", [params.guild_id!, id]);
  }
  return body;
}

function updateMember(context: Context): Row {
  return context.store.update(rowOf(context, "member"), memberFields(context));
}

const updateOwnMember: Behaviour = (context) =>
  reshape(context, context.store.view(updateMember(context)));

const addMember: Behaviour = (context) => {
  const { store, params } = context;
  const ids = idsIn(params, "member", store);
  if (store.find("member", ids)) return empty();
  if (store.find("ban", ids)) refuse(403, 40007, "The user is banned from this guild.");
  store.delete("ban", ids);
  return show(context, store.add("member", ids, memberFields(context)), 201);
};

const setRole: Behaviour = (context) => {
  const member = rowOf(context, "member");
  const roleId = rowOf(context, "role").ids[1];
  const others = idsOf(member.value.roles).filter((id) => id !== roleId);
  context.store.update(member, {
    roles: context.call.method === "PUT" ? [...others, roleId] : others,
  });
  return empty();
};

const searchMembers: Behaviour = (context) => {
  const { store, params, call } = context;
  const rows = membersNamed(store, params.guild_id!, textOf(call.query.query), limitOf(context, 1));
  return json(views(context, rows));
};

/** Returns false for a user who was banned already, or does not exist. */
function ban({ store, params, call, body }: Context, userId: string): boolean {
  const ids = [params.guild_id!, userId];
  if (store.find("ban", ids)?.madeUp === false || store.lacks("user", [userId])) return false;
  store.add("ban", ids, { reason: call.reason });
  store.delete("member", ids);

  const purgeMs =
    Number(body.delete_message_seconds ?? 0) * 1000 ||
    Number(body.delete_message_days ?? 0) * DAY_MS;
  const from = purgeMs > 0 && sortable(firstIdAt(call.arrivedAtMs - purgeMs));
  for (const message of from ? store.list("message", `by ${userId}`, { from }) : []) {
    const channel = store.find("channel", [textOf(message.value.channel_id)]);
    if (channel?.value.guild_id === params.guild_id) {
      store.changes.inBulk("messages", () => store.delete("message", message.ids));
    }
  }
  return true;
}

const bulkBan: Behaviour = (context) => {
  const result = { banned_users: [] as string[], failed_users: [] as string[] };
  for (const id of new Set(idsOf(context.body.user_ids))) {
    result[ban(context, id) ? "banned_users" : "failed_users"].push(id);
  }
  if (result.banned_users.length === 0) refuse(400, 500000, "Failed to ban users");
  return json(result);
};

export const GUILDS: Behaviours = {
  "GET /users/@me/guilds": listGuilds,
  "DELETE /users/@me/guilds/{}": remove("guild"),
  "GET /guilds/{}": (context) => json(counted(context, rowOf(context, "guild"))),
  "GET /guilds/{}/preview": (context) =>
    reshape(context, counted(context, rowOf(context, "guild"), true)),
  "PATCH /guilds/{}": update("guild"),
  "GET /users/{}": read("user"),
  "GET /users/@me/guilds/{}/member": (context) =>
    reshape(context, context.store.view(rowOf(context, "member"))),
  "GET /users/@me": (context) => reshape(context, rowOf(context, "user").value),
  "PATCH /users/@me": (context) =>
    reshape(context, updateUser(context.store, rowOf(context, "user"), context.body).value),

  "GET /guilds/{}/roles": listRoles,
  "POST /guilds/{}/roles": (context) => {
    const { store, params, body } = context;
    return show(context, store.add("role", [params.guild_id!, store.nextId()], body));
  },
  "PATCH /guilds/{}/roles": reorderRoles,
  "GET /guilds/{}/roles/member-counts": countRoleMembers,
  "GET /guilds/{}/roles/{}": read("role"),
  "PATCH /guilds/{}/roles/{}": update("role"),
  "DELETE /guilds/{}/roles/{}": remove("role"),

  "GET /guilds/{}/members": list("member", "guild_id", 1),
  "GET /guilds/{}/members/search": searchMembers,
  "GET /guilds/{}/members/{}": read("member"),
  "PUT /guilds/{}/members/{}": addMember,
  "PATCH /guilds/{}/members/{}": (context) => show(context, updateMember(context)),
  "DELETE /guilds/{}/members/{}": remove("member"),
  "PATCH /guilds/{}/members/@me": updateOwnMember,
  "PATCH /guilds/{}/members/@me/nick": updateOwnMember,
  "PUT /guilds/{}/members/{}/roles/{}": setRole,
  "DELETE /guilds/{}/members/{}/roles/{}": setRole,

  "GET /guilds/{}/bans": list("ban", "guild_id", 1000),
  "GET /guilds/{}/bans/{}": read("ban"),
  "PUT /guilds/{}/bans/{}": (context) => {
    ban(context, context.params.user_id!);
    return empty();
  },
  "DELETE /guilds/{}/bans/{}": remove("ban"),
  "POST /guilds/{}/bulk-ban": bulkBan,
  "POST /guilds/{}/bulk-ban/v2": bulkBan,
};
