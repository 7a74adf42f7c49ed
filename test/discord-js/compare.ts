import { createRequire } from "node:module";
import { REST } from "@discordjs/rest";
import { memoryStore } from "routecord";
import { attach } from "routecord/discord.js";
import { expect, onTestFinished } from "vitest";
import { listen } from "../client/scripted-server.ts";

/** discord.js is CommonJS, so it has a copy of @discordjs/rest that `import` does not give. */
export const require = createRequire(import.meta.url);
export const discordJs = require("discord.js");
/** The version that discord.js's agents come from. */
export const undici6 = createRequire(require.resolve("@discordjs/rest"))("undici");

export const TOKEN = "MTIzNDU2.bot-secret.xyz";
export const GUILD = "100000000000000001";
export const CHANNEL = "200000000000000002";
export const USER = "300000000000000003";
export const MESSAGE = "400000000000000004";
export const WEBHOOK = "500000000000000005";
export const HOOK_TOKEN = "hook-secret_".padEnd(68, "x");

/** A server that gives these answers in turn, and the last one from then on. */
export async function serve(script) {
  const seen = [];
  const { server, baseUrl } = await listen(async (request, response) => {
    const bytes = Buffer.concat(await request.toArray().catch(() => []));
    const got = { method: request.method, url: request.url, ...(await contentOf(request, bytes)) };
    script[Math.min(seen.push(got), script.length) - 1](response, got);
  });
  const { origin } = new URL(baseUrl);
  return { seen, server, origin, hosts: { api: `${origin}/api`, cdn: origin, mediaProxy: origin } };
}

/** A form is compared by its parts, since its boundary is random. */
async function contentOf(request, bytes) {
  const { host: _, ...headers } = request.headers;
  if (!headers["content-type"]?.startsWith("multipart/")) {
    return { headers, body: bytes.toString("latin1") };
  }
  const form = await new Response(bytes, { headers }).formData();
  const parts = [...form].map(async ([key, value]) =>
    typeof value === "string"
      ? { key, value }
      : { key, name: value.name, type: value.type, bytes: Buffer.from(await value.arrayBuffer()) },
  );
  const { "content-length": __, ...others } = headers;
  return { headers: { ...others, "content-type": "form" }, body: await Promise.all(parts) };
}

/** Attaches with a limiter of its own, for as long as the test lasts. */
export function attached(target, options = {}) {
  const discord = attach(target, { store: memoryStore(), ...options });
  onTestFinished(() => discord.close());
  return discord;
}

/** A `REST` with `attach`, on a scripted server. */
export async function attachedRest(script, restOptions = {}, attachOptions = {}) {
  const served = await serve(script);
  const rest = new REST({ ...served.hosts, ...restOptions }).setToken(TOKEN);
  return { ...served, rest, discord: attached(rest, attachOptions) };
}

/** All that a program can learn from a result or an error. */
export function outcomeOf(promise) {
  return promise.then(
    (value) => ({ value }),
    (error) => ({ class: error.constructor, name: error.name, message: error.message, ...error }),
  );
}

/** Runs a program without and with `attach`, each time on a new server with the same answers. */
export async function runBoth(script, program, restOptions = {}) {
  const runs = [];
  for (const isAttached of [false, true]) {
    const { seen, origin, hosts } = await serve(script);
    const rest = new REST({ ...hosts, ...restOptions });
    if (isAttached) attached(rest);
    const saw = await program(rest.setToken(TOKEN), origin);
    runs.push({ seen, saw: withoutOrigin(saw, origin) });
  }
  return runs;
}

/** Expects that neither the server nor the program can tell, and returns what both saw. */
export async function same(script, program, restOptions = {}) {
  const [stock, ours] = await runBoth(script, program, restOptions);
  expect(ours).toEqual(stock);
  return ours;
}

export function withoutOrigin(value, origin) {
  if (typeof value === "string") return value.replace(origin, "");
  if (Array.isArray(value)) return value.map((item) => withoutOrigin(item, origin));
  if (value?.constructor !== Object) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, item]) => [name, withoutOrigin(item, origin)]),
  );
}

/** Stores a guild in the fake, with this many of each thing, and returns their ids. */
export function seedGuild(fake, { members = 0, roles = 0, channels = 0 }) {
  const make = (length, fields) => Array.from({ length }, () => ({ ...fields }));
  const guild = fake.addGuild({
    members,
    roles: make(roles, {}),
    channels: make(channels, { type: 0 }),
  });
  return {
    id: guild.id,
    memberIds: guild.members.map(({ user }) => user.id),
    roleIds: guild.roles.map(({ id }) => id),
    channelIds: guild.channels.map(({ id }) => id),
  };
}
