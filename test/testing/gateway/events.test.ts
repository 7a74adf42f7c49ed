import { GatewayIntentBits as Intent } from "discord.js";
import { createClient, memoryStore, Permission } from "routecord";
import { describe, expect, onTestFinished, test } from "vitest";
import { ALL_INTENTS, startGuild } from "./bots.ts";
import { identify } from "./socket.ts";

async function start(options = {}, seed = {}) {
  const started = await startGuild(options, { roles: [{ name: "Staff" }], ...seed });
  const { fake, guild, alice } = started;
  const bot = createClient({ token: "a", baseUrl: fake.baseUrl, store: memoryStore() });
  onTestFinished(() => bot.close());
  const { id: messageId } = await alice.say("hello");
  return { ...started, bot, messageId, guildId: guild.id, roleId: guild.roles[0].id };
}

const { Guilds, GuildMembers, GuildModeration, GuildMessages, GuildMessageReactions } = Intent;
const reacted = async ({ alice, messageId }) => alice.react(messageId, "👍");

/** What is done, the events that follow, the intents that they need, and any set-up. */
const CHANGES = [
  [
    "a guild's edit",
    (s) => s.bot.guilds.update(s.guildId, { name: "New" }),
    ["GUILD_UPDATE"],
    Guilds,
  ],
  [
    "a seeded guild",
    (s) => s.fake.addGuild({ members: 2, roles: [{}], channels: [{}], botPermissions: 8n }),
    ["GUILD_CREATE"],
    Guilds,
  ],
  [
    "leaving a guild",
    (s) => s.bot.request("DELETE", `/users/@me/guilds/${s.guildId}`),
    ["GUILD_DELETE"],
    Guilds,
  ],
  ["a new role", (s) => s.bot.roles.create(s.guildId, {}), ["GUILD_ROLE_CREATE"], Guilds],
  [
    "a role's edit",
    (s) => s.bot.roles.update(s.guildId, s.roleId, { name: "x" }),
    ["GUILD_ROLE_UPDATE"],
    Guilds,
  ],
  [
    "an edit that changes nothing",
    (s) => s.bot.roles.update(s.guildId, s.roleId, { name: "Staff" }),
    [],
    0,
  ],
  ["a deleted role", (s) => s.bot.roles.delete(s.guildId, s.roleId), ["GUILD_ROLE_DELETE"], Guilds],
  ["a seeded member", (s) => s.fake.addMember(s.guildId), ["GUILD_MEMBER_ADD"], GuildMembers],
  [
    "a member's role",
    (s) => s.bot.members.addRole(s.guildId, s.alice.id, s.roleId),
    ["GUILD_MEMBER_UPDATE"],
    GuildMembers,
  ],
  [
    "the bot's own role",
    (s) => s.bot.members.addRole(s.guildId, s.fake.botId, s.roleId),
    ["GUILD_MEMBER_UPDATE"],
    0,
  ],
  ["a read of an unknown member", (s) => s.bot.members.get(s.guildId, "5"), [], 0],
  [
    "a kick of an unknown member",
    (s) => s.bot.members.kick(s.guildId, "5"),
    ["GUILD_MEMBER_REMOVE"],
    GuildMembers,
  ],
  [
    "a ban with a purge",
    (s) => s.bot.bans.create(s.guildId, s.alice.id, { delete_message_seconds: 60 }),
    ["GUILD_BAN_ADD", "GUILD_MEMBER_REMOVE", "MESSAGE_DELETE_BULK"],
    GuildModeration | GuildMembers | GuildMessages,
  ],
  ["an unban", (s) => s.bot.bans.delete(s.guildId, "5"), ["GUILD_BAN_REMOVE"], GuildModeration],
  [
    "a new channel",
    (s) => s.bot.channels.create(s.guildId, { name: "x" }),
    ["CHANNEL_CREATE"],
    Guilds,
  ],
  ["a deleted channel", (s) => s.bot.channels.delete(s.channelId), ["CHANNEL_DELETE"], Guilds],
  [
    "a new thread",
    (s) => s.bot.request("POST", `/channels/${s.channelId}/threads`, { name: "x", type: 12 }),
    ["THREAD_CREATE", "THREAD_MEMBERS_UPDATE"],
    Guilds | GuildMembers,
  ],
  [
    "a new webhook",
    (s) => s.bot.webhooks.create(s.channelId, { name: "x" }),
    ["WEBHOOKS_UPDATE"],
    Intent.GuildWebhooks,
  ],
  [
    "a post",
    (s) => s.bot.messages.create(s.channelId, { content: "x" }),
    ["MESSAGE_CREATE"],
    GuildMessages,
  ],
  ["a seeded message", (s) => s.fake.addMessage(s.channelId), ["MESSAGE_CREATE"], GuildMessages],
  ["a user's edit", (s) => s.alice.edit(s.messageId, "x"), ["MESSAGE_UPDATE"], GuildMessages],
  [
    "a deleted pin",
    (s) => s.alice.delete(s.messageId),
    ["MESSAGE_DELETE"],
    GuildMessages,
    (s) => s.bot.pins.add(s.channelId, s.messageId),
  ],
  [
    "a pin, with its notice,",
    (s) => s.bot.pins.add(s.channelId, s.messageId),
    ["MESSAGE_UPDATE", "MESSAGE_CREATE", "CHANNEL_PINS_UPDATE"],
    Guilds | GuildMessages,
  ],
  [
    "an unpin",
    (s) => s.bot.pins.remove(s.channelId, s.messageId),
    ["MESSAGE_UPDATE", "CHANNEL_PINS_UPDATE"],
    Guilds | GuildMessages,
    (s) => s.bot.pins.add(s.channelId, s.messageId),
  ],
  [
    "a bulk delete",
    (s) => s.bot.messages.bulkDelete(s.channelId, { messages: [s.messageId, s.fake.id()] }),
    ["MESSAGE_DELETE_BULK"],
    GuildMessages,
  ],
  [
    "a seeded reaction",
    (s) => s.fake.addReaction(s.messageId, "👍", "5"),
    ["MESSAGE_REACTION_ADD"],
    GuildMessageReactions,
  ],
  [
    "a removed reaction",
    (s) => s.alice.unreact(s.messageId, "👍"),
    ["MESSAGE_REACTION_REMOVE"],
    GuildMessageReactions,
    reacted,
  ],
  [
    "a cleared emoji",
    (s) =>
      s.bot.request(
        "DELETE",
        `/channels/${s.channelId}/messages/${s.messageId}/reactions/%F0%9F%91%8D`,
      ),
    ["MESSAGE_REACTION_REMOVE_EMOJI"],
    GuildMessageReactions,
    reacted,
  ],
  [
    "cleared reactions",
    (s) => s.bot.request("DELETE", `/channels/${s.channelId}/messages/${s.messageId}/reactions`),
    ["MESSAGE_REACTION_REMOVE_ALL"],
    GuildMessageReactions,
    reacted,
  ],
  [
    "a DM",
    (s) => s.fake.interact("gateway", { guildId: null }).say("x"),
    ["MESSAGE_CREATE"],
    Intent.DirectMessages,
  ],
];

