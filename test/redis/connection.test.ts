import { execFile } from "node:child_process";
import { once } from "node:events";
import { connect as connectTo, createServer } from "node:net";
import { promisify } from "node:util";
import { Redis } from "ioredis";
import { redisStore } from "routecord/redis";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { fleet, manualRights } from "./fleet.ts";
import { hasRedis, startRedis } from "./redis-server.ts";

function clientOf(url, options = {}) {
  const client = new Redis(url, options);
  client.on("error", () => {});
  onTestFinished(() => client.disconnect());
  return client;
}

/** Like a DNS name: moving it sends new connections elsewhere, and leaves open ones where they are. */
async function movableAddress(port) {
  const server = createServer((socket) => {
    const upstream = connectTo(port, "127.0.0.1");
    socket.pipe(upstream).pipe(socket);
    socket.on("error", () => upstream.destroy());
    upstream.on("error", () => socket.destroy());
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return { url: `redis://127.0.0.1:${server.address().port}`, moveTo: (to) => (port = to) };
}

const hasWritten = (admin) =>
  vi.waitFor(async () => expect(await admin.info("commandstats")).toContain("cmdstat_set"), 10_000);

describe.skipIf(!hasRedis)("the connection to Redis", () => {
  test.each(["url", "client"])("follows a failover, given a %s", async (kind) => {
    const diskless = ["--repl-diskless-sync-delay", "0", "--repl-diskless-load", "swapdb"];
    const { redis: old, fake, join, connect, notices } = await fleet({}, ...diskless);
    const next = await startRedis(...diskless, "--replicaof", "127.0.0.1", String(old.port));
    onTestFinished(() => next.stop());
    const [oldAdmin, nextAdmin] = [connect(), clientOf(next.url)];
    await vi.waitFor(
      async () => expect(await nextAdmin.info()).toContain("link_status:up"),
      15_000,
    );
    const address = await movableAddress(old.port);
    const client = kind === "client" ? clientOf(address.url) : undefined;
    const bot = join({ store: redisStore(client ? { client } : { url: address.url }) });
    await bot.guilds.get(fake.id());
    const clientId = await client?.client("ID");

    await nextAdmin.replicaof("NO", "ONE");
    await oldAdmin.replicaof("127.0.0.1", next.port);
    await bot.messages.list(fake.id());
    expect(notices).toContain("store_unavailable");
    address.moveTo(next.port);
    await vi.waitFor(async () => {
      await bot.guilds.get(fake.id());
      expect(notices.findLast((type) => type.startsWith("store"))).toBe("store_restored");
    }, 15_000);

    const channel = fake.id();
    await bot.messages.list(channel);
    expect(await nextAdmin.keys(`*:${channel}`)).toHaveLength(1);
    await bot.close();
    // The user's connection was neither closed nor moved.
    expect(await client?.client("ID")).toBe(clientId);
  });

  test.each(["url", "client"])(
    "takes a Redis that is lost before the first call for an outage, given a %s",
    async (kind) => {
      const { redis, fake, join, connect, notices } = await fleet();
      const options = kind === "url" ? { url: redis.url } : { client: clientOf(redis.url) };
      const bot = join({ store: redisStore(options) });
      const admin = connect().on("error", () => {});
      await hasWritten(admin);
      await redis.stop();
      await bot.guilds.get(fake.id());
      expect(notices).toContain("store_unavailable");
    },
  );

  test("leaves a user's lazy client for them to connect", async () => {
    const { redis, join } = await fleet();
    const client = clientOf(redis.url, { lazyConnect: true });
    join({ store: redisStore({ client }) });
    await clientOf(redis.url).ping();
    expect(client.status).toBe("wait");
  });

  test.each([
    ["up", () => {}],
    ["down", (redis) => redis.stop()],
  ])("lets a process that made no call end, with Redis %s", async (_, prepare) => {
    const { redis, fake } = await fleet();
    await prepare(redis);
    const program = `
      import { createClient } from "./src/index.ts";
      import { redisStore } from "./src/redis/index.ts";
      createClient({ token: "t", baseUrl: "${fake.baseUrl}", store: redisStore({ url: "${redis.url}" }) });`;
    const args = ["--conditions=routecord-source", "--input-type=module", "-e", program];
    const { stderr } = await promisify(execFile)(process.execPath, args, { timeout: 25_000 });
    expect(stderr).toBe("");
  });

  test("takes a Redis that is full from the start for an outage", async () => {
    const { fake, join, notices } = await fleet({}, "--maxmemory", "1");
    await join().guilds.get(fake.id());
    expect(notices).toContain("store_unavailable");
  });

  describe("as a user with the manual's rights", () => {
    const { user, rules } = manualRights();

    async function joinWith(granted) {
      const { redis, fake, join, connect, notices } = await fleet();
      await connect().call("ACL", "SETUSER", user, ...granted);
      const url = `redis://${user}:PASSWORD@127.0.0.1:${redis.port}/3`;
      const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
      onTestFinished(() => warn.mockRestore());
      return { fake, notices, warn, bot: join({ store: redisStore({ url }) }) };
    }

    test("works with no warning", async () => {
      const { fake, bot, notices, warn } = await joinWith(rules);
      fake.fail("messages.get", { status: 429, scope: "shared", retry_after: 0.3 }, { times: 1 });
      await bot.messages.get(fake.id(), fake.id());
      expect(notices).not.toContain("store_unavailable");
      expect(warn).not.toHaveBeenCalled();
    });

    test.each(rules.filter((rule) => /^[+~]/.test(rule) && rule !== "+info"))(
      "rejects calls without %s",
      async (missing) => {
        const { fake, bot } = await joinWith(rules.filter((rule) => rule !== missing));
        await expect(bot.guilds.get(fake.id())).rejects.toMatchObject({
          name: "StoreError",
          message: expect.stringMatching(/NOPERM|no permissions|can't run this command/),
        });
      },
    );

    test("warns without +info", async () => {
      const { fake, bot, warn } = await joinWith(rules.filter((rule) => rule !== "+info"));
      await bot.guilds.get(fake.id());
      expect(warn).toHaveBeenCalledWith(expect.stringContaining("INFO"));
    });
  });
});
