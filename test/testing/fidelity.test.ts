import { Permission } from "routecord";
import { describe, expect, test } from "vitest";
import { startBot } from "./bot.ts";

const V2 = 1 << 15;
const hi = { content: "hi" };
const png = (name = "a.png") => new File(["bytes"], name, { type: "image/png" });
const ids = (things) => things.map(({ id }) => id);
const options = [{ label: "a", value: "a" }];

describe("what a call leaves out gets its documented default", () => {
  test.each([3, 5, 6, 7, 8])(
    "a select of type %i can be sent back as it was read",
    async (type) => {
      const { bot } = await startBot();
      const select = { type, custom_id: "s", ...(type === 3 && { options }) };
      const { id, components } = await bot.messages.create("1", {
        components: [{ type: 1, components: [select] }],
      });
      expect(components[0].components[0]).toMatchObject({ min_values: 1, max_values: 1 });
      expect((await bot.messages.update("1", id, { components })).components).toEqual(components);
    },
  );

  test("a separator, unless it says otherwise", async () => {
    const { bot } = await startBot();
    const components = [{ type: 14 }, { type: 14, divider: false, spacing: 2 }];
    expect((await bot.messages.create("1", { flags: V2, components })).components).toMatchObject([
      { divider: true, spacing: 1 },
      { divider: false, spacing: 2 },
    ]);
  });

  test("guilds, channels, threads and sounds", async () => {
    const { bot } = await startBot();
    expect((await bot.guilds.get("1")).preferred_locale).toBe("en-US");
    const create = (fields) => bot.channels.create("1", { name: "a", ...fields });
    expect(await create({ type: 2 })).toMatchObject({
      bitrate: 64_000,
      user_limit: 0,
      rtc_region: null,
    });
    expect(await create({ type: 15 })).toMatchObject({
      default_sort_order: null,
      default_forum_layout: 0,
    });
    const { id } = await create({ default_thread_rate_limit_per_user: 30 });
    expect(await bot.threads.create(id, { name: "t" })).toMatchObject({
      rate_limit_per_user: 30,
      thread_metadata: { auto_archive_duration: 4320 },
    });
    expect(
      (await bot.soundboard.create("1", { name: "ab", sound: "data:audio/ogg;base64,AA" })).volume,
    ).toBe(1);
  });
});

test("text is stored trimmed", async () => {
  const { bot } = await startBot();
  const embeds = [{ title: " t ", fields: [{ name: " n", value: "v\n" }] }];
  expect(await bot.messages.create("1", { content: "\n a  b ", embeds })).toMatchObject({
    content: "a  b",
    embeds: [{ title: "t", fields: [{ name: "n", value: "v" }] }],
  });
  expect((await bot.members.update("1", "2", { nick: " a  b " })).nick).toBe("a b");
});

test.each([
  [0, "Ticket For Bob", "ticket-for-bob"],
  [5, " Ticket #1 - Café_2 ", "ticket-1-café_2"],
  [15, "🎫 Help", "🎫-help"],
  [2, "Voice Chat", "Voice Chat"],
  [4, "My Category", "My Category"],
])("a channel of type %i named %j is %j", async (type, name, expected) => {
  const { bot } = await startBot();
  expect((await bot.channels.create("1", { type, name })).name).toBe(expected);
  const { id } = await bot.channels.create("1", { type, name: "a" });
  expect((await bot.channels.update(id, { name })).name).toBe(expected);
});

