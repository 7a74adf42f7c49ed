// Writes on the real routes, none of them awaited. The guild must end as if each had been.
import { isDeepStrictEqual } from "node:util";
import { credentialsOf } from "../../../src/routing/credentials.ts";
import { limitedRoute } from "../../../src/routing/limited-route.ts";
import { resolvePath } from "../../../src/routing/path.ts";
import { endpointOf } from "../../routing/endpoints.ts";
import { createGuild, EFFECTS, IDS } from "./guild.ts";
import {
  randomBucket,
  randomIncidents,
  randomQueueing,
  randomSetting,
  spreadOut,
} from "./mixed-calls.ts";

const BOT = credentialsOf("token", "Bot");
const ENDPOINTS = new Map(Object.keys(EFFECTS).map((name) => [name, endpointOf(name)]));

/** Writes by topic, as [function, path values, body]. `value` is different for each write. */
function writesOf({ pick, chance }, value) {
  const { guild, application, channel, thread } = IDS;
  const [message, user, role] = [pick(IDS.messages), pick(IDS.users), pick(IDS.roles)];
  const some = (fields) => {
    const entries = Object.entries(fields);
    return Object.fromEntries([pick(entries), ...entries.filter(() => chance(0.2))]);
  };
  const messages = (id) => [
    ["messages.create", [id], { content: value }],
    ["messages.update", [id, message], { content: value }],
    ["messages.delete", [id, message]],
    ["messages.bulkDelete", [id], { messages: [message, "29"] }],
    ["pins.add", [id, message]],
    ["pins.remove", [id, message]],
    ["reactions.add", [id, message, pick(["a", "b"])]],
    ["reactions.remove", [id, message, "a"]],
    ["reactions.clear", [id, message]],
  ];
  const commands = (list, ids) => {
    const id = pick(IDS.commands);
    const command = { name: `command ${id}`, description: value };
    return [
      [`${list}.create`, ids, command],
      [`${list}.update`, [...ids, id], { description: value }],
      [`${list}.delete`, [...ids, id]],
      [`${list}.replaceAll`, ids, [command]],
    ];
  };
  const edit = { name: value, rate_limit_per_user: value };
  const overwrites = [{ id: role, allow: value }];
  const timeout = { communication_disabled_until: value };
  return {
    channel: [
      ["channels.update", [channel], some({ ...edit, topic: value, position: value })],
      ["channels.update", [channel], some({ ...edit, permission_overwrites: overwrites })],
      ["channels.reorder", [guild], [{ id: channel, position: value }]],
      ["channels.setOverwrite", [channel, role], { allow: value }],
      ["channels.deleteOverwrite", [channel, role]],
      chance(0.2) ? ["channels.delete", [channel]] : pick(messages(channel)),
    ],
    messages: messages(channel),
    thread: [
      ["channels.update", [thread], some({ archived: chance(0.5), locked: chance(0.3) })],
      ["channels.update", [thread], some({ ...edit, archived: chance(0.5) })],
      [pick(["threads.addMember", "threads.removeMember"]), [thread, user]],
      ["messages.create", [thread], { content: value }],
      pick(messages(thread)),
      pick(messages(thread)),
    ],
    members: [
      ["members.add", [guild, user], some({ nick: value, roles: [role] })],
      ["members.update", [guild, user], some({ nick: value, roles: [role], ...timeout })],
      [pick(["members.addRole", "members.removeRole"]), [guild, user, role]],
      ["members.kick", [guild, user]],
      [pick(["bans.create", "bans.delete", "bans.delete"]), [guild, user]],
      chance(0.3)
        ? ["bans.bulkCreate", [guild], { user_ids: [user] }]
        : ["members.add", [guild, user], {}],
    ],
    roles: [
      ["roles.update", [guild, role], { name: value }],
      ["roles.reorder", [guild], IDS.roles.map((id) => ({ id, position: value + id }))],
      ["members.addRole", [guild, user, role]],
      chance(0.3)
        ? ["roles.delete", [guild, role]]
        : ["members.update", [guild, user], { roles: [role] }],
    ],
    commands: commands("commands", [application]),
    guildCommands: commands("guildCommands", [application, guild]),
  };
}

export function writesScenario(random) {
  const { pick, times } = random;
  const setting = randomSetting(random);
  const topics = times(1, 2, () => pick(Object.keys(writesOf(random, ""))));
  const buckets = new Map();
  const calls = times(2, pick([4, 8, 30]), (index) => {
    const write = pick(writesOf(random, `value ${index}`)[pick(topics)]);
    const [name, ids, body] = write;
    const target = resolvePath(ENDPOINTS.get(name), ids);
    const route = limitedRoute(target, body, BOT, {
      ...randomQueueing(random),
      limits: setting.limits,
    });
    const family = route.family ?? route.key;
    if (!buckets.has(family)) {
      const model = route.model === "unknown" ? undefined : route.model;
      const bucket = randomBucket(random, family, model);
      buckets.set(family, { ...bucket, family, ignoresMajor: false, roomyResource: undefined });
    }
    return { write, route, bucket: buckets.get(family), process: 0 };
  });
  spreadOut(random, calls, 0.1);
  return { ...setting, calls, incidents: randomIncidents(random, calls), judge: judgeFinalState };
}

function stateAfter(calls, postsReopen) {
  const guild = createGuild(postsReopen);
  for (const [name, ids, body] of calls.map(({ write }) => write)) EFFECTS[name](guild, ids, body);
  return guild;
}

function endsDifferently(applied, postsReopen = false) {
  const inCallOrder = [...new Set(applied)].sort((a, b) => a.ticket - b.ticket);
  return !isDeepStrictEqual(stateAfter(applied, postsReopen), stateAfter(inCallOrder, postsReopen));
}

function judgeFinalState({ fault, excuse }) {
  /** In the order that Discord applied them. A retried write can be here twice. */
  let applied = [];
  return {
    arrived: ({ call }, answer) => answer.applied && applied.push(call),
    finished() {
      if (!endsDifferently(applied)) {
        // To order these, every write to a channel would have to wait for every post to it.
        if (endsDifferently(applied, true))
          excuse("order: a post waits for no edit of its channel, nor other writes for it");
        return;
      }
      for (const call of new Set(applied)) {
        const others = applied.filter((other) => other !== call);
        if (endsDifferently(others)) applied = others;
      }
      const writes = applied.map(({ ticket, write: [name, , body] }) => {
        return `${ticket} ${name}(${Object.keys(body ?? {}).join()})`;
      });
      fault(`the final state is wrong after ${writes.join(", ")}`);
    },
  };
}
