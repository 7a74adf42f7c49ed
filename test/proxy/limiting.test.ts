import { createClient, memoryStore } from "routecord";
import { redisStore } from "routecord/redis";
import { expect, onTestFinished, test } from "vitest";
import { snowflakeTime } from "../../src/helpers/snowflake.ts";
import { hasRedis, startRedis } from "../redis/redis-server.ts";
import { ok, reply, stall, tooMany } from "../client/scripted-server.ts";
import {
  BOT,
  CHANNEL,
  JSON_BOT,
  MESSAGES,
  proxyTo,
  proxyToFake,
  proxyToScript,
  statuses,
  times,
  until,
} from "./set-up.ts";

const ONE_A_MINUTE = { model: "fixed_window", limit: 1, perMs: 60_000 };

test("callers share a bucket, however each spells the path", async () => {
  const { send, fake } = await proxyToFake();
  fake.setLimit("GET /users/@me", { model: "fixed_window", limit: 3, perMs: 300 });
  const paths = ["/api/v10/users/@me", "/api/v9/users/%40me", "/users/@me"];
  expect(statuses(await times(12, (n) => send("GET", `${paths[n % 3]}?x=${n}`)))).toEqual(
    Array(12).fill(200),
  );
  expect(fake.stats).toMatchObject({ requests: 12, rateLimited: 0 });
});

test("a route that the index lacks is limited by its answers", async () => {
  const { send, fake } = await proxyToFake();
  fake.setLimit("GET /guilds/{guild_id}/novelties", {
    model: "fixed_window",
    limit: 2,
    perMs: 200,
  });
  await times(6, (n) => send("GET", `/api/v10/guilds/1200000000000000001/novelties?x=${n}`));
  expect(fake.stats).toMatchObject({ requests: 6, rateLimited: 0 });
});

test("each token has limits of its own, and a long pause is a 429 in Discord's form", async () => {
  const { send, fake } = await proxyToFake();
  fake.setLimit("GET /users/@me", ONE_A_MINUTE);
  const as = (authorization) => send("GET", "/api/v10/users/@me", undefined, { authorization });
  expect(statuses([await as("Bot a"), await as("Bot b"), await as("Bearer c")])).toEqual([
    200, 200, 200,
  ]);
  const { status, headers, json } = await as("Bot a");
  expect([status, json.global, json.code]).toEqual([429, false, 0]);
  expect(json.retry_after).toBeGreaterThan(30);
  expect(headers).toMatchObject({
    "retry-after": String(Math.ceil(json.retry_after)),
    "x-ratelimit-reset-after": String(json.retry_after),
    via: "1.1 routecord",
  });
  expect(fake.stats).toMatchObject({ requests: 3, rateLimited: 0 });
});

test("a client waits out the proxy's 429, and Discord sees none", async () => {
  const { origin, fake, metrics } = await proxyToFake({}, { maxWaitMs: 0 });
  fake.setLimit("GET /users/@me", { model: "single", perMs: 1500 });
  const discord = createClient({ token: "t", baseUrl: `${origin}/api/v10`, store: memoryStore() });
  await discord.request("GET", "/users/@me");
  await discord.request("GET", "/users/@me");
  expect(await metrics()).toContain('errors_total{why="rate_limited"}');
  expect(fake.stats).toMatchObject({ requests: 2, rateLimited: 0 });
});

test("a 429 that outlasts the wait comes back as it is", async () => {
  const { send } = await proxyToScript([tooMany(600)]);
  expect(await send("GET", CHANNEL)).toMatchObject({
    status: 429,
    headers: { "x-ratelimit-scope": "user" },
    json: { message: "Slow down", retry_after: 600 },
  });
});

test("writes keep the order of their heads, whichever body ends first", async () => {
  const { open, send, seen, reaches } = await proxyToScript();
  const slow = open("POST", MESSAGES, { ...BOT, "content-length": 5 });
  slow.request.write("fi");
  await reaches("buffered_bytes", 2);
  const lost = open("POST", MESSAGES, { ...BOT, "content-length": 4 });
  lost.request.write("lo");
  await reaches("buffered_bytes", 4);
  const quick = send("POST", MESSAGES, "second");
  await reaches("buffered_bytes", 10);
  await send("POST", "/api/v10/channels/2/messages", "elsewhere");
  lost.request.destroy();
  slow.request.end("rst");
  await Promise.all([slow.answer, quick]);
  expect(seen.map(({ bytes }) => String(bytes))).toEqual(["elsewhere", "first", "second"]);
  await reaches("buffered_bytes", 0);
});

test("a parked rename holds back no other edit", async () => {
  const { send, fake } = await proxyToFake();
  const edit = (body) => send("PATCH", CHANNEL, body);
  const renames = [];
  for (const name of ["a", "b", "c", "d"]) renames.push(await edit({ name }));
  expect(statuses(renames)).toEqual([200, 200, 429, 429]);
  expect((await edit({ nsfw: true })).status).toBe(200);
  expect(fake.stats.rateLimited).toBe(1);
});

test("old and new messages are deleted from separate buckets", async () => {
  const counters = { "x-ratelimit-limit": 1, "x-ratelimit-remaining": 0 };
  const spent = reply(204, undefined, { ...counters, "x-ratelimit-reset-after": 60 });
  const { send } = await proxyToScript([spent]);
  const fresh = BigInt(Date.now() - snowflakeTime("0")) << 22n;
  const answers = [];
  for (const id of [1, fresh, 2]) answers.push(await send("DELETE", `${MESSAGES}/${id}`));
  expect(statuses(answers)).toEqual([204, 204, 429]);
});

