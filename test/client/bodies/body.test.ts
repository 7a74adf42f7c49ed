import { describe, expect, test } from "vitest";
import { failure, ok, reset, scripted } from "../scripted-server.ts";

const builder = (json) => ({ toJSON: () => json });
const file = { name: "a.txt", data: "a" };
const payloadOf = async (got) => JSON.parse((await got.form()).get("payload_json"));

describe("half of a surrogate pair", () => {
  test.each([
    ["cut \ud83d", "cut \ufffd"],
    ["\ude00 and \ud83d\ude00", "\ufffd and \ud83d\ude00"],
    ["\\ud83d is text, \\\ud83d is not", "\\ud83d is text, \\\ufffd is not"],
  ])("in %j is repaired wherever it is in a body", async (given, sent) => {
    const { discord, seen } = await scripted();
    const bodyOf = (text) => ({ content: text, embeds: [{ title: text }], [text]: 1 });
    await discord.webhooks.execute("1", "t", bodyOf(given));
    await discord.webhooks.execute("1", "t", { ...bodyOf(given), flags: 4n, files: [file] });
    await discord.stickers.create("1", { name: given, tags: "t", file });
    expect(seen[0].json).toEqual(bodyOf(sent));
    expect(await payloadOf(seen[1])).toMatchObject(bodyOf(sent));
    expect((await seen[2].form()).get("name")).toBe(sent);
  });
});

describe("a value that JSON would change", () => {
  const rounded = Number("1400000000000000123");

  test.each([
    [{ message_reference: { message_id: rounded } }, "message_reference.message_id"],
    [{ sticker_ids: ["1", rounded] }, "sticker_ids[1]"],
    [{ embeds: [builder({ color: -rounded })], flags: 4n }, "embeds[0].color"],
    [{ files: [file], attachments: [{ id: rounded }] }, "attachments[0].id"],
    [[{ id: rounded }], "[0].id"],
    [{ flags: 1.5e21 }, "flags"],
    [{ parent_id: Number("general") }, "parent_id"],
    [{ position: Infinity }, "position"],
    [{ sticker_ids: new Set(["1"]) }, "sticker_ids"],
    [{ embeds: [{ title: Promise.resolve("a") }] }, "embeds[0].title"],
    [{ name_localizations: new Map([["fr", "a"]]) }, "name_localizations"],
    [{ icon: new Blob(["a"]) }, "icon"],
    [{ embeds: [{ timestamp: new Date("soon") }] }, "embeds[0].timestamp"],
  ])("is refused by its place: case %#", async (body, argument) => {
    const { discord, seen } = await scripted();
    const error = await failure(discord.messages.create("1", body));
    expect(error).toMatchObject({ name: "ArgumentError", argument });
    expect(seen).toEqual([]);
  });

  test("is refused in a plain form field too", async () => {
    const { discord } = await scripted();
    const sending = discord.stickers.create("1", { name: "s", tags: rounded, file });
    expect((await failure(sending)).argument).toBe("tags");
  });

  test("is not confused with exact numbers, null, or text that looks like one", async () => {
    const { discord, seen } = await scripted();
    const body = { content: "<:a:1400000000000000123>", a: 2 ** 53, b: 0.1 + 0.2, c: null, d: {} };
    await discord.messages.update("1", "2", body);
    expect(seen[0].json).toEqual(body);
  });
});

test("a list's builder that throws is an ArgumentError with its message", async () => {
  const { discord, seen } = await scripted();
  const invalid = {
    toJSON() {
      throw new TypeError("no name");
    },
  };
  const error = await failure(discord.roles.reorder("1", [invalid]));
  expect(error).toMatchObject({ name: "ArgumentError", argument: "body" });
  expect(error.message).toContain("no name");
  expect(seen).toEqual([]);
});

