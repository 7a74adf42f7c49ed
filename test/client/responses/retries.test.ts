import { afterEach, describe, expect, test, vi } from "vitest";
import { backoffMs, NONCE_LIFE_MS, notReadyMs } from "../../../src/client/responses/retry.ts";
import {
  failure,
  hangUp,
  HOOK_TOKEN,
  ok,
  reply,
  reset,
  scripted,
  stall,
  stallBody,
  tooMany,
  transports,
  truncate,
} from "../scripted-server.ts";

const badGateway = reply(502, "<html><title>Bad gateway</title></html>");
const notReady = reply(202, {
  code: 110000,
  message: "Index not yet available",
  retry_after: 0.01,
});
const faults = Object.entries({
  reset,
  hangUp,
  stall,
  stallBody,
  truncate,
  badGateway,
  halfJson: reply(200, '{"id'),
});
const hook = ["1", HOOK_TOKEN];

afterEach(() => vi.restoreAllMocks());

describe.each(transports)("over %s", (_, fetch) => {
  const open = (script, options) => scripted(script, { timeoutMs: 700, ...options, fetch });

  test.each(faults)(
    "a read and a message survive %s, the message under one nonce",
    async (_, fault) => {
      const [read, post] = [await open([fault, ok]), await open([fault, ok])];
      const results = [
        read.discord.channels.get("1"),
        post.discord.messages.create("1", { content: "a" }),
      ];
      expect(await Promise.all(results)).toEqual([{ id: "1" }, { id: "1" }]);
      expect(post.seen[0].json).toEqual({
        content: "a",
        nonce: expect.stringMatching(/^\w{10,25}$/),
        enforce_nonce: true,
      });
      expect(post.seen[1].json).toEqual(post.seen[0].json);
    },
  );

  test.each(faults)(
    "any other write is sent once after %s, and its outcome is unknown",
    async (_, fault) => {
      const { discord, seen } = await open([fault, ok]);
      const error = await failure(discord.webhooks.execute(...hook, { content: "a" }));
      expect(error.name).toBe("OutcomeUnknownError");
      expect(error.cause.name).toMatch(/^(Network|Timeout|Discord)Error$/);
      expect(seen).toHaveLength(1);
    },
  );

  test("a write that never connected is sent again", async () => {
    const { discord, server, seen } = await open([ok], {
      onEvent: ({ type }) =>
        type === "retried" && !server.listening && server.listen(port, "127.0.0.1"),
    });
    const { port } = server.address();
    await new Promise((resolve) => server.close(resolve));
    await discord.webhooks.execute(...hook, { content: "a" });
    expect(seen).toHaveLength(1);
  });

  test.each([
    [reset, "NetworkError"],
    [stallBody, "TimeoutError"],
    [badGateway, "DiscordError"],
  ])("retries are bounded, and end in the last failure's class (%#)", async (fault, name) => {
    const { discord, seen } = await open([fault], { retries: 1 });
    expect((await failure(discord.channels.get("1"))).name).toBe(name);
    expect(seen).toHaveLength(2);
  });

  test("a lost first attempt does not strand its bucket", async () => {
    const { discord } = await open([stall, ok], { retries: 0 });
    const first = failure(discord.messages.list("1"));
    expect(await discord.messages.list("1", { limit: 1 })).toEqual({ id: "1" });
    expect((await first).name).toBe("TimeoutError");
  });

  test("a 429 is retried on any write, in its place and apart from `retries`", async () => {
    const { discord, seen } = await open([tooMany(0.02), ok], { retries: 0 });
    await Promise.all(
      ["a", "b", "c"].map((content) => discord.webhooks.execute(...hook, { content })),
    );
    expect(seen.map(({ json }) => json.content).join("")).toBe("aabc");
  });
});

test("a retried message keeps its place in its channel", async () => {
  const { discord, seen } = await scripted([reset, ok]);
  await Promise.all(["a", "b"].map((content) => discord.messages.create("1", { content })));
  expect(seen.map(({ json }) => json.content).join("")).toBe("aab");
  expect(seen[2].json.nonce).not.toBe(seen[1].json.nonce);
});

test("a message is not retried once its nonce may be forgotten", async () => {
  const now = performance.now.bind(performance);
  const age = () => vi.spyOn(performance, "now").mockImplementation(() => now() + NONCE_LIFE_MS);
  const { discord, seen } = await scripted([reset, ok], {
    onEvent: ({ type }) => type === "retried" && age(),
  });
  expect((await failure(discord.messages.create("1", {}))).name).toBe("OutcomeUnknownError");
  expect(seen).toHaveLength(1);
});

test.each([tooMany(3600), reply(403, { code: 50013 }), reset])(
  "a message that may have landed never reports a plain failure (%#)",
  async (then) => {
    const { discord } = await scripted([reset, then], { retries: 1 });
    expect((await failure(discord.messages.create("1", {}))).name).toBe("OutcomeUnknownError");
  },
);

