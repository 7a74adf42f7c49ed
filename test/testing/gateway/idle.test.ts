import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { logIn, startGuild } from "./bots.ts";
import { connect, identify } from "./socket.ts";

/** A bot that does this when a user speaks, and a user who has spoken. */
async function provoke(handler, options = {}, prepare = (_fake) => {}) {
  const started = await startGuild(options);
  const client = await logIn(started.fake);
  client.on("messageCreate", ({ author, channel }) => {
    if (!author.bot) handler(channel).catch(() => {});
  });
  prepare(started.fake);
  await started.alice.say("go");
  return { ...started, posted: () => started.fake.messages(started.channelId).length - 1 };
}

const posts = (count) => async (channel) => {
  for (let n = 0; n < count; n++) await channel.send(String(n));
};

test.each([
  ["a chain of slow calls", 3, { latency: { roundTripMs: 200 } }],
  ["discord.js's own limit of 50 calls a second", 70, {}],
  [
    "a rate limit",
    3,
    { limits: true },
    (fake) => fake.setLimit("messages.create", { model: "fixed_window", limit: 2, perMs: 500 }),
  ],
  [
    "a 429",
    1,
    {},
    (fake) => fake.fail("messages.create", { status: 429, retry_after: 0.3 }, { times: 1 }),
  ],
  ["a retry", 1, {}, (fake) => fake.addFault({ kind: "server_error", times: 1 })],
])("idle() waits out %s", async (_, count, options, prepare) => {
  const { fake, posted } = await provoke(posts(count), options, prepare);
  await fake.idle();
  expect(posted()).toBe(count);
});

test("idle() waits out a bot's other work for quietMs", async () => {
  const { fake, posted } = await provoke((channel) => sleep(150).then(() => channel.send("x")));
  await fake.idle({ quietMs: 500 });
  expect(posted()).toBe(1);
});

test("idle() does not count time in which the process was blocked", async () => {
  const { fake, posted } = await provoke(async (channel) => {
    await sleep(1);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 200);
    await channel.send("x");
  });
  await fake.idle();
  expect(posted()).toBe(1);
});

test("idle() works under fake timers", async () => {
  const { fake, alice } = await startGuild();
  const { payloads } = await identify(fake);
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  await alice.say("x");
  await fake.idle();
  expect(payloads).toHaveLength(1);
});

test.each([
  ["messages.create has had no answer", posts(1), (fake) => fake.addFault({ kind: "stall" })],
  [
    "messages.create was told to wait 60 s",
    posts(1),
    (fake) => fake.fail("messages.create", { status: 429, retry_after: 60 }),
  ],
  ["messages.create", posts(200), (fake) => fake.setLatency({ roundTripMs: 30 })],
])("idle() rejects with what is going on: %s", async (reason, handler, prepare) => {
  const { fake } = await provoke(handler, {}, prepare);
  await vi.waitUntil(() => fake.callsTo("messages.create").length > 0, { timeout: 20_000 });
  await expect(fake.idle({ timeoutMs: 500, quietMs: 200 })).rejects.toThrow(reason);
});

test.each([
  ["shard 0 has not reconnected", async (fake) => (await identify(fake), fake.disconnect())],
  ["a connection has not identified", (fake) => connect(fake).opened],
  ["shard 0 has not read its events", async (fake) => (await identify(fake)).socket.pause()],
])("idle() rejects while %s", async (reason, prepare) => {
  const { fake } = await startGuild();
  await prepare(fake);
  await expect(fake.idle({ timeoutMs: 100 })).rejects.toThrow(reason);
});

test("idle() does not wait for a bot that has gone by itself, or was told not to come back", async () => {
  const { fake, alice } = await startGuild();
  (await identify(fake)).socket.terminate();
  await fake.idle();
  await identify(fake);
  fake.disconnect({ code: 4014 });
  await alice.say("anyone?");
  await expect(fake.idle()).resolves.toBeUndefined();
});
