import { describe, expect, test } from "vitest";
import {
  counted,
  onClock,
  outcomesOf,
  range,
  respond,
  sleep,
  TRIP_MS,
  useVirtualClock,
} from "../on-clock.ts";

useVirtualClock();

const hi = { content: "hi" };
const AT_ONCE = { ended: "ok", ms: TRIP_MS };
const endsOf = (results) => results.map(({ ended }) => ended);
const gapsOf = (requests) =>
  requests.slice(1).map(({ leftAtMs }, index) => leftAtMs - requests[index].leftAtMs);
const outageFor = (ms) => (request) => (request.leftAtMs < ms ? 503 : 200);
const readChannels = ({ discord, timed }, count, options?) =>
  range(count, (index) => timed(() => discord.channels.get(String(index + 1), options)));

test.each([
  ["answers 500", () => 500],
  ["stalls", () => sleep(14_000).then(() => 504)],
])("a guild that %s holds no other call, on its own routes or elsewhere", async (_, fail) => {
  const { discord, timed } = onClock(({ path }) => (/^\/guilds\/1\b/.test(path) ? fail() : 200));
  const reads = (id) => [
    () => discord.guilds.get(id),
    () => discord.roles.list(id),
    ...range(3, (index) => () => discord.members.get(id, String(index + 5))),
  ];
  const others = [
    ...reads("2").slice(0, 3),
    () => discord.webhooks.execute("3", "token", hi),
    () => discord.messages.create("4", hi),
  ];
  const broken = reads("1").map((call) => timed(call));
  const healthy = [300, 1500, 5000, 20_000].flatMap((ms) => others.map((call) => timed(call, ms)));
  const results = await outcomesOf([...healthy, ...broken]);
  expect(results.slice(0, healthy.length)).toEqual(healthy.map(() => AT_ONCE));
  expect(endsOf(results.slice(healthy.length))).not.toContain("ok");
});

describe("rescue", () => {
  test("keeps calls through an outage, one going every 2 s, and lets all go after it", async () => {
    const world = onClock(outageFor(20_000));
    const results = await outcomesOf(readChannels(world, 10));
    expect(endsOf(results)).toEqual(Array(10).fill("ok"));
    const turns = world.requests.filter(({ leftAtMs }) => leftAtMs > 3000 && leftAtMs < 20_000);
    expect(new Set(gapsOf(turns))).toEqual(new Set([2000]));
    expect(world.nowMs()).toBeLessThan(23_000);
  });

  test.each([
    ["waits for the reset and tries once more", 4500, {}, "ok", 5],
    ["is given up if that fails too", 20_000, {}, "DiscordError", 5],
    ["does not wait past its maxWaitMs", 4500, { maxWaitMs: 1500 }, "DiscordError", 4],
  ])("a call that spent its retries on an inferred token %s", async (_, ms, options, end, sent) => {
    let used = 0;
    const world = onClock(({ leftAtMs }) => {
      if (++used <= 5) return respond(200, {}, counted(5, 5 - used, used * 1000));
      return leftAtMs < ms ? 503 : 200;
    });
    const results = await outcomesOf(
      range(6, (n) => world.timed(() => world.discord.messages.get("1", String(n + 1), options))),
    );
    expect([results[5].ended, world.requests.length - 5]).toEqual([end, sent]);
  });

  test("needs three different calls to fail", async () => {
    const world = onClock(outageFor(20_000));
    const results = await outcomesOf(readChannels(world, 2));
    expect(endsOf(results)).toEqual(["DiscordError", "DiscordError"]);
    expect([world.requests.length, world.notices]).toEqual([8, []]);
  });

  test("gives each call up when the route has been failing for its own maxWaitMs", async () => {
    const world = onClock(outageFor(20_000));
    const hasty = world.timed(() => world.discord.channels.get("99", { maxWaitMs: 7000 }));
    const [first, ...rest] = await outcomesOf([hasty, ...readChannels(world, 5)]);
    expect(first.ended).toBe("NetworkError");
    expect(first.ms - world.notices[0].atMs).toBeGreaterThanOrEqual(7000);
    expect(first.ms - world.notices[0].atMs).toBeLessThan(7000 + 2000);
    expect(endsOf(rest)).toEqual(Array(5).fill("ok"));
  });

  test("gives a new call on a failing route its first attempt at once", async () => {
    const world = onClock(({ path }) => (path.endsWith("/99") ? 200 : 503));
    const late = world.timed(() => world.discord.channels.get("99"), 9100);
    expect((await outcomesOf([late, ...readChannels(world, 10)]))[0]).toEqual(AT_ONCE);
  });

  test("never keeps the first answer to an interaction", async () => {
    const { discord, requests, timed } = onClock(outageFor(20_000));
    const answer = (index) => discord.interactions.respond(String(index + 1), "token", { type: 5 });
    const results = await outcomesOf(range(10, (index) => timed(() => answer(index))));
    expect(endsOf(results)).not.toContain("ok");
    expect(requests).toHaveLength(10 * 4);
  });
});

