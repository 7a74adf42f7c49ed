import { once } from "node:events";
import { createFakeDiscord } from "routecord/testing";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { ok, reply } from "../client/scripted-server.ts";
import { attached, attachedRest, CHANNEL, discordJs, GUILD, MESSAGE, USER } from "./compare.ts";

async function loggedIn() {
  const fake = await createFakeDiscord({ limits: false });
  const { channels } = fake.addGuild({ channels: [{ name: "general" }] });
  const client = new discordJs.Client({ intents: ["Guilds"], rest: { api: `${fake.origin}/api` } });
  onTestFinished(() => client.destroy().then(() => fake.close()));
  const typed = attached(client);
  await Promise.all([once(client, "clientReady"), client.login(fake.token)]);
  const channel = client.channels.cache.get(channels[0].id);
  const thread = await channel.threads.create({ name: "thread" });
  const [message, hook] = [await thread.send("a"), await channel.createWebhook({ name: "hook" })];
  return { fake, typed, channel, thread, message, hook };
}

const WRITES = {
  forward: ["messages.create", ({ message, channel }) => message.forward(channel)],
  reply: ["messages.create", ({ message }) => message.reply("b")],
  send: ["messages.create", ({ thread }) => thread.send("b")],
  edit: ["messages.update", ({ message }) => message.edit("b")],
  delete: ["messages.delete", ({ message }) => message.delete()],
  archive: ["channels.update", ({ thread }) => thread.setArchived(true)],
  unarchive: ["channels.update", ({ thread }) => thread.setArchived(false)],
  post: ["webhooks.execute", ({ hook }) => hook.send("b")],
  unhook: ["webhooks.deleteWithToken", ({ hook }) => hook.delete()],
  typed: [
    "messages.delete",
    ({ typed, thread, message }) => typed.messages.delete(thread.id, message.id),
  ],
};

test.each([
  ["forward", "delete"],
  ["reply", "delete"],
  ["edit", "delete"],
  ["edit", "archive"],
  ["send", "archive"],
  ["post", "unhook"],
  ["reply", "typed"],
  ["unarchive", "edit"],
  ["archive", "send"],
])("discord.js's %s and %s, with no await between, arrive in that order", async (...names) => {
  const bot = await loggedIn();
  const writes = names.map((name) => WRITES[name]);
  await Promise.all(writes.map(([, write]) => write(bot)));
  expect(bot.fake.calls.slice(-2).map(({ name }) => name)).toEqual(writes.map(([name]) => name));
});

describe("of two reads that are out together", () => {
  const member = `/guilds/${GUILD}/members/${USER}`;
  const list = `/channels/${CHANNEL}/messages`;

  /** The newer is answered while the older is not. */
  async function overlap(older, newer) {
    const held = [];
    const hold = (response) => held.push(response);
    const { rest } = await attachedRest([ok, hold, ok]);
    await rest.get(older);
    const ended = [];
    const read = (path, name) => rest.get(path).finally(() => ended.push(name));
    const first = read(older, "older");
    await vi.waitFor(() => expect(held).toHaveLength(1));
    const [answered, second] = [once(rest, "response"), read(newer, "newer")];
    await answered;
    return { first, second, ended, older: held[0] };
  }

  test.each([
    [`${list}?limit=10`, `${list}?limit=5`],
    [member, member],
  ])("%s ends before %s, so that discord.js caches the newer", async (...paths) => {
    const { first, second, ended, older } = await overlap(...paths);
    ok(older);
    await Promise.all([first, second]);
    expect(ended).toEqual(["older", "newer"]);
  });

  test("the newer does not wait for the older one's retry", async () => {
    const { first, second, ended, older } = await overlap(`${list}?limit=10`, list);
    reply(503, {})(older);
    await Promise.all([first, second]);
    expect(ended).toEqual(["newer", "older"]);
  });

  test("one of another route waits for nothing", async () => {
    const { first, second, ended, older } = await overlap(member, `${list}/${MESSAGE}`);
    await second;
    ok(older);
    await first;
    expect(ended).toEqual(["newer", "older"]);
  });
});
