import { bucketOf, routeStateOf } from "./buckets.ts";
import { insert, remove } from "./heap.ts";
import { isOutage, pauseKey, QUEUEING_SCOPES } from "./pause-scopes.ts";
import type { LimitedRoute } from "./protocol.ts";
import { callBefore, leaveRouteQueue } from "./route-queues.ts";
import { Bucket, type Call, type Candidacy, type Limiter, Pause, type WaitQueue } from "./state.ts";
import { unschedule } from "./timeline.ts";

const NO_PAUSES: readonly Pause[] = [];
/** Added to a probe's rank, which is otherwise its failures, so that probing rotates. */
const RANK = { unrepeatable: 2e6, onFailingRoute: 1e6 };

export const maxWaitOf = (call: Call): number => call.route.maxWaitMs ?? Infinity;

function probeBefore(a: Call, b: Call): boolean {
  const difference = a.candidacy!.rank - b.candidacy!.rank;
  return difference ? difference < 0 : callBefore(a, b);
}

const orderOf = (queue: WaitQueue) => (queue instanceof Pause ? probeBefore : callBefore);

/** Takes a queue off every heap, so that it may change, and has the step look at it again. */
export function markDirty(limiter: Limiter, queue: WaitQueue): void {
  if (queue.dirty) return;
  queue.dirty = true;
  limiter.dirtyQueues.push(queue);
  unschedule(queue);
  if (queue instanceof Bucket && queue.routeQueue)
    leaveRouteQueue(limiter, queue, queue.routeQueue);
}

/** Every pause that covers calls on this route. */
export function pausesOn(limiter: Limiter, route: LimitedRoute): readonly Pause[] {
  if (!limiter.pauses.size) return NO_PAUSES;
  return QUEUEING_SCOPES.flatMap((scope) => limiter.pauses.get(pauseKey(scope, route)!) ?? []);
}

/** The longest pause that holds a call back. One whose time is up lets a chosen call by, to probe. */
export function pauseHolding(limiter: Limiter, call: Call): Pause | undefined {
  // A callback cannot wait: it goes, or is rejected.
  if (call.route.callback) return undefined;
  let longest: Pause | undefined;
  for (const pause of pausesOn(limiter, call.route)) {
    if (call.candidacy?.chosen && !pause.probe && pause.untilMs <= limiter.nowMs) continue;
    if (!longest || pause.untilMs > longest.untilMs) longest = pause;
  }
  return longest;
}

export function candidacyOf(call: Call): Candidacy {
  return (call.candidacy ??= { failures: 0, refused: false, rank: 0, chosen: false });
}

/** Has a call wait in the given queue, or else in the pause that holds it, or else in its bucket. */
export function enqueue(limiter: Limiter, call: Call, queue?: WaitQueue): void {
  const { route } = call;
  queue ??=
    pauseHolding(limiter, call) ??
    bucketOf(limiter, routeStateOf(limiter, route), call.identity, route.major);
  markDirty(limiter, queue);
  if (queue instanceof Pause) enterPause(limiter, call, queue);
  call.queue = queue;
  queue.first = insert(queue.first, call, orderOf(queue));
  queue.size++;
  lowerMaxWait(queue, maxWaitOf(call));
  for (let entry = call.lanes; entry; entry = entry.next)
    lowerMaxWait(queue, entry.lane.leastMaxWaitMs);
}

function enterPause(limiter: Limiter, call: Call, pause: Pause): void {
  const { route } = call;
  const candidacy = candidacyOf(call);
  candidacy.chosen = false;
  candidacy.rank = 0;
  if (!isOutage(pause.scope)) return;
  candidacy.rank = candidacy.failures + (route.repeatable ? 0 : RANK.unrepeatable);
  if (limiter.pauses.has(pauseKey("route_outage", route)!)) candidacy.rank += RANK.onFailingRoute;
  pause.overdueAtMs = Math.min(pause.overdueAtMs, overdueAtMs(call, pause));
  for (let entry = call.lanes; entry; entry = entry.next) {
    const atMs = overdueAtMs(call, pause, entry.lane.leastMaxWaitMs);
    pause.overdueAtMs = Math.min(pause.overdueAtMs, atMs);
  }
}

/** Has a queue enforce the `maxWaitMs` of a call that waits in a lane behind one of its own. */
export function watchFollower(limiter: Limiter, queue: WaitQueue, follower: Call): void {
  lowerMaxWait(queue, maxWaitOf(follower));
  if (!(queue instanceof Pause) || !isOutage(queue.scope)) return;
  queue.overdueAtMs = Math.min(queue.overdueAtMs, overdueAtMs(follower, queue));
  markDirty(limiter, queue);
}

/** When a call will have spent its `maxWaitMs` in an outage. */
export function overdueAtMs(call: Call, outage: Pause, maxWaitMs = maxWaitOf(call)): number {
  return Math.max(call.queuedAtMs, outage.sinceMs) + (call.route.maxOutageMs ?? maxWaitMs);
}

export function lowerMaxWait(queue: WaitQueue, maxWaitMs: number): void {
  if (maxWaitMs < (queue.leastMaxWaitMs ?? Infinity)) queue.leastMaxWaitMs = maxWaitMs;
}

export function dequeue(limiter: Limiter, call: Call): void {
  const { queue } = call;
  if (!queue) return;
  markDirty(limiter, queue);
  queue.first = remove(queue.first, call, orderOf(queue));
  queue.size--;
  call.queue = undefined;
}
