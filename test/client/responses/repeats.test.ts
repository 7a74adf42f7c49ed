import { describe, expect, test } from "vitest";
import { endpoints } from "../../../generated/endpoints.ts";
import { attachedRest, CHANNEL, HOOK_TOKEN, MESSAGE, WEBHOOK } from "../../discord-js/compare.ts";
import { failure, ok, reply, reset, scripted, tooMany, transports } from "../scripted-server.ts";

const unavailable = reply(503, {});
const refusal = (status, code) => reply(status, { message: "No", code });
const files = [{ name: "a.txt", data: "a" }];
const answer = { type: 4, data: { content: "a" } };

test("every edit in the index is marked as safe to repeat or not", () => {
  const edits = endpoints.filter(({ route }) => route.method === "PATCH");
  expect(edits.length).toBeGreaterThan(40);
  expect(edits.filter(({ wire }) => wire?.idempotent === undefined)).toEqual([]);
});

describe.each(transports)("over %s", (_, fetch) => {
  test.each([
    ["a member's edit", (discord) => discord.members.update("1", "2", { nick: "a" })],
    ["a message's edit", (discord) => discord.messages.update("1", "2", { content: "a" })],
    [
      "an edit that keeps a file",
      (discord) => discord.messages.update("1", "2", { attachments: [{ id: "3" }] }),
    ],
    ["an edit of a reply", (discord) => discord.interactions.updateOriginal("1", "t", {})],
    ["a first answer", (discord) => discord.interactions.respond("1", "t", answer)],
    [
      "a first answer with a file",
      (discord) => discord.interactions.respond("1", "t", { ...answer, files }),
    ],
    ["a crosspost", (discord) => discord.messages.crosspost("1", "2")],
  ])("%s is sent again after a 503 and a reset", async (_, call) => {
    const { discord, seen } = await scripted([unavailable, reset, ok], { fetch });
    expect(await call(discord)).toEqual({ id: "1" });
    expect(seen).toHaveLength(3);
    expect(seen[2].bytes).toEqual(seen[0].bytes);
  });
});

test.each([
  ["uploads a file", { files }],
  ["uploads and lists a file", { files, attachments: [] }],
  ["names an upload", { attachments: [{ id: "0", uploaded_filename: "a/b.png" }] }],
  [
    "names an upload in a builder",
    { attachments: [{ toJSON: () => ({ id: "0", uploaded_filename: "a/b.png" }) }] },
  ],
])("an edit that %s is sent once", async (_, body) => {
  const { discord, seen } = await scripted([unavailable, ok]);
  expect((await failure(discord.messages.update("1", "2", body))).name).toBe("OutcomeUnknownError");
  expect(seen).toHaveLength(1);
});

test("a PATCH that the index lacks is sent once", async () => {
  const { request, seen } = await scripted([unavailable, ok]);
  expect((await failure(request("PATCH", "/newer/1", {}))).name).toBe("OutcomeUnknownError");
  expect(seen).toHaveLength(1);
});

describe("a repeat that is refused", () => {
  test.each([
    ["an edit", (discord) => discord.channels.update("1", { archived: true })],
    ["an overwrite", (discord) => discord.channels.setOverwrite("1", "2", { type: 0 })],
    ["a first answer", (discord) => discord.interactions.respond("1", "t", answer)],
  ])("leaves the outcome of %s unknown", async (_, call) => {
    const { discord } = await scripted([reset, refusal(403, 50083)]);
    expect(await failure(call(discord))).toMatchObject({
      name: "OutcomeUnknownError",
      cause: { name: "DiscordError", code: 50083 },
    });
  });

  test("is a plain refusal where no attempt can have been applied", async () => {
    const { discord } = await scripted([tooMany(0.01), refusal(403, 50013)]);
    expect((await failure(discord.channels.update("1", {}))).name).toBe("DiscordError");
  });

  test("as done already shows that the first answer worked", async () => {
    const { discord, seen } = await scripted([reset, refusal(400, 40060)]);
    expect(await discord.interactions.respond("1", "t", answer)).toBeUndefined();
    expect(seen).toHaveLength(2);
    // With no lost attempt before it, the refusal is the caller's own mistake.
    expect(await failure(discord.interactions.respond("1", "t", answer))).toMatchObject({
      name: "DiscordError",
      code: 40060,
    });
  });

  test.each([
    [40060, (discord) => discord.interactions.respond("1", "t", answer, { with_response: true })],
    [40033, (discord) => discord.messages.crosspost("1", "2")],
  ])("with code %i leaves the outcome unknown where a result is owed", async (code, call) => {
    const { discord } = await scripted([unavailable, refusal(400, code)]);
    expect(await failure(call(discord))).toMatchObject({
      name: "OutcomeUnknownError",
      cause: { code },
    });
  });
});

