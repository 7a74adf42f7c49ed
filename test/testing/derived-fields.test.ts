import { expect, test } from "vitest";
import { startBot } from "./bot.ts";
import { identify } from "./gateway/socket.ts";

const hi = { content: "hi" };
const [SUPPRESS_EMBEDS, HAS_THREAD] = [1 << 2, 1 << 5];

async function start() {
  const { fake, bot } = await startBot();
  const channelId = fake.addGuild({ channels: [{}] }).channels[0].id;
  const message = await bot.messages.create(channelId, { ...hi, embeds: [{ title: "a" }] });
  const reread = ({ id }) => bot.messages.get(channelId, id);
  return { fake, bot, channelId, message, reread };
}

test("a message has HAS_THREAD while its thread exists, and each change is an update", async () => {
  const { fake, bot, channelId, message, reread } = await start();
  const { read } = await identify(fake);
  const updates = async () => (await read()).filter(({ t }) => t === "MESSAGE_UPDATE");
  const { id } = await bot.threads.createFromMessage(channelId, message.id, { name: "a" });
  expect(await updates()).toMatchObject([{ d: { id, flags: HAS_THREAD, thread: { id } } }]);

  await bot.messages.update(channelId, id, { flags: 0 });
  expect((await reread(message)).flags).toBe(HAS_THREAD);
  await read();
  await bot.channels.delete(id);
  expect(await updates()).toMatchObject([{ d: { id, flags: 0 } }]);

  const alone = await bot.threads.create(channelId, { name: "b", type: 11 });
  expect((await reread(alone)).flags).toBe(HAS_THREAD);
});

test("total_message_sent keeps counting a deleted message, with no Thread Update", async () => {
  const { fake, bot, channelId, message } = await start();
  const { id } = await bot.threads.createFromMessage(channelId, message.id, { name: "a" });
  const { names } = await identify(fake);
  await bot.messages.create(id, hi);
  await bot.messages.delete(id, (await bot.messages.create(id, hi)).id);
  expect(await bot.channels.get(id)).toMatchObject({ message_count: 1, total_message_sent: 2 });
  expect(await names()).not.toContain("THREAD_UPDATE");
});

test("referenced_message is the message as it is now, and null once it is deleted", async () => {
  const { fake, bot, channelId, message, reread } = await start();
  const replyTo = ({ id }) =>
    bot.messages.create(channelId, { ...hi, message_reference: { message_id: id } });
  const reply = await replyTo(message);
  expect((await replyTo(reply)).referenced_message).not.toHaveProperty("referenced_message");
  const thread = await bot.threads.createFromMessage(channelId, message.id, { name: "a" });
  const referenced = async () =>
    [await reread(reply), ...(await bot.messages.list(thread.id))].map(
      (each) => each.referenced_message,
    );

  await bot.messages.update(channelId, message.id, { content: "new" });
  expect(await referenced()).toMatchObject([{ content: "new" }, { content: "new" }]);
  await bot.messages.delete(channelId, message.id);
  expect(await referenced()).toEqual([null, null]);
  expect(fake.transcript(channelId)).toBe("bot (to a deleted message): hi\nbot (to bot): hi");
});

test("SUPPRESS_EMBEDS hides a message's embeds until it is cleared", async () => {
  const { bot, channelId, message } = await start();
  const embedsWith = async (flags) =>
    (await bot.messages.update(channelId, message.id, { flags })).embeds;
  expect(await embedsWith(SUPPRESS_EMBEDS)).toEqual([]);
  expect(await embedsWith(0)).toMatchObject([{ title: "a" }]);
});
