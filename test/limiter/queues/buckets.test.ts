import { estimateWaitMs, inspect, wakeAfter } from "routecord/limiter";
import { describe, expect, test } from "vitest";
import { learned, OK, route, script, throttled, unlimited } from "../script.ts";

describe("a bucket", () => {
  test("lets one probe out, then its allowance, then a whole window with no new probe", () => {
    const s = script();
    expect(s.burst(0, 1, 7)).toEqual([1]);
    expect(s.settle(80, 1, learned(3, 2, 2000, "h"))).toBe(
      "bucket_learned GET /a h, send 2, send 3, wake 2000",
    );
    s.settle(160, 2, learned(3, 1, 1920, "h"));
    expect(s.settle(160, 3, learned(3, 0, 1920, "h"))).toBe("wake 1920");
    expect(s.tick(2080)).toBe("send 4, send 5, send 6");
  });

  test("is not reopened by an answer that was overtaken", () => {
    const s = script();
    s.burst(0, 1, 4);
    s.settle(0, 1, learned(3, 2, 1000));
    s.settle(0, 3, learned(3, 0, 1000));
    expect(s.settle(0, 2, learned(3, 1, 1000))).toBe("wake 1000");
  });

  test("keeps majors and identities apart under one hash", () => {
    const s = script();
    s.submit(0, 1);
    s.settle(0, 1, learned(1, 0, 5000, "h"));
    expect(s.submit(0, 2, route({ major: "2" }))).toBe("send 2");
    expect(s.submit(0, 3, route({ identity: "other" }))).toBe("send 3");
    expect(s.submit(0, 4)).toBe("wake 5000");
  });

  test("needs no probe on a global_only route, but caps what is in flight", () => {
    expect(script({ globalPerSecond: 100 }).burst(0, 1, 80, () => unlimited())).toHaveLength(50);
  });

  test("shows that cap before a global_only route's first answer", () => {
    const s = script();
    s.burst(0, 1, 10, () => unlimited());
    expect(inspect(s.limiter, 0).buckets).toMatchObject([{ inFlight: 10, available: 40 }]);
  });

  test("needs a probe again once headers contradict global_only", () => {
    const s = script();
    s.submit(0, 1, unlimited());
    s.settle(0, 1, learned(5, 4, 5000));
    expect(s.burst(0, 2, 9, () => unlimited({ major: "2" }))).toEqual([2]);
  });

  test("opens up on a success with no headers, but not on a failure with none", () => {
    const s = script();
    s.burst(0, 1, 4);
    expect(s.settle(0, 1, { type: "opaque" })).toBe("send 2");
    expect(s.settle(0, 2, OK)).toBe("send 3, send 4");
  });

  test("gets its probe slot back from an abandoned call", () => {
    const s = script();
    s.burst(0, 1, 3);
    expect(s.abandon(10, 1)).toBe("send 2");
  });

  test("spends nothing on a call that got no answer, sent or not", () => {
    const s = script();
    s.burst(0, 1, 4);
    expect(s.settle(0, 1, learned(2, 1, 1000))).toBe("send 2, wake 1000");
    expect(s.abandon(5, 2, { unsent: true })).toBe("send 3, wake 995");
    expect(s.abandon(10, 3)).toBe("send 4");
  });

  test("with a limit of zero is closed until its reset", () => {
    const s = script();
    s.burst(0, 1, 3);
    expect(s.settle(0, 1, learned(0, 5, 700))).toBe("wake 700");
    expect(s.tick(700)).toBe("send 2");
  });
});