describe("repeatWrites", () => {
  const post = (discord, options) => discord.webhooks.execute("1", "t", {}, options);

  test.each([
    ["the client", { repeatWrites: true }, undefined],
    ["one call", {}, { repeatWrites: true }],
  ])("on %s sends a post again", async (_, clientOptions, callOptions) => {
    const { discord, seen } = await scripted([unavailable, reset, ok], clientOptions);
    expect(await post(discord, callOptions)).toEqual({ id: "1" });
    expect(seen.map(({ url }) => url)).toEqual(Array(3).fill("/webhooks/1/t"));
  });

  test("can be turned off for one call", async () => {
    const { discord, seen } = await scripted([unavailable, ok], { repeatWrites: true });
    const error = await failure(post(discord, { repeatWrites: false }));
    expect([error.name, seen.length]).toEqual(["OutcomeUnknownError", 1]);
  });

  test("keeps to `retries`, and then says that the outcome is unknown", async () => {
    const { discord, seen } = await scripted([reset], { repeatWrites: true, retries: 1 });
    expect([(await failure(post(discord))).name, seen.length]).toEqual(["OutcomeUnknownError", 2]);
  });

  test("keeps a message's nonce", async () => {
    const { discord, seen } = await scripted([reset, ok], { repeatWrites: true });
    await discord.messages.create("1", {});
    expect(seen[1].json).toEqual({ nonce: seen[0].json.nonce, enforce_nonce: true });
  });

  test("must be a boolean", async () => {
    const message = "repeatWrites must be true or false";
    await expect(scripted([ok], { repeatWrites: "false" })).rejects.toThrow(message);
    await expect(post((await scripted()).discord, { repeatWrites: 1 })).rejects.toThrow(message);
  });
});

describe("an attached bot", () => {
  const hook = `/webhooks/${WEBHOOK}/${HOOK_TOKEN}`;
  const message = `/channels/${CHANNEL}/messages/${MESSAGE}`;
  const callback = `/interactions/${MESSAGE}/${HOOK_TOKEN}/callback`;

  test("sends an edit again, unless it adds a file", async () => {
    const { rest, seen } = await attachedRest([unavailable, ok, unavailable, ok]);
    expect(await rest.patch(message, { body: { content: "a" } })).toEqual({ id: "1" });
    expect((await failure(rest.patch(message, { body: {}, files }))).status).toBe(503);
    expect(seen).toHaveLength(3);
  });

  test("gets discord.js's error for a repeat that is refused", async () => {
    const { rest } = await attachedRest([reset, refusal(403, 50083)]);
    const error = await failure(rest.patch(`/channels/${CHANNEL}`, { body: { archived: true } }));
    expect(error.name).toBe("DiscordAPIError[50083]");
  });

  test.each([
    ["false", "fulfilled"],
    ["true", "rejected"],
  ])("whose first answer was taken, with_response=%s, is %s", async (with_response, status) => {
    const { rest } = await attachedRest([reset, refusal(400, 40060)]);
    const query = new URLSearchParams({ with_response });
    const call = rest.post(callback, { body: answer, auth: false, query });
    expect(await Promise.allSettled([call])).toMatchObject([{ status }]);
  });

  test("repeats its own and typed posts under repeatWrites", async () => {
    const script = [unavailable, ok, unavailable, ok];
    const { rest, discord, seen } = await attachedRest(script, {}, { repeatWrites: true });
    await rest.post(hook, { body: {}, auth: false });
    await discord.webhooks.execute(WEBHOOK, HOOK_TOKEN, {});
    expect(seen).toHaveLength(4);
  });
});

test("a first answer is sent again at once, since a backoff could take it past its 3 s", async () => {
  const waits = [];
  const onEvent = ({ type, inMs }) => type === "retried" && waits.push(inMs);
  const { discord } = await scripted([reply(503, {}), reset, reply(500, {}), ok], { onEvent });
  await discord.interactions.respond("1", "t", answer);
  expect(waits).toEqual([0, 0, 0]);
});
