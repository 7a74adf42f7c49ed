import { createClient } from "routecord";
import { createFakeDiscord } from "routecord/testing";
import { expect, onTestFinished, test, vi } from "vitest";

async function start(options, clientOptions) {
  const fake = await createFakeDiscord(options);
  const bot = createClient({ token: "a", baseUrl: fake.baseUrl, ...clientOptions });
  onTestFinished(() => bot.close());
  onTestFinished(() => fake.close());
  return { fake, bot };
}

/** How many of 300 reads the limiter lets go before any answer. */
async function sentAtOnce(bot) {
  const stop = new AbortController();
  const calls = Promise.allSettled(
    Array.from({ length: 300 }, (_, n) => bot.channels.get(String(n + 1), { signal: stop.signal })),
  );
  await new Promise(setImmediate);
  const { inFlight } = bot.limits.inspect();
  stop.abort();
  await calls;
  return inFlight;
}

test("limits: false lifts the client's global limit, also after reset()", async () => {
  const { fake, bot } = await start({ limits: false });
  expect(await sentAtOnce(bot)).toBe(300);
  fake.reset();
  expect(await sentAtOnce(bot)).toBe(300);
});

test("the fake's own globalPerSecond does not reach the client", async () => {
  const { bot } = await start({ globalPerSecond: 1000 });
  expect(await sentAtOnce(bot)).toBe(50);
});

test("a client's own limit beats the fake's", async () => {
  const { bot } = await start({ limits: false }, { limits: { globalPerSecond: 7 } });
  expect(await sentAtOnce(bot)).toBe(7);
});

test("a closed fake leaves its port's limit as it was", async () => {
  const { fake, bot } = await start({ limits: false });
  await fake.close();
  expect(await sentAtOnce(bot)).toBe(50);
});

test("neither reset() nor a new fake on the same port inherits a dead token", async () => {
  const { fake, bot } = await start({ limits: false });
  async function killToken() {
    fake.revoke("a");
    await Promise.allSettled([bot.guilds.get("1"), bot.channels.get("1")]);
    await expect(bot.users.get("1")).rejects.toMatchObject({ name: "RefusedError" });
  }
  await killToken();
  fake.reset();
  expect((await bot.users.get("1")).id).toBe("1");

  await killToken();
  await fake.close();
  const next = await start({ port: Number(new URL(fake.origin).port) });
  expect((await next.bot.users.get("1")).id).toBe("1");
});

test("a test runner's fake timers move the fake's clock", async () => {
  const { fake, bot } = await start({ limits: false });
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const [early, late] = [fake.createInteraction(), fake.createInteraction()];
  await bot.interactions.respond(early.id, early.token, { type: 5 });
  vi.advanceTimersByTime(3001);
  await expect(bot.interactions.respond(late.id, late.token, { type: 5 })).rejects.toMatchObject({
    code: 10062,
  });
});
