import { Backlog } from "./backlog.ts";
import { freeExpired, identityOf } from "./buckets.ts";
import { countWaiting, finish, poolOf, refuse, refuseIfBarred, waitingCalls } from "./calls.ts";
import { dispatch } from "./dispatch.ts";
import { callOrder, enqueue, patienceOf, pauseAheadMs } from "./gates.ts";
import { joinLane } from "./lanes.ts";
import { DEFAULT_LIMITS, explicitLimits } from "./limits.ts";
import type { Input, LimitedRoute, Limits, Output } from "./protocol.ts";
import { NO_ANSWER, refund, settle } from "./settle.ts";
import { Call, Hold, Limiter } from "./state.ts";
import { unschedule } from "./timeline.ts";

/** Makes a retry older than any first attempt, and keeps retries in their own order. */
const RETRY_HEAD_START = 2 ** 50;

export function createLimiter(limits?: Partial<Limits>): Limiter {
  return new Limiter({ ...DEFAULT_LIMITS, ...explicitLimits(limits) });
}

/**
 * Feeds the limiter one input, changing it in place, and returns what the caller should do. `nowMs`
 * comes from any monotonic clock. Deadlines are absolute, so any input does the work of a tick.
 */
export function step(limiter: Limiter, nowMs: number, input: Input): Output[] {
  const outputs = begin(limiter, nowMs);
  if (input.type === "settled" || input.type === "abandoned") end(limiter, input);
  else if (input.type !== "tick") admit(limiter, input.ticket, input.route, input.type === "retry");
  conclude(limiter, input.type === "submit" ? limiter.calls.get(input.ticket) : undefined);
  return outputs;
}

/** In how long the limiter next has something to do. `undefined` when only an input can change that. */
export function wakeAfter(limiter: Limiter, nowMs: number): number | undefined {
  const dueAtMs = limiter.deadlines.first?.dueAtMs;
  return dueAtMs === undefined ? undefined : Math.max(0, Math.ceil(dueAtMs - nowMs));
}

/** Opens a step. Returns the list that its outputs go to. */
export function begin(limiter: Limiter, nowMs: number): Output[] {
  if (nowMs > limiter.nowMs) limiter.nowMs = nowMs;
  freeExpired(limiter);
  return (limiter.outputs = []);
}

/** Closes a step with its sends and its wake. */
export function conclude(limiter: Limiter, newcomer?: Call): void {
  dispatch(limiter);
  // Only now is it known who still waits: a call that could go at once takes no room.
  if (newcomer && newcomer.sentAtMs === undefined) makeRoom(limiter, newcomer);
  const { sent, outputs } = limiter;
  if (sent.length) {
    limiter.sent = [];
    if (sent.length > 1) sent.sort(callOrder);
    for (const { ticket } of sent) outputs.push({ type: "send", ticket });
  }
  const inMs = wakeAfter(limiter, limiter.nowMs);
  if (inMs !== undefined) outputs.push({ type: "wake", inMs });
}

function makeRoom(limiter: Limiter, newcomer: Call): void {
  const pool = poolOf(limiter, newcomer);
  if (pool.waiting <= pool.maxPending) return;
  pool.backlog ??= new Backlog(
    limiter.calls,
    waitingCalls(limiter).filter((call) => poolOf(limiter, call) === pool),
  );
  refuse(limiter, pool.backlog.victim(newcomer), "backlogged");
  dispatch(limiter);
}

function admit(limiter: Limiter, ticket: number, route: LimitedRoute, isRetry: boolean): void {
  if (limiter.calls.get(ticket)) {
    limiter.outputs.push({ type: "refuse", ticket, why: "duplicate_ticket" });
    return;
  }
  const identity = identityOf(limiter, route.identity);
  if (identity.users++ === 0) unschedule(identity);
  identity.limits = route.limits ?? limiter.limits;
  const call = new Call(
    ticket,
    route,
    identity,
    ++limiter.sequence - (isRetry ? RETRY_HEAD_START : 0),
  );
  limiter.calls.set(ticket, call);
  if (keepWaiting(limiter, call)) joinLane(limiter, call);
}

/** Counts a call as waiting, unless it must be refused at once. */
function keepWaiting(limiter: Limiter, call: Call): boolean {
  const { identity } = call;
  const { patienceMs } = identity;
  countWaiting(limiter, call, 1);
  if (!refuseIfBarred(limiter, call)) {
    const pauseMs =
      call.route.maxWaitMs === undefined ? 0 : pauseAheadMs(limiter, identity, call.route);
    if (pauseMs <= patienceOf(call)) return true;
    refuse(limiter, call, "wait_too_long", pauseMs);
  }
  // A call that never waited must not cost a search for impatient ones.
  identity.patienceMs = patienceMs;
  return false;
}

function end(limiter: Limiter, input: Input & { type: "settled" | "abandoned" }): void {
  const call = limiter.calls.get(input.ticket);
  if (!call) return;
  if (call.sentAtMs === undefined) {
    if (input.type === "abandoned") finish(limiter, call);
    return;
  }
  if (input.type === "settled") {
    if (input.roundTripMs !== undefined)
      limiter.roundTrips.record(input.roundTripMs, limiter.nowMs);
    settle(limiter, call, input.outcome);
  } else if (input.unsent) {
    refund(limiter, call);
  } else {
    settle(limiter, call, NO_ANSWER);
  }
  if (input.retryInMs === undefined) finish(limiter, call);
  else requeue(limiter, call, input.retryInMs);
}

/** Has a call that was out wait again, in its old place. */
export function requeue(limiter: Limiter, call: Call, backoffMs: number): void {
  call.sentAtMs = undefined;
  if (!keepWaiting(limiter, call)) return;
  enqueue(
    limiter,
    call,
    backoffMs > 0 ? new Hold(undefined, limiter.nowMs + backoffMs) : undefined,
  );
}
