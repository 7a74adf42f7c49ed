import { describe, expect, test } from "vitest";
import { startFake } from "./wire.ts";

const POST = "POST /channels/1/messages";
const COMMANDS = "POST /applications/1/commands";
const ANSWER = "POST /interactions/1/t/callback";
const V2 = 1 << 15;
const DAY = 86_400;
const hi = { content: "hi" };
const x = (length) => "x".repeat(length);
const times = (length, make) => Array.from({ length }, (_, n) => make(n));
const button = (n, more) => ({ type: 2, style: 1, label: "b", custom_id: `b${n}`, ...more });
const row = (...components) => ({ type: 1, components });
const select = (...values) => ({
  type: 3,
  custom_id: "s",
  options: values.map((value) => ({ label: "l", value })),
});
const text = (content) => ({ type: 10, content });
const command = (more) => ({ name: "a", description: "d", ...more });
const option = (name, more) => ({ type: 3, name, description: "d", ...more });
const choices = (count) =>
  times(count, (n) => ({ name: x(100), value: String(n).padEnd(100, "x") }));

const embed = (fields) => ({ embeds: [{ description: "d", ...fields }] });
const poll = (more) => ({
  question: { text: "q" },
  answers: [{ poll_media: { text: "a" } }],
  ...more,
});
const modal = (...components) => ({ type: 9, data: { custom_id: "m", title: "t", components } });
const label = (component) => ({ type: 18, label: "l", component });
const input = (n) => label({ type: 4, style: 1, custom_id: `i${n}` });
const image = (bytes) => `data:image/png;base64,${Buffer.alloc(bytes).toBase64()}`;

/** "ok", an error's own code, or the paths of the fields at fault in a 50035. */
function verdict({ status, body }) {
  if (status < 300) return "ok";
  const paths = (node, path) =>
    Object.entries(node).flatMap(([key, child]) =>
      key === "_errors" ? path.join(".") : paths(child, [...path, key]),
    );
  return body.code === 50035 ? paths(body.errors, []).join() : body.code;
}

async function start(options) {
  const started = await startFake({ limits: false, ...options });
  return { ...started, judge: async (...call) => verdict(await started.send(...call)) };
}

test("a 400 has Discord's error tree, with every field at fault, and nothing is stored", async () => {
  const { fake, send } = await start();
  const answer = await send(POST, {
    embeds: [{ title: "t" }, { color: -1, fields: [{ name: "n" }] }],
  });
  expect(answer.status).toBe(400);
  expect(answer.body).toEqual({
    code: 50035,
    message: "Invalid Form Body",
    errors: {
      embeds: {
        1: {
          color: { _errors: [{ code: "NUMBER_TYPE_MIN", message: expect.any(String) }] },
          fields: {
            0: {
              value: {
                _errors: [{ code: "BASE_TYPE_REQUIRED", message: "This field is required" }],
              },
            },
          },
        },
      },
    },
  });
  expect([fake.messages("1"), fake.calls[0].applied]).toEqual([[], false]);
});

