import {
  FixedWindow,
  SlidingLog,
  TokenBucket,
  type Counter,
} from "../../../src/testing/limits/counters.ts";
import { globalPerSecond, type Conditions, type Workload } from "./workload.ts";

/** What a client would score if it knew every counter beforehand, on a network with no jitter. */
export function floorMs(workload: Workload, conditions: Conditions): number {
  const { roundTripMs } = conditions;
  if (workload.floorMs) return workload.floorMs;
  if (workload.roundTrips) return workload.roundTrips * roundTripMs;

  const counter = tightestCounter(workload, conditions);
  let sentAtMs = -Infinity;
  let totalMs = 0;
  for (let n = 0; n < workload.calls; n++) {
    const startMs = workload.startsAtMs?.[n] ?? 0;
    // A call that must keep its place leaves only when the one before it has been answered.
    sentAtMs = Math.max(startMs, sentAtMs + (workload.placeOf ? roundTripMs : 0));
    for (let waitMs; (waitMs = counter.take(sentAtMs).retryAfterMs);) sentAtMs += waitMs;
    totalMs += sentAtMs + roundTripMs - startMs;
  }
  return workload.startsAtMs ? totalMs / workload.calls : sentAtMs + roundTripMs;
}

function tightestCounter(workload: Workload, conditions: Conditions): Counter {
  const limit = workload.limit?.[1];
  if (limit?.model === "token_bucket") return new TokenBucket(limit, false);
  if (limit?.model === "fixed_window") return new FixedWindow(limit);
  if (limit?.model === "single") return new FixedWindow({ limit: 1, perMs: limit.perMs });
  return new SlidingLog({ limit: globalPerSecond(conditions), perMs: 1000 });
}
