import { createFakeDiscord } from "routecord/testing";
import { describe, expect, test } from "vitest";
import { Counters, FixedWindow } from "../../src/testing/limits/counters.ts";
import { startFake } from "./wire.ts";

const POST = "POST /channels/1/messages";
const hi = { content: "hi" };
const filled = (count, value) => Array.from({ length: count }, () => value);

describe("the published captures", () => {
  // Each step is [sent at, counted at, Remaining, Reset-After]. Captures give the time of sending;
  // the time of counting differs by the network's share, which reaches 0.41 s.
  // `earlier` calls, at time 0, bring the bucket to where a later capture found it.
  test.each([
    {
      route: "PATCH /applications/1/commands/2",
      steps: [
        [0, 0, 4, 4],
        [0.22, 0.179, 3, 7.821],
        [0.41, 0.376, 2, 11.624],
        [0.6, 0.579, 1, 15.421],
        [0.77, 0.754, 0, 19.246],
      ],
    },
    {
      route: "POST /guilds/1/roles",
      steps: [
        [0, 0, 249, 691.2],
        [165.48, 165.458, 248, 1216.942],
      ],
    },
    {
      route: "POST /guilds/1/roles",
      earlier: { calls: 3, seconds: 25.856 },
      steps: [
        [0, 0, 246, 2738.944],
        [0.25, 0.252, 245, 3429.892],
        [0.5, 0.503, 244, 4120.841],
      ],
    },
    {
      route: "PATCH /guilds/1/members/@me",
      steps: [
        [0, 0, 19, 300],
        [7.025, 7.431, 18, 292.569],
      ],
    },
    {
      route: "PATCH /guilds/1/members/@me",
      earlier: { calls: 2, seconds: 30.333 },
      steps: [
        [0, 0, 17, 269.667],
        [0.254, 0.253, 16, 269.414],
      ],
    },
    { route: "PUT /channels/1/messages/2/reactions/x/@me", steps: [[0, 0, 0, 0.25]] },
    { route: "GET /guilds/1/scheduled-events/2", steps: [[0, 0, 0, 5]] },
  ])("$route is reproduced", async ({ route, steps, earlier = { calls: 0, seconds: 0 } }) => {
    const { send, statuses, at } = await startFake();
    await statuses(earlier.calls, route);
    for (const [sent, counted, remaining, resetAfter] of steps) {
      expect(Math.abs(counted - sent)).toBeLessThan(0.41);
      at(earlier.seconds + counted);
      expect(await send(route)).toMatchObject({ remaining, resetAfter });
    }
  });
});

describe("refill", () => {
  test("an empty token bucket admits one call when a token is due, and no sooner", async () => {
    const { send, statuses, at, startMs } = await startFake();
    expect(await statuses(5, POST, hi)).toEqual(filled(5, 200));
    at(0.999);
    expect(await send(POST, hi)).toMatchObject({
      status: 429,
      body: { message: "You are being rate limited.", retry_after: 0.001, global: false },
      headers: {
        "retry-after": "1",
        "x-ratelimit-scope": "user",
        "x-ratelimit-limit": "5",
        "x-ratelimit-remaining": "0",
        "x-ratelimit-reset-after": "4.001",
        "x-ratelimit-reset": (startMs / 1000 + 5).toFixed(3),
      },
    });
    at(1);
    expect(await statuses(2, POST, hi)).toEqual([200, 429]);
  });

  test("a token bucket can be made to refuse until it is full", async () => {
    const { fake, send, statuses, at } = await startFake();
    const limit = { model: "token_bucket", limit: 2, perMs: 2000, refusesEarly: true };
    fake.setLimit("messages.create", limit);
    await statuses(2, POST, hi);
    at(1.5);
    expect((await send(POST, hi)).body.retry_after).toBe(0.5);
    at(2);
    expect(await statuses(3, POST, hi)).toEqual([200, 200, 429]);
  });

  test("a fixed window returns nothing until it ends, and then everything", async () => {
    const { fake, send, statuses, at } = await startFake();
    fake.setLimit("messages.create", { model: "fixed_window", limit: 2, perMs: 2000 });
    await statuses(2, POST, hi);
    at(1.9);
    expect((await send(POST, hi)).body.retry_after).toBe(0.1);
    at(2);
    expect(await statuses(3, POST, hi)).toEqual([200, 200, 429]);
  });

  test("a global_only route announces 1000, and some routes announce nothing", async () => {
    const { send } = await startFake();
    expect(await send("GET /guilds/1/roles")).toMatchObject({ remaining: 999, resetAfter: 0.001 });
    const { headers } = await send("GET /gateway");
    expect(Object.keys(headers).filter((name) => name.includes("ratelimit"))).toEqual([]);
  });

  test("a 404 carries the headers and spends the bucket", async () => {
    const { send } = await startFake();
    await send("DELETE /channels/1/messages/2");
    expect(await send("GET /channels/1/messages/2")).toMatchObject({ status: 404, remaining: 4 });
  });

  test("sweeping idle counters keeps one that is still running", () => {
    const counters = new Counters(() => new FixedWindow({ limit: 1, perMs: 1000 }));
    for (let n = 0; n < 5000; n++) {
      counters.take(String(n), n);
      if (n >= 999) expect(counters.take(String(n - 999), n).retryAfterMs).toBe(1);
    }
  });
});

