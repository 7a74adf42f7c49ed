import { ArgumentError, createClient } from "routecord";
import { expect, test } from "vitest";
import manifest from "../../../package.json" with { type: "json" };
import { DEFAULT_BASE_URL } from "../../../src/client/create-client.ts";
import { failure, HOOK_TOKEN, ok, scripted, TOKEN } from "../scripted-server.ts";

test("a call carries the versioned path, the bot token and a DiscordBot user agent", async () => {
  const { discord, seen } = await scripted();
  expect(await discord.channels.get("12")).toEqual({ id: "1" });
  expect(seen[0]).toMatchObject({ method: "GET", url: "/channels/12" });
  expect(seen[0].headers.authorization).toBe(`Bot ${TOKEN}`);
  expect(/^DiscordBot \(https:\S+, (.+)\)$/.exec(seen[0].headers["user-agent"])[1]).toBe(
    manifest.version,
  );
  expect(DEFAULT_BASE_URL).toBe("https://discord.com/api/v10");
});

test.each([`Bot ${TOKEN}`, `  bot  ${TOKEN}\r\n`, `\uFEFF${TOKEN} `])(
  "the token %j works",
  async (token) => {
    const { discord, seen } = await scripted([ok], { token });
    await discord.channels.get("1");
    expect(seen[0].headers.authorization).toBe(`Bot ${TOKEN}`);
  },
);

test.each([
  [{ token: "" }, "token"],
  [{ token: "two words\r\nx: y" }, "token"],
  [{ baseUrl: "discord.com" }, "baseUrl"],
  [{ baseUrl: "http://user:pass@127.0.0.1/api" }, "baseUrl"],
  [{ timeoutMs: 0 }, "timeoutMs"],
  [{ retries: -1 }, "retries"],
  [{ maxWaitMs: NaN }, "maxWaitMs"],
  ["a token in place of options", "options"],
])("the client options %j are refused", (options, name) => {
  expect(() => createClient(options)).toThrow(expect.objectContaining({ argument: name }));
});

test.each([
  ["messages.delete", ["1", ".."], "message_id"],
  ["messages.delete", ["1", ""], "message_id"],
  ["messages.delete", ["1", "2/../3"], "message_id"],
  ["messages.delete", ["1", "2\n"], "message_id"],
  ["messages.delete", ["1"], "message_id"],
  ["messages.delete", [2 ** 60, "1"], "channel_id"],
  ["messages.delete", [-1, "1"], "channel_id"],
  ["messages.delete", [{ id: "1" }, "1"], "channel_id"],
  ["invites.get", ["."], "code"],
  ["invites.get", ["abc/target-users"], "code"],
  ["invites.get", ["a\\b"], "code"],
  ["reactions.add", ["1", "2", "%2e%2e"], "emoji_name"],
  ["reactions.add", ["1", "2", ":smile:"], "emoji_name"],
  ["webhooks.execute", ["1", ".."], "webhook_token"],
  ["webhooks.execute", [HOOK_TOKEN, "1"], "webhook_id"],
])("path values %# are refused before sending, by name", async (fn, params, name) => {
  const { discord, seen } = await scripted();
  const [resource, verb] = fn.split(".");
  const error = await failure(discord[resource][verb](...params));
  expect(error).toBeInstanceOf(ArgumentError);
  expect(error.message).toContain(`: ${name} must`);
  expect(error.message).not.toContain(HOOK_TOKEN);
  expect(seen).toEqual([]);
});

test("text in a path stays text, and exact numbers are ids", async () => {
  const { discord, seen } = await scripted();
  await discord.invites.get("a?b#c%2e");
  await discord.messages.delete(12, 2n ** 63n);
  expect(seen.map(({ url }) => url)).toEqual([
    "/invites/a%3Fb%23c%252e",
    "/channels/12/messages/9223372036854775808",
  ]);
});