describe("a DELETE whose answer was lost, and whose retry gets 404,", () => {
  const unknown = (code) => reply(404, { message: "Unknown", code });

  test.each([reset, badGateway])("resolves where no result is owed (%#)", async (fault) => {
    const { discord, seen } = await scripted([fault, unknown(10008)]);
    expect(await discord.messages.delete("1", "2")).toBeUndefined();
    expect(seen).toHaveLength(2);
  });

  test("has an unknown outcome where a result is owed", async () => {
    const { discord } = await scripted([reset, unknown(10003)]);
    expect(await failure(discord.channels.delete("1"))).toMatchObject({
      name: "OutcomeUnknownError",
      cause: { status: 404, code: 10003 },
    });
  });

  test.each([
    ["the first attempt was refused", [tooMany(0.01), unknown(10008)]],
    ["the path itself is unknown", [reset, unknown(0)]],
    ["only the webhook is gone, not its message", [reset, unknown(10015)]],
  ])("rejects with the 404 if %s", async (_, script) => {
    const { discord } = await scripted(script);
    expect(await failure(discord.webhooks.deleteMessage(...hook, "2"))).toMatchObject({
      name: "DiscordError",
      status: 404,
    });
  });
});

test("a RateLimitError and its event carry Discord's code, and the error its message", async () => {
  const events = [];
  const said = { message: "Too many edits of old messages", code: 30046, retry_after: 3600 };
  const { discord } = await scripted([reply(429, said)], {
    onEvent: (event) => events.push(event),
  });
  expect(await failure(discord.messages.update("1", "2", {}))).toMatchObject({
    name: "RateLimitError",
    code: 30046,
    message: expect.stringContaining("(code 30046: Too many edits of old messages)"),
  });
  expect(events).toContainEqual(expect.objectContaining({ type: "limited", code: 30046 }));
});

test("a 4xx is final, but a 423 passes", async () => {
  const { discord, seen } = await scripted([reply(423, {}), reply(400, {})]);
  expect((await failure(discord.webhooks.execute(...hook, {}))).status).toBe(400);
  expect(seen).toHaveLength(2);
});

test("429s are retried five times at most", async () => {
  const { discord, seen } = await scripted([tooMany(0.005)]);
  expect(await failure(discord.channels.get("1"))).toMatchObject({
    name: "RateLimitError",
    scope: "user",
  });
  expect(seen).toHaveLength(6);
});

test("a pause beyond maxWaitMs rejects the call and those behind it, with the time to retry", async () => {
  const { discord, seen, limits } = await scripted([tooMany(3600)]);
  const errors = await Promise.all([1, 2].map(() => failure(discord.messages.list("1"))));
  for (const error of errors)
    expect([error.name, Math.round(error.retryAfterMs / 6e4)]).toEqual(["RateLimitError", 60]);
  expect(seen).toHaveLength(1);
  expect(limits.waitMs(discord.messages.list, "1")).toBeGreaterThan(3_500_000);
});

test("an untimed Cloudflare block is never retried, and its HTML stays out of the error", async () => {
  const { discord, seen } = await scripted([reply(429, "<html>Error 1015</html>"), ok]);
  const error = await failure(discord.channels.get("1"));
  expect(error).toMatchObject({ name: "RateLimitError", scope: "cloudflare" });
  expect(error.message).not.toContain("<");
  expect(seen).toHaveLength(1);
});

test("a 202 that says not ready is waited out, and never a result", async () => {
  const { discord } = await scripted([notReady, ok, notReady, reply(202, { job: 1 })]);
  expect(await discord.channels.get("1")).toEqual({ id: "1" });
  const error = await failure(discord.channels.get("1", { maxWaitMs: 0 }));
  expect(error).toMatchObject({ name: "DiscordError", status: 202, code: 110000 });
  expect(await discord.channels.get("1")).toEqual({ job: 1 });
});

test("a search that is never ready gives up", async () => {
  const { discord, seen } = await scripted([notReady]);
  expect((await failure(discord.channels.get("1"))).code).toBe(110000);
  expect(seen).toHaveLength(11);
});

test("delays have a floor and a ceiling", () => {
  expect([0, 1, 9].map((waits) => notReadyMs({ code: 110000, retry_after: 0 }, waits))).toEqual([
    1000, 2000, 5000,
  ]);
  expect(notReadyMs({ code: 110001, retry_after: 800 }, 0)).toBe(800);
  expect(backoffMs(0, 0)).toBeGreaterThanOrEqual(125);
  expect(backoffMs(50, 1)).toBeLessThanOrEqual(2000);
});

test("time in the queue is not part of the timeout", async () => {
  const { discord } = await scripted([tooMany(1.2), ok], { timeoutMs: 1000, retries: 0 });
  expect(await discord.channels.get("1")).toEqual({ id: "1" });
});

test("opening a DM is repeated, but making a group DM is not", async () => {
  const { discord, seen } = await scripted([reset, ok, reset, ok]);
  await discord.users.createDm({ recipient_id: "1" });
  const error = await failure(discord.users.createDm({ access_tokens: ["a", "b"] }));
  expect([error.name, seen.length]).toEqual(["OutcomeUnknownError", 3]);
});

test.each(transports)("over %s, JSON cut before its first byte is no result", async (_, fetch) => {
  const cut = ({ socket }) =>
    socket.end("HTTP/1.1 200 OK\r\ncontent-type: application/json\r\n\r\n");
  const { discord } = await scripted([cut, reply(200, [{ id: "1" }])], { fetch });
  expect(await discord.messages.list("1")).toEqual([{ id: "1" }]);
});

test("a fetch failure whose cause says nothing is named by the failure itself", async () => {
  const fetch = () => Promise.reject(new TypeError("fetch failed", { cause: new Error() }));
  const { discord } = await scripted([], { fetch, retries: 0 });
  expect((await failure(discord.channels.get("1"))).message).toContain("fetch failed");
});
