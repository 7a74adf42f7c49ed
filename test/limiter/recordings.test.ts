// The figures are those of real answers, in other projects' public test recordings.
import { inspect, readOutcome } from "routecord/limiter";
import { describe, expect, test } from "vitest";
import { onFake, STORES, times } from "./on-fake.ts";
import { learned, route, script, throttled } from "./script.ts";

const NETWORK = { latency: { roundTripMs: 20, jitterMs: 4 } };

describe("a bot's own member, which has a bucket with no limit", () => {
  const read = (resource, model = "fixed_window") =>
    route({ key: "read", family: "member", model, resource });
  const own = learned(1000, 999, 1, "own");

  test("does not lift the limit that the index has shown", () => {
    const s = script();
    for (const ticket of [1, 2, 3, 4]) {
      s.submit(0, ticket, read("bot"));
      s.settle(0, ticket, own);
    }
    expect(s.burst(0, 5, 34, (ticket) => read(String(ticket)))).toEqual([5]);
  });

  test("does not lift the limit that another answer has shown", () => {
    const s = script();
    s.submit(0, 1, route({ key: "kick", family: "member" }));
    s.settle(0, 1, learned(5, 4, 1000, "others"));
    s.submit(0, 2, read("bot", "unknown"));
    s.settle(0, 2, own);
    expect(s.burst(0, 3, 32, (ticket) => read(String(ticket), "unknown"))).toHaveLength(4);
  });

  test("is believed of the route once three members have answered so", () => {
    const s = script();
    for (const ticket of [1, 2, 3]) {
      s.submit(0, ticket, read(String(ticket)));
      s.settle(0, ticket, own);
    }
    expect(s.burst(0, 4, 23, (ticket) => read(String(ticket)))).toHaveLength(20);
  });
});

test("a channel and a thread keep their own counts under two hashes", () => {
  const s = script();
  const answers = [
    ["thread", learned(10, 9, 15_000, "threads")],
    ["channel", learned(10, 9, 10_000, "channels")],
    ["thread", learned(10, 8, 14_654, "threads")],
  ];
  for (const [index, [major, outcome]] of answers.entries()) {
    s.submit(index * 173, 1, route({ major }));
    s.settle(index * 173, 1, outcome);
  }
  expect(s.burst(400, 1, 20, () => route({ major: "thread" }))).toHaveLength(8);
  expect(s.burst(400, 21, 40, () => route({ major: "channel" }))).toHaveLength(9);
});

test("four reads of a message show a token bucket of five, one a second", () => {
  const s = script();
  const answers = [
    [0, 4, 1000],
    [453, 3, 1547],
    [849, 2, 2151],
    [2184, 3, 1816],
  ];
  for (const [atMs, remaining, resetAfterMs] of answers) {
    s.submit(atMs, 1);
    s.settle(atMs, 1, learned(5, remaining, resetAfterMs));
  }
  expect(inspect(s.limiter, 2184).routes).toMatchObject([{ model: "token_bucket", limit: 5 }]);
});

test("a rename's shared 429, with seven calls left, holds renames alone", () => {
  const s = script();
  const counters = { limit: 10, remaining: 7, resetAfterMs: 9000 };
  s.submit(0, 1, route({ sublimit: "rename" }));
  s.settle(0, 1, throttled(600_000, "shared", { counters }), { retryInMs: 0 });
  expect(s.submit(0, 2)).toBe("send 2, wake 600000");
});

test.each([
  ["1", 0.05, 50],
  ["1", 0.234, 234],
  ["1", 899, 899_000],
  ["40", 2, 40_000],
])("Retry-After %s with retry_after %f waits %i ms", (header, body, retryAfterMs) => {
  const outcome = readOutcome(429, { "retry-after": header }, { retry_after: body, global: false });
  expect(outcome).toMatchObject({ retryAfterMs });
});

describe("a new major", () => {
  function afterThree(third = learned(10, 9, 10_000)) {
    const s = script();
    for (const [index, outcome] of [
      learned(10, 9, 10_000),
      learned(10, 9, 10_000),
      third,
    ].entries()) {
      s.submit(0, 1, route({ major: `known ${index}` }));
      s.settle(0, 1, outcome);
    }
    return s;
  }

  test("sends its allowance with no probe once three have agreed, until a 429", () => {
    const s = afterThree();
    expect(s.burst(0, 1, 12)).toHaveLength(10);
    s.settle(0, 1, throttled(100));
    expect(s.burst(0, 21, 28, () => route({ major: "2" }))).toEqual([21]);
  });

  test.each([learned(5, 4, 10_000), learned(10, 9, 15_000), learned(10, 3, 10_000)])(
    "is probed while they differ (%#)",
    (third) => expect(afterThree(third).burst(0, 1, 8)).toEqual([1]),
  );
});

describe.each(STORES)("in %s, on the fake's recorded limits", (store) => {
  test("reads and kicks after the bot has read itself draw no 429", async () => {
    const { fake, discord } = await onFake(NETWORK, {}, store);
    const guild = fake.id();
    await discord.members.get(guild, fake.botId);
    await times(12, (n) => discord.members[n % 2 ? "get" : "kick"](guild, fake.id()));
    expect(fake.stats).toMatchObject({ requests: 13, rateLimited: 0 });
  });

  test("one guild's commands do not wait for another's", async () => {
    const { fake, discord } = await onFake({}, { maxWaitMs: 1000 }, store);
    const [first, second] = [fake.id(), fake.id()];
    for (const guild of [first, first, second])
      await discord.guildCommands.replaceAll(fake.botId, guild, []);
    expect(fake.stats).toMatchObject({ requests: 3, rateLimited: 0 });
  });

  test("threads in 60 channels get all of the counter that they share, at a 429 for each other one", async () => {
    const { fake, discord } = await onFake(NETWORK, {}, store);
    const create = () => discord.threads.createFromMessage(fake.id(), fake.id(), { name: "t" });
    const results = await times(60, () =>
      create().then(
        () => "ok",
        (error) => error.name,
      ),
    );
    expect(results.filter((result) => result === "ok")).toHaveLength(50);
    expect(fake.stats.rateLimited).toBe(10);
  });
});
