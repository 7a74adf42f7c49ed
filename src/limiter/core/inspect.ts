import { type Counter, maxInFlightOf, roomAtMs } from "./counters/counter.ts";
import { GLOBAL_WINDOW_MS, occupied } from "./counters/global-window.ts";
import { countInvalid } from "./counters/invalid-budget.ts";
import { laneSize, leadersOf } from "./order/lanes.ts";
import type { BucketSnapshot, LimitedRoute, PauseAhead, Snapshot } from "./protocol/protocol.ts";
import { bucketsOf, findBucket, routeMaxInFlight } from "./queues/buckets.ts";
import { pauseAhead } from "./queues/pause-ahead.ts";
import { type Bucket, Identity, type Limiter } from "./state/state.ts";
import type { Usage } from "./state/store-protocol.ts";

/** About how long a call submitted now would wait for limits, the calls ahead of it counted. */
export function estimateWaitMs(limiter: Limiter, nowMs: number, route: LimitedRoute): number {
  if (nowMs > limiter.nowMs) limiter.nowMs = nowMs;
  const identity = limiter.identities.get(route.identity ?? "") ?? new Identity("", limiter.limits);
  let waitMs = pauseAhead(limiter, identity, route, []).ms;

  const state = limiter.routes.get(route.key);
  const bucket = state && findBucket(state.group, identity, route.major);
  if (bucket) {
    const inLane = laneSize(identity, route.lane);
    const place = Math.max(bucket.size + bucket.counter.inFlight, inLane) + 1;
    waitMs = Math.max(waitMs, turnAtMs(bucket.counter, place, state.speculative, nowMs) - nowMs);
  }

  // A new call takes turns with bulk jobs, so only other calls are ahead of it.
  const ahead = route.global ? (identity.others.queues.get(route.key)?.size ?? 0) : 0;
  const seconds = Math.floor(ahead / (identity.share || identity.limits.globalPerSecond));
  return Math.ceil(waitMs + seconds * GLOBAL_WINDOW_MS);
}

/** Undefined for a call whose request is out, or that waits only for other calls. */
export function pauseOf(limiter: Limiter, ticket: number): PauseAhead | undefined {
  const call = limiter.calls.get(ticket);
  if (!call || (call.merged?.leader ?? call).attempt) return undefined;
  const pause = pauseAhead(limiter, call.identity, call.route, leadersOf(call));
  return pause.ms > 0 ? pause : undefined;
}

/** When the call in this place of a bucket's queue can go, as far as the counter knows. */
function turnAtMs(counter: Counter, place: number, speculative: boolean, nowMs: number): number {
  const { limit, remaining, resetAtMs, refill } = counter;
  if (!limit || remaining === undefined) return nowMs;
  if (place <= limit) return roomAtMs(counter, place, speculative);
  const fullAtMs = Math.max(nowMs, resetAtMs, counter.pausedUntilMs);
  if (refill.model === "token_bucket" && speculative)
    return fullAtMs + (place - limit) * refill.stepMs;
  const rounds = Math.ceil((place - (resetAtMs > nowMs ? remaining : 0)) / limit) - 1;
  return fullAtMs + rounds * refill.stepMs * (refill.model === "token_bucket" ? limit : 1);
}

export function inspect(limiter: Limiter, nowMs: number): Snapshot {
  const buckets = [...limiter.activeGroups].flatMap(bucketsOf);
  // Calls behind another in their lane are in no queue yet.
  const followers = new Map<Bucket | undefined, number>();
  const caps = new Map<Bucket | undefined, number | undefined>();
  for (const call of limiter.calls.values()) {
    const bucket = findBucket(call.state.group, call.identity, call.route.major);
    if (!call.queue) followers.set(bucket, (followers.get(bucket) ?? 0) + 1);
    caps.set(bucket, routeMaxInFlight(call));
  }
  return {
    waiting: limiter.waiting,
    inFlight: limiter.calls.size - limiter.waiting,
    invalidRequests: countInvalid(limiter.invalid, nowMs),
    buckets: buckets.map((bucket) =>
      describe(bucket, followers.get(bucket) ?? 0, nowMs, caps.get(bucket)),
    ),
    routes: [...limiter.routes].map(([key, { hash, model, limit }]) => ({
      key,
      bucket: hash,
      model,
      limit,
    })),
  };
}

/** How far apart a route's calls can go, and leave its bucket room for one more at any time. */
export function estimatePaceMs(limiter: Limiter, nowMs: number, route: LimitedRoute): number {
  const identity = limiter.identities.get(route.identity ?? "");
  const group = limiter.routes.get(route.key)?.group;
  const bucket = identity && group && findBucket(group, identity, route.major);
  if (!bucket) return 0;
  const { remaining = Infinity, inFlight, resetAtMs } = bucket.counter;
  return Math.ceil(Math.max(0, resetAtMs - nowMs) / Math.max(1, remaining - inFlight));
}

function describe(
  bucket: Bucket,
  followers: number,
  nowMs: number,
  maxInFlight = maxInFlightOf(bucket.counter),
): BucketSnapshot {
  const { counter, group } = bucket;
  const { inFlight } = counter;
  let available = 0;
  while (
    counter.pausedUntilMs <= nowMs &&
    inFlight + available < maxInFlight &&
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

/** For a store, which shares the global limit out by it. Undefined once the identity is forgotten. */
export function usageOf(limiter: Limiter, nowMs: number, name: string): Usage | undefined {
  const identity = limiter.identities.get(name);
  if (!identity) return undefined;
  const { window, waiting, inFlight, readyBuckets, share = 0 } = identity;
  const perSecond = identity.limits.globalPerSecond;
  const slotsInUse = occupied(window, nowMs, perSecond);
  const paced = identity.pace.forOtherProcesses;
  const { arrivedByMs } = window;
  return { perSecond, share, paced, slotsInUse, arrivedByMs, inFlight, waiting, readyBuckets };
}
