import { describe, expect, test } from "vitest";
import { ok, reply, reset, stall } from "../client/scripted-server.ts";
import { CHANNEL, MESSAGES, proxyToFake, proxyToScript, statuses, times, until } from "./set-up.ts";

const GUILD = "/api/v10/guilds/1200000000000000001";
const ME = "/api/v10/users/@me";
const LIFTED = { limits: { globalPerSecond: 10_000 } };
const idOf = (n) => String(1300000000000000000n + BigInt(n));
const denied = (code) => reply(401, { message: `Denied ${code}`, code });
const distinct = (answers) => [...new Set(statuses(answers))];

describe("a 401", () => {
  test("on one route costs the token's other requests nothing", async () => {
    const { send, fake } = await proxyToFake({ limits: false, store: false });
    fake.fail("guilds.get", { status: 401, code: 0 });
    const posts = times(30, (n) => send("POST", MESSAGES, { content: `${n}` }));
    expect(distinct(await times(10, () => send("GET", GUILD)))).toEqual([401]);
    expect(distinct(await posts)).toEqual([200]);
    expect(distinct(await times(10, () => send("GET", ME)))).toEqual([200]);
    expect(fake.callsTo("guilds.get").length).toBeLessThan(10);
  });

  test("is replayed on each paused route in that route's own words", async () => {
    const { send, seen } = await proxyToScript([denied(1), denied(1), ok, denied(2), denied(2)]);
    const codes = [];
    for (const path of [GUILD, GUILD, ME, CHANNEL, CHANNEL, GUILD, CHANNEL]) {
      codes.push((await send("GET", path)).json.code);
    }
    expect(codes).toEqual([1, 1, undefined, 2, 2, 1, 2]);
    expect(seen).toHaveLength(5);
  });

  test.each(["Bot dead", "Bearer dead", "dead"])(
    "to %j costs a handful of requests, all on one route too",
    async (authorization) => {
      const { send, seen } = await proxyToScript([denied(0)]);
      const answers = await times(40, () => send("GET", ME, undefined, { authorization }));
      expect(distinct(answers)).toEqual([401]);
      expect(seen.length).toBeLessThanOrEqual(4);
    },
  );

  test("on a second route stops the token on all", async () => {
    const { send, seen } = await proxyToScript([denied(0)]);
    for (const path of [GUILD, ME, CHANNEL]) expect((await send("GET", path)).status).toBe(401);
    expect(seen).toHaveLength(2);
  });

  test("on routes that take no bot never stops a bot token elsewhere", async () => {
    const { send, seen } = await proxyToScript([denied(0), denied(0), ok]);
    await send("GET", `${ME}/guilds/1/member`);
    await send("GET", `${ME}/applications/1/role-connection`);
    expect((await send("GET", ME)).status).toBe(200);
    expect(seen).toHaveLength(3);
  });
});

test("Cloudflare's block of one path holds back only that path", async () => {
  const block = reply(429, "<html>", { "retry-after": 3600 });
  const { send, seen } = await proxyToScript([block, ok]);
  const hook = "/api/v10/webhooks/1/secret";
  const answers = [await send("POST", hook, {}), await send("GET", hook)];
  answers.push(await send("POST", MESSAGES, {}));
  expect(statuses(answers)).toEqual([429, 429, 200]);
  expect(seen).toHaveLength(2);
});

test("a banned address costs a handful of requests", async () => {
  const { send, seen } = await proxyToScript([reply(429, "<html>", { "retry-after": 3600 })]);
  for (const path of [GUILD, ME, CHANNEL, MESSAGES]) {
    expect(distinct(await times(10, () => send("GET", path)))).toEqual([429]);
  }
  expect(seen.length).toBeLessThanOrEqual(6);
  expect(new Set(seen.map(({ url }) => url))).toEqual(new Set([GUILD, ME]));
});

test("a shared 429 on one message holds back only that message", async () => {
  const shared = reply(429, { retry_after: 1080, code: 20028 }, { "x-ratelimit-scope": "shared" });
  const { send, seen } = await proxyToScript([shared, ok]);
  const answers = [];
  for (const id of [1, 2, 1]) answers.push(await send("PATCH", `${MESSAGES}/${id}`, {}));
  expect(statuses(answers)).toEqual([429, 200, 429]);
  expect(seen).toHaveLength(2);
});

test("a limit that is tighter than its headers loses no request", async () => {
  const { send, fake } = await proxyToFake({ store: false }, { ...LIFTED, maxQueueMs: 30_000 });
  fake.setLimit("members.addRole", { model: "fixed_window", limit: 50, perMs: 200 });
  fake.setHiddenLimit("members.addRole", { limit: 2, perMs: 200 });
  const answers = await times(40, (n) => send("PUT", `${GUILD}/members/${idOf(n)}/roles/1`));
  expect(distinct(answers)).toEqual([204]);
  expect(fake.stats.rateLimited).toBeLessThan(60);
});

describe("a backlog waits out", () => {
  const backlog = (send) =>
    times(200, (n) => send("PUT", `/api/v10/channels/${idOf(n)}/messages/pins/1`));

  test("refused connections", async () => {
    const { send, fake } = await proxyToFake({ limits: false, store: false }, LIFTED);
    const over = fake.refuseConnections({ forMs: 2500 });
    expect(distinct(await backlog(send))).toEqual([204]);
    await over;
  });

  test("5xx answers", async () => {
    const { send, fake } = await proxyToFake({ limits: false, store: false }, LIFTED);
    fake.addFault({ kind: "server_error", forMs: 2500 });
    expect(distinct(await backlog(send))).toEqual([204]);
  });

  test("an outage for a time, and is then told to come back", async () => {
    const { send, server } = await proxyToScript([ok], { ...LIFTED, maxQueueMs: 2000 });
    server.close();
    const answers = await backlog(send);
    expect(distinct(answers)).toEqual([429]);
    expect(answers[100].headers["routecord-proxy-error"]).toBe("outage");
  });
});

test("slow answers do not keep the global slots", async () => {
  const settings = { limits: { globalPerSecond: 5 } };
  const { send, seen } = await proxyToScript([...Array(5).fill(stall), ok], settings);
  void times(5, (n) => send("GET", `/api/v10/channels/${idOf(n)}`));
  await until(() => expect(seen).toHaveLength(5));
  expect((await send("GET", ME)).status).toBe(200);
  expect(seen).toHaveLength(6);
});

test("a DELETE that owes a result, and finds its own work done, is unknown", async () => {
  const { send } = await proxyToScript([reset, reply(404, { code: 10003 })]);
  expect((await send("DELETE", CHANNEL)).headers["routecord-proxy-error"]).toBe("outcome_unknown");
});

test("a group DM is never opened twice", async () => {
  const { send, seen } = await proxyToScript([reset, ok]);
  expect((await send("POST", `${ME}/channels`, { access_tokens: ["a"] })).status).toBe(504);
  expect(seen).toHaveLength(1);
});
