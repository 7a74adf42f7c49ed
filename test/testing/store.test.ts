import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { SortedSet } from "../../src/testing/store/sorted-set.ts";
import { collect, startBot } from "./bot.ts";

const hi = { content: "hi" };
const names = (items) => items.map(({ name }) => name);
const ids = (items) => items.map(({ id }) => id);
const userIds = (items) => items.map(({ user }) => user.id);
const gone = (call, code) => expect(call).rejects.toMatchObject({ status: 404, code });

test("a set-up script that looks before it creates makes nothing the second time", async () => {
  const { fake, bot } = await startBot();
  const guild = fake.id();
  async function setUp() {
    const named = (items, name) => items.find((item) => item.name === name);
    const role =
      named(await bot.roles.list(guild), "mod") ?? (await bot.roles.create(guild, { name: "mod" }));
    const channel =
      named(await bot.channels.list(guild), "log") ??
      (await bot.channels.create(guild, { name: "log" }));
    await bot.channels.setOverwrite(channel.id, role.id, { type: 0, allow: "1024" });
    if (!named(await bot.webhooks.listForChannel(channel.id), "feed"))
      await bot.webhooks.create(channel.id, { name: "feed" });
    return Promise.all([
      bot.guilds.get(guild),
      bot.channels.list(guild),
      bot.webhooks.listForGuild(guild),
    ]);
  }
  const first = await setUp();
  expect(await setUp()).toEqual(first);
  const [{ roles }, channels, webhooks] = first;
  expect([roles, channels, webhooks].map(names)).toEqual([["@everyone", "mod"], ["log"], ["feed"]]);
  expect(channels[0].permission_overwrites).toEqual([
    { id: roles[1].id, type: 0, allow: "1024", deny: "0" },
  ]);
});

test("an id that was never seen is made up once, and is the fake's from then on", async () => {
  const { fake, bot } = await startBot();
  const member = await bot.members.get("1", "2");
  expect(await bot.members.get("1", "2")).toEqual(member);
  expect(await bot.users.get("2")).toEqual(member.user);
  expect(userIds(await bot.members.list("1", { limit: 10 }))).toEqual(["2", fake.botId]);
  await bot.members.addRole("1", "2", "3");
  expect(ids(await bot.roles.list("1"))).toEqual(["1", "3"]);
  expect(ids(await bot.guilds.list())).toEqual(["1"]);
  await bot.guilds.leave("1");
  await gone(bot.emojis.list("1"), 10004);
  expect(await bot.guilds.list()).toEqual([]);
});

describe("commands", () => {
  const ping = { name: "ping", description: "Pong.", name_localizations: { de: "pling" } };
  const find = {
    name: "find",
    description: "Find.",
    options: [{ type: 3, name: "q", description: "What." }],
  };

  test("syncing changes nothing the second time, and a change moves only that version", async () => {
    const { fake, bot } = await startBot();
    const first = await bot.commands.replaceAll(fake.botId, [ping, find]);
    expect(await bot.commands.replaceAll(fake.botId, [ping, find])).toEqual(first);
    expect(await bot.commands.list(fake.botId, { with_localizations: true })).toEqual(first);
    expect((await bot.commands.list(fake.botId))[0]).not.toHaveProperty("name_localizations");

    const [changed] = await bot.commands.replaceAll(fake.botId, [{ ...find, options: undefined }]);
    expect(changed.id).toBe(first[1].id);
    expect(changed.version).not.toBe(first[1].version);
    expect(changed).not.toHaveProperty("options");
    await gone(bot.commands.get(fake.botId, first[0].id), 10063);
  });

  test("creating a name again overwrites it, and each guild has its own", async () => {
    const { fake, bot } = await startBot();
    const { id } = await bot.guildCommands.create(fake.botId, "1", ping);
    await bot.guildCommands.create(fake.botId, "1", { ...ping, description: "New." });
    expect(fake.calls.map(({ status }) => status)).toEqual([201, 200]);
    await bot.guildCommands.update(fake.botId, "1", id, { name: "pong" });
    expect(await bot.guildCommands.list(fake.botId, "1")).toMatchObject([
      { id, guild_id: "1", name: "pong", description: "New." },
    ]);
    expect([
      await bot.guildCommands.list(fake.botId, "2"),
      await bot.commands.list(fake.botId),
    ]).toEqual([[], []]);
  });
});