test.each(CHANGES)(
  "%s sends its events, to bots with their intents",
  async (_, change, events, intents, prepare) => {
    const scene = await start();
    await prepare?.(scene);
    const [all, only, without] = await Promise.all(
      [ALL_INTENTS, intents, ALL_INTENTS & ~intents].map((bits) =>
        identify(scene.fake, { intents: bits }),
      ),
    );
    await change(scene);
    const names = async (wire) =>
      (await wire.names()).filter((name) => !name.includes("AUDIT_LOG"));
    expect(await names(all)).toEqual(events);
    expect(await names(only)).toEqual(events);
    if (intents) expect(await names(without)).toEqual([]);
  },
);

test("seeds made in one turn send the events of each in its turn", async () => {
  const { fake, channelId } = await start();
  const { read } = await identify(fake);
  fake.addReaction(fake.addMessage(channelId).id, "👍", "5");
  const [created, added] = await read();
  expect(created.d.reactions).toBeUndefined();
  expect(added.d).toMatchObject({ message_id: created.d.id, emoji: { id: null, name: "👍" } });
});

test("a refused call sends nothing", async () => {
  const { fake, bot, channelId } = await start();
  const { names } = await identify(fake);
  await expect(bot.messages.create(channelId, { content: "" })).rejects.toThrow("empty");
  expect(await names()).toEqual([]);
});

test("without the content intent, a bot reads only its own messages, its mentions and DMs", async () => {
  const { fake, bot, channelId, messageId, alice } = await start();
  const { read } = await identify(fake, { intents: GuildMessages | Intent.DirectMessages });
  await alice.say("secret", { files: [new File(["x"], "x.txt")] });
  await alice.say(`<@${fake.botId}>`);
  const own = await bot.messages.create(channelId, {
    content: "own",
    message_reference: { message_id: messageId },
  });
  await alice.reply(own.id, "reply");
  await fake.interact("gateway", { guildId: null }).say("direct");
  const messages = (await read()).map(({ d }) => d);
  expect(messages.map(({ content }) => content)).toEqual([
    "",
    `<@${fake.botId}>`,
    "own",
    "reply",
    "direct",
  ]);
  expect([messages[0].attachments, messages[2].referenced_message.content]).toEqual([[], ""]);
});