test.each([
  // The schemas.
  ["a missing field", "POST /guilds/1/channels", {}, "name"],
  ["a missing body", "POST /guilds/1/channels", undefined, "name"],
  ["an object for a list", "PUT /applications/1/commands", {}, ""],
  ["an object for a string", POST, { content: {} }, "content"],
  ["a number for a string", POST, { content: 5 }, "ok"],
  ["a field that Discord does not know", POST, { ...hi, novelty: 1 }, "ok"],
  ["a name for an id", "PATCH /guilds/1/members/2", { roles: ["3", "admin"] }, "roles.1"],
  ["an unlisted value", "POST /guilds/1/channels", { name: "a", type: 99 }, "type"],
  ["a bad URL", POST, { embeds: [{ image: { url: "cat.png" } }] }, "embeds.0.image.url"],
  ["a bad date", POST, { embeds: [{ title: "t", timestamp: "today" }] }, "embeds.0.timestamp"],
  [
    "an image that is no data URI",
    "POST /guilds/1/emojis",
    { name: "aa", image: "a.png" },
    "image",
  ],
  ["a fault in one member of a union", "PATCH /channels/1", { topic: x(5000) }, "topic"],
  ["an unknown type in a union", POST, { components: [{ type: 99 }] }, "components.0"],
  ["a number out of range in a query", "GET /guilds/1/members?limit=1001", undefined, "limit"],
  ["a word for a number in a query", "GET /guilds/1/members?limit=all", undefined, "limit"],
  ["a word for a boolean in a query", "GET /guilds/1?with_counts=yes", undefined, "with_counts"],
  ["a missing query", "GET /guilds/1/members/search", undefined, "query"],
  [
    "eight days of a ban's messages",
    "PUT /guilds/1/bans/2",
    { delete_message_seconds: 8 * DAY },
    "delete_message_seconds",
  ],
  // Messages.
  ["an empty message", POST, {}, 50006],
  ["a message of spaces", POST, { content: " \n", embeds: [] }, 50006],
  ["an empty webhook message", "POST /webhooks/1/t", { username: "u" }, 50006],
  ["an empty forum post", "POST /channels/1/threads", { name: "a", message: {} }, 50006],
  ["an empty answer", "POST /interactions/1/t/callback", { type: 4 }, 50006],
  [
    "a forward alone",
    POST,
    { message_reference: { type: 1, message_id: "2", channel_id: "3" } },
    "ok",
  ],
  ["a reply alone", POST, { message_reference: { message_id: "2" } }, 50006],
  ["2,000 emojis", POST, { content: "😀".repeat(2000) }, "ok"],
  ["2,001 characters", POST, { content: x(2001) }, "content"],
  [
    "2,001 characters in a forum post",
    "POST /channels/1/threads",
    { name: "a", message: { content: x(2001) } },
    "message.content",
  ],
  [
    "6,000 characters of embeds",
    POST,
    { embeds: times(2, () => ({ description: x(3000) })) },
    "ok",
  ],
  [
    "6,001 characters of embeds",
    POST,
    { embeds: [{ description: x(3000) }, { description: x(3000), footer: { text: "x" } }] },
    "embeds",
  ],
  ["an embed with only a colour", POST, { embeds: [{ color: 1 }] }, "embeds.0.description"],
  [
    "mentions both parsed and listed",
    POST,
    { ...hi, allowed_mentions: { parse: ["users"], users: ["2"] } },
    "allowed_mentions",
  ],
  [
    "mentions parsed beside an empty list",
    POST,
    { ...hi, allowed_mentions: { parse: ["users"], users: [] } },
    "ok",
  ],
  [
    "a poll's long answer",
    POST,
    { poll: { question: { text: "q" }, answers: [{ poll_media: { text: x(56) } }] } },
    "poll.answers.0.poll_media.text",
  ],
  ["a bulk delete of one id", "POST /channels/1/messages/bulk-delete", { messages: ["1"] }, 50016],
  [
    "a bulk delete of 155",
    "POST /channels/1/messages/bulk-delete",
    { messages: times(155, String) },
    50016,
  ],
  ["an emoji by its name", "PUT /channels/1/messages/2/reactions/:smile:/@me", undefined, 10014],
  ["a custom emoji", "PUT /channels/1/messages/2/reactions/smile:3/@me", undefined, "ok"],
  [
    "a forward with no channel",
    POST,
    { message_reference: { type: 1, message_id: "2" } },
    "message_reference.channel_id",
  ],
  ["a full title between spaces", POST, embed({ title: ` ${x(256)}\n` }), "ok"],
  ["a longer title", POST, embed({ title: ` ${x(257)}` }), "embeds.0.title"],
  [
    "a full field between spaces",
    POST,
    embed({ fields: [{ name: ` ${x(256)} `, value: ` ${x(1024)} ` }] }),
    "ok",
  ],
  [
    "a full footer and author between spaces",
    POST,
    embed({ footer: { text: ` ${x(2048)} ` }, author: { name: ` ${x(256)} ` } }),
    "ok",
  ],
  ["a full nickname between spaces", "PATCH /guilds/1/members/2", { nick: ` ${x(32)} ` }, "ok"],
  ["a guild's name of one letter and spaces", "PATCH /guilds/1", { name: " a " }, "name"],
  ["a webhook's name of spaces", "POST /channels/1/webhooks", { name: "  " }, "name"],
  ["an embed's link by FTP", POST, embed({ url: "ftp://example.invalid" }), "embeds.0.url"],
  [
    "an author's link to a file",
    POST,
    embed({ author: { name: "a", url: "attachment://a.png" } }),
    "embeds.0.author.url",
  ],
  ["an image as a data URI", POST, embed({ image: { url: image(1) } }), "embeds.0.image.url"],
  [
    "an icon by its path",
    POST,
    embed({ footer: { text: "a", icon_url: "file:///a.png" } }),
    "embeds.0.footer.icon_url",
  ],
  ["a link in capitals", POST, embed({ url: "HTTPS://example.invalid" }), "ok"],
  ["a poll with no question", POST, { poll: poll({ question: {} }) }, "poll.question.text"],
  [
    "a poll's empty answer",
    POST,
    { poll: poll({ answers: [{ poll_media: {} }] }) },
    "poll.answers.0.poll_media.text",
  ],
  // Emojis.
  [
    "an answer's emoji",
    POST,
    { poll: poll({ answers: [{ poll_media: { text: "a", emoji: { name: "👍" } } }] }) },
    "ok",
  ],
  [
    "a button's empty emoji",
    POST,
    { components: [row(button(1, { emoji: {} }))] },
    "components.0.components.0.emoji.name",
  ],
  [
    "an option's emoji by its name",
    POST,
    {
      components: [
        row({ ...select(), options: [{ label: "l", value: "v", emoji: { name: "black_nib" } }] }),
      ],
    },
    "components.0.components.0.options.0.emoji.name",
  ],
  [
    "a button's custom emoji",
    POST,
    { components: [row(button(1, { emoji: { id: "3", name: "cat" } }))] },
    "ok",
  ],
  [
    "an answer's emoji by its name",
    POST,
    { poll: poll({ answers: [{ poll_media: { text: "a", emoji: { name: ":x:" } } }] }) },
    "poll.answers.0.poll_media.emoji.name",
  ],
  [
    "a role's emoji by its name",
    "POST /guilds/1/roles",
    { unicode_emoji: "star" },
    "unicode_emoji",
  ],
  [
    "a tag's emoji by its name",
    "POST /channels/1/tags",
    { name: "a", emoji_name: "star" },
    "emoji_name",
  ],
  [
    "a forum's reaction by its name",
    "POST /guilds/1/channels",
    { name: "a", type: 15, default_reaction_emoji: { emoji_name: "star" } },
    "default_reaction_emoji.emoji_name",
  ],
  [
    "a tag's custom emoji",
    "POST /channels/1/tags",
    { name: "a", emoji_id: "3", emoji_name: null },
    "ok",
  ],
  ["a space in an emoji's name", "POST /guilds/1/emojis", { name: "a b", image: image(1) }, "name"],
  ["an emoji of 256 KiB", "POST /guilds/1/emojis", { name: "ab", image: image(262_144) }, "ok"],
  ["a larger one", "POST /applications/1/emojis", { name: "ab", image: image(262_145) }, "image"],
  // Components.
  [
    "a button that opens Discord",
    POST,
    { components: [row({ type: 2, style: 5, label: "l", url: "discord://-/library" })] },
    "ok",
  ],
  [
    "a button that sends mail",
    POST,
    { components: [row({ type: 2, style: 5, label: "l", url: "mailto:a@example.invalid" })] },
    "components.0.components.0.url",
  ],
  [
    "a file that was not sent",
    POST,
    { flags: V2, components: [{ type: 13, file: { url: "attachment://a.txt" } }] },
    "components.0.file.url",
  ],
  ["a modal of five", ANSWER, modal(...times(5, input)), "ok"],
  ["a modal of six", ANSWER, modal(...times(6, input)), "data.components"],
  [
    "a modal's disabled select",
    ANSWER,
    modal(label({ ...select("a"), disabled: true })),
    "data.components.0.component.disabled",
  ],
  ["a deferral with the V2 flag", ANSWER, { type: 5, data: { flags: V2 } }, "data.flags"],
  ["content with the V2 flag", POST, { ...hi, flags: V2, components: [text("a")] }, "content"],
  ["a text display with the flag", POST, { flags: V2, components: [text("a")] }, "ok"],
  ["a text display without it", POST, { components: [text("a")] }, "components.0"],
  ["40 components", POST, { flags: V2, components: times(20, (n) => row(button(n))) }, "ok"],
  [
    "41 components",
    POST,
    { flags: V2, components: [text("a"), ...times(20, (n) => row(button(n)))] },
    "components",
  ],
  [
    "4,001 characters of text displays",
    POST,
    { flags: V2, components: [text(x(4000)), text("x")] },
    "components",
  ],
  ["five rows", POST, { components: times(5, (n) => row(button(n))) }, "ok"],
  ["six rows", POST, { components: times(6, (n) => row(button(n))) }, "components"],
  [
    "a custom id used twice",
    POST,
    { components: [row(button(1)), row(button(1))] },
    "components.1.components.0.custom_id",
  ],
  [
    "an id used twice",
    POST,
    { components: [row(button(1, { id: 7 }), button(2, { id: 7 }))] },
    "components.0.components.1.id",
  ],
  [
    "a select beside a button",
    POST,
    { components: [row(button(1), select("a"))] },
    "components.0.components.1",
  ],
  [
    "a select's value used twice",
    POST,
    { components: [row(select("a", "a"))] },
    "components.0.components.0.options.1",
  ],
  [
    "a button with no custom id",
    POST,
    { components: [row(button(1, { custom_id: undefined }))] },
    "components.0.components.0.custom_id",
  ],
  [
    "a link with a custom id",
    POST,
    { components: [row(button(1, { style: 5, url: "https://example.invalid" }))] },
    "components.0.components.0.custom_id",
  ],
  [
    "more defaults than a select takes",
    POST,
    {
      components: [
        row({
          type: 5,
          custom_id: "u",
          default_values: times(2, (n) => ({ type: "user", id: `${n}` })),
        }),
      ],
    },
    "components.0.components.0.default_values",
  ],
  [
    "a select that offers fewer options than may be chosen",
    POST,
    {
      components: [
        row({ type: 3, custom_id: "s", max_values: 2, options: [{ label: "a", value: "a" }] }),
      ],
    },
    "components.0.components.0.options",
  ],
  [
    "a modal's required select with no minimum",
    "POST /interactions/1/t/callback",
    {
      type: 9,
      data: {
        custom_id: "m",
        title: "t",
        components: [{ type: 18, label: "l", component: { ...select("a"), min_values: 0 } }],
      },
    },
    "data.components.0.component.min_values",
  ],
  // Commands.
  ["a capital in a command's name", COMMANDS, command({ name: "Ping" }), "name"],
  [
    "a space in an option's name",
    COMMANDS,
    command({ options: [option("a b")] }),
    "options.0.name",
  ],
  [
    "a capital in a localized name",
    COMMANDS,
    command({ name_localizations: { de: "Ping" } }),
    "name_localizations.de",
  ],
  ["a name in Thai", COMMANDS, command({ name: "สวัสดี" }), "ok"],
  ["a user command with a space", COMMANDS, { type: 2, name: "High Five" }, "ok"],
  ["a user command with a description", COMMANDS, command({ type: 2 }), "description"],
  [
    "a user command with options",
    COMMANDS,
    { type: 2, name: "a", options: [option("a")] },
    "options",
  ],
  ["a slash command with no description", COMMANDS, { name: "a" }, "description"],
  [
    "a required option after an optional one",
    COMMANDS,
    command({ options: [option("a"), option("b", { required: true })] }),
    "options.1",
  ],
  [
    "an option's name used twice",
    COMMANDS,
    command({ options: [option("s", { type: 1, options: [option("a"), option("a")] })] }),
    "options.0.options.1",
  ],
  [
    "a subcommand beside an option",
    COMMANDS,
    command({ options: [option("a"), option("b", { type: 1 })] }),
    "options.1",
  ],
  [
    "choices with autocomplete",
    COMMANDS,
    command({ options: [option("a", { autocomplete: true, choices: choices(1) })] }),
    "options.0.choices",
  ],
  [
    "a command of over 8,000 characters",
    COMMANDS,
    command({ options: times(2, (n) => option(`o${n}`, { choices: choices(20) })) }),
    "",
  ],
  [
    "an entry point in a guild",
    "POST /applications/1/guilds/2/commands",
    command({ type: 4 }),
    "type",
  ],
  [
    "two commands with one name",
    "PUT /applications/1/commands",
    [command(), command({ type: 1 })],
    "1",
  ],
  [
    "one name for two types",
    "PUT /applications/1/commands",
    [command(), { name: "a", type: 2 }],
    "ok",
  ],
  [
    "101 slash commands",
    "PUT /applications/1/commands",
    times(101, (n) => command({ name: `c${n}` })),
    30032,
  ],
  // The rest.
  [
    "a text channel's long topic",
    "POST /guilds/1/channels",
    { name: "a", topic: x(1025) },
    "topic",
  ],
  [
    "a forum's long topic",
    "POST /guilds/1/channels",
    { name: "a", type: 15, topic: x(1025) },
    "ok",
  ],
  [
    "a timeout of 28 days",
    "PATCH /guilds/1/members/2",
    { communication_disabled_until: "2026-10-29T00:00:00Z" },
    "ok",
  ],
  [
    "a longer one",
    "PATCH /guilds/1/members/2",
    { communication_disabled_until: "2026-10-29T00:00:01Z" },
    "communication_disabled_until",
  ],
  ["deleting @everyone", "DELETE /guilds/1/roles/1", undefined, 50028],
  [
    "a webhook named after Discord",
    "POST /channels/1/webhooks",
    { name: "My Discord feed" },
    "name",
  ],
])("%s: %s", async (_, route, body, expected) => {
  const { judge } = await start();
  expect(await judge(route, body)).toBe(expected);
});

