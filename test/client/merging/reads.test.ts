import { describe, expect, test } from "vitest";
import {
  A,
  B,
  CHANNEL,
  outcomesOf,
  sleep,
  TRIP_MS,
  useVirtualClock,
  virtualDiscord,
} from "./virtual-discord.ts";

useVirtualClock();

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

test("identical reads of one turn are one request, and each caller has its own copy", async () => {
  const { read, requests, count } = virtualDiscord();
  const afterMicrotasks = async (hops) => {
    for (; hops > 0; hops--) await Promise.resolve();
    return read();
  };
  // From a timer, as a bot's handler is called.
  const [results] = await outcomesOf([
    sleep(1).then(() => Promise.all(times(50, afterMicrotasks))),
  ]);
  expect([requests.length, count("joined"), new Set(results).size]).toEqual([1, 49, 50]);
  expect(results).toEqual(times(50, () => results[0]));
});

test.each([
  ["another timeoutMs", { timeoutMs: 5000 }, 2],
  ["another header", { headers: { "x-a": "1" } }, 2],
  ["another query", { searchParams: { a: 1 } }, 2],
  ["a user's token", { auth: { bearer: "user" } }, 2],
  ["merge: false", { merge: false }, 2],
  [
    "another priority, signal and maxWaitMs",
    { priority: 1, signal: new AbortController().signal, maxWaitMs: 5 },
    1,
  ],
])("with a read that has %s, as in %j, there are %i requests", async (_, options, sent) => {
  const { read, requests } = virtualDiscord();
  await outcomesOf([read(), read(options)]);
  expect(requests).toHaveLength(sent);
});

test.each([
  ["one token", "a", "a", 1],
  ["two tokens of one identity", "a", "b", 2],
  ["a bearer function", () => "a", () => "a", 2],
])("reads as a user, with %s", async (_, a, b, sent) => {
  const { read, requests } = virtualDiscord();
  await outcomesOf([a, b].map((bearer) => read({ auth: { bearer, identity: "user" } })));
  expect(requests).toHaveLength(sent);
});

test.each([
  ["is answered", 0, TRIP_MS],
  ["has been out for a second", 5000, 1000],
])(
  "reads made while one is out gather into the next, which leaves when it %s",
  async (_, slowMs, gapMs) => {
    const world = virtualDiscord({
      intercept: (request) => (request === world.requests[1] ? sleep(slowMs) : undefined),
    });
    const { read, requests } = world;
    await outcomesOf([read()]);
    const results = await outcomesOf(times(4, (at) => sleep(at * 10).then(() => read())));
    const [, first, next] = requests.map(({ leftAtMs }) => leftAtMs);
    expect([requests.length, next - first]).toEqual([3, gapMs]);
    expect(results.map(({ askedAtMs }) => askedAtMs)).toEqual([first, next, next, next]);
  },
);

test("the request has the best priority of its callers", async () => {
  const { read, requests } = virtualDiscord({ limit: 1 });
  await outcomesOf([read()]);
  await outcomesOf([read({}, B), read(), read({ priority: 1 })]);
  expect(requests.map(({ path }) => path.split("/").at(-1))).toEqual([A, A, B]);
});

test.each([
  ["the first", 0, 10],
  ["another", 1, 10],
  ["the first", 0, 1020],
])(
  "when %s caller (%i) aborts after %i ms, the rest get their answer",
  async (_, aborted, afterMs) => {
    const { read } = virtualDiscord({ limit: 1 });
    await outcomesOf([read()]);
    const controller = new AbortController();
    setTimeout(() => controller.abort(), afterMs);
    const results = await outcomesOf(
      times(3, (at) => read(at === aborted ? { signal: controller.signal } : {})),
    );
    expect(results.map(({ id, name }) => id ?? name)).toEqual(
      [A, A, A].with(aborted, "AbortError"),
    );
  },
);

test.each([0, 1])("caller %i alone is held to its maxWaitMs", async (hasty) => {
  const { read } = virtualDiscord({ limit: 1 });
  const results = await outcomesOf([
    read({}, B),
    ...times(2, (at) => read(at === hasty ? { maxWaitMs: 10 } : {})),
  ]);
  expect(results.slice(1).map(({ id, name }) => id ?? name)).toEqual(
    [A, A].with(hasty, "RateLimitError"),
  );
});

test.each([
  [7, undefined],
  [8, 503],
])("two joined reads have the attempts of both: after %i failures", async (failures, status) => {
  const { read, requests } = virtualDiscord({
    intercept: () => requests.length <= failures && 503,
  });
  const results = await outcomesOf([read(), read()]);
  expect([...results.map((it) => it.status), requests.length]).toEqual([status, status, 8]);
});

