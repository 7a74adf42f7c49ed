import { countWaiting, rejectIfHopeless } from "./calls/calls.ts";
import { checkHastyCalls, waitsFirst } from "./calls/max-wait.ts";
import { replaceEdit } from "./calls/merge.ts";
import { claim, type Counter, waitMs } from "./counters/counter.ts";
import { nextDeliveryMs } from "./counters/global-window.ts";
import { maySpeculate } from "./failures/rescue.ts";
import { reviewLane } from "./order/brief-order.ts";
import { owedRoomWaitMs } from "./order/owed-room.ts";
import { reviewPause } from "./pauses/turns.ts";
import { routeMaxInFlight } from "./queues/buckets.ts";
import { expireLater } from "./queues/expiry.ts";
import { pacingWaitMs, recordSend } from "./queues/jobs.ts";
import { dequeue, markDirty, pauseHolding, pausesOn, requeue } from "./queues/queues.ts";
import {
  endTurn,
  globalWaitMs,
  joinRouteQueue,
  markIdentityDirty,
  routeBefore,
} from "./queues/route-queues.ts";
import {
  Backoff,
  Bucket,
  type Call,
  Identity,
  Lane,
  type Limiter,
  type Pause,
  type RouteQueue,
} from "./state/state.ts";
import { NO_WAIT_MS, unschedule } from "./state/timeline.ts";

/**
 * A pause takes in calls far faster than they could be sent, but not all at once. Most pauses end
 * with their first probe, and moving a whole backlog in and out for each would block the process.
 */
const INTAKE = { atFirst: 100, perMs: 5, everyMs: 10 };

/** Sends all that may go now, and leaves every other call with a deadline or an answer to wait for. */
export function dispatch(limiter: Limiter): void {
  for (;;) {
    for (let due; (due = limiter.deadlines.takeDue(limiter.nowMs));) {
      if (due instanceof Identity) markIdentityDirty(limiter, due);
      else if (due instanceof Bucket) markDirty(limiter, due);
      else if (due instanceof Lane) reviewLane(limiter, due);
      // Before any bucket, so that a call whose pause ends with its bucket's keeps its place.
      else if ("kind" in due) reviewPause(limiter, due);
    }
    // Queues first, so that every bucket that is ready competes for the next global slot.
    const queue = limiter.dirtyQueues.pop();
    const identity = queue ? undefined : limiter.dirtyIdentities.pop();
    if (queue instanceof Bucket) reviewBucket(limiter, queue);
    else if (queue) reviewPause(limiter, queue);
    else if (identity) serveGlobalSlot(limiter, identity);
    else if (!checkHastyCalls(limiter)) return;
  }
}

function isFull({ nowMs }: Limiter, { size, sinceMs }: Pause): boolean {
  return size >= INTAKE.atFirst + (nowMs - sinceMs) * INTAKE.perMs;
}

function reviewBucket(limiter: Limiter, bucket: Bucket): void {
  bucket.active &&= bucket.active.filter(
    ({ queue, attempt }) => (attempt && queue === bucket) || queue instanceof Backoff,
  );
  let delayMs = 0;
  while (bucket.first) {
    const call = bucket.first;
    if (rejectIfHopeless(limiter, call)) continue;
    const pause = pauseHolding(limiter, call);
    // A full pause leaves the call where it is, to be stopped again before it takes a global slot.
    if (pause && !(call.route.global && isFull(limiter, pause))) {
      requeue(limiter, call);
      continue;
    }
    delayMs = bucketWaitMs(limiter, bucket, call);
    if (delayMs >= NO_WAIT_MS) {
      if (waitsFirst(limiter, call)) break;
    } else if (call.route.global) {
      break;
    } else {
      startAttempt(limiter, bucket, call);
    }
  }

  bucket.dirty = false;
  if (!bucket.first) {
    if (bucket.counter.inFlight === 0) expireLater(limiter, bucket);
  } else if (delayMs < NO_WAIT_MS) {
    joinRouteQueue(limiter, bucket);
  } else if (delayMs < Infinity) {
    limiter.deadlines.add(bucket, limiter.nowMs + delayMs);
  }
}