test.each([
  [{ embeds: [null] }, "LIST_ITEM_VALUE_REQUIRED"],
  [{ components: [null] }, "LIST_ITEM_VALUE_REQUIRED"],
  [{ embeds: ["text"] }, "MODEL_TYPE_CONVERT"],
  [embed({ footer: "text" }), "MODEL_TYPE_CONVERT"],
  [embed({ fields: [{ name: null, value: "v" }] }), "BASE_TYPE_REQUIRED"],
])("the field at fault in %j has the code %s", async (body, code) => {
  const { send } = await start();
  expect(JSON.stringify((await send(POST, body)).body.errors)).toContain(`"${code}"`);
});

test("an emoji is one of Unicode's, with or without its variation selector", async () => {
  const { judge } = await start();
  const react = (emoji, n) =>
    judge(`PUT /channels/1/messages/${n}/reactions/${encodeURIComponent(emoji)}/@me`);
  const good = ["❤", "❤️", "#️⃣", "1⃣", "🇦", "🇫🇷", "👍🏽", "👩‍👩‍👧", "🏳‍🌈", "🏴󠁧󠁢󠁳󠁣󠁴󠁿", "<:cat:3>"];
  const bad = ["✓", "é", "1", "👍👍", "👍 ", "猫"];
  expect(await Promise.all(good.map(react))).toEqual(good.map(() => "ok"));
  expect(await Promise.all(bad.map(react))).toEqual(bad.map(() => 10014));
});