describe("mentions", () => {
  const content = "@here <@2> <@!3> <@2> <@&4> <@&5>";
  const mentioned = (message) => [
    message.mention_everyone,
    ids(message.mentions),
    message.mention_roles,
  ];

  test.each([
    [undefined, [true, ["2", "3"], ["4", "5"]]],
    [{ parse: [] }, [false, [], []]],
    [{}, [false, [], []]],
    [{ parse: ["everyone"], users: ["3", "9"] }, [true, ["3"], []]],
    [{ parse: ["users"], roles: ["5"] }, [false, ["2", "3"], ["5"]]],
  ])("follow allowed_mentions: %j", async (allowed_mentions, expected) => {
    const { bot } = await startBot();
    expect(mentioned(await bot.messages.create("1", { content, allowed_mentions }))).toEqual(
      expected,
    );
    const display = { flags: V2, components: [{ type: 17, components: [{ type: 10, content }] }] };
    expect(mentioned(await bot.messages.create("1", { ...display, allowed_mentions }))).toEqual(
      expected,
    );
  });

  test("of a webhook or an answer are only users, by default", async () => {
    const { fake, bot } = await startBot();
    await bot.webhooks.execute("1", "t", { content });
    const { id, token } = fake.createInteraction("1");
    await bot.interactions.respond(id, token, { type: 4, data: { content } });
    expect(fake.messages("1").map(mentioned)).toEqual(Array(2).fill([false, ["2", "3"], []]));
  });

  test("are read again when the text is edited, and only then", async () => {
    const { bot } = await startBot();
    const { id } = await bot.messages.create("1", { content, allowed_mentions: {} });
    expect(mentioned(await bot.messages.update("1", id, { flags: 4 }))).toEqual([false, [], []]);
    expect(mentioned(await bot.messages.update("1", id, { content: "<@7>" }))).toEqual([
      false,
      ["7"],
      [],
    ]);
  });

  test("hold the author of a message that is replied to, unless that is not allowed", async () => {
    const { fake, bot } = await startBot();
    const seeded = fake.addMessage("1", { content: "<@8>", author: { id: "7" } });
    expect(ids(seeded.mentions)).toEqual(["8"]);
    const reply = async (allowed_mentions) =>
      ids(
        (
          await bot.messages.create("1", {
            ...hi,
            message_reference: { message_id: seeded.id },
            allowed_mentions,
          })
        ).mentions,
      );
    expect([await reply(), await reply({}), await reply({ replied_user: true })]).toEqual([
      ["7"],
      [],
      ["7"],
    ]);
  });
});

describe("attachments", () => {
  test("an edit changes a description and a spoiler mark, and nothing else", async () => {
    const { bot } = await startBot();
    const { id, attachments } = await bot.messages.create("1", {
      files: [png(), png("SPOILER_b.png")],
    });
    expect(attachments.map(({ flags }) => flags)).toEqual([undefined, 8]);
    const edit = [
      { id: attachments[0].id, description: "a cat", is_spoiler: true, filename: "c.png" },
    ];
    expect((await bot.messages.update("1", id, { attachments: edit })).attachments).toEqual([
      { ...attachments[0], description: "a cat", flags: 8 },
    ]);
  });

  test("a file that an embed shows gives it its URL, and is no longer listed", async () => {
    const { bot } = await startBot();
    const url = "attachment://a.png";
    const sent = await bot.messages.create("1", {
      embeds: [{ image: { url }, footer: { text: "f", icon_url: url } }],
      files: [png(), png("b.png")],
    });
    const { image, footer } = sent.embeds[0];
    expect(await (await fetch(image.url)).text()).toBe("bytes");
    expect(footer.icon_url).toBe(image.url);
    expect(sent.attachments).toMatchObject([{ filename: "b.png" }]);
    const edited = await bot.messages.update("1", sent.id, { embeds: [{ thumbnail: { url } }] });
    expect(edited.embeds[0].thumbnail.url).toBe(image.url);
  });

  test("so does a file that a component shows", async () => {
    const { bot } = await startBot();
    const media = { url: "attachment://a.png" };
    const components = [
      { type: 13, file: media },
      { type: 12, items: [{ media }] },
    ];
    const sent = await bot.messages.create("1", { flags: V2, components, files: [png()] });
    const stored = {
      url: expect.stringMatching(/^http:.*a\.png$/),
      attachment_id: expect.any(String),
    };
    expect(sent.components).toMatchObject([
      { file: stored, name: "a.png", size: 5 },
      { items: [{ media: stored }] },
    ]);
  });
});

