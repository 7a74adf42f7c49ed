import { setTimeout as sleep } from "node:timers/promises";
import { REST } from "@discordjs/rest";
import { createClient, memoryStore } from "routecord";
import { expect, onTestFinished, test } from "vitest";
import { failure, ok, reply, reset, stall, TOKEN, transports } from "../client/scripted-server.ts";
import { CHANNEL, MESSAGES, proxyToFake, proxyToScript, times, until } from "./set-up.ts";

const GUILD = "1200000000000000001";
const idOf = (n) => String(1300000000000000000n + BigInt(n));
const served = (fake) => fake.calls.filter(({ status }) => status < 300);

function clientOf({ origin }, options) {
  const settings = { token: TOKEN, baseUrl: `${origin}/api/v10`, store: memoryStore() };
  const discord = createClient({ ...settings, timeoutMs: 1500, ...options });
  onTestFinished(() => discord.close());
  return discord;
}

/** Ten times as fast as 10 per 10 s, a timeout of 15 s and the proxy's defaults. */
async function slowBucket(settings = { maxWaitMs: 1000, maxQueueMs: 1000 }, perMs = 1000) {
  const proxy = await proxyToFake({ store: false }, settings);
  proxy.fake.setLimit("members.update", { model: "fixed_window", limit: 10, perMs });
  return proxy;
}

test.each(transports)(
  "over %s, 45 calls at 10 a window all finish, once each",
  async (_, fetch) => {
    const proxy = await slowBucket();
    const discord = clientOf(proxy, { fetch, retries: 0 });
    await times(45, (n) => discord.members.update(GUILD, idOf(n), { nick: "a" }));
    expect(proxy.fake.stats).toMatchObject({ requests: 45, rateLimited: 0 });
    expect(await proxy.metric("hang_ups_total")).toBe(0);
    expect(proxy.fake.calls[0].headers).not.toHaveProperty("routecord-max-queue-ms");
  },
);

test("a call outlasts any number of pauses that are too long for the proxy", async () => {
  const proxy = await slowBucket({ maxWaitMs: 0 }, 300);
  const discord = clientOf(proxy);
  await times(80, (n) => discord.members.update(GUILD, idOf(n), { nick: "a" }));
  expect(proxy.fake.stats).toMatchObject({ requests: 80, rateLimited: 0 });
});

test("a pause in the proxy is held to the call's own maxWaitMs", async () => {
  const proxy = await slowBucket({}, 9000);
  const discord = clientOf(proxy, { maxWaitMs: 1000 });
  await times(10, (n) => discord.members.update(GUILD, idOf(n), { nick: "a" }));
  const error = await failure(discord.members.update(GUILD, idOf(10), { nick: "a" }));
  expect(error.name).toBe("RateLimitError");
  expect(error.retryAfterMs).toBeGreaterThan(1000);
});

test("@discordjs/rest waits out a queue that is longer than its timeout", async () => {
  const { origin, fake, metric } = await slowBucket();
  // Each stands for a process of its own.
  await times(35, (n) => {
    const rest = new REST({ api: `${origin}/api`, timeout: 2000, retries: 0 }).setToken(TOKEN);
    return rest.patch(`/guilds/${GUILD}/members/${idOf(n)}`, { body: { nick: "a" } });
  });
  expect(fake.stats).toMatchObject({ requests: 35, rateLimited: 0 });
  expect(await metric("hang_ups_total")).toBe(0);
});

test("a call waits behind another process's long lane, and is sent once", async () => {
  const proxy = await proxyToScript([stall, ok]);
  const ahead = proxy.send("POST", MESSAGES, { content: "ahead" });
  await until(() => expect(proxy.seen).toHaveLength(1));
  const discord = clientOf(proxy, { timeoutMs: 900, retries: 0 });
  const post = discord.messages.create(GUILD, { content: "behind", nonce: "mine" });
  await until(async () =>
    expect(await proxy.metric('errors_total{why="still_queued"}')).toBeGreaterThan(6),
  );
  ok(proxy.seen[0].response);
  await Promise.all([ahead, post]);
  expect(proxy.seen.map(({ bytes }) => JSON.parse(bytes).content)).toEqual(["ahead", "behind"]);
});