describe("rules that depend on what is stored", () => {
  test("a file may have 10 MiB and a message 25, unless the guild is boosted", async () => {
    const { fake, judge } = await start({ record: false });
    const upload = (route, ...sizes) => {
      const form = new FormData();
      for (const [n, mib] of sizes.entries())
        form.set(`files[${n}]`, new File([new Uint8Array(mib * 2 ** 20)], "a"));
      return judge(route, form);
    };
    expect(await upload(POST, 10)).toBe("ok");
    expect(await upload(POST, 11)).toBe(40005);
    expect(await upload("POST /webhooks/1/t", 9, 9, 9)).toBe(40005);
    const { channels } = fake.addGuild({ premium_tier: 2, channels: [{}] });
    expect(await upload(`POST /channels/${channels[0].id}/messages`, 30)).toBe("ok");
  });

  test("only a webhook that the bot created sends components unasked", async () => {
    const { fake, send, judge } = await start();
    const link = {
      components: [row({ type: 2, style: 5, label: "l", url: "https://example.invalid" })],
    };
    const buttons = { components: [row(button(1))] };
    expect(await judge("POST /webhooks/1/t", link)).toBe(50006);
    expect(await judge("POST /webhooks/1/t", { ...hi, ...link })).toBe("ok");
    expect(await judge("POST /webhooks/1/t?with_components=true", link)).toBe("ok");
    expect(fake.messages("1").map(({ components }) => components.length)).toEqual([0, 1]);
    expect(fake.calls[1].body.components).toHaveLength(1);
    expect(await judge("POST /webhooks/1/t?with_components=true", buttons)).toBe(
      "components.0.components.0",
    );
    const { id, token } = (await send("POST /channels/1/webhooks", { name: "a" })).body;
    expect(await judge(`POST /webhooks/${id}/${token}`, buttons)).toBe("ok");
  });

  test("a bulk delete is refused whole for an old message or a repeated id", async () => {
    const { fake, judge, at } = await start();
    const old = fake.addMessage("1", hi).id;
    at(14 * DAY + 1);
    const [a, b] = times(2, () => fake.addMessage("1", hi).id);
    expect(await judge(`${POST}/bulk-delete`, { messages: [a, old] })).toBe(50034);
    expect(await judge(`${POST}/bulk-delete`, { messages: [a, a] })).toBe("messages.1");
    expect(fake.messages("1")).toHaveLength(3);
    expect(await judge(`${POST}/bulk-delete`, { messages: [a, b] })).toBe("ok");
  });

  test("replacing all commands cannot remove the entry point, which only a delete can", async () => {
    const { send, judge } = await start();
    const launch = command({ name: "launch", type: 4, handler: 2 });
    const { id } = (await send(COMMANDS, launch)).body;
    expect(await judge("PUT /applications/1/commands", [command()])).toBe(50240);
    expect((await send("GET /applications/1/commands")).body).toMatchObject([{ id }]);
    expect(await judge("PUT /applications/1/commands", [command(), launch])).toBe("ok");
    expect(await judge("PUT /applications/1/guilds/2/commands", [])).toBe("ok");
    await send(`DELETE /applications/1/commands/${id}`);
    expect(await judge("PUT /applications/1/commands", [])).toBe("ok");
  });

  test("an edit is judged by the message that it leaves", async () => {
    const { fake, judge } = await start();
    const edit = `PATCH /channels/1/messages/${fake.addMessage("1", hi).id}`;
    const v2 = { flags: V2, components: [text("a")] };
    expect(await judge(edit, { content: null })).toBe(50006);
    expect(await judge(edit, v2)).toBe("content");
    expect(await judge(edit, { ...v2, content: null })).toBe("ok");
    expect(await judge(edit, { components: [text("b")] })).toBe("ok");
    expect(await judge(edit, { ...hi, flags: 0 })).toBe("content");
    expect(await judge("PATCH /channels/1/messages/2", { components: [] })).toBe("ok");
  });

  test("only the flags of another user's message can be edited", async () => {
    const { fake, judge } = await start();
    const { id } = fake.addMessage("1", { ...hi, author: { id: "7" } });
    expect(await judge(`PATCH /channels/1/messages/${id}`, hi)).toBe(50005);
    expect(await judge(`PATCH /channels/1/messages/${id}`, { flags: 4 })).toBe("ok");
  });

  test("a reply to a deleted message fails, unless it is told not to", async () => {
    const { judge } = await start();
    await judge("DELETE /channels/1/messages/2");
    expect(await judge(POST, { ...hi, message_reference: { message_id: "2" } })).toBe(
      "message_reference",
    );
    expect(
      await judge(POST, {
        ...hi,
        message_reference: { message_id: "2", fail_if_not_exists: false },
      }),
    ).toBe("ok");
  });

  test("a channel's type decides what can be done with it", async () => {
    const { fake, send, judge } = await start();
    const { id, channels } = fake.addGuild({ channels: [{ type: 0 }, { type: 4 }, { type: 15 }] });
    const [talk, category, forum] = channels.map((channel) => channel.id);
    const create = `POST /guilds/${id}/channels`;
    expect(await judge(`POST /channels/${forum}/messages`, hi)).toBe(50008);
    expect(await judge(create, { name: "a", parent_id: talk })).toBe("parent_id");
    expect(await judge(create, { name: "a", parent_id: category })).toBe("ok");
    const moves = [talk, forum].map((each) => ({ id: each, parent_id: category }));
    expect(await judge(`PATCH /guilds/${id}/channels`, moves)).toBe(40009);

    const hookOf = async (channel) => {
      const { body } = await send(`POST /channels/${channel}/webhooks`, { name: "a" });
      return `POST /webhooks/${body.id}/${body.token}`;
    };
    const [inForum, inTalk] = [await hookOf(forum), await hookOf(talk)];
    const post = { ...hi, thread_name: "t" };
    expect(await judge(inForum, hi)).toBe(220001);
    expect(await judge(`${inForum}?thread_id=5`, post)).toBe(220002);
    expect(await judge(inForum, post)).toBe("ok");
    expect(await judge(inTalk, post)).toBe(220003);
    expect(await judge(`${inTalk}x`, hi)).toBe(50027);
  });

  test("a message has one thread, and an archived thread takes nothing but a new message", async () => {
    const { judge } = await start();
    expect(await judge(`${POST}/2/threads`, { name: "a" })).toBe("ok");
    expect(await judge(`${POST}/2/threads`, { name: "a" })).toBe(160004);
    await judge("PATCH /channels/2", { archived: true });
    expect(await judge("PATCH /channels/2", { name: "b" })).toBe(50083);
    expect(await judge("PUT /channels/2/thread-members/3")).toBe(50083);
    expect(await judge("POST /channels/2/messages", hi)).toBe("ok");
    expect(await judge("PUT /channels/2/thread-members/3")).toBe("ok");
  });

  test.each([
    [249, () => "POST /guilds/1/roles", {}, 30005],
    [500, () => "POST /guilds/1/channels", { name: "a" }, 30013],
    [50, () => "POST /guilds/1/channels", { name: "a", parent_id: "2" }, "parent_id"],
    [15, () => "POST /channels/1/webhooks", { name: "a" }, 30007],
    [250, (n) => `PUT /channels/1/messages/pins/${n}`, undefined, 30003],
    [20, (n) => `PUT /channels/1/messages/2/reactions/e:${n}/@me`, undefined, 30010],
  ])("Discord's most is enforced after %i", async (most, routeOf, body, expected) => {
    const { judge } = await start();
    for (let n = 0; n < most; n++) expect(await judge(routeOf(n), body)).toBe("ok");
    expect(await judge(routeOf(most), body)).toBe(expected);
  });
});

