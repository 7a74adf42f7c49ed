import { describe, expect, test } from "vitest";
import { fake, sleep, virtualFleet } from "./virtual-fleet.ts";

const id = (n) => String(1_200_000_000_000_000_000n + BigInt(n));
const times = (count, make) => Promise.all(Array.from({ length: count }, (_, n) => make(n)));
const post = (bot, channel) => bot.messages.create(id(channel), { content: "hi" });
const NEVER_MS = 1e9;

const SHAPES = {
  "many channels": (bot, n) => post(bot, 1e6 + n),
  "one bucket": (bot, n) => bot.members.addRole(id(0), id(1e6 + n), id(1)),
};

/** How many calls each process gets through in 10 s, once Redis has been this slow for 3 s. */
function pace(redisMs, processes, call = SHAPES["many channels"]) {
  const setting = { seed: 1, redisMs: 1 };
  return virtualFleet(setting, async (join, notices) => {
    fake.setLimit("members.addRole", { model: "fixed_window", limit: 10, perMs: 1000 });
    const bots = Array.from({ length: processes }, join);
    await sleep(100);
    setting.redisMs = redisMs;
    const made = bots.map(() => 0);
    let calls = 0;
    await times(processes * 30, async (n) => {
      while (performance.now() < 13_000) {
        await call(bots[n % processes], calls++);
        const nowMs = performance.now();
        if (nowMs > 3000 && nowMs < 13_000) made[n % processes]++;
      }
    });
    const total = made.reduce((a, b) => a + b);
    return { total, fewest: Math.min(...made), notices, ...fake.stats };
  });
}

describe("on a slow Redis", () => {
  test.each([
    [260, "many channels"],
    [260, "one bucket"],
    [450, "many channels"],
  ])("with answers of %i ms, calls to %s keep the pace of an outage", async (redisMs, shape) => {
    const [slow, down] = [
      await pace(redisMs, 3, SHAPES[shape]),
      await pace(NEVER_MS, 3, SHAPES[shape]),
    ];
    expect(down.total).toBeGreaterThan(80);
    // The two runs' seconds begin at different moments.
    expect(slow.total).toBeGreaterThanOrEqual(down.total * 0.9);
    expect(slow.notices).toContain("store_unavailable");
  });

  test.each([
    [60, 3],
    [150, 3],
    [60, 16],
    [120, 8],
  ])("with answers of %i ms, %i processes still share the limit", async (redisMs, processes) => {
    const { total, fewest, notices, rateLimited } = await pace(redisMs, processes);
    expect(total).toBeGreaterThan(300);
    expect(fewest).toBeGreaterThan(150 / processes);
    expect(rateLimited).toBe(0);
    expect(notices).not.toContain("store_unavailable");
  });

  test("processes share again once it is quick", async () => {
    const setting = { seed: 1, redisMs: 260 };
    const notices = await virtualFleet(setting, async (join, notices) => {
      const bot = join();
      await times(60, (n) => post(bot, n));
      setting.redisMs = 1;
      await sleep(1000);
      await post(bot, 0);
      return notices.filter((type) => type.startsWith("store"));
    });
    expect(notices).toEqual(["store_unavailable", "store_restored"]);
  });
});

describe("a call leaves when there is room", () => {
  const seeds = [1, 2, 3, 4, 5, 6];

  test.each(["stays", "closes", "exits"])("when the process of a bulk job then %s", async (end) => {
    for (const seed of seeds) {
      const ms = await virtualFleet({ seed, redisMs: 1 }, async (join) => {
        fake.setLimit("members.addRole", { model: "fixed_window", limit: 10, perMs: 2000 });
        await times(4, async (process) => {
          const bot = join();
          await Promise.all([
            times(process === 0 ? 200 : 0, (n) => post(bot, n)),
            times(8, (n) => bot.members.addRole(id(0), id(100 * process + n), id(1))),
          ]);
          if (end === "closes") await bot.close();
          if (end === "exits") bot.exit();
        });
        return performance.now();
      });
      // The role changes need three windows and a round trip.
      expect(ms).toBeLessThan(1.1 * 6080);
      expect(fake.stats.rateLimited).toBe(0);
    }
  });

  test("when a job that follows another takes over its slots", async () => {
    const ms = await virtualFleet({ seed: 1, redisMs: 1 }, async (join) => {
      const [first, second] = [join(), join()];
      await post(second, 0);
      await times(100, (n) => post(first, n));
      first.exit();
      const startedAtMs = performance.now();
      await times(30, (n) => post(second, 1000 + n));
      return performance.now() - startedAtMs;
    });
    expect(ms).toBeLessThan(1300);
    expect(fake.stats.rateLimited).toBe(0);
  });

  test("when it is the last of a job, or follows one, beside another process", async () => {
    const waitsMs = await virtualFleet({ seed: 1, redisMs: 1 }, async (join) => {
      const [bot, other] = [join(), join()];
      await post(other, 0);
      const waitsMs = [];
      for (const calls of [30, 1, 1, 1]) {
        const startedAtMs = performance.now();
        await times(calls, (n) => post(bot, 100 * waitsMs.length + n));
        waitsMs.push(performance.now() - startedAtMs);
      }
      return waitsMs;
    });
    expect(Math.max(...waitsMs)).toBeLessThan(150);
  });
});

test("steady traffic near the limit keeps its share between calls", async () => {
  const setting = { seed: 1, redisMs: 1, commands: 0 };
  await virtualFleet(setting, async (join) => {
    const [bot, other] = [join(), join()];
    await post(other, 0);
    await times(200, (n) => sleep(n * 28).then(() => post(bot, n)));
  });
  expect(setting.commands / 200).toBeLessThan(2.6);
});
