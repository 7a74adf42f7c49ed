import { expect, test } from "vitest";
import { startBot } from "./bot.ts";
import { logIn, startGuild } from "./gateway/bots.ts";

const hi = { content: "hi" };

test.each([{}, { strict: true }, { permissions: true }, { validate: false }])(
  "with %j, a bot that has left a guild reaches nothing in it",
  async (options) => {
    const { fake, bot } = await startBot(options);
    const guild = fake.addGuild({ channels: [{}] });
    const channelId = guild.channels[0].id;
    const message = await bot.messages.create(channelId, { content: "bye" });
    const webhook = await bot.webhooks.create(channelId, { name: "hook" });
    const invite = await bot.invites.create(channelId, {});
    await bot.guilds.leave(guild.id);

    for (const call of [
      () => bot.channels.get(channelId),
      () => bot.messages.get(channelId, message.id),
      () => bot.messages.create(channelId, hi),
      () => bot.webhooks.get(webhook.id),
      () => bot.invites.delete(invite.code),
    ]) {
      await expect(call()).rejects.toMatchObject({ status: 403, code: 50001 });
    }
    await bot.webhooks.execute(webhook.id, webhook.token, hi);
    expect(fake.transcript(channelId)).toBe("bot: bye\nhook: hi");
  },
);

test("a made-up channel works whichever guilds the bot has left", async () => {
  const { fake, bot } = await startBot();
  const [home] = await bot.guilds.list();
  await bot.guilds.leave(home.id);
  await bot.guilds.leave(fake.addGuild().id);
  expect(await bot.guilds.list()).toEqual([]);

  const { id } = await bot.channels.get(fake.id());
  await bot.messages.create(id, hi);
  await fake.interact("gateway", { channelId: id }).say("hello");
  expect(fake.messages(id)).toHaveLength(2);
});

test("a bot whose member is removed has left the guild", async () => {
  const { fake, channelId } = await startGuild();
  const client = await logIn(fake);
  await fake.interact("gateway", { channelId, userId: fake.botId }).leave();
  await fake.idle();
  expect(client.guilds.cache.size).toBe(0);
  await expect(client.rest.get(`/channels/${channelId}`)).rejects.toMatchObject({ code: 50001 });
});
