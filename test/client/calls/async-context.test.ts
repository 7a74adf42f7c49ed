import { AsyncLocalStorage } from "node:async_hooks";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { createClient, memoryStore } from "routecord";
import { redisStore } from "routecord/redis";
import { createFakeDiscord } from "routecord/testing";
import { expect, onTestFinished, test } from "vitest";
import { hasRedis, startRedis } from "../../redis/redis-server.ts";
import { failure, scripted, stall } from "../scripted-server.ts";

const session = new AsyncLocalStorage();

async function setUp(options = {}) {
  const fake = await createFakeDiscord();
  onTestFinished(() => fake.close());
  fake.setLimit("guilds.list", { model: "single", perMs: 50 });
  const settings = { token: "bot", baseUrl: fake.baseUrl, store: memoryStore(), ...options };
  return { fake, discord: createClient(settings) };
}

async function expectOwnTokens(options) {
  const { fake, discord } = await setUp(options);
  onTestFinished(() => discord.close());
  const users = { 1: "alice", 2: "alice", 3: "bob", 4: "bob" };
  const ask = ([after, name]) =>
    session.run(name, () =>
      discord.guilds.list({ after, auth: { bearer: () => session.getStore(), identity: name } }),
    );
  await Promise.all(Object.entries(users).map(ask));
  const sent = fake.calls.map(({ query, headers }) => [
    query.after,
    headers.authorization.slice(7),
  ]);
  expect(Object.fromEntries(sent)).toEqual(users);
}

test.each([
  ["undici", undefined],
  ["fetch", fetch],
])("a call that waited reads its own caller's token, over %s", (_, fetch) =>
  expectOwnTokens({ fetch }),
);

test.skipIf(!hasRedis)("a call that waited for Redis reads its own caller's token", async () => {
  const redis = await startRedis();
  onTestFinished(() => redis.stop());
  await expectOwnTokens({ store: redisStore({ url: redis.url }) });
});

test.each(["abort", "close"])(
  "a call ended by another's %s fails in its own context",
  async (how) => {
    const failedIn = [];
    const onEvent = ({ type }) => type === "failed" && failedIn.push(session.getStore());
    const { discord, seen } = await scripted([stall], { onEvent });
    const controller = new AbortController();
    const post = (name) =>
      session.run(name, () =>
        failure(discord.messages.create("1", {}, { signal: controller.signal })),
      );
    const calls = ["out", "queued"].map(post);
    await expect.poll(() => seen, { timeout: 10_000 }).toHaveLength(1);
    await session.run("another", () => (how === "abort" ? controller.abort() : discord.close()));
    await Promise.all(calls);
    expect(new Set(failedIn)).toEqual(new Set(["out", "queued"]));
  },
);

test("events and undici's diagnostics run in their own call's context", async () => {
  const contexts = new Map();
  const onEvent = ({ callId }) =>
    contexts.set(callId, (contexts.get(callId) ?? new Set()).add(session.getStore()));
  const requests = [];
  const onRequest = () => requests.push(session.getStore());
  subscribe("undici:request:create", onRequest);
  onTestFinished(() => void unsubscribe("undici:request:create", onRequest));
  const { discord } = await setUp({ onEvent });
  const post = (name) => session.run(name, () => discord.messages.create("1", { content: name }));
  await Promise.all(["A", "B", "C"].map(post));
  expect([...contexts.values()].map((seen) => [...seen])).toEqual([["A"], ["B"], ["C"]]);
  expect(requests).toEqual(["A", "B", "C"]);
});

test.each([
  [{ auth: null }, "auth"],
  [{ auth: "" }, "auth"],
  [{ auth: "user-token" }, "auth"],
  [{ auth: { bearer: undefined } }, "auth"],
  [{ bearer: "user-token" }, "bearer"],
])("%j is refused, not sent as the bot", async (options, argument) => {
  const { fake, discord } = await setUp();
  await expect(discord.guilds.list(options)).rejects.toMatchObject({
    name: "ArgumentError",
    argument,
  });
  expect(fake.calls).toEqual([]);
});

test("with no identity, limits follow the token that an inline async function returns", async () => {
  const { fake, discord } = await setUp();
  const ask = () => discord.guilds.list({ auth: { bearer: async () => "user-token" } });
  await Promise.all(Array.from({ length: 12 }, ask));
  expect(fake.calls.map(({ status }) => status)).toEqual(Array(12).fill(200));
});
