import { execFile } from "node:child_process";
import { getEventListeners } from "node:events";
import { promisify } from "node:util";
import { createClient, memoryStore } from "routecord";
import { Agent, interceptors, MockAgent, ProxyAgent } from "undici";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import {
  failure,
  HOOK_TOKEN,
  ok,
  reply,
  scripted,
  stall,
  TOKEN,
  tooMany,
  transports,
} from "../scripted-server.ts";

describe.each(transports)("over %s", (_, fetch) => {
  test("a signal ends calls in every state with its reason, through one listener", async () => {
    let owed;
    const { discord, seen, inspectLimiter } = await scripted(
      [(response) => (owed = response), ok],
      { fetch },
    );
    const controller = new AbortController();
    const { signal } = controller;
    const post = () => failure(discord.messages.create("1", {}, { signal }));
    const errors = Array.from({ length: 5000 }, post);
    await vi.waitFor(() => expect(seen).toHaveLength(1), 10_000);
    expect(getEventListeners(signal, "abort")).toHaveLength(1);
    controller.abort("stop");
    expect(new Set(await Promise.all([...errors, post()]))).toEqual(new Set(["stop"]));
    expect(getEventListeners(signal, "abort")).toHaveLength(0);
    // The one that had left runs on to its answer.
    expect(inspectLimiter()).toMatchObject({ waiting: 0, inFlight: 1 });
    ok(owed);
    await discord.messages.create("1", {});
    expect(seen).toHaveLength(2);
    expect(inspectLimiter()).toMatchObject({ waiting: 0, inFlight: 0 });
  });

  test("close ends its own client's calls, and says which may have been applied", async () => {
    const store = memoryStore();
    const { discord, close, seen, baseUrl } = await scripted([stall, ok], { store, fetch });
    const other = createClient({ token: TOKEN, baseUrl, store, fetch });
    const errors = [1, 2].map(() => failure(discord.messages.create("1", {})));
    const behind = other.messages.create("1", {});
    await vi.waitFor(() => expect(seen).toHaveLength(1), 10_000);
    await close();
    errors.push(failure(discord.channels.get("1")));
    expect(await Promise.all(errors)).toMatchObject([
      { name: "OutcomeUnknownError" },
      { why: "closed" },
      { why: "closed" },
    ]);
    expect(await behind).toEqual({ id: "1" });
  });
});

test("a call aborted before its socket connects never reaches the server", async () => {
  const { discord, seen } = await scripted();
  const controller = new AbortController();
  const aborted = failure(
    discord.messages.create("1", { content: "no" }, { signal: controller.signal }),
  );
  controller.abort();
  await Promise.all([aborted, discord.messages.create("1", { content: "yes" })]);
  expect(seen.map(({ json }) => json.content)).toEqual(["yes"]);
});

test("clients share one limiter and their connections by default", async () => {
  const { baseUrl, server, seen } = await scripted([...Array(20).fill(ok), tooMany(3600)]);
  let connections = 0;
  server.on("connection", () => connections++);
  const get = () => createClient({ token: TOKEN, baseUrl }).channels.get("1");
  for (let count = 0; count < 20; count++) await get();
  for (const _ of [1, 2]) expect((await failure(get())).name).toBe("RateLimitError");
  expect([seen.length, connections]).toEqual([21, 1]);
});

test("events tell a call's whole story, whatever the listener throws", async () => {
  const events = [];
  const onEvent = (event) => {
    if (events.push(event) % 2) throw new Error("listener");
    return Promise.reject(new Error("async listener"));
  };
  const { discord } = await scripted([tooMany(0.05), reply(500), reply(404)], { onEvent });
  expect((await failure(discord.channels.get("1"))).status).toBe(404);
  expect(events).toMatchObject([
    { type: "queued", attempt: 0, route: "GET /channels/{channel_id}" },
    { type: "sent", attempt: 1 },
    { type: "answered", status: 429 },
    { type: "limited", retryAfterMs: 50, scope: "user" },
    { type: "retried", why: "rate_limit" },
    { type: "sent", attempt: 2, waitedMs: expect.toSatisfy((ms) => ms > 40) },
    { type: "answered", status: 500, durationMs: expect.any(Number) },
    { type: "retried", why: "server" },
    { type: "sent", attempt: 3 },
    { type: "answered", status: 404 },
    { type: "failed", error: "DiscordError" },
  ]);
  expect(new Set(events.map(({ callId }) => callId)).size).toBe(1);
});

test("the limiter's notices are events", async () => {
  const events = [];
  const { discord } = await scripted([reply(200, {}, { "x-ratelimit-bucket": "abc" })], {
    onEvent: (event) => events.push(event),
  });
  await discord.channels.get("1");
  expect(events.at(-1)).toMatchObject({ type: "notice", notice: { type: "bucket_learned" } });
});