describe("members, roles and bans", () => {
  test("a deleted role leaves its members, and cannot be given again", async () => {
    const { fake, bot } = await startBot();
    const guild = fake.addGuild({ members: 2, roles: [{ name: "a" }, { name: "b" }] });
    const [[a, b], [ann, bob]] = [ids(guild.roles), userIds(guild.members)];
    await bot.members.update(guild.id, ann, { roles: [a, b] });
    await bot.members.addRole(guild.id, bob, b);
    await bot.members.addRole(guild.id, bob, b);
    expect(await bot.roles.getMemberCounts(guild.id)).toEqual({ [a]: 1, [b]: 2 });
    await bot.roles.delete(guild.id, a);
    await bot.members.removeRole(guild.id, bob, b);
    expect((await bot.members.get(guild.id, ann)).roles).toEqual([b]);
    expect(await bot.roles.getMemberCounts(guild.id)).toEqual({ [b]: 1 });
    await gone(bot.members.addRole(guild.id, bob, a), 10011);
  });

  test("a role's two ways to say its colour agree, and a null resets a field", async () => {
    const { bot } = await startBot();
    const { id } = await bot.roles.create("1", { name: "a", color: 5 });
    expect(await bot.roles.update("1", id, { hoist: true })).toMatchObject({
      color: 5,
      colors: { primary_color: 5 },
    });
    expect(
      await bot.roles.update("1", id, { name: null, colors: { primary_color: 6 } }),
    ).toMatchObject({ name: "new role", color: 6, hoist: true });
    expect((await bot.roles.reorder("1", [{ id, position: 4 }])).at(-1).position).toBe(4);
  });

  test("members are paged by id, and found by the start of a name", async () => {
    const { fake, bot } = await startBot();
    const guild = fake.addGuild({ members: 2500 });
    expect(userIds(await collect(bot.members.list.all(guild.id)))).toEqual([
      fake.botId,
      ...userIds(guild.members),
    ]);
    expect(await bot.members.list(guild.id)).toHaveLength(1);
    expect((await bot.guilds.get(guild.id, { with_counts: true })).approximate_member_count).toBe(
      2501,
    );

    const ada = fake.addMember(guild.id, { user: { username: "ada" }, nick: "Adder" });
    const renamed = await bot.members.update(guild.id, guild.members[0].user.id, {
      nick: "Admiral",
    });
    expect(await bot.members.search(guild.id, { query: "AD", limit: 5 })).toEqual([ada, renamed]);
  });

  test("a ban removes the member and their recent messages, until it is lifted", async () => {
    const { fake, bot, at } = await startBot();
    const {
      id,
      members: [{ user }],
      channels: [channel],
    } = fake.addGuild({ members: 1, channels: [{}] });
    await gone(bot.bans.get(id, user.id), 10026);
    const early = fake.addMessage(channel.id, { ...hi, author: user });
    at(100);
    fake.addMessage(channel.id, { ...hi, author: user });
    fake.addMessage("5", { ...hi, author: user });
    await bot.bans.create(id, user.id, { delete_message_seconds: 60 }, { reason: "spam" });
    expect(await bot.bans.list(id)).toEqual([{ user, reason: "spam" }]);
    expect([ids(fake.messages(channel.id)), fake.messages("5").length]).toEqual([[early.id], 1]);
    await gone(bot.members.kick(id, user.id), 10007);

    const join = () => bot.members.add(id, user.id, { access_token: "t" });
    await expect(join()).rejects.toMatchObject({ code: 40007 });
    await bot.bans.delete(id, user.id);
    expect(await join()).toMatchObject({ user });
    expect(await join()).toBeUndefined();
  });

  test("a bulk ban reports those who were banned already, and bans page both ways", async () => {
    const { bot } = await startBot();
    await bot.bans.bulkCreate("1", { user_ids: ["9", "10", "11"] });
    expect(await bot.bans.bulkCreate("1", { user_ids: ["11", "12"] })).toEqual({
      banned_users: ["12"],
      failed_users: ["11"],
    });
    await expect(bot.bans.bulkCreate("1", { user_ids: ["9"] })).rejects.toMatchObject({
      code: 500_000,
    });
    expect(userIds(await bot.bans.list("1", { after: "9", limit: 2 }))).toEqual(["10", "11"]);
    expect(userIds(await bot.bans.list("1", { before: "12", limit: 2 }))).toEqual(["10", "11"]);
  });
});