test("interactions pass while the bot is frozen, each token with its own bucket", async () => {
  const { send, fake } = await proxyToFake();
  fake.on("channels.get", () => Response.json({ retry_after: 60, global: true }, { status: 429 }));
  fake.setLimit("webhooks.execute", ONE_A_MINUTE);
  await send("GET", CHANNEL);
  expect((await send("POST", MESSAGES, {})).status).toBe(429);
  for (const { id, token, applicationId } of [fake.createInteraction(), fake.createInteraction()]) {
    const callback = await send("POST", `/api/v10/interactions/${id}/${token}/callback`, {
      type: 5,
    });
    const followUp = await send("POST", `/api/v10/webhooks/${applicationId}/${token}`, {
      content: "hi",
    });
    expect(statuses([callback, followUp])).toEqual([204, 200]);
  }
});

test.each([
  [401, { message: "Invalid Webhook Token", code: 50027 }],
  [404, { message: "Unknown Webhook", code: 10015 }],
])("a webhook's %i is repeated to its callers, and not to Discord", async (status, json) => {
  const { send, seen } = await proxyToScript([reply(status, json), ok]);
  const answers = await times(3, () => send("POST", "/api/v10/webhooks/1/secret", {}));
  expect(answers).toMatchObject(Array(3).fill({ status, json }));
  expect(seen).toHaveLength(1);
  expect((await send("GET", CHANNEL)).status).toBe(200);
});

test("a 401 for a token that one caller misuses does not pause it for the others", async () => {
  const denied = reply(401, { message: "401: Unauthorized", code: 0 });
  const { send } = await proxyToScript([denied, denied, denied, ok]);
  const secret = BOT.authorization.slice(4);
  await send("GET", "/api/v10/users/@me", undefined, { authorization: secret });
  await send("GET", "/api/v10/users/@me", undefined, { authorization: `Bearer ${secret}` });
  await send("GET", "/api/v10/users/@me/guilds/1/member");
  expect((await send("GET", "/api/v10/users/@me")).status).toBe(200);
});

test("callers that hang up leave the queue, and one whose write is out keeps its lane", async () => {
  const { open, send, socket, seen, reaches } = await proxyToScript([stall, ok]);
  const first = open("POST", MESSAGES, JSON_BOT);
  first.request.end("out");
  await until(() => expect(seen).toHaveLength(1));
  const raw = `POST ${MESSAGES} HTTP/1.1\r\nhost: x\r\nauthorization: ${BOT.authorization}\r\n\r\n`;
  const pipelined = socket();
  pipelined.write(raw.repeat(3));
  await reaches("waiting_requests", 3);
  pipelined.destroy();
  first.request.destroy();
  await reaches("hang_ups_total", 4);
  await reaches("waiting_requests", 0);

  const last = send("POST", MESSAGES, "last");
  await reaches("waiting_requests", 1);
  tooMany(0.01)(seen[0].response);
  await last;
  expect(seen.map(({ bytes }) => String(bytes))).toEqual(["out", "last"]);
  await reaches("buffered_bytes", 0);
});

test("a write whose caller has hung up does not hold its lane, or a shutdown, until its timeout", async () => {
  const { open, send, seen, close } = await proxyToScript([ok, stall, ok], { timeoutMs: 600_000 });
  await send("POST", MESSAGES, "warm-up");
  const first = open("POST", MESSAGES, JSON_BOT);
  first.request.end("out");
  await until(() => expect(seen).toHaveLength(2));
  first.request.destroy();
  expect((await send("POST", MESSAGES, "next")).status).toBe(200);
  expect(seen[1].response.closed).toBe(false);
  await close(new AbortController().signal);
  await until(() => expect(seen[1].response.closed).toBe(true));
});

test("a full queue is a 429", async () => {
  const { send } = await proxyToScript([stall], { limits: { maxPending: 1 } });
  const refused = await Promise.race([1, 2, 3].map(() => send("POST", MESSAGES, {})));
  expect(refused).toMatchObject({
    status: 429,
    headers: { "routecord-proxy-error": "backlogged" },
    json: { retry_after: 1 },
  });
});

test.skipIf(!hasRedis)("two proxies and a client share limits through Redis", async () => {
  const redis = await startRedis();
  onTestFinished(() => redis.stop());
  const store = () => redisStore({ url: redis.url });
  const { send, fake } = await proxyToFake({}, { store: store() });
  const other = await proxyTo(fake.origin, { store: store() });
  const discord = createClient({ token: BOT.authorization, baseUrl: fake.baseUrl, store: store() });
  onTestFinished(() => discord.close());
  fake.setLimit("messages.create", { model: "fixed_window", limit: 4, perMs: 400 });
  await times(8, (n) =>
    Promise.all([
      send("POST", MESSAGES, { content: `a${n}` }),
      other.send("POST", MESSAGES, { content: `b${n}` }),
      discord.messages.create("1200000000000000001", { content: `c${n}` }),
    ]),
  );
  expect(fake.messages("1200000000000000001")).toHaveLength(24);
  expect(fake.stats).toMatchObject({ requests: 24, rateLimited: 0 });
});
