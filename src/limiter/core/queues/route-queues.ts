import { slotWaitMs } from "../counters/global-window.ts";
import { insert, remove } from "../state/heap.ts";
import { type Bucket, type Call, type Identity, type Limiter, RouteQueue } from "../state/state.ts";
import { perSecondOf } from "./jobs.ts";

const MAX_IDLE_QUEUES = 512;

/** Priority, then place, then age. */
export function callBefore(a: Call, b: Call): boolean {
  return (b.priority - a.priority || a.place - b.place || a.sequence - b.sequence) < 0;
}

const bucketBefore = (a: Bucket, b: Bucket): boolean => callBefore(a.first!, b.first!);

/** Priority, then the route that was served longest ago, then age. */
export function routeBefore(a: RouteQueue, b: RouteQueue): boolean {
  const first = a.first!.first!;
  const second = b.first!.first!;
  if (a.key === b.key) return callBefore(first, second);
  return (
    (second.priority - first.priority ||
      a.servedAt - b.servedAt ||
      first.sequence - second.sequence) < 0
  );
}

/** Has the step look at who gets the identity's next global slot. */
export function markIdentityDirty(limiter: Limiter, identity: Identity): void {
  if (identity.dirty) return;
  identity.dirty = true;
  limiter.dirtyIdentities.push(identity);
}

/** Lines a bucket up for a global slot. */
export function joinRouteQueue(limiter: Limiter, bucket: Bucket): void {
  const { identity } = bucket;
  const { route, bulk } = bucket.first!;
  const rotation = bulk ? identity.bulk : identity.others;
  let queue = rotation.queues.get(route.key);
  if (!queue) {
    const servedAt = (bulk ? identity.others : identity.bulk).queues.get(route.key)?.servedAt ?? 0;
    rotation.queues.set(route.key, (queue = new RouteQueue(route.key, rotation, servedAt)));
  }
  if (queue.first) rotation.next = remove(rotation.next, queue, routeBefore);
  queue.first = insert(queue.first, bucket, bucketBefore);
  queue.size++;
  identity.readyBuckets++;
  bucket.routeQueue = queue;
  rotation.next = insert(rotation.next, queue, routeBefore);
  markIdentityDirty(limiter, identity);
}

export function leaveRouteQueue(limiter: Limiter, bucket: Bucket, queue: RouteQueue): void {
  const { rotation } = queue;
  rotation.next = remove(rotation.next, queue, routeBefore);
  queue.first = remove(queue.first, bucket, bucketBefore);
  queue.size--;
  bucket.identity.readyBuckets--;
  bucket.routeQueue = undefined;
  if (queue.first) rotation.next = insert(rotation.next, queue, routeBefore);
  else if (rotation.queues.size > MAX_IDLE_QUEUES) rotation.queues.delete(queue.key);
  markIdentityDirty(limiter, bucket.identity);
}

/** Sends a route to the back of both lines. */
export function endTurn(limiter: Limiter, identity: Identity, key: string): void {
  const servedAt = ++limiter.sequence;
  for (const rotation of [identity.others, identity.bulk]) {
    const queue = rotation.queues.get(key);
    if (!queue) continue;
    if (queue.first) rotation.next = remove(rotation.next, queue, routeBefore);
    queue.servedAt = servedAt;
    if (queue.first) rotation.next = insert(rotation.next, queue, routeBefore);
  }
}

/** How long until the identity has a global slot: Infinity while that is not known yet. */
export function globalWaitMs({ nowMs, roundTrips }: Limiter, identity: Identity): number {
  const atMs = nowMs + roundTrips.creditMs(nowMs);
  const slotMs = slotWaitMs(identity.window, atMs, perSecondOf(identity));
  return Math.max(slotMs, identity.pausedUntilMs - nowMs);
}
