import { retire } from "./buckets.ts";
import { dequeue, patienceOf } from "./gates.ts";
import { countInvalid } from "./invalid-budget.ts";
import { leaveLane } from "./lanes.ts";
import { PatienceIndex, type Suspects } from "./patience.ts";
import type { Notice, Refusal } from "./protocol.ts";
import type { Call, Limiter, Pool } from "./state.ts";

/** So many calls are quicker to search than to index. */
const FEW_CALLS = 256;

export function note(limiter: Limiter, notice: Notice): void {
  limiter.outputs.push({ type: "note", notice });
}

export function poolOf(limiter: Limiter, call: Call): Pool {
  const { maxPending } = call.route.limits ?? limiter.limits;
  let pool = limiter.pools.get(maxPending);
  if (!pool) limiter.pools.set(maxPending, (pool = { maxPending, waiting: 0, backlog: undefined }));
  return pool;
}

export function countWaiting(limiter: Limiter, call: Call, change: 1 | -1): void {
  const { identity } = call;
  const pool = poolOf(limiter, call);
  limiter.waiting += change;
  identity.waiting += change;
  pool.waiting += change;
  pool.backlog?.count(call, change);
  limiter.byPatience?.count(call, change);
  if (change > 0) identity.patienceMs = Math.min(identity.patienceMs, patienceOf(call));
  if (limiter.waiting < pool.maxPending / 2) pool.backlog = undefined;
  if (limiter.waiting < FEW_CALLS / 2) limiter.byPatience = undefined;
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

/** Undefined where searching a queue of `size` calls is quicker. */
export function suspectsOf(limiter: Limiter, pauseMs: number, size: number): Suspects | undefined {
  if (limiter.waiting <= FEW_CALLS) return undefined;
  limiter.byPatience ??= new PatienceIndex(waitingCalls(limiter));
  return limiter.byPatience.suspects(pauseMs, Math.max(size, FEW_CALLS));
}

/** Refuses the suspects that `meets` this pause and will not sit through it. Returns the least patience left. */
export function refuseImpatient(
  limiter: Limiter,
  { calls, othersMs }: Suspects,
  pauseMs: number,
  meets: (call: Call) => boolean,
): number {
  let leastMs = othersMs;
  // Oldest first: whoever moves up behind a refused call may belong elsewhere.
  for (const call of calls.sort((a, b) => a.sequence - b.sequence)) {
    if (!meets(call)) continue;
    const patienceMs = patienceOf(call);
    if (patienceMs < pauseMs) refuse(limiter, call, "wait_too_long", pauseMs);
    else leastMs = Math.min(leastMs, patienceMs);
  }
  return leastMs;
}

export function waitingCalls(limiter: Limiter): Call[] {
  return limiter.calls.values().filter((call) => call.sentAtMs === undefined);
}