describe("kinds of message", () => {
  test("a forward holds a snapshot, which later edits leave alone", async () => {
    const { bot } = await startBot();
    const source = await bot.messages.create("1", hi);
    const forward = (from) =>
      bot.messages.create("2", {
        message_reference: { type: 1, channel_id: from.channel_id, message_id: from.id },
      });
    const first = await forward(source);
    await bot.messages.update("1", source.id, { content: "later" });
    const expected = { type: 0, flags: 1 << 14, message_snapshots: [{ message: hi }] };
    expect(await bot.messages.get("2", first.id)).toMatchObject(expected);
    expect(first.message_snapshots[0].message).not.toHaveProperty("author");
    expect(await forward(first)).toMatchObject(expected);
  });

  test("a reply that outlives its message is a plain one", async () => {
    const { bot } = await startBot();
    await bot.messages.delete("1", "2");
    const message_reference = { message_id: "2", fail_if_not_exists: false };
    const sent = await bot.messages.create("1", { ...hi, message_reference });
    expect([sent.type, sent.message_reference]).toEqual([0, undefined]);
  });

  test("a pin posts one notice, which cannot be edited or forwarded", async () => {
    const { fake, bot } = await startBot();
    const { id } = await bot.messages.create("1", hi);
    await bot.pins.add("1", id);
    await bot.pins.add("1", id);
    const [, notice, ...more] = fake.messages("1");
    expect([notice, more]).toMatchObject([
      { type: 6, message_reference: { channel_id: "1", message_id: id } },
      [],
    ]);
    await expect(bot.messages.update("1", notice.id, hi)).rejects.toMatchObject({ code: 50021 });
    const message_reference = { type: 1, channel_id: "1", message_id: notice.id };
    await expect(bot.messages.create("2", { message_reference })).rejects.toMatchObject({
      code: 50035,
    });
  });

  test("a public thread starts from its message, or else is announced", async () => {
    const { fake, bot } = await startBot();
    const { id } = await bot.messages.create("1", hi);
    const thread = await bot.threads.createFromMessage("1", id, { name: "A Thread" });
    expect(thread).toMatchObject({ name: "A Thread", message_count: 0 });
    expect(fake.messages(id)).toMatchObject([{ type: 21, referenced_message: hi }]);
    const open = await bot.threads.create("2", { name: "open", type: 11 });
    await bot.threads.create("2", { name: "private" });
    expect(fake.messages("2")).toMatchObject([
      { type: 18, content: "open", message_reference: { channel_id: open.id } },
    ]);
  });
});

describe("a message says which interaction it answers", () => {
  const MODAL = {
    type: 9,
    data: {
      custom_id: "m",
      title: "t",
      components: [{ type: 18, label: "l", component: { type: 4, style: 1, custom_id: "i" } }],
    },
  };

  /** A user whose interactions get these answers in turn. */
  async function startUser(...answers) {
    const { fake, bot } = await startBot();
    const options = [{ type: 1, name: "list", description: "d" }];
    await bot.commands.replaceAll(fake.botId, [
      { name: "roles", description: "d", options },
      { name: "Quote", type: 3 },
      { name: "Wave", type: 2 },
    ]);
    const user = fake.interact(() => Response.json(answers.shift() ?? { type: 4, data: hi }), {
      channelId: "1",
      userId: "7",
    });
    return { fake, bot, user };
  }

  test("a slash command, and its follow-up", async () => {
    const { fake, bot, user } = await startUser({ type: 5 });
    const { interaction } = await user.command("roles list");
    const original = await bot.interactions.createFollowup(fake.botId, interaction.token, hi);
    const metadata = { id: interaction.id, type: 2, user: { id: "7" } };
    expect(original).toMatchObject({
      type: 20,
      webhook_id: fake.botId,
      application_id: fake.botId,
      interaction: { name: "roles list" },
      interaction_metadata: metadata,
    });
    expect(await bot.interactions.createFollowup(fake.botId, interaction.token, hi)).toMatchObject({
      interaction_metadata: { ...metadata, original_response_message_id: original.id },
    });
  });

  test("a context menu, and a click", async () => {
    const { fake, user } = await startUser();
    const { id } = fake.addMessage("1", {
      ...hi,
      components: [{ type: 1, components: [{ type: 2, style: 1, custom_id: "b" }] }],
    });
    expect(await (await user.messageCommand("Quote", id)).message()).toMatchObject({
      type: 23,
      referenced_message: { id },
      interaction_metadata: { target_message_id: id },
    });
    expect(await (await user.userCommand("Wave", "8")).message()).toMatchObject({
      type: 23,
      interaction_metadata: { target_user: { id: "8" } },
    });
    expect(await (await user.click(id, "b")).message()).toMatchObject({
      type: 19,
      interaction_metadata: { type: 3, interacted_message_id: id },
    });
  });

  test("a modal, and the command that opened it", async () => {
    const { user } = await startUser(MODAL);
    const opened = await user.command("roles list");
    expect(
      (await (await user.submit(opened, { i: "a" })).message()).interaction_metadata,
    ).toMatchObject({
      type: 5,
      triggering_interaction_metadata: { id: opened.interaction.id, type: 2 },
    });
  });

  test("a modal that a command opened can be dismissed, but has no message to update", async () => {
    const { fake, bot, user } = await startUser(MODAL, { type: 6 }, { type: 7, data: hi });
    const opened = await user.command("roles list");
    const { interaction } = await user.submit(opened, { i: "a" });
    await expect(
      bot.interactions.updateOriginal(fake.botId, interaction.token, hi),
    ).rejects.toMatchObject({ code: 10008 });
    await expect(user.submit(opened, { i: "a" })).rejects.toThrow("10008");
    expect(fake.messages("1")).toEqual([]);
  });
});

