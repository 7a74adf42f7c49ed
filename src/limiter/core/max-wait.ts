import { findBucket } from "./buckets.ts";
import { isWaiting, reject, waitingCalls } from "./calls.ts";
import { sureWaitMs } from "./counter.ts";
import { holdMs } from "./global-window.ts";
import { itemsOf } from "./heap.ts";
import { entriesOf, leadersOf } from "./lanes.ts";
import { isOutage } from "./pause-scopes.ts";
import type { LimitedRoute, PauseAhead } from "./protocol.ts";
import { maxWaitOf, overdueAtMs, pausesOn } from "./queues.ts";
import { globalWaitMs } from "./route-queues.ts";
import { type Call, type Identity, type Limiter, Pause, type WaitQueue } from "./state.ts";

/** Finding overdue calls takes a search, so it is done at most this often. */
const OVERDUE_CHECK_MS = 250;

/** The rate-limit pause that calls of this identity are sure to sit through. */
function identityPauseMs(limiter: Limiter, identity: Identity, global: boolean): number {
  const pausedMs = identity.pausedUntilMs - limiter.nowMs;
  // A store's share can grow at any moment.
  if (!global || identity.share !== undefined) return pausedMs;
  const waitMs = globalWaitMs(limiter, identity);
  return waitMs < Infinity ? waitMs : Math.max(pausedMs, holdMs(identity.limits.globalPerSecond));
}

/** The rate-limit pause that the first call of this queue is sure to sit through. */
function queuePauseMs(limiter: Limiter, queue: WaitQueue, route: LimitedRoute): number {
  if (queue instanceof Pause)
    return queue.scope && !isOutage(queue.scope) ? queue.untilMs - limiter.nowMs : 0;
  const speculative = limiter.routes.get(route.key)?.speculative ?? true;
  return sureWaitMs(queue.counter, limiter.nowMs, speculative);
}

/** The longest pause that a call on this route is sure to meet, itself or through its lanes' `leaders`. */
export function pauseAhead(
  limiter: Limiter,
  identity: Identity,
  route: LimitedRoute,
  leaders: readonly Call[],
): PauseAhead {
  const group =
    limiter.routes.get(route.key)?.group ?? limiter.groupsByName.get(route.family ?? route.key);
  const bucket = group && findBucket(group, identity, route.major);
  let ms = Math.max(0, identityPauseMs(limiter, identity, route.global));
  let kind: PauseAhead["kind"] = "global";
  const consider = (queue: WaitQueue | undefined, on: LimitedRoute): void => {
    const queueMs = queue ? queuePauseMs(limiter, queue, on) : 0;
    if (queueMs > ms) [ms, kind] = [queueMs, queue instanceof Pause ? "hidden" : "bucket"];
  };
  consider(bucket, route);
  for (const pause of pausesOn(limiter, route)) consider(pause, route);
  for (const leader of leaders) if (!leader.attempt) consider(leader.queue, leader.route);
  return { ms, kind, limit: bucket?.counter.limit };
}

/**
 * Rejects the calls in a queue, and behind them in their lanes, that will not sit through its
 * pause. Returns false if there can be none.
 */
export function enforceQueueMaxWait(limiter: Limiter, queue: WaitQueue): boolean {
  const pauseMs = queuePauseMs(limiter, queue, queue.first!.route);
  if (pauseMs <= (queue.leastMaxWaitMs ?? Infinity)) return false;
  const calls = new Set(itemsOf(queue.first));
  const lanes = new Set([...calls].flatMap(entriesOf).map(({ lane }) => lane));
  for (const lane of lanes) {
    for (let entry = lane.first; entry; entry = entry.behind) calls.add(entry.call);
  }
  const waitsHere = (call: Call): boolean => call.queue === queue && !call.attempt;
  const meets = (call: Call): boolean => waitsHere(call) || leadersOf(call).some(waitsHere);
  const oldestFirst = [...calls].sort((a, b) => a.sequence - b.sequence);
  const leastMs = rejectHasty(limiter, oldestFirst, pauseMs, meets);
  queue.leastMaxWaitMs = leastMs;
  for (const lane of lanes) {
    if (lane.first && waitsHere(lane.first.call) && !lane.first.shared)
      lane.leastMaxWaitMs = leastMs;
  }
  return true;
}

/** Rejects the identity's calls that will not sit through its wait for a slot, or its pause. */
export function enforceIdentityMaxWait(
  limiter: Limiter,
  identity: Identity,
  global: boolean,
): void {
  const pauseMs = identityPauseMs(limiter, identity, global);
  if (pauseMs <= identity.leastMaxWaitMs) return;
  const meets = (call: Call): boolean =>
    call.identity === identity && (call.route.global || !global);
  identity.leastMaxWaitMs = rejectHasty(limiter, waitingCalls(limiter), pauseMs, meets);
}

/** Rejects the calls that will not sit through a block of the host, wherever they wait. */
export function enforceHostMaxWait(limiter: Limiter, pauseMs: number): void {
  const hasty = [...limiter.identities.values()].filter((it) => it.leastMaxWaitMs < pauseMs);
  if (hasty.length === 0) return;
  const leastMs = rejectHasty(limiter, waitingCalls(limiter), pauseMs, () => true);
  for (const identity of hasty) identity.leastMaxWaitMs = leastMs;
}

/** Oldest first, as whoever moves up behind a rejected call may wait elsewhere. Returns the least `maxWaitMs` left. */
function rejectHasty(
  limiter: Limiter,
  candidates: Call[],
  pauseMs: number,
  meets: (call: Call) => boolean,
): number {
  let leastMs = Infinity;
  for (const call of candidates) {
    if (!isWaiting(limiter, call) || !meets(call)) continue;
    if (maxWaitOf(call) < pauseMs) reject(limiter, call, "wait_too_long", pauseMs);
    else leastMs = Math.min(leastMs, maxWaitOf(call));
  }
  return leastMs;
}

/** Nobody knows how long an outage lasts, so a call is rejected once it has waited its `maxWaitMs`. */
export function enforceOutageMaxWait(limiter: Limiter, outage: Pause): void {
  const { nowMs } = limiter;
  if (nowMs < outage.overdueAtMs) return;
  let soonestMs = Infinity;
  const calls = itemsOf(outage.first);
  for (const call of calls) {
    const atMs = overdueAtMs(call, outage);
    if (atMs > nowMs) {
      soonestMs = Math.min(soonestMs, atMs);
      continue;
    }
    const followers = entriesOf(call).flatMap(({ behind }) => behind?.call ?? []);
    if (!isWaiting(limiter, call)) continue;
    reject(limiter, call, "outage");
    calls.push(...followers.filter(({ queue }) => queue === outage));
  }
  outage.overdueAtMs = Math.max(soonestMs, nowMs + OVERDUE_CHECK_MS);
}
