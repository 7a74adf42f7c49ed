import { describe, expect, test } from "vitest";
import { collect, startBot } from "./bot.ts";

const HOUR = 3600;
const hi = { content: "hi" };
const image = "data:image/png;base64,AAAA";
const hoursIn = (hours) => new Date(Date.UTC(2026, 9, 1, hours)).toISOString();

/** "ok", an error's own code, or the paths of the fields at fault. */
const verdict = (call) =>
  call.then(
    () => "ok",
    (error) =>
      error.code === 50035
        ? error.message.match(/(?<=^\s*)[\w.]+(?=: [A-Z])/gm).join()
        : error.code,
  );

async function startGuild(options) {
  const started = await startBot(options);
  const guild = started.fake.addGuild({
    name: "Home",
    members: 2,
    roles: [{ name: "Mod" }],
    channels: [{ name: "talk" }, { type: 2 }],
  });
  const [text, voice] = guild.channels.map(({ id }) => id);
  return { ...started, guild, id: guild.id, text, voice };
}

describe("scheduled events", () => {
  const base = { name: "Party", privacy_level: 2, scheduled_start_time: hoursIn(1) };
  const external = {
    ...base,
    entity_type: 3,
    scheduled_end_time: hoursIn(2),
    entity_metadata: { location: "Park" },
  };
  const recurring = (rule) => ({ ...external, recurrence_rule: { start: hoursIn(1), ...rule } });

  test.each([
    [
      "a start in the past",
      { ...external, scheduled_start_time: hoursIn(-1) },
      "scheduled_start_time",
    ],
    [
      "an end before the start",
      { ...external, scheduled_end_time: hoursIn(0) },
      "scheduled_end_time",
    ],
    [
      "an external event with no end",
      { ...external, scheduled_end_time: null },
      "scheduled_end_time",
    ],
    ["an external event in a channel", { ...external, channel_id: "1" }, "channel_id"],
    ["a voice event with no channel", { ...base, entity_type: 2 }, "channel_id"],
    [
      "a voice event with no name",
      { ...base, entity_type: 2, channel_id: "1", name: undefined },
      "name",
    ],
    ["every weekday", recurring({ frequency: 3, by_weekday: [0, 1, 2, 3, 4] }), "ok"],
    ["every other Wednesday", recurring({ frequency: 2, interval: 2, by_weekday: [2] }), "ok"],
    ["each 24 July", recurring({ frequency: 0, by_month: [7], by_month_day: [24] }), "ok"],
    ["two days a week", recurring({ frequency: 2, by_weekday: [0, 2] }), "recurrence_rule"],
    [
      "every other month",
      recurring({ frequency: 1, interval: 2, by_n_weekday: [{ n: 1, day: 0 }] }),
      "recurrence_rule",
    ],
  ])("%s", async (_, body, expected) => {
    const { bot, id } = await startGuild();
    expect(await verdict(bot.scheduledEvents.create(id, body))).toBe(expected);
  });

  test("one is stored, and moves only forwards", async () => {
    const { fake, bot, id, text, voice } = await startGuild();
    const inChannel = (channel_id) =>
      bot.scheduledEvents.create(id, { ...base, entity_type: 2, channel_id });
    expect(await verdict(inChannel(text))).toBe("channel_id");
    const event = await inChannel(voice);
    expect(event).toMatchObject({
      guild_id: id,
      status: 1,
      entity_type: 2,
      creator_id: fake.botId,
      entity_metadata: null,
    });
    expect(await bot.scheduledEvents.list(id)).toEqual([event]);

    const update = (body) => verdict(bot.scheduledEvents.update(id, event.id, body));
    expect(await update({ entity_type: 3 })).toBe(
      "channel_id,scheduled_end_time,entity_metadata.location",
    );
    expect([await update({ status: 3 }), await update({ status: 2 })]).toEqual(["status", "ok"]);
    expect(await update({ scheduled_start_time: hoursIn(5) })).toBe("scheduled_start_time");
    expect([await update({ status: 3 }), await update({ name: "Again" })]).toEqual(["ok", 180000]);
    expect(await bot.scheduledEvents.list(id)).toEqual([]);
    await bot.scheduledEvents.delete(id, event.id);
    expect(await verdict(bot.scheduledEvents.get(id, event.id))).toBe(10070);
  });

  test("an external one starts and ends with the clock", async () => {
    const { bot, id, at } = await startGuild();
    const event = await bot.scheduledEvents.create(id, external);
    const statusAt = async (seconds) => (
      at(seconds),
      (await bot.scheduledEvents.get(id, event.id)).status
    );
    expect([await statusAt(HOUR - 1), await statusAt(HOUR), await statusAt(2 * HOUR)]).toEqual([
      1, 2, 3,
    ]);
  });

  test("a guild has at most 100 to come", async () => {
    const { bot, id } = await startGuild();
    for (let n = 0; n < 100; n++) await bot.scheduledEvents.create(id, external);
    expect(await verdict(bot.scheduledEvents.create(id, external))).toBe(30038);
  });
});