test.each([
  ["👍", "👍"],
  ["#️⃣", "#️⃣"],
  ["%F0%9F%91%8D", "👍"],
  ["name:123", "name:123"],
  ["a:123", "a:123"],
  ["<:name:123>", "name:123"],
  [" <a:name:123>", "name:123"],
  ["<:a:123>", "a:123"],
])("the emoji %s is encoded once", async (typed, sent) => {
  const { discord, seen } = await scripted();
  await discord.reactions.add("1", "2", typed);
  expect(seen[0].url).toBe(`/channels/1/messages/2/reactions/${encodeURIComponent(sent)}/@me`);
});

test("query arrays repeat their key, except where Discord wants commas", async () => {
  const { discord, seen } = await scripted();
  const query = {
    include_roles: ["1", "2"],
    channel_id: ["3", "4"],
    none: null,
    empty: [],
    on: false,
  };
  await discord.guilds.getPruneCount("1", {
    ...query,
    priority: 1,
    searchParams: { q: "a&b", at: new Date(0) },
  });
  expect(seen[0].url).toBe(
    "/guilds/1/prune?include_roles=1,2&channel_id=3&channel_id=4&on=false&q=a%26b&at=1970-01-01T00%3A00%3A00.000Z",
  );
  expect(await failure(discord.messages.list("1", { after: 2 ** 60 }))).toMatchObject({
    argument: "after",
  });
});

test.each(["100% spam + more", " 理由\r\nnext: line ", "🙂".repeat(512), "%20"])(
  "audit reason %# arrives as written",
  async (reason) => {
    const { discord, seen } = await scripted();
    await discord.messages.delete("1", "2", { reason });
    expect(decodeURIComponent(seen[0].headers["x-audit-log-reason"])).toBe(reason);
  },
);

test("a reason cut inside an emoji is sent, and one too long is refused", async () => {
  const { discord, seen } = await scripted();
  await discord.messages.delete("1", "2", { reason: "a🙂".slice(0, 2) });
  expect(decodeURIComponent(seen[0].headers["x-audit-log-reason"])).toBe("a\uFFFD");
  const error = await failure(discord.messages.delete("1", "2", { reason: "x".repeat(513) }));
  expect(error.argument).toBe("reason");
});

test("bodies keep null, drop undefined, spell out bigints and honour toJSON", async () => {
  const { discord, seen } = await scripted();
  await discord.channels.update("1", { a: null, b: undefined, c: [{ allow: 1n << 60n }] });
  await discord.channels.update("1", { toJSON: () => ({ name: "built" }) });
  await discord.invites.create("1");
  expect(seen.map(({ json }) => json)).toEqual([
    { a: null, c: [{ allow: "1152921504606846976" }] },
    { name: "built" },
    {},
  ]);
  expect(seen[2].headers["content-type"]).toBe("application/json");
});

test("a body that cannot be encoded rejects its own call only", async () => {
  const { discord, seen } = await scripted();
  const loop = {};
  loop.self = loop;
  const bad = [loop, "text", new FormData(), { files: [{ name: "a", data: 5 }] }, { files: "a" }];
  const errors = bad.map((body) => failure(discord.messages.create("1", body)));
  await discord.messages.create("1", { content: "fine" });
  expect((await Promise.all(errors)).map((error) => error.argument)).toEqual([
    "body",
    "body",
    "body",
    "files[0]",
    "files",
  ]);
  expect(seen).toHaveLength(1);
});

test("default mentions go on messages that have none, and the caller's body is untouched", async () => {
  const none = { parse: [] };
  const { discord, seen } = await scripted([ok], { allowedMentions: none });
  const frozen = Object.freeze({ type: 4, data: Object.freeze({ content: "a" }) });
  await discord.webhooks.execute("1", HOOK_TOKEN, { content: "a" });
  await discord.messages.update("1", "2", { allowed_mentions: { parse: ["users"] } });
  await discord.interactions.respond("1", "t", frozen);
  await discord.interactions.respond("1", "t", { type: 8, data: { choices: [] } });
  await discord.threads.create("1", { name: "a", message: {} });
  await discord.threads.create("1", { name: "a" });
  expect(seen.map(({ json }) => json)).toEqual([
    { content: "a", allowed_mentions: none },
    { allowed_mentions: { parse: ["users"] } },
    { type: 4, data: { content: "a", allowed_mentions: none } },
    { type: 8, data: { choices: [] } },
    { name: "a", message: { allowed_mentions: none } },
    { name: "a" },
  ]);
});

