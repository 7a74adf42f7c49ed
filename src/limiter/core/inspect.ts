import { bucketsOf, findBucket } from "./buckets.ts";
import { type Counter, MAX_IN_FLIGHT, roomAtMs } from "./counter.ts";
import { pauseAheadMs } from "./gates.ts";
import { GLOBAL_WINDOW_MS } from "./global-window.ts";
import { countInvalid } from "./invalid-budget.ts";
import type { BucketSnapshot, LimitedRoute, Snapshot } from "./protocol.ts";
import { type Bucket, Identity, type Limiter } from "./state.ts";

/** About how long a call submitted now would wait for limits, the calls ahead of it counted. */
export function estimateWaitMs(limiter: Limiter, nowMs: number, route: LimitedRoute): number {
  if (nowMs > limiter.nowMs) limiter.nowMs = nowMs;
  const identity = limiter.identities.get(route.identity ?? "") ?? new Identity("", limiter.limits);
  let waitMs = pauseAheadMs(limiter, identity, route);

  const known = limiter.routes.get(route.key);
  const bucket = known && findBucket(known.group, identity, route.major);
  if (bucket) {
    const inLane = identity.lanes.get(route.lane!)?.size ?? 0;
    const place = Math.max(bucket.size + bucket.counter.inFlight, inLane) + 1;
    waitMs = Math.max(waitMs, turnAtMs(bucket.counter, place, known.early, nowMs) - nowMs);
  }

  const ahead = route.global ? (identity.turns.get(route.key)?.size ?? 0) : 0;
  const seconds = Math.floor(ahead / (identity.share || identity.limits.globalPerSecond));
  return Math.ceil(waitMs + seconds * GLOBAL_WINDOW_MS);
}

/** When the call in this place of a bucket's queue can go, as far as the counter knows. */
function turnAtMs(counter: Counter, place: number, early: boolean, nowMs: number): number {
  const { limit, remaining, resetAtMs, refill } = counter;
  if (!limit || remaining === undefined) return nowMs;
  if (place <= limit) return roomAtMs(counter, place, early);
  const fullAtMs = Math.max(nowMs, resetAtMs, counter.pausedUntilMs);
  if (refill.model === "token_bucket" && early) return fullAtMs + (place - limit) * refill.stepMs;
  const rounds = Math.ceil((place - (resetAtMs > nowMs ? remaining : 0)) / limit) - 1;
  return fullAtMs + rounds * refill.stepMs * (refill.model === "token_bucket" ? limit : 1);
}

export function inspect(limiter: Limiter, nowMs: number): Snapshot {
  const buckets = [...new Set(limiter.groups.values())].flatMap(bucketsOf);
  // Calls behind another in their lane are at no gate yet.
  const followers = new Map<Bucket | undefined, number>();
  for (const { gate, route, identity } of limiter.calls.values()) {
    const group = gate ? undefined : limiter.routes.get(route.key)?.group;
    const bucket = group && findBucket(group, identity, route.major);
    followers.set(bucket, (followers.get(bucket) ?? 0) + 1);
  }
  return {
    waiting: limiter.waiting,
    inFlight: limiter.calls.size - limiter.waiting,
    invalidRequests: countInvalid(limiter.invalid, nowMs),
    buckets: buckets.map((bucket) => describe(bucket, followers.get(bucket) ?? 0, nowMs)),
    routes: [...limiter.routes].map(([key, { model, limit }]) => ({
      key,
      bucket: limiter.hashes.get(key),
      model,
      limit,
    })),
  };
}

function describe(bucket: Bucket, followers: number, nowMs: number): BucketSnapshot {
  const { counter, group } = bucket;
  const { inFlight } = counter;
  let available = 0;
  while (
    counter.pausedUntilMs <= nowMs &&
    inFlight + available < MAX_IN_FLIGHT &&
    roomAtMs(counter, inFlight + available + 1, true) <= nowMs
  ) {
    available++;
  }
  return {
    bucket: group.hash ?? group.name,
    identity: bucket.identity.name,
    major: bucket.major,
    model: counter.refill.model,
    limit: counter.limit,
    available,
    resetInMs: Math.max(0, Math.ceil(counter.resetAtMs - nowMs)),
    pausedForMs: Math.max(0, Math.ceil(counter.pausedUntilMs - nowMs)),
    waiting: bucket.size + followers,
    inFlight,
  };
}
