import {
  createPeer,
  loopbackOrigin,
  RACE_PEERS,
  TOKEN,
  type Connection,
  type Send,
} from "./peers.ts";

/** `baseline` is routecord from another checkout, and `attached` is discord.js with routecord. */
export const CLIENTS = ["routecord", "baseline", "attached", ...RACE_PEERS] as const;
export type ClientName = (typeof CLIENTS)[number] | "undici";

export function labelOf(client: ClientName): string {
  return client === "attached" ? "discord.js with routecord" : client;
}

type Answer = Promise<unknown>;
type Text = { content: string };
type NewChannel = {
  name: string;
  permission_overwrites: { id: string; type: 0 | 1; allow?: string; deny?: string }[];
};

/** What the workloads do, whichever client does it. */
export interface Bot {
  getGuild(guild: string): Answer;
  listRoles(guild: string): Answer;
  getRole(guild: string, role: string): Answer;
  listChannels(guild: string): Answer;
  createChannel(guild: string, body: NewChannel): Promise<{ id: string }>;
  addRole(guild: string, user: string, role: string): Answer;
  removeRole(guild: string, user: string, role: string): Answer;
  editCommand(application: string, command: string, body: { description: string }): Answer;
  getChannel(channel: string): Answer;
  editChannel(channel: string, body: { name: string } | { nsfw: boolean }): Answer;
  post(channel: string, body: Text): Promise<{ id: string }>;
  edit(channel: string, message: string, body: Text): Answer;
  pin(channel: string, message: string): Answer;
  react(channel: string, message: string, emoji: string): Answer;
  respond(interaction: string, token: string, body: { type: 5 }): Answer;
  followUp(application: string, token: string, body: Text): Answer;
  editReply(application: string, token: string, body: Text): Answer;
  postByWebhook(webhook: string, token: string, body: Text): Answer;
}

export async function createBot(name: ClientName, connection: Connection): Promise<Bot> {
  if (name !== "routecord" && name !== "baseline") {
    return overRequests(await createPeer(name, connection));
  }

  const { baseUrl, token = TOKEN, globalPerSecond = 50 } = connection;
  loopbackOrigin(baseUrl);
  const { createClient } = await import("routecord");
  const dispatcher = connection.http2 ? await http2Dispatcher() : undefined;
  const discord = createClient({ token, baseUrl, dispatcher, limits: { globalPerSecond } });
  return {
    listRoles: (...args) => discord.roles.list(...args),
    getGuild: (...args) => discord.guilds.get(...args),
    getRole: (...args) => discord.roles.get(...args),
    listChannels: (...args) => discord.channels.list(...args),
    createChannel: (...args) => discord.channels.create(...args),
    addRole: (...args) => discord.members.addRole(...args),
    removeRole: (...args) => discord.members.removeRole(...args),
    editCommand: (...args) => discord.commands.update(...args),
    getChannel: (...args) => discord.channels.get(...args),
    editChannel: (...args) => discord.channels.update(...args),
    post: (...args) => discord.messages.create(...args),
    edit: (...args) => discord.messages.update(...args),
    pin: (...args) => discord.pins.add(...args),
    react: (...args) => discord.reactions.add(...args),
    respond: (...args) => discord.interactions.respond(...args),
    followUp: (...args) => discord.interactions.createFollowup(...args),
    editReply: (...args) => discord.interactions.updateOriginal(...args),
    postByWebhook: (...args) => discord.webhooks.execute(...args),
  };
}

async function http2Dispatcher() {
  const { Agent } = await import("undici");
  return new Agent({ allowH2: true, connections: 1, pipelining: 100 });
}

function overRequests(send: Send): Bot {
  const role = (method: "PUT" | "DELETE") => (guild: string, user: string, id: string) =>
    send({ method, path: `/guilds/${guild}/members/${user}/roles/${id}` });
  const create = (path: `/${string}`, body: Text | NewChannel) =>
    send({ method: "POST", path, body }) as Promise<{ id: string }>;
  const postByWebhook: Bot["postByWebhook"] = (webhook, token, body) =>
    send({ method: "POST", path: `/webhooks/${webhook}/${token}`, body, anonymous: true });
  return {
    getGuild: (guild) => send({ method: "GET", path: `/guilds/${guild}` }),
    getRole: (guild, id) => send({ method: "GET", path: `/guilds/${guild}/roles/${id}` }),
    listChannels: (guild) => send({ method: "GET", path: `/guilds/${guild}/channels` }),
    createChannel: (guild, body) => create(`/guilds/${guild}/channels`, body),
    listRoles: (guild) => send({ method: "GET", path: `/guilds/${guild}/roles` }),
    addRole: role("PUT"),
    removeRole: role("DELETE"),
    editCommand: (application, command, body) =>
      send({ method: "PATCH", path: `/applications/${application}/commands/${command}`, body }),
    getChannel: (channel) => send({ method: "GET", path: `/channels/${channel}` }),
    editChannel: (channel, body) => send({ method: "PATCH", path: `/channels/${channel}`, body }),
    post: (channel, body) => create(`/channels/${channel}/messages`, body),
    edit: (channel, message, body) =>
      send({ method: "PATCH", path: `/channels/${channel}/messages/${message}`, body }),
    pin: (channel, message) =>
      send({ method: "PUT", path: `/channels/${channel}/messages/pins/${message}` }),
    react: (channel, message, emoji) =>
      send({
        method: "PUT",
        path: `/channels/${channel}/messages/${message}/reactions/${encodeURIComponent(emoji)}/@me`,
      }),
    respond: (id, token, body) =>
      send({
        method: "POST",
        path: `/interactions/${id}/${token}/callback`,
        body,
        anonymous: true,
      }),
    followUp: postByWebhook,
    editReply: (application, token, body) =>
      send({
        method: "PATCH",
        path: `/webhooks/${application}/${token}/messages/@original`,
        body,
        anonymous: true,
      }),
    postByWebhook,
  };
}

/** The nth of a run of ids as long as real ones, which the peers' route patterns need. */
export function snowflake(n: number): string {
  return String(1_200_000_000_000_000_000n + BigInt(n));
}
