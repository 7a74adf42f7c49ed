import { execFile } from "node:child_process";
import { inspect, promisify } from "node:util";
import { createClient } from "routecord";
import { redisStore } from "routecord/redis";
import { describe, expect, test, vi } from "vitest";
import { fingerprint } from "../../src/limiter/fingerprint.ts";
import { fleet, othersCatchUp, sleep, times, TOKEN } from "./fleet.ts";
import { freePort, hasRedis } from "./redis-server.ts";

describe.skipIf(!hasRedis)("processes on one Redis", () => {
  test.each(["fixed_window", "token_bucket"])(
    "share a %s and its family with no 429",
    async (model) => {
      const { fake, join } = await fleet();
      fake.setLimit("members.addRole", { model, limit: 5, perMs: 400 });
      const [guild, role] = [fake.id(), fake.id()];
      await times(4, () => {
        const { members } = join();
        return times(6, (index) =>
          (index % 2 ? members.addRole : members.removeRole)(guild, fake.id(), role),
        );
      });
      expect(fake.stats).toMatchObject({ requests: 24, rateLimited: 0 });
    },
  );

  test("share the global limit, and a busy one cannot starve another", async () => {
    const { fake, join } = await fleet({ globalPerSecond: 40 });
    const [busy, quiet] = [0, 1].map(() => join({ limits: { globalPerSecond: 40 } }));
    const job = times(200, () => busy.channels.get(fake.id()));
    await vi.waitFor(() => expect(fake.calls.length).toBeGreaterThanOrEqual(40), 5000);
    await times(5, () => quiet.guilds.get(fake.id()));
    await job;
    expect(fake.stats.rateLimited).toBe(0);
    expect(fake.calls.findLastIndex(({ name }) => name === "guilds.get")).toBeLessThan(170);
  });

  test("leave slots free during a job, for a process that has made a call lately", async () => {
    const { fake, join, connect } = await fleet();
    const [busy, quiet, admin] = [join(), join(), connect()];
    await quiet.guilds.get(fake.id());
    const [key] = await admin.keys("*:global:*");
    const held = async () =>
      JSON.parse((await admin.get(key)).slice(16))[1]
        .map(([, slots]) => slots)
        .sort((a, b) => a - b);
    await vi.waitFor(async () => expect(await held()).toEqual([0]), 5000);
    const job = times(120, () => busy.channels.get(fake.id()));
    await vi.waitFor(async () => expect(await held()).toEqual([0, 48]), 5000);
    await job;
    // A burst would have sent its first 48 together.
    const [first, ...rest] = fake.callsTo("channels.get").map(({ arrivedAtMs }) => arrivedAtMs);
    expect(rest[46] - first).toBeGreaterThan(500);
    expect(fake.stats.rateLimited).toBe(0);
  });

  test("send a new major's allowance without a probe, once other majors have agreed", async () => {
    const { fake, join } = await fleet();
    fake.setLimit("members.addRole", { model: "fixed_window", limit: 8, perMs: 10_000 });
    const [bot, other, guild, role] = [join(), join({ maxWaitMs: 100 }), fake.id(), fake.id()];
    for (let left = 3; left > 0; left--) await bot.members.addRole(fake.id(), fake.id(), role);
    // No call is answered until all eight have arrived, so a probe would never end.
    let answer;
    const allArrived = new Promise((resolve) => (answer = resolve));
    let arrived = 0;
    fake.on("members.addRole", () => (++arrived === 8 && answer(null), allArrived));
    await times(8, () => bot.members.addRole(guild, fake.id(), role));
    await othersCatchUp();
    await expect(other.members.addRole(guild, fake.id(), role)).rejects.toThrow("rate limited");
    expect(fake.stats).toMatchObject({ requests: 11, rateLimited: 0 });
  });

  test("share a hash that the index does not know of", async () => {
    const { fake, join } = await fleet();
    for (const name of ["messages.get", "messages.list"]) {
      fake.setLimit(name, { model: "fixed_window", limit: 3, perMs: 30_000, hash: "both" });
    }
    const [first, second, channel] = [join(), join({ maxWaitMs: 1000 }), fake.id()];
    await first.messages.list(fake.id());
    await first.messages.get(fake.id(), fake.id());
    await times(3, () => first.messages.list(channel));
    await othersCatchUp();
    await expect(second.messages.get(channel, fake.id())).rejects.toMatchObject({
      name: "RateLimitError",
    });
    expect(fake.stats.rateLimited).toBe(0);
  });

  const tooMany = (scope) => () =>
    Response.json(
      { retry_after: 90, global: scope === "global" },
      { status: 429, headers: { "x-ratelimit-scope": scope } },
    );

  test.each([
    ["a global pause", tooMany("global"), { name: "RateLimitError" }],
    ["a paused bucket", tooMany("shared"), { name: "RateLimitError" }],
    [
      "a Cloudflare block",
      () => new Response("<html>", { status: 429, headers: { "retry-after": "90" } }),
      { name: "RateLimitError" },
    ],
    [
      "a paused token",
      () => Response.json({ code: 0 }, { status: 401 }),
      { why: "credential_paused" },
    ],
    [
      "the invalid-request budget",
      () => Response.json({ code: 50013 }, { status: 403 }),
      { why: "invalid_budget_spent" },
    ],
  ])("share %s", async (_, answer, refusal) => {
    const { fake, join } = await fleet();
    const limits = { invalidBudget: refusal.why === "invalid_budget_spent" ? 1 : 100 };
    const guild = fake.id();
    fake.on("guilds.get", answer);
    // One 401 proves nothing.
    const answers = refusal.why === "credential_paused" ? 2 : 1;
    const first = join({ limits });
    for (let left = answers; left > 0; left--)
      await expect(first.guilds.get(guild)).rejects.toThrow();
    await othersCatchUp();
    await expect(join({ limits }).guilds.get(guild)).rejects.toMatchObject(refusal);
    expect(fake.calls).toHaveLength(answers);
  });

  test("share a paused rename, and nothing more of its channel", async () => {
    const { fake, join } = await fleet();
    const [first, second, channel] = [join(), join(), fake.id()];
    fake.setHiddenLimit("channels.update", { limit: 1, perMs: 600_000, scope: "user" });
    await first.channels.update(channel, { name: "a" });
    await expect(first.channels.update(channel, { name: "b" })).rejects.toThrow("rate limited");
    await othersCatchUp();
    await expect(second.channels.update(channel, { name: "c" })).rejects.toThrow("rate limited");
    await second.channels.update(channel, { nsfw: true });
    expect(fake.stats).toMatchObject({ requests: 3, rateLimited: 1 });
  });

  /** As release 0.1.0 names and writes them. `T` stands for an instant ten minutes from now. */
  const BOT = `bot:${fingerprint(TOKEN)}`;
  const paused = (name) => ({ notices: `{"invalid":[],"bars":{"${name}":T}}` });
  const emptyBucket = `{"counter":{"limit":5,"remaining":0,"resetAtMs":T,"earliestResetAtMs":T,"heardAtMs":0,
    "refill":{"model":"fixed_window","stepMs":600000,"exact":true},"unmetered":false,"inFlight":0,"lost":0,
    "lostByMs":0,"pausedUntilMs":0,"refusedAtMs":-1},"claims":[],"line":[]}`;
  const ROUTE = "GET /channels/{channel_id}/messages";
  const CHANNEL = "1200000000000000000";

  test.each([
    ["a global pause", paused(`freeze ${BOT}`), "RateLimitError"],
    ["a paused bucket", paused(`bucket ${BOT}:${ROUTE}:${CHANNEL}`), "RateLimitError"],
    ["a blocked route", paused(`hold ${ROUTE}`), "RateLimitError"],
    ["a blocked host", paused("hold "), "RateLimitError"],
    ["a paused token", paused(`credential ${fingerprint(TOKEN)}`), "credential_paused"],
    ["invalid requests", { notices: `{"invalid":[[T,9000]],"bars":{}}` }, "invalid_budget_spent"],
    ["a lease", { [`global:${BOT}`]: `[["old",50,50,T]]` }, "TimeoutError"],
    [
      "a hash and its bucket",
      {
        routes: `{"${ROUTE}":{"hash":"abc","name":"#abc","early":true}}`,
        [`bucket:${BOT}:#abc:${CHANNEL}`]: emptyBucket,
      },
      "RateLimitError",
    ],
  ])("obey %s in format v1", async (_, records, refusal) => {
    const { fake, join, connect } = await fleet();
    const admin = connect();
    for (const [kind, record] of Object.entries(records)) {
      const json = `[0,${record.replaceAll(/\bT\b/g, String(Date.now() + 600_000))}]`;
      const key = `routecord:v1:${fingerprint(fake.baseUrl)}:${kind}`;
      await admin.set(key, fingerprint(json).padEnd(16, "0") + json);
    }
    const signal = AbortSignal.timeout(3000);
    const error = await join()
      .messages.list(CHANNEL, { signal })
      .catch((thrown) => thrown);
    expect([error.why ?? error.name, fake.calls.length]).toEqual([refusal, 0]);
  });

  test("keep only keys that expire, carry the prefix and version, and hold no secret", async () => {
    const { fake, join, connect } = await fleet();
    const client = connect();
    const bot = join({ store: redisStore({ client, prefix: "mine" }) });
    fake.fail("guilds.get", { status: 401 });
    await bot.messages.create(fake.id(), { content: "hi" });
    await bot.webhooks.execute(fake.id(), "secret-hook", { content: "hi" });
    await expect(bot.guilds.get(fake.id())).rejects.toThrow();
    fake.revoke("secret-dead");
    await expect(bot.webhooks.execute(fake.id(), "secret-dead", { content: "" })).rejects.toThrow();
    fake.fail("webhooks.getMessage", { status: 429, scope: "shared", retry_after: 1100 });
    await expect(bot.webhooks.getMessage(fake.id(), "secret-hook", fake.id())).rejects.toThrow();
    await bot.close();
    const keys = await client.keys("*");
    expect(new Set(keys.map((key) => key.split(":")[3]))).toEqual(
      new Set(["bucket", "global", "notices", "pause", "routes"]),
    );
    for (const key of keys) {
      expect(key).toMatch(/^mine:v1:/);
      expect(await client.pttl(key)).not.toBe(-1);
      expect(key + (await client.get(key))).not.toContain("secret");
    }
  });

  test.each([
    ["restart", (redis) => redis.stop(), (redis) => redis.start()],
    ["pause", (redis) => redis.pause(), (redis) => redis.resume()],
  ])("go on in order through a %s of Redis, and share again", async (_, cut, mend) => {
    const { redis, fake, join, notices } = await fleet({ limits: false });
    const [bot, channel] = [join(), fake.id()];
    const contents = Array.from({ length: 20 }, (_, index) => String(index));
    await bot.channels.get(channel);
    await cut(redis);
    await Promise.all(contents.map((content) => bot.messages.create(channel, { content })));
    expect(fake.messages(channel).map(({ content }) => content)).toEqual(contents);
    await mend(redis);
    await vi.waitFor(async () => {
      await bot.channels.get(channel);
      expect(notices.filter((type) => type.startsWith("store")).slice(0, 2)).toEqual([
        "store_unavailable",
        "store_restored",
      ]);
    }, 15_000);
  });

  test("end calls that are aborted at any stage, and strand nothing", async () => {
    const { redis, fake, join, connect } = await fleet();
    fake.setLimit("messages.get", { model: "fixed_window", limit: 5, perMs: 100 });
    const store = redisStore({ url: redis.url });
    const [bot, channel] = [join({ store }), fake.id()];
    await bot.messages.get(channel, fake.id());
    for (let round = 0; round < 30; round++) {
      const controller = new AbortController();
      const calls = times(3, () =>
        bot.messages.get(channel, fake.id(), { signal: controller.signal }).catch(() => {}),
      );
      await (round % 2 ? sleep(round / 3) : Promise.resolve());
      controller.abort();
      await calls;
    }
    await times(8, () => bot.messages.get(channel, fake.id()));
    // A client's own `limits.inspect()` would not count a call that it had let go of.
    const observer = store.join(fake.baseUrl, "observer", undefined);
    const idle = { waiting: 0, inFlight: 0 };
    expect(observer.scheduler.inspect()).toMatchObject({ ...idle, buckets: [idle] });
    await Promise.all([observer.leave(), bot.close()]);
    const admin = connect();
    const [key] = await admin.keys("*:bucket:*");
    expect(JSON.parse((await admin.get(key)).slice(16))[1].claims).toEqual([]);
  });

  test("let the process end without close()", async () => {
    const { redis, fake } = await fleet();
    const program = `
      import { createClient } from "./src/index.ts";
      import { redisStore } from "./src/redis/index.ts";
      const store = redisStore({ url: "${redis.url}" });
      const discord = createClient({ token: "t", baseUrl: "${fake.baseUrl}", store, limits: { globalPerSecond: 2 } });
      await Promise.all([1, 2, 3].map((limit) => discord.messages.list("${fake.id()}", { limit })));`;
    await promisify(execFile)(
      process.execPath,
      ["--conditions=routecord-source", "--input-type=module", "-e", program],
      { timeout: 25_000 },
    );
    expect(fake.calls).toHaveLength(3);
  });

  test("name a wrong password without showing it, and still answer interactions", async () => {
    const { redis, fake, join } = await fleet({}, "--requirepass", "right");
    const bot = join({ store: redisStore({ url: `redis://:hunter2@127.0.0.1:${redis.port}` }) });
    const error = await bot.channels.get(fake.id()).catch((thrown) => thrown);
    expect(error).toMatchObject({
      name: "StoreError",
      message: expect.stringContaining("WRONGPASS"),
    });
    expect(inspect(error, { depth: 9 })).not.toContain("hunter2");
    const { id, token } = fake.createInteraction();
    await bot.interactions.respond(id, token, { type: 5 });
    await expect(join().channels.get(fake.id())).rejects.toThrow("NOAUTH");
    expect(fake.calls).toHaveLength(1);
  });
});

test("a Redis that has never been reached is an error that names it", async () => {
  const port = await freePort();
  const store = redisStore({ url: `redis://127.0.0.1:${port}` });
  const bot = createClient({ token: TOKEN, baseUrl: `http://127.0.0.1:${port}/api/v10`, store });
  const results = await Promise.allSettled(
    [1, 2].map(() => bot.channels.get("1200000000000000000")),
  );
  expect(results[0].reason).not.toBe(results[1].reason);
  for (const { reason } of results)
    expect(reason.message).toMatch(
      `Redis at 127.0.0.1:${port} cannot be used: connect ECONNREFUSED`,
    );
  await bot.close();
});

test.each([{}, { url: "localhost:6379" }, { url: "http://127.0.0.1" }, { client: {} }])(
  "the options %o are refused at once",
  (options) => {
    expect(() => redisStore(options)).toThrow(/^redisStore/);
  },
);
