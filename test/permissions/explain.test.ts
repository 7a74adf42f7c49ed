import { Client, EmbedBuilder, REST, Routes } from "discord.js";
import { Permission as P } from "routecord";
import { attach } from "routecord/discord.js";
import { explainDenial } from "routecord/permissions";
import { expect, onTestFinished, test } from "vitest";
import { allow, deny, startGuild, TALK } from "./guild.ts";

const hi = { content: "hi" };
const caught = (promise) =>
  promise.then(
    () => expect.unreachable(),
    (error) => error,
  );
const news = (ids, ...permission_overwrites) => ({
  id: ids.channel,
  name: "news",
  permission_overwrites,
});
const why = async (bot, promise) => explainDenial(bot, await caught(promise));

test.each([
  ["Send Messages is denied to @everyone in #news", (ids) => [deny(ids.everyone, P.SendMessages)]],
  [
    "Send Messages is denied to Muted in #news",
    (ids) => [allow(ids.everyone, P.SendMessages), deny(ids.role, P.SendMessages)],
  ],
  [
    "Send Messages is denied to the bot in #news",
    (ids) => [deny(ids.bot, P.SendMessages, 1), deny(ids.role, P.SendMessages)],
  ],
])("it names the overwrite that decided: %s", async (message, overwritesOf) => {
  const { fake, bot, guild, ids } = await startGuild(TALK, (ids) => ({
    roles: [{ id: ids.role, name: "Muted" }],
    channels: [news(ids, ...overwritesOf(ids))],
    members: [{ user: { id: ids.bot }, roles: [ids.role] }],
  }));
  expect(await why(bot, bot.messages.create(ids.channel, hi))).toEqual({
    missing: ["SendMessages"],
    message,
    known: true,
  });
  expect(
    fake.calls
      .slice(1)
      .map(({ url }) => url)
      .toSorted(),
  ).toEqual([
    `/channels/${ids.channel}`,
    `/guilds/${guild.id}`,
    `/guilds/${guild.id}/members/${ids.bot}`,
    "/users/@me",
  ]);
});

test("it lists all that this call lacks, and nothing that it did not need", async () => {
  const { bot, ids } = await startGuild(TALK, (ids) => ({ channels: [news(ids)] }));
  const body = { tts: true, embeds: [{ title: "a" }] };
  expect(await why(bot, bot.messages.create(ids.channel, body))).toEqual({
    missing: ["SendTTSMessages", "EmbedLinks"],
    message:
      "none of the bot's roles has Send TTS Messages; none of the bot's roles has Embed Links",
    known: true,
  });
});

test.each([
  ["bytes", () => "a"],
  ["a stream", () => new Response("a").body],
])("it reads the fields of an upload of %s", async (_, data) => {
  const { bot, ids } = await startGuild(TALK, (ids) => ({ channels: [news(ids)] }));
  const body = { embeds: [{ title: "a" }], files: [{ name: "a.txt", data: data() }] };
  const { missing } = await why(bot, bot.messages.create(ids.channel, body));
  expect(missing).toEqual(["EmbedLinks", "AttachFiles"]);
});

test("it names the permission whose lack denies another", async () => {
  const { bot, ids } = await startGuild(TALK | P.ManageChannels, (ids) => ({
    channels: [{ ...news(ids), type: 2 }],
  }));
  const error = await caught(bot.channels.update(ids.channel, { name: "new" }));
  expect(error.code).toBe(50001);
  expect((await explainDenial(bot, error)).missing).toEqual(["Connect"]);
});

test("it says that the bot cannot see a channel", async () => {
  const { bot, ids } = await startGuild(TALK, (ids) => ({
    channels: [news(ids, deny(ids.everyone, P.ViewChannel))],
  }));
  expect(await why(bot, bot.messages.create(ids.channel, hi))).toMatchObject({
    missing: ["ViewChannel"],
    message: expect.stringContaining(`the bot cannot see the channel ${ids.channel}`),
  });
});

test("it says that the bot is timed out", async () => {
  const until = "2999-01-01T00:00:00.000Z";
  const { bot, ids } = await startGuild(TALK, (ids) => ({
    channels: [news(ids)],
    members: [{ user: { id: ids.bot }, communication_disabled_until: until }],
  }));
  const { message } = await why(bot, bot.messages.create(ids.channel, hi));
  expect(message).toMatch(/^the bot is timed out until 2999-01-01/);
});