describe("interactions keep time and order", () => {
  async function interact(options) {
    const started = await start(options);
    const { id, token, applicationId } = started.fake.createInteraction("1");
    const hook = `/webhooks/${applicationId}/${token}`;
    return {
      ...started,
      defer: (data) =>
        started.judge(`POST /interactions/${id}/${token}/callback`, { type: 5, data }),
      edit: () => started.judge(`PATCH ${hook}/messages/@original`, hi),
      followUp: () => started.judge(`POST ${hook}`, hi),
    };
  }

  test.each([
    [3, "ok"],
    [3.001, 10062],
  ])("a first answer after %f s gets %s", async (seconds, expected) => {
    const { defer, at } = await interact();
    at(seconds);
    expect(await defer()).toBe(expected);
  });

  test("an edit or a follow-up fails before any answer, and after 15 minutes", async () => {
    const { defer, edit, followUp, at } = await interact();
    expect([await edit(), await followUp()]).toEqual([10015, 10015]);
    await defer();
    at(900);
    expect([await edit(), await followUp()]).toEqual(["ok", "ok"]);
    at(900.001);
    expect([await edit(), await followUp()]).toEqual([50027, 50027]);
  });

  test("the first follow-up after a deferral fills it in, and cannot change who sees it", async () => {
    const { fake, defer, followUp } = await interact();
    await defer({ flags: 64 });
    await followUp();
    expect(fake.messages("1")).toMatchObject([{ ...hi, flags: 64 }]);
  });

  test("an answer that a handler took counts as one", async () => {
    const { fake, defer, followUp } = await interact();
    fake.on("interactions.respond", () => null);
    await defer();
    expect(await followUp()).toBe("ok");
  });

  test("validate: false lifts time, order and the checks of bodies", async () => {
    const { judge, defer, edit, at } = await interact({ validate: false });
    at(1000);
    expect([await edit(), await defer(), await judge(POST, {})]).toEqual(["ok", "ok", "ok"]);
  });
});

test("a handler does not hide a bad body", async () => {
  const { fake, judge } = await start();
  fake.on("messages.create", () => ({ content: "from the handler" }));
  expect(await judge(POST, {})).toBe(50006);
});