test("an attempt has its whole timeout after a wait in the queue", async () => {
  const slow = (delayMs) => (response) => void sleep(delayMs).then(() => ok(response));
  const proxy = await proxyToScript([ok, slow(800), slow(2500)]);
  const discord = clientOf(proxy, { timeoutMs: 3000, retries: 0 });
  await discord.channels.get(GUILD);
  const ahead = proxy.send("POST", MESSAGES, {});
  await until(() => expect(proxy.seen).toHaveLength(2));
  await discord.messages.create(GUILD, { nonce: "mine" });
  await ahead;
  expect(proxy.seen).toHaveLength(3);
});

test("writes that cannot be repeated wait out an outage behind the proxy", async () => {
  const proxy = await proxyToFake({ limits: false, store: false });
  const discord = clientOf(proxy);
  const over = proxy.fake.refuseConnections({ forMs: 4000 });
  await times(20, (n) => discord.members.update(GUILD, idOf(n), { nick: "a" }));
  await over;
  expect(served(proxy.fake)).toHaveLength(20);
});

test("maxWaitMs bounds an outage behind the proxy, and no outcome is unknown", async () => {
  const proxy = await proxyToScript();
  proxy.server.close();
  const discord = clientOf(proxy, { maxWaitMs: 1000 });
  const errors = await times(20, (n) => failure(discord.members.update(GUILD, idOf(n), {})));
  expect(new Set(errors.map(({ name }) => name))).toEqual(new Set(["NetworkError"]));
});

test("a lone write that the proxy could not send is retried, and is not unknown", async () => {
  const proxy = await proxyToScript([ok], { retries: 0 });
  proxy.server.close();
  const error = await failure(clientOf(proxy, { retries: 1 }).roles.create(GUILD, {}));
  expect(error).toMatchObject({ name: "DiscordError", status: 502 });
  expect(await proxy.metric('errors_total{why="upstream_failed"}')).toBe(2);
});

test("a write that left and lost its answer is still unknown", async () => {
  const proxy = await proxyToScript([reset, ok]);
  const error = await failure(clientOf(proxy).roles.create(GUILD, {}));
  expect(error.name).toBe("OutcomeUnknownError");
  expect(proxy.seen).toHaveLength(1);
});

test("a request that is out when its time in the queue ends runs to its answer", async () => {
  const { send, seen } = await proxyToScript([stall], { maxQueueMs: 50 });
  const out = send("POST", MESSAGES, {});
  await until(() => expect(seen).toHaveLength(1));
  expect(await send("POST", MESSAGES, {})).toMatchObject({
    status: 429,
    headers: { "routecord-proxy-error": "still_queued", "retry-after": "1" },
  });
  ok(seen[0].response);
  expect((await out).status).toBe(200);
  expect(seen).toHaveLength(1);
});

test("a request that may have been applied is never handed back as unsent", async () => {
  const { send } = await proxyToScript([reset], { maxQueueMs: 100 });
  const { status, headers } = await send("DELETE", CHANNEL);
  expect([status, headers["routecord-proxy-error"]]).toEqual([502, "upstream_failed"]);
});

test("an aborted call leaves the proxy's queue, and is never sent", async () => {
  const proxy = await proxyToScript([ok, stall, ok]);
  const discord = clientOf(proxy);
  await discord.messages.create("1", {});
  const ahead = proxy.send("POST", "/api/v10/channels/1/messages", {});
  await expect.poll(() => proxy.seen, { timeout: 10_000 }).toHaveLength(2);
  const controller = new AbortController();
  const aborted = failure(discord.messages.create("1", {}, { signal: controller.signal }));
  await proxy.reaches("waiting_requests", 1);
  controller.abort("stop");
  expect(await aborted).toBe("stop");
  await proxy.reaches("waiting_requests", 0);
  ok(proxy.seen[1].response);
  await ahead;
  expect(proxy.seen).toHaveLength(2);
});

test("the proxy repeats an edit and a first answer, but not an edit that names an upload", async () => {
  const done = reply(400, { code: 40060 });
  const { send, seen } = await proxyToScript([reset, ok, reset, done, reset, ok]);
  const message = "/api/v10/channels/1/messages/2";
  const answers = [
    await send("PATCH", message, { content: "a" }),
    await send("POST", "/api/v10/interactions/1/t/callback", { type: 5 }),
    await send("PATCH", message, { attachments: [{ id: "0", uploaded_filename: "a" }] }),
  ];
  expect([answers.map(({ status }) => status), seen.length]).toEqual([[200, 204, 504], 5]);
});