describe("OAuth2", () => {
  const app = { client_id: "1", client_secret: "s" };

  async function startApp(options) {
    const started = await startBot(options);
    const get = (path, token) => started.send(`GET ${path}`, undefined, `Bearer ${token}`);
    const exchange = (fields) => started.send("POST /oauth2/token", { ...app, ...fields }, null);
    return {
      ...started,
      get,
      exchange,
      userOf: async (token) => (await get("/users/@me", token)).body.id,
    };
  }

  test("each bearer token is a user of its own, on every route", async () => {
    const { fake, get, userOf } = await startApp();
    const [a, b] = [await userOf("a"), await userOf("b")];
    expect(new Set([a, b, fake.botId]).size).toBe(3);
    expect((await get("/oauth2/@me", "a")).body.user.id).toBe(a);
    expect((await get("/oauth2/userinfo", "a")).body.sub).toBe(a);
    expect((await get("/users/@me/guilds/1/member", "b")).body.user.id).toBe(b);
  });

  test("a code and a refresh token work once, and a refresh keeps the user", async () => {
    const { exchange, userOf } = await startApp();
    const invalid = { status: 400, body: { error: "invalid_grant" } };
    const code = { grant_type: "authorization_code", code: "c" };
    const first = (await exchange(code)).body;
    expect(await exchange(code)).toMatchObject(invalid);
    const refresh = { grant_type: "refresh_token", refresh_token: first.refresh_token };
    const second = (await exchange(refresh)).body;
    expect(await exchange(refresh)).toMatchObject(invalid);
    expect(await userOf(second.access_token)).toBe(await userOf(first.access_token));
    const other = (await exchange({ ...code, code: "d" })).body;
    expect(await userOf(other.access_token)).not.toBe(await userOf(first.access_token));
  });

  test("revoking one token revokes its whole grant", async () => {
    const { send, get, exchange } = await startApp();
    const { access_token, refresh_token } = (
      await exchange({ grant_type: "authorization_code", code: "c" })
    ).body;
    await send("POST /oauth2/token/revoke", { ...app, token: refresh_token }, null);
    expect((await get("/users/@me", access_token)).status).toBe(401);
    expect((await exchange({ grant_type: "refresh_token", refresh_token })).status).toBe(400);
  });

  test("a list of guilds has the caller's guilds, with their permissions", async () => {
    const { fake, bot, get, userOf } = await startApp();
    const { ViewChannel, ManageGuild, KickMembers } = Permission;
    const roles = [
      { name: "@everyone", permissions: String(ViewChannel) },
      { id: "5", permissions: String(ManageGuild) },
    ];
    const members = [{ user: { id: await userOf("a") }, roles: ["5"] }];
    const managed = fake.addGuild({ roles, members, botPermissions: KickMembers });
    const owned = fake.addGuild();
    expect((await get("/users/@me/guilds", "a")).body).toMatchObject([
      { id: managed.id, owner: false, permissions: String(ViewChannel | ManageGuild) },
    ]);
    const [first, second] = await bot.guilds.list();
    expect(first).toMatchObject({ owner: false, permissions: String(ViewChannel | KickMembers) });
    expect([second.owner, BigInt(second.permissions) & ManageGuild]).toEqual([true, ManageGuild]);
    // Nothing says where this user is not.
    expect(ids((await get("/users/@me/guilds", "b")).body)).toEqual([managed.id, owned.id]);
    expect(ids((await get(`/users/@me/guilds?after=${managed.id}`, "b")).body)).toEqual([owned.id]);
  });
});
