import * as fc from "fast-check";
import { associate, createCounter, readOutcome, update, waitMs } from "routecord/limiter";
import { describe, expect, test } from "vitest";

const headers = (limit, remaining, resetAfter, bucket?) => ({
  "x-ratelimit-limit": limit,
  "x-ratelimit-remaining": remaining,
  "x-ratelimit-reset-after": resetAfter,
  "x-ratelimit-bucket": bucket,
});

describe("readOutcome", () => {
  test("reads counters from a record or a Headers, to the millisecond", () => {
    const given = headers("5", "4", "1.1", "h");
    const outcome = {
      type: "learned",
      counters: { bucket: "h", limit: 5, remaining: 4, resetAfterMs: 1100 },
    };
    expect(readOutcome(200, given)).toEqual(outcome);
    expect(readOutcome(404, new Headers(given))).toEqual(outcome);
  });

  test("reads junk as absent and negatives as zero, and ignores absolute times", () => {
    const given = { ...headers("0x10", "-3", "Infinity", ""), "x-ratelimit-reset": "1900000000" };
    expect(readOutcome(200, given)).toEqual({ type: "learned", counters: { remaining: 0 } });
  });

  test.each([
    [204, undefined, { type: "opaque", unmetered: true }],
    [502, "<html>", { type: "opaque", failed: true }],
    [401, undefined, { type: "rejected", status: 401 }],
    [403, undefined, { type: "rejected", status: 403 }],
    [404, { code: 10015 }, { type: "opaque", gone: true }],
    [404, { code: 10008 }, { type: "opaque" }],
  ])("reads a bare %i", (status, body, outcome) =>
    expect(readOutcome(status, {}, body)).toEqual(outcome),
  );

  test.each([
    [
      { "retry-after": "1", "x-ratelimit-scope": "shared" },
      { retry_after: 40.5 },
      40_500,
      "shared",
      undefined,
    ],
    [{ "retry-after": "2" }, '{"retry_after":0.3,"global":true}', 2000, "global", undefined],
    [{ "retry-after": "2", "x-ratelimit-global": "true" }, "", 2000, "global", undefined],
    [headers("5", "0", "60"), undefined, 5000, "user", undefined],
    [{ "retry-after": "30" }, "<html>", 30_000, "global", "timed"],
    [{}, { code: 0 }, 5000, "global", "untimed"],
  ])("reads a 429 with %o", (given, body, retryAfterMs, scope, cloudflare) => {
    const outcome = readOutcome(429, given, body);
    expect([outcome.retryAfterMs, outcome.scope, outcome.cloudflare]).toEqual([
      retryAfterMs,
      scope,
      cloudflare,
    ]);
  });

  test("lets no header or body stall a bucket past a week, or break its arithmetic", async () => {
    const value = fc.option(fc.oneof(fc.string(), fc.double().map(String), fc.nat(9).map(String)), {
      nil: undefined,
    });
    const answer = fc.tuple(
      fc.constantFrom(200, 403, 429),
      value,
      value,
      value,
      value,
      fc.jsonValue(),
    );
    const property = fc.property(fc.array(answer, { maxLength: 6 }), (answers) => {
      let counter = createCounter();
      for (const [status, limit, remaining, resetAfter, retryAfter, body] of answers) {
        const given = { ...headers(limit, remaining, resetAfter), "retry-after": retryAfter };
        counter = update(counter, readOutcome(status, given, body));
        expect(waitMs(counter, 7 * 86_400_000 * answers.length)).toBe(0);
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 500 });
  });
});

describe("the arithmetic on its own", () => {
  const empty = update(createCounter(), readOutcome(200, headers("5", "0", "2")));

  test("waits for nothing it has not been told of, and counts an empty bucket down", () => {
    expect([waitMs(createCounter(), 0), waitMs(empty, 500), waitMs(empty, 2000)]).toEqual([
      0, 1500, 0,
    ]);
  });

  test("keeps the value of a counter that did not arrive", () => {
    const counter = update(empty, readOutcome(200, { "x-ratelimit-bucket": "h" }));
    expect(counter).toMatchObject({ limit: 5, remaining: 0, resetAtMs: 2000 });
  });

  test("takes a retry window from a 429 alone", () => {
    const after = (status) =>
      update(
        createCounter(),
        readOutcome(status, { ...headers("5", "4", "1"), "retry-after": "9" }),
      );
    expect([waitMs(after(429), 1000), waitMs(after(503), 1000)]).toEqual([8000, 0]);
  });

  test("binds a route to the last bucket named", () => {
    const bind = (hashes, bucket) =>
      associate(hashes, "key", readOutcome(200, headers("5", "4", "1", bucket)));
    expect(bind(bind(new Map(), "a"), undefined).get("key")).toBe("a");
    expect(bind(bind(new Map(), "a"), "b").get("key")).toBe("b");
  });
});
