import { expect, test } from "vitest";
import { startBot } from "./bot.ts";
import { identify } from "./gateway/socket.ts";

const TYPES = { text: 0, voice: 2, category: 4, news: 5, thread: 11, forum: 15 };
const post = { name: "a", type: 11, message: { content: "hi" } };

/** A call, and the channels that take it. */
const CALLS = [
  ["a new thread", (s) => s.bot.threads.create(s.id, post), ["text", "news", "forum"]],
  [
    "a thread from a message",
    (s) => s.bot.threads.createFromMessage(s.id, s.fake.id(), { name: "a" }),
    ["text", "news"],
  ],
  ["a thread's member", (s) => s.bot.threads.addMember(s.id, s.fake.id()), ["thread"]],
  [
    "a webhook",
    (s) => s.bot.webhooks.create(s.id, { name: "a" }),
    ["text", "voice", "news", "forum"],
  ],
  [
    "a moved webhook",
    (s) => s.bot.webhooks.update(s.fake.id(), { channel_id: s.id }),
    ["text", "voice", "news", "forum"],
  ],
  [
    "a webhook's thread_id",
    (s) => s.bot.webhooks.execute(s.fake.id(), "token", { content: "hi" }, { thread_id: s.id }),
    ["thread"],
  ],
  [
    "an overwrite",
    (s) => s.bot.channels.setOverwrite(s.id, s.fake.id(), { type: 0 }),
    ["text", "voice", "category", "news", "forum"],
  ],
  ["a crosspost", (s) => s.bot.messages.crosspost(s.id, s.fake.id()), ["news"]],
  ["a follower", (s) => s.bot.channels.follow(s.id, { webhook_channel_id: s.fake.id() }), ["news"]],
  ["a tag", (s) => s.bot.forumTags.create(s.id, { name: "a" }), ["forum"]],
  ["a voice status", (s) => s.bot.channels.setVoiceStatus(s.id, { status: "a" }), ["voice"]],
];

const outcome = (call) => call.then(() => "taken").catch(({ code }) => code);

test.each(CALLS)("%s needs a channel of its kind, or a made-up one", async (_, call, kinds) => {
  const { fake, bot } = await startBot();
  const seeds = Object.entries(TYPES).map(([name, type]) => ({ name, type }));
  for (const { id, name } of fake.addGuild({ channels: seeds }).channels) {
    expect(await outcome(call({ fake, bot, id })), name).toBe(
      kinds.includes(name) ? "taken" : 50024,
    );
  }
  const dm = await bot.request("POST", "/users/@me/channels", { recipient_id: fake.id() });
  expect(await outcome(call({ fake, bot, id: dm.id }))).toBe(50003);
  const madeUp = await bot.channels.get(fake.id());
  expect(await outcome(call({ fake, bot, id: madeUp.id }))).toBe("taken");
});

test("a forum's post needs a message", async () => {
  const { fake, bot } = await startBot();
  const [forum] = fake.addGuild({ channels: [{ type: TYPES.forum }] }).channels;
  await expect(bot.threads.create(forum.id, { name: "a" })).rejects.toMatchObject({
    code: 50035,
    body: { errors: { message: expect.anything() } },
  });
});

test("a message is crossposted once", async () => {
  const { fake, bot } = await startBot();
  const [news] = fake.addGuild({ channels: [{ type: TYPES.news }] }).channels;
  const { id } = fake.addMessage(news.id);
  await bot.messages.crosspost(news.id, id);
  expect(await outcome(bot.messages.crosspost(news.id, id))).toBe(40033);
});

test("no thread event names a channel that the bot knows as a text channel", async () => {
  const { fake, bot } = await startBot();
  const { id } = await bot.channels.get(fake.id());
  await bot.guilds.list();
  const { names } = await identify(fake);
  await bot.threads.join(id);
  expect(await names()).toEqual([]);
});

test("in a DM the bot deletes only its own messages", async () => {
  const { fake, bot } = await startBot();
  const user = fake.interact("gateway", { guildId: null });
  const [theirs, own] = [await user.say("hi"), fake.addMessage(user.channelId)];
  expect(await outcome(bot.messages.delete(user.channelId, theirs.id))).toBe(50003);
  expect(await outcome(bot.messages.delete(user.channelId, own.id))).toBe("taken");
});