test("a webhook's components are not silently dropped", async () => {
  const { discord, seen } = await scripted();
  await discord.webhooks.execute("1", "t", { components: [] });
  await discord.webhooks.execute("1", "t", { components: [] }, { with_components: false });
  expect(seen.map(({ url }) => url)).toEqual([
    "/webhooks/1/t?with_components=true",
    "/webhooks/1/t?with_components=false",
  ]);
});

test("request treats a known path as its function does, and sends an unknown one as it is", async () => {
  const { request, seen } = await scripted();
  await request("POST", "/channels/1/messages", { content: "a" });
  await request("PUT", "/channels/1/messages/2/reactions/#️⃣/@me");
  await request("DELETE", "/channels/1/messages/newer?a=b c", undefined, {
    searchParams: { d: 1 },
  });
  await request("POST", "/new/@me", { files: [{ filename: "plain JSON" }] });
  expect(seen[0].json.enforce_nonce).toBe(true);
  expect(seen.slice(1).map(({ url }) => url)).toEqual([
    `/channels/1/messages/2/reactions/${encodeURIComponent("#️⃣")}/@me`,
    "/channels/1/messages/newer?a=b+c&d=1",
    "/new/@me",
  ]);
  expect(seen[3].json).toEqual({ files: [{ filename: "plain JSON" }] });
});

test("request cannot leave its base URL", async () => {
  const other = await scripted();
  const { request, seen } = await scripted();
  const host = new URL(other.baseUrl).host;
  const paths = [
    `${other.baseUrl}/a`,
    `//${host}/a`,
    `/\\${host}`,
    `@${host}/a`,
    "/a/../b",
    "/a/%2E%2e/b",
    "/a%2F..%2Fb",
    "/a/",
    "/api/v10/a",
    undefined,
  ];
  for (const path of paths) expect((await failure(request("GET", path))).argument).toBe("path");
  expect((await failure(request("TRACE", "/a"))).argument).toBe("method");
  expect([...seen, ...other.seen]).toEqual([]);
});

test("an edit of flags alone gets no default mentions, which another author's message refuses", async () => {
  const { discord, seen } = await scripted([ok], { allowedMentions: { parse: [] } });
  await discord.messages.update("1", "2", { flags: 4, content: undefined });
  await discord.messages.update("1", "2", { flags: 4, content: "@everyone" });
  expect(seen.map(({ json }) => json.allowed_mentions)).toEqual([undefined, { parse: [] }]);
});

test("a builder inside an interaction's answer is sent as its JSON", async () => {
  const { discord, seen } = await scripted([ok], { allowedMentions: {} });
  class Builder {
    toJSON() {
      return { content: "hi" };
    }
  }
  await discord.interactions.respond("1", HOOK_TOKEN, { type: 4, data: new Builder() });
  expect(seen[0].json.data).toEqual({ content: "hi", allowed_mentions: {} });
});

test("a webhook's token may have stray whitespace", async () => {
  const { discord, seen } = await scripted();
  await discord.webhooks.execute("1", ` ${HOOK_TOKEN}\r\n`, {});
  expect(seen[0].url).toBe(`/webhooks/1/${HOOK_TOKEN}`);
});

test("request refuses a second version, under which a webhook would get the bot's token", async () => {
  const { request } = await scripted();
  expect((await failure(request("POST", `/v10/webhooks/1/${HOOK_TOKEN}`))).argument).toBe("path");
});