describe("polls", () => {
  const poll = {
    question: { text: "Tea?" },
    answers: ["Yes", "No"].map((text) => ({ poll_media: { text } })),
  };

  test("votes are counted and paged, and ending the poll announces them", async () => {
    const { fake, bot } = await startBot();
    const { id } = await bot.messages.create("1", { poll });
    const voters = Array.from({ length: 120 }, () => fake.id());
    for (const user of voters) fake.addVote(id, 1, user);
    fake.addVote(id, 2, voters[0]);
    expect((await collect(bot.polls.listVoters.all("1", id, 1))).map((user) => user.id)).toEqual(
      voters.slice(1),
    );
    expect((await bot.polls.end("1", id)).poll.results).toMatchObject({
      is_finalized: true,
      answer_counts: [
        { id: 1, count: 119 },
        { id: 2, count: 1 },
      ],
    });
    const { type, embeds } = fake.messages("1").at(-1);
    const facts = Object.fromEntries(embeds[0].fields.map(({ name, value }) => [name, value]));
    expect([type, facts]).toMatchObject([46, { victor_answer_text: "Yes", total_votes: "120" }]);
    expect(() => fake.addVote(id, 1, "7")).toThrow("has ended");
    expect(() => fake.addVote(id, 3, "7")).toThrow("answer 3");
  });

  test("one ends after its duration", async () => {
    const { bot, at } = await startBot();
    const { id } = await bot.messages.create("1", { poll: { ...poll, duration: 2 } });
    const endedAt = async (seconds) => (
      at(seconds),
      (await bot.messages.get("1", id)).poll.results.is_finalized
    );
    expect([await endedAt(2 * HOUR - 1), await endedAt(2 * HOUR)]).toEqual([false, true]);
    expect(await verdict(bot.polls.end("1", id))).toBe(520001);
  });

  test("only the bot's own poll can be ended, and none can be edited", async () => {
    const { fake, bot } = await startBot();
    expect(await verdict(bot.polls.end("1", fake.addMessage("1", hi).id))).toBe(520006);
    const theirs = fake.addMessage("1", { poll, author: { id: "7" } });
    expect(theirs.poll.answers[1].answer_id).toBe(2);
    expect(await verdict(bot.polls.end("1", theirs.id))).toBe(50005);
    const { id } = await bot.messages.create("1", { poll });
    expect(await verdict(bot.messages.update("1", id, hi))).toBe(520003);
  });
});

describe("emojis", () => {
  test("a guild's are stored, and a deleted one cannot be used", async () => {
    const { fake, bot, id, text } = await startGuild();
    const made = await bot.emojis.create(id, { name: "cat", image: "data:image/gif;base64,AAAA" });
    expect(made).toMatchObject({ animated: true, available: true, user: { id: fake.botId } });
    const emoji = await bot.emojis.update(id, made.id, { name: "dog" });
    expect([await bot.emojis.list(id), (await bot.guilds.get(id)).emojis]).toEqual([
      [{ ...made, name: "dog" }],
      [emoji],
    ]);
    const button = { type: 2, style: 1, custom_id: "b", emoji: { id: made.id } };
    const { components } = await bot.messages.create(text, {
      components: [{ type: 1, components: [button] }],
    });
    expect(components[0].components[0].emoji).toEqual({ id: made.id, name: "dog", animated: true });
    await bot.emojis.delete(id, made.id);
    expect(await verdict(bot.emojis.get(id, made.id))).toBe(10014);
    expect(await verdict(bot.reactions.add(text, "2", `dog:${made.id}`))).toBe(10014);
  });

  test("an application's are its own, and a guild has 50 slots of each kind", async () => {
    const { fake, bot, id } = await startGuild();
    const own = await bot.applicationEmojis.create(fake.botId, { name: "own", image });
    for (let n = 0; n < 50; n++) await bot.emojis.create(id, { name: "cat", image });
    expect(await verdict(bot.emojis.create(id, { name: "cat", image }))).toBe(30008);
    expect(
      await verdict(bot.emojis.create(id, { name: "cat", image: "data:image/gif;base64,AAAA" })),
    ).toBe("ok");
    expect(await bot.applicationEmojis.list(fake.botId)).toEqual({ items: [own] });
  });
});