describe("a call option in a body", () => {
  const auth = { bearer: "user-secret" };
  const signal = new AbortController().signal;
  const options = {
    reason: "spam",
    auth,
    signal,
    timeoutMs: 1,
    maxWaitMs: 0,
    priority: 1,
    ordered: false,
    searchParams: {},
    headers: {},
  };

  test.each(Object.entries(options))("is refused by name: %s", async (name, value) => {
    const { discord, seen } = await scripted();
    for (const body of [{ [name]: value }, builder({ [name]: value })]) {
      const error = await failure(discord.bans.create("1", "2", body));
      expect(error.message).toContain(`${name} goes in the options`);
    }
    expect(seen).toEqual([]);
  });

  test("is refused in an item of a list, too", async () => {
    const { discord, seen } = await scripted();
    const moved = { id: "2", position: 1, reason: "tidy up" };
    for (const item of [moved, builder(moved)]) {
      const error = await failure(discord.roles.reorder("1", [{ id: "3", position: 2 }, item]));
      expect(error.message).toContain("reason goes in the options");
    }
    expect(seen).toEqual([]);
  });

  test("on an unknown route may be a field of a list's item", async () => {
    const { request, seen } = await scripted();
    const items = [{ reason: "r" }, "text", 1, null];
    await request("PUT", "/novelties", items);
    expect(seen[0].json).toEqual(items);
  });

  test("passes when it is undefined", async () => {
    const { discord, seen } = await scripted();
    await discord.bans.create("1", "2", { reason: undefined });
    expect(seen[0].json).toEqual({});
  });

  test("on an unknown route is a field, unless it can only be an option", async () => {
    const { request, seen } = await scripted();
    const fields = { reason: "r", priority: 1, auth: "x" };
    await request("POST", "/novelties", fields);
    expect((await failure(request("POST", "/novelties", { auth }))).argument).toBe("auth");
    expect((await failure(request("POST", "/novelties", { signal }))).argument).toBe("signal");
    expect(seen.map(({ json }) => json)).toEqual([fields]);
  });
});

describe("a nonce", () => {
  test.each([[{ nonce: "mine" }], [{ nonce: 0 }], [{ enforce_nonce: false }]])(
    "is not enforced for %j, so a lost answer is not retried",
    async (body) => {
      const { discord, seen } = await scripted([reset, ok]);
      expect((await failure(discord.messages.create("1", body))).name).toBe("OutcomeUnknownError");
      expect(seen.map(({ json }) => json)).toEqual([body]);
    },
  );

  test("that the caller enforces is retried", async () => {
    const { discord, seen } = await scripted([reset, ok]);
    const body = { nonce: "mine", enforce_nonce: true };
    await discord.messages.create("1", body);
    expect(seen.map(({ json }) => json)).toEqual([body, body]);
  });
});

test("a builder is read as what it holds, wherever it stands", async () => {
  const { discord, seen } = await scripted();
  await discord.webhooks.execute("1", "t", builder({ components: [] }));
  const data = builder({ files: [file], attachments: [builder({ id: 0, title: "t" })] });
  await discord.interactions.respond("1", "t", { type: 4, data });
  expect(seen[0].url).toContain("with_components=true");
  expect((await payloadOf(seen[1])).data).toEqual({
    attachments: [{ id: 0, filename: "a.txt", title: "t" }],
  });
});

test.each([
  ["a.opus", "audio/ogg"],
  ["a.oga", "audio/ogg"],
  ["a.M4A", "audio/mp4"],
  ["a.aac", "audio/aac"],
  ["a.mp4", "video/mp4"],
  ["a.m4v", "video/mp4"],
  ["a.mpeg", "video/mpeg"],
  ["a.b.heic", "image/heic"],
  ["png", "application/octet-stream"],
])("the file %s is sent as %s", async (name, type) => {
  const { discord, seen } = await scripted();
  await discord.messages.create("1", { files: [{ name, data: "a" }] });
  expect((await seen[0].form()).get("files[0]").type).toBe(type);
});
