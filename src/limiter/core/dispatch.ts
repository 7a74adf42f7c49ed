import { routeStateOf } from "./buckets.ts";
import { countWaiting, rejectIfHopeless } from "./calls.ts";
import { claim, waitMs } from "./counter.ts";
import { expireLater } from "./expiry.ts";
import { nextDeliveryMs } from "./global-window.ts";
import { pacingWaitMs, recordSend } from "./jobs.ts";
import {
  enforceIdentityMaxWait,
  enforceOutageMaxWait,
  enforceQueueMaxWait,
  pauseAhead,
} from "./max-wait.ts";
import { dequeue, enqueue, markDirty, pauseHolding, pausesOn } from "./queues.ts";
import {
  endTurn,
  globalWaitMs,
  joinRouteQueue,
  markIdentityDirty,
  routeBefore,
} from "./route-queues.ts";
import { Bucket, type Call, Identity, type Limiter, type Pause, type RouteQueue } from "./state.ts";
import { unschedule } from "./timeline.ts";

/** Below a timer's precision, and above the rounding of sums of instants. */
const NO_WAIT_MS = 1e-3;
/** A call chosen as a probe may have to wait at its bucket, so another is chosen this much later. */
const NEXT_CANDIDATE_MS = 100;
/** If it is sure to wait longer than this, another is chosen at once. */
const MAX_CANDIDATE_WAIT_MS = 2_000;
/**
 * A pause takes in calls far faster than they could be sent, but not all at once. Most pauses end
 * with their first probe, and moving a whole backlog in and out for each would block the process.
 */
const INTAKE = { atFirst: 100, perMs: 5, everyMs: 10 };

/** Sends all that may go now, and leaves every other call with a deadline or an answer to wait for. */
export function dispatch(limiter: Limiter): void {
  for (let due; (due = limiter.deadlines.takeDue(limiter.nowMs));) {
    if (due instanceof Identity) markIdentityDirty(limiter, due);
    else if (due instanceof Bucket) markDirty(limiter, due);
    // Before any bucket, so that a call whose pause ends with its bucket's keeps its place.
    else reviewPause(limiter, due);
  }
  // Queues first, so that every bucket that is ready competes for the next global slot.
  for (;;) {
    const queue = limiter.dirtyQueues.pop();
    if (queue) {
      if (queue instanceof Bucket) reviewBucket(limiter, queue);
      else reviewPause(limiter, queue);
      continue;
    }
    const identity = limiter.dirtyIdentities.pop();
    if (!identity) return;
    identity.dirty = false;
    serveGlobalSlot(limiter, identity);
  }
}

function requeue(limiter: Limiter, call: Call): void {
  dequeue(limiter, call);
  enqueue(limiter, call);
}

function isFull({ nowMs }: Limiter, { size, sinceMs }: Pause): boolean {
  return size >= INTAKE.atFirst + (nowMs - sinceMs) * INTAKE.perMs;
}

function reviewPause(limiter: Limiter, pause: Pause): void {
  const { nowMs } = limiter;
  pause.dirty = true;
  if (pause.untilMs - nowMs < NO_WAIT_MS) pause.untilMs = Math.min(pause.untilMs, nowMs);
  const isDue = pause.untilMs <= nowMs;
  // One call's own backoff has no scope, and needs no probe.
  if (isDue && !pause.scope) pause.ended = true;
  while (pause.first) {
    const call = pause.first;
    if (pause.ended) requeue(limiter, call);
    else if (rejectIfHopeless(limiter, call)) continue;
    else if (isDue && !pause.probe && pause.nextCandidateAtMs <= nowMs)
      chooseProbe(limiter, pause, call);
    else if (isDue || !enforceQueueMaxWait(limiter, pause)) break;
  }
  enforceOutageMaxWait(limiter, pause);
  pause.dirty = false;
  scheduleReview(limiter, pause, isDue);
}

/** Lets a call go on to its bucket. It becomes the probe when it is sent. */
function chooseProbe(limiter: Limiter, pause: Pause, call: Call): void {
  if (pauseAhead(limiter, call.identity, call.route, []).ms <= MAX_CANDIDATE_WAIT_MS)
    pause.nextCandidateAtMs = limiter.nowMs + NEXT_CANDIDATE_MS;
  call.candidacy!.chosen = true;
  requeue(limiter, call);
}

function scheduleReview(limiter: Limiter, pause: Pause, isDue: boolean): void {
  if (pause.first) {
    const probeAtMs = pause.probe ? Infinity : pause.nextCandidateAtMs;
    const searchAtMs = Math.max(pause.overdueAtMs, pause.nextSearchAtMs);
    const atMs = Math.min(isDue ? probeAtMs : pause.untilMs, searchAtMs);
    if (atMs < Infinity) limiter.deadlines.add(pause, atMs);
  } else {
    pause.leastMaxWaitMs = undefined;
    pause.overdueAtMs = Infinity;
    if (pause.scope && !pause.ended && !pause.probe) expireLater(limiter, pause);
  }
}

function reviewBucket(limiter: Limiter, bucket: Bucket): void {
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
      if (!enforceQueueMaxWait(limiter, bucket)) break;
    } else if (call.route.global) {
      break;
    } else {
      startAttempt(limiter, bucket, call);
    }
  }

  bucket.dirty = false;
  if (!bucket.first) {
    bucket.leastMaxWaitMs = undefined;
    if (bucket.counter.inFlight === 0) expireLater(limiter, bucket);
  } else if (delayMs < NO_WAIT_MS) {
    joinRouteQueue(limiter, bucket);
  } else if (delayMs < Infinity) {
    limiter.deadlines.add(bucket, limiter.nowMs + delayMs);
  }
}

function bucketWaitMs(limiter: Limiter, bucket: Bucket, { route }: Call): number {
  const { nowMs } = limiter;
  const { counter, serial, identity } = bucket;
  const { speculative } = routeStateOf(limiter, route);
  const untilMs = Math.max(
    bucket.deferredUntilMs,
    serial && counter.inFlight > 0 ? serial.untilMs : 0,
    route.global ? 0 : identity.pausedUntilMs,
  );
  const ownMs = waitMs(counter, nowMs, speculative, limiter.roundTrips.creditMs(nowMs));
  return Math.max(ownMs, untilMs - nowMs);
}

function serveGlobalSlot(limiter: Limiter, identity: Identity): void {
  const { nowMs } = limiter;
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
  enforceIdentityMaxWait(limiter, identity, true);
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
  const certainMs = waitMs(bucket.counter, nowMs, false, limiter.roundTrips.creditMs(nowMs));
  const probes = route.callback ? [] : pausesOn(limiter, route);
  dequeue(limiter, call);
  call.queue = bucket;
  call.attempt = {
    sentAtMs: nowMs,
    speculative: certainMs >= NO_WAIT_MS,
    claiming: limiter.shared,
    holdsSlot: route.global,
    probes,
  };
  for (const pause of probes) {
    pause.probe = call;
    markDirty(limiter, pause);
  }
  countWaiting(limiter, call, -1);
  call.identity.inFlight++;
  bucket.counter = claim(bucket.counter);
  if (route.global) call.identity.window.inFlight++;
  recordSend(limiter, call);
  limiter.sent.push(call);
}