test("it explains the hierarchy", async () => {
  const { bot, guild, ids } = await startGuild(P.Administrator, (ids) => ({
    roles: [{ id: ids.role, name: "Moderator", position: 9 }],
    members: [{ roles: [ids.role] }, {}],
  }));
  const [moderator, member] = guild.members.map(({ user }) => user.id);
  const said = async (promise) => (await why(bot, promise)).message;
  expect(await why(bot, bot.members.addRole(guild.id, member, ids.role))).toEqual({
    missing: [],
    message: "the bot's highest role is below Moderator",
    known: true,
  });
  expect(await said(bot.members.kick(guild.id, moderator))).toBe(
    "the bot's highest role is below Moderator, which the member has",
  );
  expect(await said(bot.bans.create(guild.id, guild.ownerId, {}))).toContain("the guild's owner");
  expect(await said(bot.members.update(guild.id, ids.bot, { nick: "a" }))).toContain("to itself");
});

test("following a channel is judged in the guild that follows", async () => {
  const { fake, bot, ids } = await startGuild(TALK, (ids) => ({
    channels: [{ ...news(ids), type: 5 }],
  }));
  const follow = (botPermissions) => {
    const [{ id }] = fake.addGuild({ botPermissions, channels: [{}] }).channels;
    return bot.channels.follow(ids.channel, { webhook_channel_id: id });
  };
  expect((await why(bot, follow(TALK))).missing).toEqual(["ManageWebhooks"]);
  await follow(TALK | P.ManageWebhooks);
});

test.each([false, true])("it takes discord.js's error (attached: %s)", async (isAttached) => {
  const { fake, bot, ids } = await startGuild(TALK, (ids) => ({ channels: [news(ids)] }));
  const client = new Client({ intents: [], rest: { api: `${fake.origin}/api` } });
  onTestFinished(() => client.destroy());
  const discord = isAttached ? attach(client) : bot;
  const rest: REST = client.rest.setToken("a");
  const error = await caught(
    rest.post(Routes.channelMessages(ids.channel), {
      body: { tts: false, embeds: [new EmbedBuilder().setTitle("a")] },
      files: [{ name: "a.txt", data: "a" }],
    }),
  );
  expect(error).toMatchObject({ name: "DiscordAPIError[50013]", message: "Missing Permissions" });
  expect(error).not.toHaveProperty("needs");
  expect((await explainDenial(discord, error)).missing).toEqual(["EmbedLinks", "AttachFiles"]);
});

test("where it cannot tell, it says so and blames nothing", async () => {
  const { fake, bot, guild, ids } = await startGuild(TALK | P.AttachFiles, (ids) => ({
    channels: [news(ids)],
  }));
  const expectUnknown = async (error, text) =>
    expect(await explainDenial(bot, error)).toEqual({
      missing: [],
      message: expect.stringMatching(new RegExp(`^cannot tell why: .*${text}`)),
      known: false,
    });
  // A copy of an error does not have the call's body.
  const original = await caught(bot.messages.create(ids.channel, { embeds: [{ title: "a" }] }));
  await expectUnknown(JSON.parse(JSON.stringify(original)), "may be.*Embed Links");

  const forbidden = { status: 403, code: 50013, message: "Missing Permissions" };
  for (const name of ["messages.create", "users.get", "members.list"]) fake.fail(name, forbidden);
  const denied = await caught(bot.messages.create(ids.channel, hi));
  await expectUnknown(denied, "now has all");
  await expectUnknown(await caught(bot.members.list(guild.id)), "Server Members intent");
  await expectUnknown(await caught(bot.users.get(ids.bot)), "not known");
  const dm = await bot.users.createDm({ recipient_id: fake.id() });
  await expectUnknown(await caught(bot.messages.create(dm.id, hi)), "DM");
  fake.fail("guilds.get", { status: 400, message: "Broken" });
  await expectUnknown(denied, "reading the guild failed.*Broken");

  const made = fake.calls.length;
  for (const other of [undefined, "text", new Error("a")]) await expectUnknown(other, "not about");
  expect(fake.calls).toHaveLength(made);
});

test("an abort rejects, and so does something that is no client", async () => {
  const { bot, guild } = await startGuild(TALK);
  const error = await caught(bot.bans.list(guild.id));
  const signal = AbortSignal.abort(new Error("Stop"));
  await expect(explainDenial(bot, error, { signal })).rejects.toThrow("Stop");
  await expect(explainDenial({ rest: {} }, error)).rejects.toThrow("createClient or attach");
});
