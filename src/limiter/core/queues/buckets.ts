import { createCounter, MAX_IN_FLIGHT_GLOBAL_ONLY } from "../counters/counter.ts";
import type { LimitedRoute } from "../protocol/protocol.ts";
import { Bucket, type Call, Group, Identity, type Limiter, RouteState } from "../state/state.ts";
import { assumedCounter } from "./majors.ts";

/** Far above Discord's few hundred routes; only made-up paths reach it. */
const MAX_IDLE_ROUTES = 4_096;

const UNPROBED = createCounter();
const UNMETERED = createCounter(true);

export function identityOf(limiter: Limiter, name = ""): Identity {
  let identity = limiter.identities.get(name);
  if (!identity) {
    identity = new Identity(name, limiter.limits, limiter.shared ? 0 : undefined);
    limiter.identities.set(name, identity);
  }
  return identity;
}

export function routeStateOf(limiter: Limiter, { key, family, model }: LimitedRoute): RouteState {
  const known = limiter.routes.get(key);
  if (known) return known;
  const group = limiter.groupsByName.getOrInsertComputed(family ?? key, (name) => new Group(name));
  return limiter.routes.getOrInsert(key, new RouteState(group, model === "global_only"));
}

/** Keeps the oldest, which are the real ones, and any whose own bucket is still counting. */
export function forgetIdleRoutes(limiter: Limiter): void {
  const { routes, groupsByName, groupsByHash } = limiter;
  if (routes.size <= MAX_IDLE_ROUTES + 2 * (limiter.calls.size + limiter.bucketCount)) return;
  const used = new Set(limiter.activeGroups);
  let kept = 0;
  for (const [key, { calls, group }] of routes) {
    const isCounting = group.name === key && group.buckets.size > 0;
    if (calls > 0 || isCounting || kept++ < MAX_IDLE_ROUTES / 8) used.add(group);
    else routes.delete(key);
  }
  for (const groups of [groupsByName, groupsByHash]) {
    for (const [name, group] of groups) if (!used.has(group)) groups.delete(name);
  }
}

/** A route can be known as `global_only` before its bucket's counter is. */
export function routeMaxInFlight({ route, state }: Call): number | undefined {
  const isGlobalOnly = route.model === "global_only" || state.model === "global_only";
  return state.unmetered && isGlobalOnly ? MAX_IN_FLIGHT_GLOBAL_ONLY : undefined;
}

export function bucketsOf(group: Group): Bucket[] {
  return [...group.buckets.values()].flatMap((byMajor) => [...byMajor.values()]);
}

export function findBucket(group: Group, identity: Identity, major: string): Bucket | undefined {
  return group.buckets.get(identity)?.get(major);
}

/** The caller must mark it dirty, or it would never be freed. */
export function bucketOf(
  limiter: Limiter,
  { group, unmetered }: RouteState,
  identity: Identity,
  major: string,
): Bucket {
  let bucket = findBucket(group, identity, major);
  if (!bucket) {
    const counter = unmetered ? UNMETERED : (assumedCounter(group, identity) ?? UNPROBED);
    bucket = new Bucket(identity, group, major, counter);
    group.buckets.getOrInsertComputed(identity, () => new Map()).set(major, bucket);
    limiter.activeGroups.add(group);
    identity.users++;
    limiter.bucketCount++;
  }
  return bucket;
}