/** Without the aborted calls that are still out, which hold no others back. */
function awaitedCounter({ counter, active }: Bucket): Counter {
  const unawaited = active?.filter(({ attempt }) => attempt?.unawaited).length;
  return unawaited ? claim(counter, -unawaited) : counter;
}

function bucketWaitMs(limiter: Limiter, bucket: Bucket, call: Call): number {
  const { route } = call;
  const { nowMs } = limiter;
  const { serial, identity } = bucket;
  const counter = awaitedCounter(bucket);
  const untilMs = Math.max(
    bucket.deferredUntilMs,
    serial && counter.inFlight > 0 ? serial.untilMs : 0,
    route.global ? 0 : identity.pausedUntilMs,
  );
  const creditMs = limiter.roundTrips.creditMs(nowMs);
  const ownMs = waitMs(counter, nowMs, maySpeculate(call), creditMs, routeMaxInFlight(call));
  return Math.max(ownMs, untilMs - nowMs) || owedRoomWaitMs(bucket, call, nowMs);
}

function serveGlobalSlot(limiter: Limiter, identity: Identity): void {
  const { nowMs } = limiter;
  identity.dirty = false;
  if (identity.timeline === limiter.deadlines) unschedule(identity);
  const { next: bulk } = identity.bulk;
  const { next: other } = identity.others;
  const pacingMs = bulk ? pacingWaitMs(limiter, bulk.first!.first!) : 0;
  const isBulksTurn = bulk && (!other || (pacingMs < NO_WAIT_MS && routeBefore(bulk, other)));
  const queue = isBulksTurn ? bulk : other;
  if (!queue) return;
  const bucket = queue.first!;
  const call = bucket.first!;
  if (rejectIfHopeless(limiter, call)) return;
  const pause = pauseHolding(limiter, call);
  if (pause) return passTurn(limiter, queue, pause);

  const slotMs = globalWaitMs(limiter, identity);
  const delayMs = Math.max(slotMs, isBulksTurn ? pacingMs : 0);
  if (delayMs < NO_WAIT_MS) {
    endTurn(limiter, identity, queue.key);
    return startAttempt(limiter, bucket, call);
  }
  const wakeMs = delayMs < Infinity ? delayMs : nextDeliveryMs(identity.window, nowMs);
  if (wakeMs < Infinity) limiter.deadlines.add(identity, nowMs + wakeMs);
  waitsFirst(limiter, call);
}

/** A paused call uses its route's turn to move, so other routes need not wait for the whole backlog. */
function passTurn(limiter: Limiter, queue: RouteQueue, pause: Pause): void {
  const bucket = queue.first!;
  const { identity } = bucket;
  endTurn(limiter, identity, queue.key);
  if (!isFull(limiter, pause)) return markDirty(limiter, bucket);
  const next = queue.rotation.next!.first!.first!;
  if (pauseHolding(limiter, next)) limiter.deadlines.add(identity, limiter.nowMs + INTAKE.everyMs);
  else markIdentityDirty(limiter, identity);
}

function startAttempt(limiter: Limiter, bucket: Bucket, call: Call): void {
  const { nowMs } = limiter;
  const { route } = call;
  if (call.merge?.type === "edit" && replaceEdit(limiter, bucket, call)) return;
  const creditMs = limiter.roundTrips.creditMs(nowMs);
  const certainMs = waitMs(awaitedCounter(bucket), nowMs, false, creditMs, Infinity);
  const probes = route.callback ? [] : pausesOn(limiter, route);
  dequeue(limiter, call);
  call.queue = bucket;
  call.attempt = {
    sentAtMs: nowMs,
    speculative: certainMs >= NO_WAIT_MS,
    claiming: limiter.shared,
    holdsSlot: route.global,
    unawaited: false,
    probes,
  };
  for (const pause of probes) {
    pause.probe = call;
    markDirty(limiter, pause);
  }
  countWaiting(limiter, call, -1);
  call.identity.inFlight++;
  bucket.counter = claim(bucket.counter);
  if (!call.state.unmetered) (bucket.active ??= []).push(call);
  if (route.global) call.identity.window.inFlight++;
  recordSend(limiter, call);
  limiter.sent.push(call);
}
