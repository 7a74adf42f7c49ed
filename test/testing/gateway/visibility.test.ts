import { Permission as P } from "routecord";
import { expect, test } from "vitest";
import { allow, deny, startGuild, TALK } from "../../permissions/guild.ts";
import { logIn } from "./bots.ts";
import { identify } from "./socket.ts";

/** A category, with a channel that has a public and a private thread. Only one role sees them. */
async function start(botPermissions = TALK | P.ManageRoles) {
  const started = await startGuild(botPermissions, ({ everyone, role, channel }) => {
    const permission_overwrites = [deny(everyone, P.ViewChannel), allow(role, P.ViewChannel)];
    return {
      roles: [{ id: role }],
      channels: [
        { id: "4", type: 4, name: "private", permission_overwrites },
        { id: channel, parent_id: "4", name: "staff", topic: "secret", permission_overwrites },
        { id: "11", type: 11, parent_id: channel },
        { id: "12", type: 12, parent_id: channel },
      ],
    };
  });
  const { bot, ids } = started;
  return { ...started, giveRole: () => bot.members.addRole(ids.everyone, ids.bot, ids.role) };
}

test("a channel that the bot cannot see arrives obfuscated, and without its threads", async () => {
  const { fake, ids } = await start();
  const [guild] = (await identify(fake)).guilds;
  expect(guild.channels[1]).toMatchObject({
    id: ids.channel,
    parent_id: "4",
    name: "___hidden___",
    topic: null,
    flags: 1 << 17,
    permission_overwrites: [deny(ids.everyone, P.ViewChannel)],
  });
  expect(JSON.stringify(guild)).not.toMatch(/staff|secret|"private"/);
  expect(guild.threads).toEqual([]);
});

test("a channel's events are obfuscated from the change that hides it", async () => {
  const { fake, bot, ids, giveRole } = await start();
  await giveRole();
  const { read } = await identify(fake);
  await bot.channels.deleteOverwrite(ids.channel, ids.role);
  expect(await read()).toMatchObject([{ t: "CHANNEL_UPDATE", d: { name: "___hidden___" } }]);
});

test("a deleted channel takes in silence the threads that the bot could not see", async () => {
  const { fake, bot, ids, giveRole } = await start(TALK | P.ManageRoles | P.ManageChannels);
  await giveRole();
  const { read } = await identify(fake);
  await bot.channels.delete(ids.channel);
  expect(await read()).toMatchObject([
    { t: "CHANNEL_DELETE", d: { name: "staff" } },
    { t: "THREAD_DELETE", d: { id: "11" } },
  ]);
});

test("a category is shown if any channel in it is", async () => {
  const { fake, bot, guild } = await startGuild(TALK, ({ everyone }) => ({
    channels: [
      { id: "4", type: 4, name: "open", permission_overwrites: [deny(everyone, P.ViewChannel)] },
      { parent_id: "4" },
    ],
  }));
  expect((await identify(fake)).guilds[0].channels[0].name).toBe("open");
  expect(await bot.channels.list(guild.id)).toHaveLength(2);
});

test("a bot that gains access is sent the channels whole, and the threads that it sees", async () => {
  const { fake, ids, giveRole } = await start();
  const { read } = await identify(fake);
  await giveRole();
  expect(await read()).toMatchObject([
    { t: "GUILD_MEMBER_UPDATE" },
    { t: "CHANNEL_UPDATE", d: { name: "private" } },
    { t: "CHANNEL_UPDATE", d: { name: "staff", topic: "secret", flags: 0 } },
    { t: "THREAD_LIST_SYNC", d: { channel_ids: ["4", ids.channel], threads: [{ id: "11" }] } },
  ]);
});

test("a bot that gains Manage Threads is sent the private threads", async () => {
  const { fake, bot, ids } = await startGuild(TALK | P.ManageRoles, ({ role, channel }) => ({
    roles: [{ id: role, permissions: String(P.ManageThreads) }],
    channels: [{ id: channel }, { id: "12", type: 12, parent_id: channel }, {}],
  }));
  const { read } = await identify(fake);
  await bot.members.addRole(ids.everyone, ids.bot, ids.role);
  expect(await read()).toMatchObject([
    { t: "GUILD_MEMBER_UPDATE" },
    { t: "THREAD_LIST_SYNC", d: { channel_ids: [ids.channel], threads: [{ id: "12" }] } },
  ]);
});

test("discord.js hears the messages of a thread whose channel it has gained", async () => {
  const { fake, giveRole } = await start();
  const client = await logIn(fake);
  const heard = [];
  client.on("messageCreate", ({ content }) => void heard.push(content));
  const user = fake.interact("gateway", { channelId: "11" });
  await user.say("before");
  await giveRole();
  await user.say("after");
  await fake.idle();
  expect(heard).toEqual(["after"]);
});