test("a MockAgent, and an agent with interceptors, can be the dispatcher", async () => {
  const mock = new MockAgent();
  mock.disableNetConnect();
  const mocked = await scripted([], { dispatcher: mock });
  const pool = mock.get(new URL(mocked.baseUrl).origin);
  pool
    .intercept({
      path: "/api/v10/channels/1",
      method: "PATCH",
      body: '{"a":1}',
      headers: { authorization: `Bot ${TOKEN}` },
    })
    .reply(200, { id: "mock" });
  expect(await mocked.discord.channels.update("1", { a: 1 })).toEqual({ id: "mock" });
  expect((await failure(mocked.discord.channels.update("2", {}))).message).toContain(
    "Mock dispatch not matched",
  );

  const { discord, seen } = await scripted([ok], {
    dispatcher: new Agent().compose(interceptors.redirect()),
  });
  await discord.messages.create("1", { files: [new File(["abc"], "a.txt")] });
  expect(await (await seen[0].form()).get("files[0]").text()).toBe("abc");
});

test("a process exits without close, sets no global dispatcher, and frees dropped clients", async () => {
  const { baseUrl, server } = await scripted();
  server.keepAliveTimeout = 600_000;
  const program = `
    const { createClient } = await import(${JSON.stringify(new URL("../../../src/index.ts", import.meta.url))});
    async function useAndDrop(n) {
      const onEvent = () => {};
      await createClient({ baseUrl: ${JSON.stringify(baseUrl)}, onEvent, limits: { globalPerSecond: 1e6 } }).webhooks.execute("1", "t" + n, {});
      return new WeakRef(onEvent);
    }
    const dropped = [];
    for (let n = 0; n < 1000; n++) dropped.push(await useAndDrop(n));
    await new Promise((resolve) => setTimeout(resolve));
    gc();
    console.log(JSON.stringify({
      alive: dropped.filter((ref) => ref.deref()).length,
      globals: Object.getOwnPropertySymbols(globalThis).map(String).filter((name) => name.includes("undici")),
    }));`;
  const flags = [
    "--expose-gc",
    "--conditions=routecord-source",
    "--input-type=module",
    "-e",
    program,
  ];
  const { stdout } = await promisify(execFile)(process.execPath, flags, { timeout: 25_000 });
  expect(JSON.parse(stdout)).toEqual({
    alive: expect.toSatisfy((count) => count < 3),
    globals: [],
  });
});

test("a proxy's 407, which ProxyAgent reports twice, fails its call and nothing else", async () => {
  const proxy = await scripted([reply(407, {}), ok]);
  const dispatcher = new ProxyAgent({ uri: new URL(proxy.baseUrl).origin, proxyTunnel: false });
  onTestFinished(() => dispatcher.destroy());
  const { discord } = await scripted([], { dispatcher, retries: 0 });
  expect((await failure(discord.channels.get("1"))).message).toContain("(407)");
  expect(await discord.channels.get("1")).toEqual({ id: "1" });
});

test("a call that its own bearer function aborts is not sent", async () => {
  const { discord, seen } = await scripted();
  const controller = new AbortController();
  const auth = { identity: "user", bearer: () => (controller.abort("logged out"), "stale") };
  const options = { auth, signal: controller.signal };
  expect(await failure(discord.channels.update("1", { nsfw: true }, options))).toBe("logged out");
  await discord.channels.get("1");
  await discord.channels.get("1");
  expect(seen.map(({ method }) => method)).toEqual(["GET", "GET"]);
});

test("a follow-up waits for its interaction's first answer, and for no other's", async () => {
  const { discord, seen } = await scripted([stall, ok]);
  const controller = new AbortController();
  const answer = failure(
    discord.interactions.respond("7", HOOK_TOKEN, { type: 5 }, { signal: controller.signal }),
  );
  const followUp = discord.interactions.createFollowup("1", HOOK_TOKEN, {});
  await vi.waitFor(() => expect(seen).not.toHaveLength(0), 10_000);
  await discord.interactions.createFollowup("1", "other", {});
  controller.abort();
  await Promise.all([answer, followUp]);
  expect(seen.map(({ url }) => url)).toEqual([
    `/interactions/7/${HOOK_TOKEN}/callback`,
    "/webhooks/1/other",
    `/webhooks/1/${HOOK_TOKEN}`,
  ]);
});

test("bad limits are an ArgumentError that names the limit", async () => {
  expect(await failure(scripted([], { limits: { maxPending: 0 } }))).toMatchObject({
    name: "ArgumentError",
    message: expect.stringContaining("limits.maxPending must be a positive number"),
  });
});

test.each(["abort", "close"])("a turn that %s leaves unused is given back", async (how) => {
  const counters = (remaining) => ({
    "x-ratelimit-limit": 2,
    "x-ratelimit-remaining": remaining,
    "x-ratelimit-reset-after": 600,
  });
  const store = memoryStore();
  const { discord, seen, baseUrl } = await scripted([reply(200, [], counters(1))], { store });
  await discord.messages.list("1");
  const controller = new AbortController();
  // Its turn is granted within the call, and it is ended before it can go on.
  const ended = failure(discord.messages.list("1", { signal: controller.signal }));
  await (how === "abort" ? controller.abort() : discord.close());
  await ended;
  await createClient({ token: TOKEN, baseUrl, store }).messages.list("1", { maxWaitMs: 0 });
  expect(seen).toHaveLength(2);
});
