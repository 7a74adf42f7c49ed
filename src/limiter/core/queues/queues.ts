import { pauseKey, QUEUEING_SCOPES } from "../protocol/pause-scopes.ts";
import type { LimitedRoute } from "../protocol/protocol.ts";
import { insert, remove } from "../state/heap.ts";
import {
  Bucket,
  type Call,
  type Limiter,
  type Pause,
  Rescue,
  type ScopedPause,
  type WaitQueue,
} from "../state/state.ts";
import { unschedule } from "../state/timeline.ts";
import { bucketOf } from "./buckets.ts";
import { callBefore, leaveRouteQueue } from "./route-queues.ts";

const NO_PAUSES: readonly ScopedPause[] = [];

const keptBefore = (a: Call, b: Call): boolean => a.keptAt < b.keptAt;
const orderOf = (queue: WaitQueue) => (queue instanceof Rescue ? keptBefore : callBefore);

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
export function pausesOn(limiter: Limiter, route: LimitedRoute): readonly ScopedPause[] {
  if (!limiter.pauses.size) return NO_PAUSES;
  return QUEUEING_SCOPES.flatMap((scope) => limiter.pauses.get(pauseKey(scope, route)!) ?? []);
}

export function brakeKeysOf({ job, route }: Call): string[] {
  return [`job ${job.id}`, pauseKey("bucket", route)!];
}

/** The longest pause that holds a call back. One whose time is up lets a chosen call by. */
export function pauseHolding(limiter: Limiter, call: Call): Pause | undefined {
  const { route, chosen } = call;
  // A callback cannot wait: it goes, or is rejected.
  if (route.callback) return undefined;
  let longest: Pause | undefined;
  for (const pause of pausesOn(limiter, route)) {
    if (chosen && !pause.probe && pause.untilMs <= limiter.nowMs) continue;
    if (!longest || pause.untilMs > longest.untilMs) longest = pause;
  }
  if (longest || chosen === "rescue" || chosen === "brake") return longest;
  if (call.keptAt && call.state.rescue) return call.state.rescue;
  if (route.repeatable !== false || !limiter.brakes.size) return undefined;
  return brakeKeysOf(call)
    .map((key) => limiter.brakes.get(key))
    .find((brake) => brake?.failuresLeft === 0);
}

/** Has a call wait in the given queue, or else in the pause that holds it, or else in its bucket. */
export function enqueue(limiter: Limiter, call: Call, queue?: WaitQueue): void {
  queue ??=
    pauseHolding(limiter, call) ?? bucketOf(limiter, call.state, call.identity, call.route.major);
  markDirty(limiter, queue);
  if (!(queue instanceof Bucket)) call.chosen = undefined;
  call.queue = queue;
  queue.first = insert(queue.first, call, orderOf(queue));
  queue.size++;
}

export function dequeue(limiter: Limiter, call: Call): void {
  const { queue } = call;
  if (!queue) return;
  markDirty(limiter, queue);
  queue.first = remove(queue.first, call, orderOf(queue));
  queue.size--;
  call.queue = undefined;
}

export function requeue(limiter: Limiter, call: Call): void {
  dequeue(limiter, call);
  enqueue(limiter, call);
}
