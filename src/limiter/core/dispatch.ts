import { knownRoute, retire } from "./buckets.ts";
import {
  countWaiting,
  refuseIfBarred,
  refuseImpatient,
  suspectsOf,
  waitingCalls,
} from "./calls.ts";
import { claim, waitMs } from "./counter.ts";
import {
  dequeue,
  endTurn,
  enqueue,
  gatePauseMs,
  globalWaitMs,
  holdOn,
  identityPauseMs,
  joinTurn,
  touch,
  touchIdentity,
} from "./gates.ts";
import { itemsOf } from "./heap.ts";
import { type Bucket, type Call, type Gate, Hold, Identity, type Limiter } from "./state.ts";
import { unschedule } from "./timeline.ts";

/** Below a timer's precision, and above the rounding of sums of instants. */
const NO_WAIT_MS = 1e-3;

/** Sends all that may go now, and leaves every other call with a deadline or an answer to wait for. */
export function dispatch(limiter: Limiter): void {
  for (let due; (due = limiter.deadlines.takeDue(limiter.nowMs));) {
    if (due instanceof Identity) touchIdentity(limiter, due);
    else touch(limiter, due);
  }
  // Gates first, so that every bucket that is ready competes for the next global slot.
  for (;;) {
    const gate = limiter.touchedGates.pop();
    if (gate) {
      review(limiter, gate);
      continue;
    }
    const identity = limiter.touchedIdentities.pop();
    if (!identity) return;
    identity.touched = false;
    serve(limiter, identity);
  }
}

function review(limiter: Limiter, gate: Gate): void {
  const { nowMs } = limiter;
  let delayMs = 0;
  while (gate.first) {
    const call = gate.first;
    if (refuseIfBarred(limiter, call)) continue;
    const misplaced =
      gate instanceof Hold ? gate.untilMs - nowMs < NO_WAIT_MS : holdOn(limiter, call.route);
    if (misplaced) {
      if (gate instanceof Hold) gate.untilMs = Math.min(gate.untilMs, nowMs);
      dequeue(limiter, call);
      enqueue(limiter, call);
      continue;
    }
    delayMs = gate instanceof Hold ? gate.untilMs - nowMs : bucketWaitMs(limiter, gate, call);
    if (delayMs >= NO_WAIT_MS) {
      const pauseMs = gatePauseMs(limiter, gate, call.route);
      if (pauseMs <= (gate.patienceMs ?? Infinity)) break;
      shedImpatient(limiter, gate, pauseMs);
    } else if (call.route.global) {
      break;
    } else {
      send(limiter, gate as Bucket, call);
    }
  }

  gate.touched = false;
  if (!gate.first) {
    gate.patienceMs = undefined;
    if (gate instanceof Hold || gate.counter.inFlight === 0) retire(limiter, gate);
  } else if (delayMs < NO_WAIT_MS) {
    joinTurn(limiter, gate as Bucket);
  } else if (delayMs < Infinity) {
    limiter.deadlines.add(gate, nowMs + delayMs);
  }
}

function bucketWaitMs(limiter: Limiter, bucket: Bucket, call: Call): number {
  const { nowMs } = limiter;
  const { early } = knownRoute(limiter, call.route);
  const ownMs = waitMs(bucket.counter, nowMs, early, limiter.roundTrips.creditMs(nowMs));
  const frozenUntilMs = call.route.global ? 0 : bucket.identity.frozenUntilMs;
  return Math.max(ownMs, bucket.deferredUntilMs - nowMs, frozenUntilMs - nowMs);
}

/** Refuses the calls at a gate, and behind them in their lanes, that will not sit through its pause. */
function shedImpatient(limiter: Limiter, gate: Gate, pauseMs: number): void {
  const meets = (call: Call): boolean => {
    const leader = call.lane?.first ?? call;
    return leader.gate === gate && leader.sentAtMs === undefined;
  };
  const size = gate.size + (gate.first!.lane?.size ?? 0);
  const suspects = suspectsOf(limiter, pauseMs, size) ?? {
    calls: callsAt(gate),
    othersMs: Infinity,
  };
  const patienceMs = refuseImpatient(limiter, suspects, pauseMs, meets);
  gate.patienceMs = patienceMs;
  for (const call of suspects.calls)
    if (call.lane && meets(call)) call.lane.patienceMs = patienceMs;
}

function callsAt(gate: Gate): Call[] {
  const calls = itemsOf(gate.first);
  for (const { behind } of calls) if (behind) calls.push(behind);
  return calls;
}

function serve(limiter: Limiter, identity: Identity): void {
  if (identity.timeline === limiter.deadlines) unschedule(identity);
  const turn = identity.nextTurn;
  if (!turn) return;
  const bucket = turn.first!;
  const call = bucket.first!;
  if (refuseIfBarred(limiter, call)) return;
  if (holdOn(limiter, call.route)) return touch(limiter, bucket);

  const delayMs = globalWaitMs(limiter, identity);
  if (delayMs < NO_WAIT_MS) {
    endTurn(limiter, identity, turn);
    return send(limiter, bucket, call);
  }
  if (delayMs < Infinity) limiter.deadlines.add(identity, limiter.nowMs + delayMs);
  shedIdentity(limiter, identity, true);
}

/** Refuses the identity's calls that will not sit through its global wait, or its freeze. */
export function shedIdentity(limiter: Limiter, identity: Identity, global: boolean): void {
  const pauseMs = identityPauseMs(limiter, identity, global);
  // A freeze is rare, and reaches calls that `patienceMs` has left out.
  if (global && pauseMs <= identity.patienceMs) return;
  const suspects = suspectsOf(limiter, pauseMs, Infinity) ?? {
    calls: waitingCalls(limiter),
    othersMs: Infinity,
  };
  const meets = (call: Call): boolean =>
    call.identity === identity && (call.route.global || !global);
  identity.patienceMs = refuseImpatient(limiter, suspects, pauseMs, meets);
}

function send(limiter: Limiter, bucket: Bucket, call: Call): void {
  const { nowMs } = limiter;
  dequeue(limiter, call);
  call.gate = bucket;
  call.sentAtMs = nowMs;
  call.early =
    waitMs(bucket.counter, nowMs, false, limiter.roundTrips.creditMs(nowMs)) >= NO_WAIT_MS;
  countWaiting(limiter, call, -1);
  bucket.counter = claim(bucket.counter);
  if (call.route.global) call.identity.window.inFlight++;
  const paused = limiter.credentials.size
    ? limiter.credentials.get(call.route.credential!)
    : undefined;
  if (paused) paused.probe = call;
  limiter.sent.push(call);
}
