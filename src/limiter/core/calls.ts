import { routeStateOf } from "./buckets.ts";
import { expireLater } from "./expiry.ts";
import { countInvalid, type InvalidLog } from "./invalid-budget.ts";
import { leaveJob } from "./jobs.ts";
import { leaveLanes } from "./lanes.ts";
import type { Notice, Refusal } from "./protocol.ts";
import { dequeue, maxWaitOf, pausesOn } from "./queues.ts";
import type { Call, Limiter, Pool } from "./state.ts";
import type { StoreOutput } from "./store-protocol.ts";

const LOW_BUDGET = 0.1;

export function note(limiter: Limiter, notice: Notice): void {
  limiter.outputs.push({ type: "note", notice });
}

export function tellStore(limiter: Limiter, output: StoreOutput): void {
  if (limiter.shared) limiter.outputs.push(output);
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
  call.job.waiting += change;
  pool.waiting += change;
  pool.backlog?.count(call, change);
  if (limiter.waiting) limiter.byMaxWait?.count(call, change);
  else limiter.byMaxWait = undefined;
  if (change > 0) identity.leastMaxWaitMs = Math.min(identity.leastMaxWaitMs, maxWaitOf(call));
  if (limiter.waiting < pool.maxPending / 2) pool.backlog = undefined;
}

export function isWaiting(limiter: Limiter, call: Call): boolean {
  return !call.attempt && limiter.calls.get(call.ticket) === call;
}

export function waitingCalls(limiter: Limiter): Call[] {
  return [...limiter.calls.values()].filter((call) => !call.attempt);
}

/** Forgets a call. One that was out must have been taken off its bucket first. */
export function finish(limiter: Limiter, call: Call): void {
  routeStateOf(limiter, call.route).calls--;
  limiter.calls.delete(call.ticket);
  if (!call.attempt) {
    dequeue(limiter, call);
    countWaiting(limiter, call, -1);
  }
  leaveLanes(limiter, call);
  leaveJob(call);
  if (--call.identity.users === 0) expireLater(limiter, call.identity);
}

export function reject(limiter: Limiter, call: Call, why: Refusal, waitMs?: number): void {
  const { ticket, owner } = call;
  const retry = waitMs !== undefined && { retryAfterMs: Math.ceil(waitMs) };
  limiter.outputs.push({
    type: "refuse",
    ticket,
    why,
    ...retry,
    ...(owner !== undefined && { owner }),
  });
  finish(limiter, call);
}

/** Rejects a waiting call that is sure to be invalid or to come too late, and says whether it did. */
export function rejectIfHopeless(limiter: Limiter, call: Call): boolean {
  const { nowMs } = limiter;
  if (countInvalid(limiter.invalid, nowMs) >= call.identity.limits.invalidBudget) {
    reject(limiter, call, "invalid_budget_spent");
    return true;
  }
  for (const { rejects, untilMs } of pausesOn(limiter, call.route)) {
    if (untilMs <= nowMs || !(rejects || call.route.callback)) continue;
    reject(limiter, call, rejects ? "credential_paused" : "wait_too_long", untilMs - nowMs);
    return true;
  }
  return false;
}

export function setInvalid(limiter: Limiter, log: InvalidLog, budget: number): void {
  const before = budget - countInvalid(limiter.invalid, limiter.nowMs);
  const remaining = budget - countInvalid(log, limiter.nowMs);
  limiter.invalid = log;
  const low = budget * LOW_BUDGET;
  if (before > low && remaining <= low) note(limiter, { type: "invalid_budget_low", remaining });
  if (before > 0 && remaining <= 0)
    for (const call of waitingCalls(limiter)) rejectIfHopeless(limiter, call);
}
