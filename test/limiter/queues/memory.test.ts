import { createClient, memoryStore } from "routecord";
import { expect, onTestFinished, test } from "vitest";
import { times } from "../on-fake.ts";
import { learned, route, script } from "../script.ts";

/** Idle routes are cleared away in batches, so up to this many stay. */
const MOST_ROUTES = 8_200;

test("request() on very many unindexed paths that share a hash keeps few of them", async () => {
  const headers = {
    "x-ratelimit-bucket": "h",
    "x-ratelimit-limit": "1000000",
    "x-ratelimit-remaining": "999999",
    "x-ratelimit-reset-after": "600",
  };
  const discord = createClient({
    token: "t",
    baseUrl: "http://127.0.0.1:1/api/v10",
    store: memoryStore(),
    limits: { globalPerSecond: Infinity },
    fetch: async () => Response.json({}, { headers }),
  });
  onTestFinished(discord.close);
  const word = (n) => String(n).replaceAll(/\d/g, (digit) => "abcdefghij"[digit]);
  for (let first = 0; first < 12_000; first += 500)
    await times(500, (n) => discord.request("GET", `/made-up-${word(first + n)}`));
  const { routes, buckets } = discord.limits.inspect();
  expect(routes.length).toBeGreaterThan(500);
  expect(routes.length).toBeLessThan(MOST_ROUTES);
  // The last path's own bucket is freed by the next call.
  expect(buckets.map(({ bucket }) => bucket)).toEqual(["h", `GET /made-up-${word(11_999)}`]);
});

test.each([
  ["one after another", 1],
  ["all at once", 30_000],
])("paths that share a hash, called %s, leave few records of any kind", (_, together) => {
  const s = script({ globalPerSecond: Infinity });
  for (let first = 1; first <= 30_000; first += together) {
    const sent = s.burst(first, first, first + together - 1, (n) => route({ key: `GET /${n}` }));
    for (const ticket of sent) s.settle(first, ticket, learned(1e6, 1e6 - 1, 600_000, "h"));
  }
  s.tick(100_000);
  const { calls, routes, groupsByName, groupsByHash, bucketCount, identities } = s.limiter;
  const { bulk, others } = identities.get("");
  expect([calls.size, bucketCount, groupsByHash.size]).toEqual([0, 1, 1]);
  for (const { size } of [routes, groupsByName, bulk.queues, others.queues])
    expect(size).toBeLessThan(MOST_ROUTES);
});
