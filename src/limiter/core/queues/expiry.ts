import { holdMs } from "../counters/global-window.ts";
import { Brake, Bucket, Evidence, Identity, type Limiter, ScopedPause } from "../state/state.ts";
import { forgetIdleRoutes } from "./buckets.ts";
import { OTHER_TRAFFIC_MS } from "./jobs.ts";

/** A few full buckets are remembered for a while, so that the next burst needs no probe. */
const LINGER = { buckets: 4_096, ms: 30_000 };
/** How long a bad answer is held against the calls that follow it, if no success comes. */
export const MEMORY_MS = 60_000;

/** Frees what no call uses, once nothing that it knows can still hold a call back. */
export function expireLater(limiter: Limiter, idle: Bucket | ScopedPause | Brake | Identity): void {
  let atMs: number;
  if (idle instanceof Bucket) {
    const { counter, serial } = idle;
    const lingerMs = limiter.bucketCount <= LINGER.buckets && counter.limit ? LINGER.ms : 0;
    atMs = Math.max(counter.resetAtMs, counter.pausedUntilMs, serial?.untilMs ?? 0) + lingerMs;
  } else if (!(idle instanceof Identity)) {
    atMs = idle.untilMs + MEMORY_MS;
  } else {
    const lastAtMs = idle.window.arrivedByMs.at(-1) ?? limiter.nowMs;
    atMs = Math.max(lastAtMs + holdMs(idle.limits.globalPerSecond), idle.pausedUntilMs);
    atMs = Math.max(atMs, idle.pace.jobAtMs + OTHER_TRAFFIC_MS);
  }
  limiter.expiries.add(idle, atMs);
}

export function freeExpired(limiter: Limiter): void {
  for (let idle; (idle = limiter.expiries.takeDue(limiter.nowMs));) {
    if (idle instanceof Bucket) freeBucket(limiter, idle);
    else if (idle instanceof ScopedPause) limiter.pauses.delete(idle.key);
    else if (idle instanceof Brake) limiter.brakes.delete(idle.key);
    else if (idle instanceof Evidence) limiter.evidence.delete(idle.key);
    else if (idle.users === 0) limiter.identities.delete(idle.name);
  }
  forgetIdleRoutes(limiter);
}

function freeBucket(limiter: Limiter, bucket: Bucket): void {
  const { identity, group } = bucket;
  const byMajor = group.buckets.get(identity)!;
  byMajor.delete(bucket.major);
  if (!byMajor.size) group.buckets.delete(identity);
  if (!group.buckets.size) limiter.activeGroups.delete(group);
  limiter.bucketCount--;
  if (--identity.users === 0) expireLater(limiter, identity);
}