describe("what shares a counter", () => {
  test("a family does, but not across majors or identities", async () => {
    const { fake, send } = await startFake();
    const add = await send("PUT /guilds/1/members/2/roles/3");
    const { hash, remaining } = add;
    const remove = "DELETE /guilds/1/members/4/roles/5";
    expect(await send(remove)).toMatchObject({ hash, remaining: remaining - 1 });
    expect(await send("PUT /guilds/9/members/2/roles/3")).toMatchObject({ hash, remaining });
    expect(await send(remove, undefined, "Bot b")).toMatchObject({ hash, remaining });
    expect(fake.calls[1].bucket).toBe(fake.calls[0].bucket);
    expect(fake.calls[2].bucket).not.toBe(fake.calls[0].bucket);
  });

  test("all seven reaction writes do", async () => {
    const { send } = await startFake();
    await send("PUT /channels/1/messages/2/reactions/x/@me");
    for (const tail of ["", "/x", "/x/@me", "/x/3", "/x/0/@me", "/x/0/3"]) {
      expect((await send(`DELETE /channels/1/messages/7/reactions${tail}`)).status).toBe(429);
    }
  });

  test("a route with no major has one counter, whatever its path holds", async () => {
    const { send } = await startFake();
    await send("PATCH /applications/1/commands/2");
    expect((await send("PATCH /applications/8/commands/3")).remaining).toBe(3);
  });

  test("a webhook's counter follows its token, with or without the bot's", async () => {
    const { send } = await startFake();
    expect((await send("POST /webhooks/1/a", hi)).remaining).toBe(4);
    expect((await send("POST /webhooks/1/a", hi, null)).remaining).toBe(3);
    expect((await send("POST /webhooks/1/b", hi, null)).remaining).toBe(4);
  });

  test("a route can move to another hash and back, and two routes can be given one", async () => {
    const { fake, send } = await startFake();
    const limit = { model: "fixed_window", limit: 9, perMs: 1000 };
    const seen = [];
    for (const hash of ["a", "b", "a"]) {
      fake.setLimit("messages.create", { ...limit, hash });
      seen.push(await send(POST, hi));
    }
    fake.setLimit("messages.list", { hash: "a", ...limit });
    seen.push(await send("GET /channels/1/messages"));
    expect(seen.map(({ hash, remaining }) => hash + remaining)).toEqual(["a8", "b8", "a7", "a6"]);
  });

  test("deleting messages has a bucket for each of three ages", async () => {
    const { fake, send, at } = await startFake();
    const id = fake.id();
    const hashes = [];
    for (const seconds of [0, 9.9, 10.1, 14 * 86_400 - 1, 14 * 86_400 + 1]) {
      at(seconds);
      hashes.push((await send(`DELETE /channels/1/messages/${id}`)).hash);
    }
    expect(hashes.map((hash) => hashes.indexOf(hash))).toEqual([0, 0, 2, 2, 4]);
  });
});

