import { describe, expect, test, vi } from "vitest";
import { fleet, othersCatchUp, sleep, times, TOKEN } from "./fleet.ts";
import { hasRedis } from "./redis-server.ts";

const UNLIMITED = { limits: false, latency: {} };
const FAST = { limits: { globalPerSecond: 100_000 } };
const hi = { content: "hi" };
const nameOf = (promise) =>
  promise.then(
    () => "ok",
    (error) => error.why ?? error.name,
  );
const distinct = (names) => [...new Set(names.flat())].sort((a, b) => a.localeCompare(b));
const blocked = () => new Response("<html>", { status: 429, headers: { "retry-after": "3600" } });
const revoke = (fake) => fake.revoke(TOKEN);
const ban = (fake) => fake.block({ forMs: 3_600_000, retryAfter: true });
const sharedLimit = { status: 429, scope: "shared", retry_after: 1100 };

/** Keeps one call to this function unanswered until the result is called. */
async function holdAnswer(fake, name, call) {
  let answer;
  fake.on(name, () => new Promise((resolve) => (answer = resolve)), { times: 1 });
  const result = call();
  await vi.waitFor(() => expect(answer).toBeDefined(), 10_000);
  return () => (answer(), result);
}

describe.skipIf(!hasRedis)("across processes", () => {
  test("one route's 401s pause that route everywhere, and no other", async () => {
    const { fake, join } = await fleet(UNLIMITED);
    const [first, second, id] = [join(), join(), fake.id()];
    fake.fail("guilds.get", { status: 401 });
    for (let left = 2; left > 0; left--) await nameOf(first.guilds.get(id));
    await othersCatchUp();
    expect(await nameOf(second.guilds.get(id))).toBe("credential_paused");
    expect(distinct(await times(30, () => nameOf(second.messages.create(id, hi))))).toEqual(["ok"]);
    expect(fake.callsTo("guilds.get")).toHaveLength(2);
  });

  test("a user's token that lacks two scopes still works on other routes", async () => {
    const { fake, join } = await fleet(UNLIMITED);
    const [first, second, options] = [join(), join(), { auth: { bearer: "user" } }];
    for (const name of ["guilds.list", "users.listConnections"]) fake.fail(name, { status: 401 });
    for (let left = 2; left > 0; left--) {
      await nameOf(first.guilds.list(options));
      await nameOf(first.users.listConnections(options));
    }
    await othersCatchUp();
    expect(await nameOf(second.guilds.list(options))).toBe("credential_paused");
    expect(await nameOf(second.users.getCurrent(options))).toBe("ok");
  });

  test.each([
    ["a dead token", revoke, ["credential_paused", "DiscordError"]],
    ["a banned address", ban, ["RateLimitError"]],
  ])(
    "%s costs a handful of requests, though each process calls one route",
    async (_, spoil, names) => {
      const { fake, join } = await fleet();
      const id = fake.id();
      spoil(fake);
      const results = await times(4, (n) => {
        const { messages, pins, members, bans } = join();
        return times(50, () => nameOf([messages.list, pins.list, members.list, bans.list][n](id)));
      });
      expect(distinct(results)).toEqual(names);
      expect(fake.calls.length).toBeLessThanOrEqual(4 * 2);
    },
  );

  test.each([
    ["a dead token", revoke],
    ["a banned address", ban],
  ])("%s costs one batch for each of two routes that need no probe", async (_, spoil) => {
    const { fake, join } = await fleet();
    spoil(fake);
    await times(4, (n) => {
      const { channels, guilds } = join();
      return times(100, () => nameOf([channels, guilds][n % 2].get(fake.id())));
    });
    // The global limit lets fifty leave before any answer comes, and one route proves nothing.
    expect(fake.calls.length).toBeLessThanOrEqual(2 * 50);
  });

  test.each([
    ["401s on one route", revoke, ["guilds", "guilds", "guilds"], "credential_paused"],
    ["401s on two routes", revoke, ["guilds", "channels", "users"], "credential_paused"],
    ["blocks of two paths", ban, ["guilds", "channels", "users"], "RateLimitError"],
  ])("%s add up, though each process makes one call", async (_, spoil, resources, last) => {
    const { fake, join } = await fleet(UNLIMITED);
    const results = [];
    spoil(fake);
    for (const resource of resources) {
      const bot = join();
      results.push(await nameOf(bot[resource].get(fake.id())));
      await bot.close();
    }
    expect([results.at(-1), fake.calls.length]).toEqual([last, 2]);
  });

  const unauthorized = () => Response.json({ code: 0 }, { status: 401 });

  describe.each(["one process", "two processes"])("met by %s", (where) => {
    test.each([
      ["401s on one route", unauthorized, "guilds", "guilds"],
      ["401s on two routes", unauthorized, "channels", "users"],
      ["blocks of two paths", blocked, "channels", "users"],
    ])("%s do not add up if another process succeeds between", async (_, answer, next, good) => {
      const { fake, join } = await fleet(UNLIMITED);
      const [first, between, id] = [join(), join(), fake.id()];
      const second = where === "one process" ? first : join();
      async function fail(bot, resource) {
        fake.on(`${resource}.get`, answer, { times: 1 });
        expect(await nameOf(bot[resource].get(id))).not.toBe("ok");
        await othersCatchUp();
      }
      await fail(first, "guilds");
      await between[good].get(id);
      await othersCatchUp();
      await fail(second, next);
      expect(await nameOf(join()[good].get(id))).toBe("ok");
      expect(fake.calls).toHaveLength(4);
    });
  });

  test.each(["the process that paused it", "another process"])(
    "a token's pause ends everywhere at a success in %s",
    async (where) => {
      const { fake, join } = await fleet(UNLIMITED);
      const [first, second, third, id] = [join(), join(), join(), fake.id()];
      const slow = where === "another process" ? third : first;
      const succeed = await holdAnswer(fake, "roles.list", () => slow.roles.list(id));
      for (const name of ["guilds.get", "channels.get"]) fake.fail(name, { status: 401 });
      await nameOf(first.guilds.get(id));
      await nameOf(first.channels.get(id));
      await othersCatchUp();
      const post = (bots) => Promise.all(bots.map((bot) => nameOf(bot.messages.create(id, hi))));
      expect(distinct(await post([first, second, third]))).toEqual(["credential_paused"]);

      await succeed();
      expect(await post([slow])).toEqual(["ok"]);
      await othersCatchUp();
      await othersCatchUp();
      expect(distinct(await post([first, second, third, join()]))).toEqual(["ok"]);
    },
  );

  test("a success from before a token died does not end its pause", async () => {
    const { fake, join } = await fleet(UNLIMITED);
    const [first, second, id] = [join(), join(), fake.id()];
    await second.roles.list(id);
    await sleep(200);
    fake.revoke(TOKEN);
    await nameOf(first.guilds.get(id));
    await nameOf(first.channels.get(id));
    await othersCatchUp();
    expect(await nameOf(second.roles.list(id))).toBe("credential_paused");
  });

  test("a dead webhook is paused alone", async () => {
    const { fake, join } = await fleet(UNLIMITED);
    const [first, second, dead] = [join(), join(), fake.id()];
    fake.revoke("dead");
    await nameOf(first.webhooks.execute(dead, "dead", hi));
    await othersCatchUp();
    expect(await nameOf(second.webhooks.execute(dead, "dead", hi))).toBe("credential_paused");
    expect(await nameOf(second.webhooks.execute(fake.id(), "live", hi))).toBe("ok");
  });

  test("a global 429 pauses its identity alone", async () => {
    const { fake, join } = await fleet(UNLIMITED);
    const [first, second, id] = [join(), join(), fake.id()];
    fake.fail("guilds.get", { status: 429, scope: "global", retry_after: 1100 });
    await nameOf(first.guilds.get(id));
    await othersCatchUp();
    expect(await nameOf(second.roles.list(id))).toBe("RateLimitError");
    expect(await nameOf(second.webhooks.execute(id, "token", hi))).toBe("ok");
  });

  test("a blocked path is paused for every method and age of message, and alone", async () => {
    const { fake, join } = await fleet(UNLIMITED);
    const [first, second, id] = [join(), join(), fake.id()];
    fake.on("messages.get", blocked);
    await nameOf(first.messages.get(id, id));
    await othersCatchUp();
    expect(await nameOf(second.messages.delete(id, fake.id()))).toBe("RateLimitError");
    expect(await nameOf(second.messages.create(id, hi))).toBe("ok");
    expect(fake.calls).toHaveLength(2);
  });

  test.each([
    ["one blocked callback stops no other", 1, "ok"],
    ["three blocked callbacks stop all", 3, "RateLimitError"],
  ])("%s", async (_, count, result) => {
    const { fake, join } = await fleet(UNLIMITED);
    const second = join();
    const respond = (bot, { id, token } = fake.createInteraction()) =>
      nameOf(bot.interactions.respond(id, token, { type: 5 }));
    fake.on("interactions.respond", blocked, { times: count });
    for (let left = count; left > 0; left--) await respond(join());
    await othersCatchUp();
    expect(await nameOf(second.guilds.get(fake.id()))).toBe("ok");
    expect(await respond(second)).toBe(result);
  });

  test("a banned address rejects another process's callbacks at once", async () => {
    const { fake, join } = await fleet(UNLIMITED);
    const [first, second, { id, token }] = [join(), join(), fake.createInteraction()];
    fake.block({ forMs: 3_600_000, retryAfter: true });
    await nameOf(first.guilds.get(id));
    await nameOf(first.channels.get(id));
    await othersCatchUp();
    expect(await nameOf(second.roles.list(id))).toBe("RateLimitError");
    expect(await nameOf(second.interactions.respond(id, token, { type: 5 }))).toBe(
      "RateLimitError",
    );
    expect(fake.calls).toHaveLength(2);
  });

  test("a shared 429 on one message pauses that message alone", async () => {
    const { fake, join } = await fleet();
    const [first, second, channel, limited] = [join(), join(), fake.id(), fake.id()];
    fake.fail("messages.update", sharedLimit, { params: { message_id: limited } });
    await nameOf(first.messages.update(channel, limited, hi));
    await othersCatchUp();
    expect(await nameOf(second.messages.update(channel, limited, hi))).toBe("RateLimitError");
    expect(await nameOf(second.messages.update(channel, fake.id(), hi))).toBe("ok");
    expect(fake.calls).toHaveLength(2);
  });

  test.each([
    ["messages", "messages.get", (bot, id) => bot.messages.get(id, id)],
    ["renames", "channels.update", (bot, id) => bot.channels.update(id, { name: "a" })],
  ])(
    "2,000 paused %s are all shared, and crowd out no wider pause",
    async (_, name, call) => {
      const { fake, join, connect } = await fleet(UNLIMITED);
      const [first, second] = [join(FAST), join({ ...FAST, maxWaitMs: 1000 })];
      const ids = Array.from({ length: 2000 }, () => fake.id());
      async function callAll(bot) {
        const names = [];
        for (let at = 0; at < ids.length; at += 50)
          names.push(await times(50, (n) => nameOf(call(bot, ids[at + n]))));
        return distinct(names);
      }
      fake.fail(name, sharedLimit);
      await callAll(first);
      fake.fail("guilds.get", { status: 429, scope: "global", retry_after: 100 });
      await nameOf(join({ token: "other" }).guilds.get(fake.id()));
      await othersCatchUp();
      expect(await callAll(second)).toEqual(["RateLimitError"]);
      expect(await nameOf(join({ token: "other" }).roles.list(fake.id()))).toBe("RateLimitError");
      expect(fake.calls).toHaveLength(2001);
      const admin = connect();
      expect(await admin.strlen((await admin.keys("*:notices"))[0])).toBeLessThan(70_000);
    },
    60_000,
  );

  test("a message that was paused during an outage of Redis is shared after it", async () => {
    const { redis, fake, join, connect } = await fleet(UNLIMITED);
    const [first, id] = [join(), fake.id()];
    await first.channels.get(id);
    await redis.stop();
    fake.fail("messages.get", sharedLimit);
    await nameOf(first.messages.get(id, id));
    await redis.start();
    const admin = connect();
    await vi.waitFor(async () => expect(await admin.keys("*:pause:*")).toHaveLength(1), 10_000);
    await othersCatchUp();
    expect(await nameOf(join().messages.get(id, id))).toBe("RateLimitError");
    expect(fake.calls).toHaveLength(2);
  });

  test("a limit far below its headers costs one batch of 429s, then about one for each pause", async () => {
    const { fake, join } = await fleet();
    const [guild, role] = [fake.id(), fake.id()];
    fake.setLimit("members.addRole", { model: "fixed_window", limit: 50, perMs: 1000 });
    fake.setHiddenLimit("members.addRole", { limit: 2, perMs: 400, scope: "user" });
    await times(4, () => {
      const { members } = join();
      return times(10, () => members.addRole(guild, fake.id(), role));
    });
    // A first batch of 20, 19 pauses, and one more for each process before it widens its own.
    expect(fake.stats.rateLimited).toBeLessThanOrEqual(20 + 19 + 4);
  });

  test.each([
    ["refused connections", (fake) => void fake.refuseConnections({ forMs: 3000 })],
    ["5xx answers", (fake) => fake.addFault({ kind: "server_error", status: 503, forMs: 3000 })],
  ])("every backlog waits out %s, and each call works once", async (_, fail) => {
    const { fake, join } = await fleet();
    fail(fake);
    await times(3, () => {
      const { channels } = join();
      return times(30, () => channels.get(fake.id()));
    });
    expect(fake.calls.filter(({ status }) => status === 200)).toHaveLength(90);
    // Each call retries on its own, but within the global limit for the fault's three seconds.
    expect(fake.stats.faults).toBeLessThanOrEqual(3 * 50);
    expect(fake.stats.rateLimited).toBe(0);
  });

  test("one process's failing route holds up no other", async () => {
    const { fake, join } = await fleet(UNLIMITED);
    const [cutOff, other, id] = [join(), join({ maxWaitMs: 0 }), fake.id()];
    const mend = fake.addFault({ kind: "server_error", status: 503, params: { channel_id: id } });
    const reads = times(5, () => cutOff.channels.get(id));
    await vi.waitFor(() => expect(fake.stats.faults).toBeGreaterThan(6), 10_000);
    await other.channels.get(fake.id());
    mend();
    await reads;
  });

  test("calls that are slow to be answered give their global slots to another process", async () => {
    const { fake, join } = await fleet({ globalPerSecond: 5 });
    const [slow, other] = [0, 1].map(() => join({ limits: { globalPerSecond: 5 } }));
    fake.addFault({ on: "channels.get", kind: "slow", delayMs: 12_000 });
    let answered = 0;
    void times(5, () => nameOf(slow.channels.get(fake.id())).then(() => answered++));
    await vi.waitFor(() => expect(fake.calls).toHaveLength(5), 10_000);
    await other.messages.create(fake.id(), hi);
    expect([answered, fake.stats.rateLimited]).toEqual([0, 0]);
  });
});