test("a refusal is every caller's own error", async () => {
  const { read, requests } = virtualDiscord();
  const errors = await outcomesOf(times(3, () => read({}, "99")));
  expect(errors.map(({ code }) => code)).toEqual([10008, 10008, 10008]);
  expect([requests.length, new Set(errors).size]).toEqual([1, 3]);
});

test("so is a failure of the network", async () => {
  const fetch = () => Promise.reject(Object.assign(new Error("reset"), { code: "ECONNRESET" }));
  const { read, count } = virtualDiscord({ fetch, retries: 0 });
  const errors = await outcomesOf(times(3, () => read()));
  expect(errors).toMatchObject(
    times(3, () => ({
      name: "NetworkError",
      message: errors[0].message,
      cause: { code: "ECONNRESET" },
    })),
  );
  expect([count("joined"), new Set(errors).size]).toEqual([2, 3]);
});

test("so is a timeout", async () => {
  const { read, requests } = virtualDiscord({ timeoutMs: TRIP_MS / 4, retries: 0 });
  const errors = await outcomesOf(times(3, () => read()));
  expect(errors.map(({ name }) => name)).toEqual(times(3, () => "TimeoutError"));
  expect([requests.length, new Set(errors).size]).toEqual([1, 3]);
});

describe("with maxAgeMs", () => {
  const AGED = { maxAgeMs: 5000 };
  async function inTurn(...steps) {
    const results = [];
    for (const step of steps) results.push(...(await outcomesOf([step()])));
    return results;
  }

  test("a read takes a copy of an answer whose request left at most that long ago", async () => {
    const { read, requests } = virtualDiscord();
    const aged = () => read(AGED);
    const [first, , second] = await inTurn(aged, () => sleep(5000 - TRIP_MS), aged);
    expect([requests.length, second, second === first]).toEqual([1, first, false]);
    await inTurn(() => sleep(1), aged);
    expect(requests).toHaveLength(2);
  });

  test("reads made while one is out take its answer", async () => {
    const { read, requests } = virtualDiscord();
    await outcomesOf(times(5, (at) => sleep(at * 10).then(() => read(AGED))));
    expect(requests).toHaveLength(1);
  });

  test.each([
    ["was not asked for with it", {}, AGED, A],
    ["is wanted without it", AGED, {}, A],
    ["was a refusal", AGED, AGED, "99"],
    [
      "was another user's",
      { ...AGED, auth: { bearer: "a" } },
      { ...AGED, auth: { bearer: "b" } },
      A,
    ],
  ])("an answer that %s is not used again", async (_, first, second, id) => {
    const { read, requests } = virtualDiscord();
    await inTurn(
      () => read(first, id),
      () => read(second, id),
    );
    expect(requests).toHaveLength(2);
  });

  test("a write drops what is kept under its major, and no more", async () => {
    const { discord, read, edit, requests } = virtualDiscord();
    const aged = () => read(AGED);
    await inTurn(aged, () => discord.messages.create("2", {}), aged);
    expect(requests).toHaveLength(2);
    expect((await inTurn(() => edit("new"), aged))[1].content).toBe("new");
  });

  test.each([-20, 20])(
    "an answer on its way %i ms around a write is not kept",
    async (offsetMs) => {
      const slowRead = ({ method }) => (method === "PATCH" ? sleep(30) : undefined);
      const { read, edit } = virtualDiscord({ intercept: slowRead });
      await outcomesOf([
        sleep(20).then(() => edit("new")),
        sleep(20 + offsetMs).then(() => read(AGED)),
      ]);
      expect((await inTurn(() => read(AGED)))[0].content).toBe("new");
    },
  );

  test("the oldest answers make room past 16 MiB", async () => {
    const { read, requests, messages } = virtualDiscord({ limit: 100 });
    for (let id = 1; id <= 5; id++) messages[id] = { content: "x".repeat(2 ** 22) };
    const aged = (id) => () => read(AGED, String(id));
    await inTurn(...[1, 2, 3, 4, 5, 5, 4, 3].map(aged));
    expect(requests).toHaveLength(5);
    await inTurn(aged(2));
    expect(requests).toHaveLength(6);
  });

  test("a write is refused", async () => {
    const { discord } = virtualDiscord();
    await expect(discord.messages.delete(CHANNEL, A, AGED)).rejects.toThrow(
      "maxAgeMs is only for reads",
    );
  });
});
