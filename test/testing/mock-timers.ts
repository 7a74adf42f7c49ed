// Run under node:test by time.test.ts.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { createClient } from "routecord";
import { createFakeDiscord } from "routecord/testing";

async function start(t, options) {
  const fake = await createFakeDiscord(options);
  const bot = createClient({ token: "a", baseUrl: fake.baseUrl });
  t.after(() => Promise.all([bot.close(), fake.close()]));
  return { fake, bot };
}

async function missDeadline(t, { fake, bot }) {
  const [early, late] = [fake.createInteraction("1"), fake.createInteraction("1")];
  t.mock.timers.tick(3000);
  await bot.interactions.respond(early.id, early.token, { type: 5 });
  t.mock.timers.tick(1);
  await assert.rejects(bot.interactions.respond(late.id, late.token, { type: 5 }), { code: 10062 });
}

await test("a Date that is mocked first, and starts in 1970", async (t) => {
  t.mock.timers.enable({ apis: ["Date"] });
  await missDeadline(t, await start(t, { limits: false }));
});

await test("a Date that is mocked later, and set back", async (t) => {
  const { fake, bot } = await start(t, { limits: false });
  await bot.messages.create("2", { content: "a" });
  t.mock.timers.enable({ now: Date.UTC(2024, 0, 1) });
  const { timestamp } = await bot.messages.create("2", { content: "b" });
  assert.equal(timestamp, "2024-01-01T00:00:00.000Z");
  await missDeadline(t, { fake, bot });
});

for (const now of [Date.UTC(2030, 0, 1), 0]) {
  await test(`a wait for a limit ends with the mocked time, from ${now}`, async (t) => {
    const { fake, bot } = await start(t);
    fake.setLimit("messages.create", { model: "fixed_window", limit: 1, perMs: 30_000 });
    t.mock.timers.enable({ now });
    t.mock.method(performance, "now", () => Date.now());

    await bot.messages.create("1", { content: "a" });
    const second = bot.messages.create("1", { content: "b" });
    await setImmediate();
    assert.equal(fake.calls.length, 1);
    t.mock.timers.tick(31_000);
    await second;
    assert.deepEqual(
      fake.calls.map(({ status }) => status),
      [200, 200],
    );
  });
}