describe("a token bucket", () => {
  /** The published capture of editing a command: five tokens, one every four seconds. */
  function drained() {
    const s = script();
    const capture = [
      [0, 4000],
      [220, 7821],
      [410, 11_624],
      [600, 15_421],
      [770, 19_246],
    ];
    for (const [index, [atMs, resetAfterMs]] of capture.entries()) {
      s.submit(atMs, index + 1);
      s.settle(atMs, index + 1, learned(5, 4 - index, resetAfterMs));
    }
    return s;
  }

  test("sends when the next token is due, whatever the index says", () => {
    const s = drained();
    expect(s.submit(770, 6, route({ model: "fixed_window" }))).toBe("wake 3250");
    expect(s.tick(4020)).toBe("send 6");
  });

  test("waits for the full reset for good after one early send is refused", () => {
    const s = drained();
    s.burst(770, 6, 7);
    s.tick(4020);
    expect(s.settle(4020, 6, throttled(100), { retryInMs: 0 })).toBe("wake 100");
    expect(s.tick(4120)).toBe("send 6");
    expect(s.settle(4120, 6, learned(5, 0, 19_896))).toBe("wake 19896");
  });

  test("is not assumed from the index alone", () => {
    const s = script();
    s.burst(0, 1, 2, () => route({ model: "token_bucket" }));
    expect(s.settle(0, 1, learned(5, 0, 2000))).toBe("wake 2000");
  });

  test.each([
    [
      "token_bucket",
      250,
      [
        [0, 249, 691_200],
        [165_480, 248, 1_216_942],
      ],
    ],
    [
      "token_bucket",
      250,
      [
        [0, 246, 2_738_944],
        [250, 245, 3_429_892],
        [500, 244, 4_120_841],
      ],
    ],
    [
      "fixed_window",
      20,
      [
        [0, 19, 300_000],
        [7025, 18, 292_569],
      ],
    ],
    [
      "fixed_window",
      20,
      [
        [0, 17, 269_667],
        [254, 16, 269_414],
      ],
    ],
    ["single", 1, [[0, 0, 250]]],
    ["global_only", 1000, [[0, 999, 1]]],
  ])("is told from the other models: %s, of %i", (model, limit, capture) => {
    const s = script();
    for (const [atMs, remaining, resetAfterMs] of capture) {
      s.submit(atMs, 1);
      s.settle(atMs + 200, 1, learned(limit, remaining, resetAfterMs));
    }
    expect(inspect(s.limiter, 0).routes).toMatchObject([{ model, limit }]);
  });
});

describe("routes", () => {
  const add = route({ key: "add", family: "roles" });
  const remove = route({ key: "remove", family: "roles" });

  test("of one family share a counter from the first call", () => {
    const s = script();
    s.submit(0, 1, add);
    expect(s.submit(0, 2, remove)).toBe("");
    expect(s.settle(0, 1, learned(1, 0, 250))).toBe("wake 250");
  });

  test("leave their family when their hashes differ", () => {
    const s = script();
    s.submit(0, 1, add);
    s.settle(0, 1, learned(2, 1, 9000, "a"));
    s.submit(0, 2, remove);
    s.settle(0, 2, learned(1, 0, 9000, "b"));
    expect(s.submit(0, 3, add)).toBe("send 3");
    expect(s.submit(0, 4, remove)).toBe("wake 9000");
  });

  test("leave their family when their successes have no counters, and spend none of its", () => {
    const s = script();
    const [limited, free] = ["a", "b"].map((key) => route({ key, family: "f", maxWaitMs: 0 }));
    s.submit(0, 1, limited);
    s.settle(0, 1, learned(2, 1, 5000, "h"));
    s.submit(0, 2, free);
    s.settle(0, 2, OK);
    expect(s.submit(0, 3, limited)).toBe("send 3");
  });

  test("leave their family when only one of them gets a new hash", () => {
    const s = script();
    const answers = [
      [add, 9, "a"],
      [remove, 8, "a"],
      [add, 9, "b"],
      [remove, 0, "a"],
    ];
    for (const [index, [on, remaining, hash]] of answers.entries()) {
      s.submit(index, 1, on);
      s.settle(index, 1, learned(10, remaining, 9000, hash));
    }
    expect(s.submit(3, 2, add)).toBe("send 2");
    expect(s.submit(3, 3, remove)).toBe("wake 9000");
  });

  test("share a counter once they name one hash, with their probes still counted", () => {
    const s = script();
    const other = (major) => route({ key: "GET /b", major });
    s.submit(0, 1);
    s.settle(0, 1, learned(5, 4, 1000, "h"));
    s.submit(0, 2, other("1"));
    s.submit(0, 3, other("2"));
    s.settle(1, 2, learned(5, 0, 999, "h"));
    expect(s.submit(1, 4, other("2"))).toBe("");
    expect(s.submit(1, 5)).toBe("wake 999");
  });

  test("keep their queue and cooldown while a hash changes back and forth", () => {
    const s = script();
    s.burst(0, 1, 5);
    s.settle(0, 1, learned(4, 3, 1000, "a"));
    s.settle(1, 2, throttled(3000, "user", { bucket: "c" }));
    s.settle(2, 3, learned(4, 2, 1000, "b"));
    expect(s.settle(3, 4, learned(4, 2, 1000, "a"))).toBe("wake 2998");
    expect(s.tick(3001)).toBe("send 5");
  });
});