describe("the notices of an outage", () => {
  const routeKey = "GET /channels/{channel_id}";

  test("say once when a route starts failing, and once when it stops", async () => {
    const world = onClock(outageFor(10_000));
    await outcomesOf(readChannels(world, 10));
    expect(world.notices).toMatchObject([
      { type: "outage_began", routeKey, atMs: TRIP_MS },
      { type: "outage_ended", routeKey, atMs: expect.toSatisfy((ms) => ms > 10_000) },
    ]);
  });

  test("say that it has stopped when its last call is given up", async () => {
    const world = onClock(() => 503);
    await outcomesOf(readChannels(world, 10, { maxWaitMs: 5000 }));
    expect(world.notices.map(({ type }) => type)).toEqual(["outage_began", "outage_ended"]);
  });
});

describe("the brake", () => {
  const post = ({ discord, timed }, id, delayMs?, options?) =>
    timed(() => discord.webhooks.execute(id, "token", hi, options), delayMs);

  test("spaces a webhook's posts after three failures, until one succeeds", async () => {
    const world = onClock(outageFor(6000));
    const results = await outcomesOf(range(10, () => post(world, "1")));
    const braked = [TRIP_MS + 250, 500, 1000, 2000, 2000, 2000];
    expect(gapsOf(world.requests)).toEqual([TRIP_MS, TRIP_MS, ...braked, TRIP_MS]);
    expect(endsOf(results)).toEqual([...Array(8).fill("OutcomeUnknownError"), "ok", "ok"]);
  });

  test("loses at most 30 of a webhook's 1,000 posts in 20 s", async () => {
    const world = onClock(outageFor(20_000));
    const results = await outcomesOf(range(1000, () => post(world, "1")));
    expect(endsOf(results).filter((ended) => ended !== "ok").length).toBeLessThanOrEqual(30);
    expect(world.requests).toHaveLength(1000);
  });

  test("slows one job across webhooks", async () => {
    const world = onClock(outageFor(20_000));
    await outcomesOf(range(500, (index) => post(world, String(index + 1))));
    // The first 50 have left before any answer.
    expect(world.requests.filter(({ status }) => status === 503).length).toBeLessThan(50 + 15);
  });

  test("holds posts that probe a pause, too", async () => {
    const blocked = () => respond(429, "<html>", { "retry-after": "1" });
    const world = onClock((request) =>
      request.leftAtMs < 1 ? blocked() : outageFor(20_000)(request),
    );
    await outcomesOf(range(300, () => post(world, "1")));
    expect(world.requests.filter(({ status }) => status === 503).length).toBeLessThan(20);
  });

  test("holds neither another job's post elsewhere, nor a call that can be repeated", async () => {
    const world = onClock(({ path }) => (path.startsWith("/webhooks/1/") ? 503 : 200));
    const others = [
      post(world, "2", 3000),
      world.timed(() => world.discord.messages.create("3", hi), 3000),
    ];
    const results = await outcomesOf([...others, ...range(10, () => post(world, "1"))]);
    expect(results.slice(0, 2)).toEqual([AT_ONCE, AT_ONCE]);
  });

  test("gives way to rescue under repeatWrites", async () => {
    const world = onClock(outageFor(20_000), { repeatWrites: true });
    const results = await outcomesOf(range(10, (index) => post(world, String(index + 1))));
    expect(endsOf(results)).toEqual(Array(10).fill("ok"));
  });
});
