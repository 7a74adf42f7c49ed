import { Backlog } from "./backlog.ts";
import { identityOf, routeStateOf } from "./buckets.ts";
import {
  countWaiting,
  isWaiting,
  poolOf,
  reject,
  rejectIfHopeless,
  waitingCalls,
} from "./calls.ts";
import { jobOf, joinJob } from "./jobs.ts";
import { joinLanes, leadersAhead } from "./lanes.ts";
import { pauseAhead } from "./max-wait.ts";
import type { Input } from "./protocol.ts";
import { enqueue, maxWaitOf } from "./queues.ts";
import { Call, type Limiter, Pause } from "./state.ts";
import { unschedule } from "./timeline.ts";

/** Makes a retry older than any first attempt, and keeps retries in their own order. */
const RETRY_HEAD_START = 2 ** 50;

export function admit(limiter: Limiter, input: Input & { type: "submit" | "retry" }): void {
  const { ticket, route } = input;
  if (limiter.calls.has(ticket)) {
    limiter.outputs.push({ type: "refuse", ticket, why: "duplicate_ticket" });
    return;
  }
  const identity = identityOf(limiter, route.identity);
  if (identity.users++ === 0) unschedule(identity);
  identity.limits = route.limits ?? limiter.limits;
  const state = routeStateOf(limiter, route);
  state.calls++;
  const isRetry = input.type === "retry";
  const sequence = ++limiter.sequence - (isRetry ? RETRY_HEAD_START : 0);
  const job = jobOf(state.group, input.job);
  const call = new Call(ticket, route, identity, job, sequence, limiter.nowMs);
  call.owner = input.owner;
  joinJob(call, limiter.nowMs);
  if (isRetry) call.place = 0;
  limiter.calls.set(ticket, call);
  if (startWaiting(limiter, call, leadersAhead(limiter, identity, route))) joinLanes(limiter, call);
}

/** Has a call that was out wait again, in its old place. */
export function waitAgain(limiter: Limiter, call: Call, backoffMs: number): void {
  call.attempt = undefined;
  if (!startWaiting(limiter, call, [])) return;
  const backoff = backoffMs > 0 ? new Pause(undefined, undefined, limiter.nowMs) : undefined;
  if (backoff) backoff.untilMs += backoffMs;
  enqueue(limiter, call, backoff);
}

/** Counts a call as waiting, unless it must be rejected at once. */
function startWaiting(limiter: Limiter, call: Call, leaders: readonly Call[]): boolean {
  const { identity, route } = call;
  const { leastMaxWaitMs } = identity;
  countWaiting(limiter, call, 1);
  if (!rejectIfHopeless(limiter, call)) {
    if (route.maxWaitMs === undefined) return true;
    const pauseMs = pauseAhead(limiter, identity, route, leaders).ms;
    if (pauseMs <= maxWaitOf(call)) return true;
    reject(limiter, call, "wait_too_long", pauseMs);
  }
  // A call that never waited must not cost a search for hasty ones.
  identity.leastMaxWaitMs = leastMaxWaitMs;
  return false;
}

/** Rejects one call if the newcomer has filled its pool, and says whether it did. */
export function enforceMaxPending(limiter: Limiter, newcomer: Call): boolean {
  const pool = poolOf(limiter, newcomer);
  if (pool.waiting <= pool.maxPending) return false;
  pool.backlog ??= new Backlog(
    waitingCalls(limiter).filter((call) => poolOf(limiter, call) === pool),
    (call) => isWaiting(limiter, call),
  );
  reject(limiter, pool.backlog.callToReject(newcomer), "backlogged");
  return true;
}