describe("channels and threads", () => {
  test("a deleted channel is a 404, and takes its messages, threads and webhooks with it", async () => {
    const { fake, bot } = await startBot();
    const { id } = await bot.channels.create("1", { name: "a" });
    await bot.messages.create(id, hi);
    const thread = await bot.threads.create(id, { name: "t" });
    const hook = await bot.webhooks.create(id, { name: "h" });
    expect(await bot.channels.delete(id)).toMatchObject({ id, name: "a" });
    await gone(bot.channels.get(id), 10003);
    await gone(bot.invites.listForChannel(id), 10003);
    await gone(bot.messages.create(thread.id, hi), 10003);
    await gone(bot.webhooks.execute(hook.id, hook.token, hi), 10015);
    expect([fake.messages(id), await bot.channels.list("1")]).toEqual([[], []]);
  });

  test("a channel takes its category's overwrites when told to, and outlives the category", async () => {
    const { bot } = await startBot();
    const permission_overwrites = [{ id: "1", type: 0, allow: "0", deny: "1024" }];
    const category = await bot.channels.create("1", { name: "a", type: 4, permission_overwrites });
    const { id } = await bot.channels.create("1", { name: "b" });
    await bot.channels.reorder("1", [{ id, parent_id: category.id, lock_permissions: true }]);
    expect(await bot.channels.get(id)).toMatchObject({
      parent_id: category.id,
      permission_overwrites,
    });
    await bot.channels.deleteOverwrite(id, "1");
    await bot.channels.delete(category.id);
    expect(await bot.channels.get(id)).toMatchObject({
      parent_id: null,
      permission_overwrites: [],
    });
  });

  test("threads move between the active and archived lists, which page on a stopped clock", async () => {
    const { fake, bot } = await startBot();
    const {
      id,
      channels: [channel],
    } = fake.addGuild({ channels: [{}] });
    const threads = [];
    for (let n = 0; n < 105; n++)
      threads.unshift((await bot.threads.create(channel.id, { name: "t", type: 11 })).id);
    expect(ids((await bot.threads.listActive(id)).threads)).toEqual(threads);
    for (const thread of threads) await bot.channels.update(thread, { archived: true });
    expect(ids(await collect(bot.threads.listPublicArchived.all(channel.id)))).toEqual(
      threads.toReversed(),
    );

    await bot.messages.create(threads[0], hi);
    await bot.threads.addMember(threads[0], "7");
    expect((await bot.threads.listActive(id)).threads).toMatchObject([
      { id: threads[0], message_count: 1, member_count: 2 },
    ]);
    expect(ids(await bot.channels.list(id))).toEqual([channel.id]);
  });

  test("a channel that was never seen is a thread once it is archived", async () => {
    const { bot } = await startBot();
    await bot.channels.get("1");
    expect(await bot.channels.update("1", { archived: true, locked: true })).toMatchObject({
      type: 11,
      thread_metadata: { archived: true, locked: true },
    });
  });

  test("a user has one DM channel", async () => {
    const { bot } = await startBot();
    const dm = await bot.users.createDm({ recipient_id: "2" });
    expect(dm).toMatchObject({ type: 1, recipients: [{ id: "2" }] });
    expect(await bot.users.createDm({ recipient_id: "2" })).toEqual(dm);
  });
});