describe("the global limit", () => {
  const READ = "GET /guilds/1/roles";

  test("no second, wherever it starts, holds 51 arrivals", async () => {
    const { send, statuses, at } = await startFake();
    await send(READ);
    at(0.9);
    expect(await statuses(49, READ)).toEqual(filled(49, 200));
    at(1.1);
    expect(await statuses(2, READ)).toEqual([200, 429]);
    const { body, headers } = await send(READ);
    expect(body).toMatchObject({ retry_after: 0.8, global: true });
    expect(headers).toMatchObject({ "x-ratelimit-global": "true", "x-ratelimit-scope": "global" });
    expect(headers).not.toHaveProperty("x-ratelimit-bucket");
  });

  test("each token has its own, and calls with none share one", async () => {
    const { send } = await startFake({ globalPerSecond: 1 });
    const seen = [];
    for (const auth of ["Bot a", "Bot b", "Bearer c", "Bearer c"]) {
      seen.push((await send("GET /users/@me", undefined, auth)).status);
    }
    for (const token of ["a", "b"]) {
      seen.push((await send(`POST /webhooks/1/${token}`, hi, null)).status);
    }
    expect(seen).toEqual([200, 200, 200, 429, 204, 429]);
  });

  test("callbacks and follow-ups are exempt", async () => {
    const { send, statuses } = await startFake({ globalPerSecond: 1 });
    expect(await statuses(2, READ)).toEqual([200, 429]);
    expect((await send("POST /interactions/1/plain/callback", { type: 5 })).status).toBe(204);
    expect((await send("POST /webhooks/1/plain", hi)).status).toBe(200);
    expect((await send("POST /webhooks/1/aW50ZXJhY3Rpb246MQ", hi)).status).toBe(200);
    expect((await send("POST /webhooks/1/other", hi)).status).toBe(429);
  });
});

describe("limits that headers hide", () => {
  test("a third rename is refused with room left, and other edits go on", async () => {
    const { fake, send, statuses } = await startFake();
    await statuses(2, "PATCH /channels/1", { name: "a" });
    const refused = await send("PATCH /channels/1", { topic: "b" });
    expect(refused).toMatchObject({ status: 429, remaining: 7, body: { retry_after: 600 } });
    expect((await send("PATCH /channels/1", { nsfw: true })).status).toBe(200);
    expect((await send("PATCH /channels/2", { name: "a" })).status).toBe(200);
    expect(fake.stats.limitedBy).toMatchObject({ shared: 1, bucket: 0 });
  });

  test("a hidden limit can be tighter than the headers say", async () => {
    const { fake, send, statuses } = await startFake();
    const add = "PUT /guilds/1/members/2/roles/3";
    fake.setLimit("members.addRole", { model: "fixed_window", limit: 50, perMs: 1000 });
    fake.setHiddenLimit("members.addRole", { limit: 2, perMs: 1000 });
    await statuses(2, add);
    expect(await send(add)).toMatchObject({ status: 429, remaining: 47 });
    expect(fake.stats).toMatchObject({ limitedBy: { hidden: 1 }, invalid: 1 });
  });

  test("a hidden limit can be counted for each message", async () => {
    const { fake, statuses } = await startFake();
    const limit = { limit: 1, perMs: 1000, scope: "shared", per: "message_id" };
    fake.setHiddenLimit("messages.update", limit);
    expect(await statuses(2, "PATCH /channels/1/messages/2", hi)).toEqual([200, 429]);
    expect(await statuses(1, "PATCH /channels/1/messages/3", hi)).toEqual([200]);
    expect(() => fake.setHiddenLimit("channels.get", limit)).toThrow("message_id");
  });

  test("one resource can be given a shared 429 for a time", async () => {
    const { fake, send, at } = await startFake();
    const only = { params: { message_id: "2" }, forMs: 1500 };
    fake.fail("messages.update", { status: 429, scope: "shared", retry_after: 1.5 }, only);
    expect(await send("PATCH /channels/1/messages/2", hi)).toMatchObject({
      status: 429,
      remaining: 4,
      headers: { "retry-after": "2", "x-ratelimit-scope": "shared" },
      body: { retry_after: 1.5 },
    });
    expect((await send("PATCH /channels/1/messages/3", hi)).status).toBe(200);
    at(1.5);
    expect((await send("PATCH /channels/1/messages/2", hi)).status).toBe(200);
    expect(() => fake.fail("channels.get", { status: 404 }, only)).toThrow("message_id");
  });

  test("a shared 429 has the real wait only in its body, and is not invalid", async () => {
    const { fake, send, at } = await startFake();
    await send("POST /guilds/1/prune", {});
    at(1);
    expect(await send("POST /guilds/1/prune", {}, "Bot b")).toMatchObject({
      status: 429,
      remaining: 999,
      headers: { "retry-after": "1", "x-ratelimit-scope": "shared" },
      body: { retry_after: 899, code: 30040 },
    });
    expect(fake.stats).toMatchObject({ rateLimited: 1, invalid: 0 });
  });

  test("webhooks of one channel share its limit on sends", async () => {
    const { fake, send } = await startFake();
    fake.setHiddenLimit("webhooks.execute", { limit: 1, perMs: 1000, scope: "shared" });
    const seen = [];
    for (const channel of [1, 1, 2]) {
      const { body } = await send(`POST /channels/${channel}/webhooks`, { name: "hook" });
      seen.push((await send(`POST /webhooks/${body.id}/${body.token}`, hi, null)).status);
    }
    expect(seen).toEqual([204, 429, 204]);
  });

  test("each guild has 200 command creates a day", async () => {
    const { fake, send, statuses } = await startFake({ globalPerSecond: 1000 });
    const command = { name: "a", description: "d" };
    fake.setLimit("guildCommands.create", { model: "global_only" });
    expect(await statuses(200, "POST /applications/1/guilds/2/commands", command)).not.toContain(
      429,
    );
    expect((await send("POST /applications/1/guilds/2/commands", command)).body.code).toBe(30034);
    expect((await send("POST /applications/1/guilds/3/commands", command)).status).toBe(201);
  });

  test("a Cloudflare block has no sign of Discord, and may cover one route only", async () => {
    const { fake, send, at } = await startFake();
    fake.block({ forMs: 1000, on: "messages.create" });
    const { status, headers, body } = await send(POST, hi);
    expect([status, body.code, body.retry_after]).toEqual([429, 0, undefined]);
    expect(Object.keys(headers).join()).not.toMatch(/ratelimit|retry-after|via/);
    expect((await send("GET /gateway")).status).toBe(200);
    at(1);
    expect((await send(POST, hi)).status).toBe(200);
    fake.block({ forMs: 30_000, html: true, retryAfter: true });
    expect(await send("GET /gateway")).toMatchObject({
      headers: { "retry-after": "30" },
      body: expect.stringContaining("<html>"),
    });
  });
});

