import { findBucket } from "./buckets.ts";
import { isWaiting, reject, waitingCalls } from "./calls.ts";
import { sureWaitMs } from "./counter.ts";
import { holdMs } from "./global-window.ts";
import { itemsOf } from "./heap.ts";
import { entriesOf, leadersOf } from "./lanes.ts";
import { type Candidates, MaxWaitIndex } from "./max-wait-index.ts";
import { isOutage } from "./pause-scopes.ts";
import type { LimitedRoute, PauseAhead } from "./protocol.ts";
import { lowerMaxWait, maxWaitOf, overdueAtMs, pausesOn } from "./queues.ts";
import { globalWaitMs } from "./route-queues.ts";
import { type Call, type Identity, type Limiter, Pause, type WaitQueue } from "./state.ts";

const OVERDUE_SEARCH_MS = 250;
/** So many calls are quicker to search than to index. */
const FEW_CALLS = 16;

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
  const candidates = lookUp(limiter, pauseMs, queue.size) ?? search(queue);
  // A call that moves up behind a rejected one lowers it again.
  queue.leastMaxWaitMs = undefined;
  const leastMs = rejectHasty(limiter, candidates, pauseMs, (call) => waitsOn(queue, call));
  lowerMaxWait(queue, leastMs);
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
  identity.leastMaxWaitMs = rejectHasty(limiter, anywhere(limiter, pauseMs), pauseMs, meets);
}

/** Rejects the calls that will not sit through a block of the host, wherever they wait. */
export function enforceHostMaxWait(limiter: Limiter, pauseMs: number): void {
  const hasty = [...limiter.identities.values()].filter((it) => it.leastMaxWaitMs < pauseMs);
  if (hasty.length === 0) return;
  const leastMs = rejectHasty(limiter, anywhere(limiter, pauseMs), pauseMs, () => true);
  for (const identity of hasty) identity.leastMaxWaitMs = leastMs;
}

/** Nobody knows how long an outage lasts, so a call is rejected once it has waited its `maxWaitMs`. */
export function enforceOutageMaxWait(limiter: Limiter, outage: Pause): void {
  const { nowMs } = limiter;
  if (nowMs < outage.overdueAtMs || nowMs < outage.nextSearchAtMs) return;
  const { calls, othersMs } =
    lookUp(limiter, nowMs - outage.sinceMs, outage.size) ?? search(outage);
  outage.overdueAtMs = outage.sinceMs + othersMs;
  outage.nextSearchAtMs = nowMs + OVERDUE_SEARCH_MS;
  for (const call of oldestFirst(calls)) {
    if (!isWaiting(limiter, call) || !waitsOn(outage, call)) continue;
    const atMs = overdueAtMs(call, outage);
    if (atMs <= nowMs) reject(limiter, call, "outage");
    else outage.overdueAtMs = Math.min(outage.overdueAtMs, atMs);
  }
}

/** Returns a `maxWaitMs` that no call left is below. */
function rejectHasty(
  limiter: Limiter,
  { calls, othersMs }: Candidates<Call>,
  pauseMs: number,
  meets: (call: Call) => boolean,
): number {
  let leastMs = othersMs;
  for (const call of oldestFirst(calls)) {
    if (!isWaiting(limiter, call) || !meets(call)) continue;
    if (maxWaitOf(call) < pauseMs) reject(limiter, call, "wait_too_long", pauseMs);
    else leastMs = Math.min(leastMs, maxWaitOf(call));
  }
  return leastMs;
}

/** Whoever moves up behind a rejected call may wait elsewhere, so is judged after it. */
function oldestFirst(calls: Call[]): Call[] {
  return calls.sort((a, b) => a.sequence - b.sequence);
}

/** The call is in the queue, or in a lane behind one that is. */
function waitsOn(queue: WaitQueue, call: Call): boolean {
  return [call, ...leadersOf(call)].some((it) => it.queue === queue && !it.attempt);
}

/** Undefined where it is as quick to search `size` calls. */
function lookUp(limiter: Limiter, waitMs: number, size: number): Candidates<Call> | undefined {
  if (limiter.waiting <= FEW_CALLS) return undefined;
  limiter.byMaxWait ??= new MaxWaitIndex(waitingCalls(limiter));
  return limiter.byMaxWait.candidates(waitMs, Math.max(size, FEW_CALLS));
}

function anywhere(limiter: Limiter, waitMs: number): Candidates<Call> {
  return lookUp(limiter, waitMs, Infinity) ?? { calls: waitingCalls(limiter), othersMs: Infinity };
}

/** A queue's calls, and all others in their lanes. */
function search(queue: WaitQueue): Candidates<Call> {
  const calls = new Set(itemsOf(queue.first));
  for (const lane of new Set([...calls].flatMap(entriesOf).map((entry) => entry.lane))) {
    // A hasty call that has left its lane must not cause one search after another.
    lane.leastMaxWaitMs = Infinity;
    for (let entry = lane.first; entry; entry = entry.behind) {
      calls.add(entry.call);
      lane.leastMaxWaitMs = Math.min(lane.leastMaxWaitMs, maxWaitOf(entry.call));
    }
  }
  return { calls: [...calls], othersMs: Infinity };
}