test("a poll that the clock has ended is heard of by the time that the bot is idle", async () => {
  let nowMs = Date.now();
  const { fake, bot, channelId } = await start({ now: () => nowMs });
  const poll = {
    question: { text: "Tea?" },
    answers: [{ poll_media: { text: "Yes" } }],
    duration: 1,
  };
  await bot.messages.create(channelId, { poll });
  const { names } = await identify(fake);
  nowMs += 3_600_001;
  await fake.idle();
  expect(await names()).toEqual(["MESSAGE_UPDATE", "MESSAGE_CREATE"]);
});

test("a username that is given to a seeded member renames them", async () => {
  const { fake, channelId, alice } = await start();
  const { read } = await identify(fake);
  await fake.interact("gateway", { channelId, userId: alice.id, username: "alicia" }).say("x");
  expect(await read()).toMatchObject([
    { t: "GUILD_MEMBER_UPDATE", d: { user: { username: "alicia" } } },
    { t: "MESSAGE_CREATE", d: { author: { username: "alicia" } } },
  ]);
});

test.each([
  [true, ["CHANNEL_CREATE", "MESSAGE_CREATE", "INVITE_CREATE"]],
  [
    false,
    [
      "CHANNEL_CREATE",
      "GUILD_AUDIT_LOG_ENTRY_CREATE",
      "MESSAGE_CREATE",
      "MESSAGE_CREATE",
      "INVITE_CREATE",
      "GUILD_AUDIT_LOG_ENTRY_CREATE",
    ],
  ],
])("with permissions: %s, a bot that may see little hears %j", async (permissions, events) => {
  const botPermissions =
    Permission.ViewChannel | Permission.ManageChannels | Permission.CreateInstantInvite;
  const { fake, bot, guildId, channelId } = await start({ permissions }, { botPermissions });
  const { names } = await identify(fake);
  const permission_overwrites = [{ id: fake.botId, type: 1, deny: String(Permission.ViewChannel) }];
  const hidden = await bot.channels.create(guildId, { name: "hidden", permission_overwrites });
  fake.addMessage(hidden.id);
  fake.addMessage(channelId);
  await bot.request("POST", `/channels/${channelId}/invites`, {});
  expect(await names()).toEqual(events);
});

test("an ephemeral message needs the DM intent, and names no guild", async () => {
  const { fake, bot, channelId } = await start();
  const [guilds, dms] = [
    await identify(fake, { intents: GuildMessages }),
    await identify(fake, { intents: Intent.DirectMessages }),
  ];
  const { id, token } = fake.createInteraction(channelId);
  await bot.interactions.respond(id, token, { type: 4, data: { content: "x", flags: 64 } });
  expect(await guilds.read()).toEqual([]);
  expect((await dms.read()).map(({ d }) => [d.content, d.guild_id])).toEqual([["x", undefined]]);
});

describe("a user is refused", () => {
  test.each([
    ["an empty message", (s) => s.alice.say(" "), "cannot be empty"],
    ["a long message", (s) => s.alice.say("x".repeat(4001)), "at most 4000"],
    ["a message that is not text", (s) => s.alice.say({ content: "x" }), "is text"],
    ["a reply to nothing", (s) => s.alice.reply("5", "x"), "No message with the id 5"],
    [
      "an edit of another's message",
      (s) => s.alice.edit(s.fake.addMessage(s.channelId).id, "x"),
      "another user's",
    ],
    ["taking back no reaction", (s) => s.alice.unreact(s.messageId, "👍"), "has not reacted"],
    ["a second join", (s) => s.alice.join(), "already"],
    [
      "a word after leaving",
      (s) => s.alice.leave().then(() => s.alice.say("x")),
      "Call join() first",
    ],
    [
      "a join after a ban",
      (s) => s.bot.bans.create(s.guildId, s.alice.id).then(() => s.alice.join()),
      "banned",
    ],
    [
      "a word in a deleted channel",
      (s) => s.bot.channels.delete(s.channelId).then(() => s.alice.say("x")),
      "has been deleted",
    ],
    ["a command while no bot is logged in", (s) => s.alice.command("x"), "No bot has logged in"],
    ["a ping over the gateway", (s) => s.alice.ping(), "only a bot's HTTP endpoint"],
    ["a mistyped endpoint", async (s) => s.fake.interact("gatway"), 'or "gateway"'],
  ])("%s", async (_, act, problem) => {
    await expect(act(await start())).rejects.toThrow(problem);
  });
});