describe("wakes", () => {
  test("can be early, doubled or lost", () => {
    const s = script();
    expect(wakeAfter(s.limiter, 0)).toBeUndefined();
    s.burst(0, 1, 2);
    s.settle(0, 1, learned(1, 0, 1000));
    expect(wakeAfter(s.limiter, 400)).toBe(600);
    expect([s.tick(999), s.tick(999)]).toEqual(["wake 1", "wake 1"]);
    expect(s.submit(5000, 3, route({ major: "2" }))).toBe("send 2, send 3");
    expect(wakeAfter(s.limiter, 5000)).toBeUndefined();
  });

  test.each([
    ["short, as a busy machine may have stretched them", [20, 20, 20], 250],
    ["few and uneven", [60, 150, 150], 250],
    ["uneven, until there are many", [60, ...Array(40).fill(150)], 220],
  ])("get no credit from round trips that are %s", (_, tripsMs, waitMs) => {
    const s = script();
    let nowMs = 0;
    for (const roundTripMs of tripsMs) {
      s.submit(nowMs, 9, unlimited({ key: "warm" }));
      nowMs += roundTripMs;
      s.settle(nowMs, 9, OK, { roundTripMs });
    }
    s.burst(nowMs, 1, 2);
    expect(s.settle(nowMs, 1, learned(1, 0, 250))).toBe(`wake ${waitMs}`);
  });

  test("get no credit from a first batch, which one stall may have held up whole", () => {
    const s = script();
    s.burst(0, 11, 20, () => unlimited({ key: "warm" }));
    for (let ticket = 11; ticket <= 20; ticket++) s.settle(300, ticket, OK, { roundTripMs: 300 });
    s.burst(300, 1, 2);
    expect(s.settle(300, 1, learned(1, 0, 250))).toBe("wake 250");
  });

  test("come sooner by half a steady round trip, but not after a 429", () => {
    const s = script();
    const trip = { roundTripMs: 80 };
    for (const ticket of [7, 8, 9]) {
      s.submit(0, ticket, unlimited({ key: "warm" }));
      s.settle(0, ticket, OK, trip);
    }
    s.burst(0, 1, 3);
    expect(s.settle(80, 1, learned(1, 0, 250), trip)).toBe("wake 210");
    s.tick(290);
    expect(s.settle(370, 2, throttled(100), { ...trip, retryInMs: 0 })).toBe("wake 100");
    s.tick(470);
    expect(s.settle(550, 2, learned(1, 0, 250), trip)).toBe("wake 250");
  });
});

test("idle state is freed, but never a cooldown that is running", () => {
  const s = script({ globalPerSecond: Infinity });
  for (let ticket = 1; ticket <= 10_000; ticket++) {
    s.submit(0, ticket, route({ major: String(ticket), identity: String(ticket), lane: "l" }));
    s.settle(0, ticket, ticket === 1 ? throttled(3_600_000) : learned(5, 4, 1000));
  }
  s.tick(60_000);
  expect(inspect(s.limiter, 60_000).buckets).toMatchObject([
    { major: "1", pausedForMs: 3_540_000 },
  ]);
  expect(s.limiter.identities.size).toBe(1);
});

test.each([
  ["no hash", OK],
  ["one hash", learned(5, 4, 1, "h")],
])("made-up routes with %s do not pile up", (_, outcome) => {
  const s = script({ globalPerSecond: Infinity });
  for (let ticket = 1; ticket <= 10_000; ticket++) {
    s.submit(ticket, ticket, route({ key: `GET /${ticket}` }));
    s.settle(ticket, ticket, outcome);
  }
  expect(s.limiter.routes.size).toBeLessThan(5000);
});

test("a caller can ask how long a call would wait, and see the buckets", () => {
  const s = script();
  expect(estimateWaitMs(s.limiter, 0, route())).toBe(0);
  s.submit(0, 1);
  s.settle(0, 1, learned(2, 1, 1000, "h"));
  expect(estimateWaitMs(s.limiter, 0, route())).toBe(0);
  s.burst(0, 2, 5);
  s.settle(0, 2, learned(2, 0, 1000, "h"));
  expect(estimateWaitMs(s.limiter, 100, route())).toBe(1900);
  expect(inspect(s.limiter, 100)).toMatchObject({
    waiting: 3,
    inFlight: 0,
    buckets: [{ bucket: "h", major: "1", limit: 2, available: 0, resetInMs: 900, waiting: 3 }],
  });
});
