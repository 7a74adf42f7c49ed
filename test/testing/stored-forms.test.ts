import { expect, test } from "vitest";
import { startBot } from "./bot.ts";
import { identify } from "./gateway/socket.ts";

const PNG = "data:image/png;base64,AAAA";
const HASH = expect.stringMatching(/^[\da-f]{32}$/);

test("a thread's name is trimmed before it is measured, however it is given", async () => {
  const { fake, bot } = await startBot();
  const hook = await bot.webhooks.create("1", { name: "a" });
  const post = { content: "hi", thread_name: " a b " };
  const { channel_id } = await bot.webhooks.execute(hook.id, hook.token, post, { wait: true });
  const threads = [
    await bot.channels.get(channel_id),
    await bot.threads.create("1", { name: " a b " }),
    await bot.threads.create("1", { name: " a b ", message: { content: "hi" } }),
    await bot.threads.createFromMessage("1", fake.id(), { name: " a b " }),
    await bot.channels.update(channel_id, { name: " a b " }),
  ];
  expect(threads.map(({ name }) => name)).toEqual(threads.map(() => "a b"));
  await expect(bot.threads.create("1", { name: " " })).rejects.toMatchObject({ code: 50035 });
});

test("a role's name is trimmed", async () => {
  const { bot } = await startBot();
  const { id, name } = await bot.roles.create("1", { name: " a b " });
  expect([name, (await bot.roles.update("1", id, { name: " c " })).name]).toEqual(["a b", "c"]);
});

test("an edit of the bot's user is stored, reaches its members, and is announced", async () => {
  const { fake, bot } = await startBot();
  const { id } = fake.addGuild();
  const { names } = await identify(fake);
  await bot.users.updateCurrent({ username: "new", avatar: PNG });
  const user = { username: "new", avatar: HASH };
  expect(await bot.users.getCurrent()).toMatchObject(user);
  expect(await bot.members.get(id, fake.botId)).toMatchObject({ user });
  expect(await names()).toEqual(["GUILD_MEMBER_UPDATE", "USER_UPDATE"]);
});

test("an image comes back as a hash, which marks an animated one, and other text as it is", async () => {
  const { fake, bot } = await startBot();
  const { id } = fake.addGuild();
  await bot.guilds.update(id, { icon: "data:image/gif;base64,AAAA", discovery_splash: PNG });
  const guild = await bot.guilds.update(id, { description: PNG });
  expect(guild).toMatchObject({ discovery_splash: HASH, description: PNG });
  expect(guild.icon).toMatch(/^a_[\da-f]{32}$/);
  expect((await bot.roles.create(id, { icon: PNG })).icon).toEqual(HASH);
  expect((await bot.webhooks.create("1", { name: "a", avatar: PNG })).avatar).toEqual(HASH);
});

test("a null translation is dropped, at any depth", async () => {
  const { fake, bot } = await startBot();
  const named = { name: "a", description: "A", name_localizations: { de: null, fr: "b" } };
  const command = await bot.commands.create(fake.botId, {
    ...named,
    options: [{ type: 3, ...named }],
  });
  for (const each of [command, command.options[0]])
    expect(each.name_localizations).toEqual({ fr: "b" });
});

test("a guild's preview is of the stored guild, with its counts", async () => {
  const { fake, bot } = await startBot();
  const { id } = fake.addGuild({ name: "Guild", members: 2 });
  expect(await bot.guilds.getPreview(id)).toMatchObject({
    name: "Guild",
    approximate_member_count: 3,
  });
});