describe("invites", () => {
  test("one is stored with its defaults, and given again unless it must be unique", async () => {
    const { fake, bot, id, text } = await startGuild();
    const invite = await bot.invites.create(text, {});
    expect(invite).toMatchObject({
      guild: { id, name: "Home" },
      channel: { id: text, name: "talk" },
      inviter: { id: fake.botId },
      max_age: 86_400,
      uses: 0,
      expires_at: expect.stringMatching(/^2026-10-02T00:00:00/),
    });
    expect((await bot.invites.create(text, {})).code).toBe(invite.code);
    const others = [
      await bot.invites.create(text, { unique: true }),
      await bot.invites.create(text, { max_uses: 1 }),
    ];
    expect(await bot.invites.listForGuild(id)).toEqual([invite, ...others]);
    await bot.channels.update(text, { name: "chat" });
    const read = await bot.invites.get(invite.code, { with_counts: true });
    expect([read.channel.name, read.approximate_member_count, read.uses]).toEqual([
      "chat",
      3,
      undefined,
    ]);
  });

  test("one goes when it is deleted, when it expires, and with its channel", async () => {
    const { bot, id, text, at } = await startGuild();
    const create = async (max_age) => (await bot.invites.create(text, { max_age })).code;
    const [deleted, brief, lasting] = [await create(600), await create(60), await create(0)];
    await bot.invites.delete(deleted);
    at(61);
    expect([
      await verdict(bot.invites.get(deleted)),
      await verdict(bot.invites.get(brief)),
    ]).toEqual([10006, 10006]);
    expect(await bot.invites.listForChannel(text)).toMatchObject([
      { code: lasting, expires_at: null },
    ]);
    await bot.channels.delete(text);
    expect(await bot.invites.listForGuild(id)).toEqual([]);
  });
});

describe("the audit log", () => {
  test("it has one entry for each act, and none for seeds, side effects or what changes nothing", async () => {
    const { fake, bot, id, text, guild } = await startGuild();
    const [a, b] = guild.members.map(({ user }) => user.id);
    const post = (author) => fake.addMessage(text, { ...hi, author: { id: author } }).id;
    const role = guild.roles[0].id;
    const acts = [
      [[1], () => bot.guilds.update(id, { name: "Away" })],
      [[], () => bot.guilds.update(id, { name: "Away" })],
      [[10], () => bot.channels.create(id, { name: "new" })],
      [[11], () => bot.channels.update(text, { topic: "t" })],
      [[13], () => bot.channels.setOverwrite(text, role, { type: 0, allow: "1" })],
      [[14], () => bot.channels.setOverwrite(text, role, { type: 0, allow: "2" })],
      [[15], () => bot.channels.deleteOverwrite(text, role)],
      [[25], () => bot.members.addRole(id, a, role)],
      [[24, 25], () => bot.members.update(id, a, { nick: "n", roles: [] })],
      [[31], () => bot.roles.update(id, role, { hoist: true })],
      [[32], () => bot.roles.delete(id, role)],
      [[40], () => bot.invites.create(text, {})],
      [[50], () => bot.webhooks.create(text, { name: "w" })],
      [[60], () => bot.emojis.create(id, { name: "cat", image })],
      [[], () => bot.applicationEmojis.create(fake.botId, { name: "cat", image })],
      [[], () => bot.messages.create(text, hi)],
      [[], () => bot.messages.delete(text, post(fake.botId))],
      [[72], () => bot.messages.delete(text, post(a))],
      [[73], () => bot.messages.bulkDelete(text, { messages: [post(a), post(b)] })],
      [[74], () => bot.pins.add(text, post(a))],
      [[110], () => bot.threads.create(text, { name: "t" })],
      [[20], () => bot.members.kick(id, a)],
      [[22], () => bot.bans.create(id, b, { delete_message_seconds: 60 })],
      [[23], () => bot.bans.delete(id, b)],
      [[12], () => bot.channels.delete(text)],
    ];
    let after = "0";
    for (const [expected, act] of acts) {
      await act();
      const { audit_log_entries: entries } = await bot.auditLog.list(id, { after });
      expect(
        entries.map(({ action_type }) => action_type),
        String(act),
      ).toEqual(expected);
      after = entries.at(-1)?.id ?? after;
    }
  });

  test("an entry says who changed what, and why", async () => {
    const { fake, bot, id, guild } = await startGuild();
    const [target, role] = [guild.members[0].user.id, guild.roles[0].id];
    await bot.members.update(id, target, { nick: "Bob", roles: [role] }, { reason: "é asked" });
    const entry = { user_id: fake.botId, target_id: target, reason: "é asked" };
    expect(await bot.auditLog.list(id)).toMatchObject({
      audit_log_entries: [
        { ...entry, changes: [{ key: "$add", new_value: [{ id: role, name: "Mod" }] }] },
        { ...entry, changes: [{ key: "nick", new_value: "Bob" }] },
      ],
      users: [{ id: fake.botId }, { id: target }],
    });
  });

  test("it is paged and filtered", async () => {
    const { bot, id } = await startGuild();
    const made = [];
    for (let n = 0; n < 110; n++) {
      made.push((await bot.roles.create(id, {})).id);
      await bot.roles.delete(id, made.at(-1));
    }
    const targets = async (query) =>
      (await collect(bot.auditLog.list.all(id, query))).map(({ target_id }) => target_id);
    expect(await targets({ action_type: 30 })).toEqual(made.toReversed());
    expect(await targets({ action_type: 32, after: "0" })).toEqual(made);
    expect(await targets({ target_id: made[0] })).toHaveLength(2);
    expect(await targets({ user_id: "7" })).toEqual([]);
    expect((await bot.auditLog.list(id)).audit_log_entries).toHaveLength(50);
  });
});
