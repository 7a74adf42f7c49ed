import { expect, test } from "vitest";
import { faultRun } from "./fault-run.ts";

test.each([
  ["undici", undefined],
  ["fetch", fetch],
])("over %s, no call is doubled, lost or hung, and no secret leaks", async (_, fetch) => {
  const run = await faultRun({ calls: 640, seed: 7, workers: 40, deadlineMs: 25_000, fetch });
  expect(run.problems).toEqual([]);
  expect(run.faults).toBeGreaterThan(30);
  expect(run.outcomes.resolved).toBeGreaterThan(400);
  expect(run.outcomes.OutcomeUnknownError).toBeGreaterThan(0);
});
