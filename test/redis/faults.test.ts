import { randomUUID } from "node:crypto";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join as joinPath } from "node:path";
import { Cluster } from "ioredis";
import { redisStore } from "routecord/redis";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { fleet, manualRights, othersCatchUp, sleep, times } from "./fleet.ts";
import { freePort, hasRedis } from "./redis-server.ts";

const tooMany = (seconds, scope) => () =>
  Response.json({ retry_after: seconds }, { status: 429, headers: { "x-ratelimit-scope": scope } });

/** A user's connection, with each command passed through `around`. */
const wrapped = (client, around) => ({
  eval: (...args) => around(() => client.eval(...args)),
  evalsha: (...args) => around(() => client.evalsha(...args)),
});

describe.skipIf(!hasRedis)("the Redis store", () => {
  const checksum = "0123456789abcdef";
  test.each([
    ["text", (redis, key) => redis.set(key, "something that is not ours at all")],
    ["bytes", (redis, key) => redis.set(key, Buffer.alloc(40, 0xff))],
    ["null", (redis, key) => redis.set(key, `${checksum}null`)],
    ["another shape", (redis, key) => redis.set(key, `${checksum}[0,{"bars":{},"a":null}]`)],
    ["a list", (redis, key) => redis.multi().del(key).rpush(key, "a").exec()],
  ])("writes over %s under its keys", async (_, spoil) => {
    const { fake, join, connect, notices } = await fleet();
    fake.setLimit("messages.list", { model: "fixed_window", limit: 2, perMs: 200 });
    const [redis, first] = [connect(), join()];
    await first.messages.list(fake.id());
    await first.close();
    const channel = fake.calls[0].params.channel_id;
    for (const key of await redis.keys("*")) await spoil(redis, key);
    await othersCatchUp();
    await times(2, () => {
      const { messages } = join();
      return times(3, () => messages.list(channel));
    });
    expect(fake.stats.rateLimited).toBe(0);
    expect(notices).not.toContain("store_unavailable");
  });

  test("does not spin while calls sit through a global pause", async () => {
    const { fake, join, connect } = await fleet();
    let commands = 0;
    const client = wrapped(connect(), (run) => (commands++, run()));
    fake.on("guilds.get", tooMany(1.5, "global"), { times: 1 });
    const startedAtMs = performance.now();
    await join({ store: redisStore({ client }) }).guilds.get(fake.id());
    expect(commands).toBeLessThan(40 + (performance.now() - startedAtMs) / 100);
  });

  test.each([-3_600_000, 3_600_000])("survives Redis's clock being set by %i ms", async (byMs) => {
    const { fake, join, connect } = await fleet();
    fake.setLimit("messages.list", { model: "fixed_window", limit: 2, perMs: 200 });
    let offsetMs = 0;
    const client = wrapped(connect(), async (run) => {
      const [seconds, ...rest] = await run();
      return [Number(seconds) + offsetMs / 1000, ...rest];
    });
    const [bot, channel] = [join({ store: redisStore({ client }) }), fake.id()];
    await times(2, () => bot.messages.list(channel));
    offsetMs = byMs;
    await times(6, () => bot.messages.list(channel));
    expect(fake.stats).toMatchObject({ requests: 8, rateLimited: 0 });
  });

  test("retries a call that was out when it was closed", async () => {
    const { redis, fake, join } = await fleet();
    const store = redisStore({ url: redis.url });
    const close = async () => (await store.close(), tooMany(0.01, "user")());
    fake.on("guilds.get", close, { times: 1 });
    await join({ store }).guilds.get(fake.id(), { signal: AbortSignal.timeout(10_000) });
    expect(fake.calls).toHaveLength(2);
  });

  test("loses no call when it is closed and used at once, and then lets go of Redis", async () => {
    const { redis, fake, join, connect } = await fleet({ limits: false, latency: {} });
    const store = redisStore({ url: redis.url });
    const limits = { globalPerSecond: 1000 };
    for (let round = 0; round < 20; round++) {
      const bot = join({ store, limits });
      const signal = AbortSignal.timeout(10_000);
      const job = times(3, () => bot.messages.list(fake.id(), { signal }));
      await sleep(round % 5);
      await Promise.all([store.close(), job]);
      const cut = times(3, () => bot.messages.list(fake.id()).catch(() => {}));
      await (round % 2 ? sleep(1) : Promise.resolve());
      await Promise.all([bot.close(), cut]);
    }
    const watcher = connect();
    await vi.waitFor(async () => {
      expect(await watcher.info("clients")).toContain("connected_clients:1\r");
    }, 5000);
  });

  test("takes a Redis that is lost after a close for an outage", async () => {
    const { redis, fake, join, notices } = await fleet();
    const store = redisStore({ url: redis.url });
    const first = join({ store });
    await first.guilds.get(fake.id());
    await first.close();
    await redis.stop();
    await join({ store }).guilds.get(fake.id());
    expect(notices).toContain("store_unavailable");
  });

  test("shares a global pause that it met during an outage", async () => {
    const { redis, fake, join, connect } = await fleet();
    const bot = join();
    await bot.channels.get(fake.id());
    await redis.stop();
    fake.on("guilds.get", tooMany(600, "global"));
    await expect(bot.guilds.get(fake.id())).rejects.toThrow("rate limited");
    await redis.start();
    const watcher = connect();
    await vi.waitFor(async () => expect(await watcher.keys("*:notices")).toHaveLength(1), 10_000);
    await expect(join().channels.get(fake.id())).rejects.toThrow("rate limited");
  });

  test("draws no 429 through short pauses of Redis and of the event loop", async () => {
    const { redis, fake, join, notices } = await fleet({ globalPerSecond: 20 });
    fake.setLimit("messages.list", { model: "token_bucket", limit: 5, perMs: 300 });
    const channel = fake.id();
    let sent = 0;
    function onEvent({ type, notice }) {
      if (type === "sent") sent++;
      if (type === "notice") notices.push(notice.type);
    }
    const job = times(2, () => {
      const { messages } = join({ limits: { globalPerSecond: 20 }, onEvent });
      return times(25, () => messages.list(channel));
    });
    await vi.waitFor(() => expect(fake.calls.length).toBeGreaterThan(3), 10_000);
    redis.pause();
    await sleep(150);
    redis.resume();
    await sleep(50);
    // The fake shares this event loop. Unlike Discord, it would count a request on its way late.
    while (fake.calls.length < sent) await sleep(1);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1200);
    await job;
    expect(fake.stats.requests - fake.stats.rateLimited).toBe(50);
    // A loaded machine can stretch the pause into an outage.
    expect(fake.stats.rateLimited === 0 || notices.includes("store_unavailable")).toBe(true);
  });

  test("serves more processes than there are slots", async () => {
    const { fake, join } = await fleet({ globalPerSecond: 2 });
    await times(5, () => join({ limits: { globalPerSecond: 2 } }).guilds.get(fake.id()));
    expect(fake.stats).toMatchObject({ requests: 5, rateLimited: 0 });
  });

  test("works on a cluster, as a user with the manual's rights", async () => {
    const nodes = joinPath(tmpdir(), `${randomUUID()}.conf`);
    onTestFinished(() => rm(nodes, { force: true }));
    const settings = Object.entries({
      enabled: "yes",
      "config-file": nodes,
      port: String(await freePort()),
      "announce-ip": "127.0.0.1",
    }).flatMap(([name, value]) => [`--cluster-${name}`, value]);
    const { redis, fake, join, connect } = await fleet({}, ...settings);
    const node = connect();
    await node.call("cluster", "addslotsrange", 0, 16_383);
    await vi.waitFor(async () => expect(await node.cluster("INFO")).toContain("state:ok"), 15_000);
    const { user, rules, clusterRules } = manualRights();
    await node.call("ACL", "SETUSER", user, ...rules, ...clusterRules);
    const client = new Cluster([{ host: "127.0.0.1", port: redis.port }], {
      redisOptions: { username: user, password: "PASSWORD" },
    });
    onTestFinished(() => client.disconnect());
    fake.setLimit("messages.list", { model: "fixed_window", limit: 3, perMs: 200 });
    const channel = fake.id();
    await times(2, () => {
      const { messages } = join({ store: redisStore({ client }) });
      return times(5, () => messages.list(channel));
    });
    expect(fake.stats).toMatchObject({ requests: 10, rateLimited: 0 });
    const denied = (await node.call("ACL", "LOG")).map((log) => log[log.indexOf("object") + 1]);
    expect(denied.filter((command) => !/^client\|set(name|info)$/.test(command))).toEqual([]);
  });
});
