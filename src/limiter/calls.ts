import { retire } from "./buckets.ts";
import { dequeue, patienceOf } from "./gates.ts";
import { countInvalid } from "./invalid-budget.ts";
import { leaveLane } from "./lanes.ts";
import type { Notice, Refusal } from "./protocol.ts";
import type { Call, Limiter } from "./state.ts";

export function note(limiter: Limiter, notice: Notice): void {
  limiter.outputs.push({ type: "note", notice });
}

export function countWaiting(limiter: Limiter, call: Call, change: 1 | -1): void {
  limiter.waiting += change;
  limiter.backlog?.count(call, change);
  const { identity } = call;
  identity.waiting += change;
  if (change > 0) identity.patienceMs = Math.min(identity.patienceMs, patienceOf(call));
  else if (limiter.waiting < identity.limits.maxPending / 2) limiter.backlog = undefined;
}

/** Forgets a call. One that was out must have been taken off its bucket first. */
export function finish(limiter: Limiter, call: Call): void {
  limiter.calls.delete(call.ticket);
  if (call.sentAtMs === undefined) {
    dequeue(limiter, call);
    countWaiting(limiter, call, -1);
  }
  leaveLane(limiter, call);
  if (--call.identity.users === 0) retire(limiter, call.identity);
}

export function refuse(limiter: Limiter, call: Call, why: Refusal, waitMs?: number): void {
  const { ticket } = call;
  limiter.outputs.push(
    waitMs === undefined
      ? { type: "refuse", ticket, why }
      : { type: "refuse", ticket, why, retryAfterMs: Math.ceil(waitMs) },
  );
  finish(limiter, call);
}

/** Refuses a waiting call whose sending would court a ban, and says whether it did. */
export function refuseIfBarred(limiter: Limiter, call: Call): boolean {
  const { nowMs } = limiter;
  if (countInvalid(limiter.invalid, nowMs) >= call.identity.limits.invalidBudget) {
    refuse(limiter, call, "invalid_budget_spent");
    return true;
  }
  const paused = limiter.credentials.size
    ? limiter.credentials.get(call.route.credential!)
    : undefined;
  if (!paused || (paused.untilMs <= nowMs && !paused.probe)) return false;
  refuse(limiter, call, "credential_paused", Math.max(0, paused.untilMs - nowMs));
  return true;
}

/** Refuses those of `calls` that will not sit through this pause. Returns the least patience left. */
export function refuseImpatient(limiter: Limiter, calls: Iterable<Call>, pauseMs: number): number {
  let leastMs = Infinity;
  for (const call of calls) {
    const patienceMs = patienceOf(call);
    if (patienceMs < pauseMs) refuse(limiter, call, "wait_too_long", pauseMs);
    else leastMs = Math.min(leastMs, patienceMs);
  }
  return leastMs;
}

export function waitingCalls(limiter: Limiter): Call[] {
  return limiter.calls.values().filter((call) => call.sentAtMs === undefined);
}
