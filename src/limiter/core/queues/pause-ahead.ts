import { sureWaitMs } from "../counters/counter.ts";
import { holdMs } from "../counters/global-window.ts";
import type { LimitedRoute, PauseAhead } from "../protocol/protocol.ts";
import type { Call, Identity, Limiter } from "../state/state.ts";
import { findBucket } from "./buckets.ts";
import { pausesOn } from "./queues.ts";
import { globalWaitMs } from "./route-queues.ts";

/** The longest pause that a call on this route is sure to meet, itself or through its lanes' `leaders`. */
export function pauseAhead(
  limiter: Limiter,
  identity: Identity,
  route: LimitedRoute,
  leaders: readonly Call[],
): PauseAhead {
  const { nowMs } = limiter;
  const state = limiter.routes.get(route.key);
  const group = state?.group ?? limiter.groupsByName.get(route.family ?? route.key);
  const counter = group && findBucket(group, identity, route.major)?.counter;
  let ms = Math.max(0, identityPauseMs(limiter, identity, route.global));
  let kind: PauseAhead["kind"] = "global";
  const bucketMs = counter ? sureWaitMs(counter, nowMs, state?.speculative ?? true) : 0;
  if (bucketMs > ms) [ms, kind] = [bucketMs, "bucket"];
  for (const { kind: does, untilMs } of pausesOn(limiter, route))
    if (does === "wait" && untilMs - nowMs > ms) [ms, kind] = [untilMs - nowMs, "hidden"];
  for (const leader of leaders) {
    const theirs = !leader.attempt && pauseAhead(limiter, leader.identity, leader.route, []);
    if (theirs && theirs.ms > ms) ({ ms, kind } = theirs);
  }
  return { ms, kind, limit: counter?.limit };
}

function identityPauseMs(limiter: Limiter, identity: Identity, global: boolean): number {
  const pausedMs = identity.pausedUntilMs - limiter.nowMs;
  // A store's share can grow at any moment.
  if (!global || identity.share !== undefined) return pausedMs;
  const waitMs = globalWaitMs(limiter, identity);
  return waitMs < Infinity ? waitMs : Math.max(pausedMs, holdMs(identity.limits.globalPerSecond));
}
