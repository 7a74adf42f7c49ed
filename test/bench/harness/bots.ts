import { createPeer, loopbackOrigin, PEERS, TOKEN, type Connection, type Send } from "./peers.ts";

/** `baseline` is routecord from another checkout, and `attached` is discord.js with routecord. */
export const CLIENTS = ["routecord", "baseline", "attached", ...PEERS] as const;
export type ClientName = (typeof CLIENTS)[number] | "undici";

export function labelOf(client: ClientName): string {
  return client === "attached" ? "discord.js with routecord" : client;
}

type Answer = Promise<unknown>;

/** What the workloads do, whichever client does it. */
export interface Bot {
  listRoles(guild: string): Answer;
  addRole(guild: string, user: string, role: string): Answer;
  removeRole(guild: string, user: string, role: string): Answer;
  editCommand(application: string, command: string, body: { description: string }): Answer;
  getChannel(channel: string): Answer;
  editChannel(channel: string, body: { name: string } | { nsfw: boolean }): Answer;
  post(channel: string, body: { content: string }): Answer;
  react(channel: string, message: string, emoji: string): Answer;
  respond(interaction: string, token: string, body: { type: 5 }): Answer;
  followUp(application: string, token: string, body: { content: string }): Answer;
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
    addRole: (...args) => discord.members.addRole(...args),
    removeRole: (...args) => discord.members.removeRole(...args),
    editCommand: (...args) => discord.commands.update(...args),
    getChannel: (...args) => discord.channels.get(...args),
    editChannel: (...args) => discord.channels.update(...args),
    post: (...args) => discord.messages.create(...args),
    react: (...args) => discord.reactions.add(...args),
    respond: (...args) => discord.interactions.respond(...args),
    followUp: (...args) => discord.interactions.createFollowup(...args),
  };
}

async function http2Dispatcher() {
  const { Agent } = await import("undici");
  return new Agent({ allowH2: true, connections: 1, pipelining: 100 });
}

function overRequests(send: Send): Bot {
  const role = (method: "PUT" | "DELETE") => (guild: string, user: string, id: string) =>
    send({ method, path: `/guilds/${guild}/members/${user}/roles/${id}` });
  return {
    listRoles: (guild) => send({ method: "GET", path: `/guilds/${guild}/roles` }),
    addRole: role("PUT"),
    removeRole: role("DELETE"),
    editCommand: (application, command, body) =>
      send({ method: "PATCH", path: `/applications/${application}/commands/${command}`, body }),
    getChannel: (channel) => send({ method: "GET", path: `/channels/${channel}` }),
    editChannel: (channel, body) => send({ method: "PATCH", path: `/channels/${channel}`, body }),
    post: (channel, body) => send({ method: "POST", path: `/channels/${channel}/messages`, body }),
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
    followUp: (application, token, body) =>
      send({ method: "POST", path: `/webhooks/${application}/${token}`, body, anonymous: true }),
  };
}

/** The nth of a run of ids as long as real ones, which the peers' route patterns need. */
export function snowflake(n: number): string {
  return String(1_200_000_000_000_000_000n + BigInt(n));
}