describe("what hangs on a message", () => {
  test("pins are paged newest first, and go with their message", async () => {
    const { fake, bot } = await startBot();
    const pinned = Array.from({ length: 60 }, () => fake.addMessage("1", hi).id);
    for (const id of pinned) await bot.pins.add("1", id);
    await bot.pins.remove("1", pinned[0]);
    await bot.messages.delete("1", pinned[1]);
    const pins = await collect(bot.pins.list.all("1"));
    const posted = fake.messages("1").filter(({ type }) => type === 0);
    expect(pins.map(({ message }) => message)).toEqual(posted.slice(1).reverse());
    expect(
      fake
        .messages("1")
        .map((message) => message.pinned)
        .slice(0, 2),
    ).toEqual([false, true]);
  });

  test("reactions are counted on the message, paged, and removed", async () => {
    const { fake, bot } = await startBot();
    const { id } = fake.addMessage("1", hi);
    const users = Array.from({ length: 120 }, () => fake.id());
    for (const user of users) fake.addReaction(id, "🎉", user);
    await bot.reactions.add("1", id, "cat:5");
    await bot.reactions.removeForUser("1", id, "🎉", users[0]);
    expect(ids(await collect(bot.reactions.list.all("1", id, "🎉")))).toEqual(users.slice(1));
    expect((await bot.messages.get("1", id)).reactions).toMatchObject([
      { emoji: { id: null, name: "🎉" }, count: 119, me: false },
      { emoji: { id: "5", name: "cat" }, count: 1, me: true },
    ]);
    await bot.reactions.clear("1", id);
    expect(await bot.messages.get("1", id)).not.toHaveProperty("reactions");
    expect(await bot.reactions.list("1", id, "cat:5")).toEqual([]);
  });

  test("reacting to a message that was never seen adds none to the channel", async () => {
    const { fake, bot } = await startBot();
    await bot.reactions.add("1", "2", "👍");
    expect((await bot.messages.get("1", "2")).reactions).toHaveLength(1);
    expect(fake.messages("1")).toEqual([]);
  });

  test("every answer that holds a message holds the stored one", async () => {
    const { fake, bot } = await startBot();
    const poll = { question: { text: "q" }, answers: [{ poll_media: { text: "a" } }] };
    const { id } = await bot.messages.create("1", { poll });
    const stored = () => fake.messages("1").find((message) => message.id === id);
    expect(await bot.messages.crosspost("1", id)).toEqual(stored());
    expect(await bot.polls.end("1", id)).toEqual(stored());
    expect(stored().poll).toMatchObject({
      answers: [{ answer_id: 1 }],
      results: { is_finalized: true },
    });
    const interaction = fake.createInteraction("1");
    const { resource } = await bot.interactions.respond(
      interaction.id,
      interaction.token,
      { type: 4, data: hi },
      { with_response: true },
    );
    expect(resource.message).toEqual(fake.messages("1").at(-1));
  });
});

test("seeding that cannot work is refused by name", async () => {
  const { fake } = await startBot();
  expect(() => fake.addGuild({ members: -1 })).toThrow("members");
  expect(() => fake.addReaction("1", "👍", "2")).toThrow("No message");
  const forgetful = await startBot({ store: false });
  expect(() => forgetful.fake.addGuild()).toThrow("store");
});

test("a sorted set reads like a sorted array, across its blocks", async () => {
  const entry = fc.nat(3000).map(String);
  const many = fc.array(entry, { minLength: 1500, maxLength: 3000 });
  const property = fc.property(many, entry, entry, fc.nat(1200), (added, cut, bound, count) => {
    const set = new SortedSet();
    for (const each of added) set.add(each);
    for (const each of added) if (each < cut) set.delete(each);
    const sorted = [...new Set(added)]
      .filter((each) => each >= cut)
      .sort((a, b) => (a < b ? -1 : 1));
    expect(set.size).toBe(sorted.length);
    expect(set.from(bound, count)).toEqual(sorted.filter((each) => each >= bound).slice(0, count));
    expect(set.below(bound, count)).toEqual(
      sorted
        .filter((each) => each < bound)
        .reverse()
        .slice(0, count),
    );
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

test("an ephemeral message is reached by its interaction's token, and not in its channel", async () => {
  const { fake, bot } = await startBot();
  const { id, token, applicationId, channelId } = fake.createInteraction();
  await bot.interactions.respond(id, token, { type: 5, data: { flags: 64 } });
  const hidden = await bot.interactions.updateOriginal(applicationId, token, { content: "a" });
  await bot.interactions.createFollowup(applicationId, token, { content: "b" });
  await bot.interactions.createFollowup(applicationId, token, { content: "c", flags: 64 });

  const contents = (messages) => messages.map(({ content }) => content);
  expect(contents(fake.messages(channelId))).toEqual(["a", "b", "c"]);
  expect(contents(await bot.messages.list(channelId))).toEqual(["b"]);
  const unknown = { code: 10008 };
  await expect(bot.messages.update(channelId, hidden.id, {})).rejects.toMatchObject(unknown);
  await expect(bot.messages.delete(channelId, hidden.id)).rejects.toMatchObject(unknown);
  await bot.interactions.deleteOriginal(applicationId, token);
  expect(contents(fake.messages(channelId))).toEqual(["b", "c"]);
  expect((await bot.messages.create(channelId, { content: "d", flags: 64 })).flags).toBe(0);
});
