import { createCounter, fullAtMs } from "./counter.ts";
import { holdMs } from "./global-window.ts";
import type { LimitedRoute } from "./protocol.ts";
import {
  Bucket,
  type Group,
  Hold,
  Identity,
  type KnownRoute,
  type Limiter,
  PausedCredential,
} from "./state.ts";

/** Far above Discord's few hundred routes; only made-up paths reach it. */
const MAX_KNOWN_ROUTES = 4_096;
/** A few full buckets are remembered for a while, so that the next burst needs no probe. */
const LINGER = { buckets: 4_096, ms: 30_000 };

const UNPROBED = createCounter();
const UNMETERED = createCounter(true);

export function identityOf(limiter: Limiter, name = ""): Identity {
  let identity = limiter.identities.get(name);
  if (!identity) {
    identity = new Identity(name, limiter.limits);
    limiter.identities.set(name, identity);
  }
  return identity;
}

export function groupNamed(limiter: Limiter, name: string, hash?: string): Group {
  let group = limiter.groups.get(name);
  if (!group) {
    group = { name, hash, renamedAtMs: -1, buckets: new Map() };
    limiter.groups.set(name, group);
  }
  return group;
}

export function knownRoute(limiter: Limiter, route: LimitedRoute): KnownRoute {
  let known = limiter.routes.get(route.key);
  if (!known) {
    if (limiter.routes.size >= MAX_KNOWN_ROUTES + limiter.forgetRoutesAt) forgetIdleRoutes(limiter);
    known = {
      group: groupNamed(limiter, route.family ?? route.key),
      staysUntilMs: 0,
      unmetered: route.model === "global_only",
      early: true,
      blocks: 0,
      model: "unknown",
      limit: undefined,
    };
    limiter.routes.set(route.key, known);
  }
  return known;
}

function forgetIdleRoutes(limiter: Limiter): void {
  for (const [name, group] of limiter.groups) if (!group.buckets.size) limiter.groups.delete(name);
  for (const [key, known] of limiter.routes) {
    if (known.group.buckets.size) continue;
    limiter.routes.delete(key);
    limiter.hashes.delete(key);
  }
  limiter.forgetRoutesAt = 2 * limiter.routes.size;
}

export function bucketsOf(group: Group): Bucket[] {
  return [...group.buckets.values()].flatMap((byMajor) => [...byMajor.values()]);
}

export function findBucket(group: Group, identity: Identity, major: string): Bucket | undefined {
  return group.buckets.get(identity)?.get(major);
}

/** The caller must touch it, or it would never be freed. */
export function bucketOf(
  limiter: Limiter,
  known: KnownRoute,
  identity: Identity,
  major: string,
): Bucket {
  const { group } = known;
  let bucket = findBucket(group, identity, major);
  if (!bucket) {
    bucket = new Bucket(identity, group, major, known.unmetered ? UNMETERED : UNPROBED);
    group.buckets.set(identity, (group.buckets.get(identity) ?? new Map()).set(major, bucket));
    identity.users++;
    limiter.bucketCount++;
  }
  return bucket;
}

/** Frees what no call uses, once nothing that it knows can still hold a call back. */
export function retire(limiter: Limiter, idle: Bucket | Hold | Identity): void {
  let atMs: number;
  if (idle instanceof Bucket) {
    const { counter } = idle;
    const lingerMs = limiter.bucketCount <= LINGER.buckets && counter.limit ? LINGER.ms : 0;
    atMs = Math.max(fullAtMs(counter), counter.pausedUntilMs) + lingerMs;
  } else if (idle instanceof Hold) {
    atMs = idle.untilMs;
  } else {
    const lastAtMs = idle.window.arrivedByMs.at(-1) ?? limiter.nowMs;
    atMs = Math.max(lastAtMs + holdMs(idle.limits.globalPerSecond), idle.frozenUntilMs);
  }
  limiter.expiries.add(idle, atMs);
}

export function freeExpired(limiter: Limiter): void {
  for (let idle; (idle = limiter.expiries.takeDue(limiter.nowMs));) {
    if (idle instanceof Bucket) {
      const { identity, group } = idle;
      const byMajor = group.buckets.get(identity)!;
      byMajor.delete(idle.major);
      if (!byMajor.size) group.buckets.delete(identity);
      limiter.bucketCount--;
      if (--identity.users === 0) retire(limiter, identity);
    } else if (idle instanceof Hold) {
      if (idle.key !== undefined) limiter.holds.delete(idle.key);
    } else if (idle instanceof PausedCredential) {
      limiter.credentials.delete(idle.name);
    } else if (idle.users === 0) {
      limiter.identities.delete(idle.name);
    }
  }
}
