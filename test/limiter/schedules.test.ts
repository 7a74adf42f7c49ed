// A quick slice of each scenario. soak.ts runs more of them, and prints any one step by step.
import { expect, test } from "vitest";
import { SCENARIOS } from "./simulation/scenarios.ts";
import { simulate } from "./simulation/simulate.ts";

test.each([
  ["mixed", "draw no avoidable 429, keep order, and reject only with cause", 1000],
  ["writes", "end as the same writes made one at a time do", 1000],
  ["failures", "retry, keep, brake and order each call just as the rules say", 500],
  ["owed-room", "give a bucket's room to its calls in order", 100],
  ["dead-token", "cost a handful of requests", 50],
  ["ban", "cost a handful of requests", 50],
  ["outage", "lose no call once its route is failing", 50],
  ["long-outage", "give every call up, after few turns", 20],
  ["hidden-limit", "lose no call, at about one 429 for each", 200],
])("%s schedules %s", (kind, _, count) => {
  for (let seed = 0; seed < count; seed++)
    expect(simulate(SCENARIOS[kind], seed).faults, `seed ${seed}`).toEqual([]);
});
