import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { EMPTY_BUCKET, updateBucket } from "../../src/redis/bucket-record.ts";
import { RedisClock } from "../../src/redis/clock.ts";
import { BucketHashes } from "../../src/redis/bucket-hashes.ts";
import { reserveOf, shareOf } from "../../src/redis/shares.ts";
import { learned } from "../limiter/script.ts";

describe("a shared bucket", () => {
  function bucket(record = EMPTY_BUCKET) {
    return (process, nowMs, wanted, outcome?) => {
      const answers = outcome ? [{ outcome, sentAtMs: nowMs, answeredAtMs: nowMs }] : [];
      const updated = updateBucket(record, {
        process,
        nowMs,
        answers,
        inFlight: 0,
        wanted,
        speculative: true,
        creditMs: 0,
      });
      record = JSON.parse(JSON.stringify(updated.record));
      return updated.grant;
    };
  }

  test("lets one process probe, and another once the first is taken for dead", () => {
    const ask = bucket();
    expect([ask("a", 0, 5).granted, ask("b", 2999, 5).granted, ask("b", 3000, 5).granted]).toEqual([
      1, 0, 1,
    ]);
  });

  test("keeps room for a process that was turned away", () => {
    const ask = bucket();
    ask("busy", 0, 0, learned(1, 0, 1000));
    expect(ask("quiet", 10, 1)).toMatchObject({ granted: 0, waitMs: 990, sureWaitMs: 990 });
    expect([ask("busy", 1000, 1).granted, ask("quiet", 1001, 1).granted]).toEqual([0, 1]);
  });

  test("opens a record of format v1", () => {
    const stored = `{"counter":{"limit":5,"remaining":0,"resetAtMs":20000,"earliestResetAtMs":19920,"heardAtMs":800,
      "refill":{"model":"token_bucket","stepMs":4000,"exact":true},"unmetered":false,"inFlight":0,"lost":0,"lostByMs":0,
      "pausedUntilMs":0,"refusedAtMs":-1},"claims":[["gone",1,9000]],"line":[]}`;
    expect(bucket(JSON.parse(stored))("a", 8003, 3)).toMatchObject({ granted: 1, certain: 0 });
  });
});

describe("shares of the global limit", () => {
  function settle(demands, slots, nowMs = 0) {
    const members = demands.map((demand, index) => [`p${index}`, 0, demand, Infinity]);
    for (let round = 0; round < 3; round++) {
      for (const member of members) {
        member[1] = shareOf(
          member[0],
          member[2],
          members.filter((other) => other !== member),
          slots,
          nowMs,
        );
      }
    }
    return members.map((member) => member[1]);
  }

  test("give small demands in full and split the rest", () => {
    expect(settle([500, 4, 500], 50)).toEqual([23, 4, 23]);
  });

  test("use the whole limit and never more", async () => {
    const property = fc.property(
      fc.array(fc.nat(300), { minLength: 1, maxLength: 80 }),
      fc.integer({ min: 1, max: 1200 }),
      (demands, slots) => {
        const sum = (numbers) => numbers.reduce((a, b) => a + b);
        expect(sum(settle(demands, slots))).toBe(Math.min(slots, sum(demands)));
      },
    );
    await fc.assert(property, { seed: 1 });
  });

  test.each([
    ["none alone", 500, [], 50, 0],
    ["none beside busy processes", 500, [500, 30], 50, 0],
    ["two beside a process that called lately", 500, [0], 50, 2],
    ["no more for fifteen of them", 500, Array(15).fill(0), 50, 2],
    ["more as their calls grow", 500, [6, 4], 50, 3],
    ["none for a process that is not busy", 3, [0], 50, 0],
    ["none of a small limit", 500, [0], 4, 0],
    ["none where there is no limit", 500, [0], Infinity, 0],
  ])("keep a reserve: %s", (_, demand, demands, slots, reserve) => {
    const others = demands.map((wanted, index) => [`p${index}`, 0, wanted, Infinity]);
    expect(reserveOf(demand, others, slots)).toBe(reserve);
  });

  test("go round when there are more processes than slots", () => {
    const rounds = [0, 2000, 4000].map((nowMs) => settle([9, 9, 9, 9, 9], 2, nowMs));
    expect([0, 1, 2, 3, 4].every((index) => rounds.some((shares) => shares[index] > 0))).toBe(true);
  });
});

test("Redis's clock is bounded by the quickest exchange, and followed when it jumps", () => {
  const clock = new RedisClock();
  clock.sample(5001, 0, 2);
  clock.sample(5090, 10, 100);
  expect([clock.earliest(100), clock.latest(100)].map(Math.round)).toEqual([5099, 5101]);
  clock.sample(90_001, 200, 202);
  expect([clock.earliest(202), clock.latest(202)]).toEqual([90_001, 90_003]);
});

test.each([
  ["follows", "new", true],
  ["does not follow", "old", false],
])(
  "when one route's hash changes and its sibling %s, their buckets do as their hashes do",
  (_, hash, shared) => {
    const hashes = new BucketHashes(undefined, "key");
    const [first, second] = ["a", "b"].map((key) => ({
      key,
      family: "f",
      major: "",
      global: true,
    }));
    for (const route of [first, second]) hashes.learn(route, "old");
    hashes.learn(first, "new");
    hashes.learn(second, hash);
    expect(hashes.nameOf(first) === hashes.nameOf(second)).toBe(shared);
  },
);