describe("credentials and invalid requests", () => {
  test("a missing, malformed, revoked or wrong kind of token is turned away", async () => {
    const { fake, send } = await startFake();
    const restore = fake.revoke("gone");
    for (const auth of [null, "a", "Bot gone", "Bearer a"]) {
      expect((await send(POST, hi, auth)).status).toBe(401);
    }
    expect((await send("GET /users/@me/guilds/1/member")).status).toBe(403);
    expect(await send("POST /webhooks/1/gone", hi)).toMatchObject({ body: { code: 50027 } });
    expect(fake.stats.invalid).toBe(6);
    expect(fake.messages("1")).toEqual([]);
    restore();
    expect((await send(POST, hi, "Bot gone")).status).toBe(200);
  });

  test("the invalid request that reaches the limit within ten minutes brings a block", async () => {
    const { send, statuses, at } = await startFake({ invalidLimit: 3 });
    await statuses(2, POST, hi, null);
    at(600);
    expect(await statuses(2, POST, hi, null)).toEqual([401, 401]);
    expect((await send(POST, hi)).status).toBe(200);
    await send(POST, hi, null);
    expect(await send(POST, hi)).toMatchObject({ status: 429, headers: { server: "cloudflare" } });
  });
});

test("limits: false lifts all but those set by hand", async () => {
  const { fake, statuses } = await startFake({ limits: false });
  expect(await statuses(60, "PATCH /channels/1", { name: "a" })).toEqual(filled(60, 200));
  fake.setLimit("messages.create", { model: "single", perMs: 1000 });
  expect(await statuses(2, POST, hi)).toEqual([200, 429]);
});

test("a setting that cannot work is refused by name", async () => {
  await expect(createFakeDiscord({ globalPerSecond: 0 })).rejects.toThrow("globalPerSecond");
  const { fake } = await startFake();
  const model = "fixed_window";
  expect(() => fake.setLimit("messages.get", { model, limit: 5 })).toThrow("perMs");
  expect(() => fake.setLimit("messages.get", { model: "window", limit: 5, perMs: 1 })).toThrow(
    "window",
  );
  expect(() => fake.callsTo("messages.send")).toThrow('"messages.send" is neither');
  expect(() => fake.callsTo("channels.typing")).toThrow("channels.triggerTyping");
  expect(() => fake.addFault({ kind: "reset", rate: 10 })).toThrow("rate");
  expect(() => fake.addFault({ kind: "drop" })).toThrow("drop");
});
